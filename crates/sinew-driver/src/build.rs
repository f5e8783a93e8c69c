//! Building compiled files, as they are written or in their safe form.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use sinew_check::Finding;
use sinew_check::rules::{CHILD_DELETED, REWRITE};
use sinew_compiler::Compilation;
use sinew_repair::is_missing_part;
use sinew_source::{Diagnostic, Files, Severity};
use sinew_workspace::{Disk, Progress, Reported, Settings, may_delete_children};

use crate::compiled::{capped, in_order};
use crate::{Compiled, Messages, load_settings, settings_file};

pub struct Build {
    /// Whether the safe form is asked for. `sinew.toml` and the environment can ask too.
    pub is_safe: bool,
    /// No rule of the linter reports anything graver.
    pub gravest_lint: Severity,
}

pub struct Built {
    /// In the order in which they are shown.
    pub messages: Vec<Messages>,
    /// Those that are fit to be written.
    pub files: Vec<Arc<Compilation>>,
}

impl Build {
    pub fn run(&self, compiled: &Compiled, progress: &dyn Progress) -> Result<Built> {
        let lints = capped(compiled.lints(), self.gravest_lint);
        let settings = settings()?;
        let mut built = match self.is_safe || settings.is_safe_by_default() {
            true => Built::safe(compiled, &lints, settings)?,
            false => Built::as_written(compiled, &lints, progress),
        };
        let errors = lints.iter().filter(|it| it.is_error());
        let failed: HashSet<_> = errors.map(|it| it.location.file.path()).collect();
        if !failed.is_empty() {
            built.files.retain(|file| !file.inputs().iter().any(|path| failed.contains(path)));
        }
        Ok(built)
    }
}

impl Built {
    /// Besides the diagnostics, it warns of children that a redeployment would delete.
    pub fn as_written(compiled: &Compiled, lints: &[Diagnostic], progress: &dyn Progress) -> Self {
        let diagnostics = in_order(compiled.diagnostics(), lints);
        let files = Vec::from_iter(compiled.without_errors().cloned());
        let findings = deleted_children(compiled, &files, progress).unwrap_or_default();
        Self { messages: vec![Messages { diagnostics, findings }], files }
    }

    fn safe(compiled: &Compiled, lints: &[Diagnostic], mut settings: Settings) -> Result<Self> {
        settings.policies = Arc::new(settings.policy.load(&Default::default())?);
        let forms = compiled.files.par_iter().map(|file| safe_file(compiled, file, &settings));
        let mut built = Self { messages: Vec::new(), files: Vec::new() };
        for (file, messages) in forms.collect::<Result<Vec<_>>>()? {
            built.files.extend((!messages.has_errors()).then_some(file));
            built.messages.push(messages);
        }
        built.messages.push(Messages { diagnostics: lints.to_vec(), ..Messages::default() });
        Ok(built)
    }
}

/// Only templates that could have the fault are rehearsed, which spares most builds the time.
fn deleted_children(
    compiled: &Compiled,
    files: &[Arc<Compilation>],
    progress: &dyn Progress,
) -> Result<Vec<Reported>> {
    let is_at_risk = |file: &&Arc<Compilation>| {
        file.using().unwrap_or(file).template().is_some_and(may_delete_children)
    };
    let at_risk = Vec::from_iter(files.iter().filter(is_at_risk));
    if at_risk.is_empty() {
        return Ok(Vec::new());
    }
    let mut findings = compiled.rehearse(at_risk.into_iter(), &load_settings(None)?, progress)?;
    findings.retain(|Reported { finding, .. }| {
        *finding.rule == CHILD_DELETED && finding.severity > Severity::Note
    });
    findings.iter_mut().for_each(|it| it.finding.severity = Severity::Warning);
    Ok(findings)
}

fn safe_file(
    compiled: &Compiled,
    source: &Compilation,
    settings: &Settings,
) -> Result<(Arc<Compilation>, Messages)> {
    let form = compiled.safe_form(source, settings);
    let file = form.draft.workspace().compile(source.file().path())?;
    let findings = form.rehearse(settings).report.findings.into_iter();
    let findings = findings.filter_map(as_told_by_a_build).map(Reported::from).collect();
    let diagnostics = form.diagnostics(&file);
    Ok((file, Messages { diagnostics, findings }))
}

/// A plain build needs nothing from `sinew.toml`, so a faulty one stops it only if the file may ask
/// for the safe form. A faulty file cannot be parsed, so any mention of `safe` counts as asking.
fn settings() -> Result<Settings> {
    load_settings(None).or_else(|error| {
        let file = settings_file(None).and_then(|path| Disk.source(&path).ok());
        let may_ask = file.is_none_or(|file| file.text().contains("safe"));
        if may_ask { Err(error.into()) } else { Ok(Settings::default()) }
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
