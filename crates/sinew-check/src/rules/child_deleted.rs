use sinew_catalog::collections::{Collection, Form, Rewrite};
use sinew_catalog::errors;
use sinew_catalog::{kinds, types};
use sinew_cloud::{Author, Departure, Problem, ProblemKind, Removal, describe, describe_owner};
use sinew_source::Severity;

use super::child_declared_twice::both_replace;

use crate::history::{History, Step};
use crate::rule::{Origin, example};
use crate::{Finding, Remedy, Rule};

pub static RULE: Rule = Rule {
    name: "child-deleted",
    summary: "A parent's write removes a child that exists",
    explanation: "\
        A deployment sends each resource whole. Where a parent has a list of children, such as a \
        vnet's `subnets` or an NSG's `securityRules`, that list replaces what is there: children \
        that are declared as resources of their own, that another template added or that a \
        service wrote are all deleted. For most parents, leaving the list out deletes them too.\n\n\
        If something uses the child, Azure refuses the write. If nothing does, the deployment \
        succeeds, and the child is gone for a while or for good.\n\n\
        The rule also reports what Complete mode or a deployment stack deletes.",
    remedy: "\
        Give each child one owner. Either declare all of them in the parent's list, or declare \
        all of them as resources under a parent that keeps what it does not mention: a vnet does \
        so from API version 2023-11-01, if it has no `subnets` property at all. A parent that \
        others add to can also be marked `@onlyIfNotExists()`.",
    example: Some(example!("child-deleted")),
    errors: &[
        errors::SUBNET_IN_USE,
        errors::STACK_CANNOT_DELETE,
        errors::INTENT_POLICY,
        errors::APP_GATEWAY_NSG,
        errors::BASTION_NSG,
        errors::NSG_IN_USE,
        errors::ROUTE_TABLE_IN_USE,
        errors::PUBLIC_IP_IN_USE,
        errors::NIC_IN_USE,
        errors::NSG_IN_USE_BY_SCALE_SET,
    ],
    origin: Origin::Trace(detect),
};

fn detect(history: &History, findings: &mut Vec<Finding>) {
    for (step, problem) in history.problems() {
        if let ProblemKind::Removed(removal) = &problem.kind {
            findings.extend(finding(history, step, problem, removal));
        }
    }
}

fn finding(
    history: &History,
    step: Step<'_>,
    problem: &Problem,
    removal: &Removal,
) -> Option<Finding> {
    let mut finding = history.finding(&RULE, step, problem)?;
    let is_refused = problem.refuses || problem.error.is_some();
    let owner =
        history.owner_of(step, &removal.removed.author).or_else(|| step.rewriter(&removal.removed));
    let is_reported_elsewhere = owner.is_some_and(|owner| {
        step.is_same_declaration(owner)
            || removal.collection.is_some_and(|list| both_replace(step, owner, list))
    });
    if is_reported_elsewhere && !is_refused {
        return None;
    }
    let outcome = (!is_refused).then(|| outcome(step, owner, removal));
    if let Some((severity, _)) = outcome {
        let is_certain = problem.evidence.is_firm()
            && !problem.hangs_on_unknown
            && step.operation.is_certain();
        finding.severity = if is_certain { severity } else { severity.min(Severity::Warning) };
    }
    let declared = match &removal.removed.inline {
        Some(_) => "declared in another write's list",
        None if removal.is_listed => "declared outside the list",
        None => "declared here",
    };
    history.involve(&mut finding, step, &removal.removed, declared.to_owned())?;

    let verb = if is_refused { "tries to delete" } else { "deletes" };
    finding.message = format!("{} {verb} {}", step.attempt.phrase(), removal.name);
    finding.topic = removal.name.clone();
    match outcome {
        Some(_) if step.operation.effects.refusal().is_some() => {
            finding.answer =
                Some("it goes as soon as the rest of this write is accepted".to_owned());
        }
        Some((_, consequence)) => finding.answer = Some(consequence.to_owned()),
        None => {
            let user = problem
                .other
                .as_ref()
                .map(|user| format!("{} depends on it", describe_owner(&user.id)));
            finding.predict_refusal(finding.severity == Severity::Error, user);
        }
    }
    if let Some(departure) = removal.by_stack {
        return Some(by_stack(finding, problem, departure, is_refused));
    }
    let Some(collection) = removal.collection else {
        finding.message = format!("in Complete mode, {}", finding.message);
        finding.help =
            Some("declare it in this template, or deploy in Incremental mode".to_owned());
        return Some(finding);
    };
    finding.label = Some(label(step, removal, collection));
    let own_child = owner
        .filter(|owner| step.is_in_same_deployment(*owner) && removal.removed.inline.is_none());
    finding.help =
        finding.help.or_else(|| Some(help(step, removal, collection, own_child.is_some())));
    finding.remedy = owner.filter(|owner| owner.attempt.run > 0).map(|child| Remedy::OneOwner {
        parent: step.site().clone(),
        child: child.site().clone(),
        collection,
    });
    Some(finding)
}

fn by_stack(mut finding: Finding, problem: &Problem, departure: Departure, is_refused: bool) -> Finding {
    finding.message = format!("as a deployment stack, {}", finding.message);
    finding.help = Some("declare it in this template, or deploy once with `--action-on-unmanage detachAll`".to_owned());
    if is_refused && problem.other.is_none() {
        finding.label = Some(problem.summary.clone());
    }
    if departure == Departure::Bystander {
        finding.label = Some("it lies in a resource or a group that has left the template".to_owned());
        finding.help = Some("keep what it lies in, or detach that rather than delete it".to_owned());
    }
    finding
}

/// How grave a deletion that Azure carries out is, and why.
fn outcome(step: Step<'_>, owner: Option<Step<'_>>, removal: &Removal) -> (Severity, &'static str) {
    let is_sweep = removal.collection.is_none();
    match (owner, &removal.removed.author) {
        _ if removal.by_stack == Some(Departure::Bystander) => {
            (Severity::Error, "Azure reports success, and it is gone for good")
        }
        (Some(owner), _) if step.revises(owner) => {
            (Severity::Note, "an earlier version listed it, so this is taken to be meant")
        }
        (Some(owner), _) if step.is_made_good_by(owner) => (
            Severity::Warning,
            "Azure reports success, but it is missing until the same run writes it again",
        ),
        (Some(owner), _) if owner.attempt.run > 0 && !step.is_in_same_deployment(owner) => (
            Severity::Error,
            "Azure reports success, and it stays deleted until its own template is deployed again",
        ),
        (_, Author::Service(_))
            if removal.added_by.is_some_and(|by| by.removal == kinds::Removal::Restored) =>
        {
            (
                Severity::Warning,
                "Azure reports success, and they are missing until the service writes them again",
            )
        }
        _ if is_sweep => (Severity::Warning, "Azure reports success, and it is gone for good"),
        _ => (Severity::Error, "Azure reports success, and nothing puts it back"),
    }
}

fn members(collection: &Collection) -> String {
    let noun = types::noun(&collection.member_type());
    noun.strip_suffix("cy").map_or_else(|| format!("{noun}s"), |stem| format!("{stem}cies"))
}

fn label(step: Step<'_>, removal: &Removal, collection: &Collection) -> String {
    let parent = removal.removed.id.parent().map(|parent| describe(&parent)).unwrap_or_default();
    let (members, list) = (members(collection), collection.list());
    match collection.keeps_from() {
        _ if removal.is_listed => format!("this list replaces all {members} of {parent}"),
        Some(_) => format!(
            "at API version {}, no `{list}` here means none at all",
            step.operation.api_version
        ),
        None => format!("no `{list}` here means that {parent} has none"),
    }
}

fn help(step: Step<'_>, removal: &Removal, collection: &'static Collection, is_own_child: bool) -> String {
    let (members, list) = (members(collection), collection.list());
    let keeps_omitted = collection.omission(&step.operation.api_version).0 == Rewrite::Keeps;
    match collection.keeps_from() {
        Some(version) if !removal.is_listed => {
            format!("use API version {version} or later, which keeps {members} that are not listed")
        }
        Some(version) => {
            let raise = if keeps_omitted {
                String::new()
            } else {
                format!(" at API version {version} or later")
            };
            match is_own_child {
                true => format!(
                    "declare all {members} in one place: in this list, or as children with no `{list}`{raise}"
                ),
                false => format!("declare these {members} as children, with no `{list}`{raise}"),
            }
        }
        None if is_own_child => format!("declare all {members} in `{list}`"),
        None if keeps_omitted && collection.form == Form::Entries => {
            format!(
                "leave `{list}` out here, and have each writer merge its own into the current {members}"
            )
        }
        None if !step.is_in_bicep() => "list it here too".to_owned(),
        None => format!(
            "list it here too, or mark the parent `@onlyIfNotExists()` and add all {members} as children"
        ),
    }
}
