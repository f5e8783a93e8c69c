//! Every name in a file, with what it stands for and where that is declared. Definitions,
//! references, highlights, renaming and colours all come from this one list.

use rustc_hash::FxHashMap;
use sinew_compiler::{Meaning, Semantics, TypeMember};
use sinew_source::{Location, Span};
use sinew_syntax::{DeclId, DeclKind, ExprId, ExprKind, Imports, Node, Tree, TypeId, TypeKind};

use crate::SymbolKind;
use crate::expected::{self, Expected};
use crate::scope::{Binding, exports};

#[derive(Clone, Debug)]
pub struct Occurrence {
    /// Without any quotes.
    pub span: Span,
    pub kind: SymbolKind,
    /// The name in its declaration. Absent for what is built in, or not declared in Bicep.
    pub target: Option<Location>,
}

impl Occurrence {
    pub fn is_declaration_in(&self, tree: &Tree) -> bool {
        self.target.as_ref().is_some_and(|it| *it == tree.at(self.span))
    }
}

/// In order of place.
pub fn occurrences(names: Semantics<'_>) -> Vec<Occurrence> {
    let tree = names.tree();
    let mut finder = Finder { names, tree, imports: FxHashMap::default(), found: Vec::new() };
    tree.top_level.iter().for_each(|id| finder.import(*id));
    for local in tree.local_ids().map(|id| tree[id].span) {
        finder.add(local, SymbolKind::Variable, Some(tree.at(local)));
    }
    expected::walk(names, &mut |node, outer, _| finder.node(node, outer));
    // A decorator's name is met again as that of a call.
    finder.found.sort_by_key(|it| it.span.start);
    finder.found.dedup_by_key(|it| it.span.start);
    finder.found
}

pub fn occurrence_at(all: &[Occurrence], offset: u32) -> Option<&Occurrence> {
    all.iter().rfind(|it| it.span.contains(Span::at(offset)))
}

/// Where the name at an offset is declared, or the start of the file that a path there names.
pub fn definition(names: Semantics<'_>, offset: u32) -> Option<Location> {
    let tree = names.tree();
    if let [.., Node::Decl(decl), Node::Expr(path)] = tree.nodes_at(offset)[..]
        && tree[decl].path() == Some(path)
    {
        return Some(names.linked_file(decl)?.file().at(Span::default()));
    }
    occurrence_at(&occurrences(names), offset)?.target.clone()
}

struct Finder<'a> {
    names: Semantics<'a>,
    tree: &'a Tree,
    /// By the name that this file has for each.
    imports: FxHashMap<&'a str, Imported<'a>>,
    found: Vec<Occurrence>,
}

struct Imported<'a> {
    kind: SymbolKind,
    target: Option<Location>,
    /// Those behind a wildcard.
    members: Vec<Binding<'a>>,
}

fn place_of(binding: &Binding) -> Option<Location> {
    binding.declared.map(|(names, id)| names.tree().at(names.tree()[id].name.span))
}

fn unquoted(Location { file, span }: Location) -> Location {
    let is_quoted = span.range().len() > 2 && file.text()[span.range()].starts_with('\'');
    let quote = u32::from(is_quoted);
    file.at(Span { start: span.start + quote, end: span.end - quote })
}

impl<'a> Finder<'a> {
    fn add(&mut self, span: Span, kind: SymbolKind, target: Option<Location>) {
        let name = unquoted(self.tree.at(span));
        if !name.text().is_empty() && !name.text().contains(['\n', '\r', '\'']) {
            self.found.push(Occurrence { span: name.span, kind, target: target.map(unquoted) });
        }
    }

    fn import(&mut self, id: DeclId) {
        let tree = self.tree;
        let DeclKind::Import { items, .. } = &tree[id].kind else { return };
        let members = self.names.linked_file(id).map_or(Vec::new(), |file| exports(file));
        let items = match items {
            Imports::Named(items) => items,
            Imports::All(alias) => {
                let (kind, target) = (SymbolKind::Namespace, Some(tree.at(alias.span)));
                self.add(alias.span, kind, target.clone());
                return drop(self.imports.insert(&alias.text, Imported { kind, target, members }));
            }
        };
        for item in items {
            let export = members.iter().find(|it| it.name == item.original.text);
            let kind = export.map_or(SymbolKind::Variable, |it| it.kind);
            let mut target = export.and_then(place_of);
            self.add(item.original.span, kind, target.clone());
            if item.alias.span != item.original.span {
                target = Some(tree.at(item.alias.span));
                self.add(item.alias.span, kind, target.clone());
            }
            self.imports.insert(&item.alias.text, Imported { kind, target, members: Vec::new() });
        }
    }

    fn node(&mut self, node: Node, outer: &Expected<'a>) {
        let tree = self.tree;
        match node {
            Node::Decl(id) => {
                let Some(kind) = SymbolKind::of(&tree[id].kind) else { return };
                self.add(tree[id].name.span, kind, Some(self.origin(id)));
            }
            Node::Decorator(call) => {
                if let ExprKind::Call { name, .. } = &tree[call].kind {
                    self.add(name.span, SymbolKind::Decorator, None);
                }
            }
            Node::Property(property) => {
                let Some(key) = tree.string(property.key) else { return };
                let span = tree[property.key].span;
                let declared = outer.member(key).and_then(TypeMember::declaration).cloned();
                self.add(span, SymbolKind::Property, Some(declared.unwrap_or(tree.at(span))));
            }
            Node::Expr(id) => self.expression(id),
            Node::Type(id) => self.written_type(id),
        }
    }

    /// The name of a declaration, or that of the parameter which it assigns.
    fn origin(&self, id: DeclId) -> Location {
        let name = &self.tree[id].name;
        let parameter = match self.tree[id].kind {
            DeclKind::Assignment { .. } => expected::parameter(self.names, &name.text),
            _ => None,
        };
        parameter.and_then(TypeMember::declaration).cloned().unwrap_or(self.tree.at(name.span))
    }

    fn expression(&mut self, id: ExprId) {
        let (tree, meaning) = (self.tree, self.names.meaning(id));
        match &tree[id].kind {
            ExprKind::Name(_) => self.name(tree[id].span, meaning, None),
            ExprKind::Child { name, .. } => self.name(name.span, meaning, None),
            ExprKind::Call { base: None, name, .. } => {
                self.name(name.span, meaning, Some(SymbolKind::Function));
            }
            ExprKind::Call { base: Some(base), name, .. } => {
                let exported = self.exported(tree[*base].span, &name.text);
                let (kind, target) = exported.unwrap_or((SymbolKind::Function, None));
                self.add(name.span, kind, target);
            }
            ExprKind::Property { base, name, .. } => self.access(*base, name.span, &name.text),
            ExprKind::Index { base, index, .. } => {
                if let Some(key) = tree.string(*index) {
                    self.access(*base, tree[*index].span, key);
                }
            }
            _ => {}
        }
    }

    fn access(&mut self, base: ExprId, span: Span, key: &str) {
        let (names, tree) = (self.names, self.tree);
        let exported = self.exported(tree[base].span, key).filter(|_| names.local(base).is_none());
        let (kind, target) = exported.unwrap_or_else(|| {
            let member = names.type_of(base).members().find(|it| it.name() == key);
            let written =
                || Some(tree.at(tree[tree.property(names.definition(base), key)?.key].span));
            let target = member.and_then(TypeMember::declaration).cloned().or_else(written);
            (SymbolKind::Property, target)
        });
        self.add(span, kind, target);
    }

    /// What `base.name` is and where it is declared, if the base is a wildcard's name.
    fn exported(&self, base: Span, name: &str) -> Option<(SymbolKind, Option<Location>)> {
        let members = &self.imports.get(self.tree.text(base))?.members;
        let export = members.iter().find(|it| it.name == name)?;
        Some((export.kind, place_of(export)))
    }

    /// What comes from a file with errors has no meaning to the compiler, so imports go by name.
    fn name(&mut self, span: Span, meaning: Option<Meaning>, builtin: Option<SymbolKind>) {
        let (tree, text) = (self.tree, self.tree.text(span));
        match (meaning, self.imports.get(text)) {
            (Some(Meaning::Declaration(id)), _) => {
                let kind = SymbolKind::of(&tree[id].kind).unwrap_or(SymbolKind::Variable);
                self.add(span, kind, Some(self.origin(id)));
            }
            (Some(Meaning::Local(id)), _) => {
                self.add(span, SymbolKind::Variable, Some(tree.at(tree[id].span)));
            }
            (meaning, Some(import))
                if meaning.is_some() || builtin.is_none_or(|it| it == import.kind) =>
            {
                self.add(span, import.kind, import.target.clone());
            }
            _ if matches!(text, "az" | "sys") => self.add(span, SymbolKind::Namespace, None),
            _ => builtin.into_iter().for_each(|kind| self.add(span, kind, None)),
        }
    }

    fn written_type(&mut self, id: TypeId) {
        let (names, tree) = (self.names, self.tree);
        match &tree[id].kind {
            TypeKind::Name(name) => {
                let is_wildcard = |it: &Imported| it.kind == SymbolKind::Namespace;
                let builtin = (!self.imports.get(name.text.as_str()).is_some_and(is_wildcard))
                    .then_some(SymbolKind::Type);
                self.name(name.span, names.meaning_of_type(id), builtin);
            }
            TypeKind::Property { base, name } => {
                let (kind, target) =
                    self.exported(tree[*base].span, &name.text).unwrap_or_else(|| {
                        let member =
                            names.written_type(*base).members().find(|it| it.name() == name.text);
                        (SymbolKind::Property, member.and_then(TypeMember::declaration).cloned())
                    });
                self.add(name.span, kind, target);
            }
            TypeKind::Object(members) => {
                for key in members.iter().filter_map(|it| it.key.as_ref()) {
                    self.add(key.span, SymbolKind::Property, Some(tree.at(key.span)));
                }
            }
            _ => {}
        }
    }
}
