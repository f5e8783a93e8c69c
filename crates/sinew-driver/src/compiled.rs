//! The files that a command was asked for, compiled.

use std::collections::{HashMap, HashSet};
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail};
use sinew_compiler::{Compilation, Options};
use sinew_repair::{LintFixes, SafeForm, fix_lints};
use sinew_source::{Diagnostic, Severity};
use sinew_syntax::{DeclKind, Tree};
use sinew_workspace::{
    Baseline, Deployment, Progress, Reported, Restore, SchemaStore, Settings, Stack, Summary,
    Workspace, rehearse, unreadable,
};

use crate::{Sources, shown};

pub struct Compiled {
    /// Left to the end of the process, which frees it much faster.
    pub workspace: ManuallyDrop<Arc<Workspace>>,
    pub files: Vec<Arc<Compilation>>,
    /// As [`Sources::root`].
    pub root: PathBuf,
    has_schemas: bool,
    restore: Restore,
    /// For the files of a search that could not be read, which do not stop the others.
    unread: Vec<Diagnostic>,
}

/// What the compiler and the linter say of some files, and what their rehearsal found.
#[derive(Default)]
pub struct Messages {
    pub diagnostics: Vec<Diagnostic>,
    pub findings: Vec<Reported>,
}

impl Compiled {
    pub fn of(sources: Sources, restore: Restore, progress: &dyn Progress) -> Result<Self> {
        let Sources { files: paths, root, is_search } = sources;
        let schemas = SchemaStore::from_environment().open()?;
        let has_schemas = schemas.is_some();
        let mut workspace = Workspace::new(Options::default(), schemas);
        workspace.prepare(&paths, restore, progress);
        let (mut files, mut unread) = (Vec::new(), Vec::new());
        for path in &paths {
            match workspace.compile(path) {
                Ok(file) => files.push(file),
                Err(error) if !is_search => bail!("cannot read {}: {error}", shown(path)),
                Err(error) => unread.push(*unreadable(path, &error)),
            }
        }
        Ok(Self {
            workspace: ManuallyDrop::new(Arc::new(workspace)),
            files,
            root,
            has_schemas,
            unread,
            restore,
        })
    }

    /// Those of a module are given once, however many of the files use it.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let mut seen = HashSet::new();
        let all = self.files.iter().flat_map(|file| self.workspace.diagnostics(file));
        let all = self.unread.iter().cloned().chain(all);
        let mut all =
            Vec::from_iter(all.filter(|it| {
                seen.insert((it.location.clone(), it.code.clone(), it.message.clone()))
            }));
        self.mention_safe(&mut all);
        all
    }

    /// Of those, the ones that keep a registry module from being restored.
    pub fn restore_failures(&self) -> Vec<Diagnostic> {
        let mut diagnostics = self.diagnostics();
        diagnostics.retain(|it| {
            let number = it.code.strip_prefix("BCP").and_then(|number| number.parse().ok());
            matches!(number, Some(189..=200 | 211..=224 | 271..=273 | 453..=455))
        });
        diagnostics
    }

    pub fn without_errors(&self) -> impl Iterator<Item = &Arc<Compilation>> {
        self.files
            .iter()
            .filter(|file| !self.workspace.diagnostics(file).iter().any(Diagnostic::is_error))
    }

    /// Whether there are resources, and no schemas to check them with.
    pub fn lacks_schemas(&self) -> bool {
        let reached = self.without_errors().flat_map(|file| file.reached());
        let has_resources = |tree: &Tree| {
            tree.top_level.iter().any(|&id| matches!(tree[id].kind, DeclKind::Resource(_)))
        };
        !self.has_schemas && reached.filter_map(Compilation::tree).any(has_resources)
    }

    /// All that the compiler, the linter and a rehearsal of each file find.
    pub fn lint(&self, settings: &Settings, progress: &dyn Progress) -> Result<Messages> {
        let diagnostics = in_order(self.diagnostics(), &self.lints());
        let findings = self.rehearse(self.without_errors(), settings, progress)?;
        Ok(Messages { diagnostics, findings })
    }

    /// The linter's fixes, which are not saved.
    pub fn lint_fixes(&self, takes_risks: bool) -> LintFixes {
        fix_lints(&self.workspace, &self.files, takes_risks, self.restore)
    }

    pub(crate) fn lints(&self) -> Vec<Diagnostic> {
        self.workspace.lints(&self.files, self.restore)
    }

    /// Rehearses each of `files` by itself.
    pub(crate) fn rehearse<'a>(
        &self,
        files: impl Iterator<Item = &'a Arc<Compilation>>,
        settings: &Settings,
        progress: &dyn Progress,
    ) -> Result<Vec<Reported>> {
        let stacks = Vec::from_iter(files.map(|file| stack_of(file, settings)));
        let baseline = settings.baseline.as_deref().map(Baseline::load).transpose()?;
        let rehearsed = rehearse(&self.workspace.load(&stacks, &[]), settings, progress);
        Ok(Summary::new(rehearsed, baseline.as_ref()).findings)
    }

    pub(crate) fn safe_form(&self, file: &Compilation, settings: &Settings) -> SafeForm {
        let stack = &self.workspace.load(&[stack_of(file, settings)], &[])[0];
        SafeForm::of(&self.workspace, stack, settings)
    }

    /// Adds a hint to the errors of each cycle that the safe form resolves.
    fn mention_safe(&self, diagnostics: &mut [Diagnostic]) {
        for file in self.files.iter().filter(|file| !file.deployment_cycles().is_empty()) {
            if !self.safe_form(file, &Settings::default()).stack.faults.is_empty() {
                continue;
            }
            let cycles = file.deployment_cycles();
            let is_in_cycle =
                |it: &&mut Diagnostic| cycles.iter().any(|cycle| cycle.contains(&it.location));
            for diagnostic in diagnostics.iter_mut().filter(is_in_cycle) {
                diagnostic.help = Some("`--safe` compiles this as it is written".into());
            }
        }
    }
}

impl Messages {
    pub(crate) fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
            || self.findings.iter().any(|it| it.finding.severity == Severity::Error)
    }
}

fn stack_of(file: &Compilation, settings: &Settings) -> Stack {
    settings.complete(Stack::of(vec![Deployment::of(file.file().path())]))
}

/// The diagnostics, with none graver than `gravest`.
pub(crate) fn capped(diagnostics: Vec<Diagnostic>, gravest: Severity) -> Vec<Diagnostic> {
    let cap = |it: Diagnostic| Diagnostic { severity: it.severity.min(gravest), ..it };
    diagnostics.into_iter().map(cap).collect()
}

/// The compiler's and the linter's diagnostics together, file by file and line by line.
pub(crate) fn in_order(mut diagnostics: Vec<Diagnostic>, lints: &[Diagnostic]) -> Vec<Diagnostic> {
    diagnostics.extend_from_slice(lints);
    let mut files = HashMap::new();
    for diagnostic in &diagnostics {
        let next = files.len();
        files.entry(diagnostic.location.file.path().to_owned()).or_insert(next);
    }
    diagnostics.sort_by_cached_key(|it| (files[it.location.file.path()], it.location.span.start));
    diagnostics
}
