//! What an update does to the settings that it leaves out.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;
use sinew_arm::{Object, Value};
use sinew_cloud::body::{self, surely_differ};

use super::patterns::is_unpredictable;
use super::{Drafts, Group, is_plain_key, joined};

#[derive(Default)]
struct Setting<'a> {
    /// What creations without it showed.
    defaults: Vec<&'a Value>,
    /// What writes stated and Azure then showed, each with its recording.
    chosen: Vec<(&'a Value, usize)>,
}

pub(super) fn add(drafts: &mut Drafts<'_>, group: &Group<'_>) {
    let writes = || {
        group
            .samples
            .iter()
            .filter(|it| !it.is_derived())
            .filter_map(|it| Some((*it, it.put.as_ref()?)))
    };
    let mut settings = BTreeMap::<String, Setting<'_>>::new();
    for (sample, put) in writes() {
        each_scalar("", &sample.shown, &mut |path, shown| match body::value(put, &path) {
            None if sample.is_first => settings.entry(path).or_default().defaults.push(shown),
            Some(sent) if !surely_differ(sent, shown) => {
                settings.entry(path).or_default().chosen.push((shown, sample.recording));
            }
            _ => {}
        });
    }
    let mut effects = BTreeMap::<&str, (Vec<&str>, usize)>::new();
    for (path, Setting { defaults, chosen }) in &settings {
        let is_default = |value: &Value| defaults.iter().any(|it| !surely_differ(it, value));
        let witness = chosen.iter().find(|(value, _)| !is_default(value));
        let Some((_, witness)) =
            witness.filter(|_| !defaults.is_empty() && drafts.known.can_write(&group.of, path))
        else {
            continue;
        };
        let (mut seen, mut recording) = (BTreeSet::new(), *witness);
        for (sample, _) in writes().filter(|(_, put)| body::value(put, path).is_none()) {
            let before = sample.earlier.as_ref().and_then(|it| body::value(it, path));
            if let (Some(before), Some(after)) =
                (before.filter(|it| !is_default(it)), body::value(&sample.shown, path))
            {
                seen.insert(if !surely_differ(before, after) {
                    "keeps"
                } else if is_default(after) {
                    "resets"
                } else {
                    "varies"
                });
                recording = sample.recording;
            }
        }
        let effect = match Vec::from_iter(seen)[..] {
            [] => "may-reset",
            [only @ ("keeps" | "resets")] => only,
            _ => continue,
        };
        effects.entry(effect).or_insert((Vec::new(), recording)).0.push(path);
    }
    for (effect, (paths, recording)) in effects {
        let evidence = group.evidence(recording, effect != "may-reset");
        group.draft(
            drafts,
            "unstated",
            effect,
            json!({ "paths": paths, "effect": effect, "evidence": evidence }),
        );
    }
}

fn each_scalar<'a>(at: &str, object: &'a Object, visit: &mut dyn FnMut(String, &'a Value)) {
    let is_setting = |key: &str| !at.is_empty() || ["properties", "sku"].contains(&key);
    for (key, value) in object.iter().filter(|(key, _)| is_plain_key(key) && is_setting(key)) {
        match value {
            Value::Object(inner) => each_scalar(&joined(at, key), inner, visit),
            Value::Array(_) | Value::Null => {}
            _ if value.as_str().is_some_and(is_unpredictable) => {}
            _ => visit(joined(at, key), value),
        }
    }
}
