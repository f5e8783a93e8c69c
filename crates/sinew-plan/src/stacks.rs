//! What a plan needs beyond its writes when it goes through a deployment stack.

use std::collections::BTreeSet;

use sinew_arm::{Object, ResourceId, Value, object};
use sinew_catalog::types::RESOURCE_GROUP;
use sinew_check::Finding;
use sinew_check::rules::CHILD_DELETED;
use sinew_cloud::{Departure, ProblemKind, Removal, body, stacks};
use sinew_engine::{Deployment, Site, Trace};
use sinew_source::{Pointer, Severity};
use sinew_state::{Extent, Query, State};

use crate::doubts::blind;
use crate::live::{Live, Seen, listed_by};
use crate::queries::writes;
use crate::{Action, Change, PropertyChange};

const SETTINGS: [&str; 4] = [
    "properties.actionOnUnmanage.resources",
    "properties.actionOnUnmanage.resourceGroups",
    "properties.actionOnUnmanage.managementGroups",
    "properties.denySettings.mode",
];

/// What the request of a stack has beside its template. Whatever was not asked for stays as it is.
pub fn stack_request(deployment: &Deployment, state: &State) -> Option<Object> {
    let (settings, live) =
        (deployment.stack.as_ref()?, state.resources.get(&deployment.stack_id()?));
    let mut request = object! { "properties" => settings.properties() };
    let stated = |path| body::value(&request, path).cloned();
    let mode = stated("properties.denySettings.mode");
    for path in ["tags", "properties.description", "properties.denySettings"] {
        if let Some(kept) = live.and_then(|it| body::value(it, path)) {
            body::set(&mut request, path, kept.clone());
        }
    }
    let mode = mode.unwrap_or_else(|| stacks::DenyMode::of(&request).name().into());
    body::set(&mut request, "properties.denySettings.mode", mode);
    Some(request)
}

/// What becomes of the stack itself: it is made, gets other settings, or takes on more resources.
pub(crate) fn own_change(
    deployment: &Deployment,
    trace: &Trace,
    live: &Live<'_>,
) -> Option<Change> {
    let (id, request) = deployment.stack_id().zip(stack_request(deployment, live.state))?;
    let (action, shown) = match live.see(&id) {
        Seen::Present(shown) => (Action::Update, shown.clone()),
        Seen::Absent => (Action::Create, Object::new()),
        Seen::Unknown => (Action::Unknown, Object::new()),
    };
    let change = |path: &str, before: Option<&Value>, after: Value| PropertyChange {
        path: path.to_owned(),
        before: before.cloned(),
        after: Some(after),
        is_certain: true,
    };
    let settings = SETTINGS.into_iter().filter_map(|path| {
        let (before, after) = (body::value(&shown, path), body::value(&request, path)?);
        before
            .is_none_or(|it| body::surely_differ(it, after))
            .then(|| change(path, before, after.clone()))
    });
    let managed = stacks::managed(&shown);
    let is_adopted =
        |id: &&ResourceId| !managed.contains(id) && matches!(live.see(id), Seen::Present(_));
    let adopted = BTreeSet::from_iter(writes(trace).map(|it| &it.id).filter(is_adopted));
    let adopted =
        adopted.into_iter().map(|id| change("properties.resources[]", None, id.to_value()));
    let properties = Vec::from_iter(settings.chain(adopted));
    (!properties.is_empty()).then(|| Change { id, action, properties, site: root(deployment) })
}

pub(crate) fn itself(deployment: &Deployment) -> Option<Query> {
    Some(Query { api_version: Some(stacks::VERSION.into()), ..Query::of(deployment.stack_id()?) })
}

/// What the stack manages now, and its template no longer writes.
pub(crate) fn leaving(
    deployment: &Deployment,
    trace: &Trace,
    live: &Live<'_>,
) -> BTreeSet<ResourceId> {
    let mut managed =
        deployment.stack_id().map(|id| live.cloud.managed_by(&id)).unwrap_or_default();
    for write in writes(trace) {
        managed.remove(&write.id);
    }
    managed
}

pub(crate) fn queries(deployment: &Deployment, leaving: &BTreeSet<ResourceId>) -> Vec<Query> {
    let query = |id: &ResourceId| {
        let is_emptied = id.is_type(RESOURCE_GROUP) && deletes(deployment, id);
        let extent = if is_emptied { Extent::Contents } else { Extent::Itself };
        Query { extent, ..Query::of(listed_by(id).unwrap_or_else(|| id.clone())) }
    };
    itself(deployment).into_iter().chain(leaving.iter().map(query)).collect()
}

/// Why it is not known what the stack deletes, if it is not.
pub(crate) fn doubts(
    deployment: &Deployment,
    trace: &Trace,
    live: &Live<'_>,
    leaving: &BTreeSet<ResourceId>,
) -> Option<Finding> {
    let (settings, id) = deployment.stack.as_ref().zip(deployment.stack_id())?;
    let root = root(deployment);
    let to_delete = Vec::from_iter(leaving.iter().filter(|it| deletes(deployment, it)));
    let is_unseen = |it: &ResourceId| match live.see(it) {
        Seen::Present(_) => it.is_type(RESOURCE_GROUP) && !live.state.surveyed.contains(it),
        Seen::Absent => false,
        Seen::Unknown => true,
    };
    let (site, reason) =
        if matches!(live.see(&id), Seen::Unknown) && settings.on_unmanage != Default::default() {
            (&root, "it could not be read")
        } else if live.cloud.managed_by(&id).iter().all(|it| !deletes(deployment, it)) {
            return None;
        } else if let Some(unchecked) = trace.unchecked.first().filter(|_| !to_delete.is_empty()) {
            (&unchecked.site, "this was left unchecked")
        } else if let Some(write) = writes(trace).find(|it| {
            !it.is_certain()
                || it.id.has_holes() && to_delete.iter().any(|id| id.is_type(it.id.resource_type()))
        }) {
            (&write.site, "this has a name or a condition that is secret or not known")
        } else if to_delete.into_iter().any(is_unseen) {
            (&root, "not all that leaves it could be read")
        } else {
            return None;
        };
    Some(blind(
        site,
        None,
        format!("cannot tell what deployment stack '{}' deletes: {reason}", settings.name),
    ))
}

/// What the stack would delete only because it lies in something that leaves.
pub(crate) fn bystanders(trace: &Trace) -> Vec<Finding> {
    let problems = trace
        .operations
        .iter()
        .flat_map(|it| it.effects.problems.iter().map(move |problem| (it, problem)));
    let findings = problems.filter_map(|(sweep, problem)| {
        let ProblemKind::Removed(Removal { by_stack: Some(Departure::Bystander), .. }) =
            problem.kind
        else {
            return None;
        };
        let message =
            format!("{}, which lies in something that has left the template", problem.summary);
        let mut finding =
            Finding::new(&CHILD_DELETED, Severity::Error, sweep.site.locate(), message);
        (finding.resource, finding.evidence) =
            (Some(problem.resource.clone()), Some(problem.evidence));
        finding.help = Some("detach what it lies in, or pass --prune to delete it too".to_owned());
        Some(finding)
    });
    findings.collect()
}

fn deletes(deployment: &Deployment, id: &ResourceId) -> bool {
    deployment.stack.as_ref().is_some_and(|it| it.on_unmanage.deletes(id))
}

fn root(deployment: &Deployment) -> Site {
    Site { map: deployment.template.map.clone(), pointer: Pointer::root().key("resources") }
}
