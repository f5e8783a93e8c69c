//! What the checker knows about a value. Types are cheap to clone, and know nothing of syntax.

mod analysis;
mod deferred;
mod display;
mod fit;
mod interface;
mod literal;
mod members;
mod object;
mod unrolling;

use std::sync::Arc;

use ecow::EcoString;
use sinew_types::Bounds;

pub(crate) use analysis::Analysis;
pub use analysis::ValueType;
pub(crate) use deferred::{Alias, View};
pub(crate) use fit::{Kinds, Misfit};
pub(crate) use interface::{Export, Interface, Signature};
pub(crate) use literal::Literal;
pub use members::TypeMember;
pub(crate) use object::{Declared, Discriminated, ObjectType, Property, Rest, Role};

/// A union with more members than this is `any`, which keeps comparisons cheap.
const MAX_UNION_MEMBERS: usize = 1024;
/// Repeated members are removed only from unions this small, which a message might show.
const MAX_TIDY_MEMBERS: usize = 16;

#[derive(Clone, Default)]
pub(crate) enum Type {
    /// Declared as `any`, or not known. It fits everything.
    #[default]
    Any,
    /// The type of a value whose error has been reported. It fits everything, and what is computed
    /// from it has this type too.
    Error,
    Null,
    Bool,
    Int(Bounds),
    String {
        length: Bounds,
        secure: bool,
    },
    Literal(Literal),
    Array {
        item: Arc<Type>,
        length: Bounds,
    },
    Tuple(Arc<[Type]>),
    Object(Arc<ObjectType>),
    Discriminated(Arc<Discriminated>),
    Union(Arc<[Type]>),
    Deferred(Arc<deferred::Deferred>),
}

const UNBOUNDED: Bounds = Bounds { min: None, max: None };

impl Type {
    pub(crate) const INT: Self = Self::Int(UNBOUNDED);
    pub(crate) const STRING: Self = Self::String { length: UNBOUNDED, secure: false };
    pub(crate) const SECRET: Self = Self::String { length: UNBOUNDED, secure: true };

    pub(crate) fn text(text: impl Into<EcoString>) -> Self {
        Self::Literal(Literal::String(text.into()))
    }

    pub(crate) fn array_of(item: Self) -> Self {
        Self::Array { item: Arc::new(item), length: UNBOUNDED }
    }

    pub(crate) fn any_array() -> Self {
        Self::array_of(Self::Any)
    }

    pub(crate) fn any_object() -> Self {
        ObjectType::new("object", [], Rest::Typed(Self::Any)).into()
    }

    /// A value of any of these types. The result is `any` if there are none, or if one is `any`.
    pub(crate) fn union(types: impl IntoIterator<Item = Self>) -> Self {
        let mut members: Vec<Self> = Vec::new();
        for ty in types {
            let parts = match &ty {
                Self::Union(parts) => parts,
                _ => std::slice::from_ref(&ty),
            };
            for part in parts {
                if matches!(part, Self::Any | Self::Error) {
                    return part.clone();
                } else if members.len() == MAX_UNION_MEMBERS {
                    return Self::Any;
                } else if members.len() > MAX_TIDY_MEMBERS || !members.iter().any(|it| it.is(part))
                {
                    members.push(part.clone());
                }
            }
        }
        match members.len() {
            0 | 1 => members.pop().unwrap_or_default(),
            _ => Self::Union(members.into()),
        }
    }

    /// Unlike a union with `null`, this remembers that an `any` may be left out.
    pub(crate) fn nullable(self) -> Self {
        match Self::union([self, Self::Null]) {
            Self::Any => Self::Union([Self::Any, Self::Null].into()),
            nullable => nullable,
        }
    }

    pub(crate) fn non_null(&self) -> Self {
        match self.resolved() {
            Self::Union(members) if self.is_nullable() => {
                Self::union(members.iter().filter(|it| !matches!(it, Self::Null)).cloned())
            }
            Self::Null => Self::Any,
            _ => self.clone(),
        }
    }

    /// The alternatives of a union, or else the type itself. None is a union or deferred.
    pub(crate) fn members(&self) -> Vec<&Self> {
        match self.resolved() {
            Self::Union(members) => members.iter().flat_map(Self::members).collect(),
            single => vec![single],
        }
    }

    fn has_member(&self, test: fn(&Self) -> bool) -> bool {
        match self.resolved() {
            Self::Union(members) => members.iter().any(|member| member.has_member(test)),
            single => test(single),
        }
    }

    pub(crate) fn is_nullable(&self) -> bool {
        self.has_member(|member| matches!(member, Self::Null))
    }

    pub(crate) fn is_unknown(&self) -> bool {
        self.has_member(|member| matches!(member, Self::Any | Self::Error))
    }

    pub(crate) fn is_secure(&self) -> bool {
        self.has_member(|member| match member {
            Self::String { secure, .. } => *secure,
            Self::Object(object) => object.is_secure,
            _ => false,
        })
    }

    pub(crate) fn is_error(&self) -> bool {
        matches!(self, Self::Error)
    }

    /// The only alternative other than `null`, if there is just one.
    pub(crate) fn sole(&self) -> Option<&Self> {
        let Self::Union(members) = self.resolved() else { return Some(self.resolved()) };
        let mut others = members.iter().filter(|member| !matches!(member, Self::Null));
        others.next().filter(|_| others.next().is_none())?.sole()
    }

    pub(crate) fn as_object(&self) -> Option<&ObjectType> {
        match self.sole()? {
            Self::Object(object) => Some(object),
            _ => None,
        }
    }

    pub(crate) fn role(&self) -> Role {
        self.as_object().map_or(Role::Value, |object| object.role)
    }

    /// Whether it may stand for one resource or module.
    pub(crate) fn is_deployable(&self) -> bool {
        self.has_member(|member| {
            matches!(
                member.role(),
                Role::Resource(_) | Role::ExtensionResource(_) | Role::Module(_)
            )
        })
    }

    /// The type of an item at an unknown position. Of a union of arrays, it is `any`.
    pub(crate) fn item(&self) -> Self {
        match self.sole() {
            Some(Self::Array { item, .. }) => Self::clone(item),
            Some(Self::Tuple(items)) if items.len() <= MAX_TIDY_MEMBERS => {
                Self::union(items.iter().cloned())
            }
            _ => Self::Any,
        }
    }

    /// A quick test that may miss types that are equal.
    pub(crate) fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) | (Self::Bool, Self::Bool) => true,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::String { length: a, secure: x }, Self::String { length: b, secure: y }) => {
                (a, x) == (b, y)
            }
            (Self::Literal(a), Self::Literal(b)) => a == b,
            (Self::Array { item: a, .. }, Self::Array { item: b, .. }) => Arc::ptr_eq(a, b),
            (Self::Tuple(a), Self::Tuple(b)) => Arc::ptr_eq(a, b),
            (Self::Object(a), Self::Object(b)) => Arc::ptr_eq(a, b),
            (Self::Discriminated(a), Self::Discriminated(b)) => Arc::ptr_eq(a, b),
            (Self::Deferred(a), Self::Deferred(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}
