use serde_json::{Value, json};
use sinew_cloud::Registrations;
use sinew_probe::{
    GROUP, SUBSCRIPTION, declared, deployment, each, network, nic, request, subnet, template, vnet,
    with,
};
use sinew_server::Options;

use crate::start;

/// Its second run drops a subnet that is in use.
fn child_only_subnet() -> Value {
    template(json!([
        declared("virtualNetworks", "hub", &[], vnet(&[])),
        declared("virtualNetworks/subnets", "hub/app", &["hub"], subnet(1)),
        declared("networkInterfaces", "n", &["app"], nic("app")),
    ]))
}

fn module(name: &str, template: Value) -> Value {
    let properties = json!({ "mode": "Incremental", "expressionEvaluationOptions": { "scope": "inner" }, "template": template });
    declared("Microsoft.Resources/deployments", name, &[], json!({ "properties": properties }))
}

fn table(name: &str) -> Value {
    declared("routeTables", name, &[], json!({ "location": "eastus" }))
}

#[test]
fn the_second_run_fails_through_its_operation() {
    let (_server, client) = start(Options::default());
    let (id, body) = (deployment(GROUP, "d"), request(child_only_subnet()));
    let validated = client.post(&format!("{id}/validate"), body.clone()).is(200);
    assert_eq!(validated["properties"]["validatedResources"].as_array().unwrap().len(), 3);
    assert!(client.names(&format!("{GROUP}/resources")).is_empty());
    client.get(&id).fails(404, "DeploymentNotFound");

    let first = client.put(&id, body.clone());
    let second = client.deploy(body);
    assert_eq!(
        client.get(first.header("azure-asyncoperation")).is(200),
        json!({ "status": "Succeeded" })
    );
    assert_eq!(first.is(201)["properties"]["provisioningState"], "Accepted");
    assert_eq!(second["error"]["code"], "DeploymentFailed");
    assert_eq!(each(&second["error"]["details"], "/code"), ["InUseSubnetCannotBeDeleted"]);
    assert_eq!(client.get(&id).is(200)["properties"]["error"], second["error"]);

    let operations = &client.get(&format!("{GROUP}/deployments/d/operations")).is(200)["value"];
    assert_eq!(each(operations, "/properties/targetResource/resourceName"), ["hub"]);
    assert_eq!(each(operations, "/properties/statusCode"), ["BadRequest"]);
    assert_eq!(
        client.post(&format!("{id}/exportTemplate"), json!({})).is(200)["template"],
        child_only_subnet()
    );
    client.post(&format!("{id}/cancel"), json!({})).fails(409, "DeploymentCannotBeCancelled");
    client.delete(&id).is(204);
    assert!(client.names(&deployment(GROUP, "")).is_empty());
    client.get(&network("networkInterfaces/n")).is(200);
}

#[test]
fn a_module_has_its_own_history_and_its_failure_is_nested() {
    let (_server, client) = start(Options::default());
    let inner =
        with(child_only_subnet(), json!({ "outputs": { "n": { "type": "int", "value": 7 } } }));
    let output = json!({ "n": { "type": "int", "value": "[reference('net').outputs.n.value]" } });
    let body = request(with(
        template(json!([module("net", inner.clone())])),
        json!({ "outputs": output }),
    ));
    assert_eq!(client.deploy(body.clone())["status"], "Succeeded");
    for name in ["d", "net"] {
        let properties = &client.get(&deployment(GROUP, name)).is(200)["properties"];
        assert_eq!(properties["outputs"], json!({ "n": { "type": "Int", "value": 7 } }));
        assert_eq!(properties["outputResources"].as_array().unwrap().len(), 3);
    }
    assert_eq!(
        client.post(&deployment(GROUP, "net/exportTemplate"), json!({})).is(200)["template"],
        inner
    );

    let failure = &client.deploy(body)["error"]["details"][0];
    assert_eq!(failure["code"], "ResourceDeploymentFailure");
    assert_eq!(failure["details"][0]["target"], deployment(GROUP, "net"));
    assert_eq!(failure["details"][0]["details"][0]["code"], "InUseSubnetCannotBeDeleted");
    assert_eq!(
        each(&client.get(&deployment(GROUP, "")).is(200)["value"], "/properties/provisioningState"),
        ["Failed"; 2]
    );

    let namesake = client.deploy(request(template(json!([module("d", template(json!([])))]))));
    assert_eq!(namesake["error"]["details"][0]["code"], "DeploymentActive");
}

#[test]
fn the_path_decides_the_scope() {
    let (_server, client) = start(Options::default());
    let policy = declared("Microsoft.Authorization/policyDefinitions", "p", &[], json!({}));
    let body = request(template(json!([policy])));
    for scope in [SUBSCRIPTION, "/providers/Microsoft.Management/managementGroups/mg", ""] {
        let (id, written) = (
            deployment(scope, "d"),
            format!("{scope}/providers/Microsoft.Authorization/policyDefinitions/p"),
        );
        let at = |location: &str| with(body.clone(), json!({ "location": location }));
        client.get(&written).is(404);
        client.put(&id, body.clone()).fails(400, "InvalidDeployment");
        client.put(&id, at("eastus")).is(201);
        client.put(&id, at("westus")).fails(409, "InvalidDeploymentLocation");
        client.get(&written).is(200);
        assert_eq!(client.names(&deployment(scope, "")), ["d"]);
    }
    client.put(&deployment(&format!("{GROUP}-2"), "d"), body).fails(404, "ResourceGroupNotFound");
}

#[test]
fn what_azure_would_not_start_changes_nothing() {
    let (_server, client) = start(Options::default());
    let refused = |body: Value, code| {
        client.post(&deployment(GROUP, "d/validate"), body.clone()).fails(400, code);
        client.put(&deployment(GROUP, "d"), body).fails(400, code)
    };
    let beside_a_table = |other| request(template(json!([table("t"), other])));
    let needy =
        with(template(json!([table("t")])), json!({ "parameters": { "size": { "type": "int" } } }));
    assert!(refused(request(needy), "InvalidTemplate").contains("size"));
    refused(beside_a_table(table("t")), "InvalidTemplate");
    refused(beside_a_table(with(table("u"), json!({ "tags": "[div(1, 0)]" }))), "InvalidTemplate");

    let link = json!({ "properties": { "mode": "Incremental", "templateLink": { "uri": "https://localhost/t.json" } } });
    assert!(refused(link.clone(), "InvalidDeployment").contains("templateLink"));
    let linking = declared("Microsoft.Resources/deployments", "far", &[], link);
    assert!(refused(beside_a_table(linking), "InvalidDeployment").contains("templateLink"));
    assert!(client.names(&format!("{GROUP}/resources")).is_empty());
    assert!(client.names(&deployment(GROUP, "")).is_empty());
}

#[test]
fn what_if_predicts_and_complete_mode_deletes() {
    let (_server, client) = start(Options::default());
    let hub = |subnets| declared("virtualNetworks", "hub", &[], vnet(subnets));
    client.deploy(request(template(json!([
        table("kept"),
        table("old"),
        hub(&[("a", 1), ("b", 2)])
    ]))));
    let mut body = request(template(json!([table("kept"), table("new"), hub(&[("b", 2)])])));
    let what_if = |body: &Value| client.post(&deployment(GROUP, "d/whatIf"), body.clone()).is(200);
    let changes = what_if(&body)["properties"]["changes"].clone();
    assert_eq!(each(&changes, "/changeType"), ["NoChange", "Create", "Ignore", "Modify"]);
    assert_eq!(changes[3]["delta"][0]["path"], "properties.subnets");
    assert_eq!(each(&changes[3]["delta"][0]["children"], "/before/name"), ["a"]);

    body["properties"]["mode"] = "Complete".into();
    assert_eq!(what_if(&body)["properties"]["changes"][2]["changeType"], "Delete");
    assert_eq!(client.names(&network("routeTables")), ["kept", "old"]);
    assert_eq!(client.deploy(body)["status"], "Succeeded");
    assert_eq!(client.names(&network("routeTables")), ["kept", "new"]);
    assert_eq!(
        what_if(&request(template(json!([table("t"), table("t")]))))["error"]["code"],
        "InvalidTemplate"
    );
}

#[test]
fn outputs_withhold_secrets_and_mark_what_is_unknown() {
    let (_server, client) = start(Options::default());
    let store = declared(
        "Microsoft.Storage/storageAccounts",
        "store",
        &[],
        json!({ "location": "eastus" }),
    );
    let outputs = json!({
        "secure": { "type": "securestring", "value": "literal" },
        "key": { "type": "string", "value": "[listKeys('store', '2023-05-01').keys[0].value]" },
        "blob": { "type": "string", "value": "[reference('store').primaryEndpoints.blob]" },
        "web": { "type": "string", "value": "[reference('store').primaryEndpoints.web]" },
        "count": { "type": "int", "value": "[length(reference('store').keyCreationTime.key1)]" },
        "region": { "type": "string", "value": "[resourceGroup().location]" },
    });
    client.deploy(request(with(template(json!([store])), json!({ "outputs": outputs }))));
    let expected = json!({
        "secure": { "type": "SecureString" },
        "key": { "type": "String" },
        "blob": { "type": "String", "value": "https://store.blob.core.windows.net/" },
        "web": { "type": "String", "value": "<store.properties.primaryendpoints.web>" },
        "count": { "type": "Int", "value": null },
        "region": { "type": "String", "value": "westeurope" },
    });
    assert_eq!(client.get(&deployment(GROUP, "d")).is(200)["properties"]["outputs"], expected);
}

#[test]
fn what_only_azure_would_know_does_not_stop_a_deployment() {
    let (_server, client) = start(Options::default());
    let inner = with(
        template(json!([table("[parameters('name')]")])),
        json!({ "parameters": { "name": { "type": "string" } } }),
    );
    let mut named = module("named", inner);
    named["properties"]["parameters"] =
        json!({ "name": { "value": "[reference('t').generated]" } });
    assert_eq!(client.deploy(request(template(json!([table("t"), named]))))["status"], "Succeeded");
    assert_eq!(client.names(&network("routeTables")), ["t", "<t.properties.generated>"]);
    let diagnostics = &client.get(&deployment(GROUP, "d")).is(200)["properties"]["diagnostics"];
    assert!(each(diagnostics, "/message")[0].contains("placeholder"));
}

#[test]
fn a_template_registers_its_providers_only_if_it_may() {
    for (may_register, codes) in [(true, vec![]), (false, vec!["MissingSubscriptionRegistration"])]
    {
        let registrations = Registrations::only([""; 0], may_register);
        let (_server, client) = start(Options { registrations, ..Options::default() });
        let body = request(template(json!([table("t")])));
        let state = || {
            client.get(&format!("{SUBSCRIPTION}/providers/Microsoft.Network")).is(200)["registrationState"].clone()
        };
        client.post(&deployment(GROUP, "d/validate"), body.clone()).is(200);
        assert_eq!(state(), "NotRegistered");
        let status = client.deploy(body);
        assert_eq!(each(status.pointer("/error/details").unwrap_or(&json!([])), "/code"), codes);
        assert_eq!(state() == "Registered", may_register);
    }
}

#[test]
fn strict_races_fail_unordered_writes_alone() {
    let subnets = |after: &[&str]| {
        request(template(json!([
            declared("virtualNetworks", "hub", &[], vnet(&[])),
            declared("virtualNetworks/subnets", "hub/a", &["hub"], subnet(1)),
            declared("virtualNetworks/subnets", "hub/b", after, subnet(2)),
        ])))
    };
    let (_server, lenient) = start(Options::default());
    assert_eq!(lenient.deploy(subnets(&["hub"]))["status"], "Succeeded");
    let (_server, strict) = start(Options { strict_races: true, ..Options::default() });
    assert_eq!(
        each(&strict.deploy(subnets(&["hub"]))["error"]["details"], "/code"),
        ["AnotherOperationInProgress"]
    );
    assert_eq!(strict.names(&network("virtualNetworks/hub/subnets")), ["a"]);
    assert_eq!(strict.deploy(subnets(&["a"]))["status"], "Succeeded");
}
