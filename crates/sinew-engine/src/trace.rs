//! The record of one run of a deployment.

use std::fmt;
use std::sync::Arc;

use ecow::EcoString;
use sinew_arm::{Condition, Object, ResourceId, TypeName, Value};
use sinew_catalog::{AzureError, errors};
use sinew_cloud::{Effects, Need};
use sinew_source::{Location, Mapped, Pointer, SourceMap};

use crate::GapCause;

#[derive(Debug, Default)]
pub struct Trace {
    /// Those of nested deployments too. An index here is a [`sinew_cloud::Writer::operation`].
    /// Each comes after its `parent` and after everything in its `after`.
    pub operations: Vec<Operation>,
    pub faults: Vec<Fault>,
    pub unchecked: Vec<Unchecked>,
    /// The nested and linked templates that were gone into.
    pub templates: Vec<Object>,
    /// The root template's, as `{name: {type, value}}`.
    pub parameters: Object,
    /// In the same form. Empty unless the deployment succeeded.
    pub outputs: Object,
    /// To the deployment's question, each time that it could be evaluated.
    pub answers: Vec<Value>,
    /// Whether `newGuid()` or `utcNow()` was evaluated.
    pub used_entropy: bool,
    /// Whether one of sinew's own limits ended the run. The last fault says which.
    pub is_cut_short: bool,
}

#[derive(Debug)]
pub struct Operation {
    pub kind: OperationKind,
    /// The resource; for outputs and sweeps, their deployment; the tenant if it has no id.
    pub id: ResourceId,
    /// The id that Azure knows it by, if that was made from a secret. It must not be shown.
    pub secret_id: Option<ResourceId>,
    /// As declared, even if it has no id. Empty if that could not be evaluated.
    pub resource_type: TypeName,
    pub api_version: EcoString,
    /// The declaration. Pointers in `effects` continue from it.
    pub site: Site,
    /// Its index in a `copy` loop.
    pub copy_index: Option<usize>,
    /// Whether it stands for all members of a parallel loop whose length is unknown.
    pub stands_for_many: bool,
    /// The nested deployment that it is part of.
    pub parent: Option<usize>,
    /// The operations of the same deployment that it waits for, for whatever reason.
    pub after: Vec<usize>,
    /// The holes of the unknown conditions and loop counts that it hangs on, its deployments'
    /// included. Empty if it surely runs.
    pub guards: Vec<EcoString>,
    /// What those unknown conditions mean. Operations whose conditions exclude each other are
    /// never both carried out.
    pub condition: Condition,
    /// If it is skipped, its condition as the template has it.
    pub false_condition: EcoString,
    pub outcome: Outcome,
    /// The body that was sent; empty if none was.
    pub body: Object,
    /// Those of the write, and the problems of its reads.
    pub effects: Effects,
    pub reads: Vec<Read>,
    /// A nested deployment's, as `{name: {type, value}}`. Only an emulation keeps them.
    pub parameters: Object,
    /// A nested deployment's in the same form, once it has succeeded.
    pub outputs: Option<Object>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperationKind {
    Write,
    /// A nested deployment. It is itself a write to the model, of its location alone.
    Deployment,
    /// An `existing` declaration. It only orders others: a read belongs to whoever uses its value.
    Existing,
    /// Evaluating a template's outputs, after all of its resources.
    Outputs,
    /// What Complete mode or a deployment stack deletes, after all of the root template's resources.
    Sweep,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Done,
    /// Its condition is false.
    Skipped,
    /// It exists, and is marked `onlyIfNotExists`.
    LeftAlone,
    /// It could not be rehearsed, and is listed as unchecked. What waits for it goes on.
    Unchecked,
    /// It was refused or had a fault; a nested deployment fails if anything in it does.
    Failed,
    /// Something that it waits for failed or was blocked.
    Blocked,
}

/// A `reference()` or `list*()` that the model answered.
#[derive(Debug)]
pub struct Read {
    /// Its pointer continues from the operation's site, to the expression if that is known.
    pub need: Need,
    /// The operation of the same template that declares what was read, if it is skipped.
    pub skipped: Option<usize>,
    /// Whether it is in a branch that an unknown condition may not take.
    pub in_doubt: bool,
}

/// Something wrong with the template or its parameters.
#[derive(Debug)]
pub struct Fault {
    pub kind: FaultKind,
    /// What Azure answers.
    pub error: AzureError,
    pub site: Site,
    /// Where the value at fault was supplied, if that is a better place to point at.
    pub argument: Option<Location>,
    pub resource: Option<ResourceId>,
    pub message: String,
    pub help: Option<String>,
    /// Whether it is one of sinew's own limits that was reached, so that Azure may not object.
    pub is_own_limit: bool,
    /// The operation that it failed, or the nested deployment whose template it is in.
    pub operation: Option<usize>,
    /// As for [`Operation::guards`].
    pub guards: Vec<EcoString>,
}

#[derive(Debug)]
pub enum FaultKind {
    Invalid,
    /// Each member waits for the next, and the last for the first.
    Cycle(Vec<(ResourceId, Site)>),
    /// The earlier declaration of the same id.
    Duplicate(Site),
    /// The outputs of the nested deployment declared here are read, although it is skipped.
    SkippedOutputs(Site),
}

#[derive(Debug)]
pub struct Unchecked {
    pub site: Site,
    pub cause: GapCause,
    pub reason: String,
}

/// A place in a template.
#[derive(Clone)]
pub struct Site {
    pub map: Arc<dyn SourceMap>,
    pub pointer: Pointer,
}

impl Trace {
    /// With each body as policies left it, which is what Azure then has.
    pub fn admitted(mut self) -> Self {
        for operation in &mut self.operations {
            operation.body = operation.effects.admitted.take().unwrap_or(operation.body.clone());
        }
        self
    }
}

impl Operation {
    pub fn is_certain(&self) -> bool {
        self.guards.is_empty()
    }

    /// Whether there is reason to think that both are deployed together.
    pub fn can_run_with(&self, other: &Self) -> bool {
        let implies = |a: &Self, b: &Self| b.guards.iter().all(|guard| a.guards.contains(guard));
        implies(self, other) || implies(other, self)
    }
}

impl Fault {
    pub fn is_certain(&self) -> bool {
        self.guards.is_empty()
    }

    pub(crate) fn new(kind: FaultKind, site: Site, message: String) -> Self {
        let (argument, resource, help, is_own_limit, operation, guards) = Default::default();
        let error = errors::INVALID_TEMPLATE;
        Self {
            kind,
            error,
            site,
            argument,
            resource,
            message,
            help,
            is_own_limit,
            operation,
            guards,
        }
    }
}

impl Site {
    pub fn join(&self, rest: &Pointer) -> Self {
        Self { map: Arc::clone(&self.map), pointer: self.pointer.join(rest) }
    }

    pub fn locate(&self) -> Mapped {
        self.map.locate(&self.pointer)
    }
}

impl fmt::Debug for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pointer.fmt(f)
    }
}
