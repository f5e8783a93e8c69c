//! What the recordings show Azure to have done.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use anyhow::Result;
use serde_json::json;
use sinew_arm::{Object, Value, path};
use sinew_cloud::body;

use super::Drafts;
use crate::recordings::{self, Call};

const SUITES: [&str; 3] = [
    "https://github.com/Azure/azure-cli/tree/azure-cli-2.77.0/src/azure-cli/azure/cli/command_modules",
    "https://github.com/Azure/azure-cli-extensions/tree/main/src",
    "https://github.com/Azure/azure-service-operator/tree/main/v2/internal/controllers/recordings",
];

/// By the type's name in lower case.
#[derive(Default)]
pub(super) struct Observed(BTreeMap<String, OfType>);

#[derive(Default)]
struct OfType {
    versions: BTreeSet<String>,
    /// The paths to which an update gave another value, which Azure then showed.
    changed: BTreeSet<String>,
}

impl Observed {
    pub(super) fn in_folder(folder: &Path) -> Result<Self> {
        let mut observed = Self::default();
        for file in recordings::files(folder)? {
            let mut shown = HashMap::new();
            for (_, call) in recordings::calls(&file)? {
                let before = shown.remove(&call.id);
                if call.is_witnessed {
                    observed.note(&call, before.as_ref());
                }
                shown.extend(
                    call.response.filter(|_| call.method != "DELETE").map(|it| (call.id, it)),
                );
            }
        }
        Ok(observed)
    }

    fn note(&mut self, call: &Call, before: Option<&Object>) {
        let own = self.0.entry(call.id.resource_type().to_ascii_lowercase()).or_default();
        own.versions.insert(call.version.to_ascii_lowercase());
        let Some((before, after)) = before.zip(call.response.as_ref()) else { return };
        each_leaf("", &call.request, &mut |path, sent| {
            let has_changed =
                body::value(before, path).is_some_and(|was| body::surely_differ(was, sent));
            if has_changed && body::value(after, path) == Some(sent) {
                own.changed.insert(path.to_owned());
            }
        });
    }

    fn of(&self, name: &str) -> Option<&OfType> {
        self.0.get(&name.to_ascii_lowercase())
    }

    pub(super) fn versions(&self, name: &str) -> impl Iterator<Item = &str> {
        self.of(name).into_iter().flat_map(|it| &it.versions).map(String::as_str)
    }

    /// Whether it, or anything inside it, was seen to change.
    pub(super) fn has_changed(&self, name: &str, at: &str) -> bool {
        self.of(name).is_some_and(|it| it.changed.iter().any(|it| path::after(it, at).is_some()))
    }

    pub(super) fn add_mutable(&self, drafts: &mut Drafts<'_>) {
        let evidence = SUITES.map(|suite| json!({ "recorded": suite }));
        for (name, OfType { changed, .. }) in &self.0 {
            let is_listed = |path: &&String| drafts.known.has(name, path);
            let paths = Vec::from_iter(changed.iter().filter(is_listed));
            if !paths.is_empty() {
                drafts.add("mutable", name, "", json!({ "paths": paths, "evidence": evidence }));
            }
        }
    }
}

/// A list counts as one value. Tags can always change, and their keys are the user's own.
fn each_leaf(at: &str, object: &Object, visit: &mut dyn FnMut(&str, &Value)) {
    let is_plain = |key: &str| key != "tags" && key.bytes().all(|it| it.is_ascii_alphanumeric());
    for (key, value) in object.iter().filter(|(key, _)| is_plain(key)) {
        match value {
            Value::Object(inner) => each_leaf(&format!("{at}{key}."), inner, visit),
            _ => visit(&format!("{at}{key}"), value),
        }
    }
}
