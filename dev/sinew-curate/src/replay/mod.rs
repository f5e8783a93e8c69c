//! Holds `plan` and `check` against recordings, by way of a template for each recorded write.

pub(crate) mod agreement;
pub(crate) mod plans;

use sinew_arm::{Object, ResourceId, Value, object};
use sinew_catalog::types::RESOURCE_GROUP;
use sinew_catalog::types::{DEPLOYMENT, DEPLOYMENT_STACK};
use sinew_engine::{Deployment, Run, Template};

use crate::recordings::ACCOUNT;

const RUN: Run = Run { index: 0, now: 0, entropy: 0 };

/// A deployment of one resource.
fn deployment(id: &ResourceId, version: &str, body: &Object) -> Deployment {
    let mut scopes = std::iter::successors(id.container(), ResourceId::container);
    let target = scopes.find(|it| it.relative().is_none() || it.is_management_group());
    let target = target.unwrap_or_else(ResourceId::tenant);
    let mut resource = escaped(&body.clone().into()).as_object().cloned().unwrap_or_default();
    for key in ["id", "scope", "resourceGroup", "subscriptionId"] {
        resource.remove(key);
    }
    resource.insert("type", id.resource_type().as_str());
    resource.insert("apiVersion", version);
    resource.insert("name", escaped(&Value::text(id.full_name())));
    if let Some(extended) = id.top_level().container().filter(|it| *it != target) {
        resource.insert("scope", extended.to_value());
    }
    let schema = match target.container() {
        None => "2019-08-01/tenantDeploymentTemplate",
        Some(_) if target.is_management_group() => "2019-08-01/managementGroupDeploymentTemplate",
        Some(_) if target.is_type(RESOURCE_GROUP) => "2019-04-01/deploymentTemplate",
        Some(_) => "2018-05-01/subscriptionDeploymentTemplate",
    };
    let json = object! {
        "$schema" => format!("https://schema.management.azure.com/schemas/{schema}.json#"),
        "contentVersion" => "1.0.0.0",
        "resources" => vec![Value::from(resource)],
    };
    Deployment {
        tenant: ACCOUNT.into(),
        management_group: target.name().into(),
        subscription: target.subscription_id().unwrap_or(ACCOUNT).into(),
        resource_group: target.resource_group_name().unwrap_or_default().into(),
        location: "westus".into(),
        ..Deployment::new("recorded", Template::unplaced(json))
    }
}

/// Text in brackets would be an expression.
fn escaped(value: &Value) -> Value {
    match value.as_str() {
        Some(text) if text.starts_with('[') && text.ends_with(']') => format!("[{text}").into(),
        _ => value.map_inside(|_, inner| escaped(inner)),
    }
}

/// Some of a number of trials.
#[derive(Default)]
pub(crate) struct Share {
    passed: u32,
    all: u32,
}

impl Share {
    fn note(&mut self, passes: bool) -> bool {
        self.passed += u32::from(passes);
        self.all += 1;
        passes
    }

    /// Prints it, and gives a fault if it is below the floor.
    fn held_to(&self, what: &str, floor: f64) -> Option<String> {
        let share = f64::from(self.passed) / f64::from(self.all.max(1));
        println!("{what}: {}/{} ({:.1}%)", self.passed, self.all, 100.0 * share);
        (share < floor).then(|| format!("{what}: below {:.1}%", 100.0 * floor))
    }
}

/// Its write runs a template, and is not that of one resource.
fn is_a_deployment(id: &ResourceId) -> bool {
    id.is_type(DEPLOYMENT) || id.is_type(DEPLOYMENT_STACK)
}
