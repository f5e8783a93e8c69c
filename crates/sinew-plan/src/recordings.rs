//! How often the guard would_stop for nothing, by recordings of real Azure.
//!
//! What Azure shows after a resource's first write is what that write makes of it. So all that the
//! same write would then seem to drop is Azure's own, and a stop for it is needless.

#![allow(clippy::disallowed_methods, reason = "the recordings are files")]

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use sinew_arm::{ResourceId, Value, json};
use sinew_catalog::types::DEPLOYMENT;

use crate::dropped;
use crate::facts::Facts;

#[test]
#[ignore = "needs a folder of recordings in SINEW_RECORDINGS"]
fn few_unchanged_resources_stop_a_deployment() {
    let folder = PathBuf::from(std::env::var_os("SINEW_RECORDINGS").unwrap());
    let suites = entries(&folder).filter(|it| it.is_dir());
    let mut by_type = BTreeMap::<String, Vec<bool>>::new();
    for recording in suites.flat_map(|it| entries(&it)) {
        let mut written = FxHashSet::default();
        for line in fs::read_to_string(recording).unwrap().lines() {
            let call = json::parse(line).unwrap();
            if let Some((id, version)) = target(&call).filter(|it| written.insert(it.0.clone()))
                && let Some(would_stop) = would_stop(&call, &id, version)
            {
                by_type.entry(id.resource_type().to_lowercase()).or_default().push(would_stop);
            }
        }
    }
    let count = |writes: &Vec<bool>| writes.iter().filter(|it| **it).count();
    let stopping = Vec::from_iter(by_type.iter().filter(|(_, it)| count(it) > 0));
    stopping.iter().for_each(|(kind, it)| println!("{kind}: {} of {}", count(it), it.len()));
    let stopped: usize = by_type.values().map(count).sum();
    let writes: usize = by_type.values().map(Vec::len).sum();
    println!("{stopped} of {writes} resources, in {} of {} types", stopping.len(), by_type.len());
    assert!(writes > 1_000 && stopped * 100 < writes * 5);
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

/// The resource that a call writes, and the API version.
fn target(call: &Value) -> Option<(ResourceId, &str)> {
    let is_write = matches!(call.at("method").as_str()?, "PUT" | "PATCH");
    let (path, query) = call.at("path").as_str()?.split_once('?')?;
    let version = query.split('&').find_map(|it| it.strip_prefix("api-version="))?;
    Some((ResourceId::parse(path).ok().filter(|_| is_write)?, version))
}

/// Whether sending the request again would stop a deployment. `None` unless it is a finished PUT.
fn would_stop(call: &Value, id: &ResourceId, version: &str) -> Option<bool> {
    let is_finished = ["refused", "pending", "given"].iter().all(|key| call.at(key).is_null());
    let is_deployment = id.is_type(DEPLOYMENT);
    (call.at("method").as_str()? == "PUT" && is_finished && !is_deployment).then_some(())?;
    let (sent, shown) = (call.at("request").as_object()?, call.at("response").as_object()?);
    Some(!dropped::by(id, version, sent, shown, Facts::of(id, version, None)).is_empty())
}
