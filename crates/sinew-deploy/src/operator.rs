//! What a deployment tells and asks whoever watches it. No text here holds a secret.

use anyhow::Result;
use sinew_arm::{Object, ResourceId};
use sinew_source::Mapped;

use crate::Review;

pub trait Operator {
    /// Called for each plan, of which there are several if the live state changes meanwhile.
    fn show(&self, review: &Review) -> Result<()>;
    /// Whether to carry out the plan that was last shown.
    fn confirm(&self) -> Result<bool>;
    fn hear(&self, event: Event<'_>);
    /// Does work during which there is nothing to tell.
    fn wait<T>(&self, title: &'static str, work: impl FnOnce() -> T) -> T;
    /// Called once Azure has ended the deployment, or has refused to start it.
    fn conclude(&self, deployment: &ResourceId, conclusion: &Conclusion) -> Result<()>;
}

pub enum Event<'a> {
    Registering {
        namespace: &'a str,
    },
    /// The plan is made again, because a resource is no longer as it was read.
    Outdated {
        resource: &'a str,
    },
    Pruning {
        resource: &'a str,
    },
    Started {
        deployment: &'a str,
    },
    Step {
        resource: &'a str,
        stage: Stage,
    },
    Warning(&'a str),
}

/// How far Azure has come with one resource.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Stage {
    Started,
    Done,
    Deleted,
    Stopped,
    Failed,
}

pub enum Conclusion {
    Succeeded { outputs: Object },
    Canceled,
    Failed(Vec<Failure>),
}

/// One of Azure's errors, at its place in the source.
pub struct Failure {
    pub code: String,
    pub message: String,
    /// The code, if the catalog can explain it.
    pub known_code: Option<&'static str>,
    pub resource: Option<String>,
    pub at: Mapped,
}
