//! Evaluates a `.bicepparam` file to an ARM parameters file.

mod scope;

use ecow::EcoString;
use indexmap::IndexMap;

use sinew_arm::{EvalError, Object, Value, object};
use sinew_source::{Location, Span};
use sinew_syntax::DeclKind;

use crate::context::Context;
use crate::exports::members;
use crate::lower::{CONFIG_SECRET, PARAMETER_SECRET, Template};
use crate::model::{Model, Parameters};
use crate::term::{self, Entry, Term, TermKind};
use scope::Definitions;

const SCHEMA: &str =
    "https://schema.management.azure.com/schemas/2019-04-01/deploymentParameters.json#";

pub(crate) fn evaluate(model: &Model, template: &Template, context: &mut Context) -> Parameters {
    let scope = Definitions::new(model, template);
    // In this order each value finds those that it needs already there, however long the chain.
    for decl in model.order.iter().map(|id| &model.tree[*id]) {
        if let DeclKind::Var { .. } | DeclKind::Assignment { .. } = decl.kind {
            _ = scope.named(&decl.name.text);
        }
    }
    let mut report = |span, what: &str, error: EvalError| {
        context.report(model.error(
            "BCP338",
            span,
            format!("cannot evaluate {what}: {}", error.message),
        ));
    };
    let mut assigned: IndexMap<EcoString, (Value, Location)> = IndexMap::new();
    for Entry { key, value } in &template.parameters {
        let name = EcoString::from(key.as_str().unwrap_or_default());
        let is_overridden = model.overrides.contains(&name);
        let result = match (&value.kind, template.deferred.contains(&name)) {
            (TermKind::Call(function, args), is_deferred)
                if function == "getSecret" && !is_overridden =>
            {
                scope.secret(PARAMETER_SECRET, args, is_deferred)
            }
            (_, true) if !is_overridden => {
                scope.deferred(value).map(|it| object! { "expression" => it }.into())
            }
            _ => scope.named(&name).map(|value| object! { "value" => value }.into()),
        };
        match result {
            Ok(value) => drop(assigned.insert(name, (value, model.tree.at(key.span)))),
            Err(error) => report(key.span, &format!("'{name}'"), error),
        }
    }
    let mut inputs = Object::new();
    for Entry { key, value } in &template.external_inputs {
        match scope.evaluate(&term::json(value)) {
            Ok(definition) => inputs.insert(key.as_str().unwrap_or_default(), definition),
            Err(error) => report(value.span, "this external input", error),
        }
    }
    let mut configs = Vec::new();
    for Entry { key, value } in &template.extensions {
        let (name, TermKind::Object(settings)) = (key.as_str().unwrap_or_default(), &value.kind)
        else {
            continue;
        };
        let evaluated = settings.iter().filter_map(|it| {
            let setting = setting(&scope, it);
            setting
                .map_err(|error| report(it.value.span, &format!("this setting of '{name}'"), error))
                .ok()
        });
        configs.push((name.into(), sorted(evaluated).into()));
    }
    let mut parameters = assemble(model, assigned, inputs);
    if !configs.is_empty() {
        parameters.document.insert("extensionConfigs", sorted(configs));
    }
    parameters
}

/// One member of an extension's configuration.
fn setting(
    scope: &Definitions,
    Entry { key, value }: &Entry,
) -> Result<(EcoString, Value), EvalError> {
    let name = scope.evaluate(&term::json(key))?;
    let value = match &value.kind {
        TermKind::Call(function, args) if function == "getSecret" => {
            scope.secret(CONFIG_SECRET, args, false)?
        }
        _ => scope.evaluate(&term::json(&Term::object([Entry::new("value", value.clone())])))?,
    };
    Ok((name.as_str().unwrap_or_default().into(), value))
}

fn sorted(members: impl IntoIterator<Item = (EcoString, Value)>) -> Object {
    let mut members = Vec::from_iter(members);
    members.sort_by(|left, right| left.0.cmp(&right.0));
    members.into_iter().collect()
}

/// Adds what is overridden or inherited and not assigned here.
fn assemble(
    model: &Model,
    mut assigned: IndexMap<EcoString, (Value, Location)>,
    mut inputs: Object,
) -> Parameters {
    let mut names: Object = assigned.keys().map(|name| (name.clone(), Value::Null)).collect();
    let mut add = |name: &EcoString, value: Value, location: Location| {
        if !names.contains(name) {
            names.insert(name.clone(), Value::Null);
            assigned.insert(name.clone(), (value, location));
        }
    };
    for (name, value) in model.overrides.iter() {
        add(name, object! { "value" => value.clone() }.into(), model.tree.at(Span::default()));
    }
    for base in model.linked_files().filter_map(|file| file.parameters()) {
        for ((name, value), (_, location)) in
            members(base.document.get("parameters")).zip(&base.assignments)
        {
            add(name, value.clone(), location.clone());
        }
        members(base.document.get("externalInputDefinitions"))
            .for_each(|(name, it)| inputs.insert(name.clone(), it.clone()));
    }
    let values: Object =
        assigned.iter().map(|(name, (value, _))| (name.clone(), value.clone())).collect();
    let mut document =
        object! { "$schema" => SCHEMA, "contentVersion" => "1.0.0.0", "parameters" => values };
    if !inputs.is_empty() {
        let inputs = inputs.iter().map(|(name, it)| (name.clone(), it.clone()));
        document.insert("externalInputDefinitions", sorted(inputs));
    }
    Parameters {
        document,
        assignments: assigned.into_iter().map(|(name, (_, at))| (name, at)).collect(),
    }
}
