//! Azure Policy's part in a rehearsal, beyond what the model does to each request.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use sinew_arm::{Value, show_holes};
use sinew_catalog::errors::DISALLOWED_BY_POLICY;
use sinew_cloud::{Cloud, Problem, ProblemKind};
use sinew_engine::{Deployment, OperationKind, Outcome, Remediator, Run, Trace};
use sinew_policy::{Resource, Ruling, Verdict};
use sinew_source::{Mapped, Pointer, Severity};

use crate::history::{History, Step};
use crate::observations::may_act_on_one;
use crate::rules::{POLICY_DENIED, POLICY_DRIFT};
use crate::{Finding, Rehearsal, Report, Rule, judge};

/// Policies wait some minutes before they look for a related resource, so they see the whole run.
pub(crate) fn follow_up(cloud: &mut Cloud, deployment: &Deployment, run: Run, trace: &mut Trace) {
    let Deployment { tenant, environment, templates, .. } = deployment;
    let remediator = Remediator { tenant, environment: *environment, templates, run };
    trace.operations.iter_mut().for_each(|it| remediator.follow_up(cloud, &mut it.effects));
}

/// A policy may change one resource so that the write of another fails. Whether Azure lets it is
/// not known, so an error that goes away without the policies becomes a warning of drift.
pub(crate) fn excuse(rehearsal: &Rehearsal, report: &mut Report) {
    let is_suspect = |it: &Finding| {
        it.severity == Severity::Error
            && *it.rule != POLICY_DENIED
            && it.error != Some(DISALLOWED_BY_POLICY)
    };
    if rehearsal.cloud.governance.given().is_empty()
        || report.is_cut_short()
        || !report.findings.iter().any(is_suspect)
    {
        return;
    }
    let mut ungoverned = rehearsal.clone();
    ungoverned.cloud.govern(&Arc::default());
    let standing = FxHashSet::from_iter(judge(&ungoverned).findings.iter().map(Finding::place));
    for finding in
        report.findings.iter_mut().filter(|it| is_suspect(it) && !standing.contains(&it.place()))
    {
        (finding.rule, finding.severity, finding.remedy) = (&POLICY_DRIFT, Severity::Warning, None);
        finding
            .predict_refusal(false, Some("this comes of what a policy changes or adds".to_owned()));
    }
}

/// Each stands at its assignment if a file has that, and otherwise at the first write it reaches.
pub(crate) fn unapplied(cloud: &Cloud, trace: &Trace) -> Vec<(Mapped, String)> {
    let operations = trace.operations.iter().enumerate();
    let writes =
        operations.filter(|(_, it)| it.kind == OperationKind::Write && it.outcome == Outcome::Done);
    let writes = writes.map(|(at, it)| {
        (at, Resource { id: &it.id, api_version: &it.api_version, body: &it.body })
    });
    let gaps = cloud.policy_lacks(writes).into_iter().map(|(at, lack)| {
        let own = lack.assignment.document.locate(&Pointer::root().key("policyDefinitionId"));
        (own.map_or_else(|| trace.operations[at].site.locate(), Mapped::at), lack.reason())
    });
    gaps.collect()
}

/// A finding for each verdict whose ruling `is_for_rule`.
pub(crate) fn verdicts(
    history: &History,
    rule: &'static Rule,
    is_for_rule: fn(Ruling) -> bool,
) -> impl Iterator<Item = Finding> {
    history.problems().filter_map(move |(step, problem)| match &problem.kind {
        ProblemKind::Policy(verdict) if is_for_rule(verdict.ruling) => {
            finding(history, rule, step, problem, verdict)
        }
        _ => None,
    })
}

fn finding(
    history: &History,
    rule: &'static Rule,
    step: Step<'_>,
    problem: &Problem,
    Verdict { policy, ruling, reason, .. }: &Verdict,
) -> Option<Finding> {
    let mut finding = history.finding(rule, step, problem)?;
    // One assignment of an initiative can object for several of its definitions.
    finding.topic = format!("{} {}", policy.assignment.name(), policy.definition.name);
    finding.message = format!("{}: {}", finding.message, show_holes(reason));
    let title = format!("the definition is '{}'", show_holes(policy.definition.title()));
    match ruling {
        Ruling::Audited => {
            finding.answer = Some(format!("Azure lists it as not compliant: {title}"))
        }
        Ruling::Failed => {
            finding.predict_refusal(false, Some(format!("a rule that fails denies, and {title}")));
        }
        Ruling::DeniedByOtherVersion => {
            finding
                .predict_refusal(false, Some(format!("{title}, but another version is assigned")));
        }
        _ => finding.predict_refusal(finding.severity == Severity::Error, Some(title)),
    }
    // A read comes before what it is used for, and never shows that something is absent.
    let is_stated = || {
        Value::from(step.operation.body.clone())
            .pointed_at(&problem.at)
            .is_some_and(|it| !it.is_null())
    };
    let mut earlier = step.attempt.trace.operations[..=step.index].iter();
    finding.may_rest_on_a_read =
        *ruling != Ruling::Audited && is_stated() && earlier.any(may_act_on_one);
    finding.help = policy.message();
    Some(finding)
}
