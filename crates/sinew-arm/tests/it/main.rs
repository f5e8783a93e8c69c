#![cfg(test)]

mod functions;
mod limits;
mod templates;
mod unknowns;

use std::sync::Arc;

use sinew_arm::template::{Context, Missing, Moment, Scope};
use sinew_arm::{Budget, EvalError, Evaluator, Expr, Object, ResourceId, Template, Value, json};

/// Declares an unknown of each kind, and a known secret.
const PRELUDE: &str = r#"{"resources": [], "parameters": {
    "s": {"type": "string"}, "t": {"type": "string"}, "n": {"type": "int"}, "b": {"type": "bool"},
    "a": {"type": "array"}, "o": {"type": "object"},
    "key": {"type": "securestring", "defaultValue": "hunter2"},
    "keys": {"type": "secureObject", "defaultValue": {"hunter2": ["hunter2"]}}
}}"#;

/// Evaluates `source`, in which `$x` stands for `parameters('x')`.
fn eval(source: &str) -> Result<Value, EvalError> {
    let mut pieces = source.split('$');
    let start = pieces.next().unwrap().to_owned();
    let source = pieces.fold(start, |source, piece| {
        let rest = piece.trim_start_matches(char::is_alphabetic);
        format!("{source}parameters('{}'){rest}", &piece[..piece.len() - rest.len()])
    });
    let budget = Budget::default();
    let scope = scope(PRELUDE, "{}", &budget)?;
    Evaluator::new(&scope, &budget).expr(&Expr::parse(&source).unwrap())
}

/// Checks lines of `expression => JSON`, or `expression => error: part of the message`.
fn check(cases: &str) {
    let mut wrong = Vec::new();
    for (source, wanted) in cases.lines().filter_map(|line| line.trim().split_once(" => ")) {
        let found = eval(source).map_or_else(|error| format!("error: {error}"), |v| v.to_string());
        let agrees = match wanted.strip_prefix("error: ") {
            Some(part) => found.starts_with("error: ") && found.contains(part),
            None => found == wanted,
        };
        if !agrees {
            wrong.push(format!("{source} => {found}, not {wanted}"));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

fn scope<'a>(template: &str, given: &str, budget: &'a Budget) -> Result<Scope<'a>, EvalError> {
    let template = Arc::new(Template::parse(&json::parse(template).unwrap())?);
    let context = Context {
        environment: Default::default(),
        target: ResourceId::resource_group("sub", "rg"),
        tenant: "ten".into(),
        name: "main".into(),
        location: "eastus".into(),
        tags: None,
        link: None,
        moment: Moment { now: 1_700_000_000, entropy: 1 },
    };
    let given = json::parse(given).unwrap().as_object().unwrap().clone();
    Scope::new(template, context, given, Missing::Unknown, budget, &mut Err)
}

/// The values of the outputs of a template with these sections and no resources.
fn outputs(sections: &str, given: &str) -> Result<Value, EvalError> {
    let budget = Budget::default();
    let scope = scope(&format!("{{resources: [], {sections}}}"), given, &budget)?;
    let outputs = scope.outputs(&scope)?;
    let values = outputs.iter().map(|(name, entry)| (name.clone(), entry.at("value").clone()));
    Ok(values.collect::<Object>().into())
}
