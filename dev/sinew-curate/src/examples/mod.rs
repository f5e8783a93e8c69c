//! Runs each row's examples on the model.

mod derived;
mod scene;

use serde_json::{Value, json};
use sinew_arm::TypeName;
use sinew_facts::source::Row;

use scene::{Scene, merge, place};

const ABSENT: &str = "(absent)";

/// Empty if each example is refused or accepted as the row says, for each of its types and paths.
pub(crate) fn faults(row: &Row) -> Vec<String> {
    if row.is_generated() {
        return Vec::new();
    }
    let paths = match row.keys.get("path") {
        Some(Value::Array(paths)) => Vec::from_iter(paths.iter().filter_map(Value::as_str)),
        path => vec![path.and_then(Value::as_str).unwrap_or("name")],
    };
    let types = row.types().unwrap_or_default();
    let cases = types.iter().flat_map(|own| paths.iter().map(move |path| (own, *path)));
    let failed = cases.filter_map(|(own, path)| Some((own, run(row, own, path).err()?)));
    Vec::from_iter(failed.map(|(own, fault)| row.fault(format!("for {own}, {fault}"))).next())
}

fn run(row: &Row, own: &TypeName, path: &str) -> Result<(), String> {
    if !["name", "value", "constraint", "change"].contains(&row.kind.as_str()) {
        return derived::run(row, own, path);
    }
    let refused = row.keys.get("refused").ok_or("it has no `refused` example")?;
    let unchanged = (row.kind == "change").then(|| json!([refused[0], refused[0]]));
    let accepted = row.keys.get("accepted").or(unchanged.as_ref());
    let accepted = accepted.ok_or("it has no `accepted` example")?;
    match [refused, accepted]
        .map(|example| Scene::new(row, own, bodies(row, path, example))?.breaks())
    {
        [Ok(true), Ok(false)] => Ok(()),
        [Err(fault), _] | [_, Err(fault)] => Err(fault),
        [Ok(false), _] => Err(format!("the `refused` example does not break it at `{path}`")),
        [_, Ok(true)] => Err("the `accepted` example breaks it".into()),
    }
}

fn given(row: &Row) -> Value {
    row.keys.get("given").cloned().unwrap_or(json!({}))
}

/// The write, with the bodies around it under their prefixes' names.
fn bodies(row: &Row, path: &str, example: &Value) -> Value {
    let mut all = given(row);
    match row.kind.as_str() {
        "constraint" => merge(&mut all, example),
        "change" => {
            let mut old = scene::own_part(&all);
            merge(&mut old, &all["old"]);
            for (body, value) in [(&mut old, &example[0]), (&mut all, &example[1])] {
                if value != ABSENT {
                    place(body, path, value);
                }
            }
            all["old"] = old;
        }
        _ => place(&mut all, path, example),
    }
    all
}
