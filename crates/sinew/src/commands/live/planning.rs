//! The flags that `plan` and `deploy` share.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use sinew_arm::ResourceId;
use sinew_azure::Account;
use sinew_catalog::types::RESOURCE_GROUP;
use sinew_deploy::{Loaded, Request, Review};
use sinew_plan::OnUnlisted;
use sinew_source::Severity;
use sinew_workspace::{FileKind, Mode, ParameterSource, ScopeNames};

use super::{Connecting, parse_name};
use crate::commands::compiling::Restoring;
use crate::commands::governance::StackFlags;
use crate::commands::selection::parse_mode;
use crate::stray;
use crate::terminal::{self, Bar};

#[derive(clap::Args)]
pub(super) struct Planning {
    /// A .bicep, .bicepparam or ARM .json file
    template: Option<PathBuf>,
    /// The same, as az spells it
    #[arg(short = 'f', long, value_name = "FILE", conflicts_with = "template")]
    template_file: Option<PathBuf>,
    /// Parameter files, JSON or NAME=VALUE, as in az
    #[arg(short, long, value_name = "FILE|NAME=VALUE", num_args = 1..)]
    parameters: Vec<ParameterSource>,
    /// Keep live children, list members and references that the template does not list
    #[arg(long)]
    keep_unlisted: bool,
    /// Remove them
    #[arg(long, conflicts_with = "keep_unlisted")]
    prune: bool,
    /// Use the template as it is written, and not its safe form
    #[arg(long)]
    no_safe: bool,
    /// List everything that was left unchecked
    #[arg(short, long)]
    pub verbose: bool,
    /// Use this file instead of the nearest sinew.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    restoring: Restoring,
    #[command(flatten, next_help_heading = "Where it is deployed")]
    target: TargetFlags,
    #[command(flatten, next_help_heading = "Connection")]
    connecting: Connecting,
}

#[derive(clap::Args)]
struct TargetFlags {
    /// For a template at group scope
    #[arg(short = 'g', long, value_name = "NAME", value_parser = parse_name)]
    resource_group: Option<String>,
    /// For a template at management group scope
    #[arg(short = 'm', long, alias = "management-group", value_name = "NAME", value_parser = parse_name)]
    management_group_id: Option<String>,
    /// Above group scope, the region that keeps the deployment's record
    #[arg(short, long, value_name = "REGION")]
    location: Option<String>,
    /// The deployment's name [default: that of the template's file]
    #[arg(short, long, value_parser = parse_name)]
    name: Option<String>,
    /// `complete` deletes what the template does not declare [default: incremental]
    #[arg(long, value_name = "incremental|complete", value_parser = parse_mode)]
    mode: Option<Mode>,
    #[command(flatten)]
    deployment_stack: StackFlags,
}

impl Planning {
    pub(super) fn connect(&self) -> Result<Account> {
        self.connecting.connect()
    }

    pub(super) fn load(&self) -> Result<Loaded> {
        stray::refuse_parameters(&self.parameters)?;
        stray::refuse_paths(self.template.as_deref(), !self.parameters.is_empty())?;
        let mut parameters = self.parameters.clone();
        let request = Request {
            template: self.entry(&mut parameters)?,
            parameters,
            scope: ScopeNames {
                resource_group: self.target.resource_group.clone(),
                management_group: self.target.management_group_id.clone(),
                location: self.target.location.clone(),
                ..ScopeNames::default()
            },
            name: self.target.name.clone(),
            mode: self.target.mode,
            deployment_stack: self.target.deployment_stack.stack(),
            unlisted: self.on_unlisted(),
            is_safe: !self.no_safe,
            config: self.config.clone(),
            restore: self.restoring.wanted(),
        };
        let loaded = request.load(&Bar::default())?;
        loaded.target().map_or(Ok(()), |scope| self.target.suits(&scope))?;
        Ok(loaded)
    }

    /// Since `-p` takes several values, a template that follows it arrives among them. And as in
    /// az, a `.bicepparam` file needs none beside it.
    fn entry(&self, sources: &mut Vec<ParameterSource>) -> Result<PathBuf> {
        if let Some(path) = self.template.as_ref().or(self.template_file.as_ref()) {
            return Ok(path.clone());
        }
        let place = |kind| {
            sources
                .iter()
                .rposition(|it| it.file().is_some_and(|it| FileKind::of(it) == Some(kind)))
        };
        let place = [FileKind::Bicep, FileKind::BicepParameters, FileKind::Json]
            .into_iter()
            .find_map(place);
        place
            .and_then(|at| sources.remove(at).file().cloned())
            .context("name a template: a .bicep, .bicepparam or .json file")
    }

    fn on_unlisted(&self) -> OnUnlisted {
        match (self.keep_unlisted, self.prune) {
            (true, _) => OnUnlisted::Kept,
            (_, true) => OnUnlisted::Pruned,
            _ => OnUnlisted::Undecided,
        }
    }
}

impl TargetFlags {
    /// The template decides the scope. A flag for another scope most likely means the wrong file.
    fn suits(&self, scope: &ResourceId) -> Result<()> {
        let is_group = scope.is_type(RESOURCE_GROUP);
        let is_management_group = scope.is_management_group();
        let noun = sinew_catalog::types::noun(scope.resource_type());
        let flags = [
            ("-g", self.resource_group.is_some(), is_group),
            ("--management-group-id", self.management_group_id.is_some(), is_management_group),
        ];
        for (flag, is_given, is_needed) in flags {
            let advice = if is_needed { "name it with" } else { "leave out" };
            ensure!(is_given == is_needed, "the template deploys to a {noun}: {advice} {flag}");
        }
        ensure!(
            is_group || self.location.is_some(),
            "the template deploys to a {noun}: give a region with -l"
        );
        ensure!(
            is_group || self.mode != Some(Mode::Complete),
            "only a resource group has Complete mode"
        );
        let is_stack = self.deployment_stack.stack().is_some();
        ensure!(!is_stack || *scope != ResourceId::tenant(), "a tenant has no deployment stacks");
        ensure!(
            !is_stack || self.name.is_none(),
            "a deployment stack names its own deployments: leave out --name"
        );
        Ok(())
    }
}

pub(super) fn mention_denied_safe_form(review: &Review) {
    if review.is_safe_form_denied {
        terminal::remark(
            Severity::Note,
            "a policy denies the safe form, so the template is used as it is written",
        );
    }
}
