use ecow::EcoString;
use sinew_source::Span;

use super::{DeclId, ExprId, LocalId, Name, Tree};

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Null,
    Bool(bool),
    /// Includes a minus sign that stands directly before the digits.
    Int(i64),
    /// Unescaped. A bare property key is one too.
    String(EcoString),
    /// There is one more text than there are holes.
    Interpolation {
        texts: Vec<EcoString>,
        holes: Vec<ExprId>,
    },
    Array(Vec<ExprId>),
    /// `...value`, as an item of an array.
    Spread(ExprId),
    Object(Vec<Member>),
    For {
        header: Loop,
        body: ExprId,
    },
    Name(EcoString),
    /// `base.name`, or `base.?name` if it is safe.
    Property {
        base: ExprId,
        name: Name,
        safe: bool,
    },
    /// `base[index]`, `base[?index]` or `base[^index]`.
    Index {
        base: ExprId,
        index: ExprId,
        safe: bool,
        from_end: bool,
    },
    /// `base::name`.
    Child {
        base: ExprId,
        name: Name,
    },
    /// `name(args)` or `base.name(args)`.
    Call {
        base: Option<ExprId>,
        name: Name,
        args: Vec<ExprId>,
    },
    Lambda {
        params: Vec<LocalId>,
        body: ExprId,
    },
    Unary {
        op: UnaryOp,
        operand: ExprId,
    },
    Binary {
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
    },
    Ternary {
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    /// `value!`.
    NonNull(ExprId),
    Paren(ExprId),
    /// Something missing or malformed, which has been reported.
    Error,
}

#[derive(Clone, Debug)]
pub enum Member {
    Property(Property),
    Spread(ExprId),
    Resource(DeclId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Property {
    /// A string or an interpolation.
    pub key: ExprId,
    pub value: ExprId,
}

/// `for (item, index) in source`.
#[derive(Clone, Copy, Debug)]
pub struct Loop {
    pub item: LocalId,
    pub index: Option<LocalId>,
    pub source: ExprId,
    pub keyword: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Not,
    Negate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Coalesce,
    Or,
    And,
    Equal,
    NotEqual,
    EqualAnyCase,
    NotEqualAnyCase,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
}

impl BinaryOp {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Coalesce => "??",
            Self::Or => "||",
            Self::And => "&&",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::EqualAnyCase => "=~",
            Self::NotEqualAnyCase => "!~",
            Self::Less => "<",
            Self::LessEqual => "<=",
            Self::Greater => ">",
            Self::GreaterEqual => ">=",
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Modulo => "%",
        }
    }
}

impl ExprKind {
    /// Visits the direct operands in source order. Nested resources are declarations, not operands.
    pub fn for_each_child(&self, mut visit: impl FnMut(ExprId)) {
        match self {
            Self::Null | Self::Bool(_) | Self::Int(_) | Self::String(_) => {}
            Self::Name(_) | Self::Error => {}
            Self::Interpolation { holes: items, .. } | Self::Array(items) => {
                items.iter().copied().for_each(visit);
            }
            Self::Object(members) => members.iter().for_each(|member| match member {
                Member::Property(Property { key, value }) => {
                    [*key, *value].into_iter().for_each(&mut visit)
                }
                Member::Spread(value) => visit(*value),
                Member::Resource(_) => {}
            }),
            Self::Spread(inner)
            | Self::Property { base: inner, .. }
            | Self::Child { base: inner, .. }
            | Self::Lambda { body: inner, .. }
            | Self::Unary { operand: inner, .. }
            | Self::NonNull(inner)
            | Self::Paren(inner) => visit(*inner),
            Self::For { header: Loop { source: left, .. }, body: right }
            | Self::Index { base: left, index: right, .. }
            | Self::Binary { left, right, .. } => [*left, *right].into_iter().for_each(visit),
            Self::Call { base, args, .. } => base.iter().chain(args).copied().for_each(visit),
            Self::Ternary { condition, then, otherwise } => {
                [*condition, *then, *otherwise].into_iter().for_each(visit);
            }
        }
    }
}

impl Tree {
    /// The text of a string without interpolation.
    pub fn string(&self, id: ExprId) -> Option<&EcoString> {
        match &self[id].kind {
            ExprKind::String(text) => Some(text),
            _ => None,
        }
    }

    /// What is inside any parentheses and `!` assertions.
    pub fn unwrap(&self, mut id: ExprId) -> ExprId {
        while let ExprKind::Paren(inner) | ExprKind::NonNull(inner) = self[id].kind {
            id = inner;
        }
        id
    }

    /// The members of an object literal; none for anything else.
    pub fn members(&self, object: ExprId) -> &[Member] {
        match &self[object].kind {
            ExprKind::Object(members) => members,
            _ => &[],
        }
    }

    pub fn nested_resources(&self, parent: DeclId) -> impl Iterator<Item = DeclId> {
        let members = self[parent].deployable().map_or(&[][..], |it| self.members(it.body));
        members.iter().filter_map(|member| match member {
            Member::Resource(child) => Some(*child),
            _ => None,
        })
    }

    pub fn properties(&self, object: ExprId) -> impl Iterator<Item = Property> {
        self.members(object).iter().filter_map(|member| match member {
            Member::Property(property) => Some(*property),
            _ => None,
        })
    }

    /// The first property of an object literal with exactly this key.
    pub fn property(&self, object: ExprId, key: &str) -> Option<Property> {
        self.properties(object).find(|it| self.string(it.key).is_some_and(|text| text == key))
    }

    /// Visits `root` and all within it, outermost first, descending where `visit` returns true.
    pub fn walk(&self, root: ExprId, visit: &mut impl FnMut(ExprId) -> bool) {
        if visit(root) {
            self[root].kind.for_each_child(|child| self.walk(child, visit));
        }
    }
}
