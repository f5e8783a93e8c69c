use sinew_catalog::errors;
use sinew_policy::Ruling;

use crate::history::History;
use crate::rule::{Origin, example};
use crate::{Finding, Rule, policies};

pub static RULE: Rule = Rule {
    name: "policy-denied",
    summary: "A write that a policy refuses",
    explanation: "\
        Azure Policy judges each request by itself, so a rule that wants a subnet to have a \
        network security group also refuses a subnet that would get one a moment later. An \
        assignment that a template deploys holds for later deployments, and for that \
        template's own second run. The finding names the assignment and its definition, and \
        shows the condition that matched with the value that it saw.",
    remedy: "\
        Make the write meet the rule, or ask the assignment's owner for an exemption. \
        docs/guides/policy.md says how to give sinew the policies that are in force.",
    example: Some(example!("policy-denied")),
    errors: &[errors::DISALLOWED_BY_POLICY],
    origin: Origin::Trace(detect),
};

fn detect(history: &History, findings: &mut Vec<Finding>) {
    findings.extend(policies::verdicts(history, &RULE, |it| it != Ruling::Audited));
}
