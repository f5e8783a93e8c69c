//! What becomes of the values that a write states: some are respelt, and some are never shown.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;
use sinew_arm::{Value, path};
use sinew_catalog::kinds::HeldByChild;
use sinew_catalog::{collections, condition};
use sinew_cloud::body::surely_differ;

use super::samples::{Sample, pairs};
use super::spellings::{is_word, spelling};
use super::{Drafts, Group, is_plain_key, joined};

/// They name the resource, or are the model's own work.
const NOT_STATED: [&str; 6] =
    ["id", "name", "type", "etag", "tags", "properties.provisioningState"];

pub(super) struct Echo<'a> {
    pub sample: &'a Sample,
    pub written: &'a Value,
    pub shown: Option<&'a Value>,
}

/// By the path in lower case, with its first spelling.
type Echoes<'a> = BTreeMap<String, (String, Vec<Echo<'a>>)>;

pub(super) fn add(drafts: &mut Drafts<'_>, group: &Group<'_>) {
    let mut all = Echoes::new();
    for sample in &group.samples {
        for (key, written) in sample.written.iter().filter(|(key, _)| is_plain_key(key)) {
            collect(sample, key, written, sample.shown.get(key), &mut all);
        }
    }
    let (mut lists, mut witness) = (BTreeMap::<_, Vec<_>>::new(), None);
    for (path, echoes) in all.values() {
        if let Some((to, recording)) = spelling(echoes) {
            let keys =
                json!({ "path": path, "to": to, "evidence": group.evidence(recording, true) });
            group.draft(drafts, "respelt", path, keys);
        }
        // A read that follows another write proves nothing.
        let answers = Vec::from_iter(echoes.iter().filter(|it| it.sample.put.is_some()));
        for (list, entry) in
            left_out(path, &answers, echoes).into_iter().chain(overruled(path, &answers))
        {
            lists.entry(list).or_default().push(entry);
            witness = witness.or(answers.first().map(|it| it.sample.recording));
        }
    }
    if let Some(recording) = witness {
        let mut keys = json!(lists);
        keys["evidence"] = group.evidence(recording, true);
        group.draft(drafts, "unechoed", "", keys);
    }
}

/// The key of a row's list, and what to add to it.
type Entry = (&'static str, serde_json::Value);

fn left_out(path: &str, answers: &[&Echo<'_>], all: &[Echo<'_>]) -> Vec<Entry> {
    let is_left_out = |it: &&&Echo<'_>| {
        is_telling(it.written)
            && it.shown.is_none_or(|it| !is_telling(it) && it.as_bool().is_none())
    };
    let mut sent = BTreeMap::<_, BTreeSet<_>>::new();
    for echo in answers.iter().filter(is_left_out) {
        sent.entry(term(echo.sample, echo.written)).or_default().insert(echo.sample.recording);
    }
    let shown = all.iter().filter(|it| it.shown.is_some_and(is_telling));
    let echoed = BTreeSet::from_iter(shown.map(|it| term(it.sample, it.written)));
    // A single term may be the default, which alone is left out.
    if (sent.len() > 1 || sent.contains_key(&None)) && echoed.is_empty() {
        return vec![("paths", json!(path))];
    }
    // Some defaults are shown only beside other settings.
    sent.retain(|value, recordings| !echoed.contains(value) || recordings.len() > 1);
    sent.keys().flatten().map(|value| ("values", json!([path, value]))).collect()
}

fn overruled(path: &str, answers: &[&Echo<'_>]) -> Option<Entry> {
    let is_blank = |value: &Value| {
        *value == Value::Int(0)
            || value.as_str() == Some("")
            || value.as_array().is_some_and(<[_]>::is_empty)
    };
    let (blank, stated): (Vec<_>, Vec<_>) =
        answers.iter().copied().partition(|it| is_blank(it.written));
    let is_stamped = |it: &&Echo<'_>| {
        let time = |value: &Value| value.as_str()?.parse::<jiff::Timestamp>().ok();
        let times = time(it.written).zip(it.shown.and_then(time));
        times
            .is_some_and(|(sent, shown)| sent < shown && shown.duration_since(sent).as_hours() == 0)
    };
    // The parent's answer has only a rough copy of what a child holds.
    let held = sinew_catalog::of(answers.first()?.sample.id.resource_type()).rows::<HeldByChild>();
    let is_rough = held.iter().any(|row| path::after(path, &row.path).is_some())
        && answers.iter().any(|it| it.shown.is_none_or(|shown| surely_differ(it.written, shown)));
    let filled = blank.iter().filter(|it| it.shown.is_some_and(|it| !is_blank(it))).count();
    if is_rough || !stated.is_empty() && stated.iter().all(is_stamped) {
        Some(("replaced", json!(path)))
    } else {
        (filled > 0 && 10 * filled >= 9 * blank.len()).then(|| ("blanks", json!(path)))
    }
}

/// Tags that the answer to a creation has, and the creation had not, in several recordings.
pub(super) fn add_tags(drafts: &mut Drafts<'_>, group: &Group<'_>) {
    let mut added = BTreeMap::<_, BTreeSet<_>>::new();
    for (sample, put) in
        group.samples.iter().filter_map(|it| Some((it, it.put.as_ref().filter(|_| it.is_first)?)))
    {
        let names = sample
            .shown
            .get("tags")
            .and_then(Value::as_object)
            .into_iter()
            .flat_map(|it| it.keys());
        for name in names.filter(|name| {
            put.get("tags").and_then(|it| it.get(name)).is_none() && !name.contains('/')
        }) {
            added.entry(name.to_lowercase()).or_default().insert(sample.recording);
        }
    }
    let is_ever_sent = |name: &str| {
        let mut creations =
            group.samples.iter().filter(|it| it.is_first).filter_map(|it| it.put.as_ref());
        creations.any(|put| put.get("tags").and_then(|it| it.get(name)).is_some())
    };
    added.retain(|name, recordings| recordings.len() > 1 && !is_ever_sent(name));
    if let Some(recording) = added.values().flatten().next() {
        let keys = json!({ "tags": Vec::from_iter(added.keys()), "evidence": group.evidence(*recording, false) });
        drafts.insert("unechoed", &group.of, "tags", keys);
    }
}

/// A flag, a number or one of Azure's own words, in lower case.
pub(super) fn term(sample: &Sample, value: &Value) -> Option<String> {
    let text = condition::spelling(value).filter(|_| !value.is_secret())?;
    is_word(sample, &text).then(|| text.to_lowercase())
}

fn is_telling(value: &Value) -> bool {
    match value.reveal() {
        Value::Object(members) => members.values().any(is_telling),
        Value::Array(items) => items.iter().any(is_telling),
        value => !value.is_null() && *value != Value::Bool(false) && value.as_str() != Some(""),
    }
}

fn collect<'a>(
    sample: &'a Sample,
    at: &str,
    written: &'a Value,
    shown: Option<&'a Value>,
    all: &mut Echoes<'a>,
) {
    let shown = shown.filter(|it| !it.is_null());
    let mut lists = collections::of_parent(sample.id.resource_type());
    if NOT_STATED.contains(&at) || lists.any(|it| it.path.eq_ignore_ascii_case(at)) {
        return;
    }
    match written {
        Value::Null => {}
        Value::Object(members) => {
            for (key, member) in members.iter().filter(|(key, _)| is_plain_key(key)) {
                collect(sample, &joined(at, key), member, shown.and_then(|it| it.get(key)), all);
            }
        }
        Value::Array(items) if items.iter().any(|it| it.as_object().is_some()) => {
            let at = format!("{at}[*]");
            match shown.and_then(Value::as_array) {
                Some(shown) => pairs(items, shown)
                    .into_iter()
                    .for_each(|(item, shown)| collect(sample, &at, item, Some(shown), all)),
                None => items.iter().for_each(|item| collect(sample, &at, item, None, all)),
            }
        }
        _ => {
            let (_, echoes) = all.entry(at.to_lowercase()).or_insert((at.to_owned(), Vec::new()));
            echoes.push(Echo { sample, written, shown });
        }
    }
}
