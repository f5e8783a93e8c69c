//! A private configuration that points az, Terraform and sinew at a local endpoint.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Connection, Server};

const CLOUD: &str = "sinew";
const AZ: &str = if cfg!(windows) { "az.cmd" } else { "az" };

/// Without `instance_discovery = false`, az would ask Microsoft about the authority.
const AZ_CONFIG: &str = "[core]
collect_telemetry = false
survey_message = false
instance_discovery = false
encrypt_token_cache = false
[extension]
use_dynamic_install = no
[bicep]
use_binary_from_path = true
check_version = false
";

/// Variables with these beginnings could lead a client to real Azure, or sign it in as the user.
const WITHHELD: [&str; 11] = [
    "ARM_CLIENT_",
    "ARM_CLOUD_",
    "ARM_ENVIRONMENT",
    "ARM_MSI_",
    "ARM_OIDC_",
    "ARM_USE_",
    "AZURE_AUTHORITY_",
    "AZURE_CLIENT_",
    "AZURE_FEDERATED_",
    "AZURE_PASSWORD",
    "AZURE_USERNAME",
];

pub struct Clients<'a> {
    server: &'a Server,
    folder: TempDir,
}

impl<'a> Clients<'a> {
    pub fn configure(server: &'a Server) -> io::Result<Self> {
        let mut folder = tempfile::Builder::new();
        // On Windows, the folder for temporary files is its user's own.
        #[cfg(unix)]
        folder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let clients = Self { server, folder: folder.prefix("sinew-clients-").tempdir()? };
        clients.sign_az_in()?;
        clients.bundle_authorities()?;
        fs::create_dir(clients.path("bin"))?;
        link(&env::current_exe()?, &clients.path("bin").join(format!("bicep{EXE_SUFFIX}")))?;
        clients.keep_az_offline()?;
        Ok(clients)
    }

    pub fn point<'c>(&self, command: &'c mut Command) -> io::Result<&'c mut Command> {
        let Connection { url, client_id, client_secret, tenant_id, subscription_id, .. } =
            self.server.connection();
        for (name, _) in env::vars_os() {
            if WITHHELD.iter().any(|start| name.as_encoded_bytes().starts_with(start.as_bytes())) {
                command.env_remove(name);
            }
        }
        for prefix in ["ARM", "AZURE"] {
            let identity = [
                ("CLIENT_ID", client_id),
                ("CLIENT_SECRET", client_secret),
                ("TENANT_ID", tenant_id),
                ("SUBSCRIPTION_ID", subscription_id),
            ];
            command.envs(identity.map(|(name, value)| (format!("{prefix}_{name}"), value)));
        }
        let host = url.trim_start_matches("https://");
        let direct = ["NO_PROXY", "no_proxy"].map(|name| {
            let before = env::var(name).map(|hosts| hosts + ",").unwrap_or_default();
            (name, format!("{before}{}", host.rsplit_once(':').unwrap_or_default().0))
        });
        // Last, so that sinew stands in for `bicep` only where there is no other.
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths(env::split_paths(&inherited).chain([self.path("bin")]))
            .map_err(io::Error::other)?;
        Ok(command
            .env("PATH", path)
            .envs(direct)
            .envs(
                ["REQUESTS_CA_BUNDLE", "SSL_CERT_FILE"].map(|name| (name, self.path("bundle.pem"))),
            )
            .env("SINEW_CONNECTION", self.server.connection_file())
            .env("AZURE_AUTHORITY_HOST", url)
            .env("AZURE_CLOUD_NAME", CLOUD)
            .env("AZURE_CONFIG_DIR", self.folder.path())
            .env("ARM_METADATA_HOSTNAME", host)
            .env("ARM_USE_CLI", "false")
            // The azurerm provider would otherwise sleep for up to two minutes at a time.
            .env("GO_AZURE_SDK_SKIP_POLLING_DELAY", "true"))
    }

    /// Writes what `az cloud register` and `az login` would, in none of their seconds.
    fn sign_az_in(&self) -> io::Result<()> {
        let Connection { url, client_id, client_secret, tenant_id, subscription_id, .. } =
            self.server.connection();
        let cloud = format!(
            "[{CLOUD}]\nendpoint_resource_manager = {url}/\nendpoint_active_directory = {url}\n\
             endpoint_active_directory_resource_id = {url}/\n\
             endpoint_microsoft_graph_resource_id = {url}/\n\
             suffix_keyvault_dns = .vault.localhost\nsuffix_storage_endpoint = storage.localhost\n"
        );
        let profile = json!({ "subscriptions": [{
            "id": subscription_id,
            "name": CLOUD,
            "state": "Enabled",
            "tenantId": tenant_id,
            "environmentName": CLOUD,
            "isDefault": true,
            "user": { "name": client_id, "type": "servicePrincipal" },
        }] });
        let principals = json!([{ "client_id": client_id, "tenant": tenant_id, "client_secret": client_secret }]);
        fs::write(self.path("config"), AZ_CONFIG)?;
        fs::write(self.path("clouds.config"), cloud)?;
        fs::write(self.path("azureProfile.json"), profile.to_string())?;
        fs::write(self.path("service_principal_entries.json"), principals.to_string())
    }

    /// With the system's own, so that the command can still reach what it could before.
    fn bundle_authorities(&self) -> io::Result<()> {
        let mut bundle = fs::read_to_string(&self.server.connection().ca_file)?;
        for certificate in rustls_native_certs::load_native_certs().certs {
            bundle.push_str(&pem::encode(&pem::Pem::new("CERTIFICATE", certificate.to_vec())));
        }
        fs::write(self.path("bundle.pem"), bundle)
    }

    /// az looks for updates unless a file names its version. With the wrong one there, it skips
    /// the look once, which is enough to ask it for the right one.
    fn keep_az_offline(&self) -> io::Result<()> {
        let name = |version: &Value| {
            let versions =
                json!({ "core": { "local": version }, "azure-cli": { "local": version } });
            fs::write(self.path("versionCheck.json"), json!({ "versions": versions }).to_string())
        };
        name(&json!("0"))?;
        let mut az = Command::new(AZ);
        let asked =
            self.point(az.args(["version", "--output", "json"]))?.stdin(Stdio::null()).output();
        // It need not be installed.
        match asked.ok().and_then(|output| serde_json::from_slice::<Value>(&output.stdout).ok()) {
            Some(versions) => name(&versions["azure-cli-core"]),
            None => Ok(()),
        }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }
}

#[cfg(unix)]
fn link(program: &Path, at: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(program, at)
}

/// A symbolic link takes a privilege there.
#[cfg(not(unix))]
fn link(program: &Path, at: &Path) -> io::Result<()> {
    fs::copy(program, at).map(drop)
}
