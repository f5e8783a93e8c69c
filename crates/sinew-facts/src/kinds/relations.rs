//! What a write needs of other resources, and what it cannot share with them.

use serde::{Deserialize, Serialize};
use sinew_arm::{Path, TypeName};

use super::{own_paths, provided, typed};
use crate::condition::Field;
use crate::{Condition, Kind, List, Naming};

/// An id that Azure resolves when the body is written.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Link {
    pub path: Path,
    /// The types that it may name; any, if empty.
    #[serde(default)]
    pub target: List<TypeName>,
    #[serde(default)]
    pub hold: Hold,
    /// The code for a missing target, where the row's own is for a hold.
    pub absent: Option<String>,
    /// The target's read-only list that names its holders.
    pub back_reference: Option<String>,
    #[serde(default)]
    pub takes_names: bool,
    /// Whether the ids are the keys of an object.
    #[serde(default)]
    pub in_keys: bool,
    /// It names the nearest resource of the target's type, and is no id.
    pub by_name: Option<Naming>,
    /// The path of the id from which the nearest is sought, if that is not the resource's own.
    pub under: Option<Path>,
    /// The path at which a target has the name, if that may differ from the one in its id.
    pub known_as: Option<Path>,
    #[serde(default)]
    pub when: Condition,
    /// The last segment of a type, of which the target must have a child by then.
    pub needs_child: Option<String>,
    /// The target is an identity that must have been granted something by then. This completes
    /// "uses the identity to …".
    pub needs_grant: Option<String>,
    #[serde(default)]
    pub refuses_empty: bool,
    /// Where the id is that of a parent, and the targets are some of its children.
    pub members: Option<Members>,
}

#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Hold {
    /// The target must exist, but whether it can be deleted later is not established.
    #[default]
    None,
    /// The target cannot be deleted.
    Attachment,
    /// The holder takes one address of the subnet.
    Address,
    /// The holder lives in the subnet, at addresses that are not modelled.
    Residence,
    /// The holder's service links itself to a subnet that is delegated to one of these.
    Service {
        /// That of the service association link.
        name: Option<String>,
        delegations: Vec<String>,
        /// Whether it delegates the subnet to itself where that has no delegation.
        #[serde(default)]
        delegates: bool,
    },
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Members {
    pub kind: String,
    /// The paths of their names.
    pub names: Vec<Path>,
}

/// What a key leads to wherever it stands in a namespace, which is the row's `type`.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reference {
    /// It holds an object with an `id`, or a list of them.
    pub key: String,
    /// The last segment of the target's type.
    pub kind: String,
    /// Whether the target must be in its user's region, which the row's evidence is then about.
    #[serde(default)]
    pub same_region: bool,
}

/// A write of one of the `writers` and another of the `rivals` collide if they reach one resource.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Race {
    pub writers: Vec<Party>,
    /// The writers themselves, if empty.
    #[serde(default)]
    pub rivals: Vec<Party>,
    /// The types that the shared resource can have; any, if empty.
    #[serde(default)]
    pub over: List<TypeName>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Party {
    #[serde(rename = "type")]
    pub types: List<TypeName>,
    pub via: Via,
}

/// How a write reaches the shared resource.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Via {
    Itself,
    Parent,
    /// Its top-level resource.
    Root,
    /// What it lies in or extends.
    Scope,
    /// The id at a path of the body.
    Link(Path),
    /// The id at a path of the parent's body.
    ParentsLink(Path),
    /// The top-level resources that link to the one written.
    Users,
}

/// Two resources collide if they have one `noun`, scope and key, and one row unless the scope is
/// a target.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sole {
    #[serde(default)]
    pub key: Vec<Field>,
    /// Whether each category that a diagnostic setting enables ends a key.
    #[serde(default)]
    pub by_category: bool,
    pub within: Within,
    /// Whether two of one name are the same thing, seen from two scopes.
    #[serde(default)]
    pub spares_namesakes: bool,
    /// Completes "A has the same … as B". A server's database holds it, so it must not change.
    pub noun: String,
    /// Where to point.
    pub path: Path,
    #[serde(default)]
    pub when: Condition,
    #[serde(default)]
    pub offence: Offence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Within {
    Tenant,
    Subscription,
    /// The parent, or the resource that is extended.
    Container,
    /// Each resource that the row's `path` names.
    Target,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Offence {
    #[default]
    Duplicate,
    InUse,
    Network,
    /// Azure takes the second for a change to the first.
    Change,
}

/// How many resources of the type can lie directly within one parent or scope.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Limit {
    pub max: usize,
    #[serde(default)]
    pub when: Condition,
}

/// A deleted resource that keeps its name from being used.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Leftover {
    /// The type that Azure lists it under.
    pub listed_as: TypeName,
    /// The path of that list under the subscription.
    pub list: String,
    pub api_version: String,
    /// A write that brings it back.
    pub unless: Option<Condition>,
}

impl Link {
    /// Whether the target is a resource that the holder lies in, which its own id names.
    pub fn leads_up(&self) -> bool {
        &*self.path == "id"
    }

    pub fn blocks_deletion(&self) -> bool {
        self.hold != Hold::None
    }

    pub fn occupies_subnet(&self) -> bool {
        !matches!(self.hold, Hold::None | Hold::Attachment)
    }

    /// The delegations, one of which its subnet needs.
    pub fn delegations(&self) -> &[String] {
        if let Hold::Service { delegations, .. } = &self.hold { delegations } else { &[] }
    }
}

impl Kind for Link {
    const NAME: &'static str = "link";

    fn describe(&self) -> String {
        let hold = if self.blocks_deletion() { ", and keeps it from being deleted" } else { "" };
        let child = self.needs_child.as_ref().map(|kind| format!(" and has one of `{kind}`"));
        let grant = self.needs_grant.as_ref().map(|purpose| format!(" and may {purpose}"));
        let form = self.by_name.as_ref().filter(|it| matches!(it, Naming::Between(..)));
        format!(
            "`{}` must name{} a resource that exists{}{hold}{}",
            self.path.spoken(),
            form.map(|it| format!(", as `{}`,", it.around("NAME"))).unwrap_or_default(),
            child.or(grant).unwrap_or_default(),
            provided(&self.when)
        )
    }

    fn paths(&self, own: &TypeName) -> Vec<(TypeName, String)> {
        let paths = own_paths(own, self.under.iter().chain([&self.path]));
        [paths, typed(own, &[], self.when.fields())].concat()
    }

    fn place(&self) -> Option<&Path> {
        Some(&self.path)
    }
}

impl Kind for Reference {
    const NAME: &'static str = "reference";

    fn describe(&self) -> String {
        let region = if self.same_region { " in its user's region" } else { "" };
        format!("Any `{}` must name one of `{}`{region}", self.key, self.kind)
    }
}

impl Race {
    pub fn sides(&self) -> [&[Party]; 2] {
        [&self.writers, if self.rivals.is_empty() { &self.writers } else { &self.rivals }]
    }

    /// The sides that a type is on, each with the way in which it reaches the shared resource.
    pub fn ways_of<'a>(&'a self, resource_type: &'a str) -> impl Iterator<Item = (usize, &'a Via)> {
        self.sides().into_iter().enumerate().flat_map(move |(side, parties)| {
            let own =
                parties.iter().filter(move |it| it.types.iter().any(|it| *it == resource_type));
            own.map(move |party| (side, &party.via))
        })
    }
}

impl Kind for Race {
    const NAME: &'static str = "race";

    fn describe(&self) -> String {
        let side = |parties: &[Party]| {
            let types = parties.iter().flat_map(|party| party.types.iter());
            let mut kinds = Vec::from_iter(types.map(|it| format!("`{}`", it.kind())));
            kinds.dedup();
            kinds.join(", ")
        };
        let rivals = match self.rivals.is_empty() {
            true => "each other".to_owned(),
            false => format!("those of {}", side(&self.rivals)),
        };
        format!("Writes of {} that reach one resource cannot overlap {rivals}", side(&self.writers))
    }

    fn paths(&self, own: &TypeName) -> Vec<(TypeName, String)> {
        let path = |(_, via): (usize, &Via)| match via {
            Via::Link(path) => Some((own.clone(), path.to_string())),
            Via::ParentsLink(path) => Some((own.parent()?, path.to_string())),
            _ => None,
        };
        self.ways_of(own).filter_map(path).collect()
    }
}

impl Kind for Sole {
    const NAME: &'static str = "sole";

    fn describe(&self) -> String {
        let within = match self.within {
            Within::Tenant | Within::Target => "",
            Within::Subscription => " in one subscription",
            Within::Container => " under one parent or scope",
        };
        format!("No two{within} can have the same {}{}", self.noun, provided(&self.when))
    }

    fn place(&self) -> Option<&Path> {
        Some(&self.path)
    }

    fn paths(&self, own: &TypeName) -> Vec<(TypeName, String)> {
        let key = self.key.iter().map(|it| (it.subject, it.path.to_string()));
        [own_paths(own, [&self.path]), typed(own, &[], key.chain(self.when.fields()))].concat()
    }
}

impl Kind for Limit {
    const NAME: &'static str = "limit";

    fn describe(&self) -> String {
        format!("One parent or scope can have at most {}{}", self.max, provided(&self.when))
    }

    fn paths(&self, own: &TypeName) -> Vec<(TypeName, String)> {
        typed(own, &[], self.when.fields())
    }
}

impl Kind for Leftover {
    const NAME: &'static str = "leftover";

    fn describe(&self) -> String {
        let unless = self.unless.as_ref().map(|it| format!(", unless {it}")).unwrap_or_default();
        format!("A name that one of `{}` still has is refused{unless}", self.listed_as.kind())
    }

    fn paths(&self, own: &TypeName) -> Vec<(TypeName, String)> {
        typed(own, &[], self.unless.iter().flat_map(Condition::fields))
    }
}
