use std::collections::HashSet;
use std::path::Path;

use sinew_compiler::Options;
use sinew_workspace::{Deployment, ParameterSource, Workspace, files_in, files_matching, relative};

use crate::folder_with;

const TEMPLATE: &str =
    r#"{"$schema": "https://example.com/subscriptionDeploymentTemplate.json#", "resources": []}"#;

/// The deployments, and then the parameter files that are left over.
fn entries(files: &[(&str, &str)]) -> Vec<String> {
    let folder = folder_with(files);
    let workspace = Workspace::new(Options { lenient: true }, None);
    let found = workspace.find_deployments(&files_in(folder.path()).0, &HashSet::new());
    let name = |path: &Path| relative(path, folder.path());
    let describe = |entry: &Deployment| match &entry.parameters[..] {
        [ParameterSource::File(parameters)] => name(&entry.path) + " with " + &name(parameters),
        _ => name(&entry.path),
    };
    let left_over = found.left_over.iter().map(|path| name(path) + " is left over");
    found.deployments.iter().map(describe).chain(left_over).collect()
}

fn calling(paths: &[&str]) -> String {
    let call = |(at, path)| format!("module m{at} '{path}' = {{ name: 'm{at}' }}\n");
    paths.iter().enumerate().map(call).collect()
}

fn setting(names: &[&str]) -> String {
    let entries = Vec::from_iter(names.iter().map(|name| format!(r#""{name}": {{"value": "x"}}"#)));
    format!(r#"{{"contentVersion": "1.0.0.0", "parameters": {{{}}}}}"#, entries.join(", "))
}

#[test]
fn entries_are_what_nothing_uses() {
    let found = entries(&[
        (".gitignore", "out/"),
        ("out/ignored.bicep", ""),
        ("app.bicep", &calling(&["modules/net.bicep", "linked.json"])),
        ("app.json", TEMPLATE),
        ("hub.bicep", &calling(&["modules/net.bicep"])),
        ("hub.bicepparam", "using 'hub.bicep'"),
        ("legacy.json", TEMPLATE),
        ("linked.json", TEMPLATE),
        ("modules/net.bicep", ""),
        ("policy.json", &format!(r#"{{"then": {TEMPLATE}}}"#)),
    ]);
    assert_eq!(found, ["app.bicep", "hub.bicepparam", "legacy.json"]);
}

#[test]
fn parameter_files_pair_with_their_template() {
    let found = entries(&[
        ("deploy.json", TEMPLATE),
        ("deploy.parameters.json", "{}"),
        ("main.bicep", ""),
        ("main.dev.parameters.json", "{}"),
        ("main.parameters.prod.json", "{}"),
        ("stray.parameters.json", "{}"),
        ("main.parameters.test.json", ""),
    ]);
    let expected = [
        "deploy.json with deploy.parameters.json",
        "main.bicep with main.dev.parameters.json",
        "main.bicep with main.parameters.prod.json",
    ];
    assert_eq!(found, expected);
}

#[test]
fn files_that_only_use_each_other_are_not_lost() {
    assert_eq!(
        entries(&[("a.bicep", &calling(&["b.bicep"])), ("b.bicep", &calling(&["a.bicep"]))]),
        ["a.bicep"]
    );
}

#[test]
fn a_name_settles_a_pair_whatever_the_file_sets() {
    for name in [
        "mainParameters.json",
        "main-params.json",
        "main.test.param.hub.json",
        "parameters.main.json",
    ] {
        let found = entries(&[
            ("main.bicep", ""),
            ("other.bicep", "param a string"),
            (name, &setting(&["a"])),
        ]);
        assert_eq!(found, [format!("main.bicep with {name}"), "other.bicep".into()]);
    }
}

#[test]
fn other_parameter_files_pair_by_what_they_set() {
    let found = entries(&[
        ("app/main.bicep", "param sku string\nparam location string"),
        ("app/network.bicep", "param range string\nparam location string"),
        ("app/params.dev.json", &setting(&["range"])),
        ("app/parameters/prod.parameters.json", &setting(&["sku", "location"])),
        ("app/parameters/network-old.json", &setting(&["range", "location", "dropped"])),
        ("app/parameters/either.json", &setting(&["location"])),
        ("far/away/from/it/params.json", &setting(&["sku"])),
        ("package.json", r#"{"name": "no parameter file"}"#),
    ]);
    let expected = [
        "app/main.bicep with app/parameters/prod.parameters.json",
        "app/network.bicep with app/parameters/network-old.json",
        "app/network.bicep with app/params.dev.json",
        "app/parameters/either.json is left over",
        "far/away/from/it/params.json is left over",
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_file_with_resources_is_a_deployment_although_it_is_imported() {
    let types = "@export()\ntype size = int\n";
    let found = entries(&[
        ("main.bicep", "import * as a from 'types.bicep'\nimport * as b from 'both.bicep'\n"),
        ("types.bicep", types),
        ("both.bicep", &format!("{types}resource r 'A.B/c@2020-01-01' = {{ name: 'r' }}")),
    ]);
    assert_eq!(found, ["both.bicep", "main.bicep"]);
}

#[test]
fn hidden_folders_are_searched_unless_a_tool_keeps_them() {
    let names = [".azure/a.bicep", ".deploy/b.bicep", ".terraform/c.bicep", ".d.bicep"];
    assert_eq!(entries(&names.map(|name| (name, ""))), [".azure/a.bicep", ".deploy/b.bicep"]);
}

#[test]
fn a_star_stays_in_its_folder_and_two_do_not() {
    let folder = folder_with(&[("a.bicep", ""), ("x/b.bicep", ""), ("x/c.json", "")]);
    let count = |pattern| {
        files_matching(&format!("{}/{pattern}", folder.path().display())).unwrap().1.len()
    };
    assert_eq!([count("*.bicep"), count("**/*.bicep"), count("x/b.bicep")], [1, 2, 1]);
}
