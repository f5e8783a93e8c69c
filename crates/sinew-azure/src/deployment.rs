//! Submitting one deployment.

use std::time::Duration;

use sinew_arm::{Object, ResourceId, Value, object};
use sinew_catalog::errors::DEPLOYMENT_ACTIVE;
use sinew_catalog::types::{DEPLOYMENT_STACK, MAX_DEPLOYMENT_NAME_CHARS, may_name_deployment};
use sinew_cloud::{body, stacks};
use sinew_http::Attempts;

use crate::client::{Address, Response};
use crate::poll::{Poll, result_of, state_of, until_it_ends};
use crate::{Client, Complaint, Error, Result, Step};

/// The API version that `az` uses.
pub(crate) const DEPLOYMENTS_VERSION: &str = "2025-04-01";

/// It has no `Debug`, since its parameters may be secret.
pub struct Submission {
    pub id: ResourceId,
    /// Where the record of a deployment above group scope is kept.
    pub location: Option<String>,
    pub template: Object,
    /// `{name: {"value": …}}`, or a Key Vault `reference`.
    pub parameters: Object,
    pub is_complete: bool,
    /// If `id` is a deployment stack's: its `tags`, and its `properties` but for the template.
    pub stack: Option<Object>,
}

/// A deployment that Azure has accepted.
pub struct Running<'a> {
    client: &'a Client,
    id: &'a ResourceId,
    /// Without one, the deployment itself is read.
    poll: Option<Poll>,
    first_pause: Option<Duration>,
    last_run: Option<Value>,
}

#[derive(Debug)]
pub enum Ending {
    Succeeded,
    Failed(Complaint),
    Canceled,
}

pub fn check_deployment_name(name: &str) -> Result<()> {
    if may_name_deployment(name) {
        return Ok(());
    }
    Err(Error::Unexpected(format!(
        "'{name}' cannot name a deployment, which takes 1 to {MAX_DEPLOYMENT_NAME_CHARS} letters, \
         digits, hyphens, underscores, periods and parentheses: choose another --name"
    )))
}

impl Client {
    /// Has Azure check the template, policies and rights, without deploying.
    pub fn validate(&self, submission: &Submission) -> Result<Ending> {
        let address = Address::new(&submission.id, "/validate", version(&submission.id));
        let response = self.send("POST", &address, Some(&submission.body()))?.successful()?;
        let (mut ending, mut pause) = (result_of(&response.json), response.answer.retry_after());
        // The status says when it has ended, but the verdict is at the `Location`.
        let polls = self.polls_of(&response).collect::<Result<Vec<_>>>()?;
        if response.answer.status == 202 && polls.is_empty() {
            return Err(Error::Unexpected("Azure did not say where its validation ends".into()));
        }
        for poll in polls {
            if matches!(ending, Ending::Succeeded) {
                ending = self.wait_for(&poll, pause.take(), &mut || ())?;
            }
        }
        Ok(ending)
    }

    /// What identifies the last run of this deployment, so that it is not taken for the next. An
    /// error if that run has not ended.
    pub fn last_run(&self, id: &ResourceId) -> Result<Option<Value>> {
        match self.read(id, version(id))?.map(Value::from) {
            Some(last) if state_of(&last).is_none() => Err(Error::Unexpected(format!(
                "a deployment named '{}' is still running: wait for it, or choose another --name",
                id.name()
            ))),
            last => Ok(last.as_ref().map(correlation_id)),
        }
    }

    /// A request whose answer is lost may have been accepted, so it is sent again only if the
    /// deployment is still the one that `last_run` gave.
    pub fn submit<'a>(
        &'a self,
        submission: &'a Submission,
        last_run: Option<&Value>,
    ) -> Result<Running<'a>> {
        let (id, body) = (&submission.id, submission.body());
        let address = Address::new(id, "", version(id));
        let running = |poll, first_pause| Running {
            client: self,
            id,
            poll,
            first_pause,
            last_run: last_run.cloned(),
        };
        let mut attempts = Attempts::default();
        loop {
            // After a lost answer, the deployment that is in the way may be this very one.
            let is_in_doubt = |it: &Response| {
                let is_active = || Complaint::of(&it.json).code == DEPLOYMENT_ACTIVE.code;
                it.answer.is_transient() || attempts.have_failed() && is_active()
            };
            let (asked, outcome) = match self.send("PUT", &address, Some(&body)) {
                Ok(response) if !is_in_doubt(&response) => {
                    let response = response.successful()?;
                    // A link to another host is not followed, but the deployment itself can be.
                    let poll = self.polls_of(&response).next().and_then(Result::ok);
                    return Ok(running(poll, response.answer.retry_after()));
                }
                Ok(response) => (response.answer.retry_after(), response.successful()),
                Err(error) => (None, Err(error)),
            };
            let may_go_on = attempts.wait_for_another(asked);
            let now = self.read(id, version(id))?.map(|now| correlation_id(&now.into()));
            if now.is_some() && now.as_ref() != last_run {
                return Ok(running(None, None));
            }
            if !may_go_on {
                outcome?;
            }
        }
    }
}

impl Running<'_> {
    /// Gives `progress` the steps that have begun, each time that they are read. Those that ended
    /// in an earlier module are not given again. Progress that cannot be read is left out.
    pub fn follow(&self, progress: &mut dyn FnMut(Vec<Step>)) -> Result<Ending> {
        let mut finished = Default::default();
        let mut report = || {
            progress(
                self.deployment().map_or(Vec::new(), |id| self.client.steps(&id, &mut finished)),
            );
        };
        let ending = match &self.poll {
            Some(poll) => self.client.wait_for(poll, self.first_pause, &mut report),
            None => until_it_ends(self.first_pause, &mut report, || {
                let response = self.record(|_| true)?;
                let asked = response.answer.retry_after();
                Ok((state_of(&response.object()?.into()), asked))
            }),
        }?;
        report();
        Ok(ending)
    }

    /// As `{name: {type, value}}`, once it has succeeded. Azure withholds the values of secure ones.
    pub fn outputs(&self) -> Result<Object> {
        let has_succeeded = |it: &Value| matches!(state_of(it), Some(Ending::Succeeded));
        let shown = Value::from(self.record(has_succeeded)?.object()?);
        Ok(shown.at("properties.outputs").as_object().cloned().unwrap_or_default())
    }

    /// A stack makes a deployment of its own, once it has begun.
    fn deployment(&self) -> Option<ResourceId> {
        if !self.id.is_type(DEPLOYMENT_STACK) {
            return Some(self.id.clone());
        }
        let shown = self.client.read(self.id, stacks::VERSION).ok()??;
        let is_current = Some(correlation_id(&shown.clone().into())) != self.last_run;
        body::id(&shown, "properties.deploymentId").filter(|_| is_current)
    }

    /// The deployment as Azure shows it, and never the run before it.
    fn record(&self, is_current: impl Fn(&Value) -> bool) -> Result<Response> {
        let last_run = self.last_run.as_ref().filter(|it| !it.is_null());
        let address = Address::new(self.id, "", version(self.id));
        self.client
            .read_recent(&address, |it| Some(&correlation_id(it)) != last_run && is_current(it))
    }
}

impl Submission {
    fn body(&self) -> String {
        let mode = if self.is_complete { "Complete" } else { "Incremental" };
        let mut request =
            self.stack.clone().unwrap_or(object! { "properties" => object! { "mode" => mode } });
        body::set(&mut request, "properties.template", self.template.clone().into());
        body::set(&mut request, "properties.parameters", self.parameters.clone().into());
        if let Some(region) = &self.location {
            request.insert("location", region.as_str());
        }
        // A request is the one place where secrets are written out.
        Value::from(request).reveal_all().to_string()
    }
}

fn version(id: &ResourceId) -> &'static str {
    if id.is_type(DEPLOYMENT_STACK) { stacks::VERSION } else { DEPLOYMENTS_VERSION }
}

fn correlation_id(deployment: &Value) -> Value {
    deployment.at("properties.correlationId").clone()
}
