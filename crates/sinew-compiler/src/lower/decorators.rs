//! The arguments of decorators.

use sinew_arm::Value;
use sinew_syntax::Decorator;

use super::Lowerer;
use crate::term::{self, Term};

impl Lowerer<'_, '_> {
    pub(super) fn decorator_value(
        &mut self,
        decorators: &[Decorator],
        name: &str,
    ) -> Option<Value> {
        Some(term::json(&self.decorator_argument(decorators, name)?))
    }

    pub(super) fn decorator_argument(
        &mut self,
        decorators: &[Decorator],
        name: &str,
    ) -> Option<Term> {
        let argument = self.expr(*self.model.decorator(decorators, name)?.first()?);
        let is_prose = name == "description" && self.tree.text(argument.span).starts_with("'''");
        match argument.as_str().filter(|_| is_prose) {
            Some(text) => Some(Term::literal(unindented(text)).at(argument.span)),
            None => Some(argument),
        }
    }
}

/// Removes the indentation that all lines after the first have in common.
fn unindented(text: &str) -> String {
    let indentation = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let later = text.lines().skip(1).filter(|line| !line.is_empty());
    let common = later.map(indentation).min().unwrap_or(0);
    let mut lines = text.split_inclusive('\n');
    let first = lines.next();
    first.into_iter().chain(lines.map(|line| &line[common.min(indentation(line))..])).collect()
}
