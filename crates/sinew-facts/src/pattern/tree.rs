//! A parsed regular expression as the pack stores it, so that `check` parses none.

use regex_syntax::hir::{self, Hir, HirKind, Look};
use serde::{Deserialize, Serialize};

/// `\w` has hundreds of ranges, which would be most of the pack.
const MAX_RANGES_BEYOND_ASCII: usize = 16;

/// A search follows each part once for each round of the repetitions around it.
const MAX_WEIGHT: u32 = 100_000;

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Tree {
    Literal(String),
    /// Letters of ASCII, in either case.
    Word(String),
    Class(Class),
    Start,
    End,
    Sequence(Vec<Tree>),
    AnyOf(Vec<Tree>),
    Repeated {
        part: Box<Tree>,
        min: u32,
        max: Option<u32>,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Class {
    /// A bit for each character, lowest first.
    ascii: [u8; 16],
    beyond_ascii: Option<Vec<(char, char)>>,
}

impl Tree {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let parsed = regex_syntax::parse(text).map_err(|error| error.to_string())?;
        let tree = Self::of(&parsed).ok_or_else(|| {
            format!("`{text}` has an assertion other than the text's `^` and `$`")
        })?;
        if tree.weight() > MAX_WEIGHT {
            return Err(format!("`{text}`, written out, is over the limit of {MAX_WEIGHT} parts"));
        }
        Ok(tree)
    }

    /// Its parts, with each repetition written out as often as it must match, and twice more.
    fn weight(&self) -> u32 {
        match self {
            Self::Sequence(parts) | Self::AnyOf(parts) => {
                parts.iter().map(Self::weight).fold(1, u32::saturating_add)
            }
            Self::Repeated { part, min, .. } => part.weight().saturating_mul(min.saturating_add(2)),
            _ => 1,
        }
    }

    /// Whether it can match only from the start of the text.
    pub(super) fn is_anchored(&self) -> bool {
        match self {
            Self::Start => true,
            Self::Sequence(parts) => parts.first().is_some_and(Self::is_anchored),
            Self::AnyOf(ways) => ways.iter().all(Self::is_anchored),
            _ => false,
        }
    }

    fn of(parsed: &Hir) -> Option<Self> {
        let each = |parts: &[Hir]| parts.iter().map(Self::of).collect::<Option<_>>();
        Some(match parsed.kind() {
            HirKind::Empty => Self::Sequence(Vec::new()),
            HirKind::Literal(literal) => Self::Literal(String::from_utf8_lossy(&literal.0).into()),
            HirKind::Class(class) => Class::of(class).into(),
            HirKind::Look(Look::Start) => Self::Start,
            HirKind::Look(Look::End) => Self::End,
            HirKind::Look(_) => return None,
            HirKind::Capture(group) => Self::of(&group.sub)?,
            HirKind::Concat(parts) => Self::Sequence(joined(each(parts)?)),
            HirKind::Alternation(ways) => Self::AnyOf(each(ways)?),
            HirKind::Repetition(hir::Repetition { sub, min, max, .. }) => {
                Self::Repeated { part: Box::new(Self::of(sub)?), min: *min, max: *max }
            }
        })
    }
}

/// The parser makes a class of each letter that may have either case, which is slow to load.
impl From<Class> for Tree {
    fn from(class: Class) -> Self {
        let both = |letter: u8| 1 << letter | 1 << letter.to_ascii_uppercase();
        let letter = (b'a'..=b'z').find(|letter| u128::from_le_bytes(class.ascii) == both(*letter));
        letter.map_or(Self::Class(class), |letter| Self::Word(char::from(letter).into()))
    }
}

fn joined(mut parts: Vec<Tree>) -> Vec<Tree> {
    parts.dedup_by(|next, before| {
        let (Tree::Word(more), Tree::Word(word)) = (next, before) else { return false };
        word.push_str(more);
        true
    });
    parts
}

impl Class {
    fn of(class: &hir::Class) -> Self {
        let mut ranges: Vec<(char, char)> = match class {
            hir::Class::Unicode(class) => class.iter().map(|it| (it.start(), it.end())).collect(),
            hir::Class::Bytes(class) => {
                class.iter().map(|it| (it.start().into(), it.end().into())).collect()
            }
        };
        let members = ranges.iter().flat_map(|&(first, last)| first..=last.min('\x7f'));
        let ascii = members.fold(0u128, |bits, c| bits | 1 << u32::from(c)).to_le_bytes();
        ranges.retain(|(_, last)| !last.is_ascii());
        Self { ascii, beyond_ascii: (ranges.len() <= MAX_RANGES_BEYOND_ASCII).then_some(ranges) }
    }

    /// `None` if that was not kept.
    pub(super) fn contains(&self, c: char) -> Option<bool> {
        if c.is_ascii() {
            return Some(u128::from_le_bytes(self.ascii) >> u32::from(c) & 1 == 1);
        }
        Some(self.beyond_ascii.as_ref()?.iter().any(|&(first, last)| (first..=last).contains(&c)))
    }
}
