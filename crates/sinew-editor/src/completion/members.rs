//! What is inside something: the keys of an object, and what follows a `.` or a `::`.

use sinew_compiler::{TypeMember, builtins};
use sinew_syntax::spelling::{escaped, is_plain_name, property};
use sinew_syntax::{DeclId, DeclKind, ExprId, ExprKind, Node, TokenKind, TypeKind};

use super::statements::keyword;
use super::{Completion, Context};
use crate::SymbolKind;
use crate::expected::Expected;
use crate::manual::{self, Callee, Entry};
use crate::scope::{Binding, behind_wildcard};
use crate::secrecy::without_literals;

/// For a resource without a schema.
const USUAL_KEYS: [&str; 6] = ["location", "properties", "tags", "sku", "kind", "identity"];

impl Completion {
    pub(super) fn of_member(member: TypeMember, is_written: bool) -> Self {
        let ty = member.ty();
        let is_declared = is_written || ty.is_from_schema() || member.declaration().is_some();
        let shown = if is_declared { ty.to_string() } else { without_literals(ty) };
        let required = if is_written && member.is_required() { " (required)" } else { "" };
        let offer = Self::new(member.name(), SymbolKind::Property);
        offer.detailed(shown + required).described(member.description())
    }
}

impl Context<'_> {
    /// `None` unless the place is that of a key.
    pub(super) fn keys(&self) -> Option<Vec<Completion>> {
        let (names, tree) = (self.cursor.names, self.cursor.tree);
        if !matches!(self.previous()?, TokenKind::LeftBrace | TokenKind::Comma | TokenKind::Newline)
        {
            return None;
        }
        let path = match self.path_around() {
            [outer @ .., Node::Property(it)] if self.typed.start <= tree[it.key].span.start + 1 => {
                outer
            }
            path => path,
        };
        let &Node::Expr(object) = path.last()? else { return None };
        let ExprKind::Object(_) = tree[object].kind else { return None };
        let expected = Expected::along(names, path);
        let mut members = Vec::from_iter(expected.members().filter(|it| it.is_writable()));
        members.sort_by_key(|it| !it.is_required());
        let tag = expected
            .tags()
            .map(|(key, _)| Completion::new(key, SymbolKind::Property).detailed("(required)"));
        let listed = members.into_iter().map(|member| {
            let description =
                member.description().is_none().then(|| expected.description(member.name()));
            Completion::of_member(member, true).described(description.flatten())
        });
        let mut found = Vec::from_iter(tag.into_iter().chain(listed));
        let is_other = |key: ExprId| !tree[key].span.contains(self.typed);
        found.retain(|it| !tree.property(object, &it.label).is_some_and(|it| is_other(it.key)));
        if let Some(decl) = expected.deployable() {
            self.adjust_for_body(decl, &mut found);
        }
        let [open, close] = self.quotes();
        let end = if self.next() == TokenKind::Colon || close.is_empty() { "" } else { ": " };
        let written = |offer: Completion| {
            let key = if open.is_empty() {
                escaped(&offer.label) + close
            } else {
                property(&offer.label)
            };
            if offer.kind == SymbolKind::Keyword { offer } else { offer.inserting(key + end, "") }
        };
        Some(found.into_iter().map(written).collect())
    }

    fn adjust_for_body(&self, decl: DeclId, found: &mut Vec<Completion>) {
        let (names, tree) = (self.cursor.names, self.cursor.tree);
        let DeclKind::Resource(resource) = &tree[decl].kind else { return };
        if !names.expected_type(resource.body).is_known() {
            let usual =
                USUAL_KEYS.into_iter().filter(|key| tree.property(resource.body, key).is_none());
            found.extend(usual.map(|key| Completion::new(key, SymbolKind::Property)));
        }
        let is_child =
            names.resource_type(decl).is_some_and(|(name, _)| name.matches('/').count() > 1);
        found.retain(|it| match it.label.as_str() {
            "parent" => is_child && names.nested_in(decl).is_none(),
            "name" | "scope" | "dependsOn" => true,
            _ => !resource.existing,
        });
        found.extend(self.string.is_none().then(|| keyword("resource").inserting("resource ", "")));
    }

    pub(super) fn members(&self) -> Vec<Completion> {
        let (names, tree) = (self.cursor.names, self.cursor.tree);
        let dot = self.before.last().map_or(0, |token| token.span.end);
        let is_here = |name: &sinew_syntax::Name| dot <= name.span.start;
        let found = tree.nodes_at(dot).into_iter().rev().find_map(|node| match node {
            Node::Expr(id) => match &tree[id].kind {
                ExprKind::Property { base, name, .. }
                | ExprKind::Call { base: Some(base), name, .. }
                    if is_here(name) =>
                {
                    Some(self.members_of_value(*base))
                }
                ExprKind::Child { base, name } if is_here(name) => {
                    let children = tree.nested_resources(names.reference(*base)?.0);
                    Some(
                        children
                            .filter_map(|it| Binding::of(names, it))
                            .map(Completion::of_binding)
                            .collect(),
                    )
                }
                _ => None,
            },
            Node::Type(id) if let TypeKind::Property { base, .. } = tree[id].kind => {
                let exported =
                    behind_wildcard(names, tree.text(tree[base].span)).into_iter().flatten();
                let types =
                    exported.filter(|it| it.kind == SymbolKind::Type).map(Completion::of_binding);
                let members =
                    names.written_type(base).members().map(|it| Completion::of_member(it, false));
                Some(types.chain(members).collect())
            }
            _ => None,
        });
        found.unwrap_or_default()
    }

    fn members_of_value(&self, base: ExprId) -> Vec<Completion> {
        let (names, tree) = (self.cursor.names, self.cursor.tree);
        let text = tree.text(tree[base].span);
        if matches!(text, "az" | "sys") {
            return self
                .functions(|name| builtins().any(|it| it.name == name && it.namespace == text));
        }
        if let Some(exported) = behind_wildcard(names, text).filter(|_| names.local(base).is_none())
        {
            let values = exported.into_iter().filter(|it| it.kind != SymbolKind::Type);
            return values.map(Completion::of_binding).collect();
        }
        // The checker does not trust a module with errors, but its outputs are still a help.
        let outputs = match &tree[base].kind {
            ExprKind::Property { base, name, .. } if name.text == "outputs" => {
                names.reference(*base).and_then(|(module, _)| names.linked_file(module))
            }
            _ => None,
        };
        let ty = outputs.map_or(names.type_of(base), |file| file.output_types());
        let readable = ty.members().filter(|it| it.is_readable() && is_plain_name(it.name()));
        let actions =
            ty.deployable().into_iter().flat_map(|decl| names.actions(decl)).map(|name| {
                let entry = manual::forms(Callee::Method, name).next();
                let offer =
                    self.call_of(entry.unwrap_or(Entry { name: "", form: "()", summary: "" }));
                Completion { label: name.into(), ..offer }.calling(self.next(), name == "getSecret")
            });
        readable.map(|it| Completion::of_member(it, false)).chain(actions).collect()
    }
}
