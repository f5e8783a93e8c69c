//! `auditIfNotExists` and `deployIfNotExists`, which look for a related resource after a write.

use std::sync::Arc;

use sinew_arm::{Object, ResourceId, TypeName, Value, evaluate_json};
use sinew_catalog::condition::any;
use sinew_catalog::kinds::Mark;
use sinew_catalog::types;
use sinew_source::Pointer;

use crate::rule::{Functions, policy_type};
use crate::{Effect, Policy, Resource, Ruling, Verdict, World};

/// What a policy does about a resource that lacks its related one.
pub enum Remediation {
    Audit(Verdict),
    Deploy {
        /// A resource group or a subscription.
        scope: ResourceId,
        location: Option<String>,
        template: Object,
        /// As `{name: {value}}`.
        parameters: Value,
    },
}

impl Policy {
    /// `None` unless the rule surely matches, and no related resource can satisfy it.
    pub fn follow_up(
        self: &Arc<Self>,
        resource: Resource<'_>,
        world: &dyn World,
    ) -> Option<Remediation> {
        let functions = self.functions(resource, world);
        self.rule.holds(&functions).filter(|matches| *matches)?;
        let related = TypeName::from(self.detail("type", &functions)?.as_str()?);
        if self.is_satisfied(&related, resource, &functions, world)? {
            return None;
        }
        if self.effect_on(Some(resource))? == Effect::AuditIfNotExists {
            return Some(Remediation::Audit(Verdict {
                policy: Arc::clone(self),
                ruling: Ruling::Audited,
                at: Pointer::root(),
                reason: format!("no {} is as the policy wants it", types::noun(&related)),
                reads_region: false,
            }));
        }
        let deployment = self.rule.details.at("deployment");
        let evaluated = |at| evaluate_json(deployment.at(at), &functions).ok();
        Some(Remediation::Deploy {
            scope: self.scope_named_by("deploymentScope", resource.id, &functions)?,
            location: evaluated("location")?.as_str().map(str::to_owned),
            template: deployment.at("properties.template").as_object()?.clone(),
            parameters: evaluated("properties.parameters")?,
        })
    }

    fn is_satisfied(
        &self,
        related: &TypeName,
        resource: Resource<'_>,
        functions: &Functions<'_>,
        world: &dyn World,
    ) -> Option<bool> {
        let (id, name) = (resource.id, self.detail("name", functions)?);
        let name = if name.is_null() { None } else { Some(name.as_text()?) };
        let own_type = id.resource_type();
        let is_itself = *related == policy_type(id);
        let is_beneath = is_itself
            || std::iter::successors(related.parent(), TypeName::parent).any(|it| it == *own_type)
            || types::marked(related, &Mark::Extension).is_some();
        let scope = match is_beneath {
            true => id.clone(),
            false => self.scope_named_by("existenceScope", id, functions)?,
        };
        let mut candidates = world.stored(&scope, if is_itself { own_type } else { related });
        // What extends another resource, such as a child of this one, is that one's.
        candidates.retain(|(other, _)| {
            let extended = other.top_level().container().filter(|it| it.relative().is_some());
            other == id
                || extended.is_none_or(|it| it == *id) && name.is_none_or(|it| has_name(other, it))
        });
        let last_name = name.and_then(|it| it.rsplit('/').next()).unwrap_or("default");
        let may_be_unseen = types::needs_no_write(related, last_name)
            || name.is_some_and(sinew_arm::has_holes)
            || !is_beneath && !world.is_exact();
        if candidates.is_empty() {
            return (!may_be_unseen).then_some(false);
        }
        let answers = candidates
            .iter()
            .map(|(id, body)| self.rule.exists(functions, Resource { id, body, ..resource }));
        any(answers.chain([(is_beneath || world.is_exact()).then_some(false)]))
    }

    /// The group or the subscription that a member of `details` chooses.
    fn scope_named_by(
        &self,
        key: &str,
        id: &ResourceId,
        functions: &Functions<'_>,
    ) -> Option<ResourceId> {
        let subscription = id.subscription_id()?;
        if self
            .detail(key, functions)?
            .as_str()
            .is_some_and(|it| it.eq_ignore_ascii_case("Subscription"))
        {
            return Some(ResourceId::subscription(subscription));
        }
        match self.detail("resourceGroupName", functions)? {
            Value::Null => id.group(),
            name => Some(ResourceId::resource_group(subscription, name.as_text()?)),
        }
    }

    /// `None` if it cannot be evaluated.
    fn detail(&self, key: &str, functions: &Functions<'_>) -> Option<Value> {
        evaluate_json(self.rule.details.at(key), functions).ok()
    }
}

/// A `?` stands for any last segment.
fn has_name(id: &ResourceId, name: &str) -> bool {
    let own = if name.contains('/') { id.full_name() } else { id.name().to_owned() };
    match name.strip_suffix("/?") {
        Some(parent) => {
            own.rsplit_once('/').is_some_and(|(own, _)| own.eq_ignore_ascii_case(parent))
        }
        None => own.eq_ignore_ascii_case(name),
    }
}
