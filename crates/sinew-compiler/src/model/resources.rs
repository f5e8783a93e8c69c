//! The type, parent and scope of resources, and the expressions that stand for one.

use std::sync::Arc;

use ecow::{EcoString, eco_format};
use sinew_syntax::{DeclId, DeclKind, ExprId, ExprKind, Tree};
use sinew_types::ResourceSchema;

use super::{ExtensionType, Model, NamedType, Symbol, TypeFault};
use crate::phases::Context;
use crate::{Lack, Unavailable};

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
pub(crate) enum Scope {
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TargetScope {
    Tenant,
    ManagementGroup,
    Subscription,
    ResourceGroup,
}

impl TargetScope {
    pub(super) fn of(tree: &Tree) -> Self {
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
    fn child(&self, text: &str) -> Option<Self> {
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

pub(super) fn describe(model: &mut Model, context: &mut Context) {
    let tree = Arc::clone(&model.tree);
    let mut pending: Vec<_> = tree.top_level.iter().map(|id| (*id, None::<DeclId>)).collect();
    while let Some((decl, nested_in)) = pending.pop() {
        let DeclKind::Resource(resource) = &tree[decl].kind else { continue };
        let outer = nested_in.and_then(|outer| model.resource(outer));
        let named = tree.string(resource.target).and_then(|text| match outer {
            None => Some(model.named_type(text, context.host.schemas())),
            Some(Resource { origin: Origin::Extension(ty), .. }) => {
                Some(model.nested_type(ty, text))
            }
            Some(Resource { origin: Origin::Unknown, .. }) => Some(Ok(NamedType::Unknown)),
            Some(outer) => Some(Ok(NamedType::Azure(outer.ty.as_ref()?.child(text)?))),
        });
        let (mut ty, origin) = match named {
            None => (None, Origin::Azure),
            Some(Ok(NamedType::Azure(ty))) => (Some(ty), Origin::Azure),
            Some(Ok(NamedType::Extension(ty))) => (None, Origin::Extension(ty)),
            Some(Ok(NamedType::Unknown)) => (None, Origin::Unknown),
            Some(Err(fault)) => (None, Origin::Refused(fault)),
        };
        let found = ty
            .as_ref()
            .and_then(|ty| Some(context.host.schemas()?.resource(&ty.name, &ty.api_version)));
        let schema = found.and_then(|found| {
            let report = |error| {
                context.report(model.error(
                    "unreadable-schemas",
                    tree[resource.target].span,
                    format!("{error}"),
                ))
            };
            found.map_err(report).ok().flatten()
        });
        if let (Some(ty), Some(schema)) = (&mut ty, &schema) {
            ty.name = schema.name.clone();
        }
        let location = || tree.at(tree[decl].name.span);
        match origin {
            Origin::Unknown if context.options.lenient => {
                let reason = "it belongs to an extension that is not at hand".into();
                let (lack, location) = (Lack::Extension, location());
                context.found.unavailable.push(Unavailable { lack, location, reason });
            }
            // No published template shows its form there. A rehearsal needs none.
            Origin::Extension(_) if model.takes_extension_configs && !context.options.lenient => {
                let feature =
                    "an extension's resource under the experimental `moduleExtensionConfigs`";
                context.unsupported(location(), feature);
            }
            _ => {}
        }
        let parent = match nested_in {
            Some(decl) => Some(Reference { decl, indexed: None }),
            None if matches!(origin, Origin::Extension(_)) => None,
            None => tree.property(resource.body, "parent").and_then(|it| model.reference(it.value)),
        };
        model.facts[decl.index()].resource =
            Some(Resource { ty, origin, nested_in, parent, schema });
        pending.extend(tree.nested_resources(decl).map(|child| (child, Some(decl))));
    }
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
    pub(crate) fn scope(&self, decl: DeclId) -> Scope {
        let Some(value) = self.body_property(decl, "scope") else { return Scope::Inherited };
        if let Some(reference) = self.reference(value) {
            return Scope::Resource(reference);
        }
        let Some((name, args)) = self.builtin_call(self.definition(value)) else {
            return Scope::Invalid;
        };
        match (name.text.as_str(), args) {
            ("tenant", []) => Scope::Tenant,
            ("managementGroup", [] | [_]) => Scope::ManagementGroup { name: args.first().copied() },
            ("subscription", [] | [_]) => Scope::Subscription { id: args.first().copied() },
            ("resourceGroup", [] | [_]) => {
                Scope::ResourceGroup { subscription: None, name: args.first().copied() }
            }
            ("resourceGroup", &[id, name]) => {
                Scope::ResourceGroup { subscription: Some(id), name: Some(name) }
            }
            _ => Scope::Invalid,
        }
    }
}
