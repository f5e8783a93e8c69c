//! Problems as people read them, with the lines that they point to.

use std::collections::HashMap;
use std::path::Path;

use annotate_snippets::{Annotation, AnnotationKind, Level, Renderer, Snippet};
use sinew_driver::shown;
use sinew_source::{Location, Severity, Span};
use sinew_workspace::secret_spans;

use super::excerpt::Excerpt;
use super::{Problem, place, repeats_of};
use crate::terminal::harmless;

/// Wider than any excerpt, so that the renderer cuts nothing more.
const RENDERER: Renderer = Renderer::styled().term_width(1000);

/// Further problems take one line each, which keeps a flood of them quick to print.
const MAX_EXCERPTS: usize = 500;
/// Only a name or value of absurd length makes a message longer.
const MAX_MESSAGE_BYTES: usize = 2000;

type Secrets<'a> = HashMap<&'a Path, Vec<Span>>;

struct Mark<'a> {
    location: &'a Location,
    kind: AnnotationKind,
    label: Option<&'a str>,
}

/// Each problem and a blank line. Neighbours of one kind at one place share one.
pub(crate) fn problems(problems: &[Problem<'_>]) -> String {
    let mut secrets = Secrets::new();
    let mut groups = problems
        .chunk_by(|a, b| (a.severity, a.code, a.location) == (b.severity, b.code, b.location));
    let in_full = |group: &[_]| render(&group[0], &group[1..], &mut secrets) + "\n\n";
    let text: String = groups.by_ref().take(MAX_EXCERPTS).map(in_full).collect();
    groups.flatten().fold(text, |text, problem| text + &without_excerpt(problem))
}

pub(super) fn without_excerpt(problem: &Problem<'_>) -> String {
    let Problem { severity, code, message, location, .. } = problem;
    let line = format!("{}[{code}]: {}: {message}", severity.name(), place(location));
    brief(&line) + "\n"
}

fn brief(message: &str) -> String {
    let (kept, rest) = message.split_at(message.floor_char_boundary(MAX_MESSAGE_BYTES));
    format!("{}{}", harmless(kept), if rest.is_empty() { "" } else { "…" })
}

fn render<'a>(problem: &Problem<'a>, repeats: &[Problem<'_>], secrets: &mut Secrets<'a>) -> String {
    let level = match problem.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let title = level.primary_title(brief(problem.message)).id(harmless(problem.code));
    let (snippets, headings): (Vec<_>, Vec<_>) =
        marks_by_file(problem).iter().map(|marks| snippet(marks, secrets)).unzip();

    let repeats = repeats_of(problem.message, repeats.iter().map(|it| it.message));
    let remarks = repeats.into_iter().chain(problem.remarks(shown));
    let remarks = remarks.map(|remark| Level::NOTE.no_name().message(brief(&remark)));

    let text = RENDERER.render(&[title.elements(snippets).elements(remarks)]);
    headings.iter().fold(text, |text, heading| text.replacen(&heading.rendered, &heading.actual, 1))
}

/// The problem's own place comes first. In other files, the earliest does.
fn marks_by_file<'a>(problem: &Problem<'a>) -> Vec<Vec<Mark<'a>>> {
    let mut related = Vec::from_iter(problem.related);
    related.sort_by_key(|label| label.location.span);
    let own =
        Mark { location: problem.location, kind: AnnotationKind::Primary, label: problem.label };
    let mut files = vec![vec![own]];
    for label in related {
        let mark = Mark {
            location: &label.location,
            kind: AnnotationKind::Context,
            label: Some(&label.text),
        };
        match files
            .iter_mut()
            .find(|marks| marks[0].location.file.path() == label.location.file.path())
        {
            Some(marks) => marks.push(mark),
            None => files.push(vec![mark]),
        }
    }
    files
}

/// The renderer counts columns in the excerpt, which differ from the file's where something was
/// cut or withheld.
struct Heading {
    rendered: String,
    actual: String,
}

fn snippet<'a>(
    marks: &[Mark<'a>],
    secrets: &mut Secrets<'a>,
) -> (Snippet<'a, Annotation<'a>>, Heading) {
    let (first, file) = (marks[0].location, &marks[0].location.file);
    let spans: Vec<Span> = marks.iter().map(|mark| mark.location.span).collect();
    let excerpt = Excerpt::new(
        file,
        &spans,
        secrets.entry(file.path()).or_insert_with(|| secret_spans(file)),
    );
    let path = harmless(&shown(file.path())).into_owned();
    let column =
        excerpt.text[..excerpt.marks[0].start].chars().rev().take_while(|c| *c != '\n').count() + 1;
    let heading = Heading {
        rendered: format!("{path}:{}:{column}\n", first.start().line),
        actual: format!("{}\n", harmless(&place(first))),
    };
    let annotations = marks
        .iter()
        .zip(excerpt.marks)
        .map(|(mark, range)| mark.kind.span(range).label(mark.label.map(brief)));
    let snippet = Snippet::source(excerpt.text).line_start(excerpt.first_line).path(path);
    (snippet.annotations(annotations), heading)
}
