//! Conditions that hold between a write's properties, and between it and other resources.

use sinew_arm::path::{self, Found, Trail};
use sinew_arm::{ResourceId, Value};
use sinew_catalog::condition::{Bodies, Subject, View};
use sinew_catalog::kinds::{Constraint, Outcome, Writes};
use sinew_catalog::{Evidence, Fact, Footing};
use sinew_source::Pointer;

use super::names::named;
use super::settled::{Judged, judge_unsettled};
use super::{Surroundings, Verb};
use crate::store::{Claim, Record, Store};
use crate::{Effects, Problem, body, describe};

/// One place at which a constraint is broken.
struct Breach {
    /// In the record's body.
    at: Pointer,
    /// The other resource that the constraint reads.
    other: Option<ResourceId>,
}

pub(super) fn check(write: &Surroundings<'_>, verb: Verb, effects: &mut Effects) {
    thread_local!(static JUDGED: Judged<Constraint> = Judged::default());
    judge_unsettled(&JUDGED, write, |write, fact| {
        // What refuses every second PUT may well take a PATCH.
        if verb == Verb::Patch && fact.forbids_repeating() {
            write.look_around();
            return true;
        }
        !(fact.call.is_empty() && write.is_among(fact.on)) || passes(write, fact, effects)
    });
}

/// A call of a function such as `listKeys` on a stored resource.
pub(crate) fn check_call(called: &Surroundings<'_>, function: &str, effects: &mut Effects) {
    judge(called, effects, |fact| fact.call.iter().any(|it| it.eq_ignore_ascii_case(function)));
}

pub(crate) fn check_deletion(stored: &Surroundings<'_>, effects: &mut Effects) {
    judge(stored, effects, |fact| fact.on == Writes::Delete);
}

fn judge(write: &Surroundings<'_>, effects: &mut Effects, applies: impl Fn(&Constraint) -> bool) {
    for fact in write.record.facts_through::<Constraint>(&write.gates()).filter(|it| applies(it)) {
        passes(write, fact, effects);
    }
}

fn passes(
    write: &Surroundings<'_>,
    fact: &'static Fact<Constraint>,
    effects: &mut Effects,
) -> bool {
    let (record, breaches) = (write.record, breaches(write, fact));
    let passes = breaches.is_empty();
    for Breach { at, other } in breaches {
        let summary = format!("{} {}", describe(&record.id), fact.says);
        let mut problem =
            Problem::of_fact(fact, fact.outcome, &record.id, record.place(&at), summary);
        problem.compares_regions = fact.fields().iter().any(|(_, path)| path == "location");
        let other = other.filter(|other| *other != record.id).and_then(|it| write.store.get(&it));
        effects.problems.push(problem.with_other(other.map(|other| other.party())));
    }
    passes
}

/// Marks each target of a record's constraints, so that a change to it finds the record.
pub(super) fn claims(store: &Store, record: &Record) -> Vec<(ResourceId, Claim)> {
    let stored =
        Surroundings { sent: Some(&record.body), ..Surroundings::of_stored(store, record) };
    let mut claims = Vec::new();
    for fact in
        record.facts_through::<Constraint>(&stored.gates()).filter(|fact| fact.via.is_some())
    {
        each_case(&stored, fact, &mut |_, _, target| {
            claims.extend(target.map(|(_, it)| (it, watcher())))
        });
    }
    claims
}

fn watcher() -> Claim {
    Claim::Text("constraint".to_owned())
}

/// An update that breaks the constraints of its children, or of resources that link to it.
pub(super) fn check_dependants(write: &Surroundings<'_>, effects: &mut Effects) {
    let (store, changed) = (write.store, write.record);
    let Some(old) = write.old.filter(|old| old.body != changed.body) else { return };
    let children =
        store.within(&changed.id).filter(|it| it.id != changed.id && it.inline.is_none());
    for dependant in children.chain(store.claimants(&changed.id, watcher())) {
        let now = Surroundings::of_stored(store, dependant);
        let before = Surroundings { earlier: Some(old), ..now.clone() };
        let is_newly_broken = |fact: &&Fact<Constraint>| {
            fact.on == Writes::All
                && fact.call.is_empty()
                && breaches(&now, fact).len() > breaches(&before, fact).len()
        };
        let Some(fact) = dependant.facts::<Constraint>().find(is_newly_broken) else { continue };
        let (own, theirs) = (describe(&changed.id), describe(&dependant.id));
        let summary = format!("after this change to {own}, {theirs} {}", fact.says);
        let is_changed = |(subject, path): &(Subject, String)| {
            now.id_of(*subject).is_none_or(|id| id == changed.id)
                && body::value(&old.body, path) != body::value(&changed.body, path)
        };
        let at =
            fact.fields().into_iter().find(is_changed).map(|(_, path)| changed.place_of(&path));
        // The evidence is of a write of the dependant. Azure may refuse this one, or break that.
        let evidence = Evidence { footing: Footing::Inferred, ..fact.evidence() };
        let mut problem =
            Problem::of_fact(fact, Outcome::Harmful, &changed.id, at.unwrap_or_default(), summary);
        problem.evidence = evidence;
        effects.problems.push(problem.with_other(Some(dependant.party())));
    }
}

fn breaches(write: &Surroundings<'_>, fact: &Constraint) -> Vec<Breach> {
    let mut found = Vec::new();
    each_case(write, fact, &mut |item_at, item, target| {
        let (via, target) = target.unzip();
        let with_target = Surroundings { target, ..write.clone() };
        let view = View { bodies: &with_target, item };
        if fact.when.holds(view) == Some(true)
            && fact.require.as_ref().is_none_or(|it| it.holds(view) == Some(false))
        {
            let fields = fact.fields();
            let other = fields.iter().find_map(|(subject, _)| with_target.id_of(*subject));
            found.push(Breach { at: place(fact, &item_at.pointer(), via.map(|it| it())), other });
        }
    });
    found
}

/// The place of the item, the item, and the place and id of the target.
type Case<'a> =
    dyn FnMut(&Trail<'_>, Option<&Value>, Option<(&dyn Fn() -> Pointer, ResourceId)>) + 'a;

fn each_case(write: &Surroundings<'_>, fact: &Constraint, judge: &mut Case<'_>) {
    let mut each_target = |item_at: &Trail<'_>, item: Option<&Value>| {
        let Some(via) = &fact.via else { return judge(item_at, item, None) };
        View { bodies: write, item }.walk(via, &mut |trail, found| {
            let Found::Value(value) = found else { return };
            let is_meant = |id: &ResourceId| {
                fact.target.is_empty() || fact.target.contains(id.resource_type())
            };
            let ids = match (fact.target.first(), &fact.by_name, value.as_text()) {
                (Some(of), Some(naming), Some(text)) => {
                    write.look_around();
                    named(write.store, &write.record.id, of, naming, text)
                }
                _ => Vec::from_iter(body::as_id(value).filter(is_meant)),
            };
            let at = || match via.subject {
                Subject::Item => item_at.pointer().join(&trail.pointer()),
                Subject::Own | Subject::Sent => trail.pointer(),
                _ => path::pointer("name"),
            };
            ids.into_iter().for_each(|id| judge(item_at, item, Some((&at, id))));
        });
    };
    let Some(each) = &fact.each else { return each_target(&Trail::Start, None) };
    let Some(written) = write.body(Subject::Own, each) else { return };
    path::walk(&written, each, &mut |trail, found| {
        if let Found::Value(item) = found {
            each_target(trail, Some(item));
        }
    });
}

fn place(fact: &Constraint, item_at: &Pointer, via: Option<Pointer>) -> Pointer {
    let in_write = |(subject, path): (Subject, String)| match subject {
        Subject::Own | Subject::Sent => Some(path::pointer(&path)),
        Subject::Item => Some(item_at.join(&path::pointer(&path))),
        _ => None,
    };
    let chosen = fact.at.iter().map(|at| (at.subject, at.path.to_string()));
    let required = fact.require.iter().flat_map(|require| require.fields());
    let fallback = || match fact.each {
        Some(_) => item_at.clone(),
        None => path::pointer("name"),
    };
    let first = chosen.chain(required).find_map(in_write).or(via);
    first.or_else(|| fact.when.fields().into_iter().find_map(in_write)).unwrap_or_else(fallback)
}
