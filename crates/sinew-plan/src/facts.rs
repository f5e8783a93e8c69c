//! What the catalog, and Azure's schemas if they are installed, say of one place in a body.

use std::rc::Rc;

use sinew_arm::path::{self, Step};
use sinew_arm::{Object, ResourceId, Value};
use sinew_catalog::collections::{self, Collection, Form};
use sinew_catalog::kinds::{Omission, Survival, Survivor, Unechoed, Unshown};
use sinew_catalog::lists::{self, Order};
use sinew_catalog::{Fact, Json, TypeFacts, secret_names, write_only};
use sinew_types::{Flags, Node, Schemas, Shape};

use crate::members::{is_empty, spelt};

/// Azure sets them in any resource or part.
const STATE: [&str; 3] = ["etag", "provisioningState", "resourceGuid"];

#[derive(Clone)]
pub(crate) struct Facts<'a> {
    rows: Rc<Rows>,
    /// The keys that lead here in that type, with `None` for a member of a list.
    path: Vec<Option<String>>,
    shape: Shape<'a>,
    /// Those that every schema of this place gives it.
    flags: Flags,
}

/// The catalog's rows for one type.
struct Rows {
    own: &'static TypeFacts,
    survivals: Vec<(&'static str, &'static Survival)>,
}

impl<'a> Facts<'a> {
    pub(crate) fn of(id: &ResourceId, api_version: &str, schemas: Option<&'a Schemas>) -> Self {
        // Without readable schemas, no property is excused as read-only, which is the safe side.
        let shape = schemas.map(|it| it.shape(id.resource_type(), api_version)).unwrap_or_default();
        let rows = Rc::new(Rows::of(id.resource_type()));
        Self { rows, path: Vec::new(), shape, flags: Flags::NONE }
    }

    pub(crate) fn key(&self, key: &str) -> Self {
        let named = || self.shape.properties().filter(|it| it.name.eq_ignore_ascii_case(key));
        let is_shared =
            |flag: &Flags| named().next().is_some() && named().all(|it| it.flags.has(*flag));
        let flags = [Flags::READ_ONLY, Flags::WRITE_ONLY]
            .into_iter()
            .filter(is_shared)
            .fold(Flags::NONE, Flags::with);
        let path = self.path.iter().cloned().chain([Some(key.to_owned())]).collect();
        Self { rows: Rc::clone(&self.rows), path, shape: self.shape.key(key), flags }
    }

    /// For a member of the list that is here. One with an id of its own is of a type of its own.
    pub(crate) fn member(&self) -> Self {
        let mut inner = Self { shape: self.shape.item(), ..self.clone() };
        match self.collection().filter(|it| it.form != Form::Entries) {
            Some(list) => {
                inner.rows = Rc::new(Rows::of(&list.member_type()));
                inner.path.clear();
            }
            None => inner.path.push(None),
        }
        inner
    }

    /// Whether this is the body of a resource, or of a member with an id of its own.
    pub(crate) fn is_top(&self) -> bool {
        self.path.is_empty()
    }

    pub(crate) fn collection(&self) -> Option<&'static Collection> {
        self.rows.own.rows().iter().find(|list: &&Collection| self.is_at(&list.path))
    }

    pub(crate) fn order(&self) -> Option<Order> {
        lists::order_of(self.last_key()?)
    }

    pub(crate) fn is_read_only(&self) -> bool {
        self.flags.has(Flags::READ_ONLY)
            || self.last_key().is_some_and(|key| STATE.contains(&key))
            || self.survivals().any(|it| matches!(it, Survival::Derived))
    }

    pub(crate) fn is_kept_if_omitted(&self) -> bool {
        self.survivals().any(|it| matches!(it, Survival::KeptIfOmitted))
    }

    pub(crate) fn is_secret(&self, value: &Value) -> bool {
        let is_named_so = self.last_key().is_some_and(|key| {
            write_only::is_write_only(key, value.reveal().as_text().is_some())
                || secret_names::has_mark(key, secret_names::Mark::Sensitive)
        });
        is_named_so || self.shape.nodes().any(is_sensitive)
    }

    /// Whether a read leaves out what is written here, whatever that is.
    pub(crate) fn is_unechoed(&self, value: &Value) -> bool {
        self.is_secret(value)
            || self.flags.has(Flags::WRITE_ONLY)
            || self.unechoed().flat_map(|row| &row.paths).any(|path| self.is_at(path))
    }

    /// Whether a read leaves out this value, which is as good as none.
    pub(crate) fn is_as_good_as_none(&self, value: &Value) -> bool {
        let mut values = self.unechoed().flat_map(|row| &row.values);
        values.any(|(path, own)| self.is_at(path) && spelt(own) == spelt(value))
    }

    /// Whether this is a blank for which Azure picks a value.
    pub(crate) fn leaves_it_to_azure(&self, value: &Value) -> bool {
        (is_empty(value) || *value == Value::Int(0))
            && self.unechoed().flat_map(|row| &row.blanks).any(|path| self.is_at(path))
    }

    /// Whether a read may have a value of its own here, whatever was written.
    pub(crate) fn is_replaced(&self) -> bool {
        self.unechoed().flat_map(|row| &row.replaced).any(|path| self.is_at(path))
    }

    /// Whether Azure or a policy was seen to add a tag of this name by itself.
    pub(crate) fn adds_tag(&self, name: &str) -> bool {
        self.unechoed().flat_map(|row| &row.tags).any(|it| it.eq_ignore_ascii_case(name))
    }

    fn unechoed(&self) -> impl Iterator<Item = &'static Fact<Unechoed>> {
        self.rows.own.rows().iter().chain(sinew_catalog::of_every_type().rows())
    }

    /// For the part of a body that a child shows as its `properties`.
    pub(crate) fn held_by(&self, child: &ResourceId) -> Self {
        let (rows, path) =
            (Rc::new(Rows::of(child.resource_type())), vec![Some("properties".into())]);
        Self { rows, path, ..self.clone() }
    }

    /// The key beside this one whose value Azure shows here too.
    pub(crate) fn mirrored(&self) -> Option<&'static str> {
        self.survivals().find_map(|survival| match survival {
            Survival::Mirrors(key) => Some(key.as_str()),
            _ => None,
        })
    }

    /// Whether the reference that is here, or a member of the list, outlasts a write that lacks it.
    pub(crate) fn spares(&self, value: &Value, is_omitted: bool) -> bool {
        let fits_one = |patterns: &[Json]| patterns.iter().any(|it| fits(it, value));
        self.survivals().any(|survival| match survival {
            Survival::Kept => true,
            Survival::Added(patterns) => fits_one(patterns),
            Survival::Default(patterns) => is_omitted && fits_one(patterns),
            Survival::Derived | Survival::KeptIfOmitted | Survival::Mirrors(_) => false,
        })
    }

    /// The key of a secret that the object here can hold without `shown` showing it.
    pub(crate) fn unshown_secret(&self, shown: &Object) -> Option<String> {
        let has = |key: &str| shown.get(key).is_some_and(|it| !is_empty(it));
        let rows = Vec::from_iter(self.rows.own.rows::<Unshown>().iter().flat_map(|row| {
            let paths = row.paths.iter().filter(|path| self.key(path.last_key()).is_at(path));
            paths.map(move |path| (path.last_key(), &row.unless))
        }));
        // Rows win over the schema, because only a row says when the secret is not needed.
        let mut keys = Vec::new();
        if rows.is_empty() {
            let writable = self.shape.properties().filter(|it| !it.flags.has(Flags::READ_ONLY));
            let secrets = writable.filter(|it| self.shape.key(&it.name).nodes().any(is_sensitive));
            keys.extend(secrets.map(|it| it.name.to_string()));
        }
        let possible = rows.into_iter().filter(|(_, unless)| !unless.iter().any(|it| has(it)));
        keys.extend(possible.map(|(key, _)| key.to_owned()));
        keys.into_iter().find(|key| !has(key))
    }

    fn survivals(&self) -> impl Iterator<Item = &'static Survival> {
        self.rows.survivals.iter().filter(|(path, _)| self.is_at(path)).map(|(_, it)| *it)
    }

    fn last_key(&self) -> Option<&str> {
        self.path.last()?.as_deref()
    }

    fn is_at(&self, path: &str) -> bool {
        let mut steps = path::steps(path);
        let mut own = self.path.iter().map(|key| key.as_deref().map_or(Step::EachItem, Step::Key));
        own.all(|own| steps.next().is_some_and(|step| step.covers(own))) && steps.next().is_none()
    }
}

fn is_sensitive(node: &Node) -> bool {
    match node {
        Node::String { sensitive, .. } => *sensitive,
        Node::Object(object) => object.sensitive,
        _ => false,
    }
}

impl Rows {
    fn of(resource_type: &str) -> Self {
        let own = sinew_catalog::of(resource_type);
        let places = |facts: &'static TypeFacts| {
            let rows = facts.rows::<Survivor>().iter();
            rows.flat_map(|row| row.paths.iter().map(|path| (&**path, &row.survival)))
        };
        // What holds for types in general does not hold for a list that this one can write.
        let general = places(sinew_catalog::of_every_type())
            .filter(|(path, _)| collections::of_parent(resource_type).all(|it| *it.path != **path));
        let kept = own.rows::<Omission>().iter().filter(|it| it.kept);
        let kept = kept.map(|it| (&*it.property, &Survival::KeptIfOmitted));
        Self { own, survivals: places(own).chain(general).chain(kept).collect() }
    }
}

/// See [`Survival`] for what a pattern is.
fn fits(pattern: &Value, value: &Value) -> bool {
    match (pattern, value.reveal()) {
        (Value::Object(wanted), Value::Object(members)) => {
            wanted.iter().all(|(key, it)| fits(it, members.get(key).unwrap_or(&Value::Null)))
        }
        (Value::Array(wanted), Value::Null) => wanted.is_empty(),
        (Value::Array(wanted), Value::Array(items)) => {
            wanted.len() == items.len() && wanted.iter().zip(items).all(|(a, b)| fits(a, b))
        }
        (Value::String(wanted), Value::String(text)) => {
            fits_text(&wanted.to_lowercase(), &text.to_lowercase())
        }
        _ => spelt(pattern).is_some() && spelt(pattern) == spelt(value),
    }
}

fn fits_text(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    let Some(text) = text.strip_prefix(start) else { return false };
    match rest.strip_prefix('*') {
        Some(rest) => text.strip_prefix('*').is_some_and(|text| fits_text(rest, text)),
        None => (0..=text.len()).filter_map(|at| text.get(at..)).any(|it| fits_text(rest, it)),
    }
}

#[cfg(test)]
mod tests {
    use sinew_catalog::kinds::Link;
    use sinew_catalog::types;

    use super::*;

    #[test]
    fn no_back_reference_that_the_model_writes_is_a_loss() {
        let group = ResourceId::resource_group("s", "g");
        let held = [types::SUBNET, types::NSG, types::BALANCER_POOL].map(|kind| {
            let id = group.resource(kind, &vec!["n"; kind.matches('/').count()].join("/")).unwrap();
            Facts::of(&id, "", None).key("properties")
        });
        for list in sinew_catalog::all::<Link>().filter_map(|link| link.back_reference.as_ref()) {
            assert!(held.iter().any(|facts| facts.key(list).is_read_only()), "{list}");
        }
    }

    #[test]
    fn one_star_is_any_text_and_two_are_a_star() {
        assert!(fits_text("*/managed-*-ws", "/a/managed-é-ws"));
        assert!(!fits_text("*/managed-*-ws", "/a/managed-x-ws2"));
        assert!(fits_text("/**", "/*") && !fits_text("/**", "/name"));
    }
}
