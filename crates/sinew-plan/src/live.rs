//! What has been read, looked up by id.

use std::iter::successors;
use std::sync::Arc;

use sinew_arm::{Object, ResourceId, Value, path};
use sinew_catalog::collections::{self, Collection};
use sinew_catalog::kinds::HeldByChild;
use sinew_cloud::answer::{Reading, Trust};
use sinew_cloud::{Cloud, Purpose, Registrations, body};
use sinew_engine::{Operation, Outcome};
use sinew_state::State;
use sinew_types::Schemas;

use crate::dropped::{self, Dropped};
use crate::facts::Facts;
use crate::members::is_empty;

pub(crate) struct Live<'a> {
    pub state: &'a State,
    /// Seeded with it, but with every provider registered.
    pub cloud: Cloud,
    schemas: Option<&'a Schemas>,
}

#[derive(Clone, Copy)]
pub(crate) enum Seen<'a> {
    Present(&'a Object),
    Absent,
    /// It has not been read, or could not be.
    Unknown,
}

impl<'a> Live<'a> {
    pub(crate) fn new(
        state: &'a State,
        tenant: &str,
        schemas: Option<&'a Schemas>,
        now: Option<i64>,
    ) -> Self {
        let mut cloud = Cloud::new(Purpose::Rehearsal, tenant);
        state.seed(&mut cloud);
        cloud.registrations = Registrations::default();
        cloud.govern(&Arc::new(state.policies.with(Vec::new(), Vec::new(), now)));
        Self { state, cloud, schemas }
    }

    pub(crate) fn facts(&self, id: &ResourceId, api_version: &str) -> Facts<'a> {
        Facts::of(id, api_version, self.schemas)
    }

    /// What Azure would show if the body created the resource.
    pub(crate) fn answer_to(&self, id: &ResourceId, body: &Object, trust: Trust) -> Object {
        let others = |id: &ResourceId| self.state.resources.get(id).cloned();
        Reading {
            id,
            body,
            others: &others,
            tenant: self.state.tenant.as_deref().unwrap_or_default(),
            trust,
        }
        .answer()
    }

    /// The child that shows a part of the resource, the part's path, and what it shows.
    pub(crate) fn held_by_child(
        &self,
        id: &ResourceId,
    ) -> Option<(ResourceId, &'static str, &'a Object)> {
        let row = sinew_catalog::of(id.resource_type()).rows::<HeldByChild>().first()?;
        let child = id.child(&row.child.0, &row.child.1);
        let held = self.state.resources.get(&child)?.get("properties")?.as_object()?;
        Some((child, &row.path, held))
    }

    pub(crate) fn dropped_by<'w>(&'w self, write: &'w Operation) -> Vec<Dropped<'w>> {
        // A write that reached the model needs its container, even if it was then refused.
        let was_sent = write.outcome == Outcome::Done || !write.effects.needs.is_empty();
        let (id, version) = (&write.id, write.api_version.as_str());
        match self.see(id) {
            Seen::Present(shown) if was_sent && !is_unshown(id) => {
                let shown = self.with_what_a_child_holds(write, shown.clone());
                dropped::by(id, version, &write.body, &shown, self.facts(id, version))
            }
            _ => Vec::new(),
        }
    }

    /// The child keeps what the write does not speak of, so only the rest is taken from it.
    fn with_what_a_child_holds(&self, write: &Operation, mut shown: Object) -> Object {
        if let Some((child, path, stated)) = holder_of_part(write)
            && let Seen::Present(held) = self.see(&child)
            && let Some(held) = held.get("properties").and_then(Value::as_object)
        {
            let is_stated = |key: &str| match stated.reveal().as_object() {
                Some(stated) => stated.is_vague() || body::value(stated, key).is_some(),
                None => true,
            };
            let part = held.iter().filter(|(key, _)| is_stated(key));
            let part = part.map(|(key, value)| (key.clone(), value.clone()));
            body::set(&mut shown, path, Value::Object(part.collect()));
        }
        shown
    }

    pub(crate) fn see(&self, id: &ResourceId) -> Seen<'a> {
        if let Some(shown) = self.state.resources.get(id).or_else(|| self.as_member(id).next()) {
            return Seen::Present(shown);
        }
        let State { resources, surveyed, .. } = self.state;
        let is_missing = |id: ResourceId| surveyed.contains(&id) && !resources.contains_key(&id);
        let is_unlisted = listed_by(id).is_some_and(|parent| resources.contains_key(&parent));
        let is_absent = successors(Some(id.clone()), ResourceId::container).any(is_missing);
        if is_absent || is_unlisted && !id.has_holes() { Seen::Absent } else { Seen::Unknown }
    }

    /// Several entries can share a key, as two access policies of one principal do.
    fn as_member(&self, id: &ResourceId) -> impl Iterator<Item = &'a Object> {
        let place = collections::of_child(id.resource_type()).zip(id.parent());
        place.into_iter().flat_map(move |(collection, parent)| {
            let is_it = move |member: &&Object| {
                let key = body::string(member, &collection.key).unwrap_or_default();
                key.replace('/', "%2F").eq_ignore_ascii_case(id.name())
            };
            self.members(&parent, collection).iter().filter_map(Value::as_object).filter(is_it)
        })
    }

    fn members(&self, parent: &ResourceId, collection: &Collection) -> &'a [Value] {
        let list =
            self.state.resources.get(parent).and_then(|it| body::value(it, &collection.path));
        list.and_then(Value::as_array).unwrap_or_default()
    }
}

/// The child that a part of the write goes to, with that part's path and value.
pub(crate) fn holder_of_part(write: &Operation) -> Option<(ResourceId, &'static str, Value)> {
    let row = sinew_catalog::of(write.id.resource_type()).rows::<HeldByChild>().first()?;
    let body = Value::from(write.body.clone());
    let stated = path::keys(&row.path).try_fold(&body, |value, key| match value.reveal() {
        Value::Unknown(_) => Some(value),
        known => known.get(key),
    })?;
    let (kind, name) = &row.child;
    (!is_empty(stated)).then(|| (write.id.child(kind, name), &*row.path, stated.clone()))
}

/// Whether it is only a way to write its parent's entries, so that there is nothing to read.
pub(crate) fn is_unshown(id: &ResourceId) -> bool {
    collections::list_writer(id.resource_type(), id.name())
        .is_some_and(|it| it.list.is_none() || it.resource_type.kind() == it.writes)
}

/// The parent that is sure to show it in a list, if it exists.
pub(crate) fn listed_by(id: &ResourceId) -> Option<ResourceId> {
    collections::of_child(id.resource_type())
        .filter(|it| it.is_established())
        .and_then(|_| id.parent())
}
