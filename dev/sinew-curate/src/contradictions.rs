//! Finds the rows that refuse a write which Azure is recorded as accepting.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::Path;

use anyhow::Result;
use sinew_arm::Object;
use sinew_cloud::{Cloud, Problem, Purpose, Request, Writer};
use sinew_facts::source::Row;

use crate::recordings::{Call, calls, files};

/// The kinds of row that can say that a write is refused.
const REFUSING: [&str; 9] =
    ["name", "value", "constraint", "change", "link", "limit", "sole", "demand", "choices"];

/// Each row that is contradicted, with the first place and the number of others.
pub(crate) fn find<'a>(folder: &Path, rows: &'a [Row]) -> Result<Vec<(&'a Row, String)>> {
    let refuses = |row: &&Row| {
        let is_taken = row.keys.get("outcome").is_some_and(|it| it == "ignored" || it == "harmful");
        REFUSING.contains(&row.kind.as_str()) && !is_taken && !row.keys.contains_key("retired")
    };
    let rows: HashMap<_, _> = rows.iter().filter(refuses).map(|row| (row.id(), row)).collect();
    let types: HashSet<_> = rows.values().flat_map(|row| row.types().unwrap_or_default()).collect();
    let namespaces: HashSet<_> =
        types.iter().map(|it| it.namespace().replace('*', "").to_lowercase()).collect();
    let mut found = BTreeMap::<&str, Vec<String>>::new();
    for file in files(folder)? {
        let text = fs::read_to_string(&file)?;
        let lowered = text.to_lowercase();
        if !namespaces.iter().any(|namespace| lowered.contains(namespace)) {
            continue;
        }
        let mut cloud = Cloud::new(Purpose::Rehearsal, "tenant");
        for (line, call) in calls(&file)? {
            for problem in replay(&mut cloud, &call) {
                let Some((id, _)) = problem.evidence.fact.and_then(|id| rows.get_key_value(id))
                else {
                    continue;
                };
                let file = file.strip_prefix(folder)?.display();
                found.entry(id).or_default().push(format!("{file}:{line} ({})", problem.summary));
            }
        }
    }
    let worded = |(id, places): (&str, Vec<String>)| {
        (rows[id], format!("Azure accepted {} such write(s), as at {}", places.len(), places[0]))
    };
    Ok(found.into_iter().map(worded).collect())
}

/// What the model has against the call, which is then carried out all the same.
fn replay(cloud: &mut Cloud, call: &Call) -> Vec<Problem> {
    let Call { id, version, .. } = call;
    let request =
        Request { id, api_version: version, writer: Some(Writer { deployment: 0, operation: 0 }) };
    match (call.method.as_str(), &call.response) {
        ("PUT", _) if call.is_witnessed => {
            let problems = cloud.put(request, &call.request).effects.problems;
            cloud.plant(request, &call.request);
            return problems;
        }
        ("PUT", _) if call.is_made_up => cloud.seed(id, version, &Object::new()),
        ("PUT", response) => cloud.seed(id, version, response.as_ref().unwrap_or(&call.request)),
        ("PATCH", Some(response)) => cloud.seed(id, version, response),
        // What it then holds is not known.
        ("PATCH", None) => cloud.seed(id, version, &Object::new()),
        ("DELETE", _) => drop(cloud.delete(Request::direct(id, ""))),
        _ => {}
    }
    Vec::new()
}
