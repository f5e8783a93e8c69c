//! What Azure has or does although no write states it.

use serde_json::{Value, json};
use sinew_probe::{GROUP, network, vnet};
use sinew_server::Options;

use crate::start;

fn in_group(path: &str) -> String {
    format!("{GROUP}/providers/Microsoft.{path}")
}

fn storage(sku: &str) -> Value {
    json!({ "location": "westeurope", "kind": "StorageV2", "sku": { "name": sku } })
}

#[test]
fn a_read_has_defaults_by_sku_and_values_made_from_the_name() {
    let (_server, client) = start(Options::default());
    for (name, sku, tier) in
        [("stone", "Standard_LRS", "Standard"), ("sttwo", "Premium_LRS", "Premium")]
    {
        let path = in_group(&format!("Storage/storageAccounts/{name}"));
        client.put(&path, storage(sku));
        let read = client.get(&path).is(200);
        assert_eq!(read["sku"]["tier"], tier);
        let blobs = format!("https://{name}.blob.core.windows.net/");
        assert_eq!(read["properties"]["primaryEndpoints"]["blob"], blobs);
        assert_eq!(read["properties"]["supportsHttpsTrafficOnly"], true);
    }
}

#[test]
fn a_member_of_a_list_gets_an_id_from_its_own_name() {
    let (_server, client) = start(Options::default());
    let subnet = network("virtualNetworks/hub/subnets/apps");
    let delegation =
        json!({ "name": "ours", "properties": { "serviceName": "Microsoft.App/environments" } });
    let body =
        json!({ "properties": { "addressPrefix": "10.0.4.0/23", "delegations": [delegation] } });
    client.put(&network("virtualNetworks/hub"), vnet(&[])).is(201);
    let read = client.put(&subnet, body).is(201);
    assert_eq!(read["properties"]["delegations"][0]["id"], format!("{subnet}/delegations/ours"));
}

#[test]
fn a_stated_value_beats_a_default() {
    let (_server, client) = start(Options::default());
    let mut body = storage("Standard_LRS");
    body["properties"] = json!({ "accessTier": "Cool" });
    let path = in_group("Storage/storageAccounts/stmill");
    client.put(&path, body);
    assert_eq!(client.get(&path).is(200)["properties"]["accessTier"], "Cool");
}

#[test]
fn children_come_and_go_with_their_parent() {
    let (_server, client) = start(Options::default());
    let zone = network("dnsZones/mill.example");
    let records = ["SOA", "NS"].map(|kind| format!("{zone}/{kind}/@"));
    let statuses = || records.each_ref().map(|it| client.get(it).status);
    assert_eq!(statuses(), [404, 404]);
    client.put(&zone, json!({ "location": "global" })).is(201);
    assert_eq!(statuses(), [200, 200]);
    client.get(&format!("{zone}/NS/other")).is(404);
    client.delete(&zone).is(200);
    assert_eq!(statuses(), [404, 404]);
}

#[test]
fn a_setting_without_a_name_is_read_as_it_was_written() {
    let (_server, client) = start(Options::default());
    let component = in_group("Insights/components/mill");
    let body = json!({ "location": "westeurope", "kind": "web", "properties": { "Application_Type": "web" } });
    client.put(&component, body);
    let features = format!("{component}/currentbillingfeatures");
    client.put(&features, json!({ "DataVolumeCap": { "Cap": 7 } })).is(200);
    assert_eq!(client.get(&features).is(200)["DataVolumeCap"]["Cap"], 7);
}

#[test]
fn an_action_changes_the_state_only_where_a_fact_says_how() {
    let (_server, client) = start(Options::default());
    let site = in_group("Web/sites/app-mill");
    client.put(&site, json!({ "location": "westeurope", "properties": {} })).is(200);
    for (action, state) in [("stop", "Stopped"), ("start", "Running")] {
        client.post(&format!("{site}/{action}"), json!({})).is(200);
        assert_eq!(client.get(&site).is(200)["properties"]["state"], state);
    }
    assert_eq!(client.post(&format!("{site}/juggle"), json!({})).status / 100, 4);
}

#[test]
fn a_deletion_is_refused_while_its_cause_lasts() {
    let (_server, client) = start(Options::default());
    let (hub, zone) = (network("virtualNetworks/hub"), network("privateDnsZones/mill.internal"));
    let link = format!("{zone}/virtualNetworkLinks/hub");
    client.put(&hub, vnet(&[])).is(201);
    client.put(&zone, json!({ "location": "global" })).is(201);
    let linked = json!({ "virtualNetwork": { "id": hub }, "registrationEnabled": false });
    client.put(&link, json!({ "location": "global", "properties": linked })).is(201);
    client.delete(&zone).fails(409, "CannotDeleteResource");
    client.delete(&link).is(200);
    client.delete(&zone).is(200);
}
