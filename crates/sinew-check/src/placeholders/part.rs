//! The part of a large deployment in which some faults arise. A search for the values behind them
//! rehearses dozens of times, and needs no more than that part.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use sinew_arm::ResourceId;
use sinew_engine::{LeftOut, Operation, OperationKind, Outcome};

use super::standing::key;
use crate::{Finding, Rehearsal, Report, judge};

/// A smaller rehearsal is quick enough as a whole.
const MIN_OPERATIONS: usize = 600;

pub(super) struct Part<'r> {
    /// Without the outermost modules, or the second run, if the faults do not need them.
    pub rehearsal: Rehearsal,
    pub report: Report,
    pub faults: Vec<&'r Finding>,
}

impl<'r> Part<'r> {
    /// That of the faults of the first run, or of the others if there are none. `None` for a small
    /// rehearsal, and if one of those faults does not show in the part.
    pub(super) fn around(
        faults: &[&'r Finding],
        whole: &Rehearsal,
        report: &Report,
    ) -> Option<Self> {
        let traces = report.attempts.iter().map(|attempt| &attempt.trace);
        if traces.map(|it| it.operations.len()).sum::<usize>() < MIN_OPERATIONS {
            return None;
        }
        let (early, late): (Vec<&Finding>, _) = faults.iter().partition(|it| it.run != Some(2));
        let mut rehearsal = Rehearsal { skips_second_run: !early.is_empty(), ..whole.clone() };
        let faults = if early.is_empty() { late } else { early };
        let harmed =
            faults.iter().filter_map(|it| Some(it.resource.as_ref()?.top_level())).collect();
        for attempt in report.attempts.iter().filter(|attempt| attempt.run == 1) {
            rehearsal.deployments[attempt.position].observer.left_out =
                bystanders(&attempt.trace.operations, &harmed);
        }
        let report = judge(&rehearsal);
        let shown = FxHashSet::from_iter(report.findings.iter().map(key));
        faults.iter().all(|it| shown.contains(&key(it))).then_some(Self {
            rehearsal,
            report,
            faults,
        })
    }
}

/// The outermost modules in which nothing fails, writes a `harmed` resource or one that it needs,
/// or is read by a module that is kept.
fn bystanders(operations: &[Operation], harmed: &FxHashSet<ResourceId>) -> LeftOut {
    let mut outermost = Vec::with_capacity(operations.len());
    for (at, operation) in operations.iter().enumerate() {
        outermost.push(operation.parent.map_or(at, |parent| outermost[parent]));
    }
    let is_faulty =
        |it: &Operation| it.outcome == Outcome::Failed || harmed.contains(&it.id.top_level());
    let needs = operations.iter().filter(|it| is_faulty(it)).flat_map(|it| &it.effects.needs);
    let mut needed = FxHashSet::from_iter(needs.map(|need| need.id.top_level()));
    // The members of a loop share one place.
    let place = |at: usize| &operations[outermost[at]].site.pointer;
    let mut kept = FxHashSet::default();
    loop {
        let known = kept.len();
        for (at, operation) in operations.iter().enumerate() {
            if is_faulty(operation) || needed.contains(&operation.id.top_level()) {
                kept.insert(place(at));
            }
        }
        if kept.len() == known {
            break;
        }
        let inside = operations.iter().enumerate().filter(|(at, _)| kept.contains(place(*at)));
        needed.extend(inside.flat_map(|(_, it)| &it.reads).map(|read| read.need.id.top_level()));
    }
    let modules =
        operations.iter().filter(|it| it.parent.is_none() && it.kind == OperationKind::Deployment);
    Arc::new(modules.map(|it| &it.site.pointer).filter(|it| !kept.contains(it)).cloned().collect())
}
