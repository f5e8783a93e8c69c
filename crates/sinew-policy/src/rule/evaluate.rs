//! Whether a condition holds, and which of its tests decide that.

use sinew_arm::{Cause, EvalError, Value, path};
use sinew_catalog::condition::all;

use super::field::{Field, Selected, Selection};
use super::functions::{Counted, plain_regions};
use super::grounds::{Doubt, Grounds, Witness};
use super::{Condition, Functions, Name, Subject, Test};
use crate::Resource;

pub(super) struct Evaluation<'a> {
    functions: &'a Functions<'a>,
    /// Whose fields the conditions test. Functions see the request, even if this is a related one.
    resource: Option<Resource<'a>>,
    /// The tests that decide what has been evaluated so far, if they are asked for.
    witnesses: Option<Vec<Witness>>,
}

impl<'a> Evaluation<'a> {
    pub(super) fn new(functions: &'a Functions<'a>, related: Option<Resource<'a>>) -> Self {
        Self { functions, resource: related.or(functions.resource()), witnesses: None }
    }

    pub(super) fn grounds(mut self, condition: &Condition) -> Grounds {
        self.witnesses = Some(Vec::new());
        self.holds(condition);
        Grounds::of(self.witnesses.unwrap_or_default())
    }

    pub(super) fn holds(&mut self, condition: &Condition) -> Option<bool> {
        match condition {
            Condition::All(parts) => self.decided_by(false, parts),
            Condition::Any(parts) => self.decided_by(true, parts),
            Condition::Not(inner) => self.holds(inner).map(|holds| !holds),
            Condition::Unsupported(what) => {
                self.doubt(Doubt::Unsupported, || format!("it uses {what}"))
            }
            Condition::Test(test) => self.test(test).unwrap_or_else(|error| {
                let doubt =
                    if error.cause == Cause::Invalid { Doubt::Fails } else { Doubt::Unsupported };
                self.doubt(doubt, || error.message)
            }),
        }
    }

    /// `decisive` if any part is so. Only the witnesses of the answer are kept.
    fn decided_by(&mut self, decisive: bool, parts: &[Condition]) -> Option<bool> {
        let (start, mut answer) = (self.mark(), Some(!decisive));
        for part in parts {
            let before = self.mark();
            match self.holds(part) {
                Some(holds) if holds == decisive => {
                    self.forget(start..before);
                    return Some(decisive);
                }
                Some(_) => {}
                None => answer = None,
            }
        }
        answer
    }

    fn test(&mut self, test: &Test) -> Result<Option<bool>, EvalError> {
        self.functions.budget().spend(4)?;
        let operand = test.operand.value(self.functions)?;
        match &test.subject {
            Subject::Value(term) => {
                let seen = Selected { value: term.value(self.functions)?, at: None };
                let name =
                    || term.json.as_str().map_or_else(|| term.json.to_string(), str::to_owned);
                Ok(self.compare(test, &seen, &operand, name))
            }
            Subject::Field(name) => Ok(self.field(test, name, operand)),
            Subject::FieldCount(name, filter) => {
                let field = name.field(self.functions);
                let path = field.as_ref().zip(self.resource).and_then(|(it, of)| it.path(of));
                let Some(list) = field.map(|it| self.select(&it).unwrap_or_default()) else {
                    return Ok(self.unnamed());
                };
                let owner = self.resource.map(|it| it.id.clone());
                let name = path.unwrap_or_default();
                let counted =
                    |member| Counted { name: name.as_str().into(), owner: owner.clone(), member };
                self.count(test, list, filter.as_ref(), &operand, &name, counted)
            }
            Subject::ValueCount(term, name, filter) => {
                let list =
                    Selected { value: term.value(self.functions)?, at: None }.select("[*]", false);
                let counted = |member| Counted { name: name.clone(), owner: None, member };
                self.count(test, list, filter.as_ref(), &operand, "", counted)
            }
        }
    }

    /// Each value that the field selects must pass.
    fn field(&mut self, test: &Test, name: &Name, mut operand: Value) -> Option<bool> {
        let Some(field) = name.field(self.functions) else { return self.unnamed() };
        if matches!(field, Field::Location) {
            operand = plain_regions(&operand);
        }
        let of = self.resource?;
        let name = || field.spoken(of);
        let Some(Selection { members, is_partial }) = self.select(&field) else {
            // What Azure makes of another type's alias is not documented, unless absence fails too.
            return match test.operator.holds(&Value::Null, &operand) {
                Some(false) => Some(false),
                _ => self
                    .doubt(Doubt::Unknown, || format!("`{}` is an alias of another type", name())),
            };
        };
        let (start, mut answer) = (self.mark(), Some(true));
        for member in &members {
            let before = self.mark();
            answer = all([answer, self.compare(test, member, &operand, name)]);
            if answer == Some(false) {
                self.forget(start..before);
                return answer;
            }
        }
        if is_partial {
            self.doubt(Doubt::Unknown, || format!("`{}` is not known", name()))
        } else {
            answer
        }
    }

    fn count(
        &mut self,
        test: &Test,
        list: Selection,
        filter: Option<&Condition>,
        operand: &Value,
        path: &str,
        counted: impl Fn(Selected) -> Counted,
    ) -> Result<Option<bool>, EvalError> {
        let (start, mut least, mut open) = (self.mark(), 0, 0);
        for member in list.members {
            self.functions.budget().spend(4)?;
            let before = self.mark();
            self.functions.counted.borrow_mut().push(counted(member));
            let matches = filter.map_or(Some(true), |it| self.holds(it));
            self.functions.counted.borrow_mut().pop();
            least += i64::from(matches == Some(true));
            open += i64::from(matches.is_none());
            // The first member that counts speaks for all.
            if matches == Some(false) || matches == Some(true) && least > 1 {
                self.forget(before..self.mark());
            }
        }
        let holds = |count: i64| test.operator.holds(&count.into(), operand);
        let answer = holds(least);
        let holds_for_more = || match operand.as_int() {
            _ if test.operator.is_order() => holds(i64::from(i32::MAX)) == answer,
            wanted => wanted.is_some_and(|it| it < least),
        };
        let is_settled = (least..=least + open).all(|it| holds(it) == answer)
            && (!list.is_partial || holds_for_more());
        let name = || {
            if path.is_empty() { "a list".to_owned() } else { format!("`{}`", path::spoken(path)) }
        };
        if !is_settled || answer.is_none() {
            return Ok(
                self.doubt(Doubt::Unknown, || format!("the count of {} is not known", name()))
            );
        }
        if let Some(witnesses) = &mut self.witnesses {
            let inner = Vec::from_iter(witnesses.drain(start..).filter(|it| it.doubt.is_none()));
            let at = Some(path::pointer(path)).filter(|_| !path.is_empty());
            let own = || Witness::of_count(&name(), least, filter.is_some(), at);
            witnesses.extend(if inner.is_empty() { vec![own()] } else { inner });
        }
        Ok(answer)
    }

    fn select(&self, field: &Field) -> Option<Selection> {
        self.functions.select(field, self.resource?, self.witnesses.is_some())
    }

    fn compare(
        &mut self,
        test: &Test,
        seen: &Selected,
        operand: &Value,
        name: impl Fn() -> String,
    ) -> Option<bool> {
        let holds = test.operator.holds(&seen.value, operand);
        if let Some(witnesses) = &mut self.witnesses {
            witnesses.push(Witness::of_test(&name(), seen, test.operator, operand, holds));
        }
        holds
    }

    fn unnamed(&mut self) -> Option<bool> {
        self.doubt(Doubt::Unknown, || "it is not known which field it reads".to_owned())
    }

    fn doubt(&mut self, doubt: Doubt, text: impl FnOnce() -> String) -> Option<bool> {
        self.witnesses.as_mut()?.push(Witness::of_doubt(doubt, text()));
        None
    }

    fn mark(&self) -> usize {
        self.witnesses.as_ref().map_or(0, Vec::len)
    }

    fn forget(&mut self, range: std::ops::Range<usize>) {
        if let Some(witnesses) = &mut self.witnesses {
            witnesses.drain(range);
        }
    }
}
