#![allow(clippy::unwrap_used, reason = "these are tests")]

mod assignments;
mod effects;
mod language;
mod limits;

use std::collections::BTreeMap;
use std::sync::Arc;

use sinew_arm::json::{self, JsonMap};
use sinew_arm::{Kind, Object, ResourceId, Unknown, Value, object};
use sinew_policy::{Admission, Document, Given, Resource, Ruling, World};
use sinew_source::{Pointer, SourceFile, SourceMap};

const GROUP: &str = "/subscriptions/s/resourceGroups/shop";

/// The subscription hangs beneath `corp`, and surely not beneath `sandbox`.
struct Around;

impl World for Around {
    fn is_exact(&self) -> bool {
        false
    }

    fn now(&self) -> Option<i64> {
        Some(1_767_225_600)
    }

    fn scope(&self, id: &ResourceId) -> Value {
        object! { "id" => id.to_value(), "name" => id.name(), "tags" => object! { "owner" => "sales" } }.into()
    }

    fn is_beneath(&self, _: &str, group: &ResourceId) -> Option<bool> {
        ["corp", "sandbox"].contains(&group.name()).then_some(group.name() == "corp")
    }

    fn assumes_inheritance(&self) -> bool {
        false
    }

    fn target(&self) -> ResourceId {
        ResourceId::parse(GROUP).unwrap()
    }

    fn stored(&self, _: &ResourceId, _: &str) -> Vec<(ResourceId, Object)> {
        Vec::new()
    }
}

fn given(documents: &str) -> Arc<Given> {
    let map: Arc<dyn SourceMap> = Arc::new(JsonMap::new(SourceFile::new("policy.json", documents)));
    let documents =
        Document::all_in(&json::parse(documents).unwrap(), &map, Pointer::root(), "policy");
    Arc::new(Given::new(
        documents.into_iter().map(Arc::new).collect(),
        &[],
        BTreeMap::new(),
        Around.now(),
    ))
}

/// `?` is unknown, a `?` in longer text is an unknown part of it, and text after `!` is secret.
fn value(json: &Value) -> Value {
    let unknown = Unknown::new(Kind::Any, "x", ());
    match json.as_str() {
        Some("?") => unknown.into(),
        Some(text) if let Some(secret) = text.strip_prefix('!') => {
            Value::from(secret).into_secret()
        }
        Some(text) => Value::text(text.replace('?', unknown.hole())),
        None => json.map_inside(|_, inner| value(inner)),
    }
}

/// `path` follows the group's `providers`.
fn admit(documents: &str, path: &str, body: &str) -> Admission {
    let given = given(documents);
    assert_eq!(given.fault(), None, "{documents}");
    let id = ResourceId::parse(&format!("{GROUP}/providers/{path}")).unwrap();
    let body = value(&json::parse(body).unwrap());
    given.rulebook().admit(
        Resource { id: &id, api_version: "2024-01-01", body: body.as_object().unwrap() },
        &Around,
    )
}

fn rulings(admission: &Admission) -> Vec<Ruling> {
    admission.verdicts.iter().map(|it| it.ruling).collect()
}

fn definition(name: &str, condition: &str, then: &str) -> String {
    format!("{{ name: '{name}', mode: 'All', policyRule: {{ if: {condition}, then: {then} }} }}")
}
