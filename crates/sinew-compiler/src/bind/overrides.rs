//! Values that the environment gives in place of those in a parameters file.

use sinew_arm::{Object, Value};
use sinew_source::Span;

use crate::context::Context;
use crate::model::Model;

/// A JSON object of values that replace or add to the file's. The Azure CLI sets it.
const OVERRIDES: &str = "BICEP_PARAMETERS_OVERRIDES";

pub(super) fn read(model: &Model, context: &mut Context) -> Object {
    let text = model.using().and_then(|_| context.host.environment_variable(OVERRIDES));
    match text.filter(|text| !text.trim().is_empty()).map(|text| sinew_arm::json::parse(&text)) {
        None => Object::new(),
        Some(Ok(Value::Object(values))) => values,
        Some(_) => {
            let message = format!("the environment variable {OVERRIDES} is not a JSON object");
            context.report(model.error("invalid-json", Span::default(), message));
            Object::new()
        }
    }
}
