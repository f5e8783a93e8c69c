//! What went wrong in a trace, in Azure's envelopes.

use sinew_arm::{Object, ResourceId, object};
use sinew_catalog::errors::{GROUP_NOT_FOUND, INVALID_DEPLOYMENT};
use sinew_cloud::{Problem, ProblemKind};
use sinew_engine::{Fault, Operation, OperationKind, Outcome, Site, Trace};

use crate::reply::{Refusal, codes};

const DEPLOYMENT_FAILED: &str = "At least one resource deployment operation failed. Please list \
    deployment operations for details. Please see https://aka.ms/arm-deployment-operations for \
    usage details.";
const MODULE_FAILED: &str = "The resource write operation failed to complete successfully, \
    because it reached terminal provisioning state 'Failed'.";

/// Why the whole deployment is refused: validation finds a fault, or part of it cannot be run.
pub(super) fn before_starting(trace: &Trace) -> Option<Refusal> {
    if let Some(fault) = trace.faults.iter().find(|it| is_found_by_validation(trace, it.operation))
    {
        let message = format!("Deployment template validation failed: '{}'.", describe(fault));
        return Some(Refusal::new(fault.error, message));
    }
    let denials = Vec::from_iter((0..trace.operations.len()).filter_map(|at| denial(trace, at)));
    if !denials.is_empty() {
        let message = "A policy denies a resource of this deployment. The details say which.";
        return Some(
            Refusal::new(codes::INVALID_TEMPLATE_DEPLOYMENT, message).with_details(denials),
        );
    }
    trace.operations.iter().find_map(|operation| {
        if let Some(problem) = group_that_nothing_makes(trace, operation) {
            return Some(problem.into());
        }
        let reason = why_not_emulated(trace, operation)?;
        let message =
            format!("sinew serve cannot deploy the resource{}: {reason}.", place(&operation.site));
        Some(Refusal::new(INVALID_DEPLOYMENT, message))
    })
}

/// Validation evaluates all that does not wait for something to be deployed or read.
fn is_found_by_validation(trace: &Trace, operation: Option<usize>) -> bool {
    let operations = &trace.operations;
    let mut within = std::iter::successors(operation, |&at| operations[at].parent);
    within
        .all(|at| operations[at].reads.is_empty() && operations[at].kind != OperationKind::Outputs)
}

/// Validation holds each resource that it can evaluate against the policies.
fn denial(trace: &Trace, at: usize) -> Option<Refusal> {
    let problem = trace.operations[at]
        .effects
        .refusal()
        .filter(|it| matches!(it.kind, ProblemKind::Policy(_)))?;
    is_found_by_validation(trace, Some(at)).then(|| problem.into())
}

/// Validation looks for the group of each nested deployment.
fn group_that_nothing_makes<'a>(trace: &Trace, nested: &'a Operation) -> Option<&'a Problem> {
    let problem = nested.effects.refusal().filter(|it| it.error == Some(GROUP_NOT_FOUND))?;
    let group = nested.id.group().filter(|_| nested.kind == OperationKind::Deployment)?;
    let is_settled = nested.parent.is_none() && nested.reads.is_empty();
    let may_make = |it: &Operation| {
        it.id == group
            || (it.outcome == Outcome::Blocked
                && it.id.group().is_none()
                && it.kind == OperationKind::Deployment)
    };
    (is_settled && !trace.operations.iter().any(may_make)).then_some(problem)
}

fn why_not_emulated<'a>(trace: &'a Trace, operation: &Operation) -> Option<&'a str> {
    match operation.outcome {
        Outcome::Unchecked => {
            let note =
                trace.unchecked.iter().find(|note| note.site.pointer == operation.site.pointer);
            Some(note.map_or("it is not modelled", |note| &note.reason))
        }
        _ => None,
    }
}

/// The error of a deployment whose operations failed with these.
pub(super) fn of_deployment(id: &ResourceId, details: Vec<Refusal>) -> Refusal {
    Refusal::new(codes::DEPLOYMENT_FAILED, DEPLOYMENT_FAILED).about(id).with_details(details)
}

/// How a deployment's failure shows in the one that nests it.
pub(super) fn of_module(id: &ResourceId, own: Refusal) -> Refusal {
    Refusal::new(codes::MODULE_FAILED, MODULE_FAILED).about(id).with_details([own])
}

/// Why an operation failed, if the cause is its own and not in a template that it nests.
pub(super) fn of_operation(trace: &Trace, at: usize) -> Option<Refusal> {
    let operation = Some(&trace.operations[at]).filter(|it| it.outcome == Outcome::Failed)?;
    if let Some(problem) = operation.effects.refusal() {
        return Some(problem.into());
    }
    // The members of a loop share one fault.
    let is_its = |fault: &&Fault| {
        fault
            .operation
            .is_some_and(|other| trace.operations[other].site.pointer == operation.site.pointer)
    };
    trace.faults.iter().find(is_its).map(|fault| Refusal::new(fault.error, describe(fault)))
}

/// What the model could not judge, as a deployment's `diagnostics`.
pub(super) fn diagnostics(trace: &Trace) -> Vec<Object> {
    let warning = |message: String| object! { "level" => "Warning", "code" => "SinewUnchecked", "message" => message };
    let notes = trace.unchecked.iter().map(|note| format!("{}{}", note.reason, place(&note.site)));
    let ran = trace
        .operations
        .iter()
        .filter(|it| it.outcome == Outcome::Done && it.kind == OperationKind::Write);
    let guesses = ran.filter_map(|operation| {
        let guess = match operation.is_certain() {
            false => "was deployed on a condition",
            true if operation.id.has_holes() => "has a placeholder for a name",
            true => return None,
        };
        Some(format!("'{}' {guess} that only Azure could evaluate", operation.id))
    });
    notes.chain(guesses).map(warning).collect()
}

fn describe(fault: &Fault) -> String {
    format!("{}{}", fault.message, place(&fault.site))
}

fn place(site: &Site) -> String {
    match site.pointer.as_str() {
        "" => String::new(),
        pointer => format!(" (at {pointer})"),
    }
}
