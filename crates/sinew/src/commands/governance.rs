//! The flags for Azure Policy and for deployment stacks, which several commands share.

use std::path::PathBuf;

use sinew_cloud::stacks::{DenyMode, Unmanage};
use sinew_workspace::{DeploymentStack, PolicySources, absolute};

#[derive(Default, clap::Args)]
pub(super) struct PolicyFlags {
    /// A JSON file or a folder of definitions, initiatives, assignments or exemptions
    #[arg(long, value_name = "PATH")]
    policy: Vec<PathBuf>,
    /// Definitions that are only looked up, such as Azure's built-in ones
    #[arg(long, value_name = "PATH")]
    policy_library: Vec<PathBuf>,
    /// Assign this archetype of the landing-zone library, such as corp, and those above it
    #[arg(long, value_name = "NAME")]
    archetype: Option<String>,
}

#[derive(Default, clap::Args)]
pub(super) struct StackFlags {
    /// Deploy through this Azure deployment stack
    #[arg(long, value_name = "NAME")]
    deployment_stack: Option<String>,
    /// For what leaves the stack: detachAll, deleteResources or deleteAll [default: detachAll]
    #[arg(long, value_name = "ACTION", requires = "deployment_stack")]
    action_on_unmanage: Option<Unmanage>,
    /// none, denyDelete or denyWriteAndDelete [default: what the stack has]
    #[arg(long, value_name = "MODE", requires = "deployment_stack")]
    deny_settings_mode: Option<DenyMode>,
}

impl PolicyFlags {
    pub(super) fn sources(&self) -> PolicySources {
        let anchored = |paths: &[PathBuf]| paths.iter().map(|path| absolute(path)).collect();
        PolicySources {
            paths: anchored(&self.policy),
            library: anchored(&self.policy_library),
            archetype: self.archetype.clone(),
        }
    }
}

impl StackFlags {
    pub(super) fn stack(&self) -> Option<DeploymentStack> {
        let Self { action_on_unmanage, deny_settings_mode, .. } = *self;
        let name = self.deployment_stack.clone()?;
        Some(DeploymentStack { name, action_on_unmanage, deny_settings_mode })
    }
}
