//! A running deployment's steps as they happen, and its failures at their places in the source.

use std::collections::HashSet;

use sinew_arm::ResourceId;
use sinew_azure::{Complaint, Ending, Step};
use sinew_catalog::AzureError;
use sinew_engine::{Operation, OperationKind, Outcome};
use sinew_plan::Plan;
use sinew_source::{Mapped, Pointer};

use crate::redaction::Redactor;
use crate::{Event, Failure, Operator, Stage};

pub(crate) struct Steps<'a> {
    plan: &'a Plan,
    redactor: &'a Redactor<'a>,
    /// By deployment and resource.
    told: HashSet<(ResourceId, Option<ResourceId>, Stage)>,
    failed: Vec<Step>,
}

impl<'a> Steps<'a> {
    pub(crate) fn new(plan: &'a Plan, redactor: &'a Redactor<'a>) -> Self {
        Self { plan, redactor, told: HashSet::new(), failed: Vec::new() }
    }

    /// Tells of each step that has begun or ended since the last time.
    pub(crate) fn update(&mut self, steps: Vec<Step>, operator: &impl Operator) {
        for step in steps {
            let stage = match &step.ending {
                None => Stage::Started,
                Some(Ending::Succeeded) if step.is_deletion => Stage::Deleted,
                Some(Ending::Succeeded) => Stage::Done,
                Some(Ending::Canceled) => Stage::Stopped,
                Some(Ending::Failed(_)) => Stage::Failed,
            };
            if !self.told.insert((step.deployment.clone(), step.resource.clone(), stage)) {
                continue;
            }
            if let Some(resource) = &step.resource {
                operator.hear(Event::Step { resource: &self.redactor.describe(resource), stage });
            }
            if stage == Stage::Failed {
                self.failed.push(step);
            }
        }
    }

    /// `whole` is the deployment's own error, which serves where no step explains it.
    pub(crate) fn failures(&self, whole: &Complaint) -> Vec<Failure> {
        let mut causes = Vec::new();
        for Step { deployment, resource, ending, .. } in &self.failed {
            let is_explained =
                self.failed.iter().any(|it| Some(&it.deployment) == resource.as_ref());
            if let (Some(Ending::Failed(why)), false) = (ending, is_explained) {
                causes.extend(
                    why.causes().into_iter().map(|it| (Some(deployment), resource.clone(), it)),
                );
            }
        }
        if causes.is_empty() {
            causes.extend(whole.causes().into_iter().map(|it| (None, it.target.clone(), it)));
        }
        let failures = causes.iter().map(|(deployment, resource, cause)| {
            self.failure(*deployment, resource.as_ref(), cause)
        });
        failures.collect()
    }

    fn failure(
        &self,
        deployment: Option<&ResourceId>,
        resource: Option<&ResourceId>,
        cause: &Complaint,
    ) -> Failure {
        let reported = || self.told.iter().filter_map(|(_, id, _)| id.as_ref()).chain(resource);
        let redacted_or = |text: &str, otherwise| {
            self.redactor.redact(if text.is_empty() { otherwise } else { text }, reported())
        };
        Failure {
            code: redacted_or(&cause.code, "azure"),
            message: redacted_or(&cause.message, "no reason was given"),
            known_code: AzureError::all().map(|error| error.code).find(|code| *code == cause.code),
            resource: resource.map(|id| self.redactor.describe(id)),
            at: self.place(deployment, resource, &cause.code),
        }
    }

    /// The very property, if the rehearsal foresaw the error; otherwise the resource's declaration,
    /// its module's, or the top of the template.
    fn place(
        &self,
        deployment: Option<&ResourceId>,
        resource: Option<&ResourceId>,
        code: &str,
    ) -> Mapped {
        let all = &self.plan.trace.operations;
        let declarations = |id: Option<&ResourceId>| {
            let is_it = |it: &&Operation| {
                Some(it.secret_id.as_ref().unwrap_or(&it.id)) == id
                    && it.outcome != Outcome::Skipped
                    && it.kind != OperationKind::Outputs
            };
            Vec::from_iter(all.iter().filter(is_it))
        };
        let fitness = |it: &&Operation| {
            (
                it.parent.map(|at| &all[at].id) == deployment,
                it.kind != OperationKind::Existing,
                it.parent.is_none(),
            )
        };
        let own = declarations(resource).into_iter().rev().max_by_key(fitness);
        let Some(operation) = own.or(declarations(deployment).first().copied()) else {
            return self.plan.deployment.template.map.locate(&Pointer::root());
        };
        let mut problems = operation.effects.problems.iter();
        let foreseen = problems.find(|it| it.error.is_some_and(|error| error.code == code));
        operation.site.join(&foreseen.map(|it| it.at.clone()).unwrap_or_default()).locate()
    }
}
