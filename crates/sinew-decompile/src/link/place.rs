//! `parent` and `scope`, and the `existing` resources that they and reads need.

use ecow::EcoString;
use sinew_arm::{DEPLOYMENT_TYPE, TargetScope};
use sinew_source::{Pointer, Severity};

use super::find::{By, Target};
use super::ids::{GROUPS, MANAGEMENT_GROUPS, Parts, last_provider, relative};
use super::{Linker, Owner};
use crate::model::{Loop, Place, Resource};
use crate::symbols::Role;
use crate::term::{Op, Term};

/// No id has so many scopes within each other.
const MAX_SEGMENTS: usize = 64;

impl Linker<'_, '_> {
    pub(super) fn place(&mut self, at: usize) {
        let path = self.finder.path(&Target::whole(at));
        let resource = &self.template.resources[at];
        let is_deployment = resource.is_type(DEPLOYMENT_TYPE);
        let mut container = self.ids().container(&resource.place);
        let is_split = self.ids().segments(&resource.name).len()
            == resource.resource_type.matches('/').count();
        if let Some(parts) = Parts::of(&path).filter(|_| is_split) {
            // A type such as `sites/providers/locks` is the old way to extend a resource.
            if parts.container.len() > container.len() {
                let name = parts.name();
                let resource = &mut self.template.resources[at];
                (resource.resource_type, resource.name) =
                    (parts.resource_type.as_str().into(), name);
                container = parts.container.to_vec();
            }
            let parent = (parts.names.len() > 1)
                .then(|| self.declared(&path[..path.len() - 2], Owner::Resource(at)));
            if let Some((parent, name)) = parent.flatten().zip(parts.names.last()) {
                let resource = &mut self.template.resources[at];
                (resource.parent, resource.name) = (Some(parent), name.clone());
                resource.place = Place::default();
                return;
            }
        }
        let resource = &mut self.template.resources[at];
        let is_placed_by_body = resource.is_placed_by_body();
        let Place { subscription, group, .. } = std::mem::take(&mut resource.place);
        if is_placed_by_body {
            let keys = [("subscriptionId", subscription), ("resourceGroup", group)];
            let given = keys.into_iter().filter_map(|(key, it)| Some([Term::text(key), it?]));
            resource.body.args.splice(0..0, given.flatten());
            return;
        }
        let scope = match &container[..] {
            // Above a subscription, little else can be a scope.
            [id] if is_deployment
                || matches!(
                    self.template.level,
                    TargetScope::Tenant | TargetScope::ManagementGroup
                ) =>
            {
                let name = Term::call("last", [Term::call("split", [id.clone(), Term::text("/")])]);
                let message =
                    "Bicep must know what a `scope` is, so this is taken for a management group";
                self.tell(Severity::Warning, at, "/scope", message);
                let group = relative(MANAGEMENT_GROUPS, &[name]).unwrap_or_default();
                self.scope(&group, Owner::Resource(at), is_deployment)
            }
            _ => self.scope(&container, Owner::Resource(at), is_deployment),
        };
        self.template.resources[at].scope = scope.unwrap_or_else(|| {
            let message = "a `scope` of Bicep is a resource of a known type, and this one could be \
                           any; declare it as `existing` by hand";
            self.tell(Severity::Error, at, "/scope", message);
            Some(Op::Missing.into())
        });
    }

    /// The `scope` for a container, which the template's own does not need. `None` if Bicep has
    /// no way to say it.
    fn scope(
        &mut self,
        container: &[Term],
        owner: Owner,
        is_deployment: bool,
    ) -> Option<Option<Term>> {
        let (ids, own) = (self.ids(), self.ids().own());
        if ids.is_own(container) {
            return Some(None);
        }
        let is_here =
            |subscription| own.get(..2).is_some_and(|own| ids.are_alike(own, subscription));
        let scope = match container {
            [] => Term::call("tenant", []),
            [key, id] if key.is_word("subscriptions") => {
                Term::call("subscription", (!is_here(container)).then(|| id.clone()))
            }
            [key, id, groups, name]
                if key.is_word("subscriptions") && groups.is_word("resourceGroups") =>
            {
                let path = [&container[..2], &relative(GROUPS, &container[3..])?].concat();
                let subscription = (!is_here(&container[..2])).then_some(id);
                let by_name =
                    Term::call("resourceGroup", subscription.into_iter().chain([name]).cloned());
                self.declared(&path, owner).filter(|_| is_deployment).unwrap_or(by_name)
            }
            _ => match (self.declared(container, owner), Parts::of(container)?) {
                (Some(declared), _) => declared,
                (_, parts)
                    if is_deployment
                        && parts.resource_type.eq_ignore_ascii_case(MANAGEMENT_GROUPS) =>
                {
                    Term::call("managementGroup", parts.names)
                }
                _ => self.existing(container, None, owner)?,
            },
        };
        Some(Some(scope))
    }

    /// The symbol of the one resource with this id, if the owner may mention it.
    pub(super) fn declared(&self, path: &[Term], owner: Owner) -> Option<Term> {
        let found = self.finder.find(path, &[By::Id], self.ids());
        let [target] = &found[..] else { return None };
        let is_resource = self.template.resources[target.resource].module.is_none();
        (is_resource && self.may_mention(owner, target) && self.exists(owner, target))
            .then(|| target.term())
    }

    /// Declares a resource that the template only refers to. `version` is the one to read it at.
    pub(super) fn existing(
        &mut self,
        path: &[Term],
        version: Option<&str>,
        owner: Owner,
    ) -> Option<Term> {
        let parts = Parts::of(path).filter(|_| path.len() <= MAX_SEGMENTS)?;
        let user = match owner {
            Owner::Resource(user) => Some(&self.template.resources[user]),
            _ => None,
        };
        let (symbols, own_index) = (&self.run.symbols, user.and_then(Resource::index));
        let mut locals = Vec::from_iter(path.iter().flat_map(Term::free_symbols));
        locals.retain(|it| symbols.is_local(*it) && symbols[*it].template == self.template.number);
        if locals.iter().any(|it| Some(*it) != own_index) {
            return None;
        }
        let each = user.and_then(|it| it.each.clone()).filter(|_| !locals.is_empty());
        // ARM may read it even if its user is switched off, when its name may well be blank.
        let is_usable = |it: &Term| each.is_some() || own_index.is_none_or(|own| !it.mentions(own));
        let condition = user.and_then(|it| it.condition.clone());
        let condition = condition.filter(|it| self.template.has_symbolic_names && is_usable(it));
        let known =
            version.map(EcoString::from).or_else(|| self.known_version(&parts.resource_type));
        let (is_guess, api_version) =
            (known.is_none(), known.or(user.map(|it| it.api_version.clone()))?);
        if let (Owner::Resource(user), true) = (owner, is_guess) {
            let message = format!(
                "the `existing` {} that this extends has its API version, for want of a schema",
                parts.resource_type
            );
            self.tell(Severity::Note, user, "/apiVersion", message);
        }
        let schema = self.run.schema(&parts.resource_type, &api_version);
        let resource_type: EcoString =
            schema.map_or(parts.resource_type.as_str().into(), |it| it.name.clone());
        let is_below_group =
            last_provider(parts.container) == Some(0) && parts.container.len() == 4;
        let scope = self.scope(parts.container, owner, is_below_group)?;
        let name = parts.name();

        let is_it = |it: &Resource| {
            it.is_existing
                && it.key.is_none()
                && it.is_type(&resource_type)
                && (version.is_none() || it.api_version == api_version)
                && (&it.name, &it.scope, &it.condition) == (&name, &scope, &condition)
        };
        let index = each.as_ref().map(|it| Op::Name(it.variables.index).into());
        let position = self.template.resources.iter().position(is_it).unwrap_or_else(|| {
            let symbol = self.run.symbols.declare(Role::Resource, "", self.template.number);
            self.template.resources.push(Resource {
                resource_type,
                api_version,
                is_existing: true,
                each: each.map(|it| Loop { batch_size: None, ..it }),
                condition,
                scope,
                ..Resource::new(symbol, Pointer::root(), name)
            });
            self.template.resources.len() - 1
        });
        Some(Term::new(Op::Resource(position), index))
    }

    /// For a resource that is named and never read.
    fn known_version(&self, resource_type: &str) -> Option<EcoString> {
        let declared = self.template.resources.iter().find(|it| it.is_type(resource_type));
        let known = self.run.request.schemas.and_then(|it| it.versions(resource_type).ok());
        let stable = known.into_iter().flatten().rfind(|it| !it.contains("preview"));
        let usual =
            [(MANAGEMENT_GROUPS, "2023-04-01"), ("Microsoft.KeyVault/vaults", "2023-07-01")];
        let usual = usual.into_iter().find(|it| it.0.eq_ignore_ascii_case(resource_type));
        declared.map(|it| it.api_version.clone()).or(usual.map(|it| it.1.into())).or(stable)
    }

    /// The vault of a Key Vault reference.
    pub(super) fn vault(&mut self, id: &Term, owner: Owner) -> Option<Term> {
        let mut path = self.ids().segments(id);
        if Parts::of(&path).is_none() {
            let segments = Term::call("split", [id.clone(), Term::text("/")]);
            let at = |position| segments.clone().index(Op::Int(position).into());
            path = vec![Term::text("subscriptions"), at(2), Term::text("resourceGroups"), at(4)];
            path.extend(relative("Microsoft.KeyVault/vaults", &[at(8)])?);
        }
        self.declared(&path, owner).or_else(|| self.existing(&path, None, owner))
    }

    /// Whether an `existing` resource here can have this id, and costs nothing if it is not read.
    pub(super) fn is_worth_declaring(&self, path: &[Term], version: &str) -> bool {
        let has_subscription =
            matches!(self.template.level, TargetScope::Subscription | TargetScope::ResourceGroup);
        !self.template.has_symbolic_names
            && has_subscription
            && path.len() > 4
            && path[2].is_word("resourceGroups")
            && !path.iter().any(|it| it.any(&Term::is_read))
            && Parts::of(path).is_some_and(|Parts { resource_type, .. }| {
                let is_known = self.run.schema(&resource_type, version).is_some();
                !resource_type.eq_ignore_ascii_case(DEPLOYMENT_TYPE)
                    && (is_known || self.run.request.schemas.is_none())
            })
    }
}
