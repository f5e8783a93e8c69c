//! Types, brought into a form that Bicep can write.

use ecow::eco_format;
use sinew_arm::expr::Meaning;
use sinew_arm::{Kind, Object, Value, object};
use sinew_compiler::marks::{DERIVED, IMPORTED_FROM};
use sinew_source::{Pointer, Severity};

use super::{Reader, members};
use crate::model::{Typed, lower};
use crate::names::camel_case;
use crate::symbols::{MAX_INDIRECTION, Role};

const KEYS: &str = "type $ref nullable allowedValues minValue maxValue minLength maxLength \
    metadata properties additionalProperties discriminator items prefixItems";
const BOUNDS: [&str; 4] = ["minLength", "maxLength", "minValue", "maxValue"];

pub(crate) fn is_secure(schema: &Object) -> bool {
    schema.get("type").and_then(Value::as_str).is_some_and(|it| lower(it).starts_with("secure"))
}

impl Reader<'_, '_> {
    pub(super) fn definitions(&mut self, at: &Pointer) {
        for (name, json, at) in members(self.json, "definitions", at) {
            // The compiler puts the number of the file before a type that it imports.
            let own_name = name.rsplit('.').next().unwrap_or_default();
            let typed = self.typed(Role::Type, own_name, json, "", &at);
            self.template.definitions.insert(lower(name), typed.symbol);
            self.template.types.push(typed);
        }
    }

    /// A declaration without its value, which is under one of `other_keys`.
    pub(super) fn typed(
        &mut self,
        role: Role,
        name: &str,
        json: &Value,
        other_keys: &str,
        at: &Pointer,
    ) -> Typed {
        let (symbol, mut base) = (self.declare(role, name), json);
        for _ in 0..MAX_INDIRECTION {
            let pointer = base.at("$ref").as_str().and_then(|it| it.strip_prefix('#'));
            base = pointer.and_then(|it| self.json.pointed_at(&Pointer::parse(it))).unwrap_or(base);
        }
        let meaning = &mut self.run.symbols[symbol];
        meaning.is_secret = base.as_object().is_some_and(is_secure);
        meaning.kind = kind(base);
        let schema = self.schema(json, name, other_keys, at);
        let comments = self.template.source.take_comments(at);
        Typed { symbol, pointer: at.clone(), comments, schema, value: None }
    }

    fn schema(&mut self, json: &Value, name: &str, other_keys: &str, at: &Pointer) -> Object {
        self.report_unread(json, &format!("{KEYS} {other_keys}"), at);
        let mut schema = Object::new();
        for (key, value) in KEYS.split(' ').filter_map(|key| Some((key, json.get(key)?))) {
            let place = &at.key(key);
            let value = match (key, value) {
                (_, Value::Null) | ("nullable", Value::Bool(false)) => continue,
                ("type", _) if kind(json) == Kind::Any => {
                    self.missing(place, "ARM has no such type");
                    continue;
                }
                ("metadata", _) => self.metadata(json, at).into(),
                ("allowedValues", _) => self.constant(value, place),
                ("properties", _) => value.map_inside(|key, it| {
                    let key = key.unwrap_or_default();
                    self.schema(it, key, "", &place.key(key)).into()
                }),
                ("additionalProperties", Value::Object(_)) => {
                    self.schema(value, name, "", place).into()
                }
                ("prefixItems", _) if json.at("items").as_bool() == Some(false) => {
                    value.map_inside(|_, it| self.schema(it, name, "", place).into())
                }
                ("prefixItems", _) => {
                    let message = "Bicep has no tuple that may be longer, so this is left out";
                    self.tell(Severity::Warning, place, message);
                    continue;
                }
                ("items", Value::Object(_)) if json.get("prefixItems").is_some() => continue,
                ("items", Value::Object(_)) => {
                    let item = self.schema(value, name, "", place);
                    self.without_decorators(item, &format!("{name}Item")).into()
                }
                ("discriminator", _)
                    if value.at("mapping").as_object().is_none_or(Object::is_empty) =>
                {
                    self.missing(place, "a discriminator needs a `mapping` of at least one type");
                    continue;
                }
                ("discriminator", _) => {
                    let mapping = value.at("mapping").map_inside(|tag, it| {
                        let tag = tag.unwrap_or_default();
                        let variant = self.schema(it, tag, "", &place.key("mapping").key(tag));
                        self.without_decorators(variant, &format!("{tag}Type")).into()
                    });
                    object! { "propertyName" => value.at("propertyName").clone(), "mapping" => mapping }
                        .into()
                }
                (_, Value::String(text)) if BOUNDS.contains(&key) => match text.parse::<i64>() {
                    Ok(number) => number.into(),
                    Err(_) => {
                        self.missing(place, format!("`{key}` must be an integer"));
                        continue;
                    }
                },
                _ => value.clone(),
            };
            schema.insert(key, value);
        }
        schema
    }

    /// Where a type cannot be decorated, one that needs to be gets a declaration of its own.
    pub(super) fn without_decorators(&mut self, schema: Object, name: &str) -> Object {
        let metadata = schema.get("metadata").and_then(Value::as_object);
        let needs_them = is_secure(&schema)
            || BOUNDS.iter().chain(&["discriminator"]).any(|key| schema.contains(key))
            || schema.get("additionalProperties").and_then(Value::as_bool) == Some(false)
            || metadata.is_some_and(|it| it.keys().any(|key| key != DERIVED));
        if !needs_them {
            return schema;
        }
        let symbol = self.declare(Role::Type, &camel_case(name));
        let key = eco_format!("#{}", self.template.definitions.len());
        let (pointer, comments) = Default::default();
        self.template.definitions.insert(key.clone(), symbol);
        self.template.types.push(Typed { symbol, pointer, comments, schema, value: None });
        object! { "$ref" => eco_format!("#/definitions/{key}") }
    }

    /// Without what the compiler adds for itself and will add again.
    pub(super) fn metadata(&mut self, owner: &Value, at: &Pointer) -> Object {
        let mut metadata = match self.constant(owner.at("metadata"), &at.key("metadata")) {
            Value::Object(metadata) => metadata,
            Value::Null => Object::new(),
            other => object! { "description" => other },
        };
        metadata.remove(IMPORTED_FROM);
        metadata
    }

    /// For a decorator or `metadata`, which take only literals.
    pub(super) fn constant(&mut self, json: &Value, at: &Pointer) -> Value {
        match json {
            Value::String(text) if let Meaning::Literal(meant) = Meaning::of(text) => meant.into(),
            Value::Float(_) => {
                let message = "Bicep has no decimal constants, so one here becomes a string";
                self.tell(Severity::Warning, at, message);
                json.to_string().into()
            }
            _ => json.map_inside(|_, inner| self.constant(inner, at)),
        }
    }
}

fn kind(schema: &Value) -> Kind {
    match lower(schema.at("type").as_str().unwrap_or_default()).as_str() {
        "string" | "securestring" => Kind::String,
        "object" | "secureobject" => Kind::Object,
        "int" => Kind::Int,
        "bool" => Kind::Bool,
        "array" => Kind::Array,
        _ => Kind::Any,
    }
}
