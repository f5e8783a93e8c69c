//! Types that contain themselves, so that no value could have them.

use sinew_syntax::{DeclId, DeclKind, TypeId, TypeKind};

use super::Checker;
use crate::graph;
use crate::model::Symbol;
use crate::types::{Alias, Type};

impl Checker<'_> {
    pub(super) fn check_type_recursion(&mut self) {
        let tree = self.tree;
        let needs = |decl: DeclId| {
            let mut needed = Vec::new();
            if let DeclKind::Type { ty } = tree[decl].kind {
                self.collect_needed(ty, Some(decl), &mut needed);
            }
            needed
        };
        let edges: Vec<Vec<usize>> = tree.decl_ids().map(needs).collect();
        let component = graph::components(&edges).of;
        for (decl, needed) in tree.decl_ids().zip(&edges) {
            if !needed.iter().any(|&other| component[other] == component[decl.index()]) {
                continue;
            }
            let name = &tree[decl].name;
            let code = if needed.contains(&decl.index()) { "BCP298" } else { "BCP299" };
            self.error(code, name.span, format!("the type '{}' requires itself", name.text));
            self.help("make the property that leads back to it optional, with `?`");
            let alias = Alias::new(name.text.clone());
            alias.define(Type::Error);
            self.aliases.insert(decl, alias);
        }
    }

    /// `outermost` is the statement's own name, for as long as no object or array has been entered.
    fn collect_needed(&self, ty: TypeId, outermost: Option<DeclId>, needed: &mut Vec<usize>) {
        if let Some(Symbol::Decl(decl)) = self.model.type_symbol(ty) {
            return needed.push(decl.index());
        }
        match &self.tree[ty].kind {
            TypeKind::Object(members) => (members.iter().filter(|it| it.key.is_some()))
                .for_each(|member| self.collect_needed(member.ty, None, needed)),
            kind @ (TypeKind::Tuple(_) | TypeKind::Array(_)) => {
                kind.for_each_child(|item| self.collect_needed(item, None, needed));
            }
            kind @ (TypeKind::Union(_) | TypeKind::Paren(_) | TypeKind::NonNull(_)) => {
                kind.for_each_child(|inner| self.collect_needed(inner, outermost, needed));
            }
            // `null` ends a recursion, but does not excuse a type that is defined as itself.
            TypeKind::Nullable(inner) => {
                needed.extend(
                    outermost.filter(|own| self.may_be_alias(*inner, *own)).map(DeclId::index),
                );
            }
            _ => {}
        }
    }

    fn may_be_alias(&self, ty: TypeId, alias: DeclId) -> bool {
        match &self.tree[ty].kind {
            TypeKind::Union(members) => {
                members.iter().any(|member| self.may_be_alias(*member, alias))
            }
            TypeKind::Paren(inner) => self.may_be_alias(*inner, alias),
            _ => self.model.type_symbol(ty) == Some(Symbol::Decl(alias)),
        }
    }
}
