//! What may be written at a place. The checker gives up on an object with a fault in it, and the
//! object that is being typed nearly always has one, so this follows the types down by itself.

use sinew_compiler::{Semantics, TypeMember, ValueType};
use sinew_syntax::{BinaryOp, DeclId, DeclKind, ExprId, ExprKind, Node};

/// Several types can describe one place, such as a tagged union and the variant that is chosen.
#[derive(Clone, Default)]
pub(crate) struct Expected<'a> {
    pub types: Vec<ValueType<'a>>,
}

impl<'a> Expected<'a> {
    pub(crate) fn of(ty: ValueType<'a>) -> Self {
        Self { types: vec![ty] }
    }

    /// For the last node of a path.
    pub(crate) fn along(names: Semantics<'a>, path: &[Node]) -> Self {
        path.windows(2).fold(Self::default(), |outer, pair| outer.enter(names, pair[0], pair[1]))
    }

    /// For `child`, given that this is for `parent`.
    pub(crate) fn enter(&self, names: Semantics<'a>, parent: Node, child: Node) -> Self {
        let tree = names.tree();
        let (parent, child) = match (parent, child) {
            (_, Node::Property(property)) => {
                let key = tree.string(property.key).map_or("", |key| key.as_str());
                return self.property(names, key);
            }
            (Node::Property(property), Node::Expr(value)) if value == property.value => {
                return self.clone().choosing_variant(names, value);
            }
            (Node::Decl(decl), Node::Expr(value)) if tree[decl].value() == Some(value) => {
                return Self::of_value(names, decl, value).choosing_variant(names, value);
            }
            (Node::Expr(parent), Node::Expr(child)) => (parent, child),
            _ => return Self::default(),
        };
        let item = |position| Self { types: self.each(|ty| ty.item(position)) };
        let inner = match tree[parent].kind {
            ExprKind::Array(ref items) => {
                item(items.partition_point(|it| tree[*it].span.start < tree[child].span.start))
            }
            ExprKind::For { body, .. } if body == child => item(0),
            ExprKind::Ternary { condition, .. } if condition != child => self.clone(),
            ExprKind::Paren(_) | ExprKind::Binary { op: BinaryOp::Coalesce, .. } => self.clone(),
            ExprKind::Binary { op: BinaryOp::Equal | BinaryOp::NotEqual, left, .. }
                if left != child =>
            {
                Self::of(names.type_of(left))
            }
            _ => Self::of(names.expected_type(child)),
        };
        inner.choosing_variant(names, child)
    }

    fn of_value(names: Semantics<'a>, id: DeclId, value: ExprId) -> Self {
        let (decl, declared) = (&names.tree()[id], names.declared_type(id));
        let types = match &decl.kind {
            DeclKind::Resource(it) | DeclKind::Module(it) => {
                let body = if it.header.is_some() { declared.item(0) } else { Some(declared) };
                body.into_iter().chain([names.expected_type(value)]).collect()
            }
            DeclKind::Assignment { .. } => {
                Vec::from_iter(parameter(names, &decl.name.text).map(TypeMember::ty))
            }
            _ => vec![names.expected_type(value)],
        };
        Self { types }
    }

    fn property(&self, names: Semantics<'a>, key: &str) -> Self {
        // The checker does not trust a module with errors, but its parameters are still a help.
        let module = self.deployable().and_then(|decl| names.linked_file(decl));
        if let Some(module) = module.filter(|_| key == "params") {
            return Self::of(module.parameter_types());
        }
        let listed =
            Vec::from_iter(self.members().filter(|it| it.name() == key).map(TypeMember::ty));
        Self { types: if listed.is_empty() { self.each(ValueType::other_members) } else { listed } }
    }

    fn choosing_variant(mut self, names: Semantics<'a>, object: ExprId) -> Self {
        let chosen = self.each(|ty| {
            let (key, variants) = ty.variants()?;
            let tag = names.type_of(names.tree().property(object, key)?.value).as_str()?;
            variants.into_iter().find(|(it, _)| it.eq_ignore_ascii_case(tag)).map(|(_, it)| it)
        });
        self.types.extend(chosen);
        self
    }

    fn each(&self, part: impl Fn(ValueType<'a>) -> Option<ValueType<'a>>) -> Vec<ValueType<'a>> {
        self.types.iter().copied().filter_map(part).collect()
    }

    /// The resource or module whose body this is.
    pub(crate) fn deployable(&self) -> Option<DeclId> {
        self.types.first()?.deployable()
    }

    /// One name may come more than once.
    pub(crate) fn members(&self) -> impl Iterator<Item = TypeMember<'a>> {
        self.types.iter().flat_map(|ty| ty.members())
    }

    pub(crate) fn member(&self, name: &str) -> Option<TypeMember<'a>> {
        self.members().find(|it| it.name() == name)
    }

    pub(crate) fn description(&self, name: &str) -> Option<String> {
        self.members().filter(|it| it.name() == name).find_map(TypeMember::description)
    }

    /// The key of a tagged union, and its tags.
    pub(crate) fn tags(&self) -> Option<(&'a str, Vec<&'a str>)> {
        let (key, variants) = self.types.iter().find_map(|ty| ty.variants())?;
        Some((key, variants.into_iter().map(|(tag, _)| tag).collect()))
    }
}

/// Those of the template that a `.bicepparam` file is for.
pub(crate) fn parameters(names: Semantics<'_>) -> impl Iterator<Item = TypeMember<'_>> {
    names.file().using().into_iter().flat_map(|file| file.parameter_types().members())
}

pub(crate) fn parameter<'a>(names: Semantics<'a>, name: &str) -> Option<TypeMember<'a>> {
    parameters(names).find(|it| it.name() == name)
}

/// Visits every node of a file, outermost first, with what is expected of its parent and of it.
pub(crate) fn walk<'a>(
    names: Semantics<'a>,
    visit: &mut impl FnMut(Node, &Expected<'a>, &Expected<'a>),
) {
    fn descend<'a>(
        names: Semantics<'a>,
        node: Node,
        [outer, own]: [&Expected<'a>; 2],
        visit: &mut impl FnMut(Node, &Expected<'a>, &Expected<'a>),
    ) {
        visit(node, outer, own);
        for child in names.tree().children(node) {
            descend(names, child, [own, &own.enter(names, node, child)], visit);
        }
    }
    for decl in &names.tree().top_level {
        descend(names, Node::Decl(*decl), [&Expected::default(); 2], visit);
    }
}
