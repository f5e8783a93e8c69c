//! `--safe`, for the commands that build.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use sinew_check::Finding;
use sinew_check::rules::REWRITE;
use sinew_compiler::Compilation;
use sinew_repair::{SafeForm, is_missing_part};
use sinew_source::{Diagnostic, Files, Severity};
use sinew_workspace::{Deployment, Disk, Reported, Settings, Stack};

use super::compiling::{Compiled, Reporting, as_in_a_build};
use crate::Outcome;
use crate::report::Problem;

#[derive(clap::Args)]
pub(super) struct Safety {
    /// Give each child one owner, resolve self references and order writes; see also SINEW_SAFE
    #[arg(long)]
    safe: bool,
}

/// The safe form of one file.
struct Built {
    file: Arc<Compilation>,
    diagnostics: Vec<Diagnostic>,
    findings: Vec<Reported>,
}

impl Safety {
    /// Reports on the files, and gives those that are fit to be written.
    pub(super) fn build(
        &self,
        compiled: &Compiled,
        reporting: &Reporting,
    ) -> Result<(Outcome, Vec<Arc<Compilation>>)> {
        let lints = as_in_a_build(compiled.lints());
        let errors = lints.iter().filter(|it| it.is_error());
        let failed: HashSet<_> = errors.map(|it| it.location.file.path()).collect();
        let passes = |file: &&Arc<Compilation>| {
            failed.is_empty() || !file.inputs().iter().any(|path| failed.contains(path))
        };
        let mut settings = settings()?;
        if !self.safe && !settings.is_safe_by_default() {
            let outcome = compiled.report_on_build(&lints, reporting);
            return Ok((outcome, compiled.without_errors().filter(passes).cloned().collect()));
        }
        settings.policies = Arc::new(settings.policy.load(&Default::default())?);
        let built = compiled.files.par_iter().map(|file| Built::new(compiled, file, &settings));
        let built = built.collect::<Result<Vec<_>>>()?;
        let problems =
            built.iter().flat_map(Built::problems).chain(lints.iter().map(Problem::from));
        let outcome = reporting.tell(&Vec::from_iter(problems));
        compiled.mention_missing_schemas(reporting);
        let fit = built.iter().filter(|it| !it.problems().any(|problem| problem.is_error()));
        Ok((outcome, fit.map(|it| &it.file).filter(passes).cloned().collect()))
    }
}

impl Built {
    fn new(compiled: &Compiled, source: &Compilation, settings: &Settings) -> Result<Self> {
        let form = compiled.safe_form(source, settings);
        let file = form.draft.workspace().compile(source.file().path())?;
        let findings =
            form.rehearse(settings).report.findings.into_iter().filter_map(as_told_by_a_build);
        let findings = findings.map(Reported::from).collect();
        Ok(Self { diagnostics: form.diagnostics(&file), file, findings })
    }

    fn problems(&self) -> impl Iterator<Item = Problem<'_>> {
        self.diagnostics.iter().map(Problem::from).chain(self.findings.iter().map(Problem::from))
    }
}

/// A faulty `sinew.toml` stops a build only if it may be what asks for the safe form.
fn settings() -> Result<Settings> {
    super::settings(None).or_else(|error| {
        let file = super::settings_file(None).and_then(|path| Disk.source(&path).ok());
        let may_ask = file.is_none_or(|file| file.text().contains("safe"));
        if may_ask { Err(error) } else { Ok(Settings::default()) }
    })
}

/// A build tells what it rewrote and warns of what it could not. Only a misspelt part fails it.
fn as_told_by_a_build(mut finding: Finding) -> Option<Finding> {
    if is_missing_part(&finding) {
        return Some(finding);
    }
    finding.cap_at(Severity::Warning);
    (finding.remedy.is_some() || *finding.rule == REWRITE).then_some(finding)
}

impl Compiled {
    fn safe_form(&self, file: &Compilation, settings: &Settings) -> SafeForm {
        let stack = settings.complete(Stack::of(vec![Deployment::of(file.file().path())]));
        SafeForm::of(&self.workspace, &self.workspace.load(&[stack], &[])[0], settings)
    }

    /// Tells the errors of a cycle that `--safe` would resolve it, where it would.
    pub(super) fn mention_safe(&self, diagnostics: &mut [Diagnostic]) {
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
