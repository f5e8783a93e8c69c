//! Deleting resources, one by one or many together.

use std::sync::Arc;

use sinew_arm::ResourceId;
use sinew_catalog::errors::{RESOURCE_NOT_FOUND, SUBNET_IN_USE};
use sinew_catalog::kinds::{Hold, Link, Mark};
use sinew_catalog::sources::DEPLOYMENT_MODES;
use sinew_catalog::types::{self, DEPLOYMENT};
use sinew_catalog::{AzureError, Evidence, Fact};
use sinew_source::Pointer;

use crate::locks::Access;
use crate::presence::not_found;
use crate::store::Record;
use crate::write::{Surroundings, check_deletion};
use crate::{
    Change, ChangeKind, Cloud, Departure, Effects, Problem, ProblemKind, Removal, Request,
    Response, describe, describe_owner,
};

impl Cloud {
    /// Deletes a resource and everything beneath it. Deleting what is absent mostly succeeds.
    pub fn delete(&mut self, request: Request<'_>) -> Response {
        let (id, mut effects) = (request.id, Effects::default());
        self.refresh_policies();
        match self.store.get(id) {
            Some(record) => {
                check_deletion(&Surroundings::of_stored(&self.store, record), &mut effects)
            }
            None => effects.problems.extend(self.nothing_to_delete(id)),
        }
        self.remove(id, effects)
    }

    /// The deletion of a child goes to its provider, unless Resource Manager tracks the child.
    fn nothing_to_delete(&self, id: &ResourceId) -> Option<Problem> {
        let own = types::marked(id.resource_type(), &Mark::OrphanDeletion);
        let needed = [
            (Some(id.top_level()), Some(RESOURCE_NOT_FOUND).filter(|_| !is_tracked(id))),
            (id.parent(), own.and_then(AzureError::of)),
        ];
        let mut needed = needed.into_iter().filter_map(|(other, error)| other.zip(error));
        let (missing, error) = needed.find(|(other, _)| self.lacks(other))?;
        Some(not_found(id, missing, Pointer::root(), Some(error)))
    }

    fn remove(&mut self, id: &ResourceId, mut effects: Effects) -> Response {
        effects.problems.extend(self.check_locks(id, Access::Delete));
        effects.problems.extend(self.check_deny_settings(id, Access::Delete));
        self.guard_deletion(id, &mut effects);
        let removed = self.store.remove(id);
        if let Some((held, holder, link)) = self.first_held(&removed) {
            let summary = format!("{} is in use by {}", describe(held), describe_owner(&holder.id));
            let problem =
                Problem::new(ProblemKind::InUse, held, Pointer::root(), link.evidence(), summary);
            effects.problems.push(held_by(problem, holder, link));
        }
        effects.changes.extend(removed.iter().map(|record| deletion(record)));
        self.conclude(&mut effects);
        Response { effects, ..Response::default() }
    }

    /// Complete mode: deletes the group's top-level resources and tracked children that
    /// `is_listed` denies. Other children stay, and nothing is deleted in a locked group.
    pub fn sweep(
        &mut self,
        group: &ResourceId,
        is_listed: &dyn Fn(&ResourceId) -> bool,
    ) -> Effects {
        if self.lock_on(group, Access::Delete).is_some() {
            return Effects::default();
        }
        let is_unlisted =
            |record: &&Arc<Record>| is_sweepable(&record.id, group) && !is_listed(&record.id);
        let unlisted = self.store.within(group).filter(is_unlisted).cloned().collect();
        self.remove_all(unlisted, &|record| {
            let tracked = types::marked(record.id.resource_type(), &Mark::Tracked);
            let name = describe(&record.id);
            let summary = format!("Complete mode deletes {name}, which the template does not list");
            swept(record, None, tracked.map_or(DEPLOYMENT_MODES, Fact::evidence), summary)
        })
    }

    /// Deletes records in an order that providers take. `left` is in the order of their ids.
    /// Each gets the problem that `removal` makes, which takes on any refusal.
    pub(crate) fn remove_all(
        &mut self,
        mut left: Vec<Arc<Record>>,
        removal: &dyn Fn(&Record) -> Problem,
    ) -> Effects {
        let mut effects = Effects::default();
        // A child goes with its parent.
        left.dedup_by(|child, parent| parent.id.contains(&child.id));
        // A holder's deletion frees what it held, so go round until nothing more goes.
        loop {
            let (mut refusals, before) = (Vec::new(), left.len());
            left.retain(|record| {
                let Response { effects: own, .. } = self.remove(&record.id, Effects::default());
                let Some(refusal) = own.refusal() else {
                    effects.problems.push(removal(record));
                    effects.changes.extend(own.changes);
                    effects.gaps.extend(own.gaps);
                    return false;
                };
                refusals.push(refusal.clone().of_kind(removal(record).kind));
                true
            });
            if left.len() == before {
                effects.problems.extend(refusals);
                return effects;
            }
        }
    }

    /// Among records just removed, one that something still stored holds.
    pub(crate) fn first_held<'a>(
        &'a self,
        removed: &'a [Arc<Record>],
    ) -> Option<(&'a ResourceId, &'a Record, &'static Fact<Link>)> {
        let holds = removed.iter().flat_map(|record| {
            let holders = self.store.holders(&record.id);
            holders.map(|(holder, link)| (&record.id, &**holder, link))
        });
        holds
            .filter(|(_, _, link)| link.blocks_deletion())
            .min_by_key(|(_, _, link)| !link.evidence().is_firm())
    }

    /// Keeps what a request did, or undoes all of it if anything refused.
    pub(crate) fn conclude(&mut self, effects: &mut Effects) {
        if effects.refusal().is_some() {
            effects.changes.clear();
            self.store.roll_back();
        } else {
            self.store.commit();
        }
    }
}

/// Whether Complete mode in `group` deletes it in its own right, unless the template lists it.
pub fn is_sweepable(id: &ResourceId, group: &ResourceId) -> bool {
    id.top_level().container().as_ref() == Some(group) && !id.is_type(DEPLOYMENT) && is_tracked(id)
}

/// Whether it stands by itself in Complete mode, rather than going only with its parent.
pub fn is_tracked(id: &ResourceId) -> bool {
    id.parent().is_none()
        || types::marked(id.resource_type(), &Mark::Tracked).is_some()
            && !types::is_undeletable(id.resource_type(), id.name())
}

/// Makes a problem about `held` the refusal that its holder causes.
pub(crate) fn held_by(problem: Problem, holder: &Record, link: &'static Fact<Link>) -> Problem {
    let mut problem = problem.with_other(Some(holder.party()));
    if let Hold::Service { name: Some(name), .. } = &link.hold {
        let service_link = problem.resource.child("serviceAssociationLinks", name);
        problem = problem.naming_other(service_link);
    }
    problem.error = if link.occupies_subnet() { Some(SUBNET_IN_USE) } else { AzureError::of(link) };
    problem.refuses = link.evidence().is_firm();
    if !problem.refuses {
        problem.evidence = link.evidence();
    }
    problem
}

pub(crate) fn deletion(record: &Record) -> Change {
    Change { id: record.id.clone(), kind: ChangeKind::Deleted, inline: None }
}

/// The deletion of a resource that a template does not list.
pub(crate) fn swept(
    record: &Record,
    by_stack: Option<Departure>,
    evidence: Evidence,
    summary: String,
) -> Problem {
    let removal = Removal {
        removed: record.party(),
        name: describe(&record.id),
        collection: None,
        is_listed: false,
        added_by: None,
        by_stack,
    };
    Problem::new(ProblemKind::Removed(removal), &record.id, Pointer::root(), evidence, summary)
}
