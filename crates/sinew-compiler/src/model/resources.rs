//! The type, parent and scope of resources, and the expressions that stand for one.

use std::sync::Arc;

use ecow::{EcoString, eco_format};
use sinew_syntax::{DeclId, ExprId, ExprKind};
use sinew_types::ResourceSchema;

use super::{ExtensionType, Model, Symbol, TypeFault};

pub(crate) struct Resource {
    /// Absent if the type is malformed, or belongs to an extension.
    pub(crate) ty: Option<ResourceType>,
    pub(crate) origin: Origin,
    /// The resource in whose body it is declared.
    pub(crate) nested_in: Option<DeclId>,
    /// That, or what its `parent` property names.
    pub(crate) parent: Option<Reference>,
    pub(crate) schema: Option<Arc<ResourceSchema>>,
}

/// What deploys a resource.
pub(crate) enum Origin {
    Azure,
    Extension(ExtensionType),
    /// Perhaps an extension that is missing.
    Unknown,
    Refused(TypeFault),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ResourceType {
    /// In full, such as `Microsoft.Network/virtualNetworks/subnets`. A resource's type is spelt
    /// as its schema spells it.
    pub(crate) name: EcoString,
    pub(crate) api_version: EcoString,
}

/// A resource or module: one, one of a loop's, or a whole loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reference {
    pub(crate) decl: DeclId,
    /// The `collection[index]` expression that picks it, or a resource around it, from a loop.
    pub(crate) indexed: Option<ExprId>,
}

/// What a `scope` property says. An absent argument means the deployment's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DeclaredScope {
    /// There is no `scope` property.
    Inherited,
    Tenant,
    ManagementGroup {
        name: Option<ExprId>,
    },
    Subscription {
        id: Option<ExprId>,
    },
    ResourceGroup {
        subscription: Option<ExprId>,
        name: Option<ExprId>,
    },
    /// Which may be a resource group or a management group; or, wrongly, a module.
    Resource(Reference),
    /// Anything else.
    Invalid,
}

impl ResourceType {
    /// Parses `Namespace/type/…@2020-01-01[-suffix]`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (name, version) = text.split_once('@')?;
        let is_valid =
            name.contains('/') && name.split('/').all(is_segment) && is_api_version(version);
        is_valid.then(|| Self { name: name.into(), api_version: version.into() })
    }

    pub(crate) fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    /// A nested resource names only its last segment, and may inherit the API version.
    pub(crate) fn child(&self, text: &str) -> Option<Self> {
        let (segment, version) = text.split_once('@').unwrap_or((text, &self.api_version));
        let name = eco_format!("{}/{segment}", self.name);
        (is_segment(segment) && is_api_version(version))
            .then(|| Self { name, api_version: version.into() })
    }
}

pub(super) fn is_segment(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte))
}

fn is_api_version(text: &str) -> bool {
    let fits =
        |(byte, shape): (u8, u8)| if shape == b'0' { byte.is_ascii_digit() } else { byte == shape };
    text.len() >= 10 && text.bytes().zip(*b"0000-00-00").all(fits) && is_segment(text)
}

impl Model {
    /// The resource or module that an expression stands for, perhaps by way of variables.
    pub(crate) fn reference(&self, expr: ExprId) -> Option<Reference> {
        let expr = self.definition(expr);
        match (&self.tree[expr].kind, self.symbol(expr)) {
            (ExprKind::Index { base, .. }, None) => {
                let Some(Symbol::Decl(decl)) = self.symbol(self.definition(*base)) else {
                    return None;
                };
                self.tree[decl].deployable()?.header?;
                Some(Reference { decl, indexed: Some(expr) })
            }
            (ExprKind::Child { base, .. }, Some(Symbol::Decl(decl))) => {
                Some(Reference { decl, indexed: self.reference(*base).and_then(|it| it.indexed) })
            }
            (ExprKind::Name(_), Some(Symbol::Decl(decl))) => {
                self.tree[decl].deployable().map(|_| Reference { decl, indexed: None })
            }
            _ => None,
        }
    }

    /// The value of a property that is written directly in a resource's or module's body.
    pub(crate) fn body_property(&self, decl: DeclId, key: &str) -> Option<ExprId> {
        Some(self.tree.property(self.tree[decl].deployable()?.body, key)?.value)
    }

    /// The declaration's own `scope`. A child has its outermost ancestor's.
    pub(crate) fn scope(&self, decl: DeclId) -> DeclaredScope {
        let Some(value) = self.body_property(decl, "scope") else {
            return DeclaredScope::Inherited;
        };
        if let Some(reference) = self.reference(value) {
            return DeclaredScope::Resource(reference);
        }
        let Some((name, args)) = self.builtin_call(self.definition(value)) else {
            return DeclaredScope::Invalid;
        };
        match (name.text.as_str(), args) {
            ("tenant", []) => DeclaredScope::Tenant,
            ("managementGroup", [] | [_]) => {
                DeclaredScope::ManagementGroup { name: args.first().copied() }
            }
            ("subscription", [] | [_]) => DeclaredScope::Subscription { id: args.first().copied() },
            ("resourceGroup", [] | [_]) => {
                DeclaredScope::ResourceGroup { subscription: None, name: args.first().copied() }
            }
            ("resourceGroup", &[id, name]) => {
                DeclaredScope::ResourceGroup { subscription: Some(id), name: Some(name) }
            }
            _ => DeclaredScope::Invalid,
        }
    }
}
