use std::sync::Arc;

use ecow::EcoString;

use super::Value;

/// Larger conditions are kept as one opaque fact, which bounds every walk over them.
const MAX_FACTS: usize = 24;
/// A list of values costs much less than a fact for each.
const VALUES_PER_FACT: usize = 16;
/// Past this many cases, a condition is taken to be possible.
const MAX_CASES: u32 = 128;

/// What must be true of some unknowns, kept so that opposite conditions can be recognised.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Condition(Option<Arc<Formula>>);

#[derive(Debug, PartialEq)]
enum Formula {
    /// Text with holes, often a single one, equals one of these known values.
    Among(EcoString, Vec<Value>),
    Not(Condition),
    All(Vec<Condition>),
}

type Fact<'a> = (&'a EcoString, &'a [Value], bool);

impl Condition {
    pub const ALWAYS: Self = Self(None);

    pub(crate) fn is(subject: &str, value: Value) -> Self {
        match value {
            Value::Bool(false) => Self::is(subject, Value::Bool(true)).negated(),
            _ => Self::among(subject, vec![value]),
        }
    }

    pub(crate) fn among(subject: &str, values: Vec<Value>) -> Self {
        Self(Some(Arc::new(Formula::Among(subject.into(), values))))
    }

    pub fn is_always(&self) -> bool {
        self.0.is_none()
    }

    pub fn negated(&self) -> Self {
        match self.0.as_deref() {
            Some(Formula::Not(inner)) => inner.clone(),
            _ => Self(Some(Arc::new(Formula::Not(self.clone())))),
        }
    }

    pub fn and(&self, other: &Self) -> Self {
        match (self.is_always(), other.is_always()) {
            (true, _) => other.clone(),
            (_, true) => self.clone(),
            _ => Self(Some(Arc::new(Formula::All(vec![self.clone(), other.clone()])))),
        }
    }

    /// Whether the two can never hold together.
    pub fn excludes(&self, other: &Self) -> bool {
        if self.is_always() && other.is_always() {
            return false;
        }
        !is_possible(vec![(self, true), (other, true)], Vec::new(), &mut { MAX_CASES })
    }

    /// Whether `other` holds whenever this does.
    pub fn implies(&self, other: &Self) -> bool {
        self.excludes(&other.negated())
    }

    pub(crate) fn is_small(&self) -> bool {
        self.facts() <= MAX_FACTS
    }

    fn facts(&self) -> usize {
        match self.0.as_deref() {
            None => 1,
            Some(Formula::Among(_, values)) => values.len().div_ceil(VALUES_PER_FACT),
            Some(Formula::Not(inner)) => inner.facts(),
            Some(Formula::All(parts)) => parts.iter().map(Self::facts).sum(),
        }
    }
}

/// Searches for facts that give each of `goals` its wanted truth and do not contradict.
fn is_possible<'a>(
    mut goals: Vec<(&'a Condition, bool)>,
    mut facts: Vec<Fact<'a>>,
    cases: &mut u32,
) -> bool {
    while let Some((goal, wanted)) = goals.pop() {
        match goal.0.as_deref() {
            None if wanted => {}
            None => return false,
            Some(Formula::Not(inner)) => goals.push((inner, !wanted)),
            Some(Formula::All(parts)) if wanted => goals.extend(parts.iter().map(|p| (p, true))),
            Some(Formula::All(parts)) => {
                *cases = cases.saturating_sub(1);
                return parts.iter().any(|part| {
                    let goals = [&goals[..], &[(part, false)]].concat();
                    *cases == 0 || is_possible(goals, facts.clone(), cases)
                });
            }
            Some(Formula::Among(subject, values)) => {
                let contradicts = |&(other, others, held): &Fact<'_>| {
                    other == subject
                        && match (held, wanted) {
                            (true, true) => !values.iter().any(|it| others.contains(it)),
                            (true, false) => others.iter().all(|it| values.contains(it)),
                            (false, true) => values.iter().all(|it| others.contains(it)),
                            (false, false) => false,
                        }
                };
                if facts.iter().any(contradicts) {
                    return false;
                }
                facts.push((subject, values, wanted));
            }
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn opposites_and_different_values_exclude_each_other() {
        let new = Condition::is("mode", "new".into());
        let old = Condition::is("mode", "existing".into());
        let flag = Condition::is("flag", true.into());
        assert!(new.excludes(&old) && !new.excludes(&flag) && !new.excludes(&Condition::ALWAYS));
        assert!(flag.excludes(&Condition::is("flag", false.into())));
        assert!(!new.negated().excludes(&old.negated()));
        let either = new.negated().and(&flag.negated()).negated();
        assert!(either.excludes(&old.and(&flag.negated())) && !either.excludes(&old));
        assert!(new.and(&flag).implies(&either) && !either.implies(&new));
    }

    #[test]
    fn a_value_is_in_a_list_or_not() {
        let listed = Condition::among("mode", vec!["new".into(), "old".into()]);
        let [new, other] = ["new", "other"].map(|value| Condition::is("mode", value.into()));
        assert!(new.implies(&listed) && !listed.implies(&new));
        assert!(listed.excludes(&other) && !listed.negated().excludes(&other));
    }
}
