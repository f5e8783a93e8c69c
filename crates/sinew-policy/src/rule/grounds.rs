//! Putting into words why a rule matches.

use sinew_arm::Value;
use sinew_source::Pointer;

use super::Operator;
use super::field::Selected;

const MAX_WITNESSES: usize = 3;
const MAX_VALUE_CHARS: usize = 80;

pub(crate) struct Grounds {
    /// Why it is not known whether the rule matches, if it is not.
    pub doubt: Option<Doubt>,
    pub at: Pointer,
    pub reason: String,
    pub reads_region: bool,
}

/// Where several leave a rule undecided, the first of these speaks for them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Doubt {
    Unsupported,
    Unknown,
    Fails,
}

/// A test that bears on a rule's answer.
pub(super) struct Witness {
    pub doubt: Option<Doubt>,
    text: String,
    at: Option<Pointer>,
    reads_region: bool,
}

impl Witness {
    pub(super) fn of_test(
        name: &str,
        seen: &Selected,
        operator: Operator,
        operand: &Value,
        holds: Option<bool>,
    ) -> Self {
        let (value, operator, operand) = (shown(&seen.value), operator.name, shown(operand));
        let text = match holds {
            Some(true) => format!("`{name}` is {value}, which meets `{operator}: {operand}`"),
            Some(false) => format!("`{name}` is {value}, which fails `{operator}: {operand}`"),
            None => format!(
                "it is not known whether `{name}`, which is {value}, meets `{operator}: {operand}`"
            ),
        };
        let (doubt, at) = (holds.is_none().then_some(Doubt::Unknown), seen.at.clone());
        Self { doubt, text, at, reads_region: name.to_lowercase().contains("location") }
    }

    pub(super) fn of_count(name: &str, count: i64, is_filtered: bool, at: Option<Pointer>) -> Self {
        let members = if count == 1 { "member" } else { "members" };
        let filter = if is_filtered { " for which the rule's `where` holds" } else { "" };
        Self {
            doubt: None,
            text: format!("{name} has {count} {members}{filter}"),
            at,
            reads_region: false,
        }
    }

    pub(super) fn of_doubt(doubt: Doubt, text: String) -> Self {
        Self { doubt: Some(doubt), text, at: None, reads_region: false }
    }

    /// Whether it only picks the requests that the rule is about.
    fn is_a_filter(&self) -> bool {
        ["`type`", "`[field('type')]`", "`[requestContext()"]
            .iter()
            .any(|it| self.text.starts_with(it))
    }
}

impl Grounds {
    /// The last test is the likeliest cause, so it comes first. The type is named only where
    /// nothing else decides.
    pub(super) fn of(mut witnesses: Vec<Witness>) -> Self {
        let doubt = witnesses.iter().filter_map(|it| it.doubt).min();
        witnesses.retain(|it| it.doubt == doubt);
        if doubt.is_some() || witnesses.iter().all(Witness::is_a_filter) {
            witnesses.truncate(1);
        } else {
            witnesses.retain(|it| !it.is_a_filter());
        }
        witnesses.dedup_by(|one, other| one.text == other.text);
        let shown = || witnesses.iter().rev().take(MAX_WITNESSES);
        Self {
            doubt,
            at: shown().find_map(|it| it.at.clone()).unwrap_or_default(),
            reason: match witnesses.is_empty() {
                true => "a list that it tests has no members".to_owned(),
                false => Vec::from_iter(shown().map(|it| it.text.as_str())).join("; "),
            },
            reads_region: witnesses.iter().any(|it| it.reads_region),
        }
    }
}

fn shown(value: &Value) -> String {
    let text = if value.is_null() { "absent".to_owned() } else { value.to_string() };
    match text.char_indices().nth(MAX_VALUE_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
