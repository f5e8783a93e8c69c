//! Generates rows from Azure's schemas, tables and recordings. The same input gives the same files.

mod aliases;
mod answers;
mod demands;
mod implied;
mod observed;
mod offerings;
mod tables;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::{Map, Value, json};
use sinew_arm::TypeName;
use sinew_facts::EVERY_TYPE;
use sinew_facts::source::{GENERATED, Row};

use crate::contradictions;
use crate::schemas::Known;
use observed::Observed;

/// Rows by their ids, which have yet to be marked as generated. The first for an id stands.
struct Drafts<'a> {
    known: &'a Known,
    rows: BTreeMap<String, Row>,
}

pub(crate) fn run(facts: &Path, known: &Known, recorded: &Path, tables: &Path) -> Result<()> {
    let observed = Observed::in_folder(recorded)?;
    let mut drafts = Drafts { known, rows: BTreeMap::new() };
    demands::add(&mut drafts)?;
    tables::add(&mut drafts, tables, &observed)?;
    implied::add(&mut drafts)?;
    offerings::add(&mut drafts, tables)?;
    aliases::add(&mut drafts, tables)?;
    observed.add_mutable(&mut drafts);

    // Unmarked, no draft is overruled by a curated row, so each meets the recordings.
    let judged = Vec::from_iter(drafts.rows.values().cloned());
    crate::install([crate::read(&facts.join("curated"))?, judged.clone()].concat())?;
    let contradictions = contradictions::find(recorded, &judged)?;
    for (row, what) in &contradictions {
        println!("dropped {}: {what}", row.id());
        drafts.rows.remove(row.id());
    }
    answers::add(&mut drafts, recorded)?;
    println!("{} rows, after {} were dropped", drafts.rows.len(), contradictions.len());
    write(&facts.join("generated"), drafts.rows.values())
}

fn write<'a>(folder: &Path, rows: impl Iterator<Item = &'a Row>) -> Result<()> {
    let mut files = BTreeMap::<&str, String>::new();
    for row in rows {
        let mut line = Map::from_iter([("row".to_owned(), json!(row.kind))]);
        line.extend(row.keys.clone());
        line["id"] = json!(format!("{GENERATED}{}", row.id()));
        *files.entry(&row.file).or_default() += &format!("{}\n", Value::Object(line));
    }
    fs::remove_dir_all(folder)?;
    fs::create_dir(folder)?;
    Ok(files.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))?)
}

impl Drafts<'_> {
    /// `about` tells it from the type's other rows. One for a type that no template can write, or
    /// for a `path` that no schema has, is left out.
    fn add(&mut self, kind: &str, of: &str, about: &str, keys: Value) {
        let Some(schema) = self.known.writable_versions(of).pop() else { return };
        let name = TypeName::from(schema.name.clone());
        if keys["path"].as_str().is_some_and(|path| !self.known.has(&name, path)) {
            return;
        }
        self.insert(kind, &name, about, keys);
    }

    /// As [`Self::add`], whatever the schemas have.
    fn insert(&mut self, kind: &str, name: &TypeName, about: &str, keys: Value) {
        let id = format!("{name}/{kind}/{about}").trim_end_matches('/').to_lowercase();
        let head = [("id".to_owned(), json!(id)), ("type".to_owned(), json!(name))];
        let stated = keys.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        let keys = head
            .into_iter()
            .chain(stated.map(|(key, value)| (key.clone(), value.clone())))
            .collect();
        let file =
            format!("{}.jsonl", name.namespace().to_lowercase().replace(EVERY_TYPE, "every-type"));
        self.rows.entry(id).or_insert(Row { kind: kind.to_owned(), keys, file });
    }
}
