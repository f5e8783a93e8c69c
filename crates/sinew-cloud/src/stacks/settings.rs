//! What a deployment stack is told to do, in the words of `az stack` and of the REST API.

use std::str::FromStr;

use ecow::EcoString;
use sinew_arm::{Object, ResourceId, object};
use sinew_catalog::types::{DEPLOYMENT_STACK, RESOURCE_GROUP};

use crate::body;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    pub name: EcoString,
    /// Where the stack itself is, if that is not where its template goes.
    pub scope: Option<ResourceId>,
    pub on_unmanage: Unmanage,
    /// Without one, the stack keeps the mode that it has.
    pub deny: Option<DenyMode>,
}

/// Which of the things that leave the template are deleted. The others are detached.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Unmanage {
    resources: bool,
    resource_groups: bool,
    management_groups: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DenyMode {
    None,
    Delete,
    WriteAndDelete,
}

impl Settings {
    pub fn id(&self, target: &ResourceId) -> ResourceId {
        let scope = self.scope.as_ref().unwrap_or(target);
        scope.resource(DEPLOYMENT_STACK, &self.name).unwrap_or_else(|_| ResourceId::tenant())
    }

    /// What it changes of a stack's `properties`.
    pub fn properties(&self) -> Object {
        let action = |deletes| if deletes { "delete" } else { "detach" };
        let Unmanage { resources, resource_groups, management_groups } = self.on_unmanage;
        let actions = object! {
            "resources" => action(resources),
            "resourceGroups" => action(resource_groups),
            "managementGroups" => action(management_groups),
        };
        let deny = self.deny.iter().map(|mode| ("mode", mode.name().into()));
        object! { "actionOnUnmanage" => actions, "denySettings" => deny.collect::<Object>() }
    }
}

impl Unmanage {
    /// `action` gives `delete` or `detach` for each of the REST API's three kinds.
    pub fn read(action: impl Fn(&str) -> Option<String>) -> Self {
        let deletes = |kind| action(kind).is_some_and(|it| it.eq_ignore_ascii_case("delete"));
        Self {
            resources: deletes("resources"),
            resource_groups: deletes("resourceGroups"),
            management_groups: deletes("managementGroups"),
        }
    }

    pub fn deletes(self, id: &ResourceId) -> bool {
        match id {
            _ if id.is_type(RESOURCE_GROUP) => self.resource_groups,
            _ if id.is_management_group() => self.management_groups,
            _ => self.resources,
        }
    }
}

impl FromStr for Unmanage {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (resources, scopes) = match text.to_ascii_lowercase().as_str() {
            "detachall" => (false, false),
            "deleteresources" => (true, false),
            "deleteall" => (true, true),
            _ => return Err("the actions are detachAll, deleteResources and deleteAll"),
        };
        Ok(Self { resources, resource_groups: scopes, management_groups: scopes })
    }
}

impl DenyMode {
    pub fn of(stack: &Object) -> Self {
        let mode = body::string(stack, "properties.denySettings.mode");
        mode.and_then(|it| it.parse().ok()).unwrap_or(Self::None)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Delete => "denyDelete",
            Self::WriteAndDelete => "denyWriteAndDelete",
        }
    }
}

impl FromStr for DenyMode {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let modes = [Self::None, Self::Delete, Self::WriteAndDelete];
        let mode = modes.into_iter().find(|it| it.name().eq_ignore_ascii_case(text));
        mode.ok_or("the modes are none, denyDelete and denyWriteAndDelete")
    }
}
