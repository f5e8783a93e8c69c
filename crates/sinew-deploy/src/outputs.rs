//! A deployment's outputs, without its secrets.

use sinew_arm::{Object, Value};
use sinew_plan::{Plan, holds_secret};

/// Azure hands back a plain output even if it was made from a secret.
pub(crate) fn public_outputs(outputs: &Object, plan: &Plan) -> Object {
    let public = outputs.iter().map(|(name, entry)| {
        let is_tainted = plan.trace.outputs.get(name).is_some_and(holds_secret);
        let value = match entry.get("value").filter(|_| !is_tainted) {
            Some(value) => plan.secrets.hide(value),
            None if is_tainted
                || entry.at("type").to_string().to_lowercase().contains("secure") =>
            {
                Value::from("").into_secret()
            }
            None => Value::Null,
        };
        (
            name.clone(),
            sinew_arm::object! { "type" => entry.at("type").clone(), "value" => value }.into(),
        )
    });
    public.collect()
}
