//! JSON values that may be unknown, partly known or secret.

mod condition;
mod members;
mod object;
mod scale;
mod serialize;
mod text;
mod unknown;

use std::sync::Arc;

use ecow::{EcoString, EcoVec};

pub use condition::Condition;
pub use object::Object;
pub(crate) use scale::{Excess, Scale};
pub use scale::{MAX_VALUE_BYTES, MAX_VALUE_DEPTH};
pub use serialize::REDACTED;
pub use text::{Part, Text};
pub(crate) use unknown::map_known;
pub use unknown::{
    Form, Unknown, has_holes, hole_ranges, known_parts, lower_case, show_holes, texts_may_agree,
};

pub type Array = EcoVec<Value>;

/// Cheap to clone. `==` is structural, and so says whether two values are surely the same.
///
/// The `as_*` accessors answer only for what is known and public: code that does not think
/// about unknowns and secrets can neither misjudge nor print them.
#[derive(Clone, Default, PartialEq)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    String(EcoString),
    /// Text with both known parts and holes; see [`Unknown`].
    Partial(EcoString),
    Array(Array),
    Object(Object),
    Unknown(Unknown),
    /// Never directly holds another secret.
    Secret(Arc<Value>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Any,
    Null,
    Bool,
    Int,
    Float,
    String,
    Array,
    Object,
}

impl Kind {
    /// As a message names it, such as "an integer".
    pub fn described(self) -> &'static str {
        match self {
            Self::Any => "a value",
            Self::Null => "null",
            Self::Bool => "a boolean",
            Self::Int => "an integer",
            Self::Float => "a decimal number",
            Self::String => "a string",
            Self::Array => "an array",
            Self::Object => "an object",
        }
    }
}

static NULL: Value = Value::Null;

impl Value {
    /// A string, a partial string or an unknown, according to the holes in `text`.
    pub fn text(text: impl Into<EcoString>) -> Self {
        let text = text.into();
        if !has_holes(&text) {
            return Self::String(text);
        }
        Unknown::from_hole(&text).map_or(Self::Partial(text), Self::Unknown)
    }

    pub fn into_secret(self) -> Self {
        match self {
            Self::Secret(_) | Self::Null => self,
            _ => Self::Secret(Arc::new(self)),
        }
    }

    pub fn secret_if(self, secret: bool) -> Self {
        if secret { self.into_secret() } else { self }
    }

    /// Records, for an unknown boolean, when it is true.
    pub(crate) fn meaning(self, meaning: Condition) -> Self {
        match self {
            Self::Unknown(unknown) => Self::Unknown(unknown.meaning(meaning)),
            _ => self,
        }
    }

    pub fn is_secret(&self) -> bool {
        matches!(self, Self::Secret(_))
    }

    /// The value behind a secret. What is derived from it must be marked secret again.
    pub fn reveal(&self) -> &Self {
        match self {
            Self::Secret(inner) => inner,
            _ => self,
        }
    }

    /// As [`Self::reveal`], at every depth.
    pub fn reveal_all(&self) -> Self {
        self.reveal().map_inside(|_, inner| inner.reveal_all())
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Null => Kind::Null,
            Self::Bool(_) => Kind::Bool,
            Self::Int(_) => Kind::Int,
            Self::Float(_) => Kind::Float,
            Self::String(_) | Self::Partial(_) => Kind::String,
            Self::Array(_) => Kind::Array,
            Self::Object(_) => Kind::Object,
            Self::Unknown(unknown) => unknown.kind(),
            Self::Secret(inner) => inner.kind(),
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// Whether nothing in it, at any depth, is unknown. A secret can be known.
    pub fn is_known(&self) -> bool {
        match self.reveal() {
            Self::Partial(_) | Self::Unknown(_) => false,
            Self::Array(items) => items.iter().all(Self::is_known),
            Self::Object(object) => !object.is_vague() && object.values().all(Self::is_known),
            _ => true,
        }
    }

    /// Whether nothing can tell the two apart. `==` overlooks the order of keys, and what is known
    /// of an unknown.
    pub fn is_identical(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Array(own), Self::Array(theirs)) => {
                own.len() == theirs.len() && own.iter().zip(theirs).all(|(a, b)| a.is_identical(b))
            }
            (Self::Object(own), Self::Object(theirs)) => own.is_identical(theirs),
            (Self::Unknown(own), Self::Unknown(theirs)) => own.is_identical(theirs),
            (Self::Secret(own), Self::Secret(theirs)) => own.is_identical(theirs),
            _ => self == other,
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self {
            Self::Bool(value) => Some(*value),
            _ => None,
        }
    }

    pub fn as_int(&self) -> Option<i64> {
        match self {
            Self::Int(value) => Some(*value),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    /// Like [`Self::as_str`], but with a hole for each part that is unknown.
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::String(text) | Self::Partial(text) => Some(text),
            Self::Unknown(unknown) if matches!(unknown.kind(), Kind::Any | Kind::String) => {
                Some(unknown.hole())
            }
            _ => None,
        }
    }

    pub fn as_array(&self) -> Option<&[Value]> {
        match self {
            Self::Array(items) => Some(items),
            _ => None,
        }
    }

    pub fn as_object(&self) -> Option<&Object> {
        match self {
            Self::Object(object) => Some(object),
            _ => None,
        }
    }

    pub fn as_object_mut(&mut self) -> Option<&mut Object> {
        match self {
            Self::Object(object) => Some(object),
            _ => None,
        }
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.as_object()?.get(key)
    }

    /// What a JSON pointer leads to, through arrays and objects that are in plain sight.
    pub fn pointed_at(&self, pointer: &sinew_source::Pointer) -> Option<&Self> {
        pointer.steps().try_fold(self, |value, step| match value {
            Self::Array(items) => items.get(step.parse::<usize>().ok()?),
            _ => value.get(&step),
        })
    }

    pub fn pointed_at_mut(&mut self, pointer: &sinew_source::Pointer) -> Option<&mut Self> {
        pointer.steps().try_fold(self, |value, step| match value {
            Self::Array(items) => items.make_mut().get_mut(step.parse::<usize>().ok()?),
            _ => value.as_object_mut()?.get_mut(&step),
        })
    }

    /// An array or an object with each item or member replaced; any other value as it is.
    pub fn map_inside(&self, mut with: impl FnMut(Option<&str>, &Self) -> Self) -> Self {
        match self {
            Self::Array(items) => items.iter().map(|item| with(None, item)).collect(),
            Self::Object(object) => {
                let members = object.iter().map(|(key, it)| (key.clone(), with(Some(key), it)));
                members.collect::<Object>().open_like(object).into()
            }
            _ => self.clone(),
        }
    }

    /// The value at a dotted path: null where it is absent, and the unknown or secret itself
    /// where the path runs into one.
    pub fn at(&self, path: &str) -> &Value {
        crate::path::keys(path).fold(self, |value, key| match value {
            Self::Unknown(_) | Self::Secret(_) => value,
            _ => value.get(key).unwrap_or(&NULL),
        })
    }
}

macro_rules! value_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

value_from!(
    bool => Bool, i64 => Int, f64 => Float, &str => String, String => String, EcoString => String,
    Array => Array, Vec<Value> => Array, Object => Object, Unknown => Unknown
);

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Self {
        Self::Array(items.into_iter().collect())
    }
}
