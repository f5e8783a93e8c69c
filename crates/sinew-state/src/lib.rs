//! What exists in Azure: as `sinew pull` saves it, as `az` prints it, and as a rehearsal or a
//! server starts from it.

mod flattened;
mod policies;
mod query;
mod read;
mod secrets;
mod write;

use std::collections::{BTreeMap, BTreeSet};

use sinew_arm::{Object, ResourceId, Value};
use sinew_cloud::{Cloud, body};

pub use policies::Policies;
pub use query::{Extent, Query};
pub use secrets::mark_secrets;

const VERSION: i64 = 1;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub tenant: Option<String>,
    /// Each as a GET shows it, with the `apiVersion` that it was read at where that is known.
    pub resources: BTreeMap<ResourceId, Object>,
    /// Groups and single ids at which what is not in `resources` does not exist.
    pub surveyed: BTreeSet<ResourceId>,
    /// What Azure named in the list of a group's resources. It is not saved.
    pub listed: BTreeSet<ResourceId>,
    /// What could not be read, and why. Nothing is known of these, not even that they are absent.
    pub unread: BTreeMap<ResourceId, String>,
    /// By subscription and namespace, Azure's `registrationState`.
    pub providers: BTreeMap<String, BTreeMap<String, String>>,
    pub policies: Policies,
}

impl State {
    /// Stores the resources in `cloud`, and tells it which providers are registered.
    pub fn seed(&self, cloud: &mut Cloud) {
        for (id, resource) in &self.resources {
            let mut resource = resource.clone();
            let version = resource.remove("apiVersion").unwrap_or_default();
            cloud.seed(id, version.as_str().unwrap_or_default(), &resource);
        }
        for scope in &self.surveyed {
            cloud.mark_surveyed(scope.clone());
        }
        for (subscription, namespaces) in &self.providers {
            for (namespace, state) in namespaces {
                let is_registered = state.eq_ignore_ascii_case("Registered");
                cloud.registrations.set(subscription, namespace, is_registered);
            }
        }
    }

    /// As [`Self::seed`], after making the resource groups, which az does not print with resources.
    pub fn seed_with_groups(&self, cloud: &mut Cloud) {
        for group in BTreeSet::from_iter(self.resources.keys().filter_map(ResourceId::group)) {
            let location = self.location(&group).unwrap_or("eastus");
            cloud.seed(&group, "", &sinew_arm::object! { "location" => location });
        }
        self.seed(cloud);
    }

    /// Where both have a resource, `later` wins.
    pub fn extend(&mut self, later: Self) {
        self.tenant = later.tenant.or(self.tenant.take());
        self.unread.retain(|id, _| !later.resources.contains_key(id));
        self.resources.extend(later.resources);
        self.surveyed.extend(later.surveyed);
        self.listed.extend(later.listed);
        self.unread.extend(later.unread);
        self.providers.extend(later.providers);
        self.policies.extend(later.policies);
    }

    /// The subscription of all its resources, if they have only one.
    pub fn subscription(&self) -> Option<&str> {
        only(self.resources.keys().filter_map(ResourceId::subscription_id))
    }

    /// The group of all its resources, if they have only one.
    pub fn resource_group(&self) -> Option<&str> {
        only(self.resources.keys().filter_map(ResourceId::resource_group_name))
    }

    /// The region of a group, or else the one that all its resources share.
    pub fn location(&self, group: &ResourceId) -> Option<&str> {
        let regions = self.resources.iter().filter(|(id, _)| group.contains(id));
        let regions = regions.filter_map(|(_, resource)| body::string(resource, "location"));
        let own = self.resources.get(group).and_then(|group| group.get("location"));
        own.and_then(Value::as_str).or_else(|| only(regions.filter(|region| *region != "global")))
    }
}

fn only<'a>(mut names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let first = names.next()?;
    names.all(|name| name.eq_ignore_ascii_case(first)).then_some(first)
}
