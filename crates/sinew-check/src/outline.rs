//! A deployment's two runs side by side, as rows of a graph, for people to look at.

use rustc_hash::FxHashMap;
use sinew_arm::ResourceId;
use sinew_catalog::collections::{self, Form};
use sinew_cloud::{Change, ChangeKind, ProblemKind};
use sinew_engine::{OperationKind, Outcome, races};
use sinew_source::Location;

use crate::history::Step;
use crate::{Attempt, Report};

pub struct Outline {
    /// Each module is followed by what is in it, and each resource by its inline children.
    pub rows: Vec<Row>,
    /// Pairs of rows that nothing orders and that Azure cannot take at once.
    pub races: Vec<(usize, usize)>,
}

pub struct Row {
    pub id: ResourceId,
    pub kind: RowKind,
    /// How many modules and parents it is inside.
    pub depth: usize,
    /// The length of the longest chain of writes that it waits for.
    pub stage: usize,
    /// The rows that it directly waits for, or else the module that it starts with.
    pub after: Vec<usize>,
    pub location: Location,
    pub fates: [Fate; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowKind {
    Resource,
    Module,
    /// Written or deleted by the row above it that is no member.
    Member,
}

/// What one run does to a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Untouched,
    Created,
    Unchanged,
    Changed,
    Deleted,
    Refused,
    /// A module ran to its end.
    Done,
    /// Something in a module, or in the template's expressions, went wrong.
    Failed,
    NotStarted,
    Unchecked,
}

impl Fate {
    /// Empty for a resource that the run leaves alone.
    pub fn word(self) -> &'static str {
        match self {
            Self::Untouched => "",
            Self::Created => "created",
            Self::Unchanged => "unchanged",
            Self::Changed => "changed",
            Self::Deleted => "deleted",
            Self::Refused => "refused",
            Self::Done => "done",
            Self::Failed => "failed",
            Self::NotStarted => "not started",
            Self::Unchecked => "unchecked",
        }
    }
}

impl Report {
    pub fn outlines(&self) -> Vec<Outline> {
        let of_run = |run| self.attempts.iter().filter(move |attempt| attempt.run == run);
        of_run(1)
            .zip(of_run(2))
            .map(|(first, second)| Builder::new(first, second).build())
            .filter(|outline| !outline.rows.is_empty())
            .collect()
    }
}

struct Builder<'a> {
    first: &'a Attempt,
    /// The second run's step for each of the first's.
    repeats: Vec<Option<Step<'a>>>,
    inside: FxHashMap<Option<usize>, Vec<Step<'a>>>,
    /// For each step: the rows that stand for it, and the stage at which it is over.
    placed: FxHashMap<usize, (Vec<usize>, usize)>,
    rows: Vec<Row>,
}

impl<'a> Builder<'a> {
    fn new(first: &'a Attempt, second: &'a Attempt) -> Self {
        let mut later = FxHashMap::<_, Vec<_>>::default();
        for step in second.steps().collect::<Vec<_>>().into_iter().rev() {
            later.entry(&step.site().pointer).or_default().push(step);
        }
        let repeats =
            first.steps().map(|step| later.get_mut(&step.site().pointer)?.pop()).collect();
        let mut inside = FxHashMap::<_, Vec<_>>::default();
        for step in first.steps() {
            inside.entry(step.operation.parent).or_default().push(step);
        }
        Self { first, repeats, inside, placed: FxHashMap::default(), rows: Vec::new() }
    }

    fn build(mut self) -> Outline {
        self.place_all(None, 0, 0);
        let pairs = races(&self.first.trace.operations, &self.first.order)
            .into_iter()
            .flat_map(|race| race.pairs);
        let row = |index| self.placed.get(&index)?.0.first().copied();
        let mut races: Vec<_> =
            pairs.filter_map(|(a, b)| Some((row(a)?.min(row(b)?), row(a)?.max(row(b)?)))).collect();
        races.sort_unstable();
        races.dedup();
        Outline { rows: self.rows, races }
    }

    /// Places the steps of one template, and returns the stage at which the last is over.
    fn place_all(&mut self, module: Option<usize>, depth: usize, start: usize) -> usize {
        let steps = self.inside.remove(&module).unwrap_or_default();
        steps.into_iter().map(|step| self.place(step, depth, start)).max().unwrap_or(start)
    }

    fn place(&mut self, step: Step<'a>, depth: usize, start: usize) -> usize {
        let operation = step.operation;
        let stage = operation
            .after
            .iter()
            .filter_map(|before| Some(self.placed.get(before)?.1))
            .max()
            .unwrap_or(start);
        let mut after = self.direct_rows(step);
        let kind = match operation.kind {
            OperationKind::Deployment => RowKind::Module,
            _ => RowKind::Resource,
        };
        let has_row = matches!(
            operation.kind,
            OperationKind::Write | OperationKind::Deployment | OperationKind::Sweep
        );
        if !has_row || operation.outcome == Outcome::Skipped {
            self.placed.insert(step.index, (after, stage));
            return stage;
        }
        if after.is_empty() {
            after.extend(
                operation.parent.and_then(|module| self.placed.get(&module)?.0.first().copied()),
            );
        }
        let runs = [Some(step), self.repeats[step.index]];
        let location = step.site().locate().location;
        let fates = runs.map(|run| run.map_or(Fate::NotStarted, own_fate));
        let row = self.rows.len();
        self.rows.push(Row {
            id: operation.id.clone(),
            kind,
            depth,
            stage,
            after,
            location: location.clone(),
            fates,
        });
        self.placed.insert(step.index, (vec![row], stage + 1));
        for (id, fates) in members(runs) {
            let (kind, location) = (RowKind::Member, location.clone());
            self.rows.push(Row {
                id,
                kind,
                depth: depth + 1,
                stage,
                after: Vec::new(),
                location,
                fates,
            });
        }
        let end = self.place_all(Some(step.index), depth + 1, stage + 1);
        self.placed.insert(step.index, (vec![row], end));
        end
    }

    /// Leaves out what it also waits for through something else.
    fn direct_rows(&self, step: Step<'_>) -> Vec<usize> {
        let after = &step.operation.after;
        let is_direct = |before: &&usize| {
            !after.iter().any(|&other| self.first.order.precedes(**before, other))
        };
        let mut rows: Vec<_> = after
            .iter()
            .filter(is_direct)
            .filter_map(|before| self.placed.get(before))
            .flat_map(|(rows, _)| rows)
            .copied()
            .collect();
        rows.sort_unstable();
        rows.dedup();
        rows
    }
}

fn own_fate(step: Step<'_>) -> Fate {
    let operation = step.operation;
    match operation.outcome {
        Outcome::Failed if operation.effects.refusal().is_some() => Fate::Refused,
        Outcome::Failed => Fate::Failed,
        Outcome::Blocked => Fate::NotStarted,
        Outcome::Unchecked => Fate::Unchecked,
        Outcome::Skipped | Outcome::LeftAlone => Fate::Untouched,
        Outcome::Done if operation.kind != OperationKind::Write => Fate::Done,
        Outcome::Done => {
            let mut changes = operation.effects.changes.iter();
            changes
                .find(|change| change.id == operation.id && change.kind.is_write())
                .map_or(Fate::Done, fate)
        }
    }
}

fn fate(change: &Change) -> Fate {
    match change.kind {
        ChangeKind::Created => Fate::Created,
        ChangeKind::Deleted => Fate::Deleted,
        ChangeKind::Unchanged => Fate::Unchanged,
        _ => Fate::Changed,
    }
}

/// The children that a step's runs write, delete or fail to delete. Mere parts are left out.
fn members(runs: [Option<Step<'_>>; 2]) -> Vec<(ResourceId, [Fate; 2])> {
    let mut members = Vec::new();
    let mut places = FxHashMap::default();
    for (run, step) in runs.into_iter().enumerate().filter_map(|(run, step)| Some((run, step?))) {
        let effects = &step.operation.effects;
        let is_child = |id: &ResourceId| {
            collections::of_child(id.resource_type())
                .is_some_and(|list| list.form == Form::Resources)
        };
        let is_shown = |change: &&Change| {
            change.kind == ChangeKind::Deleted || (change.kind.is_write() && is_child(&change.id))
        };
        let changed =
            effects.changes.iter().filter(is_shown).map(|change| (&change.id, fate(change)));
        let refusals = effects
            .problems
            .iter()
            .filter(|problem| problem.refuses && matches!(problem.kind, ProblemKind::Removed(_)));
        for (id, fate) in changed.chain(refusals.map(|problem| (&problem.resource, Fate::Refused)))
        {
            if *id != step.operation.id {
                let place = *places.entry(id).or_insert_with(|| {
                    members.push((id.clone(), [Fate::Untouched; 2]));
                    members.len() - 1
                });
                members[place].1[run] = fate;
            }
        }
    }
    members
}
