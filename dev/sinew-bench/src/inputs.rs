//! Templates of any size, all of which deploy twice without a finding.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

pub(crate) const ZONE_MODULES: usize = 75;
const WORKLOADS_PER_MODULE: usize = 9;
const RESOURCES_PER_MODULE: usize = 100;

const SMALL: &str = include_str!("small.bicep");

pub(crate) fn small_template(folder: &Path) -> Result<PathBuf> {
    write(folder, "small.bicep", SMALL)
}

/// Every module is a file of its own with its own text, so that none is compiled only once.
pub(crate) fn landing_zone(folder: &Path) -> Result<PathBuf> {
    let mut main = String::new();
    for module in 0..ZONE_MODULES {
        let copies = (0..WORKLOADS_PER_MODULE)
            .map(|copy| SMALL.replace("One", &format!("M{module}x{copy}")));
        write(folder, &format!("zone{module}.bicep"), &copies.collect::<String>())?;
        main +=
            &format!("module zone{module} 'zone{module}.bicep' = {{\n  name: 'zone{module}'\n}}\n");
    }
    write(folder, "zone.bicep", &main)
}

pub(crate) fn resources_in_modules(folder: &Path, resources: usize) -> Result<PathBuf> {
    let (modules, pairs) = (resources / RESOURCES_PER_MODULE, RESOURCES_PER_MODULE / 2);
    let module = format!(
        "param team int

resource guards 'Microsoft.Network/networkSecurityGroups@2023-09-01' = [for i in range(0, {pairs}): {{
  name: 'guard-${{team}}-${{i}}'
  location: resourceGroup().location
}}]

resource networks 'Microsoft.Network/virtualNetworks@2023-09-01' = [for i in range(0, {pairs}): {{
  name: 'network-${{team}}-${{i}}'
  location: resourceGroup().location
  properties: {{
    addressSpace: {{ addressPrefixes: ['10.${{team}}.${{i}}.0/24'] }}
    subnets: [
      {{
        name: 'app'
        properties: {{
          addressPrefix: '10.${{team}}.${{i}}.0/24'
          networkSecurityGroup: {{ id: guards[i].id }}
        }}
      }}
    ]
  }}
}}]
"
    );
    write(folder, "team.bicep", &module)?;
    let main = format!(
        "module teams 'team.bicep' = [for team in range(0, {modules}): {{
  name: 'team-${{team}}'
  params: {{ team: team }}
}}]
"
    );
    write(folder, "teams.bicep", &main)
}

pub(crate) fn network_with_subnets(folder: &Path, subnets: usize) -> Result<PathBuf> {
    let subnet = |i| {
        let prefix = format!("10.{}.{}.0/24", i / 256, i % 256);
        format!("      {{ name: 'subnet-{i}', properties: {{ addressPrefix: '{prefix}' }} }}\n")
    };
    let subnets: String = (0..subnets).map(subnet).collect();
    let main = format!(
        "resource network 'Microsoft.Network/virtualNetworks@2023-09-01' = {{
  name: 'network'
  location: resourceGroup().location
  properties: {{
    addressSpace: {{ addressPrefixes: ['10.0.0.0/8'] }}
    subnets: [
{subnets}    ]
  }}
}}
"
    );
    write(folder, "subnets.bicep", &main)
}

pub(crate) fn write(folder: &Path, name: &str, text: &str) -> Result<PathBuf> {
    let path = folder.join(name);
    fs::write(&path, text)?;
    Ok(path)
}
