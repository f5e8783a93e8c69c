//! Whether a fault has gone away once some values are unknown, or has only dropped out of sight.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use sinew_engine::{GapCause, Operation, Outcome, Site};
use sinew_source::{Location, Pointer, Span};

use super::stops_the_first_run;
use crate::rules;
use crate::{Finding, Report};

/// What a rehearsal with every suspect unknown says of the faults of one without.
pub(super) struct Standing {
    findings: FxHashSet<Key>,
    /// A fault under a condition that has become unknown is a gap, but has not gone away.
    doubts: FxHashSet<(Location, Vec<Location>)>,
    /// What it no longer gets to, such as a template whose link has become unknown.
    unreached: Extents,
    /// What a blank switches on. That is a choice like any other, and a race between two such
    /// declarations is not ended by making their conditions unknown.
    conditional: Extents,
}

/// A finding's rule, fact, place and callers. A computed body has many facts at one place.
pub(super) type Key = (&'static str, Option<&'static str>, Location, Vec<Location>);

pub(super) fn key(finding: &Finding) -> Key {
    let fact = finding
        .evidence
        .and_then(|it| it.fact)
        .filter(|_| *finding.rule == rules::INVALID_PROPERTY);
    (finding.rule.name, fact, finding.location.clone(), finding.callers.clone())
}

#[derive(Default)]
struct Extents(FxHashMap<PathBuf, Vec<Span>>);

/// By source map and pointer.
type Declarations<'a> = FxHashMap<(usize, &'a Pointer), &'a Site>;

impl Standing {
    pub(super) fn new(report: &Report, blind: &Report, has_blanks: bool) -> Self {
        let has_run = |it: &Operation| !matches!(it.outcome, Outcome::Skipped | Outcome::Blocked);
        let (ran, still_ran) = (declarations(report, has_run), declarations(blind, has_run));
        let maps = FxHashSet::from_iter(still_ran.keys().map(|(map, _)| *map));
        let mut unreached = Extents::default();
        for ((map, _), site) in ran.iter().filter(|(key, _)| !still_ran.contains_key(key)) {
            let root = Site { map: Arc::clone(&site.map), pointer: Pointer::root() };
            unreached.add(if maps.contains(map) { site } else { &root });
        }
        let mut conditional = Extents::default();
        if has_blanks {
            let certain = declarations(report, |it| has_run(it) && it.is_certain());
            for (key, site) in declarations(blind, |it| has_run(it) && !it.is_certain()) {
                if certain.contains_key(&key) {
                    conditional.add(site);
                }
            }
        }
        let findings = blind.findings.iter().map(key);
        let doubts = blind.unchecked.iter().filter(|it| it.cause == GapCause::UnknownValue);
        let doubts = doubts.map(|it| (it.location.clone(), it.callers.clone()));
        Self { findings: findings.collect(), doubts: doubts.collect(), unreached, conditional }
    }

    pub(super) fn has(&self, finding: &Finding) -> bool {
        let Finding { rule, location, callers, related, .. } = finding;
        let mut places = related.iter().map(|it| &it.location).chain([location]);
        self.findings.contains(&key(finding))
            || **rule == rules::INVALID_TEMPLATE
                && self.doubts.contains(&(location.clone(), callers.clone()))
            || self.unreached.holds(location)
            || !stops_the_first_run(finding) && places.any(|at| self.conditional.holds(at))
    }
}

fn declarations(report: &Report, is_wanted: impl Fn(&Operation) -> bool) -> Declarations<'_> {
    let operations = report.attempts.iter().flat_map(|it| &it.trace.operations);
    let sites = operations.filter(|it| is_wanted(it)).map(|it| &it.site);
    sites.map(|site| ((Arc::as_ptr(&site.map).addr(), &site.pointer), site)).collect()
}

impl Extents {
    fn add(&mut self, site: &Site) {
        let at = site.locate();
        self.0.entry(at.location.file.path().to_owned()).or_default().push(at.extent);
    }

    fn holds(&self, at: &Location) -> bool {
        self.0
            .get(at.file.path())
            .is_some_and(|extents| extents.iter().any(|it| it.contains(at.span)))
    }
}
