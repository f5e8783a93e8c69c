//! Decides what Azure shows at one place, and what that depends on.
//!
//! Each recording has one vote, however often it reads the resource.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde_json::json;
use sinew_arm::{Object, Value};

use super::patterns::{Pattern, Rank, is_unpredictable};
use super::{is_plain_key, joined};

/// What a default is most likely to depend on.
pub(super) const CLASSES: [&str; 6] =
    ["kind", "sku.name", "sku.tier", "properties.sku.name", "parent:sku.name", "parent:kind"];
/// How many more recordings a condition must explain, on one of those and on anything else.
const MIN_GAINS: [f64; 2] = [0.9, 1.9];
/// Among those that a condition picks out, this share must agree.
const MIN_PURITY: f64 = 0.85;
const MAX_CONDITIONS: usize = 6;
const MAX_FEATURE_DEPTH: usize = 4;
const MIN_SETTLING_RECORDINGS: usize = 3;
/// A host is named otherwise only on request, as a storage account is in a DNS zone of its own.
const MIN_HOST_SHARE: f64 = 0.9;
/// Sums of shares are not exact.
const SLACK: f64 = 1e-6;

/// A field, and the value that it has; none for one that is merely there.
pub(super) type Feature = (String, Option<String>);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Outcome {
    Value(Pattern),
    /// One with members, which are decided in their turn.
    Object,
    Absent,
}

pub(super) struct Ballot {
    pub recording: usize,
    /// All that would explain it. None does, if the value cannot be predicted.
    pub outcomes: Vec<Outcome>,
    pub features: Rc<BTreeSet<Feature>>,
}

pub(super) struct Verdict {
    pub when: Vec<serde_json::Value>,
    pub outcome: Outcome,
    /// Whether enough recordings show it, none shows anything else, and its condition is no guess.
    pub is_settled: bool,
    /// One that shows it.
    pub recording: usize,
}

type Weighed<'a> = (&'a Ballot, f64);

/// The conditions of the verdicts exclude each other.
pub(super) fn decide(ballots: &[Ballot], min_recordings: usize) -> Vec<Verdict> {
    let mut counts = BTreeMap::<usize, f64>::new();
    ballots.iter().for_each(|it| *counts.entry(it.recording).or_default() += 1.0);
    let mut rest = Vec::from_iter(ballots.iter().map(|it| (it, 1.0 / counts[&it.recording])));
    let (mut verdicts, mut excluded, mut is_sound) = (Vec::new(), Vec::new(), true);
    while excluded.len() < MAX_CONDITIONS
        && let Some((feature, has)) = best_split(&rest)
    {
        let picked;
        (picked, rest) = rest.into_iter().partition(|(it, _)| it.features.contains(feature) == has);
        let is_class = CLASSES.contains(&feature.0.as_str());
        // The rest of a class is the usual case, and what is picked out is an exception to it.
        let when = excluded.iter().cloned().chain([condition(feature, has)]).collect();
        verdicts.extend(verdict(&picked, when, is_sound && (is_class || !has), min_recordings));
        excluded.push(condition(feature, !has));
        is_sound &= is_class || has;
    }
    verdicts.extend(verdict(&rest, excluded, is_sound, min_recordings));
    verdicts
}

fn verdict(
    ballots: &[Weighed<'_>],
    when: Vec<serde_json::Value>,
    is_sound: bool,
    min_recordings: usize,
) -> Option<Verdict> {
    let (outcome, weight) = winner(ballots.iter())?;
    let agreeing = ballots.iter().filter(|(it, _)| it.outcomes.contains(outcome));
    let recordings = BTreeSet::from_iter(agreeing.map(|(it, _)| it.recording));
    let (needed, settling) = match outcome {
        Outcome::Absent => return None,
        Outcome::Value(Pattern { rank: Rank::Doubtful | Rank::Copied, .. }) => {
            (2, MIN_SETTLING_RECORDINGS)
        }
        Outcome::Value(Pattern { rank: Rank::Host, .. }) | Outcome::Object => (1, 2),
        Outcome::Value(_) => (1, MIN_SETTLING_RECORDINGS),
    };
    let total = total(ballots.iter());
    let is_host = matches!(outcome, Outcome::Value(Pattern { rank: Rank::Host, .. }));
    let least = if is_host { MIN_HOST_SHARE * total } else { total };
    let is_settled = is_sound && weight + SLACK >= least && recordings.len() >= settling;
    let recording = *recordings.first()?;
    (recordings.len() >= needed.max(min_recordings) && 2.0 * weight + SLACK >= total)
        .then(|| Verdict { when, outcome: outcome.clone(), is_settled, recording })
}

fn total<'a: 'b, 'b>(ballots: impl Iterator<Item = &'b Weighed<'a>>) -> f64 {
    ballots.map(|(_, weight)| weight).sum()
}

fn winner<'a: 'b, 'b>(
    ballots: impl Iterator<Item = &'b Weighed<'a>>,
) -> Option<(&'a Outcome, f64)> {
    let mut tally = BTreeMap::<_, f64>::new();
    for (ballot, weight) in ballots {
        ballot.outcomes.iter().for_each(|it| *tally.entry(it).or_default() += weight);
    }
    tally.into_iter().reduce(|best, next| if next.1 > best.1 + SLACK { next } else { best })
}

fn explained<'a: 'b, 'b>(ballots: impl Iterator<Item = &'b Weighed<'a>>) -> f64 {
    winner(ballots).map_or(0.0, |(_, weight)| weight)
}

/// The feature, and whether those that have it or those that lack it are picked out.
fn best_split<'a>(ballots: &[Weighed<'a>]) -> Option<(&'a Feature, bool)> {
    let (before, all) = (explained(ballots.iter()), total(ballots.iter()));
    if all - before < MIN_GAINS[0] {
        return None;
    }
    let mut best = None;
    for feature in BTreeSet::from_iter(ballots.iter().flat_map(|(it, _)| it.features.iter())) {
        let has = Vec::from_iter(ballots.iter().map(|(it, _)| it.features.contains(feature)));
        let side = |wanted: bool| {
            ballots.iter().zip(&has).filter(move |it| *it.1 == wanted).map(|it| it.0)
        };
        let sides = [true, false].map(|it| (it, explained(side(it)), total(side(it))));
        let least = MIN_GAINS[usize::from(!CLASSES.contains(&feature.0.as_str()))];
        let score = sides[0].1 + sides[1].1 - before - least;
        let is_pure = |(_, agreeing, total): &&(bool, f64, f64)| *agreeing >= MIN_PURITY * total;
        if let Some((picked, ..)) = sides.iter().find(is_pure)
            && score > best.map_or(0.0, |(best, _)| best + SLACK)
        {
            best = Some((score, (feature, *picked)));
        }
    }
    best.map(|(_, split)| split)
}

fn condition((field, value): &Feature, has: bool) -> serde_json::Value {
    match value {
        Some(value) => json!({ "field": field, if has { "is" } else { "is_not" }: value }),
        None => json!({ "field": field, "exists": has }),
    }
}

/// The flags and words in a body, and which keys it has.
pub(super) fn features(prefix: &str, at: &str, object: &Object, found: &mut BTreeSet<Feature>) {
    const NAMING: [&str; 7] =
        ["id", "name", "type", "tags", "etag", "location", "provisioningState"];
    let is_naming =
        |key: &str| NAMING.contains(&key) && (at.is_empty() || key == "provisioningState");
    for (key, value) in
        object.iter().filter(|(key, it)| is_plain_key(key) && !is_naming(key) && !it.is_null())
    {
        let path = joined(at, key);
        let is_word = |text: &str| {
            text.bytes().all(|it| it.is_ascii_alphanumeric() || b"_,.".contains(&it))
                && !is_unpredictable(text)
        };
        let is_a_name = key.to_lowercase().contains("name") && !at.ends_with("sku");
        let word = match value {
            Value::Bool(flag) => Some(flag.to_string()),
            _ => value.as_str().filter(|it| is_word(it) && !is_a_name).map(str::to_lowercase),
        };
        found.extend(word.map(|word| (format!("{prefix}{path}"), Some(word))));
        found.insert((format!("{prefix}{path}"), None));
        if let Some(inner) =
            value.as_object().filter(|_| path.matches('.').count() + 1 < MAX_FEATURE_DEPTH)
        {
            features(prefix, &path, inner, found);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ballots(all: &[(usize, &str, &str)]) -> Vec<Ballot> {
        let ballot = |&(recording, sku, json): &(usize, &str, &str)| Ballot {
            recording,
            outcomes: vec![Outcome::Value(Pattern { rank: Rank::Simple, json: json.into() })],
            features: Rc::new([("sku.name".into(), Some(sku.into()))].into()),
        };
        all.iter().map(ballot).collect()
    }

    fn told(verdict: &Verdict) -> String {
        let Outcome::Value(Pattern { json, .. }) = &verdict.outcome else { return String::new() };
        format!("{json} {} {}", verdict.is_settled, json!(verdict.when))
    }

    #[test]
    fn a_default_that_follows_the_sku_gets_a_condition() {
        let all = ballots(&[(0, "a", "1"), (1, "a", "1"), (2, "a", "1"), (3, "b", "2")]);
        assert_eq!(
            Vec::from_iter(decide(&all, 1).iter().map(told)),
            [
                r#"1 true [{"field":"sku.name","is":"a"}]"#,
                r#"2 false [{"field":"sku.name","is_not":"a"}]"#
            ]
        );
    }

    #[test]
    fn one_recording_has_one_vote_and_dissent_unsettles() {
        let mut all = vec![(0, "a", "9"); 10];
        all.extend([(1, "a", "1"), (2, "a", "1"), (3, "a", "1")]);
        assert_eq!(Vec::from_iter(decide(&ballots(&all), 1).iter().map(told)), ["1 false []"]);
    }
}
