//! A temporary folder in which to run sinew, apart from the user's caches and credentials.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) const SINEW: &str = env!("CARGO_BIN_EXE_sinew");

pub(crate) const STORAGE: &str = "param name string = 'store'
resource storage 'Microsoft.Storage/storageAccounts@2023-01-01' = {
  name: name
  location: 'eastus'
  kind: 'StorageV2'
  sku: { name: 'Standard_LRS' }
}
";

/// Its second deployment tries to delete a subnet that is in use. The cause is on line 6.
pub(crate) const LOSES_A_SUBNET: &str =
    "resource hub 'Microsoft.Network/virtualNetworks@2023-09-01' = {
  name: 'hub'
  location: 'eastus'
  properties: {
    addressSpace: { addressPrefixes: ['10.0.0.0/16'] }
    subnets: [{ name: 'app', properties: { addressPrefix: '10.0.0.0/24' } }]
  }
}
resource data 'Microsoft.Network/virtualNetworks/subnets@2023-09-01' = {
  parent: hub
  name: 'data'
  properties: { addressPrefix: '10.0.1.0/24' }
}
resource nic 'Microsoft.Network/networkInterfaces@2023-09-01' = {
  name: 'nic'
  location: 'eastus'
  properties: { ipConfigurations: [{ name: 'ip', properties: { subnet: { id: data.id } } }] }
}
";

/// With [`team`], whose subnet its next deployment tries to delete. The cause is on line 6.
pub(crate) fn hub() -> &'static str {
    LOSES_A_SUBNET.split("resource data").next().unwrap()
}

pub(crate) fn team() -> String {
    let existing =
        "resource hub 'Microsoft.Network/virtualNetworks@2023-09-01' existing = { name: 'hub' }\n";
    LOSES_A_SUBNET.replace(hub(), existing)
}

pub(crate) struct Project(TempDir);

#[derive(Debug)]
pub(crate) struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub(crate) fn with(files: &[(&str, &str)]) -> Self {
        let project = Self(TempDir::new().unwrap());
        for (name, text) in files {
            project.write(name, text);
        }
        project
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `arguments` are separated by spaces.
    pub(crate) fn command(&self, program: impl AsRef<Path>, arguments: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command.env("SINEW_CACHE_DIR", self.path(".cache"));
        command.envs(["HOME", "USERPROFILE"].map(|name| (name, self.path(".home"))));
        command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command
    }

    pub(crate) fn sinew(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(SINEW, arguments))
    }

    /// Commits every file, in a new repository if need be.
    pub(crate) fn commit(&self) {
        let identity = "-c user.name=test -c user.email=test@example.com";
        for arguments in ["init -q", "add -A", &format!("{identity} commit -qm test")] {
            Run::of(&mut self.command("git", arguments)).exits(0);
        }
    }

    /// sinew under the name `bicep`, in a folder of its own.
    pub(crate) fn bicep(&self) -> PathBuf {
        let link = self.path(&format!(".bin/bicep{}", std::env::consts::EXE_SUFFIX));
        if !link.exists() {
            fs::create_dir_all(self.path(".bin")).unwrap();
            #[cfg(unix)]
            std::os::unix::fs::symlink(SINEW, &link).unwrap();
            #[cfg(not(unix))]
            fs::copy(SINEW, &link).unwrap();
        }
        link
    }
}

impl Run {
    pub(crate) fn of(command: &mut Command) -> Self {
        let Output { status, stdout, stderr } = command.output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: status.code().unwrap(), stdout, stderr }
    }

    #[track_caller]
    pub(crate) fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub(crate) fn says(self, text: &str) -> Self {
        assert!(self.has(text), "no `{text}` in:\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub(crate) fn never_says(self, text: &str) -> Self {
        assert!(!self.has(text), "`{text}` in:\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    fn has(&self, text: &str) -> bool {
        self.stdout.contains(text) || self.stderr.contains(text)
    }
}

/// `rule severity file:line` for each finding in a JSON report.
pub(crate) fn findings(report: &Value) -> Vec<String> {
    let describe = |finding: &Value| {
        let [rule, severity, file] =
            ["rule", "severity", "file"].map(|key| finding[key].as_str().unwrap());
        format!("{rule} {severity} {file}:{}", finding["line"])
    };
    report["findings"].as_array().unwrap().iter().map(describe).collect()
}

/// Azure refuses its second subnet, on line 8.
pub(crate) const OVERLAPS: &str = "resource net 'Microsoft.Network/virtualNetworks@2024-05-01' = {
  name: 'net'
  location: 'eastus'
  properties: {
    addressSpace: { addressPrefixes: ['10.0.0.0/16'] }
    subnets: [
      { name: 'a', properties: { addressPrefix: '10.0.0.0/24' } }
      { name: 'b', properties: { addressPrefix: '10.0.0.0/24' } }
    ]
  }
}
";

/// A JSON parameter file with these values.
pub(crate) fn parameter_file(values: &Value) -> String {
    let entries = values.as_object().unwrap().iter();
    let entries =
        entries.map(|(name, value)| (name.clone(), serde_json::json!({ "value": value })));
    format!("{:#}", serde_json::json!({ "parameters": Value::Object(entries.collect()) }))
}

/// An ARM template for a resource group, with these sections.
pub(crate) fn arm_template(mut sections: Value) -> String {
    sections["$schema"] =
        "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#".into();
    format!("{sections:#}")
}
