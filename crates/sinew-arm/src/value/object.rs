use std::sync::{Arc, OnceLock};

use ecow::EcoString;

use super::members::Members;
use super::{Scale, Unknown, Value};

/// Keeps the order and spelling of its keys, and looks them up in any case. Copied on write, and
/// without any memory of its own while it is empty.
#[derive(Clone, Default)]
pub struct Object(Option<Arc<Contents>>);

#[derive(Clone, Default)]
struct Contents {
    known: Members,
    rest: Option<Box<Unknown>>,
    /// Kept from its first measuring until it changes.
    scale: OnceLock<Scale>,
}

static EMPTY: Contents = Contents { known: Members::NONE, rest: None, scale: OnceLock::new() };

/// Builds an [`Object`]: `object! { "name" => "hub", "count" => 2 }`.
#[macro_export]
macro_rules! object {
    ($($key:expr => $value:expr),* $(,)?) => {
        $crate::Object::new()$(.with($key, $value))*
    };
}

impl Object {
    pub fn new() -> Self {
        Self::default()
    }

    fn contents(&self) -> &Contents {
        self.0.as_deref().unwrap_or(&EMPTY)
    }

    fn contents_mut(&mut self) -> &mut Contents {
        let contents = Arc::make_mut(self.0.get_or_insert_default());
        contents.scale.take();
        contents
    }

    fn entries(&self) -> &[(EcoString, Value)] {
        self.contents().known.entries()
    }

    pub fn len(&self) -> usize {
        self.entries().len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries().is_empty()
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.get_entry(key).map(|(_, value)| value)
    }

    /// A member together with its key as it was spelt.
    pub fn get_entry(&self, key: &str) -> Option<(&EcoString, &Value)> {
        self.get_index(self.position(key)?)
    }

    pub(crate) fn position(&self, key: &str) -> Option<usize> {
        self.contents().known.position(key)
    }

    pub(crate) fn get_index(&self, position: usize) -> Option<(&EcoString, &Value)> {
        self.entries().get(position).map(|(key, value)| (key, value))
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        let position = self.position(key)?;
        Some(self.contents_mut().known.value_mut(position))
    }

    pub fn contains(&self, key: &str) -> bool {
        self.position(key).is_some()
    }

    /// Sets a member. One that is there in any case keeps its place and spelling.
    pub fn insert(&mut self, key: impl Into<EcoString>, value: impl Into<Value>) {
        let (key, value) = (key.into(), value.into());
        match self.get_mut(&key) {
            Some(slot) => *slot = value,
            None => self.contents_mut().known.push(key, value),
        }
    }

    /// Sets a member beside any that differs only in case, as JSON and Bicep allow.
    pub fn insert_exact(&mut self, key: impl Into<EcoString>, value: impl Into<Value>) {
        self.contents_mut().known.set(key.into(), value.into());
    }

    pub fn with(mut self, key: impl Into<EcoString>, value: impl Into<Value>) -> Self {
        self.insert(key, value);
        self
    }

    pub fn remove(&mut self, key: &str) -> Option<Value> {
        let position = self.position(key)?;
        Some(self.contents_mut().known.remove(position))
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&EcoString, &Value)> {
        self.entries().iter().map(|(key, value)| (key, value))
    }

    pub fn keys(&self) -> impl ExactSizeIterator<Item = &EcoString> {
        self.entries().iter().map(|(key, _)| key)
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = &Value> {
        self.entries().iter().map(|(_, value)| value)
    }

    /// Marks the object as open: it may have more members, which are parts of `rest`.
    pub fn with_rest(mut self, rest: Unknown) -> Self {
        self.contents_mut().rest = Some(Box::new(rest));
        self
    }

    pub(crate) fn open_like(self, other: &Self) -> Self {
        other.rest().cloned().into_iter().fold(self, Self::with_rest)
    }

    pub fn rest(&self) -> Option<&Unknown> {
        self.contents().rest.as_deref()
    }

    /// Whether it may have members that cannot be looked up: it is open, or a key has holes.
    pub fn is_vague(&self) -> bool {
        self.rest().is_some() || self.keys().any(|key| super::has_holes(key))
    }

    /// The same for clones of one object: a cache key, for as long as a clone is kept.
    pub fn address(&self) -> usize {
        std::ptr::from_ref(self.contents()).addr()
    }

    /// As [`Value::is_identical`].
    pub fn is_identical(&self, other: &Self) -> bool {
        self.address() == other.address()
            || self.len() == other.len()
                && self.rest() == other.rest()
                && self.iter().zip(other.iter()).all(|(a, b)| a.0 == b.0 && a.1.is_identical(b.1))
    }

    pub(super) fn scale(&self) -> &OnceLock<Scale> {
        &self.contents().scale
    }
}

impl PartialEq for Object {
    fn eq(&self, other: &Self) -> bool {
        self.address() == other.address()
            || self.rest() == other.rest() && self.contents().known == other.contents().known
    }
}

impl<K: Into<EcoString>> FromIterator<(K, Value)> for Object {
    fn from_iter<I: IntoIterator<Item = (K, Value)>>(members: I) -> Self {
        Vec::from_iter(members.into_iter().map(|(key, value)| (key.into(), value))).into()
    }
}

/// A key that comes twice has its first place and its last value.
impl From<Vec<(EcoString, Value)>> for Object {
    fn from(members: Vec<(EcoString, Value)>) -> Self {
        let has_any = !members.is_empty();
        Self(has_any.then(|| Arc::new(Contents { known: members.into(), ..Contents::default() })))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_keep_their_spelling_and_match_in_any_case() {
        let mut object = object! { "addressPrefixes" => 1, "Name" => 2 };
        object.insert("ADDRESSPREFIXES", 3);
        assert_eq!(object.get("addressprefixes"), Some(&Value::Int(3)));
        object.insert_exact("name", 4);
        assert_eq!(object.keys().collect::<Vec<_>>(), ["addressPrefixes", "Name", "name"]);
    }

    #[test]
    fn objects_of_every_size_find_remove_and_compare_their_members() {
        for size in 1..40 {
            let members = (0..size).map(|at| (format!("Key{at}"), Value::Int(at)));
            let mut object = Object::from_iter(members.clone().chain(members.clone()));
            assert!(object.len() == size as usize && object == Object::from_iter(members.rev()));
            assert_eq!(object.remove("key0"), Some(Value::Int(0)));
            assert!((1..size).all(|at| object.get(&format!("KEY{at}")) == Some(&Value::Int(at))));
            assert!(object.clone().with("key0", 0) != object.with("Key0", 0));
        }
    }
}
