//! A real deployment's parameters, of which none may be left open.

use anyhow::{Result, ensure};
use sinew_arm::{Object, object};
use sinew_engine::{Argument, Deployment, Trace};

/// A check takes `${NAME}` in a file for a placeholder. Nothing replaces it here, as in az.
pub(crate) fn as_given(arguments: &[Argument], given: &Object) -> Result<Vec<Argument>> {
    let literal = |argument: &Argument| {
        let entry = given.get(&argument.name).filter(|_| !argument.is_text);
        let is_overridden = || {
            arguments.iter().any(|it| it.is_text && it.name.eq_ignore_ascii_case(&argument.name))
        };
        ensure!(
            entry.is_none_or(|entry| entry.get("expression").is_none()) || is_overridden(),
            "parameter '{}' takes an external input, which sinew cannot supply: give it as NAME=VALUE",
            argument.name
        );
        let value = entry.and_then(|entry| entry.get("value")).unwrap_or(&argument.value).clone();
        Ok(Argument { value, ..argument.clone() })
    };
    arguments.iter().map(literal).collect()
}

/// The `parameters` of the request. Text from the command line has the type that `trace` gave it.
pub(crate) fn to_send(deployment: &Deployment, given: &Object, trace: &Trace) -> Result<Object> {
    let mut entries = Object::new();
    for Argument { name, value, is_text, .. } in &deployment.arguments {
        let reference = given.get(name).and_then(|entry| entry.get("reference"));
        let typed = trace.parameters.get(name).and_then(|entry| entry.get("value"));
        let entry = match reference {
            _ if *is_text => object! { "value" => typed.unwrap_or(value).clone() },
            Some(reference) if !value.is_known() => object! { "reference" => reference.clone() },
            _ => object! { "value" => value.clone() },
        };
        entries.insert(name.clone(), entry);
    }
    let missing = trace.parameters.iter().filter(|(name, entry)| {
        let has_default =
            deployment.template.parameter(name).is_some_and(|it| it.get("defaultValue").is_some());
        !entries.contains(name) && !has_default && !entry.at("value").is_known()
    });
    let missing = Vec::from_iter(missing.map(|(name, _)| format!("'{name}'")));
    ensure!(missing.is_empty(), "no value for {}: give one with -p NAME=VALUE", missing.join(", "));
    Ok(entries)
}
