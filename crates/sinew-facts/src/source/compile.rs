//! From rows to a pack.

use std::collections::{BTreeMap, HashSet};

use serde::Deserialize;
use serde_json::{Map, Value, json};
use sinew_arm::TypeName;

use super::Row;
use crate::kinds::{self, ErrorCode, ForKind, Noun};
use crate::pack::Writer;
use crate::written::read;
use crate::{Fact, Grounds, Kind, List, Versions};

/// Keys that any row may have, and that are not those of its kind.
const COMMON: [&str; 16] = [
    "id", "type", "since", "until", "evidence", "code", "status", "help", "unlisted", "retired",
    "lenient", "served", "replaces", "given", "refused", "accepted",
];

/// A row of this kind only has its `replaces`.
const RETRACTION: &str = "retract";

/// A row stands for a fact about each of its paths in each of its types.
const MAX_FACTS_OF_ROW: usize = 10_000;

#[derive(Deserialize)]
struct Common {
    id: String,
    since: Option<String>,
    until: Option<String>,
    evidence: Option<Grounds>,
    code: Option<String>,
    help: Option<String>,
    #[serde(default)]
    retired: bool,
    #[serde(default)]
    lenient: bool,
    #[serde(default)]
    served: bool,
}

/// Gives the pack's bytes, or a message for each row that is at fault.
pub fn compile(rows: &[Row]) -> Result<Vec<u8>, Vec<String>> {
    let mut compiler =
        Compiler { rows: standing(rows), writer: Writer::default(), faults: Vec::new() };
    let mut ids = HashSet::new();
    let twins = rows.iter().filter(|row| !ids.insert(row.id()));
    compiler.faults.extend(twins.map(|row| row.fault("another row has this id")));
    compiler.rows.extend(undeclared_codes(&compiler.rows));
    kinds::for_each(&mut compiler);
    let Compiler { rows: left, writer, mut faults } = compiler;
    faults.extend(left.iter().map(|row| row.fault(format!("there is no kind `{}`", row.kind))));
    if faults.is_empty() { Ok(writer.finish()) } else { Err(faults) }
}

/// The rows that nothing replaces, curated ones first. A name becomes the value at `name`.
fn standing(rows: &[Row]) -> Vec<Row> {
    let lists =
        rows.iter().filter_map(|row| read::<List<String>>(row.keys.get("replaces")?.clone()).ok());
    let replaced = Vec::from_iter(lists.flat_map(|list| list.0).map(|id| id.to_lowercase()));
    let is_replaced = |row: &Row| {
        let id = row.id().to_lowercase();
        replaced
            .iter()
            .any(|it| it.strip_suffix('*').map_or(*it == id, |start| id.starts_with(start)))
    };
    let stands = |row: &&Row| row.kind != RETRACTION && !(row.is_generated() && is_replaced(row));
    let mut rows = Vec::from_iter(rows.iter().filter(stands).cloned());
    rows.sort_by_key(Row::is_generated);
    for row in rows.iter_mut().filter(|row| row.kind == "name") {
        row.kind = kinds::Allowed::NAME.to_owned();
        row.keys.insert("path".into(), "name".into());
    }
    rows
}

/// A code that has no row of its own rests on the first row that names it.
fn undeclared_codes(rows: &[Row]) -> Vec<Row> {
    let code = |row: &Row| Some(row.keys.get("code")?.as_str()?.to_lowercase());
    let mut known: HashSet<_> =
        rows.iter().filter(|row| row.kind == ErrorCode::NAME).filter_map(code).collect();
    let firsts = rows.iter().filter(|row| code(row).is_some_and(|code| known.insert(code)));
    let error = |first: &Row| {
        let mut keys = first.keys.clone();
        keys.retain(|key, _| ["id", "code", "status", "evidence"].contains(&key.as_str()));
        Row { kind: ErrorCode::NAME.to_owned(), keys, file: first.file.clone() }
    };
    firsts.map(error).collect()
}

struct Compiler {
    /// Those of the kinds that are still to come.
    rows: Vec<Row>,
    writer: Writer,
    faults: Vec<String>,
}

impl ForKind for Compiler {
    fn run<K: Kind>(&mut self) {
        let mut facts = Vec::<Fact<K>>::new();
        for row in self.rows.extract_if(.., |row| row.kind == K::NAME) {
            match facts_of(&row) {
                Ok(more) => facts.extend(more),
                Err(fault) => self.faults.push(row.fault(fault)),
            }
        }
        let mut by_type = BTreeMap::<String, (TypeName, Vec<&Fact<K>>)>::new();
        for fact in &facts {
            for under in fact.filed_under(&fact.resource_type) {
                let (_, filed) =
                    by_type.entry(under.to_ascii_lowercase()).or_insert((under, Vec::new()));
                let overrules = |it: &&Fact<K>| !it.is_generated() && it.place() == fact.place();
                if !(fact.is_generated() && fact.place().is_some() && filed.iter().any(overrules)) {
                    filed.push(fact);
                }
            }
        }
        for (under, filed) in by_type.values() {
            if let ([_, second, ..], true) = (&filed[..], K::NAME == ErrorCode::NAME) {
                self.faults.push(format!("{}: another row is about the code {under}", second.id));
            }
            self.writer.add(under, filed);
        }
    }
}

/// One for each of its types and, if its `path` is a list, each of its paths.
fn facts_of<K: Kind>(row: &Row) -> Result<Vec<Fact<K>>, String> {
    let is_own =
        |key: &str| !COMMON.contains(&key) || (K::NAME, key) == (ErrorCode::NAME, "status");
    let (mut own, common): (Map<_, _>, Map<_, _>) =
        row.keys.clone().into_iter().partition(|(key, _)| is_own(key));
    let paths = match own.get_mut("path").and_then(Value::as_array_mut) {
        Some(paths) => Vec::from_iter(paths.drain(..).map(Some)),
        None => vec![None],
    };
    let types = row.types()?;
    if types.len().saturating_mul(paths.len()) > MAX_FACTS_OF_ROW {
        return Err(format!("its types times its paths are over the limit of {MAX_FACTS_OF_ROW}"));
    }
    let mut facts = Vec::new();
    for resource_type in types {
        for path in &paths {
            let mut keys = own.clone();
            keys.extend(path.clone().map(|path| ("path".to_owned(), path)));
            let Common { id, since, until, evidence, code, help, retired, lenient, served } =
                read(json!(common))?;
            if evidence.is_none() && K::NAME != Noun::NAME {
                return Err("it has no evidence".into());
            }
            let Grounds { footing, source } = evidence.unwrap_or_default();
            facts.push(Fact {
                id: lasting(id),
                resource_type: resource_type.clone(),
                versions: Versions { since: since.map(lasting), until: until.map(lasting) },
                footing,
                source: lasting(source),
                code: code.map(lasting),
                help: help.map(lasting),
                only_warns: retired || lenient,
                is_served: served,
                row: read(keys.into())?,
            });
        }
    }
    Ok(facts)
}

/// A fact borrows its text from a pack. Only a build or a tool compiles one, and only once.
fn lasting(text: String) -> &'static str {
    text.leak()
}
