//! Files in a temporary folder, of which the first is deployed.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use sinew_check::Finding;
use sinew_compiler::Options;
use sinew_repair::{SafeForm, advise, fix};
use sinew_source::Severity;
use sinew_workspace::{Deployment, LoadedStack, ParameterSource, Settings, Stack, Workspace};
use tempfile::TempDir;

pub(crate) type Files = Vec<(String, String)>;

pub(crate) struct Project {
    folder: TempDir,
    names: Vec<String>,
    pub parameters: Vec<ParameterSource>,
}

impl Project {
    pub(crate) fn new(files: &Files) -> Self {
        let names = files.iter().map(|file| file.0.clone()).collect();
        let project = Self { folder: TempDir::new().unwrap(), names, parameters: Vec::new() };
        files.iter().for_each(|(name, text)| fs::write(project.path(name), text).unwrap());
        project
    }

    pub(crate) fn of(bicep: &str) -> Self {
        Self::new(&vec![("main.bicep".into(), bicep.into())])
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn files(&self) -> Files {
        self.names
            .iter()
            .map(|name| (name.clone(), fs::read_to_string(self.path(name)).unwrap()))
            .collect()
    }

    pub(crate) fn load(&self) -> (Arc<Workspace>, LoadedStack) {
        let workspace = Arc::new(Workspace::new(Options { lenient: true }, None));
        let stack = Stack::of(vec![Deployment::of(self.path(&self.names[0]))]);
        let stack = workspace.load(&[stack], &self.parameters).remove(0);
        (workspace, stack)
    }

    /// The errors and warnings, with their advice.
    pub(crate) fn findings(&self) -> Vec<Finding> {
        let ((workspace, stack), settings) = (self.load(), Settings::default());
        let mut rehearsed = [stack.rehearse(&settings)];
        advise(&workspace, &[stack], &mut rehearsed, &settings);
        let [rehearsed] = rehearsed;
        loud(rehearsed.report.findings)
    }

    pub(crate) fn fix(&self, takes_risks: bool) -> Files {
        let ((workspace, stack), settings) = (self.load(), Settings::default());
        let rehearsed = stack.rehearse(&settings);
        fix(&workspace, &[stack], &[rehearsed], &settings, takes_risks).draft.save().unwrap();
        self.files()
    }

    pub(crate) fn safe_form(&self) -> SafeForm {
        let (workspace, stack) = self.load();
        SafeForm::of(&workspace, &stack, &Settings::default())
    }

    pub(crate) fn safe_findings(&self) -> Vec<Finding> {
        loud(self.safe_form().rehearse(&Settings::default()).report.findings)
    }
}

pub(crate) fn loud(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.retain(|finding| finding.severity > Severity::Note);
    findings
}

/// A line for each.
pub(crate) fn described(findings: &[Finding]) -> String {
    let line = |it: &Finding| {
        format!("{}: {}: {}\n", it.rule.name, it.message, it.help.as_deref().unwrap_or_default())
    };
    findings.iter().map(line).collect()
}
