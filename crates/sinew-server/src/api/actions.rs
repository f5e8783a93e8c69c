//! `listKeys` and its like, and `checkNameAvailability`.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use ring::digest::{SHA512, digest};
use sinew_arm::{Object, ResourceId, Value, object};
use sinew_catalog::types::STORAGE_ACCOUNT;
use sinew_cloud::{Request, body};

use super::{Api, accepted, shown};
use crate::call::Call;
use crate::reply::{Answer, Refusal, Reply, codes, objects};

/// `sharedKeys` is an action of a workspace, and `readonlykeys` one of a Cosmos DB account.
const KEY_ACTIONS: [&str; 3] = ["listKeys", "sharedKeys", "readonlykeys"];
const PRIMARY_AND_SECONDARY: &[&str] = &["primaryKey", "secondaryKey"];
const NUMBERED: &[&str] = &["key1", "key2"];

/// The keys that `listKeys` names, by namespace, as Azure/bicep-types-az has them.
const KEY_NAMES: &[(&str, &[&str])] = &[
    ("Microsoft.Cache", PRIMARY_AND_SECONDARY),
    ("Microsoft.CognitiveServices", NUMBERED),
    (
        "Microsoft.DocumentDB",
        &[
            "primaryMasterKey",
            "secondaryMasterKey",
            "primaryReadonlyMasterKey",
            "secondaryReadonlyMasterKey",
        ],
    ),
    ("Microsoft.EventGrid", NUMBERED),
    ("Microsoft.EventHub", PRIMARY_AND_SECONDARY),
    ("Microsoft.OperationalInsights", &["primarySharedKey", "secondarySharedKey"]),
    ("Microsoft.Relay", PRIMARY_AND_SECONDARY),
    ("Microsoft.ServiceBus", PRIMARY_AND_SECONDARY),
    ("Microsoft.SignalRService", PRIMARY_AND_SECONDARY),
];

impl Api {
    pub(super) fn act(&mut self, call: &Call, id: &ResourceId, name: &str) -> Answer {
        self.require(id)?;
        let api_version = call.api_version()?;
        let request = Request::direct(id, &api_version);
        let gives_keys = KEY_ACTIONS.iter().any(|it| it.eq_ignore_ascii_case(name));
        if !gives_keys && !name.to_lowercase().starts_with("list") {
            let unknown = || {
                let message =
                    format!("sinew serve does not emulate the action '{name}' of this type.");
                Refusal::new(codes::BAD_REQUEST, message)
            };
            accepted(self.change(|api| api.cloud.perform(request, name)).ok_or_else(unknown)?)?;
            return Ok(Reply::ok(self.show(id).unwrap_or_default()));
        }
        Ok(Reply::ok(match accepted(self.cloud.action(request, name))? {
            Value::Object(known) => shown::object(&known),
            _ if gives_keys => keys(id),
            _ => Object::new(),
        }))
    }

    /// az and Terraform ask before they create something whose name is global.
    pub(super) fn check_name(&self, call: &Call) -> Answer {
        let asked = call.json()?;
        let [name, kind] =
            ["name", "type"].map(|key| body::string(&asked, key).unwrap_or_default());
        let mut ids = self.cloud.ids_within(&ResourceId::tenant());
        Ok(Reply::ok(
            match ids.find(|id| id.is_type(kind) && id.name().eq_ignore_ascii_case(name)) {
                Some(holder) => object! {
                    "nameAvailable" => false,
                    "reason" => "AlreadyExists",
                    "message" => format!("'{holder}' has this name."),
                },
                None => object! { "nameAvailable" => true },
            },
        ))
    }
}

/// They have the form of keys and stay the same, but there is nothing that they open.
fn keys(id: &ResourceId) -> Object {
    let key = |name: &str| {
        let seed = format!("{} {name}", id.as_str().to_lowercase());
        Value::from(BASE64_STANDARD.encode(digest(&SHA512, seed.as_bytes())))
    };
    if id.is_type(STORAGE_ACCOUNT) {
        let entry = |&name: &&str| object! { "keyName" => name, "value" => key(name), "permissions" => "Full" };
        return object! { "keys" => objects(NUMBERED.iter().map(entry)) };
    }
    let row =
        KEY_NAMES.iter().find(|(namespace, _)| id.namespace().eq_ignore_ascii_case(namespace));
    row.into_iter().flat_map(|(_, names)| *names).map(|&name| (name, key(name))).collect()
}
