//! What the built-in functions and decorators take and do.
//!
//! Each line of `manual.txt` is one form. A resource's function starts with `.`, a decorator with
//! `@`, and a parameter that may repeat with `...`.

use sinew_compiler::is_list_function;

#[derive(Clone, Copy)]
pub(crate) enum Callee {
    Function,
    Method,
    Decorator,
}

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub name: &'static str,
    /// From the opening parenthesis through the result's type.
    pub form: &'static str,
    pub summary: &'static str,
}

impl Entry {
    pub(crate) fn parameters(self) -> impl Iterator<Item = &'static str> {
        let inside = self.form[1..].split(')').next().unwrap_or_default();
        inside.split(", ").filter(|it| !it.is_empty())
    }
}

pub(crate) fn entries(callee: Callee) -> impl Iterator<Item = Entry> {
    include_str!("manual.txt").lines().filter_map(move |line| {
        let line = match callee {
            Callee::Function => Some(line).filter(|it| !it.starts_with(['.', '@']))?,
            Callee::Method => line.strip_prefix('.')?,
            Callee::Decorator => line.strip_prefix('@')?,
        };
        let (signature, summary) = line.rsplit_once(" | ")?;
        let (name, form) = signature.split_at(signature.find('(')?);
        Some(Entry { name, form, summary })
    })
}

pub(crate) fn forms(callee: Callee, name: &str) -> impl Iterator<Item = Entry> {
    let name = if is_list_function(name) { "list" } else { name };
    entries(callee).filter(move |entry| entry.name == name)
}

#[cfg(test)]
mod tests {
    use sinew_compiler::{builtins, decorators_of};

    use super::*;

    #[test]
    fn the_manual_agrees_with_the_compiler() {
        for builtin in builtins() {
            let takes = |entry: Entry, count: usize| {
                let least = entry.parameters().filter(|it| !it.contains("?:")).count();
                let repeats = entry.form.contains("...");
                least <= count && (repeats || count <= entry.parameters().count())
            };
            for count in [*builtin.arity.start(), (*builtin.arity.end()).min(9)] {
                let mut forms = forms(Callee::Function, builtin.name);
                assert!(forms.any(|it| takes(it, count)), "{} with {count}", builtin.name);
            }
        }
        assert!(entries(Callee::Function).all(|entry| builtins().any(|it| it.name == entry.name)));
        let mut known = Vec::from_iter(decorators_of(None));
        known.sort_unstable();
        assert_eq!(Vec::from_iter(entries(Callee::Decorator).map(|it| it.name)), known);
    }
}
