//! The work of `pull`, `plan` and `deploy`, which talk to Azure.
//!
//! A [`Request`] is loaded from files, and then planned against the live state as often as needed.
//! [`Deploy`] carries a plan out. It knows no terminal: an [`Operator`] is handed in, to be shown
//! the plan, to confirm it, and to hear of each step.

mod deploy;
mod operator;
mod outputs;
mod parameters;
mod planning;
mod providers;
mod pull;
mod redaction;
mod request;
mod review;
mod situation;
mod steps;

use anyhow::{Context, Result};
use sinew_azure::Account;

pub use deploy::{Deploy, Verdict};
pub use operator::{Conclusion, Event, Failure, Operator, Stage};
pub use pull::Pulled;
pub use request::{Loaded, Request};
pub use review::Review;
pub use situation::Situation;

fn subscription(account: &Account) -> Result<&str> {
    account.subscription.as_deref().context("choose a subscription with --subscription")
}
