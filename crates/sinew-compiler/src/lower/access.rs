//! Chains of `.name` and `[index]`, and what they mean on a resource or module.

use sinew_arm::Value;
use sinew_syntax::{DeclKind, ExprId, ExprKind, LocalId, Name};

use super::Lowerer;
use super::identity::DEPLOYMENTS_VERSION;
use super::types::is_secure_output;
use crate::model::{Origin, Reference, Symbol};
use crate::term::{Entry, Term, TermKind};

/// Functions that give some of the items of their first argument.
const SELECTING_FUNCTIONS: [&str; 7] =
    ["first", "last", "filter", "sort", "take", "skip", "concat"];

/// How many operations may lie between a module and the reading of its outputs.
const MAX_MODULE_SEARCH: u32 = 8;

struct Step {
    key: Term,
    safe: bool,
    from_end: bool,
}

impl Step {
    fn named(name: &str, safe: bool) -> Self {
        Self { key: Term::literal(name), safe, from_end: false }
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn access(&mut self, id: ExprId) -> Term {
        let mut steps = Vec::new();
        let mut base = id;
        let start = loop {
            if let Some(reference) = self.model.reference(base) {
                steps.reverse();
                return self.resource_access(id, reference, steps);
            }
            match &self.tree[base].kind {
                ExprKind::Property { .. } | ExprKind::Index { .. }
                    if self.model.symbol(base).is_some() =>
                {
                    break self.symbol(base, "");
                }
                ExprKind::Property { base: inner, name, safe } => {
                    steps.push(Step::named(&name.text, *safe));
                    base = *inner;
                }
                ExprKind::Index { base: inner, index, safe, from_end } => {
                    steps.push(Step { key: self.expr(*index), safe: *safe, from_end: *from_end });
                    base = *inner;
                }
                ExprKind::NonNull(inner) => base = *inner,
                ExprKind::Call { .. } if let Some(resource) = self.resource_in_any(base) => {
                    base = resource
                }
                _ if base == id => {
                    return self.error("BCP063", self.tree[id].span, "this is not a value");
                }
                _ => break self.expr(base),
            }
        };
        steps.reverse();
        if steps.iter().any(|step| step.key.as_str() == Some("outputs"))
            && self.holds_modules(base, MAX_MODULE_SEARCH)
        {
            unwrap_output(&mut steps);
        }
        chain(start, steps)
    }

    fn resource_in_any(&self, call: ExprId) -> Option<ExprId> {
        match self.model.builtin_call(call)? {
            (name, &[value]) if name.text == "any" => self.model.reference(value).map(|_| value),
            _ => None,
        }
    }

    /// Whether a computed value is a module or an array of them, as in `c ? a : b` or the
    /// parameter of a lambda over a loop of modules.
    fn holds_modules(&self, expr: ExprId, depth: u32) -> bool {
        let expr = self.model.definition(expr);
        let holds = |inner: ExprId| depth > 0 && self.holds_modules(inner, depth - 1);
        if let Some(reference) = self.model.reference(expr) {
            return self.model.resource(reference.decl).is_none();
        }
        match (&self.tree[expr].kind, self.model.symbol(expr)) {
            (ExprKind::Ternary { then, otherwise, .. }, _) => holds(*then) || holds(*otherwise),
            (ExprKind::Binary { left: inner, .. } | ExprKind::Index { base: inner, .. }, _) => {
                holds(*inner)
            }
            (ExprKind::Array(items), _) => items.first().copied().is_some_and(holds),
            (ExprKind::Call { name, args, .. }, None)
                if SELECTING_FUNCTIONS.contains(&name.text.as_str()) =>
            {
                args.first().copied().is_some_and(holds)
            }
            (_, Some(Symbol::Local(local))) => self.lambda_input(expr, local).is_some_and(holds),
            _ => false,
        }
    }

    /// The first argument of the call whose lambda declares `local`.
    fn lambda_input(&self, within: ExprId, local: LocalId) -> Option<ExprId> {
        let mut outward = std::iter::successors(Some(within), |inner| self.parents[inner.index()]);
        outward.find(|it| matches!(&self.tree[*it].kind, ExprKind::Lambda { params, .. } if params.contains(&local)))?;
        outward.find_map(|it| self.model.builtin_call(it))?.1.first().copied()
    }

    fn resource_access(&mut self, id: ExprId, reference: Reference, mut steps: Vec<Step>) -> Term {
        let decl = reference.decl;
        if self.is_of_unknown_origin(reference) {
            return self.unknown(self.tree[id].span);
        }
        let is_module = matches!(self.tree[decl].kind, DeclKind::Module(_));
        if reference.indexed.is_none()
            && self.tree[decl].deployable().is_some_and(|it| it.header.is_some())
        {
            if is_module {
                unwrap_output(&mut steps);
            }
            return chain(self.collection(reference), steps);
        }

        let is_safe = steps.first().is_some_and(|step| step.safe);
        let (start, taken) = match (steps.first().and_then(|step| step.key.as_str()), is_module) {
            _ if self.model.extension_type(decl).is_some() => {
                (self.runtime_state(reference, false), 0)
            }
            (Some("name"), _) => (self.own_name(reference), 1),
            (Some("id"), false) => (self.id(reference), 1),
            (Some("type"), false) => (Term::literal(self.type_of(decl).name), 1),
            (Some("apiVersion"), false) => (Term::literal(self.type_of(decl).api_version), 1),
            (Some("properties"), false) if !is_safe => (self.runtime_state(reference, false), 1),
            (Some("outputs"), true) if self.reads_secure_output(reference, steps.get(1)) => {
                steps[1].safe |= is_safe;
                let args = [self.runtime_designator(reference), Term::literal(DEPLOYMENTS_VERSION)];
                (Term::call("listOutputsWithSecureValues", args), 1)
            }
            _ => {
                if is_module {
                    unwrap_output(&mut steps);
                }
                (self.runtime_state(reference, !is_module), 0)
            }
        };
        chain(self.if_deployed(reference, is_safe, start), steps.into_iter().skip(taken))
    }

    fn is_of_unknown_origin(&self, reference: Reference) -> bool {
        self.model.resource(reference.decl).is_some_and(|it| matches!(it.origin, Origin::Unknown))
    }

    fn reads_secure_output(&self, module: Reference, output: Option<&Step>) -> bool {
        let template = self.model.linked_file(module.decl).and_then(|file| file.template());
        let name = output.and_then(|step| step.key.as_str());
        template.zip(name).is_some_and(|(template, name)| is_secure_output(template, name))
    }

    /// Reading a resource whose condition is false fails, so `.?` tests the condition first.
    fn if_deployed(&mut self, reference: Reference, is_safe: bool, state: Term) -> Term {
        let condition =
            is_safe.then(|| self.within(reference, |this| this.condition(reference.decl)));
        match condition.flatten() {
            Some(condition) => Term::call("if", [condition, state, Term::literal(Value::Null)]),
            None => state,
        }
    }

    /// `reference()`: the resource's properties, or all of it.
    fn runtime_state(&mut self, reference: Reference, is_full: bool) -> Term {
        let mut args = vec![self.runtime_designator(reference)];
        if is_full || !self.is_named_in_template(reference.decl) {
            args.push(Term::literal(self.type_of(reference.decl).api_version));
        }
        args.extend(is_full.then(|| Term::literal("full")));
        Term::call("reference", args)
    }

    /// Every member of a loop, as an array.
    fn collection(&mut self, reference: Reference) -> Term {
        self.met_runtime_value = true;
        self.met_whole_loop = true;
        let name = Term::literal(self.symbolic_name(reference.decl));
        let is_azures = self.model.resource(reference.decl).is_some_and(|it| it.ty.is_some());
        Term::call("references", [name].into_iter().chain(is_azures.then(|| Term::literal("full"))))
    }

    /// `resource.listKeys()` and its kin, and `vault.getSecret()`.
    pub(super) fn resource_method(
        &mut self,
        id: ExprId,
        base: ExprId,
        name: &Name,
        args: &[ExprId],
    ) -> Term {
        let Some(reference) = self.model.reference(base) else {
            return self.error("BCP109", name.span, "only a resource or a namespace has functions");
        };
        if self.is_of_unknown_origin(reference) {
            return self.unknown(self.tree[id].span);
        }
        let mut args = self.exprs(args);
        if self.model.extension_type(reference.decl).is_some() {
            let call = [
                self.runtime_designator(reference),
                Term::literal(name.text.clone()),
                Term::array(args),
            ];
            return Term::call("invokeResourceMethod", call);
        }
        if name.text == "getSecret" {
            args.insert(0, self.id(reference));
        } else {
            if args.is_empty() {
                args.push(Term::literal(self.type_of(reference.decl).api_version));
            }
            args.insert(0, self.runtime_designator(reference));
        }
        Term::call(name.text.clone(), args)
    }
}

/// ARM gives each of a deployment's outputs as `{ type, value }`.
fn unwrap_output(steps: &mut Vec<Step>) {
    let outputs = steps.iter().position(|step| step.key.as_str() == Some("outputs"));
    if let Some((at, output)) = outputs.and_then(|at| Some((at, steps.get(at + 1)?))) {
        steps.insert(at + 2, Step::named("value", output.safe));
    }
}

/// A safe step calls `tryGet`, and takes the steps after it along so that null skips them.
fn chain(start: Term, steps: impl IntoIterator<Item = Step>) -> Term {
    let mut is_skipping = false;
    steps.into_iter().fold(start, |mut term, Step { key, safe, from_end }| {
        if let (TermKind::Call(_, keys), true, false) = (&mut term.kind, is_skipping, safe) {
            keys.push(match from_end {
                true => Term::object([
                    Entry::new("value", key),
                    Entry::new("fromEnd", Term::literal(true)),
                ]),
                false => key,
            });
            return term;
        }
        is_skipping = safe;
        match (safe, from_end) {
            (true, true) => Term::call("tryIndexFromEnd", [term, key]),
            (true, false) => Term::call("tryGet", [term, key]),
            (false, true) => Term::call("indexFromEnd", [term, key]),
            (false, false) => term.index(key),
        }
    })
}
