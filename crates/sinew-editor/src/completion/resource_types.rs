//! Resource types and their API versions.

use sinew_source::Span;
use sinew_syntax::{DeclKind, TokenKind};

use super::{Completion, Completions, Context};
use crate::SymbolKind;

/// There are thousands, so they are sifted here rather than in the editor.
const MAX_TYPES: usize = 100;

impl Context<'_> {
    pub(super) fn resource_types(&self) -> Option<Completions> {
        let (names, tree) = (self.cursor.names, self.cursor.tree);
        let is_argument = self.previous() == Some(TokenKind::Less)
            && self
                .before
                .iter()
                .nth_back(1)
                .is_some_and(|it| tree.text(it.span).starts_with("resource"));
        let declared = self
            .place_in_head()
            .filter(|(id, place)| matches!(tree[*id].kind, DeclKind::Resource(_)) && *place == 2);
        if !is_argument && declared.is_none() {
            return None;
        }
        let parent = declared.and_then(|(id, _)| names.resource_type(names.nested_in(id)?));
        let start = parent.map(|(name, _)| format!("{name}/")).unwrap_or_default();
        Some(match tree.text(self.typed).split_once('@') {
            Some((name, _)) => {
                let span = Span {
                    start: self.typed.start + name.len() as u32 + 1,
                    ..self.inside_string()
                };
                let offer = |version: String| {
                    let text = format!("{version}{}", self.quotes()[1]);
                    Completion::new(version, SymbolKind::Value).inserting(text, "")
                };
                let items = self.versions(&(start + name)).into_iter().map(offer).collect();
                Completions { span, items, is_partial: false }
            }
            None => self.types_under(&start),
        })
    }

    /// The newest first.
    fn versions(&self, name: &str) -> Vec<String> {
        let known = self.cursor.names.schemas().and_then(|it| it.versions(name).ok());
        known.into_iter().flatten().rev().map(Into::into).collect()
    }

    /// `start` is the parent's type and a slash, for a nested resource.
    fn types_under(&self, start: &str) -> Completions {
        let (names, tree) = (self.cursor.names, self.cursor.tree);
        let azures: Vec<&str> = match names.schemas() {
            Some(schemas) => schemas.spellings().iter().map(|it| it.as_str()).collect(),
            None => sinew_catalog::subjects()
                .map(|it| it.name.as_str())
                .filter(|it| it.contains('/'))
                .collect(),
        };
        let children = azures.into_iter().filter_map(|name| {
            let (head, rest) = name.split_at_checked(start.len())?;
            (start.is_empty() || head.eq_ignore_ascii_case(start) && !rest.contains('/'))
                .then_some(rest)
        });
        let typed = tree.text(self.typed).to_ascii_lowercase();
        let all = children.chain(names.extension_types().filter(|_| start.is_empty()));
        let mut found = Vec::from_iter(all.filter_map(|name| Some((rank(name, &typed)?, name))));
        found.sort_unstable();
        // A version that is written already stays.
        let mut span = self.inside_string();
        let version = tree.text(span).find('@').map(|at| span.start + at as u32);
        span.end = version.unwrap_or(span.end);
        let [open, close] = self.quotes();
        let offer = |(_, name): (_, &str)| {
            let offer = Completion::new(name, SymbolKind::Resource);
            let versions = self.versions(&format!("{start}{name}"));
            // A date has ten characters, and a preview more.
            match versions.iter().find(|it| it.len() == 10).or(versions.first()) {
                _ if version.is_some() => offer,
                _ if name.contains('@') || !start.is_empty() => {
                    offer.inserting(format!("{open}{name}{close}"), "")
                }
                Some(newest) => {
                    offer.inserting(format!("{open}{name}@{newest}{close}"), "").detailed(newest)
                }
                None => offer.inserting(format!("{open}{name}@"), close),
            }
        };
        Completions {
            span,
            items: found.into_iter().take(MAX_TYPES).map(offer).collect(),
            is_partial: true,
        }
    }
}

/// The lower, the likelier. `None` unless the name has the typed letters in their order.
fn rank(name: &str, typed: &str) -> Option<(bool, bool, usize)> {
    let lower = name.to_ascii_lowercase();
    let mut letters = lower.chars();
    let is_foreign = !lower.starts_with("microsoft.");
    (typed.chars().all(|wanted| letters.any(|it| it == wanted)))
        .then(|| (!lower.contains(typed), is_foreign, name.len()))
}
