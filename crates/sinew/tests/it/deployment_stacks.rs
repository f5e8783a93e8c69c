//! `check` through a deployment stack.

use crate::policy::{BARE_SUBNET, GUARD};
use crate::project::{Project, findings};

const DELETING: &str = "--deployment-stack shop --action-on-unmanage deleteResources";

/// A network of another template, which uses the security group.
pub(crate) fn user() -> String {
    let guard = "networkSecurityGroup: { id: resourceId('Microsoft.Network/networkSecurityGroups', 'guard') }";
    BARE_SUBNET.replace("'10.0.1.0/24'", &format!("'10.0.1.0/24', {guard}"))
}

pub(crate) fn table() -> String {
    GUARD
        .replace("networkSecurityGroups", "routeTables")
        .replace("guard", "table")
        .replace("securityRules", "routes")
}

fn versions() -> Project {
    Project::with(&[
        ("v1.bicep", &(table() + GUARD)),
        ("v2.bicep", &table()),
        ("user.bicep", &user()),
    ])
}

fn found(project: &Project, arguments: &str) -> Vec<String> {
    let findings = findings(&project.sinew(&format!("check --format json {arguments}")).json());
    findings.iter().map(|it| it.rsplit_once(' ').unwrap().0.to_owned()).collect()
}

#[test]
fn what_leaves_the_template_is_detached_or_deleted() {
    let project = versions();
    assert_eq!(found(&project, "--after v1.bicep v2.bicep"), [""; 0]);
    assert_eq!(
        found(&project, "--after v1.bicep v2.bicep --deployment-stack shop"),
        ["resource-detached note"]
    );
    assert_eq!(
        found(&project, &format!("--after v1.bicep v2.bicep {DELETING}")),
        ["child-deleted warning"]
    );
    assert_eq!(found(&project, &format!("--after v2.bicep v1.bicep {DELETING}")), [""; 0]);
}

#[test]
fn a_pull_request_shows_what_its_stack_deletes() {
    let project = Project::with(&[("main.bicep", &(table() + GUARD))]);
    project.commit();
    project.write("main.bicep", table());
    let report =
        project.sinew(&format!("check --since HEAD --format json {DELETING}")).exits(0).json();
    assert_eq!(report["changes"][0]["action"], "delete");
    assert!(report["findings"][0]["message"].as_str().unwrap().contains("deletes NSG 'guard'"));
}

#[test]
fn what_is_in_use_or_protected_is_refused() {
    let project = versions();
    let configure = |settings: &str, others: &str| {
        let own = format!(
            "[[stack.deployment]]\npath = 'main.bicep'\ndeployment-stack = {{ name = 'shop', {settings} }}"
        );
        project.write(
            "sinew.toml",
            format!("[[stack]]\nname = 'all'\n{own}\n[[stack.deployment]]\npath = '{others}'\n"),
        );
    };
    project.write("main.bicep", table() + GUARD);
    configure("deny-settings-mode = 'denyWriteAndDelete'", "v2.bicep");
    project
        .sinew("check --stack all")
        .exits(1)
        .says("DenyAssignmentAuthorizationFailed")
        .says("v2.bicep")
        .never_says("main.bicep:");
    configure("deny-settings-mode = 'denyDelete'", "v2.bicep");
    project.sinew("check --stack all").exits(0);

    configure("action-on-unmanage = 'deleteAll'", "user.bicep");
    project.commit();
    project.write("main.bicep", table());
    project
        .sinew("check --stack all --since HEAD")
        .exits(1)
        .says("InUseNetworkSecurityGroupCannotBeDeleted");
}

#[test]
fn deleting_a_group_loses_what_the_stack_never_managed() {
    let group = |name: &str| {
        format!(
            "targetScope = 'subscription'\nresource group 'Microsoft.Resources/resourceGroups@2024-03-01' = {{ name: '{name}', location: 'eastus' }}\n"
        )
    };
    let project = Project::with(&[("main.bicep", &group("rg")), ("team.bicep", GUARD)]);
    let own = "path = 'main.bicep'\ndeployment-stack = { name = 'shop', action-on-unmanage = 'deleteAll' }";
    project.write("sinew.toml", format!("[[stack]]\nname = 'all'\n[[stack.deployment]]\n{own}\n[[stack.deployment]]\npath = 'team.bicep'\n"));
    project.commit();
    project.write("main.bicep", group("other"));
    project.sinew("check --stack all --since HEAD").exits(1).says("deletes NSG 'guard'");
}

#[test]
fn flags_that_cannot_be_meant_are_refused() {
    let project = versions();
    for (flags, words) in [
        ("--action-on-unmanage deleteAll", "--deployment-stack"),
        (
            "--deployment-stack a --action-on-unmanage delete",
            "detachAll, deleteResources and deleteAll",
        ),
        ("--deployment-stack a --mode complete", "Complete mode"),
        ("--deployment-stack a --together v2.bicep", "only one template"),
        ("--deployment-stack a/b", "is not a name"),
    ] {
        project.sinew(&format!("check v1.bicep {flags}")).exits(2).says(words);
    }
}
