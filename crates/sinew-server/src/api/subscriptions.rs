//! The tenant, its subscriptions and their regions.

use sinew_arm::{Object, ResourceId, object};
use sinew_catalog::regions;

use super::lists::past;
use super::{Api, shown};
use crate::reply::Reply;

impl Api {
    pub(super) fn tenants(&self) -> Reply {
        let tenant = self.tenant.as_str();
        Reply::list([object! { "id" => format!("/tenants/{tenant}"), "tenantId" => tenant }])
    }

    /// Any subscription can be used. The default comes first, then those that hold something.
    pub(super) fn subscriptions(&self) -> Reply {
        let (tenant, default) =
            (ResourceId::tenant(), ResourceId::subscription(&self.subscription));
        let from = |first: ResourceId| {
            Some(ResourceId::subscription(
                self.cloud.ids_from(&tenant, &first).next()?.subscription_id()?,
            ))
        };
        let used = std::iter::successors(from(ResourceId::subscription("")), |id| from(past(id)?));
        let all = std::iter::once(default.clone()).chain(used.filter(|id| *id != default));
        Reply::list(all.map(|id| self.subscription(&id)))
    }

    pub(super) fn subscription(&self, id: &ResourceId) -> Object {
        let is_default = id.name().eq_ignore_ascii_case(&self.subscription);
        object! {
            "id" => id.to_value(),
            "subscriptionId" => id.name(),
            "tenantId" => self.tenant.as_str(),
            "displayName" => if is_default { "sinew" } else { id.name() },
            "state" => "Enabled",
            "tags" => shown::object(&self.cloud.tags(id)),
        }
    }
}

/// For clients that turn a display name into a name. A write may name any other region too.
pub(super) fn locations(subscription: &ResourceId) -> Reply {
    Reply::list(regions::all().map(|region| {
        let name = regions::plain(region);
        object! { "id" => format!("{subscription}/locations/{name}"), "name" => name, "displayName" => region }
    }))
}
