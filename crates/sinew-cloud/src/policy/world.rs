//! What the model tells a rule of the scopes around a request.

use std::iter::successors;

use sinew_arm::{Kind, Object, ResourceId, Unknown, Value, object};
use sinew_catalog::types::RESOURCE_GROUP;
use sinew_policy::World;

use crate::{Cloud, Purpose, body, read};

const PLACEMENT: &str = "Microsoft.Management/managementGroups/subscriptions";
/// Azure allows six levels beneath the root. The limit also ends a circle.
const MAX_LEVELS: usize = 8;

/// Where a deployment goes, and how much of that was only assumed.
#[derive(Debug)]
pub struct Arrival {
    pub target: ResourceId,
    pub group: ResourceId,
    pub is_group_assumed: bool,
    pub region: Value,
    /// Unless more is known, the group's subscription hangs beneath this.
    pub management_group: ResourceId,
    pub is_management_group_assumed: bool,
}

/// Whether its record changes which policies are in force.
pub(crate) fn bears_on_policy(id: &ResourceId) -> bool {
    sinew_policy::Kind::of_type(id.resource_type()).is_some() || id.is_type(PLACEMENT)
}

impl Cloud {
    /// The management groups above a subscription from the nearest, as far as they are known.
    fn management_groups_above(&self, subscription: &str) -> Vec<ResourceId> {
        let placements = self.store.policy_records().filter(|it| it.id.is_type(PLACEMENT));
        let own = placements.filter(|it| it.id.name().eq_ignore_ascii_case(subscription));
        let is_own = |group: &ResourceId| {
            group.subscription_id().is_some_and(|it| it.eq_ignore_ascii_case(subscription))
        };
        let assumed = self.governance.arrival.as_ref().filter(|it| is_own(&it.group));
        let nearest = own.max_by_key(|it| it.position).and_then(|it| it.id.parent());
        let parent = |group: &ResourceId| {
            body::id(&self.store.get(group)?.body, "properties.details.parent.id")
        };
        let nearest = nearest.or(assumed.map(|it| it.management_group.clone()));
        successors(nearest, parent).take(MAX_LEVELS).collect()
    }
}

impl World for Cloud {
    fn is_exact(&self) -> bool {
        self.purpose == Purpose::Emulation
    }

    fn now(&self) -> Option<i64> {
        self.governance.now
    }

    fn scope(&self, id: &ResourceId) -> Value {
        let subscription = Value::text(id.subscription_id().unwrap_or_default());
        if !id.is_type(RESOURCE_GROUP) {
            let tenant = self.tenant.clone();
            let known = object! { "id" => id.to_value(), "subscriptionId" => subscription, "tenantId" => tenant };
            let known = if self.is_exact() { known.with("tags", self.tags(id)) } else { known };
            return read::open(id, known).into();
        }
        if let Some(stored) = self.view(id) {
            let managed_by = stored.get("managedBy").cloned().unwrap_or_default();
            return stored.with("tags", self.tags(id)).with("managedBy", managed_by).into();
        }
        let mut known = read::identity(id);
        if let Some(arrival) = self.governance.arrival.as_ref().filter(|it| it.group == *id) {
            known.insert("location", arrival.region.clone());
            if arrival.is_group_assumed {
                let name = Unknown::new(Kind::String, "resource group", id);
                known.insert("id", id.renamed(name.hole()).to_value());
                known.insert("name", name);
            }
        }
        read::open(id, known).into()
    }

    fn is_beneath(&self, subscription: &str, management_group: &ResourceId) -> Option<bool> {
        let above = self.management_groups_above(subscription);
        // A rehearsal may have declared every group on the way, but not what lies above the last.
        let is_apart = || {
            let is_declared = |it: &ResourceId| self.store.get(it).is_some();
            above.first().is_some_and(is_declared) && is_declared(management_group)
        };
        let is_root = management_group.name().eq_ignore_ascii_case(&self.tenant);
        match is_root || above.contains(management_group) {
            true => Some(true),
            false => (is_apart() || self.is_exact() && self.store.get(management_group).is_some())
                .then_some(false),
        }
    }

    fn assumes_inheritance(&self) -> bool {
        self.governance.arrival.as_ref().is_none_or(|it| it.is_management_group_assumed)
    }

    fn target(&self) -> ResourceId {
        self.governance.arrival.as_ref().map_or_else(ResourceId::tenant, |it| it.target.clone())
    }

    fn stored(&self, scope: &ResourceId, resource_type: &str) -> Vec<(ResourceId, Object)> {
        let shown = |id: &ResourceId| match self.purpose {
            Purpose::Emulation => self.shown(id),
            Purpose::Rehearsal => read::open(id, self.shown(id)),
        };
        let ids = self.ids_within(scope).filter(|id| id.is_type(resource_type));
        ids.map(|id| (id.clone(), shown(id))).collect()
    }
}
