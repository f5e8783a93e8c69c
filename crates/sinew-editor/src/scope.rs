//! The names that can be used at a place.

use sinew_compiler::{Compilation, Semantics};
use sinew_syntax::{DeclId, DeclKind, ExprKind, Imports, LocalId, Loop, Node};

use crate::SymbolKind;
use crate::cursor::Cursor;

#[derive(Clone, Copy)]
pub(crate) struct Binding<'a> {
    pub name: &'a str,
    pub kind: SymbolKind,
    /// Its declaration, if that is in Bicep and is not a local's.
    pub declared: Option<(Semantics<'a>, DeclId)>,
}

impl<'a> Binding<'a> {
    pub(crate) fn of(names: Semantics<'a>, id: DeclId) -> Option<Self> {
        let decl = Some(&names.tree()[id]).filter(|decl| !decl.name.text.is_empty())?;
        let kind = SymbolKind::of(&decl.kind)?;
        Some(Self { name: &decl.name.text, kind, declared: Some((names, id)) })
    }

    fn undeclared(name: &'a str, kind: SymbolKind) -> Self {
        Self { name, kind, declared: None }
    }
}

impl<'a> Cursor<'a> {
    /// The innermost first. A name that is hidden comes after the one that hides it.
    pub(crate) fn scope(&self) -> Vec<Binding<'a>> {
        let (names, tree) = (self.names, self.tree);
        let mut found = Vec::new();
        for node in self.path.iter().rev() {
            let locals = self.locals_of(*node).into_iter();
            found
                .extend(locals.map(|it| Binding::undeclared(&tree[it].text, SymbolKind::Variable)));
            if let Node::Decl(decl) = node {
                found.extend(tree.nested_resources(*decl).filter_map(|it| Binding::of(names, it)));
            }
        }
        let outermost = self.declarations().next().map(|id| &tree[id].kind);
        let is_usable = |binding: &Binding| match (outermost, binding.kind) {
            (_, SymbolKind::Output | SymbolKind::Metadata) => false,
            (Some(DeclKind::Func(_)), SymbolKind::Parameter) => false,
            (Some(DeclKind::Func(_) | DeclKind::Param { .. }), kind) => {
                !matches!(kind, SymbolKind::Resource | SymbolKind::Module)
            }
            _ => true,
        };
        let own = tree.top_level.iter().filter_map(|id| Binding::of(names, *id)).filter(is_usable);
        found.extend(own.chain(imported(names)));
        // Only a type can be defined by itself.
        found.retain(|it| {
            it.kind == SymbolKind::Type
                || it.declared.is_none_or(|(file, id)| {
                    !std::ptr::eq(file.tree(), tree) || Some(id) != self.declaration()
                })
        });
        found
    }

    fn locals_of(&self, node: Node) -> Vec<LocalId> {
        let of_loop = |header: Loop| match self.tree[header.source].span.end < self.offset {
            true => header.index.into_iter().chain([header.item]).collect(),
            false => Vec::new(),
        };
        match node {
            Node::Decl(id) => match &self.tree[id].kind {
                DeclKind::Func(function) => function.params.iter().map(|(it, _)| *it).collect(),
                _ => {
                    self.tree[id].deployable().and_then(|it| it.header).map_or(Vec::new(), of_loop)
                }
            },
            Node::Expr(id) => match &self.tree[id].kind {
                ExprKind::For { header, .. } => of_loop(*header),
                ExprKind::Lambda { params, .. } => params.clone(),
                _ => Vec::new(),
            },
            _ => Vec::new(),
        }
    }
}

/// What a file's `import` statements bring in, under the names that it has there.
pub(crate) fn imported(names: Semantics<'_>) -> Vec<Binding<'_>> {
    let (tree, mut found) = (names.tree(), Vec::new());
    for id in &tree.top_level {
        match &tree[*id].kind {
            DeclKind::Import { items: Imports::All(alias), .. } => {
                found.push(Binding::undeclared(&alias.text, SymbolKind::Namespace));
            }
            DeclKind::Import { items: Imports::Named(items), .. } => {
                let offered = names.linked_file(*id).map_or(Vec::new(), |file| exports(file));
                found.extend(items.iter().filter_map(|item| {
                    let export = offered.iter().find(|it| it.name == item.original.text)?;
                    Some(Binding { name: &item.alias.text, ..*export })
                }));
            }
            _ => {}
        }
    }
    found
}

pub(crate) fn exports(file: &Compilation) -> Vec<Binding<'_>> {
    let Some(names) = file.semantics() else {
        return file.exports().map(|(name, kind)| Binding::undeclared(name, kind.into())).collect();
    };
    let exported =
        names.tree().top_level.iter().filter(|id| names.is_exported(&names.tree()[**id]));
    exported.filter_map(|id| Binding::of(names, *id)).collect()
}

/// What can follow the name of an `import * as name`. `None` if that is no such name.
pub(crate) fn behind_wildcard<'a>(names: Semantics<'a>, name: &str) -> Option<Vec<Binding<'a>>> {
    let is_it = |id: &&DeclId| matches!(&names.tree()[**id].kind, DeclKind::Import { items: Imports::All(it), .. } if it.text == name);
    Some(exports(names.linked_file(*names.tree().top_level.iter().find(is_it)?)?))
}
