//! One file for each rule: its page of the manual, and how it is detected.

mod child_declared_twice;
mod child_deleted;
mod concurrent_write;
pub(crate) mod dangling_reference;
pub(crate) mod dependency_cycle;
pub(crate) mod duplicate_resource;
mod ignored_property;
mod immutable_property;
mod in_use_update;
pub(crate) mod invalid_network;
pub(crate) mod invalid_property;
pub(crate) mod invalid_template;
mod missing_dependency;
mod placeholder_value;
mod property_reset;
mod provider_not_registered;
mod rewrite;
mod unstable_name;

use crate::Rule;
pub use child_deleted::RULE as CHILD_DELETED;
pub use placeholder_value::RULE as PLACEHOLDER_VALUE;
pub use property_reset::RULE as PROPERTY_RESET;
pub use rewrite::REWRITE;

/// `concurrent-write` comes after `missing-dependency`, whose findings it does not repeat.
pub static RULES: &[&Rule] = &[
    &child_deleted::RULE,
    &child_declared_twice::RULE,
    &property_reset::RULE,
    &in_use_update::RULE,
    &immutable_property::RULE,
    &missing_dependency::RULE,
    &concurrent_write::RULE,
    &dependency_cycle::RULE,
    &dangling_reference::RULE,
    &invalid_network::RULE,
    &unstable_name::RULE,
    &duplicate_resource::RULE,
    &provider_not_registered::RULE,
    &invalid_property::RULE,
    &ignored_property::RULE,
    &invalid_template::RULE,
    &placeholder_value::RULE,
];
