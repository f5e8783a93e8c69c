//! Stored resources, the indexes over them, and undoing a request that is refused.

use std::collections::{BTreeMap, BTreeSet};
use std::net::Ipv4Addr;
use std::sync::Arc;

use ecow::EcoString;
use ipnet::IpNet;
use rustc_hash::FxHashMap;
use sinew_arm::{Object, ResourceId};
use sinew_catalog::collections::Collection;
use sinew_catalog::kinds::Link;
use sinew_catalog::{Fact, Kind, OpenGates, TypeFacts};
use sinew_source::Pointer;

use crate::{Author, Party};

#[derive(Clone, Default)]
pub(crate) struct Store {
    records: BTreeMap<ResourceId, Arc<Record>>,
    /// Keyed by target, whether or not it is stored.
    holders: FxHashMap<ResourceId, BTreeMap<ResourceId, &'static Fact<Link>>>,
    /// Keyed by the scope in which claims must be distinct.
    claims: FxHashMap<ResourceId, BTreeSet<(Claim, ResourceId)>>,
    undo: Vec<(ResourceId, Option<Arc<Record>>)>,
    /// While there is a checkpoint, how much of `undo` belongs to requests that were kept.
    kept: Option<usize>,
    positions: u64,
    /// The ids of the records that bear on policy.
    policies: BTreeSet<ResourceId>,
    /// How often one of those has changed.
    policy_revision: u64,
}

/// A resource, a part or an entry. Members of its collections are records of their own.
#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub id: ResourceId,
    pub own_facts: &'static TypeFacts,
    pub body: Object,
    pub api_version: EcoString,
    pub author: Author,
    pub inline: Option<Pointer>,
    /// Orders the members of a list.
    pub position: u64,
    pub links: Vec<(ResourceId, &'static Fact<Link>)>,
    pub claims: Vec<(ResourceId, Claim)>,
    pub lists: Vec<(&'static Collection, Listing)>,
    /// Properties that a service set after the author wrote the rest.
    pub service_edits: Vec<(&'static str, ResourceId)>,
    /// Whether its name came out of a secret.
    pub has_secret_name: bool,
}

/// How much is known of a collection's members.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Listing {
    /// The stored ones are all.
    Exact,
    /// Any that existed before the rehearsal were kept.
    Kept,
    Unknown,
}

/// Something that only one resource in a scope can have.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Claim {
    Prefix(IpNet),
    Address(Ipv4Addr),
    Text(String),
}

impl Record {
    pub(crate) fn new(id: ResourceId, body: Object, author: Author) -> Self {
        Self {
            own_facts: sinew_catalog::of(id.resource_type()),
            id,
            body,
            api_version: EcoString::new(),
            author,
            inline: None,
            position: 0,
            links: Vec::new(),
            claims: Vec::new(),
            lists: Vec::new(),
            service_edits: Vec::new(),
            has_secret_name: false,
        }
    }

    /// The rows of a kind that hold for its type, or for all, at its API version.
    pub(crate) fn facts<K: Kind>(&self) -> impl Iterator<Item = &'static Fact<K>> {
        let general = sinew_catalog::of_every_type().at(&self.api_version);
        self.own_facts.at(&self.api_version).chain(general)
    }

    /// Those of its [facts](Self::facts) that the gates let through.
    pub(crate) fn facts_through<K: Kind>(
        &self,
        gates: &OpenGates,
    ) -> impl Iterator<Item = &'static Fact<K>> {
        let all =
            self.own_facts.through(gates).chain(sinew_catalog::of_every_type().through(gates));
        all.filter(|fact| fact.versions.contain(&self.api_version))
    }

    pub(crate) fn party(&self) -> Party {
        Party { id: self.id.clone(), author: self.author.clone(), inline: self.inline.clone() }
    }

    /// A place in this record's body, as a place in the request that wrote it.
    pub(crate) fn place(&self, at: &Pointer) -> Pointer {
        self.inline.as_ref().map_or_else(|| at.clone(), |inline| inline.join(at))
    }

    pub(crate) fn place_of(&self, path: &str) -> Pointer {
        self.place(&crate::body::pointer(path))
    }

    pub(crate) fn listing(&self, collection: &Collection) -> Listing {
        let known = self.lists.iter().find(|(known, _)| known.kind == collection.kind);
        known.map_or(Listing::Unknown, |(_, listing)| *listing)
    }

    /// Of two members of one write that collide, the later is blamed.
    pub(crate) fn comes_after(&self, rival: &Self) -> bool {
        self.inline.is_none() || rival.position < self.position
    }

    /// The subnets that it lives in.
    pub(crate) fn subnets(&self) -> impl Iterator<Item = &(ResourceId, &'static Fact<Link>)> {
        self.links.iter().filter(|(_, link)| link.occupies_subnet())
    }
}

impl Store {
    pub(crate) fn get(&self, id: &ResourceId) -> Option<&Arc<Record>> {
        self.records.get(id)
    }

    /// `id`'s own record and everything beneath it.
    pub(crate) fn within(&self, id: &ResourceId) -> impl Iterator<Item = &Arc<Record>> + use<'_> {
        self.starting_at(id.clone(), id.clone())
    }

    pub(crate) fn starting_at(
        &self,
        first: ResourceId,
        scope: ResourceId,
    ) -> impl Iterator<Item = &Arc<Record>> {
        let after = self.records.range(first..).map(|(_, record)| record);
        after.take_while(move |record| scope.contains(&record.id))
    }

    /// The children of one kind, in the order of their ids.
    pub(crate) fn members(
        &self,
        parent: &ResourceId,
        kind: &str,
    ) -> impl Iterator<Item = &Arc<Record>> + use<'_> {
        self.of_kind(parent.child(kind, ""), parent.clone())
    }

    /// All of an id's type that lie directly in its container, in the order of their ids.
    pub(crate) fn siblings(&self, id: &ResourceId) -> impl Iterator<Item = &Arc<Record>> + use<'_> {
        self.of_kind(id.renamed(""), id.container().unwrap_or_else(ResourceId::tenant))
    }

    /// `first` is the id that one of them would have if its name were empty.
    fn of_kind(&self, first: ResourceId, scope: ResourceId) -> impl Iterator<Item = &Arc<Record>> {
        let length = first.as_str().len();
        let (member_type, prefix) =
            (first.resource_type().to_owned(), first.as_str().to_lowercase());
        self.starting_at(first, scope)
            .take_while(move |record| {
                let start = record.id.as_str().get(..length).unwrap_or_default();
                start.eq_ignore_ascii_case(&prefix) || start.to_lowercase() == prefix
            })
            .filter(move |record| record.id.is_type(&member_type))
    }

    /// The records that link to `target`.
    pub(crate) fn holders(
        &self,
        target: &ResourceId,
    ) -> impl Iterator<Item = (&Arc<Record>, &'static Fact<Link>)> + use<'_> {
        let holders = self.holders.get(target).into_iter().flatten();
        holders.filter_map(|(id, link)| Some((self.records.get(id)?, *link)))
    }

    /// The claims in `scope` from `first` on, and those before it, nearest first.
    pub(crate) fn claims_around(
        &self,
        scope: &ResourceId,
        first: &Claim,
    ) -> [impl Iterator<Item = &(Claim, ResourceId)> + use<'_>; 2] {
        let from = (first.clone(), ResourceId::tenant());
        let claims = self.claims.get(scope);
        let after = claims.into_iter().flat_map({
            let from = from.clone();
            move |claims| claims.range(from.clone()..)
        });
        let before = claims.into_iter().flat_map(move |claims| claims.range(..from.clone()).rev());
        [Box::new(after) as Box<dyn Iterator<Item = _>>, Box::new(before)]
    }

    pub(crate) fn has_claims_in(&self, scope: &ResourceId) -> bool {
        self.claims.contains_key(scope)
    }

    /// The records that make a claim.
    pub(crate) fn claimants(
        &self,
        scope: &ResourceId,
        claim: Claim,
    ) -> impl Iterator<Item = &Arc<Record>> + use<'_> {
        let [after, _] = self.claims_around(scope, &claim);
        after.take_while(move |(other, _)| *other == claim).filter_map(|(_, id)| self.get(id))
    }

    /// Another record that makes the same claim.
    pub(crate) fn rival(
        &self,
        of: &ResourceId,
        scope: &ResourceId,
        claim: &Claim,
    ) -> Option<&Arc<Record>> {
        self.claimants(scope, claim.clone()).find(|record| record.id != *of)
    }

    pub(crate) fn policy_records(&self) -> impl Iterator<Item = &Arc<Record>> {
        self.policies.iter().filter_map(|id| self.get(id))
    }

    pub(crate) fn policy_revision(&self) -> u64 {
        self.policy_revision
    }

    pub(crate) fn next_position(&mut self) -> u64 {
        self.positions += 1;
        self.positions
    }

    pub(crate) fn insert(&mut self, record: Record) -> Arc<Record> {
        let record = Arc::new(record);
        let old = self.swap(&record.id, Some(Arc::clone(&record)));
        self.undo.push((record.id.clone(), old));
        record
    }

    /// Removes a record and everything beneath it.
    pub(crate) fn remove(&mut self, id: &ResourceId) -> Vec<Arc<Record>> {
        let removed: Vec<_> = self.within(id).cloned().collect();
        for record in &removed {
            let old = self.swap(&record.id, None);
            self.undo.push((record.id.clone(), old));
        }
        removed
    }

    pub(crate) fn restore(&mut self, record: Record) {
        self.positions = self.positions.max(record.position);
        self.swap(&record.id.clone(), Some(Arc::new(record)));
    }

    pub(crate) fn commit(&mut self) {
        match &mut self.kept {
            Some(kept) => *kept = self.undo.len(),
            None => self.undo.clear(),
        }
    }

    pub(crate) fn roll_back(&mut self) {
        self.rewind(self.kept.unwrap_or(0));
    }

    /// From here until [`Self::settle`], requests that were kept can be undone too.
    pub(crate) fn mark(&mut self) -> usize {
        *self.kept.insert(self.undo.len())
    }

    pub(crate) fn touched(&self, mark: usize) -> impl Iterator<Item = &ResourceId> {
        self.undo.iter().skip(mark).map(|(id, _)| id)
    }

    pub(crate) fn rewind(&mut self, mark: usize) {
        while self.undo.len() > mark
            && let Some((id, old)) = self.undo.pop()
        {
            self.swap(&id, old);
        }
        self.commit();
    }

    pub(crate) fn settle(&mut self) {
        self.kept = None;
        self.commit();
    }

    fn swap(&mut self, id: &ResourceId, new: Option<Arc<Record>>) -> Option<Arc<Record>> {
        let old = self.records.remove(id);
        if crate::policy::bears_on_policy(id) {
            self.policies.insert(id.clone());
            self.policy_revision += 1;
        }
        if let Some(old) = &old {
            for (target, _) in &old.links {
                self.holders.entry(target.clone()).or_default().remove(id);
            }
            for (scope, claim) in &old.claims {
                self.claims.entry(scope.clone()).or_default().remove(&(claim.clone(), id.clone()));
            }
        }
        if let Some(new) = new {
            for (target, link) in &new.links {
                self.holders.entry(target.clone()).or_default().insert(id.clone(), link);
            }
            for (scope, claim) in &new.claims {
                self.claims.entry(scope.clone()).or_default().insert((claim.clone(), id.clone()));
            }
            self.records.insert(id.clone(), new);
        }
        old
    }
}
