//! The members of lists, and the references, that a live resource has and a request lacks.
//!
//! It knows no type. All that it finds counts as dropped, unless a [fact](Facts) spares it.

use std::cell::LazyCell;

use sinew_arm::{Object, ResourceId, Value};
use sinew_catalog::collections::{Collection, Form, Rewrite};
use sinew_catalog::lists::Order;
use sinew_cloud::answer::{Reading, Trust};
use sinew_cloud::body;
use sinew_source::Pointer;

use crate::facts::Facts;
use crate::members::{self, Opacity, Pairing, is_empty, reference, spelt};

pub(crate) struct Dropped<'a> {
    /// The resource that loses it; for a child, the child.
    pub owner: ResourceId,
    /// The way to it in the owner's live body, which is empty for a child.
    pub route: Vec<Step>,
    pub value: Value,
    /// The modelled list that it is a member of.
    pub collection: Option<&'static Collection>,
    /// Present if the request has an item with a secret or unknown key, which may be this member.
    pub opacity: Option<Opacity>,
    pub slot: Slot<'a>,
}

#[derive(Clone)]
pub(crate) enum Step {
    Key(String),
    /// With its index in the live list.
    Member(usize, Value),
}

/// Where a request would have to say more in order to keep something, and what.
#[derive(Clone)]
pub(crate) struct Slot<'a> {
    pub at: Pointer,
    /// How many of the pointer's steps lead to the resource whose property it is.
    pub depth: usize,
    /// A member to add to the list there; otherwise the value to put there.
    pub is_member: bool,
    /// The value as Azure shows it, and what is known of it.
    pub value: Value,
    pub facts: Facts<'a>,
    /// Whether adding it would shift what the request's own items mean.
    pub is_positional: bool,
}

/// One place in both bodies.
#[derive(Clone)]
struct Place<'a> {
    owner: ResourceId,
    route: Vec<Step>,
    at: Pointer,
    depth: usize,
    facts: Facts<'a>,
    opacity: Option<Opacity>,
    /// Whether it lies in an object that may have more members than it shows.
    is_open: bool,
    /// Whether it lies in a live value that looks like a secret.
    is_withheld: bool,
    /// The outermost object around it that the request leaves out. Only all of it makes sense.
    omitted: Option<Slot<'a>>,
    /// What the request states under another key that Azure also shows here.
    mirrored: Vec<Value>,
}

struct Walk<'a> {
    top_level: ResourceId,
    api_version: &'a str,
    sent: Object,
    found: Vec<Dropped<'a>>,
}

pub(crate) fn by<'a>(
    id: &ResourceId,
    api_version: &'a str,
    sent: &Object,
    shown: &Object,
    facts: Facts<'a>,
) -> Vec<Dropped<'a>> {
    let mut walk =
        Walk { top_level: id.top_level(), api_version, sent: sent.clone(), found: Vec::new() };
    let (route, at, opacity, omitted, mirrored) = Default::default();
    let (owner, is_open, is_withheld) = (id.clone(), false, false);
    let place = Place {
        owner,
        route,
        at,
        depth: 0,
        facts,
        opacity,
        is_open,
        is_withheld,
        omitted,
        mirrored,
    };
    walk.object(place, shown, Some(sent));
    let fresh = LazyCell::new(|| {
        let reading =
            Reading { id, body: sent, others: &|_| None, tenant: "", trust: Trust::Likely };
        Value::from(reading.answer())
    });
    let stated = Value::from(sent.clone());
    let is_azures =
        |it: &Dropped<'_>| it.place_in(&stated).is_none() && it.is_given_back_in(&fresh);
    walk.found.retain(|it| it.owner != *id || !is_azures(it));
    walk.found
}

impl<'a> Walk<'a> {
    fn visit(&mut self, mut place: Place<'a>, live: &Value, sent: Option<&Value>) {
        place.is_withheld |= live.is_secret();
        if sent.is_some_and(Value::is_secret) {
            place.opacity = place.opacity.max(Some(Opacity::Secret));
        }
        let mut sent = sent.map(Value::reveal);
        if sent.map_or(place.is_open, |it| matches!(it, Value::Unknown(_))) {
            (place.opacity, sent) = (Some(Opacity::Unknown), None);
        }
        let sent = sent.filter(|it| !it.is_null() && it.as_str() != Some(""));
        let is_omitted = sent.is_none() && place.opacity != Some(Opacity::Unknown);
        if place.facts.is_read_only() || is_omitted && place.facts.is_kept_if_omitted() {
            return;
        }
        match live.reveal() {
            Value::Object(members) => {
                let sent = sent.and_then(Value::as_object);
                let is_frame = matches!(&place.route[..], [Step::Key(key)] if key.eq_ignore_ascii_case("properties"));
                if sent.is_none() && !is_frame && place.omitted.is_none() {
                    place.omitted = Some(place.slot(live, false));
                }
                self.object(place, members, sent);
            }
            Value::Array(members) => self.list(&place, members, sent, is_omitted),
            _ if sent.is_none() && !place.facts.spares(live, is_omitted) => {
                self.note(place, live, None);
            }
            _ => {}
        }
    }

    fn object(&mut self, mut place: Place<'a>, live: &Object, sent: Option<&Object>) {
        place.is_open |= sent.is_some_and(Object::is_vague);
        let id = live.get("id").and_then(reference);
        let is_own = |id: &ResourceId| {
            let name = body::string(live, "name").unwrap_or_default();
            self.top_level.contains(id) && name.eq_ignore_ascii_case(id.name())
        };
        let is_itself = place.route.is_empty() || id.as_ref().is_some_and(is_own);
        for (key, value) in live.iter() {
            let is_skipped = match key.to_ascii_lowercase().as_str() {
                "id" => is_itself,
                "tags" => place.route.is_empty(),
                // Some reads show all of the resource that a reference leads to.
                "properties" => !is_itself && id.is_some() && live.contains("type"),
                _ => false,
            };
            let is_keyed_by_id = reference(&key.clone().into()).is_some();
            let can_be_lost = matches!(value.reveal(), Value::Array(_) | Value::Object(_))
                || reference(value.reveal()).is_some_and(|it| it != place.owner);
            if is_skipped || !can_be_lost && !is_keyed_by_id {
                continue;
            }
            let (mut inner, stated) = (place.key(key), sent.and_then(|it| it.get(key)));
            if let Some(other) = inner.facts.mirrored()
                && let Some(given) = sent.and_then(|it| body::value(it, other))
            {
                inner.mirrored =
                    [Some(given), live.get(other)].into_iter().flatten().cloned().collect();
            }
            if is_keyed_by_id && stated.is_none_or(Value::is_null) {
                let spelling = spelt(&key.clone().into());
                let mut keys = sent.into_iter().flat_map(Object::keys);
                if stated.is_some() || !keys.any(|it| spelt(&it.clone().into()) == spelling) {
                    inner.opacity = inner.opacity.max(inner.is_open.then_some(Opacity::Unknown));
                    inner.omitted = inner.omitted.clone().or(Some(inner.slot(value, false)));
                    self.note(inner, &key.clone().into(), None);
                }
            } else if can_be_lost {
                self.visit(inner, value, stated);
            }
        }
    }

    fn list(&mut self, place: &Place<'a>, live: &[Value], sent: Option<&Value>, is_omitted: bool) {
        let collection = place.facts.collection();
        if collection.is_some_and(|it| self.is_kept(it, is_omitted)) {
            return;
        }
        let items = sent.map_or(&[][..], |it| it.as_array().unwrap_or(std::slice::from_ref(it)));
        let is_positional = place.facts.order() == Some(Order::Positional) && !items.is_empty();
        let pairing = match is_positional {
            true => Pairing::by_position(live, items),
            false => Pairing::of(live, items),
        };
        let facts = place.facts.member();
        for (index, member) in live.iter().enumerate().filter(|(_, it)| !is_empty(it)) {
            let mut inner = Place { facts: facts.clone(), ..place.clone() };
            inner.route.push(Step::Member(index, member.clone()));
            if let Some(child) = collection.and_then(|it| child_id(&place.owner, it, member)) {
                (inner.owner, inner.route) = (child, Vec::new());
            }
            match pairing.items[index] {
                Some(item) => {
                    inner.at = inner.at.index(item);
                    if inner.route.is_empty() {
                        inner.depth = inner.at.steps().count();
                    }
                    self.visit(inner, member, Some(&items[item]));
                }
                None if place.facts.spares(member, is_omitted) => {}
                None => {
                    inner.opacity = inner.opacity.max(pairing.opacity(member));
                    let slot = Slot { is_positional, ..inner.slot(member, true) };
                    inner.omitted = inner.omitted.or(Some(slot));
                    self.note(inner, member, collection);
                }
            }
        }
    }

    /// Only what is on record counts: a list that is merely thought to be kept is not.
    fn is_kept(&self, collection: &'static Collection, is_omitted: bool) -> bool {
        let (rewrite, evidence) = if is_omitted {
            collection.omission(self.api_version)
        } else {
            (collection.partial, collection.evidence())
        };
        rewrite == Rewrite::Keeps && evidence.is_firm()
            || collection.unless.as_ref().is_some_and(|it| it.holds_for(&self.sent) == Some(true))
    }

    fn note(&mut self, place: Place<'a>, value: &Value, collection: Option<&'static Collection>) {
        let identity = members::keys(value).next().and_then(|(_, key)| spelt(key));
        if identity.is_some_and(|it| place.mirrored.iter().any(|other| mentions(other, &it))) {
            return;
        }
        let slot = place.omitted.clone().unwrap_or_else(|| place.slot(value, false));
        let value = value.clone().secret_if(place.is_withheld);
        let Place { owner, route, opacity, .. } = place;
        self.found.push(Dropped { owner, route, value, collection, opacity, slot });
    }
}

impl<'a> Place<'a> {
    fn key(&self, key: &str) -> Self {
        let mut inner = Self { at: self.at.key(key), facts: self.facts.key(key), ..self.clone() };
        inner.route.push(Step::Key(key.to_owned()));
        inner
    }

    fn slot(&self, value: &Value, is_member: bool) -> Slot<'a> {
        let (at, facts) = (self.at.clone(), self.facts.clone());
        let value = value.clone().secret_if(self.is_withheld);
        Slot { at, depth: self.depth, is_member, value, facts, is_positional: false }
    }
}

impl Dropped<'_> {
    /// Whether a body of its owner has it, or another reference in its place.
    pub(crate) fn is_stated_in(&self, body: &Value) -> bool {
        self.place_in(body).is_some_and(|it| match it.reveal() {
            Value::Null | Value::Unknown(_) => false,
            other => other.as_str() != Some(""),
        })
    }

    /// Whether it is just what Azure adds to a body without it.
    fn is_given_back_in(&self, fresh: &Value) -> bool {
        let is_it =
            |it: Value| it.is_known() && !self.value.is_secret() && is_within(&self.value, &it);
        self.opacity.is_none() && self.place_in(fresh).is_some_and(is_it)
    }

    fn place_in(&self, body: &Value) -> Option<Value> {
        let follow = |value: &Value, step: &Step| match step {
            Step::Key(key) => value.reveal().get(key).cloned(),
            Step::Member(_, member) => counterpart(member, value).cloned(),
        };
        self.route.iter().try_fold(body.clone(), |value, step| follow(&value, step))
    }
}

/// Whether `live` says nothing that `other` does not.
fn is_within(live: &Value, other: &Value) -> bool {
    match live {
        _ if is_empty(live) => true,
        Value::Object(members) => {
            members.iter().all(|(key, it)| is_within(it, other.get(key).unwrap_or(&Value::Null)))
        }
        Value::Array(items) => {
            items.iter().all(|it| counterpart(it, other).is_some_and(|other| is_within(it, other)))
        }
        _ => spelt(live).is_some() && spelt(live) == spelt(other),
    }
}

/// The item of a request's list that states a live member.
pub(crate) fn counterpart<'v>(member: &Value, list: &'v Value) -> Option<&'v Value> {
    let items = list.reveal().as_array()?;
    Some(&items[Pairing::of(std::slice::from_ref(member), items).items[0]?])
}

fn child_id(parent: &ResourceId, collection: &Collection, member: &Value) -> Option<ResourceId> {
    let name = member.at(&collection.key).as_str().filter(|_| collection.form != Form::Entries)?;
    Some(parent.child(&collection.kind, &name.replace('/', "%2F")))
}

fn mentions(value: &Value, wanted: &str) -> bool {
    match value.reveal() {
        Value::Array(items) => items.iter().any(|it| mentions(it, wanted)),
        Value::Object(object) => object.values().any(|it| mentions(it, wanted)),
        plain => spelt(plain).is_some_and(|it| it == wanted),
    }
}
