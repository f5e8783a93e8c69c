use ecow::EcoString;
use sinew_source::Pointer;

/// Why a template could not be read or evaluated. Its message never shows a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct EvalError {
    pub message: String,
    /// Where, within the JSON that was being evaluated.
    pub pointer: Pointer,
    pub cause: Cause,
    /// The parameter whose supplied value, or lack of one, is at fault.
    pub argument: Option<EcoString>,
    /// The pointer is complete, so the callers that the error passes through add nothing.
    placed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Azure would refuse the template.
    Invalid,
    /// One of sinew's own limits was reached, and nothing more can be evaluated.
    Exhausted,
}

impl EvalError {
    pub fn new(message: impl Into<String>) -> Self {
        let message = message.into();
        Self {
            message,
            pointer: Pointer::root(),
            cause: Cause::Invalid,
            argument: None,
            placed: false,
        }
    }

    pub fn exhausted(message: impl Into<String>) -> Self {
        Self { cause: Cause::Exhausted, ..Self::new(message) }
    }

    /// Completes the pointer with the place of the JSON that was being evaluated.
    pub fn at(self, place: &Pointer) -> Self {
        Self { placed: true, ..self.within(place) }
    }

    pub fn under_key(self, key: &str) -> Self {
        self.within(&Pointer::root().key(key))
    }

    pub fn under_index(self, index: usize) -> Self {
        self.within(&Pointer::root().index(index))
    }

    pub(crate) fn blaming(self, argument: &str) -> Self {
        Self { argument: Some(argument.into()), ..self }
    }

    /// Forgets a place inside a user's function, for that of the call.
    pub(crate) fn at_caller(self) -> Self {
        if self.placed { self } else { Self { pointer: Pointer::root(), ..self } }
    }

    fn within(self, place: &Pointer) -> Self {
        if self.placed { self } else { Self { pointer: place.join(&self.pointer), ..self } }
    }
}

/// "; did you mean 'x'?", or nothing if no candidate is close to `name`.
pub fn suggestion<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    /// Longer text is no mistyped name, and is slow to compare.
    const MAX_NAME_BYTES: usize = 128;
    let short = candidates.into_iter().filter(|it| name.len().max(it.len()) <= MAX_NAME_BYTES);
    sinew_source::spelling::nearest(name, short, name.len().div_ceil(4))
        .map(|closest| format!("; did you mean '{}'?", crate::show_holes(closest)))
        .unwrap_or_default()
}
