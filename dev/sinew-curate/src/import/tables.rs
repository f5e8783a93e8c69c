//! Rows from tables that others have drawn from specifications, policies and Azure's own lists.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use sinew_types::Bounds;

use super::demands::Demand;
use super::{Drafts, Observed};

const SPECIFICATIONS: &str =
    "https://github.com/Azure/azure-rest-api-specs/tree/main/specification";
const NAMING_TOOL: &str = "https://github.com/mspnp/AzureNamingTool/tree/3e6badcb31";
const POLICIES: &str = "https://github.com/Azure/azure-policy/tree/f4a50bacae/built-in-policies";
pub(super) const PROVIDERS: &str =
    "https://github.com/Azure/PSRule.Rules.Azure/tree/main/data/providers";
pub(super) const RECORDINGS: &str = "https://github.com/Azure/azure-cli/tree/azure-cli-2.77.0/src/azure-cli/azure/cli/command_modules";

/// The model has a rule of its own for the first. Specifications mark the others as a whole, and
/// then let parts of them change.
const NOT_FIXED: [&str; 4] = ["location", "properties", "tags", "identity"];

/// The columns of all the tables, of which each has a few.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Line {
    #[serde(rename = "type")]
    of: String,
    min: Option<i64>,
    max: Option<i64>,
    pattern: Option<String>,
    variant: String,
    unique_in: String,
    property: String,
    fact: String,
    value: String,
    kind: String,
    name: String,
    group_id: String,
    api_versions: String,
}

pub(super) fn add(drafts: &mut Drafts<'_>, folder: &Path, observed: &Observed) -> Result<()> {
    for line in table(folder, "spec-names.tsv")? {
        add_name(drafts, &line, line.pattern.clone(), SPECIFICATIONS);
    }
    for line in table::<Line>(folder, "name-rules.tsv")?.iter().filter(|it| it.variant.is_empty()) {
        // One in ten of its patterns refuses a name that Azure takes.
        add_name(drafts, line, None, NAMING_TOOL);
        if line.unique_in == "global" && line.of.matches('/').count() == 1 {
            let evidence = json!({ "specified": NAMING_TOOL });
            let keys = json!({ "key": ["name"], "within": "tenant", "noun": "name", "path": "name", "evidence": evidence });
            drafts.add("sole", &line.of, "", keys);
        }
    }
    let properties: Vec<Line> = table(folder, "spec-properties.tsv")?;
    for line in &properties {
        add_property(drafts, line, observed);
    }
    add_unechoed(drafts, &properties);
    add_lists(drafts, folder, observed)
}

fn add_name(drafts: &mut Drafts<'_>, line: &Line, pattern: Option<String>, source: &str) {
    let demand =
        Demand { length: Bounds { min: line.min, max: line.max }, pattern, ..Demand::default() };
    if let Some(require) = demand.tests(true) {
        drafts.add(
            "name",
            &line.of,
            "",
            json!({ "require": require, "evidence": { "specified": source } }),
        );
    }
}

fn add_property(drafts: &mut Drafts<'_>, line: &Line, observed: &Observed) {
    let (path, evidence) =
        (line.property.replace("[]", "[*]"), json!({ "specified": SPECIFICATIONS }));
    match line.fact.as_str() {
        "create-only"
            if !NOT_FIXED.contains(&path.as_str()) && !observed.has_changed(&line.of, &path) =>
        {
            drafts.add("change", &line.of, &path, json!({ "path": path, "evidence": evidence }));
        }
        "arm-id" => {
            let target = Some(&line.value)
                .filter(|it| it.contains('/'))
                .map(|it| Vec::from_iter(it.split(',')));
            drafts.add(
                "link",
                &line.of,
                &path,
                json!({ "path": path, "target": target, "evidence": evidence }),
            );
        }
        _ => {}
    }
}

/// A read may leave out what is secret, what only a write has, and what has its default.
fn add_unechoed(drafts: &mut Drafts<'_>, lines: &[Line]) {
    let mut all = BTreeMap::<&str, (BTreeSet<_>, Vec<_>)>::new();
    for line in lines {
        let path = line.property.replace("[]", "[*]");
        let default = serde_json::from_str::<Value>(&line.value)
            .ok()
            .filter(|it| it.is_string() || it.is_number() || it == true);
        match (line.fact.as_str(), default) {
            ("write-only" | "secret", _) if path != "properties" => {
                all.entry(&line.of).or_default().0.insert(path);
            }
            ("default", Some(value)) => all.entry(&line.of).or_default().1.push((path, value)),
            _ => {}
        }
    }
    for (of, (paths, values)) in all {
        let keys = json!({
            "paths": Some(paths).filter(|it| !it.is_empty()),
            "values": Some(values).filter(|it| !it.is_empty()),
            "evidence": { "specified": SPECIFICATIONS },
        });
        drafts.add("unechoed", of, "specified", keys);
    }
}

fn add_lists(drafts: &mut Drafts<'_>, folder: &Path, observed: &Observed) -> Result<()> {
    let mut lists = BTreeMap::<(String, &str, &str), BTreeSet<String>>::new();
    let mut add = |of: &str, list, source, value: &str| {
        lists.entry((of.to_lowercase(), list, source)).or_default().insert(value.to_owned());
    };
    for line in table::<Line>(folder, "diagnostic-categories.tsv")? {
        let list = match line.kind.as_str() {
            "logs" => "log-categories",
            "metrics" => "metric-categories",
            _ => "log-groups",
        };
        add(&line.of, list, POLICIES, &line.name);
    }
    for line in table::<Line>(folder, "private-link.tsv")? {
        add(&line.of, "private-link-groups", RECORDINGS, &line.group_id);
    }
    for line in
        table::<Line>(folder, "providers.tsv")?.iter().filter(|it| it.of.matches('/').count() == 1)
    {
        let recorded = observed.versions(&line.of).filter(|_| !line.api_versions.is_empty());
        for version in line.api_versions.split_terminator(',').chain(recorded) {
            add(&line.of, "api-versions", PROVIDERS, &version.to_lowercase());
        }
    }
    for ((of, list, source), values) in lists {
        drafts.add(
            "choices",
            &of,
            list,
            json!({ "list": list, "values": values, "evidence": { "specified": source } }),
        );
    }
    Ok(())
}

pub(super) fn table<T: DeserializeOwned>(folder: &Path, name: &str) -> Result<Vec<T>> {
    let text = read(folder, name)?;
    let mut reader =
        csv::ReaderBuilder::new().delimiter(b'\t').quoting(false).from_reader(text.as_bytes());
    reader.deserialize().collect::<Result<_, _>>().with_context(|| format!("cannot read {name}"))
}

pub(super) fn read(folder: &Path, name: &str) -> Result<String> {
    fs::read_to_string(folder.join(name)).with_context(|| format!("cannot read {name}"))
}
