//! Keywords, decorators and the other parts of a declaration's head.

use sinew_compiler::{Decorated, decorators_of};
use sinew_source::Span;
use sinew_syntax::{DeclId, DeclKind, DirectiveKind, Imports, Node, TokenKind};

use super::{Completion, Completions, Context};
use crate::SymbolKind;
use crate::expected::{self, Expected};
use crate::manual::{self, Callee};
use crate::required::Writer;
use crate::scope::exports;

const SHARED: [&str; 6] = ["param", "var", "type", "func", "import", "extension"];
const OF_BICEP: [&str; 5] = ["resource", "module", "output", "metadata", "targetScope"];
const OF_PARAMETERS: [&str; 2] = ["using", "extends"];

pub(super) fn keyword(word: &str) -> Completion {
    Completion::new(word, SymbolKind::Keyword)
}

impl Context<'_> {
    /// The innermost declaration, and how many tokens of it come before the place, from its keyword.
    pub(super) fn place_in_head(&self) -> Option<(DeclId, usize)> {
        let tree = self.cursor.tree;
        // What has not been typed yet lies beyond the declaration's end.
        let last = self.before.last().filter(|token| token.kind != TokenKind::Newline)?;
        let decl =
            tree.nodes_at(last.span.start).into_iter().rev().find_map(|node| match node {
                Node::Decl(id) => Some(id),
                _ => None,
            })?;
        let own =
            self.before.iter().rev().take_while(|it| it.span.start >= tree[decl].keyword.start);
        Some((decl, own.count()))
    }

    pub(super) fn statement(&self) -> Option<Vec<Completion>> {
        let tree = self.cursor.tree;
        let is_own_line = matches!(self.previous(), None | Some(TokenKind::Newline));
        match self.cursor.path[..] {
            [] | [Node::Decl(_)] if is_own_line => return Some(self.keywords()),
            [Node::Decl(id)] | [Node::Decl(id), Node::Expr(_) | Node::Type(_)]
                if is_own_line && self.typed.start <= tree[id].keyword.start =>
            {
                return Some(self.keywords());
            }
            [Node::Decl(id)] if let Some(found) = self.imports(id) => return Some(found),
            _ => {}
        }
        let Some((id, place)) = self.place_in_head() else {
            return self.imports(self.cursor.declaration()?);
        };
        let is_at_body = self.previous() == Some(TokenKind::Assign)
            || self.previous() == Some(TokenKind::Colon)
                && self.path_around().last() == Some(&Node::Decl(id));
        Some(match (&tree[id].kind, place) {
            (DeclKind::Assignment { .. }, 1) => self.parameters(""),
            (DeclKind::Using { .. } | DeclKind::Extends { .. }, _) => Vec::new(),
            (DeclKind::Import { .. }, _) => self.imports(id).unwrap_or_default(),
            (DeclKind::Resource(_), 3) => vec![keyword("existing")],
            (DeclKind::Resource(_) | DeclKind::Module(_), _) if is_at_body => self.bodies(id),
            (DeclKind::Param { .. } | DeclKind::Output { .. } | DeclKind::Var { .. }, 2) => {
                self.type_names()
            }
            (_, 1) => Vec::new(),
            _ => return None,
        })
    }

    /// `None` unless the line starts with a `#`.
    pub(super) fn directives(&self) -> Option<Completions> {
        let (tree, end) = (self.cursor.tree, self.cursor.offset);
        let line = tree.file.line(tree.file.position(end).line)?;
        let typed = tree.text(Span { end, ..line }).trim_start().strip_prefix('#')?;
        let names = DirectiveKind::NAMES.iter().filter(|_| !typed.contains([' ', '\t']));
        Some(Completions {
            span: Span { start: end - typed.len() as u32, end },
            items: names.map(|(name, _)| keyword(name).inserting(format!("{name} "), "")).collect(),
            is_partial: false,
        })
    }

    fn keywords(&self) -> Vec<Completion> {
        let own: &[&str] =
            if self.cursor.names.is_parameters_file() { &OF_PARAMETERS } else { &OF_BICEP };
        let words =
            SHARED.iter().chain(own).map(|word| keyword(word).inserting(format!("{word} "), ""));
        self.parameters("param ").into_iter().chain(words).collect()
    }

    /// Those of the template that a `.bicepparam` file does not assign yet.
    fn parameters(&self, start: &str) -> Vec<Completion> {
        let tree = self.cursor.tree;
        let decls = || tree.top_level.iter().map(|id| &tree[*id]);
        let is_assigned = |name: &str| {
            decls().any(|it| it.name.text == name && it.name.span.start != self.typed.start)
        };
        let mut open = Vec::from_iter(
            expected::parameters(self.cursor.names).filter(|it| !is_assigned(it.name())),
        );
        open.sort_by_key(|it| !it.is_required());
        let end = if self.next() == TokenKind::Assign { "" } else { " = " };
        let offer = |member| {
            let offer = Completion::of_member(member, true);
            let text = format!("{start}{}{end}", offer.label);
            Completion { kind: SymbolKind::Parameter, ..offer.inserting(text, "") }
        };
        open.into_iter().map(offer).collect()
    }

    /// The kind of the token after the word or string.
    pub(super) fn next(&self) -> TokenKind {
        let next = self.cursor.tree.tokens.get(self.cursor.tokens_before().len());
        next.map_or(TokenKind::End, |token| token.kind)
    }

    fn imports(&self, id: DeclId) -> Option<Vec<Completion>> {
        let DeclKind::Import { items, .. } = &self.cursor.tree[id].kind else { return None };
        let words = match (self.previous()?, items) {
            (
                TokenKind::LeftBrace | TokenKind::Comma | TokenKind::Newline,
                Imports::Named(items),
            ) => {
                let mut offered = exports(self.cursor.names.linked_file(id)?);
                offered.retain(|export| {
                    items.iter().all(|it| {
                        it.original.text != export.name
                            || it.original.span.start == self.typed.start
                    })
                });
                let offer = |it| Completion::of_binding(it).inserting(it.name, "");
                return Some(offered.into_iter().map(offer).collect());
            }
            (TokenKind::Star, _) => ["as"],
            (TokenKind::RightBrace, _) => ["from"],
            (TokenKind::Identifier, Imports::All(alias)) if alias.text == self.previous_text() => {
                ["from"]
            }
            _ => return Some(Vec::new()),
        };
        Some(words.map(keyword).into())
    }

    fn bodies(&self, id: DeclId) -> Vec<Completion> {
        let body = self.cursor.tree[id].value().map(Node::Expr);
        let path = Vec::from_iter([Node::Decl(id)].into_iter().chain(body));
        let mut found =
            Vec::from_iter(self.required_object(&Expected::along(self.cursor.names, &path)));
        found.push(keyword("if").inserting("if (", ") {}"));
        if self.previous() == Some(TokenKind::Assign) {
            found.push(keyword("for").inserting("[for item in ", ": {}]"));
        }
        found
    }

    pub(super) fn required_object(&self, expected: &Expected) -> Option<Completion> {
        let text = Writer::new(&self.cursor).object(expected)?;
        let (before, after) = text.split_at(text.find("''").map_or(text.len(), |at| at + 1));
        let mut offer =
            Completion::new("required-properties", SymbolKind::Value).inserting(before, after);
        offer.documentation.code(&text);
        Some(offer)
    }

    pub(super) fn decorators(&self) -> Vec<Completion> {
        let tree = self.cursor.tree;
        let mut outer =
            self.cursor.path.iter().rev().skip_while(|it| !matches!(it, Node::Decorator(_)));
        let target = outer.nth(1).map(|node| match *node {
            Node::Decl(id) => match &tree[id].kind {
                DeclKind::Param { .. } => Decorated::Param,
                DeclKind::Output { .. } => Decorated::Output,
                DeclKind::Type { .. } => Decorated::Type,
                DeclKind::Var { .. } => Decorated::Var,
                DeclKind::Func(_) => Decorated::Func,
                DeclKind::Resource(it) => Decorated::Resource { is_loop: it.header.is_some() },
                DeclKind::Module(it) => Decorated::Module { is_loop: it.header.is_some() },
                _ => Decorated::Other,
            },
            _ => Decorated::Member,
        });
        let entries = decorators_of(target).flat_map(|name| manual::forms(Callee::Decorator, name));
        entries
            .map(|entry| Completion { kind: SymbolKind::Decorator, ..self.call_of(entry) })
            .collect()
    }
}
