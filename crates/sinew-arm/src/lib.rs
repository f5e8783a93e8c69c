//! The language of ARM templates: values, expressions, functions and resource ids.

mod eval;
pub mod expr;
mod functions;
mod id;
pub mod json;
pub mod path;
mod recent;
pub mod template;
mod type_name;
mod value;

pub use eval::{
    Answer, Budget, Cause, EvalError, Evaluator, Host, MAX_DEPTH, MAX_LOOP_COUNT, MAX_STEPS, Memo,
    Node, Reading, Supposition, Suppositions, copy_loops, derive, evaluate, evaluate_json,
    is_pure_function, is_runtime_function, member, name_segments, suggestion,
};
pub use expr::Expr;
pub use functions::call as call_function;
pub use id::{DEPLOYMENT_TYPE, IdError, ResourceId};
pub use path::Path;
pub use recent::Recent;
pub use template::{Environment, TargetScope, Template, Templates, parameters};
pub use type_name::TypeName;
pub use value::{
    Array, Condition, Form, Kind, MAX_VALUE_BYTES, MAX_VALUE_DEPTH, Object, Part, REDACTED, Text,
    Unknown, Value, has_holes, hole_ranges, known_parts, lower_case, show_holes, texts_may_agree,
};
