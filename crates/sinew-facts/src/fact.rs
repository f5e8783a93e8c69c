use std::fmt;
use std::ops::Deref;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sinew_arm::{Path, Text, TypeName};

use crate::{Evidence, Footing, Gate};

/// One row, for one type. Two are equal when their ids, types and places are.
#[derive(Debug, Serialize, Deserialize)]
pub struct Fact<K> {
    pub id: &'static str,
    pub resource_type: TypeName,
    pub versions: Versions,
    pub footing: Footing,
    /// As in [`Evidence`].
    pub source: &'static str,
    /// The error that Azure answers.
    pub code: Option<&'static str>,
    pub help: Option<&'static str>,
    /// Whether the model takes a write that breaks it, whatever its footing.
    pub only_warns: bool,
    /// Whether an emulation takes such a write, although a rehearsal reports it.
    pub is_served: bool,
    pub row: K,
}

/// What a kind of row says beyond what every row does.
pub trait Kind: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The name of its tables in a file.
    const NAME: &'static str;

    /// Whether a row of this kind can lead to a finding about its type.
    const JUDGES: bool = true;

    /// Whether `explain` lists its rows, which it does unless they only fill a directory.
    const IS_EXPLAINED: bool = true;

    /// What it says, as a sentence without its subject or its full stop.
    fn describe(&self) -> String;

    /// The property that it is about. A curated row overrules generated ones about the same.
    fn place(&self) -> Option<&Path> {
        None
    }

    /// What a body needs for the row to find fault with it.
    fn gate(&self) -> Option<Gate> {
        None
    }

    /// The paths that it reads, each with the type whose body they lead into.
    fn paths(&self, own: &TypeName) -> Vec<(TypeName, String)> {
        Vec::from_iter(self.place().map(|path| (own.clone(), path.to_string())))
    }

    /// The types under which it is looked up.
    fn filed_under(&self, own: &TypeName) -> Vec<TypeName> {
        vec![own.clone()]
    }
}

/// The API versions from `since`, and before `until`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Versions {
    pub since: Option<&'static str>,
    pub until: Option<&'static str>,
}

impl<K> Fact<K> {
    pub fn evidence(&self) -> Evidence {
        Evidence { footing: self.footing, source: self.source, fact: Some(self.id) }
    }

    pub fn is_generated(&self) -> bool {
        self.id.starts_with(crate::source::GENERATED)
    }
}

impl<K> Deref for Fact<K> {
    type Target = K;

    fn deref(&self) -> &K {
        &self.row
    }
}

impl<K: Kind> PartialEq for Fact<K> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
            && self.resource_type == other.resource_type
            && self.place() == other.place()
    }
}

impl<K: Kind> Eq for Fact<K> {}

impl Versions {
    pub fn contain(&self, version: &str) -> bool {
        self.since.is_none_or(|since| is_at_least(version, since))
            && self.until.is_none_or(|until| !is_at_least(version, until))
    }
}

impl fmt::Display for Versions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.since, &self.until) {
            (None, None) => Ok(()),
            (Some(since), None) => write!(f, "from {since}"),
            (None, Some(until)) => write!(f, "before {until}"),
            (Some(since), Some(until)) => write!(f, "from {since} and before {until}"),
        }
    }
}

/// Whether `version` was released on or after the day of `threshold`. An unknown version counts
/// as the newest.
pub fn is_at_least(version: &str, threshold: &str) -> bool {
    const DAY: usize = "2024-01-01".len();
    Text::new(version).has_holes() || version.get(..DAY) >= threshold.get(..DAY)
}
