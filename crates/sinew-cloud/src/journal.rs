//! What a server needs around requests: what they changed, a way to take them back, and ETags.

use std::collections::BTreeSet;

use sinew_arm::{Object, ResourceId, Value};
use sinew_catalog::types::{DEPLOYMENT, RESOURCE_GROUP};

use crate::store::Record;
use crate::{Author, Cloud, Problem, Registrations, Writer};

/// A state that the cloud can return to, until [`Cloud::settle`].
pub struct Checkpoint {
    changes: usize,
    registrations: Registrations,
}

impl Cloud {
    /// Its cost does not depend on how much is stored.
    pub fn checkpoint(&mut self) -> Checkpoint {
        Checkpoint { changes: self.store.mark(), registrations: self.registrations.clone() }
    }

    pub fn rewind(&mut self, checkpoint: Checkpoint) {
        self.store.rewind(checkpoint.changes);
        self.registrations = checkpoint.registrations;
        (self.lost_race, self.agent) = (None, None);
    }

    /// Gives up every checkpoint.
    pub fn settle(&mut self) {
        self.store.settle();
    }

    /// Every record that has been written or removed, members of lists included.
    pub fn changed_since(&self, checkpoint: &Checkpoint) -> BTreeSet<ResourceId> {
        self.store.touched(checkpoint.changes).cloned().collect()
    }

    /// Gives a new ETag to each resource that has changed, or whose children have.
    pub fn stamp(&mut self, since: &Checkpoint, etag: &str) {
        let roots: BTreeSet<_> =
            self.store.touched(since.changes).map(ResourceId::top_level).collect();
        for id in roots.iter().filter(|id| !id.is_type(RESOURCE_GROUP) && !id.is_type(DEPLOYMENT)) {
            if let Some(mut record) = self.store.get(id).map(|record| Record::clone(record)) {
                record.body.insert("etag", etag);
                self.store.insert(record);
            }
        }
        self.store.commit();
    }

    /// Children share their parent's, as they do in Microsoft.Network.
    pub fn etag(&self, id: &ResourceId) -> Option<&str> {
        self.store.get(&id.top_level())?.body.get("etag").and_then(Value::as_str)
    }

    /// Stores a document that no provider looks at, such as a deployment's history, in place of
    /// all that is at or beneath its id.
    pub fn keep(&mut self, id: &ResourceId, document: Object) {
        self.store.remove(id);
        self.store.insert(Record::new(id.clone(), document, Author::Outside));
        self.store.commit();
    }

    /// Has one template operation lose a race: its write will be refused with `problem`.
    pub fn lose_race(&mut self, writer: Writer, problem: Problem) {
        self.lost_race = Some(Box::new((writer, problem)));
    }

    pub(crate) fn take_lost_race(&mut self, writer: Option<Writer>) -> Option<Problem> {
        Some(self.lost_race.take_if(|race| Some(race.0) == writer)?.1)
    }
}
