//! Regular expressions, tried on text that may have holes. No library does that.

mod tree;

use serde::{Deserialize, Serialize};
use sinew_arm::{Part, Text};
use smallvec::SmallVec;

use self::tree::Tree;
use crate::packed::Packed;
use crate::written::{read, written_as};

/// Longer text is not judged, since some patterns take the square of its length.
const MAX_BYTES: usize = 4096;

#[derive(Debug, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Pattern {
    text: String,
    tree: Packed<Tree>,
}

written_as!(Pattern, |written| Pattern::new(&read::<String>(written)?));

#[derive(Clone, Copy, PartialEq)]
enum Symbol {
    Char(char),
    OneOf(&'static str),
    AnyText,
}

/// Follows a pattern from some positions in the text to all those where it can end.
struct Search<'a> {
    symbols: &'a [Symbol],
    /// Whether one way of filling the holes is enough. Otherwise every way must match.
    is_hopeful: bool,
}

/// There is seldom more than one.
type Positions = SmallVec<[usize; 4]>;

impl Pattern {
    pub fn new(text: &str) -> Result<Self, String> {
        Ok(Self { text: text.to_owned(), tree: Tree::parse(text)?.into() })
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// `None` if that hangs on what fills the holes.
    pub fn is_found_in(&self, text: &str) -> Option<bool> {
        if text.len() > MAX_BYTES {
            return None;
        }
        let mut symbols = Vec::with_capacity(text.len());
        for part in Text::new(text).parts() {
            match (part, part.form()) {
                (Part::Known(known), _) => symbols.extend(known.chars().map(Symbol::Char)),
                (Part::Hole(_), Some(form)) => symbols.extend(form.alphabets().map(Symbol::OneOf)),
                (Part::Hole(_), None) => symbols.push(Symbol::AnyText),
            }
        }
        let finds = |is_hopeful| {
            let search = Search { symbols: &symbols, is_hopeful };
            let last_start = if !is_hopeful && self.tree.is_anchored() { 0 } else { symbols.len() };
            !search.follow(&self.tree, (0..=last_start).collect()).is_empty()
        };
        match finds(false) {
            // ASCII has no holes, and every class knows it.
            false if !text.is_ascii() && finds(true) => None,
            is_found => Some(is_found),
        }
    }
}

impl Symbol {
    /// Whether it is one character, which fits whatever it is.
    fn surely(self, fits: impl Fn(char) -> bool) -> bool {
        match self {
            Self::Char(c) => fits(c),
            Self::OneOf(all) => all.chars().all(fits),
            Self::AnyText => false,
        }
    }
}

impl Search<'_> {
    fn follow(&self, tree: &Tree, mut from: Positions) -> Positions {
        let is_nothing = |side: &[Symbol]| {
            side.iter().all(|symbol| self.is_hopeful && *symbol == Symbol::AnyText)
        };
        match tree {
            _ if from.is_empty() => from,
            Tree::Literal(literal) => self.spell(from, literal, |c| c),
            Tree::Word(word) => self.spell(from, word, |c| c.to_ascii_lowercase()),
            Tree::Class(class) => self.take(from, |c| class.contains(c).unwrap_or(self.is_hopeful)),
            Tree::Start => {
                from.retain(|at| is_nothing(&self.symbols[..*at]));
                from
            }
            Tree::End => {
                from.retain(|at| is_nothing(&self.symbols[*at..]));
                from
            }
            Tree::Sequence(parts) => parts.iter().fold(from, |from, part| self.follow(part, from)),
            Tree::AnyOf(ways) => {
                let mut ends = Positions::new();
                ways.iter()
                    .filter(|way| !self.fails_at_once(way, &from))
                    .for_each(|way| ends.extend(self.follow(way, Positions::from_slice(&from))));
                in_order(ends)
            }
            // Most patterns are runs of one class, which need no search.
            Tree::Repeated { part, min, max }
                if let (Tree::Class(class), &[start], false) =
                    (&**part, &*from, self.is_hopeful) =>
            {
                let rest =
                    self.symbols[start..].iter().take(max.map_or(usize::MAX, |it| it as usize));
                let run =
                    rest.take_while(|it| it.surely(|c| class.contains(c) == Some(true))).count();
                from.clear();
                from.extend(start + *min as usize..=start + run);
                from
            }
            Tree::Repeated { part, min, max } => {
                let mut newest = (0..*min).fold(from, |from, _| self.follow(part, from));
                let mut is_reached = vec![false; self.symbols.len() + 1];
                for _ in *min..=max.unwrap_or(u32::MAX) {
                    newest.retain(|at| !std::mem::replace(&mut is_reached[*at], true));
                    if newest.is_empty() {
                        break;
                    }
                    newest = self.follow(part, newest);
                }
                newest.clear();
                newest.extend((0..is_reached.len()).filter(|at| is_reached[*at]));
                newest
            }
        }
    }

    /// Spares following most words of a long list.
    fn fails_at_once(&self, tree: &Tree, from: &[usize]) -> bool {
        let (Tree::Word(text) | Tree::Literal(text), [start]) = (tree, from) else { return false };
        match (text.chars().next(), self.symbols.get(*start)) {
            (Some(wanted), Some(Symbol::Char(found))) => !wanted.eq_ignore_ascii_case(found),
            _ => false,
        }
    }

    /// Goes past a text, to which `spelt` converts the characters that fit.
    fn spell(
        &self,
        mut positions: Positions,
        text: &str,
        spelt: impl Fn(char) -> char,
    ) -> Positions {
        for wanted in text.chars() {
            positions = self.take(positions, |c| spelt(c) == wanted);
            if positions.is_empty() {
                break;
            }
        }
        positions
    }

    /// Goes past one character.
    fn take(&self, mut positions: Positions, fits: impl Fn(char) -> bool) -> Positions {
        positions.retain_mut(|at| {
            let goes_on = match self.symbols.get(*at) {
                Some(Symbol::OneOf(some)) if self.is_hopeful => some.chars().any(&fits),
                Some(Symbol::AnyText) => return self.is_hopeful,
                Some(symbol) => symbol.surely(&fits),
                None => false,
            };
            *at += 1;
            goes_on
        });
        if !self.is_hopeful {
            return positions;
        }
        // A hole may end anywhere, even where it starts.
        for index in 0..positions.len() {
            let at = positions[index];
            let holes = self.symbols[at..].iter().take_while(|it| **it == Symbol::AnyText);
            positions.extend(at + 1..=at + holes.count());
        }
        in_order(positions)
    }
}

fn in_order(mut positions: Positions) -> Positions {
    positions.sort_unstable();
    positions.dedup();
    positions
}

#[cfg(test)]
mod tests {
    use sinew_arm::{Form, Kind, Unknown};

    use super::*;

    /// `?` stands for any unknown text, and `#` for a `uniqueString()`.
    fn finds(pattern: &str, text: &str) -> Option<bool> {
        let hole = Unknown::new(Kind::String, "x", 0);
        let hash = hole.clone().in_form(Form::UniqueString);
        let text = text.replace('?', hole.hole()).replace('#', hash.hole());
        Pattern::new(pattern).unwrap().is_found_in(&text)
    }

    #[test]
    fn known_text_matches_as_it_would_anywhere() {
        assert_eq!(finds("^[a-z](-?[a-z0-9]){2,5}$", "a-b-c"), Some(true));
        assert_eq!(finds("^[a-z](-?[a-z0-9]){2,5}$", "a--bc"), Some(false));
        assert_eq!(finds("^[a-z]{2,3}$", "abcd"), Some(false));
        assert_eq!(finds("(?i)^(ab|c)+$", "cAB"), Some(true));
        assert_eq!(finds("--", "a--b"), Some(true));
        assert_eq!(finds("^a*$", ""), Some(true));
        assert_eq!(finds("^[a-c]{2,}c$", "abc"), Some(true));
        assert_eq!(finds("^[a-c]{3,}c$", "abc"), Some(false));
    }

    #[test]
    fn beyond_ascii_only_a_small_class_is_judged() {
        assert_eq!(finds("(?i)^[a-z]+$", "Zürich"), Some(false));
        assert_eq!(finds("^[^/]+$", "Zürich"), Some(true));
        assert_eq!(finds(r"^\w+$", "Zürich"), None);
        assert_eq!(finds(r"^\w+$", "Zü rich"), Some(false));
    }

    #[test]
    fn a_hole_excuses_only_what_it_could_make_good() {
        let storage = "^[a-z0-9]{3,24}$";
        assert_eq!(finds(storage, "st?"), None);
        assert_eq!(finds(storage, "?"), None);
        assert_eq!(finds(storage, "?-st"), Some(false));
        assert_eq!(finds("^[a-z].*[a-z]$", "?-?"), None);
        assert_eq!(finds("--", "?--?"), Some(true));
        assert_eq!(finds("--", "a-?-b"), None);
        assert_eq!(finds("^-", "?-a"), None);
    }

    #[test]
    fn a_unique_string_is_thirteen_lower_case_letters_or_digits() {
        let storage = "^[a-z0-9]{3,24}$";
        assert_eq!(finds(storage, "elevenchars#"), Some(true));
        assert_eq!(finds(storage, "twelve0chars#"), Some(false));
        assert_eq!(finds(storage, "twelve0chars#?"), Some(false));
        assert_eq!(finds("^[a-z]", "#"), None);
    }
}
