//! Rows as files hold them.

mod compile;
mod files;

use std::collections::HashSet;

use serde_json::{Map, Value};
use sinew_arm::TypeName;

pub use compile::compile;
pub use files::read_folder;

use crate::List;
use crate::written::read;

/// How the id of each generated row begins.
pub const GENERATED: &str = "generated/";

/// The parsers limit nesting themselves: TOML's to 80 levels, and JSON's to 128.
const MAX_FILE_BYTES: usize = 32 << 20;

/// A row, not yet held against its kind.
#[derive(Clone, Debug)]
pub struct Row {
    /// The name of its table.
    pub kind: String,
    pub keys: Map<String, Value>,
    pub file: String,
}

/// Reads TOML, or JSON lines that each have the `row`'s kind, according to the file's name.
pub fn parse(file: &str, text: &str) -> Result<Vec<Row>, String> {
    if text.len() > MAX_FILE_BYTES {
        return Err(format!("{file}: it is over the limit of {} MiB", MAX_FILE_BYTES >> 20));
    }
    let row = |kind: String, keys| Row { kind, keys, file: file.to_owned() };
    let rows = match file.ends_with(".jsonl") {
        true => text
            .lines()
            .map(|line| {
                let mut keys: Map<_, _> =
                    serde_json::from_str(line).map_err(|it| it.to_string())?;
                Ok(row(read(keys.shift_remove("row").unwrap_or_default())?, keys))
            })
            .collect(),
        false => toml::from_str::<Map<String, Value>>(text).map_err(|it| it.to_string()).and_then(
            |tables| {
                let mut rows = Vec::new();
                for (kind, of_kind) in tables {
                    rows.extend(
                        read::<Vec<_>>(of_kind)?.into_iter().map(|it| row(kind.clone(), it)),
                    );
                }
                Ok(rows)
            },
        ),
    };
    rows.map_err(|error| format!("{file}: {error}"))
}

impl Row {
    pub fn id(&self) -> &str {
        self.keys.get("id").and_then(Value::as_str).unwrap_or("(no id)")
    }

    pub fn is_generated(&self) -> bool {
        self.id().starts_with(GENERATED)
    }

    /// Those that it is about. A race has its parties', and an error is filed under its code.
    pub fn types(&self) -> Result<Vec<TypeName>, String> {
        let at = |key: &str| self.keys.get(key).cloned().unwrap_or_default();
        let written = match self.kind.as_str() {
            "error" => vec![at("code")],
            "race" => {
                let parties =
                    [at("writers"), at("rivals")].map(|it| read(it).unwrap_or(Vec::new()));
                parties.iter().flatten().map(|party: &Value| party["type"].clone()).collect()
            }
            _ => vec![at("type")],
        };
        let (mut types, mut seen) = (Vec::new(), HashSet::new());
        for list in written {
            let list: List<TypeName> = read(list).map_err(|error| format!("its type: {error}"))?;
            types.extend(list.0.into_iter().filter(|it| seen.insert(it.clone())));
        }
        Ok(types)
    }

    /// A message about it.
    pub fn fault(&self, what: impl std::fmt::Display) -> String {
        format!("{}: {}: {what}", self.file, self.id())
    }
}
