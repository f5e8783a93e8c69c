//! The flags that say which deployments a command is for.

use std::path::PathBuf;

use anyhow::Result;
use sinew_driver::{Overrides, Selection};
use sinew_workspace::{Mode, ParameterSource, ScopeNames};

use super::compiling::Restoring;
use super::governance::{PolicyFlags, StackFlags};
use crate::stray;

#[derive(Default, clap::Args)]
pub(super) struct SelectionFlags {
    /// .bicep, .bicepparam, ARM .json or .tf files, or folders to search [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A parameter file, or NAME=VALUE, as in az. What has no value stays unknown
    #[arg(short, long, value_name = "FILE|NAME=VALUE")]
    parameters: Vec<ParameterSource>,
    /// Deploy the paths to one cloud: each in order, then each again
    #[arg(long)]
    together: bool,
    /// Start from a cloud to which OLD was deployed once
    #[arg(long, value_name = "OLD")]
    after: Vec<PathBuf>,
    /// Start from what `sinew pull` read, or from JSON that az printed
    #[arg(long, value_name = "FILE")]
    state: Vec<PathBuf>,
    /// Check only this stack of sinew.toml
    #[arg(long, value_name = "NAME", conflicts_with_all = ["paths", "together"])]
    stack: Vec<String>,
    /// Use this file instead of the nearest sinew.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    restoring: Restoring,
    #[command(flatten, next_help_heading = "Where it is deployed")]
    target: TargetFlags,
    #[command(flatten, next_help_heading = "Azure Policy")]
    policies: PolicyFlags,
}

#[derive(Default, clap::Args)]
struct TargetFlags {
    /// The resource group [default: rg]
    #[arg(short = 'g', long, value_name = "NAME")]
    resource_group: Option<String>,
    /// Its region [default: eastus]
    #[arg(short, long, value_name = "REGION")]
    location: Option<String>,
    /// The subscription [default: 00000000-0000-0000-0000-000000000001]
    #[arg(long, value_name = "ID")]
    subscription: Option<String>,
    /// The management group [default: mg]
    #[arg(long, value_name = "NAME")]
    management_group: Option<String>,
    /// The tenant [default: 00000000-0000-0000-0000-000000000002]
    #[arg(long, value_name = "ID")]
    tenant: Option<String>,
    /// `complete` deletes what the template does not declare [default: incremental]
    #[arg(long, value_name = "incremental|complete", value_parser = parse_mode)]
    mode: Option<Mode>,
    /// Only these providers and Azure's defaults are registered, and no more can be
    #[arg(long, value_name = "NAMESPACE,…", value_delimiter = ',')]
    registered: Option<Vec<String>>,
    #[command(flatten)]
    deployment_stack: StackFlags,
}

impl SelectionFlags {
    pub(super) fn of_paths(paths: Vec<PathBuf>, restoring: Restoring) -> Self {
        Self { paths, restoring, ..Self::default() }
    }

    /// Refuses an argument that may be a stray secret, before a later error could quote it.
    pub(super) fn refuse_strays(&self) -> Result<()> {
        stray::refuse_parameters(&self.parameters)?;
        stray::refuse_paths(self.paths.iter().map(PathBuf::as_path), !self.parameters.is_empty())
    }

    pub(super) fn selection(&self) -> Selection {
        Selection {
            paths: self.paths.clone(),
            parameters: self.parameters.clone(),
            together: self.together,
            before: self.after.clone(),
            state: self.state.clone(),
            stacks: self.stack.clone(),
            config: self.config.clone(),
            restore: self.restoring.wanted(),
            overrides: self.target.overrides(),
            policies: self.policies.sources(),
        }
    }
}

impl TargetFlags {
    fn overrides(&self) -> Overrides {
        let trimmed = |names: &Vec<String>| names.iter().map(|it| it.trim().to_owned()).collect();
        Overrides {
            scope: ScopeNames {
                resource_group: self.resource_group.clone(),
                location: self.location.clone(),
                subscription: self.subscription.clone(),
                management_group: self.management_group.clone(),
                tenant: self.tenant.clone(),
            },
            mode: self.mode,
            deployment_stack: self.deployment_stack.stack(),
            registered: self.registered.as_ref().map(trimmed),
        }
    }
}

pub(super) fn parse_mode(text: &str) -> Result<Mode, &'static str> {
    match text.to_ascii_lowercase().as_str() {
        "incremental" => Ok(Mode::Incremental),
        "complete" => Ok(Mode::Complete),
        _ => Err("the modes are incremental and complete"),
    }
}
