#![cfg(test)]

mod expansion;
mod nesting;
mod ordering;

use std::sync::Arc;

use sinew_arm::json::{self, JsonMap};
use sinew_cloud::{Cloud, Purpose};
use sinew_engine::{Deployment, OperationKind, Run, Template, Trace, deploy};
use sinew_source::SourceFile;

/// In `text`, `THING` and `MODULE` stand for a type and an API version.
fn template(text: &str) -> Template {
    let text = text
        .replace("THING", r#"type: "N.S/things", apiVersion: "1""#)
        .replace("MODULE", r#"type: "Microsoft.Resources/deployments", apiVersion: "1""#)
        .replace("INNER", r#"expressionEvaluationOptions: {scope: "inner"}"#);
    let file = SourceFile::new("main.json", text);
    let json = json::read(&file).unwrap().as_object().unwrap().clone();
    Template { json, map: Arc::new(JsonMap::new(file)) }
}

fn deployment(text: &str) -> Deployment {
    Deployment {
        tenant: "t".into(),
        management_group: "m".into(),
        subscription: "s".into(),
        resource_group: "g".into(),
        location: "eastus".into(),
        ..Deployment::new("main", template(text))
    }
}

fn cloud() -> Cloud {
    Cloud::new(Purpose::Rehearsal, "t")
}

fn run_on(cloud: &mut Cloud, deployment: &Deployment) -> Trace {
    deploy(cloud, deployment, Run { index: 0, now: 0, entropy: 0 })
}

fn run(text: &str) -> Trace {
    run_on(&mut cloud(), &deployment(text))
}

/// Each resource as `name Outcome`, followed by the names of those it waits for.
fn steps(trace: &Trace) -> Vec<String> {
    let name = |at: &usize| sinew_arm::show_holes(trace.operations[*at].id.name()).into_owned();
    let resources =
        trace.operations.iter().enumerate().filter(|(_, it)| it.kind != OperationKind::Outputs);
    let step = |(at, operation): (usize, &sinew_engine::Operation)| {
        let after: String = operation.after.iter().map(|at| format!(" {}", name(at))).collect();
        format!("{} {:?}{after}", name(&at), operation.outcome)
    };
    resources.map(step).collect()
}

fn ids(trace: &Trace) -> Vec<String> {
    let shortened = |id: String| id.replace("/subscriptions/s/resourceGroups/g/providers/", "");
    trace.operations.iter().map(|operation| shortened(operation.id.to_string())).collect()
}

fn faults(trace: &Trace) -> Vec<String> {
    trace.faults.iter().map(|fault| format!("{}: {}", fault.site.pointer, fault.message)).collect()
}

fn output(trace: &Trace, name: &str) -> String {
    assert_eq!(faults(trace), [""; 0]);
    trace.outputs.get(name).unwrap().at("value").to_string()
}
