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

/// From the one that says least to the one that says most about the request.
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

    fn is_of_type(&self) -> bool {
        self.at.as_ref().is_some_and(|at| at.as_str() == "/type")
    }
}

impl Grounds {
    /// The type is named only where nothing else decides, and the last test is the likeliest cause.
    pub(super) fn of(mut witnesses: Vec<Witness>) -> Self {
        let doubt = witnesses.iter().filter_map(|it| it.doubt).min();
        let only_types = witnesses.iter().all(Witness::is_of_type);
        witnesses.retain(|it| it.doubt == doubt && (only_types || !it.is_of_type()));
        witnesses.dedup_by(|one, other| one.text == other.text);
        let reads_region = witnesses.iter().any(|it| it.reads_region);
        let kept = if doubt.is_some() { 1 } else { MAX_WITNESSES };
        let shown =
            &witnesses[if doubt.is_some() { 0 } else { witnesses.len().saturating_sub(kept) }..];
        let shown = Vec::from_iter(shown.iter().take(kept));
        Self {
            doubt,
            at: shown.iter().rev().find_map(|it| it.at.clone()).unwrap_or_default(),
            reason: match shown.is_empty() {
                true => "a list that it tests has no members".to_owned(),
                false => Vec::from_iter(shown.iter().map(|it| it.text.as_str())).join("; "),
            },
            reads_region,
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
