use serde_json::json;
use sinew_cloud::Registrations;
use sinew_probe::{GROUP, SUBSCRIPTION, each, network, nic, subnet, vnet, with};
use sinew_server::Options;

use crate::start;

#[test]
fn a_resource_of_any_type_lives_and_dies() {
    let (_server, client) = start(Options::default());
    let id = format!("{GROUP}/providers/Contoso.Things/widgets/w");
    client.get(&id).fails(404, "ResourceNotFound");
    client.put(&format!("{id}/parts/p"), json!({})).fails(404, "ParentResourceNotFound");
    client.put(&id.replace("/rg/", "/other/"), json!({})).fails(404, "ResourceGroupNotFound");

    let body = json!({ "location": "East US", "tags": { "a": "1" }, "properties": { "x": 1, "y": { "z": 2 } } });
    assert_eq!(client.put(&id, body.clone()).is(201)["location"], "eastus");
    client.put(&id, body).is(200);
    client.put(&format!("{id}/parts/p"), json!({})).is(201);
    client.send("HEAD", &id.to_uppercase().replace('/', "//"), &[], "").is(204);

    let patch = json!({ "tags": { "b": "2" }, "properties": { "x": null, "y": { "w": 3 } } });
    let patched = client.send("PATCH", &id, &[], patch).is(200);
    assert_eq!(patched["tags"], json!({ "b": "2" }));
    assert_eq!(
        patched["properties"],
        json!({ "y": { "z": 2, "w": 3 }, "provisioningState": "Succeeded" })
    );
    assert_eq!(client.get(&id).is(200), patched);

    client.delete(&id).is(200);
    client.delete(&id).is(204);
    client.send("HEAD", &format!("{id}/parts/p"), &[], "").is(404);
    client.send("PATCH", &id, &[], "{}").fails(404, "ResourceNotFound");
}

#[test]
fn the_model_refuses_what_azure_refuses() {
    let (_server, client) = start(Options::default());
    let (hub, app) = (network("virtualNetworks/hub"), network("virtualNetworks/hub/subnets/app"));
    client.put(&hub, vnet(&[("app", 1)])).is(201);
    client
        .put(&network("networkInterfaces/n"), nic("other"))
        .fails(400, "InvalidResourceReference");
    client.put(&network("networkInterfaces/n"), nic("app")).is(201);
    client.put(&hub, vnet(&[])).fails(400, "InUseSubnetCannotBeDeleted");
    client.delete(&app).fails(400, "InUseSubnetCannotBeDeleted");
    client
        .send("PATCH", &hub, &[], json!({ "properties": { "enableDdosProtection": true } }))
        .is(200);

    // What a client reads and writes back does not outlive its cause.
    let used = client.get(&app).is(200);
    assert_eq!(used["properties"]["ipConfigurations"].as_array().unwrap().len(), 1);
    client.put(&app, used).is(200);
    client.delete(&network("networkInterfaces/n")).is(200);
    assert!(client.get(&app).is(200)["properties"]["ipConfigurations"].is_null());

    let lock = format!("{hub}/providers/Microsoft.Authorization/locks/keep");
    client.put(&lock, json!({ "properties": { "level": "ReadOnly" } })).is(201);
    client.send("PATCH", &hub, &[], json!({ "tags": { "a": "1" } })).fails(409, "ScopeLocked");
    assert!(client.get(&hub).is(200)["tags"].is_null());
    client.delete(GROUP).fails(409, "ScopeLocked");
    client.delete(&lock).is(200);
    client.delete(GROUP).is(200);
    client.get(&hub).fails(404, "ResourceGroupNotFound");
}

#[test]
fn children_share_an_etag_that_guards_writes() {
    let (_server, client) = start(Options::default());
    let (hub, app) = (network("virtualNetworks/hub"), network("virtualNetworks/hub/subnets/app"));
    let guarded = |header, etag: &str| client.send("PUT", &hub, &[(header, etag)], vnet(&[]));
    guarded("if-match", "*").fails(412, "PreconditionFailed");
    let first = guarded("if-none-match", "*").header("etag").to_owned();
    guarded("if-none-match", "*").fails(412, "PreconditionFailed");

    let second = client.put(&app, subnet(1)).header("etag").to_owned();
    let view = client.get(&hub).is(200);
    assert_eq!([&view["etag"], &view["properties"]["subnets"][0]["etag"]], [&json!(second); 2]);
    guarded("if-match", &first).fails(412, "PreconditionFailed");
    client.send("DELETE", &app, &[("if-match", &first)], "").fails(412, "PreconditionFailed");
    guarded("if-match", &second).is(200);
}

#[test]
fn lists_hold_what_their_paths_name() {
    let (_server, client) = start(Options::default());
    let other = format!("{SUBSCRIPTION}/resourcegroups/rg-2");
    assert_eq!(
        client.put(&other, json!({ "location": "eastus" })).is(201)["id"],
        format!("{GROUP}-2")
    );
    client.put(&network("virtualNetworks/hub"), vnet(&[("b", 1), ("a", 2)])).is(201);
    client
        .put(&network("virtualNetworks/hub-2"), with(vnet(&[]), json!({ "tags": { "team": "x" } })))
        .is(201);
    client.put(&network("networkInterfaces/n"), nic("a")).is(201);
    client
        .put(&format!("{other}/providers/Microsoft.Network/virtualNetworks/far"), vnet(&[]))
        .is(201);
    let lock = network("virtualNetworks/hub/providers/Microsoft.Authorization/locks/keep");
    client.put(&lock, json!({ "properties": { "level": "CanNotDelete" } })).is(201);
    client.put("/subscriptions/second/resourceGroups/g", json!({ "location": "eastus" })).is(201);

    let filtered = |filter: &str| {
        format!("{SUBSCRIPTION}/resources?api-version=1&$filter={}", filter.replace(' ', "%20"))
    };
    for (path, names) in [
        (format!("{SUBSCRIPTION}/resourcegroups"), "rg rg-2"),
        (network("virtualNetworks"), "hub hub-2"),
        (network("virtualNetworks/hub/subnets"), "a b"),
        (format!("{SUBSCRIPTION}/providers/Microsoft.Network/virtualNetworks"), "hub hub-2 far"),
        (format!("{GROUP}/providers/Microsoft.Authorization/locks"), "keep"),
        (format!("{GROUP}/resources"), "n hub hub-2"),
        (filtered("resourceGroup eq 'RG-2'"), "far"),
        (filtered("tagName eq 'team' and tagValue eq 'x'"), "hub-2"),
    ] {
        assert_eq!(client.names(&path).join(" "), names, "{path}");
    }
    client.get(&filtered("name ne 'x'")).fails(400, "BadRequest");
    client.get(&network("virtualNetworks/none/subnets")).fails(404, "ResourceNotFound");
    let subscriptions = each(&client.get("/subscriptions").is(200)["value"], "/id");
    assert_eq!(subscriptions, [SUBSCRIPTION, "/subscriptions/second"]);
}

#[test]
fn providers_are_registered_and_unregistered() {
    let registrations = Registrations::only(["Microsoft.Storage"], true);
    let (_server, client) = start(Options { registrations, ..Options::default() });
    let (provider, table) =
        (format!("{SUBSCRIPTION}/providers/microsoft.network"), network("routeTables/t"));
    let state = || client.get(&provider).is(200)["registrationState"].clone();
    assert_eq!(state(), "NotRegistered");
    let refusal = client.put(&table, json!({})).is(409);
    assert_eq!(refusal["error"]["details"][0]["target"], "Microsoft.Network");

    assert_eq!(
        client.post(&format!("{provider}/register"), json!({})).is(200)["namespace"],
        "Microsoft.Network"
    );
    client.put(&table, json!({})).is(201);
    client.post(&format!("{provider}/unregister"), json!({})).fails(409, "Conflict");
    client.delete(&table).is(200);
    client.post(&format!("{provider}/unregister"), json!({})).is(200);
    assert_eq!(state(), "Unregistered");
    client.put(&table, json!({})).fails(409, "MissingSubscriptionRegistration");
}

#[test]
fn list_actions_answer_and_others_are_refused() {
    let (_server, client) = start(Options::default());
    let store = format!("{GROUP}/providers/Microsoft.Storage/storageAccounts/store");
    client.post(&format!("{store}/listKeys"), json!({})).fails(404, "ResourceNotFound");
    let check = format!("{SUBSCRIPTION}/providers/Microsoft.Storage/checkNameAvailability");
    let question = json!({ "name": "store", "type": "Microsoft.Storage/storageAccounts" });
    assert_eq!(client.post(&check, question.clone()).is(200)["nameAvailable"], true);
    client.put(&store, json!({ "location": "eastus" })).is(200);
    assert_eq!(client.post(&check, question).is(200)["nameAvailable"], false);
    let keys = client.post(&format!("{store}/listKeys"), json!({})).is(200);
    assert_eq!(each(&keys["keys"], "/keyName"), ["key1", "key2"]);
    client.post(&format!("{store}/failover"), json!({})).fails(400, "BadRequest");
    assert_eq!(client.get(&format!("{store}/blobServices/default")).is(200)["name"], "default");

    let site = format!("{GROUP}/providers/Microsoft.Web/sites/app");
    let settings = json!({ "siteConfig": { "appSettings": [{ "name": "A", "value": "1" }] } });
    let written = client.put(&site, json!({ "properties": settings })).is(200);
    assert!(written["properties"]["siteConfig"]["appSettings"].is_null());
    let listed = client.post(&format!("{site}/config/appsettings/list"), json!({})).is(200);
    assert_eq!(listed["properties"], json!({ "A": "1" }));
}

#[test]
fn a_type_without_properties_is_written_without_a_body() {
    let (_server, client) = start(Options::default());
    let id = network("bareThings/t");
    client.send("PUT", &id, &[], String::new()).is(201);
    assert_eq!(client.get(&id).is(200)["name"], "t");
}

#[test]
fn a_patch_to_a_system_identity_drops_the_user_assigned_ones() {
    let (_server, client) = start(Options::default());
    let id = network("bareThings/t");
    let user = "/subscriptions/11111111-1111-1111-1111-111111111111/resourceGroups/other/providers/Microsoft.ManagedIdentity/userAssignedIdentities/a";
    let identity = json!({ "type": "UserAssigned", "userAssignedIdentities": { user: {} } });
    client.put(&id, json!({ "location": "westeurope", "identity": identity })).is(201);
    let patch = json!({ "identity": { "type": "SystemAssigned" } });
    let patched = client.send("PATCH", &id, &[], patch).is(200);
    assert_eq!(patched["identity"].get("userAssignedIdentities"), None);
}
