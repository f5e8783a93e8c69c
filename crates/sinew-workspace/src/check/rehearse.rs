//! Rehearsing loaded stacks.

use std::collections::HashSet;
use std::sync::Arc;

use rayon::prelude::*;
use sinew_check::rules::PLACEHOLDER_VALUE;
use sinew_check::{Change, Finding, GapCause, Rehearsal, Report, Rule, Unchecked};
use sinew_cloud::Registrations;
use sinew_engine::Deployment;
use sinew_source::{Edit, Severity, SourceFile};

use super::sieve::apply_levels;
use super::{Entry, LoadedStack};
use crate::isolation::isolated;
use crate::{Progress, Settings};

/// What rehearsing one stack showed, after the directives and rule levels that apply to it.
#[derive(Default)]
pub struct Rehearsed {
    /// Where it speaks of a deployment, it means one of `entries`.
    pub report: Report,
    pub entries: Vec<Entry>,
    /// How many deployments could be rehearsed.
    pub deployments: usize,
    /// How many operations that took.
    pub operations: usize,
    /// What repairs its Terraform configurations, if applied all together.
    pub edits: Vec<(Arc<SourceFile>, Edit)>,
    /// What it does that an earlier version did not, if it was compared with one.
    pub changes: Vec<Change>,
    /// The findings that are left out because that version had them too.
    pub inherited: Vec<Finding>,
}

/// Rehearses the stacks in parallel, each in a cloud of its own.
pub fn rehearse(
    stacks: &[LoadedStack],
    settings: &Settings,
    progress: &dyn Progress,
) -> Vec<Rehearsed> {
    progress.begin("Rehearsing", Some(stacks.len() as u64));
    let rehearsed =
        stacks.par_iter().with_max_len(1).map(|stack| stack.rehearse(settings).without_traces());
    let rehearsed = rehearsed.inspect(|_| progress.advance(1)).collect();
    progress.end();
    rehearsed
}

impl Rehearsed {
    /// Traces are by far the largest part, and there may be a thousand stacks.
    pub fn without_traces(mut self) -> Self {
        self.report.attempts = Vec::new();
        self
    }

    /// A copy of what a summary takes from it.
    pub fn outcome(&self) -> Self {
        let Report { findings, unchecked, resources, resources_of, .. } = &self.report;
        let report = Report {
            findings: findings.clone(),
            unchecked: unchecked.clone(),
            resources: resources.clone(),
            resources_of: resources_of.clone(),
            ..Report::default()
        };
        Self {
            report,
            entries: self.entries.clone(),
            deployments: self.deployments,
            ..Self::default()
        }
    }
}

impl LoadedStack {
    pub fn rehearsal(&self) -> Rehearsal {
        self.rehearsal_after(&self.before)
    }

    pub(super) fn rehearsal_after(&self, before: &[Deployment]) -> Rehearsal {
        let tenant = self.deployments.first().map_or("", |first| &first.tenant);
        let mut cloud = self.recipe.stack.state.cloud(tenant);
        cloud.govern(&self.recipe.stack.policies);
        if let Some(registered) = &self.registered {
            cloud.registrations = Registrations::only(registered, false);
        }
        let (before, schemas) = (before.to_vec(), self.recipe.schemas.clone());
        Rehearsal { before, schemas, ..Rehearsal::new(cloud, self.deployments.clone()) }
    }

    pub fn rehearse(&self, settings: &Settings) -> Rehearsed {
        self.rehearse_after(&self.before, settings)
    }

    pub(super) fn rehearse_after(&self, before: &[Deployment], settings: &Settings) -> Rehearsed {
        isolated(|| self.judge(before, settings))
            .unwrap_or_else(|bug| self.stopped_by(&bug).judge(&[], settings))
    }

    fn judge(&self, before: &[Deployment], settings: &Settings) -> Rehearsed {
        let rehearsal = self.rehearsal_after(before);
        let registered = rehearsal.cloud.registrations.clone();
        let mut report = sinew_check::rehearse(rehearsal);
        self.tell_by_entry(&mut report);
        let is_on = |rule: &Rule| settings.severity(rule.name, Severity::Error).is_some();
        let mut edits = Vec::new();
        for (position, entry) in self.entries.iter().enumerate() {
            let Some(configuration) = entry.configuration else { continue };
            let written = report.resources.len();
            edits.extend(self.configurations[configuration].review(
                &mut report,
                &registered,
                &is_on,
            ));
            report.resources_of[position].extend_from_slice(&report.resources[written..]);
            places(&mut report).for_each(|place| _ = place.get_or_insert(position));
        }
        report.findings.retain_mut(|finding| {
            let Some(entry) = finding.deployment.and_then(|at| self.entries.get(at)) else { return true };
            // Neither is known to be deployed like this, and an idle module's callers choose its values.
            if (entry.is_idle_module || entry.is_guess) && finding.severity == Severity::Error {
                let doubt = match entry.is_guess {
                    true => "this is a warning until sinew.toml confirms the pairing with its parameter file",
                    false => "this is a warning while no deployment switches the module on",
                };
                let answer = finding.answer.take().map(|it| it + "; ").unwrap_or_default();
                (finding.severity, finding.answer) = (Severity::Warning, Some(answer + doubt));
            }
            !entry.is_idle_module || *finding.rule != PLACEHOLDER_VALUE
        });
        Rehearsed { edits, ..self.sift(report, settings) }
    }

    /// Has a report speak of the entries, rather than of the deployments that they make.
    fn tell_by_entry(&self, report: &mut Report) {
        for place in places(report) {
            *place = place.map(|made| self.entries.partition_point(|entry| entry.made.end <= made));
        }
        let written = |entry: &Entry| report.resources_of[entry.made.clone()].concat();
        report.resources_of = self.entries.iter().map(written).collect();
    }

    /// Applies directives and rule levels to a report on this stack, and adds its own faults.
    pub fn sift(&self, mut report: Report, settings: &Settings) -> Rehearsed {
        self.apply_directives(&mut report.findings);
        report.findings.extend(self.faults.iter().cloned());
        apply_levels(&mut report.findings, settings);
        // A module that is not at hand is compiled to a link, which says nothing more.
        let line =
            |gap: &Unchecked| (gap.location.file.path().to_owned(), gap.location.start().line);
        let missing = self.unchecked.iter().filter(|gap| gap.cause == GapCause::MissingModule);
        let missing: HashSet<_> = missing.map(line).collect();
        report.unchecked.retain(|gap| gap.cause != GapCause::Link || !missing.contains(&line(gap)));
        report.unchecked.extend(self.unchecked.iter().cloned());
        Rehearsed {
            operations: report.attempts.iter().map(|it| it.trace.operations.len()).sum(),
            report,
            entries: self.entries.clone(),
            deployments: self.deployments.len(),
            ..Rehearsed::default()
        }
    }
}

/// The deployment of each finding and gap.
fn places(report: &mut Report) -> impl Iterator<Item = &mut Option<usize>> {
    let findings = report.findings.iter_mut().map(|it| &mut it.deployment);
    findings.chain(report.unchecked.iter_mut().map(|it| &mut it.deployment))
}
