//! From files and settings to findings: loading deployments, rehearsing them, and sifting what
//! comes back.

mod baseline;
mod faults;
mod idle;
mod lints;
mod load;
mod parameters;
mod providers;
mod rehearse;
mod risk;
mod sieve;
mod since;
mod stack;
mod summary;
mod terraform;

pub use baseline::{Baseline, BaselineError, fingerprint, subject};
pub use faults::{start_of, unreadable};
pub(crate) use idle::declares_resources;
pub use load::DEFAULT_SUBSCRIPTION;
pub use providers::{Namespace, Providers, Standing};
pub use rehearse::{Rehearsed, rehearse};
pub use risk::may_delete_children;
pub use since::Since;
pub use stack::{Entry, LoadedStack};
pub use summary::{Coverage, Reported, Status, Summary};
pub(crate) use terraform::{TerraformFolder, add_terraform_entries, survey_terraform};
