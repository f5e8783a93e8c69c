//! Where resources and modules may be deployed.

use sinew_arm::TargetScope;
use sinew_source::Span;
use sinew_syntax::{DeclId, Deployable};
use sinew_types::Scopes;

use super::Checker;
use crate::model::{DeclaredScope, Resource};
use crate::types::{Kinds, Role};

/// How many parents and scopes are followed to find where a resource lies.
pub(super) const MAX_ANCESTORS: usize = 64;

fn flag(scope: TargetScope) -> Scopes {
    match scope {
        TargetScope::Tenant => Scopes::TENANT,
        TargetScope::ManagementGroup => Scopes::MANAGEMENT_GROUP,
        TargetScope::Subscription => Scopes::SUBSCRIPTION,
        TargetScope::ResourceGroup => Scopes::RESOURCE_GROUP,
    }
}

impl Checker<'_> {
    pub(super) fn check_module_scope(&mut self, id: DeclId, needed: Option<TargetScope>) {
        let Some((scope, span)) = self.sound_scope(id) else { return };
        let (kind, here) = (self.kind_of(scope), self.model.target_scope);
        if kind.is_none() || needed.is_some_and(|needed| kind != Some(needed)) {
            let needed = needed.unwrap_or(here).function();
            self.error(
                "BCP134",
                span,
                format!("the module's `targetScope` is '{needed}', but it is not deployed to one"),
            );
            self.help(format!("give it `scope: {needed}(…)`"));
        } else if matches!(scope, DeclaredScope::ManagementGroup { .. }) {
            let code = match here {
                TargetScope::Subscription => "BCP115",
                TargetScope::ResourceGroup => "BCP116",
                TargetScope::Tenant | TargetScope::ManagementGroup => return,
            };
            self.error(
                code,
                span,
                format!("a '{}' deployment cannot deploy to a management group", here.function()),
            );
        }
    }

    pub(super) fn check_resource_scope(
        &mut self,
        id: DeclId,
        resource: &Resource,
        syntax: &Deployable,
    ) {
        let Some((scope, span)) = self.sound_scope(id) else { return };
        if resource.parent.is_some() {
            if scope != DeclaredScope::Inherited {
                self.error(
                    "BCP164",
                    span,
                    "a child has its parent's scope, so it cannot set its own",
                );
            } else if !syntax.existing && self.lies_elsewhere(id) {
                self.outside_scope("BCP165", span);
            }
            return;
        }
        let allowed =
            resource.schema.as_ref().map_or(Scopes::ALL, |schema| match syntax.existing {
                true => schema.readable.with(schema.writable),
                false => schema.writable,
            });
        let is_limited = allowed != Scopes::NONE && !allowed.has(Scopes::EXTENSION);
        match (scope, self.kind_of(scope)) {
            (DeclaredScope::Resource(owner), _) if self.model.resource(owner.decl).is_none() => {
                self.error("BCP135", span, "a module cannot be the scope of a resource");
            }
            (DeclaredScope::Resource(owner), _)
                if self.model.extension_type(owner.decl).is_some() =>
            {
                self.error("BCP135", span, "an extension's resource cannot be a scope");
            }
            (DeclaredScope::Resource(_), _) | (_, None) => {}
            (_, Some(kind))
                if is_limited
                    && !allowed.has(flag(kind))
                    && self.model.body_property(id, "parent").is_none() =>
            {
                let allowed = TargetScope::ALL.into_iter().filter(|it| allowed.has(flag(*it)));
                let allowed: Vec<_> = allowed.map(TargetScope::function).collect();
                self.error(
                    "BCP135",
                    span,
                    format!("this type of resource cannot be in a {}", kind.function()),
                );
                return self.help(format!("its scopes are: {}", allowed.join(", ")));
            }
            _ => {}
        }
        if !syntax.existing && self.lies_elsewhere(id) {
            self.outside_scope("BCP139", span);
        }
    }

    fn outside_scope(&mut self, code: &str, span: Span) {
        self.error(code, span, "a file can deploy resources only to its own scope");
        self.help("move this resource into a module, and give the module that scope");
    }

    /// A declaration's scope and where to report on it, unless it is malformed, which is reported.
    fn sound_scope(&mut self, id: DeclId) -> Option<(DeclaredScope, Span)> {
        let Some(value) = self.model.body_property(id, "scope") else {
            let body = self.tree[id].deployable()?.body;
            return (!self.type_of(body).is_error())
                .then_some((DeclaredScope::Inherited, self.tree[id].name.span));
        };
        let (scope, span, ty) = (self.model.scope(id), self.span(value), self.type_of(value));
        let is_scope = ty.is_deployable() || ty.members().iter().any(|it| it.role() == Role::Scope);
        match scope {
            _ if ty.is_error() || self.model.is_cyclic(id) => {}
            DeclaredScope::Invalid if ty.is_unknown() => {
                self.error("BCP176", span, "a scope cannot be of type `any`")
            }
            // A scope that a condition chooses is reported when it is lowered.
            DeclaredScope::Invalid if is_scope => {}
            _ if scope == DeclaredScope::Invalid || ty.kinds() == Kinds::ARRAY => {
                self.error(
                    "BCP036",
                    span,
                    format!("expected a scope or a resource for 'scope', not `{}`", ty.outline()),
                );
            }
            _ => return Some((scope, span)),
        }
        None
    }

    /// `None` for an ordinary resource.
    fn kind_of(&self, scope: DeclaredScope) -> Option<TargetScope> {
        match scope {
            DeclaredScope::Inherited => Some(self.model.target_scope),
            DeclaredScope::Tenant => Some(TargetScope::Tenant),
            DeclaredScope::ManagementGroup { .. } => Some(TargetScope::ManagementGroup),
            DeclaredScope::Subscription { .. } => Some(TargetScope::Subscription),
            DeclaredScope::ResourceGroup { .. } => Some(TargetScope::ResourceGroup),
            DeclaredScope::Resource(owner) => match self.model.resource(owner.decl)?.ty.as_ref()? {
                ty if ty.is("Microsoft.Resources/resourceGroups") => {
                    Some(TargetScope::ResourceGroup)
                }
                ty if ty.is("Microsoft.Management/managementGroups") => {
                    Some(TargetScope::ManagementGroup)
                }
                _ => None,
            },
            DeclaredScope::Invalid => None,
        }
    }

    /// Whether a resource surely lies outside what this file can write to. Any file can write to
    /// the tenant, and so to what lies directly in it.
    fn lies_elsewhere(&self, mut id: DeclId) -> bool {
        let here = self.model.target_scope;
        for _ in 0..MAX_ANCESTORS {
            let scope = self.model.scope(id);
            id = match (self.model.resource(id).and_then(|it| it.parent), scope) {
                (Some(parent), _) => parent.decl,
                (_, DeclaredScope::Resource(_))
                    if self.kind_of(scope) == Some(TargetScope::ResourceGroup) =>
                {
                    return true;
                }
                (_, DeclaredScope::Resource(owner)) => owner.decl,
                (_, DeclaredScope::Inherited | DeclaredScope::Tenant | DeclaredScope::Invalid) => {
                    return false;
                }
                (_, DeclaredScope::ManagementGroup { .. }) => {
                    return !matches!(here, TargetScope::Tenant | TargetScope::ManagementGroup);
                }
                (
                    _,
                    DeclaredScope::Subscription { id: name }
                    | DeclaredScope::ResourceGroup { name, .. },
                ) => {
                    return name.is_some() || self.kind_of(scope) != Some(here);
                }
            };
        }
        false
    }
}
