//! Lowers a checked file to a [`Template`]: what ARM will be told, before it is laid out as JSON.
//!
//! Here symbols become ids and `reference()` calls, variables that need a deployment's results are
//! inlined, dependencies are inferred, and imports are copied in.

mod access;
mod declarations;
mod decorators;
mod dependencies;
mod expression;
mod extensions;
mod identity;
mod imports;
mod resource;
mod template;
mod types;
mod version;

use ecow::{EcoString, eco_format};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use sinew_arm::{Kind, Object, Unknown, Value};
use sinew_source::Span;
use sinew_syntax::{self as syntax, DeclId, ExprId, ExprKind, Node, Tree};

use crate::context::Context;
use crate::model::Model;
use crate::term::{Loop, Term, TermKind};
pub(crate) use extensions::CONFIG_SECRET;
pub(crate) use resource::{PARAMETER_SECRET, secret_reference};
pub(crate) use template::{Resource, Template};

/// Inlining can nest values more deeply than the source does, but not without end.
const MAX_DEPTH: usize = 2 * syntax::MAX_NESTING as usize;

/// Inlining can also double a value at each step. This is more than fits in the 4 MB that Azure
/// accepts, even if each term took two characters.
const MAX_TERMS: usize = 2_000_000;

/// The model must be free of errors. The result is meaningless if more are reported.
pub(crate) fn lower(model: &Model, context: &mut Context) -> Template {
    lower_then(model, context, |_, template| template)
}

/// Lowers one expression of the file. The result is wrapped in each loop whose variables it needs.
pub(crate) fn lower_expression(model: &Model, context: &mut Context, expr: ExprId) -> Term {
    let (tree, span) = (&model.tree, model.tree[expr].span);
    let loops = tree.nodes_at(span.start).into_iter().filter_map(|node| match node {
        Node::Decl(id) => tree[id].deployable()?.header,
        Node::Expr(id) if let ExprKind::For { header, .. } = tree[id].kind => Some(header),
        _ => None,
    });
    let loops = Vec::from_iter(loops.filter(|it| tree[it.source].span.end <= span.start));
    lower_then(model, context, |lowerer, _| lowerer.looped(&loops, expr))
}

fn lower_then<T>(
    model: &Model,
    context: &mut Context,
    then: impl FnOnce(&mut Lowerer, Template) -> T,
) -> T {
    let has_symbolic_names = version::needs_symbolic_names(model, &**context.host);
    let mut lowerer = Lowerer::new(model, context, has_symbolic_names);
    let mut template = lowerer.template();
    if lowerer.met_whole_loop && !has_symbolic_names {
        lowerer = Lowerer::new(model, context, true);
        template = lowerer.template();
    }
    then(&mut lowerer, template)
}

struct Lowerer<'a, 'h> {
    model: &'a Model,
    tree: &'a Tree,
    context: &'a mut Context<'h>,
    /// languageVersion 2.0, in which resources are keyed and referred to by name.
    has_symbolic_names: bool,
    imports: imports::Closure,
    /// By expression: the one of which it is an operand.
    parents: Vec<Option<ExprId>>,
    /// The variables in which `load…` results are kept.
    loaded_names: FxHashMap<ExprId, EcoString>,
    /// By local: what it stands for, while it is in scope.
    locals: Vec<Option<Local>>,
    /// By declaration: a variable or `existing` resource that needs a runtime value. ARM cannot
    /// declare those, so they are spelt out wherever they are used.
    is_inlined: Vec<bool>,
    met_runtime_value: bool,
    /// A loop of resources was used as an array, which needs symbolic names.
    met_whole_loop: bool,
    /// Parameters that stand in for what a lenient compilation does not know.
    unknowns: Object,
    /// By call of `externalInput`: its name and definition.
    external_inputs: IndexMap<ExprId, (EcoString, Term)>,
    types: types::State,
    depth: usize,
    /// How many more terms may be made. It is absent once a limit has been reported.
    fuel: Option<usize>,
}

#[derive(Clone)]
enum Local {
    Value(Term),
    /// A loop's item, which ARM has no name for.
    Item {
        source: ExprId,
        index: Term,
    },
}

impl<'a, 'h> Lowerer<'a, 'h> {
    fn new(model: &'a Model, context: &'a mut Context<'h>, has_symbolic_names: bool) -> Self {
        let tree = &*model.tree;
        Self {
            model,
            tree,
            context,
            has_symbolic_names,
            imports: imports::Closure::of(model),
            parents: dependencies::parents(tree),
            loaded_names: FxHashMap::default(),
            locals: vec![None; tree.local_ids().len()],
            is_inlined: vec![false; tree.decl_ids().len()],
            met_runtime_value: false,
            met_whole_loop: false,
            unknowns: Object::new(),
            external_inputs: IndexMap::new(),
            types: types::State::default(),
            depth: 0,
            fuel: Some(MAX_TERMS),
        }
    }

    /// Runs one level deeper. Past a limit, it reports that once and gives nothing.
    fn guarded<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if !self.spend(if self.depth < MAX_DEPTH { 1 } else { usize::MAX }, span) {
            return None;
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        Some(result)
    }

    fn spend(&mut self, terms: usize, span: Span) -> bool {
        let Some(fuel) = self.fuel else { return false };
        self.fuel = fuel.checked_sub(terms);
        if self.fuel.is_none() {
            let message = format!(
                "with all that it refers to spelt out, this has more than {MAX_TERMS} parts or \
                 {MAX_DEPTH} levels"
            );
            self.error("limit-exceeded", span, message);
        }
        self.fuel.is_some()
    }

    /// Also says whether the result needs a value that exists only during a deployment.
    fn watching_runtime<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let before = std::mem::take(&mut self.met_runtime_value);
        let result = work(self);
        (result, std::mem::replace(&mut self.met_runtime_value, before))
    }

    /// Runs with a loop's variables standing for the position `index`.
    fn in_loop<T>(
        &mut self,
        header: syntax::Loop,
        index: Term,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let position = header.index.map(|local| (local, Local::Value(index.clone())));
        let item = (header.item, Local::Item { source: header.source, index });
        self.with_locals(position.into_iter().chain([item]), work)
    }

    /// Leaves out the loops whose variables the expression does not need.
    fn looped(&mut self, loops: &[syntax::Loop], expr: ExprId) -> Term {
        let Some((header, inner)) = loops.split_first() else { return self.expr(expr) };
        let name = eco_format!("$outer{}", inner.len());
        let index = TermKind::LoopIndex(Some(name.clone())).into();
        let mut body = self.in_loop(*header, index, |this| this.looped(inner, expr));
        let mut is_needed = false;
        body.visit_mut(&mut |term| {
            is_needed |= matches!(&term.kind, TermKind::LoopIndex(Some(of)) if *of == name);
        });
        if !is_needed {
            return body;
        }
        let source = self.expr(header.source);
        TermKind::Loop(Box::new(Loop { name, source, body, has_expression_input: false })).into()
    }

    fn with_locals<T>(
        &mut self,
        locals: impl IntoIterator<Item = (syntax::LocalId, Local)>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let swap =
            |(id, local): (syntax::LocalId, Local)| (id, self.locals[id.index()].replace(local));
        let outer: Vec<_> = locals.into_iter().map(swap).collect();
        let result = work(self);
        for (id, local) in outer {
            self.locals[id.index()] = local;
        }
        result
    }

    /// A value that a lenient compilation cannot know. The same text gives the same value.
    fn unknown(&mut self, span: Span) -> Term {
        let text = self.tree.text(span);
        let name = eco_format!("$unknown:{text}");
        self.unknowns.insert(name.clone(), unknown_value(self.tree, text));
        Term::named("parameters", name)
    }

    /// `parent::child`, for a nested resource.
    fn symbolic_name(&self, decl: DeclId) -> EcoString {
        let name = &self.tree[decl].name.text;
        match self.model.resource(decl).and_then(|resource| resource.nested_in) {
            Some(parent) => eco_format!("{}::{name}", self.symbolic_name(parent)),
            None => name.clone(),
        }
    }

    fn error(&mut self, code: &str, span: Span, message: impl Into<String>) -> Term {
        self.context.report(self.model.error(code, span, message));
        Term::literal(Value::Null)
    }
}

fn unknown_value(tree: &Tree, name: &str) -> Value {
    Unknown::new(Kind::Any, name, tree.file.path()).into()
}
