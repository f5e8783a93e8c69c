//! Each provider's types, and the built-in roles.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};
use sinew_arm::TypeName;
use sinew_catalog::types::ROLE_DEFINITION;

use super::Drafts;
use super::tables::{PROVIDERS, RECORDINGS, read, table};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Offered {
    r#type: String,
    api_versions: String,
    regions: String,
}

#[derive(Deserialize)]
struct Role {
    id: String,
    name: String,
    permissions: Value,
}

pub(super) fn add(drafts: &mut Drafts<'_>, folder: &Path) -> Result<()> {
    let lines: Vec<Offered> = table(folder, "providers.tsv")?;
    let mut alike = BTreeMap::<_, Vec<_>>::new();
    for line in &lines {
        if let Some((namespace, name)) = line.r#type.split_once('/') {
            alike.entry((namespace, &line.api_versions, &line.regions)).or_default().push(name);
        }
    }
    for ((namespace, versions, regions), names) in alike {
        let keys = json!({ "names": names, "api_versions": versions, "regions": regions, "evidence": { "specified": PROVIDERS } });
        drafts.insert("offer", &TypeName::from(namespace), names[0], keys);
    }
    let mut known = Vec::new();
    for role in serde_json::Deserializer::from_str(&read(folder, "roles.jsonl")?).into_iter() {
        let Role { id, name, permissions } = role?;
        let keys = json!({ "guid": id, "name": name, "permissions": permissions, "evidence": { "recorded": RECORDINGS } });
        drafts.add("role", ROLE_DEFINITION, &id, keys);
        known.push(format!("{id} {name}"));
    }
    // A check needs only this list, which is far quicker to read.
    known.sort();
    let keys = json!({ "list": "roles", "values": known, "evidence": { "specified": RECORDINGS } });
    drafts.add("choices", ROLE_DEFINITION, "roles", keys);
    Ok(())
}
