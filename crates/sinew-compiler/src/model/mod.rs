//! The data that the phases fill in: a bound file ([`Model`]) and a finished one ([`Compilation`]).
//!
//! The two belong together because files nest: a compilation keeps its model, and the model links
//! to the compilations of the files that it names.

mod compilation;
mod extensions;
mod resources;
mod type_names;

use std::sync::Arc;

use ecow::EcoString;
use rustc_hash::FxHashMap;
use sinew_arm::{Object, TargetScope, Value};
use sinew_source::{Diagnostic, Span};
use sinew_syntax::{DeclId, DeclKind, Decorator, ExprId, ExprKind, LocalId, Name, Tree, TypeId};

use crate::exports::{ExportKind, Exports};
use crate::host::{ExternalModule, Host};
use crate::paths;
pub use compilation::{Compilation, Parameters};
pub(crate) use compilation::{Digest, ImportOrigin, ImportOrigins, Outline, Output, Places};
pub(crate) use extensions::{Extension, Provider};
pub(crate) use resources::{DeclaredScope, Origin, Reference, Resource, ResourceType};
pub(crate) use type_names::{ExtensionType, NamedType, TypeFault};

/// How many variables may be looked through for a constant or a resource.
const MAX_ALIAS_STEPS: usize = 64;

/// What the names in one file mean, and how its declarations depend on each other.
pub(crate) struct Model {
    pub(crate) tree: Arc<Tree>,
    pub(crate) target_scope: TargetScope,
    /// Named imports, and every export of a file that is imported with `*`.
    pub(crate) imports: Vec<Import>,
    /// Those that are declared, and then the implicit ones, such as `az`.
    pub(crate) extensions: Vec<Extension>,
    /// The experimental `moduleExtensionConfigs`: whoever deploys a file configures its extensions.
    pub(crate) takes_extension_configs: bool,
    /// The experimental `azExtensionConfig`.
    pub(crate) configures_azure: bool,
    /// Every declaration, nested resources included, each after those that it refers to.
    pub(crate) order: Vec<DeclId>,
    /// The result of each well-formed `load…` call.
    pub(crate) loaded: FxHashMap<ExprId, Value>,
    /// In a parameters file, values from the environment that replace or add to its own.
    pub(crate) overrides: Object,
    links: FxHashMap<DeclId, Link>,
    values: Vec<Option<Symbol>>,
    types: Vec<Option<Symbol>>,
    decls: Vec<BoundDecl>,
}

/// What is known of one declaration.
#[derive(Default)]
pub(crate) struct BoundDecl {
    pub(crate) uses: Vec<Use>,
    pub(crate) is_cyclic: bool,
    pub(crate) resource: Option<Resource>,
}

/// A mention of a declaration in the values or decorators of another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Use {
    pub(crate) target: DeclId,
    /// Absent for a nested resource's need of the one around it.
    pub(crate) expr: Option<ExprId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Symbol {
    Decl(DeclId),
    Local(LocalId),
    /// An index into [`Model::imports`].
    Imported(usize),
    /// The name after `import * as`.
    Wildcard(DeclId),
    Namespace(Namespace),
    /// An index into [`Model::extensions`].
    Extension(usize),
    /// `base` in a parameters file: the values of the file that it extends.
    Base(DeclId),
    /// Imported from a file that is broken or unavailable: it may be anything.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Namespace {
    Sys,
    Az,
    /// `this`, within a resource.
    This,
}

pub(crate) struct Import {
    pub(crate) file: Arc<Compilation>,
    pub(crate) kind: ExportKind,
    /// As the other file exports it.
    pub(crate) name: EcoString,
    /// Absent under a wildcard.
    pub(crate) alias: Option<EcoString>,
    /// The `import` statement.
    pub(crate) decl: DeclId,
}

/// Where a `module`, `import`, `using` or `extends` leads.
pub(crate) enum Link {
    /// The file may have errors of its own.
    File { file: Arc<Compilation>, external: Option<ExternalModule> },
    /// Only in a lenient compilation.
    Unavailable,
    /// The reason has been reported.
    Broken,
}

impl Link {
    fn file(&self) -> Option<&Arc<Compilation>> {
        match self {
            Self::File { file, .. } => Some(file),
            _ => None,
        }
    }

    pub(crate) fn external(&self) -> Option<&ExternalModule> {
        match self {
            Self::File { external, .. } => external.as_ref(),
            _ => None,
        }
    }
}

impl Model {
    /// A model in which no name is bound yet.
    pub(crate) fn new(tree: Arc<Tree>, links: FxHashMap<DeclId, Link>, host: &dyn Host) -> Self {
        let is_enabled = |feature| host.is_feature_enabled(tree.file.path(), feature);
        Self {
            extensions: Vec::new(),
            takes_extension_configs: is_enabled("moduleExtensionConfigs"),
            configures_azure: is_enabled("azExtensionConfig"),
            target_scope: target_scope(&tree),
            imports: Vec::new(),
            order: Vec::new(),
            loaded: FxHashMap::default(),
            overrides: Object::new(),
            links,
            values: vec![None; tree.expr_ids().len()],
            types: vec![None; tree.type_ids().len()],
            decls: tree.decl_ids().map(|_| BoundDecl::default()).collect(),
            tree,
        }
    }

    pub(crate) fn symbol_mut(&mut self, expr: ExprId) -> &mut Option<Symbol> {
        &mut self.values[expr.index()]
    }

    pub(crate) fn type_symbol_mut(&mut self, ty: TypeId) -> &mut Option<Symbol> {
        &mut self.types[ty.index()]
    }

    pub(crate) fn decl_mut(&mut self, decl: DeclId) -> &mut BoundDecl {
        &mut self.decls[decl.index()]
    }

    /// What a name, `parent::child`, `wildcard.member` or the callee of a call refers to.
    /// A call of a built-in function has no symbol; see [`Self::builtin_call`].
    pub(crate) fn symbol(&self, expr: ExprId) -> Option<Symbol> {
        self.values[expr.index()]
    }

    /// What a type's name or `wildcard.member` refers to. Built-in types have no symbol.
    pub(crate) fn type_symbol(&self, ty: TypeId) -> Option<Symbol> {
        self.types[ty.index()]
    }

    pub(crate) fn uses(&self, decl: DeclId) -> &[Use] {
        &self.decls[decl.index()].uses
    }

    /// Whether its value depends on itself, which has been reported.
    pub(crate) fn is_cyclic(&self, decl: DeclId) -> bool {
        self.decls[decl.index()].is_cyclic
    }

    pub(crate) fn resource(&self, decl: DeclId) -> Option<&Resource> {
        self.decls[decl.index()].resource.as_ref()
    }

    /// The type of a resource that an extension deploys.
    pub(crate) fn extension_type(&self, decl: DeclId) -> Option<&ExtensionType> {
        match &self.resource(decl)?.origin {
            Origin::Extension(ty) => Some(ty),
            _ => None,
        }
    }

    /// Whether the template names an extension. It names an implicit one only to use it.
    pub(crate) fn writes_extension(&self, index: usize) -> bool {
        let extension = &self.extensions[index];
        let uses = |decl| self.extension_type(decl).is_some_and(|it| it.extension == index);
        match extension.decl {
            Some(_) => !extension.is_missing(),
            None => extension.types().is_some() && self.tree.decl_ids().any(uses),
        }
    }

    pub(crate) fn link(&self, decl: DeclId) -> &Link {
        self.links.get(&decl).unwrap_or(&Link::Broken)
    }

    pub(crate) fn linked_file(&self, decl: DeclId) -> Option<&Arc<Compilation>> {
        self.link(decl).file()
    }

    pub(crate) fn linked_files(&self) -> impl Iterator<Item = &Arc<Compilation>> {
        self.tree.top_level.iter().filter_map(|decl| self.linked_file(*decl))
    }

    pub(crate) fn is_parameters_file(&self) -> bool {
        paths::has_extension(self.tree.file.path(), "bicepparam")
    }

    /// Where a parameters file's `using` leads.
    pub(crate) fn using_link(&self) -> Option<&Link> {
        let is_using = |id: &&DeclId| matches!(self.tree[**id].kind, DeclKind::Using { .. });
        self.links.get(self.tree.top_level.iter().find(is_using)?)
    }

    pub(crate) fn using(&self) -> Option<&Arc<Compilation>> {
        self.using_link()?.file()
    }

    /// The name and arguments of `name(…)`, `sys.name(…)` or `az.name(…)`, unless the user
    /// declared that name. There may be no such function.
    pub(crate) fn builtin_call(&self, expr: ExprId) -> Option<(&Name, &[ExprId])> {
        let ExprKind::Call { base, name, args } = &self.tree[expr].kind else { return None };
        let is_builtin = match base.map(|base| self.symbol(base)) {
            None => self.symbol(expr).is_none(),
            Some(symbol) => {
                matches!(symbol, Some(Symbol::Namespace(Namespace::Sys | Namespace::Az)))
            }
        };
        is_builtin.then_some((name, args))
    }

    /// The arguments of the first decorator of this name.
    pub(crate) fn decorator(&self, decorators: &[Decorator], name: &str) -> Option<&[ExprId]> {
        let mut calls = decorators.iter().filter_map(|it| self.builtin_call(it.call));
        calls.find(|(found, _)| found.text == name).map(|(_, args)| args)
    }

    /// What `@description` is given, or else `description` in `@metadata`.
    pub(crate) fn description(&self, decorators: &[Decorator]) -> Option<ExprId> {
        let argument = |name| self.decorator(decorators, name)?.first().copied();
        let in_metadata = || Some(self.tree.property(argument("metadata")?, "description")?.value);
        argument("description").or_else(in_metadata)
    }

    /// The expression behind any parentheses, `!` and names of variables.
    pub(crate) fn definition(&self, mut expr: ExprId) -> ExprId {
        for _ in 0..MAX_ALIAS_STEPS {
            expr = self.tree.unwrap(expr);
            match self.symbol(expr) {
                Some(Symbol::Decl(decl)) => match self.tree[decl].kind {
                    DeclKind::Var { value, .. } if !self.is_cyclic(decl) => expr = value,
                    _ => break,
                },
                _ => break,
            }
        }
        expr
    }

    /// The text of a string that is made only of literals, perhaps by way of variables.
    pub(crate) fn constant_string(&self, expr: ExprId) -> Option<EcoString> {
        self.constant_within(expr, &mut { MAX_ALIAS_STEPS })
    }

    fn constant_within(&self, expr: ExprId, steps: &mut usize) -> Option<EcoString> {
        *steps = steps.checked_sub(1)?;
        match &self.tree[self.definition(expr)].kind {
            ExprKind::String(text) => Some(text.clone()),
            ExprKind::Interpolation { texts, holes } => {
                let mut joined = texts.first()?.clone();
                for (hole, text) in holes.iter().zip(&texts[1..]) {
                    joined.push_str(&self.constant_within(*hole, steps)?);
                    joined.push_str(text);
                }
                Some(joined)
            }
            ExprKind::Property { base, name, .. } => {
                let property = self.tree.property(self.definition(*base), &name.text)?;
                self.constant_within(property.value, steps)
            }
            _ => None,
        }
    }

    pub(crate) fn error(&self, code: &str, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(code, self.tree.at(span), message)
    }

    pub(crate) fn exports(&self) -> Exports {
        let exported = self.tree.top_level.iter().filter_map(|id| {
            let decl = &self.tree[*id];
            self.decorator(&decl.decorators, "export")?;
            let kind = match decl.kind {
                DeclKind::Type { .. } => ExportKind::Type,
                DeclKind::Var { .. } => ExportKind::Variable,
                DeclKind::Func(_) => ExportKind::Function,
                _ => return None,
            };
            Some((decl.name.text.clone(), kind))
        });
        exported.collect()
    }
}

fn target_scope(tree: &Tree) -> TargetScope {
    let written = tree.top_level.iter().find_map(|id| match tree[*id].kind {
        DeclKind::TargetScope { value } => tree.string(value),
        _ => None,
    });
    let named = |name: &EcoString| TargetScope::ALL.into_iter().find(|it| name == it.function());
    written.and_then(named).unwrap_or(TargetScope::ResourceGroup)
}
