//! Facts about a type as a whole, and about Azure's errors.

use serde::{Deserialize, Serialize};
use sinew_arm::Path;
use sinew_arm::TypeName;

use super::{provided, typed};
use crate::{Condition, Kind};

/// A namespace that a service needs although the template does not name it. A deployment never
/// registers one of these, whatever its caller's rights.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Provider {
    pub namespace: String,
    /// Completes "needs NAMESPACE for …".
    pub purpose: String,
    #[serde(default)]
    pub when: Condition,
    /// Whether the write itself fails without it.
    pub fails: bool,
}

/// Some of a list that Azure keeps for the type. Its rows add up.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Choices {
    pub list: KeptList,
    /// A role's id is followed by a space and its name.
    pub values: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum KeptList {
    PrivateLinkGroups,
    LogCategories,
    LogGroups,
    MetricCategories,
    Roles,
    ApiVersions,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trait {
    pub is: Mark,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mark {
    /// A child that Complete mode deletes even though its parent stays.
    Tracked,
    /// The one of this name only goes with its parent.
    Undeletable(String),
    /// Its write can drop nothing, since it takes no list and no optional reference.
    Listless,
    /// It may take a new name on every run.
    NamedAfresh,
    /// Its parts name each other by id, checked against the resource as it would stand.
    SelfReferring,
    /// The list of a group's resources leaves out this namespace, which is the row's `type`.
    Unlisted,
    /// Azure Policy does not evaluate it. The row's `type` may be a namespace.
    Ungoverned,
    /// It only ever stands on another resource, where a policy looks for it.
    Extension,
    /// A deployment stack cannot delete it.
    OutlastsStack,
    /// It refuses a property that its API version lacks. The row's `type` may be a namespace.
    Strict,
    /// It gives a right to each principal at this path.
    Grants(Path),
    /// It runs code, which may give a right to anyone.
    Scripted,
    /// Its provider validates these before the deployment starts, and trips over an expression
    /// that cannot be evaluated by then.
    ValidatedEarly(Vec<Path>),
    /// The values that Azure gives it at these paths are addresses that name it.
    Addresses(Vec<Path>),
    /// Those of these names come into being with their parent. `*` is any name.
    Born(Vec<String>),
    /// Those of these names exist only once they are written, although a fixed name such as
    /// `default` suggests otherwise.
    Unborn(Vec<String>),
    /// Its children can be written although nobody has written it.
    Implied,
    /// Its path ends in its kind, and its body has no envelope.
    Nameless,
    /// Its provider answers every change with 202, and clients take no other status.
    Deferred,
    /// The same, for its deletion alone.
    DeferredDeletion,
    /// It has no `provisioningState`, and its `properties` may be a table of the user's own.
    Stateless,
    /// The row's code answers a write of it beneath a parent that is absent.
    OrphanWrite,
    /// The row's code answers its deletion beneath a parent that is absent.
    OrphanDeletion,
}

/// What a sentence calls one resource of the type, where its last segment would not do.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Noun {
    pub noun: String,
}

/// It is filed under its code. A code that only other rows name gets one made from the first.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ErrorCode {
    /// Inferred from the kind of error where no report shows it.
    #[serde(default = "bad_request")]
    pub status: u16,
    /// Azure's words, where they were captured. `{id}` and `{name}` stand for the resource,
    /// `{other}` for the id of the one in its way, and `{value}` for the value at fault.
    pub message: Option<String>,
    /// Why no offline tool can predict it, and what to do.
    pub unforeseeable: Option<String>,
}

fn bad_request() -> u16 {
    400
}

impl Kind for Provider {
    const NAME: &'static str = "provider";
    const JUDGES: bool = false;

    fn describe(&self) -> String {
        format!("It needs {} for {}{}", self.namespace, self.purpose, provided(&self.when))
    }

    fn paths(&self, own: &TypeName) -> Vec<(TypeName, String)> {
        typed(own, &[], self.when.fields())
    }
}

impl KeptList {
    /// What one of its members is called.
    pub fn noun(self) -> &'static str {
        match self {
            Self::PrivateLinkGroups => "private-link group",
            Self::LogCategories => "log category",
            Self::LogGroups => "group of logs",
            Self::MetricCategories => "metric category",
            Self::Roles => "built-in role",
            Self::ApiVersions => "listed API version",
        }
    }
}

impl Kind for Choices {
    const NAME: &'static str = "choices";
    const JUDGES: bool = false;

    fn describe(&self) -> String {
        match self.list {
            KeptList::Roles => format!("The ids of {} built-in roles are known", self.values.len()),
            list => format!("Each of these is a {}: {}", list.noun(), self.values.join(", ")),
        }
    }
}

impl Kind for Trait {
    const NAME: &'static str = "trait";
    const JUDGES: bool = false;

    fn describe(&self) -> String {
        match &self.is {
            Mark::Tracked => "Complete mode deletes it even if its parent stays".to_owned(),
            Mark::Undeletable(name) => format!("The one named '{name}' only goes with its parent"),
            Mark::Listless => "It takes no list and no optional reference".to_owned(),
            Mark::NamedAfresh => "It may take a new name on every run".to_owned(),
            Mark::SelfReferring => "Its parts must name parts of the same write".to_owned(),
            Mark::Strict => "It refuses a property that its API version lacks".to_owned(),
            Mark::Grants(path) => {
                format!("It gives a right to the principal in `{}`", path.spoken())
            }
            Mark::Scripted => "It runs code, which may give a right to anyone".to_owned(),
            Mark::Addresses(paths) => format!("Its address is in {}", super::spoken(paths)),
            Mark::ValidatedEarly(paths) => format!(
                "Its validation fails if {} is read from another resource",
                super::spoken(paths)
            ),
            Mark::Born(names) if names == &["*"] => "All of them come with their parent".to_owned(),
            Mark::Born(names) => format!("Its parent is born with '{}'", names.join("', '")),
            Mark::Unborn(names) => {
                format!("'{}' exists only once it is written", names.join("', '"))
            }
            Mark::Implied => "Its children can be written without it".to_owned(),
            Mark::Nameless => "Its path has no name".to_owned(),
            Mark::Deferred => "Every change to it is answered with 202".to_owned(),
            Mark::DeferredDeletion => "Its deletion is answered with 202".to_owned(),
            Mark::Stateless => "It has no `provisioningState`".to_owned(),
            Mark::OrphanWrite => "It cannot be written if its parent is absent".to_owned(),
            Mark::OrphanDeletion => "It cannot be deleted if its parent is absent".to_owned(),
            Mark::Ungoverned => "Azure Policy does not evaluate it".to_owned(),
            Mark::Extension => "It extends another resource".to_owned(),
            Mark::OutlastsStack => "A deployment stack cannot delete it".to_owned(),
            Mark::Unlisted => "The list of a group's resources leaves it out".to_owned(),
        }
    }
}

impl Kind for Noun {
    const NAME: &'static str = "noun";
    const JUDGES: bool = false;

    fn describe(&self) -> String {
        format!("Findings call it \"{}\"", self.noun)
    }
}

impl Kind for ErrorCode {
    const NAME: &'static str = "error";
    const JUDGES: bool = false;

    fn describe(&self) -> String {
        self.unforeseeable.clone().unwrap_or_else(|| format!("Its status is {}", self.status))
    }
}
