//! SARIF 2.1.0, for code scanning.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use sinew_check::Unchecked;
use sinew_source::Location;
use sinew_workspace::{Summary, fingerprint};

use super::{Problem, from_root};
use crate::commands::explain::description_of;

const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// GitHub shows no more of a description.
const MAX_DESCRIPTION_BYTES: usize = 1024;

pub(crate) fn report(summary: &Summary) -> String {
    log(&Vec::from_iter(summary.findings.iter().map(Problem::from)), &summary.unchecked)
}

pub(crate) fn log(problems: &[Problem<'_>], unchecked: &[Unchecked]) -> String {
    let codes: BTreeSet<&str> = problems.iter().map(|problem| problem.code).collect();
    let mut seen: HashMap<String, usize> = HashMap::new();
    let results = problems.iter().map(|problem| {
        let print =
            fingerprint(problem.code, &from_root(problem.location.file.path()), &problem.subject);
        let repeat = seen.entry(print.clone()).and_modify(|count| *count += 1).or_insert(1);
        result(problem, format!("{print}:{repeat}"))
    });
    let notifications = unchecked.iter().map(|Unchecked { location, reason, .. }| {
        json!({
            "level": "note",
            "message": message(&format!("unchecked: {reason}")),
            "locations": [{ "physicalLocation": physical(location) }],
        })
    });
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "sinew",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": codes.into_iter().map(rule).collect::<Value>(),
            }},
            "columnKind": "unicodeCodePoints",
            "invocations": [{
                "executionSuccessful": true,
                "toolExecutionNotifications": notifications.collect::<Value>(),
            }],
            "results": results.collect::<Value>(),
        }],
    });
    format!("{log:#}\n")
}

fn rule(code: &str) -> Value {
    let [summary, explanation, remedy] = description_of(code);
    let opening = explanation.split("\n\n").next().unwrap_or_default();
    let help = format!("{explanation}\n\n{remedy}");
    json!({
        "id": code,
        "shortDescription": { "text": summary },
        "fullDescription": { "text": &opening[..opening.floor_char_boundary(MAX_DESCRIPTION_BYTES)] },
        "help": { "text": help, "markdown": help },
    })
}

fn result(problem: &Problem<'_>, fingerprint: String) -> Value {
    let labels = problem.related.iter().map(|label| (&label.location, label.text.as_str()));
    let callers = problem.callers.iter().map(|caller| (caller, "reached through this module"));
    let related = labels.chain(callers).enumerate().map(|(index, (location, text))| {
        json!({ "id": index + 1, "physicalLocation": physical(location), "message": message(text) })
    });
    json!({
        "ruleId": problem.code,
        "level": problem.severity.name(),
        "message": message(&problem.full_message(from_root).join("\n")),
        "locations": [{ "physicalLocation": physical(problem.location) }],
        "relatedLocations": related.collect::<Value>(),
        "partialFingerprints": { "sinew/v1": fingerprint },
    })
}

/// Viewers make a link of `[text](target)`, which a name from a template must not become.
fn message(text: &str) -> Value {
    json!({ "text": text.replace("](", "] (") })
}

fn physical(location: &Location) -> Value {
    let (start, end) = (location.start(), location.end());
    json!({
        "artifactLocation": { "uri": uri(location.file.path()) },
        "region": {
            "startLine": start.line,
            "startColumn": start.column,
            "endLine": end.line,
            "endColumn": end.column,
        },
    })
}

fn uri(path: &Path) -> String {
    let shown = from_root(path);
    let encode = |text: &str| utf8_percent_encode(text, ESCAPED_IN_PATHS).to_string();
    match Path::new(&shown).is_absolute() {
        true => format!("file:///{}", encode(shown.replace('\\', "/").trim_start_matches('/'))),
        false => encode(&shown),
    }
}
