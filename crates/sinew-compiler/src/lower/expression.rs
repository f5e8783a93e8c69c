//! Bicep's operators, literals and calls, as ARM's functions.

use ecow::{EcoString, eco_format};
use sinew_arm::{Object, Value};
use sinew_source::Span;
use sinew_syntax::{BinaryOp, DeclId, DeclKind, ExprId, ExprKind, LocalId, Member, Name, UnaryOp};

use super::{Local, Lowerer};
use crate::context::{Lack, Unavailable};
use crate::exports::{FUNCTION_NAMESPACE, members};
use crate::model::{Model, Namespace, Symbol};
use crate::term::{Entry, Loop, Term, TermKind};

impl Lowerer<'_, '_> {
    pub(super) fn expr(&mut self, id: ExprId) -> Term {
        self.value_named(id, "")
    }

    /// Lowers the value of a property or variable, whose name is also that of a loop there.
    pub(super) fn value_named(&mut self, id: ExprId, name: &str) -> Term {
        let span = self.tree[id].span;
        let term = self.guarded(span, |this| this.unguarded(id, name));
        let term = term.unwrap_or_else(|| Term::literal(Value::Null));
        if let TermKind::Literal(_) = term.kind {
            self.spend(term.size() - 1, span);
        }
        term.at(span)
    }

    fn unguarded(&mut self, id: ExprId, slot: &str) -> Term {
        let span = self.tree[id].span;
        match &self.tree[id].kind {
            ExprKind::Null | ExprKind::Error => Term::literal(Value::Null),
            ExprKind::Bool(value) => Term::literal(*value),
            ExprKind::Int(value) => Term::literal(*value),
            ExprKind::String(text) => Term::literal(text.clone()),
            ExprKind::Interpolation { texts, holes } => {
                let pattern = format_string(texts);
                self.spend(pattern.len() / Term::BYTES, span);
                Term::format(pattern, self.exprs(holes))
            }
            ExprKind::Array(items) => self.array(items),
            ExprKind::Object(members) => self.object(members),
            ExprKind::For { header, body } => {
                let name =
                    if slot.is_empty() { eco_format!("$loop{}", id.index()) } else { slot.into() };
                let source = self.expr(header.source);
                let index = TermKind::LoopIndex(Some(name.clone())).into();
                let body = self.in_loop(*header, index, |this| this.expr(*body));
                TermKind::Loop(Box::new(Loop { name, source, body, has_expression_input: false }))
                    .into()
            }
            ExprKind::Name(_) | ExprKind::Child { .. } => self.symbol(id, slot),
            ExprKind::Property { .. } | ExprKind::Index { .. } => self.access(id),
            ExprKind::Call { base, name, args } => self.call(id, *base, name, args, slot),
            ExprKind::Lambda { params, body } => self.lambda(params, *body),
            ExprKind::Unary { op: UnaryOp::Not, operand } => {
                Term::call("not", [self.expr(*operand)])
            }
            ExprKind::Unary { op: UnaryOp::Negate, operand } => {
                Term::call("sub", [Term::literal(0), self.expr(*operand)])
            }
            ExprKind::Binary { op, left, right } => {
                binary(*op, [self.expr(*left), self.expr(*right)])
            }
            ExprKind::Ternary { condition, then, otherwise } => {
                Term::call("if", self.exprs(&[*condition, *then, *otherwise]))
            }
            ExprKind::NonNull(inner) | ExprKind::Paren(inner) => self.value_named(*inner, slot),
            ExprKind::Spread(_) => self.error("BCP401", span, "`...` cannot be used here"),
        }
    }

    pub(super) fn exprs(&mut self, ids: &[ExprId]) -> Vec<Term> {
        ids.iter().map(|id| self.expr(*id)).collect()
    }

    fn array(&mut self, items: &[ExprId]) -> Term {
        let tree = self.tree;
        let spread = |item: &ExprId| match tree[*item].kind {
            ExprKind::Spread(value) => Some(value),
            _ => None,
        };
        if items.iter().all(|item| spread(item).is_none()) {
            return Term::array(self.exprs(items));
        }
        let runs = items.chunk_by(|left, right| spread(left).or(spread(right)).is_none());
        let parts = runs.map(|run| match spread(&run[0]) {
            Some(value) => self.expr(value),
            None => Term::array(self.exprs(run)),
        });
        Term::call("flatten", [Term::array(parts)])
    }

    fn object(&mut self, members: &[Member]) -> Term {
        let is_spread = |member: &Member| matches!(member, Member::Spread(_));
        if !members.iter().any(is_spread) {
            return Term::object(self.entries(members));
        }
        let runs = members.chunk_by(|left, right| !is_spread(left) && !is_spread(right));
        let parts = runs.map(|run| match run {
            [Member::Spread(value)] => self.expr(*value),
            _ => Term::object(self.entries(run)),
        });
        Term::call("shallowMerge", [Term::array(parts)])
    }

    fn entries(&mut self, members: &[Member]) -> Vec<Entry> {
        let entries = members.iter().filter_map(|member| match member {
            Member::Property(property) => Some(self.entry(*property)),
            _ => None,
        });
        entries.collect()
    }

    pub(super) fn entry(&mut self, property: sinew_syntax::Property) -> Entry {
        let key = self.expr(property.key);
        Entry { value: self.value_named(property.value, key.as_str().unwrap_or_default()), key }
    }

    fn lambda(&mut self, params: &[LocalId], body: ExprId) -> Term {
        let tree = self.tree;
        let name = |local: &LocalId| tree[*local].text.clone();
        let locals =
            params.iter().map(|it| (*it, Local::Value(Term::named("lambdaVariables", name(it)))));
        let body = self.with_locals(locals, |this| this.expr(body));
        Term::call("lambda", params.iter().map(|it| Term::literal(name(it))).chain([body]))
    }

    /// The value of an expression that has a symbol.
    pub(super) fn symbol(&mut self, id: ExprId, slot: &str) -> Term {
        let span = self.tree[id].span;
        match self.model.symbol(id) {
            Some(Symbol::Local(local)) => self.local(local, span),
            Some(Symbol::Decl(decl)) => self.declared(id, decl, slot),
            Some(Symbol::Imported(index)) => Term::named("variables", self.imports.name(index)),
            Some(Symbol::Wildcard(import)) => self.imports.variables_of(self.model, import),
            Some(Symbol::Base(extends)) => inherited_values(self.model, extends),
            Some(Symbol::Extension(index)) => {
                Term::named("extensions", self.model.extensions[index].name.text.clone())
            }
            Some(Symbol::Unknown) => self.unknown(span),
            Some(Symbol::Namespace(_)) | None => self.error("BCP063", span, "this is not a value"),
        }
    }

    fn local(&mut self, local: LocalId, span: Span) -> Term {
        let Some(bound) = self.locals[local.index()].clone() else {
            return self.error(
                "BCP144",
                span,
                "this needs one member of a loop, but a whole loop was named",
            );
        };
        let (Local::Value(term) | Local::Item { index: term, .. }) = &bound;
        self.spend(term.size(), span);
        match bound {
            Local::Value(term) => term,
            Local::Item { source, index } => self.expr(source).index(index),
        }
    }

    fn declared(&mut self, id: ExprId, decl: DeclId, slot: &str) -> Term {
        let name = self.tree[decl].name.text.clone();
        match self.tree[decl].kind {
            DeclKind::Var { value, .. } | DeclKind::Assignment { value }
                if self.is_inlined[decl.index()] =>
            {
                self.value_named(value, slot)
            }
            DeclKind::Var { .. } => Term::named("variables", name),
            DeclKind::Param { .. } | DeclKind::Assignment { .. } => Term::named("parameters", name),
            DeclKind::Resource(_) | DeclKind::Module(_) => self.access(id),
            _ => self.error("BCP063", self.tree[id].span, format!("'{name}' is not a value")),
        }
    }

    fn call(
        &mut self,
        id: ExprId,
        base: Option<ExprId>,
        name: &Name,
        args: &[ExprId],
        slot: &str,
    ) -> Term {
        match (self.model.symbol(id), base) {
            (Some(Symbol::Imported(index)), _) => {
                Term::call(self.imports.name(index), self.exprs(args))
            }
            (Some(Symbol::Unknown), _) => self.unknown(self.tree[id].span),
            (Some(_), _) => {
                Term::call(eco_format!("{FUNCTION_NAMESPACE}.{}", name.text), self.exprs(args))
            }
            (None, Some(base)) if self.model.builtin_call(id).is_none() => {
                self.method(id, base, name, args)
            }
            (None, _) => self.builtin(id, &name.text, args, slot),
        }
    }

    fn builtin(&mut self, id: ExprId, name: &EcoString, args: &[ExprId], slot: &str) -> Term {
        if let Some(value) = self.model.loaded.get(&id) {
            return match self.loaded_names.get(&id) {
                Some(variable) => Term::named("variables", variable.clone()),
                None => Term::data(value),
            };
        }
        match (name.as_str(), args) {
            ("any", [value]) => self.value_named(*value, slot),
            ("nameof", [value]) => self.name_of(*value),
            // With arguments these only name a scope, and ARM has no such value.
            ("subscription" | "resourceGroup" | "managementGroup", [_, ..]) => Term::object([]),
            ("readEnvironmentVariable", [variable, default @ ..]) => {
                self.environment_variable(*variable, default.first())
            }
            ("externalInput", [kind, config @ ..]) => {
                self.external_input(id, *kind, config.first())
            }
            _ => {
                self.met_runtime_value |= sinew_arm::is_runtime_function(name);
                Term::call(name.clone(), self.exprs(args))
            }
        }
    }

    fn method(&mut self, id: ExprId, base: ExprId, name: &Name, args: &[ExprId]) -> Term {
        if self.model.symbol(base) != Some(Symbol::Namespace(Namespace::This)) {
            return self.resource_method(id, base, name, args);
        }
        let existing = Term::named("target", "full");
        match name.text.as_str() {
            "exists" => Term::call("not", [Term::call("empty", [existing])]),
            _ => existing,
        }
    }

    fn name_of(&mut self, value: ExprId) -> Term {
        let name = match &self.tree[self.tree.unwrap(value)].kind {
            ExprKind::Name(name) => Some(name),
            ExprKind::Property { name, .. } | ExprKind::Child { name, .. } => Some(&name.text),
            ExprKind::Index { index, .. } => self.tree.string(*index),
            _ => None,
        };
        match name {
            Some(name) => Term::literal(name.clone()),
            None => self.error("BCP408", self.tree[value].span, "this has no name"),
        }
    }

    fn environment_variable(&mut self, variable: ExprId, default: Option<&ExprId>) -> Term {
        let span = self.tree[variable].span;
        let Some(name) = self.model.constant_string(variable) else {
            return self.error("BCP032", span, "the name must be known when compiling");
        };
        match (self.context.host.environment_variable(&name), default) {
            (Some(value), _) => Term::literal(value),
            (None, Some(default)) => self.expr(*default),
            (None, None) => {
                let message = format!(
                    "the environment variable '{name}' is not set, and has no default here"
                );
                if !self.context.options.lenient {
                    return self.error("BCP427", span, message);
                }
                self.context.found.unavailable.push(Unavailable {
                    lack: Lack::EnvironmentVariable,
                    location: self.tree.at(span),
                    reason: message,
                });
                self.unknown(span)
            }
        }
    }

    fn external_input(&mut self, id: ExprId, kind: ExprId, config: Option<&ExprId>) -> Term {
        self.met_runtime_value = true;
        if !self.external_inputs.contains_key(&id) {
            let Some(kind) = self.model.constant_string(kind) else {
                return self.error(
                    "BCP032",
                    self.tree[kind].span,
                    "the kind must be known when compiling",
                );
            };
            let stem = kind.as_str().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            let config = config.map(|config| Entry::new("config", self.expr(*config)));
            let definition =
                Term::object([Entry::new("kind", Term::literal(kind))].into_iter().chain(config));
            let name = eco_format!("{stem}_{}", self.external_inputs.len());
            self.external_inputs.insert(id, (name, definition.at(self.tree[id].span)));
        }
        Term::named("externalInputs", self.external_inputs[&id].0.clone())
    }
}

fn format_string(texts: &[EcoString]) -> EcoString {
    let mut pattern = EcoString::new();
    for (position, text) in texts.iter().enumerate() {
        if let Some(hole) = position.checked_sub(1) {
            pattern.push_str(&eco_format!("{{{hole}}}"));
        }
        for piece in text.split_inclusive(['{', '}']) {
            pattern.push_str(piece);
            pattern.extend(piece.chars().next_back().filter(|last| matches!(last, '{' | '}')));
        }
    }
    pattern
}

fn binary(op: BinaryOp, operands: [Term; 2]) -> Term {
    let function = match op {
        BinaryOp::NotEqual => return Term::call("not", [binary(BinaryOp::Equal, operands)]),
        BinaryOp::NotEqualAnyCase => {
            return Term::call("not", [binary(BinaryOp::EqualAnyCase, operands)]);
        }
        BinaryOp::EqualAnyCase => {
            return Term::call("equals", operands.map(|it| Term::call("toLower", [it])));
        }
        BinaryOp::Coalesce => "coalesce",
        BinaryOp::Or => "or",
        BinaryOp::And => "and",
        BinaryOp::Equal => "equals",
        BinaryOp::Less => "less",
        BinaryOp::LessEqual => "lessOrEquals",
        BinaryOp::Greater => "greater",
        BinaryOp::GreaterEqual => "greaterOrEquals",
        BinaryOp::Add => "add",
        BinaryOp::Subtract => "sub",
        BinaryOp::Multiply => "mul",
        BinaryOp::Divide => "div",
        BinaryOp::Modulo => "mod",
    };
    Term::call(function, operands)
}

/// `base`: the values of the file that an `extends` names.
fn inherited_values(model: &Model, extends: DeclId) -> Term {
    let base = model.linked_file(extends).and_then(|file| file.parameters());
    let assigned = members(base.and_then(|base| base.document.get("parameters")));
    let values: Object =
        assigned.filter_map(|(name, it)| Some((name.clone(), it.get("value")?.clone()))).collect();
    Term::data(&values.into())
}
