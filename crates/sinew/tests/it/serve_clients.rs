//! `sinew serve`, driven by the real az and Terraform.

use sinew_probe::{GROUP, SUBSCRIPTION, deployment, each, network};

use crate::az::{Az, peers};
use crate::deployment_stacks::table;
use crate::policy::{BARE_SUBNET, GUARD, needs_a_guard};
use crate::project::{LOSES_A_SUBNET, Project, Run, SINEW};
use crate::serve::serve;

const SECURE: &str = "param size int
@secure()
param password string
resource table 'Microsoft.Network/routeTables@2023-09-01' = {
  name: 'table'
  location: resourceGroup().location
  tags: { size: string(size) }
}
output double int = size * 2
@secure()
output echo string = password
";

const TERRAFORM: &str = r#"variable "providers_to_register" { default = ["Microsoft.Network"] }
provider "azurerm" {
  features {}
  resource_provider_registrations = "none"
  resource_providers_to_register  = var.providers_to_register
}
resource "azurerm_resource_group" "rg" {
  name     = "rg"
  location = "West Europe"
}
resource "azurerm_virtual_network" "hub" {
  name                = "hub"
  resource_group_name = azurerm_resource_group.rg.name
  location            = azurerm_resource_group.rg.location
  address_space       = ["10.0.0.0/16"]
}
resource "azurerm_subnet" "app" {
  name                 = "app"
  resource_group_name  = azurerm_resource_group.rg.name
  virtual_network_name = azurerm_virtual_network.hub.name
  address_prefixes     = ["10.0.1.0/24"]
}
resource "azurerm_resource_group_template_deployment" "events" {
  name                = "events"
  resource_group_name = azurerm_resource_group.rg.name
  deployment_mode     = "Incremental"
  parameters_content  = jsonencode({ name = { value = "orders" } })
  template_content = jsonencode({
    "$schema"      = "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#"
    contentVersion = "1.0.0.0"
    parameters     = { name = { type = "string" } }
    resources = [{
      type       = "Microsoft.EventGrid/topics"
      apiVersion = "2022-06-15"
      name       = "[parameters('name')]"
      location   = "[resourceGroup().location]"
    }]
  })
}
"#;

/// A closed port, so that a client which follows an endpoint of Azure's gets nowhere.
const NO_WAY_OUT: (&str, &str) = ("HTTPS_PROXY", "http://127.0.0.1:9");

/// Runs a shell script that has az, signed in.
fn under_serve(project: &Project, flags: &str, script: &str) -> Run {
    // Only az: the official compiler beside it would go online.
    let inherited = std::env::var_os("PATH").unwrap();
    let path = [peers().join("az/bin"), project.bicep().with_file_name("")];
    let path =
        std::env::join_paths(path.into_iter().chain(std::env::split_paths(&inherited))).unwrap();
    let mut command = project.command(SINEW, &format!("serve {flags} -- sh -c"));
    Run::of(command.arg(script).env("PATH", path).envs([NO_WAY_OUT]))
}

/// The endpoint's state is kept in `served`.
fn terraform(project: &Project, flags: &str, arguments: &str) -> Run {
    let mirror = peers().join("terraform/plugins");
    let settings =
        format!("provider_installation {{\n  filesystem_mirror {{ path = {mirror:?} }}\n}}\n");
    project.write("terraformrc", settings);
    let mut command = project.command(SINEW, &format!("serve --dir served {flags} --"));
    command.arg(peers().join("bin/terraform")).args(arguments.split(' ')).arg("-no-color");
    command.env("TF_CLI_CONFIG_FILE", project.path("terraformrc")).env("CHECKPOINT_DISABLE", "1");
    Run::of(command.envs([NO_WAY_OUT]))
}

#[test]
#[ignore = "needs az"]
fn az_signs_in_writes_and_deploys() {
    let project = Project::with(&[
        ("hub.bicep", LOSES_A_SUBNET),
        ("secure.bicep", SECURE),
        (
            "secure.bicepparam",
            "using 'secure.bicep'\nparam size = 21\nparam password = 'hunter2'\n",
        ),
    ]);
    let (serving, tool) = (serve(&project, ""), Az::in_project(&project));
    let client = serving.client();
    let az = |arguments: &str| {
        Run::of(tool.command(arguments).env("REQUESTS_CA_BUNDLE", client.field("caFile")))
    };
    let [url, id, secret, tenant] =
        ["url", "clientId", "clientSecret", "tenantId"].map(|name| client.field(name));
    az(&format!("cloud register -n sinew --endpoint-resource-manager {url}")).exits(0);
    az("cloud set -n sinew").exits(0);
    az(&format!("login --service-principal -u {id} -p {secret} --tenant {tenant}")).exits(0);

    az("group create -n rg -l eastus").exits(0);
    az("network vnet create -g rg -n own --address-prefixes 10.9.0.0/16").exits(0);
    az("network vnet subnet create -g rg --vnet-name own -n a --address-prefixes 10.9.1.0/24")
        .exits(0);
    az("network nic create -g rg -n own --vnet-name own --subnet a").exits(0).says("10.9.1.4");
    az("network vnet subnet delete -g rg --vnet-name own -n a")
        .exits(1)
        .says("InUseSubnetCannotBeDeleted");

    for source in ["-f hub.bicep", "-p secure.bicepparam"] {
        az(&format!("deployment group validate -g rg {source}")).exits(0).never_says("hunter2");
        az(&format!("deployment group what-if -g rg {source}")).exits(0).says("to create");
    }
    let secure =
        az("deployment group create -g rg -p secure.bicepparam").exits(0).never_says("hunter2");
    assert_eq!(secure.json()["properties"]["outputs"]["double"]["value"], 42);
    az("deployment group what-if -g rg -p secure.bicepparam -p size=4")
        .exits(0)
        .says(r#"tags.size: "21" => "4""#);

    az("deployment group create -g rg -f hub.bicep").exits(0);
    let operations = az("deployment operation group list -g rg -n hub").exits(0).json();
    assert_eq!(
        each(&operations, "/properties/targetResource/resourceName"),
        ["hub", "hub/data", "nic"]
    );
    az("deployment group what-if -g rg -f hub.bicep").exits(0).says("InUseSubnetCannotBeDeleted");
    az("deployment group create -g rg -f hub.bicep").exits(1).says("InUseSubnetCannotBeDeleted");
    project.sinew("build hub.bicep --safe").exits(0);
    az("deployment group create -g rg -f hub.json").exits(0);
    assert_eq!(client.names(&network("virtualNetworks/hub/subnets")), ["app", "data"]);
}

#[test]
#[ignore = "needs az"]
fn az_is_signed_in_under_serve() {
    let project = Project::with(&[("hub.bicep", LOSES_A_SUBNET)]);
    let script = "az group create -n rg -l 'East US' -o none && az deployment group create -g rg -f hub.bicep -o none &&
        az resource list -g rg --query '[].name' -o tsv";
    assert_eq!(under_serve(&project, "--slow 1", script).exits(0).stdout, "nic\nhub\n");
    assert!(!project.path(".home/.azure").exists());
}

#[test]
#[ignore = "needs az"]
fn az_finds_providers_and_roles_and_writes_tags_and_specs() {
    let project = Project::with(&[("hub.bicep", LOSES_A_SUBNET)]);
    let script = "set -e; export AZURE_CORE_OUTPUT=tsv
        az provider show -n Microsoft.Network --query \"resourceTypes[?resourceType=='routeTables'].resourceType\"
        group=$(az group create -n rg -l eastus --query id)
        table=$(az resource create -g rg -n t --resource-type Microsoft.Network/routeTables -p '{}' --query id)
        az role assignment create --role Reader --scope $group --query roleDefinitionId \\
            --assignee-object-id aaaaaaaa-0000-4000-8000-000000000000 --assignee-principal-type Group
        az tag create --resource-id $table --tags team=mill -o none
        az tag update --resource-id $table --operation Merge --tags cost=7 -o none
        az resource show --ids $table --query 'join(`,`, [tags.team, tags.cost])'
        spec=$(az ts create -g rg -n hub -v 1 -f hub.bicep --query id)
        az deployment group create -g rg --template-spec $spec --query properties.provisioningState";
    let reader = "Microsoft.Authorization/roleDefinitions/acdd72a7-3385-48ef-bd42-f606fba81ae7";
    assert_eq!(
        under_serve(&project, "", script).exits(0).stdout,
        format!("routeTables\n{SUBSCRIPTION}/providers/{reader}\nmill,7\nSucceeded\n")
    );
}

#[test]
#[ignore = "needs Terraform"]
fn terraform_applies_the_common_services_and_then_plans_nothing() {
    let project = Project::with(&[("main.tf", include_str!("../fixtures/services.tf"))]);
    let terraform = |arguments: &str| terraform(&project, "", arguments);
    terraform("init").exits(0);
    terraform("apply -auto-approve").exits(0).says("32 added");
    terraform("plan -detailed-exitcode").exits(0);
    terraform("destroy -auto-approve").exits(0).says("32 destroyed");
}

#[test]
#[ignore = "needs Terraform"]
fn terraform_applies_once_registered_and_destroys() {
    let project = Project::with(&[("main.tf", TERRAFORM)]);
    let terraform = |arguments: &str| terraform(&project, "--no-auto-register", arguments);
    terraform("init").exits(0);
    terraform("apply -auto-approve").exits(1).says("MissingSubscriptionRegistration");

    // As in Azure, the failed deployment stays, and Terraform would want it imported.
    let serving = serve(&project, "");
    serving.client().delete(&deployment(GROUP, "events")).is(204);
    drop(serving);
    project.write(
        "terraform.tfvars",
        r#"providers_to_register = ["Microsoft.Network", "Microsoft.EventGrid"]"#,
    );
    terraform("apply -auto-approve").exits(0).says("1 added");
    terraform("plan -detailed-exitcode").exits(0);
    terraform("destroy -auto-approve").exits(0).says("4 destroyed");

    let serving = serve(&project, "");
    assert!(serving.client().names(&format!("{SUBSCRIPTION}/resourceGroups")).is_empty());
}

#[test]
#[ignore = "needs SINEW_PEERS"]
fn an_assignment_refuses_what_az_deploys() {
    let rule = needs_a_guard()["policyRule"].to_string();
    let project = Project::with(&[("main.bicep", BARE_SUBNET), ("rule.json", &rule)]);
    let script = "set -e
        az group create -n rg -l westeurope -o none
        az policy definition create -n guarded --mode All --rules rule.json -o none
        az policy assignment create -n guarded --policy guarded -o none
        az policy assignment list -g rg --disable-scope-strict-match > assignments.json
        az policy exemption list -g rg --disable-scope-strict-match > exemptions.json
        az policy set-definition list > initiatives.json
        az policy definition list > definitions.json
        az deployment group create -g rg -f main.bicep";
    under_serve(&project, "", script).exits(1).says("RequestDisallowedByPolicy");
    project
        .sinew(
            "check main.bicep --policy assignments.json --policy exemptions.json \
            --policy-library definitions.json --policy-library initiatives.json",
        )
        .exits(1)
        .says("'guarded' denies");

    let script = "az group create -n rg -l westeurope -o none; az deployment group create -g rg -f main.bicep";
    under_serve(&project, "--policy rule.json", script).exits(1).says("RequestDisallowedByPolicy");
}

#[test]
#[ignore = "needs SINEW_PEERS"]
fn az_creates_updates_and_deletes_a_stack() {
    let project = Project::with(&[("v1.bicep", &(table() + GUARD)), ("v2.bicep", &table())]);
    let script = r#"set -e
        show() { echo "$1: [$(az resource list -g rg --query '[].name' -o tsv | xargs)]"; }
        flags='-g rg -n shop --action-on-unmanage deleteResources'
        az group create -n rg -l westeurope -o none
        az stack group validate $flags --deny-settings-mode denyDelete -f v1.bicep -o none
        az stack group create $flags --deny-settings-mode denyDelete -f v1.bicep --yes -o none
        show created
        az network nsg delete -g rg -n guard || true
        az stack group create $flags --deny-settings-mode denyDelete -f v2.bicep --yes -o none
        az stack group export -g rg -n shop --query 'template.resources[].type' -o tsv
        show updated
        az stack group delete $flags --yes
        show deleted"#;
    under_serve(&project, "", script)
        .exits(0)
        .says("created: [guard table shop]")
        .says("DenyAssignmentAuthorizationFailed")
        .says("Microsoft.Network/routeTables")
        .says("updated: [table shop]")
        .says("deleted: []");
}
