//! The functions that describe where and when a deployment runs.

use std::hash::Hash;

use ecow::EcoString;

use super::{Environment, Template};
use crate::eval::function_key;
use crate::functions::{Answer, Arguments, Function, MANY, Returns, Stop, dates, hash, ids};
use crate::{Budget, EvalError, Kind, Object, ResourceId, Unknown, Value, object};

/// Where and when a deployment runs.
#[derive(Clone, Debug)]
pub struct Context {
    /// A resource group, a subscription, a management group or the tenant.
    pub target: ResourceId,
    pub tenant: EcoString,
    pub environment: Environment,
    /// The deployment's name, which may have holes.
    pub name: EcoString,
    /// The resource group's location, or above a group the deployment's own.
    pub location: Value,
    /// The resource group's tags, if they are known.
    pub tags: Option<Value>,
    /// The `templateLink` that the template was reached by, if any.
    pub link: Option<Value>,
    pub moment: Moment,
}

/// What differs from one run to the next.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    /// What `utcNow` says, in seconds since 1970.
    pub now: i64,
    /// Seeds `newGuid`.
    pub entropy: u64,
}

type Body = fn(&Context, &Template, &Arguments<'_>) -> Answer;

impl Context {
    /// Whether nothing but the moment tells the two apart.
    pub(super) fn is_same_place(&self, other: &Self) -> bool {
        let Self { target, tenant, environment, name, location, tags, link, moment: _ } = self;
        let is_identical = |own: &Option<Value>, theirs: &Option<Value>| match (own, theirs) {
            (Some(own), Some(theirs)) => own.is_identical(theirs),
            _ => own.is_none() && theirs.is_none(),
        };
        (target.as_str(), tenant, environment, name)
            == (other.target.as_str(), &other.tenant, &other.environment, &other.name)
            && location.is_identical(&other.location)
            && is_identical(tags, &other.tags)
            && is_identical(link, &other.link)
    }

    pub fn call(
        &self,
        name: &str,
        values: &[Value],
        template: &Template,
        budget: &Budget,
    ) -> Option<Result<Value, EvalError>> {
        let undecided: Body = |_, _, _| Err(Stop::Unknown);
        let (arity, kind, body): (_, _, Body) = match function_key(name, &mut [0; 32]) {
            b"deployer" => (0..=0, Kind::Object, |this, _, _| Ok(this.deployer())),
            b"deployment" => {
                (0..=0, Kind::Object, |this, template, _| Ok(this.deployment(template)))
            }
            b"environment" => (0..=0, Kind::Object, |this, _, _| Ok(this.environment.value())),
            b"extensions" | b"externalinputs" => (1..=1, Kind::Any, undecided),
            b"managementgroup" => (0..=1, Kind::Object, |this, _, _| this.management_group()),
            b"managementgroupresourceid" => (2..=MANY, Kind::String, |this, _, call| {
                ids::management_group_resource_id(call, &this.target)
            }),
            // Which zones, API versions and roles exist is Azure's to say.
            b"pickzones" => (3..=5, Kind::Array, undecided),
            b"providers" | b"roledefinitions" => (1..=2, Kind::Object, undecided),
            b"resourcegroup" => (0..=0, Kind::Object, |this, _, _| this.resource_group()),
            b"resourceid" => {
                (2..=MANY, Kind::String, |this, _, call| ids::resource_id(call, &this.target))
            }
            b"subscription" => (0..=0, Kind::Object, |this, _, _| this.subscription()),
            b"subscriptionresourceid" => (2..=MANY, Kind::String, |this, _, call| {
                ids::subscription_resource_id(call, &this.target)
            }),
            b"tenant" => (0..=0, Kind::Object, |this, _, _| Ok(this.tenant())),
            b"utcnow" => {
                (0..=1, Kind::String, |this, _, call| dates::utc_now(call, this.moment.now))
            }
            _ => return None,
        };
        let body = |call: &Arguments<'_>| {
            budget.spend(if kind == Kind::Object { 24 } else { 2 })?;
            body(self, template, call)
        };
        Some(Function { arity, returns: Returns::A(kind), body }.apply(name, values, budget))
    }

    /// `serial` counts the calls within one deployment.
    pub(super) fn new_guid(&self, serial: u32) -> Value {
        let Self { target, name, moment, .. } = self;
        hash::guid_of(&format!("{} {} {name} {serial}", moment.entropy, target.as_str())).into()
    }

    fn resource_group(&self) -> Answer {
        let name = self.target.resource_group_name().ok_or_else(|| self.out_of_scope())?;
        let mut group = object! {
            "id" => self.target.to_value(),
            "name" => Value::text(name),
            "type" => self.target.resource_type().as_str(),
            "location" => self.location.clone(),
        };
        if let Some(tags) = &self.tags {
            group.insert("tags", tags.clone());
        }
        Ok(open(group, "resourceGroup", &self.target))
    }

    fn subscription(&self) -> Answer {
        let id = self.target.subscription_id().ok_or_else(|| self.out_of_scope())?;
        let subscription = object! {
            "id" => Value::text(format!("/subscriptions/{id}")),
            "subscriptionId" => Value::text(id),
            "tenantId" => self.tenant.clone(),
        };
        Ok(open(subscription, "subscription", id))
    }

    fn management_group(&self) -> Answer {
        if !self.target.is_management_group() {
            return Err(self.out_of_scope());
        }
        let group =
            object! { "id" => self.target.to_value(), "name" => Value::text(self.target.name()) };
        Ok(open(group, "managementGroup", &self.target))
    }

    fn tenant(&self) -> Value {
        let id = &self.tenant;
        open(object! { "id" => format!("/tenants/{id}"), "tenantId" => id.clone() }, "tenant", id)
    }

    fn deployer(&self) -> Value {
        open(object! { "tenantId" => self.tenant.clone() }, "deployer", "")
    }

    fn deployment(&self, template: &Template) -> Value {
        let summary = ["contentVersion", "metadata"].into_iter();
        let summary = summary.filter_map(|key| Some((key, template.json.get(key)?.clone())));
        let mut properties = object! { "template" => summary.collect::<Object>() };
        if let Some(link) = &self.link {
            properties.insert("templateLink", link.clone());
        }
        let mut deployment =
            object! { "name" => Value::text(self.name.clone()), "properties" => properties };
        if self.target.resource_group_name().is_none() {
            deployment.insert("location", self.location.clone());
        }
        open(deployment, "deployment", (&self.target, &self.name))
    }

    fn out_of_scope(&self) -> Stop {
        let is_tenant = self.target == ResourceId::tenant();
        let target = if is_tenant { "the tenant".to_owned() } else { self.target.to_string() };
        Stop::Mistyped(format!("has no meaning in a deployment to {target}"))
    }
}

/// Azure answers with more members than can be known here.
pub(super) fn open(object: Object, label: &str, identity: impl Hash) -> Value {
    object.with_rest(Unknown::new(Kind::Object, label, identity)).into()
}
