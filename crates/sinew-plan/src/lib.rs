//! What a deployment would change in a live subscription, and what it would take away.
//!
//! Nothing here reads Azure. A [`Plan`] says what it still needs to know; the caller reads that
//! and plans again, until nothing new is asked.

mod carry;
mod changes;
mod diff;
mod doubts;
mod dropped;
mod facts;
mod live;
mod losses;
mod members;
mod plan;
mod queries;
#[cfg(test)]
mod recordings;
mod sameness;
mod secrets;
mod stacks;
mod varying;

use sinew_engine::{Deployment, Run};
use sinew_types::Schemas;

pub use changes::{Action, Change};
pub use diff::PropertyChange;
pub use losses::Loss;
pub use plan::Plan;
pub use secrets::{Secrets, holds_secret};
pub use stacks::stack_request;

pub struct Proposal {
    pub deployment: Deployment,
    /// Where `deployment` is a rewritten form, the original. What that would delete needs a
    /// decision too, even though the rewritten form would spare it.
    pub as_written: Option<Deployment>,
    pub unlisted: OnUnlisted,
    pub run: Run,
    /// Where they are installed, what they mark read-only is no loss.
    pub schemas: Option<Schemas>,
}

/// What becomes of live children, members of lists and references that the template does not list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OnUnlisted {
    #[default]
    Undecided,
    Kept,
    Pruned,
}
