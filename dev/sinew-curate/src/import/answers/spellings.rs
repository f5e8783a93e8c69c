//! The forms in which Azure shows the values that were written at one place.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;
use sinew_catalog::kinds::Spelling;
use sinew_cloud::answer::respelt;

use super::echoes::Echo;
use super::patterns::is_unpredictable;
use super::samples::Sample;

/// With a recording that shows it.
pub(super) fn spelling(echoes: &[Echo<'_>]) -> Option<(serde_json::Value, usize)> {
    let texts =
        Vec::from_iter(echoes.iter().filter_map(|it| Some((it, it.written.as_str()?, it.shown?))));
    let recording = texts.iter().find(|(it, _, shown)| it.written != *shown)?.0.sample.recording;
    for (name, form) in [("region", Spelling::Region), ("typed", Spelling::Typed)] {
        let explained =
            texts.iter().filter_map(|(it, _, shown)| Some((respelt(&form, it.written)?, *shown)));
        let explained = Vec::from_iter(explained);
        if !explained.is_empty() && explained.iter().all(|(own, shown)| own == *shown) {
            return Some((json!(name), recording));
        }
    }
    let (mut spellings, mut recases) = (BTreeMap::<_, BTreeSet<_>>::new(), false);
    for (echo, sent, shown) in texts {
        let shown =
            shown.as_str().filter(|it| it.eq_ignore_ascii_case(sent) && is_word(echo.sample, sent));
        spellings.entry(sent.to_lowercase()).or_default().extend(shown);
        recases |= shown.is_some_and(|it| it != sent);
    }
    // A provider that respells one word has its own spelling of each.
    let words = spellings.values().filter(|it| recases && it.len() == 1).flatten();
    let words = Vec::from_iter(words);
    (!words.is_empty()).then(|| (json!({ "words": words }), recording))
}

/// One of Azure's own terms, and nothing that a test has named.
pub(super) fn is_word(sample: &Sample, text: &str) -> bool {
    let lower = text.to_lowercase();
    text.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-., ".contains(&it))
        && !is_unpredictable(text)
        && sinew_catalog::regions::spelt_out(text).is_none()
        && !sample.names.iter().any(|name| lower.contains(name))
}
