//! Where assignments and exemptions hold.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use sinew_arm::{ResourceId, Value, texts_may_agree};
use sinew_catalog::condition::{all, any};
use sinew_catalog::regions;

use crate::document::as_id;
use crate::rule::policy_type;
use crate::{Document, Resource, World};

/// An assignment or an exemption: both have a scope, and selectors that narrow it.
pub struct Assignment {
    pub document: Arc<Document>,
    /// Whether it existed before anything was deployed.
    pub is_given: bool,
    /// Without one, it holds where the deployment goes.
    pub scope: Option<ResourceId>,
    excluded: Vec<Option<ResourceId>>,
}

/// What is known of the scopes above a resource.
#[derive(Clone, Copy)]
pub(crate) struct Hierarchy<'a> {
    pub world: &'a dyn World,
    pub inherited: &'a BTreeMap<String, BTreeSet<ResourceId>>,
}

impl Assignment {
    pub fn new(document: &Arc<Document>, is_given: bool) -> Self {
        let by_id = document.id.as_ref().and_then(ResourceId::container);
        Self {
            scope: by_id.or_else(|| as_id(document.get("scope"))),
            excluded: match document.get("notScopes") {
                Value::Null => Vec::new(),
                Value::Array(scopes) => scopes.iter().map(as_id).collect(),
                _ => vec![None],
            },
            document: Arc::clone(document),
            is_given,
        }
    }

    pub fn name(&self) -> &str {
        &self.document.name
    }

    /// Its own id, or else one that is made from its name.
    pub fn id(&self) -> ResourceId {
        self.document.id.clone().unwrap_or_else(|| {
            let scope = self.scope.clone().unwrap_or_else(ResourceId::tenant);
            scope.resource(self.document.kind.resource_type(), self.name()).unwrap_or(scope)
        })
    }

    pub(crate) fn covers(&self, resource: Resource<'_>, above: Hierarchy<'_>) -> Option<bool> {
        let is_within = match &self.scope {
            Some(scope) if self.is_given && scope.is_management_group() => {
                above.inherits(resource.id, scope)
            }
            Some(scope) => above.has_within(resource.id, scope),
            None => above.has_within(resource.id, &above.world.target()),
        };
        if is_within == Some(false) {
            return is_within;
        }
        let is_excluded =
            any(self.excluded.iter().map(|scope| above.has_within(resource.id, scope.as_ref()?)));
        let is_selected = match self.document.get("resourceSelectors") {
            Value::Null => Some(true),
            Value::Array(choices) if choices.is_empty() => Some(true),
            Value::Array(choices) => any(choices.iter().map(|it| selects(it, Some(resource), ""))),
            _ => None,
        };
        let is_enforced = self.document.get("enforcementMode").is_known().then_some(true);
        all([is_within, is_excluded.map(|it| !it), is_selected, is_enforced])
    }
}

impl Hierarchy<'_> {
    fn has_within(self, id: &ResourceId, scope: &ResourceId) -> Option<bool> {
        if scope.is_management_group() {
            let subscription = id.subscription_id()?;
            let inherited = self.inherited.get(&subscription.to_lowercase());
            let is_known = inherited.is_some_and(|groups| groups.contains(scope));
            return any([Some(is_known), self.world.is_beneath(subscription, scope)]);
        }
        let may_be_within = || {
            let [own, other] = [id, scope].map(|it| it.as_str().to_lowercase());
            let mut own = own.split('/');
            other.split('/').all(|step| own.next().is_some_and(|own| texts_may_agree(own, step)))
        };
        let is_in_doubt = (id.has_holes() || scope.has_holes()) && may_be_within();
        if scope.contains(id) { Some(true) } else { (!is_in_doubt).then_some(false) }
    }

    /// For an assignment at a management group that came from a state or a file.
    fn inherits(self, id: &ResourceId, group: &ResourceId) -> Option<bool> {
        let was_pulled = self.inherited.values().any(|groups| groups.contains(group));
        match self.inherited.get(&id.subscription_id()?.to_lowercase()) {
            Some(groups) if was_pulled => Some(groups.contains(group)),
            _ => {
                let assumed = (!was_pulled && self.world.assumes_inheritance()).then_some(true);
                self.has_within(id, group).or(assumed)
            }
        }
    }
}

/// Whether all the `selectors` of `holder` pick a resource, or a member of an initiative.
pub(crate) fn selects(
    holder: &Value,
    resource: Option<Resource<'_>>,
    reference: &str,
) -> Option<bool> {
    let picks = |selector: &Value| {
        let location = || Some(resource?.body.get("location").unwrap_or(&Value::Null));
        let own = match selector.at("kind").as_str()?.to_lowercase().as_str() {
            "policydefinitionreferenceid" => reference,
            "resourcetype" => policy_type(resource?.id),
            "resourcelocation" if location()?.is_null() => "",
            "resourcelocation" => location()?.as_str()?,
            "resourcewithoutlocation"
                if location()?.is_null() && resource?.id.group().is_none() =>
            {
                "subscriptionLevelResources"
            }
            "resourcewithoutlocation" => "",
            _ => return None,
        };
        let has = |list: &Value| {
            let is_own = |it: &Value| Some(regions::plain(it.as_str()?) == regions::plain(own));
            any(list.as_array()?.iter().map(is_own))
        };
        match selector.at("in") {
            Value::Null => has(selector.at("notIn")).map(|is_listed| !is_listed),
            listed => has(listed),
        }
    };
    match holder.at("selectors") {
        Value::Null => Some(true),
        selectors => all(selectors.as_array()?.iter().map(picks)),
    }
}
