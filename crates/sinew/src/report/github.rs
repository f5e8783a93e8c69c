//! Workflow commands, which GitHub Actions shows as annotations on a pull request.

use sinew_source::Severity;

use sinew_workspace::Summary;

use super::{Problem, from_root, summary};
use crate::terminal::harmless;

pub(crate) fn report(summary: &Summary, verbose: bool) -> String {
    let problems = summary::problems(summary, verbose);
    String::from_iter(problems.iter().map(|(_, it)| command(it)))
        + &summary::ending(summary, verbose)
}

fn command(problem: &Problem<'_>) -> String {
    let kind = match problem.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    let (start, end) = (problem.location.start(), problem.location.end());
    let extent = match start.line == end.line {
        true => format!("col={},endColumn={}", start.column, end.column),
        false => format!("endLine={}", end.line),
    };
    let lines: Vec<String> =
        problem.full_message(from_root).iter().map(|line| escape(line)).collect();
    format!(
        "::{kind} title={},file={},line={},{extent}::{}\n",
        escape_property(&format!("sinew {}", problem.code)),
        escape_property(&from_root(problem.location.file.path())),
        start.line,
        lines.join("%0A"),
    )
}

fn escape(text: &str) -> String {
    harmless(text).replace('%', "%25")
}

fn escape_property(text: &str) -> String {
    escape(text).replace(':', "%3A").replace(',', "%2C")
}
