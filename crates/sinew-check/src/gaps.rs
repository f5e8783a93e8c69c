//! What a rehearsal did not get to.

use rustc_hash::FxHashSet;
use sinew_cloud::GapKind;
use sinew_engine::{GapCause, Operation, OperationKind, Outcome, Site, Trace};
use sinew_source::{Location, Mapped};

use crate::history::History;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Unchecked {
    pub location: Location,
    pub callers: Vec<Location>,
    pub cause: GapCause,
    pub reason: String,
    /// As for [`crate::Finding::deployment`].
    pub deployment: Option<usize>,
}

impl Unchecked {
    pub fn new(cause: GapCause, at: Mapped, reason: impl Into<String>) -> Self {
        let Mapped { location, callers, .. } = at;
        Self { location, callers, cause, reason: reason.into(), deployment: None }
    }
}

pub(crate) fn of(history: &History) -> Vec<Unchecked> {
    let (mut seen, mut all) = (FxHashSet::default(), Vec::new());
    for attempt in history.reported() {
        let (trace, deployment) = (&attempt.trace, Some(attempt.position));
        let mut note_at = |at: Mapped, cause, reason: &str| {
            let gap = Unchecked { deployment, ..Unchecked::new(cause, at, reason) };
            if seen.insert((deployment, gap.location.clone(), gap.reason.clone())) {
                all.push(gap);
            }
        };
        attempt
            .unapplied
            .iter()
            .for_each(|(at, reason)| note_at(at.clone(), GapCause::Policy, reason));
        let mut note = |site: &Site, cause, reason: &str| note_at(site.locate(), cause, reason);
        // A policy that the first run assigns has its first say in the second.
        for operation in &trace.operations {
            for gap in operation
                .effects
                .gaps
                .iter()
                .filter(|it| attempt.run == 1 || it.kind != GapKind::Members)
            {
                let is_unsupported = gap.kind == GapKind::UnsupportedPolicy;
                let cause = if is_unsupported { GapCause::Policy } else { GapCause::UnknownValue };
                note(&operation.site.join(&gap.at), cause, &gap.reason);
            }
        }
        if attempt.run > 1 {
            continue;
        }
        trace.unchecked.iter().for_each(|it| note(&it.site, it.cause, &it.reason));
        if let Some(limit) = trace.faults.iter().find(|fault| fault.is_own_limit) {
            note(
                &limit.site,
                GapCause::Limit,
                &format!("not rehearsed further: {}", limit.message),
            );
        } else if let Some((site, reason)) = stop(trace) {
            note(site, GapCause::Errors, reason);
        }
    }
    all
}

/// Where an error first keeps something from being deployed.
fn stop(trace: &Trace) -> Option<(&Site, &'static str)> {
    let Trace { operations, faults, .. } = trace;
    if operations.is_empty() {
        return Some((&faults.last()?.site, "not rehearsed, because of errors in it"));
    }
    let has_failed = |it: &Operation| {
        it.outcome == Outcome::Failed
            && matches!(it.kind, OperationKind::Write | OperationKind::Deployment)
    };
    // A module fails with what is in it, which is the better place.
    let holders = FxHashSet::from_iter(operations.iter().filter_map(|it| it.parent));
    let is_cause = |(at, it): &(usize, &Operation)| has_failed(it) && !holders.contains(at);
    let first = operations.iter().enumerate().find(is_cause).map(|(_, it)| it);
    let is_blocked =
        |it: &&Operation| it.outcome == Outcome::Blocked && it.kind != OperationKind::Outputs;
    match (first, operations.iter().find(is_blocked)) {
        (Some(failed), Some(_)) => {
            Some((&failed.site, "this fails, so what waits for it is not rehearsed"))
        }
        (Some(failed), None) => Some((&failed.site, "this fails, so it is not rehearsed further")),
        (None, blocked) => {
            Some((&blocked?.site, "this waits for a failure, so it is not rehearsed"))
        }
    }
}
