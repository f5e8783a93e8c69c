//! Measures `sinew serve` over loopback, and prints the figures as Markdown.

#![allow(clippy::disallowed_methods, reason = "a benchmark needs the clock and the disk")]

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;
use std::time::Instant;

use anyhow::Result;
use clap::Parser;
use serde_json::json;
use sinew_probe::{Client, GROUP, Serving, network, vnet};
use wait4::Wait4;

const STARTS: usize = 5;
/// Visits the resources in an order that no cache foresees.
const STRIDE: usize = 7919;

/// Measures `sinew serve` over loopback. The clients share the machine with the server.
#[derive(Parser)]
struct Args {
    #[arg(long, value_name = "PROGRAM", default_value = "target/release/sinew")]
    sinew: PathBuf,
    /// A folder on the disk to measure: a temporary folder may be in memory
    #[arg(long, value_name = "DIR", default_value = "target")]
    disk: PathBuf,
    /// How many vnets, each with one subnet, are stored
    #[arg(long, default_value_t = 10_000, value_parser = clap::value_parser!(u32).range(10..))]
    resources: u32,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let (folder, stored) = (tempfile::tempdir_in(&args.disk)?, args.resources as usize);
    let start = |name: &str| spawn(&args.sinew, &folder.path().join(name));
    let ready = |name: &dyn Fn(usize) -> String| {
        let mut times: Vec<_> = (0..STARTS).map(|run| start(&name(run)).1).collect();
        times.sort_by(f64::total_cmp);
        times[STARTS / 2] * 1e3
    };
    println!("| Measure | Result |\n|---|---|");
    println!("| Ready, in a new folder | {:.0} ms |", ready(&|run| format!("new-{run}")));

    let (serving, _) = start("full");
    serving.client().put(GROUP, json!({ "location": "eastus" })).is(201);
    let id = |number: usize| network(&format!("virtualNetworks/v{}", number * STRIDE % stored));
    let put = |client: &Client, id: String| {
        assert!(client.put(&id, vnet(&[("app", 1)])).status < 300);
    };
    rate(&serving, 16, stored, &|client, number| {
        put(client, network(&format!("virtualNetworks/v{number}")))
    });
    for (clients, share) in [(1, 5), (16, 1)] {
        let reads = rate(&serving, clients, 5 * stored / share, &|client, number| {
            client.get(&id(number)).is(200);
        });
        println!("| Reads, {clients} at a time | {reads:.0} a second |");
        let writes =
            rate(&serving, clients, stored / share, &|client, number| put(client, id(number)));
        println!("| Durable writes, {clients} at a time | {writes:.0} a second |");
    }
    #[allow(clippy::zombie_processes, reason = "`wait4` reaps it")]
    let mut process = serving.into_process();
    process.kill()?;
    let mebibytes = process.wait4()?.rusage.maxrss as f64 / f64::from(1 << 20);
    println!("| Peak memory | {mebibytes:.0} MiB |");
    println!(
        "| Ready, with {stored} stored, after `kill -9` | {:.0} ms |",
        ready(&|_| "full".into())
    );
    Ok(())
}

/// With the seconds until it was ready.
fn spawn(sinew: &Path, folder: &Path) -> (Serving, f64) {
    let start = Instant::now();
    (Serving::spawn(Command::new(sinew).arg("serve"), folder), start.elapsed().as_secs_f64())
}

/// Requests a second, when `clients` connections share `requests` between them.
fn rate(
    serving: &Serving,
    clients: usize,
    requests: usize,
    send: &(dyn Fn(&Client, usize) + Sync),
) -> f64 {
    let share = |index: usize| -> Range<usize> {
        index * requests / clients..(index + 1) * requests / clients
    };
    let connections: Vec<_> = (0..clients).map(|_| serving.client()).collect();
    let start = Instant::now();
    thread::scope(|scope| {
        for (index, client) in connections.iter().enumerate() {
            scope.spawn(move || share(index).for_each(|number| send(client, number)));
        }
    });
    requests as f64 / start.elapsed().as_secs_f64()
}
