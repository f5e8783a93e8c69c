//! Writing the state file.

use serde_json::json;

use crate::{Policies, State, VERSION};

impl State {
    /// The same state always gives the same text. Values that are marked secret are withheld.
    pub fn to_json(&self) -> String {
        let mut resources = json!(Vec::from_iter(self.resources.values()));
        resources.sort_all_objects();
        let unread = self.unread.iter();
        let unread = unread.map(|(id, reason)| json!({ "id": id.as_str(), "reason": reason }));
        let mut document = json!({
            "version": VERSION,
            "tenant": self.tenant,
            "surveyed": Vec::from_iter(self.surveyed.iter().map(|id| id.as_str())),
            "unread": Vec::from_iter(unread),
            "resources": resources,
            "providers": self.providers,
        });
        let Policies { documents, inherited } = &self.policies;
        if !documents.is_empty() {
            let documents =
                documents.iter().map(|(id, it)| json!({ "id": id.as_str(), "properties": it }));
            let inherited = inherited.iter().map(|(subscription, groups)| {
                (subscription.clone(), json!(Vec::from_iter(groups.iter().map(|id| id.as_str()))))
            });
            document["policies"] = json!({
                "inherited": serde_json::Map::from_iter(inherited),
                "documents": Vec::from_iter(documents),
            });
        }
        format!("{document:#}\n")
    }
}
