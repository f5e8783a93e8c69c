//! What has been seen of a real subscription, beyond the records that it seeded.

use rustc_hash::{FxHashMap, FxHashSet};
use sinew_arm::{Object, ResourceId, Value};
use sinew_catalog::kinds::{Mark, Omission};
use sinew_catalog::{collections, types};

#[derive(Clone, Default)]
pub(crate) struct Survey {
    /// Whether nothing at all exists but what is stored.
    pub is_complete: bool,
    /// Groups and single ids at which a resource that is not stored does not exist.
    pub scopes: FxHashSet<ResourceId>,
    /// Seeded resources as Azure showed them.
    pub shown: FxHashMap<ResourceId, Object>,
}

impl Survey {
    pub(crate) fn covers(&self, id: &ResourceId) -> bool {
        !self.scopes.is_empty()
            && id.and_parents().any(|id| {
                let group = id.container().filter(|it| it.is_type(types::RESOURCE_GROUP));
                self.scopes.contains(&id)
                    || group.is_some_and(|group| self.scopes.contains(&group) && is_listed(&id))
            })
    }

    /// Azure keeps endpoints, addresses and the like through a write that does not state them,
    /// and the model cannot make them up, so a read gets them as they were.
    pub(crate) fn fill_in(&self, id: &ResourceId, view: &mut Object) {
        let shown = self.shown.get(id).and_then(|shown| shown.get("properties")?.as_object());
        let (Some(shown), Some(Value::Object(properties))) = (shown, view.get_mut("properties"))
        else {
            return;
        };
        for (key, value) in shown.iter() {
            let is_modelled = collections::of_parent(id.resource_type()).any(|c| *key == c.list())
                || sinew_catalog::of(id.resource_type())
                    .rows::<Omission>()
                    .iter()
                    .any(|row| *key == row.key());
            if !is_modelled && !properties.contains(key) {
                properties.insert(key.clone(), value.clone());
            }
        }
    }
}

/// Azure's list of a group's resources leaves out its deployments and what extends the group.
fn is_listed(id: &ResourceId) -> bool {
    !id.is_type(types::DEPLOYMENT) && types::marked(id.namespace(), &Mark::Unlisted).is_none()
}
