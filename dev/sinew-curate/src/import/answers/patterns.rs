//! The patterns that could have given a shown value: the value itself, or one made from the
//! resource's name, place or other properties.

use std::net::Ipv4Addr;

use sinew_arm::{Object, ResourceId, Value};
use sinew_catalog::condition::Format;
use sinew_catalog::regions;

use super::samples::Sample;
use super::{is_plain_key, joined};

/// Shorter names turn up in other words by chance.
const MIN_NAME_LENGTH: usize = 3;
const MAX_COPIED_DEPTH: usize = 3;
/// How the recordings begin an id that stands in for a random one.
const RANDOM_GUID: &str = "00000000-0000-4000-8000-";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pattern {
    /// Among patterns that explain as much, the least is taken.
    pub rank: Rank,
    pub json: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    /// A host's name, which has no capitals whatever the resource's has.
    Host,
    /// A flag, a word or the like: one recording is enough to believe it.
    Simple,
    Made,
    /// It may be one test's own, unless others show it too.
    Doubtful,
    /// It equals another property, which may be chance.
    Copied,
}

pub(super) struct Source<'a> {
    pub sample: &'a Sample,
    pub item: Option<&'a Value>,
}

impl Source<'_> {
    pub(super) fn patterns(&self, key: &str, value: &Value) -> Vec<Pattern> {
        let mut found = Vec::new();
        for lowers_names in [false, true] {
            let Some(pattern) = self.abstracted(key, value, lowers_names) else { continue };
            let json = pattern.to_string();
            let is_lowered = json.contains("|lower");
            let rank = match rank(&pattern) {
                Rank::Simple | Rank::Made if is_lowered && json.contains("}.") => Rank::Host,
                Rank::Simple if is_lowered => Rank::Made,
                rank => rank,
            };
            found.push(Pattern { rank, json });
        }
        if value.as_int().is_some() || value.as_str().is_some_and(|it| !it.is_empty()) {
            let mut copy = |path: String| {
                found.push(Pattern {
                    rank: Rank::Copied,
                    json: Value::from(format!("${{{path}}}")).to_string(),
                });
            };
            match self.item.and_then(Value::as_object) {
                Some(item) => equals(item, "", value, &mut |path| copy(format!("item:{path}"))),
                None => equals(&self.sample.written, "", value, &mut copy),
            }
        }
        found.sort();
        found.dedup();
        found
    }

    fn abstracted(&self, key: &str, value: &Value, lowers_names: bool) -> Option<Value> {
        match value {
            Value::String(text) => self.text(key, text, lowers_names).map(Value::from),
            Value::Array(items) => {
                items.iter().map(|it| self.abstracted(key, it, lowers_names)).collect()
            }
            Value::Object(members) => {
                let mut kept = Object::new();
                for (key, member) in members.iter().filter(|(_, it)| !it.is_null()) {
                    let pattern =
                        self.abstracted(key, member, lowers_names).filter(|_| is_plain_key(key));
                    match pattern.filter(|it| it.as_str() != Some("${guid}")) {
                        Some(pattern) => kept.insert(key.clone(), pattern),
                        // Without what identifies it, it would be another thing.
                        None if *key == "name" || key.to_lowercase().ends_with("id") => {
                            return None;
                        }
                        None => {}
                    }
                }
                (members.is_empty() || !kept.is_empty()).then(|| kept.into())
            }
            _ => Some(value.clone()),
        }
    }

    fn text(&self, key: &str, text: &str, lowers_names: bool) -> Option<String> {
        // The recordings give the tenant and the subscription one id, so only the key tells.
        if Format::Guid.fits(text) == Some(true) {
            let named =
                ["tenant", "subscription"].into_iter().find(|it| key.to_lowercase().contains(it));
            let mark = named.or(text.starts_with(RANDOM_GUID).then_some("guid"));
            return mark.map(|mark| format!("${{{mark}}}"));
        }
        // A name that is too short to be looked for still ends its member's id.
        if let Some(name) = self.item.and_then(|it| it.at("name").as_str())
            && (key == "id" && name.len() < MIN_NAME_LENGTH)
            && let Some(list) = text.strip_suffix(name).filter(|it| it.ends_with('/'))
        {
            return Some(self.text("", list, lowers_names)? + "${item:name}");
        }
        let marks = self.marks();
        let (mut pattern, mut literal, mut rest) = (String::new(), String::new(), text);
        while let Some(next) = rest.chars().next() {
            let is_word = |c: Option<char>| c.is_some_and(|c| c.is_ascii_alphanumeric());
            let fits = |(_, own): &&(&str, String)| {
                let start = rest.get(..own.len());
                start.is_some_and(|it| it.eq_ignore_ascii_case(own))
                    && !(is_word(pattern.chars().next_back()) && is_word(own.chars().next()))
                    && !is_word(rest[own.len()..].chars().next())
            };
            let Some((mark, own)) = marks.iter().find(fits) else {
                pattern.push(next);
                literal.push(next.to_ascii_lowercase());
                rest = &rest[next.len_utf8()..];
                continue;
            };
            let (shown, is_name) = (&rest[..own.len()], mark.ends_with("name"));
            let is_lowered = is_name && lowers_names && !shown.contains(char::is_uppercase);
            if is_name && !is_lowered && shown != own {
                return None;
            }
            pattern += &format!("${{{mark}{}}}", if is_lowered { "|lower" } else { "" });
            rest = &rest[own.len()..];
        }
        let is_sent = || {
            literal.contains("://")
                && self.sample.written.iter().any(|(_, it)| it.to_string().contains(text))
        };
        let is_of_a_test = self.sample.names.iter().any(|name| literal.contains(name)) || is_sent();
        (!is_of_a_test && !is_unpredictable(&literal) && !text.contains("${")).then_some(pattern)
    }

    /// The longest first.
    fn marks(&self) -> Vec<(&'static str, String)> {
        let Sample { id, region, .. } = self.sample;
        let (parent, root) = (
            id.container().filter(|it| it.group().as_ref() != Some(it) && it.group().is_some()),
            id.top_level(),
        );
        let name = |id: &ResourceId| id.name().to_owned();
        let is_chosen = !sinew_catalog::types::is_born_with_parent(id.resource_type(), id.name());
        let all = [
            ("id", Some(id.as_str().to_owned())),
            ("parent:id", parent.as_ref().map(|it| it.as_str().to_owned())),
            ("root:id", Some(root.as_str().to_owned())),
            ("item:name", self.item.and_then(|it| it.at("name").as_str()).map(str::to_owned)),
            ("name", Some(name(id)).filter(|_| is_chosen)),
            ("parent:name", parent.as_ref().map(name)),
            ("root:name", Some(name(&root))),
            ("group", id.resource_group_name().map(str::to_owned)),
            ("subscription", id.subscription_id().map(str::to_owned)),
            ("Region", region.as_deref().and_then(regions::spelt_out).map(str::to_owned)),
            (
                "region",
                region.as_deref().filter(|it| regions::spelt_out(it).is_some()).map(regions::plain),
            ),
        ];
        let known = all.into_iter().filter_map(|(mark, text)| Some((mark, text?)));
        let mut marks = Vec::from_iter(known.filter(|(_, text)| text.len() >= MIN_NAME_LENGTH));
        marks.sort_by_key(|(_, text)| std::cmp::Reverse(text.len()));
        marks
    }
}

/// Times, random ids, public addresses, and what the recordings withhold or number.
pub(super) fn is_unpredictable(text: &str) -> bool {
    let is_digit = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    let has_time = text.match_indices(':').any(|(at, _)| {
        at > 1 && is_digit(at - 1) && is_digit(at + 2) && text.get(at + 3..at + 4) == Some(":")
    }) && text.contains('-');
    let mut words = text.split(|c: char| !c.is_ascii_digit() && c != '.');
    let is_public = |it: Ipv4Addr| !(it.is_private() || it.is_unspecified() || it.is_loopback());
    has_time
        || words.any(|word| word.parse().is_ok_and(is_public))
        || ["redacted", "@example.com", "00000"].iter().any(|it| text.contains(it))
}

fn rank(pattern: &Value) -> Rank {
    const MAX_SIMPLE_NUMBER: i64 = 100_000;
    match pattern {
        Value::String(text) => {
            let literal = String::from_iter(
                text.split("${").map(|it| it.split_once('}').map_or(it, |it| it.1)),
            );
            let is_made = literal.len() < text.len();
            let is_simple = |c: char| c.is_ascii_alphabetic() || (is_made && ".:/".contains(c));
            let literal = literal.replace(":443", "");
            if literal.chars().all(is_simple) { Rank::Simple } else { Rank::Doubtful }
        }
        Value::Int(number) if number.abs() > MAX_SIMPLE_NUMBER => Rank::Doubtful,
        Value::Array(items) => items.iter().map(rank).max().unwrap_or(Rank::Simple),
        Value::Object(members) => members.values().map(rank).max().unwrap_or(Rank::Simple),
        _ => Rank::Simple,
    }
}

fn equals(object: &Object, at: &str, wanted: &Value, found: &mut dyn FnMut(String)) {
    let is_own = |key: &str| {
        !(at.is_empty() && ["id", "name", "type", "tags", "etag", "location"].contains(&key))
    };
    for (key, value) in object
        .iter()
        .filter(|(key, _)| is_plain_key(key) && is_own(key) && *key != "provisioningState")
    {
        match value {
            Value::Object(inner) if at.matches('.').count() + 1 < MAX_COPIED_DEPTH => {
                equals(inner, &joined(at, key), wanted, found);
            }
            _ if value == wanted => found(joined(at, key)),
            _ => {}
        }
    }
}
