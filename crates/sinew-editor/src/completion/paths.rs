//! The files that a module, an import, a `using` or a `load…` function can name.

use std::path::Path;

use sinew_source::{Span, normalize_path};
use sinew_syntax::spelling::escaped;
use sinew_syntax::{DeclKind, ExprKind, Node, TokenKind};

use super::{Completion, Completions, Context};
use crate::SymbolKind;

const TEMPLATES: &[&str] = &["bicep", "json", "jsonc"];

impl Context<'_> {
    pub(super) fn paths(&self) -> Option<Completions> {
        let (tree, endings) = (self.cursor.tree, self.endings()?);
        let typed = tree.text(self.typed);
        if endings == TEMPLATES
            && let Some(found) = self.registry_modules(typed)
        {
            return Some(found);
        }
        (!typed.contains(':')).then_some(())?;
        let written = &typed[..typed.rfind('/').map_or(0, |slash| slash + 1)];
        let own = tree.file.path();
        let folder = normalize_path(&own.with_file_name("").join(written));
        let is_wanted = |name: &str| {
            let ending = Path::new(name).extension().unwrap_or_default();
            (endings.is_empty() || endings.iter().any(|it| ending.eq_ignore_ascii_case(it)))
                && folder.join(name) != own
        };
        let mut entries = self.folders.entries(&folder);
        entries
            .retain(|(name, is_folder)| !name.starts_with('.') && (*is_folder || is_wanted(name)));
        entries.sort_by(|a, b| (a.1, &a.0).cmp(&(b.1, &b.0)));
        entries.extend(written.trim_matches(['.', '/']).is_empty().then(|| ("..".into(), true)));
        let [open, close] = self.quotes();
        let offer = |(name, is_folder): (String, bool)| {
            let text = format!("{open}{}", escaped(&name));
            match is_folder {
                true => {
                    Completion::new(name + "/", SymbolKind::Folder).inserting(text + "/", close)
                }
                false => Completion::new(name, SymbolKind::File).inserting(text + close, ""),
            }
        };
        let span = Span { start: self.typed.start + written.len() as u32, ..self.inside_string() };
        Some(Completions {
            span,
            items: entries.into_iter().map(offer).collect(),
            is_partial: false,
        })
    }

    /// Only the cache is asked, since nothing may go online for a half-typed address.
    fn registry_modules(&self, typed: &str) -> Option<Completions> {
        let start = ["br/", "br:"].into_iter().find(|it| typed.starts_with(it))?;
        let cached = self.folders.cached_modules(self.cursor.tree.file.path()).into_iter();
        let offer = |reference: String| {
            let text = escaped(&reference) + self.quotes()[1];
            Completion::new(reference, SymbolKind::Module).inserting(text, "")
        };
        let items = Vec::from_iter(cached.filter(|it| it.starts_with(start)).map(offer));
        (!items.is_empty()).then(|| Completions {
            span: self.inside_string(),
            items,
            is_partial: false,
        })
    }

    /// Those of the files that may be named here; none for any file. `None` if no path goes here.
    fn endings(&self) -> Option<&'static [&'static str]> {
        let tree = self.cursor.tree;
        if let [.., Node::Expr(call)] = self.path_around()
            && let ExprKind::Call { name, .. } = &tree[*call].kind
            && self.string.is_some()
            && self.previous() == Some(TokenKind::LeftParen)
        {
            return match name.text.as_str() {
                "loadJsonContent" => Some(&["json", "jsonc"]),
                "loadYamlContent" => Some(&["yaml", "yml"]),
                "loadTextContent" | "loadFileAsBase64" | "loadDirectoryFileInfo" => Some(&[]),
                _ => None,
            };
        }
        let (decl, place) = self.place_in_head()?;
        match (&tree[decl].kind, place) {
            (DeclKind::Module(_), 2) | (DeclKind::Using { .. }, 1) => Some(TEMPLATES),
            (DeclKind::Import { .. }, _) if self.previous_text() == "from" => Some(TEMPLATES),
            (DeclKind::Extends { .. }, 1) => Some(&["bicepparam"]),
            _ => None,
        }
    }
}
