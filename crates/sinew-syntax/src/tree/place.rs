//! The nodes around a place in the text.

use sinew_source::Span;

use super::{DeclId, DeclKind, Decorator, ExprId, Member, Property, Tree, TypeId, TypeKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    Decl(DeclId),
    /// It leads to its call.
    Decorator(ExprId),
    Expr(ExprId),
    /// A key and its value in an object.
    Property(Property),
    Type(TypeId),
}

impl Tree {
    /// The nodes that hold an offset or end at it, outermost first.
    pub fn nodes_at(&self, offset: u32) -> Vec<Node> {
        let mut path = Vec::new();
        let mut inner = Vec::from_iter(self.top_level.iter().copied().map(Node::Decl));
        let holds = |node: &Node| self.span_of(*node).contains(Span::at(offset));
        // What is missing has no width, and must not hide the word before it. Of several missing
        // parts, the first is the one to be written next.
        let choose = |nodes: &[Node]| {
            let mut around = nodes.iter().copied().filter(holds);
            around.clone().rfind(|node| !self.is_missing(*node)).or_else(|| around.next())
        };
        while let Some(node) = choose(&inner) {
            path.push(node);
            inner = self.children(node);
        }
        path
    }

    pub fn is_missing(&self, node: Node) -> bool {
        match node {
            Node::Expr(id) => matches!(self[id].kind, super::ExprKind::Error),
            Node::Type(id) => matches!(self[id].kind, TypeKind::Error),
            _ => false,
        }
    }

    pub fn span_of(&self, node: Node) -> Span {
        match node {
            Node::Decl(id) => self[id].span,
            Node::Decorator(call) => {
                Span { start: self[call].span.start.saturating_sub(1), ..self[call].span }
            }
            Node::Expr(id) => self[id].span,
            Node::Property(Property { key, value }) => self[key].span.to(self[value].span),
            Node::Type(id) => self[id].span,
        }
    }

    pub fn children(&self, node: Node) -> Vec<Node> {
        let decorators =
            |all: &[Decorator]| Vec::from_iter(all.iter().map(|it| Node::Decorator(it.call)));
        let mut inner = Vec::new();
        match node {
            Node::Decl(id) => {
                let (decl, deployable) = (&self[id], self[id].deployable());
                inner = decorators(&decl.decorators);
                if let DeclKind::Func(function) = &decl.kind {
                    inner.extend(function.params.iter().map(|(_, ty)| Node::Type(*ty)));
                }
                inner.extend(decl.declared_type().map(Node::Type));
                let exprs = [
                    deployable.map(|it| it.target).or(decl.path()),
                    deployable.and_then(|it| Some(it.header?.source)),
                    deployable.and_then(|it| it.condition),
                    decl.value(),
                ];
                inner.extend(exprs.into_iter().flatten().map(Node::Expr));
            }
            Node::Decorator(call) => inner.push(Node::Expr(call)),
            Node::Expr(id) if !self.members(id).is_empty() => {
                inner.extend(self.members(id).iter().map(|member| match *member {
                    Member::Property(property) => Node::Property(property),
                    Member::Spread(value) => Node::Expr(value),
                    Member::Resource(decl) => Node::Decl(decl),
                }));
            }
            Node::Expr(id) => self[id].kind.for_each_child(|child| inner.push(Node::Expr(child))),
            Node::Property(Property { key, value }) => inner.extend([key, value].map(Node::Expr)),
            Node::Type(id) => {
                if let TypeKind::Object(members) | TypeKind::Tuple(members) = &self[id].kind {
                    inner.extend(members.iter().flat_map(|it| decorators(&it.decorators)));
                }
                self[id].kind.for_each_child(|child| inner.push(Node::Type(child)));
            }
        }
        inner
    }
}
