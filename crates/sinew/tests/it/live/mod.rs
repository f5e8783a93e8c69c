//! `pull`, `plan` and `deploy`, against a server in this process.

mod clients;
mod deploying;
mod doubting;
mod following;
mod governing;
mod guarding;
mod keeping;
mod planning;
mod pulling;
mod relay;
mod showing;
mod signing_in;
mod stacking;
mod sweeping;

use std::num::{NonZeroU32, NonZeroUsize};
use std::process::Command;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use sinew_probe::{Client, GROUP, network};
use sinew_server::{Faults, Options, Server};

use crate::project::{Project, Run, SINEW};

const HUB: &str = "param location string = resourceGroup().location
resource vnet 'Microsoft.Network/virtualNetworks@2023-11-01' = {
  name: 'hub'
  location: location
  properties: {
    addressSpace: { addressPrefixes: ['10.0.0.0/16'] }
    subnets: [{ name: 'app', properties: { addressPrefix: '10.0.1.0/24' } }]
  }
}
";

const TEAM: &str =
    "resource vnet 'Microsoft.Network/virtualNetworks@2023-11-01' existing = { name: 'hub' }
resource team 'Microsoft.Network/virtualNetworks/subnets@2023-11-01' = {
  parent: vnet
  name: 'team'
  properties: { addressPrefix: '10.0.9.0/24' }
}
resource nic 'Microsoft.Network/networkInterfaces@2023-11-01' = {
  name: 'nic'
  location: resourceGroup().location
  properties: { ipConfigurations: [{ name: 'primary', properties: { subnet: { id: team.id } } }] }
}
";

/// One declaration of an NSG and one of a route table, each of which serves two resources.
const SPOKES: [(&str, &str); 2] = [
    (
        "spokes.bicep",
        "module spokes 'spoke.bicep' = [for name in ['a', 'b']: { name: 'spoke-${name}', params: { name: name } }]\n",
    ),
    (
        "spoke.bicep",
        "param name string
resource nsg 'Microsoft.Network/networkSecurityGroups@2023-11-01' = {
  name: 'nsg-${name}'
  location: resourceGroup().location
  properties: {
    securityRules: [for (port, i) in ['80', '443']: {
      name: 'allow-${port}'
      properties: {
        priority: 100 + i, direction: 'Inbound', access: 'Allow', protocol: 'Tcp', sourcePortRange: '*'
        destinationPortRange: port, sourceAddressPrefix: '*', destinationAddressPrefix: '*'
      }
    }]
  }
}
resource table 'Microsoft.Network/routeTables@2023-11-01' = {
  name: 'table-${name}'
  location: resourceGroup().location
  properties: { routes: [{ name: 'to-${name}', properties: { addressPrefix: '0.0.0.0/0', nextHopType: 'Internet' } }] }
}
",
    ),
];

/// A project, and a subscription that has the group `rg`.
struct Live {
    project: Project,
    server: Server,
    azure: Client,
    log: Arc<Mutex<Vec<String>>>,
    /// Met by sinew's requests, and not by those of the test.
    faults: Faults,
}

fn calm() -> Faults {
    Faults { retry_after: 0, ..Faults::default() }
}

/// One request in five fails, and every other page of a list is empty.
fn stormy(seed: u64) -> Faults {
    Faults {
        one_in: NonZeroU32::new(5),
        page_size: NonZeroUsize::MIN,
        empty_pages: true,
        seed,
        ..calm()
    }
}

impl Live {
    fn with(files: &[(&str, &str)]) -> Self {
        Self::on(Options::default(), files)
    }

    fn on(options: Options, files: &[(&str, &str)]) -> Self {
        let log = Arc::<Mutex<Vec<String>>>::default();
        let lines = Arc::clone(&log);
        let note = move |line: &str| lines.lock().unwrap().push(line.to_owned());
        let server =
            Server::start(Options { log: Some(Box::new(note)), faults: calm(), ..options })
                .unwrap();
        let azure = Client::new(server.connection_file());
        azure.put(GROUP, json!({ "location": "westeurope" })).is(201);
        let project = Project::with(&[&[("hub.bicep", HUB), ("team.bicep", TEAM)], files].concat());
        Self { project, server, azure, log, faults: calm() }
    }

    fn command(&self, arguments: &str) -> Command {
        self.log.lock().unwrap().clear();
        self.server.set_faults(self.faults.clone());
        let mut command = self.project.command(SINEW, arguments);
        command.env("SINEW_CONNECTION", self.server.connection_file());
        command
    }

    fn sinew(&self, arguments: &str) -> Run {
        let run = Run::of(&mut self.command(arguments));
        self.server.set_faults(calm());
        run
    }

    fn deploy(&self, arguments: &str) -> Run {
        self.sinew(&format!("deploy {arguments} -g rg --yes"))
    }

    fn plan(&self, arguments: &str) -> Run {
        self.sinew(&format!("plan {arguments} -g rg --detailed-exitcode"))
    }

    /// The requests since the last command began, without signing in.
    fn requests(&self) -> Vec<String> {
        self.log.lock().unwrap().iter().filter(|line| !line.contains("/oauth2/")).cloned().collect()
    }

    fn has_only_read(&self) -> bool {
        self.requests().iter().all(|line| line.starts_with("GET "))
    }

    fn properties(&self, path: &str) -> Value {
        let mut text = self.azure.get(&network(path)).is(200)["properties"].take();
        without_etags(&mut text);
        text
    }

    fn names(&self, path: &str) -> Vec<String> {
        self.azure.names(&network(path))
    }

    #[track_caller]
    fn add(&self, path: &str, properties: Value) {
        let answer = self.azure.put(&network(path), json!({ "properties": properties }));
        assert!(answer.status < 300, "{answer:?}");
    }
}

fn without_etags(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(without_etags),
        Value::Object(members) => {
            members.retain(|key, member| key != "etag" && !member.is_null());
            members.values_mut().for_each(without_etags);
        }
        _ => {}
    }
}

fn rule(description: &str) -> Value {
    json!({
        "priority": 900, "direction": "Inbound", "access": "Deny", "protocol": "*", "description": description,
        "sourcePortRange": "*", "destinationPortRange": "22", "sourceAddressPrefix": "*", "destinationAddressPrefix": "*",
    })
}

/// `action name` for each change in a JSON plan.
fn changes(plan: &Value) -> Vec<String> {
    let describe = |change: &Value| {
        let name = change["resource"].as_str().unwrap().rsplit('/').next().unwrap();
        format!("{} {name}", change["action"].as_str().unwrap())
    };
    plan["changes"].as_array().unwrap().iter().map(describe).collect()
}
