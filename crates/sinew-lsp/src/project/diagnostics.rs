//! The problems of each open file, and telling the editor when they change.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types::{
    self as lsp, DiagnosticSeverity, DiagnosticTag, PublishDiagnosticsParams, Uri,
};
use sinew_check::Finding;
use sinew_compiler::Compilation;
use sinew_repair::Repair;
use sinew_source::{Diagnostic, Label, Severity, Span};
use sinew_syntax::DeclKind;

use super::{Depth, Project, Runs, findings};
use crate::client::Client;
use crate::documents::{Document, Documents, range};

/// Of the errors in a module, how many its declaration points to.
const MAX_RELATED: usize = 5;

#[derive(Clone)]
pub(crate) struct Problem {
    pub diagnostic: Diagnostic,
    /// If a rehearsal found it.
    pub finding: Option<Arc<Finding>>,
    /// Whether a directive above its line would turn it off.
    pub can_disable: bool,
}

/// What the editor was last told of one file.
pub(crate) struct Published {
    pub problems: Vec<Problem>,
    pub runs: Runs,
    /// Those that have been tried, by the position of their problem.
    pub repairs: Vec<(usize, Option<Repair>)>,
    source: Option<Source>,
    sent: PublishDiagnosticsParams,
}

/// What the compiler and the linter say of one compilation.
struct Source {
    file: Arc<Compilation>,
    /// With those of all that it reaches.
    compiled: Vec<Diagnostic>,
    problems: Vec<Problem>,
}

impl Published {
    /// An editor may drop what it was told of a file that it closes, and open it again at once.
    pub(super) fn doubt(&mut self) {
        self.sent.version = None;
    }
}

impl From<Diagnostic> for Problem {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostic, finding: None, can_disable: false }
    }
}

impl Project {
    /// A file keeps its diagnostics if an edit comes meanwhile, or if it needs a greater depth.
    pub(crate) fn publish(&mut self, client: &Client, depth: Depth) {
        if self.reached >= Some(depth) || self.is_outdated() {
            return;
        }
        let send = |params: &PublishDiagnosticsParams| {
            client.notify("textDocument/publishDiagnostics", params)
        };
        for (_, closed) in self.published.extract_if(|path, _| !self.documents.0.contains_key(path))
        {
            send(&PublishDiagnosticsParams {
                version: None,
                diagnostics: Vec::new(),
                ..closed.sent
            });
        }
        let mut open = Vec::from_iter(self.documents.0.values().cloned());
        open.sort_by_key(|it| it.file.path() != self.last_edited);
        let (mut are_hints_stale, mut reached) = (false, Depth::Whole);
        for document in open {
            let path = PathBuf::from(document.file.path());
            let runs = self.rehearsals.of(&path, &self.documents, depth);
            if self.is_outdated() {
                return;
            }
            if runs.as_ref().is_none_or(|runs| runs.all.iter().any(|run| run.focus.is_some())) {
                reached = depth;
            }
            let Some(runs) = runs else { continue };
            let mut earlier = self.published.remove(&path);
            let now =
                self.diagnose(&document, runs, earlier.as_mut().and_then(|it| it.source.take()));
            if earlier.as_ref().is_none_or(|it| it.sent != now.sent) {
                send(&now.sent);
            }
            // An editor asks for the hints of an edited file by itself.
            are_hints_stale |= earlier.is_some_and(|it| {
                it.sent.version == now.sent.version
                    && !it.runs.all.iter().map(Arc::as_ptr).eq(now.runs.all.iter().map(Arc::as_ptr))
            });
            self.published.insert(path, now);
        }
        self.reached = Some(reached);
        self.rehearsals.forget_unused();
        if are_hints_stale && self.abilities.refreshes_hints {
            client.ask("workspace/inlayHint/refresh", ());
        }
    }

    fn diagnose(&self, document: &Document, runs: Runs, earlier: Option<Source>) -> Published {
        let source = self.compile(document.file.path()).map(|file| {
            earlier.filter(|it| Arc::ptr_eq(&it.file, &file)).unwrap_or_else(|| self.examine(file))
        });
        let tree = source.as_ref().and_then(|it| it.file.tree());
        let using = tree.and_then(|tree| {
            let mut decls = tree.top_level.iter().map(|id| &tree[*id]);
            Some(decls.find(|it| matches!(it.kind, DeclKind::Using { .. }))?.span)
        });
        let start = document.file.at(using.or(document.file.line(1)).unwrap_or_default());
        let own = source.iter().filter(|_| !self.only_findings).flat_map(|it| it.problems.clone());
        let mut problems = Vec::from_iter(own);
        // Any JSON file of a repository may be open, and most have nothing to do with sinew.
        if source.is_some() || runs.governance.is_ok() {
            let compiled = source.as_ref().map_or(&[][..], |it| &it.compiled);
            problems.extend(findings::problems(&runs, &start, compiled));
        }
        problems.sort_by_key(|it| it.diagnostic.location.span.start);
        let sent = PublishDiagnosticsParams {
            uri: Uri::clone(&document.uri),
            version: Some(document.version),
            diagnostics: problems.iter().map(|it| it.shown(&self.documents)).collect(),
        };
        Published { problems, runs, repairs: Vec::new(), source, sent }
    }

    fn examine(&self, file: Arc<Compilation>) -> Source {
        let (compiled, path) = (self.typed.diagnostics(&file), file.file().path());
        let is_in = |it: &Diagnostic, path: &Path| it.location.file.path() == path;
        let lints = self.typed.lints_of(&file);
        let configs = self.typed.config_for(path).map_or_else(
            |fault| vec![PathBuf::from(fault.location.file.path())],
            |config| config.files().map(PathBuf::from).collect(),
        );
        let all =
            compiled.iter().map(|it| (it, !it.is_error())).chain(lints.iter().map(|it| (it, true)));
        let problems = all.filter_map(|(diagnostic, can_disable)| {
            let mut shown = diagnostic.clone();
            if is_in(diagnostic, path) {
                let named = named_at(&file, diagnostic.location.span);
                let errors = compiled
                    .iter()
                    .filter(|it| it.is_error() && named.is_some_and(|at| is_in(it, at)));
                shown.related.extend(errors.take(MAX_RELATED).map(label));
                return Some(Problem { can_disable, ..shown.into() });
            }
            (shown.location, shown.related) =
                (file.file().at(Span::default()), vec![label(diagnostic)]);
            configs.iter().any(|config| is_in(diagnostic, config)).then(|| shown.into())
        });
        Source { problems: problems.collect(), compiled, file }
    }
}

fn label(diagnostic: &Diagnostic) -> Label {
    Label { location: diagnostic.location.clone(), text: diagnostic.message.clone() }
}

/// The file that the path at a span names.
fn named_at(file: &Compilation, span: Span) -> Option<&Path> {
    let (names, tree) = (file.semantics()?, file.tree()?);
    let decl = tree
        .top_level
        .iter()
        .find(|id| tree[**id].path().is_some_and(|it| tree[it].span == span))?;
    Some(names.linked_file(*decl)?.file().path())
}

impl Problem {
    pub(crate) fn shown(&self, documents: &Documents) -> lsp::Diagnostic {
        let Diagnostic { severity, code, message, location, related, help, .. } = &self.diagnostic;
        let help = help.as_ref().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
        let related = related.iter().map(|label| lsp::DiagnosticRelatedInformation {
            location: documents.location(&label.location),
            message: label.text.clone(),
        });
        lsp::Diagnostic {
            range: range(&location.file, location.span),
            severity: Some(match severity {
                Severity::Error => DiagnosticSeverity::Error,
                Severity::Warning => DiagnosticSeverity::Warning,
                Severity::Note => DiagnosticSeverity::Information,
            }),
            code: Some(lsp::Code::String(code.to_string())),
            source: Some("sinew".into()),
            message: lsp::Message::String(format!("{message}{help}")),
            tags: code.starts_with("no-unused-").then(|| vec![DiagnosticTag::Unnecessary]),
            related_information: Some(related.collect()).filter(|it: &Vec<_>| !it.is_empty()),
            ..Default::default()
        }
    }
}
