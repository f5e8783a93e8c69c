//! The properties in which a request differs from the live resource.
//!
//! What a request states is compared. What it leaves out is a change if it is a member of a list
//! or a reference that it [drops](crate::dropped), or if the catalog knows that Azure clears or
//! resets it; everything else that Azure shows is taken to be Azure's own. What Azure is known not
//! to show cannot be compared, and is no change.

mod omitted;

use sinew_arm::{Object, ResourceId, Value, path};
use sinew_catalog::collections::{self, Form};
use sinew_catalog::kinds::Cleared;
use sinew_catalog::lists::Order;
use sinew_cloud::answer::Trust;
use sinew_cloud::{body, describe};

use crate::changes::Sent;
use crate::dropped::{self, Dropped, Step};
use crate::facts::Facts;
use crate::live::{Live, Seen};
use crate::members::{self, Opacity, Pairing, is_empty};
use crate::sameness::{is_mask, is_same, is_tag};
use crate::secrets::{Caution, Public, Secrets};
use crate::varying::not_yet_known;

/// They name the resource or its version, and are no part of its state.
const IDENTITY: [&str; 5] = ["apiVersion", "etag", "id", "name", "type"];

#[derive(Clone, Debug)]
pub struct PropertyChange {
    /// Such as `properties.serviceEndpoints[Microsoft.Sql]`.
    pub path: String,
    pub before: Option<Value>,
    pub after: Option<Value>,
    /// False if the new value is not known yet, or Azure does not show the old one.
    pub is_certain: bool,
}

pub(crate) struct Difference {
    pub changes: Vec<PropertyChange>,
    /// What was not compared, a sentence each.
    pub caveats: Vec<String>,
    /// Whether a secret or a hidden list is among that, so that it may change unseen.
    pub is_partial: bool,
}

struct Comparison {
    changes: Vec<PropertyChange>,
    /// The paths that the request states, and that Azure does not show.
    uncompared: Vec<String>,
    is_partial: bool,
    /// The tags that the request lacks, and that Azure or a policy is likely to add again.
    foreign_tags: Vec<String>,
    /// Whether what Azure does not show is known not to be there.
    shows_all: bool,
    is_new: bool,
    caution: Caution,
}

pub(crate) fn of(id: &ResourceId, sent: &Sent, live: &Live<'_>, secrets: &Secrets) -> Difference {
    let (seen, facts) = (live.see(&sent.rehearsed_as), live.facts(id, &sent.api_version));
    let (is_modelled, nothing) = (is_modelled(id), Object::new());
    let (shown, shows_all) = match seen {
        Seen::Present(shown) => (shown, is_modelled),
        Seen::Absent => (&nothing, true),
        Seen::Unknown => (&nothing, false),
    };
    let is_new = !matches!(seen, Seen::Present(_));
    let mut comparison = Comparison {
        changes: Vec::new(),
        uncompared: Vec::new(),
        is_partial: false,
        foreign_tags: Vec::new(),
        shows_all,
        is_new,
        caution: sent.caution,
    };
    let mut stated = sent.body.clone();
    if let Some((child, path, held)) = live.held_by_child(id).filter(|_| !is_new) {
        comparison.held_part(id, &mut stated, path, &facts, (&child, held));
    }
    for (key, value) in stated.iter() {
        // Templates often give a child a location, which Azure accepts and forgets.
        let is_forgotten = !is_new && *key == "location" && !shown.contains(key);
        if !is_forgotten && !IDENTITY.iter().any(|it| it.eq_ignore_ascii_case(key)) {
            comparison.compare(key, &facts.key(key), shown.get(key), value);
        }
    }
    if !is_new && !comparison.changes.is_empty() {
        comparison.spare_overruled(&live.answer_to(id, &sent.body, Trust::Likely));
    }
    if sent.is_whole {
        let body = Value::from(sent.body.clone()).reveal_all();
        let body = body.as_object().unwrap_or(&sent.body);
        comparison.omitted(id, &facts, shown, body);
        comparison.unstated(id, live, shown, body);
        let all = dropped::by(id, &sent.api_version, &sent.body, shown, facts);
        for dropped in all.iter().filter(|it| it.owner == *id) {
            comparison.dropped(dropped, is_modelled);
        }
    }
    let caveats = comparison.caveats(id);
    let public = Public::of(&sent.body);
    let hide = |value: Option<Value>| value.map(|value| secrets.hide(&value));
    let earlier = |change: &PropertyChange| {
        let is_replaced = change.after.as_ref().is_some_and(|it| it.as_str().is_some());
        match sent.caution {
            Caution::None => change.before.clone(),
            Caution::WhatIsListedOrRemoved if is_replaced && !change.path.contains('[') => {
                change.before.clone()
            }
            _ => change.before.as_ref().map(|it| public.withhold_the_rest(it)),
        }
    };
    let hidden = comparison.changes.into_iter().map(|change| PropertyChange {
        path: secrets.redact(&change.path),
        before: hide(earlier(&change)),
        after: hide(change.after),
        ..change
    });
    Difference { changes: hidden.collect(), caveats, is_partial: comparison.is_partial }
}

/// Whether the type's properties are known well enough to say all that a write changes.
pub(crate) fn is_modelled(id: &ResourceId) -> bool {
    sinew_catalog::of(id.resource_type()).has::<Cleared>()
}

impl Comparison {
    fn caveats(&self, id: &ResourceId) -> Vec<String> {
        let listed = |all: &[String]| {
            let names = Vec::from_iter(all.iter().map(|it| format!("`{}`", path::spoken(it))));
            Some(names.join(", ")).filter(|it| !it.is_empty())
        };
        let name = describe(id);
        let unshown = listed(&self.uncompared).map(|paths| {
            format!("a read of {name} does not give back what is written to {paths}, so that is not compared")
        });
        let tags = listed(&self.foreign_tags).map(|tags| {
            format!("{name} has tags that the template lacks, and that Azure or a policy often adds again: {tags}")
        });
        unshown.into_iter().chain(tags).collect()
    }

    /// `fresh` is what Azure makes of the request. Where that is what is there, a write is not likely
    /// to change it.
    fn spare_overruled(&mut self, fresh: &Object) {
        let is_overruled = |change: &mut PropertyChange| {
            let fresh = change.after.as_ref().and(body::value(fresh, &change.path));
            let values = change.before.as_ref().zip(fresh);
            values.is_some_and(|(before, fresh)| is_same(&change.path, before, fresh))
        };
        self.uncompared.extend(self.changes.extract_if(.., is_overruled).map(|it| it.path));
    }

    /// Takes out of the request what only a child shows as it is, and compares that.
    fn held_part(
        &mut self,
        id: &ResourceId,
        sent: &mut Object,
        at: &str,
        facts: &Facts<'_>,
        (child, held): (&ResourceId, &Object),
    ) {
        let Some(part) = body::value(sent, at).and_then(Value::as_object).cloned() else { return };
        let facts = path::keys(at).fold(facts.clone(), |facts, key| facts.key(key)).held_by(child);
        for (key, value) in part.iter() {
            let path = format!("{at}.{key}");
            if collections::of_parent(id.resource_type())
                .all(|list| !list.path.eq_ignore_ascii_case(&path))
            {
                body::remove(sent, &path);
                self.compare(&path, &facts.key(key), held.get(key), value);
            }
        }
    }

    fn compare(&mut self, path: &str, facts: &Facts<'_>, before: Option<&Value>, after: &Value) {
        let before = before.filter(|before| !before.is_null());
        let is_unset =
            |value: &Value| is_empty(value) || !self.is_new && *value == Value::Bool(false);
        let is_unshown = !self.is_new && before.is_none_or(is_empty);
        if after.is_null()
            || is_unset(after) && before.is_none_or(is_unset)
            || !self.is_new && facts.is_read_only()
            || !self.is_new && facts.leaves_it_to_azure(after)
            || is_unshown && facts.is_as_good_as_none(after)
        {
            return;
        }
        let is_hidden_list =
            before.is_none() && facts.collection().is_some_and(|it| it.form == Form::Entries);
        let is_masked = !self.is_new
            && (facts.is_replaced() || before.is_some_and(is_mask))
            && before.is_none_or(|it| !is_same(path, it.reveal(), after.reveal()));
        if !is_tag(path)
            && (is_masked || is_unshown && (is_hidden_list || facts.is_unechoed(after)))
        {
            self.is_partial |=
                is_hidden_list || before.is_some_and(is_mask) || facts.is_secret(after);
            return self.uncompared.push(path.to_owned());
        }
        let is_objects =
            |items: &[Value]| items.iter().all(|item| item.reveal().as_object().is_some());
        match (before, after) {
            _ if after.is_secret() || before.is_some_and(Value::is_secret) => {
                self.secret(path, facts, before, after)
            }
            (None | Some(Value::Object(_)), Value::Object(members)) => {
                for (key, value) in members.iter() {
                    let before = before.and_then(|it| it.get(key));
                    self.compare(&format!("{path}.{key}"), &facts.key(key), before, value);
                }
                if members.rest().is_some() {
                    self.note(&format!("{path}.*"), None, Some(&not_yet_known()), self.is_new);
                }
            }
            (None, Value::Array(items)) if is_objects(items) => self.items(path, facts, &[], items),
            (Some(Value::Array(members)), Value::Array(items))
                if is_objects(items) && is_objects(members) =>
            {
                self.items(path, facts, members, items);
            }
            (Some(Value::Array(members)), Value::Array(items))
                if is_same_list(path, facts, members, items) => {}
            (Some(before), _) if is_same(path, before, after) => {}
            _ => {
                let is_shown = before.is_some() || self.shows_all || is_tag(path);
                self.note(path, before, Some(after), is_shown && (self.is_new || after.is_known()));
            }
        }
    }

    /// If either side is secret, neither is shown, and nor is where inside them they differ.
    fn secret(&mut self, path: &str, facts: &Facts<'_>, before: Option<&Value>, after: &Value) {
        let mut inside =
            Self { changes: Vec::new(), uncompared: Vec::new(), foreign_tags: Vec::new(), ..*self };
        inside.compare(path, facts, before.map(Value::reveal), after.reveal());
        self.uncompared.extend((!inside.uncompared.is_empty()).then(|| path.to_owned()));
        self.is_partial |= !inside.uncompared.is_empty();
        if !inside.changes.is_empty() {
            let is_certain =
                (self.is_new || before.is_some()) && inside.changes.iter().any(|it| it.is_certain);
            let [before, after] =
                [before, Some(after)].map(|it| it.cloned().map(Value::into_secret));
            self.note(path, before.as_ref(), after.as_ref(), is_certain);
        }
    }

    fn items(&mut self, path: &str, facts: &Facts<'_>, before: &[Value], after: &[Value]) {
        let (pairing, inner) = (Pairing::of(before, after), facts.member());
        let mut counterparts = vec![None; after.len()];
        for (member, item) in before.iter().zip(&pairing.items) {
            item.iter().for_each(|item| counterparts[*item] = Some(member));
        }
        for (index, (item, counterpart)) in after.iter().zip(counterparts).enumerate() {
            // A list that Azure shows is shown whole.
            let shows_all = self.shows_all;
            self.shows_all |= counterpart.is_none() && !before.is_empty();
            self.compare(&place(path, index, item), &inner, counterpart, item);
            self.shows_all = shows_all;
        }
        let unlisted = before.iter().enumerate().filter(|(at, _)| pairing.items[*at].is_none());
        for (index, gone) in unlisted.filter(|(_, it)| !facts.spares(it, false)) {
            let opacity = pairing.opacity(gone);
            let name = if self.may_name(opacity) { gone } else { &Value::Null };
            self.note(
                &place(path, index, name),
                Some(gone),
                None,
                opacity != Some(Opacity::Unknown),
            );
        }
    }

    /// Whether the key of a member that goes cannot be a secret's earlier value.
    fn may_name(&self, opacity: Option<Opacity>) -> bool {
        opacity.is_none() || self.caution == Caution::None
    }

    /// Notes a dropped value, unless it lies inside a change that is already noted.
    fn dropped(&mut self, dropped: &Dropped<'_>, is_modelled: bool) {
        let mut path = String::new();
        for step in &dropped.route {
            path = match step {
                Step::Key(key) if path.is_empty() => key.clone(),
                Step::Key(key) => format!("{path}.{key}"),
                Step::Member(index, it) if self.may_name(dropped.opacity) => {
                    place(&path, *index, it)
                }
                Step::Member(index, _) => place(&path, *index, &Value::Null),
            };
            if self.changes.iter().any(|change| change.path.eq_ignore_ascii_case(&path)) {
                return;
            }
        }
        let is_certain = is_modelled && dropped.opacity != Some(Opacity::Unknown);
        self.note(&path, Some(&dropped.value), None, is_certain);
    }

    fn note(
        &mut self,
        path: &str,
        before: Option<&Value>,
        after: Option<&Value>,
        is_certain: bool,
    ) {
        let (before, after) = (before.cloned(), after.cloned());
        self.changes.push(PropertyChange { path: path.to_owned(), before, after, is_certain });
    }
}

/// The path of a member: by its key if it is an object that has one, and else by its index.
fn place(path: &str, index: usize, member: &Value) -> String {
    let label = members::label(member).filter(|_| member.as_object().is_some());
    format!("{path}[{}]", label.unwrap_or_else(|| index.to_string()))
}

/// For lists of plain values, apart from what Azure adds and from an order of its own.
fn is_same_list(path: &str, facts: &Facts<'_>, before: &[Value], after: &[Value]) -> bool {
    let pairing = Pairing::of(before, after);
    let own = before.iter().zip(pairing.items);
    let mut own =
        Vec::from_iter(own.filter(|(it, item)| item.is_some() || !facts.spares(it, false)));
    if facts.order() == Some(Order::Arbitrary) {
        own.sort_by_key(|(_, item)| *item);
    }
    own.len() == after.len()
        && own.iter().zip(after).all(|((a, _), b)| is_same(path, a.reveal(), b.reveal()))
}
