//! Whether a value of one type can stand where another is expected.
//!
//! This looks at the outermost layer only, as the official compiler does for a value that it knows
//! by its declared type. What is written out as an object or array is checked part by part.

use sinew_types::Bounds;

use super::{Literal, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Misfit {
    Mismatch,
    /// Every alternative fits but `null`.
    MayBeNull,
    TooLarge {
        max: i64,
    },
    TooSmall {
        min: i64,
    },
    TooLong {
        max: i64,
    },
    TooShort {
        min: i64,
    },
}

/// A set of ARM's own types.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Kinds(u8);

impl Kinds {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const BOOL: Self = Self(1);
    pub(crate) const INT: Self = Self(2);
    pub(crate) const STRING: Self = Self(4);
    pub(crate) const ARRAY: Self = Self(8);
    pub(crate) const OBJECT: Self = Self(16);
    pub(crate) const ANY: Self = Self(31);

    pub(crate) const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub(crate) fn count(self) -> u32 {
        self.0.count_ones()
    }
}

impl Type {
    /// What a value of this type may be, `null` aside.
    pub(crate) fn kinds(&self) -> Kinds {
        match self.resolved() {
            Self::Any | Self::Error | Self::Deferred(_) => Kinds::ANY,
            Self::Null => Kinds::NONE,
            Self::Bool | Self::Literal(Literal::Bool(_)) => Kinds::BOOL,
            Self::Int(_) | Self::Literal(Literal::Int(_)) => Kinds::INT,
            Self::String { .. } | Self::Literal(Literal::String(_)) => Kinds::STRING,
            Self::Array { .. } | Self::Tuple(_) => Kinds::ARRAY,
            Self::Object(_) | Self::Discriminated(_) => Kinds::OBJECT,
            Self::Union(members) => members.iter().map(Self::kinds).fold(Kinds::NONE, Kinds::or),
        }
    }

    pub(crate) fn may_be(&self, kinds: Kinds) -> bool {
        self.kinds().overlaps(kinds)
    }

    pub(crate) fn misfit(&self, target: &Self) -> Option<Misfit> {
        if self.is_unknown() || target.is_unknown() {
            return None;
        }
        match (self.resolved(), target.resolved()) {
            (Self::Union(members), _) => {
                let (nulls, others): (Vec<_>, Vec<_>) =
                    members.iter().partition(|member| matches!(member, Self::Null));
                let stray_null = !nulls.is_empty() && !target.is_nullable();
                // One alternative that is too long or short is usually a placeholder, such as ''.
                let is_decisive = |it: &Misfit| *it == Misfit::Mismatch || others.len() == 1;
                let first =
                    others.iter().find_map(|member| member.misfit(target).filter(is_decisive));
                first.or(stray_null.then_some(Misfit::MayBeNull))
            }
            (source, Self::Union(members)) => {
                let misfits: Option<Vec<_>> = members.iter().map(|it| source.misfit(it)).collect();
                misfits?.into_iter().find(|it| *it != Misfit::Mismatch).or(Some(Misfit::Mismatch))
            }
            (source, target) => source.single_misfit(target),
        }
    }

    fn single_misfit(&self, target: &Self) -> Option<Misfit> {
        if self.kinds() != target.kinds() {
            return Some(Misfit::Mismatch);
        }
        if let (Self::Literal(given), Self::Literal(wanted)) = (self, target) {
            return (given != wanted).then_some(Misfit::Mismatch);
        }
        let (given, wanted) = (self.measure(), target.measure());
        let above = wanted.max.filter(|&max| given.min.is_some_and(|least| least > max));
        let below = wanted.min.filter(|&min| given.max.is_some_and(|most| most < min));
        match target {
            Self::Literal(_) => None,
            Self::Int(_) => (above.map(|max| Misfit::TooLarge { max }))
                .or(below.map(|min| Misfit::TooSmall { min })),
            _ => (above.map(|max| Misfit::TooLong { max }))
                .or(below.map(|min| Misfit::TooShort { min })),
        }
    }

    /// The limits of a number, or of the length of a string or array.
    pub(crate) fn measure(&self) -> Bounds {
        let exactly = |size: i64| Bounds { min: Some(size), max: Some(size) };
        match self {
            Self::Int(bounds)
            | Self::String { length: bounds, .. }
            | Self::Array { length: bounds, .. } => *bounds,
            Self::Literal(Literal::Int(value)) => exactly(*value),
            Self::Literal(Literal::String(text)) => exactly(text.encode_utf16().count() as i64),
            Self::Tuple(items) => exactly(items.len() as i64),
            _ => Bounds::default(),
        }
    }
}
