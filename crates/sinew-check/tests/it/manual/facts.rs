use sinew_catalog::reference::{self, Entry};
use sinew_catalog::{AzureError, Depth, Evidence, TypeFacts};

use super::table;

const INTRODUCTION: &str = "\
# Facts

These pages list the curated facts of each namespace, with their evidence. `sinew explain TYPE` also prints those that are generated from specifications. [The model](../../reference/model.md) says what the footings mean, and [facts/README.md](../../../facts/README.md) how to add a fact. A fact that holds for several types counts for each.
";

/// Each page's file name and text.
pub(super) fn pages() -> Vec<(String, String)> {
    let types = reference::types();
    let namespaces =
        types.chunk_by(|a, b| a.name.namespace().eq_ignore_ascii_case(b.name.namespace()));
    let (mut pages, mut index) = (vec![("errors.md".to_owned(), errors())], Vec::new());
    for types in namespaces {
        let curated =
            Vec::from_iter(types.iter().map(|it| (*it, curated(it))).filter(|it| !it.1.is_empty()));
        let Some((first, _)) = curated.first() else { continue };
        let title = if first.name == "*" { "Every type" } else { first.name.namespace() };
        let file = format!("{}.md", title.to_lowercase().replace(' ', "-"));
        let facts: usize = curated.iter().map(|(_, entries)| entries.len()).sum();
        index.push(vec![
            format!("[{title}]({file})"),
            curated.len().to_string(),
            facts.to_string(),
        ]);
        let sections: String =
            curated.iter().map(|(facts, entries)| section(facts, entries)).collect();
        pages.push((file, format!("# {title}\n{sections}")));
    }
    let entries = Vec::from_iter(types.iter().flat_map(|it| reference::entries(it)));
    let generated = entries.iter().filter(|it| it.is_generated).count();
    let with = |depth| types.iter().filter(|it| it.depth == depth).count();
    let totals = format!(
        "There are {} curated facts and {generated} generated ones. {} types are judged by curated facts, and {} by generated ones alone. [Error codes](errors.md) have a page of their own.",
        entries.len() - generated,
        with(Depth::Curated),
        with(Depth::Generated),
    );
    let index = table(&["Namespace", "Types", "Curated facts"], index);
    pages.push(("README.md".to_owned(), format!("{INTRODUCTION}\n{totals}\n\n{index}")));
    pages
}

fn curated(facts: &'static TypeFacts) -> Vec<Entry> {
    reference::entries(facts).into_iter().filter(|it| !it.is_generated).collect()
}

fn section(facts: &TypeFacts, entries: &[Entry]) -> String {
    let line = |entry: &Entry| {
        let code = entry.error.map(|error| format!(" `{}`.", error.code)).unwrap_or_default();
        format!("- {}.{code} {}\n", entry.sentence, cite(entry.evidence))
    };
    let name = facts.name.split_once('/').map_or("In general", |(_, rest)| rest);
    format!("\n## {name}\n\n{}", String::from_iter(entries.iter().map(line)))
}

fn errors() -> String {
    let mut errors = Vec::from_iter(AzureError::all());
    errors.sort_by_key(|error| error.code);
    let line = |error: &AzureError| {
        let reason = error
            .details()
            .unforeseeable
            .as_ref()
            .map(|it| format!(" No offline check can foresee it. {it}"));
        format!("- `{}`.{} {}\n", error.code, reason.unwrap_or_default(), cite(error.evidence()))
    };
    format!(
        "# Error codes\n\nA finding carries no other code of Azure's than these. Where a refusal is on record but its code is not, the finding has none.\n\n{}",
        String::from_iter(errors.iter().map(line))
    )
}

fn cite(evidence: Evidence) -> String {
    format!("({}: {})", evidence.footing.name(), evidence.source)
}
