//! Resource declarations: their types, bodies, names and parents.

use sinew_source::Span;
use sinew_syntax::{DeclId, Deployable, ExprId, ExprKind};
use sinew_types::Flags;

use super::Checker;
use super::expect::Site;
use crate::builtins::decorators::Target;
use crate::model::{Origin, Resource, ResourceType};
use crate::types::{Kinds, ObjectType, Property, Rest, Role, Type, View};

/// Whether a property of a resource or module can be read before anything is deployed.
pub(super) fn is_known_at_start(role: Role, property: &str) -> bool {
    match role {
        Role::Module(_) => property == "name",
        Role::ExtensionResource(_) => false,
        _ => matches!(property, "id" | "name" | "type" | "apiVersion"),
    }
}

/// The type of a property that ARM accepts on any resource, whether or not its schema lists it.
pub(super) fn common_property(name: &str) -> Option<Type> {
    match name {
        "zones" | "managedByExtended" => Some(Type::array_of(Type::STRING)),
        "location" | "tags" | "properties" | "sku" | "kind" | "managedBy" | "extendedLocation"
        | "plan" | "eTag" | "scale" | "identity" | "asserts" => Some(Type::Any),
        _ => None,
    }
}

/// Like [`common_property`], but only if the object is a resource's body.
pub(super) fn unlisted_property(object: &ObjectType, name: &str) -> Option<Type> {
    common_property(name).filter(|_| matches!(object.role, Role::Resource(_)))
}

impl Checker<'_> {
    pub(super) fn resource(&mut self, id: DeclId, syntax: &Deployable) -> Type {
        let is_sound =
            self.open_deployable(id, syntax, Target::Resource { is_loop: syntax.header.is_some() });
        let Some(resource) = self.model.resource(id) else { return Type::Any };
        match &resource.origin {
            Origin::Azure => {}
            Origin::Extension(ty) => return self.extension_resource(id, syntax, ty, is_sound),
            Origin::Unknown => return Type::Any,
            Origin::Refused(fault) => {
                return self.fail(fault.code, self.span(syntax.target), &fault.message);
            }
        }
        let Some(ty) = &resource.ty else { return self.untyped_resource(resource, syntax.target) };
        if resource.schema.is_none() && self.schemas.is_some() {
            self.no_schema(ty, self.span(syntax.target));
        }
        let name = self.tree[id].name.span;
        let schema = self.schemas.zip(resource.schema.as_ref());
        let schema = schema.map(|(schemas, schema)| {
            let read = || Type::of_schema(schemas, schema.body, View::Resource);
            self.bodies.entry(schema.body).or_insert_with(read).clone()
        });
        self.expected[syntax.body.index()] = schema.clone().unwrap_or_default();
        let own = match schema.as_ref().map(Type::resolved) {
            Some(Type::Object(object)) => Some(ObjectType::clone(object)),
            Some(Type::Discriminated(union)) if is_sound && !syntax.existing => {
                self.choose_variant(syntax.body, union, Site::value(name))
            }
            Some(Type::Discriminated(union)) => Some(union.undecided()),
            _ => Some(ObjectType::new("", [], Rest::Typed(Type::Any))),
        };
        let is_chosen = own.is_some();
        // A schema describes the last segment of a name, which is all of it unless it names a parent.
        let is_one_segment = ty.name.matches('/').count() == 1 || resource.parent.is_some();
        if let Some(rule) =
            own.as_ref().and_then(|it| it.property("name")).filter(|_| is_one_segment)
            && let Some(value) = self
                .model
                .body_property(id, "name")
                .filter(|it| self.type_of(*it).may_be(Kinds::STRING))
        {
            self.expect(value, &rule.ty, Site::value(name));
        }
        let body = body_type(id, ty, own, syntax.existing);
        if is_sound && is_chosen {
            self.expect_object(syntax.body, &body, Site::value(name));
        }
        if syntax.existing && is_sound {
            self.check_existing(syntax.body, schema.as_ref());
        }
        self.check_parent(id, resource, ty);
        self.check_name(id, resource, ty);
        self.check_resource_scope(id, resource, syntax);
        if syntax.header.is_some() { Type::array_of(body.into()) } else { body.into() }
    }

    /// Does what resources and modules share, and says whether the body is fit to be checked.
    pub(super) fn open_deployable(
        &mut self,
        id: DeclId,
        syntax: &Deployable,
        target: Target,
    ) -> bool {
        self.decorate(&self.tree[id].decorators, target, Type::Any);
        let has_source = syntax.header.as_ref().is_none_or(|header| self.open_loop(header));
        syntax.condition.into_iter().for_each(|condition| drop(self.condition(condition)));
        let body = self.infer(syntax.body);
        self.check_dependencies(id);
        has_source && !body.is_error() && !self.model.is_cyclic(id)
    }

    fn untyped_resource(&mut self, resource: &Resource, target: ExprId) -> Type {
        let span = self.span(target);
        let outer = resource.nested_in.and_then(|outer| self.model.resource(outer));
        match (&self.tree[target].kind, outer) {
            (ExprKind::Interpolation { .. }, _) => {
                self.error("BCP047", span, "a resource type cannot be interpolated")
            }
            (ExprKind::String(_), Some(Resource { ty: None, .. })) => {
                self.error("BCP157", span, "the type of the resource around this one has an error");
            }
            (ExprKind::String(_), Some(_)) => {
                self.error("BCP156", span, "a nested resource's type is one segment, as in 'subnets' or 'subnets@2024-05-01'");
            }
            _ => {}
        }
        Type::Error
    }

    pub(super) fn no_schema(&mut self, ty: &ResourceType, span: Span) {
        let ResourceType { name, api_version } = ty;
        self.warn(
            "BCP081",
            span,
            format!(
                "there is no schema for '{name}@{api_version}', so its properties are not checked"
            ),
        );
        let versions =
            self.schemas.and_then(|schemas| schemas.versions(name).ok()).unwrap_or_default();
        if let Some(newest) = versions.last() {
            self.help(format!("the newest version that has one is {newest}"));
        }
    }

    fn check_existing(&mut self, body: ExprId, schema: Option<&Type>) {
        let may_need_kind = !matches!(schema.map(Type::resolved), Some(Type::Object(_)));
        for property in self.tree.properties(body) {
            match self.tree.string(property.key).map(|key| key.as_str()) {
                None | Some("name" | "scope" | "parent" | "dependsOn") => {}
                Some("kind") if may_need_kind => {}
                Some(key) => {
                    self.error(
                        "BCP173",
                        self.span(property.key),
                        format!("an existing resource cannot set '{key}'"),
                    );
                }
            }
        }
    }

    fn check_dependencies(&mut self, id: DeclId) {
        let Some(list) = self.model.body_property(id, "dependsOn") else { return };
        let ExprKind::Array(items) = &self.tree[list].kind else { return };
        for &item in items {
            let ty = self.type_of(item);
            if self.is_cast_to_any(item) {
                self.error("BCP176", self.span(item), "a dependency cannot be of type `any`");
            } else if !(ty.is_unknown()
                || ty.is_deployable()
                || ty.may_be(Kinds::ARRAY)
                || ty.kinds() == Kinds::NONE)
            {
                let message =
                    format!("a dependency must be a resource or module, not `{}`", ty.outline());
                self.error("BCP034", self.span(item), message);
                self.help("write its symbolic name, not its id or name");
            }
        }
    }

    pub(super) fn is_cast_to_any(&self, expr: ExprId) -> bool {
        self.model.builtin_call(self.tree.unwrap(expr)).is_some_and(|(name, _)| name.text == "any")
    }

    pub(super) fn check_nesting(&mut self, id: DeclId) {
        if self.model.resource(id).and_then(|it| it.nested_in).is_some_and(|outer| {
            self.tree[outer].deployable().is_some_and(|it| it.header.is_some())
        }) {
            self.error(
                "BCP160",
                self.tree[id].name.span,
                "a resource cannot be nested in a loop of resources",
            );
            self.help("declare it outside, with `parent`");
        }
    }

    fn check_parent(&mut self, id: DeclId, resource: &Resource, ty: &ResourceType) {
        self.check_nesting(id);
        let Some(value) = self.model.body_property(id, "parent") else { return };
        let (span, given) = (self.span(value), self.type_of(value));
        let expected =
            ty.name.rsplit_once('/').map(|(parent, _)| parent).filter(|it| it.contains('/'));
        let parent = resource.parent.and_then(|it| self.model.resource(it.decl));
        match (expected.filter(|_| resource.nested_in.is_none()), parent) {
            _ if given.is_error() || self.model.is_cyclic(id) => {}
            (None, _) => self.error(
                "BCP037",
                span,
                format!("'parent' is not allowed here, in `{}`", ty.name),
            ),
            (Some(_), None) if given.is_unknown() || given.is_deployable() => {
                self.error("BCP240", span, "'parent' must name a resource directly");
            }
            (Some(expected), _) => {
                let is_right = parent.is_some_and(|it| {
                    !matches!(it.origin, Origin::Extension(_))
                        && it.ty.as_ref().is_none_or(|it| it.is(expected))
                });
                if !is_right || given.kinds() == Kinds::ARRAY {
                    self.error(
                        "BCP036",
                        span,
                        format!("expected `{expected}` for 'parent', not `{given}`"),
                    );
                }
            }
        }
    }

    /// A name has one segment for each level of its type that no parent supplies.
    fn check_name(&mut self, id: DeclId, resource: &Resource, ty: &ResourceType) {
        let Some(name) = self.model.body_property(id, "name") else { return };
        let span = self.span(name);
        let (slashes, is_exact) = match &self.tree[name].kind {
            ExprKind::String(text) => (text.matches('/').count(), true),
            ExprKind::Interpolation { texts, .. } => {
                (texts.iter().map(|it| it.matches('/').count()).sum(), false)
            }
            _ => return,
        };
        let expected = ty.name.matches('/').count() - 1;
        if resource.nested_in.is_some() || self.model.body_property(id, "parent").is_some() {
            if slashes > 0 {
                self.error(
                    "BCP170",
                    span,
                    "a child's name cannot contain '/': its parent gives the rest",
                );
            }
        } else if slashes > expected || (is_exact && slashes < expected) {
            let message =
                format!("the name of a `{}` must contain {expected} '/', not {slashes}", ty.name);
            self.error("BCP169", span, message);
        }
    }
}

/// The schema's own properties, under those that Bicep gives every resource.
fn body_type(id: DeclId, ty: &ResourceType, own: Option<ObjectType>, existing: bool) -> ObjectType {
    let own = own.unwrap_or_else(|| ObjectType::new("", [], Rest::Typed(Type::Any)));
    let name = Property::required("name", Type::STRING);
    let fixed =
        ["id", "type", "apiVersion"].map(|it| Property::new(it, Type::STRING, Flags::READ_ONLY));
    let links = [("parent", Type::Any), ("scope", Type::Any), ("dependsOn", Type::any_array())];
    let links = links.map(|(name, ty)| Property::new(name, ty, Flags::WRITE_ONLY));
    let elsewhere =
        ["resourceGroup", "subscriptionId"].map(|it| Property::optional(it, Type::STRING));
    let elsewhere = elsewhere.into_iter().filter(|_| ty.is("Microsoft.Resources/deployments"));
    let listed = own.properties().iter().map(|property| {
        // Only Bicep's own properties are an error to read.
        let flags = property.flags.without(Flags::WRITE_ONLY);
        Property { flags: if existing { Flags::NONE } else { flags }, ..property.clone() }
    });
    let properties = [name].into_iter().chain(fixed).chain(links).chain(elsewhere).chain(listed);
    ObjectType::new(ty.name.clone(), properties, own.rest.clone()).with_role(Role::Resource(id))
}
