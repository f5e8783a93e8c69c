//! "Did you mean".

use ecow::EcoString;
use sinew_source::spelling::typos;

/// Longer words are not compared, since the cost is the product of the lengths.
const MAX_WORD_BYTES: usize = 128;
/// Only this many candidates are compared, so that many errors on a huge object stay cheap.
const MAX_CANDIDATES: usize = 512;

/// The candidate that `word` is most likely a slip for: about a third of it may differ.
pub(crate) fn nearest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    within(word.len().saturating_sub(1) * 2 / 5, word, candidates)
}

/// Like [`nearest`], for a string value, whose quotes count towards its length.
pub(crate) fn nearest_value<'a>(
    text: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    within((text.len() + 2) * 2 / 5, text, candidates)
}

fn within<'a>(
    limit: usize,
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    if word.len() > MAX_WORD_BYTES {
        return None;
    }
    let word = word.to_lowercase();
    (candidates.into_iter().take(MAX_CANDIDATES))
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= limit)
        .map(|candidate| (strsim::levenshtein(&word, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= limit)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// The candidate that an undeclared name is most likely a slip for.
pub(crate) fn nearest_name<'a>(
    written: &str,
    candidates: impl Iterator<Item = &'a EcoString>,
) -> Option<&'a EcoString> {
    let scored = candidates.map(|it| (typos(written, it), it));
    scored.min().filter(|(typos, _)| *typos <= written.len() / 4).map(|(_, closest)| closest)
}
