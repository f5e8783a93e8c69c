//! Evaluates expressions, and the JSON that holds them, over values that may be unknown.

pub(crate) mod access;
mod budget;
mod derive;
mod error;
mod lambda;
mod logic;
mod memo;
mod names;
mod node;
mod suppositions;

use ecow::EcoString;
use sinew_source::Pointer;

pub use access::get as member;
pub use budget::{Budget, MAX_DEPTH, MAX_STEPS};
pub use derive::derive;
pub(crate) use derive::digest;
pub use error::{Cause, EvalError, suggestion};
pub use memo::Memo;
pub use names::name_segments;
pub use node::{MAX_LOOP_COUNT, Node, copy_loops};
pub use suppositions::{Answer, Supposition, Suppositions};

use crate::functions::{self, Function};
use crate::{Expr, Kind, Value};

/// Answers the functions that depend on more than their arguments, such as `parameters`.
pub trait Host {
    /// `None` if there is no such function. `name` is in any case, and what is made of a secret
    /// argument must be secret.
    fn call(&self, name: &str, arguments: &[Value]) -> Option<Result<Value, EvalError>>;

    /// A call of a function that reads from Azure; see [`is_runtime_function`].
    fn read(
        &self,
        name: &str,
        arguments: &[Value],
        _: &Reading,
    ) -> Option<Result<Value, EvalError>> {
        self.call(name, arguments)
    }

    /// Offered by a host whose calls always give the same answers.
    fn memo(&self) -> Option<&Memo> {
        None
    }
}

/// The circumstances of a read from Azure.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// The expression, within the JSON that is being evaluated.
    pub at: Pointer,
    /// Whether an unknown condition may keep it from happening.
    pub in_doubt: bool,
}

/// Evaluates one expression on a budget of its own.
pub fn evaluate(expr: &Expr, host: &dyn Host) -> Result<Value, EvalError> {
    let budget = Budget::default();
    let value = Evaluator::new(host, &budget).expr(expr)?;
    budget.weigh(&value).map(|_| value)
}

/// Evaluates JSON with expressions and `copy` loops in it, on a budget of its own.
pub fn evaluate_json(json: &Value, host: &dyn Host) -> Result<Value, EvalError> {
    Evaluator::new(host, &Budget::default()).value(&Node::new(json))
}

pub struct Evaluator<'a> {
    host: &'a dyn Host,
    budget: &'a Budget,
    /// The loop that `copyIndex()` means when it names none.
    own_loop: Option<(EcoString, Value)>,
    property_loops: Vec<(EcoString, Value)>,
    lambda_variables: Vec<(EcoString, Value)>,
    reading: Reading,
    /// Counts the calls of `copyIndex` and the reads from Azure.
    varying_calls: u64,
    /// Whether a loop's count is being evaluated.
    is_counting: bool,
}

type Evaluated = Result<Value, EvalError>;
/// A function that decides for itself which of its arguments to evaluate.
type Form<'a> = fn(&mut Evaluator<'a>, &[Expr]) -> Evaluated;

impl<'a> Evaluator<'a> {
    pub fn new(host: &'a dyn Host, budget: &'a Budget) -> Self {
        let (property_loops, lambda_variables, reading, varying_calls) = Default::default();
        Self {
            host,
            budget,
            own_loop: None,
            property_loops,
            lambda_variables,
            reading,
            varying_calls,
            is_counting: false,
        }
    }

    /// Evaluates as one member of a resource's or an output's loop.
    pub fn in_loop(self, name: &str, index: Value) -> Self {
        Self { own_loop: Some((name.into(), index)), ..self }
    }

    pub fn expr(&mut self, expr: &Expr) -> Evaluated {
        let budget = self.budget;
        let _level = budget.descend()?;
        let value = match expr {
            Expr::String(text) => Ok(Value::text(text.clone())),
            Expr::Int(number) => Ok(Value::Int(*number)),
            Expr::Call(name, arguments) => self.call(name, arguments),
            Expr::Member(object, name) => {
                access::get(&self.expr(object)?, &name.clone().into(), budget)
            }
            Expr::Index(container, key) => self.index(container, key),
        };
        match budget.suppositions() {
            Some(suppositions) => value.map(|value| suppositions.apply(value)),
            None => value,
        }
    }

    fn index(&mut self, container: &Expr, key: &Expr) -> Evaluated {
        match container {
            Expr::Member(owner, name) => {
                access::item_of_member(&self.expr(owner)?, name, &self.expr(key)?, self.budget)
            }
            _ => access::get(&self.once(container)?, &self.expr(key)?, self.budget),
        }
    }

    fn call(&mut self, name: &str, arguments: &[Expr]) -> Evaluated {
        let mut buffer = [0; 32];
        let lower = function_key(name, &mut buffer);
        if let Some(form) = Self::form(lower) {
            return form(self, arguments);
        }
        let mut arguments = self.arguments(arguments)?;
        self.suppose_arguments(lower, &mut arguments);
        match functions::find(lower) {
            Some(function) => Function::apply(function, name, &arguments, self.budget),
            None => self.ask_host(name, &arguments),
        }
    }

    fn form(lower: &[u8]) -> Option<Form<'a>> {
        Some(match lower {
            b"if" => Self::choose,
            b"and" => |this, arguments| this.connect("and", false, arguments),
            b"or" => |this, arguments| this.connect("or", true, arguments),
            b"coalesce" => Self::coalesce,
            b"copyindex" => Self::copy_index,
            b"lambdavariables" => Self::lambda_variable,
            b"filter" => Self::filter,
            b"groupby" => Self::group_by,
            b"map" => Self::map,
            b"mapvalues" => Self::map_values,
            b"reduce" => Self::reduce,
            b"sort" => Self::sort,
            b"toobject" => Self::keyed,
            _ => return None,
        })
    }

    fn ask_host(&mut self, name: &str, arguments: &[Value]) -> Evaluated {
        self.varying_calls += u64::from(is_runtime_function(name));
        let answer = match is_runtime_function(name) {
            true => self.host.read(name, arguments, &self.reading),
            false => self.host.call(name, arguments),
        };
        answer.unwrap_or_else(|| {
            Err(EvalError::new(match is_runtime_function(name) {
                true => format!("'{name}' can be used only in a resource's properties or outputs"),
                false => format!("there is no function '{name}' that can be used here"),
            }))
        })
    }

    fn copy_index(&mut self, arguments: &[Expr]) -> Evaluated {
        self.varying_calls += 1;
        let arguments = self.arguments(arguments)?;
        let (name, offset) = match arguments.split_first() {
            Some((Value::String(name), offset)) => (Some(name), offset),
            _ => (None, &arguments[..]),
        };
        let found = match name {
            Some(name) => (self.property_loops.iter().rev().chain(&self.own_loop))
                .find(|(candidate, _)| candidate.eq_ignore_ascii_case(name)),
            None => self.own_loop.as_ref().or(self.property_loops.last()),
        };
        let (_, index) = found.ok_or_else(|| match name {
            Some(name) => EvalError::new(format!("'copyIndex' is not inside a loop '{name}'")),
            None => EvalError::new("'copyIndex' is not inside a loop"),
        })?;
        match offset {
            [] => Ok(index.clone()),
            _ => {
                functions::call("add", &[std::slice::from_ref(index), offset].concat(), self.budget)
            }
        }
    }

    /// Evaluates what may not be evaluated in the real deployment, so that its errors prove
    /// nothing: they give `None`.
    pub fn perhaps(
        &mut self,
        evaluate: impl FnOnce(&mut Self) -> Evaluated,
    ) -> Result<Option<Value>, EvalError> {
        let was_in_doubt = std::mem::replace(&mut self.reading.in_doubt, true);
        let result = evaluate(self);
        self.reading.in_doubt = was_in_doubt;
        match result {
            Ok(value) => Ok(Some(value)),
            Err(error) if error.cause == Cause::Exhausted => Err(error),
            Err(_) => self.budget.spend(16).map(|()| None),
        }
    }

    fn derive(&self, function: &str, kind: Kind, arguments: &[Value]) -> Evaluated {
        derive(function, kind, arguments, self.budget)
    }
}

/// Whether the evaluator has the function without asking its [`Host`].
pub fn is_pure_function(name: &str) -> bool {
    let mut buffer = [0; 32];
    let lower = function_key(name, &mut buffer);
    Evaluator::form(lower).is_some() || functions::find(lower).is_some()
}

/// Whether the function reads from Azure: `reference`, `references` or any `list*`.
pub fn is_runtime_function(name: &str) -> bool {
    let starts =
        |start: &str| name.get(..start.len()).is_some_and(|s| s.eq_ignore_ascii_case(start));
    (starts("reference") || starts("list")) && !name.contains('.')
}

/// A name in lower case. Empty for a name that is longer than any built-in function's.
pub(crate) fn function_key<'b>(name: &str, buffer: &'b mut [u8; 32]) -> &'b [u8] {
    let Some(lower) = buffer.get_mut(..name.len()) else { return &[] };
    lower.copy_from_slice(name.as_bytes());
    lower.make_ascii_lowercase();
    lower
}
