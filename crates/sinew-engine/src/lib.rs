//! Expands a deployment, runs it on the model in one canonical order, and traces what it does.

mod deployment;
mod gap;
mod observer;
mod order;
mod plan;
mod races;
mod run;
pub mod snapshot;
mod specs;
mod trace;

pub use deployment::{Argument, Assumed, Deployment, Link, LinkedTemplates, Mode, Run, Template};
pub use gap::GapCause;
pub use observer::{Departure, LeftOut, Observer, Question};
pub use order::Order;
pub use races::{Race, races};
pub use run::{Modules, Remediator, deploy, evaluate, rehearse, survey};
pub use specs::stored_template;
pub use trace::{
    Fault, FaultKind, Operation, OperationKind, Outcome, Read, Site, Trace, Unchecked,
};
