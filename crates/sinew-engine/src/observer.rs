//! What an editor or a search, which waits for a run, wants of it. By default, nothing.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use sinew_arm::Value;
use sinew_source::{Pointer, SourceFile};

#[derive(Clone, Default)]
pub struct Observer {
    pub question: Option<Question>,
    /// Nested deployments to pass over, as if their templates were not at hand.
    pub left_out: LeftOut,
    pub has_left: Option<Departure>,
}

pub type LeftOut = Arc<FxHashSet<Pointer>>;

/// Says whether the result is no longer wanted. The run then unwinds, without a panic's message,
/// to whoever isolates it.
pub type Departure = Arc<dyn Fn() -> bool + Send + Sync>;

/// An expression to evaluate wherever one file's template is deployed, once its resources are.
#[derive(Clone)]
pub struct Question {
    pub file: Arc<SourceFile>,
    /// As a template would have it.
    pub expression: Value,
}

impl Observer {
    pub(crate) fn unwind_if_gone(&self) {
        if self.has_left.as_ref().is_some_and(|has_left| has_left()) {
            std::panic::resume_unwind(Box::new(()));
        }
    }
}
