//! A rehearsal's findings as the problems of one file.

use std::iter::once;
use std::sync::Arc;

use sinew_source::{Diagnostic, Label, Location, Severity};
use sinew_workspace::{Reported, Summary, start_of};

use super::governance::Unusable;
use super::{Problem, Runs};

const MAX_REPEATS: usize = 3;

/// `start` is where a parameter file shows what goes wrong in its template. `compiled` is what the
/// compiler reports of the file and all that it reaches, which a rehearsal only repeats.
pub(super) fn problems(runs: &Runs, start: &Location, compiled: &[Diagnostic]) -> Vec<Problem> {
    if let Err(Unusable { reason, place }) = &runs.governance {
        let message = format!("this file is not rehearsed: {reason}");
        let warning = Diagnostic::warning("invalid-configuration", start.clone(), message);
        let related = place.iter().map(|at| Label { location: at.clone(), text: reason.clone() });
        return vec![Diagnostic { related: related.collect(), ..warning }.into()];
    }
    let summary = runs.summary();
    let is_repeated = |Reported { finding, .. }: &&Reported| {
        compiled.iter().any(|it| it.location == finding.location && it.message == finding.message)
    };
    let own = summary.findings.iter().filter(|it| !is_repeated(it));
    own.filter_map(|reported| problem(reported, &summary, start)).collect()
}

fn problem(reported: &Reported, summary: &Summary, start: &Location) -> Option<Problem> {
    let Reported { finding, repeats, deployments, .. } = reported;
    let (path, entries) =
        (start.file.path(), deployments.iter().map(|at| &summary.deployments[*at].entry));
    let is_here = |at: &&Location| at.file.path() == path;
    let place = match once(&finding.location).find(is_here) {
        Some(own) => own,
        None if finding.severity == Severity::Note => return None,
        None => once(finding)
            .chain(repeats)
            .find_map(|it| it.callers.iter().rfind(is_here))
            .or_else(|| {
                entries
                    .clone()
                    .any(|it| it.parameter_files.iter().any(|it| it == path))
                    .then_some(start)
            })?,
    };
    let more = repeats.iter().filter(|it| it.message != finding.message).take(MAX_REPEATS);
    let lines = once(finding.message.clone()).chain(more.map(|it| format!("also: {}", it.message)));
    let message = Vec::from_iter(lines.chain(finding.answer.clone())).join("\n");
    let label =
        |location: &Location, text: &str| Label { location: location.clone(), text: text.into() };
    let cause = label(&finding.location, finding.label.as_deref().unwrap_or("the cause is here"));
    let callers = finding.callers.iter().map(|at| label(at, "reached through this module"));
    let values =
        entries.flat_map(|it| &it.parameter_files).filter(|it| *it != path).take(MAX_REPEATS);
    let values = values.map(|it| label(&start_of(it), "with these parameters"));
    let related = once(cause).chain(finding.related.iter().cloned()).chain(callers).chain(values);
    let diagnostic = Diagnostic {
        related: related.filter(|it| it.location != *place).collect(),
        help: finding.help.clone(),
        ..Diagnostic::new(finding.severity, finding.rule.name, place.clone(), message)
    };
    // A directive counts at a finding's own line and at its callers, and only once it is rehearsed.
    let can_disable = place != start && finding.run.is_some();
    Some(Problem { diagnostic, finding: Some(Arc::new(finding.clone())), can_disable })
}
