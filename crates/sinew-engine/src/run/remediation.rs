//! What policies do once a write has succeeded: `auditIfNotExists` and `deployIfNotExists`.

use std::sync::Arc;

use sinew_arm::{Budget, Environment, ResourceId, Templates, parameters};
use sinew_cloud::{Cloud, Effects};
use sinew_policy::Remediation;

use super::Manner;
use super::root::on_behalf_of;
use crate::{Argument, Deployment, Run, Template};

const NAME: &str = "PolicyDeployment";

/// What a policy's own deployments have in common with the one that set them off.
pub struct Remediator<'a> {
    pub tenant: &'a str,
    pub environment: Environment,
    pub templates: &'a Arc<Templates>,
    pub run: Run,
}

impl Remediator<'_> {
    /// Does what a write's `effects` leave to do, and adds the audits to them. Whether a policy's
    /// deployment succeeds is not the template's affair, so its trace is dropped.
    pub fn follow_up(&self, cloud: &mut Cloud, effects: &mut Effects) {
        for follow_up in std::mem::take(&mut effects.follow_ups) {
            if let Some(deployment) =
                cloud.follow_up(&follow_up, effects).and_then(|it| self.deployment(it))
            {
                let assignment = Some(follow_up.policy.assignment.id());
                on_behalf_of(
                    assignment,
                    cloud,
                    &deployment,
                    self.run,
                    Manner::Deploy,
                    Budget::default(),
                );
            }
        }
    }

    fn deployment(&self, remediation: Remediation) -> Option<Deployment> {
        let Remediation::Deploy { scope, location, template, parameters } = remediation else {
            return None;
        };
        let values = parameters::from_entries(&parameters).ok()?;
        let deployment = Deployment {
            arguments: values
                .iter()
                .map(|(name, it)| Argument::unplaced(name, it.clone()))
                .collect(),
            tenant: self.tenant.into(),
            management_group: Default::default(),
            subscription: scope.subscription_id()?.into(),
            resource_group: scope.resource_group_name().unwrap_or_default().into(),
            location: location.map_or_else(|| unknown_region(&scope), Into::into),
            environment: self.environment,
            templates: Arc::clone(self.templates),
            ..Deployment::new(NAME, Template::unplaced(template))
        };
        deployment.aimed_at(&scope)
    }
}

fn unknown_region(scope: &ResourceId) -> ecow::EcoString {
    sinew_arm::Unknown::new(sinew_arm::Kind::String, "location", scope).hole().into()
}
