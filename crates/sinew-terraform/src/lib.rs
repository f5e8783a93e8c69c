//! Terraform configurations, as far as template deployments and resource providers.
//!
//! [`Configuration::read`] gives the deployments that a configuration makes. After they have been
//! rehearsed like any others, [`Configuration::review`] adds what only Terraform can get wrong.

mod check;
mod configuration;
mod deployment;
mod eval;
mod graph;
mod inputs;
mod json;
mod load;
mod module;
mod plan;
mod provider;
mod references;
mod repair;
mod secrets;
mod sets;
mod syntax;
mod term;
mod text;
mod version;
mod write;

use sinew_check::{GapCause, Unchecked};
use sinew_source::{Location, Mapped};

pub use check::Coverage;
pub use configuration::Configuration;
pub use inputs::{Inputs, Target, Variables};
pub use module::variables;
pub use plan::is_plan;
pub use secrets::secret_spans;
pub use write::registering_blocks;

fn gap(location: Location, reason: impl Into<String>) -> Unchecked {
    Unchecked::new(GapCause::Terraform, Mapped::at(location), reason)
}
