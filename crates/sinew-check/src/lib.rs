//! Rehearses deployments twice, and applies the rules to what happened.

mod changes;
mod finding;
mod focus;
mod gaps;
mod history;
mod misfits;
mod needs;
mod observations;
mod outline;
mod placeholders;
mod policies;
mod predictions;
mod providers;
mod report;
mod rule;
pub mod rules;
mod strays;

use sinew_cloud::Cloud;
use sinew_engine::Deployment;
use sinew_types::Schemas;

pub use changes::{Action, Change};
pub use finding::{Finding, Remedy};
pub use gaps::Unchecked;
pub use history::Attempt;
pub use outline::{Fate, Outline, Row, RowKind};
pub use placeholders::{has_bare_placeholder, is_unchosen, without_substitutions};
pub use providers::{ProviderNeed, ProviderSurvey, spelling};
pub use report::Report;
pub use rule::{Example, Rule};
pub use sinew_engine::GapCause;

/// Deployments that share one cloud.
#[derive(Clone)]
pub struct Rehearsal {
    /// The state to start from.
    pub cloud: Cloud,
    /// Deployed once each, first. Their own faults are not reported.
    pub before: Vec<Deployment>,
    /// Deployed in order, and then each again.
    pub deployments: Vec<Deployment>,
    /// Azure's, if they are installed.
    pub schemas: Option<Schemas>,
    /// For a search that is only about faults of the first run.
    pub skips_second_run: bool,
}

impl Rehearsal {
    pub fn new(cloud: Cloud, deployments: Vec<Deployment>) -> Self {
        Self { cloud, before: Vec::new(), deployments, schemas: None, skips_second_run: false }
    }
}

pub fn rehearse(mut rehearsal: Rehearsal) -> Report {
    rehearsal.cloud.trusts_observations = true;
    let mut report = placeholders::settle(&mut rehearsal);
    policies::excuse(&rehearsal, &mut report);
    observations::excuse(&mut rehearsal, &mut report);
    report
}

fn judge(rehearsal: &Rehearsal) -> Report {
    let history = history::History::record(rehearsal);
    let mut findings = Vec::new();
    for rule in rules::of_faults() {
        if let rule::Origin::Trace(detect) = rule.origin {
            detect(&history, &mut findings);
        }
    }
    Report::new(history, findings)
}
