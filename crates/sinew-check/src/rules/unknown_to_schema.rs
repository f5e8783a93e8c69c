use ecow::EcoString;
use rustc_hash::FxHashMap;
use sinew_arm::{Value, has_holes};
use sinew_catalog::kinds::{Choices, KeptList, Mark};
use sinew_catalog::sources::SCHEMAS;
use sinew_catalog::{AzureError, errors, is_at_least, types};
use sinew_engine::{Operation, OperationKind};
use sinew_source::{Pointer, Severity};
use sinew_types::{Schemas, Scopes};

use crate::history::{Attempt, History, Step};
use crate::rule::Origin;
use crate::strays::{self, Guess, Stray};
use crate::{Finding, Rule};

pub static RULE: Rule = Rule {
    name: "unknown-to-schema",
    summary: "A misspelt or misplaced property, value or type, or an API version that does not exist",
    explanation: "\
        This rule needs Azure's schemas, which `sinew types update` installs. They lack some \
        properties that work, so a property is reported only if no API version has it there, and \
        it is nearly one that is there, or belongs a level above or below. Most providers ignore \
        such a property, so the setting silently does not apply. Where a provider is known to \
        refuse unknown properties, each one is reported. A value is reported if it is a single \
        value, a list or an object where every API version has another of these, or if it is \
        nearly one of the values that are listed. An API version is reported if \
        it is no preview, is older than the type's newest, and no list of versions has it. A \
        type is reported if it is one letter from a known one, or needs a resource group and has none.",
    remedy: "Correct the name, the place or the version as the finding's help says.",
    example: None,
    errors: &[errors::NO_SUCH_VERSION],
    origin: Origin::Trace(detect),
};

fn detect(history: &History, findings: &mut Vec<Finding>) {
    let Some(schemas) = &history.schemas else { return };
    // Few keys get this far, but the same ones do in each member of a loop.
    let mut versions_with = FxHashMap::default();
    let mut meant_types = FxHashMap::default();
    for step in history.of_run(1).flat_map(Attempt::steps) {
        let Operation { kind, body, resource_type, .. } = step.operation;
        if *kind != OperationKind::Write || body.is_empty() {
            continue;
        }
        let meant = meant_types.entry(resource_type).or_insert_with(|| meant_type(schemas, resource_type));
        if let Some(meant) = meant {
            let mut finding = warning(step, &Pointer::root().key("type"), format!("no schema has the type {resource_type}"));
            finding.predict_refusal(false, None);
            findings.push(Finding { help: Some(format!("did you mean {meant}?")), ..finding });
        }
        findings.extend(unlisted_version(schemas, step).or_else(|| outside_a_group(schemas, step)));
        for stray in strays::of(schemas, step.operation) {
            let versions = versions_with.entry((resource_type, stray.at.clone(), stray.misfit.as_ref().map(Value::to_string)));
            let versions = versions.or_insert_with(|| strays::versions_with(schemas, resource_type, &stray));
            findings.extend(of_stray(step, stray, versions));
        }
    }
}

/// `versions` are those that have the key where it stands.
fn of_stray(step: Step<'_>, Stray { at, key, misfit, guess }: Stray, versions: &[EcoString]) -> Option<Finding> {
    let Operation { resource_type, api_version, .. } = step.operation;
    let marked = |name| types::marked(name, &Mark::Strict).filter(|it| it.versions.contain(api_version));
    let strict = marked(resource_type).or_else(|| marked(resource_type.namespace()));
    let later = versions.iter().find(|it| is_at_least(it, api_version));
    // A `value` may be a whole document, and a preview's schema is often behind its service.
    if misfit.is_some() && (key == "value" || is_preview(api_version)) {
        return None;
    }
    let (complaint, help) = match (guess, later) {
        (Some(Guess { complaint, help }), _) if versions.is_empty() => (complaint, help),
        _ if misfit.is_some() => return None,
        // Resource Manager takes some keys at the top of any body.
        _ if strict.is_none() || !at.as_str().starts_with("/properties/") => return None,
        (_, Some(later)) => (format!("which API version {api_version} lacks"), format!("use {later} or later")),
        (_, None) => (format!("which API version {api_version} lacks"), "remove it".to_owned()),
    };
    let mut finding = warning(step, &at, format!("{} has `{key}`, {complaint}", step.name()));
    finding.help = Some(help);
    match strict {
        Some(fact) => {
            (finding.error, finding.evidence) = (AzureError::of(fact), Some(fact.evidence()));
            finding.predict_refusal(false, None);
        }
        None => finding.answer = Some("Azure may ignore it, or refuse it".to_owned()),
    }
    Some(finding)
}

fn warning(step: Step<'_>, at: &Pointer, message: String) -> Finding {
    let finding = step.finding(&RULE, step.site().join(at).locate(), message);
    Finding { severity: Severity::Warning, evidence: Some(SCHEMAS), ..finding }
}

/// The type that an unknown one is a slip for.
fn meant_type(schemas: &Schemas, name: &str) -> Option<EcoString> {
    let is_known = !schemas.versions(name).ok()?.is_empty() || !sinew_catalog::of(name).name.is_empty();
    let (name, all) = (name.to_ascii_lowercase(), (!is_known).then(|| schemas.names().ok())??);
    let near = all.iter().filter(|it| it.len().abs_diff(name.len()) <= 1 && strsim::osa_distance(it, &name) == 1).min()?;
    Some(schemas.resource(near, schemas.versions(near).ok()?.last()?).ok()??.name.clone())
}

/// A resource that can only live in a group, in a deployment to a subscription or above.
fn outside_a_group(schemas: &Schemas, step: Step<'_>) -> Option<Finding> {
    let Operation { id, resource_type, api_version, .. } = step.operation;
    let schema = schemas.resource(resource_type, api_version).ok()??;
    if id.group().is_some() || id.parent().is_some() || id.has_holes() || schema.writable != Scopes::RESOURCE_GROUP {
        return None;
    }
    let mut finding = warning(step, &Pointer::root().key("type"), format!("{} is deployed outside any resource group", step.name()));
    finding.predict_refusal(false, None);
    Some(Finding { help: Some("move it into a module whose scope is a group".to_owned()), ..finding })
}

/// Azure routes a child's request by the versions of its top-level type.
fn unlisted_version(schemas: &Schemas, step: Step<'_>) -> Option<Finding> {
    let (own, version) = (&step.operation.resource_type, &step.operation.api_version);
    let top = step.operation.id.top_level();
    let lists = sinew_catalog::of(top.resource_type()).rows::<Choices>();
    let listed = lists.iter().find(|it| it.list == KeptList::ApiVersions)?;
    let described = schemas.versions(own).ok()?;
    let of_top = schemas.versions(top.resource_type()).ok()?;
    let known = described.iter().chain(&of_top).map(|it| it.as_str());
    let mut known = known.chain(listed.values.iter().map(String::as_str));
    let is_older = is_at_least(listed.values.iter().max()?, version);
    // Providers show their previews to some subscriptions only.
    if has_holes(version) || is_preview(version) || !is_older || known.any(|it| it.eq_ignore_ascii_case(version)) {
        return None;
    }
    let message = format!("{own} is not known to have the API version {version}");
    let mut finding = warning(step, &Pointer::root().key("apiVersion"), message);
    let next = described.iter().find(|it| is_at_least(it, version)).or(described.last());
    finding.help = next.map(|it| format!("the nearest is {it}"));
    (finding.error, finding.evidence) = (Some(errors::NO_SUCH_VERSION), Some(listed.evidence()));
    finding.predict_refusal(false, None);
    Some(finding)
}


fn is_preview(version: &str) -> bool {
    version.to_ascii_lowercase().ends_with("preview")
}
