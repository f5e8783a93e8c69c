//! Resolves every name to a symbol, and records which declaration uses which.

use std::sync::Arc;

use ecow::EcoString;
use rustc_hash::FxHashMap;
use sinew_source::{Diagnostic, Span};
use sinew_syntax::{
    DeclId, DeclKind, Decorator, ExprId, ExprKind, LocalId, Loop, Name, Tree, TypeId, TypeKind,
};

use super::declare::{Globals, report_duplicates};
use crate::context::Context;
use crate::exports::ExportKind;
use crate::model::{Model, Namespace, Symbol, Use};
use crate::{builtins, spelling};

const BUILTIN_TYPES: [&str; 9] = [
    "string",
    "int",
    "bool",
    "object",
    "array",
    "any",
    "resourceInput",
    "resourceOutput",
    "resource",
];

/// Each suggestion compares with every name in the file, so only the first few errors get one.
const MAX_SUGGESTIONS: usize = 20;

pub(super) fn resolve(model: &mut Model, globals: &Globals, context: &mut Context) {
    let tree = Arc::clone(&model.tree);
    let children = tree
        .decl_ids()
        .flat_map(|parent| tree.nested_resources(parent).map(move |child| (parent, child)));
    let children = children.map(|(parent, child)| ((parent, tree[child].name.text.clone()), child));
    let children = children.collect();
    let mut binder = Binder {
        model,
        tree: &tree,
        globals,
        context,
        children,
        within: Vec::new(),
        frames: Vec::new(),
    };
    for &decl in &tree.top_level {
        binder.declaration(decl);
    }
}

/// Adds "did you mean", if a candidate is close enough.
pub(super) fn suggest<'a>(
    error: Diagnostic,
    written: &str,
    candidates: impl Iterator<Item = &'a EcoString>,
) -> Diagnostic {
    match spelling::nearest_name(written, candidates) {
        Some(closest) => error.with_help(format!("did you mean '{closest}'?")),
        None => error,
    }
}

struct Binder<'a, 'h> {
    model: &'a mut Model,
    tree: &'a Tree,
    globals: &'a Globals,
    context: &'a mut Context<'h>,
    children: FxHashMap<(DeclId, EcoString), DeclId>,
    /// The declaration being bound, after any resources around it.
    within: Vec<DeclId>,
    /// The scopes that are open, innermost last.
    frames: Vec<Frame>,
}

enum Frame {
    Local(LocalId),
    /// A resource's body, in which its nested resources are visible.
    Body(DeclId),
}

impl Binder<'_, '_> {
    fn declaration(&mut self, id: DeclId) {
        let tree = self.tree;
        let decl = &tree[id];
        let open_frames = self.frames.len();
        if let Some(&parent) = self.within.last() {
            self.model.decl_mut(id).uses.push(Use { target: parent, expr: None });
        }
        self.within.push(id);
        self.decorators(&decl.decorators);
        decl.declared_type().into_iter().for_each(|ty| self.ty(ty));
        if let DeclKind::Func(function) = &decl.kind {
            function.params.iter().for_each(|(_, ty)| self.ty(*ty));
            self.open(&Vec::from_iter(function.params.iter().map(|(local, _)| *local)));
        }
        if let Some(deployable) = decl.deployable() {
            deployable.header.into_iter().for_each(|header| self.open_loop(header));
            deployable.condition.into_iter().for_each(|condition| self.expr(condition));
            self.frames.push(Frame::Body(id));
        }
        decl.value().into_iter().for_each(|value| self.expr(value));
        let names = tree.nested_resources(id).map(|child| &tree[child].name);
        report_duplicates(tree, "BCP028", names, self.context);
        tree.nested_resources(id).for_each(|child| self.declaration(child));
        self.frames.truncate(open_frames);
        self.within.pop();
    }

    /// A decorator's own name is never the user's, so only its namespace and arguments are bound.
    fn decorators(&mut self, decorators: &[Decorator]) {
        for decorator in decorators {
            let call = &self.tree[decorator.call].kind;
            match call {
                ExprKind::Name(name)
                    if self.lookup(name).is_none() && !builtins::is_known(name) =>
                {
                    self.expr(decorator.call);
                }
                _ => call.for_each_child(|child| self.expr(child)),
            }
        }
    }

    fn open(&mut self, locals: &[LocalId]) {
        let tree = self.tree;
        report_duplicates(tree, "BCP028", locals.iter().map(|local| &tree[*local]), self.context);
        self.frames.extend(locals.iter().copied().map(Frame::Local));
    }

    fn open_loop(&mut self, header: Loop) {
        self.expr(header.source);
        self.open(&Vec::from_iter(std::iter::once(header.item).chain(header.index)));
    }

    fn expr(&mut self, id: ExprId) {
        let tree = self.tree;
        let open_frames = self.frames.len();
        match &tree[id].kind {
            ExprKind::For { header, body } => {
                self.open_loop(*header);
                self.expr(*body);
            }
            ExprKind::Lambda { params, body } => {
                self.open(params);
                self.expr(*body);
            }
            kind => kind.for_each_child(|child| self.expr(child)),
        }
        self.frames.truncate(open_frames);
        let symbol = match &tree[id].kind {
            ExprKind::Name(name) => self.value(name, tree[id].span),
            ExprKind::Call { base: None, name, .. } => self.callee(&name.text),
            ExprKind::Call { base: Some(base), name, .. }
            | ExprKind::Property { base, name, .. } => self.member(self.model.symbol(*base), name),
            ExprKind::Index { base, index, .. } => tree.string(*index).and_then(|text| {
                let name = Name { text: text.clone(), span: tree[*index].span };
                self.member(self.model.symbol(*base), &name)
            }),
            ExprKind::Child { base, name } => self.child(*base, name),
            _ => None,
        };
        *self.model.symbol_mut(id) = symbol;
        if let (Some(Symbol::Decl(target)), Some(user)) = (symbol, self.within.last()) {
            self.model.decl_mut(*user).uses.push(Use { target, expr: Some(id) });
        }
    }

    fn lookup(&self, name: &EcoString) -> Option<Symbol> {
        let local = self.frames.iter().rev().find_map(|frame| match *frame {
            Frame::Local(local) => (self.tree[local].text == *name).then_some(Symbol::Local(local)),
            Frame::Body(decl) => {
                self.children.get(&(decl, name.clone())).copied().map(Symbol::Decl)
            }
        });
        local.or_else(|| self.global(name))
    }

    fn global(&self, name: &str) -> Option<Symbol> {
        let user = self.within.last().map(|decl| &self.tree[*decl].kind);
        let declared = self.globals.symbols.get(name).copied().filter(|symbol| {
            let (Some(DeclKind::Func(_)), Symbol::Decl(decl)) = (user, symbol) else { return true };
            matches!(
                self.tree[*decl].kind,
                DeclKind::Func(_) | DeclKind::Type { .. } | DeclKind::Var { .. }
            )
        });
        declared.or(match (name, user) {
            ("sys", _) => Some(Symbol::Namespace(Namespace::Sys)),
            ("az", _) => Some(Symbol::Namespace(Namespace::Az)),
            ("this", Some(DeclKind::Resource(_))) => Some(Symbol::Namespace(Namespace::This)),
            _ => None,
        })
    }

    /// A type does not hide the built-in function of the same name.
    fn callee(&self, name: &EcoString) -> Option<Symbol> {
        self.lookup(name).filter(|symbol| !self.is_type(*symbol))
    }

    fn is_type(&self, symbol: Symbol) -> bool {
        match symbol {
            Symbol::Decl(decl) => matches!(self.tree[decl].kind, DeclKind::Type { .. }),
            Symbol::Imported(index) => self.model.imports[index].kind == ExportKind::Type,
            _ => false,
        }
    }

    fn value(&mut self, name: &EcoString, span: Span) -> Option<Symbol> {
        match self.lookup(name) {
            Some(symbol) if self.is_type(symbol) => {
                self.error("BCP287", span, format!("'{name}' is a type, not a value"))
            }
            None if !builtins::is_known(name) => self.unknown("BCP057", name, span),
            found => found,
        }
    }

    fn member(&mut self, base: Option<Symbol>, name: &Name) -> Option<Symbol> {
        match base? {
            Symbol::Unknown => base,
            Symbol::Wildcard(import) if !name.text.is_empty() => {
                self.globals.members.get(&(import, name.text.clone())).copied().or_else(|| {
                    let message =
                        format!("the imported file exports nothing named '{}'", name.text);
                    self.error("BCP052", name.span, message)
                })
            }
            _ => None,
        }
    }

    fn child(&mut self, base: ExprId, name: &Name) -> Option<Symbol> {
        let mut base = self.tree.unwrap(base);
        if let ExprKind::Index { base: collection, .. } = self.tree[base].kind {
            base = self.tree.unwrap(collection);
        }
        let is_reported =
            matches!(self.tree[base].kind, ExprKind::Name(_) | ExprKind::Child { .. });
        match self.model.symbol(base) {
            _ if name.text.is_empty() => None,
            Some(Symbol::Decl(parent))
                if matches!(self.tree[parent].kind, DeclKind::Resource(_)) =>
            {
                let child = self.children.get(&(parent, name.text.clone())).copied();
                child.map(Symbol::Decl).or_else(|| {
                    let parent = &self.tree[parent].name.text;
                    let message =
                        format!("'{parent}' has no nested resource named '{}'", name.text);
                    self.error("BCP159", name.span, message)
                })
            }
            None if is_reported => None,
            _ => self.error("BCP158", name.span, "`::` can only follow a resource"),
        }
    }

    fn ty(&mut self, id: TypeId) {
        let tree = self.tree;
        let kind = &tree[id].kind;
        match kind {
            TypeKind::Generic { base, args } => {
                self.ty(*base);
                let is_name = |arg: &&TypeId| matches!(tree[**arg].kind, TypeKind::Name(_));
                // A bare name is no valid argument, which the type checker says better.
                args.iter().filter(|arg| !is_name(arg)).for_each(|arg| self.ty(*arg));
            }
            _ => kind.for_each_child(|child| self.ty(child)),
        }
        *self.model.type_symbol_mut(id) = match kind {
            TypeKind::Name(name) => self.type_name(name),
            TypeKind::Property { base, name } => self.member(self.model.type_symbol(*base), name),
            TypeKind::Object(members) | TypeKind::Tuple(members) => {
                members.iter().for_each(|member| self.decorators(&member.decorators));
                None
            }
            TypeKind::Resource(_) => {
                let feature = "the experimental `resource` type of parameters and outputs";
                self.error("unsupported", self.tree[id].span, format!("{feature} is not supported"))
            }
            _ => None,
        };
    }

    fn type_name(&mut self, Name { text, span }: &Name) -> Option<Symbol> {
        match self.global(text) {
            Some(symbol) if self.is_type(symbol) => Some(symbol),
            _ if BUILTIN_TYPES.contains(&text.as_str()) => None,
            Some(
                Symbol::Decl(_) | Symbol::Imported(_) | Symbol::Base(_) | Symbol::Extension(_),
            ) => self.error("BCP288", *span, format!("'{text}' is a value, not a type")),
            None => self.unknown("BCP302", text, *span),
            namespace => namespace,
        }
    }

    fn unknown(&mut self, code: &str, name: &str, span: Span) -> Option<Symbol> {
        let mut error = self.model.error(code, span, format!("'{name}' is not declared here"));
        if self.globals.symbols.contains_key(name) {
            error = error
                .with_help("a function can use only its parameters, variables and other functions");
        } else if self.context.found.diagnostics.len() < MAX_SUGGESTIONS {
            let builtins = BUILTIN_TYPES.map(EcoString::from);
            let builtins = builtins.iter().filter(|_| code == "BCP302");
            error = suggest(error, name, self.globals.symbols.keys().chain(builtins));
        }
        self.context.report(error);
        None
    }

    fn error(&mut self, code: &str, span: Span, message: impl Into<String>) -> Option<Symbol> {
        self.context.report(self.model.error(code, span, message));
        None
    }
}
