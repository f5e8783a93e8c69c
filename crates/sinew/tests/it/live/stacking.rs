//! `plan` and `deploy` through a deployment stack.

use serde_json::{Value, json};
use sinew_probe::{GROUP, SUBSCRIPTION, network};

use super::Live;
use crate::deployment_stacks::{table, user};
use crate::policy::GUARD;

const STACK: &str = "--deployment-stack shop";
const DELETING: &str = "--deployment-stack shop --action-on-unmanage deleteResources";

fn deployed(flags: &str) -> Live {
    let live = Live::with(&[
        ("v1.bicep", &(table() + GUARD)),
        ("v2.bicep", &table()),
        ("user.bicep", &user()),
    ]);
    live.deploy(&format!("v1.bicep {STACK} {flags}")).exits(0).says("done    route table 'table'");
    live
}

fn address() -> String {
    format!("{GROUP}/providers/Microsoft.Resources/deploymentStacks/shop")
}

fn stack(live: &Live) -> Value {
    live.azure.get(&address()).is(200)["properties"].take()
}

fn has_guard(live: &Live) -> bool {
    live.azure.get(&network("networkSecurityGroups/guard")).status == 200
}

#[test]
fn a_resource_that_leaves_is_detached_unless_its_deletion_is_asked_for() {
    let live = deployed("");
    live.plan(&format!("v1.bicep {STACK}")).exits(0);
    live.plan(&format!("v1.bicep {STACK} --deny-settings-mode denyDelete"))
        .exits(2)
        .says(r#"mode = "none" -> "denyDelete""#);
    live.plan("v1.bicep --deployment-stack other")
        .exits(2)
        .says("+ Microsoft.Resources/deploymentStacks 'other'");
    live.plan(&format!("v2.bicep {DELETING}")).exits(2).says("1 to delete");
    live.deploy(&format!("v2.bicep {STACK}")).exits(0).says("1 to detach");
    assert!(has_guard(&live));
    assert_eq!(stack(&live)["resources"].as_array().unwrap().len(), 1);

    live.deploy(&format!("v1.bicep {STACK}")).exits(0);
    live.deploy(&format!("v2.bicep {DELETING}")).exits(0);
    assert!(!has_guard(&live));
    assert_eq!(
        stack(&live)["deletedResources"],
        json!([{ "id": network("networkSecurityGroups/guard") }])
    );
}

#[test]
fn a_resource_in_use_stops_the_plan_and_stays_managed() {
    let live = deployed("");
    live.deploy("user.bicep").exits(0);
    live.deploy(&format!("v2.bicep {DELETING}"))
        .exits(1)
        .says("InUseNetworkSecurityGroupCannotBeDeleted")
        .says("nothing was deployed");
    live.deploy(&format!("v2.bicep {DELETING} --force"))
        .exits(1)
        .says("InUseNetworkSecurityGroupCannotBeDeleted")
        .says("'shop' failed");
    let stack = stack(&live);
    assert_eq!(stack["error"]["code"], "DeploymentStackDeleteResourcesFailed");
    assert_eq!(stack["resources"].as_array().unwrap().len(), 2);
}

#[test]
fn deny_settings_bind_others_and_last_until_they_are_changed() {
    let live = deployed("--deny-settings-mode denyWriteAndDelete");
    live.deploy(&format!("v1.bicep {STACK}")).exits(0);
    live.plan("v2.bicep").exits(1).says("DenyAssignmentAuthorizationFailed");
    live.sinew("pull -g rg -o state.json").exits(0);
    live.project
        .sinew("check v2.bicep --state state.json")
        .exits(1)
        .says("deployment stack 'shop'");
    live.azure.delete(&network("routeTables/table")).is(403);

    live.deploy(&format!("v1.bicep {STACK} --deny-settings-mode none")).exits(0);
    live.azure.delete(&network("routeTables/table")).is(200);
}

#[test]
fn the_guard_against_loss_holds_in_a_stack() {
    let live = Live::with(&[]);
    live.deploy(&format!("hub.bicep {DELETING}")).exits(0);
    live.add("virtualNetworks/hub/subnets/other", json!({ "addressPrefix": "10.0.7.0/24" }));
    live.deploy(&format!("hub.bicep {DELETING}")).exits(1).says("deletes subnet 'other'");
    live.deploy(&format!("hub.bicep {DELETING} --keep-unlisted")).exits(0);
    assert_eq!(live.names("virtualNetworks/hub/subnets"), ["app", "other"]);
}

#[test]
fn a_group_is_not_deleted_with_what_others_put_there() {
    let group = "targetScope = 'subscription'\nparam name string\nresource group 'Microsoft.Resources/resourceGroups@2024-03-01' = { name: name, location: 'eastus' }\n";
    let live = Live::with(&[("group.bicep", group), ("guard.bicep", GUARD)]);
    let deploy = |flags: &str| {
        live.sinew(&format!(
            "deploy group.bicep -l eastus --yes {STACK} --action-on-unmanage deleteAll {flags}"
        ))
    };
    deploy("-p name=old").exits(0);
    live.sinew("deploy guard.bicep -g old --yes").exits(0);
    deploy("-p name=new --force").exits(1).says("deletes NSG 'guard'");
    deploy("-p name=new --prune").exits(0);
    live.azure.get(&format!("{SUBSCRIPTION}/resourceGroups/old")).is(404);
}
