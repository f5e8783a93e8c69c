use std::collections::HashSet;

use sinew_arm::path::{self, Found, Trail};
use sinew_arm::{Object, Value};

use super::test::{is_same, number, spelling};
use super::{Condition, Field, Linked, Relatives, Subject, Tests};

/// The resources around a write.
pub trait Bodies {
    /// A body that has at least what lies on `path`. `None` if nothing is known of it.
    fn body(&self, subject: Subject, path: &str) -> Option<Object>;

    fn is_update(&self) -> bool {
        false
    }

    /// Whether a template wrote it, so that it has no relatives but those of templates.
    fn is_declared(&self, _: Subject) -> bool {
        false
    }

    fn related(&self, _: &Relatives) -> Vec<Object> {
        Vec::new()
    }

    /// The resources that a text names, each as far as it is known.
    fn linked(&self, _: &Linked, _text: &str) -> Vec<Option<Object>> {
        vec![None]
    }
}

/// A body by itself, with nothing known around it.
impl Bodies for Object {
    fn body(&self, subject: Subject, _: &str) -> Option<Object> {
        matches!(subject, Subject::Own | Subject::Sent).then(|| self.clone())
    }
}

/// All that a condition can see.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub bodies: &'a dyn Bodies,
    pub item: Option<&'a Value>,
}

impl<'a> View<'a> {
    pub fn of(bodies: &'a dyn Bodies) -> Self {
        Self { bodies, item: None }
    }

    pub fn walk(self, field: &Field, visit: &mut dyn FnMut(&Trail<'_>, Found<'_>)) {
        self.walk_in(field.subject, &field.path, visit);
    }

    fn walk_in(self, subject: Subject, at: &str, visit: &mut dyn FnMut(&Trail<'_>, Found<'_>)) {
        match (subject, self.item) {
            (Subject::Item, Some(item)) => path::walk_value(item, at, &mut |a, b| visit(a, b)),
            _ => match self.bodies.body(subject, at) {
                Some(body) => path::walk(&body, at, &mut |trail, found| visit(trail, found)),
                None => visit(&Trail::Start, Found::Hidden),
            },
        }
    }

    /// The first value at a field.
    pub fn value(self, field: &Field) -> Option<Value> {
        self.values(field.subject, &field.path).0.into_iter().next()
    }

    /// Whether some value at a field passes.
    pub(super) fn some(
        self,
        field: &Field,
        passes: impl Fn(&Value) -> Option<bool>,
    ) -> Option<bool> {
        let (values, is_partial) = self.values(field.subject, &field.path);
        any(values.iter().map(passes).chain(is_partial.then_some(None)))
    }

    /// The values at a path, and whether there may be more.
    fn values(self, subject: Subject, at: &str) -> (Vec<Value>, bool) {
        let (mut values, mut is_partial) = (Vec::new(), false);
        self.walk_in(subject, at, &mut |_, found| match found {
            Found::Value(value) => values.push(value.clone()),
            Found::Hidden => is_partial = true,
            Found::Absent => {}
        });
        (values, is_partial)
    }

    fn at(self, item: &'a Value) -> Self {
        Self { item: Some(item), ..self }
    }
}

impl Condition {
    /// For a condition that reads nothing but one body.
    pub fn holds_for(&self, body: &Object) -> Option<bool> {
        self.holds(View::of(body))
    }

    /// `None` if that hangs on something unknown.
    pub fn holds(&self, view: View<'_>) -> Option<bool> {
        match self {
            Self::All(parts) => all(parts.iter().map(|part| part.holds(view))),
            Self::Any(parts) => any(parts.iter().map(|part| part.holds(view))),
            Self::Not(inner) => inner.holds(view).map(|holds| !holds),
            Self::Field(field, tests) => {
                let mut answer = Some(false);
                view.walk(field, &mut |_, found| answer = any([answer, tests.pass(found, view)]));
                answer
            }
            Self::Count(list, of, tests) => count(list, of, tests, view),
            Self::Sum(field, tests) => {
                let (values, is_partial) = view.values(field.subject, &field.path);
                let sum: f64 =
                    values.iter().map(number).sum::<Option<_>>().filter(|_| !is_partial)?;
                // Quarters and tenths must add up as they do on paper.
                tests.pass(Found::Value(&((sum * 1e6).round() / 1e6).into()), view)
            }
            Self::Unique(field) => {
                let (values, is_partial) = view.values(field.subject, &field.path);
                let mut seen = HashSet::new();
                let known = values.iter().filter(|value| !matches!(value, Value::Unknown(_)));
                let is_unique = known.filter_map(spelling).all(|it| seen.insert(it.to_lowercase()));
                let is_known = !is_partial && values.iter().all(Value::is_known);
                (!is_unique || is_known).then_some(is_unique)
            }
            Self::Changed(_) if !view.bodies.is_update() => Some(false),
            Self::Changed(path) => {
                match [Subject::Old, Subject::Own].map(|it| view.values(it, path)) {
                    [(old, false), (new, false)] => differs(&old.into(), &new.into()),
                    _ => None,
                }
            }
            Self::Related(it) => some_relative(it, view).filter(|is_there| *is_there),
            Self::Lacks(it) => {
                let is_there = some_relative(it, view)?;
                (is_there || view.bodies.is_declared(it.of)).then_some(!is_there)
            }
            // A connection string is a secret, but the name in it is not.
            Self::Linked(it) => view.some(&it.at, |value| {
                let named = view.bodies.linked(it, value.reveal().as_text()?).into_iter();
                any(named.map(|body| it.such.holds(view.at(&body?.into()))))
            }),
        }
    }
}

fn some_relative(relatives: &Relatives, view: View<'_>) -> Option<bool> {
    let bodies = view.bodies.related(relatives).into_iter();
    any(bodies.map(|body| relatives.such.holds(view.at(&body.into()))))
}

/// Its answer is known if it is the same for every number that the count may be.
fn count(list: &Field, of: &Condition, tests: &Tests, view: View<'_>) -> Option<bool> {
    /// Stands for a list of unknown length.
    const ANY_NUMBER: i64 = 1 << 32;
    let (items, is_partial) = view.values(list.subject, &list.path);
    let answers = Vec::from_iter(items.iter().map(|item| of.holds(view.at(item))));
    let least = answers.iter().filter(|answer| **answer == Some(true)).count() as i64;
    let open = answers.iter().filter(|answer| answer.is_none()).count() as i64;
    let more = [least + open + 1, ANY_NUMBER].into_iter().filter(|_| is_partial);
    let mut verdicts =
        (least..=least + open).chain(more).map(|it| tests.pass(Found::Value(&it.into()), view));
    let first = verdicts.next()?;
    first.filter(|_| !(is_partial && is_exact(tests)) && verdicts.all(|verdict| verdict == first))
}

/// Whether it can pass in the middle of a range and fail at both ends.
fn is_exact(tests: &Tests) -> bool {
    tests.0.len() > 1 || tests.0.iter().any(|test| matches!(test, super::Test::In(_)))
}

fn differs(old: &Value, new: &Value) -> Option<bool> {
    match (old, new) {
        _ if old == new => Some(false),
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            let is_gone = |was| all(new.iter().map(|now| differs(was, now)));
            any(old.iter().map(is_gone))
        }
        (Value::Object(was), Value::Object(now)) if !was.is_vague() && !now.is_vague() => {
            let member = |of: &Object, key: &str| of.get(key).cloned().unwrap_or_default();
            let keys = was.keys().chain(now.keys());
            any(keys.map(|key| differs(&member(was, key), &member(now, key))))
        }
        _ => match spelling(old).zip(spelling(new)) {
            Some((old, new)) => is_same(&old, &new).map(|is_same| !is_same),
            None => [old, new].iter().all(|it| it.is_known() && !it.is_secret()).then_some(true),
        },
    }
}

/// `None` is unknown, which only a sure `false` outweighs.
pub fn all(answers: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    any(answers.into_iter().map(|answer| answer.map(|holds| !holds))).map(|fails| !fails)
}

pub fn any(answers: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let mut verdict = Some(false);
    for answer in answers {
        match answer {
            Some(true) => return answer,
            Some(false) => {}
            None => verdict = None,
        }
    }
    verdict
}

#[cfg(test)]
mod tests {
    use sinew_arm::{Kind, Unknown, json};

    use super::*;

    /// `"?"` in the body stands for an unknown value.
    fn holds(condition: &str, body: &str) -> Option<bool> {
        fn veiled(value: &Value) -> Value {
            match value.as_str() {
                Some("?") => Unknown::new(Kind::Any, "x", 0).into(),
                _ => value.map_inside(|_, inner| veiled(inner)),
            }
        }
        let table: toml::Table = toml::from_str(&format!("it = {condition}")).unwrap();
        let written = serde_json::to_value(&table["it"]).unwrap();
        let condition: Condition = serde_json::from_value(written).unwrap();
        condition.holds_for(veiled(&json::parse(body).unwrap()).as_object().unwrap())
    }

    #[test]
    fn an_unknown_part_decides_nothing_that_the_others_decide() {
        let both = "[{ field = 'a', is = 1 }, { field = 'b', is = 2 }]";
        assert_eq!(holds(both, "{a: '?', b: 3}"), Some(false));
        assert_eq!(holds(both, "{a: '?', b: '2'}"), None);
        assert_eq!(holds(&format!("{{ any = {both} }}"), "{a: '?', b: 2}"), Some(true));
        assert_eq!(holds("{ field = 'old:a', set = false }", "{}"), None);
    }

    #[test]
    fn an_absent_value_fails_a_test_and_passes_its_opposite() {
        assert_eq!(holds("{ field = 'a.b', max = 5 }", "{}"), Some(false));
        assert_eq!(holds("{ field = 'a.b', not_in = ['x'] }", "{a: null}"), Some(true));
        assert_eq!(holds("{ field = 'a[*].b', set = false }", "{a: [{b: 1}, {}]}"), Some(true));
        assert_eq!(holds("{ field = 'a[*].b', set = false }", "{a: [{b: 1}]}"), Some(false));
    }

    #[test]
    fn a_count_is_judged_as_far_as_it_is_known() {
        let two = "{ count = 'a[*]', where = { field = 'item:on', is = true }, min = 2 }";
        assert_eq!(holds(two, "{a: [{on: true}, {on: 'True'}, {on: '?'}]}"), Some(true));
        assert_eq!(holds(two, "{a: [{on: true}, {on: '?'}]}"), None);
        assert_eq!(holds(two, "{a: [{on: false}, {on: '?'}]}"), Some(false));
        assert_eq!(holds(two, "{a: '?'}"), None);
        assert_eq!(holds("{ count = 'a[*]', is = 3 }", "{a: '?'}"), None);
    }

    #[test]
    fn sums_durations_and_duplicates_are_exact() {
        assert_eq!(holds("{ sum = 'a[*]', is = 0.3 }", "{a: [0.1, '0.2']}"), Some(true));
        assert_eq!(holds("{ unique = 'a[*]' }", "{a: ['x', '?', 'X']}"), Some(false));
        let week = "{ field = 'a', max_duration = 'P7D' }";
        assert_eq!(holds(week, "{a: 'PT168H'}"), Some(true));
        assert_eq!(holds(week, "{a: 'P10675199DT2H48M5.4775807S'}"), Some(false));
        assert_eq!(holds("{ field = 'a', format = 'duration' }", "{a: '5M'}"), Some(false));
    }
}
