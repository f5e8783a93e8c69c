//! What a plan needs to have read.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use sinew_arm::ResourceId;
use sinew_catalog::collections;
use sinew_catalog::kinds::Link;
use sinew_catalog::types::{DEPLOYMENT, RESOURCE_GROUP};
use sinew_cloud::{NeedKind, body};
use sinew_engine::{Deployment, Mode, Operation, OperationKind, Outcome, Trace};
use sinew_state::{Extent, Query};

use crate::live::{Live, Seen, holder_of_part, is_unshown, listed_by};

/// One holder is enough for Azure to refuse; a few allow for holders that are not modelled.
const MAX_HOLDERS: usize = 3;

/// `trace` is one in which a failure blocks nothing. `harmed` are changed or removed, so it
/// matters what holds them.
pub(crate) fn needed<'a>(
    deployment: &Deployment,
    trace: &Trace,
    live: &Live<'_>,
    harmed: impl Iterator<Item = &'a ResourceId>,
) -> Vec<Query> {
    let mut wanted = Wanted { live, queries: IndexMap::new() };
    // What is written comes first, so that it is read at the version that it is written at.
    for write in writes(trace) {
        wanted.add(&write.id, Some(&write.api_version));
        if let Some((child, ..)) = holder_of_part(write) {
            wanted.add(&child, Some(&write.api_version));
        }
    }
    for operation in &trace.operations {
        let reads = operation.reads.iter().map(|read| &read.need);
        let needs = operation.effects.needs.iter().chain(reads);
        for need in needs.filter(|need| need.kind == NeedKind::Read || need.id.group().is_some()) {
            let is_declared =
                |it: &&Operation| it.kind == OperationKind::Existing && it.id == need.id;
            let declared =
                operation.after.iter().map(|at| &trace.operations[*at]).find(is_declared);
            wanted.add(&need.id, declared.map(|it| it.api_version.as_str()));
        }
    }
    harmed.for_each(|id| wanted.add_holders(id));
    let mut queries = Vec::from_iter(wanted.queries.into_values());
    if deployment.mode == Mode::Complete && deployment.target().is_type(RESOURCE_GROUP) {
        queries.push(Query { extent: Extent::Contents, ..Query::of(deployment.target()) });
    }
    let scopes = writes(trace).filter_map(|write| {
        let subscription = || write.id.subscription_id().map(ResourceId::subscription);
        write.id.group().or_else(subscription).filter(|it| !it.has_holes())
    });
    let scopes = BTreeSet::from_iter(scopes.chain(deployment.target().group()));
    queries
        .extend(scopes.into_iter().map(|id| Query { extent: Extent::Governance, ..Query::of(id) }));
    queries
}

/// The parents whose lists a write could take something from, at the versions they were read at.
pub(crate) fn watched(trace: &Trace, live: &Live<'_>) -> Vec<Query> {
    let mut parents = IndexMap::new();
    for write in writes(trace) {
        let id = listed_by(&write.id).unwrap_or_else(|| write.id.clone());
        let version = match live.see(&id) {
            Seen::Present(shown) => body::string(shown, "apiVersion"),
            Seen::Absent => Some(write.api_version.as_str()),
            Seen::Unknown => continue,
        };
        if collections::of_parent(id.resource_type()).any(|it| it.is_established()) {
            let api_version = version.map(str::to_owned);
            parents.entry(id.clone()).or_insert(Query { api_version, ..Query::of(id) });
        }
    }
    parents.into_values().collect()
}

pub(crate) fn writes(trace: &Trace) -> impl Iterator<Item = &Operation> {
    trace.operations.iter().filter(|it| is_write(it))
}

pub(crate) fn is_write(operation: &Operation) -> bool {
    operation.kind == OperationKind::Write
        && !matches!(operation.outcome, Outcome::Skipped | Outcome::Unchecked)
}

struct Wanted<'a> {
    live: &'a Live<'a>,
    queries: IndexMap<ResourceId, Query>,
}

impl Wanted<'_> {
    /// What lies in another resource is asked for only once that has been asked for: if it does
    /// not exist, its creation may bring children with it.
    fn add(&mut self, id: &ResourceId, api_version: Option<&str>) {
        let is_resource = |id: &ResourceId| id.group().is_some() && !id.is_type(RESOURCE_GROUP);
        let is_scope = id.subscription_id().is_none_or(|it| *id == ResourceId::subscription(it));
        if id.is_type(DEPLOYMENT) || is_scope && id.namespace() == "Microsoft.Resources" {
            return;
        }
        if let Some(container) = id.container().filter(is_resource) {
            let is_listed = listed_by(id).is_some();
            self.add(&container, api_version.filter(|_| is_listed));
            let is_settled = matches!(self.live.see(&container), Seen::Present(_))
                || self.live.state.unread.contains_key(&container);
            if is_listed || is_unshown(id) || !is_settled {
                return;
            }
        }
        // Network rules name accounts by wildcard.
        if !id.has_holes() && !id.as_str().contains('*') {
            let api_version = api_version.filter(|it| !it.is_empty()).map(str::to_owned);
            self.queries
                .entry(id.clone())
                .or_insert(Query { api_version, ..Query::of(id.clone()) });
        }
    }

    fn add_holders(&mut self, held: &ResourceId) {
        let Seen::Present(shown) = self.live.see(held) else { return };
        let links = sinew_catalog::all::<Link>();
        let mut lists = Vec::from_iter(links.filter_map(|link| link.back_reference.as_ref()));
        lists.sort_unstable();
        lists.dedup();
        for list in lists {
            let holders = body::select(shown, &format!("properties.{list}[*].id"));
            for (_, holder) in holders.ids().take(MAX_HOLDERS) {
                self.add(&holder.top_level(), None);
            }
        }
    }
}
