//! What each resource waits for: its `dependsOn`, and whatever it reads by name.

use std::cell::RefCell;
use std::collections::VecDeque;

use ecow::EcoString;
use sinew_arm::template::{Declaration, Scope};
use sinew_arm::{Cause, EvalError, Expr, Host, Kind, Memo, Reading, Value, derive, suggestion};

use super::{Edge, Found, Instance, Names, STEPS_PER_COMPARISON};

/// One that is left out of the run is linked only if another waits for it.
pub(super) fn link(
    instances: &mut [Instance<'_>],
    names: &Names,
    scope: &Scope<'_>,
    is_left_out: &dyn Fn(&Declaration) -> bool,
) -> Result<(), EvalError> {
    let mut is_wanted = Vec::from_iter(instances.iter().map(|it| !is_left_out(it.declaration)));
    let mut waiting = VecDeque::from_iter((0..instances.len()).filter(|at| is_wanted[*at]));
    while let Some(at) = waiting.pop_front() {
        let edges = std::mem::take(&mut instances[at].waits_for);
        let mut linker = Linker { instances, names, scope, at, edges };
        let linked = linker
            .explicit()
            .map_err(|error| error.under_key("dependsOn"))
            .and_then(|()| linker.implicit());
        let mut edges = linker.edges;
        edges.sort_unstable();
        edges.dedup_by_key(|edge| edge.to);
        let awaited = edges.iter().map(|edge| edge.to);
        waiting.extend(awaited.filter(|to| !std::mem::replace(&mut is_wanted[*to], true)));
        instances[at].waits_for = edges;
        linked.or_else(|error| instances[at].fail(error))?;
    }
    Ok(())
}

struct Linker<'l, 'a> {
    instances: &'l [Instance<'a>],
    names: &'l Names,
    scope: &'l Scope<'l>,
    at: usize,
    edges: Vec<Edge>,
}

impl Linker<'_, '_> {
    fn explicit(&mut self) -> Result<(), EvalError> {
        let instance = &self.instances[self.at];
        let list =
            instance.evaluator(self.scope, self.scope).value(&instance.declaration.depends_on)?;
        let entries = match list.reveal() {
            Value::Null => &[],
            Value::Array(entries) => &entries[..],
            Value::Unknown(_) => std::slice::from_ref(&list),
            other => {
                let found = other.kind().described();
                return Err(EvalError::new(format!(
                    "'dependsOn' must be an array, but is {found}"
                )));
            }
        };
        let mut first_error = None;
        for (position, entry) in entries.iter().enumerate() {
            let entry = entry.clone().secret_if(list.is_secret());
            match self.depend_on(&entry) {
                Err(error) if error.cause == Cause::Exhausted => return Err(error),
                Err(error) => drop(first_error.get_or_insert(error.under_index(position))),
                Ok(()) => {}
            }
        }
        first_error.map_or(Ok(()), Err)
    }

    fn depend_on(&mut self, entry: &Value) -> Result<(), EvalError> {
        let name = match entry.reveal() {
            Value::String(name) | Value::Partial(name) => name,
            Value::Unknown(unknown) => unknown.hole(),
            other => {
                return Err(EvalError::new(format!(
                    "a dependency must be a string, but is {}",
                    other.kind().described()
                )));
            }
        };
        match self.names.find_loosely(name, self.instances, self.scope.budget())? {
            Found::Nothing => {
                let names =
                    self.instances.iter().filter(|other| other.identity.secret_id.is_none());
                let names = names.map(|other| {
                    other.declaration.symbol.as_ref().unwrap_or(&other.identity.name).as_str()
                });
                let hint = suggestion(entry.as_str().unwrap_or_default(), names);
                Err(EvalError::new(format!(
                    "the dependency {entry} is not declared in this template{hint}"
                )))
            }
            found => self.wait_for(found, false),
        }
    }

    fn implicit(&mut self) -> Result<(), EvalError> {
        let instance = &self.instances[self.at];
        let declaration = instance.declaration;
        if !instance.writes() {
            return Ok(());
        }
        let outer =
            declaration.template.as_ref().filter(|nested| self.scope.template().evaluates(nested));
        self.edges.sort_unstable();
        let needs_body = declaration.runtime_calls().iter().any(|call| self.may_add_edge(call));
        let probe = Probe { scope: self.scope, names: RefCell::default() };
        for node in needs_body
            .then_some(&declaration.body)
            .into_iter()
            .chain(outer.map(|nested| nested.node()))
        {
            // Any error is met again, and reported, when the resource's turn comes.
            if let Err(error) = instance.evaluator(&probe, self.scope).value(node)
                && error.cause == Cause::Exhausted
            {
                return Err(error);
            }
        }
        for (name, in_doubt) in probe.names.take() {
            self.wait_for(self.names.find(&name, self.instances), in_doubt)?;
        }
        Ok(())
    }

    /// False for the calls that Bicep writes, which spares evaluating most bodies twice.
    fn may_add_edge(&self, call: &Expr) -> bool {
        let Expr::Call(_, arguments) = call else { return false };
        let is_settled = |to: &usize| {
            let other = &self.instances[*to];
            self.edges.binary_search_by_key(to, |edge| edge.to).is_ok()
                || other.declaration.existing && other.declaration.depends_on.is_null()
        };
        match &arguments[..] {
            [Expr::String(name), ..] => {
                !matches!(self.names.find(name, self.instances), Found::Declared(all) if all.iter().all(is_settled))
            }
            [Expr::Call(function, _), _, ..] => {
                !function.to_ascii_lowercase().ends_with("resourceid")
            }
            _ => true,
        }
    }

    fn wait_for(&mut self, found: Found, in_doubt: bool) -> Result<(), EvalError> {
        let (targets, is_doubtful) = match found {
            Found::Declared(all) => (all, in_doubt),
            Found::Named(some) => {
                let is_ambiguous = some.len() > 1;
                (some, in_doubt || is_ambiguous)
            }
            Found::Perhaps(some) => (some, true),
            Found::Nothing => return Ok(()),
        };
        let own = &self.instances[self.at];
        let steps = if own.guards.holes.is_empty() { 1 } else { STEPS_PER_COMPARISON };
        self.scope.budget().spend(steps * targets.len())?;
        self.edges.extend(targets.into_iter().filter(|to| !is_doubtful || *to != self.at).map(
            |to| {
                let other = &self.instances[to];
                let never_meet = own.is_skipped
                    || other.is_skipped
                    || own.guards.condition.excludes(&other.guards.condition);
                Edge { to, is_doubtful: is_doubtful || never_meet }
            },
        ));
        Ok(())
    }
}

/// Answers each read from Azure with an unknown, and notes those that make Azure wait: a read
/// by name, or by id without an API version.
struct Probe<'a> {
    scope: &'a Scope<'a>,
    names: RefCell<Vec<(EcoString, bool)>>,
}

impl Host for Probe<'_> {
    fn memo(&self) -> Option<&Memo> {
        self.scope.memo()
    }

    fn call(&self, name: &str, arguments: &[Value]) -> Option<Result<Value, EvalError>> {
        self.scope.call(name, arguments).or_else(|| extension_method(name, arguments, self.scope))
    }

    fn read(
        &self,
        name: &str,
        arguments: &[Value],
        reading: &Reading,
    ) -> Option<Result<Value, EvalError>> {
        let target = arguments.first().and_then(|target| target.reveal().as_text());
        if let Some(target) =
            target.filter(|target| !target.starts_with('/') || arguments.len() == 1)
        {
            self.names.borrow_mut().push((target.into(), reading.in_doubt));
        }
        Some(derive(name, Kind::Any, arguments, self.scope.budget()))
    }
}

/// A function of an extension's resource, whose result only the extension knows.
pub(crate) fn extension_method(
    name: &str,
    arguments: &[Value],
    scope: &Scope<'_>,
) -> Option<Result<Value, EvalError>> {
    let is_method = name.eq_ignore_ascii_case("invokeResourceMethod");
    is_method.then(|| derive(name, Kind::Any, arguments, scope.budget()))
}
