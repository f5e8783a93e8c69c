//! Following a long-running operation to its end.

use std::time::Duration;

use sinew_arm::{ResourceId, Value};
use sinew_http::Attempts;

use crate::client::{Address, Response};
use crate::{Client, Complaint, Ending, Error, Result};

const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

/// Where to ask whether an operation has ended.
pub(crate) enum Poll {
    /// `Azure-AsyncOperation`: always 200, with a `status`.
    Status(Address),
    /// `Location`: 202 until the end, and then the operation's own answer.
    Result(Address),
}

/// Pauses that grow, where the server does not say how long to wait.
#[derive(Default)]
pub(crate) struct Pace(Duration);

impl Pace {
    pub(crate) fn wait(&mut self, asked: Option<Duration>) {
        self.0 = (self.0 * 3 / 2).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        std::thread::sleep(asked.filter(|asked| !asked.is_zero()).unwrap_or(self.0));
    }
}

impl Client {
    /// What a response names to follow. The first says when the operation ends.
    pub(crate) fn polls_of(&self, first: &Response) -> impl Iterator<Item = Result<Poll>> {
        let link = |name| first.answer.header(name).map(|link| self.follow(link));
        let status = link("azure-asyncoperation").map(|address| address.map(Poll::Status));
        status.into_iter().chain(link("location").map(|address| address.map(Poll::Result)))
    }

    /// `pause` is the `Retry-After` of the answer that began the operation. Calls `meanwhile` each
    /// time that the operation turns out to be still running.
    pub(crate) fn wait_for(
        &self,
        poll: &Poll,
        pause: Option<Duration>,
        meanwhile: &mut dyn FnMut(),
    ) -> Result<Ending> {
        let (Poll::Status(address) | Poll::Result(address)) = poll;
        until_it_ends(pause, meanwhile, || {
            let response = self.read_recent(address, |_| true)?;
            let asked = response.answer.retry_after();
            let ending = match poll {
                Poll::Status(_) => status_of(&response.object()?.into()),
                Poll::Result(_) if response.answer.status == 202 => None,
                Poll::Result(_) => Some(answered(response)?),
            };
            Ok((ending, asked))
        })
    }

    /// Reads what was written a short while ago. Azure can answer 404 for a deployment that it has
    /// accepted (Azure/azure-cli#28834), even half a minute later (Azure/azure-dev#8064).
    pub(crate) fn read_recent(
        &self,
        address: &Address,
        is_current: impl Fn(&Value) -> bool,
    ) -> Result<Response> {
        let mut attempts = Attempts::default();
        loop {
            let response = self.send("GET", address, None)?;
            let status = response.answer.status;
            let is_behind = status == 404 || status == 200 && !is_current(&response.json);
            if !is_behind {
                return Ok(response);
            }
            if !attempts.wait_for_another(response.answer.retry_after()) {
                let path = address.path();
                response.successful()?;
                return Err(Error::Unexpected(format!("{path} does not show what was just done")));
            }
        }
    }

    /// Waits until it is gone.
    pub fn delete(&self, id: &ResourceId, api_version: &str) -> Result<()> {
        let response =
            self.send("DELETE", &Address::new(id, "", api_version), None)?.successful()?;
        let Some(poll) = self.polls_of(&response).next() else { return Ok(()) };
        match self.wait_for(&poll?, response.answer.retry_after(), &mut || ())? {
            Ending::Succeeded => Ok(()),
            Ending::Canceled => Err(Error::Unexpected(format!("deleting {id} was cancelled"))),
            Ending::Failed(why) => Err(Error::Unexpected(format!("deleting {id} failed: {why}"))),
        }
    }
}

/// `ask` gives the ending, if there is one yet, and the `Retry-After` of its answer.
pub(crate) fn until_it_ends(
    first_pause: Option<Duration>,
    meanwhile: &mut dyn FnMut(),
    ask: impl Fn() -> Result<(Option<Ending>, Option<Duration>)>,
) -> Result<Ending> {
    std::thread::sleep(first_pause.unwrap_or_default());
    let mut pace = Pace::default();
    loop {
        let (ending, asked) = ask()?;
        if let Some(ending) = ending {
            return Ok(ending);
        }
        meanwhile();
        pace.wait(asked);
    }
}

/// A poll that is itself refused or throttled says nothing about the operation.
fn answered(response: Response) -> Result<Ending> {
    let is_about_the_poll =
        response.answer.is_transient() || matches!(response.answer.status, 401 | 403 | 429);
    match response.successful() {
        Ok(response) => Ok(result_of(&response.json)),
        Err(Error::Refused { complaint, .. }) if !is_about_the_poll => {
            Ok(Ending::Failed(*complaint))
        }
        Err(error) => Err(error),
    }
}

/// What an operation's own answer of 200 comes to. A validation can fail in one, so `az` looks for
/// an `error` there after polling.
pub(crate) fn result_of(answer: &Value) -> Ending {
    failure_in(answer).or_else(|| state_of(answer)).unwrap_or(Ending::Succeeded)
}

fn status_of(operation: &Value) -> Option<Ending> {
    match ending(operation, "status") {
        Some(Ending::Succeeded) => Some(result_of(operation)),
        None if operation.at("status").is_null() => failure_in(operation),
        other => other,
    }
}

fn failure_in(answer: &Value) -> Option<Ending> {
    let complaint = Complaint::of(answer.at("error"));
    (!complaint.is_blank()).then_some(Ending::Failed(complaint))
}

/// How a resource's last operation ended, if it has.
pub(crate) fn state_of(resource: &Value) -> Option<Ending> {
    ending(resource.at("properties"), "provisioningState")
}

fn ending(holder: &Value, key: &str) -> Option<Ending> {
    match holder.at(key).as_str()?.to_lowercase().as_str() {
        "succeeded" => Some(Ending::Succeeded),
        "canceled" => Some(Ending::Canceled),
        "failed" => Some(Ending::Failed(Complaint::of(holder.at("error")))),
        _ => None,
    }
}
