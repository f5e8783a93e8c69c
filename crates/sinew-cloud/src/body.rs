//! Reading request bodies, any part of which may be unknown, by the catalog's paths.

use std::borrow::Cow;

use sinew_arm::{Object, ResourceId, Value, has_holes, show_holes};
use sinew_catalog::When;
use sinew_source::Pointer;

/// What is at a path. Null counts as absent; a secret counts as unknown.
#[derive(Clone, Copy, Debug)]
pub enum Field<'a> {
    Absent,
    Unknown,
    /// It may still have unknown parts.
    Present(&'a Value),
}

pub fn field<'a>(body: &'a Object, path: &str) -> Field<'a> {
    let mut object = body;
    let mut is_open = false;
    let mut keys = path.split('.').peekable();
    while let Some(key) = keys.next() {
        is_open |= object.rest().is_some();
        match object.get(key) {
            None if is_open => return Field::Unknown,
            None | Some(Value::Null) => break,
            Some(Value::Unknown(_) | Value::Secret(_)) => return Field::Unknown,
            Some(value) if keys.peek().is_none() => return Field::Present(value),
            Some(Value::Object(inner)) => object = inner,
            Some(_) => break,
        }
    }
    Field::Absent
}

/// Whatever the path leads to, known or not.
pub fn value<'a>(body: &'a Object, path: &str) -> Option<&'a Value> {
    let mut keys = path.split('.');
    let first = body.get(keys.next()?)?;
    keys.try_fold(first, |value, key| value.get(key)).filter(|value| !value.is_null())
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

/// A body's location, in the form that Azure compares.
pub(crate) fn region(body: &Object) -> Option<String> {
    let location = string(body, "location")?.to_lowercase().replace(' ', "");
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
    selection.descend(body, path, &Pointer::root(), false);
    selection
}

impl<'a> Selection<'a> {
    fn descend(&mut self, object: &'a Object, path: &str, at: &Pointer, is_open: bool) {
        let is_open = is_open || object.rest().is_some();
        let (step, rest) = path.split_once('.').unwrap_or((path, ""));
        let key = step.trim_end_matches("[]");
        match object.get(key) {
            None => self.is_partial |= is_open,
            Some(Value::Array(items)) if key != step => {
                let at = at.key(key);
                for (index, item) in items.iter().enumerate() {
                    self.visit(item, rest, at.index(index), is_open);
                }
            }
            Some(value) if key == step => self.visit(value, rest, at.key(key), is_open),
            Some(value) => self.is_partial |= !value.is_null(),
        }
    }

    fn visit(&mut self, value: &'a Value, rest: &str, at: Pointer, is_open: bool) {
        match value {
            Value::Null => {}
            _ if rest.is_empty() => self.found.push((at, value)),
            Value::Object(object) => self.descend(object, rest, &at, is_open),
            _ => self.is_partial = true,
        }
    }

    /// The strings found, if they are known and are all that there is.
    pub fn strings(&self) -> Option<Vec<&'a str>> {
        let strings = self.found.iter().map(|(_, value)| value.as_str());
        strings.collect::<Option<_>>().filter(|_| !self.is_partial)
    }

    pub fn ids(&self) -> impl Iterator<Item = (&Pointer, ResourceId)> {
        self.found.iter().filter_map(|(at, value)| Some((at, as_id(value)?)))
    }
}

/// The pointer to a path, as far as its first list.
pub fn pointer(path: &str) -> Pointer {
    let plain = path.split("[]").next().unwrap_or_default();
    plain.split('.').fold(Pointer::root(), |at, key| at.key(key))
}

/// The part of a request that a pointer leads to.
pub fn part(body: &Object, at: Option<&Pointer>) -> Option<Object> {
    let Some(at) = at else { return Some(body.clone()) };
    Value::from(body.clone()).pointed_at(at)?.as_object().cloned()
}

/// Sets a path, unless something on the way to it is not an object.
pub fn set(body: &mut Object, path: &str, value: Value) {
    let Some((key, rest)) = path.split_once('.') else {
        return body.insert(path, value);
    };
    if body.get(key).is_none_or(Value::is_null) {
        body.insert(key, Object::new());
    }
    if let Some(Value::Object(inner)) = body.get_mut(key) {
        set(inner, rest, value);
    }
}

pub fn remove(body: &mut Object, path: &str) -> Option<Value> {
    match path.split_once('.') {
        Some((key, rest)) => remove(body.get_mut(key)?.as_object_mut()?, rest),
        None => body.remove(path),
    }
}

/// Whether a condition holds; `None` if that hangs on something unknown.
pub fn holds(when: When, body: &Object) -> Option<bool> {
    match when {
        When::Always => Some(true),
        When::Set(path) => match field(body, path) {
            Field::Absent => Some(false),
            Field::Unknown => None,
            Field::Present(value) => {
                Some(value.as_str() != Some("") && value.as_array().is_none_or(|a| !a.is_empty()))
            }
        },
        When::Is(path, expected) => match field(body, path) {
            Field::Absent => Some(expected == "null"),
            Field::Unknown | Field::Present(Value::Partial(_)) => None,
            Field::Present(Value::String(text)) => Some(text.eq_ignore_ascii_case(expected)),
            Field::Present(Value::Bool(flag)) => Some(expected.parse() == Ok(*flag)),
            Field::Present(Value::Array(items)) => Some(items.is_empty() && expected == "[]"),
            Field::Present(_) => Some(false),
        },
        When::Given(path) => match value(body, path) {
            Some(given) => Some(given.reveal().as_str() != Some("")),
            None => holds(When::Set(path), body),
        },
        When::Unset(path) => holds(When::Set(path), body).map(|set| !set),
        When::IsNot(path, expected) => holds(When::Is(path, expected), body).map(|is| !is),
        When::All(conditions) => {
            let answers = || conditions.iter().map(|&when| holds(when, body));
            if answers().any(|answer| answer == Some(false)) {
                return Some(false);
            }
            answers().all(|answer| answer.is_some()).then_some(true)
        }
    }
}

/// Whether two names, either of which may have holes, could turn out to be the same.
pub(crate) fn may_be_same(a: &str, b: &str) -> bool {
    if !has_holes(a) && !has_holes(b) {
        return a.eq_ignore_ascii_case(b);
    }
    let (a, b) = (show_holes(a).to_lowercase(), show_holes(b).to_lowercase());
    let ends = |name: &'_ str| {
        let start = name.split('<').next().unwrap_or_default().to_owned();
        (start, name.rsplit('>').next().unwrap_or_default().to_owned())
    };
    let ((a_start, a_end), (b_start, b_end)) = (ends(&a), ends(&b));
    (a_start.starts_with(&b_start) || b_start.starts_with(&a_start))
        && (a_end.ends_with(&b_end) || b_end.ends_with(&a_end))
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

/// A string, or the one that a template may write in place of a number or a boolean.
pub(crate) fn spelling(value: &Value) -> Option<Cow<'_, str>> {
    match value {
        Value::Bool(flag) => Some(flag.to_string().into()),
        Value::Int(number) => Some(number.to_string().into()),
        _ => value.as_text().map(Cow::from),
    }
}

#[cfg(test)]
mod tests {
    use sinew_arm::{Kind, Unknown, object};

    use super::*;

    #[test]
    fn names_with_holes_are_told_apart_by_their_known_ends() {
        let hole = Unknown::new(Kind::String, "prefix", 0);
        let name = |end| format!("{}{end}", hole.hole());
        assert!(!may_be_same(&name("-app"), &name("-db")));
        assert!(may_be_same(&name("-app"), "web-APP"));
        assert!(may_be_same(&name(""), "anything"));
    }

    #[test]
    fn what_an_open_object_lacks_is_unknown() {
        let rest = Unknown::new(Kind::Any, "rest", 0);
        let closed = object! { "properties" => Object::new() };
        assert_eq!(holds(When::Set("properties.x"), &closed), Some(false));
        assert_eq!(holds(When::Set("properties.x"), &closed.with_rest(rest)), None);
    }
}
