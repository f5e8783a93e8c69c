//! Takes a body apart into the records to store and the members that it leaves out.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use sinew_arm::{Object, ResourceId, Value, has_holes};
use sinew_catalog::collections::{self, Collection, Form, ListAction, ListWriter, Rewrite};
use sinew_catalog::{Evidence, Fact, types};
use sinew_source::Pointer;

use super::{author, fill};
use crate::body::{self, Field, may_be_same};
use crate::store::{Listing, Record, Store};
use crate::{Change, ChangeKind, Gap, GapKind, Request, describe};

#[derive(Default)]
pub(super) struct WritePlan {
    /// The resource itself, then its inline members.
    pub records: Vec<Record>,
    pub entries: Vec<Record>,
    /// The resource itself, if it is only a way to write entries.
    pub unstored: Option<Record>,
    pub entry_changes: Vec<Change>,
    pub unlisted: Vec<Unlisted>,
    pub gaps: Vec<Gap>,
    pub is_seed: bool,
}

/// A stored member that the write deletes.
pub(super) struct Unlisted {
    pub record: Arc<Record>,
    pub collection: &'static Collection,
    /// The list, or where it would be.
    pub at: Pointer,
    pub is_listed: bool,
    /// Whether the request names it in order to remove it.
    pub is_asked: bool,
    /// Whether a listed name could turn out to be its name.
    pub may_be_listed: bool,
    pub evidence: Evidence,
}

/// A list as a request gives it.
struct Given {
    at: Pointer,
    members: Vec<Record>,
    /// Whether it may have members that are not known.
    is_partial: bool,
}

impl WritePlan {
    pub(super) fn new(store: &Store, request: Request<'_>, body: &Object) -> Self {
        Self::default().filled(store, request, body)
    }

    pub(super) fn seeding(store: &Store, request: Request<'_>, body: &Object) -> Self {
        Self { is_seed: true, ..Self::default() }.filled(store, request, body)
    }

    fn filled(mut self, store: &Store, request: Request<'_>, body: &Object) -> Self {
        let id = request.id;
        let mut main = Record::new(id.clone(), body.clone(), author(request));
        main.api_version = request.api_version.into();
        if let (Some(writer), Some(parent)) =
            (collections::list_writer(id.resource_type(), id.name()), id.parent())
        {
            self.write_entries(store, writer, &parent, &mut main);
            if collections::of_child(id.resource_type()).is_some() {
                main.body = fill::with_identity(id, &main.body);
                return Self { unstored: Some(main), ..self };
            }
        }
        for collection in collections::of_parent(id.resource_type()) {
            let listing = self.write_list(store, collection, &mut main);
            main.lists.push((collection, listing));
        }
        self.records.insert(0, main);
        self
    }

    fn write_list(
        &mut self,
        store: &Store,
        collection: &'static Collection,
        parent: &mut Record,
    ) -> Listing {
        let path = &collection.path;
        let at = body::pointer(path);
        if collection.unless.as_ref().is_some_and(|it| it.holds_for(&parent.body) == Some(true)) {
            return Listing::Unknown;
        }
        let items = match body::field(&parent.body, path) {
            Field::Present(Value::Array(items)) => items.clone(),
            Field::Absent => return self.omit_list(store, collection, parent, at),
            Field::Unknown | Field::Present(_) => {
                self.note_unknown(collection, &parent.id, at);
                return Listing::Unknown;
            }
        };
        let given = Given::from_items(&items, at, collection, &parent.id, parent);
        if given.is_partial && !collection.is_established() {
            return Listing::Unknown;
        }
        body::remove(&mut parent.body, path);
        if collection.form == Form::Entries {
            let (id, kind) = (parent.id.clone(), ChangeKind::Replaced(collection));
            self.entry_changes.push(Change { id, kind, inline: Some(given.at.clone()) });
        }
        self.replace(store, collection, &parent.id, given)
    }

    fn omit_list(
        &mut self,
        store: &Store,
        collection: &'static Collection,
        parent: &Record,
        at: Pointer,
    ) -> Listing {
        let (rewrite, evidence) = collection.omission(&parent.api_version);
        if rewrite != Rewrite::Deletes || self.is_seed {
            let before = store.get(&parent.id).map(|old| old.listing(collection));
            return before.filter(|before| *before == Listing::Unknown).unwrap_or(Listing::Kept);
        }
        let members = store.members(&parent.id, &collection.kind);
        self.unlisted
            .extend(members.map(|member| Unlisted::new(member, collection, &at, evidence)));
        Listing::Exact
    }

    fn replace(
        &mut self,
        store: &Store,
        collection: &'static Collection,
        parent: &ResourceId,
        given: Given,
    ) -> Listing {
        let (rewrite, evidence) = (collection.partial, collection.evidence());
        let listing = match rewrite {
            _ if given.is_partial => Listing::Unknown,
            Rewrite::Deletes => Listing::Exact,
            Rewrite::Keeps | Rewrite::NotEstablished => Listing::Kept,
        };
        if listing == Listing::Unknown {
            self.note_unknown(collection, parent, given.at.clone());
        } else if listing == Listing::Exact {
            let listed: FxHashSet<_> = given.members.iter().map(|member| &member.id).collect();
            let has_unknown_names = listed.iter().any(|id| has_holes(id.name()));
            for member in
                store.members(parent, &collection.kind).filter(|m| !listed.contains(&m.id))
            {
                let name = member.id.name();
                let may_be_listed = (has_unknown_names || has_holes(name))
                    && listed.iter().any(|id| may_be_same(id.name(), name));
                let unlisted = Unlisted::new(member, collection, &given.at, evidence);
                self.unlisted.push(Unlisted { is_listed: true, may_be_listed, ..unlisted });
            }
        }
        match collection.form {
            Form::Entries => self.entries.extend(given.members),
            Form::Resources | Form::Parts => self.records.extend(given.members),
        }
        listing
    }

    fn write_entries(
        &mut self,
        store: &Store,
        writer: &'static Fact<ListWriter>,
        parent: &ResourceId,
        main: &mut Record,
    ) {
        let Some(collection) = collections::written_by(writer) else {
            return;
        };
        let path = writer
            .list
            .as_ref()
            .map_or_else(|| "properties".to_owned(), |list| format!("properties.{list}"));
        let at = body::pointer(&path);
        let Some(list) = body::remove(&mut main.body, &path).filter(|list| !list.is_null()) else {
            return;
        };
        let mut given = match list.reveal() {
            Value::Array(items) => Given::from_items(items, at, collection, parent, main),
            Value::Object(map) => Given::from_map(map, at, collection, parent, main),
            _ => Given { at, members: Vec::new(), is_partial: true },
        };
        for entry in &mut given.members {
            entry.inline = None;
            if matches!(list, Value::Secret(_)) {
                entry.has_secret_name = true;
                let value = entry.body.get("value").cloned().unwrap_or_default();
                entry.body.insert("value", value.into_secret());
            }
        }
        let kind = match writer.action {
            ListAction::Replace if given.is_partial => ChangeKind::Amended(collection),
            ListAction::Replace => ChangeKind::Replaced(collection),
            ListAction::Merge | ListAction::Remove => ChangeKind::Amended(collection),
        };
        self.entry_changes.push(Change { id: parent.clone(), kind, inline: None });
        match writer.action {
            ListAction::Replace => drop(self.replace(store, collection, parent, given)),
            ListAction::Merge => self.entries.extend(given.members),
            ListAction::Remove => {
                for stored in given.members.iter().filter_map(|named| store.get(&named.id)) {
                    let unlisted = Unlisted::new(stored, collection, &given.at, writer.evidence());
                    self.unlisted.push(Unlisted { is_asked: true, ..unlisted });
                }
            }
        }
    }

    /// Only a list that other writers can add to is worth a word.
    fn note_unknown(&mut self, collection: &Collection, parent: &ResourceId, at: Pointer) {
        if collection.form == Form::Resources && collection.partial == Rewrite::Deletes {
            let member = types::noun(&collection.member_type());
            let reason = format!(
                "which {member} names {} lists depends on an unknown value",
                describe(parent)
            );
            self.gaps.push(Gap { at, reason, kind: GapKind::Members });
        }
    }
}

impl Unlisted {
    fn new(
        record: &Arc<Record>,
        collection: &'static Collection,
        at: &Pointer,
        evidence: Evidence,
    ) -> Self {
        let (record, at) = (Arc::clone(record), at.clone());
        Self {
            record,
            collection,
            at,
            is_listed: false,
            is_asked: false,
            may_be_listed: false,
            evidence,
        }
    }
}

impl Given {
    fn from_items(
        items: &[Value],
        at: Pointer,
        collection: &Collection,
        parent: &ResourceId,
        request: &Record,
    ) -> Self {
        let member = |(index, item): (usize, &Value)| {
            let body = item.as_object()?;
            let name = match body.get(&collection.key).filter(|name| !name.is_null()) {
                Some(name) => name.as_text()?.to_owned(),
                None => body::id(body, "id")?.name().to_owned(),
            };
            Some(new_member(parent, collection, &name, body.clone(), at.index(index), request))
        };
        let members: Vec<_> = items.iter().enumerate().filter_map(member).collect();
        Self { is_partial: members.len() < items.len(), members, at }
    }

    fn from_map(
        map: &Object,
        at: Pointer,
        collection: &Collection,
        parent: &ResourceId,
        request: &Record,
    ) -> Self {
        let members = map.iter().map(|(name, value)| {
            let body =
                Object::new().with("name", Value::text(name.clone())).with("value", value.clone());
            new_member(parent, collection, name, body, at.key(name), request)
        });
        Self { members: members.collect(), is_partial: map.rest().is_some(), at }
    }
}

fn new_member(
    parent: &ResourceId,
    collection: &Collection,
    name: &str,
    body: Object,
    at: Pointer,
    request: &Record,
) -> Record {
    let id = parent.child(&collection.kind, &name.replace('/', "%2F"));
    let member = Record::new(id, body, request.author.clone());
    Record { api_version: request.api_version.clone(), inline: Some(at), ..member }
}
