//! What `explain` prints of a rule, an error code and a type.

use sinew_catalog::reference::{self, Entry};
use sinew_catalog::{AzureError, Evidence, TypeFacts};
use sinew_check::Rule;

use crate::terminal::{BOLD, count};

const WIDTH: usize = 96;
/// A general code, such as BadRequest, has hundreds of causes, and a general rule as many codes.
const MAX_LISTED: usize = 20;

pub(super) fn of_all_rules() -> String {
    let of_faults = String::from_iter(sinew_check::rules::of_faults().map(summary_line));
    let line = |rule: &Rule| format!("{BOLD}{:<36}{BOLD:#} {}\n", rule.name, rule.summary);
    of_faults
        + &section(
            "The linter's",
            &String::from_iter(sinew_workspace::rules::of_linter().map(line)),
        )
}

fn summary_line(rule: &Rule) -> String {
    format!("{BOLD}{:<24}{BOLD:#} {}\n", rule.name, rule.summary)
}

pub(super) fn of_rule(rule: &Rule) -> String {
    let mut page = format!("{BOLD}{}{BOLD:#}: {}\n", rule.name, rule.summary);
    if !rule.explanation.is_empty() {
        page += &format!("\n{}\n", prose(rule.explanation));
    }
    page += &section("Remedy", &prose(rule.remedy));
    if let Some(example) = rule.example {
        page += &section("After this was deployed", example.before.unwrap_or_default());
        let flag =
            example.registered.map(|names| format!(", with --registered {}", names.join(",")));
        page += &section(&format!("This is reported{}", flag.unwrap_or_default()), example.bad);
        page += &section("This is not", example.good);
    }
    let errors = rule.predictions();
    let codes = match errors.len() {
        ..=MAX_LISTED => {
            errors.iter().map(|it| format!("{}: {}\n", it.code, cited(it.evidence()))).collect()
        }
        _ => prose(&Vec::from_iter(errors.iter().map(|it| it.code)).join(", ")),
    };
    page + &section("Azure may answer", &codes)
}

pub(super) fn of_code(error: AzureError) -> String {
    let details = error.details();
    let mut page = format!("{BOLD}{}{BOLD:#}: an error of Azure's\n", error.code);
    page += &section("Azure says", &prose(details.message.as_deref().unwrap_or_default()));
    let reason = details.unforeseeable.as_deref().unwrap_or_default();
    page += &section("No offline check can foresee it", &prose(reason));
    let rules: String = Rule::predicting(error).into_iter().map(summary_line).collect();
    page += &section("`sinew check` finds its causes with", &rules);
    page += &section("Known causes", &causes(error));
    page + &section("Evidence", &cited(error.evidence()))
}

fn causes(error: AzureError) -> String {
    let mut all = Vec::new();
    for facts in reference::types() {
        let entries = reference::entries(facts).into_iter().filter(|it| it.error == Some(error));
        all.extend(entries.map(|entry| bullet(&format!("{}: {}.", facts.name, entry.sentence))));
    }
    match all.len() {
        ..=MAX_LISTED => all.concat(),
        many => format!("There are {many}. `sinew explain TYPE` lists those of one type."),
    }
}

/// `inner` are its child types, or the types of a namespace.
pub(super) fn of_type(
    name: &str,
    facts: &'static TypeFacts,
    inner: &[&'static TypeFacts],
) -> String {
    let name = if facts.name.is_empty() { name } else { &facts.name };
    let (generated, curated): (Vec<_>, Vec<_>) =
        reference::entries(facts).into_iter().partition(|it| it.is_generated);
    let mut page = match curated.len() + generated.len() {
        0 if inner.is_empty() => format!(
            "{BOLD}{name}{BOLD:#}: no facts\n\nIt is stored and read back, and held only to what holds for every type.\n"
        ),
        0 => format!("{BOLD}{name}{BOLD:#}\n"),
        number => format!("{BOLD}{name}{BOLD:#}: {}\n", count(number, "fact")),
    };
    page += &section("From documents and reports", &String::from_iter(curated.iter().map(in_full)));
    let brief = generated.iter().map(|entry| bullet(&format!("{}.", entry.sentence)));
    let mut sources = Vec::from_iter(generated.iter().map(|entry| cited(entry.evidence) + "\n"));
    sources.sort();
    sources.dedup();
    page += &section(
        "From specifications and tables, which give at most a warning",
        &String::from_iter(brief.chain(sources)),
    );
    let line = |it: &&'static TypeFacts| {
        format!("{}: {}\n", it.name, count(reference::entries(it).len(), "fact"))
    };
    page + &section("Types within it", &String::from_iter(inner.iter().map(line)))
}

fn in_full(entry: &Entry) -> String {
    let code = entry.error.map(|error| format!(" ({})", error.code)).unwrap_or_default();
    format!(
        "{}  {}: {}\n",
        bullet(&format!("{}{code}.", entry.sentence)),
        entry.id,
        cited(entry.evidence)
    )
}

fn cited(evidence: Evidence) -> String {
    format!("{} ({})", evidence.source, evidence.footing.name())
}

/// A section without a body is left out.
fn section(title: &str, body: &str) -> String {
    match body.trim_end() {
        "" => String::new(),
        body => format!("\n{BOLD}{title}{BOLD:#}\n{}\n", textwrap::indent(body, "  ")),
    }
}

fn bullet(text: &str) -> String {
    let options = textwrap::Options::new(WIDTH).initial_indent("- ").subsequent_indent("  ");
    textwrap::fill(text, options.break_words(false)) + "\n"
}

fn prose(text: &str) -> String {
    textwrap::fill(text, WIDTH)
}
