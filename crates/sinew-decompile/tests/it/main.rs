//! Input that is too large or too deep is refused. The binary's tests hold what is decompiled.

use std::path::Path;

use serde_json::{Value, json};
use sinew_decompile::{Request, decompile};
use sinew_source::{MemoryFiles, SourceFile};

/// As much as the binary gives each of its threads.
const STACK_BYTES: usize = 64 << 20;

fn errors(template: String, files: MemoryFiles) -> String {
    let work = move || {
        let (source, target) = (&SourceFile::new("main.json", template), Path::new("main.bicep"));
        let request =
            Request { source, target, files: &files, schemas: None, style: Default::default() };
        let all = decompile(&request).map_or_else(|refusal| vec![*refusal], |it| it.diagnostics);
        all.into_iter().filter(|it| it.is_error()).map(|it| it.message).collect()
    };
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work);
    thread.expect("a thread starts").join().expect("it does not panic")
}

fn deploying(all: impl Iterator<Item = Value>) -> Value {
    let deployment = |(name, properties): (usize, Value)| {
        let (kind, name) = ("Microsoft.Resources/deployments", format!("d{name}"));
        json!({ "type": kind, "apiVersion": "2022-09-01", "name": name, "properties": properties })
    };
    json!({ "resources": Vec::from_iter(all.enumerate().map(deployment)) })
}

fn linking(numbers: impl Iterator<Item = usize>) -> String {
    let link = |number| json!({ "templateLink": { "relativePath": format!("{number}.json") } });
    deploying(numbers.map(link)).to_string()
}

#[test]
fn a_long_chain_of_templates_is_refused() {
    let files = (0..60).fold(MemoryFiles::default(), |all, n| {
        all.with(format!("{n}.json"), linking(n + 1..n + 2))
    });
    assert!(errors(linking(0..1), files).contains("at most 48 deep"));
}

#[test]
fn a_flood_of_templates_is_refused() {
    let files = (0..1100).fold(MemoryFiles::default(), |all, n| {
        let linked = if n < 20 { 20 + n * 54..20 + (n + 1) * 54 } else { 0..0 };
        all.with(format!("{n}.json"), linking(linked))
    });
    assert!(errors(linking(0..20), files).contains("at most 1000 templates"));
}

#[test]
fn deep_json_and_deep_expressions_are_refused() {
    let with = |value| format!(r#"{{"resources": [], "variables": {{"a": {value}}}}}"#);
    let lists = "[".repeat(10_000) + &"]".repeat(10_000);
    let calls = format!("\"[{}1{}]\"", "int(".repeat(10_000), ")".repeat(10_000));
    assert!(errors(with(lists), MemoryFiles::default()).contains("200 levels"));
    assert!(errors(with(calls), MemoryFiles::default()).contains("256"));
}
