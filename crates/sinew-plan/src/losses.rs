//! What the writes of a deployment drop, and nothing in it puts back.

use sinew_arm::{Object, ResourceId, Value, object, path};
use sinew_catalog::collections::{self, Collection, Form};
use sinew_catalog::kinds::Omission;
use sinew_catalog::{Fact, sources, types};
use sinew_check::rules::{CHILD_DELETED, PROPERTY_RESET};
use sinew_check::{Finding, Rule};
use sinew_cloud::{ChangeKind, Problem, ProblemKind, describe, describe_owner};
use sinew_engine::{Deployment, Operation, OperationKind, Order, Outcome, Run, Site};
use sinew_source::{Pointer, Severity};
use sinew_state::Query;

use crate::carry::{self, Reason};
use crate::dropped::{Dropped, Step, counterpart};
use crate::live::Live;
use crate::members::{self, reference};
use crate::queries::is_write;
use crate::secrets::holds_secret;
use crate::varying;

#[derive(Clone)]
pub struct Loss {
    /// The child; for anything without an id of its own, the resource that has it.
    pub resource: ResourceId,
    /// How a sentence names it: `subnet 'team'`.
    pub name: String,
    /// What the write that causes it is sent to.
    pub written: ResourceId,
    pub(crate) declaration: Site,
    /// The write's body. What differs from run to run is unknown in it.
    pub(crate) sent: Value,
    /// The list or the property, in that body.
    pub(crate) place: Pointer,
    /// How many steps of `place` lead to the resource whose property it is.
    pub(crate) depth: usize,
    /// The members to add to the list, as an array, or the value that the property must have.
    pub(crate) missing: Value,
    /// Why it cannot be sent again, if it cannot.
    pub(crate) obstacle: Option<Reason>,
    collection: Option<&'static Collection>,
    is_child: bool,
    pub(crate) api_version: String,
    /// The model's report, where it knows what Azure does.
    problem: Option<Problem>,
}

pub(crate) fn find(deployment: &Deployment, live: &Live<'_>, run: Run) -> Vec<Loss> {
    let trace = sinew_engine::survey(&mut live.cloud.clone(), deployment, run).admitted();
    let (order, mut losses) = (Order::new(&trace.operations), Vec::new());
    let again = std::cell::LazyCell::new(|| {
        let (mut cloud, run) = varying::shifted(&live.cloud, run);
        sinew_engine::survey(&mut cloud, deployment, run).admitted()
    });
    for (at, write) in trace.operations.iter().enumerate().filter(|(_, it)| is_write(it)) {
        let dropped = live.dropped_by(write).into_iter().filter(|it| it.opacity.is_none());
        // Only a write that is sure to come later can put back what this one drops.
        let later = (at + 1..trace.operations.len()).filter(|it| order.precedes(at, *it));
        let (put_back, lasting): (Vec<_>, Vec<_>) = dropped
            .partition(|it| later.clone().any(|at| puts_back(&trace.operations[at], write, it)));
        if lasting.is_empty() {
            continue;
        }
        let other = again.operations.get(at).map(|it| it.body.clone()).unwrap_or_default();
        let sent = varying::blurred(&write.body.clone().into(), &other.into());
        let first = losses.len();
        losses.extend(lasting.iter().map(|it| Loss::new(write, &sent, it)));
        accompany(&mut losses[first..], &put_back);
    }
    losses
}

/// Azure may keep a list that a write leaves out. Once it is given in order to keep one member,
/// it must also have those that the deployment writes later, or they would go for a while.
fn accompany(losses: &mut [Loss], put_back: &[Dropped<'_>]) {
    for dropped in put_back.iter().filter(|it| it.slot.is_member) {
        let makes_the_list = |loss: &&mut Loss| {
            loss.place == dropped.slot.at && loss.stated().is_null() && !loss.is_certain()
        };
        if let Some(loss) = losses.iter_mut().find(makes_the_list)
            && let Value::Array(members) = &mut loss.missing
        {
            members.push(carry::writable(&dropped.slot));
            loss.obstacle = loss.obstacle.take().or_else(|| carry::obstacle(&dropped.slot));
        }
    }
}

fn puts_back(later: &Operation, write: &Operation, dropped: &Dropped<'_>) -> bool {
    let is_sure = later.kind == OperationKind::Write
        && matches!(later.outcome, Outcome::Done | Outcome::Failed)
        && later.guards.iter().all(|guard| write.guards.contains(guard));
    // A member of a list that is not modelled can still be a resource of its own.
    let is_the_member = || {
        matches!(dropped.route.last(), Some(Step::Member(..)))
            && later.id.parent().as_ref() == Some(&dropped.owner)
            && reference(dropped.value.at("id")).as_ref() == Some(&later.id)
    };
    is_sure
        && (is_the_member()
            || body_for(later, &dropped.owner).is_some_and(|body| dropped.is_stated_in(&body)))
}

/// What a write says of a resource: as its own body, in its parent's, or by adding to its entries.
fn body_for(write: &Operation, id: &ResourceId) -> Option<Value> {
    let amends =
        |it: &sinew_cloud::Change| matches!(it.kind, ChangeKind::Amended(_)) && it.id == *id;
    if write.id == *id || write.effects.changes.iter().any(amends) {
        return Some(write.body.clone().into());
    }
    let collection = collections::of_child(id.resource_type()).filter(|_| write.id.contains(id))?;
    let parent = body_for(write, &id.parent()?)?;
    let list = path::keys(&collection.path).try_fold(&parent, |it, key| it.reveal().get(key))?;
    counterpart(&object! { collection.key.as_str() => id.name() }.into(), list).cloned()
}

/// The model's report of the same loss.
fn problem_of<'t>(write: &'t Operation, dropped: &Dropped<'_>) -> Option<&'t Problem> {
    write.effects.problems.iter().find(|problem| match &problem.kind {
        ProblemKind::Removed(removal) if removal.collection == dropped.collection => {
            let is_entry = || {
                let key = dropped.collection.and_then(|it| dropped.value.at(&it.key).as_str());
                key.is_some_and(|key| key.eq_ignore_ascii_case(removal.removed.id.name()))
            };
            removal.removed.id == dropped.owner || !dropped.route.is_empty() && is_entry()
        }
        ProblemKind::Reset(reset) => {
            problem.resource == dropped.owner
                && omission_of(dropped).is_some_and(|it| it.key() == reset.property)
        }
        _ => false,
    })
}

/// The catalog's row on what Azure does when a request omits this property.
fn omission_of(dropped: &Dropped<'_>) -> Option<&'static Fact<Omission>> {
    let steps = dropped.route.iter().map(|step| match step {
        Step::Key(key) => format!(".{key}"),
        Step::Member(..) => "[*]".to_owned(),
    });
    let path = steps.collect::<String>();
    let mut rows = sinew_catalog::of(dropped.owner.resource_type()).rows::<Omission>().iter();
    let path = path.strip_prefix('.')?;
    rows.find(|row| path::after(&row.path, path).is_some())
}

/// Beside a secret, a member that is known only by its value is not named: that could be the
/// secret's earlier value.
fn name_of(dropped: &Dropped<'_>, sent: &Object) -> String {
    if dropped.route.is_empty() {
        return describe(&dropped.owner);
    }
    let is_telling = |key: &&String| {
        !key.eq_ignore_ascii_case("id") && reference(&key.as_str().into()).is_none()
    };
    let mut keys = dropped.route.iter().rev().filter_map(|step| match step {
        Step::Key(key) => Some(key),
        Step::Member(..) => None,
    });
    let noun =
        omission_of(dropped).map(|row| row.noun.as_str()).map(str::to_owned).unwrap_or_else(|| {
            let noun = types::noun(keys.find(is_telling).map_or("", String::as_str));
            let noun = noun.strip_suffix(" id").unwrap_or(&noun);
            noun.strip_suffix("xe").map_or(noun.to_owned(), |stem| format!("{stem}x"))
        });
    let value = &dropped.value;
    let is_named = value.as_object().is_some() || reference(value).is_some();
    let may_show = !sent.values().any(holds_secret);
    let longest = || {
        let texts = value.as_object()?.values().filter_map(Value::as_str);
        texts.max_by_key(|text| text.len()).map(str::to_owned)
    };
    let label = members::label(value).filter(|_| is_named || may_show);
    match (label.or_else(|| longest().filter(|_| may_show)), dropped.route.last()) {
        (Some(label), _) => format!("{noun} '{label}'"),
        (None, Some(Step::Member(index, _))) => format!("{noun} number {}", index + 1),
        (None, _) => noun,
    }
}

impl Loss {
    fn new(write: &Operation, sent: &Value, dropped: &Dropped<'_>) -> Self {
        let (slot, value) = (&dropped.slot, carry::writable(&dropped.slot));
        let obstacle = carry::obstacle(slot).or_else(|| carry::clash(sent, slot));
        Self {
            resource: dropped.owner.clone(),
            name: name_of(dropped, &write.body),
            written: write.id.clone(),
            declaration: write.site.clone(),
            sent: sent.clone(),
            place: slot.at.clone(),
            depth: slot.depth,
            missing: if slot.is_member { vec![value].into() } else { value },
            obstacle,
            collection: dropped.collection,
            is_child: dropped.route.is_empty(),
            api_version: write.api_version.to_string(),
            problem: problem_of(write, dropped).cloned(),
        }
    }

    /// What the write has in its place.
    pub(crate) fn stated(&self) -> Value {
        self.sent.pointed_at(&self.place).cloned().unwrap_or_default()
    }

    pub fn site(&self) -> Site {
        self.declaration.join(&self.place)
    }

    /// Whether it is a child with an id of its own.
    pub fn is_child(&self) -> bool {
        self.is_child
    }

    /// Whether Azure is known to take it away, rather than not known to keep it.
    pub fn is_certain(&self) -> bool {
        self.problem.is_some()
    }

    pub(crate) fn can_be_deleted_alone(&self) -> bool {
        self.is_child && self.collection.is_some_and(|it| it.form == Form::Resources)
    }

    pub(crate) fn query(&self) -> Query {
        Query { api_version: Some(self.api_version.clone()), ..Query::of(self.resource.clone()) }
    }

    pub(crate) fn rule(&self) -> &'static Rule {
        if self.collection.is_some() { &CHILD_DELETED } else { &PROPERTY_RESET }
    }

    pub(crate) fn undecided(&self) -> Finding {
        let keep = "pass --keep-unlisted to keep it as it is in Azure";
        self.finding(&match (&self.obstacle, self.is_refused()) {
            (None, true) => format!("list it here, or {keep}"),
            (None, false) => format!("list it here, or {keep}, or --prune to remove it"),
            (Some(_), true) => "list it here".to_owned(),
            (Some(_), false) => "list it here, or pass --prune to remove it".to_owned(),
        })
    }

    pub(crate) fn unkept(&self, reason: &str) -> Finding {
        self.finding(&format!("list it here; --keep-unlisted cannot keep it, because {reason}"))
    }

    /// What stands in the way of pruning it, if anything does.
    pub(crate) fn refusal(&self) -> Option<Finding> {
        self.is_refused().then(|| self.finding("free it first, or pass --keep-unlisted instead"))
    }

    fn is_refused(&self) -> bool {
        self.problem.as_ref().is_some_and(|it| it.refuses)
    }

    fn finding(&self, help: &str) -> Finding {
        let name = &self.name;
        let (holder, deed) = match (self.collection.is_some(), self.is_certain()) {
            (true, true) => (&self.written, "deletes"),
            (true, false) => (&self.written, "may delete"),
            (false, true) => (&self.resource, "takes away its"),
            (false, false) => (&self.resource, "may take away its"),
        };
        let message = format!("writing {} {deed} {name}", describe(holder));
        let mut finding = Finding::new(self.rule(), Severity::Error, self.site().locate(), message);
        finding.resource = Some(self.resource.clone());
        finding.run = Some(1);
        finding.label = Some(format!("{name} exists in Azure, and is not listed here"));
        finding.help = Some(help.to_owned());
        let Some(problem) = &self.problem else {
            finding.evidence = Some(sources::DEPLOYMENT_MODES);
            finding.answer = Some("nothing on record says that Azure keeps it".to_owned());
            return finding;
        };
        finding.error = problem.error;
        finding.evidence = Some(problem.evidence);
        if problem.refuses || problem.error.is_some() {
            let holder = problem
                .other
                .as_ref()
                .map(|it| format!("{} depends on it", describe_owner(&it.id)));
            finding.predict_refusal(problem.refuses, holder);
        }
        finding
    }
}
