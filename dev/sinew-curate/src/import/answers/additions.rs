//! What Azure shows where nothing was written.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde_json::{Map, json};
use sinew_arm::{Object, Value, path};
use sinew_catalog::collections::{self, Form};
use sinew_catalog::kinds::HeldByChild;
use sinew_cloud::body::surely_differ;

use super::echoes::term;
use super::patterns::Source;
use super::samples::{Sample, pairs};
use super::votes::{self, Ballot, Feature, Outcome, Verdict};
use super::{Drafts, Group, is_plain_key, joined};
use crate::schemas::Known;

/// They differ with each write.
const FLEETING: [&str; 2] = ["etag", "systemData"];
/// The model gives every resource these, and some providers have their own idea of them.
const OVERRIDDEN: [&str; 3] = ["name", "type", "properties.provisioningState"];

/// One object of an answer, beside the one that was written there.
#[derive(Clone)]
struct Instance<'a> {
    sample: &'a Sample,
    /// The written item of a list that it lies in.
    item: Option<&'a Value>,
    written: Option<&'a Object>,
    shown: &'a Object,
    features: Rc<BTreeSet<Feature>>,
}

/// What the values of one row have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Terms {
    each: String,
    when: String,
    overrides: bool,
    is_settled: bool,
}

#[derive(Default)]
struct Content {
    opens: Vec<String>,
    values: Map<String, serde_json::Value>,
    recording: usize,
}

struct Walk<'a> {
    group: &'a Group<'a>,
    known: &'a Known,
    rows: BTreeMap<Terms, Content>,
}

pub(super) fn add(drafts: &mut Drafts<'_>, group: &Group<'_>) {
    let instances =
        Vec::from_iter(group.samples.iter().filter(|it| !it.is_derived()).map(|&sample| {
            let mut features = BTreeSet::new();
            votes::features("", "", &sample.written, &mut features);
            let mut of_parent = BTreeSet::new();
            votes::features("parent:", "", &sample.parent, &mut of_parent);
            features
                .extend(of_parent.into_iter().filter(|it| !it.0.starts_with("parent:properties")));
            Instance {
                sample,
                item: None,
                written: Some(&sample.written),
                shown: &sample.shown,
                features: features.into(),
            }
        }));
    let mut walk = Walk { group, known: drafts.known, rows: BTreeMap::new() };
    walk.object("", "", &instances);
    for (number, (terms, Content { opens, values, recording })) in (1..).zip(walk.rows) {
        let when: Vec<serde_json::Value> = serde_json::from_str(&terms.when).unwrap_or_default();
        let keys = json!({
            "each": Some(terms.each).filter(|it| !it.is_empty()),
            "when": Some(when).filter(|it| !it.is_empty()),
            "overrides": terms.overrides.then_some(true),
            "opens": Some(opens).filter(|it| !it.is_empty()),
            "values": Some(values).filter(|it| !it.is_empty()),
            "evidence": group.evidence(recording, terms.is_settled),
        });
        let about = group
            .name
            .as_ref()
            .map_or(format!("{number:03}"), |name| format!("{name}/{number:03}"));
        group.draft(drafts, "shown", &about, keys);
    }
}

impl<'a> Walk<'a> {
    /// `at` leads from the item at `each` to the instances.
    fn object(&mut self, each: &str, at: &str, instances: &[Instance<'a>]) {
        let mut keys = BTreeMap::new();
        for key in instances.iter().flat_map(|it| it.shown.keys()) {
            keys.entry(key.to_lowercase()).or_insert(key.as_str());
        }
        for key in keys.into_values().filter(|key| is_plain_key(key) && !FLEETING.contains(key)) {
            let path = joined(at, key);
            let is_overridden = each.is_empty() && OVERRIDDEN.contains(&path.as_str());
            if is_overridden {
                self.overriding(&path, key, instances);
            } else {
                self.overruling(each, &path, key, instances);
            }
            self.gaps(each, &path, key, instances);
            let inner = instances.iter().filter_map(|it| {
                let written = it.written.and_then(|it| it.get(key)).filter(|it| !it.is_null());
                let written =
                    written.map(|it| it.as_object()).map_or(Some(None), |it| it.map(Some))?;
                Some(Instance { written, shown: it.shown.get(key)?.as_object()?, ..it.clone() })
            });
            if path != "tags" {
                self.object(each, &path, &Vec::from_iter(inner));
            }
            self.list(&joined(each, &path), key, instances);
        }
    }

    fn list(&mut self, path: &str, key: &str, instances: &[Instance<'a>]) {
        let mut lists = collections::of_parent(&self.group.of);
        if lists.any(|it| it.path.eq_ignore_ascii_case(path) && it.form != Form::Entries) {
            return;
        }
        let mut items = Vec::new();
        for instance in instances {
            let list = |of: Option<&'a Object>| {
                of.and_then(|it| it.get(key)?.as_array()).unwrap_or_default()
            };
            for (item, shown) in pairs(list(instance.written), list(Some(instance.shown))) {
                let (Some(written), Some(shown)) = (item.as_object(), shown.as_object()) else {
                    continue;
                };
                let own =
                    instance.features.iter().filter(|it| votes::CLASSES.contains(&it.0.as_str()));
                let mut features = own.cloned().collect();
                votes::features("item:", "", written, &mut features);
                let (sample, features) = (instance.sample, features.into());
                items.push(Instance {
                    sample,
                    item: Some(item),
                    written: Some(written),
                    shown,
                    features,
                });
            }
        }
        self.object(&format!("{path}[*]"), "", &items);
    }

    fn gaps(&mut self, each: &str, path: &str, key: &str, instances: &[Instance<'a>]) {
        let (known, of, whole) = (self.known, &self.group.of, joined(each, path));
        let is_listed = known.has_anywhere(of, &whole);
        let mut versions = BTreeMap::new();
        let mut ballots = Vec::new();
        for instance in instances
            .iter()
            .filter(|it| it.written.is_none_or(|it| it.get(key).is_none_or(Value::is_null)))
        {
            let ballot = instance.ballot(key);
            let version = instance.sample.version.as_str();
            // An API version that lacks the property says nothing about its default.
            let mut is_too_old = || {
                is_listed
                    && *versions
                        .entry(version)
                        .or_insert_with(|| known.lacks_at(of, version, &whole))
            };
            if ballot.outcomes != [Outcome::Absent] || !is_too_old() {
                ballots.push(ballot);
            }
        }
        // What no schema has may be a key that one test chose.
        for verdict in votes::decide(&ballots, if is_listed { 1 } else { 2 }) {
            self.note(each, path, verdict, false);
        }
    }

    fn overriding(&mut self, path: &str, key: &str, instances: &[Instance<'a>]) {
        let ballot = |instance: &Instance<'a>| {
            let (written, shown) =
                (instance.written?.get(key)?.as_str()?, instance.shown.get(key)?.as_str()?);
            let mut ballot = instance.ballot(key);
            if written == shown || (key == "type" && written.eq_ignore_ascii_case(shown)) {
                ballot.outcomes = vec![Outcome::Absent];
            }
            Some(Ballot { features: Rc::default(), ..ballot })
        };
        for verdict in votes::decide(&Vec::from_iter(instances.iter().filter_map(ballot)), 1) {
            if key != "provisioningState" || is_at_rest(&verdict) {
                self.note("", path, verdict, true);
            }
        }
    }

    /// Azure puts another term in the place of some that are written, as an app's kind decides
    /// whether it is `reserved`.
    fn overruling(&mut self, each: &str, path: &str, key: &str, instances: &[Instance<'a>]) {
        let held = sinew_catalog::of(&self.group.of).rows::<HeldByChild>();
        let is_held = held.iter().any(|row| path::after(path, &row.path).is_some());
        if is_held
            || key == "value"
            || !self.known.has_anywhere(&self.group.of, &joined(each, path))
        {
            return;
        }
        let mut by_term = BTreeMap::<_, Vec<_>>::new();
        // The answer to an update may still show what was there before.
        for instance in
            instances.iter().filter(|it| it.sample.is_first && it.sample.earlier.is_none())
        {
            let values = instance.written.and_then(|it| it.get(key)).zip(instance.shown.get(key));
            let Some((written, shown)) = values.filter(|(_, shown)| !shown.is_null()) else {
                continue;
            };
            let is_free =
                |term: &str| term.contains(' ') || term.parse().is_ok_and(|it: i64| it != 0);
            let Some(sent) = term(instance.sample, written).filter(|it| !is_free(it)) else {
                continue;
            };
            let mut ballot = instance.ballot(key);
            ballot
                .outcomes
                .retain(|it| matches!(it, Outcome::Value(it) if !it.json.contains("${")));
            if !surely_differ(written, shown) {
                ballot.outcomes = vec![Outcome::Absent];
            }
            by_term.entry(sent).or_default().push(ballot);
        }
        let field = if each.is_empty() { path.to_owned() } else { format!("item:{path}") };
        for (sent, ballots) in by_term {
            for mut verdict in votes::decide(&ballots, 2) {
                verdict.when.insert(0, json!({ "field": field, "is": sent }));
                self.note(each, path, verdict, true);
            }
        }
    }

    fn note(&mut self, each: &str, path: &str, verdict: Verdict, overrides: bool) {
        let Verdict { mut when, outcome, is_settled, recording } = verdict;
        when.splice(..0, self.group.name.iter().map(|name| json!({ "field": "name", "is": name })));
        let terms =
            Terms { each: each.to_owned(), when: json!(when).to_string(), overrides, is_settled };
        let row = self.rows.entry(terms).or_insert(Content { recording, ..Content::default() });
        match outcome {
            Outcome::Value(it) => drop(
                row.values
                    .insert(path.to_owned(), serde_json::from_str(&it.json).unwrap_or_default()),
            ),
            Outcome::Object | Outcome::Absent => row.opens.push(path.to_owned()),
        }
    }
}

/// A test may read a resource that is still busy, or has failed.
fn is_at_rest(verdict: &Verdict) -> bool {
    let states = ["\"succeeded\"", "\"ready\""];
    matches!(&verdict.outcome, Outcome::Value(it) if states.contains(&it.json.to_lowercase().as_str()))
}

impl Instance<'_> {
    fn ballot(&self, key: &str) -> Ballot {
        let outcomes = match self.shown.get(key) {
            None | Some(Value::Null) => vec![Outcome::Absent],
            Some(Value::Object(members)) if !members.is_empty() => vec![Outcome::Object],
            Some(value) => {
                let source = Source { sample: self.sample, item: self.item };
                source.patterns(key, value).into_iter().map(Outcome::Value).collect()
            }
        };
        Ballot { recording: self.sample.recording, outcomes, features: Rc::clone(&self.features) }
    }
}
