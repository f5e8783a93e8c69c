//! How a server is set up.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;

use sinew_cloud::{Cloud, Registrations};
use sinew_policy::Given;

use crate::Faults;

/// Stores what exists before the first request.
pub type Seed = Box<dyn FnOnce(&mut Cloud) + Send>;

/// Takes one line for each request: its method, path and status, and never more.
pub type Log = Box<dyn Fn(&str) + Send + Sync>;

pub struct Options {
    /// Port 0 picks a free one.
    pub address: SocketAddr,
    /// The name by which clients reach it, if that is not its address.
    pub host: Option<String>,
    /// Where it keeps its state. Without one, the state lasts as long as the server.
    pub dir: Option<PathBuf>,
    pub tenant: String,
    pub subscription: String,
    pub registrations: Registrations,
    /// In force beside what clients assign. They are not stored.
    pub policies: Arc<Given>,
    /// A folder that already has a state takes only registrations from it.
    pub seed: Option<Seed>,
    /// Whether a deployment fails if two of its writes could collide.
    pub strict_races: bool,
    pub faults: Faults,
    pub log: Option<Log>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            address: (Ipv4Addr::LOCALHOST, 0).into(),
            host: None,
            dir: None,
            tenant: "00000000-0000-0000-0000-000000000002".into(),
            subscription: "00000000-0000-0000-0000-000000000001".into(),
            registrations: Registrations::all(true),
            policies: Arc::default(),
            seed: None,
            strict_races: false,
            faults: Faults::default(),
            log: None,
        }
    }
}

impl Options {
    pub(crate) fn url(&self, bound: SocketAddr) -> String {
        let port = bound.port();
        match self.host.as_deref().map(|host| (host, host.parse())) {
            Some((_, Ok(address))) => format!("https://{}", SocketAddr::new(address, port)),
            Some((name, Err(_))) => format!("https://{name}:{port}"),
            None if bound.ip().is_unspecified() => format!("https://localhost:{port}"),
            None => format!("https://{bound}"),
        }
    }

    /// The names for which its certificate holds.
    pub(crate) fn host_names(&self) -> Vec<String> {
        let mut names = ["localhost", "127.0.0.1", "::1"].map(String::from).to_vec();
        let address = Some(self.address.ip()).filter(|address| !address.is_unspecified());
        names.extend(address.map(|address| address.to_string()));
        names.extend(self.host.clone());
        names.sort();
        names.dedup();
        names
    }
}
