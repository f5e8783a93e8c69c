//! What to read from Azure.

use sinew_arm::ResourceId;

#[derive(Clone, Debug)]
pub struct Query {
    pub id: ResourceId,
    /// Without one, the newest that the provider offers.
    pub api_version: Option<String>,
    pub extent: Extent,
}

/// How much of a resource group is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extent {
    Itself,
    /// The resources in it too.
    Contents,
    /// And all their children.
    Descendants,
    /// Only the policies and deployment stacks that govern it. It may be a subscription.
    Governance,
}

impl Query {
    pub fn of(id: ResourceId) -> Self {
        Self { id, api_version: None, extent: Extent::Itself }
    }
}
