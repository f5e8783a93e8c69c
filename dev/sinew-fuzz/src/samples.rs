//! A resource for policies and facts to judge.

use sinew_arm::{Kind, Object, Unknown, Value, json};

/// The value of the resource's only secret.
pub(crate) const SECRET: &str = "correct-horse-battery";

/// What stands between two `?` may be unknown.
const STORAGE_ACCOUNT: &str = r#"{
  "name": "shop?data?", "location": "?westeurope?", "kind": "StorageV2",
  "sku": {"name": "Standard_?LRS?"}, "tags": {"team": "?sales?", "a.b": "é"},
  "properties": {
    "minimumTlsVersion": "TLS1_0", "allowBlobPublicAccess": true, "quota": 5, "ratio": 0.5,
    "retention": "P7D", "password": "SECRET", "nothing": null,
    "networkAcls": {"defaultAction": "?Allow?", "ipRules": [
      {"value": "10.0.0.0/24", "action": "Allow"}, {"value": "?10.0.0.7?"},
      {"name": "c", "properties": {"ports": [22, "443"]}}
    ]}
  }
}"#;

#[derive(Clone, Copy)]
pub(crate) enum Knowledge {
    Whole,
    /// Some values, and some parts of text, are unknown.
    Partial,
}

pub(crate) fn storage_account(knowledge: Knowledge) -> Object {
    let written = json::parse(STORAGE_ACCOUNT).expect("the sample is JSON");
    known(&written, knowledge).as_object().cloned().expect("the sample is an object")
}

fn known(written: &Value, knowledge: Knowledge) -> Value {
    let Some(text) = written.as_str() else {
        return written.map_inside(|_, inner| known(inner, knowledge));
    };
    match (&Vec::from_iter(text.split('?'))[..], knowledge) {
        (["SECRET"], _) => Value::from(SECRET).into_secret(),
        (["", hidden, ""], Knowledge::Partial) => Unknown::new(Kind::Any, "unknown", hidden).into(),
        ([start, hidden, end], Knowledge::Partial) => {
            let unknown = Unknown::new(Kind::String, "unknown", hidden);
            Value::text(format!("{start}{}{end}", unknown.hole()))
        }
        (parts, _) => parts.concat().into(),
    }
}
