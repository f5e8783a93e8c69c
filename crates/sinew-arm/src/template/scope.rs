use std::cell::{Cell, RefCell};
use std::sync::Arc;

use sinew_source::{Pointer, withhold_quoted};

use super::precedents::Precedent;
use super::schema::Checker;
use super::{Context, Definition, Output, Template};
use crate::functions::check_arity;
use crate::{
    Budget, EvalError, Evaluator, Host, Kind, MAX_STEPS, Memo, Object, Unknown, Value, derive,
    suggestion,
};

/// One deployment of a template: its parameters and variables, and the functions that need no
/// answer from Azure.
pub struct Scope<'a> {
    template: Arc<Template>,
    context: Context,
    budget: &'a Budget,
    given: Object,
    missing: Missing,
    parameters: Vec<Slot>,
    variables: Vec<Slot>,
    /// Only a parameter's default may ask for the time or a new GUID.
    in_defaults: Cell<bool>,
    entropy_calls: Cell<u32>,
    memo: Memo,
}

/// What becomes of a required parameter that is given no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Missing {
    Unknown,
    Refused,
}

#[derive(Default)]
struct Slot(RefCell<State>);

#[derive(Default)]
enum State {
    #[default]
    Waiting,
    Evaluating,
    Done(Value),
}

type Evaluated = Result<Value, EvalError>;
type Recover<'r> = dyn FnMut(EvalError) -> Result<(), EvalError> + 'r;

impl<'a> Scope<'a> {
    /// Evaluates and checks every parameter and variable, used or not, as Azure does.
    ///
    /// If `given` is open, any parameter that it does not name is unknown. So is a parameter or
    /// variable whose error `recover` accepts.
    pub fn new(
        template: Arc<Template>,
        context: Context,
        given: Object,
        missing: Missing,
        budget: &'a Budget,
        recover: &mut Recover<'_>,
    ) -> Result<Self, EvalError> {
        let is_undeclared = |name: &str| {
            !template.parameters.contains(name)
                && !crate::has_holes(name)
                && !template.parameters.is_vague()
        };
        for name in given.keys().filter(|name| is_undeclared(name)) {
            let error = undeclared("parameter", name, &template.parameters);
            recover(error.blaming(name).under_key("parameters"))?;
        }
        let slots = |count| std::iter::repeat_with(Slot::default).take(count).collect();
        let scope = Self {
            parameters: slots(template.defaults.len()),
            variables: slots(template.variables.len()),
            in_defaults: Cell::new(true),
            entropy_calls: Cell::new(0),
            memo: Memo::default(),
            template,
            context,
            budget,
            given,
            missing,
        };
        for (at, (name, declared)) in scope.template.parameters.iter().enumerate() {
            if let Err(error) = scope.parameter(at) {
                recover(error)?;
                let typed = scope.checker().conform(&scope.unknown(name), declared, name);
                scope.parameters[at].fill(typed.unwrap_or_else(|_| scope.unknown(name)));
            }
        }
        scope.in_defaults.set(false);
        scope.fill_variables(recover)?;
        Ok(scope)
    }

    fn fill_variables(&self, recover: &mut Recover<'_>) -> Result<(), EvalError> {
        let Self { template, context, budget, .. } = self;
        let parameters = self.parameters.iter().filter_map(Slot::value);
        // A default may have read a variable already, and a supposition changes what they are.
        let mut is_plain = budget.suppositions().is_none()
            && self.variables.iter().all(|slot| slot.value().is_none());
        if is_plain
            && let Some(precedent) = template.precedents.find(context, parameters.clone())
            && budget.spent() + precedent.steps <= MAX_STEPS
        {
            self.variables
                .iter()
                .zip(&precedent.variables)
                .for_each(|(slot, it)| slot.fill(it.clone()));
            return budget.spend(precedent.steps as usize);
        }
        let start = budget.spent();
        for (at, variable) in template.variables.iter().enumerate() {
            if let Err(error) = self.variable(at) {
                recover(error)?;
                self.variables[at].fill(self.unknown(&variable.name));
                is_plain = false;
            }
        }
        let steps = budget.spent() - start;
        if is_plain {
            template.precedents.keep(steps, || Precedent {
                context: context.clone(),
                parameters: parameters.collect(),
                variables: self.variables.iter().filter_map(Slot::value).collect(),
                steps,
            });
        }
        Ok(())
    }

    /// What stands for a parameter or a variable that has an error.
    fn unknown(&self, name: &str) -> Value {
        Unknown::new(Kind::Any, name, (&self.context.target, &self.context.name)).into()
    }

    pub fn template(&self) -> &Template {
        &self.template
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    pub fn budget(&self) -> &'a Budget {
        self.budget
    }

    /// Whether `utcNow` or `newGuid` was evaluated.
    pub fn used_entropy(&self) -> bool {
        self.entropy_calls.get() > 0
    }

    /// The parameters as Azure reports them, `{name: {type, value}}`.
    pub fn parameters(&self) -> Result<Object, EvalError> {
        let entries = self.template.parameters.iter().enumerate().map(|(at, (name, declared))| {
            Ok((name.clone(), self.reported(declared, self.parameter(at)?)?.into()))
        });
        entries.collect()
    }

    /// The template's outputs as Azure reports them, `{name: {type, value}}`. `host` answers
    /// `reference` and `list*`, and leaves the rest to this scope.
    pub fn outputs(&self, host: &dyn Host) -> Result<Object, EvalError> {
        let mut outputs = Object::new();
        for output in &self.template.outputs {
            let place = || Pointer::root().key("outputs").key(&output.name);
            if let Some(entry) = self.output(output, host).map_err(|error| error.at(&place()))? {
                outputs.insert(output.name.clone(), entry);
            }
        }
        Ok(outputs)
    }

    fn output(&self, output: &Output, host: &dyn Host) -> Result<Option<Object>, EvalError> {
        let mut evaluator = Evaluator::new(host, self.budget);
        let key = if matches!(output.definition, Definition::Value(_)) { "value" } else { "copy" };
        let evaluate = |evaluator: &mut Evaluator<'_>| {
            output.definition.evaluate("", evaluator).map_err(|error| error.under_key(key))
        };
        let value =
            match evaluator.condition(&output.condition).map_err(|e| e.under_key("condition"))? {
                Value::Bool(true) => Some(evaluate(&mut evaluator)?),
                Value::Bool(false) => None,
                _ => evaluator.perhaps(evaluate)?,
            };
        let Some(value) = value else { return Ok(None) };
        let checker = self.checker();
        let value = match value {
            Value::Null => value,
            _ => checker.conform(
                &value,
                &output.declaration,
                &format_args!("output '{}'", output.name),
            )?,
        };
        self.reported(&output.declaration, value).map(Some)
    }

    fn reported(&self, declared: &Value, value: Value) -> Result<Object, EvalError> {
        let kind = self.checker().resolve(declared)?.reported_name();
        Ok(crate::object! { "type" => kind, "value" => value })
    }

    fn parameter(&self, position: usize) -> Evaluated {
        self.parameters[position].get_or_evaluate("parameter", || {
            let Some((name, declared)) = self.template.parameters.get_index(position) else {
                return Ok(Value::Null);
            };
            let conform = |value: &Value| {
                self.checker().conform(value, declared, &format_args!("parameter '{name}'"))
            };
            let given = self.given.get(name).filter(|value| !value.is_null());
            let value = match (given, self.given.rest(), &self.template.defaults[position]) {
                (Some(value), ..) => conform(value).map_err(|error| error.blaming(name)),
                (None, Some(rest), _) => conform(&rest.member(name).into()),
                (None, None, Some(default)) => Evaluator::new(self, self.budget)
                    .value(default)
                    .map_err(|error| self.discreet(error, declared))
                    .and_then(|value| self.unquoted(value, declared))
                    .and_then(|value| if value.is_null() { Ok(value) } else { conform(&value) })
                    .map_err(|error| error.under_key("defaultValue")),
                (None, None, None) => self.absent(name, declared),
            };
            value.map_err(|error| error.at(&Pointer::root().key("parameters").key(name)))
        })
    }

    /// A secure parameter's default is not marked as secret until it has been evaluated.
    fn discreet(&self, mut error: EvalError, declared: &Value) -> EvalError {
        if self.checker().resolve(declared).is_ok_and(|it| it.is_secure()) {
            let reason = withhold_quoted(&error.message);
            error.message = format!("cannot evaluate a secure parameter's default: {reason}");
        }
        error
    }

    /// Old quickstarts write defaults such as `"2"` for an int, and nothing shows them refused.
    fn unquoted(&self, default: Value, declared: &Value) -> Evaluated {
        let Value::String(text) = &default else { return Ok(default) };
        let kind = self.checker().resolve(declared)?.kind().unwrap_or(Kind::Any);
        Ok(super::parameters::scalar(kind, text).unwrap_or(default))
    }

    /// Templates that share a parameter's name share its unknown, as they would share a value.
    fn absent(&self, name: &str, declared: &Value) -> Evaluated {
        let resolved = self.checker().resolve(declared)?;
        match self.missing {
            _ if resolved.is_nullable() => Ok(Value::Null),
            _ if self.given.contains(name) && resolved.kind() == Some(Kind::Any) => Ok(Value::Null),
            Missing::Unknown => {
                let unknown = Unknown::parameter(name).into();
                self.checker().conform(&unknown, declared, &format_args!("parameter '{name}'"))
            }
            Missing::Refused => {
                Err(EvalError::new(format!("parameter '{name}' needs a value")).blaming(name))
            }
        }
    }

    fn variable(&self, position: usize) -> Evaluated {
        self.variables[position].get_or_evaluate("variable", || {
            let variable = &self.template.variables[position];
            let value = variable
                .definition
                .evaluate(&variable.name, &mut Evaluator::new(self, self.budget));
            value.map_err(|error| error.at(&variable.pointer))
        })
    }

    pub(super) fn checker(&self) -> Checker<'_> {
        Checker { template: &self.template.json, budget: self.budget }
    }

    fn call_other(&self, name: &str, arguments: &[Value]) -> Option<Evaluated> {
        if name.contains('.') {
            let function = self.template.functions.get(&name.to_ascii_lowercase())?;
            return Some(function.call(name, arguments, self));
        }
        let is_guid = name.eq_ignore_ascii_case("newGuid");
        if is_guid || name.eq_ignore_ascii_case("utcNow") {
            if !self.in_defaults.get() {
                return Some(Err(EvalError::new(format!(
                    "'{name}' can be used only in a parameter's default"
                ))));
            }
            let serial = self.entropy_calls.replace(self.entropy_calls.get() + 1);
            if is_guid {
                return Some(
                    check_arity(name, &(0..=0), arguments.len())
                        .map(|()| self.context.new_guid(serial)),
                );
            }
        }
        self.context.call(name, arguments, &self.template, self.budget)
    }
}

impl Host for Scope<'_> {
    fn memo(&self) -> Option<&Memo> {
        Some(&self.memo)
    }

    fn call(&self, name: &str, arguments: &[Value]) -> Option<Evaluated> {
        let Template { parameters, variable_names, .. } = &*self.template;
        if name.eq_ignore_ascii_case("parameters") {
            Some(look_up("parameter", arguments, parameters, self.budget, &|at| self.parameter(at)))
        } else if name.eq_ignore_ascii_case("variables") {
            Some(look_up("variable", arguments, variable_names, self.budget, &|at| {
                self.variable(at)
            }))
        } else {
            self.call_other(name, arguments)
        }
    }
}

impl Slot {
    fn value(&self) -> Option<Value> {
        if let State::Done(value) = &*self.0.borrow() { Some(value.clone()) } else { None }
    }

    fn fill(&self, value: Value) {
        self.0.replace(State::Done(value));
    }

    fn get_or_evaluate(&self, what: &str, evaluate: impl FnOnce() -> Evaluated) -> Evaluated {
        match &*self.0.borrow() {
            State::Done(value) => return Ok(value.clone()),
            State::Evaluating => {
                return Err(EvalError::new(format!("this {what} depends on itself")));
            }
            State::Waiting => {}
        }
        self.0.replace(State::Evaluating);
        let result = evaluate();
        self.0.replace(result.clone().map_or(State::Waiting, State::Done));
        result
    }
}

/// Answers `parameters(name)` or `variables(name)`, given the value at each position in `names`.
pub(super) fn look_up(
    what: &str,
    arguments: &[Value],
    names: &Object,
    budget: &Budget,
    value_at: &dyn Fn(usize) -> Evaluated,
) -> Evaluated {
    match arguments {
        [Value::String(name)] if let Some(position) = names.position(name) => value_at(position),
        [Value::String(name)] if !names.is_vague() => Err(undeclared(what, name, names)),
        [Value::String(_) | Value::Partial(_) | Value::Unknown(_) | Value::Secret(_)] => {
            derive(what, Kind::Any, arguments, budget)
        }
        _ => Err(EvalError::new(format!("'{what}s' takes 1 argument(s), the name of a {what}"))),
    }
}

pub(super) fn undeclared(what: &str, name: &str, names: &Object) -> EvalError {
    let hint = suggestion(name, names.keys().map(|name| name.as_str()));
    EvalError::new(format!("the template has no {what} '{}'{hint}", crate::show_holes(name)))
}
