use std::borrow::Borrow;
use std::cell::RefCell;
use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Enough for the resources of a large deployment.
const CAPACITY: usize = 4096;

/// Results that one thread has worked out lately. Rehearsals repeat most of their work: for the
/// second run, for each suspected placeholder and for each repair. It starts again when it is full.
pub struct Recent<K, V>(RefCell<FxHashMap<K, V>>);

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Eq + Hash, V: Clone> Recent<K, V> {
    pub fn get<Q: Eq + Hash + ?Sized>(&self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        self.0.borrow().get(key).cloned()
    }

    pub fn keep(&self, key: K, value: V) {
        let mut kept = self.0.borrow_mut();
        if kept.len() == CAPACITY {
            kept.clear();
        }
        kept.insert(key, value);
    }
}
