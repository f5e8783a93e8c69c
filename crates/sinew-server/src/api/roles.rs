//! Role definitions: Azure's own, which every scope has, and those that were written.

use sinew_arm::{Object, ResourceId, Value, object};
use sinew_catalog::Fact;
use sinew_catalog::kinds::Role;
use sinew_catalog::types::ROLE_DEFINITION;

use super::Api;
use super::filter::Filter;
use crate::call::Call;
use crate::reply::{Answer, Reply};

impl Api {
    /// Those written at the scope, above it or beneath it, and then the built-in ones.
    pub(super) fn list_roles(&self, call: &Call, scope: &ResourceId) -> Answer {
        // This filter adds the roles beneath the scope, which are listed even without it.
        let is_wide =
            call.query("$filter").is_some_and(|it| it.eq_ignore_ascii_case("atScopeAndBelow()"));
        let filter = if is_wide { Filter::default() } else { Filter::of(call)? };
        let is_near = |id: &&ResourceId| {
            id.is_type(ROLE_DEFINITION)
                && id.container().is_some_and(|own| own.contains(scope) || scope.contains(&own))
        };
        let written = self.cloud.ids_within(&ResourceId::tenant()).filter(is_near);
        let written = written.filter_map(|id| Some((id.clone(), self.show(id)?)));
        let all = written.chain(all().iter().filter_map(|role| definition(scope, role)));
        Ok(Reply::list(all.filter(|(id, view)| filter.admits(id, view)).map(|(_, view)| view)))
    }
}

pub(super) fn built_in(id: &ResourceId) -> Option<Object> {
    let scope = id.container().filter(|_| id.is_type(ROLE_DEFINITION))?;
    let role = all().iter().find(|role| role.guid.eq_ignore_ascii_case(id.name()))?;
    Some(definition(&scope, role)?.1)
}

fn all() -> &'static [Fact<Role>] {
    sinew_catalog::of(ROLE_DEFINITION).rows()
}

/// Its id names the subscription that it is seen from, if there is one.
fn definition(scope: &ResourceId, role: &Role) -> Option<(ResourceId, Object)> {
    let home = scope.subscription_id().map_or_else(ResourceId::tenant, ResourceId::subscription);
    let id = home.resource(ROLE_DEFINITION, &role.guid).ok()?;
    let properties = object! {
        "roleName" => role.name.as_str(),
        "type" => "BuiltInRole",
        "assignableScopes" => vec![Value::from("/")],
        "permissions" => Value::clone(&role.permissions),
    };
    let view = object! {
        "id" => id.to_value(),
        "name" => role.guid.as_str(),
        "type" => ROLE_DEFINITION,
        "properties" => properties,
    };
    Some((id, view))
}
