//! Writing a resource. A request is admitted, applied, judged on the state that results and
//! followed up. It is undone if anything refuses it: Azure too validates a whole body before it
//! changes anything.

mod bodies;
mod changes;
mod choices;
mod clashes;
mod conceal;
mod constraints;
mod differences;
mod fill;
mod grants;
mod held;
mod links;
mod members;
mod names;
mod occupancy;
mod patch;
mod removals;
mod resets;
mod services;
mod settled;
mod surroundings;
mod tags;
mod uniqueness;

use std::sync::Arc;

use sinew_arm::{Object, ResourceId, Value};
use sinew_catalog::collections::{self, Form};
use sinew_policy::Admission;
use sinew_source::Pointer;

use crate::locks::{self, Access};
use crate::store::{Listing, Record};
use crate::{
    Author, Change, ChangeKind, Cloud, Effects, FollowUp, NeedKind, Problem, Purpose, Request,
    Response, network, policy, read, stacks,
};
pub(crate) use constraints::{check_call, check_deletion};
pub(crate) use fill::guid;
pub(crate) use held::held_parts;
use members::WritePlan;
pub(crate) use patch::merged;
pub(crate) use surroundings::Surroundings;

/// One record of a write, before and after.
pub(crate) struct Written {
    pub old: Option<Arc<Record>>,
    pub new: Arc<Record>,
    /// Its body before Azure has added anything, with its lists still in it.
    pub sent: Object,
    /// The ids that the new body refers to, with their places in it.
    pub mentions: Vec<(Pointer, ResourceId)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Verb {
    Put,
    Patch,
}

impl Cloud {
    /// Creates or replaces a resource. `body` is what a PUT sends: `location`, `properties`…
    pub fn put(&mut self, request: Request<'_>, body: &Object) -> Response {
        self.write(request, body, Verb::Put)
    }

    fn write(&mut self, request: Request<'_>, sent: &Object, verb: Verb) -> Response {
        let (id, mut effects) = (request.id, Effects::default());
        let admission = self.admit(request, sent, &mut effects);
        let assignment = self.agent.clone().filter(policy::is_policy);
        // What a policy's own template leaves out is not for a rehearsal to take from others' work.
        let edited = assignment
            .as_ref()
            .filter(|_| self.purpose == Purpose::Rehearsal)
            .and_then(|_| self.view(id));
        let admitted = effects.admitted.clone().unwrap_or_else(|| sent.clone());
        let body = &edited.iter().fold(admitted, |body, old| patch::merged(old.clone(), &body));

        let (plan, written) = self.apply(request, body, assignment.as_ref(), &mut effects);
        self.judge_all(&plan, &written, body, verb, &mut effects);
        self.follow_through(&written, &mut effects);
        effects.grantees = grants::grantees(&self.store, id, body);

        if assignment.is_none() {
            self.note_drift(id, body, &admission.changed, &mut effects);
        }
        if request.writer.is_none() {
            effects.problems.iter_mut().for_each(Problem::outside_a_template);
        }
        self.pass_over(&mut effects);
        self.refuse_unmet(id, &mut effects);
        self.conclude(&mut effects);
        if effects.refusal().is_some() {
            return Response { value: Value::Null, effects };
        }
        if let Some((assignment, old)) = assignment.zip(edited) {
            self.note_edits(id, &assignment, &old, sent);
        }
        let follow_up = |policy| FollowUp { policy, id: id.clone() };
        effects.follow_ups = admission.later.into_iter().map(follow_up).collect();
        let mut stored = self.view(id).unwrap_or_else(|| fill::with_identity(id, body));
        self.survey.fill_in(id, &mut stored);
        Response { value: read::open(id, stored).into(), effects }
    }

    /// What Resource Manager decides before a provider sees the request.
    fn admit(&mut self, request: Request<'_>, body: &Object, effects: &mut Effects) -> Admission {
        let id = request.id;
        if request.writer.is_none() {
            self.refresh_policies();
        }
        if let Some(container) = id.container() {
            let at = Pointer::root().key("name");
            effects.needs.push(self.need(container, NeedKind::Container, at));
        }
        effects.problems.extend(self.check_providers(request, body));
        effects.problems.extend(self.check_locks(id, Access::Change));
        effects.problems.extend(self.check_deny_settings(id, Access::Change));
        let admission = self.apply_policies(request, body, effects);
        effects.problems.extend(self.take_lost_race(request.writer));
        admission
    }

    /// Stores the records of a body, and removes the members that it leaves out.
    fn apply(
        &mut self,
        request: Request<'_>,
        body: &Object,
        assignment: Option<&ResourceId>,
        effects: &mut Effects,
    ) -> (WritePlan, Vec<Written>) {
        let mut plan = WritePlan::new(&self.store, request, body);
        if let Some(assignment) = assignment {
            let records = plan.records.iter_mut().chain(&mut plan.entries);
            records.for_each(|record| self.attribute(record, assignment));
        }
        effects.gaps.append(&mut plan.gaps);
        effects.changes.append(&mut plan.entry_changes);
        let removed: Vec<_> =
            plan.unlisted.iter().map(|gone| self.store.remove(&gone.record.id)).collect();
        let written = self.store_all(&mut plan, body, effects);
        for (gone, records) in plan.unlisted.iter().zip(&removed) {
            effects.problems.extend(removals::judge(self, gone, records));
            if gone.collection.form != Form::Entries {
                effects.changes.extend(records.iter().map(|it| crate::delete::deletion(it)));
            }
        }
        (plan, written)
    }

    fn judge_all(
        &self,
        plan: &WritePlan,
        written: &[Written],
        body: &Object,
        verb: Verb,
        effects: &mut Effects,
    ) {
        effects.problems.extend(uniqueness::listed_twice(written));
        for item in written {
            self.judge(item, verb, effects);
        }
        if let Some(record) = &plan.unstored {
            let write =
                Surroundings { sent: Some(body), ..Surroundings::of_stored(&self.store, record) };
            bodies::check(&write, effects);
            constraints::check(&write, verb, effects);
            clashes::lock(&self.store, record, effects);
        }
        if !written.is_empty() {
            links::check_own_parts(self, written, effects);
        }
    }

    /// What the provider does to other resources.
    fn follow_through(&mut self, written: &[Written], effects: &mut Effects) {
        if let Some(main) = written.first() {
            services::act(self, &main.new, effects);
            held::write_through(self, &main.new);
            tags::write_through(self, &main.new);
        }
    }

    pub(crate) fn pass_over(&self, effects: &mut Effects) {
        match self.purpose {
            Purpose::Rehearsal => effects.problems.iter_mut().for_each(Problem::pass_over),
            Purpose::Emulation => effects.problems.retain(|problem| !problem.is_served),
        }
    }

    /// Stores a resource that is known to exist, as Azure shows it, without judging it.
    pub fn seed(&mut self, id: &ResourceId, api_version: &str, body: &Object) {
        self.plant(Request::direct(id, api_version), body);
        if self.purpose == Purpose::Rehearsal {
            self.survey.shown.insert(id.clone(), body.clone());
        }
    }

    /// Stores a resource as the request would, without judging it.
    pub fn plant(&mut self, request: Request<'_>, body: &Object) {
        let mut plan = WritePlan::seeding(&self.store, request, body);
        self.store_all(&mut plan, body, &mut Effects::default());
        self.store.commit();
    }

    /// Entries are stored too, but have nothing to judge and are not returned.
    fn store_all(
        &mut self,
        plan: &mut WritePlan,
        body: &Object,
        effects: &mut Effects,
    ) -> Vec<Written> {
        for mut entry in plan.entries.drain(..) {
            entry.position = self.store.next_position();
            self.store.insert(entry);
        }
        let is_seed = plan.is_seed;
        let store_one = |(index, mut record): (usize, Record)| {
            let old = self.store.get(&record.id).cloned();
            record.position = match (&old, &record.inline) {
                (Some(old), None) => old.position,
                _ => self.store.next_position(),
            };
            let sent = if index == 0 {
                fill::with_identity(&record.id, body)
            } else {
                record.body.clone()
            };
            if self.purpose == Purpose::Emulation {
                conceal::apply(&self.store, &mut record);
            }
            fill::complete(self, &mut record, old.as_deref());
            let mentions = links::resolve(self, &mut record, &sent, effects);
            network::claim(&self.store, &mut record, old.as_deref(), is_seed, effects);
            record.claims.extend(uniqueness::claims(&self.store, &record));
            record.claims.extend(constraints::claims(&self.store, &record));
            record.claims.extend(occupancy::claim(&record));
            if self.purpose == Purpose::Rehearsal {
                record.claims.extend(Vec::from_iter(names::claims(&record)));
            }
            record.claims.extend(grants::claim(&record).or_else(|| locks::claim(&record)));
            record.claims.extend(stacks::claims(&record));

            let kind = match &old {
                Some(old) if old.body == record.body => ChangeKind::Unchanged,
                Some(_) => ChangeKind::Updated,
                None => ChangeKind::Created,
            };
            effects.changes.push(Change {
                id: record.id.clone(),
                kind,
                inline: record.inline.clone(),
            });
            Written { old, new: self.store.insert(record), sent, mentions }
        };
        plan.records.drain(..).enumerate().map(store_one).collect()
    }

    fn judge(&self, item: &Written, verb: Verb, effects: &mut Effects) {
        let stored = Surroundings::of_stored(&self.store, &item.new);
        let write = Surroundings { sent: Some(&item.sent), old: item.old.as_deref(), ..stored };
        clashes::lock(&self.store, &item.new, effects);
        bodies::check(&write, effects);
        constraints::check(&write, verb, effects);
        constraints::check_dependants(&write, effects);
        changes::check(&write, effects);
        resets::check(&write, effects);
        occupancy::check(&write, effects);
        effects.problems.extend(choices::check(&self.store, &item.new));
        effects.problems.extend(uniqueness::check(&self.store, item));
        effects.problems.extend(grants::check(&self.store, item));
        effects.problems.extend(links::check_ids(&write));
        network::check(&self.store, item, effects);
        effects.problems.extend(changes::unverified(&write));
    }
}

fn author(request: Request<'_>) -> Author {
    request.writer.map_or(Author::Outside, Author::Template)
}

/// Whether a parent's stored members of one type are all that it has.
pub(crate) fn knows_all(parent: &Record, child_type: &str) -> bool {
    collections::of_child(child_type).is_some_and(|c| parent.listing(c) == Listing::Exact)
}
