//! Planning a loaded template against the live state.

use std::hash::{BuildHasher, RandomState};
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result, bail};
use sinew_arm::{Object, ResourceId};
use sinew_azure::{Account, Surveyor, check_deployment_name};
use sinew_catalog::types::{DEPLOYMENT, RESOURCE_GROUP};
use sinew_engine::{Deployment, Run};
use sinew_plan::{Plan, Proposal};
use sinew_state::Query;
use sinew_workspace::{Baseline, Reported, SchemaStore, Summary};

use crate::{Loaded, Review, parameters, subscription};

/// Each round reads what the one before showed to be needed: children, holders, and ids that
/// other reads gave.
const MAX_ROUNDS: usize = 64;

pub(crate) struct Planned<'a> {
    pub plan: Plan,
    pub review: Review,
    /// It holds what the plan rests on.
    pub surveyor: Surveyor<'a>,
    pub id: ResourceId,
    pub parameters: Object,
}

impl Loaded {
    /// What deploying it would do. This only reads Azure.
    pub fn review(&self, account: &Account) -> Result<Review> {
        Ok(self.plan(account)?.review)
    }

    pub(crate) fn plan<'a>(&self, account: &'a Account) -> Result<Planned<'a>> {
        let mut surveyor = Surveyor::new(&account.client)?;
        let mut proposal = self.propose(account, &mut surveyor)?;
        let mut plan = plan_and_read(&proposal, &mut surveyor)?;
        // The safe form was made before the policies were known, so one of them may deny only it.
        let mut is_safe_form_denied = false;
        if let Some(deployment) = proposal.as_written.clone().filter(|_| !plan.denied().is_empty())
        {
            let schemas = proposal.schemas.clone();
            let original = Proposal { deployment, as_written: None, schemas, ..proposal };
            let other = plan_and_read(&original, &mut surveyor)?;
            if !plan.denied().is_subset(&other.denied()) {
                (plan, proposal, is_safe_form_denied) = (other, original, true);
            }
        }
        let deployment = &proposal.deployment;
        let parameters = parameters::to_send(deployment, &self.stack.given, &plan.trace)?;
        let id = deployment.target().resource(DEPLOYMENT, &deployment.name)?;
        let id = deployment.stack_id().unwrap_or(id);

        let mut report = plan.rehearse();
        report.findings.extend(self.rewrites.iter().filter(|_| !is_safe_form_denied).cloned());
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
            unlisted: proposal.unlisted,
            providers: plan.unregistered(&surveyor.state),
            caveats: plan.caveats.clone(),
            is_safe_form_denied,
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
        deployment.name = self.request.name.as_deref().map_or(deployment.name, Into::into);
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
        Ok(Proposal { deployment, as_written, unlisted: self.request.unlisted, run, schemas })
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
fn plan_and_read(proposal: &Proposal, surveyor: &mut Surveyor<'_>) -> Result<Plan> {
    for _ in 0..MAX_ROUNDS {
        let plan = Plan::new(proposal, &surveyor.state);
        if !surveyor.read(plan.queries.clone())? {
            return Ok(plan);
        }
    }
    bail!("each read of Azure leads to another, even after {MAX_ROUNDS} rounds")
}
