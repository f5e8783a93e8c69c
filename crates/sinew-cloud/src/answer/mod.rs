//! What Azure's answers have beyond what was written, as far as recordings show it.
//!
//! All of it is added when a resource is read and none is stored, so no fact that judges a write
//! ever sees it.

mod marks;

use sinew_arm::path::{self, Found};
use sinew_arm::{Object, ResourceId, Value};
use sinew_catalog::condition::{Bodies, Subject, View, is_set};
use sinew_catalog::kinds::{Respelt, Shown, Spelling};
use sinew_catalog::{Fact, regions};
use sinew_source::Pointer;

use crate::body;

/// Which rows count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// Those on which all recordings agree, without made-up ids or what is empty only at first.
    Settled,
    /// The likeliest value of everything.
    Likely,
}

/// A resource that is read, and what is around it.
pub struct Reading<'a> {
    pub id: &'a ResourceId,
    /// As it was written.
    pub body: &'a Object,
    pub others: &'a dyn Fn(&ResourceId) -> Option<Object>,
    pub tenant: &'a str,
    pub trust: Trust,
}

struct Fill<'a> {
    /// The item that `path` leads into.
    item: Pointer,
    path: &'a str,
    /// None for an object that stays only if something is put into it.
    value: Option<Value>,
    overrides: bool,
}

impl Reading<'_> {
    pub fn answer(&self) -> Object {
        let facts = sinew_catalog::of(self.id.resource_type());
        let mut answer = Value::from(self.body.clone());
        for row in facts.rows::<Respelt>() {
            for (at, value) in body::select(self.body, &row.path).found {
                match (respelt(&row.to, value), answer.as_object_mut()) {
                    (Some(Value::Null), Some(answer)) => drop(body::remove(answer, &row.path)),
                    (Some(shown), _) => {
                        answer.pointed_at_mut(&at).into_iter().for_each(|it| *it = shown.clone())
                    }
                    (None, _) => {}
                }
            }
        }
        let is_trusted =
            |row: &&Fact<Shown>| self.trust == Trust::Likely || row.evidence().is_firm();
        let mut fills = Vec::new();
        for row in facts.rows::<Shown>().iter().filter(is_trusted) {
            match &row.each {
                None => self.gather(row, Pointer::root(), None, &mut fills),
                Some(each) => path::walk(self.body, each, &mut |trail, found| {
                    if let Found::Value(item) = found {
                        self.gather(row, trail.pointer(), Some(item), &mut fills);
                    }
                }),
            }
        }
        // An object must be there before its members.
        fills.sort_by_cached_key(|fill| path::keys(fill.path).count());
        let opened =
            Vec::from_iter(fills.iter().filter(|it| it.apply(&mut answer) && it.value.is_none()));
        for fill in opened.into_iter().rev() {
            if let Some((holder, key)) = fill.holder(&mut answer)
                && holder.get(key).and_then(Value::as_object).is_some_and(Object::is_empty)
            {
                holder.remove(key);
            }
        }
        answer.as_object().cloned().unwrap_or_default()
    }

    fn gather(
        &self,
        row: &'static Shown,
        at: Pointer,
        item: Option<&Value>,
        fills: &mut Vec<Fill<'_>>,
    ) {
        let view = View { bodies: self, item };
        if row.when.holds(view) != Some(true) {
            return;
        }
        let fill = |path, value| Fill { item: at.clone(), path, value, overrides: row.overrides };
        fills.extend(row.opens.iter().map(|path| fill(path, None)));
        for (path, pattern) in &row.values.0 {
            let may_fill_up = || is_set(Found::Value(pattern)) == Some(false);
            if self.trust == Trust::Likely || !may_fill_up() {
                let value = marks::Place { reading: self, item, at: (&at, path) }.filled(pattern);
                fills.extend(value.map(|value| fill(path, Some(value))));
            }
        }
    }
}

impl Bodies for Reading<'_> {
    fn body(&self, subject: Subject, _: &str) -> Option<Object> {
        match subject {
            Subject::Own | Subject::Sent => Some(self.body.clone()),
            Subject::Parent => (self.others)(&self.id.parent()?),
            Subject::Root => (self.others)(&self.id.top_level()),
            Subject::Old | Subject::Target | Subject::Item => None,
        }
    }
}

impl Fill<'_> {
    /// Whether there was room for it.
    fn apply(&self, answer: &mut Value) -> bool {
        let Some((holder, key)) = self.holder(answer) else { return false };
        // An open object may have the key unseen.
        let has_room = self.overrides || holder.get(key).map_or(!holder.is_vague(), Value::is_null);
        if has_room {
            holder.insert(key, self.value.clone().unwrap_or(Object::new().into()));
        }
        has_room
    }

    fn holder<'v>(&self, answer: &'v mut Value) -> Option<(&'v mut Object, &str)> {
        let (way, key) = self.path.rsplit_once('.').unwrap_or(("", self.path));
        let item = answer.pointed_at_mut(&self.item)?.as_object_mut()?;
        Some((path::keys(way).try_fold(item, |it, key| it.get_mut(key)?.as_object_mut())?, key))
    }
}

/// What a read shows for a value that was written, if that is another. Null is nothing.
pub fn respelt(spelling: &Spelling, sent: &Value) -> Option<Value> {
    let text = sent.as_str();
    match spelling {
        Spelling::Region => regions::spelt_out(text?).map(Value::from),
        Spelling::Typed => {
            let flag = || text?.to_ascii_lowercase().parse::<bool>().ok().map(Value::from);
            text?.parse::<i64>().ok().map(Value::from).or_else(flag)
        }
        Spelling::NothingIfEmpty => sent.as_object()?.is_empty().then_some(Value::Null),
        Spelling::Words(words) => {
            let text = text?;
            words.iter().find(|it| it.eq_ignore_ascii_case(text)).map(|it| it.as_str().into())
        }
    }
}
