//! The part of a large deployment that bears on one module, as far as an earlier rehearsal shows.
//! An edit can bring others into play, so a rehearsal of the part is only a first answer.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use sinew_arm::ResourceId;
use sinew_catalog::types::{
    LOCK, POLICY_ASSIGNMENT, POLICY_DEFINITION, POLICY_EXEMPTION, POLICY_INITIATIVE,
};
use sinew_engine::{LeftOut, Operation, OperationKind};
use sinew_source::Location;

use crate::Report;

/// These bear on resources that never name them.
const GOVERNING: [&str; 5] =
    [LOCK, POLICY_ASSIGNMENT, POLICY_DEFINITION, POLICY_EXEMPTION, POLICY_INITIATIVE];

impl Report {
    /// For each deployment, the modules that have nothing to do with those declared at `calls`:
    /// they share no resource with them that either writes, and nothing that does waits for them.
    pub fn unrelated_to(&self, calls: &[Location]) -> Vec<LeftOut> {
        let first_runs = self.attempts.iter().filter(|attempt| attempt.run == 1);
        let traces = Vec::from_iter(first_runs.map(|attempt| {
            let operations = &attempt.trace.operations[..];
            let is_call = |it: &Operation| {
                it.kind == OperationKind::Deployment && calls.contains(&it.site.locate().location)
            };
            (operations, with_contents(operations, operations.iter().map(is_call).collect()))
        }));
        let own =
            || traces.iter().flat_map(|(all, marks)| all.iter().zip(marks)).filter(|it| *it.1);
        let written = FxHashSet::from_iter(own().flat_map(|(it, _)| writes(it)));
        let needed = FxHashSet::from_iter(own().flat_map(|(it, _)| needs(it)));
        let is_related = |it: &Operation| {
            GOVERNING.iter().any(|name| it.id.is_type(name))
                || writes(it).any(|id| written.contains(&id) || needed.contains(&id))
                || needs(it).any(|id| written.contains(&id))
        };
        let left_out = |(operations, marks): &(&[Operation], Vec<bool>)| {
            let related =
                operations.iter().zip(marks).map(|(it, is_own)| *is_own || is_related(it));
            unneeded(operations, related.collect())
        };
        traces.iter().map(left_out).collect()
    }
}

fn writes(operation: &Operation) -> impl Iterator<Item = ResourceId> {
    let own = (operation.kind == OperationKind::Write).then_some(&operation.id);
    let changed = operation.effects.changes.iter().map(|change| &change.id);
    own.into_iter().chain(changed).map(ResourceId::top_level)
}

fn needs(operation: &Operation) -> impl Iterator<Item = ResourceId> {
    let read = operation.reads.iter().map(|read| &read.need);
    operation.effects.needs.iter().chain(read).map(|need| need.id.top_level())
}

/// Also marks what is inside a marked module.
fn with_contents(operations: &[Operation], mut marks: Vec<bool>) -> Vec<bool> {
    for (at, operation) in operations.iter().enumerate() {
        marks[at] |= operation.parent.is_some_and(|parent| marks[parent]);
    }
    marks
}

/// The modules that neither hold a `wanted` operation nor are waited for on the way to one.
fn unneeded(operations: &[Operation], mut wanted: Vec<bool>) -> LeftOut {
    let mut awaited = vec![false; operations.len()];
    for (at, operation) in operations.iter().enumerate().rev() {
        if wanted[at] || awaited[at] {
            operation.parent.into_iter().for_each(|parent| wanted[parent] = true);
            operation.after.iter().for_each(|earlier| awaited[*earlier] = true);
        }
    }
    let awaited = with_contents(operations, awaited);
    let modules =
        operations.iter().enumerate().filter(|(_, it)| it.kind == OperationKind::Deployment);
    let (kept, others): (Vec<_>, Vec<_>) = modules.partition(|(at, _)| wanted[*at] || awaited[*at]);
    // The members of a loop share one place.
    let kept = FxHashSet::from_iter(kept.into_iter().map(|(_, it)| &it.site.pointer));
    Arc::new(
        others
            .into_iter()
            .map(|(_, it)| &it.site.pointer)
            .filter(|it| !kept.contains(it))
            .cloned()
            .collect(),
    )
}
