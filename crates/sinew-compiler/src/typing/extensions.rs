//! The resources of extensions. Their bodies have only what the extension lists, and `dependsOn`.

use sinew_syntax::{DeclId, Deployable};
use sinew_types::Flags;

use super::Checker;
use super::expect::Site;
use crate::model::ExtensionType;
use crate::types::{ObjectType, Property, Rest, Role, Type, View};

impl Checker<'_> {
    pub(super) fn extension_resource(
        &mut self,
        id: DeclId,
        syntax: &Deployable,
        ty: &ExtensionType,
        is_sound: bool,
    ) -> Type {
        let site = Site::value(self.tree[id].name.span);
        let own = match Type::of_schema(&ty.nodes, ty.schema.body, View::Resource).resolved() {
            Type::Object(object) => Some(ObjectType::clone(object)),
            Type::Discriminated(union) if is_sound && !syntax.existing => {
                self.choose_variant(syntax.body, union, site)
            }
            Type::Discriminated(union) => Some(union.undecided()),
            _ => None,
        };
        let own = own.unwrap_or_else(|| ObjectType::new("", [], Rest::Typed(Type::Any)));
        // A missing property is only a warning, so it is checked separately.
        let listed = own.properties().iter();
        let listed =
            listed.map(|it| Property { flags: it.flags.without(Flags::REQUIRED), ..it.clone() });
        let depends_on = Property::new("dependsOn", Type::any_array(), Flags::WRITE_ONLY);
        let body = ObjectType::new(
            ty.name.clone(),
            [depends_on].into_iter().chain(listed),
            own.rest.clone(),
        )
        .with_role(Role::ExtensionResource(id));
        if is_sound {
            self.expect_object(syntax.body, &body, site);
            self.check_given(id, syntax, &own);
        }
        if ty.schema.is_read_only && !syntax.existing {
            let message = format!("a `{}` can only be named as `existing`", ty.name);
            self.warn("BCP245", self.span(syntax.target), message);
        }
        self.check_nesting(id);
        if syntax.header.is_some() { Type::array_of(body.into()) } else { body.into() }
    }

    /// A resource needs what is required, and an existing one just what identifies it.
    fn check_given(&mut self, id: DeclId, syntax: &Deployable, own: &ObjectType) {
        let identifies = |it: &Property| it.flags.has(Flags::IDENTIFIER);
        let has_identifiers = own.properties().iter().any(identifies);
        let mut missing = Vec::new();
        for property in own.properties() {
            let is_wanted = !syntax.existing || identifies(property);
            match self.tree.property(syntax.body, &property.name) {
                None if is_wanted && property.is_required() => {
                    missing.push(format!("'{}'", property.name));
                }
                Some(given) if !is_wanted && has_identifiers => {
                    let message = format!("an existing resource cannot set '{}'", property.name);
                    self.error("BCP173", self.span(given.key), message);
                }
                _ => {}
            }
        }
        if !missing.is_empty() {
            let verb = if missing.len() == 1 { "is" } else { "are" };
            let message = format!("{} {verb} required but missing", missing.join(", "));
            self.warn("BCP035", self.tree[id].name.span, message);
        }
    }
}
