//! What an update may change, and what it undoes by its silence.

use serde::{Deserialize, Serialize};
use sinew_arm::{Path, TypeName};

use super::bodies::Values;
use super::{Outcome, own_paths, provided, spoken, typed};
use crate::written::Scalar;
use crate::{Condition, Kind, List};

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Change {
    pub path: Path,
    /// Any one of these is refused.
    #[serde(default = "any_other_value")]
    pub forbids: Vec<Shift>,
    #[serde(default)]
    pub when: Condition,
    /// Whether it is refused only in a write that changes something else too.
    #[serde(default)]
    pub alone: bool,
    #[serde(default)]
    pub outcome: Outcome,
    /// Completes "NOUN 'NAME' …", in place of the usual words.
    pub says: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Shift {
    /// Both writes state it, differently.
    Value,
    /// Both state an id, and the names at their ends differ.
    LastSegment,
    /// Only the new write states it.
    Added,
    /// Only the old write states it.
    Dropped,
    /// It is true in one write and not in the other.
    Switched,
    Decrease,
    Increase,
    /// It has this text in one write and not in the other.
    Part(String),
    /// It goes from one of the first values to one of the second. None stands for any other.
    Step {
        #[serde(default)]
        from: List<Scalar>,
        #[serde(default)]
        to: List<Scalar>,
    },
    LostMember,
    NewMember,
    /// The list gains a member that is not a child of this kind already.
    NewChild(String),
}

fn any_other_value() -> Vec<Shift> {
    vec![Shift::Value]
}

/// Properties that an update can change freely, with all that is inside them.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mutable {
    pub paths: Vec<Path>,
}

/// What a write that omits a property does to its value.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Omission {
    /// The path of what identifies its value, or each of its members.
    pub path: Path,
    /// The start of that path which a write would state.
    pub property: Path,
    pub noun: String,
    #[serde(default)]
    pub kept: bool,
}

/// A singleton child that is another way to write one of its parent's properties.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Alias {
    pub name: String,
    /// In the child's body.
    pub from: Path,
    /// In the parent's body.
    pub path: Path,
    pub noun: String,
}

/// An action, such as `lock`, that changes nothing but the resource's own state.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Action {
    pub name: String,
    pub sets: Values,
}

/// It completes "cannot …".
impl std::fmt::Display for Shift {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let among = |values: &[Scalar]| match values {
            [] => "another value".to_owned(),
            _ => Vec::from_iter(values.iter().map(|Scalar(it)| it.as_str())).join(" or "),
        };
        f.write_str(&match self {
            Self::Value | Self::LastSegment | Self::Switched => "change".to_owned(),
            Self::Added => "be set later".to_owned(),
            Self::Dropped => "be dropped".to_owned(),
            Self::Decrease => "decrease".to_owned(),
            Self::Increase => "increase".to_owned(),
            Self::Part(part) => format!("change to or from {part}"),
            Self::Step { from, to } => format!("go from {} to {}", among(from), among(to)),
            Self::LostMember => "lose a member".to_owned(),
            Self::NewMember | Self::NewChild(_) => "gain a member".to_owned(),
        })
    }
}

impl Kind for Change {
    const NAME: &'static str = "change";

    fn describe(&self) -> String {
        let shifts = Vec::from_iter(self.forbids.iter().map(Shift::to_string)).join(" or ");
        let company = if self.alone { " together with anything else" } else { "" };
        let silence = if self.outcome == Outcome::Ignored { "; Azure ignores it" } else { "" };
        format!(
            "`{}` cannot {shifts}{company}{}{silence}",
            self.path.spoken(),
            provided(&self.when)
        )
    }

    fn place(&self) -> Option<&Path> {
        Some(&self.path)
    }

    fn paths(&self, own: &TypeName) -> Vec<(TypeName, String)> {
        [own_paths(own, [&self.path]), typed(own, &[], self.when.fields())].concat()
    }
}

impl Kind for Mutable {
    const NAME: &'static str = "mutable";
    const JUDGES: bool = false;

    fn describe(&self) -> String {
        format!("An update can change {}", spoken(&self.paths))
    }

    fn paths(&self, own: &TypeName) -> Vec<(TypeName, String)> {
        own_paths(own, &self.paths)
    }
}

impl Omission {
    /// As a sentence and a server's database name the property.
    pub fn key(&self) -> &str {
        sinew_arm::path::after(&self.property, "properties").unwrap_or(&self.property)
    }
}

impl Kind for Omission {
    const NAME: &'static str = "omission";

    fn describe(&self) -> String {
        let verb = if self.kept { "keeps" } else { "clears" };
        format!("A write that omits `{}` {verb} it", self.key())
    }

    fn place(&self) -> Option<&Path> {
        Some(&self.path)
    }
}

impl Kind for Alias {
    const NAME: &'static str = "alias";

    fn describe(&self) -> String {
        let (name, path) = (&self.name, self.path.spoken());
        format!(
            "The child '{name}' is its parent's `{path}`, so a write of the parent can clear it"
        )
    }

    fn paths(&self, own: &TypeName) -> Vec<(TypeName, String)> {
        let in_parent = own.parent().map(|parent| (parent, self.path.to_string()));
        own_paths(own, [&self.from]).into_iter().chain(in_parent).collect()
    }

    fn filed_under(&self, own: &TypeName) -> Vec<TypeName> {
        Vec::from_iter(own.parent())
    }
}

impl Kind for Action {
    const NAME: &'static str = "action";
    const JUDGES: bool = false;

    fn describe(&self) -> String {
        let values = self.sets.0.iter().map(|(path, it)| format!("`{}` `{}`", path.spoken(), **it));
        format!("The action `{}` makes {}", self.name, Vec::from_iter(values).join(", "))
    }

    fn paths(&self, own: &TypeName) -> Vec<(TypeName, String)> {
        own_paths(own, self.sets.0.iter().map(|(path, _)| path))
    }
}
