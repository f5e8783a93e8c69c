use serde_json::json;

use crate::project::{LOSES_A_SUBNET, Project, Run};

#[test]
fn json_has_the_promised_members() {
    let report = Project::with(&[("main.bicep", LOSES_A_SUBNET)])
        .sinew("check --format json")
        .exits(1)
        .json();
    let subnet = "/subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/rg\
                  /providers/Microsoft.Network/virtualNetworks/hub/subnets/data";
    let promised = json!({
        "rule": "child-deleted", "severity": "error", "azureCode": "InUseSubnetCannotBeDeleted",
        "resource": subnet, "run": 2, "file": "main.bicep", "line": 6, "column": 5,
    });
    for (member, value) in promised.as_object().unwrap() {
        assert_eq!(&report["findings"][0][member], value, "{member}");
    }
    assert!(report["findings"][0]["evidence"]["source"].is_string());
    assert_eq!((&report["version"], &report["unchecked"]), (&json!(1), &json!([])));
    assert!(report["resources"].as_array().unwrap().contains(&json!(subnet)));
}

#[test]
fn sarif_has_related_places_and_fingerprints_that_survive_moved_lines() {
    let result = |source: &str| {
        let log = Project::with(&[("é b/main.bicep", source)])
            .sinew("check --format sarif")
            .exits(1)
            .json();
        log["runs"][0]["results"][0].clone()
    };
    let (before, moved) = (result(LOSES_A_SUBNET), result(&format!("\n\n{LOSES_A_SUBNET}")));
    let place = &moved["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "%C3%A9%20b/main.bicep");
    assert_eq!(place["region"]["startLine"], 8);
    let related = moved["relatedLocations"].as_array().unwrap();
    assert!(related.iter().any(|place| place["physicalLocation"]["region"]["startLine"] == 11));
    assert_eq!(before["partialFingerprints"], moved["partialFingerprints"]);
    let renamed = result(&LOSES_A_SUBNET.replace("'data'", "'other'"));
    assert_ne!(before["partialFingerprints"], renamed["partialFingerprints"]);
}

#[test]
#[ignore = "needs check-jsonschema and SARIF's schema; .ci/run runs it"]
fn sarif_is_valid_against_its_schema() {
    let caller = "module a 'é b/a.bicep' = { name: 'a' }\nmodule b 'br:localhost/absent:v1' = { name: 'b' }\n";
    let project = Project::with(&[
        ("main.bicep", caller),
        ("é b/a.bicep", LOSES_A_SUBNET),
        ("broken.bicep", "param"),
    ]);
    let lint = "lint --no-restore --pattern **/*.bicep --diagnostics-format sarif";
    project
        .write("check.sarif", project.sinew("check --no-restore --format sarif").exits(1).stdout);
    project.write("lint.sarif", project.sinew(lint).exits(1).stdout);
    project.write(
        "build.sarif",
        project.sinew("build broken.bicep --diagnostics-format sarif").exits(1).stderr,
    );
    let mut validator = project.command(
        "check-jsonschema",
        "--regex-variant nonunicode --force-filetype json check.sarif lint.sarif build.sarif",
    );
    validator.arg("--schemafile").arg(std::env::var_os("SINEW_SARIF_SCHEMA").unwrap());
    Run::of(&mut validator).exits(0).says("ok");
}

#[test]
fn a_name_cannot_start_a_workflow_command() {
    let source = "module m 'x%0A\\n::error ::y' = { name: 'm' }\n";
    let run = Project::with(&[("a,b.bicep", source)]).sinew("check --format github").exits(1);
    let commands: Vec<_> = run.stdout.lines().filter(|line| line.starts_with("::")).collect();
    assert_eq!(commands.len(), 1, "{commands:?}");
    assert!(
        commands[0]
            .starts_with("::error title=sinew invalid-template,file=a%2Cb.bicep,line=1,col=10,")
    );
    run.says("x%250A␤");
}

#[test]
fn text_gives_like_findings_at_one_place_one_excerpt() {
    let source = "resource nsg 'Microsoft.Network/networkSecurityGroups@2024-05-01' = {
  name: 'nsg'
  resource rules 'securityRules' = [for i in range(0, 5): { name: 'r${i}' }]
}";
    let project = Project::with(&[("main.bicep", source)]);
    project.sinew("check").says("and 1 more at this place").says("1 warning").never_says("'r4'");
}
