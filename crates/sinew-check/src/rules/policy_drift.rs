use sinew_arm::show_holes;
use sinew_cloud::ProblemKind;
use sinew_source::Severity;

use crate::history::History;
use crate::rule::Origin;
use crate::{Finding, Rule};

pub static RULE: Rule = Rule {
    name: "policy-drift",
    summary: "A redeployment that undoes, or collides with, what a policy did",
    explanation: "\
        Some minutes after a write, a `deployIfNotExists` policy adds what it finds missing: \
        a security rule, a diagnostic setting, a tag. The template knows nothing of that. Its \
        next run may delete the addition, which is then missing until the policy acts again, \
        or may be refused because the addition is in its way. This is never an error, since \
        sinew cannot know whether the policy's identity has the rights to act.",
    remedy: "\
        Declare in the template what the policy asks for, so that it finds nothing to do. Or \
        leave that part wholly to the policy.",
    example: None,
    errors: &[],
    origin: Origin::Trace(detect),
};

fn detect(history: &History, findings: &mut Vec<Finding>) {
    for (step, problem) in history.all_problems() {
        let Some(assignment) = &problem.policy else { continue };
        let Some(mut finding) = history.finding(&RULE, step, problem) else { continue };
        let (deployment, policy) = (step.attempt.phrase(), format!("policy assignment '{}'", show_holes(assignment.name())));
        finding.cap_at(Severity::Warning);
        finding.answer = None;
        finding.message = match &problem.kind {
            ProblemKind::Removed(removal) => format!("{deployment} deletes {}, which {policy} added", removal.name),
            ProblemKind::Reset(reset) => format!("{deployment} takes away {}, which {policy} set", reset.name),
            ProblemKind::Undone if problem.hangs_on_unknown => {
                finding.cap_at(Severity::Note);
                format!("{deployment} may reset {}, which {policy} set", problem.summary)
            }
            ProblemKind::Undone => format!("{deployment} undoes {}, which {policy} set", problem.summary),
            _ => format!("{}, because of what {policy} did", problem.summary),
        };
        finding.topic = format!("{policy} {}", problem.summary);
        if problem.is_passed_over || problem.error.is_some() {
            finding.predict_refusal(false, None);
        } else {
            finding.answer = Some("Azure reports success, and the resource is not compliant until the policy acts again".into());
        }
        finding.help = Some("declare what the policy asks for, so that it has nothing to do, or leave it to the policy".into());
        findings.push(finding);
    }
}
