//! The operators of a condition, on values that may be unknown. `None` is unknown.

use std::borrow::Cow;
use std::cmp::Ordering;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use sinew_arm::{Kind, Text, Unknown, Value, has_holes, known_parts, texts_may_agree};
use sinew_catalog::condition::{all, any, number, spelling};
use wildmatch::WildMatchPattern;

#[derive(Clone, Copy)]
pub(super) struct Operator {
    pub name: &'static str,
    comparison: Comparison,
    is_negated: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Comparison {
    Equals,
    Like,
    Match,
    MatchInsensitively,
    Contains,
    In,
    ContainsKey,
    Exists,
    /// The orders that pass.
    Order(Ordering, Ordering),
}

/// Each with its negation, if it has one.
const OPERATORS: [(&str, &str, Comparison); 12] = [
    ("equals", "notEquals", Comparison::Equals),
    ("like", "notLike", Comparison::Like),
    ("match", "notMatch", Comparison::Match),
    ("matchInsensitively", "notMatchInsensitively", Comparison::MatchInsensitively),
    ("contains", "notContains", Comparison::Contains),
    ("in", "notIn", Comparison::In),
    ("containsKey", "notContainsKey", Comparison::ContainsKey),
    ("exists", "", Comparison::Exists),
    ("less", "", Comparison::Order(Ordering::Less, Ordering::Less)),
    ("lessOrEquals", "", Comparison::Order(Ordering::Less, Ordering::Equal)),
    ("greater", "", Comparison::Order(Ordering::Greater, Ordering::Greater)),
    ("greaterOrEquals", "", Comparison::Order(Ordering::Greater, Ordering::Equal)),
];

impl Operator {
    fn all() -> impl Iterator<Item = Self> {
        let both = OPERATORS.into_iter().flat_map(|(name, negation, comparison)| {
            [(name, false), (negation, true)].map(|(name, is_negated)| Self {
                name,
                comparison,
                is_negated,
            })
        });
        both.filter(|it| !it.name.is_empty())
    }

    pub(super) fn names<'a>() -> impl Iterator<Item = &'a str> {
        Self::all().map(|it| it.name)
    }

    pub(super) fn named(name: &str) -> Option<Self> {
        Self::all().find(|it| it.name.eq_ignore_ascii_case(name))
    }

    pub(super) fn takes_list(self) -> bool {
        self.comparison == Comparison::In
    }

    /// Whether it passes for all numbers between two for which it passes, and so for failing.
    pub(super) fn is_order(self) -> bool {
        matches!(self.comparison, Comparison::Order(..))
    }

    /// What is absent is null.
    pub(super) fn holds(self, value: &Value, operand: &Value) -> Option<bool> {
        let (value, operand) = (value.reveal(), operand.reveal());
        let holds = match self.comparison {
            Comparison::Exists => exists(value)? == are_equal(operand, &true.into())?,
            Comparison::Equals => are_equal(value, operand)?,
            Comparison::In => any(operand.as_array()?.iter().map(|it| are_equal(value, it)))?,
            _ if value.is_null() => false,
            Comparison::Like => is_like(&text(value)?, &text(operand)?)?,
            Comparison::Match => matches(&text(value)?, operand.as_str()?)?,
            Comparison::MatchInsensitively => {
                matches(&text(value)?.to_lowercase(), &operand.as_str()?.to_lowercase())?
            }
            Comparison::Contains => contains(value, operand.as_str()?)?,
            Comparison::ContainsKey => has_key(value, operand.as_str()?)?,
            Comparison::Order(one, other) => [one, other].contains(&order(value, operand)?),
        };
        Some(holds != self.is_negated)
    }
}

fn exists(value: &Value) -> Option<bool> {
    match value {
        Value::Unknown(unknown) if unknown.kind() == Kind::Any => None,
        _ => Some(!value.is_null()),
    }
}

/// A number or a boolean is compared as it is spelt, and text has a hole for what is unknown.
fn text(value: &Value) -> Option<Cow<'_, str>> {
    exists(value)?;
    value.as_text().map(Cow::from).or_else(|| spelling(value))
}

pub(crate) fn are_equal(one: &Value, other: &Value) -> Option<bool> {
    match (one.reveal(), other.reveal()) {
        (Value::Null, value) | (value, Value::Null) => exists(value).map(|exists| !exists),
        (Value::String(one), Value::String(other)) if one.is_ascii() => {
            Some(one.eq_ignore_ascii_case(other))
        }
        (Value::Array(one), Value::Array(other)) => {
            let items = one.iter().zip(other).map(|(one, other)| are_equal(one, other));
            all([Some(one.len() == other.len())].into_iter().chain(items))
        }
        (Value::Object(one), Value::Object(other)) if !one.is_vague() && !other.is_vague() => {
            let [own, others] =
                [one, other].map(|it| move |key| it.get(key).unwrap_or(&Value::Null));
            all(one.keys().chain(other.keys()).map(|key| are_equal(own(key), others(key))))
        }
        (one, other) => match text(one).zip(text(other)) {
            Some((one, other)) if one.to_lowercase() == other.to_lowercase() => Some(true),
            Some((one, other)) => {
                let may_be = has_holes(&one) || has_holes(&other);
                (!may_be || !Text::new(&one).may_name_the_same(Text::new(&other))).then_some(false)
            }
            None => (one.is_known() && other.is_known()).then_some(false),
        },
    }
}

fn is_like(text: &str, pattern: &str) -> Option<bool> {
    let (text, pattern) = (text.to_lowercase(), pattern.to_lowercase());
    // Only a `*` can stand for a hole, whatever its label is.
    let blank = |text: &str| Vec::from_iter(known_parts(text)).join("\u{FFFF}");
    let fits = |text: &str| WildMatchPattern::<'*', '\0'>::new(&pattern).matches(text);
    match (has_holes(&text), has_holes(&pattern)) {
        (false, false) => Some(fits(&text)),
        (_, false) if fits(&blank(&text)) => Some(true),
        _ => {
            let any_text = Unknown::new(Kind::String, "", ());
            (!texts_may_agree(&text, &pattern.replace('*', any_text.hole()))).then_some(false)
        }
    }
}

fn matches(text: &str, pattern: &str) -> Option<bool> {
    let fits = |(own, wanted): (char, char)| match wanted {
        '#' => own.is_ascii_digit(),
        '?' => own.is_alphabetic(),
        '.' => true,
        _ => own == wanted,
    };
    let start = known_parts(text).next().unwrap_or_default();
    let (length, is_exact) = Text::new(text).least_length();
    let can_fit =
        length == pattern.chars().count() || !is_exact && length < pattern.chars().count();
    match can_fit && start.chars().zip(pattern.chars()).all(fits) {
        true => (!has_holes(text)).then_some(true),
        false => Some(false),
    }
}

fn contains(value: &Value, part: &str) -> Option<bool> {
    let part = part.to_lowercase();
    // The documentation speaks only of text, so a list can at most be said to lack it.
    let Some(text) = text(value) else {
        let lacks_it =
            value.is_known() && !value.reveal_all().to_string().to_lowercase().contains(&part);
        return lacks_it.then_some(false);
    };
    let has_it = known_parts(&text).any(|known| known.to_lowercase().contains(&part));
    (has_it || !has_holes(&text)).then_some(has_it)
}

fn has_key(value: &Value, key: &str) -> Option<bool> {
    match value {
        Value::Object(object) if object.contains(key) => Some(true),
        Value::Object(object) => (!object.is_vague()).then_some(false),
        _ => value.is_known().then_some(false),
    }
}

fn order(value: &Value, operand: &Value) -> Option<Ordering> {
    match value.as_str().zip(operand.as_str()) {
        Some((one, other)) => Some(match moment(one).zip(moment(other)) {
            Some((one, other)) => one.cmp(&other),
            None => one.to_lowercase().cmp(&other.to_lowercase()),
        }),
        None => number(value)?.partial_cmp(&number(operand)?),
    }
}

/// A time without a zone is universal. A date alone is text, as an API version is.
pub(crate) fn moment(text: &str) -> Option<Timestamp> {
    let universal = || TimeZone::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok();
    text.contains('T').then(|| text.parse().ok().or_else(universal))?
}
