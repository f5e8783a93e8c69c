//! One template that is to be deployed, and loading it from its files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use sinew_arm::ResourceId;
use sinew_check::{Finding, Report};
use sinew_compiler::Options;
use sinew_driver::{deployment_at, load_settings};
use sinew_engine::Deployment;
use sinew_plan::OnUnlisted;
use sinew_repair::SafeForm;
use sinew_workspace::{
    DeploymentStack, FileKind, LoadedStack, Mode, ParameterSource, Progress, Restore, SchemaStore,
    ScopeNames, Settings, Stack, Summary, Workspace, absolute,
};

use crate::Review;

/// Its paths may be relative to the working folder.
pub struct Request {
    pub template: PathBuf,
    pub parameters: Vec<ParameterSource>,
    /// The account adds the subscription and the tenant.
    pub scope: ScopeNames,
    /// By default, that of the template's file.
    pub name: Option<String>,
    pub mode: Option<Mode>,
    pub deployment_stack: Option<DeploymentStack>,
    pub unlisted: OnUnlisted,
    /// Whether the template's safe form is deployed in its place.
    pub is_safe: bool,
    /// A file to use instead of the nearest `sinew.toml`.
    pub config: Option<PathBuf>,
    pub restore: Restore,
}

pub struct Loaded {
    pub(crate) request: Request,
    pub(crate) settings: Settings,
    pub(crate) stack: LoadedStack,
    /// Where `stack` is the safe form and differs from it, the original, if that compiles.
    pub(crate) as_written: Option<Deployment>,
    pub(crate) rewrites: Vec<Finding>,
}

impl Request {
    pub fn load(self, progress: &dyn Progress) -> Result<Loaded> {
        const NOT_TERRAFORM: &str = "Terraform plans and applies its own files";
        let settings = load_settings(self.config.as_deref())?;
        let mut deployment = deployment_at(&absolute(&self.template))?;
        ensure!(FileKind::of(&deployment.path) != Some(FileKind::Terraform), NOT_TERRAFORM);
        let mut sources = self.parameters.clone();
        sources.iter_mut().for_each(|source| source.anchor(&absolute(Path::new("."))));
        deployment.parameters.extend(sources);
        deployment.mode = self.mode;
        deployment.deployment_stack = self.deployment_stack.clone();
        deployment.scope = self.scope.clone();
        let mut workspace =
            Workspace::new(Options::default(), SchemaStore::from_environment().open()?);
        let files = Vec::from_iter(
            deployment.files().filter(|it| FileKind::of(it) != Some(FileKind::Json)).cloned(),
        );
        workspace.prepare(&files, self.restore, progress);
        let stack = Stack::of(vec![deployment]);
        if let Some(misuse) = stack.misuse_of_deployment_stacks() {
            bail!(misuse);
        }
        let stack = workspace.load(&[stack], &[]).remove(0);
        ensure!(stack.configurations.is_empty(), NOT_TERRAFORM);
        let loaded =
            Loaded { request: self, settings, stack, as_written: None, rewrites: Vec::new() };
        Ok(if loaded.request.is_safe { loaded.made_safe(workspace) } else { loaded })
    }
}

impl Loaded {
    /// The scope that the template deploys to, unless errors kept it from being loaded.
    pub fn target(&self) -> Option<ResourceId> {
        self.stack.deployments.first().map(Deployment::target)
    }

    /// Why there is nothing to plan, if the template or its parameters have errors.
    pub fn unloadable(&self) -> Option<Review> {
        self.stack.deployments.is_empty().then(|| Review {
            summary: Summary::new(
                vec![self.stack.sift(Report::default(), &Settings::default())],
                None,
            ),
            ..Review::default()
        })
    }

    fn made_safe(self, workspace: Workspace) -> Self {
        let SafeForm { stack, notes, .. } =
            SafeForm::of(&Arc::new(workspace), &self.stack, &self.settings);
        let differs = |it: &&Deployment| {
            stack.deployments.iter().any(|safe| safe.template.json != it.template.json)
        };
        let as_written = self.stack.deployments.first().filter(differs).cloned();
        Self { stack, as_written, rewrites: notes, ..self }
    }
}
