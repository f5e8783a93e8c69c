//! No live child is dropped or kept in silence.

use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;
use std::time::Duration;

use serde_json::json;
use sinew_cloud::Registrations;
use sinew_probe::{GROUP, declared, network, template, vnet, with};
use sinew_server::{Faults, Options};

use super::{HUB, Live, SPOKES, calm, changes, rule, stormy};

const SUBNETS: &str = "virtualNetworks/hub/subnets";

fn another_teams_subnet_survives(faults: Faults, form: &str) {
    let live = Live { faults, ..Live::with(&[]) };
    let hub = |flags: &str| live.deploy(&format!("hub.bicep {form} {flags}"));
    hub("").exits(0);
    live.deploy("team.bicep").exits(0);
    let theirs = || {
        ["virtualNetworks/hub/subnets/team", "networkInterfaces/nic"].map(|it| live.properties(it))
    };
    let before = theirs();
    for flags in ["", "--force"] {
        hub(flags)
            .exits(1)
            .says("deletes subnet 'team'")
            .says("hub.bicep:7")
            .says("--keep-unlisted");
        assert!(live.has_only_read());
    }
    hub("--prune").exits(1).says("InUseSubnetCannotBeDeleted: network interface 'nic'");
    hub("--prune --force").exits(1).says("is in use by");
    hub("--keep-unlisted").exits(0).says("keep: subnet 'team' of vnet 'hub'");
    assert_eq!(theirs(), before);
    live.plan(&format!("hub.bicep {form} --keep-unlisted")).exits(0).says("No changes");

    live.azure.delete(&network("networkInterfaces/nic")).is(200);
    hub("--prune").exits(0).says("1 to delete");
    assert_eq!(live.names(SUBNETS), ["app"]);
}

#[test]
fn another_teams_subnet_is_named_and_then_kept_or_pruned() {
    another_teams_subnet_survives(calm(), "");
    another_teams_subnet_survives(calm(), "--no-safe");
}

#[test]
fn faults_and_paging_change_nothing_of_that() {
    another_teams_subnet_survives(stormy(1), "");
}

#[test]
fn each_resource_of_a_looped_module_keeps_its_own_children() {
    for form in ["", "--no-safe"] {
        let live = Live::with(&SPOKES);
        let deploy = |flags: &str| live.deploy(&format!("spokes.bicep {form} {flags}"));
        deploy("").exits(0);
        let added = "networkSecurityGroups/nsg-b/securityRules/theirs";
        live.add(added, rule("[deployment().name]"));
        live.add(
            "routeTables/table-a/routes/theirs",
            json!({ "addressPrefix": "10.9.0.0/16", "nextHopType": "None" }),
        );
        let before = live.properties(added);
        deploy("")
            .exits(1)
            .says("NSG 'nsg-b' deletes security rule 'theirs'")
            .says("'table-a' deletes route 'theirs'");
        deploy("--keep-unlisted").exits(0).says("No changes");
        assert_eq!(live.properties(added), before);
        assert_eq!(
            live.names("networkSecurityGroups/nsg-a/securityRules"),
            ["allow-443", "allow-80"]
        );
        assert_eq!(live.names("routeTables/table-a/routes"), ["theirs", "to-a"]);
        assert_eq!(live.names("routeTables/table-b/routes"), ["to-b"]);
        deploy("--prune").exits(0);
        assert_eq!(live.names("routeTables/table-a/routes"), ["to-a"]);
        live.azure.get(&network(added)).is(404);
    }
}

/// Each way to give two vnets a subnet `app`, as the members of the declaration of the `i`th.
const WAYS_TO_LIST: [&str; 6] = [
    "properties: { addressSpace: space, subnets: [{ name: 'app', properties: { addressPrefix: '10.0.${i}.0/24', serviceEndpoints: [{ service: 'Microsoft.Sql' }] } }] }",
    "properties: { addressSpace: space, subnets: subnets }",
    "properties: { addressSpace: space, subnets: [for subnet in subnets: subnet] }",
    "properties: { addressSpace: space, subnets: [for subnet in subnets: { name: subnet.name, properties: subnet.properties }] }",
    "properties: union({ addressSpace: space }, { subnets: subnets })",
    "properties: { addressSpace: space, subnets: i < 9 ? subnets : null }",
];

#[test]
fn children_and_attachments_are_kept_however_the_list_is_written() {
    let preamble = "var space = { addressPrefixes: ['10.0.0.0/16'] }
        param subnets array = [{ name: 'app', properties: { addressPrefix: '10.0.0.0/24', serviceEndpoints: [{ service: 'Microsoft.Sql' }] } }]
        resource vnets 'Microsoft.Network/virtualNetworks@2022-01-01' =";
    for (way, is_looped) in WAYS_TO_LIST.into_iter().flat_map(|way| [(way, true), (way, false)]) {
        let body = format!("{{\nname: 'v${{i}}'\nlocation: 'westeurope'\n{way}\n}}");
        let source = match is_looped {
            true => format!("{preamble} [for i in range(0, 2): {body}]\n"),
            false => format!("param i int = 0\n{preamble} {body}\n"),
        };
        let live = Live::with(&[("main.bicep", &source)]);
        live.deploy("main.bicep --no-safe").exits(0);
        live.add("networkSecurityGroups/guard", json!({}));
        let mut own = live.properties("virtualNetworks/v0");
        own["dhcpOptions"] = json!({ "dnsServers": ["10.0.0.53"] });
        let app = &mut own["subnets"][0]["properties"];
        app["networkSecurityGroup"] = json!({ "id": network("networkSecurityGroups/guard") });
        app["serviceEndpoints"].as_array_mut().unwrap().push(json!({ "service": "Microsoft.Web" }));
        live.add("virtualNetworks/v0", own);
        live.add(
            "virtualNetworks/v0/subnets/team",
            json!({ "addressPrefix": "10.0.9.0/24", "note": "[[x]" }),
        );
        let lists = |name: &String| {
            let own = live.properties(&format!("virtualNetworks/{name}"));
            ["addressSpace", "dhcpOptions", "subnets"].map(|key| own[key].clone())
        };
        let all = || Vec::from_iter(live.names("virtualNetworks").iter().map(lists));
        let before = all();

        let stopped =
            live.deploy("main.bicep --no-safe").exits(1).says("subnet 'team'").says("NSG 'guard'");
        stopped.says("service endpoint 'Microsoft.Web'").says("DNS server '10.0.0.53'");
        live.deploy("main.bicep --no-safe --keep-unlisted").exits(0);
        assert_eq!(all(), before, "{source}");
    }
}

#[test]
fn the_safe_form_does_not_detach_an_nsg_unasked_but_a_stated_one_is_a_plain_change() {
    let guarded = HUB.replace("/24' }", "/24', networkSecurityGroup: { id: resourceId('Microsoft.Network/networkSecurityGroups', 'new') } }");
    let live = Live::with(&[("guarded.bicep", &guarded)]);
    live.deploy("hub.bicep").exits(0);
    ["old", "new"]
        .iter()
        .for_each(|name| live.add(&format!("networkSecurityGroups/{name}"), json!({})));
    let (app, old) =
        (format!("{SUBNETS}/app"), json!({ "id": network("networkSecurityGroups/old") }));
    live.add(&app, json!({ "addressPrefix": "10.0.1.0/24", "networkSecurityGroup": old }));
    live.deploy("hub.bicep")
        .exits(1)
        .says("takes away its NSG 'old'")
        .says("- properties.networkSecurityGroup");
    live.deploy("hub.bicep --keep-unlisted").exits(0);
    assert_eq!(live.properties(&app)["networkSecurityGroup"], old);
    live.plan("guarded.bicep").exits(2).says("~ properties.networkSecurityGroup.id");
    live.deploy("hub.bicep --prune").exits(0);
    assert!(live.properties(&app)["networkSecurityGroup"].is_null());
}

#[test]
fn another_principals_access_policy_is_kept() {
    const OWN: &str = "00000000-0000-4000-8000-000000000001";
    const THEIRS: &str = "00000000-0000-4000-8000-000000000002";
    let policy =
        |id: &str| json!({ "objectId": id, "tenantId": OWN, "permissions": { "keys": ["get"] } });
    let body = |policies| json!({ "location": "westeurope", "properties": { "accessPolicies": policies } });
    let own = template(json!([declared(
        "Microsoft.KeyVault/vaults",
        "kv-mill",
        &[],
        body(json!([policy(OWN)]))
    )]));
    let live = Live::with(&[("vault.json", &own.to_string())]);
    let (vault, both) = (
        format!("{GROUP}/providers/Microsoft.KeyVault/vaults/kv-mill"),
        json!([policy(OWN), policy(THEIRS)]),
    );
    live.azure.put(&vault, body(both.clone())).is(200);
    live.deploy("vault.json")
        .exits(1)
        .says(&format!("access policy '{THEIRS}'"))
        .says(&format!("- properties.accessPolicies[{THEIRS}]"));
    live.deploy("vault.json --keep-unlisted").exits(0).says("No changes");
    assert_eq!(live.azure.get(&vault).is(200)["properties"]["accessPolicies"], both);
}

#[test]
fn a_child_that_the_deployment_makes_again_is_no_loss() {
    let source = "resource table 'Microsoft.Network/routeTables@2023-11-01' = {
      name: 'table'
      location: 'westeurope'
      resource own 'routes' = { name: 'own', properties: { addressPrefix: '0.0.0.0/0', nextHopType: 'None' } }
    }";
    let live = Live::with(&[("main.bicep", source)]);
    live.deploy("main.bicep --no-safe").exits(0);
    let plan = live.plan("main.bicep --no-safe --format json").exits(2).json();
    assert_eq!((changes(&plan), &plan["unlisted"]), (vec!["replace own".into()], &json!([])));
    live.plan("main.bicep").exits(0);
}

#[test]
fn what_cannot_be_kept_or_seen_stops_the_deployment() {
    let secret_list = HUB.replace("subnets: [{", "subnets: secret.subnets //")
        + "@secure()\nparam secret object\n";
    let live = Live::with(&[SPOKES[0], SPOKES[1], ("secret.bicep", &secret_list)]);
    live.deploy("spokes.bicep").exits(0);
    live.add("networkSecurityGroups/nsg-a/securityRules/theirs", rule("Password=hunter2"));
    live.deploy("spokes.bicep --no-safe --keep-unlisted --force")
        .exits(1)
        .says("holds a secret")
        .never_says("hunter2");
    live.deploy("hub.bicep").exits(0);
    live.deploy(r#"secret.bicep --no-safe --keep-unlisted -p secret={"subnets":[]}"#)
        .exits(1)
        .says("cannot tell whether");

    let forbidden = vec!["Microsoft.Network/*/read".to_owned()];
    let live = Live { faults: Faults { forbidden, ..calm() }, ..live };
    let unread = live.deploy("hub.bicep --no-safe --keep-unlisted").exits(1);
    unread.says("it could not be read").says("AuthorizationFailed").never_says("to create");
    assert!(live.has_only_read());
}

#[test]
fn a_child_that_arrives_after_the_plan_starts_it_over() {
    let source = format!(
        "{HUB}resource topic 'Microsoft.EventGrid/topics@2022-06-15' = {{ name: 'topic', location: location }}\n"
    );
    let registrations = Registrations::only(["Microsoft.Network"], false);
    let live =
        Live::on(Options { registrations, ..Options::default() }, &[("main.bicep", &source)]);
    live.azure
        .put(
            &network("virtualNetworks/hub"),
            with(vnet(&[("app", 1)]), json!({ "location": "westeurope" })),
        )
        .is(201);
    // The wait for the provider is the test's time to add a subnet.
    let live = Live { faults: Faults { slow: Duration::from_secs(3), ..calm() }, ..live };
    let mut command = live.command("deploy main.bicep -g rg --yes --no-safe");
    let mut sinew = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut stderr, mut said) = (BufReader::new(sinew.stderr.take().unwrap()), String::new());
    stderr.read_line(&mut said).unwrap();
    live.server.set_faults(calm());
    live.add(&format!("{SUBNETS}/late"), json!({ "addressPrefix": "10.0.7.0/24" }));
    stderr.read_to_string(&mut said).unwrap();
    assert_eq!(sinew.wait().unwrap().code(), Some(1), "{said}");
    assert!(said.contains("vnet 'hub' has changed since it was read"), "{said}");
    assert_eq!(live.names(SUBNETS), ["app", "late"]);
}

#[test]
fn an_attachment_that_the_deployment_sets_again_is_no_loss() {
    let staged = "resource table 'Microsoft.Network/routeTables@2023-11-01' = { name: 'out', location: location }
    resource app 'Microsoft.Network/virtualNetworks/subnets@2023-11-01' = {
      parent: vnet
      name: 'app'
      properties: { addressPrefix: '10.0.1.0/24', routeTable: { id: table.id } }
    }";
    let live = Live::with(&[("main.bicep", &format!("{HUB}{staged}"))]);
    for _ in 0..2 {
        live.deploy("main.bicep --no-safe").exits(0).says("warning[").never_says("--keep-unlisted");
    }
}

#[test]
fn a_nested_template_of_outer_scope_keeps_plain_text_but_never_evaluates_any() {
    let nsg = declared(
        "networkSecurityGroups",
        "[concat('n', copyIndex())]",
        &[],
        json!({ "location": "westeurope" }),
    );
    let properties = json!({ "mode": "Incremental", "template": template(json!([nsg])) });
    let body = json!({ "copy": { "name": "all", "count": 2 }, "properties": properties });
    let nested =
        declared("Microsoft.Resources/deployments", "[concat('d', copyIndex())]", &[], body);
    let live = Live::with(&[("main.json", &template(json!([nested])).to_string())]);
    live.deploy("main.json").exits(0);
    let added = "networkSecurityGroups/n1/securityRules/theirs";
    live.add(added, rule("plain"));
    live.deploy("main.json --keep-unlisted").exits(0);
    assert_eq!(live.properties(added)["description"], "plain");
    assert!(live.names("networkSecurityGroups/n0/securityRules").is_empty());
    live.add(added, rule("[resourceGroup().id]"));
    live.deploy("main.json --keep-unlisted").exits(1).says("text in brackets");
}
