use std::cell::Cell;
use std::rc::Rc;

use super::{EvalError, Suppositions};
use crate::value::{Excess, Scale};
use crate::{MAX_VALUE_BYTES, MAX_VALUE_DEPTH, Value};

/// A step is about 50 nanoseconds of work, or [`BYTES_PER_STEP`] of memory.
pub const MAX_STEPS: u64 = 20_000_000;
/// Of expressions, the JSON around them, and the variables and functions that they use.
pub const MAX_DEPTH: u32 = 400;

const BYTES_PER_STEP: usize = 32;

/// Bounds the time, memory and stack of one deployment, its nested deployments included.
#[derive(Debug, Default)]
pub struct Budget {
    steps: Cell<u64>,
    depth: Cell<u32>,
    /// They go with the budget, since it too reaches every evaluation of a deployment.
    suppositions: Option<Rc<Suppositions>>,
}

/// One level of recursion, given back when dropped.
pub(crate) struct Level<'a>(&'a Budget);

impl Budget {
    pub fn supposing(suppositions: Rc<Suppositions>) -> Self {
        Self { suppositions: Some(suppositions), ..Self::default() }
    }

    pub(crate) fn suppositions(&self) -> Option<&Suppositions> {
        self.suppositions.as_deref()
    }

    pub(crate) fn spent(&self) -> u64 {
        self.steps.get()
    }

    pub fn spend(&self, steps: usize) -> Result<(), EvalError> {
        self.steps.set(self.steps.get().saturating_add(steps as u64));
        if self.steps.get() > MAX_STEPS {
            let message = format!("evaluation takes more than the limit of {MAX_STEPS} steps");
            return Err(EvalError::exhausted(message));
        }
        Ok(())
    }

    pub(crate) fn descend(&self) -> Result<Level<'_>, EvalError> {
        self.spend(1)?;
        if self.depth.get() >= MAX_DEPTH {
            let message = format!("evaluation nests deeper than the limit of {MAX_DEPTH} levels");
            return Err(EvalError::exhausted(message));
        }
        self.depth.set(self.depth.get() + 1);
        Ok(Level(self))
    }

    /// Pays for text before it is built.
    pub(crate) fn reserve(&self, bytes: usize) -> Result<(), EvalError> {
        if bytes > MAX_VALUE_BYTES {
            return Err(past_limit(Excess::Size));
        }
        self.spend(bytes / BYTES_PER_STEP)
    }

    /// Pays for the outermost level of a value.
    pub(crate) fn touch(&self, value: &Value) -> Result<(), EvalError> {
        match value.reveal() {
            Value::String(text) | Value::Partial(text) => self.spend(text.len() / BYTES_PER_STEP),
            Value::Array(items) => self.spend(items.len()),
            Value::Object(object) => self.spend(4 + 3 * object.len()),
            _ => Ok(()),
        }
    }

    /// Makes sure that `value` can be walked, and says whether there is a secret in it.
    pub fn weigh(&self, value: &Value) -> Result<bool, EvalError> {
        let scale = Scale::of(value).map_err(past_limit)?;
        self.spend(scale.values as usize / 4 + scale.bytes as usize / (8 * BYTES_PER_STEP))?;
        Ok(scale.has_secret)
    }

    /// Pays for work on every part of `value`, such as storing it.
    pub fn spend_on(&self, value: &Value) -> Result<(), EvalError> {
        let scale = Scale::of(value).map_err(past_limit)?;
        self.spend(2 * scale.values as usize + scale.bytes as usize / BYTES_PER_STEP)
    }
}

impl Drop for Level<'_> {
    fn drop(&mut self) {
        self.0.depth.set(self.0.depth.get() - 1);
    }
}

fn past_limit(excess: Excess) -> EvalError {
    let mebibytes = MAX_VALUE_BYTES >> 20;
    EvalError::exhausted(match excess {
        Excess::Depth => format!("a value nests deeper than the limit of {MAX_VALUE_DEPTH}"),
        Excess::Size => format!("a value grows larger than the limit of {mebibytes} MiB"),
    })
}
