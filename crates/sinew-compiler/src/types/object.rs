use std::sync::Arc;

use ecow::EcoString;
use sinew_source::Location;
use sinew_syntax::DeclId;
use sinew_types::Flags;

use super::Type;

#[derive(Clone)]
pub(crate) struct ObjectType {
    pub(crate) name: EcoString,
    /// Sorted by name.
    properties: Vec<Property>,
    pub(crate) rest: Rest,
    pub(crate) role: Role,
    pub(crate) is_secure: bool,
}

#[derive(Clone)]
pub(crate) struct Property {
    pub(crate) name: EcoString,
    pub(crate) ty: Type,
    pub(crate) flags: Flags,
    pub(crate) declared: Option<Arc<Declared>>,
}

/// What its author says of a parameter, an output or a member of a written type.
pub(crate) struct Declared {
    /// Its name, if it is written in Bicep.
    pub(crate) at: Option<Location>,
    pub(crate) description: Option<EcoString>,
}

/// What an object makes of a property that it does not list.
#[derive(Clone)]
pub(crate) enum Rest {
    Refused,
    /// A warning: a declared type that is not `@sealed()`.
    Doubted,
    Typed(Type),
}

/// What an object stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Value,
    /// Part of an Azure schema. Those can be wrong, so whatever breaks one is only a warning.
    Schema,
    Resource(DeclId),
    /// A resource that an extension deploys. It has no id, and nothing of it is known at the start.
    ExtensionResource(DeclId),
    Module(DeclId),
    /// The result of `resourceGroup()` and its like.
    Scope,
}

/// Objects told apart by the value of one property.
pub(crate) struct Discriminated {
    /// The properties that every variant has beside its own.
    pub(crate) base: ObjectType,
    pub(crate) key: EcoString,
    pub(crate) variants: Vec<(EcoString, Type)>,
}

impl ObjectType {
    /// If two properties have the same name, the first is kept.
    pub(crate) fn new(
        name: impl Into<EcoString>,
        properties: impl IntoIterator<Item = Property>,
        rest: Rest,
    ) -> Self {
        let mut properties: Vec<Property> = properties.into_iter().collect();
        properties.sort_by(|a, b| a.name.cmp(&b.name));
        properties.dedup_by(|later, first| later.name == first.name);
        Self { name: name.into(), properties, rest, role: Role::Value, is_secure: false }
    }

    pub(crate) fn with_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub(crate) fn secure_if(self, is_secure: bool) -> Self {
        Self { is_secure, ..self }
    }

    pub(crate) fn properties(&self) -> &[Property] {
        &self.properties
    }

    pub(crate) fn property(&self, name: &str) -> Option<&Property> {
        let found = self.properties.binary_search_by(|property| property.name.as_str().cmp(name));
        found.ok().map(|index| &self.properties[index])
    }
}

impl From<ObjectType> for Type {
    fn from(object: ObjectType) -> Self {
        Self::Object(Arc::new(object))
    }
}

impl Property {
    pub(crate) fn new(name: impl Into<EcoString>, ty: Type, flags: Flags) -> Self {
        Self { name: name.into(), ty, flags, declared: None }
    }

    pub(crate) fn declared(self, declared: Declared) -> Self {
        Self { declared: Some(Arc::new(declared)), ..self }
    }

    pub(crate) fn required(name: impl Into<EcoString>, ty: Type) -> Self {
        Self::new(name, ty, Flags::REQUIRED)
    }

    pub(crate) fn optional(name: impl Into<EcoString>, ty: Type) -> Self {
        Self::new(name, ty, Flags::NONE)
    }

    /// Computed on demand, since a recursive type is not complete while its properties are made.
    pub(crate) fn is_required(&self) -> bool {
        self.flags.has(Flags::REQUIRED)
            && !self.flags.has(Flags::READ_ONLY)
            && !self.ty.is_nullable()
            && !self.ty.is_error()
    }
}

impl Discriminated {
    /// The whole object for one value of the key.
    pub(crate) fn variant(&self, value: &str) -> Option<ObjectType> {
        let (_, variant) =
            self.variants.iter().find(|(known, _)| known.eq_ignore_ascii_case(value))?;
        let Some(own) = variant.as_object() else { return Some(self.undecided()) };
        let properties = own.properties.iter().chain(&self.base.properties).cloned();
        let whole = ObjectType::new(own.name.clone(), properties, own.rest.clone());
        Some(whole.with_role(self.base.role))
    }

    /// What can be said of the object while the key's value is not known.
    pub(crate) fn undecided(&self) -> ObjectType {
        ObjectType { rest: Rest::Typed(Type::Any), ..self.base.clone() }
    }

    pub(crate) fn keys(&self) -> Type {
        Type::union(self.variants.iter().map(|(value, _)| Type::text(value.clone())))
    }
}
