use sinew_cloud::ProblemKind;
use sinew_source::Severity;

use crate::history::History;
use crate::rule::Origin;
use crate::{Finding, Rule};

pub static RULE: Rule = Rule {
    name: "resource-detached",
    summary: "A resource leaves its deployment stack, and stays in Azure",
    explanation: "\
        A deployment stack detaches what its template no longer declares, unless it is told to \
        delete it. The resource goes on running and costing money, and the stack's deny \
        settings no longer protect it. This is a note, since it is most likely meant.",
    remedy: "\
        Declare the resource again, delete it by hand, or deploy with \
        `--action-on-unmanage deleteResources`.",
    example: None,
    errors: &[],
    origin: Origin::Trace(detect),
};

fn detect(history: &History, findings: &mut Vec<Finding>) {
    let detached = history.problems().filter(|(_, it)| matches!(it.kind, ProblemKind::Detached));
    for mut finding in detached.filter_map(|(step, problem)| history.finding(&RULE, step, problem)) {
        finding.cap_at(Severity::Note);
        findings.push(finding);
    }
}
