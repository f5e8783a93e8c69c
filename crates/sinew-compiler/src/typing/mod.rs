//! The type checker: what the official compiler refuses once names are bound, under its codes.
//!
//! A false error is far worse than a missed one, so whatever is not known for sure is `any`.
//! One pass gives every expression a type, taking each declaration after those that it uses.
//! Further passes read those types to check where things stand, and when they can be known.

mod access;
mod annotations;
mod calls;
mod declarations;
mod decorators;
mod duplicates;
mod expect;
mod extension_configs;
mod extensions;
mod extent;
mod infer;
mod modules;
mod operators;
mod parameters;
mod placement;
mod recursion;
mod resources;
mod runtime;
mod scopes;
mod unions;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use sinew_source::{Diagnostic, Severity, Span};
use sinew_syntax::{DeclId, ExprId, LocalId, Loop, Tree};
use sinew_types::{NodeId, Schemas};

use crate::model::Model;
use crate::types::{Alias, Analysis, Export, Interface, ObjectType, Rest, Signature, Type};
pub(crate) use calls::VAULT;

pub(crate) struct Typed {
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) interface: Arc<Interface>,
    pub(crate) analysis: Analysis,
}

pub(crate) fn check(model: &Model, schemas: Option<&Schemas>) -> Typed {
    let mut checker = Checker::new(model, schemas);
    checker.check_type_recursion();
    model.order.iter().for_each(|&decl| checker.declaration(decl));
    checker.check_assignments();
    checker.check_placement();
    checker.check_runtime_values();
    checker.check_duplicate_deployments();
    checker.check_repeated_names();
    if let Some(failure) = schemas.and_then(Schemas::failure) {
        checker.error("unreadable-schemas", Span::default(), failure.to_string());
        checker.help("run `sinew types update` to install the schemas again");
    }
    let interface = Arc::new(checker.interface());
    let Checker { exprs, expected, decls, locals, written, aliases, diagnostics, .. } = checker;
    let _aliases = aliases.into_values().collect();
    let analysis = Analysis { exprs, expected, decls, locals, written, _aliases };
    Typed { interface, diagnostics, analysis }
}

struct Checker<'a> {
    model: &'a Model,
    tree: &'a Tree,
    schemas: Option<&'a Schemas>,
    /// By id. What has not been reached yet, as in a cycle, is `any`.
    exprs: Vec<Type>,
    /// What the place of each expression asks for, where it is written.
    expected: Vec<Type>,
    locals: Vec<Type>,
    written: Vec<Type>,
    /// The loop that each item or index belongs to.
    loops: FxHashMap<LocalId, Loop>,
    decls: Vec<Type>,
    functions: FxHashMap<DeclId, Arc<Signature>>,
    /// The `type` statements that have been reached.
    aliases: FxHashMap<DeclId, Alias>,
    /// The schemas met so far, so that resources of one type share what is read of it.
    bodies: FxHashMap<NodeId, Type>,
    /// That of `{}`, which all share.
    empty_object: Type,
    /// How many type expressions are open.
    type_depth: usize,
    /// What is left of [`expect::MAX_STEPS_THROUGH_VARIABLES`].
    steps: usize,
    /// Where the parser's errors start, in order.
    syntax_errors: Vec<u32>,
    diagnostics: Vec<Diagnostic>,
}

impl<'a> Checker<'a> {
    fn new(model: &'a Model, schemas: Option<&'a Schemas>) -> Self {
        let tree = &*model.tree;
        let errors = tree.diagnostics.iter().filter(|it| it.is_error());
        let mut syntax_errors: Vec<_> = errors.map(|it| it.location.span.start).collect();
        syntax_errors.sort_unstable();
        Self {
            model,
            tree,
            schemas,
            exprs: vec![Type::Any; tree.expr_ids().len()],
            expected: vec![Type::Any; tree.expr_ids().len()],
            loops: FxHashMap::default(),
            locals: vec![Type::Any; tree.local_ids().len()],
            written: vec![Type::Any; tree.type_ids().len()],
            decls: vec![Type::Any; tree.decl_ids().len()],
            functions: FxHashMap::default(),
            aliases: FxHashMap::default(),
            bodies: FxHashMap::default(),
            empty_object: ObjectType::new("object", [], Rest::Refused).into(),
            type_depth: 0,
            steps: expect::MAX_STEPS_THROUGH_VARIABLES,
            syntax_errors,
            diagnostics: Vec::new(),
        }
    }

    fn type_of(&self, expr: ExprId) -> &Type {
        &self.exprs[expr.index()]
    }

    fn span(&self, expr: ExprId) -> Span {
        self.tree[expr].span
    }

    fn has_syntax_error(&self, span: Span) -> bool {
        let first = self.syntax_errors.partition_point(|&start| start < span.start);
        self.syntax_errors.get(first).is_some_and(|&start| start < span.end)
    }

    /// What an imported name stands for, if its type is known.
    fn import(&self, index: usize) -> Option<&'a Export> {
        let import = &self.model.imports[index];
        import.file.interface.exports.get(&import.name)
    }

    fn report(&mut self, severity: Severity, code: &str, span: Span, message: impl Into<String>) {
        self.diagnostics.push(Diagnostic::new(severity, code, self.tree.at(span), message));
    }

    fn error(&mut self, code: &str, span: Span, message: impl Into<String>) {
        self.report(Severity::Error, code, span, message);
    }

    fn warn(&mut self, code: &str, span: Span, message: impl Into<String>) {
        self.report(Severity::Warning, code, span, message);
    }

    /// Reports an error, and gives the type of what is at fault.
    fn fail(&mut self, code: &str, span: Span, message: impl Into<String>) -> Type {
        self.error(code, span, message);
        Type::Error
    }

    /// Adds to the diagnostic that was reported last.
    fn help(&mut self, help: impl Into<String>) {
        if let Some(last) = self.diagnostics.last_mut() {
            last.help = Some(help.into());
        }
    }

    /// Points from the diagnostic that was reported last to another place.
    fn relate(&mut self, span: Span, text: &str) {
        let location = self.tree.at(span);
        let last = self.diagnostics.pop();
        self.diagnostics.extend(last.map(|last| last.with_related(location, text)));
    }
}
