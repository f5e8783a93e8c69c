//! The JSON report of `check`. Scripts rely on it: members may be added, but never changed.

use std::collections::HashSet;

use serde_json::{Value, json};
use sinew_check::{Change, Unchecked};
use sinew_driver::shown;
use sinew_source::{Location, Position};
use sinew_workspace::{Coverage, Entry, Reported, Summary};

use super::{changes, depth, tallies};

const VERSION: u32 = 1;

pub(crate) fn report(summary: &Summary) -> String {
    let mut document = document(summary);
    document["deployments"] = summary.deployments.iter().map(deployment).collect();
    document["facts"] = depth::json(summary);
    if let Some(since) = &summary.since {
        let changes = summary
            .changes
            .iter()
            .map(|(at, it)| change(it, at.map(|at| &summary.deployments[at].entry)));
        document["since"] = since.as_str().into();
        document["inherited"] = summary.inherited.into();
        document["changes"] = changes.collect();
    }
    format!("{document:#}\n")
}

pub(super) fn document(summary: &Summary) -> Value {
    let mut seen = HashSet::new();
    json!({
        "version": VERSION,
        "findings": summary.findings.iter().map(finding).collect::<Value>(),
        "unchecked": summary.unchecked.iter().map(gap).collect::<Value>(),
        "resources": Vec::from_iter(summary.resources.iter().filter(|id| seen.insert(*id)).map(ToString::to_string)),
        "baselined": summary.baselined,
    })
}

fn deployment(coverage: &Coverage) -> Value {
    let members = json!({
        "status": tallies::words(coverage.status()).replace(' ', "-"),
        "resources": Vec::from_iter(coverage.resources.iter().map(ToString::to_string)),
        "gaps": coverage.gaps.iter().map(gap).collect::<Value>(),
    });
    entry(&coverage.entry, members)
}

/// An object that names a deployment's files, and then has any other members.
pub(crate) fn entry(entry: &Entry, members: Value) -> Value {
    let names = json!({
        "entry": shown(&entry.path),
        "template": shown(&entry.template),
        "parameterFiles": entry.parameter_files.iter().map(|file| shown(file)).collect::<Value>(),
        "idleModule": entry.is_idle_module,
        "guessed": entry.is_guess,
    });
    joined(names, members)
}

fn gap(Unchecked { location, cause, reason, .. }: &Unchecked) -> Value {
    at(location, json!({ "reason": reason, "cause": cause.name(), "help": cause.remedy() }))
}

fn change(change: &Change, deployment: Option<&Entry>) -> Value {
    json!({
        "action": changes::verb(change.action),
        "resource": change.id.to_string(),
        "properties": change.properties,
        "replaces": change.replaces.as_ref().map(ToString::to_string),
        "deployment": deployment.map(|it| entry(it, Value::Null)),
    })
}

fn finding(Reported { finding, repeats, also_from, .. }: &Reported) -> Value {
    let repeats = repeats.iter().map(|it| {
        json!({ "resource": it.resource.as_ref().map(ToString::to_string), "message": it.message })
    });
    let related =
        finding.related.iter().map(|label| at(&label.location, json!({ "message": label.text })));
    let members = json!({
        "rule": finding.rule.name,
        "severity": finding.severity.name(),
        "azureCode": finding.error.map(|error| error.code),
        "resource": finding.resource.as_ref().map(ToString::to_string),
        "run": finding.run,
        "message": finding.message,
        "answer": finding.answer,
        "help": finding.help,
        "evidence": finding.evidence.map(|it| json!({ "footing": it.footing.name(), "source": it.source, "fact": it.fact })),
        "related": related.collect::<Value>(),
        "callers": finding.callers.iter().map(|caller| at(caller, Value::Null)).collect::<Value>(),
        "alsoFrom": also_from.iter().map(|entry| shown(entry)).collect::<Value>(),
        "repeats": repeats.collect::<Value>(),
    });
    at(&finding.location, members)
}

/// An object with `file`, `line` and `column`, and then any other members.
pub(super) fn at(location: &Location, members: Value) -> Value {
    let Position { line, column } = location.start();
    joined(json!({ "file": shown(location.file.path()), "line": line, "column": column }), members)
}

fn joined(mut first: Value, rest: Value) -> Value {
    if let (Value::Object(first), Value::Object(rest)) = (&mut first, rest) {
        first.extend(rest);
    }
    first
}
