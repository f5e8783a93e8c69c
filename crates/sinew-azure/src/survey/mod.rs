//! Reading resources into a state.

mod governance;

use std::collections::{BTreeSet, HashMap, HashSet};

use rayon::prelude::*;
use sinew_arm::{Object, ResourceId};
use sinew_catalog::Fact;
use sinew_catalog::collections::{self, Form};
use sinew_catalog::kinds::Leftover;
use sinew_catalog::types::{LOCK, NSG, RESOURCE_GROUP, ROUTE_TABLE, VNET, kind_of};
use sinew_cloud::body;
use sinew_state::{Extent, Query, State, mark_secrets};

use crate::client::{Address, PARALLEL_READS, RESOURCES_VERSION};
use crate::providers::Types;
use crate::{Client, Error, Result};

const LOCKS_VERSION: &str = "2016-09-01";
/// The newest API version has not always reached a resource's region.
const MAX_VERSIONS_TRIED: usize = 3;
/// Room for the deepest JSON that is accepted.
const STACK_BYTES: usize = 16 << 20;

/// A group's list leaves out, without a word, what the caller may not read. A list of one type is
/// refused instead, so these are asked for by name.
const PROBED: [&str; 3] = [VNET, NSG, ROUTE_TABLE];

pub struct Surveyor<'a> {
    client: &'a Client,
    pub state: State,
    asked: HashSet<(ResourceId, Extent)>,
    /// By subscription, in lower case.
    types: HashMap<String, Types>,
    threads: rayon::ThreadPool,
}

impl<'a> Surveyor<'a> {
    pub fn new(client: &'a Client) -> Result<Self> {
        let threads = rayon::ThreadPoolBuilder::new().num_threads(PARALLEL_READS);
        let threads = threads.stack_size(STACK_BYTES).build();
        let threads =
            threads.map_err(|it| Error::Unexpected(format!("cannot start threads: {it}")))?;
        let (state, asked, types) = Default::default();
        Ok(Self { client, state, asked, types, threads })
    }

    /// Answers the queries that have not been asked before, and says whether there were any.
    /// What Azure refuses to show is recorded as unread; a failure to reach it is an error.
    pub fn read(&mut self, mut queries: Vec<Query>) -> Result<bool> {
        queries.retain(|query| self.asked.insert((query.id.clone(), query.extent)));
        for subscription in queries.iter().filter_map(|query| query.id.subscription_id()) {
            self.read_providers(subscription)?;
        }
        let found = self.threads.install(|| self.all(&queries, |query| self.answer(query)))?;
        self.state.extend(found);
        if queries.iter().any(|query| query.extent == Extent::Governance) {
            self.read_definitions()?;
        }
        Ok(!queries.is_empty())
    }

    /// Reads the deleted resources that still hold their names, where their provider is registered.
    pub fn read_leftovers(&mut self, subscription: &str) -> Result<()> {
        self.read_providers(subscription)?;
        let (scope, states) = (
            ResourceId::subscription(subscription),
            &self.state.providers[&subscription.to_lowercase()],
        );
        let is_in_use = |kind: &&Fact<Leftover>| {
            let is_it =
                |namespace: &str| namespace.eq_ignore_ascii_case(kind.listed_as.namespace());
            states.iter().any(|(namespace, state)| is_it(namespace) && state == "Registered")
        };
        let kinds = Vec::from_iter(sinew_catalog::all::<Leftover>().filter(is_in_use));
        let list = |kind: &&Fact<Leftover>| {
            self.listed(&scope, &format!("/{}", kind.list), &kind.api_version)
        };
        let found = self.threads.install(|| self.all(&kinds, list))?;
        self.state.extend(found);
        Ok(())
    }

    /// Those of the resources that are no longer as they were read, by their ETags if they have any.
    pub fn changed(&self, queries: &[Query]) -> Result<Vec<ResourceId>> {
        let now = self.threads.install(|| self.all(queries, |query| self.resource(query)))?;
        if let Some(reason) = now.unread.values().next() {
            return Err(Error::Unexpected(reason.clone()));
        }
        let is_same = |id| match (self.state.resources.get(id), now.resources.get(id)) {
            (Some(then), Some(now)) if then.contains("etag") => then.get("etag") == now.get("etag"),
            (then, now) => {
                then.map(|it| it.get("properties")) == now.map(|it| it.get("properties"))
            }
        };
        Ok(queries.iter().map(|query| &query.id).filter(|id| !is_same(id)).cloned().collect())
    }

    fn read_providers(&mut self, subscription: &str) -> Result<()> {
        let key = subscription.to_lowercase();
        if self.types.contains_key(&key) {
            return Ok(());
        }
        let (states, types) = self.client.providers(subscription).or_else(|error| {
            self.state.extend(unread(&ResourceId::subscription(subscription), error)?);
            Ok::<_, Error>(Default::default())
        })?;
        self.state.providers.insert(key.clone(), states);
        self.types.insert(key, types);
        Ok(())
    }

    fn answer(&self, query: &Query) -> Result<State> {
        if query.extent == Extent::Governance {
            return self.governance(&query.id);
        }
        let mut found = self.resource(query)?;
        if query.id.is_type(RESOURCE_GROUP) && found.resources.contains_key(&query.id) {
            found.extend(self.members(&query.id, LOCK, LOCKS_VERSION)?);
            if query.extent != Extent::Itself {
                found.extend(self.contents(&query.id, query.extent)?);
            }
        }
        Ok(found)
    }

    fn resource(&self, query: &Query) -> Result<State> {
        let id = &query.id;
        let mut versions = match &query.api_version {
            _ if id.is_type(RESOURCE_GROUP) => vec![RESOURCES_VERSION],
            Some(version) => vec![version.as_str()],
            None => self.versions(id, id.resource_type()),
        };
        versions.truncate(MAX_VERSIONS_TRIED);
        let mut found = State::default();
        for (tried, version) in versions.iter().enumerate() {
            match self.client.read(id, version) {
                Err(error) if error.status() == Some(400) && tried + 1 < versions.len() => continue,
                Err(error) => return unread(id, error),
                Ok(shown) => {
                    if shown.is_none() || !id.is_type(RESOURCE_GROUP) {
                        found.surveyed.insert(id.clone());
                    }
                    found.resources.extend(shown.map(|shown| recorded(id.clone(), shown, version)));
                    break;
                }
            }
        }
        Ok(found)
    }

    fn contents(&self, group: &ResourceId, extent: Extent) -> Result<State> {
        let listed = self.client.list(Address::new(group, "/resources", RESOURCES_VERSION))?;
        let ids: BTreeSet<_> = listed.iter().filter_map(|it| body::id(it, "id")).collect();
        let is_new = |id: &ResourceId| !self.asked.contains(&(id.clone(), Extent::Itself));
        let queries = Vec::from_iter(ids.iter().filter(|id| is_new(id)).cloned().map(Query::of));
        let mut found = self.all(&queries, |query| self.resource(query))?;
        for unlisted in PROBED.iter().filter(|probed| !ids.iter().any(|id| id.is_type(probed))) {
            found.extend(self.members(group, unlisted, self.versions(group, unlisted)[0])?);
        }
        let is_whole =
            found.unread.is_empty() && !ids.iter().any(|id| self.state.unread.contains_key(id));
        found.surveyed = is_whole.then(|| group.clone()).into_iter().collect();
        found.listed = ids;
        let mut parents = Vec::from_iter(found.resources.keys().cloned());
        while extent == Extent::Descendants && !parents.is_empty() {
            let mut children = self.all(&parents, |parent| self.children(parent))?;
            children.resources.retain(|id, _| !found.resources.contains_key(id));
            parents = children.resources.keys().cloned().collect();
            found.extend(children);
        }
        Ok(found)
    }

    /// Those that do not come with their parent's body.
    fn children(&self, parent: &ResourceId) -> Result<State> {
        let is_inline = |child: &&str| {
            collections::of_child(child)
                .is_some_and(|it| it.is_established() || it.form == Form::Entries)
        };
        let mut kinds =
            self.types_for(parent).map_or(Vec::new(), |it| it.children(parent.resource_type()));
        kinds.retain(|kind| !is_inline(kind));
        let mut found =
            self.all(&kinds, |kind| self.members(parent, kind, self.versions(parent, kind)[0]))?;
        found.resources.retain(|id, _| id.parent().as_ref() == Some(parent));
        Ok(found)
    }

    /// The resources of one type in a group or under a parent.
    fn members(&self, container: &ResourceId, resource_type: &str, version: &str) -> Result<State> {
        let rest = match container.is_type(RESOURCE_GROUP) {
            true => format!("/providers/{resource_type}"),
            false => format!("/{}", kind_of(resource_type)),
        };
        self.listed(container, &rest, version)
    }

    fn listed(&self, container: &ResourceId, rest: &str, version: &str) -> Result<State> {
        match self.client.list(Address::new(container, rest, version)) {
            Ok(listed) => {
                let record = |it: Object| Some(recorded(body::id(&it, "id")?, it, version));
                Ok(State {
                    resources: listed.into_iter().filter_map(record).collect(),
                    ..State::default()
                })
            }
            // A provider also names types that are actions, or that cannot be listed.
            Err(Error::Unexpected(_)) if container.group().as_ref() != Some(container) => {
                Ok(State::default())
            }
            Err(error) if matches!(error.status(), Some(400 | 404 | 405 | 409 | 501)) => {
                Ok(State::default())
            }
            Err(error) => {
                let all = ResourceId::parse(&format!("{}{rest}/*", container.as_str()));
                unread(all.as_ref().unwrap_or(container), error)
            }
        }
    }

    fn types_for(&self, id: &ResourceId) -> Option<&Types> {
        self.types.get(&id.subscription_id()?.to_lowercase())
    }

    fn versions(&self, within: &ResourceId, resource_type: &str) -> Vec<&str> {
        static NONE: Types = Types::NONE;
        self.types_for(within).unwrap_or(&NONE).versions(resource_type)
    }

    fn all<T: Sync>(
        &self,
        items: &[T],
        read: impl Fn(&T) -> Result<State> + Sync,
    ) -> Result<State> {
        let found = items.par_iter().with_max_len(1).map(&read).collect::<Result<Vec<_>>>()?;
        Ok(found.into_iter().fold(State::default(), |mut all, one| {
            all.extend(one);
            all
        }))
    }
}

fn recorded(id: ResourceId, shown: Object, api_version: &str) -> (ResourceId, Object) {
    let shown = mark_secrets(&id, &shown).with("id", id.to_value()).with("apiVersion", api_version);
    (id, shown)
}

fn unread(id: &ResourceId, error: Error) -> Result<State> {
    match error.status() {
        None | Some(401) => Err(error),
        Some(_) => {
            Ok(State { unread: [(id.clone(), error.to_string())].into(), ..State::default() })
        }
    }
}
