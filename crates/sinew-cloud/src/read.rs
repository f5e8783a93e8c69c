//! Reading resources back, with their inline lists put together again.

use std::collections::BTreeMap;
use std::sync::Arc;

use sinew_arm::{Kind, Object, ResourceId, Unknown, Value, lower_case, object};
use sinew_catalog::collections::{self, Collection, Form, ListWriter};
use sinew_source::Pointer;

use crate::answer::{Reading, Trust};
use crate::locks::Access;
use crate::store::{Listing, Record};
use crate::write::{Surroundings, check_call, held_parts};
use crate::{Author, Cloud, Effects, NeedKind, Purpose, Request, Response, body};

impl Cloud {
    /// Answers `reference()`. What the model does not know of a resource is unknown, not absent.
    pub fn get(&self, request: Request<'_>) -> Response {
        self.answer(request.id, Effects::default(), || {
            let mut known = self.shown(request.id);
            self.survey.fill_in(request.id, &mut known);
            open(request.id, known).into()
        })
    }

    /// Answers `listKeys()` and its like. Only app settings are known; all else is secret.
    pub fn action(&self, request: Request<'_>, name: &str) -> Response {
        let id = request.id;
        let mut effects = Effects::default();
        effects.problems.extend(self.check_locks(id, Access::Change));
        // Nobody declares an app's `host`, but its parent can still be judged.
        let undeclared = || Arc::new(Record::new(id.clone(), identity(id), Author::Outside));
        let record = self.store.get(id).cloned().unwrap_or_else(undeclared);
        check_call(&Surroundings::of_stored(&self.store, &record), name, &mut effects);
        self.pass_over(&mut effects);
        self.answer(id, effects, || {
            let key = (id.as_str().to_lowercase(), name.to_lowercase());
            let unknown = Unknown::new(Kind::Object, &format!("{name}({})", id.name()), key);
            let writer = collections::list_writer(id.resource_type(), id.name());
            match writer.filter(|writer| writer.list.is_none()) {
                Some(writer) => self.settings(id, writer, unknown).into(),
                // It is how an app's other settings are read.
                None if self.purpose == Purpose::Emulation && name.eq_ignore_ascii_case("list") => {
                    self.shown(id).into()
                }
                None => Value::from(unknown).into_secret(),
            }
        })
    }

    fn answer(
        &self,
        id: &ResourceId,
        mut effects: Effects,
        value: impl FnOnce() -> Value,
    ) -> Response {
        effects.needs.push(self.need(id.clone(), NeedKind::Read, Pointer::root()));
        self.refuse_unmet(id, &mut effects);
        let value = if effects.refusal().is_some() { Value::Null } else { value() };
        Response { value, effects }
    }

    fn settings(&self, id: &ResourceId, writer: &ListWriter, rest: Unknown) -> Object {
        let site = id.parent().unwrap_or_else(|| id.clone());
        let entries = self.store.members(&site, &writer.writes).filter_map(|entry| {
            Some((entry.body.get("name")?.as_text()?.to_owned(), entry.body.get("value")?.clone()))
        });
        let mut settings: Object = entries.collect();
        if self.purpose == Purpose::Rehearsal {
            settings = settings.with_rest(rest.member("properties"));
        }
        identity(id).with("properties", settings)
    }

    /// A stored resource as it was written, with its lists put together again.
    pub fn view(&self, id: &ResourceId) -> Option<Object> {
        self.viewed(id, None)
    }

    /// Whether `view` would give something, without the work of putting it together.
    pub fn has_view(&self, id: &ResourceId) -> bool {
        self.viewable(id).is_some()
    }

    /// What is written of a resource that exists, even if it only came with its parent.
    pub fn written(&self, id: &ResourceId) -> Object {
        self.with_parents_part(id, self.view(id).unwrap_or_else(|| self.unwritten(id)))
    }

    /// The same as Azure would show it.
    pub fn shown(&self, id: &ResourceId) -> Object {
        let is_declared =
            || self.store.get(id).is_some_and(|it| matches!(it.author, Author::Template(_)));
        let trust = match self.purpose {
            Purpose::Emulation => Some(Trust::Likely),
            // What Azure itself has shown of it is better than any observation of others.
            Purpose::Rehearsal if self.survey.shown.contains_key(id) => None,
            Purpose::Rehearsal => {
                (self.trusts_observations && is_declared()).then_some(Trust::Settled)
            }
        };
        self.viewed(id, trust).unwrap_or_else(|| self.completed(id, self.unwritten(id), trust))
    }

    fn viewed(&self, id: &ResourceId, trust: Option<Trust>) -> Option<Object> {
        Some(self.assemble(self.viewable(id)?, trust))
    }

    fn viewable(&self, id: &ResourceId) -> Option<&Arc<Record>> {
        self.store.get(id).filter(|record| !is_entry(&record.id))
    }

    /// Clients of an emulation count on `properties`, even where nothing is known of them.
    fn unwritten(&self, id: &ResourceId) -> Object {
        match self.purpose {
            Purpose::Emulation => identity(id).with("properties", Object::new()),
            Purpose::Rehearsal => identity(id),
        }
    }

    /// Some children show a part of what their parent was sent, beneath what they were sent.
    fn with_parents_part(&self, id: &ResourceId, mut view: Object) -> Object {
        let part = id.parent().filter(|_| self.purpose == Purpose::Emulation).and_then(|parent| {
            let parent = self.store.get(&parent)?;
            held_parts(parent).find(|(child, _)| child == id).map(|(_, part)| part.clone())
        });
        for (key, value) in part.iter().flat_map(Object::iter) {
            body::fill(&mut view, &format!("properties.{key}"), || value.clone());
        }
        view
    }

    fn completed(&self, id: &ResourceId, body: Object, trust: Option<Trust>) -> Object {
        let Some(trust) = trust else { return body };
        let others = |id: &ResourceId| Some(self.store.get(id)?.body.clone());
        let body = self.with_parents_part(id, body);
        Reading { id, body: &body, others: &others, tenant: &self.tenant, trust }.answer()
    }

    /// The stored resources and parts at or beneath `scope`, parents first.
    pub fn ids_within(&self, scope: &ResourceId) -> impl Iterator<Item = &ResourceId> + use<'_> {
        self.ids_from(scope, scope)
    }

    /// The rest of [`Self::ids_within`], from `first` or from where it would be.
    pub fn ids_from(
        &self,
        scope: &ResourceId,
        first: &ResourceId,
    ) -> impl Iterator<Item = &ResourceId> + use<'_> {
        let records = self.store.starting_at(first.clone(), scope.clone());
        records.map(|record| &record.id).filter(|id| !is_entry(id))
    }

    /// The API version of a resource's last write.
    pub fn api_version(&self, id: &ResourceId) -> Option<&str> {
        Some(&self.store.get(id)?.api_version)
    }

    fn assemble(&self, record: &Record, trust: Option<Trust>) -> Object {
        let mut view = record.body.clone();
        for collection in collections::of_parent(record.id.resource_type()) {
            if let Some(list) = self.list(record, collection, trust) {
                body::set(&mut view, &collection.path, list);
            }
        }
        // In a rehearsal, resources that no template declares may hold it too.
        if self.purpose == Purpose::Emulation {
            let mut lists = BTreeMap::<&str, Vec<Value>>::new();
            for (holder, link) in self.store.holders(&record.id) {
                let reference = object! { "id" => holder.id.to_value() };
                if let Some(list) = &link.back_reference {
                    lists.entry(list).or_default().push(reference.into());
                }
            }
            for (list, holders) in lists {
                body::set(&mut view, &format!("properties.{list}"), holders.into());
            }
        }
        self.completed(&record.id, view, trust)
    }

    fn list(
        &self,
        parent: &Record,
        collection: &Collection,
        trust: Option<Trust>,
    ) -> Option<Value> {
        let mut members: Vec<_> = self.store.members(&parent.id, &collection.kind).collect();
        let is_shown = match parent.listing(collection) {
            Listing::Unknown => false,
            Listing::Exact => {
                !members.is_empty() || collection.form != Form::Parts || collection.shown_empty
            }
            // Members from before the rehearsal may be there, so an empty list would be a guess.
            Listing::Kept => {
                !members.is_empty()
                    || (self.purpose == Purpose::Emulation
                        && collection.is_established()
                        && collection.form != Form::Entries)
            }
        };
        members.sort_by_key(|member| member.position);
        is_shown.then(|| {
            members.into_iter().map(|member| self.assemble(member, trust).into()).collect()
        })
    }
}

/// The fields that every resource has.
pub(crate) fn identity(id: &ResourceId) -> Object {
    object! { "id" => id.to_value(), "name" => Value::text(id.name()), "type" => id.resource_type().as_str() }
}

/// Its unknown parts have the same identity whether or not the resource is stored.
pub(crate) fn open(id: &ResourceId, known: Object) -> Object {
    known.with_rest(unknown(id))
}

pub(crate) fn unknown(id: &ResourceId) -> Unknown {
    Unknown::new(Kind::Object, id.name(), lower_case(id.as_str()))
}

fn is_entry(id: &ResourceId) -> bool {
    collections::of_child(id.resource_type()).is_some_and(|c| c.form == Form::Entries)
}
