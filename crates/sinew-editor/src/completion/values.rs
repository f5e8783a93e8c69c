//! Expressions and types: the names in scope, functions, and the values that a type lists.

use sinew_arm::Kind;
use sinew_compiler::builtins;
use sinew_syntax::spelling::escaped;
use sinew_syntax::{ExprKind, Node, TokenKind, TypeKind};

use super::statements::keyword;
use super::{Completion, Context};
use crate::SymbolKind;
use crate::expected::Expected;
use crate::hover::description;
use crate::manual::{self, Callee, Entry};
use crate::scope::Binding;
use crate::symbols::detail;

const BUILTIN_TYPES: [&str; 6] = ["string", "int", "bool", "object", "array", "any"];
const DERIVED_TYPES: [&str; 2] = ["resourceInput", "resourceOutput"];

impl Completion {
    pub(super) fn of_binding(Binding { name, kind, declared }: Binding) -> Self {
        let offer = Self::new(name, kind);
        let offer = if kind == SymbolKind::Function {
            offer.inserting(format!("{name}("), ")")
        } else {
            offer
        };
        let Some((names, id)) = declared else { return offer };
        offer.detailed(detail(names.tree(), id)).described(Some(description(names, id)))
    }

    /// With parentheses, unless they are the `next` token.
    pub(super) fn calling(self, next: TokenKind, has_arguments: bool) -> Self {
        let name = self.label.clone();
        match (next, has_arguments) {
            (TokenKind::LeftParen, _) => self.inserting(name, ""),
            (_, true) => self.inserting(name + "(", ")"),
            (_, false) => self.inserting(name + "()", ""),
        }
    }
}

impl Context<'_> {
    pub(super) fn call_of(&self, entry: Entry) -> Completion {
        let offer = Completion::new(entry.name, SymbolKind::Function).detailed(entry.form);
        let needs_arguments = entry.parameters().any(|it| !it.contains("?:"));
        offer.described(Some(entry.summary)).calling(self.next(), needs_arguments)
    }

    pub(super) fn functions(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<Completion> {
        let is_absent =
            |name: &str| builtins().any(|it| it.needs_parameters_file && it.name == name);
        let entries = manual::entries(Callee::Function).filter(|entry| {
            is_wanted(entry.name)
                && (self.cursor.names.is_parameters_file() || !is_absent(entry.name))
        });
        entries.map(|entry| self.call_of(entry)).collect()
    }

    /// `None` unless a type is being written.
    pub(super) fn types(&self) -> Option<Vec<Completion>> {
        let is_object = |node: &Node| matches!(node, Node::Type(id) if matches!(self.cursor.tree[*id].kind, TypeKind::Object(_)));
        let last = self.cursor.path.last().filter(|node| matches!(node, Node::Type(_)))?;
        let is_key = is_object(last) && self.previous() != Some(TokenKind::Colon);
        Some(if is_key { Vec::new() } else { self.type_names() })
    }

    pub(super) fn type_names(&self) -> Vec<Completion> {
        let scope = self.cursor.scope().into_iter();
        let declared =
            scope.filter(|it| matches!(it.kind, SymbolKind::Type | SymbolKind::Namespace));
        let builtin = |name| Completion::new(name, SymbolKind::Type);
        let derived = DERIVED_TYPES.map(|name| builtin(name).inserting(format!("{name}<'"), "'>"));
        BUILTIN_TYPES
            .map(builtin)
            .into_iter()
            .chain(declared.map(Completion::of_binding))
            .chain(derived)
            .collect()
    }

    fn expected(&self) -> Expected<'_> {
        let (names, path) = (self.cursor.names, self.path_around());
        match (path.last(), self.cursor.path.get(path.len())) {
            // No item has been begun, so the path ends at the array.
            (Some(Node::Expr(array)), None)
                if matches!(self.cursor.tree[*array].kind, ExprKind::Array(_)) =>
            {
                let types = Expected::along(names, path).types;
                Expected { types: types.into_iter().filter_map(|ty| ty.item(0)).collect() }
            }
            _ => Expected::along(names, &self.cursor.path),
        }
    }

    /// The values that the expected type names.
    pub(super) fn choices(&self) -> Vec<Completion> {
        let (names, tree) = (self.cursor.names, self.cursor.tree);
        let mut values = Vec::from_iter(self.expected().types.iter().flat_map(|ty| ty.choices()));
        if let [outer @ .., Node::Property(property)] = self.path_around()
            && let Some((key, tags)) = Expected::along(names, outer).tags()
            && tree.string(property.key).is_some_and(|it| it == key)
        {
            values = tags.into_iter().map(Into::into).collect();
        }
        let [open, close] = self.quotes();
        let offers = values.iter().filter_map(|value| match value.as_str().map(escaped) {
            Some(text) => {
                let label = if open.is_empty() { text.clone() } else { format!("'{text}'") };
                Some(
                    Completion::new(label, SymbolKind::Value)
                        .inserting(format!("{open}{text}{close}"), ""),
                )
            }
            None => {
                self.string.is_none().then(|| Completion::new(value.to_string(), SymbolKind::Value))
            }
        });
        offers.collect()
    }

    pub(super) fn values(&self) -> Vec<Completion> {
        use TokenKind::{Identifier, Integer, RightBrace, RightBracket, RightParen, StringEnd};
        let follows_value = match self.previous() {
            Some(Identifier) => self.previous_text() != "in",
            Some(
                Integer | TokenKind::String | StringEnd | RightBrace | RightBracket | RightParen,
            ) => true,
            _ => false,
        };
        if follows_value || self.cursor.path.is_empty() {
            return Vec::new();
        }
        let (expected, mut found) = (self.expected(), self.choices());
        if expected.types.iter().any(|ty| ty.kind() == Kind::Object) {
            found.extend(self.required_object(&expected));
        }
        let mut scope = self.cursor.scope();
        scope.retain(|it| it.kind != SymbolKind::Type);
        let hidden = Vec::from_iter(scope.iter().map(|it| it.name));
        found.extend(scope.into_iter().map(Completion::of_binding));
        found.extend(self.functions(|_| true).into_iter().map(|mut offer| {
            if hidden.contains(&offer.label.as_str()) {
                let namespace = self.cursor.names.namespace_of(&offer.label);
                for text in [&mut offer.label, &mut offer.text[0]] {
                    *text = format!("{namespace}.{text}");
                }
            }
            offer
        }));
        found.extend(["az", "sys"].map(|name| Completion::new(name, SymbolKind::Namespace)));
        found.extend(["true", "false", "null"].map(keyword));
        let opens_array = self.previous() == Some(TokenKind::LeftBracket);
        found.extend(opens_array.then(|| keyword("for").inserting("for item in ", ": item")));
        found
    }
}
