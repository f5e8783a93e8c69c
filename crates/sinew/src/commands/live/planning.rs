//! What `plan` and `deploy` share: from arguments to a plan against the live state.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result, bail, ensure};
use sinew_arm::{Object, ResourceId};
use sinew_azure::{Account, Surveyor, check_deployment_name};
use sinew_catalog::types::{DEPLOYMENT, RESOURCE_GROUP};
use sinew_check::{Finding, Report};
use sinew_compiler::Options;
use sinew_driver::{deployment_at, load_settings};
use sinew_engine::{Deployment, Run};
use sinew_plan::{Fate, Plan, Proposal};
use sinew_repair::SafeForm;
use sinew_source::Severity;
use sinew_state::Query;
use sinew_workspace::{
    Baseline, FileKind, LoadedStack, Mode, ParameterSource, Reported, SchemaStore, Scope, Settings,
    Stack, Summary, Workspace, absolute,
};

use super::{Connecting, parameters, parse_name, subscription};
use crate::commands::compiling::Restoring;
use crate::commands::governance::StackFlags;
use crate::commands::selection::parse_mode;
use crate::report::plan::Review;
use crate::stray;
use crate::terminal::{self, Bar};

/// Each round reads what the one before showed to be needed: children, holders, and ids that
/// other reads gave.
const MAX_ROUNDS: usize = 64;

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
    target: Target,
    #[command(flatten, next_help_heading = "Connection")]
    connecting: Connecting,
}

#[derive(clap::Args)]
struct Target {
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

pub(super) struct Loaded<'a> {
    args: &'a Planning,
    settings: Settings,
    stack: LoadedStack,
    /// Where `stack` is the safe form and differs from it, the original, if that compiles.
    as_written: Option<Deployment>,
    rewrites: Vec<Finding>,
}

pub(super) struct Planned<'a> {
    pub plan: Plan,
    pub review: Review,
    /// It holds what the plan rests on.
    pub surveyor: Surveyor<'a>,
    pub id: ResourceId,
    pub parameters: Object,
}

impl Planning {
    pub(super) fn connect(&self) -> Result<Account> {
        self.connecting.connect()
    }

    pub(super) fn load(&self) -> Result<Loaded<'_>> {
        let settings = load_settings(self.config.as_deref())?;
        stray::refuse_parameters(&self.parameters)?;
        stray::refuse_paths(self.template.as_deref(), !self.parameters.is_empty())?;
        let mut sources = self.parameters.clone();
        sources.iter_mut().for_each(|source| source.anchor(&absolute(Path::new("."))));
        let mut deployment = deployment_at(&self.entry(&mut sources)?)?;
        let kind = FileKind::of(&deployment.path);
        ensure!(kind != Some(FileKind::Terraform), "Terraform plans and applies its own files");
        deployment.parameters.extend(sources);
        deployment.mode = self.target.mode;
        deployment.deployment_stack = self.target.deployment_stack.stack();
        deployment.scope = Scope {
            resource_group: self.target.resource_group.clone(),
            management_group: self.target.management_group_id.clone(),
            location: self.target.location.clone(),
            ..Scope::default()
        };
        let mut workspace =
            Workspace::new(Options::default(), SchemaStore::from_environment().open()?);
        let files = Vec::from_iter(
            deployment.files().filter(|it| FileKind::of(it) != Some(FileKind::Json)).cloned(),
        );
        workspace.prepare(&files, self.restoring.wanted(), &Bar::default());
        let stack = Stack::of(vec![deployment]);
        if let Some(misuse) = stack.misuse_of_deployment_stacks() {
            bail!(misuse);
        }
        let stack = workspace.load(&[stack], &[]).remove(0);
        ensure!(stack.configurations.is_empty(), "Terraform plans and applies its own files");
        let loaded = Loaded { args: self, settings, stack, as_written: None, rewrites: Vec::new() };
        let loaded = if self.no_safe { loaded } else { loaded.made_safe(workspace) };
        loaded.stack.deployments.iter().try_for_each(|it| self.target.suits(&it.target()))?;
        Ok(loaded)
    }

    /// Since `-p` takes several values, a template that follows it arrives among them. And as in
    /// az, a `.bicepparam` file needs none beside it.
    fn entry(&self, sources: &mut Vec<ParameterSource>) -> Result<PathBuf> {
        if let Some(path) = self.template.as_ref().or(self.template_file.as_ref()) {
            return Ok(absolute(path));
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

    fn fate(&self) -> Fate {
        match (self.keep_unlisted, self.prune) {
            (true, _) => Fate::Kept,
            (_, true) => Fate::Pruned,
            _ => Fate::Undecided,
        }
    }
}

impl Target {
    /// The template decides the scope. A flag for another scope most likely means the wrong file.
    fn suits(&self, scope: &ResourceId) -> Result<()> {
        let is_group = scope.is_type(RESOURCE_GROUP);
        let is_management_group = scope.namespace() == "Microsoft.Management";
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

impl Loaded<'_> {
    fn made_safe(self, workspace: Workspace) -> Self {
        let SafeForm { stack, notes, .. } =
            SafeForm::of(&Arc::new(workspace), &self.stack, &self.settings);
        let differs = |it: &&Deployment| {
            stack.deployments.iter().any(|safe| safe.template.json != it.template.json)
        };
        let as_written = self.stack.deployments.first().filter(differs).cloned();
        Self { stack, as_written, rewrites: notes, ..self }
    }

    /// Why there is nothing to plan, if the template or its parameters have errors.
    pub(super) fn unloadable(&self) -> Option<Review> {
        self.stack.deployments.is_empty().then(|| Review {
            summary: Summary::new(
                vec![self.stack.sift(Report::default(), &Settings::default())],
                None,
            ),
            ..Review::default()
        })
    }

    pub(super) fn plan<'a>(&self, account: &'a Account) -> Result<Planned<'a>> {
        let mut surveyor = Surveyor::new(&account.client)?;
        let (plan, proposal, is_safe_form) = terminal::waiting("Reading Azure", || {
            let proposal = self.propose(account, &mut surveyor)?;
            let plan = settle(&proposal, &mut surveyor)?;
            // The safe form was made before the policies were known.
            if let Some(deployment) =
                proposal.as_written.clone().filter(|_| !plan.denied().is_empty())
            {
                let schemas = proposal.schemas.clone();
                let plain = Proposal { deployment, as_written: None, schemas, ..proposal };
                let other = settle(&plain, &mut surveyor)?;
                if !plan.denied().is_subset(&other.denied()) {
                    return Ok((other, plain, false));
                }
            }
            anyhow::Ok((plan, proposal, true))
        })?;
        let deployment = &proposal.deployment;
        let parameters = parameters::to_send(deployment, &self.stack.given, &plan.trace)?;
        let id = deployment.target().resource(DEPLOYMENT, &deployment.name)?;
        let id = deployment.stack_id().unwrap_or(id);

        let mut report = plan.rehearse();
        report.findings.extend(self.rewrites.iter().filter(|_| is_safe_form).cloned());
        if !is_safe_form {
            terminal::remark(
                Severity::Note,
                "a policy denies the safe form, so the template is used as it is written",
            );
        }
        let baseline = self.settings.baseline.as_deref().map(Baseline::load).transpose()?;
        let mut summary =
            Summary::new(vec![self.stack.sift(report, &self.settings)], baseline.as_ref());
        // No directive, rule level or baseline hides these.
        let blockers = plan.blockers.iter().chain(&plan.doubts).cloned();
        summary.findings.extend(blockers.map(Reported::from));
        let review = Review {
            deployment: Some(id.clone()),
            changes: plan.changes.clone(),
            unchanged: plan.unchanged,
            is_partial: plan.is_partial,
            losses: plan.losses.clone(),
            fate: proposal.unlisted,
            providers: plan.unregistered(&surveyor.state),
            caveats: plan.caveats.clone(),
            summary,
        };
        Ok(Planned { plan, review, surveyor, id, parameters })
    }

    fn propose(&self, account: &Account, surveyor: &mut Surveyor<'_>) -> Result<Proposal> {
        let mut deployment = self.stack.deployments[0].clone();
        if account.subscription.is_some() || deployment.target().subscription_id().is_some() {
            deployment.subscription = subscription(account)?.into();
        }
        deployment.tenant = account.tenant.as_str().into();
        deployment.environment = account.environment;
        deployment.name = self.args.target.name.as_deref().map_or(deployment.name, Into::into);
        check_deployment_name(&deployment.name)?;
        match deployment.target() {
            group if group.is_management_group() => {
                deployment.management_group = account.client.spelling(&group)?.into();
            }
            group if group.is_type(RESOURCE_GROUP) => {
                deployment.resource_group = account.client.spelling(&group)?.into();
            }
            _ => {}
        }
        deployment.arguments = parameters::as_given(&deployment.arguments, &self.stack.given)?;
        // Azure is sent this one file, so a linked one is not what would be deployed.
        deployment.linked = None;
        deployment.assumed = Default::default();
        if let Some(group) = deployment.target().group() {
            deployment.location = region_of(&group, surveyor)?.into();
        }
        let as_written = self
            .as_written
            .as_ref()
            .map(|it| Deployment { template: it.template.clone(), ..deployment.clone() });
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() as i64;
        let run = Run { index: 0, now, entropy: RandomState::new().hash_one(now) };
        let schemas = SchemaStore::from_environment().open()?;
        Ok(Proposal { deployment, as_written, unlisted: self.args.fate(), run, schemas })
    }
}

fn region_of(group: &ResourceId, surveyor: &mut Surveyor<'_>) -> Result<String> {
    surveyor.read(vec![Query::of(group.clone())])?;
    if let Some(reason) = surveyor.state.unread.get(group) {
        bail!("{reason}");
    }
    let (name, subscription) = (group.name(), group.subscription_id().unwrap_or_default());
    let region =
        surveyor.state.location(group).filter(|_| surveyor.state.resources.contains_key(group));
    region.map(str::to_owned).with_context(|| {
        format!("subscription {subscription} has no resource group '{name}': `az group create` makes one")
    })
}

/// Plans, and reads what the plan asks for, until it asks for nothing new.
fn settle(proposal: &Proposal, surveyor: &mut Surveyor<'_>) -> Result<Plan> {
    for _ in 0..MAX_ROUNDS {
        let plan = Plan::new(proposal, &surveyor.state);
        if !surveyor.read(plan.queries.clone())? {
            return Ok(plan);
        }
    }
    bail!("each read of Azure leads to another, even after {MAX_ROUNDS} rounds")
}
