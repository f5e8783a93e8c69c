//! An extension's configuration: after `with` and, under the experimental `moduleExtensionConfigs`,
//! from the module's caller or a parameters file.

use std::sync::Arc;

use sinew_syntax::{DeclId, DeclKind, ExprId, ExprKind, Member};
use sinew_types::Flags;

use super::Checker;
use super::expect::Site;
use crate::builtins::decorators::Target;
use crate::model::{Extension, Symbol};
use crate::types::{Discriminated, ObjectType, Property, Rest, Role, Type, View};

impl Checker<'_> {
    pub(super) fn extension(&mut self, id: DeclId) -> Type {
        let (decl, model) = (&self.tree[id], self.model);
        self.decorate(&decl.decorators, Target::Other, Type::Any);
        decl.value().into_iter().for_each(|config| drop(self.infer(config)));
        let declared = model.extensions.iter().find(|it| it.decl == Some(id));
        let Some(extension) = declared.filter(|it| !it.is_missing()) else { return Type::Any };
        let name = &extension.name.text;
        // With the feature, `with` gives only defaults.
        let is_defaulted = |_: &str| model.takes_extension_configs;
        match (extension.config, config_type(extension, is_defaulted)) {
            (Some(config), Some(ty)) => {
                self.expect(config, &ty, Site::value(self.span(config)));
                if model.takes_extension_configs {
                    self.require_plain_object(config, "BCP018");
                } else {
                    self.require_object(config, "BCP018");
                }
            }
            // The binder has already refused this as experimental.
            (Some(_), None) if extension.is_azure() && model.configures_azure => {}
            (Some(config), None) => {
                self.error("BCP205", self.span(config), format!("'{name}' takes no configuration"));
            }
            (None, Some(ty)) if needs_values(&ty) && !model.takes_extension_configs => {
                self.error("BCP206", decl.keyword, format!("'{name}' needs a configuration"));
                self.help("give it one, with `with { … }`");
            }
            (None, _) => {}
        }
        Type::Any
    }

    /// What an extension's name stands for.
    pub(super) fn extension_value(&self, index: usize) -> Type {
        let extension = &self.model.extensions[index];
        let config = config_type(extension, |_| false).map(|ty| Property::required("config", ty));
        ObjectType::new(extension.name.text.clone(), config, Rest::Refused).into()
    }

    /// What this file asks of whoever deploys it: a property for each extension.
    pub(super) fn extension_configs(&self) -> ObjectType {
        let all = self.model.extensions.iter().filter(|it| it.decl.is_some());
        let all = all.filter(|_| self.model.takes_extension_configs);
        let is_open = all.clone().any(Extension::is_missing);
        let properties = all.filter_map(|extension| {
            let default = |key: &str| self.tree.property(extension.config?, key);
            let mut ty = config_type(extension, |key| default(key).is_some())?;
            // A default that picks a variant cannot be overridden.
            if let Type::Discriminated(union) = &ty
                && let Some(tag) = default(&union.key)
            {
                let chosen = self.type_of(tag.value).as_str().and_then(|it| union.variant(it));
                let chosen = chosen.unwrap_or_else(|| union.undecided());
                let others = chosen.properties().iter().filter(|it| it.name != union.key).cloned();
                ty = ObjectType::new(chosen.name.clone(), others, chosen.rest.clone()).into();
            }
            let flags = if needs_values(&ty) { Flags::REQUIRED } else { Flags::NONE };
            Some(Property::new(extension.name.text.clone(), ty, flags))
        });
        let rest = if is_open { Rest::Typed(Type::Any) } else { Rest::Refused };
        ObjectType::new("extensionConfigs", properties, rest)
    }

    pub(super) fn check_extension_configs(&mut self, module: DeclId) {
        let Some(configs) = self.model.body_property(module, "extensionConfigs") else { return };
        self.require_plain_object(configs, "BCP183");
        for property in self.tree.properties(configs) {
            if !self.is_inherited(property.value) {
                self.require_plain_object(property.value, "BCP431");
            }
        }
    }

    /// A parameters file's `extensionConfig` statements, against the template that it is for.
    pub(super) fn check_config_assignments(&mut self, using: DeclId) {
        let tree = self.tree;
        let interface = self.interface_of(using).filter(|_| self.model.takes_extension_configs);
        let Some((interface, configs)) =
            interface.and_then(|it| Some((it, it.extension_configs.as_object()?)))
        else {
            return;
        };
        let mut missing = Vec::from_iter(configs.properties().iter().filter(|it| it.is_required()));
        for decl in tree.top_level.iter().map(|id| &tree[*id]) {
            let (DeclKind::ExtensionConfig { value }, name) = (&decl.kind, &decl.name.text) else {
                continue;
            };
            missing.retain(|it| it.name != *name);
            match configs.property(name) {
                Some(config) => self.expect(*value, &config.ty, Site::value(self.span(*value))),
                None if matches!(configs.rest, Rest::Typed(_)) => {}
                None if interface.extensions.contains(name) => {
                    self.error(
                        "BCP205",
                        decl.name.span,
                        format!("'{name}' takes no configuration"),
                    );
                }
                None => self.error(
                    "BCP425",
                    decl.span,
                    format!("the template has no extension '{name}'"),
                ),
            }
        }
        if !missing.is_empty() {
            let names =
                Vec::from_iter(missing.iter().map(|it| format!("'{}'", it.name))).join(", ");
            let span = tree[using].path().map_or(tree[using].span, |path| self.span(path));
            self.error(
                "BCP424",
                span,
                format!("the template needs an `extensionConfig` for {names}"),
            );
        }
    }

    fn is_inherited(&self, expr: ExprId) -> bool {
        match self.tree[self.tree.unwrap(expr)].kind {
            ExprKind::Ternary { then, otherwise, .. } => {
                self.is_inherited(then) && self.is_inherited(otherwise)
            }
            ExprKind::Property { base, .. } | ExprKind::Index { base, .. } => {
                matches!(self.model.symbol(base), Some(Symbol::Extension(_) | Symbol::Unknown))
            }
            _ => false,
        }
    }

    fn require_object(&mut self, expr: ExprId, code: &str) {
        if !matches!(self.tree[expr].kind, ExprKind::Object(_) | ExprKind::Error) {
            self.error(code, self.span(expr), "this must be written out as an object, in `{ … }`");
        }
    }

    /// Each of its values is wrapped when it is lowered, so all must be written out.
    pub(super) fn require_plain_object(&mut self, object: ExprId, code: &str) {
        self.require_object(object, code);
        for member in self.tree.members(object) {
            if let Member::Spread(value) = member {
                self.error("BCP401", self.span(*value), "`...` cannot be used in a configuration");
            }
        }
    }
}

/// Unlike a resource's schema it is trusted, so that a fault in its top layer is an error.
fn config_type(extension: &Extension, is_defaulted: impl Fn(&str) -> bool) -> Option<Type> {
    let types = extension.types()?;
    let trusted = |object: &ObjectType| {
        let properties = object.properties().iter().map(|it| {
            let waived = if is_defaulted(&it.name) { Flags::REQUIRED } else { Flags::NONE };
            Property::new(it.name.clone(), it.ty.resolved().clone(), it.flags.without(waived))
        });
        ObjectType::new(object.name.clone(), properties, object.rest.clone()).with_role(Role::Value)
    };
    Some(match Type::of_schema(&types.nodes, types.configuration?, View::Resource).resolved() {
        Type::Object(object) => trusted(object).into(),
        Type::Discriminated(union) => {
            let variants = union.variants.iter().map(|(tag, variant)| {
                (tag.clone(), variant.as_object().map_or(Type::Any, |it| trusted(it).into()))
            });
            let (base, key) = (trusted(&union.base), union.key.clone());
            Type::Discriminated(Arc::new(Discriminated { base, key, variants: variants.collect() }))
        }
        other => other.clone(),
    })
}

/// Whether an empty object would not do.
pub(super) fn needs_values(ty: &Type) -> bool {
    matches!(ty, Type::Discriminated(_))
        || ty.as_object().is_some_and(|it| it.properties().iter().any(Property::is_required))
}
