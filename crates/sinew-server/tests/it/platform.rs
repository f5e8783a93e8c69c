//! What Resource Manager itself offers: providers' types, roles, tags and template specs.

use serde_json::{Value, json};
use sinew_probe::{GROUP, SUBSCRIPTION, declared, each, network, template};
use sinew_server::Options;

use crate::start;

const READER: &str = "acdd72a7-3385-48ef-bd42-f606fba81ae7";

#[test]
fn a_provider_lists_its_types_before_any_is_written() {
    let (_server, client) = start(Options::default());
    let provider = client.get(&format!("{SUBSCRIPTION}/providers/Microsoft.KeyVault")).is(200);
    let types = provider["resourceTypes"].as_array().unwrap();
    let vaults = types.iter().find(|it| it["resourceType"] == "vaults").unwrap();
    assert!(each(&vaults["apiVersions"], "").contains(&"2023-07-01".to_owned()), "{vaults}");
    assert!(each(&vaults["locations"], "").contains(&"West Europe".to_owned()), "{vaults}");
}

#[test]
fn a_built_in_role_is_found_by_name_or_id_and_assigned_at_an_encoded_scope() {
    let (_server, client) = start(Options::default());
    let roles = "providers/Microsoft.Authorization/roleDefinitions";
    let query = "api-version=2022-04-01&$filter=roleName%20eq%20'Reader'";
    assert_eq!(client.names(&format!("{GROUP}/{roles}?{query}")), [READER]);
    let role = format!("{SUBSCRIPTION}/{roles}/{READER}");
    assert_eq!(
        client.get(&role).is(200)["properties"]["permissions"][0]["actions"],
        json!(["*/read"])
    );

    let own =
        "providers/Microsoft.Authorization/roleAssignments/bbbbbbbb-0000-4000-8000-000000000000";
    let grant =
        json!({ "roleDefinitionId": role, "principalId": "aaaaaaaa-0000-4000-8000-000000000000" });
    client
        .put(&format!("/{}/{own}", GROUP.replace('/', "%2F")), json!({ "properties": grant }))
        .is(201);
    assert_eq!(client.get(&format!("{GROUP}/{own}")).is(200)["properties"]["scope"], GROUP);
}

#[test]
fn the_tags_of_a_scope_are_those_of_its_resource() {
    let (_server, client) = start(Options::default());
    let table = network("routeTables/t");
    client.put(&table, json!({ "location": "westeurope", "tags": { "a": "1" } })).is(201);
    let tags = format!("{table}/providers/Microsoft.Resources/tags/default");
    for (operation, given, expected) in [
        ("Merge", json!({ "b": "2" }), json!({ "a": "1", "b": "2" })),
        ("Delete", json!({ "a": "1", "b": "other" }), json!({ "b": "2" })),
        ("Replace", json!({ "c": "3" }), json!({ "c": "3" })),
    ] {
        let patch = json!({ "operation": operation, "properties": { "tags": given } });
        client.send("PATCH", &tags, &[], patch).is(200);
        assert_eq!(client.get(&table).is(200)["tags"], expected);
    }
    let names = format!("{SUBSCRIPTION}/tagNames");
    client.put(&format!("{names}/spare"), json!({})).is(201);
    assert_eq!(each(&client.get(&names).is(200)["value"], "/tagName"), ["c", "spare"]);
    client.delete(&format!("{names}/c")).is(400);
    client.delete(&format!("{names}/spare")).is(200);
}

#[test]
fn a_template_spec_is_deployed_with_the_templates_that_it_links_to() {
    let (_server, client) = start(Options::default());
    let linked =
        |link: Value| json!({ "properties": { "mode": "Incremental", "templateLink": link } });
    let module = linked(json!({ "relativePath": "./parts/table.json" }));
    let main = template(json!([declared("Microsoft.Resources/deployments", "part", &[], module)]));
    let part = template(json!([declared("routeTables", "t", &[], json!({}))]));
    let stored = json!({ "mainTemplate": main, "linkedTemplates": [{ "path": "parts\\table.json", "template": part }] });
    let spec = format!("{GROUP}/providers/Microsoft.Resources/templateSpecs/routes");
    let version = format!("{spec}/versions/1");
    client.put(&spec, json!({ "location": "westeurope" })).is(201);
    client.put(&version, json!({ "location": "westeurope", "properties": stored })).is(201);

    assert_eq!(client.deploy(linked(json!({ "id": version })))["status"], "Succeeded");
    client.get(&network("routeTables/t")).is(200);
    let absent = linked(json!({ "id": format!("{spec}/versions/2") }));
    let refused = client.put(&sinew_probe::deployment(GROUP, "d"), absent).is(400);
    assert!(refused.to_string().contains("no stored version"), "{refused}");
}
