//! A write and the resources around it, as a fact's condition sees them.

use std::cell::Cell;
use std::sync::Arc;

use sinew_arm::{Kind, Object, Recent, ResourceId, Unknown, Value, has_holes, object, path};
use sinew_catalog::collections::{self, Collection};
use sinew_catalog::condition::{Bodies, Linked, Relatives, Subject, View};
use sinew_catalog::kinds::{ListWriter, Writes};
use sinew_catalog::{Condition, OpenGates};

use super::names::named;
use crate::store::{Listing, Record, Store};
use crate::{Author, body, read};

#[derive(Clone)]
pub(crate) struct Surroundings<'a> {
    pub store: &'a Store,
    pub record: &'a Record,
    /// The body as it was sent, with its lists still in it. None for one that was stored earlier.
    pub sent: Option<&'a Object>,
    pub old: Option<&'a Record>,
    pub target: Option<ResourceId>,
    /// Stands in for the stored record of its id, to show how things were before that was written.
    pub earlier: Option<&'a Record>,
    /// Set once anything but the write's own body and API version has been read.
    pub looked_around: Option<&'a Cell<bool>>,
}

impl<'a> Surroundings<'a> {
    pub(crate) fn of_stored(store: &'a Store, record: &'a Record) -> Self {
        Self {
            store,
            record,
            sent: None,
            old: None,
            target: None,
            earlier: None,
            looked_around: None,
        }
    }

    pub(crate) fn look_around(&self) {
        self.looked_around.inspect(|it| it.set(true));
    }

    pub(crate) fn gates(&self) -> OpenGates {
        OpenGates::of(self.sent.into_iter().chain([&self.record.body]))
    }

    pub(crate) fn holds(&self, condition: &Condition) -> Option<bool> {
        condition.holds(View::of(self))
    }

    pub(crate) fn surely(&self, condition: &Condition) -> bool {
        self.holds(condition) == Some(true)
    }

    pub(crate) fn is_among(&self, writes: Writes) -> bool {
        if writes != Writes::All {
            self.look_around();
        }
        match writes {
            Writes::All => true,
            Writes::Create => self.old.is_none(),
            Writes::Update => self.old.is_some(),
            Writes::Inline => self.record.inline.is_some(),
            Writes::Delete => false,
        }
    }

    /// The resource that a subject stands for, if it is another.
    pub(crate) fn id_of(&self, subject: Subject) -> Option<ResourceId> {
        match subject {
            Subject::Parent => self.record.id.container(),
            Subject::Root => Some(self.record.id.top_level()),
            Subject::Target => self.target.clone(),
            Subject::Own | Subject::Sent | Subject::Old | Subject::Item => None,
        }
    }

    fn other(&self, id: &ResourceId, path: &str) -> Option<Object> {
        let earlier = self.earlier.filter(|earlier| earlier.id == *id);
        match earlier.or_else(|| self.store.get(id).map(|record| &**record)) {
            Some(record) => self.stored(record, path),
            None => Some(unstored(id)),
        }
    }

    fn stored(&self, record: &Record, path: &str) -> Option<Object> {
        let mut known = shown(record, path);
        if let Some(list) = list_on(record, path) {
            body::set(&mut known, &list.path, self.members(record, list)?);
        }
        Some(known)
    }

    /// With each of its lists, as far as that is known.
    fn whole(&self, record: &Record) -> Object {
        let mut known = shown(record, "");
        for (list, _) in &record.lists {
            let unknown = || Unknown::new(Kind::Any, &list.kind, &*list.path).into();
            body::set(&mut known, &list.path, self.members(record, list).unwrap_or_else(unknown));
        }
        known
    }

    fn members(&self, record: &Record, list: &Collection) -> Option<Value> {
        let members = self.store.members(&record.id, &list.kind);
        (record.listing(list) == Listing::Exact)
            .then(|| members.map(|it| Value::from(it.body.clone())).collect())
    }
}

impl Bodies for Surroundings<'_> {
    fn body(&self, subject: Subject, path: &str) -> Option<Object> {
        let record = self.record;
        if !matches!(subject, Subject::Own | Subject::Sent) || self.sent.is_none() {
            self.look_around();
        }
        match (subject, self.sent) {
            (Subject::Own | Subject::Sent, None) => self.stored(record, path),
            (Subject::Own | Subject::Sent, _) if path == VERSION => Some(version(record)),
            (Subject::Own, Some(sent)) if is_taken_out(record, path) => Some(sent.clone()),
            (Subject::Own, _) => Some(record.body.clone()),
            (Subject::Sent, sent) => sent.cloned(),
            (Subject::Old, _) => match self.old {
                Some(old) => list_on(old, path).is_none().then(|| shown(old, path)),
                None => Some(Object::new()),
            },
            _ => self.other(&self.id_of(subject)?, path),
        }
    }

    fn is_update(&self) -> bool {
        self.look_around();
        self.old.is_some()
    }

    fn is_declared(&self, subject: Subject) -> bool {
        self.look_around();
        let record = self.store.get(&self.id_of(subject).unwrap_or(self.record.id.clone()));
        record.is_some_and(|it| matches!(it.author, Author::Template(_)))
    }

    fn related(&self, Relatives { of, resource_type, .. }: &Relatives) -> Vec<Object> {
        self.look_around();
        let id = self.id_of(*of).unwrap_or(self.record.id.clone());
        let neighbour = match resource_type.parent() {
            Some(_) => Some(id.child(resource_type.kind(), "any")),
            None => id.resource(resource_type, "any").ok(),
        };
        let within = neighbour.iter().flat_map(|it| self.store.siblings(it));
        let all = within.chain(self.store.holders(&id).map(|(holder, _)| holder));
        let is_meant = |it: &&Arc<Record>| it.id.is_type(resource_type) && it.id != self.record.id;
        all.filter(is_meant).map(|it| self.whole(it)).collect()
    }

    fn linked(
        &self,
        Linked { resource_type, by_name, .. }: &Linked,
        text: &str,
    ) -> Vec<Option<Object>> {
        self.look_around();
        let ids = match by_name {
            Some(naming) => named(self.store, &self.record.id, resource_type, naming, text),
            None => Vec::from_iter(
                ResourceId::parse(text)
                    .ok()
                    .and_then(|id| id.and_parents().find(|it| it.is_type(resource_type))),
            ),
        };
        let bodies = ids.iter().map(|id| Some(self.whole(self.store.get(id)?)));
        bodies.chain((ids.is_empty() && has_holes(text)).then_some(None)).collect()
    }
}

/// All that is known of a resource that is not stored. Rows ask this of the same few again and again.
fn unstored(id: &ResourceId) -> Object {
    thread_local!(static KNOWN: Recent<String, Object> = Recent::default());
    KNOWN.with(|known| {
        known.get(id.as_str()).unwrap_or_else(|| {
            let body = read::open(id, read::identity(id));
            known.keep(id.as_str().to_owned(), body.clone());
            body
        })
    })
}

const VERSION: &str = "apiVersion";

fn version(record: &Record) -> Object {
    object! { VERSION => Value::text(record.api_version.clone()) }
}

/// Azure does not show all that it was sent, so only a template's silence means anything.
fn shown(record: &Record, path: &str) -> Object {
    match record.author {
        Author::Template(_) if path == VERSION => version(record),
        Author::Template(_) => record.body.clone(),
        _ => read::open(&record.id, record.body.clone()),
    }
}

/// The list that a path goes into, whose members are stored apart from the body.
fn list_on(record: &Record, path: &str) -> Option<&'static Collection> {
    record.lists.iter().map(|(list, _)| *list).find(|list| path::after(path, &list.path).is_some())
}

fn is_taken_out(record: &Record, path: &str) -> bool {
    let writes_list = || {
        record.own_facts.has::<ListWriter>()
            && collections::list_writer(record.id.resource_type(), record.id.name()).is_some()
    };
    list_on(record, path).is_some() || (path.starts_with("properties") && writes_list())
}
