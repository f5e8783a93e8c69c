//! Matches what each operation of the first run needs with the operations that create it.

mod suspicions;

use rustc_hash::{FxHashMap, FxHashSet};
use sinew_arm::ResourceId;
use sinew_catalog::types;
use sinew_cloud::{ChangeKind, Need, NeedKind, Presence};
use sinew_engine::{OperationKind, Outcome};

use crate::history::{Attempt, History, Step};

/// A need that nothing is sure to have met when its user runs.
pub(crate) struct Unmet<'a> {
    pub user: Step<'a>,
    pub need: &'a Need,
    pub supply: Supply<'a>,
}

pub(crate) enum Supply<'a> {
    /// Its creator runs beside the user, or in a later deployment.
    Unordered {
        creator: Step<'a>,
        created: ResourceId,
        is_from_scratch: bool,
    },
    /// Its creator waits for the user.
    TooLate(Step<'a>),
    /// Nothing creates it, but this creates one of its type and name in another group.
    Elsewhere(Step<'a>),
    /// The user names this declaration of it, whose condition is false.
    Skipped(Step<'a>),
    /// Nothing creates this parent, but the user waits for one of its type with nearly its name.
    Mistaken(Step<'a>),
    /// This creates a vault that Azure looks for while it validates the deployment.
    AfterValidation(Step<'a>),
    /// It is created, but without any child of this kind, which the user needs too.
    Childless(&'static str),
    /// It is an identity that is created, but granted nothing before the user uses it for this
    /// purpose. The step grants it something too late.
    Ungranted(&'static str, Option<Step<'a>>),
    Never,
}

pub(crate) fn unmet(history: &History) -> Vec<Unmet<'_>> {
    let supplies = Supplies::new(history);
    let steps = history.of_run(1).flat_map(Attempt::steps);
    let needs = steps.flat_map(|user| {
        let reads =
            user.operation.reads.iter().filter(|read| !read.in_doubt).map(|read| &read.need);
        user.operation.effects.needs.iter().chain(reads).map(move |need| (user, need))
    });
    needs
        .filter_map(|(user, need)| Some(Unmet { user, need, supply: supplies.find(user, need)? }))
        .collect()
}

struct Supplies<'a> {
    /// All the writers of each resource that the first run creates.
    writers: FxHashMap<&'a ResourceId, Vec<Step<'a>>>,
    /// The same by their parents, each with its first writer.
    children: FxHashMap<ResourceId, Vec<(&'a ResourceId, Step<'a>)>>,
    /// Resources that were meant to be written, and whose absence only follows from a failure.
    unwritten: FxHashSet<&'a ResourceId>,
    /// The declarations of resources that lie directly in a group, skipped ones included.
    by_name: FxHashMap<String, Vec<Step<'a>>>,
    /// What is read on the way to its first write, and so was there before.
    amended: FxHashSet<&'a ResourceId>,
    /// What gives each identity a right. Under `None` is what may give one to any.
    grants: FxHashMap<Option<&'a ResourceId>, Vec<Step<'a>>>,
    /// Whether a nested deployment that was not rehearsed may create anything at all.
    has_blind_spot: bool,
}

impl<'a> Supplies<'a> {
    fn new(history: &'a History) -> Self {
        let mut supplies = Self {
            writers: FxHashMap::default(),
            children: FxHashMap::default(),
            unwritten: FxHashSet::default(),
            by_name: FxHashMap::default(),
            amended: FxHashSet::default(),
            grants: FxHashMap::default(),
            has_blind_spot: false,
        };
        let mut readers = FxHashMap::<&ResourceId, Vec<Step<'a>>>::default();
        for step in history.of_run(1).flat_map(Attempt::steps) {
            let operation = step.operation;
            let is_in_group =
                operation.id.container().is_some_and(|c| c.is_type(types::RESOURCE_GROUP));
            if operation.kind == OperationKind::Write && is_in_group {
                supplies.by_name.entry(type_and_name(&operation.id)).or_default().push(step);
            }
            for read in operation.reads.iter().filter(|read| !read.in_doubt) {
                readers.entry(&read.need.id).or_default().push(step);
            }
            for grantee in &operation.effects.grantees {
                supplies.grants.entry(grantee.as_ref()).or_default().push(step);
            }
            for change in &operation.effects.changes {
                match (change.kind, supplies.writers.get_mut(&change.id)) {
                    (kind, Some(writers)) if kind.is_write() => writers.push(step),
                    (ChangeKind::Created, None) => {
                        supplies.writers.insert(&change.id, vec![step]);
                        if let Some(parent) = change.id.parent() {
                            supplies.children.entry(parent).or_default().push((&change.id, step));
                        }
                    }
                    _ => {}
                }
            }
            if matches!(operation.outcome, Outcome::Failed | Outcome::Blocked | Outcome::Unchecked)
            {
                supplies.unwritten.insert(&operation.id);
                supplies.has_blind_spot |= operation.kind == OperationKind::Deployment;
            }
        }
        let is_amended = |(id, writers): &(&&ResourceId, &Vec<Step<'a>>)| {
            let comes_first = |reader: &Step<'a>| {
                let follows =
                    |it: &Step<'a>| reader.is_in_same_attempt(*it) && reader.precedes(*it);
                writers.iter().all(follows)
            };
            readers.get(*id).is_some_and(|readers| readers.iter().any(comes_first))
        };
        supplies.amended = supplies.writers.iter().filter(is_amended).map(|(id, _)| *id).collect();
        supplies
    }

    fn find(&self, user: Step<'a>, need: &Need) -> Option<Supply<'a>> {
        if let Some(creator) = self.late_vault(user, need) {
            return Some(Supply::AfterValidation(creator));
        }
        let is_missing = need.presence >= Presence::Unlikely;
        let lineage = || std::iter::successors(Some(need.id.clone()), ResourceId::container);
        for id in lineage().filter(|id| !types::needs_no_write(id.resource_type(), id.name())) {
            if self.unwritten.contains(&id)
                && id != user.operation.id
                && !id.is_type(types::RESOURCE_GROUP)
            {
                return None;
            }
            let Some(writers) = self.writers.get(&id) else { continue };
            if !is_missing && self.amended.contains(&id) {
                return None;
            }
            let is_self =
                |writer: &Step<'_>| writer.is_in_same_attempt(user) && writer.index == user.index;
            if writers.iter().any(|writer| is_self(writer) || writer.precedes(user)) {
                break;
            }
            let Some(&creator) =
                writers.iter().find(|writer| writer.operation.can_run_with(user.operation))
            else {
                break;
            };
            // A child of something that no template declares may be there already.
            let is_from_scratch = is_missing || self.writers.contains_key(&id.top_level());
            let is_later = user.precedes(creator);
            let is_other_deployment = !user.is_in_same_attempt(creator);
            return match need.kind {
                _ if is_later && !is_other_deployment && is_missing => {
                    Some(Supply::TooLate(creator))
                }
                _ if is_later && !need.is_firm() => None,
                // Reading a resource and then writing it is how one amends what exists.
                NeedKind::Read | NeedKind::Container if is_later && !is_other_deployment => None,
                _ if is_later && !is_from_scratch => None,
                _ if is_later && !is_other_deployment => Some(Supply::TooLate(creator)),
                _ => Some(Supply::Unordered { creator, created: id, is_from_scratch }),
            };
        }
        if let Some(namesake) = self.namesake(user, need) {
            return Some(Supply::Elsewhere(namesake));
        }
        if let Some(skipped) = self.switched_off(user, need) {
            return Some(Supply::Skipped(skipped));
        }
        if let Some(meant) = self.mistaken(user, need) {
            return Some(Supply::Mistaken(meant));
        }
        if let Some(supply) = self.child_of(user, need).or_else(|| self.grant_to(user, need)) {
            return Some(supply);
        }
        let is_missing = is_missing || self.is_misnamed(user, need);
        let is_own_part = matches!(need.kind, NeedKind::OwnPart(_));
        (is_missing && (is_own_part || !self.has_blind_spot)).then_some(Supply::Never)
    }
}

fn type_and_name(id: &ResourceId) -> String {
    format!("{}/{}", id.resource_type(), id.name()).to_lowercase()
}
