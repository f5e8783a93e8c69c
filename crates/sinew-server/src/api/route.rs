//! What a path names.

use hyper::Method;
use sinew_arm::ResourceId;
use sinew_catalog::kinds::Mark;
use sinew_catalog::types::{self, DEPLOYMENT};

use super::deployments::OPERATION_TYPE;
use super::lists::Collection;
use super::operations::Poll;
use super::tags::{TAG_NAME, TAG_VALUE};
use crate::Polling;
use crate::call::{Call, segments};
use crate::reply::{Refusal, codes};

/// An id that stands before a namespace is a subscription's, or the tenant's.
pub(super) enum Route {
    Tenants,
    Subscriptions,
    Subscription(ResourceId),
    Locations(ResourceId),
    Providers(ResourceId),
    Provider(ResourceId, String),
    Register(ResourceId, String),
    Unregister(ResourceId, String),
    Features,
    NameAvailability,
    Operation(Poll),
    /// Those of every type, in a subscription or a group.
    Resources(ResourceId),
    Collection(Collection),
    Resource(ResourceId),
    Nameless(ResourceId),
    Tags(ResourceId),
    TagNames(ResourceId),
    /// The name of a tag, or one of its values.
    TagName(ResourceId),
    Action(ResourceId, String),
    Deployment(ResourceId),
    DeploymentOperation(ResourceId),
    DeploymentAction(ResourceId, String),
}

impl Route {
    pub(super) fn of(call: &Call) -> Result<Self, Refusal> {
        let segments = respelt(segments(&call.head.uri)?);
        Self::parse(&segments, call.method()).ok_or_else(|| {
            let path = segments.join("/");
            Refusal::new(codes::NOT_FOUND, format!("sinew serve has no route for '/{path}'."))
        })
    }

    fn parse(segments: &[String], method: &Method) -> Option<Self> {
        let lower: Vec<_> = segments.iter().map(|segment| segment.to_lowercase()).collect();
        let lower: Vec<_> = lower.iter().map(String::as_str).collect();
        let path = |length: usize| format!("/{}", segments[..length].join("/"));
        let id = |length| ResourceId::parse(&path(length)).ok();
        let count = segments.len();
        let is_id = count.is_multiple_of(2);
        let poll = |polling| {
            let (owner, operation) = (id(count - 2)?, lower[count - 1].to_owned());
            Some(Self::Operation(Poll { owner, operation, polling }))
        };
        Some(match lower.as_slice() {
            [] => return None,
            ["tenants"] => Self::Tenants,
            ["subscriptions"] => Self::Subscriptions,
            ["providers"] => Self::Providers(id(0)?),
            ["providers", _] => Self::Provider(id(0)?, segments[1].clone()),
            ["subscriptions", _] => Self::Subscription(id(2)?),
            ["subscriptions", _, "locations"] => Self::Locations(id(2)?),
            ["subscriptions", _, "providers"] => Self::Providers(id(2)?),
            ["subscriptions", _, "providers", _] => Self::Provider(id(2)?, segments[3].clone()),
            ["subscriptions", _, "providers", _, "register"] => {
                Self::Register(id(2)?, segments[3].clone())
            }
            ["subscriptions", _, "providers", _, "unregister"] => {
                Self::Unregister(id(2)?, segments[3].clone())
            }
            ["subscriptions", _, "providers", "microsoft.features", .., "features"] => {
                Self::Features
            }
            ["subscriptions", _, "providers", _, .., "checknameavailability"] => {
                Self::NameAvailability
            }
            ["subscriptions", _, "resources"]
            | ["subscriptions", _, "resourcegroups", _, "resources"] => {
                Self::Resources(id(count - 1)?)
            }
            ["subscriptions", _, "tagnames"] => Self::TagNames(id(2)?),
            ["subscriptions", _, "tagnames", _] => {
                Self::TagName(id(2)?.resource(TAG_NAME, &segments[3]).ok()?)
            }
            ["subscriptions", _, "tagnames", _, "tagvalues", _] => Self::TagName(
                id(2)?.resource(TAG_VALUE, &[&*segments[3], &segments[5]].join("/")).ok()?,
            ),
            [.., "providers", "microsoft.resources", "tags", "default"] if is_id => {
                Self::Tags(outside_history(id(count)?)?)
            }
            [.., "operationstatuses", _] if is_id => poll(Polling::AsyncOperation)?,
            [.., "operationresults", _] if is_id => poll(Polling::Location)?,
            _ if is_id => match id(count)? {
                id if id.is_type(DEPLOYMENT) => Self::Deployment(id),
                id if id.is_type(OPERATION_TYPE) => Self::DeploymentOperation(id),
                id => Self::Resource(outside_history(id)?),
            },
            _ if method == Method::POST => match (id(count - 1)?, segments[count - 1].clone()) {
                (id, action) if id.is_type(DEPLOYMENT) => Self::DeploymentAction(id, action),
                (id, action) => Self::Action(outside_history(id)?, action),
            },
            _ if let Some(id) = nameless(&path(count)) => Self::Nameless(id),
            _ => Self::Collection(Collection::at(&path(count))?),
        })
    }

    /// The action that a role must allow, and its scope.
    pub(super) fn action(&self, method: &Method) -> Option<(String, ResourceId)> {
        let verb = match *method {
            Method::PUT | Method::PATCH => "write",
            Method::DELETE => "delete",
            _ => "read",
        };
        let of_subscription = |what| format!("Microsoft.Resources/subscriptions/{what}/read");
        let (action, scope) = match self {
            Self::Providers(id) | Self::Provider(id, _) => (of_subscription("providers"), id),
            Self::Resources(id) => (of_subscription("resources"), id),
            Self::Register(id, namespace) => (format!("{namespace}/register/action"), id),
            Self::Unregister(id, namespace) => (format!("{namespace}/unregister/action"), id),
            Self::Collection(it) => (format!("{}/read", it.resource_type()), &it.container),
            Self::TagNames(id) => (of_subscription("tagNames"), id),
            Self::TagName(id) => (format!("Microsoft.Resources/subscriptions/tagNames/{verb}"), id),
            Self::Resource(id)
            | Self::Nameless(id)
            | Self::Tags(id)
            | Self::Deployment(id)
            | Self::DeploymentOperation(id) => (format!("{}/{verb}", id.resource_type()), id),
            Self::Action(id, name) | Self::DeploymentAction(id, name) => {
                (format!("{}/{name}/action", id.resource_type()), id)
            }
            Self::Tenants
            | Self::Subscriptions
            | Self::Subscription(_)
            | Self::Locations(_)
            | Self::Features
            | Self::NameAvailability
            | Self::Operation(_) => return None,
        };
        Some((action, scope.clone()))
    }
}

fn nameless(path: &str) -> Option<ResourceId> {
    let id = ResourceId::parse(&format!("{path}/default")).ok()?;
    types::marked(id.resource_type(), &Mark::Nameless).map(|_| id)
}

/// The history is stored beneath its deployments, where no client may write.
fn outside_history(id: ResourceId) -> Option<ResourceId> {
    let mut ancestors = std::iter::successors(id.parent(), ResourceId::parent);
    (!ancestors.any(|ancestor| ancestor.is_type(DEPLOYMENT))).then_some(id)
}

/// Spells the fixed words as Azure's ids do, whatever the client's habit.
fn respelt(mut segments: Vec<String>) -> Vec<String> {
    for (index, segment) in segments.iter_mut().enumerate().step_by(2) {
        let word = match index {
            0 if segment.eq_ignore_ascii_case("subscriptions") => "subscriptions",
            2 if segment.eq_ignore_ascii_case("resourceGroups") => "resourceGroups",
            _ if segment.eq_ignore_ascii_case("providers") => "providers",
            _ => continue,
        };
        word.clone_into(segment);
    }
    // The operations of a group's deployment have a path that names no provider.
    if let [_, _, groups, _, kind, ..] = segments.as_slice()
        && groups == "resourceGroups"
        && kind.eq_ignore_ascii_case("deployments")
    {
        segments.splice(4..4, ["providers", "Microsoft.Resources"].map(String::from));
    }
    segments
}
