//! The variables of a template as earlier deployments of it had them.
//!
//! Some templates work out megabytes of variables, and are deployed with the same values in every
//! run of a check.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use super::Context;
use crate::Value;

/// Fewer steps are not worth the memory.
const MIN_STEPS: u64 = 2_000;
const MAX_KEPT: usize = 8;

#[derive(Debug, Default)]
pub(super) struct Precedents(Mutex<VecDeque<Arc<Precedent>>>);

/// Variables cannot ask for the time or a new GUID, so they follow from the rest of this.
#[derive(Debug)]
pub(super) struct Precedent {
    pub context: Context,
    pub parameters: Vec<Value>,
    pub variables: Vec<Value>,
    /// What they cost, which is charged again so that limits fall alike.
    pub steps: u64,
}

impl Precedents {
    pub(super) fn find(
        &self,
        context: &Context,
        parameters: impl Iterator<Item = Value> + Clone,
    ) -> Option<Arc<Precedent>> {
        let fits = |it: &&Arc<Precedent>| {
            it.context.is_same_place(context)
                && it
                    .parameters
                    .iter()
                    .zip(parameters.clone())
                    .all(|(old, new)| old.is_identical(&new))
        };
        self.0.lock().unwrap_or_else(PoisonError::into_inner).iter().find(fits).cloned()
    }

    pub(super) fn keep(&self, steps: u64, precedent: impl FnOnce() -> Precedent) {
        if steps >= MIN_STEPS {
            let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            kept.truncate(MAX_KEPT - 1);
            kept.push_front(Arc::new(precedent()));
        }
    }
}
