use sinew_policy::Ruling;
use sinew_source::Severity;

use crate::history::History;
use crate::rule::Origin;
use crate::{Finding, Rule, policies};

pub static RULE: Rule = Rule {
    name: "policy-audit",
    summary: "A write that an audit policy marks",
    explanation: "\
        Azure accepts the write, and lists the resource as not compliant. This is a note, \
        which fails no check. A team that writes its own rules as audit policies can raise \
        it to a warning or an error under `[rules]` in sinew.toml.",
    remedy: "Make the resource meet the rule, or leave it as it is.",
    example: None,
    errors: &[],
    origin: Origin::Trace(detect),
};

fn detect(history: &History, findings: &mut Vec<Finding>) {
    for mut finding in policies::verdicts(history, &RULE, |it| it == Ruling::Audited) {
        finding.cap_at(Severity::Note);
        findings.push(finding);
    }
}
