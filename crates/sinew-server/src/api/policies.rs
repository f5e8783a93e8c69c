//! Azure Policy: showing the policies that the server was given, and running their deployments.

use std::sync::Arc;

use jiff::Timestamp;
use sinew_arm::{Object, ResourceId};
use sinew_cloud::{Effects, body};
use sinew_engine::{Remediator, Run};
use sinew_policy::{Assignment, Document, Kind, World};

use super::{Api, shown};
use crate::call::Call;
use crate::credentials::random;
use crate::reply::Reply;

impl Api {
    /// Azure waits some minutes, and this does not.
    pub(super) fn follow_up(&mut self, effects: &mut Effects) {
        let run = Run {
            index: 0,
            now: Timestamp::now().as_second(),
            entropy: u64::from_le_bytes(random()),
        };
        let remediator = Remediator {
            tenant: &self.tenant,
            environment: Default::default(),
            templates: &Arc::default(),
            run,
        };
        remediator.follow_up(&mut self.cloud, effects);
    }

    pub(super) fn given_policy(&self, id: &ResourceId) -> Option<Object> {
        Kind::of_type(id.resource_type())?;
        Some(
            shown::object(&self.cloud.governance.given().find(id)?.to_resource())
                .with("id", id.to_value()),
        )
    }

    /// Those of the scopes above too and, unless the filter says `atScope()`, of those beneath.
    pub(super) fn list_policies(&self, call: &Call, scope: &ResourceId, kind: Kind) -> Reply {
        let filter = call.query("$filter").unwrap_or_default().to_lowercase();
        let is_listed = |home: &ResourceId, is_given: bool| {
            let is_inherited = || {
                let subscription = scope.subscription_id().filter(|_| home.is_management_group());
                subscription.is_some_and(|it| self.cloud.is_beneath(it, home).unwrap_or(is_given))
            };
            if filter.contains("atexactscope()") {
                return home == scope;
            }
            home.contains(scope)
                || is_inherited()
                || scope.contains(home) && !filter.contains("atscope()")
        };
        let stored = self.cloud.policy_ids().filter(|id| id.is_type(kind.resource_type()));
        let stored = stored.filter(|id| id.container().is_some_and(|home| is_listed(&home, false)));
        let given = self.cloud.governance.given().of_kind(kind).map(|it| self.placed(it));
        let given = given.filter(|it| {
            let id = body::id(it, "id").filter(|id| !self.is_stored(id));
            id.and_then(|id| id.container()).is_some_and(|home| is_listed(&home, true))
        });
        Reply::list(stored.filter_map(|id| self.show(id)).chain(given))
    }

    /// A client needs an id, so what has no scope of its own stands in the server's subscription.
    fn placed(&self, document: &Arc<Document>) -> Object {
        let own = Assignment::new(document, true)
            .scope
            .filter(|it| document.id.is_some() || *it != ResourceId::tenant());
        let scope = own.unwrap_or_else(|| ResourceId::subscription(&self.subscription));
        let id =
            scope.resource(document.kind.resource_type(), &document.name).unwrap_or(scope.clone());
        let mut placed = shown::object(&document.to_resource()).with("id", id.to_value());
        if document.kind == Kind::Assignment {
            body::set(&mut placed, "properties.scope", scope.to_value());
        }
        placed
    }
}
