use std::cmp::Reverse;

use rustc_hash::FxHashSet;
use sinew_arm::{Object, ResourceId};
use sinew_catalog::types::DEPLOYMENT;

use crate::history::History;
use crate::{Attempt, Finding, Unchecked, gaps};

#[derive(Default)]
pub struct Report {
    /// In the order of their places in the source.
    pub findings: Vec<Finding>,
    pub unchecked: Vec<Unchecked>,
    /// Every id that was written, inline children included, but no nested deployments.
    pub resources: Vec<ResourceId>,
    /// The same for each deployment by itself.
    pub resources_of: Vec<Vec<ResourceId>>,
    /// The nested and linked templates that were rehearsed.
    pub templates: Vec<Object>,
    pub attempts: Vec<Attempt>,
}

impl Report {
    pub(crate) fn new(history: History, findings: Vec<Finding>) -> Self {
        let mut resources_of = vec![Vec::new(); history.of_run(1).count()];
        for attempt in history.reported() {
            resources_of[attempt.position].extend(written(attempt).cloned());
        }
        for ids in &mut resources_of {
            *ids = each_once(ids.iter());
        }
        Self {
            findings: distinct(findings),
            unchecked: gaps::of(&history),
            resources: each_once(history.reported().flat_map(written)),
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

fn each_once<'a>(ids: impl Iterator<Item = &'a ResourceId>) -> Vec<ResourceId> {
    let mut seen = FxHashSet::default();
    ids.filter(|id| seen.insert(*id)).cloned().collect()
}
