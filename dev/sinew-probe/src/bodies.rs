//! Ids and bodies that several tests send.

use serde_json::{Value, json};

pub const SUBSCRIPTION: &str = "/subscriptions/00000000-0000-0000-0000-000000000001";
pub const GROUP: &str = "/subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/rg";

pub fn network(path: &str) -> String {
    format!("{GROUP}/providers/Microsoft.Network/{path}")
}

pub fn deployment(scope: &str, name: &str) -> String {
    format!("{scope}/providers/Microsoft.Resources/deployments/{name}")
}

pub fn vnet(subnets: &[(&str, u8)]) -> Value {
    let subnets: Vec<_> =
        subnets.iter().map(|&(name, third)| with(subnet(third), json!({ "name": name }))).collect();
    let space = json!({ "addressPrefixes": ["10.0.0.0/16"] });
    json!({ "location": "eastus", "properties": { "addressSpace": space, "subnets": subnets } })
}

pub fn subnet(third: u8) -> Value {
    json!({ "properties": { "addressPrefix": format!("10.0.{third}.0/24") } })
}

/// An interface in a subnet of `hub`.
pub fn nic(subnet: &str) -> Value {
    let subnet = json!({ "id": network(&format!("virtualNetworks/hub/subnets/{subnet}")) });
    let configuration = json!({ "name": "ip", "properties": { "subnet": subnet } });
    json!({ "location": "eastus", "properties": { "ipConfigurations": [configuration] } })
}

/// A body as a resource of a template. A type with no dot is Microsoft.Network's.
pub fn declared(kind: &str, name: &str, after: &[&str], body: Value) -> Value {
    let kind =
        if kind.contains('.') { kind.to_owned() } else { format!("Microsoft.Network/{kind}") };
    with(
        body,
        json!({ "type": kind, "apiVersion": "2023-05-01", "name": name, "dependsOn": after }),
    )
}

pub fn template(resources: Value) -> Value {
    let schema = "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#";
    json!({ "$schema": schema, "contentVersion": "1.0.0.0", "resources": resources })
}

pub fn request(template: Value) -> Value {
    json!({ "properties": { "mode": "Incremental", "template": template } })
}

pub fn with(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}
