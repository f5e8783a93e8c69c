//! The commands that talk to Azure.

pub(crate) mod deploy;
pub(crate) mod plan;
mod planning;
pub(crate) mod pull;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use sinew_azure::{Account, Login};

#[derive(clap::Args)]
struct Connecting {
    /// Its id or name [default: AZURE_SUBSCRIPTION_ID, or that of az]
    #[arg(long, value_name = "NAME|ID")]
    subscription: Option<String>,
    /// AzureCloud, AzureChinaCloud, AzureUSGovernment, or the address of a Resource Manager
    #[arg(long, value_name = "NAME|URL")]
    cloud: Option<String>,
    /// Trust the authorities in this PEM file, not the system's [default: REQUESTS_CA_BUNDLE]
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,
    /// Talk to the `sinew serve` that wrote this file [default: SINEW_CONNECTION]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["cloud", "ca_file"])]
    connection: Option<PathBuf>,
}

impl Connecting {
    fn connect(&self) -> Result<Account> {
        Ok(sinew_azure::connect(&Login {
            connection: self.connection.clone(),
            cloud: self.cloud.clone(),
            subscription: self.subscription.clone(),
            ca_file: self.ca_file.clone(),
        })?)
    }
}

/// A name that becomes one segment of an address.
fn parse_name(text: &str) -> Result<String> {
    let is_plain = !text.contains(['/', '\\']) && !text.chars().all(|c| c == '.');
    ensure!(is_plain, "it must be a name, without slashes");
    Ok(text.to_owned())
}
