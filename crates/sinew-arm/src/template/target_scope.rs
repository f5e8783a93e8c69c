//! The kind of scope that a template is deployed to, which its `$schema` names.

use crate::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TargetScope {
    Tenant,
    ManagementGroup,
    Subscription,
    ResourceGroup,
}

impl TargetScope {
    /// From the narrowest to the widest.
    pub const ALL: [Self; 4] =
        [Self::ResourceGroup, Self::Subscription, Self::ManagementGroup, Self::Tenant];

    /// By a template's `$schema`. One that is absent or unfamiliar means a resource group.
    pub fn of_schema(schema: &Value) -> Self {
        match schema.as_str().unwrap_or_default().to_ascii_lowercase() {
            schema if schema.contains("tenantdeployment") => Self::Tenant,
            schema if schema.contains("managementgroupdeployment") => Self::ManagementGroup,
            schema if schema.contains("subscriptiondeployment") => Self::Subscription,
            _ => Self::ResourceGroup,
        }
    }

    /// `None` unless the address ends in the very name of one of the four files, of any version.
    pub fn of_known_schema(address: &str) -> Option<Self> {
        fn file(address: &str) -> &str {
            address.rsplit('/').next().unwrap_or_default().trim_end_matches('#')
        }
        Self::ALL.into_iter().find(|it| file(it.schema()).eq_ignore_ascii_case(file(address)))
    }

    pub fn schema(self) -> &'static str {
        match self {
            Self::Tenant => {
                "https://schema.management.azure.com/schemas/2019-08-01/tenantDeploymentTemplate.json#"
            }
            Self::ManagementGroup => {
                "https://schema.management.azure.com/schemas/2019-08-01/managementGroupDeploymentTemplate.json#"
            }
            Self::Subscription => {
                "https://schema.management.azure.com/schemas/2018-05-01/subscriptionDeploymentTemplate.json#"
            }
            Self::ResourceGroup => {
                "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#"
            }
        }
    }

    /// The function that names such a scope, which is also how `targetScope` spells it.
    pub fn function(self) -> &'static str {
        match self {
            Self::Tenant => "tenant",
            Self::ManagementGroup => "managementGroup",
            Self::Subscription => "subscription",
            Self::ResourceGroup => "resourceGroup",
        }
    }
}
