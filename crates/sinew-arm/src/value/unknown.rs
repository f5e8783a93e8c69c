use std::borrow::Cow;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use ecow::{EcoString, eco_format};
use siphasher::sip::SipHasher13;

use super::{Condition, Kind, Text, Value};

// Unicode sets these noncharacters aside for a program's internal use.
pub(super) const OPEN: char = '\u{FDD0}';
pub(super) const IDENTITY: char = '\u{FDD1}';
pub(super) const CLOSE: char = '\u{FDD2}';

const MAX_LABEL_CHARS: usize = 48;

/// A value that is not known before deployment, but is the same wherever it recurs.
///
/// Its identity is a short piece of text, the *hole*, which can stand inside a string. So a
/// name or an id built from an unknown is still text: it can be joined, split at slashes,
/// lower-cased and used as a key.
#[derive(Clone, Debug)]
pub struct Unknown {
    kind: Kind,
    hole: EcoString,
    /// For a boolean that was computed from other unknowns, when it is true.
    meaning: Condition,
}

/// What is known of the text that a function gives, whatever its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    UniqueString,
    Guid,
}

impl Form {
    pub(crate) fn made_by(function: &str) -> Option<Self> {
        let forms = [("uniqueString", Self::UniqueString), ("guid", Self::Guid)];
        forms.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(function)).map(|(_, it)| it)
    }

    /// For each place in the text, the characters that can stand there.
    pub fn alphabets(self) -> impl Iterator<Item = &'static str> {
        let layout = match self {
            Self::UniqueString => "bbbbbbbbbbbbb",
            Self::Guid => "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx",
        };
        layout.chars().map(|place| match place {
            'b' => "abcdefghijklmnopqrstuvwxyz234567",
            'x' => "0123456789abcdef",
            _ => "-",
        })
    }

    /// It ends a hole's identity, and so is no hexadecimal digit.
    fn mark(self) -> char {
        match self {
            Self::UniqueString => 'u',
            Self::Guid => 'g',
        }
    }

    pub(super) fn of_mark(mark: char) -> Option<Self> {
        [Self::UniqueString, Self::Guid].into_iter().find(|form| form.mark() == mark)
    }
}

impl Unknown {
    /// `label` is what people read. Unknowns are equal when label and `identity` are.
    pub fn new(kind: Kind, label: &str, identity: impl Hash) -> Self {
        let mut hasher = SipHasher13::new();
        identity.hash(&mut hasher);
        let (label, hash) = (show_holes(label), hasher.finish());
        let label = label.chars().take(MAX_LABEL_CHARS).map(|c| if c == '/' { '.' } else { c });
        let digits =
            (0..16).rev().filter_map(|at| char::from_digit((hash >> (4 * at)) as u32 & 15, 16));
        let mut hole = String::with_capacity(2 * MAX_LABEL_CHARS);
        hole.extend([OPEN].into_iter().chain(label).chain([IDENTITY]).chain(digits).chain([CLOSE]));
        Self { kind, hole: hole.into(), meaning: Condition::ALWAYS }
    }

    /// The value of a parameter that has none, which is the same wherever it is made.
    pub fn parameter(name: &str) -> Self {
        Self::new(Kind::Any, name, "parameter")
    }

    /// The unknown that `text` consists of, if it is exactly one hole.
    pub(super) fn from_hole(text: &EcoString) -> Option<Self> {
        let inside = text.strip_prefix(OPEN)?.strip_suffix(CLOSE)?;
        (!inside.contains(CLOSE)).then(|| Self {
            kind: Kind::String,
            hole: text.clone(),
            meaning: Condition::ALWAYS,
        })
    }

    pub fn member(&self, key: &str) -> Self {
        let key = key.to_ascii_lowercase();
        Self::new(Kind::Any, &format!("{}.{key}", self.label()), (&self.hole, &key))
    }

    pub fn in_form(self, form: Form) -> Self {
        let hole = eco_format!("{}{}{CLOSE}", self.hole.trim_end_matches(CLOSE), form.mark());
        Self { hole, ..self }
    }

    pub fn with_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    /// What holds when this unknown is true.
    pub fn condition(&self) -> Condition {
        match self.meaning.is_always() {
            true => Condition::is(&self.hole, Value::Bool(true)),
            false => self.meaning.clone(),
        }
    }

    pub(super) fn meaning(self, meaning: Condition) -> Self {
        if meaning.is_small() { Self { meaning, ..self } } else { self }
    }

    pub(super) fn is_identical(&self, other: &Self) -> bool {
        self == other && self.kind == other.kind && self.meaning == other.meaning
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    pub fn hole(&self) -> &str {
        &self.hole
    }

    pub fn label(&self) -> &str {
        self.hole.trim_start_matches(OPEN).split(IDENTITY).next().unwrap_or_default()
    }
}

impl PartialEq for Unknown {
    fn eq(&self, other: &Self) -> bool {
        self.hole == other.hole
    }
}

/// As `str::to_lowercase`, which the marks of a hole would send down its slow path.
pub fn lower_case(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii() || matches!(c, OPEN | IDENTITY | CLOSE);
    match text.is_ascii() || text.chars().all(is_plain) {
        true => text.to_ascii_lowercase(),
        false => text.to_lowercase(),
    }
}

pub fn has_holes(text: &str) -> bool {
    Text::new(text).has_holes()
}

/// The known stretches of `text`, with one hole between each and the next.
pub fn known_parts(text: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    // A template's own text may hold a mark, which closes nothing before the first hole.
    let mut parts = text.split(OPEN);
    let start = parts.next();
    start.into_iter().chain(parts.map(|part| part.split_once(CLOSE).map_or(part, |(_, it)| it)))
}

/// Where the holes lie in `text`, each with its marks.
pub fn hole_ranges(text: &str) -> Vec<Range<usize>> {
    let pieces = text.match_indices(OPEN).map(|(start, _)| start).chain([text.len()]);
    let starts: Vec<usize> = pieces.collect();
    let hole = |pair: &[usize]| {
        let length = text[pair[0]..pair[1]].find(CLOSE)? + CLOSE.len_utf8();
        Some(pair[0]..pair[0] + length)
    };
    starts.windows(2).filter_map(hole).collect()
}

/// Whether the holes could be filled to make the texts equal, going by their two ends.
pub fn texts_may_agree(left: &str, right: &str) -> bool {
    if !has_holes(left) && !has_holes(right) {
        return left == right;
    }
    let fits = |one: &str, other: &str| {
        let (mut ones, mut others) = (known_parts(one), known_parts(other));
        let (start, other_start) = (ones.next().unwrap_or(""), others.next().unwrap_or(""));
        let (end, other_end) = (ones.next_back(), others.next_back());
        let other_is_whole = other_end.is_none();
        let (end, other_end) = (end.unwrap_or(start), other_end.unwrap_or(other_start));
        (other_start.starts_with(start) || !other_is_whole && start.starts_with(other_start))
            && (other_end.ends_with(end) || !other_is_whole && end.ends_with(other_end))
            && (!other_is_whole || ones.all(|middle| other.contains(middle)))
    };
    fits(left, right) && fits(right, left)
}

/// Converts each character outside the holes.
pub(crate) fn map_known(text: &str, convert: impl Fn(char) -> char) -> String {
    let mut in_hole = false;
    let converted = text.chars().map(|c| {
        in_hole = c == OPEN || in_hole && c != CLOSE;
        if in_hole { c } else { convert(c) }
    });
    converted.collect()
}

/// Text for people, with each hole shown as `<label>`.
pub fn show_holes(text: &str) -> Cow<'_, str> {
    if has_holes(text) { Text::new(text).to_string().into() } else { text.into() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Value;

    #[test]
    fn a_hole_keeps_its_identity_inside_text() {
        let name = Unknown::new(Kind::String, "name", 1);
        assert_eq!(Value::text(name.hole()), Value::Unknown(name.clone()));
        assert_ne!(name, Unknown::new(Kind::String, "name", 2));
        assert_eq!(show_holes(&format!("vnet-{}/app", name.hole())), "vnet-<name>/app");
    }

    #[test]
    fn a_stray_mark_before_the_first_hole_is_text() {
        let text = format!("a{CLOSE}é{}z", Unknown::new(Kind::String, "name", 1).hole());
        assert_eq!(Vec::from_iter(known_parts(&text)), [&format!("a{CLOSE}é"), "z"]);
    }
}
