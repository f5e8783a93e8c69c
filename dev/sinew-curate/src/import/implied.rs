//! Parents that no template can write, although it can write their children.

use anyhow::Result;
use serde_json::json;
use sinew_arm::TypeName;

use super::Drafts;
use super::demands::SCHEMAS;

pub(super) fn add(drafts: &mut Drafts<'_>) -> Result<()> {
    let known = drafts.known;
    let is_writable = |name: &str| !known.writable_versions(name).is_empty();
    for name in known.0.names()?.iter().filter(|name| is_writable(name)) {
        let parents =
            std::iter::successors(TypeName::from(name.as_str()).parent(), TypeName::parent);
        for parent in parents.filter(|it| it.parent().is_some() && !is_writable(it)) {
            let keys =
                json!({ "is": "implied", "unlisted": true, "evidence": { "specified": SCHEMAS } });
            drafts.insert("trait", &parent, "implied", keys);
        }
    }
    Ok(())
}
