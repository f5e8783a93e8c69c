//! Types that have a single value.

use ecow::EcoString;
use sinew_arm::{Object, Value};

use super::{ObjectType, Property, Rest, Role, Type};

/// The most parts that a type may have and still be turned into a value.
const MAX_VALUE_PARTS: usize = 256;
const BYTES_PER_PART: usize = 16;

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Literal {
    Bool(bool),
    Int(i64),
    String(EcoString),
}

impl Type {
    pub(crate) fn of_value(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(value) => Self::Literal(Literal::Bool(*value)),
            Value::Int(value) => Self::Literal(Literal::Int(*value)),
            Value::String(text) => Self::text(text.clone()),
            Value::Array(items) => Self::Tuple(items.iter().map(Self::of_value).collect()),
            Value::Object(object) => {
                let property = |(name, value): (&EcoString, _)| {
                    Property::required(name.clone(), Self::of_value(value))
                };
                ObjectType::new("object", object.iter().map(property), Rest::Refused).into()
            }
            _ => Self::Any,
        }
    }

    /// The one value of this type, if it has just one and that is small.
    pub(crate) fn value(&self) -> Option<Value> {
        self.value_within(&mut { MAX_VALUE_PARTS })
    }

    fn value_within(&self, parts: &mut usize) -> Option<Value> {
        *parts = parts.checked_sub(1)?;
        Some(match self {
            Self::Null => Value::Null,
            Self::Literal(Literal::Bool(value)) => Value::Bool(*value),
            Self::Literal(Literal::Int(value)) => Value::Int(*value),
            Self::Literal(Literal::String(text)) => {
                *parts = parts.checked_sub(text.len() / BYTES_PER_PART)?;
                Value::String(text.clone())
            }
            Self::Tuple(items) => {
                Value::Array(items.iter().map(|it| it.value_within(parts)).collect::<Option<_>>()?)
            }
            Self::Object(object)
                if matches!((&object.rest, &object.role), (Rest::Refused, Role::Value)) =>
            {
                let mut values = Object::new();
                for property in object.properties() {
                    values.insert_exact(property.name.clone(), property.ty.value_within(parts)?);
                }
                Value::Object(values)
            }
            _ => return None,
        })
    }

    pub(crate) fn as_str(&self) -> Option<&EcoString> {
        match self {
            Self::Literal(Literal::String(text)) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn as_int(&self) -> Option<i64> {
        match self {
            Self::Literal(Literal::Int(value)) => Some(*value),
            _ => None,
        }
    }

    pub(crate) fn as_bool(&self) -> Option<bool> {
        match self {
            Self::Literal(Literal::Bool(value)) => Some(*value),
            _ => None,
        }
    }
}
