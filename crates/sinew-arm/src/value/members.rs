//! The members of an object, in order, and finding one by its key.

use std::hash::Hasher;

use ecow::EcoString;
use hashbrown::HashTable;
use rustc_hash::FxHasher;

use super::Value;

/// Most objects have no more, and reading their keys is quicker than keeping an index.
const MAX_UNINDEXED: usize = 12;

/// No two keys are spelt alike, but two may differ in case alone.
#[derive(Clone, Default)]
pub(super) struct Members {
    entries: Vec<(EcoString, Value)>,
    /// Positions in `entries`, by a hash of the key that ignores case.
    index: Option<Box<HashTable<u32>>>,
}

impl Members {
    pub(super) const NONE: Self = Self { entries: Vec::new(), index: None };

    pub(super) fn entries(&self) -> &[(EcoString, Value)] {
        &self.entries
    }

    pub(super) fn value_mut(&mut self, position: usize) -> &mut Value {
        &mut self.entries[position].1
    }

    /// That of a key in any case.
    pub(super) fn position(&self, key: &str) -> Option<usize> {
        // Most are spelt alike, which is quicker to see.
        self.find(key, |own| {
            own.len() == key.len() && (own == key || own.eq_ignore_ascii_case(key))
        })
    }

    fn exact_position(&self, key: &str) -> Option<usize> {
        self.find(key, |own| own == key)
    }

    fn find(&self, key: &str, is_it: impl Fn(&str) -> bool) -> Option<usize> {
        let Some(index) = &self.index else {
            return self.entries.iter().position(|(own, _)| is_it(own));
        };
        index.find(hash(key), |at| is_it(&self.entries[*at as usize].0)).map(|at| *at as usize)
    }

    /// Replaces the member that is spelt alike, or adds one.
    pub(super) fn set(&mut self, key: EcoString, value: Value) {
        match self.exact_position(&key) {
            Some(position) => self.entries[position].1 = value,
            None => self.push(key, value),
        }
    }

    /// For a key that it does not have.
    pub(super) fn push(&mut self, key: EcoString, value: Value) {
        self.entries.push((key, value));
        self.extend_index();
    }

    pub(super) fn remove(&mut self, position: usize) -> Value {
        let (_, value) = self.entries.remove(position);
        self.index = None;
        self.extend_index();
        value
    }

    fn extend_index(&mut self) {
        let Self { entries, index } = self;
        if entries.len() > MAX_UNINDEXED {
            let index =
                index.get_or_insert_with(|| HashTable::with_capacity(entries.capacity()).into());
            let hash_at = |at: &u32| hash(&entries[*at as usize].0);
            for at in index.len() as u32..entries.len() as u32 {
                index.insert_unique(hash_at(&at), at, hash_at);
            }
        }
    }
}

impl From<Vec<(EcoString, Value)>> for Members {
    fn from(entries: Vec<(EcoString, Value)>) -> Self {
        let is_new = |at: usize| entries[..at].iter().all(|(key, _)| *key != entries[at].0);
        if entries.len() <= MAX_UNINDEXED && (1..entries.len()).all(is_new) {
            return Self { entries, index: None };
        }
        let mut members = Self { entries: Vec::with_capacity(entries.len()), index: None };
        entries.into_iter().for_each(|(key, value)| members.set(key, value));
        members
    }
}

/// In any order.
impl PartialEq for Members {
    fn eq(&self, other: &Self) -> bool {
        self.entries.len() == other.entries.len()
            && self.entries.iter().zip(&other.entries).all(|((key, value), (their_key, theirs))| {
                match key == their_key {
                    true => value == theirs,
                    false => {
                        other.exact_position(key).is_some_and(|at| other.entries[at].1 == *value)
                    }
                }
            })
    }
}

fn hash(key: &str) -> u64 {
    const LOWER_CASE: u64 = u64::from_le_bytes([0x20; 8]);
    let mut hasher = FxHasher::default();
    let (words, rest) = key.as_bytes().as_chunks();
    let last = rest.iter().fold(0, |word, byte| word << 8 | u64::from(*byte));
    for word in words.iter().map(|word| u64::from_le_bytes(*word)).chain([last]) {
        hasher.write_u64(word | LOWER_CASE);
    }
    hasher.finish()
}
