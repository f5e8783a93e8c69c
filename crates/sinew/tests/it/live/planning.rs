use serde_json::json;
use sinew_probe::{GROUP, SUBSCRIPTION, network};

use super::{HUB, Live, changes};

#[test]
fn a_plan_shows_each_change_by_property_and_writes_nothing() {
    let next = HUB
        .replace(
            "10.0.1.0/24' } }",
            "10.0.2.0/24' } }, { name: 'new', properties: { addressPrefix: '10.0.3.0/24' } }",
        )
        .replace("location: location", "location: 'West Europe'\n  tags: { owner: 'net' }");
    let live = Live::with(&[("next.bicep", &next)]);
    live.deploy("hub.bicep").exits(0);
    live.add("virtualNetworks/hub/subnets/old", json!({ "addressPrefix": "10.0.8.0/24" }));
    live.add("routeTables/unrelated", json!({}));
    let expected = r#"In resource group 'rg' of subscription 00000000-0000-0000-0000-000000000001:
  ~ Microsoft.Network/virtualNetworks 'hub'
      + tags.owner = "net"
  ~ Microsoft.Network/virtualNetworks/subnets 'hub/app'
      ~ properties.addressPrefix = "10.0.1.0/24" -> "10.0.2.0/24"
  + Microsoft.Network/virtualNetworks/subnets 'hub/new'
      + properties.addressPrefix = "10.0.3.0/24"
  - Microsoft.Network/virtualNetworks/subnets 'hub/old'

prune: subnet 'old' of vnet 'hub', which the template does not list

Plan: 1 to create, 2 to change, 1 to delete.
"#;
    assert_eq!(live.plan("next.bicep --no-safe --prune").exits(2).stdout, expected);
    assert!(live.has_only_read() && !live.requests().concat().contains("unrelated"));
    live.sinew("plan next.bicep -g rg --prune").exits(0);

    let plan = live.plan("next.bicep --format json").exits(1).json();
    assert_eq!(changes(&plan), ["change hub", "change app", "create new", "delete old"]);
    assert_eq!(plan["unlisted"][0]["fate"], "undecided");
    assert_eq!(
        (&plan["findings"][0]["file"], &plan["changes"][1]["properties"][0]["after"]),
        (&json!("next.bicep"), &json!("10.0.2.0/24"))
    );
}

#[test]
fn what_azure_adds_is_no_change_but_what_it_would_reset_is() {
    let live = Live::with(&[]);
    live.deploy("hub.bicep").exits(0);
    live.deploy("team.bicep").exits(0);
    let mut nic = live.properties("networkInterfaces/nic");
    nic["nicType"] = json!("Standard");
    nic["ipConfigurations"][0]["properties"]["subnet"]["id"] =
        json!(network("virtualNetworks/HUB/subnets/Team"));
    let put = |nic| {
        live.azure
            .put(
                &network("networkInterfaces/nic"),
                json!({ "location": "westeurope", "properties": nic }),
            )
            .is(200)
    };
    put(nic.clone());
    live.plan("team.bicep").exits(0).says("No changes to 3 resources.").never_says("not sure");
    nic["enableIPForwarding"] = json!(true);
    put(nic);
    live.plan("team.bicep").exits(2).says("~ properties.enableIPForwarding = true -> false");
}

#[test]
fn a_password_is_not_compared_and_an_omitted_setting_is_shown_with_its_default() {
    let source = |settings: &str| {
        format!(
            "resource sql 'Microsoft.Sql/servers@2021-11-01' = {{
  name: 'sql-mill'
  location: 'West Europe'
  properties: {{ administratorLogin: 'miller', administratorLoginPassword: 'P${{uniqueString('a')}}!1' }}
}}
resource images 'Microsoft.ContainerRegistry/registries@2023-07-01' = {{
  name: 'crmill'
  location: 'westeurope'
  sku: {{ name: 'basic' }}
  properties: {{ {settings} }}
}}"
        )
    };
    let (plain, open) = (source(""), source("adminUserEnabled: true"));
    let live = Live::with(&[("plain.bicep", &plain), ("open.bicep", &open)]);
    live.deploy("open.bicep").exits(0);
    let same = live.plan("open.bicep").exits(2).says("it is not known whether anything changes");
    same.says("does not give back what is written to `administratorLoginPassword`");
    assert!(changes(&live.plan("open.bicep --format json").exits(2).json()).is_empty());
    live.plan("plain.bicep").exits(2).says("? properties.adminUserEnabled = true -> false");
}

#[test]
fn it_says_what_it_cannot_know() {
    let source = "param stamp string = newGuid()
resource identity 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' = { name: 'id', location: 'westeurope' }
resource table 'Microsoft.Network/routeTables@2023-11-01' = {
  name: 'table'
  location: 'westeurope'
  properties: { principal: identity.properties.principalId, stamp: stamp }
}";
    let live = Live::with(&[("main.bicep", source)]);
    let first = live.plan("main.bicep").exits(2);
    first
        .says("properties.principal = (known after deployment)")
        .says("properties.stamp = (known after deployment)");
    live.deploy("main.bicep -p stamp=x").exits(0);
    let again = live.plan("main.bicep -p stamp=x").exits(0);
    again.says("not sure: not modelled").says("Microsoft.ManagedIdentity/userAssignedIdentities");
    live.plan("main.bicep")
        .exits(2)
        .says(r#"? properties.stamp = "x" -> (known"#)
        .says("1 that may change");
}

#[test]
fn references_are_read_in_any_group_and_a_missing_one_is_an_error() {
    let source = "resource hub 'Microsoft.Network/virtualNetworks@2023-11-01' existing = { name: 'hub', scope: resourceGroup('net') }
resource table 'Microsoft.Network/routeTables@2023-11-01' = {
  name: 'table'
  location: 'westeurope'
  properties: { space: hub.properties.addressSpace.addressPrefixes[0] }
}";
    let live = Live::with(&[("main.bicep", source)]);
    live.azure
        .put(&format!("{SUBSCRIPTION}/resourceGroups/net"), json!({ "location": "eastus" }))
        .is(201);
    live.plan("main.bicep").exits(1).says("needs vnet 'hub', which will not exist");
    live.sinew("deploy hub.bicep -g net --yes").exits(0);
    live.plan("main.bicep").exits(2).says(r#"properties.space = "10.0.0.0/16""#);
}

#[test]
fn complete_mode_and_locks_are_planned() {
    let live = Live::with(&[]);
    live.add("routeTables/stray", json!({}));
    assert_eq!(
        changes(&live.plan("hub.bicep --mode Complete --format json").exits(2).json())[0],
        "delete stray"
    );
    live.deploy("hub.bicep --mode Complete").exits(0).says("deleted route table 'stray'");
    let lock = format!("{GROUP}/providers/Microsoft.Authorization/locks/frozen");
    live.azure.put(&lock, json!({ "properties": { "level": "ReadOnly" } })).is(201);
    live.plan("hub.bicep").exits(1).says("ScopeLocked");
}

#[test]
fn markdown_keeps_users_text_inside_its_fence() {
    let source =
        HUB.replace("location: location", "location: location\n  tags: { '```\\n@all': '<img>' }");
    let live = Live::with(&[("main.bicep", &source)]);
    let comment =
        live.plan("main.bicep --format markdown").exits(2).says("**Plan: 2 to create.**").stdout;
    let inside = comment.split("````diff\n").nth(1).unwrap();
    assert!(
        inside.contains("+       tags.```␤@all = \"<img>\"\n") && inside.ends_with("\n````\n"),
        "{comment}"
    );
}

#[test]
fn what_keeps_it_from_planning_is_named() {
    let live = Live::with(&[
        ("needs.bicep", "param size int\n"),
        ("bad.bicep", "param = \n"),
        ("sub.bicep", "targetScope = 'subscription'\n"),
    ]);
    for (arguments, status, message) in [
        ("hub.bicep", 2, "name it with -g"),
        ("hub.bicep -g absent", 2, "has no resource group 'absent'"),
        ("hub.bicep -g absent --detailed-exitcode", 1, "has no resource group"),
        ("hub.bicep -g a/b", 2, "without slashes"),
        ("sub.bicep", 2, "give a region with -l"),
        ("sub.bicep -l eastus -g rg", 2, "leave out -g"),
        ("needs.bicep -g rg", 2, "no value for 'size'"),
        ("needs.bicep -g rg -p size=many", 1, "'size' must be"),
        ("bad.bicep -g rg", 1, "bad.bicep:1"),
        ("-g rg", 2, "name a template"),
        ("hub.bicep -g rg --subscription nameless", 2, "0 of your subscriptions"),
        ("hub.bicep -g rg --connection hub.bicep", 2, "not a file that `sinew serve` wrote"),
    ] {
        live.sinew(&format!("plan {arguments}")).exits(status).says(message);
    }
}

#[test]
fn a_name_that_is_new_in_each_run_is_a_creation() {
    let source = "param stamp string = newGuid()
resource table 'Microsoft.Network/routeTables@2023-11-01' = { name: stamp, location: 'westeurope' }";
    let plan = Live::with(&[("main.bicep", source)]).plan("main.bicep --format json").json();
    assert_eq!(changes(&plan), ["create <known after deployment>"]);
}
