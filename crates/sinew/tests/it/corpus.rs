//! The engine against Azure/bicep's public test data, in the folder that `SINEW_CORPUS` names.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sinew_arm::parameters;
use sinew_cloud::{Cloud, Purpose};
use sinew_compiler::Options;
use sinew_engine::{Argument, Deployment, OperationKind, Outcome, Run, Template, Trace};
use sinew_workspace::Workspace;

use crate::project::{self, SINEW};

const SUBSCRIPTION: &str = "00000000-0000-0000-0000-000000000000";

#[test]
#[ignore = "needs the corpus"]
fn expansions_agree_with_those_of_arms_own_engine() {
    for case in cases("snapshots") {
        let snapshot = std::fs::read(case.join("main.snapshot.json")).unwrap();
        let snapshot: Value = serde_json::from_slice(&snapshot).unwrap();
        let trace = deploy(&case.join("main.bicepparam"));
        assert!(trace.faults.is_empty(), "{case:?}: {:?}", trace.faults);
        let outputs = trace.outputs.iter().map(|(name, it)| (name.as_str(), json!(it.at("value"))));
        let found = json!({
            "predictedResources": resources(&trace),
            "diagnostics": [],
            "outputs": outputs.collect::<Value>(),
        });
        assert!(agrees(&found, &snapshot), "{case:?}: {found:#}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn odd_and_invalid_templates_get_a_report() {
    for case in cases("arm") {
        let files = std::fs::read_dir(&case).unwrap().map(|entry| entry.unwrap().path());
        for file in files.filter(|file| file.extension().is_some_and(|it| it == "json")) {
            let mut check = std::process::Command::new(SINEW);
            let run = project::Run::of(check.args(["check", "--format", "json"]).arg(&file));
            assert!(run.status <= 1 && run.json()["findings"].is_array(), "{file:?}: {run:?}");
        }
    }
}

fn cases(suite: &str) -> Vec<PathBuf> {
    let folder =
        Path::new(&std::env::var_os("SINEW_CORPUS").expect("SINEW_CORPUS is set")).join(suite);
    let cases = folders(&folder);
    assert!(!cases.is_empty());
    cases
}

fn deploy(parameter_file: &Path) -> Trace {
    let compiled = Workspace::new(Options::default(), None).compile(parameter_file).unwrap();
    let given =
        parameters::from_file(&compiled.parameters().unwrap().document.clone().into()).unwrap();
    let argument = |(name, value): (&_, &sinew_arm::Value)| Argument {
        name: Clone::clone(name),
        value: value.clone(),
        is_text: false,
        location: None,
    };
    let using = compiled.using().unwrap();
    let deployment = Deployment {
        arguments: given.iter().map(argument).collect(),
        tenant: "tenant".into(),
        management_group: "group".into(),
        subscription: SUBSCRIPTION.into(),
        resource_group: "myRg".into(),
        location: "eastus".into(),
        ..Deployment::new(
            "main",
            Template { json: using.template().unwrap().clone(), map: using.source_map() },
        )
    };
    let mut cloud = Cloud::new(Purpose::Rehearsal, &deployment.tenant);
    sinew_engine::deploy(&mut cloud, &deployment, Run { index: 0, now: 0, entropy: 0 })
}

fn resources(trace: &Trace) -> Vec<Value> {
    let writes = trace
        .operations
        .iter()
        .filter(|it| (it.kind, it.outcome) == (OperationKind::Write, Outcome::Done));
    let resources = writes.map(|write| {
        let resource = (write.body.clone())
            .with("id", write.id.as_str())
            .with("type", write.id.resource_type().as_str())
            .with("name", write.id.full_name())
            .with("apiVersion", write.api_version.clone());
        json!(resource)
    });
    resources.collect()
}

/// A snapshot keeps an expression wherever it cannot know the value.
fn agrees(found: &Value, wanted: &Value) -> bool {
    match (found, wanted) {
        (_, Value::String(expression)) if expression.starts_with('[') => true,
        (Value::Array(found), Value::Array(wanted)) => {
            found.len() == wanted.len() && found.iter().zip(wanted).all(|(a, b)| agrees(a, b))
        }
        (Value::Object(found), Value::Object(wanted)) => {
            found.len() == wanted.len()
                && wanted.iter().all(|(key, b)| found.get(key).is_some_and(|a| agrees(a, b)))
        }
        _ => found == wanted,
    }
}

#[test]
#[ignore = "needs the corpus"]
fn repairs_lose_no_resource_and_add_no_finding() {
    let mut repaired = 0;
    for sample in cases("templates/samples").iter().flat_map(|it| folders(it)) {
        let project = project::Project::with(&[]);
        copy(&sample, &project.path(""));
        if !project.path("main.bicep").exists() {
            continue;
        }
        let check = |flags: &str| {
            let report = project
                .sinew(&format!("check main.bicep --no-restore --format json {flags}"))
                .json();
            let loud =
                report["findings"].as_array().unwrap().iter().filter(|it| it["severity"] != "note");
            let findings = Vec::from_iter(loud.map(|it| json!([it["rule"], it["resource"]])));
            let resources = report["resources"].as_array().unwrap().iter();
            (findings, Vec::from_iter(resources.map(|id| id.as_str().unwrap().to_lowercase())))
        };
        let (findings, resources) = check("");
        for flags in ["--safe", "--fix --unsafe-fixes"] {
            let (left, deployed) = check(flags);
            assert!(left.iter().all(|it| findings.contains(it)), "{sample:?} {flags}: {left:?}");
            assert!(
                resources.iter().all(|id| deployed.contains(id)),
                "{sample:?} {flags}: {deployed:?}"
            );
            repaired += findings.len() - left.len();
        }
    }
    assert!(repaired > 0);
}

fn folders(parent: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(parent).unwrap().map(|entry| entry.unwrap().path());
    entries.filter(|path| path.is_dir()).collect()
}

/// Without the originals' permissions, which may forbid writing.
fn copy(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
        match (entry.path(), to.join(entry.file_name())) {
            (from, to) if from.is_dir() => copy(&from, &to),
            (from, to) => std::fs::write(to, std::fs::read(from).unwrap()).unwrap(),
        }
    }
}
