//! Quick fixes: repairs, the linter's fixes, missing properties and directives.

use std::path::Path;
use std::sync::Arc;

use gen_lsp_types::{self as lsp, CodeAction, CodeActionKind};
use sinew_editor::{disabling, missing_properties};
use sinew_repair::repair;
use sinew_source::{Fix, Span};
use sinew_workspace::isolated;

use super::edits::{FileEdits, between};
use crate::documents::span;
use crate::project::{Problem, Project, Published};

/// Each takes several rehearsals, and a selection can hold any number of findings.
const MAX_REPAIRS: usize = 8;

/// What the compiler reports of an object, or of a parameter file, that lacks something.
const LACKS_PROPERTIES: [&str; 3] = ["BCP035", "BCP078", "BCP258"];

pub(super) fn at(project: &mut Project, params: lsp::CodeActionParams) -> Option<Vec<CodeAction>> {
    let is_wanted =
        |kind: &CodeActionKind| matches!(kind, CodeActionKind::QuickFix | CodeActionKind::Empty);
    params.context.only.is_none_or(|kinds| kinds.iter().any(is_wanted)).then_some(())?;
    let path = project.documents.path(&params.text_document.uri)?;
    let source = Arc::clone(&project.documents.0.get(&path)?.file);
    let selected = span(&source, params.range);
    let is_selected = |(_, problem): &(usize, &Problem)| {
        let Span { start, end } = problem.diagnostic.location.span;
        start <= selected.end && selected.start <= end
    };
    let problems = project.published.get(&path)?.problems.iter().enumerate().filter(is_selected);
    let positions = Vec::from_iter(problems.map(|(position, _)| position));
    try_repairs(project, &path, &positions);

    let (file, published) = (project.compile(&path), project.published.get(&path)?);
    let (names, mut fixes, mut directives) =
        (file.as_ref().and_then(|it| it.semantics()), Vec::new(), Vec::new());
    let action = |title: String, problem: Option<&Problem>, is_preferred, edits: Vec<FileEdits>| {
        CodeAction {
            title,
            kind: Some(CodeActionKind::QuickFix),
            diagnostics: problem.map(|it| vec![it.shown(&project.documents)]),
            is_preferred: Some(is_preferred),
            edit: Some(project.workspace_edit(edits)),
            ..Default::default()
        }
    };
    let of_fix = |Fix { title, edits, is_safe }: Fix, problem| {
        let title = capitalised(&title) + if is_safe { "" } else { " (unsafe)" };
        action(title, problem, is_safe, vec![(Arc::clone(&source), edits)])
    };
    let missing = |offset| {
        names.filter(|_| !project.only_findings).and_then(|it| missing_properties(it, offset))
    };
    for position in positions {
        let problem = &published.problems[position];
        let (diagnostic, start) = (&problem.diagnostic, problem.diagnostic.location.span.start);
        if let Some((_, Some(repair))) = published.repairs.iter().find(|(at, _)| *at == position) {
            let risk = repair.risk.map(|risk| format!(" (unsafe: {risk})")).unwrap_or_default();
            let edits = repair
                .draft
                .changes()
                .map(|(old, new)| (old.clone(), between(old.text(), new.text())));
            let title = format!("Repair: {}{risk}", repair.title).replace('`', "'");
            fixes.push(action(title, Some(problem), repair.risk.is_none(), edits.collect()));
        }
        let lacking = LACKS_PROPERTIES.contains(&diagnostic.code.as_str()).then(|| missing(start));
        let fix = diagnostic.fix.as_deref().cloned().or(lacking.flatten());
        fixes.extend(fix.map(|fix| of_fix(fix, Some(problem))));
        if let Some(edit) = names
            .filter(|_| problem.can_disable)
            .and_then(|it| disabling(it.tree(), &diagnostic.code, start))
        {
            let title = format!("Disable {} for this line", diagnostic.code);
            directives.push(action(
                title,
                Some(problem),
                false,
                vec![(Arc::clone(&source), vec![edit])],
            ));
        }
    }
    // An object with another fault in it is not told what it lacks.
    fixes.extend(missing(selected.start).map(|fix| of_fix(fix, None)));
    let mut actions = Vec::<CodeAction>::new();
    for action in fixes.into_iter().chain(directives) {
        if actions.iter().all(|known| known.edit != action.edit) {
            actions.push(action);
        }
    }
    Some(actions)
}

/// Keeps what comes of them, since an editor asks again at every move of the caret.
fn try_repairs(project: &mut Project, path: &Path, positions: &[usize]) -> Option<()> {
    let Published { problems, runs, repairs, .. } = project.published.get_mut(path)?;
    let settings = &runs.governance.as_ref().ok()?.settings;
    let stacks = Vec::from_iter(runs.all.iter().map(|run| (&run.loaded, &run.rehearsed)));
    let findings = positions.iter().filter_map(|at| Some((*at, problems[*at].finding.as_ref()?)));
    for (position, finding) in findings.take(MAX_REPAIRS) {
        if repairs.iter().all(|(tried, _)| *tried != position) {
            let workspace = &project.rehearsals.workspace;
            let repair = isolated(|| repair(workspace, &stacks, settings, finding)).ok().flatten();
            // One that was broken off must be tried again.
            workspace.is_wanted().then_some(())?;
            repairs.push((position, repair));
        }
    }
    Some(())
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}
