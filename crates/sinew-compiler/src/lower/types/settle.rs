//! Unions and members of named types: their placeholders, and what replaces them.

use ecow::{EcoString, eco_format};
use sinew_arm::{Kind, Object, Value, object};
use sinew_source::{Pointer, Span};
use sinew_syntax::TypeId;

use super::{Lowerer, is_derived, referent, secrecy, within};
use crate::exports::{items, members};

/// `{ members, discriminator?, ofItems }`. No property of a type can have such a name.
const UNION: &str = "\0union";
/// `{ base, pointer }`.
const MEMBER: &str = "\0member";
/// `@secure()` on a placeholder.
pub(super) const SECURE: &str = "\0secure";

impl Lowerer<'_, '_> {
    pub(super) fn union(
        &mut self,
        members: &[TypeId],
        discriminator: Option<&Value>,
        of_items: bool,
    ) -> Object {
        if let Some(values) = members.iter().map(|member| self.literal(*member)).collect() {
            return if of_items { of_literal_items(values) } else { of_literals(values) };
        }
        self.types.has_placeholders = true;
        let drafts: Value =
            members.iter().map(|it| self.draft(*it, discriminator).into()).collect();
        let discriminator = discriminator.cloned().unwrap_or_default();
        object! { UNION => object! { "members" => drafts, "discriminator" => discriminator, "ofItems" => of_items } }
    }

    pub(super) fn member_type(&mut self, base: TypeId, pointer: Pointer) -> Object {
        let base = self.draft(base, None);
        if is_derived(&base) {
            return self.derived_member(&base, &pointer);
        }
        self.types.has_placeholders = true;
        object! { MEMBER => object! { "base" => base, "pointer" => pointer.as_str() } }
    }

    /// Replaces every placeholder in a draft.
    pub(super) fn settle(&mut self, draft: Object, span: Span) -> Object {
        if !self.types.has_placeholders {
            return draft;
        }
        let settled = self.guarded(span, |this| {
            let schema = this.settle_top(draft, span);
            schema
                .iter()
                .map(|(key, value)| (key.clone(), this.settle_value(value, span)))
                .collect()
        });
        settled.unwrap_or_default()
    }

    fn settle_value(&mut self, value: &Value, span: Span) -> Value {
        match value {
            Value::Object(object) => self.settle(object.clone(), span).into(),
            Value::Array(items) => items.iter().map(|item| self.settle_value(item, span)).collect(),
            _ => value.clone(),
        }
    }

    /// Replaces the placeholder that a draft itself is, if it is one.
    fn settle_top(&mut self, mut draft: Object, span: Span) -> Object {
        let settled = match (draft.remove(UNION), draft.remove(MEMBER)) {
            (Some(union), _) => self.guarded(span, |this| this.settle_union(&union, span)),
            (_, Some(member)) => self.guarded(span, |this| this.settle_member(&member, span)),
            _ => return draft,
        };
        let mut settled = settled.unwrap_or_default();
        if draft.remove(SECURE).is_some() {
            secrecy::secure_type(&mut settled);
        }
        for (key, value) in draft.iter() {
            match value.as_object().filter(|_| key == "metadata") {
                Some(metadata) => super::add_metadata(&mut settled, metadata.clone()),
                None => settled.insert(key.clone(), value.clone()),
            }
        }
        settled
    }

    /// Follows `$ref`s to a schema that has none. Also gives the last one that it followed.
    fn resolve(&mut self, schema: &Value, span: Span) -> (Object, Option<EcoString>) {
        let mut schema = self.settle_top(schema.as_object().cloned().unwrap_or_default(), span);
        let mut last = None;
        while let Some(Value::String(reference)) = schema.get("$ref").cloned()
            && self.spend(1, span)
        {
            let target = referent(&self.types.drafts, &reference).cloned().unwrap_or_default();
            (schema, last) = (self.settle_top(target, span), Some(reference));
        }
        (schema, last)
    }

    fn settle_member(&mut self, member: &Value, span: Span) -> Object {
        let pointer = Pointer::parse(member.at("pointer").as_str().unwrap_or_default());
        let (base, reference) = self.resolve(member.at("base"), span);
        match (within(&base, &pointer), reference) {
            _ if is_derived(&base) => self.derived_member(&base, &pointer),
            (Some(_), Some(reference)) => object! { "$ref" => eco_format!("{reference}{pointer}") },
            (Some(inline), None) => self.settle_top(inline.clone(), span),
            (None, _) => match base.get("allowedValues").and_then(Value::as_array) {
                Some(values) if pointer.as_str() == "/items" => of_literals(values.to_vec()),
                _ => Object::new(),
            },
        }
    }

    fn settle_union(&mut self, union: &Value, span: Span) -> Object {
        let drafts = items(union.get("members"));
        if let Some(key) = union.at("discriminator").as_str() {
            let mut mapping = Object::new();
            drafts.for_each(|member| self.add_variants(member, key, &mut mapping, span));
            let discriminator = object! { "propertyName" => key, "mapping" => mapping };
            return object! { "type" => "object", "discriminator" => discriminator };
        }
        let values: Option<Vec<_>> = drafts.map(|member| self.literals(member, span)).collect();
        match (values, union.at("ofItems").as_bool() == Some(true)) {
            (Some(values), true) => of_literal_items(values.concat()),
            (Some(values), false) => of_literals(values.concat()),
            (None, true) => object! { "type" => "array" },
            (None, false) => Object::new(),
        }
    }

    fn add_variants(&mut self, member: &Value, key: &str, mapping: &mut Object, span: Span) {
        let (resolved, _) = self.resolve(member, span);
        if let Some(inner) = resolved.get("discriminator") {
            members(inner.get("mapping"))
                .for_each(|(tag, variant)| mapping.insert_exact(tag.clone(), variant.clone()));
            return;
        }
        let tag = resolved.get("properties").and_then(|it| it.get(key));
        if let Some([Value::String(tag)]) = tag.and_then(|tag| self.literals(tag, span)).as_deref()
        {
            mapping.insert_exact(tag.clone(), member.clone());
        }
    }

    /// Every value that a schema allows, if it lists them.
    fn literals(&mut self, schema: &Value, span: Span) -> Option<Vec<Value>> {
        self.guarded(span, |this| {
            let (schema, _) = this.resolve(schema, span);
            if let Some(values) = schema.get("allowedValues").and_then(Value::as_array) {
                let null = (schema.get("nullable") == Some(&true.into())).then_some(Value::Null);
                return this
                    .spend(values.len(), span)
                    .then(|| values.iter().cloned().chain(null).collect());
            }
            let mut only =
                |part: &Value| this.literals(part, span).filter(|it| it.len() == 1)?.pop();
            if let Some(parts) = schema.get("prefixItems") {
                return Some(vec![items(Some(parts)).map(only).collect::<Option<_>>()?]);
            }
            let properties = schema.get("properties")?.as_object()?.iter();
            let object: Option<Object> =
                properties.map(|(key, part)| Some((key.clone(), only(part)?))).collect();
            Some(vec![object?.into()])
        })?
    }
}

pub(super) fn is_placeholder(schema: &Object) -> bool {
    schema.contains(UNION) || schema.contains(MEMBER)
}

pub(super) fn of_literals(values: Vec<Value>) -> Object {
    let is_nullable = values.contains(&Value::Null);
    let values = sorted(values.into_iter().filter(|value| !value.is_null()).collect());
    let name = match values.first().map(Value::kind) {
        Some(Kind::Bool) => "bool",
        Some(Kind::Int) => "int",
        Some(Kind::Array) => "array",
        Some(Kind::Object) => "object",
        _ => "string",
    };
    let schema = object! { "type" => name, "allowedValues" => values };
    if is_nullable { schema.with("nullable", true) } else { schema }
}

fn of_literal_items(values: Vec<Value>) -> Object {
    object! { "type" => "array", "allowedValues" => sorted(values) }
}

/// Removes repeated values, and sorts the rest by their text in Bicep.
fn sorted(mut values: Vec<Value>) -> Vec<Value> {
    values.sort_by_cached_key(|value| value.to_string().replace('"', "'"));
    values.dedup();
    values
}
