//! The steps and the end of a real deployment.

use serde_json::json;
use sinew_arm::{Object, ResourceId};
use sinew_deploy::{Conclusion, Failure, Stage};
use sinew_source::Severity;

use super::{Problem, text};
use crate::terminal::{BOLD, GOOD, harmless, severity_style};

const JSON_VERSION: u32 = 1;

pub(crate) fn step(resource: &str, stage: Stage) -> String {
    let (word, style) = match stage {
        Stage::Started => ("started", BOLD),
        Stage::Done => ("done", GOOD),
        Stage::Deleted => ("deleted", GOOD),
        Stage::Stopped => ("stopped", severity_style(Severity::Warning)),
        Stage::Failed => ("failed", severity_style(Severity::Error)),
    };
    format!("  {style}{word:<7}{style:#} {}\n", harmless(resource))
}

pub(crate) fn success(id: &ResourceId, outputs: &Object) -> String {
    let lines = outputs.iter().map(|(name, it)| format!("{name} = {}", it.at("value")));
    let lines: String = lines.map(|line| format!("  {}\n", harmless(&line))).collect();
    let heading = if lines.is_empty() { "" } else { " Outputs:" };
    format!("\n{GOOD}Deployed '{}'.{GOOD:#}{heading}\n{lines}", harmless(id.name()))
}

pub(crate) fn failures(all: &[Failure]) -> String {
    let worded = all.iter().map(|it| format!("\n{}", failure(it)));
    worded.collect::<String>().replace("\n\n\n", "\n\n")
}

fn failure(Failure { code, message, known_code, resource, at }: &Failure) -> String {
    let help = known_code.map(|code| format!("`sinew explain {code}` says more"));
    let label = resource.as_ref().map(|resource| format!("{resource} failed"));
    text::problems(&[Problem {
        also_from: &[],
        severity: Severity::Error,
        code,
        message,
        location: &at.location,
        label: label.as_deref(),
        related: &[],
        callers: &at.callers,
        notes: Vec::new(),
        help: help.as_deref(),
        subject: String::new(),
    }])
}

pub(crate) fn json(id: &ResourceId, conclusion: &Conclusion) -> String {
    let (status, outputs) = match conclusion {
        Conclusion::Succeeded { outputs } => ("Succeeded", outputs),
        Conclusion::Canceled => ("Canceled", &Object::new()),
        Conclusion::Failed(_) => ("Failed", &Object::new()),
    };
    let result = json!({ "version": JSON_VERSION, "id": id.to_string(), "status": status, "outputs": outputs });
    format!("{result:#}\n")
}
