//! The aliases of Azure Policy that are not the path of their property, as few rewrites.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;
use sinew_arm::Object;
use sinew_policy::rewritten;

use super::Drafts;
use super::tables::table;

const SOURCE: &str = "https://github.com/Azure/PSRule.Rules.Azure/tree/main/data";

#[derive(Deserialize)]
struct Alias {
    r#type: String,
    alias: String,
    path: String,
}

pub(super) fn add(drafts: &mut Drafts<'_>, folder: &Path) -> Result<()> {
    let mut by_type = BTreeMap::<_, Vec<_>>::new();
    for line in table::<Alias>(folder, "policy-aliases.tsv")? {
        by_type.entry(line.r#type.to_lowercase()).or_default().push(line);
    }
    for (of, aliases) in by_type {
        let starts = starts(&aliases);
        if !starts.is_empty() {
            let keys = json!({ "starts": starts, "evidence": { "specified": SOURCE } });
            drafts.add("policy-aliases", &of, "", keys);
        }
    }
    Ok(())
}

fn starts(aliases: &[Alias]) -> Object {
    let (mut starts, mut own) = (Object::new(), Vec::new());
    for Alias { r#type, alias, path } in aliases {
        let path = path.strip_prefix("properties.").unwrap_or(path);
        match alias.rsplit_once('/').filter(|(of, _)| r#type.eq_ignore_ascii_case(of)) {
            Some((_, name)) => own.push((name, path)),
            None => starts.insert(alias.as_str(), path),
        }
    }
    own.sort_by_key(|(name, _)| (name.len(), *name));
    let is_wrong = |starts: &Object, (name, path): (&str, &str)| {
        let found = rewritten(starts, name);
        plain_steps(found.as_deref().unwrap_or(name)) != plain_steps(path)
    };
    for &(name, path) in &own {
        let (from, to) = without_common_end(name, path);
        if is_wrong(&starts, (name, path)) && !starts.contains(from) {
            starts.insert(from, to);
        }
    }
    // A start may also have caught aliases that it is not meant for. The shorter come first.
    for &(name, path) in &own {
        if is_wrong(&starts, (name, path)) {
            starts.insert(name, path);
        }
    }
    starts
}

fn plain_steps(path: &str) -> Vec<String> {
    path.split('.').filter(|it| *it != "properties").map(str::to_lowercase).collect()
}

/// At least one step of the alias stays.
fn without_common_end<'a>(mut name: &'a str, mut path: &'a str) -> (&'a str, &'a str) {
    while let Some((start, last)) = name.rsplit_once('.') {
        let (way, end) = path.rsplit_once('.').unwrap_or(("", path));
        if !last.eq_ignore_ascii_case(end) {
            break;
        }
        (name, path) = (start, way.strip_suffix(".properties").unwrap_or(way));
    }
    (name, path)
}

#[test]
fn aliases_with_one_start_share_a_rewrite() {
    let alias = |name: &str, path: &str| Alias {
        r#type: "N/t".into(),
        alias: format!("N/t/{name}"),
        path: format!("properties.{path}"),
    };
    let aliases = [
        alias("plain", "plain"),
        alias("list[*].size", "list[*].properties.size"),
        alias("default.a", "a"),
        alias("default.b.c", "b.c"),
        alias("disk.size", "profile.disk.size"),
    ];
    assert_eq!(json!(starts(&aliases)), json!({ "default": "", "disk": "profile.disk" }));
}
