//! Giving a declaration another name, wherever it is used.

use sinew_compiler::{Compilation, Semantics};
use sinew_source::{Edit, Location};
use sinew_syntax::spelling::is_plain_name;
use sinew_syntax::{DeclKind, Tree};

use crate::{Occurrence, SymbolKind, occurrence_at, occurrences};

pub struct Renaming {
    /// The name in the declaration.
    pub target: Location,
    pub kind: SymbolKind,
    /// Whether other files can use it.
    pub is_public: bool,
}

impl Renaming {
    /// For the name at an offset. The error says why it must stay as it is.
    pub fn at(names: Semantics<'_>, offset: u32) -> Result<(Occurrence, Self), String> {
        let all = occurrences(names);
        let chosen = occurrence_at(&all, offset).ok_or("there is no name here")?.clone();
        let target =
            chosen.target.clone().ok_or("only what Bicep source declares can be renamed")?;
        let reached = names.file().reached();
        let home = reached.iter().find(|it| it.file().path() == target.file.path());
        let home = home.and_then(|it| it.semantics()).ok_or("its declaration is not at hand")?;
        let declared = occurrences(home);
        let kind = occurrence_at(&declared, target.span.start).map_or(chosen.kind, |it| it.kind);
        if kind == SymbolKind::Property {
            return Err(
                "a property's name is part of what is deployed, so it cannot be renamed".into()
            );
        }
        let tree = home.tree();
        let is_public = tree.top_level.iter().map(|id| &tree[*id]).any(|decl| {
            let is_interface =
                matches!(decl.kind, DeclKind::Param { .. } | DeclKind::Output { .. });
            decl.name.span == target.span && (is_interface || home.is_exported(decl))
        });
        // Those who use a file with errors do not know its outputs.
        if kind == SymbolKind::Output && !home.file().is_ok() {
            return Err("an output's uses cannot be found while its file has errors".into());
        }
        Ok((chosen, Self { target, kind, is_public }))
    }

    /// The edits in one file. A name is refused if it could capture a use, or be captured.
    pub fn edits(&self, file: &Compilation, name: &str) -> Result<Vec<Edit>, String> {
        if !is_plain_name(name) || matches!(name, "az" | "sys") {
            return Err(format!("'{name}' cannot be a name in Bicep"));
        }
        let Some(names) = file.semantics() else { return Ok(Vec::new()) };
        let (tree, all) = (names.tree(), occurrences(names));
        let (own, others): (Vec<_>, Vec<_>) =
            all.iter().partition(|it| it.target.as_ref() == Some(&self.target));
        let groups = Vec::from_iter(own.iter().filter_map(|it| namespace(tree, it)));
        let clashes = |other: &&Occurrence| {
            let text = tree.text(other.span);
            // ARM ignores case.
            let is_alike =
                text == name || other.kind == self.kind && text.eq_ignore_ascii_case(name);
            is_alike && namespace(tree, other).is_some_and(|it| groups.contains(&it))
        };
        if let Some(other) = others.into_iter().find(clashes) {
            let (path, line) = (tree.file.path(), tree.file.position(other.span.start).line);
            let file = path.file_name().unwrap_or_default().display();
            return Err(format!("'{name}' already means something in {file}, on line {line}"));
        }
        Ok(own.into_iter().map(|it| Edit { span: it.span, text: name.into() }).collect())
    }
}

/// Names can clash only within one of these.
#[derive(PartialEq)]
enum Namespace {
    Values,
    Outputs,
    Metadata,
}

/// `None` for a name that is looked up in something else, such as an object or another file.
fn namespace(tree: &Tree, occurrence: &Occurrence) -> Option<Namespace> {
    let before = &tree.file.text()[..occurrence.span.start as usize];
    match occurrence.kind {
        SymbolKind::Property | SymbolKind::Decorator => None,
        _ if before.ends_with('.') && !before.ends_with("...") => None,
        SymbolKind::Output => Some(Namespace::Outputs),
        SymbolKind::Metadata => Some(Namespace::Metadata),
        _ => Some(Namespace::Values),
    }
}
