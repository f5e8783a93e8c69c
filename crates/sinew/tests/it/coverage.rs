//! A report says how much was checked.

use serde_json::{Value, json};

use crate::project::{OVERLAPS, Project, STORAGE, findings, parameter_file};

fn statuses(report: &Value) -> Vec<String> {
    let describe = |it: &Value| {
        let causes =
            it["gaps"].as_array().unwrap().iter().map(|gap| gap["cause"].as_str().unwrap());
        let [entry, status] = ["entry", "status"].map(|key| it[key].as_str().unwrap());
        Vec::from_iter([entry, status].into_iter().chain(causes)).join(" ")
    };
    report["deployments"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn each_deployment_is_rehearsed_in_full_in_part_or_not_at_all() {
    let project = Project::with(&[
        ("a.bicep", STORAGE),
        ("a.parameters.json", &parameter_file(&json!({ "name": "orders" }))),
        ("b.bicep", &format!("{STORAGE}module m 'br:localhost/absent:v1' = {{ name: 'm' }}\n")),
        ("c.bicep", "broken"),
    ]);
    let report = project.sinew("check --no-restore --format json").json();
    let expected = [
        "a.bicep rehearsed",
        "b.bicep partly-rehearsed missing-module",
        "c.bicep not-rehearsed errors",
    ];
    assert_eq!(statuses(&report), expected);
    assert_eq!(report["deployments"][0]["parameterFiles"], json!(["a.parameters.json"]));
    assert!(report["deployments"][0]["resources"][0].as_str().unwrap().ends_with("/orders"));
    project.sinew("check --no-restore").says("1 rehearsed, 1 partly rehearsed, 1 not rehearsed");

    project.sinew("check --no-restore b.bicep --deny warnings").exits(0).says("`sinew restore`");
    project.sinew("check --no-restore b.bicep --deny unchecked").exits(1);
    project.sinew("check --no-restore b.bicep --deny warnings,unchecked").exits(1);
    project.sinew("check a.bicep --deny warnings --deny unchecked").exits(0);
}

#[test]
fn an_accepted_error_still_leaves_its_gap() {
    let project = Project::with(&[("main.bicep", OVERLAPS), ("broken.bicep", "broken")]);
    project.sinew("check --baseline known.json --update-baseline").exits(0);
    let report =
        project.sinew("check --baseline known.json --deny unchecked --format json").exits(1).json();
    assert_eq!(findings(&report), [""; 0]);
    assert_eq!(
        statuses(&report),
        ["broken.bicep not-rehearsed errors", "main.bicep not-rehearsed errors"]
    );
}

#[test]
fn a_module_that_is_off_is_checked_alone_and_can_only_warn() {
    let main = "param on bool = false\nmodule net 'net.bicep' = if (on) { name: 'net' }\n";
    let project = Project::with(&[("main.bicep", main), ("net.bicep", OVERLAPS)]);
    let report = project.sinew("check --format json").exits(0).json();
    assert_eq!(findings(&report), ["invalid-network warning net.bicep:8"]);
    assert_eq!(report["deployments"][1]["idleModule"], true);

    let report = project.sinew("check -p on=true --format json").exits(1).json();
    assert_eq!(report["deployments"].as_array().unwrap().len(), 1);
    project
        .sinew("check main.bicep")
        .says("no resource was rehearsed")
        .never_says("nothing left unchecked");
}

#[test]
fn terraform_says_which_template_deployments_it_never_reached() {
    let module =
        "resource \"azurerm_resource_group_template_deployment\" \"d\" {\n  name = \"d\"\n}\n";
    let project = Project::with(&[
        ("main.tf", "module \"outer\" {\n  source = \"./outer\"\n  for_each = {}\n}\n"),
        ("outer/main.tf", "module \"inner\" {\n  source = \"./inner\"\n}\n"),
        ("outer/inner/main.tf", module),
    ]);
    project
        .sinew("check main.tf")
        .exits(0)
        .says("unchecked: outer/inner/main.tf:1:1: with these variables");
}

#[test]
fn bad_inputs_are_each_reported_and_the_rehearsal_goes_on() {
    let main = format!(
        "param count int\n@maxLength(2)\nparam code string\nparam range string\nvar third = split(range, '.')[2]\n{OVERLAPS}"
    );
    let values = parameter_file(
        &json!({ "count": "many", "code": "long", "range": "ten", "stale": 1, "staler": 2 }),
    );
    let assignments = "using 'main.bicep'\nparam count = 'many'\nparam code = 'long'\nparam range = 'ten'\nparam stale = 1\n";
    let project = Project::with(&[
        ("main.bicep", &main),
        ("main.parameters.json", &values),
        ("main.bicepparam", assignments),
        ("unreadable.json", "{\"count\": }"),
    ]);
    let errors = |arguments: &str| {
        let found =
            findings(&project.sinew(&format!("check --format json {arguments}")).exits(1).json());
        assert!(found.contains(&"invalid-network error main.bicep:13".to_owned()), "{found:?}");
        found.len() - 1
    };
    assert_eq!(errors("main.parameters.json"), 5);
    assert_eq!(errors("main.bicepparam"), 4);
    assert_eq!(errors("main.bicep -p count=many -p absent=1"), 2);
    assert_eq!(errors("main.bicep -p unreadable.json"), 1);
}
