//! What becomes of the values that a write states: some are respelt, and some are never shown.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, json};
use sinew_arm::{Object, Value};
use sinew_catalog::collections::{self, Form};
use sinew_catalog::kinds::Spelling;
use sinew_cloud::answer::respelt;

use super::patterns::is_unpredictable;
use super::samples::{Sample, pairs};
use super::{Drafts, Group, is_plain_key, joined};

/// They name the resource, or are the model's own work.
const NOT_STATED: [&str; 6] =
    ["id", "name", "type", "etag", "tags", "properties.provisioningState"];

struct Echo<'a> {
    sample: &'a Sample,
    written: &'a Value,
    shown: Option<&'a Value>,
}

/// By the path in lower case, with its first spelling.
type Echoes<'a> = BTreeMap<String, (String, Vec<Echo<'a>>)>;

pub(super) fn add(drafts: &mut Drafts<'_>, group: &Group<'_>) {
    let mut all = Echoes::new();
    for sample in &group.samples {
        collect(sample, "", &sample.written, &sample.shown, &mut all);
    }
    let (mut unechoed, mut witness) = (Vec::new(), None);
    for (path, echoes) in all.values() {
        if let Some((to, recording)) = spelling(echoes) {
            let keys =
                json!({ "path": path, "to": to, "evidence": group.evidence(recording, true) });
            group.draft(drafts, "respelt", path, keys);
        }
        // A read that follows another write, or leaves out what is empty, proves nothing.
        let telling = Vec::from_iter(
            echoes.iter().filter(|it| it.sample.put.is_some() && is_telling(it.written)),
        );
        if !telling.is_empty()
            && 2 * telling.iter().filter(|it| it.shown.is_none()).count() >= telling.len()
        {
            unechoed.push(path);
            witness = witness
                .or(telling.iter().find(|it| it.shown.is_none()).map(|it| it.sample.recording));
        }
    }
    if let Some(recording) = witness {
        group.draft(
            drafts,
            "unechoed",
            "",
            json!({ "paths": unechoed, "evidence": group.evidence(recording, true) }),
        );
    }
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
    written: &'a Object,
    shown: &'a Object,
    all: &mut Echoes<'a>,
) {
    for (key, written) in written.iter().filter(|(key, it)| is_plain_key(key) && !it.is_null()) {
        let (path, shown) = (joined(at, key), shown.get(key).filter(|it| !it.is_null()));
        let mut lists = collections::of_parent(sample.id.resource_type());
        if NOT_STATED.contains(&path.as_str())
            || lists.any(|it| it.path.eq_ignore_ascii_case(&path) && it.form != Form::Entries)
        {
            continue;
        }
        let mut note = |path: &str, written, shown| {
            let (_, echoes) =
                all.entry(path.to_lowercase()).or_insert((path.to_owned(), Vec::new()));
            echoes.push(Echo { sample, written, shown });
        };
        if path != "properties" {
            note(&path, written, shown);
        }
        match (written, shown) {
            (Value::Object(written), Some(Value::Object(shown))) => {
                collect(sample, &path, written, shown, all)
            }
            (Value::Array(written), Some(Value::Array(shown))) => {
                for pair in pairs(written, shown) {
                    if let (Value::Object(written), Value::Object(shown)) = pair {
                        collect(sample, &format!("{path}[*]"), written, shown, all);
                    }
                }
            }
            _ => {}
        }
    }
}

/// With a recording that shows it.
fn spelling(echoes: &[Echo<'_>]) -> Option<(serde_json::Value, usize)> {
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
    let mut seen = BTreeMap::<String, (BTreeSet<String>, BTreeSet<usize>)>::new();
    let mut differs = BTreeSet::new();
    for (echo, text, shown) in texts.iter().filter(|(it, text, _)| is_word(it.sample, text)) {
        let (answers, recordings) = seen.entry(text.to_lowercase()).or_default();
        answers.insert(shown.to_string());
        recordings.insert(echo.sample.recording);
        differs.extend((echo.written != *shown).then(|| text.to_lowercase()));
    }
    let mut values = Map::new();
    let mut recases = false;
    for (sent, (answers, recordings)) in &seen {
        let Some(shown) = answers.first().filter(|_| answers.len() == 1) else { continue };
        let shown: serde_json::Value = serde_json::from_str(shown).ok()?;
        let is_recased = shown.as_str().is_some_and(|it| it.eq_ignore_ascii_case(sent));
        // An empty value, or one that is always replaced by the same other, may be chance.
        let is_replaced = recordings.len() > 1
            && !sent.is_empty()
            && shown.as_str().is_some_and(|it| is_word(echoes[0].sample, it));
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
fn is_word(sample: &Sample, text: &str) -> bool {
    let lower = text.to_lowercase();
    text.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-., ".contains(&it))
        && !is_unpredictable(text)
        && sinew_catalog::regions::spelt_out(text).is_none()
        && !sample.names.iter().any(|name| lower.contains(name))
}
