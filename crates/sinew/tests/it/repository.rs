use crate::project::{LOSES_A_SUBNET, Project, STORAGE, findings, hub, team};

const CALLER: &str = "module network 'modules/network.bicep' = { name: 'network' }\n";

#[test]
fn a_modules_fault_is_reported_once_and_a_broken_file_stops_nothing() {
    let project = Project::with(&[
        (".gitignore", "out\n"),
        ("out/ignored.bicep", "broken"),
        ("a.bicep", CALLER),
        ("b.bicep", CALLER),
        ("broken.bicep", "output o int = absent\n"),
        ("modules/network.bicep", LOSES_A_SUBNET),
        ("modules/storage.bicep", STORAGE),
    ]);
    let report = project.sinew("check --format json").exits(1).json();
    let expected =
        ["invalid-template error broken.bicep:1", "child-deleted error modules/network.bicep:6"];
    assert_eq!(findings(&report), expected);
    assert_eq!(report["findings"][1]["callers"][0]["file"], "a.bicep");
    let run = project.sinew("check").says("Rehearsed 3 deployments");
    run.says("reached through a.bicep:1:8").says("b.bicep runs into this too");
}

#[test]
fn the_documented_settings_describe_a_stack() {
    let manual = include_str!("../../../../docs/reference/configuration.md");
    let settings = manual.split("```toml").nth(1).unwrap().split("```").next().unwrap();
    let project = Project::with(&[
        ("sinew.toml", settings),
        ("hub.bicep", hub()),
        ("team.bicep", &format!("param tier string\nparam owner string\n{}", team())),
        ("team.parameters.json", r#"{"owner": {"value": "orders"}}"#),
        ("other.bicep", STORAGE),
        ("legacy/old.bicep", "broken"),
    ]);
    let report = project.sinew("check --format json").exits(1).json();
    assert_eq!(findings(&report), ["child-deleted error hub.bicep:6"]);
    assert!(
        report["findings"][0]["resource"].as_str().unwrap().contains("/resourceGroups/network/")
    );
    project.sinew("check").says("3 deployments");
    project.sinew("check --stack production").exits(1).says("2 deployments");
    project.sinew("check --stack staging").exits(2).says("production");
    project.sinew("check hub.bicep").exits(0);
}

#[test]
fn rule_levels_and_denied_warnings_set_the_exit_status() {
    let project = Project::with(&[
        ("main.bicep", LOSES_A_SUBNET),
        ("sinew.toml", "rules.child-deleted = 'warning'"),
    ]);
    project.sinew("check").exits(0).says("warning[child-deleted]");
    project.sinew("check --deny warnings").exits(1);
    project.write("sinew.toml", "rules.child-deleted = 'off'");
    project.sinew("check --deny warnings").exits(0).says("No problems found");
    project.write("sinew.toml", "\nrules.child-delted = 'off'");
    project.sinew("check").exits(2).says("sinew.toml:2:7").says("no rule 'child-delted'");
    project.sinew("build main.bicep").exits(0);
}

#[test]
fn a_directive_silences_its_rule_at_the_place_or_at_a_call() {
    let disabled = |rule| {
        LOSES_A_SUBNET.replace("    subnets", &format!("#disable-next-line {rule}\n    subnets"))
    };
    let status = |caller: &str, module: &str| {
        Project::with(&[("main.bicep", caller), ("modules/network.bicep", module)])
            .sinew("check")
            .status
    };
    assert_eq!(status(CALLER, &disabled("child-deleted")), 0);
    assert_eq!(status(CALLER, &disabled("unstable-name")), 1);
    assert_eq!(status(&format!("#disable-next-line child-deleted\n{CALLER}"), LOSES_A_SUBNET), 0);
}

#[test]
fn a_baseline_hides_old_findings_wherever_they_move() {
    let project = Project::with(&[("main.bicep", LOSES_A_SUBNET)]);
    project.sinew("check --baseline known.json").exits(2).says("--update-baseline");
    project.sinew("check --baseline known.json --update-baseline").exits(0).says("wrote 1 finding");

    project.write("sinew.toml", "baseline = 'known.json'");
    project.write("main.bicep", format!("{STORAGE}\n{LOSES_A_SUBNET}"));
    project.sinew("check").exits(0).says("apart from 1 in the baseline");
    project.write("main.bicep", LOSES_A_SUBNET.replace("'data'", "'other'"));
    project.sinew("check").exits(1);

    project.write("known.json", r#"{"version": 2, "entries": {}}"#);
    project.sinew("check").exits(2).says("has version 2");
}

#[test]
fn a_compile_error_in_a_module_is_one_finding_with_its_call_chain() {
    let project = Project::with(&[
        ("main.bicepparam", "using 'main.bicep'\n"),
        ("main.bicep", CALLER),
        ("modules/network.bicep", "import * as shared from '../shared.bicep'\n"),
        ("shared.bicep", "var broken = absent\n"),
    ]);
    let run = project.sinew("check").exits(1).says("Found 1 error.").says("--> shared.bicep:1:14");
    run.says("reached through main.bicepparam:1:7 > main.bicep:1:16 > modules/network.bicep:1:25");
}
