//! Deployment stacks: each write is a deployment, after which the model lets go of what has left.

use std::collections::BTreeSet;
use std::time::Instant;

use sinew_arm::{Object, ResourceId, Value, object};
use sinew_catalog::errors::STACK_CANNOT_DELETE;
use sinew_catalog::types::DEPLOYMENT;
use sinew_cloud::stacks::{self, DenyMode, Settings, Unmanage};
use sinew_cloud::{Effects, Request, body};
use sinew_engine::OperationKind;

use super::history::Entry;
use super::submission::Submission;
use crate::api::operations::Progress;
use crate::api::{Api, accepted, shown};
use crate::call::Call;
use crate::credentials::random_guid;
use crate::reply::{Answer, Refusal, Reply, codes};

/// What a stack shows just as it was sent.
const ECHOED: [&str; 8] = [
    "location",
    "tags",
    "properties.actionOnUnmanage",
    "properties.debugSetting",
    "properties.denySettings",
    "properties.deploymentScope",
    "properties.description",
    "properties.templateLink",
];
/// What the model keeps of its resources.
const LISTS: [&str; 4] = ["resources", "deletedResources", "detachedResources", "failedResources"];
/// A deployment's name has room for these and a suffix.
const MAX_NAME_CHARS: usize = 50;

impl Api {
    pub(in crate::api) fn put_stack(&mut self, call: &Call, id: &ResourceId) -> Answer {
        let (sent, submission) = self.stack_submission(call, id)?;
        let status = if self.is_stored(id) { 200 } else { 201 };
        let trace = self.run_to_end(&submission)?;

        let (kept, history) =
            (self.cloud.view(id).unwrap_or_default(), self.history(&submission.id)?);
        let mut document = echo(id, &sent);
        let lists = LISTS.map(|key| (&kept, key));
        let results = ["correlationId", "duration", "outputs", "parameters", "error"]
            .map(|key| (&history, key));
        for (from, key) in lists.into_iter().chain(results) {
            let path = format!("properties.{key}");
            body::value(from, &path)
                .into_iter()
                .for_each(|it| body::set(&mut document, &path, it.clone()));
        }
        if let Some(parameters) =
            body::value(&document, "properties.parameters").map(with_plain_types)
        {
            body::set(&mut document, "properties.parameters", parameters);
        }
        body::set(&mut document, "properties.deploymentId", submission.id.to_value());
        let sweep = trace.operations.iter().find(|it| it.kind == OperationKind::Sweep);
        if let Some(failure) = sweep.and_then(|it| undeleted(&it.effects, &mut document)) {
            body::set(&mut document, "properties.error", failure.error.into());
        }
        let error = body::value(&document, "properties.error").cloned();
        let state = if error.is_some() { "failed" } else { "succeeded" };
        body::set(&mut document, "properties.provisioningState", state.into());
        self.cloud.keep_stack(id, document.clone());

        let mut begun = document.clone();
        body::remove(&mut begun, "properties.error");
        body::set(&mut begun, "properties.provisioningState", "deploying".into());
        let operation = self.end_stack_operation(call, error, Reply::ok(document));
        Ok(self.followed_by(Reply::json(status, begun), call, id, &operation, call.faults.polling))
    }

    pub(in crate::api) fn delete_stack(&mut self, call: &Call, id: &ResourceId) -> Answer {
        if !self.is_stored(id) {
            return self.delete(call, id);
        }
        let on_unmanage =
            Unmanage::read(|kind| Some(call.query(&format!("unmanageAction.{kind}"))?.into()));
        let settings =
            Settings { name: id.name().into(), scope: id.container(), on_unmanage, deny: None };
        let managed = self.cloud.managed_by(id);
        let deletes = managed.iter().any(|it| on_unmanage.deletes(it));
        self.cloud.agent = Some(id.clone());
        let effects =
            self.change(|api| api.cloud.update_stack(id, &settings, BTreeSet::new(), managed));
        self.cloud.agent = None;

        let mut document = self.cloud.view(id).unwrap_or_default();
        let error = undeleted(&effects, &mut document).map(|it| Value::from(it.error));
        match &error {
            Some(error) => {
                body::set(&mut document, "properties.error", error.clone());
                body::set(&mut document, "properties.provisioningState", "failed".into());
                self.cloud.keep_stack(id, document);
            }
            None => drop(accepted(self.cloud.delete(Request::direct(id, stacks::VERSION)))?),
        }
        if !deletes {
            return Ok(Reply::empty(200));
        }
        let operation = self.end_stack_operation(call, error, Reply::empty(200));
        Ok(self.followed_by(Reply::empty(202), call, id, &operation, call.faults.polling))
    }

    pub(in crate::api) fn act_on_stack(
        &mut self,
        call: &Call,
        id: &ResourceId,
        action: &str,
    ) -> Answer {
        match action.to_lowercase().as_str() {
            "validate" => {
                let (sent, submission) = self.stack_submission(call, id)?;
                let trace = self.try_out(&submission)?;
                let (mut document, path) = (echo(id, &sent), "properties.validatedResources");
                let validated = Entry::new(&submission, &trace).validated();
                body::set(
                    &mut document,
                    path,
                    body::value(&validated, path).cloned().unwrap_or_default(),
                );
                Ok(Reply::ok(document))
            }
            "exporttemplate" => {
                self.require(id)?;
                let deployment =
                    self.cloud.view(id).and_then(|it| body::id(&it, "properties.deploymentId"));
                self.export(deployment.as_ref().unwrap_or(id))
            }
            _ => Err(Refusal::new(
                codes::NOT_FOUND,
                format!("A deployment stack has no action '{action}'."),
            )),
        }
    }

    /// What was sent, and the deployment that the stack makes of it.
    fn stack_submission(
        &self,
        call: &Call,
        id: &ResourceId,
    ) -> Result<(Object, Submission), Refusal> {
        id.group().map_or(Ok(()), |group| self.require(&group))?;
        let sent = call.json()?;
        let target = body::id(&sent, "properties.deploymentScope").or_else(|| id.container());
        let name = String::from_iter(id.name().chars().take(MAX_NAME_CHARS));
        let deployment = target.and_then(|it| {
            it.resource(DEPLOYMENT, &format!("{name}-{}", &random_guid()[..8])).ok()
        });
        let mut request = sent.clone();
        body::remove(&mut request, "properties.mode");
        let mut submission =
            Submission::of(request, call, deployment.as_ref().unwrap_or(id), self)?;
        let action = |kind: &str| {
            Some(body::string(&sent, &format!("properties.actionOnUnmanage.{kind}"))?.to_owned())
        };
        submission.deployment.stack = Some(Settings {
            name: id.name().into(),
            scope: id.container(),
            on_unmanage: Unmanage::read(action),
            deny: Some(DenyMode::of(&sent)),
        });
        Ok((sent, submission))
    }

    /// Gives the id of an operation that ends with `error`, or else with `result`.
    fn end_stack_operation(&mut self, call: &Call, error: Option<Value>, result: Reply) -> String {
        let Some(error) = error else {
            return self.operations.begin(call.faults.slow, None, result);
        };
        let (operation, failure) = (random_guid(), object! { "error" => error });
        let end = Progress {
            status: failure.clone().with("status", "failed"),
            result: Some(Reply::json(400, failure)),
        };
        self.operations.record(&operation, Instant::now() + call.faults.slow, end);
        operation
    }
}

fn echo(id: &ResourceId, sent: &Object) -> Object {
    let mut document = object! { "id" => id.to_value(), "name" => id.name(), "type" => id.resource_type().as_str() };
    for path in ECHOED {
        body::value(sent, path)
            .into_iter()
            .for_each(|it| body::set(&mut document, path, it.clone()));
    }
    shown::object(&document)
}

/// A stack spells the types of its parameters as a template does, and a deployment does not.
fn with_plain_types(parameters: &Value) -> Value {
    parameters.map_inside(|_, entry| {
        entry.map_inside(|key, it| match it.as_str().and_then(|name| name.split_at_checked(1)) {
            Some((first, rest)) if key == Some("type") => (first.to_lowercase() + rest).into(),
            _ => it.clone(),
        })
    })
}

/// The error of a stack that could not delete all that it should. Each cause goes into `document`.
fn undeleted(effects: &Effects, document: &mut Object) -> Option<Refusal> {
    effects.refusal()?;
    let causes = || {
        effects.problems.iter().filter(|it| it.refuses).map(|it| (&it.resource, Refusal::from(it)))
    };
    let failed = causes()
        .map(|(id, cause)| object! { "id" => id.to_value(), "error" => cause.error }.into());
    body::set(document, "properties.failedResources", failed.collect());
    let refusal = Refusal::new(STACK_CANNOT_DELETE, "One or more resources could not be deleted.");
    Some(refusal.with_details(causes().map(|(id, cause)| cause.about(id))))
}
