//! Resource providers, and their registration.

use std::collections::{BTreeMap, BTreeSet};

use sinew_arm::{Object, ResourceId, Value, object};
use sinew_catalog::kinds::Offer;
use sinew_catalog::{namespaces, regions};

use super::Api;
use crate::call::Call;
use crate::reply::{Answer, Refusal, Reply, codes, objects};

/// The types that have been written, by their names in lower case. The server accepts any type at
/// any API version, and clients must then find it in its provider.
#[derive(Default)]
pub(super) struct TypesSeen(BTreeMap<String, TypeSeen>);

struct TypeSeen {
    namespace: String,
    name: String,
    versions: BTreeSet<String>,
}

impl Api {
    pub(crate) fn note_types<'a>(&mut self, ids: impl IntoIterator<Item = &'a ResourceId>) {
        for id in ids {
            let version = self.cloud.api_version(id).filter(|version| !version.is_empty());
            let (Some(version), Some((namespace, name))) =
                (version, id.resource_type().split_once('/'))
            else {
                continue;
            };
            let new = || TypeSeen {
                namespace: namespace.into(),
                name: name.into(),
                versions: BTreeSet::new(),
            };
            let seen = self.types.0.entry(id.resource_type().to_lowercase()).or_insert_with(new);
            seen.versions.insert(version.to_owned());
        }
    }

    pub(super) fn providers(&self, scope: &ResourceId) -> Reply {
        Reply::list(self.namespaces().values().map(|namespace| self.provider(scope, namespace)))
    }

    pub(super) fn get_provider(&self, scope: &ResourceId, namespace: &str) -> Reply {
        let spelt = self.namespaces().remove(&namespace.to_lowercase());
        Reply::ok(self.provider(scope, spelt.as_deref().unwrap_or(namespace)))
    }

    /// Writes succeed at once, as they may in Azure while it still says `Registering`.
    pub(super) fn register(
        &mut self,
        call: &Call,
        subscription: &ResourceId,
        namespace: &str,
    ) -> Reply {
        if !self.cloud.registrations.is_registered(subscription.name(), namespace) {
            self.cloud.registrations.set(subscription.name(), namespace, true);
            let subject = registration(subscription, namespace);
            self.operations.begin(call.faults.slow, subject.as_ref(), Reply::empty(200));
        }
        self.get_provider(subscription, namespace)
    }

    pub(super) fn unregister(&mut self, subscription: &ResourceId, namespace: &str) -> Answer {
        let is_its = |id: &&ResourceId| id.namespace().eq_ignore_ascii_case(namespace);
        if let Some(id) = self.cloud.ids_within(subscription).find(is_its) {
            let message = format!(
                "{namespace} cannot be unregistered while it has resources, such as '{id}'."
            );
            return Err(Refusal::new(codes::CONFLICT, message));
        }
        self.cloud.registrations.set(subscription.name(), namespace, false);
        Ok(self.get_provider(subscription, namespace))
    }

    /// By their names in lower case. Terraform compares the spelling, so the catalog's wins.
    fn namespaces(&self) -> BTreeMap<String, String> {
        let changed =
            self.cloud.registrations.changes().map(|(_, namespace, _)| namespace.to_owned());
        let seen = self.types.0.values().map(|seen| seen.namespace.clone());
        changed
            .chain(seen)
            .chain(sinew_catalog::having::<Offer>().map(|it| it.name.to_string()))
            .chain(namespaces::all())
            .map(|name| (name.to_lowercase(), name))
            .collect()
    }

    fn provider(&self, scope: &ResourceId, namespace: &str) -> Object {
        let provider =
            object! { "namespace" => namespace, "resourceTypes" => self.types_of(namespace) };
        if scope.subscription_id().is_none() {
            return provider;
        }
        provider
            .with("id", format!("{scope}/providers/{namespace}"))
            .with("registrationState", self.registration_state(scope, namespace))
    }

    /// Those that Azure is known to offer, and any others that have been written.
    fn types_of(&self, namespace: &str) -> Value {
        let mut all = BTreeMap::new();
        let entry = |name: &str, versions: Value, locations: Value| {
            object! { "resourceType" => name, "apiVersions" => versions, "locations" => locations }
        };
        for offer in sinew_catalog::of(namespace).rows::<Offer>() {
            let versions: Value =
                offer.api_versions.split_terminator(',').map(Value::from).collect();
            let spelt_out = |region| Value::from(regions::spelt_out(region).unwrap_or(region));
            let locations: Value = offer.regions.split_terminator(',').map(spelt_out).collect();
            let of_type = |name: &String| {
                (name.to_lowercase(), entry(name, versions.clone(), locations.clone()))
            };
            all.extend(offer.names.iter().map(of_type));
        }
        for seen in self.types.0.values().filter(|it| it.namespace.eq_ignore_ascii_case(namespace))
        {
            let newest_first = seen.versions.iter().rev().map(|it| Value::from(it.as_str()));
            let unlisted = || entry(&seen.name, newest_first.collect(), Vec::new().into());
            all.entry(seen.name.to_lowercase()).or_insert_with(unlisted);
        }
        objects(all.into_values())
    }

    fn registration_state(&self, subscription: &ResourceId, namespace: &str) -> &'static str {
        let registrations = &self.cloud.registrations;
        if registrations.is_registered(subscription.name(), namespace) {
            let is_busy = registration(subscription, namespace)
                .is_some_and(|it| self.operations.is_busy(&it));
            return if is_busy { "Registering" } else { "Registered" };
        }
        let was_set = registrations.changes().any(|(id, name, _)| {
            id.eq_ignore_ascii_case(subscription.name()) && name.eq_ignore_ascii_case(namespace)
        });
        if was_set { "Unregistered" } else { "NotRegistered" }
    }
}

/// A name for a registration, by which it can be kept busy.
fn registration(subscription: &ResourceId, namespace: &str) -> Option<ResourceId> {
    subscription.resource("Microsoft.Resources/providers", namespace).ok()
}
