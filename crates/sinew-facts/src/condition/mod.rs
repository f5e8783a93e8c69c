//! Conditions on bodies. Each is true, false, or unknown (`None`).

mod evaluate;
mod formats;
mod read;
mod test;

use std::fmt;

use serde::{Deserialize, Serialize};
use sinew_arm::{Path, TypeName};

pub use evaluate::{Bodies, View, all, any};
pub use formats::{Format, seconds};
pub use test::{Test, Tests, is_id_of, is_set, number, spelling};

use crate::Naming;
use crate::written::written_as;

#[derive(Debug, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub enum Condition {
    All(Vec<Condition>),
    Any(Vec<Condition>),
    Not(Box<Condition>),
    /// Some value there passes.
    Field(Field, Tests),
    /// The number of items there that meet the condition passes.
    Count(Field, Box<Condition>, Tests),
    Sum(Field, Tests),
    Unique(Field),
    Changed(Path),
    /// One of the relatives meets the condition.
    Related(Box<Relatives>),
    /// A template wrote the resource, and none of the relatives meets the condition yet.
    Lacks(Box<Relatives>),
    /// A resource that is named there meets the condition.
    Linked(Box<Linked>),
}

/// The resources of a type that lie directly in a resource, extend it or link to it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Relatives {
    pub of: Subject,
    pub resource_type: TypeName,
    pub such: Condition,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Linked {
    pub at: Field,
    /// That of the resource which is named, or of one of its parents.
    pub resource_type: TypeName,
    pub by_name: Option<Naming>,
    pub such: Condition,
}

written_as!(Condition, read::condition);

/// A path into one of the bodies that a condition can see.
#[derive(Debug, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Field {
    pub subject: Subject,
    pub path: Path,
}

written_as!(Field, read::field);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Subject {
    /// What is written, with its defaults.
    Own,
    Sent,
    Old,
    Parent,
    Root,
    Target,
    Item,
}

impl Subject {
    const PREFIXED: [Self; 6] =
        [Self::Sent, Self::Old, Self::Parent, Self::Root, Self::Target, Self::Item];

    fn prefix(self) -> &'static str {
        match self {
            Self::Own => "",
            Self::Sent => "sent:",
            Self::Old => "old:",
            Self::Parent => "parent:",
            Self::Root => "root:",
            Self::Target => "target:",
            Self::Item => "item:",
        }
    }
}

/// Always true.
impl Default for Condition {
    fn default() -> Self {
        Self::All(Vec::new())
    }
}

impl Condition {
    pub fn is_always(&self) -> bool {
        matches!(self, Self::All(parts) if parts.is_empty())
    }

    /// The fields that it reads, as subject and path. Those of a counted item are given from the
    /// subject of its list, and those of a related or linked resource are left out.
    pub fn fields(&self) -> Vec<(Subject, String)> {
        let own = |field: &Field| (field.subject, field.path.to_string());
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::fields).collect(),
            Self::Not(inner) => inner.fields(),
            Self::Field(field, tests) | Self::Sum(field, tests) => {
                [field].into_iter().chain(tests.fields()).map(own).collect()
            }
            Self::Count(list, of, tests) => {
                let inner = of.fields().into_iter().map(|field| list.resolve(field));
                [list].into_iter().chain(tests.fields()).map(own).chain(inner).collect()
            }
            Self::Unique(field) => vec![own(field)],
            Self::Changed(path) => vec![(Subject::Own, path.to_string())],
            Self::Related(it) | Self::Lacks(it) => it.such.fields_beside_item().collect(),
            Self::Linked(it) => {
                [own(&it.at)].into_iter().chain(it.such.fields_beside_item()).collect()
            }
        }
    }

    fn fields_beside_item(&self) -> impl Iterator<Item = (Subject, String)> {
        self.fields().into_iter().filter(|(subject, _)| *subject != Subject::Item)
    }

    /// The types of the related resources that it asks about.
    pub fn related(&self) -> Vec<&TypeName> {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::related).collect(),
            Self::Not(inner) | Self::Count(_, inner, _) => inner.related(),
            Self::Related(it) => vec![&it.resource_type],
            _ => Vec::new(),
        }
    }
}

impl Field {
    /// A field of one of this list's items, as a field of the list's own subject.
    pub fn resolve(&self, (subject, path): (Subject, String)) -> (Subject, String) {
        match subject {
            Subject::Item => {
                (self.subject, format!("{}.{path}", self.path).trim_matches('.').into())
            }
            _ => (subject, path),
        }
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}{}`", self.subject.prefix(), self.path.spoken())
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let joined = |parts: &[Self], word| {
            let part = |part: &Self| match part {
                Self::All(_) | Self::Any(_) => format!("({part})"),
                _ => part.to_string(),
            };
            Vec::from_iter(parts.iter().map(part)).join(word)
        };
        let such = |of: &Self| if of.is_always() { String::new() } else { format!(" where {of}") };
        match self {
            Self::All(parts) => f.write_str(&joined(parts, " and ")),
            Self::Any(parts) => f.write_str(&joined(parts, " or ")),
            Self::Not(inner) => write!(f, "not ({inner})"),
            Self::Field(field, tests) => write!(f, "{field} is {tests}"),
            Self::Count(list, of, tests) => write!(f, "the count of {list}{} is {tests}", such(of)),
            Self::Sum(field, tests) => write!(f, "the sum of {field} is {tests}"),
            Self::Unique(field) => write!(f, "no two of {field} are equal"),
            Self::Changed(path) => write!(f, "`{}` changes", path.spoken()),
            Self::Related(it) | Self::Lacks(it) => {
                let whose = it.of.prefix().strip_suffix(':').map(|word| format!("its {word}"));
                let number = if matches!(self, Self::Lacks(_)) { "none" } else { "one" };
                let (whose, of) = (whose.as_deref().unwrap_or("it"), &it.resource_type);
                write!(f, "{whose} has {number} of {of}{}", such(&it.such))
            }
            Self::Linked(it) => {
                write!(f, "{} names one of {}{}", it.at, it.resource_type, such(&it.such))
            }
        }
    }
}
