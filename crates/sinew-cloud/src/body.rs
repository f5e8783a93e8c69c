//! Reading and editing request bodies, any part of which may be unknown.

use sinew_arm::path::{self, Found, Step};
use sinew_arm::{Object, ResourceId, Text, Value};
pub(crate) use sinew_catalog::condition::spelling;
use sinew_source::Pointer;

pub use path::pointer;

/// What is at a path. Null counts as absent; a secret counts as unknown.
#[derive(Clone, Copy, Debug)]
pub enum Field<'a> {
    Absent,
    Unknown,
    /// It may still have unknown parts.
    Present(&'a Value),
}

pub fn field<'a>(body: &'a Object, path: &str) -> Field<'a> {
    match first(body, path) {
        Found::Absent => Field::Absent,
        Found::Hidden | Found::Value(Value::Unknown(_) | Value::Secret(_)) => Field::Unknown,
        Found::Value(value) => Field::Present(value),
    }
}

pub(crate) fn first<'a>(body: &'a Object, path: &str) -> Found<'a> {
    let mut first = None;
    path::walk(body, path, &mut |_, found| first = first.or(Some(found)));
    first.unwrap_or(Found::Absent)
}

/// Whatever the path leads to, known or not.
pub fn value<'a>(body: &'a Object, path: &str) -> Option<&'a Value> {
    if let Found::Value(value) = first(body, path) { Some(value) } else { None }
}

/// A string that is wholly known.
pub fn string<'a>(body: &'a Object, path: &str) -> Option<&'a str> {
    value(body, path)?.as_str()
}

/// A number, or the string that many templates write in its place.
pub fn integer(body: &Object, path: &str) -> Option<i64> {
    let value = value(body, path)?;
    value.as_int().or_else(|| value.as_str()?.parse().ok())
}

/// Whether the path holds this text or boolean, in any case; `None` if that is not known.
pub fn is(body: &Object, path: &str, expected: &str) -> Option<bool> {
    match field(body, path) {
        Field::Absent => Some(false),
        Field::Unknown | Field::Present(Value::Partial(_)) => None,
        Field::Present(value) => {
            Some(spelling(value).is_some_and(|it| it.eq_ignore_ascii_case(expected)))
        }
    }
}

/// Whether the path holds anything but an empty string or list; `None` if that is not known.
pub fn is_set(body: &Object, path: &str) -> Option<bool> {
    sinew_catalog::condition::is_set(first(body, path))
}

/// A body's location, in the form that Azure compares.
pub(crate) fn region(body: &Object) -> Option<String> {
    let location = sinew_catalog::regions::plain(string(body, "location")?);
    (!location.is_empty()).then_some(location)
}

pub fn as_id(value: &Value) -> Option<ResourceId> {
    let text = value.as_text().filter(|text| text.starts_with('/'))?;
    ResourceId::parse(text).ok()
}

pub fn id(body: &Object, path: &str) -> Option<ResourceId> {
    as_id(value(body, path)?)
}

/// Everything at a path that may run through lists.
#[derive(Debug, Default)]
pub struct Selection<'a> {
    pub found: Vec<(Pointer, &'a Value)>,
    /// Whether something unknown on the way may hide more.
    pub is_partial: bool,
}

pub fn select<'a>(body: &'a Object, path: &str) -> Selection<'a> {
    let mut selection = Selection::default();
    path::walk(body, path, &mut |trail, found| match found {
        Found::Value(value) => selection.found.push((trail.pointer(), value)),
        Found::Hidden => selection.is_partial = true,
        Found::Absent => {}
    });
    selection
}

impl<'a> Selection<'a> {
    /// The strings found, if they are known and are all that there is.
    pub fn strings(&self) -> Option<Vec<&'a str>> {
        let strings = self.found.iter().map(|(_, value)| value.as_str());
        strings.collect::<Option<_>>().filter(|_| !self.is_partial)
    }

    pub fn ids(&self) -> impl Iterator<Item = (&Pointer, ResourceId)> {
        self.found.iter().filter_map(|(at, value)| Some((at, as_id(value)?)))
    }
}

/// The part of a request that a pointer leads to.
pub fn part(body: &Object, at: Option<&Pointer>) -> Option<Object> {
    let Some(at) = at else { return Some(body.clone()) };
    Value::from(body.clone()).pointed_at(at)?.as_object().cloned()
}

/// Sets a path, unless something on the way to it is not an object.
pub fn set(body: &mut Object, path: &str, value: Value) {
    edit(body, path, &mut |holder, key| holder.insert(key, value.clone()));
}

/// Sets each branch of a path at which there surely is nothing.
pub(crate) fn fill(body: &mut Object, path: &str, value: impl FnOnce() -> Value) {
    let mut has_gap = false;
    path::walk(body, path, &mut |_, found| has_gap |= matches!(found, Found::Absent));
    if has_gap {
        let value = value();
        edit(body, path, &mut |holder, key| {
            if holder.get(key).is_none_or(Value::is_null) {
                holder.insert(key, value.clone());
            }
        });
    }
}

/// Goes to each object that holds the path's last key, and makes the objects on the way.
fn edit(body: &mut Object, path: &str, change: &mut dyn FnMut(&mut Object, &str)) {
    let mut steps = path::steps(path);
    let Some(Step::Key(key)) = steps.next() else { return };
    if steps.rest().is_empty() {
        return change(body, key);
    }
    if body.get(key).is_none_or(Value::is_null) {
        body.insert(key, Object::new());
    }
    match (body.get_mut(key), path::after(steps.rest(), "[*]")) {
        (Some(Value::Object(inner)), None) => edit(inner, steps.rest(), change),
        (Some(Value::Array(items)), Some(rest)) => {
            let objects = items.make_mut().iter_mut().filter_map(Value::as_object_mut);
            objects.for_each(|item| edit(item, rest, change));
        }
        _ => {}
    }
}

pub fn remove(body: &mut Object, path: &str) -> Option<Value> {
    let keys = Vec::from_iter(path::keys(path));
    let (last, way) = keys.split_last()?;
    way.iter().try_fold(body, |object, key| object.get_mut(key)?.as_object_mut())?.remove(last)
}

/// Whether two names, either of which may have holes, could turn out to be the same.
pub(crate) fn may_be_same(a: &str, b: &str) -> bool {
    Text::new(a).may_name_the_same(Text::new(b))
}

/// Whether two values differ for certain. Letter case, the order of a list, quotes around a
/// number or a boolean, and members that only one of them has are not counted, since Azure
/// respells values and fills in defaults.
pub fn surely_differ(a: &Value, b: &Value) -> bool {
    match (a.reveal(), b.reveal()) {
        (Value::Array(a), Value::Array(b)) => {
            let is_gone = |a| b.iter().all(|b| surely_differ(a, b));
            a.len() != b.len() || a.iter().zip(b).any(|(a, b)| surely_differ(a, b) && is_gone(a))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.iter().any(|(key, a)| b.get(key).is_some_and(|b| surely_differ(a, b)))
        }
        (a, b) => spelling(a).zip(spelling(b)).is_some_and(|(a, b)| !may_be_same(&a, &b)),
    }
}
