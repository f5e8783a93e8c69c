//! The type of each declaration, and whether its value has that type.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use sinew_arm::TargetScope;
use sinew_syntax::{Decl, DeclId, DeclKind, ExprId, Function, TypeId};
use sinew_types::Flags;

use super::Checker;
use super::expect::Site;
use crate::builtins::decorators::Target;
use crate::model::Symbol;
use crate::types::{Export, Interface, Property, Signature, Type};

impl Checker<'_> {
    pub(super) fn declaration(&mut self, id: DeclId) {
        let decl = &self.tree[id];
        self.decls[id.index()] = match &decl.kind {
            DeclKind::Param { ty, default } => self.param(decl, *ty, *default),
            DeclKind::Output { ty, value } => {
                let declared = self.annotation(*ty, &decl.decorators, Target::Output);
                self.assign(decl, *value, declared)
            }
            DeclKind::Var { ty, value } => self.variable(decl, *ty, *value),
            DeclKind::Type { .. } => self.alias(id),
            DeclKind::Func(function) => self.function(id, function),
            DeclKind::Resource(resource) => self.resource(id, resource),
            DeclKind::Module(module) => self.module(id, module),
            DeclKind::TargetScope { value } => {
                let names = TargetScope::ALL.map(|scope| Type::text(scope.function()));
                self.assign(decl, *value, Type::union(names));
                self.constant(decl, *value, Target::Other)
            }
            DeclKind::Metadata { value } => {
                self.infer(*value);
                self.constant(decl, *value, Target::Metadata)
            }
            DeclKind::Assignment { value } => self.infer(*value),
            DeclKind::ExtensionConfig { value } => {
                self.infer(*value);
                self.require_plain_object(*value, "BCP018");
                Type::Any
            }
            DeclKind::Extension { .. } => self.extension(id),
            DeclKind::Import { .. }
            | DeclKind::Using { .. }
            | DeclKind::Extends { .. }
            | DeclKind::Experimental => Type::Any,
        };
    }

    fn assign(&mut self, decl: &Decl, value: ExprId, declared: Type) -> Type {
        self.infer(value);
        self.expect(value, &declared, Site::value(decl.name.span));
        declared
    }

    fn constant(&mut self, decl: &Decl, value: ExprId, target: Target) -> Type {
        self.decorate(&decl.decorators, target, Type::Any);
        self.require_constant(value);
        Type::Any
    }

    fn param(&mut self, decl: &Decl, ty: TypeId, default: Option<ExprId>) -> Type {
        let declared = self.annotation(ty, &decl.decorators, Target::Param);
        if let Some(Symbol::Decl(alias)) = self.model.type_symbol(ty)
            && self.alias(alias).is_error()
        {
            self.invalid_reference(alias, self.tree[ty].span);
        }
        let Some(default) = default else { return declared };
        if declared.is_nullable() && !declared.is_unknown() {
            self.error("BCP326", self.span(default), "a nullable parameter cannot have a default");
            self.help("its default is `null`; remove the `?` or the default");
        }
        self.assign(decl, default, declared)
    }

    fn variable(&mut self, decl: &Decl, ty: Option<TypeId>, value: ExprId) -> Type {
        if decl.name.text.eq_ignore_ascii_case("copy") && !self.model.is_parameters_file() {
            self.error("BCP239", decl.name.span, "ARM reserves the variable name 'copy' for loops");
        }
        self.decorate(&decl.decorators, Target::Var, Type::Any);
        match ty {
            Some(ty) => {
                let declared = self.plain_annotation(ty);
                self.assign(decl, value, declared)
            }
            None => self.infer(value),
        }
    }

    fn function(&mut self, id: DeclId, function: &Function) -> Type {
        let decl = &self.tree[id];
        self.decorate(&decl.decorators, Target::Func, Type::Any);
        let mut params = Vec::with_capacity(function.params.len());
        for &(local, ty) in &function.params {
            self.locals[local.index()] = self.plain_annotation(ty);
            params.push(self.locals[local.index()].clone());
        }
        let returns = self.plain_annotation(function.returns);
        let returns = self.assign(decl, function.body, returns);
        self.functions.insert(id, Arc::new(Signature { params, returns }));
        Type::Any
    }

    pub(super) fn interface(&self) -> Interface {
        let (mut params, mut outputs, mut exports) = (Vec::new(), Vec::new(), FxHashMap::default());
        for &id in &self.tree.top_level {
            let decl = &self.tree[id];
            let (name, ty) = (decl.name.text.clone(), self.decls[id.index()].clone());
            let property = |ty, flags| {
                Property::new(name.clone(), ty, flags)
                    .declared(self.declared(&decl.name, &decl.decorators))
            };
            match decl.kind {
                DeclKind::Param { default: Some(_), .. } => params.push(property(ty, Flags::NONE)),
                DeclKind::Param { .. } => params.push(property(ty, Flags::REQUIRED)),
                DeclKind::Output { .. } => outputs.push(property(ty, Flags::READ_ONLY)),
                _ if self.model.decorator(&decl.decorators, "export").is_none() => {}
                DeclKind::Type { .. } => drop(exports.insert(name, Export::Type(ty))),
                DeclKind::Var { .. } => drop(exports.insert(name, Export::Value(ty))),
                _ => exports
                    .extend(self.functions.get(&id).map(|it| (name, Export::Function(it.clone())))),
            }
        }
        let extensions = self.model.extensions.iter().filter(|it| it.decl.is_some());
        Interface {
            extensions: extensions.map(|it| it.name.text.clone()).collect(),
            extension_configs: self.extension_configs().into(),
            _aliases: self.aliases.values().cloned().collect(),
            ..Interface::new(Some(self.model.target_scope), params, outputs, exports)
        }
    }
}
