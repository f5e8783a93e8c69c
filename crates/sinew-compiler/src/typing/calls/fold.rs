//! Calls on literals, which give literals. That decides which branch of a condition is checked,
//! and which property of a resource an index reads.

use sinew_arm::{EvalError, Expr, Host, Value};
use sinew_syntax::ExprId;

use crate::types::Type;
use crate::typing::Checker;
use crate::typing::infer::MAX_COMPUTED_BYTES;

/// The functions to fold. They are cheap, and do not depend on the order of an object's properties.
const FOLDED: [&str; 19] = [
    "base64",
    "concat",
    "contains",
    "empty",
    "endsWith",
    "first",
    "indexOf",
    "int",
    "join",
    "last",
    "lastIndexOf",
    "length",
    "replace",
    "skip",
    "startsWith",
    "substring",
    "take",
    "toLower",
    "toUpper",
];

impl Checker<'_> {
    pub(super) fn fold(&self, function: &str, args: &[ExprId]) -> Option<Type> {
        if !FOLDED.contains(&function) {
            return None;
        }
        let values: Vec<Value> =
            args.iter().map(|&arg| self.type_of(arg).value()).collect::<Option<_>>()?;
        let arguments =
            (0..values.len() as i64).map(|position| Expr::call("argument", [Expr::Int(position)]));
        match sinew_arm::evaluate(&Expr::call(function, arguments), &Arguments(values)).ok()? {
            Value::String(text) if text.len() <= MAX_COMPUTED_BYTES => Some(Type::text(text)),
            value @ (Value::Bool(_) | Value::Int(_)) => Some(Type::of_value(&value)),
            _ => None,
        }
    }
}

/// Answers `argument(position)`, since an expression has no way to hold an array or an object.
struct Arguments(Vec<Value>);

impl Host for Arguments {
    fn call(&self, _name: &str, position: &[Value]) -> Option<Result<Value, EvalError>> {
        self.0.get(usize::try_from(position.first()?.as_int()?).ok()?).cloned().map(Ok)
    }
}
