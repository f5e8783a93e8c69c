//! What is inside a type, for an editor that offers and describes it.

use sinew_arm::{Kind, Value};
use sinew_source::Location;
use sinew_types::Flags;

use super::{Kinds, ObjectType, Property, Rest, Type, ValueType};

/// A property of an object's type.
#[derive(Clone, Copy)]
pub struct TypeMember<'a>(&'a Property);

impl<'a> TypeMember<'a> {
    pub fn name(self) -> &'a str {
        &self.0.name
    }

    pub fn ty(self) -> ValueType<'a> {
        ValueType(&self.0.ty)
    }

    pub fn is_required(self) -> bool {
        self.0.is_required()
    }

    pub fn is_readable(self) -> bool {
        !self.0.flags.has(Flags::WRITE_ONLY)
    }

    pub fn is_writable(self) -> bool {
        !self.0.flags.has(Flags::READ_ONLY)
    }

    /// Its name, where Bicep declares it.
    pub fn declaration(self) -> Option<&'a Location> {
        self.0.declared.as_ref()?.at.as_ref()
    }

    pub fn description(self) -> Option<String> {
        match &self.0.declared {
            Some(declared) => declared.description.as_ref().map(ToString::to_string),
            None => self.0.ty.schema_description(),
        }
    }
}

impl<'a> ValueType<'a> {
    /// Those of each object that it may be. Of a tagged union, those that all variants share.
    pub fn members(self) -> impl Iterator<Item = TypeMember<'a>> {
        self.objects().flat_map(ObjectType::properties).map(TypeMember)
    }

    /// The type of the properties that an object does not list.
    pub fn other_members(self) -> Option<Self> {
        self.objects().find_map(|object| match &object.rest {
            Rest::Typed(rest) => Some(Self(rest)),
            Rest::Refused | Rest::Doubted => None,
        })
    }

    fn objects(self) -> impl Iterator<Item = &'a ObjectType> {
        self.0.members().into_iter().filter_map(|member| match member {
            Type::Object(object) => Some(&**object),
            Type::Discriminated(union) => Some(&union.base),
            _ => None,
        })
    }

    /// The key of a tagged union, and each tag with its variant.
    pub fn variants(self) -> Option<(&'a str, Vec<(&'a str, Self)>)> {
        let Type::Discriminated(union) = self.0.sole()? else { return None };
        let variants = union.variants.iter().map(|(tag, ty)| (tag.as_str(), Self(ty)));
        Some((&union.key, variants.collect()))
    }

    pub fn item(self, position: usize) -> Option<Self> {
        match self.0.sole()? {
            Type::Array { item, .. } => Some(Self(item)),
            Type::Tuple(items) => items.get(position).map(Self),
            _ => None,
        }
    }

    /// The values that it names, without `null`.
    pub fn choices(self) -> Vec<Value> {
        let mut values = Vec::from_iter(self.0.suggested_values().into_iter().map(Value::from));
        for member in self.0.members() {
            match member {
                Type::Bool => values.extend([true, false].map(Value::from)),
                Type::Literal(_) => values.extend(member.value()),
                _ => {}
            }
        }
        values
    }

    /// `Any` if it may be of several kinds.
    pub fn kind(self) -> Kind {
        match self.0.kinds() {
            Kinds::BOOL => Kind::Bool,
            Kinds::INT => Kind::Int,
            Kinds::STRING => Kind::String,
            Kinds::ARRAY => Kind::Array,
            Kinds::OBJECT => Kind::Object,
            _ => Kind::Any,
        }
    }

    /// Its name without any literal, which could be a secret.
    pub fn outline(self) -> String {
        self.0.outline()
    }
}
