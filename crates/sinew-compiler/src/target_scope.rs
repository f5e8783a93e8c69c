//! The scope to which a file is deployed.

use ecow::EcoString;
use sinew_syntax::{DeclKind, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TargetScope {
    Tenant,
    ManagementGroup,
    Subscription,
    ResourceGroup,
}

impl TargetScope {
    pub(crate) fn of(tree: &Tree) -> Self {
        let written = tree.top_level.iter().find_map(|id| match tree[*id].kind {
            DeclKind::TargetScope { value } => tree.string(value),
            _ => None,
        });
        match written.map(EcoString::as_str) {
            Some("tenant") => Self::Tenant,
            Some("managementGroup") => Self::ManagementGroup,
            Some("subscription") => Self::Subscription,
            _ => Self::ResourceGroup,
        }
    }
}
