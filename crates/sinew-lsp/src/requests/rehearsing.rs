//! What shows a rehearsal: hover, hints and the graph.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types::{self as lsp, TextDocumentPositionParams};
use rayon::prelude::*;
use serde::Serialize;
use sinew_arm::Value;
use sinew_catalog::secret_names::looks_secret;
use sinew_check::Report;
use sinew_editor::{Hover, Page, Rehearsal, Subject};
use sinew_engine::Question;
use sinew_workspace::{isolated, relative};

use super::{WholeFile, markdown};
use crate::documents::{position, range, span};
use crate::project::{Project, Run};

pub(super) fn hover(project: &mut Project, at: TextDocumentPositionParams) -> Option<lsp::Hover> {
    let (file, offset) = project.place(&at)?;
    let (names, path) = (file.semantics()?, file.file().path());
    let Hover { span, page, subject } = sinew_editor::hover(names, offset)?;
    let mut page = if project.only_findings { Page::default() } else { page };
    let runs = project.runs(path)?.all;
    let titles = Vec::from_iter(runs.iter().map(|run| title(run, path)));
    let expression = match subject {
        Some(Subject::Deployable(id)) => {
            sinew_editor::describe_runs(names, id, &titled(&titles, reports(&runs)), &mut page);
            None
        }
        Some(Subject::Parameter(id)) => {
            Some(format!("[parameters('{}')]", names.tree()[id].name.text).into())
        }
        Some(Subject::Value(id)) => project
            .rehearsals
            .workspace
            .compile(path)
            .ok()
            .and_then(|it| it.semantics()?.lowered(id)),
        None => None,
    };
    if let Some(expression) = expression {
        let question = Question { file: Arc::clone(file.file()), expression };
        let asked: Vec<_> = runs.par_iter().map(|run| ask(run, &question)).collect();
        sinew_editor::describe_values(&titled(&titles, asked.iter()), &mut page);
    }
    let contents = lsp::Contents::MarkupContent(markdown(page)?);
    Some(lsp::Hover { contents, range: Some(range(file.file(), span)) })
}

/// Rehearses once more. A value that is given under a secret's name counts as a secret.
fn ask(run: &Run, question: &Question) -> Report {
    let mut rehearsal = run.loaded.rehearsal();
    if let Some(focus) = run.focus_on(question.file.path()) {
        focus.apply(&mut rehearsal.deployments);
    }
    for deployment in &mut rehearsal.deployments {
        deployment.observer.question = Some(question.clone());
        for argument in deployment.arguments.iter_mut().filter(|it| looks_secret(&it.name)) {
            if !matches!(argument.value, Value::Bool(_) | Value::Int(_)) {
                argument.value = argument.value.clone().into_secret();
            }
        }
    }
    isolated(|| sinew_check::rehearse(rehearsal)).unwrap_or_default()
}

/// A stack by its name, or else by its parameter file or its template, as seen from a file.
fn title(run: &Run, from: &Path) -> String {
    let entry = run.rehearsed.entries.first();
    let file = entry.map_or(from, |it| it.parameter_files.first().unwrap_or(&it.path));
    match run.loaded.name() {
        Some(name) => format!("stack {name}"),
        None => relative(file, &from.with_file_name("")),
    }
}

fn reports(runs: &[Arc<Run>]) -> impl Iterator<Item = &Report> {
    runs.iter().map(|run| &run.rehearsed.report)
}

fn titled<'a>(
    titles: &'a [String],
    reports: impl Iterator<Item = &'a Report>,
) -> Vec<Rehearsal<'a>> {
    titles.iter().zip(reports).map(|(title, report)| Rehearsal { title, report }).collect()
}

pub(super) fn hints(
    project: &mut Project,
    params: lsp::InlayHintParams,
) -> Option<Vec<lsp::InlayHint>> {
    let file = project.bicep(&params.text_document.uri)?;
    let (runs, shown) = (project.runs(file.file().path())?.all, span(file.file(), params.range));
    let hints = sinew_editor::name_hints(file.semantics()?, reports(&runs)).into_iter();
    let hints = hints.filter(|it| (shown.start..=shown.end).contains(&it.offset)).map(|hint| {
        lsp::InlayHint {
            position: position(file.file(), hint.offset),
            label: lsp::Label::String(format!("= {}", hint.label)),
            kind: None,
            text_edits: None,
            tooltip: None,
            padding_left: Some(true),
            padding_right: None,
            data: None,
        }
    });
    Some(hints.collect())
}

#[derive(Serialize)]
pub(super) struct Graph {
    html: String,
    /// Where its links start.
    folder: PathBuf,
}

pub(super) fn graph(project: &mut Project, params: WholeFile) -> Option<Graph> {
    let runs = project.runs(&project.documents.path(&params.text_document.uri)?)?;
    let outlines = Vec::from_iter(reports(&runs.all).flat_map(Report::outlines));
    let html =
        (!runs.all.is_empty()).then(|| (project.program.draw)(&runs.summary(), &outlines))?;
    Some(Graph { html, folder: std::env::current_dir().unwrap_or_default() })
}
