//! Whether a fault has gone away once some values are unknown, or has only dropped out of sight.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use sinew_engine::{GapCause, Outcome};
use sinew_source::Location;

use super::stops_the_first_run;
use crate::rules::invalid_template;
use crate::{Finding, Report};

/// The faults that are still there with every suspect unknown.
pub(super) struct Standing {
    findings: FxHashSet<(&'static str, Location, Vec<Location>)>,
    /// A fault under a condition that has become unknown is a gap, but has not gone away.
    doubts: FxHashSet<(Location, Vec<Location>)>,
    /// The declarations that a blank switches on. It is a choice like any other, and what only their
    /// unknown conditions hide has not gone away either.
    pub(super) conditional: Vec<Location>,
}

/// The extents of the declarations that surely run in `report`, but not in `blind`.
pub(super) fn newly_conditional(report: &Report, blind: &Report) -> Vec<Location> {
    let declarations = |report: &Report, is_certain| {
        let operations = report.attempts.iter().flat_map(|it| &it.trace.operations);
        let wanted =
            operations.filter(|it| it.outcome != Outcome::Skipped && it.is_certain() == is_certain);
        let sites = wanted.map(|it| {
            ((Arc::as_ptr(&it.site.map).addr(), it.site.pointer.clone()), it.site.clone())
        });
        FxHashMap::from_iter(sites)
    };
    let certain = declarations(report, true);
    let turned =
        declarations(blind, false).into_iter().filter(|(key, _)| certain.contains_key(key));
    turned.map(|(_, site)| site.locate()).map(|it| it.location.file.at(it.extent)).collect()
}

impl Standing {
    pub(super) fn in_report(report: &Report) -> Self {
        let findings = report.findings.iter();
        let doubts = report.unchecked.iter().filter(|it| it.cause == GapCause::UnknownValue);
        Self {
            findings: findings
                .map(|it| (it.rule.name, it.location.clone(), it.callers.clone()))
                .collect(),
            doubts: doubts.map(|it| (it.location.clone(), it.callers.clone())).collect(),
            conditional: Vec::new(),
        }
    }

    pub(super) fn has(&self, finding: &Finding) -> bool {
        let Finding { rule, location, callers, related, .. } = finding;
        let is_conditional = |at: &Location| {
            self.conditional
                .iter()
                .any(|it| it.span.contains(at.span) && it.file.path() == at.file.path())
        };
        self.findings.contains(&(rule.name, location.clone(), callers.clone()))
            || **rule == invalid_template::RULE
                && self.doubts.contains(&(location.clone(), callers.clone()))
            || !stops_the_first_run(finding)
                && related.iter().map(|it| &it.location).chain([location]).any(is_conditional)
    }
}
