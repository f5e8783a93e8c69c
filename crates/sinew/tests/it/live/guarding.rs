//! Whatever a write would drop is a loss, in any type and at any depth, unless a fact spares it.

use serde_json::{Value, json};
use sinew_probe::{GROUP, SUBSCRIPTION, declared, network, template, with};

use super::{Live, changes, without_etags};

const WIDGET: &str = "Contoso.Parts/widgets";

const APP: &str = "Microsoft.App/containerApps";
const ENVIRONMENT: &str = "Microsoft.App/managedEnvironments";

fn name_of(kind: &str) -> &'static str {
    if kind.ends_with("/roleAssignments") { "11111111-2222-3333-4444-555555555555" } else { "it" }
}

/// The id of the one resource of a top-level type.
pub(super) fn id_of(kind: &str) -> String {
    format!("{GROUP}/providers/{kind}/{}", name_of(kind))
}

/// With what Azure takes none of its type without.
pub(super) fn completed(kind: &str, mut body: Value) -> Value {
    match kind {
        APP => {
            body["properties"]["environmentId"] = id_of(ENVIRONMENT).into();
            body["properties"]["template"] =
                json!({ "containers": [{ "name": "app", "image": "nginx" }] });
        }
        "Microsoft.ContainerService/managedClusters" => {
            body["identity"]["type"] = "SystemAssigned".into()
        }
        "Microsoft.Web/sites" => body["properties"]["enabled"] = true.into(),
        _ => {}
    }
    located(body)
}

pub(super) fn located(body: Value) -> Value {
    with(json!({ "location": "westeurope" }), body)
}

impl Live {
    #[track_caller]
    pub(super) fn has(&self, id: &str, body: Value) {
        let answer = self.azure.put(id, body);
        assert!(answer.status < 300, "{answer:?}");
    }

    pub(super) fn has_one(&self, kind: &str, body: Value) {
        if kind == APP {
            self.has(&id_of(ENVIRONMENT), located(json!({})));
        }
        self.has(&id_of(kind), completed(kind, body));
    }

    pub(super) fn shown(&self, id: &str) -> Value {
        let mut body = self.azure.get(id).is(200);
        without_etags(&mut body);
        body
    }

    /// `main.json` declares the resource `it` with one body, and Azure has it with another.
    pub(super) fn between(kind: &str, declares: Value, has: Value) -> Self {
        let main = template(json!([declared(kind, name_of(kind), &[], completed(kind, declares))]));
        let live = Self::with(&[("main.json", &main.to_string())]);
        live.has_one(kind, has);
        live
    }
}

fn properties(properties: Value) -> Value {
    json!({ "properties": properties })
}

fn balancer(pools: Value) -> Value {
    json!({ "sku": { "name": "Standard" }, "properties": { "backendAddressPools": pools } })
}

#[test]
fn another_writers_address_in_a_pool_is_named_and_then_kept_or_pruned() {
    let main = "resource pool 'Microsoft.Network/loadBalancers/backendAddressPools@2023-11-01' = { name: 'lb/pool' }";
    let live = Live::with(&[("main.bicep", main)]);
    live.has(&network("loadBalancers/lb"), located(balancer(json!([{ "name": "pool" }]))));
    let pool = "loadBalancers/lb/backendAddressPools/pool";
    let theirs = json!([{ "name": "theirs", "properties": { "ipAddress": "10.0.1.9" } }]);
    live.add(pool, json!({ "loadBalancerBackendAddresses": theirs }));
    let addresses = || live.properties(pool)["loadBalancerBackendAddresses"].take();
    let theirs = addresses();
    assert_eq!(theirs[0]["properties"]["ipAddress"], "10.0.1.9");

    for flags in ["", "--force"] {
        let stopped = live.deploy(&format!("main.bicep {flags}")).exits(1);
        stopped.says("backend address 'theirs'").never_says("No changes");
        assert!(live.has_only_read());
    }
    live.deploy("main.bicep --keep-unlisted").exits(0).says("No changes");
    assert_eq!(addresses(), theirs);
    live.plan("main.bicep --prune")
        .exits(2)
        .says("- properties.loadBalancerBackendAddresses[theirs]");
    live.deploy("main.bicep --prune").exits(0);
    assert_eq!(addresses(), json!([]));
}

#[test]
fn members_and_references_of_a_type_that_nothing_is_known_of_are_guarded() {
    let other = format!("{GROUP}/providers/Contoso.Parts/gears/big");
    let identity = json!({ "type": "UserAssigned", "userAssignedIdentities": { &other: {} } });
    let group = |ports| json!([{ "name": "a", "rules": [{ "name": "r", "ports": ports }] }]);
    let address = |text| json!({ "action": "Allow", "value": text });
    for (declares, has, name) in [
        (json!({ "hosts": ["a"] }), json!({ "hosts": ["a", "b"] }), "host 'b'"),
        (json!({ "hosts": [] }), json!({ "hosts": ["b"] }), "host 'b'"),
        (json!({ "hosts": null }), json!({ "hosts": ["b"] }), "host 'b'"),
        (
            json!({ "groups": group(json!([80])) }),
            json!({ "groups": group(json!([80, 22])) }),
            "port '22'",
        ),
        (
            json!({ "rules": [address("192.0.2.1")] }),
            json!({ "rules": [address("192.0.2.1"), address("192.0.2.2")] }),
            "rule '192.0.2.2'",
        ),
        (json!({}), json!({ "firewall": { "mode": "Deny", "hosts": ["b"] } }), "host 'b'"),
        (json!({}), json!({ "gear": { "id": other } }), "gear 'big'"),
        (json!({ "gearId": "" }), json!({ "gearId": other }), "gear 'big'"),
    ]
    .map(|(declares, has, name)| (properties(declares), properties(has), name))
    .into_iter()
    .chain([(json!({}), json!({ "identity": identity }), "user assigned identity 'big'")])
    {
        let live = Live::between(WIDGET, declares, has);
        let before = live.shown(&id_of(WIDGET));
        live.deploy("main.json --force").exits(1).says(&format!("may take away its {name}"));
        let pruned = live.plan("main.json --prune").exits(2);
        pruned.says("Azure may keep it").never_says("No changes");
        live.deploy("main.json --keep-unlisted").exits(0).says("No changes");
        assert_eq!(live.shown(&id_of(WIDGET)), before);
    }
}

#[test]
fn adding_reordering_editing_and_naming_another_are_plain_changes() {
    let gear = |name| format!("{GROUP}/providers/Contoso.Parts/gears/{name}");
    let declares = json!({
        "hosts": ["c", "B", "a"], "gearId": gear("new"), "args": ["--size", "2"],
        "parts": [{ "name": "y" }, { "name": "x", "size": 2 }], "rules": [{ "to": ["a", "b"] }],
    });
    let has = json!({
        "hosts": ["a", "b"], "gearId": gear("old"), "args": ["--size", "1"],
        "parts": [{ "name": "x", "size": 1 }], "rules": [{ "to": ["a"], "filledIn": true }],
    });
    let live = Live::between(WIDGET, properties(declares), properties(has));
    live.deploy("main.json").exits(0).says("~ properties.parts[x].size = 1 -> 2");
}

#[test]
fn a_nested_list_is_kept_in_each_resource_of_a_loop() {
    let main = "param stamp string = newGuid()
param isStamped bool = false
resource widgets 'Contoso.Parts/widgets@2023-05-01' = [for name in ['it', 'other']: {
  name: name
  location: 'westeurope'
  properties: {
    groups: [for group in ['a', 'b']: { name: group, rules: [{ name: 'r', ports: [80], note: isStamped ? stamp : '' }] }]
  }
}]";
    let live = Live::with(&[("main.bicep", main)]);
    live.deploy("main.bicep").exits(0);
    let mut edited = live.shown(&id_of(WIDGET));
    let rules = &mut edited["properties"]["groups"][1]["rules"];
    rules[0]["ports"] = json!([80, 22]);
    rules.as_array_mut().unwrap().push(json!({ "name": "theirs" }));
    live.has(&id_of(WIDGET), edited);
    let all = || ["it", "other"].map(|it| live.shown(&format!("{GROUP}/providers/{WIDGET}/{it}")));
    let before = all();
    live.deploy("main.bicep").exits(1).says("port '22'").says("rule 'theirs'");
    live.deploy("main.bicep --keep-unlisted").exits(0);
    assert_eq!(all(), before);
    // What the rehearsal made up must not be written into the template.
    live.deploy("main.bicep --keep-unlisted -p isStamped=true").exits(1).says("or not known");
}

#[test]
fn a_list_that_is_only_thought_to_be_kept_is_guarded_too() {
    let main = "resource lb 'Microsoft.Network/loadBalancers@2023-11-01' = {
  name: 'lb'
  location: 'westeurope'
  sku: { name: 'Standard' }
  resource own 'backendAddressPools' = { name: 'own' }
}";
    let live = Live::with(&[("main.bicep", main)]);
    live.deploy("main.bicep --no-safe").exits(0);
    live.plan("main.bicep --no-safe").exits(0);
    live.add("loadBalancers/lb/backendAddressPools/theirs", json!({}));
    live.deploy("main.bicep --no-safe").exits(1).says("may delete backend pool 'theirs'");
    let pruned = live.plan("main.bicep --no-safe --prune --format json").exits(2).json();
    assert_eq!(changes(&pruned), ["unknown theirs"]);
    live.deploy("main.bicep --no-safe --keep-unlisted").exits(0).says("No changes");
    assert_eq!(live.names("loadBalancers/lb/backendAddressPools"), ["own", "theirs"]);
}

#[test]
fn only_a_write_that_surely_comes_later_puts_something_back() {
    let module = "param hosts array
resource it 'Contoso.Parts/widgets@2023-05-01' = { name: 'it', location: 'westeurope', properties: { hosts: hosts } }";
    let main = |waits: &str| {
        format!(
            "module first 'widget.bicep' = {{ name: 'first', params: {{ hosts: [] }} }}
module second 'widget.bicep' = {{ name: 'second', params: {{ hosts: ['b'] }}, dependsOn: [{waits}] }}"
        )
    };
    let (ordered, racing) = (main("first"), main(""));
    let live = Live::with(&[
        ("widget.bicep", module),
        ("ordered.bicep", &ordered),
        ("racing.bicep", &racing),
    ]);
    live.deploy("ordered.bicep --no-safe").exits(0);
    live.deploy("ordered.bicep --no-safe").exits(0);
    live.deploy("racing.bicep --no-safe --force").exits(1).says("host 'b'");
}

#[test]
fn a_sites_configuration_is_guarded_where_azure_shows_it() {
    let rules = |names: &[&str]| Value::from_iter(names.iter().map(|it| json!({ "name": it })));
    let declares = json!({ "siteConfig": { "ipSecurityRestrictions": rules(&["own"]) } });
    let live = Live::between("Microsoft.Web/sites", properties(declares), json!({}));
    let has = json!({ "ipSecurityRestrictions": rules(&["own", "theirs"]), "handlerMappings": rules(&["unspoken"]) });
    live.has(&format!("{}/config/web", id_of("Microsoft.Web/sites")), properties(has));
    live.deploy("main.json").exits(1).says("restriction 'theirs'").never_says("unspoken");
    live.deploy("main.json --keep-unlisted").exits(0);
    let sent = live.shown(&id_of("Microsoft.Web/sites"))["properties"]["siteConfig"].take();
    assert_eq!(sent["ipSecurityRestrictions"], rules(&["own", "theirs"]));
}

#[test]
fn what_azure_works_out_or_fills_in_is_neither_a_loss_nor_a_change() {
    let role =
        "providers/Microsoft.Authorization/roleDefinitions/acdd72a7-3385-48ef-bd42-f606fba81ae7";
    let grant = |scope| {
        properties(
            json!({ "principalId": "00000000-0000-4000-8000-000000000001", "roleDefinitionId": format!("{scope}/{role}") }),
        )
    };
    let zonal = |zones| json!({ "zones": zones, "sku": { "name": "Standard" }, "properties": { "publicIPAllocationMethod": "Static" } });
    let pool = |name, zones| json!({ "name": name, "mode": "System", "count": 1, "availabilityZones": zones });
    let logs = |more: &[Value]| {
        let own = json!({ "category": "Audit", "enabled": true });
        properties(json!({ "logs": ([&[own], more].concat()) }))
    };
    for (kind, declares, has) in [
        ("Microsoft.Authorization/roleAssignments", grant(GROUP), grant(SUBSCRIPTION)),
        ("Microsoft.Network/publicIPAddresses", zonal(["1", "2", "3"]), zonal(["2", "3", "1"])),
        (
            "Microsoft.ContainerService/managedClusters",
            properties(json!({ "agentPoolProfiles": [pool("system", ["1", "2"])] })),
            properties(json!({
                "agentPoolProfiles": [pool("user", ["1", "2"]), pool("system", ["2", "1"])],
                "networkProfile": { "serviceCidrs": ["10.0.0.0/16"] },
            })),
        ),
        (
            "Microsoft.Insights/diagnosticSettings",
            logs(&[]),
            logs(&[json!({ "category": "Other", "enabled": false })]),
        ),
        (
            "Microsoft.Web/sites",
            json!({}),
            properties(json!({
                "hostNames": ["it.azurewebsites.net"],
                "hostNameSslStates": [{ "name": "it.azurewebsites.net" }],
                "privateEndpointConnections": [{ "name": "theirs" }],
            })),
        ),
    ] {
        Live::between(kind, declares, has).plan("main.json").exits(0).says("No changes");
    }
    let theirs = logs(&[json!({ "category": "Other", "enabled": true })]);
    let live = Live::between("Microsoft.Insights/diagnosticSettings", logs(&[]), theirs);
    live.plan("main.json").exits(1).says("log 'Other'");
}

#[test]
fn installed_schemas_say_what_is_read_only() {
    let to = |entry: usize| json!({ "$ref": format!("#/{entry}") });
    let list = |flags: u8| json!({ "type": to(1), "flags": flags });
    let types = json!([
        { "$type": "StringType" },
        { "$type": "ArrayType", "itemType": to(0) },
        { "$type": "ObjectType", "name": "Inner", "properties": { "users": list(2), "hosts": list(0) } },
        { "$type": "ObjectType", "name": "Widget", "properties": { "properties": { "type": to(2), "flags": 0 } } },
        { "$type": "ResourceType", "name": format!("{WIDGET}@2023-05-01"), "body": to(3) },
    ]);
    let live =
        Live::between(WIDGET, json!({}), properties(json!({ "users": ["a"], "hosts": ["b"] })));
    live.plan("main.json").exits(1).says("user 'a'").says("host 'b'");
    live.project.write("generated/types.json", types.to_string());
    live.project.sinew("types import generated").exits(0);
    live.plan("main.json").exits(1).never_says("user 'a'").says("host 'b'");
}

#[test]
fn what_cannot_be_sent_again_as_it_is_stops_the_deployment() {
    let link = json!({ "name": "theirs", "properties": { "vpnLinkConnections": [{ "name": "l", "properties": { "connectionBandwidth": 10 } }] } });
    let secrets = json!({ "configuration": { "secrets": [{ "name": "theirs", "value": "a" }] } });
    let identity = json!({ "type": "UserAssigned", "userAssignedIdentities": { id_of("Contoso.Parts/gears"): {} } });
    for (kind, declares, has, reason) in [
        (
            "Microsoft.Network/vpnGateways",
            json!({}),
            properties(json!({ "connections": [link] })),
            "`sharedKey`, which a read does not show",
        ),
        (APP, json!({}), properties(secrets), "`value`, which a read"),
        (
            WIDGET,
            properties(json!({ "args": ["b"] })),
            properties(json!({ "args": ["a", "b"] })),
            "depends on its position",
        ),
        (
            WIDGET,
            json!({ "identity": { "type": "None" } }),
            json!({ "identity": identity }),
            "has no `UserAssigned`",
        ),
    ] {
        let live = Live::between(kind, declares, has);
        live.deploy("main.json --no-safe --keep-unlisted --force").exits(1).says(reason);
        assert!(live.has_only_read());
    }
}
