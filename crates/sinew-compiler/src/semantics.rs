//! What a file's names mean and what types its values have, for tools that read or rewrite it.

use std::sync::Arc;

use sinew_arm::{TargetScope, Value};
use sinew_syntax::{Decl, DeclId, DeclKind, Decorator, ExprId, Imports, LocalId, Tree, TypeId};
use sinew_types::Schemas;

use crate::context::Context;
use crate::exports::ExportKind;
use crate::lower::lower_expression;
use crate::model::{Compilation, Link, Model, Places, Symbol};
use crate::types::{Analysis, ValueType};
use crate::{builtins, term, typing};

/// Available for every Bicep file, whether or not it has errors.
#[derive(Clone, Copy)]
pub struct Semantics<'a> {
    file: &'a Compilation,
    model: &'a Model,
}

/// What a name refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Meaning<'a> {
    Declaration(DeclId),
    Local(LocalId),
    /// What an `import` statement brings in under this name, which may be a wildcard's.
    Import(DeclId, &'a str),
}

impl Compilation {
    pub fn semantics(&self) -> Option<Semantics<'_>> {
        self.model.as_ref().map(|model| Semantics { file: self, model })
    }

    /// An object with a property for each of its parameters.
    pub fn parameter_types(&self) -> ValueType<'_> {
        ValueType(&self.interface.params)
    }

    /// An object with a property for each of its outputs.
    pub fn output_types(&self) -> ValueType<'_> {
        ValueType(&self.interface.outputs)
    }

    pub fn exports(&self) -> impl Iterator<Item = (&str, ExportKind)> {
        self.exports.iter().map(|(name, kind)| (name.as_str(), *kind))
    }
}

impl<'a> Semantics<'a> {
    pub fn tree(self) -> &'a Tree {
        &self.model.tree
    }

    /// What a name or `parent::child` refers to, if that is a declaration of this file.
    pub fn declaration(self, expr: ExprId) -> Option<DeclId> {
        match self.model.symbol(expr)? {
            Symbol::Decl(decl) => Some(decl),
            _ => None,
        }
    }

    pub fn local(self, expr: ExprId) -> Option<LocalId> {
        match self.model.symbol(expr)? {
            Symbol::Local(local) => Some(local),
            _ => None,
        }
    }

    pub fn meaning(self, expr: ExprId) -> Option<Meaning<'a>> {
        self.meaning_of(self.model.symbol(expr)?)
    }

    pub fn meaning_of_type(self, ty: TypeId) -> Option<Meaning<'a>> {
        self.meaning_of(self.model.type_symbol(ty)?)
    }

    fn meaning_of(self, symbol: Symbol) -> Option<Meaning<'a>> {
        match symbol {
            Symbol::Decl(decl) => Some(Meaning::Declaration(decl)),
            Symbol::Local(local) => Some(Meaning::Local(local)),
            Symbol::Imported(index) => {
                let import = &self.model.imports[index];
                Some(Meaning::Import(import.decl, import.alias.as_ref().unwrap_or(&import.name)))
            }
            Symbol::Wildcard(decl) => match &self.tree()[decl].kind {
                DeclKind::Import { items: Imports::All(name), .. } => {
                    Some(Meaning::Import(decl, &name.text))
                }
                _ => None,
            },
            _ => None,
        }
    }

    pub fn type_of(self, expr: ExprId) -> ValueType<'a> {
        ValueType(&self.analysis().exprs[expr.index()])
    }

    /// What the place of an expression asks for, such as a property's type in a schema.
    pub fn expected_type(self, expr: ExprId) -> ValueType<'a> {
        ValueType(&self.analysis().expected[expr.index()])
    }

    pub fn declared_type(self, decl: DeclId) -> ValueType<'a> {
        ValueType(&self.analysis().decls[decl.index()])
    }

    pub fn type_of_local(self, local: LocalId) -> ValueType<'a> {
        ValueType(&self.analysis().locals[local.index()])
    }

    pub fn written_type(self, ty: TypeId) -> ValueType<'a> {
        ValueType(&self.analysis().written[ty.index()])
    }

    /// An expression as ARM's JSON, to be evaluated in this file's template. Within loops, it
    /// gives a list for each. `None` if the file has errors, or it needs a function's arguments.
    pub fn lowered(self, expr: ExprId) -> Option<Value> {
        let Places::Bicep { host, options, .. } = &self.file.places else { return None };
        self.file.template()?;
        let mut context = Context::new(host, *options);
        let term = lower_expression(self.model, &mut context, expr);
        (!context.found.has_errors()).then(|| term::json(&term))
    }

    /// The functions of a resource, such as `listKeys`.
    pub fn actions(self, decl: DeclId) -> impl Iterator<Item = &'a str> {
        let resource = self.model.resource(decl);
        let azures = resource.and_then(|it| it.schema.as_ref()).map(|it| &it.functions);
        let functions = azures.or(self.model.extension_type(decl).map(|it| &it.schema.functions));
        let is_vault =
            resource.and_then(|it| it.ty.as_ref()).is_some_and(|it| it.is(typing::VAULT));
        let names = functions.into_iter().flatten().map(|it| it.name.as_str());
        names.chain(is_vault.then_some("getSecret"))
    }

    /// The resource types of the file's extensions, each with its version if it has one.
    pub fn extension_types(self) -> impl Iterator<Item = &'a str> {
        let types = self.model.extensions.iter().filter_map(|it| it.types());
        types.flat_map(|it| it.resource_names()).map(|name| name.as_str())
    }

    fn analysis(self) -> &'a Analysis {
        self.file.analysis.get_or_init(|| typing::check(self.model, self.schemas()).analysis)
    }

    /// Azure's, if the file was compiled with them.
    pub fn schemas(self) -> Option<&'a Schemas> {
        match &self.file.places {
            Places::Bicep { host, .. } => host.schemas(),
            Places::Json(_) => None,
        }
    }

    /// The declarations that one mentions, and where. A nested resource needs the one around it
    /// without mentioning it.
    pub fn uses(self, decl: DeclId) -> impl Iterator<Item = (DeclId, Option<ExprId>)> + 'a {
        self.model.uses(decl).iter().map(|used| (used.target, used.expr))
    }

    /// Every declaration, each after those that it refers to.
    pub fn order(self) -> &'a [DeclId] {
        &self.model.order
    }

    pub fn is_cyclic(self, decl: DeclId) -> bool {
        self.model.is_cyclic(decl)
    }

    pub fn file(self) -> &'a Compilation {
        self.file
    }

    /// The expression behind any parentheses, `!` and names of variables.
    pub fn definition(self, expr: ExprId) -> ExprId {
        self.model.definition(expr)
    }

    /// The resource or module that an expression stands for, and the `loop[index]` that picks it.
    pub fn reference(self, expr: ExprId) -> Option<(DeclId, Option<ExprId>)> {
        self.model.reference(expr).map(|reference| (reference.decl, reference.indexed))
    }

    /// A resource's full type and its API version.
    pub fn resource_type(self, decl: DeclId) -> Option<(&'a str, &'a str)> {
        let ty = self.model.resource(decl)?.ty.as_ref()?;
        Some((&ty.name, &ty.api_version))
    }

    /// The resource around it or in its `parent` property, as [`Self::reference`] gives it.
    pub fn parent(self, decl: DeclId) -> Option<(DeclId, Option<ExprId>)> {
        self.model.resource(decl)?.parent.map(|parent| (parent.decl, parent.indexed))
    }

    pub fn nested_in(self, decl: DeclId) -> Option<DeclId> {
        self.model.resource(decl)?.nested_in
    }

    /// The file that a module names, unless it comes from a registry.
    pub fn local_module(self, decl: DeclId) -> Option<&'a Arc<Compilation>> {
        match self.model.link(decl) {
            Link::File { file, external: None } => Some(file),
            _ => None,
        }
    }

    /// The file that a module, an `import` or a `using` names, wherever it comes from.
    pub fn linked_file(self, decl: DeclId) -> Option<&'a Arc<Compilation>> {
        self.model.linked_file(decl)
    }

    /// The reference in full, if a declaration names a file of a registry.
    pub fn registry_reference(self, decl: DeclId) -> Option<&'a str> {
        Some(&self.model.link(decl).external()?.reference)
    }

    /// The arguments of the first decorator of this name.
    pub fn decorator(self, decorators: &[Decorator], name: &str) -> Option<&'a [ExprId]> {
        self.model.decorator(decorators, name)
    }

    /// What `@description` is given, or else `description` in `@metadata`.
    pub fn description(self, decorators: &[Decorator]) -> Option<ExprId> {
        self.model.description(decorators)
    }

    pub fn is_exported(self, decl: &Decl) -> bool {
        self.decorator(&decl.decorators, "export").is_some()
    }

    /// How a declaration is named from anywhere in the file: `outer::inner`, if it is nested.
    pub fn path_to(self, decl: DeclId) -> String {
        let name = &self.tree()[decl].name.text;
        self.nested_in(decl).map_or(name.into(), |outer| format!("{}::{name}", self.path_to(outer)))
    }

    /// The value of a property that is written directly in a resource's or module's body.
    pub fn body_property(self, decl: DeclId, key: &str) -> Option<ExprId> {
        self.model.body_property(decl, key)
    }

    pub fn is_parameters_file(self) -> bool {
        self.model.is_parameters_file()
    }

    /// The name and arguments of a call of a built-in function or decorator.
    pub fn builtin_call(self, expr: ExprId) -> Option<(&'a str, &'a [ExprId])> {
        self.model.builtin_call(expr).map(|(name, args)| (name.text.as_str(), args))
    }

    /// `az` or `sys`: what goes before a built-in function or decorator that the file hides.
    pub fn namespace_of(self, function: &str) -> &'static str {
        builtins::namespace_of(function)
    }

    pub fn targets_resource_group(self) -> bool {
        self.model.target_scope == TargetScope::ResourceGroup
    }
}
