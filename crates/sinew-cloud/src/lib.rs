//! A model of Azure. A request goes in; a response and its [`Effects`] come out.

pub mod answer;
mod audit;
pub mod body;
mod delete;
mod effects;
mod journal;
mod locks;
mod network;
mod policy;
mod presence;
mod problem;
mod read;
mod registration;
mod saved;
mod secrets;
pub mod stacks;
mod store;
mod survey;
mod write;

use ecow::EcoString;
use sinew_arm::{ResourceId, Value};

pub use delete::{is_sweepable, is_tracked};
pub use effects::{
    Author, Change, ChangeKind, Effects, Gap, GapKind, Lock, Need, NeedKind, Party, Writer,
};
pub use journal::Checkpoint;
pub use policy::{Arrival, FollowUp, Governance};
pub use presence::{Presence, owner};
pub use problem::{Departure, Problem, ProblemKind, Removal, Reset, describe, describe_owner};
pub use registration::Registrations;
pub use saved::SAVED_VERSION;
use store::Store;

#[derive(Clone)]
pub struct Cloud {
    store: Store,
    purpose: Purpose,
    tenant: EcoString,
    survey: survey::Survey,
    /// Varies the ids that the model makes up, so that two runs show what depends on them.
    pub salt: u8,
    /// Whether a read in a rehearsal knows what Azure was observed to add. An emulation's does.
    pub trusts_observations: bool,
    lost_race: Option<Box<(Writer, Problem)>>,
    pub registrations: Registrations,
    pub governance: Governance,
    /// The deployment stack or the policy assignment on whose behalf requests are made just now.
    pub agent: Option<ResourceId>,
    /// The object id of whoever makes the requests, if that is known.
    pub caller: Option<EcoString>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// What is not stored is assumed to exist. A write that lacks a resource or a provider is
    /// noted in its effects and carried out, so that what follows does not depend on which of
    /// two unordered operations happened to run first.
    Rehearsal,
    /// Only what is stored exists, and everything that Azure refuses is refused.
    Emulation,
}

/// Who asks, about what.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub id: &'a ResourceId,
    pub api_version: &'a str,
    /// The template operation behind the request, if there is one.
    pub writer: Option<Writer>,
}

impl<'a> Request<'a> {
    /// One that no template is behind.
    pub fn direct(id: &'a ResourceId, api_version: &'a str) -> Self {
        Self { id, api_version, writer: None }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Response {
    /// For a resource, an open object. Null after a refusal or a deletion.
    pub value: Value,
    pub effects: Effects,
}

impl Response {
    /// Why nothing was done, if nothing was.
    pub fn refusal(&self) -> Option<&Problem> {
        self.effects.refusal()
    }
}

impl Cloud {
    pub fn new(purpose: Purpose, tenant: &str) -> Self {
        Self {
            store: Store::default(),
            purpose,
            tenant: tenant.into(),
            survey: survey::Survey::default(),
            salt: 0,
            trusts_observations: false,
            lost_race: None,
            registrations: Registrations::default(),
            governance: Governance::default(),
            agent: None,
            caller: None,
        }
    }

    /// The same state for a rehearsal, which knows that nothing else exists.
    pub fn for_rehearsal(&self) -> Self {
        let mut cloud = Self { purpose: Purpose::Rehearsal, ..self.clone() };
        cloud.survey.is_complete = true;
        cloud
    }

    pub fn purpose(&self) -> Purpose {
        self.purpose
    }

    /// Declares that what exists at an id, or at the top of a group, has been [seeded](Self::seed).
    pub fn mark_surveyed(&mut self, scope: ResourceId) {
        self.survey.scopes.insert(scope);
    }
}
