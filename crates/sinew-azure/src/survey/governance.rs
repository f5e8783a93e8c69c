//! Reading the policies and deployment stacks that govern a group or a subscription.

use std::collections::BTreeSet;

use sinew_arm::{Object, ResourceId};
use sinew_catalog::types::{DEPLOYMENT_STACK, POLICY_ASSIGNMENT, POLICY_EXEMPTION};
use sinew_cloud::{body, stacks};
use sinew_policy::{Document, Kind};
use sinew_state::State;

use super::{Surveyor, unread};
use crate::Result;
use crate::client::Address;

const POLICY_VERSION: &str = "2023-04-01";
const EXEMPTIONS_VERSION: &str = "2022-07-01-preview";

impl Surveyor<'_> {
    /// A list without a filter has those of the scopes above and beneath, too.
    pub(super) fn governance(&self, scope: &ResourceId) -> Result<State> {
        let subscription = ResourceId::subscription(scope.subscription_id().unwrap_or_default());
        let mut found = State::default();
        for (kind, version) in
            [(POLICY_ASSIGNMENT, POLICY_VERSION), (POLICY_EXEMPTION, EXEMPTIONS_VERSION)]
        {
            let list = |scope| {
                self.client.list(Address::new(scope, &format!("/providers/{kind}"), version))
            };
            // A group that has yet to be made will have what its subscription has.
            let listed = match list(scope) {
                Err(error) if error.status() == Some(404) => list(&subscription),
                listed => listed,
            };
            match listed {
                Ok(listed) => {
                    listed.iter().filter_map(document).for_each(|it| found.policies.insert(&it))
                }
                Err(error) => found
                    .extend(unread(&scope.resource(kind, "*").unwrap_or(scope.clone()), error)?),
            }
        }
        // An assignment without its exemptions would deny too much.
        if !found.unread.is_empty() {
            found.policies.documents.clear();
        }
        let above = found.policies.documents.keys().filter_map(ResourceId::container);
        let above = above.filter(ResourceId::is_management_group).collect();
        found.policies.inherited.insert(subscription.name().to_lowercase(), above);

        // Whoever may deploy to a group need not be allowed to see the stacks above it.
        for scope in BTreeSet::from([scope, &subscription]) {
            let rest = format!("/providers/{DEPLOYMENT_STACK}");
            found.resources.extend(self.listed(scope, &rest, stacks::VERSION)?.resources);
        }
        Ok(found)
    }

    /// Adds what governs the other groups of a subscription, if the caller may see that.
    pub fn read_surroundings(&mut self, subscription: &str) -> Result<()> {
        let found = self.governance(&ResourceId::subscription(subscription))?;
        self.state.extend(State { unread: Default::default(), ..found });
        self.read_definitions()
    }

    /// Reads what the enforced assignments assign, and then the members of initiatives.
    pub(super) fn read_definitions(&mut self) -> Result<()> {
        for referrer in [Kind::Assignment, Kind::Initiative] {
            let State { policies, unread, .. } = &self.state;
            let referrers =
                policies.documents().filter(|it| it.kind == referrer && it.is_enforced());
            let mut wanted = BTreeSet::from_iter(referrers.flat_map(|it| it.references()));
            wanted.retain(|id| !policies.documents.contains_key(id) && !unread.contains_key(id));
            let found = self
                .threads
                .install(|| self.all(&Vec::from_iter(wanted), |id| self.definition(id)))?;
            self.state.extend(found);
        }
        Ok(())
    }

    fn definition(&self, id: &ResourceId) -> Result<State> {
        let mut found = State::default();
        match self.client.read(id, POLICY_VERSION) {
            Ok(shown) => shown
                .and_then(|it| Document::of_resource(id, &it))
                .iter()
                .for_each(|it| found.policies.insert(it)),
            Err(error) => return unread(id, error),
        }
        Ok(found)
    }
}

fn document(shown: &Object) -> Option<Document> {
    Document::of_resource(&body::id(shown, "id")?, shown)
}
