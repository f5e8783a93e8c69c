//! The names, scopes and ids of resources and modules.

use ecow::eco_format;
use sinew_arm::{TargetScope, Value};
use sinew_syntax::{DeclId, DeclKind, ExprKind};

use super::Lowerer;
use crate::model::{DeclaredScope, Reference, ResourceType};
use crate::term::{Term, TermKind};

pub(super) const DEPLOYMENTS_VERSION: &str = "2025-04-01";
const DEPLOYMENTS: &str = "Microsoft.Resources/deployments";
const RESOURCE_GROUPS: &str = "Microsoft.Resources/resourceGroups";
pub(super) const MANAGEMENT_GROUPS: &str = "Microsoft.Management/managementGroups";

/// What is left of a deployment's 64 characters beside a hash and, in a loop, an index.
const MODULE_NAME_STEM: usize = 50;
const LOOPED_MODULE_NAME_STEM: usize = 46;

/// Where something is deployed. An absent term means the deployment's own.
pub(super) enum Place {
    Tenant,
    ManagementGroup(Option<Term>),
    Subscription(Option<Term>),
    ResourceGroup {
        subscription: Option<Term>,
        name: Option<Term>,
    },
    /// The id of the resource that is extended.
    Resource(Term),
}

impl Lowerer<'_, '_> {
    pub(super) fn type_of(&self, decl: DeclId) -> ResourceType {
        if let Some(ty) = self.model.extension_type(decl) {
            return ResourceType { name: ty.name.clone(), api_version: "".into() };
        }
        let own = self.model.resource(decl).and_then(|resource| resource.ty.clone());
        own.unwrap_or_else(|| ResourceType {
            name: DEPLOYMENTS.into(),
            api_version: DEPLOYMENTS_VERSION.into(),
        })
    }

    /// Runs with the variables of a resource's loop standing for the member that is referred to.
    pub(super) fn within<T>(
        &mut self,
        reference: Reference,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let header = self.tree[reference.decl].deployable().and_then(|it| it.header);
        match header.zip(self.position(reference)) {
            Some((header, index)) => self.in_loop(header, index, work),
            None => work(self),
        }
    }

    /// Runs as a resource's own body does.
    pub(super) fn in_own_loop<T>(&mut self, decl: DeclId, work: impl FnOnce(&mut Self) -> T) -> T {
        match self.tree[decl].deployable().and_then(|it| it.header) {
            Some(header) => self.in_loop(header, TermKind::LoopIndex(None).into(), work),
            None => work(self),
        }
    }

    fn position(&mut self, reference: Reference) -> Option<Term> {
        let ExprKind::Index { index, from_end, .. } = self.tree[reference.indexed?].kind else {
            return None;
        };
        let header = self.tree[reference.decl].deployable()?.header?;
        let index = self.expr(index);
        Some(match from_end {
            true => Term::call("sub", [Term::call("length", [self.expr(header.source)]), index]),
            false => index,
        })
    }

    pub(super) fn is_named_in_template(&self, decl: DeclId) -> bool {
        self.has_symbolic_names && !self.is_inlined[decl.index()]
    }

    /// How `dependsOn` names it: by symbolic name if it has one, and otherwise by id.
    pub(super) fn designator(&mut self, reference: Reference) -> Term {
        if !self.is_named_in_template(reference.decl) {
            return self.id(reference);
        }
        let name = self.symbolic_name(reference.decl);
        match self.position(reference) {
            Some(index) => Term::format(eco_format!("{name}[{{0}}]"), [index]),
            None => Term::literal(name),
        }
    }

    /// The designator, for a function that reads the resource during the deployment.
    pub(super) fn runtime_designator(&mut self, reference: Reference) -> Term {
        self.met_runtime_value = true;
        self.designator(reference)
    }

    pub(super) fn id(&mut self, reference: Reference) -> Term {
        let found = self.guarded(self.tree[reference.decl].name.span, |this| {
            this.within(reference, |this| {
                (this.place(reference.decl), this.name_segments(reference.decl))
            })
        });
        let Some((place, mut names)) = found else { return Term::literal(Value::Null) };
        // A generated name holds the member's index itself, and no variable of the loop.
        if self.model.body_property(reference.decl, "name").is_none() {
            names = vec![self.own_name(reference)];
        }
        let (function, scope) = match place {
            Place::Tenant => ("tenantResourceId", None),
            Place::Subscription(id) => ("subscriptionResourceId", id),
            Place::ResourceGroup { name: None, .. } => ("resourceId", None),
            Place::ResourceGroup { subscription, name: Some(name) } => {
                let parts = [subscription.unwrap_or_else(own_subscription), name];
                (
                    "extensionResourceId",
                    Some(Term::format("/subscriptions/{0}/resourceGroups/{1}", parts)),
                )
            }
            Place::ManagementGroup(None) => {
                ("extensionResourceId", Some(Term::call("managementGroup", []).member("id")))
            }
            Place::ManagementGroup(Some(name)) => {
                let id = Term::call("tenantResourceId", [Term::literal(MANAGEMENT_GROUPS), name]);
                ("extensionResourceId", Some(id))
            }
            Place::Resource(id) => ("extensionResourceId", Some(id)),
        };
        let ty = Term::literal(self.type_of(reference.decl).name);
        Term::call(function, scope.into_iter().chain([ty]).chain(names))
    }

    /// What `name` is set to, without the names of any parents.
    pub(super) fn own_name(&mut self, reference: Reference) -> Term {
        let decl = reference.decl;
        if let Some(name) = self.model.body_property(decl, "name") {
            return self.within(reference, |this| this.expr(name));
        }
        let symbol = &self.tree[decl].name;
        let DeclKind::Module(module) = &self.tree[decl].kind else {
            return self.error("BCP035", symbol.span, "a resource needs a `name`");
        };
        let hash = Term::call(
            "uniqueString",
            [Term::literal(symbol.text.clone()), Term::call("deployment", []).member("name")],
        );
        let stem = |length| symbol.text.get(..length).unwrap_or(&symbol.text);
        if module.header.is_none() {
            return Term::format(eco_format!("{}-{{0}}", stem(MODULE_NAME_STEM)), [hash]);
        }
        let index = self.position(reference).unwrap_or(TermKind::LoopIndex(None).into());
        Term::format(eco_format!("{}-{{0}}-{{1}}", stem(LOOPED_MODULE_NAME_STEM)), [index, hash])
    }

    /// The name as ARM wants it, with those of its parents before slashes.
    pub(super) fn full_name(&mut self, decl: DeclId) -> Term {
        if self.parent(decl).is_none() {
            return self.own_name(Reference { decl, indexed: None });
        }
        let segments = self.name_segments(decl);
        let holes: Vec<_> = (0..segments.len()).map(|position| format!("{{{position}}}")).collect();
        Term::format(holes.join("/"), segments)
    }

    fn name_segments(&mut self, decl: DeclId) -> Vec<Term> {
        let name = self.own_name(Reference { decl, indexed: None });
        if let Some(parent) = self.parent(decl) {
            let above = self.guarded(name.span, |this| {
                this.within(parent, |this| this.name_segments(parent.decl))
            });
            return above.into_iter().flatten().chain([name]).collect();
        }
        let count = self.type_of(decl).name.matches('/').count();
        if count == 1 || !self.spend(count * name.size(), name.span) {
            return vec![name];
        }
        let split = Term::call("split", [name, Term::literal("/")]);
        (0..count as i64).map(|position| split.clone().index(Term::literal(position))).collect()
    }

    fn parent(&self, decl: DeclId) -> Option<Reference> {
        self.model.resource(decl)?.parent
    }

    pub(super) fn place(&mut self, decl: DeclId) -> Place {
        let place = self.guarded(self.tree[decl].name.span, |this| match this.parent(decl) {
            Some(parent) => this.within(parent, |this| this.place(parent.decl)),
            None => this.declared_place(decl),
        });
        place.unwrap_or(Place::Tenant)
    }

    fn declared_place(&mut self, decl: DeclId) -> Place {
        let scope = self.model.scope(decl);
        let mut lower = |expr: Option<_>| expr.map(|expr| self.expr(expr));
        match scope {
            DeclaredScope::Tenant => Place::Tenant,
            DeclaredScope::ManagementGroup { name } => Place::ManagementGroup(lower(name)),
            DeclaredScope::Subscription { id } => Place::Subscription(lower(id)),
            DeclaredScope::ResourceGroup { subscription, name } => {
                Place::ResourceGroup { subscription: lower(subscription), name: lower(name) }
            }
            DeclaredScope::Resource(target) => self.place_at(target),
            DeclaredScope::Inherited | DeclaredScope::Invalid => match self.model.target_scope {
                TargetScope::Tenant => Place::Tenant,
                TargetScope::ManagementGroup => Place::ManagementGroup(None),
                TargetScope::Subscription => Place::Subscription(None),
                TargetScope::ResourceGroup => {
                    Place::ResourceGroup { subscription: None, name: None }
                }
            },
        }
    }

    fn place_at(&mut self, target: Reference) -> Place {
        let ty = self.type_of(target.decl);
        if ty.is(MANAGEMENT_GROUPS) {
            return Place::ManagementGroup(Some(self.own_name(target)));
        }
        if !ty.is(RESOURCE_GROUPS) {
            return Place::Resource(self.id(target));
        }
        let subscription = match self.within(target, |this| this.place(target.decl)) {
            Place::Subscription(subscription) | Place::ResourceGroup { subscription, .. } => {
                subscription
            }
            _ => None,
        };
        Place::ResourceGroup { subscription, name: Some(self.own_name(target)) }
    }
}

pub(super) fn own_subscription() -> Term {
    Term::call("subscription", []).member("subscriptionId")
}
