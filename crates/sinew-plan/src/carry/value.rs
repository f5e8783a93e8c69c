//! A live value as a request would give it, and what keeps one from being sent again.

use sinew_arm::Value;
use sinew_catalog::write_only;

use super::Reason;
use crate::dropped::Slot;
use crate::facts::Facts;
use crate::members::is_empty;
use crate::secrets::holds_secret;

pub(crate) fn writable(slot: &Slot<'_>) -> Value {
    without_read_only(&slot.value, &slot.facts)
}

fn without_read_only(value: &Value, facts: &Facts<'_>) -> Value {
    match value {
        Value::Array(items) => {
            let facts = facts.member();
            items.iter().map(|item| without_read_only(item, &facts)).collect()
        }
        Value::Object(object) => {
            let writable = object.iter().filter_map(|(key, it)| {
                let inner = facts.key(key);
                let is_identity = facts.is_top() && (*key == "id" || *key == "type");
                (!is_identity && !inner.is_read_only())
                    .then(|| (key.clone(), without_read_only(it, &inner)))
            });
            Value::Object(writable.collect())
        }
        _ => value.clone(),
    }
}

pub(crate) fn obstacle(slot: &Slot<'_>) -> Option<Reason> {
    let value = writable(slot);
    if holds_secret(&value) {
        return Some("it holds a secret, which would end up in the deployment's history".into());
    }
    if slot.is_positional {
        return Some("its meaning depends on its position in the list".into());
    }
    let key = unshown_secret(&value, &slot.facts)?;
    Some(format!("it can hold a secret, `{key}`, which a read does not show"))
}

/// Why a live value cannot be kept, if something else in the request contradicts it.
pub(crate) fn clash(sent: &Value, slot: &Slot<'_>) -> Option<Reason> {
    let is_identity = slot.at.as_str().to_lowercase().starts_with("/identity/");
    let kind = sent.at("identity.type").as_str().unwrap_or_default().to_lowercase();
    (is_identity && !kind.contains("userassigned"))
        .then(|| "the template's `identity.type` has no `UserAssigned`".into())
}

fn unshown_secret(value: &Value, facts: &Facts<'_>) -> Option<String> {
    match value {
        Value::Array(items) => {
            let facts = facts.member();
            items.iter().find_map(|item| unshown_secret(item, &facts))
        }
        Value::Object(object) => facts.unshown_secret(object).or_else(|| {
            object.iter().find_map(|(key, it)| match is_empty(it) {
                // Some providers show a secret's key, with nothing in it.
                true if write_only::is_write_only(key, true) => Some(key.to_string()),
                _ => unshown_secret(it, &facts.key(key)),
            })
        }),
        _ => None,
    }
}
