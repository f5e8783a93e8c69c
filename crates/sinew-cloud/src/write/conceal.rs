//! The parts of a body that an emulation must not hand back as they were sent.

use sinew_arm::{Object, Value};
use sinew_catalog::types::TEMPLATE_SPEC_VERSION;
use sinew_catalog::write_only;

use crate::body;
use crate::store::{Record, Store};

pub(super) fn apply(store: &Store, record: &mut Record) {
    // A template's `password` is an expression or a declaration, and it must stay deployable.
    if record.id.is_type(TEMPLATE_SPEC_VERSION) {
        return;
    }
    // A client that reads, edits and writes sends these read-only lists back.
    for list in store.holders(&record.id).filter_map(|(_, link)| link.back_reference.as_ref()) {
        body::remove(&mut record.body, &format!("properties.{list}"));
    }
    let holds_a_secret = write_only::holds_a_secret(record.id.resource_type());
    if let Some(Value::Object(properties)) = record.body.get_mut("properties") {
        *properties = conceal_members(properties, holds_a_secret);
    }
}

fn conceal_members(object: &Object, is_secret: bool) -> Object {
    let members = object.iter().map(|(key, value)| {
        let is_write_only = write_only::is_write_only(key, value.as_text().is_some())
            || (is_secret && key.eq_ignore_ascii_case("value"));
        let value = match is_write_only {
            true => value.clone().into_secret(),
            false => conceal(value, write_only::lists_secrets(key)),
        };
        (key.clone(), value)
    });
    let concealed: Object = members.collect();
    object.rest().into_iter().cloned().fold(concealed, Object::with_rest)
}

fn conceal(value: &Value, is_secret: bool) -> Value {
    match value {
        Value::Object(object) => conceal_members(object, is_secret).into(),
        Value::Array(items) => items.iter().map(|item| conceal(item, is_secret)).collect(),
        _ => value.clone(),
    }
}
