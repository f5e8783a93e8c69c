//! What Azure was only observed to add to a resource is known to a read, but is no ground for an
//! error: one that goes away when such values are unknown becomes a warning.

use rustc_hash::FxHashSet;
use sinew_catalog::kinds::{Respelt, Shown};
use sinew_engine::{Operation, OperationKind, Outcome};
use sinew_source::Severity;

use crate::{Finding, Rehearsal, Report, judge};

pub(crate) fn excuse(rehearsal: &mut Rehearsal, report: &mut Report) {
    let is_error = |finding: &Finding| finding.severity == Severity::Error;
    let mut operations = report.attempts.iter().flat_map(|attempt| &attempt.trace.operations);
    let is_suspect = |finding: &Finding| is_error(finding) && finding.may_rest_on_a_read;
    if report.is_cut_short()
        || !report.findings.iter().any(is_suspect)
        || !operations.any(may_act_on_one)
    {
        return;
    }
    rehearsal.cloud.trusts_observations = false;
    let mut blind = judge(rehearsal).findings;
    blind.retain(is_error);
    let standing = FxHashSet::from_iter(blind.iter().map(Finding::place));
    for finding in
        report.findings.iter_mut().filter(|it| is_suspect(it) && !standing.contains(&it.place()))
    {
        finding.cap_at(Severity::Warning);
        finding.answer =
            Some("this rests on a value that Azure was only observed to give".to_owned());
    }
    // What such a fault blocked may have faults of its own.
    let reported = FxHashSet::from_iter(report.findings.iter().map(Finding::place));
    report.findings.extend(blind.into_iter().filter(|it| !reported.contains(&it.place())));
}

/// The outputs of the whole deployment lead nowhere.
pub(crate) fn may_act_on_one(operation: &Operation) -> bool {
    let is_last = operation.kind == OperationKind::Outputs && operation.parent.is_none();
    (!is_last || operation.outcome == Outcome::Failed)
        && operation.reads.iter().any(|read| {
            let facts = sinew_catalog::of(read.need.id.resource_type());
            facts.has::<Shown>() || facts.has::<Respelt>()
        })
}
