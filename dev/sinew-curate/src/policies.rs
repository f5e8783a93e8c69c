//! How much of a set of policy definitions the model can evaluate.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use sinew_arm::json::{self, JsonMap};
use sinew_arm::{Object, ResourceId, Value, object};
use sinew_catalog::types::STORAGE_ACCOUNT;
use sinew_cloud::{Cloud, GapKind, ProblemKind, Purpose, Request};
use sinew_policy::{Document, Effect, Given, Kind, Ruling};
use sinew_source::{Pointer, SourceFile, SourceMap};

const LEAST_PERCENT: usize = 98;

/// Prints the figures and what is unsupported, and gives the faults.
pub(crate) fn run(files: &[PathBuf]) -> Result<Vec<String>> {
    let (mut documents, map) = (Vec::new(), Arc::new(JsonMap::new(SourceFile::new("", ""))));
    let map: Arc<dyn SourceMap> = map;
    for file in files {
        let text =
            fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
        for line in text.lines() {
            let line = json::parse(line)?;
            documents.extend(Document::all_in(
                line.get("value").unwrap_or(&line),
                &map,
                Pointer::root(),
                "",
            ));
        }
    }
    let malformed =
        |it: &Document| Some(format!("{} is malformed: {:?}", it.name, it.check().err()?));
    let mut faults = Vec::from_iter(documents.iter().filter_map(malformed));
    let definitions = Vec::from_iter(documents.iter().filter(|it| it.kind == Kind::Definition));
    println!(
        "{} documents, of which {} are definitions; {} do not load",
        documents.len(),
        definitions.len(),
        faults.len()
    );

    let denying = Vec::from_iter(definitions.into_iter().filter(|it| can_deny(it)));
    let unsupported = Vec::from_iter(denying.iter().filter_map(|it| Some((it, trouble(it)?))));
    for (definition, trouble) in &unsupported {
        println!("{} ({}): {trouble}", definition.name, definition.title());
    }
    let supported = denying.len() - unsupported.len();
    println!(
        "{supported} of {} that can deny a request are evaluated with nothing unsupported",
        denying.len()
    );
    if denying.is_empty() || supported * 100 < denying.len() * LEAST_PERCENT {
        faults.push(format!("that is less than {LEAST_PERCENT}%"));
    }
    Ok(faults)
}

/// By itself, or with any value that one of its parameters allows.
fn can_deny(definition: &Document) -> bool {
    let Ok(rule) = definition.rule() else { return false };
    let declared = definition.properties.get("parameters").and_then(Value::as_object);
    let mut choices =
        declared.into_iter().flat_map(Object::iter).flat_map(|(name, declaration)| {
            let allowed = declaration.at("allowedValues").as_array().unwrap_or_default().iter();
            allowed
                .chain(declaration.get("defaultValue"))
                .map(|value| object! { name.clone() => value.clone() })
        });
    let denies = |parameters: Object| {
        matches!(rule.effect(&parameters), Some(Effect::Deny | Effect::DenyAction))
    };
    definition.judges_requests() && (denies(Object::new()) || choices.any(denies))
}

/// What it uses that is not modelled, or how it fails on a bare resource of a type that it names.
fn trouble(definition: &Document) -> Option<String> {
    if let Some(what) = definition.rule().ok()?.unsupported.first() {
        return Some(format!("it uses {what}"));
    }
    let mut properties = definition.properties.clone();
    sinew_cloud::body::set(&mut properties, "policyRule.then.effect", "deny".into());
    let denying = Arc::new(definition.with_properties(properties));
    let mut cloud = Cloud::new(Purpose::Rehearsal, "tenant");
    cloud.govern(&Arc::new(Given::new(vec![denying], &[], BTreeMap::new(), None)));

    let mut types = BTreeSet::from([STORAGE_ACCOUNT.to_owned()]);
    types_named(definition.properties.get("policyRule")?.at("if"), &mut types);
    let body = object! { "location" => "westeurope", "properties" => Object::new() };
    types.iter().find_map(|name| {
        let names = vec!["example"; name.matches('/').count()].join("/");
        let id = ResourceId::resource_group("subscription", "group").resource(name, &names).ok()?;
        let effects = cloud.put(Request::direct(&id, "2025-01-01"), &body).effects;
        let unsupported = effects.gaps.into_iter().find(|it| it.kind == GapKind::UnsupportedPolicy);
        unsupported.map(|it| it.reason).or(effects.problems.into_iter().find_map(|it| {
            match it.kind {
                ProblemKind::Policy(verdict) if verdict.ruling == Ruling::Failed => {
                    Some(format!("it fails on a bare {name}: {}", verdict.reason))
                }
                _ => None,
            }
        }))
    })
}

fn types_named(condition: &Value, types: &mut BTreeSet<String>) {
    match condition {
        Value::Array(parts) => parts.iter().for_each(|it| types_named(it, types)),
        _ if condition.at("field").as_str() == Some("type") => {
            let listed = condition.at("in").as_array().unwrap_or_default().iter();
            types.extend(
                listed.chain([condition.at("equals")]).filter_map(Value::as_str).map(str::to_owned),
            );
        }
        Value::Object(members) => members.values().for_each(|it| types_named(it, types)),
        _ => {}
    }
}
