//! A trace as Azure's deployment history: one entry for each template, with its operations.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use jiff::Timestamp;
use sinew_arm::{Object, ResourceId, Value, object};
use sinew_catalog::regions;
use sinew_cloud::{ChangeKind, Cloud, body};
use sinew_engine::{Mode, Operation, OperationKind, Outcome, Trace};

use super::failures;
use super::submission::Submission;
use crate::api::shown;
use crate::reply::{Refusal, objects, status_name};

pub(in crate::api) const OPERATION_TYPE: &str = "Microsoft.Resources/deployments/operations";
pub(super) const STATE: &str = "properties.provisioningState";

const PARAMETER_TYPES: [&str; 7] =
    ["Array", "Bool", "Int", "Object", "SecureObject", "SecureString", "String"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Accepted,
    Running,
    Succeeded,
    Failed,
    Canceled,
}

impl State {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Accepted => "Accepted",
            Self::Running => "Running",
            Self::Succeeded => "Succeeded",
            Self::Failed => "Failed",
            Self::Canceled => "Canceled",
        }
    }

    fn after(error: Option<&Refusal>) -> Self {
        if error.is_some() { Self::Failed } else { Self::Succeeded }
    }
}

/// The root template of a trace, or one that it nests.
pub(super) struct Entry<'a> {
    submission: &'a Submission,
    trace: &'a Trace,
    /// The operation that nests it.
    nesting: Option<&'a Operation>,
    /// Why its template could not be run at all.
    fault: Option<Refusal>,
    steps: Vec<Step<'a>>,
}

struct Step<'a> {
    operation: &'a Operation,
    error: Option<Refusal>,
    nested: Option<Entry<'a>>,
}

impl<'a> Entry<'a> {
    pub(super) fn new(submission: &'a Submission, trace: &'a Trace) -> Self {
        let mut members = BTreeMap::<_, Vec<_>>::new();
        for (at, operation) in trace.operations.iter().enumerate() {
            members.entry(operation.parent).or_default().push(at);
        }
        Self::of(submission, trace, None, &members)
    }

    fn of(
        submission: &'a Submission,
        trace: &'a Trace,
        parent: Option<usize>,
        members: &BTreeMap<Option<usize>, Vec<usize>>,
    ) -> Self {
        let step = |&at: &usize| {
            let operation = &trace.operations[at];
            let own = failures::of_operation(trace, at);
            let has_started = operation.kind == OperationKind::Deployment
                && !operation.effects.changes.is_empty();
            let entry =
                || Self { fault: own.clone(), ..Self::of(submission, trace, Some(at), members) };
            let nested = has_started.then(entry);
            let inner = || Some(failures::of_module(&operation.id, nested.as_ref()?.error()?));
            Step { operation, error: own.or_else(inner), nested }
        };
        let steps = members.get(&parent).into_iter().flatten().map(step).collect();
        Self {
            submission,
            trace,
            nesting: parent.map(|at| &trace.operations[at]),
            fault: None,
            steps,
        }
    }

    /// Nested deployments first, so that this one wins if one of them has its name.
    pub(super) fn keep_as_finished(&self, cloud: &mut Cloud) {
        for nested in self.nested() {
            nested.keep_as_finished(cloud);
        }
        let (error, mut document) = (self.error(), self.document(State::Running));
        if error.is_none() {
            let outputs = self.nesting.map_or(Some(&self.trace.outputs), |it| it.outputs.as_ref());
            if let Some(outputs) = outputs.filter(|outputs| !outputs.is_empty()) {
                body::set(&mut document, "properties.outputs", typed_values(outputs));
            }
            body::set(&mut document, "properties.outputResources", self.resources());
        }
        set_state(&mut document, State::after(error.as_ref()), error);
        let ran = self.steps.iter().filter(|step| has_run(step.operation));
        self.keep(cloud, document, ran.flat_map(Step::reports));
    }

    pub(super) fn keep_as_running(&self, cloud: &mut Cloud) {
        let first = self.writes().filter(|operation| operation.after.is_empty());
        let reports = first.map(|operation| report("Create", Some(&operation.id), State::Running));
        self.keep(cloud, self.document(State::Running), reports);
    }

    /// The answer to a validation.
    pub(super) fn validated(&self) -> Object {
        let mut document = self.document(State::Succeeded);
        body::set(&mut document, "properties.validatedResources", self.resources());
        document
    }

    /// What is known of it before it ends.
    pub(super) fn document(&self, state: State) -> Object {
        let (id, submission, now) = (self.id(), self.submission, Timestamp::now());
        let is_complete = self.nesting.is_none() && submission.deployment.mode == Mode::Complete;
        let parameters = self.nesting.map_or(&self.trace.parameters, |it| &it.parameters);
        let mut properties = object! {
            "provisioningState" => state.name(),
            "mode" => if is_complete { "Complete" } else { "Incremental" },
            "correlationId" => submission.correlation_id.as_str(),
            "timestamp" => format!("{now:.6}"),
            "duration" => format!("PT{:.3}S", now.duration_since(submission.started).as_secs_f64().max(0.0)),
            "parameters" => typed_values(parameters),
            "providers" => self.providers(),
            "dependencies" => self.dependencies(),
        };
        if self.nesting.is_none() {
            if let Some(link) = submission.link.as_ref().and_then(Value::as_object) {
                let version =
                    submission.template.get("contentVersion").cloned().unwrap_or_default();
                properties.insert("templateLink", link.clone().with("contentVersion", version));
            }
            let diagnostics = failures::diagnostics(self.trace);
            if !diagnostics.is_empty() {
                properties.insert("diagnostics", objects(diagnostics));
            }
        }
        let identity = object! { "id" => id.to_value(), "name" => id.name(), "type" => id.resource_type().as_str() };
        let envelope = shown::object(self.nesting.map_or(&submission.envelope, |it| &it.body));
        let document =
            envelope.iter().fold(identity, |all, (key, it)| all.with(key.clone(), it.clone()));
        document.with("properties", properties)
    }

    fn keep(&self, cloud: &mut Cloud, document: Object, reports: impl Iterator<Item = Object>) {
        let id = self.id();
        cloud.keep(id, document);
        cloud.keep(&template_id(id), object! { "text" => self.template().to_string() });
        for (number, properties) in (1..).zip(reports) {
            // Listed in the order of their ids.
            let operation = id.child("operations", &format!("{number:016X}"));
            let document = object! {
                "id" => operation.to_value(),
                "operationId" => operation.name(),
                "properties" => properties,
            };
            cloud.keep(&operation, document);
        }
    }

    fn id(&self) -> &ResourceId {
        self.nesting.map_or(&self.submission.id, |operation| &operation.id)
    }

    fn error(&self) -> Option<Refusal> {
        let has_failed = self.steps.iter().any(|step| step.operation.outcome == Outcome::Failed);
        let details = || self.steps.iter().filter_map(|step| step.error.clone()).collect();
        has_failed
            .then(|| failures::of_deployment(self.id(), details()))
            .or_else(|| self.fault.clone())
    }

    fn template(&self) -> Value {
        let root = Value::from(self.submission.template.clone());
        let Some(nesting) = self.nesting else { return root };
        let declaration = nesting.site.pointer.steps().try_fold(&root, |value, step| match value {
            Value::Array(items) => items.get(step.parse::<usize>().ok()?),
            _ => value.get(&step),
        });
        declaration.map(|it| it.at("properties.template").clone()).unwrap_or_default()
    }

    fn nested(&self) -> impl Iterator<Item = &Self> {
        self.steps.iter().filter_map(|step| step.nested.as_ref())
    }

    /// The resources and nested deployments that it declares.
    fn writes(&self) -> impl Iterator<Item = &Operation> {
        self.steps.iter().map(|step| step.operation).filter(|operation| is_write(operation))
    }

    /// Those of nested templates too.
    fn resources(&self) -> Value {
        let (mut ids, mut entries) = (BTreeSet::new(), vec![self]);
        while let Some(entry) = entries.pop() {
            ids.extend(
                entry.writes().filter(|it| it.kind == OperationKind::Write).map(|it| &it.id),
            );
            entries.extend(entry.nested());
        }
        objects(ids.into_iter().map(|id| object! { "id" => id.to_value() }))
    }

    /// In the order of their declarations.
    fn providers(&self) -> Value {
        let mut writes = Vec::from_iter(self.writes());
        writes.sort_by_cached_key(|it| {
            Vec::from_iter(it.site.pointer.steps().map(|it| it.parse::<usize>().ok()))
        });
        let mut providers = IndexMap::<_, IndexMap<_, Vec<Value>>>::new();
        for operation in writes {
            let Some((namespace, name)) = operation.id.resource_type().split_once('/') else {
                continue;
            };
            let locations = providers.entry(namespace).or_default().entry(name).or_default();
            let location = body::string(&operation.body, "location").map(regions::plain);
            let location = location.map_or(Value::Null, Value::from);
            locations.extend((!locations.contains(&location)).then_some(location));
        }
        objects(providers.into_iter().map(|(namespace, types)| {
            let types = types.into_iter().map(
                |(name, locations)| object! { "resourceType" => name, "locations" => locations },
            );
            object! { "namespace" => namespace, "resourceTypes" => objects(types) }
        }))
    }

    fn dependencies(&self) -> Value {
        objects(self.writes().filter_map(|operation| {
            let earlier = operation.after.iter().map(|&at| &self.trace.operations[at]);
            let earlier: Vec<_> =
                earlier.filter(|it| is_write(it)).map(|it| target(&it.id)).collect();
            (!earlier.is_empty()).then(|| target(&operation.id).with("dependsOn", objects(earlier)))
        }))
    }
}

impl Step<'_> {
    /// The `properties` of its deployment operations.
    fn reports(&self) -> Vec<Object> {
        let Operation { kind, id, effects, .. } = self.operation;
        let changed = |kind| effects.changes.iter().filter(move |change| change.kind == kind);
        let (verb, subject) = match kind {
            OperationKind::Write | OperationKind::Deployment => ("Create", Some(id)),
            OperationKind::Existing => ("Read", Some(id)),
            OperationKind::Outputs => ("EvaluateDeploymentOutput", None),
            OperationKind::Sweep => ("DeploymentCleanup", None),
        };
        let is_new = changed(ChangeKind::Created).any(|change| change.id == *id);
        let status =
            self.error.as_ref().map_or(if is_new { 201 } else { 200 }, |error| error.status);
        let state = if self.operation.outcome == Outcome::Failed {
            State::Failed
        } else {
            State::Succeeded
        };
        let mut own = report(verb, subject, state).with("statusCode", status_name(status));
        if let Some(Refusal { error, .. }) = &self.error {
            own.insert("statusMessage", object! { "status" => "Failed", "error" => error.clone() });
        }
        let swept = changed(ChangeKind::Deleted)
            .filter(|it| *kind == OperationKind::Sweep && sinew_cloud::is_tracked(&it.id));
        swept
            .map(|change| report("Delete", Some(&change.id), State::Succeeded))
            .chain([own])
            .collect()
    }
}

/// Where the template is kept for export, as text: it is large, and nothing looks into it.
pub(super) fn template_id(deployment: &ResourceId) -> ResourceId {
    deployment.child("templates", "sent")
}

pub(super) fn set_state(document: &mut Object, state: State, error: Option<Refusal>) {
    body::set(document, STATE, state.name().into());
    if let Some(refusal) = error {
        body::set(document, "properties.error", refusal.error.into());
    }
}

fn has_run(operation: &Operation) -> bool {
    !matches!(operation.outcome, Outcome::Skipped | Outcome::Blocked)
}

fn is_write(operation: &Operation) -> bool {
    matches!(operation.kind, OperationKind::Write | OperationKind::Deployment)
        && operation.outcome != Outcome::Skipped
}

fn report(verb: &str, subject: Option<&ResourceId>, state: State) -> Object {
    let report = object! {
        "provisioningOperation" => verb,
        "provisioningState" => state.name(),
        "timestamp" => format!("{:.6}", Timestamp::now()),
        "duration" => "PT0S",
    };
    subject.into_iter().fold(report, |report, id| report.with("targetResource", target(id)))
}

fn target(id: &ResourceId) -> Object {
    object! { "id" => id.to_value(), "resourceType" => id.resource_type().as_str(), "resourceName" => id.full_name() }
}

/// Parameters or outputs, with their types spelt as Azure spells them, and no secret's value.
fn typed_values(entries: &Object) -> Value {
    let entry = |entry: &Value| {
        let declared = entry.at("type").as_str().unwrap_or_default();
        let spelt = PARAMETER_TYPES.into_iter().find(|name| name.eq_ignore_ascii_case(declared));
        let mut entry = entry.as_object().map(shown::object).unwrap_or_default();
        if spelt.is_some_and(|name| name.starts_with("Secure")) {
            entry.remove("value");
        }
        Value::from(entry.with("type", spelt.unwrap_or(declared)))
    };
    Value::Object(entries.iter().map(|(name, it)| (name.clone(), entry(it))).collect())
}
