//! Repositories of any size, for the ways in which a check's time could outgrow its input.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::inputs::write;

pub(crate) const STATE_NETWORKS: usize = 2_500;

/// Its second deployment deletes the subnet, and `--fix` can repair that.
fn faulty_network(name: &str) -> String {
    format!(
        "resource network 'Microsoft.Network/virtualNetworks@2021-02-01' = {{
  name: '{name}'
  location: resourceGroup().location
  properties: {{ addressSpace: {{ addressPrefixes: ['10.0.0.0/16'] }} }}
}}

resource app 'Microsoft.Network/virtualNetworks/subnets@2021-02-01' = {{
  parent: network
  name: 'app'
  properties: {{ addressPrefix: '10.0.0.0/24' }}
}}
"
    )
}

fn new_folder(parent: &Path, name: &str, size: usize) -> Result<PathBuf> {
    let folder = parent.join(format!("{name}-{size}"));
    std::fs::create_dir_all(&folder)?;
    Ok(folder)
}

pub(crate) fn faulty_files(parent: &Path, files: usize) -> Result<PathBuf> {
    let folder = new_folder(parent, "files", files)?;
    for file in 0..files {
        write(&folder, &format!("team{file}.bicep"), &faulty_network(&format!("team-{file}")))?;
    }
    Ok(folder)
}

pub(crate) fn faulty_modules(parent: &Path, modules: usize) -> Result<PathBuf> {
    let folder = faulty_files(&parent.join("modules"), modules)?;
    let call = |i| format!("module team{i} 'team{i}.bicep' = {{ name: 'team{i}' }}\n");
    write(&folder, "main.bicep", &String::from_iter((0..modules).map(call)))?;
    Ok(folder)
}

pub(crate) fn parameter_files(parent: &Path, files: usize) -> Result<PathBuf> {
    let folder = new_folder(parent, "parameters", files)?;
    write(&folder, "main.bicep", &format!("param team string\n{}", faulty_network("${team}")))?;
    for file in 0..files {
        let values = format!(r#"{{"parameters": {{"team": {{"value": "team-{file}"}}}}}}"#);
        write(&folder, &format!("params.team{file}.json"), &values)?;
    }
    Ok(folder)
}

/// Each waits for the one before it, and the first for a provider's registration.
pub(crate) fn chained_terraform_modules(parent: &Path, modules: usize) -> Result<PathBuf> {
    let folder = new_folder(parent, "terraform", modules)?;
    let module = r#"variable "name" {}

resource "azurerm_resource_group_template_deployment" "topic" {
  name                = var.name
  resource_group_name = "rg"
  deployment_mode     = "Incremental"
  template_content = jsonencode({
    resources = [{
      type       = "Microsoft.EventGrid/topics"
      apiVersion = "2022-06-15"
      name       = var.name
      location   = "eastus"
    }]
  })
}
"#;
    write(&new_folder(&folder, "topic", 0)?, "main.tf", module)?;
    let mut first = "azurerm_resource_provider_registration.events".to_owned();
    let mut main = r#"provider "azurerm" {
  resource_provider_registrations = "none"
}

resource "azurerm_resource_provider_registration" "events" {
  name = "Microsoft.EventGrid"
}
"#
    .to_owned();
    for i in 0..modules {
        main += &format!(
            "\nmodule \"m{i}\" {{\n  source = \"./topic-0\"\n  name = \"topic-{i}\"\n  depends_on = [{first}]\n}}\n"
        );
        first = format!("module.m{i}");
    }
    write(&folder, "main.tf", &main)?;
    Ok(folder)
}

/// Networks with a subnet each, as `az network vnet list` prints them.
pub(crate) fn state(folder: &Path) -> Result<PathBuf> {
    let network = |i| {
        let id = format!(
            "/subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/rg\
             /providers/Microsoft.Network/virtualNetworks/live-{i}"
        );
        format!(
            r#"{{"id": "{id}", "location": "eastus", "properties": {{
  "addressSpace": {{"addressPrefixes": ["10.0.0.0/16"]}},
  "subnets": [{{"id": "{id}/subnets/app", "name": "app", "properties": {{"addressPrefix": "10.0.0.0/24"}}}}]
}}}}"#
        )
    };
    let networks = Vec::from_iter((0..STATE_NETWORKS).map(network));
    write(folder, "state.json", &format!("[{}]", networks.join(",")))
}
