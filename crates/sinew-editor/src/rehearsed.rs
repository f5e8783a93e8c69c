//! What a rehearsal shows of one file: values, names, and what each run does.

use std::collections::BTreeMap;

use sinew_arm::{REDACTED, Value, show_holes};
use sinew_catalog::reference;
use sinew_check::{Report, Row, RowKind};
use sinew_compiler::Semantics;
use sinew_engine::{OperationKind, Outcome};
use sinew_syntax::DeclId;
use sinew_syntax::spelling::{property, quoted};

use crate::Page;
use crate::secrecy::{discreet, reads_secret};

const MAX_VALUES: usize = 6;
const MAX_VALUE_LINES: usize = 30;
const MAX_LINE_CHARACTERS: usize = 200;
const MAX_ROWS: usize = 12;
const MAX_FACTS: usize = 5;
const MAX_NAMES: usize = 3;

/// That of one stack which deploys the file.
pub struct Rehearsal<'a> {
    /// How the user knows the stack.
    pub title: &'a str,
    pub report: &'a Report,
}

/// The answers to a question that the rehearsals were asked.
pub fn describe_values(rehearsals: &[Rehearsal], page: &mut Page) {
    let mut values = Vec::<(String, Vec<String>)>::new();
    for Rehearsal { title, report } in rehearsals {
        let of_run = |run| {
            let attempts = report.attempts.iter().filter(|it| it.run == run);
            Vec::from_iter(attempts.flat_map(|it| &it.trace.answers).map(shown))
        };
        let (first, mut second) = (of_run(1), of_run(2));
        second.retain(|it| !first.contains(it));
        let first = first.into_iter().map(|it| (it, title.to_string()));
        for (value, occasion) in
            first.chain(second.into_iter().map(|it| (it, format!("the second run of {title}"))))
        {
            match values.iter_mut().find(|(known, _)| *known == value) {
                Some((_, occasions)) if occasions.contains(&occasion) => {}
                Some((_, occasions)) => occasions.push(occasion),
                None => values.push((value, vec![occasion])),
            }
        }
    }
    for (value, occasions) in values.iter().take(MAX_VALUES) {
        page.text(&format!("In {}:", some_of(occasions))).code(value);
    }
    if values.len() > MAX_VALUES {
        page.text(&format!("It has {} more values.", values.len() - MAX_VALUES));
    }
}

fn some_of(names: &[String]) -> String {
    let (named, rest) = names.split_at(names.len().min(MAX_NAMES));
    named.join(", ")
        + &if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) }
}

fn shown(value: &Value) -> String {
    let mut lines = Vec::new();
    write(&discreet(value), String::new(), "", &mut lines);
    if lines.len() > MAX_VALUE_LINES {
        lines.truncate(MAX_VALUE_LINES);
        lines.push("…".into());
    }
    let cut = |line: String| match line.char_indices().nth(MAX_LINE_CHARACTERS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    };
    Vec::from_iter(lines.into_iter().map(cut)).join("\n")
}

/// In Bicep's syntax. `start` is what its first line begins with.
fn write(value: &Value, start: String, indent: &str, lines: &mut Vec<String>) {
    let inner = format!("{indent}  ");
    match value {
        _ if lines.len() > MAX_VALUE_LINES => {}
        Value::Secret(_) => lines.push(start + REDACTED),
        Value::Unknown(unknown) => lines.push(start + &show_holes(unknown.hole())),
        Value::String(text) | Value::Partial(text) => {
            lines.push(start + &quoted(&show_holes(text)))
        }
        Value::Array(items) if !items.is_empty() => {
            lines.push(start + "[");
            items.iter().for_each(|item| write(item, inner.clone(), &inner, lines));
            lines.push(format!("{indent}]"));
        }
        Value::Object(object) if !object.is_empty() => {
            lines.push(start + "{");
            for (key, member) in object.iter() {
                write(member, format!("{inner}{}: ", property(&show_holes(key))), &inner, lines);
            }
            lines.push(format!("{indent}}}"));
        }
        _ => lines.push(format!("{start}{value}")),
    }
}

/// What each run does to what a declaration writes, and what the model knows of its type.
pub fn describe_runs(names: Semantics<'_>, id: DeclId, rehearsals: &[Rehearsal], page: &mut Page) {
    let (tree, mut left) = (names.tree(), MAX_ROWS);
    let place = tree.at(tree[id].name.span);
    let is_secret = names.body_property(id, "name").is_some_and(|it| reads_secret(names, it));
    for Rehearsal { title, report } in rehearsals {
        let rows = report.outlines().into_iter().flat_map(|outline| outline.rows);
        let rows = Vec::from_iter(rows.filter(|row| row.location == place));
        if !rows.is_empty() && left > 0 {
            let more = (rows.len() > left).then(|| format!("and {} more", rows.len() - left));
            page.text(&format!("In {title}:"))
                .list(rows.iter().take(left).map(|row| fates(row, is_secret)).chain(more));
            left = left.saturating_sub(rows.len());
        }
    }
    let is_written = tree[id].deployable().is_some_and(|it| !it.existing);
    if left == MAX_ROWS && is_written && rehearsals.iter().any(|it| !it.report.attempts.is_empty())
    {
        page.text("No rehearsed deployment writes it.");
    }
    if let Some((name, _)) = names.resource_type(id) {
        describe_facts(name, page);
    }
}

fn fates(row: &Row, is_secret: bool) -> String {
    let [first, second] =
        row.fates.map(|fate| Some(fate.word()).filter(|it| !it.is_empty()).unwrap_or("left alone"));
    let noun = match row.kind {
        RowKind::Module => "module".into(),
        RowKind::Resource | RowKind::Member => sinew_catalog::types::noun(row.id.resource_type()),
    };
    // A member is refused when Azure will not let the write delete it.
    let [first, second] = [first, second].map(|word| match (row.kind, word) {
        (RowKind::Member, "refused") => "its deletion is refused",
        _ => word,
    });
    let name = if is_secret && row.kind != RowKind::Member { REDACTED } else { row.id.name() };
    format!("{noun} '{}': {first} in the first run, {second} in the second", show_holes(name))
}

fn describe_facts(resource_type: &str, page: &mut Page) {
    let facts = sinew_catalog::of(resource_type);
    let mut entries = reference::entries(facts);
    if entries.is_empty() {
        page.text("The model has no facts about this type.");
        return;
    }
    entries.sort_by_key(|entry| entry.is_generated);
    let count = entries.len();
    page.markdown(&format!(
        "Of what the model knows, `sinew explain {}` lists all {count}:",
        facts.name
    ));
    page.list(entries.into_iter().take(MAX_FACTS).map(|entry| entry.sentence + "."));
}

/// The names that a declaration comes to have.
#[derive(Debug, PartialEq, Eq)]
pub struct Hint {
    /// Where the expression for its name ends.
    pub offset: u32,
    pub label: String,
}

/// For each resource and module whose name is computed, in order of place.
pub fn name_hints<'a>(
    names: Semantics<'_>,
    reports: impl Iterator<Item = &'a Report>,
) -> Vec<Hint> {
    let tree = names.tree();
    let mut found = BTreeMap::<_, Vec<String>>::new();
    let attempts = reports.flat_map(|it| &it.attempts).filter(|it| it.run == 1);
    for operation in attempts.flat_map(|it| &it.trace.operations) {
        let is_named = !matches!(operation.kind, OperationKind::Outputs | OperationKind::Sweep)
            && operation.outcome != Outcome::Skipped
            && operation.secret_id.is_none()
            && matches!(Value::text(operation.id.name()), Value::String(it) | Value::Partial(it) if !it.is_empty());
        let place = operation.site.locate();
        if is_named && !place.is_in_registry && place.location.file.path() == tree.file.path() {
            let name = quoted(&show_holes(operation.id.name()));
            let known = found.entry(place.location.span).or_default();
            known.extend(Some(name).filter(|it| !known.contains(it)));
        }
    }
    let hints = tree.decl_ids().filter_map(|id| {
        let value = names
            .body_property(id, "name")
            .filter(|it| tree.string(*it).is_none() && !reads_secret(names, *it))?;
        Some(Hint { offset: tree[value].span.end, label: some_of(found.get(&tree[id].name.span)?) })
    });
    let mut hints = Vec::from_iter(hints);
    hints.sort_by_key(|hint| hint.offset);
    hints
}
