use std::cmp::Reverse;

use rustc_hash::FxHashSet;
use sinew_arm::{Object, ResourceId};
use sinew_catalog::types::DEPLOYMENT;
use sinew_engine::{OperationKind, Outcome};

use crate::history::History;
use crate::{Attempt, Finding, Unchecked, gaps};

#[derive(Default)]
pub struct Report {
    /// In the order of their places in the source.
    pub findings: Vec<Finding>,
    pub unchecked: Vec<Unchecked>,
    /// Every id that was written, inline children included. Nested deployments count only where
    /// nothing else is written.
    pub resources: Vec<ResourceId>,
    /// The same for each deployment by itself.
    pub resources_of: Vec<Vec<ResourceId>>,
    /// The nested and linked templates that were rehearsed.
    pub templates: Vec<Object>,
    pub attempts: Vec<Attempt>,
}

impl Report {
    pub(crate) fn is_cut_short(&self) -> bool {
        self.attempts.iter().any(|attempt| attempt.trace.is_cut_short)
    }

    pub(crate) fn new(history: History, findings: Vec<Finding>) -> Self {
        let mut resources_of = vec![Vec::new(); history.of_run(1).count()];
        for attempt in history.reported() {
            resources_of[attempt.position].extend(written(attempt).cloned());
        }
        for (ids, attempt) in resources_of.iter_mut().zip(history.of_run(1)) {
            *ids = if ids.is_empty() { empty_deployments(attempt) } else { each_once(ids.iter()) };
        }
        Self {
            findings: distinct(findings),
            unchecked: gaps::of(&history),
            resources: each_once(resources_of.iter().flatten()),
            resources_of,
            templates: history.of_run(1).flat_map(|it| it.trace.templates.clone()).collect(),
            attempts: history.attempts,
        }
    }
}

/// Of the same fault met several times, keeps the gravest and then the earliest.
fn distinct(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by_key(|finding| (Reverse(finding.severity), finding.run));
    let mut seen = FxHashSet::default();
    findings.retain(|finding| {
        let Finding { rule, resource, location, topic, .. } = finding;
        seen.insert((rule.name, resource.clone(), location.clone(), topic.clone()))
    });
    findings.sort_by(|a, b| {
        let place = |finding: &'_ Finding| (finding.location.span.start, finding.rule.name);
        (a.location.file.path(), place(a), &a.resource).cmp(&(
            b.location.file.path(),
            place(b),
            &b.resource,
        ))
    });
    findings
}

fn written(attempt: &Attempt) -> impl Iterator<Item = &ResourceId> {
    let changes = attempt.trace.operations.iter().flat_map(|operation| &operation.effects.changes);
    let written = changes.filter(|change| change.kind.is_write() && !change.id.is_type(DEPLOYMENT));
    written.map(|change| &change.id)
}

/// Nested deployments whose templates declare nothing, so that their record is all that they write.
fn empty_deployments(attempt: &Attempt) -> Vec<ResourceId> {
    let operations = &attempt.trace.operations;
    let declared = operations.iter().filter(|it| it.kind != OperationKind::Outputs);
    let holders = FxHashSet::from_iter(declared.filter_map(|it| it.parent));
    let empty = operations.iter().enumerate().filter(|(at, it)| {
        it.kind == OperationKind::Deployment && it.outcome == Outcome::Done && !holders.contains(at)
    });
    empty.map(|(_, it)| it.id.clone()).collect()
}

fn each_once<'a>(ids: impl Iterator<Item = &'a ResourceId>) -> Vec<ResourceId> {
    let mut seen = FxHashSet::default();
    ids.filter(|id| seen.insert(*id)).cloned().collect()
}
