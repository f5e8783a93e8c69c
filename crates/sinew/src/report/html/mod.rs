//! One self-contained page: the findings, and each deployment's graph beside its two runs.
//!
//! It has no script, and `maud` escapes everything that is put into it.

mod graph;
mod style;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use sinew_check::Outline;
use sinew_driver::shown;
use sinew_source::Location;
use sinew_workspace::Summary;

use super::{Problem, changes, gaps, place, plain, summary, tallies, text};

/// With more deployments than this, only those with findings start unfolded.
const MAX_UNFOLDED: usize = 3;
const NOT_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub(crate) fn page(report: &Summary, outlines: &[Outline]) -> String {
    let links = graph::Links::new(&report.findings, outlines);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { "sinew check" }
                style { (PreEscaped(style::SHEET)) }
            }
            body {
                h1 { "sinew check" }
                p.verdict { (plain(&summary::verdict(report))) }
                @if !report.findings.is_empty() { h2 { "Findings" } }
                @for (number, problem) in summary::problems(report, false) {
                    (finding(number, problem, links.row_of(number)))
                }
                @if let Some(headline) = changes::headline(report) {
                    h2 { "Changes" }
                    p { (headline) }
                    @if !report.changes.is_empty() { pre { (changes::lines(report, true)) } }
                }
                @if !outlines.is_empty() { h2 { "Rehearsal" } (graph::legend()) }
                @for (number, outline) in outlines.iter().enumerate() {
                    details open[outlines.len() <= MAX_UNFOLDED || links.has_findings(number)] {
                        summary { (outline.rows.first().map(|row| shown(row.location.file.path())).unwrap_or_default()) }
                        (graph::table(number, outline, &links))
                    }
                }
                @if !report.unchecked.is_empty() {
                    h2 { "Unchecked" }
                    @for (cause, gaps) in gaps::by_cause(report) {
                        p { "Where " (cause.summary()) ": " (cause.remedy()) "." }
                        ul { @for gap in gaps { li { (source_link(&gap.location)) " " (gap.reason) } } }
                    }
                }
                @let counts = plain(&tallies::text(report, true));
                @if !counts.is_empty() { h2 { "Counts" } pre { (counts.trim_end()) } }
            }
        }
    };
    page.into_string()
}

fn finding(number: usize, finding: Problem<'_>, row: Option<String>) -> Markup {
    // The text report's excerpt already withholds secrets. Its first line is the heading.
    let excerpt = plain(&text::problems(std::slice::from_ref(&finding)));
    html! {
        article id={ "finding-" (number) } class=(finding.severity.name()) {
            h3 { span.rule { (finding.severity.name()) " · " (finding.code) } (finding.message) }
            p.links {
                (source_link(finding.location))
                @if let Some(row) = row { a href={ "#" (row) } { "show in the rehearsal" } }
            }
            pre { (excerpt.split_once('\n').map_or("", |(_, rest)| rest.trim_end())) }
        }
    }
}

fn source_link(location: &Location) -> Markup {
    html! { a href=(source_url(location)) { (place(location)) } }
}

/// Relative to the working folder. Encoding leaves no colon, so it can never name a scheme.
fn source_url(location: &Location) -> String {
    let path = shown(location.file.path());
    format!("{}#L{}", utf8_percent_encode(&path, NOT_IN_PATHS), location.start().line)
}
