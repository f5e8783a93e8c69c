//! Which types hold secrets.

use rustc_hash::FxHashSet;
use sinew_arm::{Object, Value};
use sinew_catalog::secret_names::{Mark, has_mark};
use sinew_syntax::TypeId;

use super::derived::derived_source;
use super::settle::{SECURE, is_placeholder};
use super::{Lowerer, referent};
use crate::exports::{items, members};

impl Lowerer<'_, '_> {
    pub(super) fn apply_secrecy(&mut self, schema: &mut Object, ty: TypeId, is_marked: bool) {
        if is_marked && secure_type(schema) {
            return;
        }
        if is_marked && is_placeholder(schema) {
            return schema.insert(SECURE, true);
        }
        // Left without a type, the value would be kept in the deployment's history in the clear.
        let is_untyped = |_: &&str| !schema.contains("type") && !self.context.options.lenient;
        let Some(source) = derived_source(schema).filter(is_untyped) else { return };
        let may_be_secret =
            self.context.host.schemas().is_none() && has_mark(source, Mark::Sensitive);
        if is_marked || may_be_secret {
            let message =
                "this may be a secret, and cannot be kept one without the resource's schema";
            let help = "install Azure's schemas with `sinew types update`, or write the type out";
            self.context.report(
                self.model.error("no-schemas", self.tree[ty].span, message).with_help(help),
            );
        }
    }
}

/// Makes a string or object type secure, and says whether the schema has a type at all.
pub(super) fn secure_type(schema: &mut Object) -> bool {
    let secure = match schema.get("type").and_then(Value::as_str) {
        Some("string") => "securestring",
        Some("object") => "secureObject",
        other => return other.is_some(),
    };
    schema.insert("type", secure);
    true
}

pub(in crate::lower) fn has_secure_outputs(template: &Object) -> bool {
    holds_secret(template, members(template.get("outputs")).map(|(_, output)| output).collect())
}

pub(in crate::lower) fn is_secure_output(template: &Object, name: &str) -> bool {
    holds_secret(template, Vec::from_iter(template.get("outputs").and_then(|it| it.get(name))))
}

/// Whether any of the schemas, or any part of one, is a secure type.
fn holds_secret(template: &Object, schemas: Vec<&Value>) -> bool {
    let definitions = template.get("definitions").and_then(Value::as_object);
    let mut pending: Vec<&Object> = schemas.into_iter().filter_map(Value::as_object).collect();
    let mut seen = FxHashSet::default();
    while let Some(schema) = pending.pop() {
        let text = |key| schema.get(key).and_then(Value::as_str);
        if text("type")
            .and_then(|name| name.get(..6))
            .is_some_and(|it| it.eq_ignore_ascii_case("secure"))
        {
            return true;
        }
        let reference = text("$ref").filter(|reference| seen.insert(*reference));
        pending.extend(definitions.zip(reference).and_then(|(all, name)| referent(all, name)));
        let variants = schema.get("discriminator").and_then(|it| it.get("mapping"));
        let parts = (members(schema.get("properties"))
            .chain(members(variants))
            .map(|(_, part)| part))
        .chain(items(schema.get("prefixItems")))
        .chain(["items", "additionalProperties"].into_iter().filter_map(|key| schema.get(key)));
        pending.extend(parts.filter_map(Value::as_object));
    }
    false
}
