//! The evidence for behaviour that the model has in code.

use crate::{Evidence, Footing};

pub const fn documented(source: &'static str) -> Evidence {
    Evidence::new(Footing::Documented, source)
}

pub const fn recorded(source: &'static str) -> Evidence {
    Evidence::new(Footing::Recorded, source)
}

pub const fn inferred(source: &'static str) -> Evidence {
    Evidence::new(Footing::Inferred, source)
}

pub const SPECIFICATION: Evidence =
    documented("https://github.com/Azure/bicep-types-az/tree/1f896de2db/generated");

/// The same schemas, where Azure may be more lenient than they are.
pub const SCHEMAS: Evidence = Evidence { footing: Footing::Specified, ..SPECIFICATION };

/// What a write omits returns to its default, and Complete mode deletes what is not listed.
pub const DEPLOYMENT_MODES: Evidence = documented(
    "https://learn.microsoft.com/azure/azure-resource-manager/templates/deployment-modes",
);

/// What Azure showed after a write, set against what the write sent.
pub(crate) const CLIENT_RECORDINGS: Evidence = recorded(
    "https://github.com/Azure/azure-cli/tree/azure-cli-2.77.0/src/azure-cli/azure/cli/command_modules",
);

/// A resource that is written without an identity shows none. Some types may keep an earlier one.
pub const NO_IDENTITY: Evidence = inferred("https://github.com/Azure/AzOps/issues/36");

/// A writer of a list that reads itself is refused as a circular dependency.
pub const SELF_READ: Evidence = recorded(
    "https://github.com/claestom/azure-monitor-lab/issues/17; https://github.com/polymind-inc/acmebot/issues/1089",
);

/// The effects of Azure Policy, and their order.
pub const POLICY_EFFECTS: Evidence =
    documented("https://learn.microsoft.com/azure/governance/policy/concepts/effect-basics");
/// A rule whose evaluation fails denies the request.
pub const POLICY_RULES: Evidence = documented(
    "https://learn.microsoft.com/azure/governance/policy/concepts/definition-structure-policy-rule",
);
/// An append that would replace a value denies the request, and so do changes that disagree.
pub const POLICY_CONFLICTS: Evidence = documented(
    "https://learn.microsoft.com/azure/governance/policy/concepts/effect-append; \
    https://learn.microsoft.com/azure/governance/policy/concepts/effect-modify",
);
/// What leaves a stack's template is detached or deleted.
pub const DEPLOYMENT_STACKS: Evidence =
    documented("https://learn.microsoft.com/azure/azure-resource-manager/bicep/deployment-stacks");
