#![allow(clippy::disallowed_methods, clippy::unwrap_used, reason = "tests run a real server")]

mod access;
mod additions;
mod deployments;
mod durability;
mod faults;
mod platform;
mod released;
mod resources;

use sinew_probe::{Client, GROUP};
use sinew_server::{Options, Server};

/// A server with the group `rg`, and a client that is signed in to it.
fn start(options: Options) -> (Server, Client) {
    let server = Server::start(options).unwrap();
    let client = Client::new(server.connection_file());
    client.put(GROUP, serde_json::json!({ "location": "West Europe" }));
    (server, client)
}
