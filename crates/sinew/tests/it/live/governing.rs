//! Policies that are in force on the server.

use serde_json::{Value, json};
use sinew_probe::{GROUP, SUBSCRIPTION, network};

use super::Live;
use crate::policy::{CONTRIBUTOR, DEFINITIONS, GUARD, adds_a_rule, definition, needs_a_guard};
use crate::project::findings;

const ASSIGNMENT: &str = "/providers/Microsoft.Authorization/policyAssignments/ours";
const CORP: &str = "/providers/Microsoft.Management/managementGroups/corp";

fn assign(live: &Live, scope: &str, definition: Value, parameters: Value) {
    let id = format!("{scope}{DEFINITIONS}/rule");
    live.azure.put(&id, json!({ "properties": definition })).is(201);
    let properties = json!({ "policyDefinitionId": id, "parameters": parameters });
    let body = json!({ "location": "westeurope", "identity": { "type": "SystemAssigned" }, "properties": properties });
    live.azure.put(&format!("{scope}{ASSIGNMENT}"), body).is(201);
}

#[test]
fn an_inherited_assignment_is_pulled_planned_under_and_enforced() {
    let live = Live::with(&[]);
    live.azure.put(CORP, json!({})).is(200);
    live.azure.put(&format!("{CORP}{SUBSCRIPTION}"), json!({})).is(200);
    assign(&live, CORP, needs_a_guard(), json!({ "apiKey": { "value": "hunter2" } }));

    live.sinew("pull -g rg -o state.json").exits(0).says("1 policy assignment");
    let state = live.project.read("state.json");
    assert!(state.contains("\"version\": 1") && !state.contains("hunter2"), "{state}");
    let check = || live.project.sinew("check hub.bicep --state state.json --format json").json();
    assert_eq!(findings(&check()), ["policy-denied error hub.bicep:7"]);

    live.plan("hub.bicep --no-safe").exits(1).says("'ours' denies").says("hub.bicep:7");
    live.deploy("hub.bicep --no-safe").exits(1).says("nothing was deployed");
    live.deploy("hub.bicep --no-safe --force").exits(1).says("RequestDisallowedByPolicy");
    live.azure.get(&network("virtualNetworks/hub")).is(404);

    let waiver = json!({ "properties": { "policyAssignmentId": format!("{CORP}{ASSIGNMENT}") } });
    live.azure
        .put(&format!("{GROUP}/providers/Microsoft.Authorization/policyExemptions/waiver"), waiver)
        .is(201);
    live.deploy("hub.bicep --no-safe").exits(0);
    live.sinew("pull -g rg -o state.json").exits(0);
    assert_eq!(findings(&check()), [""; 0]);
}

#[test]
fn what_a_policy_modifies_is_no_change_in_the_next_plan() {
    let live = Live::with(&[]);
    let details = json!({ "roleDefinitionIds": [CONTRIBUTOR], "operations": [{ "operation": "add", "field": "tags.owner", "value": "sales" }] });
    let tagging = definition(
        json!({ "field": "type", "like": "*/virtualNetworks" }),
        json!({ "effect": "modify", "details": details }),
    );
    assign(&live, SUBSCRIPTION, tagging, json!({}));
    live.deploy("hub.bicep").exits(0);
    assert_eq!(
        live.azure.get(&network("virtualNetworks/hub")).is(200)["tags"],
        json!({ "owner": "sales" })
    );
    live.plan("hub.bicep").exits(0);
}

#[test]
fn what_a_policy_deploys_is_guarded_like_anything_else() {
    let live = Live::with(&[("guard.bicep", GUARD)]);
    assign(&live, SUBSCRIPTION, adds_a_rule(), json!({}));
    live.deploy("guard.bicep").exits(0).says("policy-drift");
    assert_eq!(live.names("networkSecurityGroups/guard/securityRules"), ["telnet"]);
    live.deploy("guard.bicep").exits(1).says("deletes security rule 'telnet'");
}

#[test]
fn a_direct_request_meets_the_policies_too() {
    let live = Live::with(&[]);
    let (table, body) =
        (network("routeTables/t"), json!({ "location": "westeurope", "tags": { "keep": "yes" } }));
    live.azure.put(&table, body).is(201);
    let mut guard = definition(
        json!({ "field": "tags.keep", "exists": true }),
        json!({ "effect": "denyAction" }),
    );
    guard["mode"] = json!("Indexed");
    assign(&live, SUBSCRIPTION, guard, json!({}));
    for id in [&table, GROUP] {
        assert_eq!(live.azure.delete(id).is(403)["error"]["code"], "RequestDisallowedByPolicy");
    }
    live.azure.delete(&format!("{SUBSCRIPTION}{ASSIGNMENT}")).is(200);
    live.azure.delete(&table).is(200);
}

#[test]
fn a_safe_form_that_is_denied_gives_way_to_the_source() {
    let child = "resource extra 'Microsoft.Network/virtualNetworks/subnets@2023-11-01' = { parent: vnet, name: 'extra', properties: { addressPrefix: '10.0.2.0/24' } }\n";
    let live = Live::with(&[("both.bicep", &format!("{}{child}", super::HUB))]);
    let inline = json!({ "count": { "field": "Microsoft.Network/virtualNetworks/subnets[*]" }, "greater": 1 });
    let alone = json!({ "field": "name", "equals": "app" });
    assign(
        &live,
        SUBSCRIPTION,
        definition(json!({ "anyOf": [inline, alone] }), json!({ "effect": "deny" })),
        json!({}),
    );
    live.deploy("both.bicep").exits(0).says("a policy denies the safe form");
    assert_eq!(live.names("virtualNetworks/hub/subnets"), ["app", "extra"]);
}

#[test]
fn policies_that_cannot_be_read_are_said_to_be_missing() {
    let mut live = Live::with(&[]);
    live.faults.forbidden = vec!["Microsoft.Authorization/policyAssignments/read".to_owned()];
    live.plan("hub.bicep").exits(2).says("not read").says("policyAssignments");
}
