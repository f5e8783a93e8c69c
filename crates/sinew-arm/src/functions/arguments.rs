use std::cell::Cell;

use crate::{Budget, EvalError, Object, Value};

pub(crate) type Answer<T = Value> = Result<T, Stop>;

/// Why a function has no result to give. Messages continue a sentence that starts with its name.
pub(crate) enum Stop {
    /// The result hangs on an unknown.
    Unknown,
    /// A message that names only kinds of values, and so is safe to show.
    Mistyped(String),
    /// A message that may quote an argument.
    Refused(String),
    Failed(EvalError),
}

impl From<EvalError> for Stop {
    fn from(error: EvalError) -> Self {
        Self::Failed(error)
    }
}

impl Stop {
    /// `found` is no `wanted`, unless it is unknown and so may be anything.
    pub(crate) fn needs(wanted: &str, found: &Value) -> Self {
        match found.reveal() {
            Value::Unknown(_) => Self::Unknown,
            _ => {
                Self::Mistyped(format!("needs {wanted}, but is given {}", found.kind().described()))
            }
        }
    }
}

/// A function's arguments with their secrecy lifted. Asking for one that is unknown stops the
/// function, so most functions need not think about unknowns or secrets.
pub(crate) struct Arguments<'a> {
    pub(crate) values: &'a [Value],
    pub(crate) budget: &'a Budget,
    met_secret: Cell<bool>,
}

impl<'a> Arguments<'a> {
    pub(super) fn new(values: &'a [Value], budget: &'a Budget) -> Self {
        Self { values, budget, met_secret: Cell::new(false) }
    }

    pub(crate) fn len(&self) -> usize {
        self.values.len()
    }

    pub(crate) fn get(&self, position: usize) -> &'a Value {
        self.values[position].reveal()
    }

    /// Reveals a value from inside an argument, which makes the result secret if it is.
    pub(crate) fn open<'v>(&self, value: &'v Value) -> &'v Value {
        self.met_secret.set(self.met_secret() || value.is_secret());
        value.reveal()
    }

    pub(super) fn met_secret(&self) -> bool {
        self.met_secret.get()
    }

    pub(crate) fn string(&self, position: usize) -> Answer<&'a str> {
        let text = self.text(position)?;
        self.get(position).as_str().map(|_| text).ok_or(Stop::Unknown)
    }

    /// A string that may have holes.
    pub(crate) fn text(&self, position: usize) -> Answer<&'a str> {
        let value = self.get(position);
        self.budget.touch(value)?;
        value.as_text().ok_or_else(|| Stop::needs("a string", value))
    }

    pub(crate) fn int(&self, position: usize) -> Answer<i64> {
        let value = self.get(position);
        value.as_int().ok_or_else(|| Stop::needs("an integer", value))
    }

    pub(crate) fn array(&self, position: usize) -> Answer<&'a [Value]> {
        let value = self.get(position);
        self.budget.touch(value)?;
        value.as_array().ok_or_else(|| Stop::needs("an array", value))
    }

    /// An object whose members are all in sight.
    pub(crate) fn object(&self, position: usize) -> Answer<&'a Object> {
        let value = self.get(position);
        self.budget.touch(value)?;
        match value.as_object() {
            Some(object) if object.rest().is_some() => Err(Stop::Unknown),
            object => object.ok_or_else(|| Stop::needs("an object", value)),
        }
    }

    /// An argument that may be left out.
    pub(crate) fn optional<T>(
        &self,
        position: usize,
        read: impl FnOnce(&Self, usize) -> Answer<T>,
    ) -> Answer<Option<T>> {
        (position < self.len()).then(|| read(self, position)).transpose()
    }

    /// Appends to text that is being built, within the budget.
    pub(crate) fn append(&self, text: &mut String, more: &str) -> Answer<()> {
        self.budget.reserve(more.len())?;
        if text.len() + more.len() > crate::MAX_VALUE_BYTES {
            self.budget.reserve(text.len() + more.len())?;
        }
        text.push_str(more);
        Ok(())
    }
}
