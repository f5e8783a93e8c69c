//! Reading all of some resource groups, for a check without credentials.

use anyhow::{Result, bail, ensure};
use sinew_arm::ResourceId;
use sinew_azure::{Account, Surveyor};
use sinew_catalog::collections;
use sinew_catalog::types::POLICY_ASSIGNMENT;
use sinew_state::{Extent, Query, State};
use sinew_workspace::Progress;

use crate::subscription;

pub struct Pulled {
    pub state: State,
    groups: Vec<ResourceId>,
}

impl Pulled {
    pub fn read(account: &Account, groups: &[String]) -> Result<Self> {
        let subscription = subscription(account)?;
        let group = |name: &str| ResourceId::resource_group(subscription, name);
        let spelt = |name: &String| Ok(group(&account.client.spelling(&group(name))?));
        let groups = groups.iter().map(spelt).collect::<Result<Vec<_>>>()?;
        let whole = |group: &ResourceId| {
            [Extent::Descendants, Extent::Governance]
                .map(|extent| Query { extent, ..Query::of(group.clone()) })
        };

        let mut surveyor = Surveyor::new(&account.client)?;
        surveyor.read(groups.iter().flat_map(whole).collect())?;
        surveyor.read_surroundings(subscription)?;
        surveyor.read_leftovers(subscription)?;
        let mut state = surveyor.state;
        state.tenant = Some(account.tenant.clone());
        Ok(Self { state, groups })
    }

    /// Fails if the state lacks what a check needs, and warns of anything else that it lacks.
    pub fn verify(&self, progress: &dyn Progress) -> Result<()> {
        let Self { state, groups } = self;
        for (id, reason) in &state.unread {
            // A check on a state without these would pass, and miss what it is there to find.
            let has_children =
                collections::of_parent(id.resource_type()).any(|it| it.is_established());
            if has_children || groups.contains(id) {
                bail!("{reason}");
            }
            progress.warn(&format!("left out: {reason}"));
        }
        for group in groups {
            let (name, subscription) = (group.name(), group.subscription_id().unwrap_or_default());
            ensure!(
                state.resources.contains_key(group),
                "subscription {subscription} has no resource group '{name}'"
            );
        }
        Ok(())
    }

    /// Without the groups themselves.
    pub fn resources(&self) -> usize {
        self.state.resources.keys().filter(|id| !self.groups.contains(id)).count()
    }

    pub fn policy_assignments(&self) -> usize {
        self.state.policies.documents.keys().filter(|id| id.is_type(POLICY_ASSIGNMENT)).count()
    }
}
