//! What one file shows to those that deploy or import it.

use std::sync::Arc;

use ecow::EcoString;
use rustc_hash::FxHashMap;
use sinew_arm::{TargetScope, Value};
use sinew_types::{Bounds, Flags};

use super::{Alias, Declared, Discriminated, Kinds, ObjectType, Property, Rest, Type};
use crate::exports::{self, members};
use crate::marks::DERIVED;

/// Definitions that refer to each other more deeply than this are `any`.
const MAX_DEPTH: usize = 100;

pub(crate) struct Interface {
    /// `None` if it is not known.
    pub(crate) target_scope: Option<TargetScope>,
    pub(crate) params: Type,
    pub(crate) outputs: Type,
    pub(crate) exports: FxHashMap<EcoString, Export>,
    pub(crate) extensions: Vec<EcoString>,
    /// An object with a property for each extension that its caller may configure.
    pub(crate) extension_configs: Type,
    /// Keeps the recursive ones among its types defined.
    pub(crate) _aliases: Vec<Alias>,
}

#[derive(Clone)]
pub(crate) enum Export {
    Type(Type),
    Value(Type),
    Function(Arc<Signature>),
}

/// The signature of a function that a user wrote.
pub(crate) struct Signature {
    pub(crate) params: Vec<Type>,
    pub(crate) returns: Type,
}

impl Interface {
    pub(crate) fn new(
        target_scope: Option<TargetScope>,
        params: Vec<Property>,
        outputs: Vec<Property>,
        exports: FxHashMap<EcoString, Export>,
    ) -> Self {
        let params = ObjectType::new("params", params, Rest::Refused).into();
        let outputs = ObjectType::new("outputs", outputs, Rest::Refused).into();
        Self {
            target_scope,
            params,
            outputs,
            exports,
            extensions: Vec::new(),
            extension_configs: Type::Any,
            _aliases: Vec::new(),
        }
    }

    /// The interface of an ARM template.
    pub(crate) fn from_template(template: &Value) -> Self {
        let mut reader = Reader { template, aliases: FxHashMap::default() };
        let mut section = |name| -> Vec<Property> {
            let property = |(name, schema): (&EcoString, &Value)| {
                let has_default = schema.get("defaultValue").is_some();
                let flags = if has_default { Flags::NONE } else { Flags::REQUIRED };
                described(
                    Property::new(name.clone(), reader.schema(schema, "object", 0), flags),
                    schema,
                )
            };
            members(template.get(name)).map(property).collect()
        };
        let (params, outputs) = (section("parameters"), section("outputs"));
        let schema = template.get("$schema").and_then(Value::as_str);
        let interface = Self::new(
            schema.and_then(TargetScope::of_known_schema),
            params,
            outputs,
            reader.exports(),
        );
        Self { _aliases: reader.aliases.into_values().collect(), ..interface }
    }
}

/// Reads the type schemas of an ARM template.
struct Reader<'a> {
    template: &'a Value,
    aliases: FxHashMap<EcoString, Alias>,
}

impl Reader<'_> {
    fn exports(&mut self) -> FxHashMap<EcoString, Export> {
        let mut exports = FxHashMap::default();
        for (name, _) in members(self.template.get("definitions")) {
            exports.insert(name.clone(), Export::Type(self.definition(name, 0)));
        }
        for (name, function) in self.template.as_object().into_iter().flat_map(exports::functions) {
            let params = function.at("parameters").as_array().unwrap_or_default().iter();
            let params = params.map(|param| self.schema(param, "object", 0)).collect();
            let returns = self.schema(function.at("output"), "object", 0);
            exports.insert(name, Export::Function(Arc::new(Signature { params, returns })));
        }
        exports
    }

    fn definition(&mut self, name: &str, depth: usize) -> Type {
        if let Some(alias) = self.aliases.get(name) {
            return alias.get();
        }
        let found = self.template.get("definitions").and_then(|all| all.get(name));
        let Some(schema) = found else { return Type::Any.nullable() };
        let alias = Alias::new(name);
        self.aliases.insert(name.into(), alias.clone());
        alias.define(self.schema(schema, name, depth))
    }

    fn schema(&mut self, schema: &Value, name: &str, depth: usize) -> Type {
        if depth > MAX_DEPTH {
            return Type::Any.nullable();
        }
        let ty = match schema.get("$ref").and_then(Value::as_str) {
            Some(pointer) => {
                self.definition(pointer.trim_start_matches("#/definitions/"), depth + 1)
            }
            None => self.structure(schema, name, depth + 1),
        };
        let allowed = schema.at("allowedValues").as_array().unwrap_or_default();
        let ty = match allowed.iter().any(is_expression) {
            true => ty,
            false => ty.restricted_to(allowed.iter().map(Type::of_value).collect()),
        };
        match schema.get("nullable").and_then(Value::as_bool) {
            Some(true) => ty.nullable(),
            _ => ty,
        }
    }

    fn structure(&mut self, schema: &Value, name: &str, depth: usize) -> Type {
        let limit = |key| schema.get(key).and_then(Value::as_int);
        let length = Bounds { min: limit("minLength"), max: limit("maxLength") };
        let kind = schema.get("type").and_then(Value::as_str).unwrap_or_default();
        let metadata = schema.get("metadata");
        if metadata.is_some_and(|it| it.get(DERIVED).is_some()) {
            return Type::Any;
        }
        match kind.to_ascii_lowercase().as_str() {
            "bool" => Type::Bool,
            "int" => Type::Int(Bounds { min: limit("minValue"), max: limit("maxValue") }),
            "string" => Type::String { length, secure: false },
            "securestring" => Type::String { length, secure: true },
            "array" => self.array(schema, length, depth),
            "object" | "secureobject" => self.object(schema, name, depth),
            _ => Type::Any,
        }
    }

    fn array(&mut self, schema: &Value, length: Bounds, depth: usize) -> Type {
        let prefix = schema.at("prefixItems").as_array().unwrap_or_default();
        let item = match schema.get("items") {
            Some(Value::Bool(false)) => {
                return Type::Tuple(
                    prefix.iter().map(|it| self.schema(it, "object", depth)).collect(),
                );
            }
            Some(item) if prefix.is_empty() => self.schema(item, "object", depth),
            _ => Type::Any,
        };
        Type::Array { item: Arc::new(item), length }
    }

    fn object(&mut self, schema: &Value, name: &str, depth: usize) -> Type {
        let properties: Vec<_> = members(schema.get("properties"))
            .map(|(key, it)| {
                described(Property::required(key.clone(), self.schema(it, "object", depth)), it)
            })
            .collect();
        let rest = match schema.get("additionalProperties") {
            Some(Value::Bool(false)) => Rest::Refused,
            Some(rest) => Rest::Typed(self.schema(rest, "object", depth)),
            None if properties.is_empty() => Rest::Typed(Type::Any),
            None => Rest::Doubted,
        };
        let is_secure =
            schema.at("type").as_str().is_some_and(|it| it.eq_ignore_ascii_case("secureObject"));
        let base = ObjectType::new(name, properties, rest).secure_if(is_secure);
        let Some(discriminator) = schema.get("discriminator") else { return base.into() };
        let key = discriminator.get("propertyName").and_then(Value::as_str).unwrap_or_default();
        let variants = members(discriminator.get("mapping"))
            .map(|(value, variant)| (value.clone(), self.schema(variant, name, depth)))
            .collect();
        Type::Discriminated(Arc::new(Discriminated { base, key: key.into(), variants }))
    }
}

impl Type {
    /// This type under `@allowed`, whose values are an array's items unless all are arrays.
    pub(crate) fn restricted_to(self, allowed: Vec<Self>) -> Self {
        if allowed.is_empty() {
            return self;
        }
        let are_arrays = allowed.iter().all(|value| value.kinds() == Kinds::ARRAY);
        let restricted = match self.sole() {
            Some(Self::String { secure: true, .. }) => return self,
            Some(Self::Array { length, .. }) if !are_arrays => {
                Self::Array { item: Arc::new(Self::union(allowed)), length: *length }
            }
            // The parts of a compound value are not compared.
            _ if self.may_be(Kinds::ARRAY.or(Kinds::OBJECT)) => return self,
            _ => Self::union(allowed),
        };
        if self.is_nullable() { restricted.nullable() } else { restricted }
    }
}

fn described(property: Property, schema: &Value) -> Property {
    match schema.at("metadata.description") {
        Value::String(text) => {
            property.declared(Declared { at: None, description: Some(text.clone()) })
        }
        _ => property,
    }
}

fn is_expression(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.starts_with('['))
}
