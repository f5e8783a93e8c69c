//! Azure Policy: documents are bound into a [`Rulebook`], which judges requests.
//!
//! It knows no store. What a rule may ask beyond the request comes from a [`World`].

mod admission;
mod assignment;
mod changes;
mod document;
mod existence;
mod given;
mod landing_zones;
mod library;
mod policy;
mod rule;
mod rulebook;

use sinew_arm::{Object, ResourceId, Value};

pub use admission::{Admission, Ruling, Verdict};
pub use assignment::Assignment;
pub use document::{Document, Kind, Malformed};
pub use existence::Remediation;
pub use given::Given;
pub use landing_zones::LandingZones;
pub use policy::Policy;
pub use rule::{Effect, Rule, rewritten};
pub use rulebook::{Lack, Rulebook};

/// A resource as a request has it, or as it is stored.
#[derive(Clone, Copy)]
pub struct Resource<'a> {
    pub id: &'a ResourceId,
    pub api_version: &'a str,
    pub body: &'a Object,
}

/// What lies around a request.
pub trait World {
    /// Whether nothing exists but what is stored, and a body can hold nothing unknown.
    fn is_exact(&self) -> bool;

    /// In seconds since 1970, if it is known when the request is made.
    fn now(&self) -> Option<i64>;

    /// What `resourceGroup()` gives for a group, and `subscription()` for a subscription.
    fn scope(&self, id: &ResourceId) -> Value;

    /// `None` if it is not known where the subscription hangs.
    fn is_beneath(&self, subscription: &str, management_group: &ResourceId) -> Option<bool>;

    /// Whether a management group that only a user's file names is taken to be above.
    fn assumes_inheritance(&self) -> bool;

    /// The scope of the deployment, at which a policy without one counts as assigned.
    fn target(&self) -> ResourceId;

    /// The stored resources of a type at or beneath a scope, as a read shows them.
    fn stored(&self, scope: &ResourceId, resource_type: &str) -> Vec<(ResourceId, Object)>;
}
