//! The forms in which Azure shows the values that were written at one place.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, json};
use sinew_arm::Value;
use sinew_catalog::condition;
use sinew_catalog::kinds::Spelling;
use sinew_cloud::answer::respelt;
use sinew_cloud::body::surely_differ;

use super::echoes::Echo;
use super::patterns::is_unpredictable;
use super::samples::Sample;

/// With a recording that shows it.
pub(super) fn spelling(echoes: &[Echo<'_>]) -> Option<(serde_json::Value, usize)> {
    let texts = Vec::from_iter(echoes.iter().filter_map(|it| {
        Some((it, condition::spelling(it.written).filter(|_| !it.written.is_secret())?, it.shown?))
    }));
    let is_other = |written: &Value, shown: &Value| {
        written != shown && (written.as_str().is_some() || surely_differ(written, shown))
    };
    let recording =
        texts.iter().find(|(it, _, shown)| is_other(it.written, shown))?.0.sample.recording;
    for (name, form) in [("region", Spelling::Region), ("typed", Spelling::Typed)] {
        let explained =
            texts.iter().filter_map(|(it, _, shown)| Some((respelt(&form, it.written)?, *shown)));
        let explained = Vec::from_iter(explained);
        if !explained.is_empty()
            && explained.iter().all(|(own, shown)| own == *shown)
            && texts
                .iter()
                .any(|(it, _, shown)| it.written.as_str().is_some() && it.written != *shown)
        {
            return Some((json!(name), recording));
        }
    }
    let mut seen = BTreeMap::<String, (BTreeSet<String>, BTreeSet<usize>)>::new();
    let mut differs = BTreeSet::new();
    for (echo, text, shown) in texts.iter().filter(|(it, text, _)| is_word(it.sample, text)) {
        let (answers, recordings) = seen.entry(text.to_lowercase()).or_default();
        answers.insert(shown.to_string());
        recordings.insert(echo.sample.recording);
        differs.extend(is_other(echo.written, shown).then(|| text.to_lowercase()));
    }
    let mut values = Map::new();
    let mut recases = false;
    for (sent, (answers, recordings)) in &seen {
        let Some(shown) = answers.first().filter(|_| answers.len() == 1) else { continue };
        let shown: serde_json::Value = serde_json::from_str(shown).ok()?;
        let is_recased = shown.as_str().is_some_and(|it| it.eq_ignore_ascii_case(sent));
        // In one recording alone, a policy or a later change may have replaced it.
        let is_term = shown.as_str().map_or(shown.is_boolean() || shown.is_number(), |it| is_word(echoes[0].sample, it));
        let is_blank = sent.is_empty() || sent == "0";
        let is_replaced = recordings.len() > 1 && !is_blank && is_term && differs.contains(sent);
        recases |= is_recased && differs.contains(sent);
        if is_recased || is_replaced {
            values.insert(sent.clone(), shown);
        }
    }
    // A provider that respells one word has its own spelling of each.
    values.retain(|sent, _| recases || differs.contains(sent));
    (!values.is_empty()).then(|| (json!({ "values": values }), recording))
}

/// One of Azure's own terms, and nothing that a test has named.
pub(super) fn is_word(sample: &Sample, text: &str) -> bool {
    let lower = text.to_lowercase();
    text.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-., ".contains(&it))
        && !is_unpredictable(text)
        && sinew_catalog::regions::spelt_out(text).is_none()
        && !sample.names.iter().any(|name| lower.contains(name))
}
