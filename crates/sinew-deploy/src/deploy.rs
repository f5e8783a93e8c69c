//! The steps of a deployment: plan, confirm, register, validate, look again, prune, submit, follow.

use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use sinew_arm::Value;
use sinew_azure::{Account, Client, Complaint, Ending, Error, Submission};
use sinew_engine::Mode;
use sinew_plan::stack_request;

use crate::outputs::public_outputs;
use crate::planning::Planned;
use crate::providers::register;
use crate::redaction::Redactor;
use crate::situation::commands_for;
use crate::steps::Steps;
use crate::{Conclusion, Event, Loaded, Operator, Situation};

/// How often a plan is made, while what it rests on keeps changing.
const MAX_PLANS: usize = 4;

pub struct Deploy {
    /// Whether to go on despite error findings. It decides nothing about what is unlisted.
    pub is_forced: bool,
    /// How long to wait for providers to be registered, before going on with a warning.
    pub provider_wait: Duration,
    pub situation: Situation,
}

pub enum Verdict {
    Succeeded,
    /// The operator has been told how it ended.
    Failed,
    /// Nothing was submitted, for this reason.
    Stopped(String),
}

impl Deploy {
    pub fn run(
        &self,
        loaded: &Loaded,
        account: &Account,
        operator: &impl Operator,
    ) -> Result<Verdict> {
        for _ in 0..MAX_PLANS {
            let planned = operator.wait("Reading Azure", || loaded.plan(account))?;
            operator.show(&planned.review)?;
            if let Some(reason) = self.objection(&planned, operator)? {
                return Ok(Verdict::Stopped(reason.into()));
            }
            let attempt = Attempt {
                deploy: self,
                client: &account.client,
                operator,
                redactor: Redactor::of(&planned.plan),
                planned: &planned,
            };
            let explained = |error: anyhow::Error| {
                anyhow!(attempt.redact(&format!("{error:#}; {}", self.situation)))
            };
            if let Some(verdict) = attempt.carry_out().map_err(explained)? {
                return Ok(verdict);
            }
        }
        Ok(Verdict::Stopped(format!("the live state changed under each of {MAX_PLANS} plans")))
    }

    fn objection(&self, planned: &Planned<'_>, operator: &impl Operator) -> Result<Option<&str>> {
        if !planned.plan.blockers.is_empty() {
            return Ok(Some("the template would take away what it does not list"));
        }
        if planned.review.has_errors() && !self.is_forced {
            return Ok(Some("the plan has errors, and --force was not given"));
        }
        Ok((!operator.confirm()?).then_some("it was not confirmed"))
    }
}

/// The carrying out of one confirmed plan.
struct Attempt<'a, O> {
    deploy: &'a Deploy,
    client: &'a Client,
    operator: &'a O,
    planned: &'a Planned<'a>,
    redactor: Redactor<'a>,
}

impl<O: Operator> Attempt<'_, O> {
    /// `None` if the plan is out of date.
    fn carry_out(&self) -> Result<Option<Verdict>> {
        let Self { deploy, client, operator, .. } = *self;
        let Planned { plan, review, surveyor, id, parameters } = self.planned;
        let submission = Submission {
            id: id.clone(),
            location: id.group().is_none().then(|| plan.deployment.location.to_string()),
            template: plan.deployment.template.json.clone(),
            parameters: parameters.clone(),
            is_complete: plan.deployment.mode == Mode::Complete,
            stack: stack_request(&plan.deployment, &surveyor.state),
        };
        let last_run = client.last_run(id)?;
        if let Some(reason) = register(client, &review.providers, deploy.provider_wait, operator)? {
            return Ok(Some(Verdict::Stopped(reason)));
        }
        // Nothing is deleted for the sake of a deployment that Azure would not start.
        if !plan.deletions.is_empty() {
            match client.validate(&submission).or_else(|it| refusal(it).map(Ending::Failed))? {
                Ending::Succeeded => {}
                Ending::Canceled => return self.conclude(Conclusion::Canceled).map(Some),
                Ending::Failed(why) => return self.conclude(self.refused(&why)).map(Some),
            }
        }
        if let Some(changed) = surveyor.changed(&plan.watched)?.first() {
            operator.hear(Event::Outdated { resource: &self.redactor.describe(changed) });
            return Ok(None);
        }
        if let Err(error) = self.prune() {
            let reason = format!("pruning failed: {}", refusal(error)?);
            return Ok(Some(Verdict::Stopped(self.redact(&reason))));
        }
        self.conclude(self.submit(&submission, last_run.as_ref())?).map(Some)
    }

    fn prune(&self) -> Result<(), Error> {
        for child in &self.planned.plan.deletions {
            let resource = &self.redactor.describe(&child.id);
            let situation = &self.deploy.situation;
            situation.set(format!("nothing has been deployed, but pruning had reached {resource}"));
            self.operator.hear(Event::Pruning { resource });
            self.client.delete(&child.id, child.api_version.as_deref().unwrap_or_default())?;
        }
        Ok(())
    }

    fn submit(&self, submission: &Submission, last_run: Option<&Value>) -> Result<Conclusion> {
        let (plan, situation) = (&self.planned.plan, &self.deploy.situation);
        let (name, commands) = (submission.id.name(), commands_for(&submission.id));
        situation.set(format!("deployment '{name}' may have started in Azure: {commands}"));
        let running = match self.client.submit(submission, last_run) {
            Ok(running) => running,
            Err(error) => return Ok(self.refused(&refusal(error)?)),
        };
        situation.set(format!("deployment '{name}' is still running in Azure: {commands}"));
        self.operator.hear(Event::Started { deployment: name });
        let mut steps = Steps::new(plan, &self.redactor);
        let conclusion = match running.follow(&mut |latest| steps.update(latest, self.operator))? {
            Ending::Succeeded => {
                situation
                    .set(format!("deployment '{name}' succeeded, but its outputs were not read"));
                Conclusion::Succeeded { outputs: public_outputs(&running.outputs()?, plan) }
            }
            Ending::Canceled => Conclusion::Canceled,
            Ending::Failed(why) => Conclusion::Failed(steps.failures(&why)),
        };
        situation.set(format!("deployment '{name}' has ended"));
        Ok(conclusion)
    }

    /// A failure before any step.
    fn refused(&self, why: &Complaint) -> Conclusion {
        Conclusion::Failed(Steps::new(&self.planned.plan, &self.redactor).failures(why))
    }

    fn conclude(&self, conclusion: Conclusion) -> Result<Verdict> {
        self.operator.conclude(&self.planned.id, &conclusion)?;
        Ok(match conclusion {
            Conclusion::Succeeded { .. } => Verdict::Succeeded,
            Conclusion::Canceled | Conclusion::Failed(_) => Verdict::Failed,
        })
    }

    /// For text that may name a pruned child.
    fn redact(&self, text: &str) -> String {
        self.redactor.redact(text, self.planned.plan.deletions.iter().map(|child| &child.id))
    }
}

/// Azure's reason for not starting a deployment; an error if it gave none that settles that.
fn refusal(error: Error) -> Result<Complaint> {
    match error {
        Error::Refused { status: 400..=407 | 409..=428, complaint, .. } => Ok(*complaint),
        other => bail!(other),
    }
}
