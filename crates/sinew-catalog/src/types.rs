//! The resource types that the model's code names, and what people call a type.

use sinew_arm::path::Found;
use sinew_arm::{Object, Value};
use sinew_facts::Fact;
use sinew_facts::condition::View;
use sinew_facts::kinds::{Allowed, Mark, Noun, Trait};

pub const AGENT_POOL: &str = "Microsoft.ContainerService/managedClusters/agentPools";
pub const APP_GATEWAY: &str = "Microsoft.Network/applicationGateways";
pub const APP_GATEWAY_CONFIGURATION: &str =
    "Microsoft.Network/applicationGateways/gatewayIPConfigurations";
pub const APP_GATEWAY_FRONTEND: &str =
    "Microsoft.Network/applicationGateways/frontendIPConfigurations";
pub const BALANCER: &str = "Microsoft.Network/loadBalancers";
pub const BALANCER_FRONTEND: &str = "Microsoft.Network/loadBalancers/frontendIPConfigurations";
pub const BALANCER_POOL: &str = "Microsoft.Network/loadBalancers/backendAddressPools";
pub const BASTION_CONFIGURATION: &str =
    "Microsoft.Network/bastionHosts/bastionHostIpConfigurations";
pub const CLUSTER: &str = "Microsoft.ContainerService/managedClusters";
pub const CONTAINER_APP: &str = "Microsoft.App/containerApps";
pub const CONTAINER_APPS: &str = "Microsoft.App/managedEnvironments";
pub const DATABRICKS: &str = "Microsoft.Databricks/workspaces";
pub const DEPLOYMENT: &str = "Microsoft.Resources/deployments";
pub const DEPLOYMENT_STACK: &str = "Microsoft.Resources/deploymentStacks";
pub const DIAGNOSTIC_SETTING: &str = "Microsoft.Insights/diagnosticSettings";
pub const DNS_INBOUND: &str = "Microsoft.Network/dnsResolvers/inboundEndpoints";
pub const FIREWALL: &str = "Microsoft.Network/azureFirewalls";
pub const FIREWALL_CONFIGURATION: &str =
    "Microsoft.Network/azureFirewalls/azureFirewallIpConfigurations";
pub const FIREWALL_POLICY: &str = "Microsoft.Network/firewallPolicies";
pub const FRONT_DOOR: &str = "Microsoft.Network/frontDoors";
pub const GATEWAY: &str = "Microsoft.Network/virtualNetworkGateways";
pub const GATEWAY_CONFIGURATION: &str = "Microsoft.Network/virtualNetworkGateways/ipConfigurations";
pub const LOCK: &str = "Microsoft.Authorization/locks";
pub const MACHINE: &str = "Microsoft.Compute/virtualMachines";
pub const MANAGED_INSTANCE: &str = "Microsoft.Sql/managedInstances";
pub const NAT_GATEWAY: &str = "Microsoft.Network/natGateways";
pub const NIC: &str = "Microsoft.Network/networkInterfaces";
pub const NIC_CONFIGURATION: &str = "Microsoft.Network/networkInterfaces/ipConfigurations";
pub const NSG: &str = "Microsoft.Network/networkSecurityGroups";
pub const NSG_RULE: &str = "Microsoft.Network/networkSecurityGroups/securityRules";
pub const PEERING: &str = "Microsoft.Network/virtualNetworks/virtualNetworkPeerings";
pub const POLICY_ASSIGNMENT: &str = "Microsoft.Authorization/policyAssignments";
pub const POLICY_DEFINITION: &str = "Microsoft.Authorization/policyDefinitions";
pub const POLICY_EXEMPTION: &str = "Microsoft.Authorization/policyExemptions";
pub const POLICY_INITIATIVE: &str = "Microsoft.Authorization/policySetDefinitions";
pub const PRIVATE_ENDPOINT: &str = "Microsoft.Network/privateEndpoints";
pub const PUBLIC_IP: &str = "Microsoft.Network/publicIPAddresses";
pub const RESOURCE_GROUP: &str = "Microsoft.Resources/resourceGroups";
pub const ROLE_ASSIGNMENT: &str = "Microsoft.Authorization/roleAssignments";
pub const ROLE_DEFINITION: &str = "Microsoft.Authorization/roleDefinitions";
pub const ROUTE: &str = "Microsoft.Network/routeTables/routes";
pub const ROUTE_TABLE: &str = "Microsoft.Network/routeTables";
pub const RULE_COLLECTION_GROUP: &str = "Microsoft.Network/firewallPolicies/ruleCollectionGroups";
pub const SCALE_SET: &str = "Microsoft.Compute/virtualMachineScaleSets";
pub const SITE: &str = "Microsoft.Web/sites";
pub const SLOT: &str = "Microsoft.Web/sites/slots";
pub const STORAGE_ACCOUNT: &str = "Microsoft.Storage/storageAccounts";
pub const SUBNET: &str = "Microsoft.Network/virtualNetworks/subnets";
pub const TAGS: &str = "Microsoft.Resources/tags";
pub const TEMPLATE_SPEC_VERSION: &str = "Microsoft.Resources/templateSpecs/versions";
pub const USER_IDENTITY: &str = "Microsoft.ManagedIdentity/userAssignedIdentities";
pub const VAULT: &str = "Microsoft.KeyVault/vaults";
pub const VNET: &str = "Microsoft.Network/virtualNetworks";
pub const VPN_CONNECTION: &str = "Microsoft.Network/vpnGateways/vpnConnections";

/// The row that gives a type this mark, if it has it.
pub fn marked(resource_type: &str, mark: &Mark) -> Option<&'static Fact<Trait>> {
    crate::of(resource_type).rows::<Trait>().iter().find(|fact| fact.is == *mark)
}

/// Whether this child only goes with its parent, as a SQL server's `master` database does.
pub fn is_undeletable(resource_type: &str, name: &str) -> bool {
    marked(resource_type, &Mark::Undeletable(name.to_lowercase())).is_some()
}

/// Whether its parts name each other by id.
pub fn is_self_referring(resource_type: &str) -> bool {
    marked(resource_type, &Mark::SelfReferring).is_some()
}

pub const MAX_DEPLOYMENT_NAME_CHARS: usize = 64;

/// For a deployment that is submitted by itself. One in a template is judged as any resource is.
pub fn may_name_deployment(name: &str) -> bool {
    let (value, nothing) = (Value::text(name), Object::new());
    let passes = |row: &Allowed| row.require.pass(Found::Value(&value), View::of(&nothing));
    let mut rows = crate::of(DEPLOYMENT).rows::<Allowed>().iter().filter(|row| row.is_name());
    name.chars().count() <= MAX_DEPLOYMENT_NAME_CHARS && rows.all(|row| passes(row) != Some(false))
}

/// The last segment of a type, such as `subnets`.
pub fn kind_of(resource_type: &str) -> &str {
    resource_type.rsplit('/').next().unwrap_or_default()
}

/// What to call one resource of a type in a sentence: `subnet`, `route table`.
pub fn noun(resource_type: &str) -> String {
    if let Some(fact) = crate::of(resource_type).rows::<Noun>().first() {
        return fact.noun.clone();
    }
    let plural = kind_of(resource_type);
    // The types of DNS records, such as `NS`, are no plurals.
    if !plural.is_empty() && plural.chars().all(|c| c.is_ascii_uppercase()) {
        return format!("{plural} record set");
    }
    let mut words = String::new();
    let mut after_lower = false;
    for c in plural.replace("IP", "Ip").chars() {
        if c.is_uppercase() && after_lower {
            words.push(' ');
        }
        after_lower = c.is_lowercase();
        words.extend(c.to_lowercase());
    }
    [("ies", "y"), ("sses", "ss"), ("s", "")]
        .iter()
        .find_map(|(plural, singular)| Some(format!("{}{singular}", words.strip_suffix(plural)?)))
        .unwrap_or(words)
}

/// The same with `a` or `an`.
pub fn one(resource_type: &str) -> String {
    let noun = noun(resource_type);
    let is_spelt_out = noun.bytes().take(2).all(|it| it.is_ascii_uppercase());
    let vowels = if is_spelt_out { "AEFHILMNORSX" } else { "aeioAEIO" };
    format!("{} {noun}", if noun.starts_with(|c| vowels.contains(c)) { "an" } else { "a" })
}

/// Children that come into being with their parent, so that writing one only updates it.
///
/// Beside those that a trait names, the specifications give such a child a fixed name; a SQL
/// server is born with `master`, and a messaging namespace with its first key.
pub fn is_born_with_parent(resource_type: &str, name: &str) -> bool {
    if resource_type.matches('/').count() < 2 {
        return false;
    }
    let is_it = |other: &str| other == "*" || other.eq_ignore_ascii_case(name);
    let stated = crate::of(resource_type).rows::<Trait>().iter().find_map(|fact| match &fact.is {
        Mark::Born(names) => names.iter().any(|it| is_it(it)).then_some(true),
        Mark::Unborn(names) => names.iter().any(|it| is_it(it)).then_some(false),
        _ => None,
    });
    stated.unwrap_or_else(|| {
        let fixed = ["default", "current", "master", "RootManageSharedAccessKey"];
        let is_named =
            fixed.into_iter().any(is_it) || kind_of(resource_type).eq_ignore_ascii_case("config");
        // A member of its parent's list is there only if it was listed, whatever its name.
        is_named && crate::collections::of_child(resource_type).is_none()
    })
}

/// Whether it can be named, and written beneath, as soon as its parent exists.
pub fn needs_no_write(resource_type: &str, name: &str) -> bool {
    is_born_with_parent(resource_type, name) || marked(resource_type, &Mark::Implied).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nouns_are_singular_words() {
        assert_eq!(noun(FIREWALL_POLICY), "firewall policy");
        assert_eq!(noun(BALANCER_FRONTEND), "frontend ip configuration");
        assert_eq!(noun(&NSG.to_lowercase()), "NSG");
        assert_eq!([NSG, SITE, SUBNET].map(one), ["an NSG", "an app", "a subnet"]);
    }
}
