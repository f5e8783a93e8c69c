//! Module declarations.

use sinew_syntax::{DeclId, Deployable};
use sinew_types::Flags;

use super::Checker;
use super::expect::Site;
use super::extension_configs::needs_values;
use crate::builtins::decorators::Target;
use crate::types::{Interface, ObjectType, Property, Rest, Role, Type};

impl<'a> Checker<'a> {
    pub(super) fn module(&mut self, id: DeclId, syntax: &Deployable) -> Type {
        let is_sound =
            self.open_deployable(id, syntax, Target::Module { is_loop: syntax.header.is_some() });
        let interface = self.interface_of(id);
        let body = body_type(id, interface, self.model.takes_extension_configs);
        if is_sound {
            self.expect_object(syntax.body, &body, Site::value(self.tree[id].name.span));
        }
        if self.model.takes_extension_configs {
            self.check_extension_configs(id);
        }
        self.check_module_scope(id, interface.and_then(|it| it.target_scope));
        if syntax.header.is_some() { Type::array_of(body.into()) } else { body.into() }
    }

    /// Of the file that a declaration names. One with errors is not trusted.
    pub(super) fn interface_of(&self, id: DeclId) -> Option<&'a Interface> {
        self.model.linked_file(id).filter(|file| file.is_ok()).map(|file| &*file.interface)
    }
}

fn body_type(id: DeclId, interface: Option<&Interface>, takes_configs: bool) -> ObjectType {
    let (params, outputs) =
        interface.map(|it| (it.params.clone(), it.outputs.clone())).unwrap_or_default();
    let given = |name, ty: Type| {
        let required = if needs_values(&ty) { Flags::REQUIRED } else { Flags::NONE };
        Property::new(name, ty, Flags::WRITE_ONLY.with(required))
    };
    let configs = interface.map(|it| it.extension_configs.clone()).unwrap_or_default();
    let identity = [
        Property::required("type", Type::union(["None", "UserAssigned"].map(Type::text))),
        Property::optional("userAssignedIdentities", Type::any_object()),
    ];
    let properties = [
        Property::optional("name", Type::STRING),
        given("params", params),
        Property::new("outputs", outputs, Flags::READ_ONLY),
        Property::new("scope", Type::Any, Flags::WRITE_ONLY),
        Property::new("dependsOn", Type::any_array(), Flags::WRITE_ONLY),
        Property::optional("identity", ObjectType::new("identity", identity, Rest::Refused).into()),
    ];
    let properties =
        properties.into_iter().chain(takes_configs.then(|| given("extensionConfigs", configs)));
    ObjectType::new("module", properties, Rest::Refused).with_role(Role::Module(id))
}
