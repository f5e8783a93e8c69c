//! Rehearses Bicep that is held in memory.

use std::path::Path;
use std::sync::Arc;

use sinew_check::rules::{INVALID_NAME, INVALID_PROPERTY};
use sinew_check::{Finding, Rehearsal, Report, rehearse};
use sinew_cloud::{Cloud, Purpose, Registrations};
use sinew_compiler::{Compiler, MemoryHost, Options};
use sinew_engine::{Assumed, Deployment, Mode, Template};
use sinew_source::MemoryFiles;

/// `before.bicep` was deployed earlier, and files in `modules/` are only used by others.
/// The rest are deployed together, in order.
const TENANT: &str = "00000000-0000-0000-0000-000000000002";

#[derive(Default)]
pub(crate) struct Project {
    pub files: Vec<(String, String)>,
    pub registered: Option<Vec<String>>,
    pub mode: Mode,
}

impl Project {
    pub(crate) fn with(mut self, name: &str, text: &str) -> Self {
        self.files.push((name.to_owned(), text.to_owned()));
        self
    }

    pub(crate) fn check(&self) -> Report {
        let files = self
            .files
            .iter()
            .fold(MemoryFiles::default(), |all, (name, text)| all.with(name, text.as_str()));
        let compiler = Compiler::new(Arc::new(MemoryHost::from(files)), Options { lenient: true });
        let mut rehearsal = Rehearsal::new(Cloud::new(Purpose::Rehearsal, TENANT), Vec::new());
        if let Some(registered) = &self.registered {
            rehearsal.cloud.registrations = Registrations::only(registered, false);
        }
        for (name, _) in self.files.iter().filter(|(name, _)| !name.starts_with("modules/")) {
            let compiled = compiler.compile(Path::new(name)).unwrap();
            let Some(json) = compiled.template().cloned() else {
                let is_cycle = !compiled.deployment_cycles().is_empty();
                let errors =
                    compiled.diagnostics().into_iter().filter(|diagnostic| diagnostic.is_error());
                let findings =
                    errors.map(|error| Finding::from_diagnostic(error, is_cycle)).collect();
                return Report { findings, ..Report::default() };
            };
            let template = Template { json, map: compiled.source_map() };
            match name.as_str() {
                "before.bicep" => rehearsal.before.push(deployment(template, Mode::Incremental)),
                _ => rehearsal.deployments.push(deployment(template, self.mode)),
            }
        }
        rehearse(rehearsal)
    }
}

fn deployment(template: Template, mode: Mode) -> Deployment {
    Deployment {
        tenant: TENANT.into(),
        management_group: "root".into(),
        subscription: "subscription".into(),
        resource_group: "rg".into(),
        location: "eastus".into(),
        mode,
        assumed: Assumed { files: true, ..Assumed::default() },
        ..Deployment::new("main", template)
    }
}

/// Whether a single fact objects to a name or a value, as one does to most abridged resources.
pub(crate) fn is_of_a_value(finding: &Finding) -> bool {
    [&INVALID_NAME, &INVALID_PROPERTY].contains(&finding.rule)
        && finding.evidence.is_some_and(|it| it.fact.is_some())
}

/// A finding's severity, rule and code.
pub(crate) fn verdict(finding: &Finding) -> String {
    let code = finding.error.map(|error| format!(" {}", error.code)).unwrap_or_default();
    format!("{} {}{code}", finding.severity.name(), finding.rule.name)
}
