use sinew_catalog::errors;
use sinew_cloud::ProblemKind;

use super::property_reset::is_meant;

use crate::history::History;
use crate::rule::{Origin, example};
use crate::{Example, Finding, Rule};

pub static RULE: Rule = Rule {
    name: "in-use-update",
    summary: "A change that Azure refuses while the resource is in use or locked",
    explanation: "\
        Some writes succeed only while nothing uses the resource. A subnet cannot lose its \
        prefix or its delegation while something lives in it, and a backend pool cannot be \
        written as a child once a network interface has joined it. Nothing can be written under \
        a ReadOnly lock, including one that the first deployment placed, or \
        against the deny settings of another deployment stack.",
    remedy: "\
        Leave the resource as it is and add a new one beside it, or move its users away in a \
        deployment of their own first.",
    example: Some(Example {
        before: Some(include_str!("examples/in-use-update.good.bicep")),
        ..example!("in-use-update")
    }),
    errors: &[
        errors::PREFIX_IN_USE,
        errors::SUBNET_UPDATE_IN_USE,
        errors::POOL_HAS_NICS,
        errors::MISSING_DELEGATION,
        errors::SCOPE_LOCKED,
        errors::DENIED_BY_STACK,
        errors::PUBLIC_IP_TAKEN,
        errors::NIC_IN_USE,
    ],
    origin: Origin::Trace(detect),
};

fn detect(history: &History, findings: &mut Vec<Finding>) {
    history.report(&RULE, findings, |step, problem| match &problem.kind {
        ProblemKind::InUse | ProblemKind::Locked => true,
        ProblemKind::Reset(reset) => problem.refuses && is_meant(history, step, reset),
        _ => false,
    });
}
