//! Deployments, at all four scopes: the engine runs them, and this keeps their life cycle.

mod delta;
mod failures;
mod history;
mod losers;
mod stacks;
mod submission;
mod what_if;

use std::time::Instant;

use sinew_arm::{Object, ResourceId, json, object};
use sinew_catalog::errors::DEPLOYMENT_ACTIVE;
use sinew_cloud::{Request, Writer, body};
use sinew_engine::{Trace, deploy};

pub(super) use history::OPERATION_TYPE;

use super::operations::Progress;
use super::{Api, accepted};
use crate::call::Call;
use crate::reply::{Answer, Refusal, Reply, codes};
use history::{Entry, STATE, State, template_id};
use submission::Submission;

/// A slow deployment. It does all its work when it is due, so until then it can be cancelled.
pub(super) struct Pending {
    due: Instant,
    submission: Submission,
}

impl Api {
    pub(super) fn create_deployment(&mut self, call: &Call, id: &ResourceId) -> Answer {
        let submission = Submission::read(call, id, self)?;
        self.refuse_if_active(id)?;
        let status = if self.is_stored(id) { 200 } else { 201 };
        let run = submission.correlation_id.clone();
        let accepted = if call.faults.slow.is_zero() {
            self.carry_out(&submission)?
        } else {
            let rehearsal = self.try_out(&submission)?;
            let entry = Entry::new(&submission, &rehearsal);
            entry.keep_as_running(&mut self.cloud);
            let accepted = entry.document(State::Accepted);
            let due = Instant::now() + call.faults.slow;
            let place = self.pending.partition_point(|other| other.due <= due);
            self.pending.insert(place, Pending { due, submission });
            accepted
        };
        // Even a failure goes through the operation: az exits 0 on a 200 that says `Failed`.
        Ok(self.followed_by(Reply::json(status, accepted), call, id, &run, call.faults.polling))
    }

    pub(super) fn act_on_deployment(
        &mut self,
        call: &Call,
        id: &ResourceId,
        action: &str,
    ) -> Answer {
        match action.to_lowercase().as_str() {
            "validate" => self.validate(call, id),
            "whatif" => self.what_if(call, id),
            "cancel" => self.cancel(id),
            "exporttemplate" => self.export(id),
            _ => Err(Refusal::new(
                codes::NOT_FOUND,
                format!("A deployment has no action '{action}'."),
            )),
        }
    }

    /// Removes it from the history. What it deployed stays.
    pub(super) fn delete_deployment(&mut self, id: &ResourceId) -> Answer {
        self.refuse_if_active(id)?;
        accepted(self.cloud.delete(Request::direct(id, "")))?;
        Ok(Reply::empty(204))
    }

    pub(crate) fn next_due(&self) -> Option<Instant> {
        Some(self.pending.front()?.due)
    }

    pub(crate) fn finish_due(&mut self) {
        let now = Instant::now();
        while let Some(Pending { submission, .. }) = self.pending.pop_front_if(|it| it.due <= now) {
            // Its group may have been deleted meanwhile.
            if self.stored_run(&submission.id).as_ref() != Some(&submission.correlation_id) {
                let status = object! { "status" => State::Canceled.name() };
                let end = Progress { status, result: Some(Reply::empty(204)) };
                self.operations.record(&submission.correlation_id, now, end);
                continue;
            }
            let start = self.cloud.checkpoint();
            if let Err(refusal) = self.carry_out(&submission) {
                self.cloud.rewind(start);
                self.end(&submission.id, State::Failed, Some(refusal));
            }
        }
    }

    /// A deployment, or one of its operations.
    pub(super) fn history(&self, id: &ResourceId) -> Result<Object, Refusal> {
        let Some(mut document) = self.cloud.view(id) else {
            id.group().map_or(Ok(()), |group| self.require(&group))?;
            let message = format!("Deployment '{}' could not be found.", id.full_name());
            return Err(Refusal::new(sinew_catalog::errors::DEPLOYMENT_NOT_FOUND, message));
        };
        let deployment = id.parent().unwrap_or_else(|| id.clone());
        // What is stored as running, though nothing will run it, has outlived its server.
        if body::string(&document, STATE) == Some(State::Running.name())
            && !self.is_active(&deployment)
        {
            let interrupted = "sinew serve stopped while this deployment was running.";
            let error = Refusal::new(codes::DEPLOYMENT_FAILED, interrupted).about(&deployment);
            history::set_state(
                &mut document,
                State::Failed,
                Some(error).filter(|_| deployment == *id),
            );
        }
        Ok(document)
    }

    /// `None` if `run` is not the latest of this deployment.
    pub(super) fn deployment_progress(&self, id: &ResourceId, run: &str) -> Option<Progress> {
        self.stored_run(id).filter(|latest| latest == run)?;
        let document = self.history(id).ok()?;
        let state = body::string(&document, STATE)?;
        let status = object! { "status" => state };
        Some(match body::value(&document, "properties.error").cloned() {
            Some(error) => Progress {
                status: status.with("error", error.clone()),
                result: Some(Reply::json(400, object! { "error" => error })),
            },
            None => Progress {
                status,
                result: (state != State::Running.name()).then(|| Reply::ok(document.clone())),
            },
        })
    }

    /// As in Azure, what a provider will refuse passes validation.
    fn validate(&mut self, call: &Call, id: &ResourceId) -> Answer {
        let submission = Submission::read(call, id, self)?;
        let trace = self.try_out(&submission)?;
        Ok(Reply::ok(Entry::new(&submission, &trace).validated()))
    }

    fn cancel(&mut self, id: &ResourceId) -> Answer {
        self.history(id)?;
        if !self.is_active(id) {
            let message = format!("Deployment '{}' is not running.", id.name());
            return Err(Refusal::new(codes::CANNOT_CANCEL, message));
        }
        self.pending.retain(|pending| pending.submission.id != *id);
        self.end(id, State::Canceled, None);
        Ok(Reply::empty(204))
    }

    fn export(&self, id: &ResourceId) -> Answer {
        self.history(id)?;
        let kept = self.cloud.view(&template_id(id)).unwrap_or_default();
        let template = body::string(&kept, "text").and_then(|text| json::parse(text).ok());
        Ok(Reply::ok(object! { "template" => template.unwrap_or_default() }))
    }

    /// Runs the deployment and keeps its writes, and returns what its PUT answers.
    fn carry_out(&mut self, submission: &Submission) -> Result<Object, Refusal> {
        let trace = self.run_to_end(submission)?;
        Ok(Entry::new(submission, &trace).document(State::Accepted))
    }

    fn run_to_end(&mut self, submission: &Submission) -> Result<Trace, Refusal> {
        let trace = self.change(|api| {
            let mut trace = api.run_with_races(submission)?;
            trace.operations.iter_mut().for_each(|it| api.follow_up(&mut it.effects));
            Ok::<_, Refusal>(trace)
        })?;
        Entry::new(submission, &trace).keep_as_finished(&mut self.cloud);
        self.remember_end(&submission.id);
        Ok(trace)
    }

    /// If two writes could collide, runs the deployment again so that one of them is refused.
    fn run_with_races(&mut self, submission: &Submission) -> Result<Trace, Refusal> {
        let start = self.cloud.checkpoint();
        let trace = self.run(submission)?;
        let is_active = |id: &ResourceId| {
            *id == submission.id || self.pending.iter().any(|it| it.submission.id == *id)
        };
        let Some((operation, problem)) = losers::first(&trace, &is_active, self.strict_races)
        else {
            return Ok(trace);
        };
        self.cloud.rewind(start);
        self.cloud.lose_race(Writer { deployment: submission.run.index, operation }, problem);
        self.run(submission)
    }

    /// Like `run`, but what a started deployment did is undone.
    fn try_out(&mut self, submission: &Submission) -> Result<Trace, Refusal> {
        let start = self.cloud.checkpoint();
        let trace = self.run(submission)?;
        self.cloud.rewind(start);
        Ok(trace)
    }

    /// A refusal means that Azure would not have started it, and the caller must undo what it did.
    fn run(&mut self, submission: &Submission) -> Result<Trace, Refusal> {
        let request = Request::direct(&submission.id, &submission.api_version);
        accepted(self.cloud.put(request, &submission.envelope))?;
        let trace = deploy(&mut self.cloud, &submission.deployment, submission.run);
        failures::before_starting(&trace).map_or(Ok(trace), Err)
    }

    /// Ends one that has not run.
    fn end(&mut self, id: &ResourceId, state: State, error: Option<Refusal>) {
        let (mut document, template) =
            (self.cloud.view(id).unwrap_or_default(), self.cloud.view(&template_id(id)));
        history::set_state(&mut document, state, error);
        self.cloud.keep(id, document);
        self.cloud.keep(&template_id(id), template.unwrap_or_default());
        self.remember_end(id);
    }

    /// For a client that is still polling when the next deployment of this name replaces it.
    fn remember_end(&mut self, id: &ResourceId) {
        if let Some(run) = self.stored_run(id)
            && let Some(end) = self.deployment_progress(id, &run)
        {
            self.operations.record(&run, Instant::now(), end);
        }
    }

    fn stored_run(&self, id: &ResourceId) -> Option<String> {
        Some(body::string(&self.cloud.view(id)?, "properties.correlationId")?.to_owned())
    }

    fn is_active(&self, id: &ResourceId) -> bool {
        let mut named = self.pending.iter().map(|it| &it.submission).filter(|it| it.id == *id);
        named.any(|it| self.stored_run(id).as_ref() == Some(&it.correlation_id))
    }

    fn refuse_if_active(&self, id: &ResourceId) -> Result<(), Refusal> {
        let wording = DEPLOYMENT_ACTIVE.details().message.as_deref().unwrap_or_default();
        match self.is_active(id) {
            true => Err(Refusal::new(DEPLOYMENT_ACTIVE, wording.replace("{id}", id.as_str()))),
            false => Ok(()),
        }
    }
}
