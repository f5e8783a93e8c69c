//! The registry of rules. Each has a file with its page of the manual, and how it is detected.

mod notices;

pub use notices::REWRITE;

use crate::Rule;

macro_rules! register {
    ($($file:ident: $name:ident,)*) => {
        $(mod $file; pub use $file::RULE as $name;)*
        static FAULTS: &[&Rule] = &[$(&$name),*];
    };
}

// `concurrent-write` comes after `missing-dependency`, whose findings it does not repeat.
register! {
    child_deleted: CHILD_DELETED,
    child_declared_twice: CHILD_DECLARED_TWICE,
    property_reset: PROPERTY_RESET,
    in_use_update: IN_USE_UPDATE,
    immutable_property: IMMUTABLE_PROPERTY,
    unverified_change: UNVERIFIED_CHANGE,
    resource_detached: RESOURCE_DETACHED,
    policy_denied: POLICY_DENIED,
    policy_drift: POLICY_DRIFT,
    policy_audit: POLICY_AUDIT,
    missing_dependency: MISSING_DEPENDENCY,
    concurrent_write: CONCURRENT_WRITE,
    dependency_cycle: DEPENDENCY_CYCLE,
    dangling_reference: DANGLING_REFERENCE,
    invalid_network: INVALID_NETWORK,
    unstable_name: UNSTABLE_NAME,
    duplicate_resource: DUPLICATE_RESOURCE,
    no_room: NO_ROOM,
    provider_not_registered: PROVIDER_NOT_REGISTERED,
    invalid_name: INVALID_NAME,
    invalid_property: INVALID_PROPERTY,
    ignored_property: IGNORED_PROPERTY,
    unknown_to_schema: UNKNOWN_TO_SCHEMA,
    invalid_template: INVALID_TEMPLATE,
    placeholder_value: PLACEHOLDER_VALUE,
}

/// The rules about templates, whose levels can be set.
pub fn of_faults() -> impl Iterator<Item = &'static Rule> {
    FAULTS.iter().copied()
}

/// Every code that a report can have, but for the compiler's.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    of_faults().chain([&REWRITE]).chain(notices::OF_INPUT)
}

pub fn named(name: &str) -> Option<&'static Rule> {
    all().find(|rule| rule.name.eq_ignore_ascii_case(name))
}
