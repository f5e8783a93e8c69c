//! JSON schemas as Bicep's types and decorators.

use sinew_arm::{Object, Value};
use sinew_compiler::marks::{DERIVED, EXPORT_MARK};
use sinew_source::Pointer;

use super::Printer;
use super::text::{property, quoted};
use crate::model::lower;
use crate::read::is_secure;
use crate::term::Term;

impl Printer<'_> {
    /// Each with its line end.
    pub(super) fn decorators(&mut self, schema: &Object) -> String {
        let mut metadata =
            schema.get("metadata").and_then(Value::as_object).cloned().unwrap_or_default();
        metadata.remove(DERIVED);
        let mut text = String::new();
        if metadata.remove(EXPORT_MARK).is_some() {
            text += &self.decorator("export", None);
        }
        if let Some(description @ Value::String(_)) = metadata.get("description").cloned() {
            metadata.remove("description");
            text += &self.decorator("description", Some(&description));
        }
        if !metadata.is_empty() {
            text += &self.decorator("metadata", Some(&metadata.into()));
        }
        for bound in ["minLength", "maxLength", "minValue", "maxValue"] {
            text.extend(schema.get(bound).map(|it| self.decorator(bound, Some(it))));
        }
        let tag = schema.get("discriminator").map(|it| it.at("propertyName"));
        text.extend(tag.map(|it| self.decorator("discriminator", Some(it))));
        let is_sealed = schema.get("additionalProperties").and_then(Value::as_bool) == Some(false);
        text.extend(is_sealed.then(|| self.decorator("sealed", None)));
        text.extend(is_secure(schema).then(|| self.decorator("secure", None)));
        text
    }

    pub(super) fn decorator(&mut self, name: &str, argument: Option<&Value>) -> String {
        let is_indented = |line: &str| line.is_empty() || line.starts_with([' ', '\t']);
        let argument = match argument {
            // The compiler takes the indentation off a description that has several lines.
            Some(Value::String(text)) if text.lines().skip(1).all(is_indented) => quoted(text),
            Some(value) => self.value(&Term::data(value)),
            None => String::new(),
        };
        format!("@{}({argument})\n", self.builtin("sys", name))
    }

    pub(super) fn type_of(&mut self, schema: &Object) -> String {
        match schema.contains("nullable") {
            true => self.type_operand(schema) + "?",
            false => self.bare_type(schema).0,
        }
    }

    fn type_operand(&mut self, schema: &Object) -> String {
        match self.bare_type(schema) {
            (text, true) => format!("({text})"),
            (text, false) => text,
        }
    }

    /// And whether it is a union.
    fn bare_type(&mut self, schema: &Object) -> (String, bool) {
        let part = |key| schema.get(key).and_then(Value::as_object);
        let kind = lower(schema.get("type").and_then(Value::as_str).unwrap_or("any"));
        let kind = kind.trim_start_matches("secure");
        let union = |members: Vec<String>| (members.join(" | "), members.len() > 1);
        if let Some(values) =
            schema.get("allowedValues").and_then(Value::as_array).filter(|it| !it.is_empty())
        {
            let was_flat = std::mem::replace(&mut self.is_flat, true);
            let (text, is_union) =
                union(values.iter().map(|it| self.value(&Term::data(it))).collect());
            self.is_flat = was_flat;
            // ARM applies an array's `allowedValues` to each of its items.
            return match kind == "array" && values.iter().any(|it| it.as_array().is_none()) {
                true => (format!("({text})[]"), false),
                false => (text, is_union),
            };
        }
        if let Some(variants) =
            schema.get("discriminator").and_then(|it| it.at("mapping").as_object())
        {
            return union(
                variants.values().filter_map(Value::as_object).map(|it| self.type_of(it)).collect(),
            );
        }
        let derived = schema.get("metadata").and_then(|it| it.get(DERIVED));
        let text = match (schema.get("$ref").and_then(Value::as_str), schema.get("prefixItems")) {
            (Some(reference), _) => self.referent(reference),
            _ if let Some(derived) = derived => self.derived(derived),
            (_, Some(Value::Array(items))) => {
                let items = items.iter().filter_map(Value::as_object);
                let items = Vec::from_iter(items.map(|it| self.decorators(it) + &self.type_of(it)));
                self.list(('[', ']'), &items, false)
            }
            _ if let Some(item) = part("items") => match item.contains("nullable") {
                true => format!("({})[]", self.type_of(item)),
                false => self.type_operand(item) + "[]",
            },
            _ if schema.contains("properties") || schema.contains("additionalProperties") => {
                let listed = part("properties").into_iter().flat_map(Object::iter);
                let listed = listed.filter_map(|(key, it)| Some((property(key), it.as_object()?)));
                let all = listed.chain(part("additionalProperties").map(|it| ("*".into(), it)));
                let members = all
                    .map(|(key, it)| format!("{}{key}: {}", self.decorators(it), self.type_of(it)));
                let members = Vec::from_iter(members);
                self.list(('{', '}'), &members, false)
            }
            _ => self.builtin("sys", kind),
        };
        (text, false)
    }

    fn referent(&mut self, reference: &str) -> String {
        let pointer = Pointer::parse(reference.trim_start_matches("#/definitions"));
        let name = pointer.steps().next().and_then(|it| self.definitions?.get(&lower(&it)));
        name.map_or("TODO".into(), |it| self.name(*it).to_string()) + &accesses(&pointer, 1)
    }

    /// `resourceInput<…>` or `resourceOutput<…>`.
    fn derived(&mut self, derivation: &Value) -> String {
        let source = derivation.as_str().or(derivation.at("source").as_str()).unwrap_or_default();
        let (resource_type, path) = source.split_once('#').unwrap_or((source, ""));
        let is_output = derivation.at("output").as_bool() == Some(true);
        let function =
            self.builtin("sys", if is_output { "resourceOutput" } else { "resourceInput" });
        format!(
            "{function}<{}>{}",
            quoted(resource_type),
            accesses(&Pointer::parse(&format!("/{path}")), 0)
        )
    }
}

fn accesses(pointer: &Pointer, skipped: usize) -> String {
    let (mut text, mut steps) = (String::new(), pointer.steps().skip(skipped).peekable());
    while let Some(step) = steps.next() {
        match &*step {
            "items" => text += "[*]",
            "additionalProperties" => text += ".*",
            "prefixItems" if let Some(index) = steps.next_if(|it| it.parse::<u32>().is_ok()) => {
                text += &format!("[{}]", index.trim_start_matches('+'));
            }
            // An index that is no number stays as a key, which the compiler then reports.
            "prefixItems" | "properties" => match property(&steps.next().unwrap_or_default()) {
                key if key.starts_with('\'') => text += &format!("[{key}]"),
                key => text += &format!(".{key}"),
            },
            _ => {}
        }
    }
    text
}
