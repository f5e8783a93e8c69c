//! `sinew explain`.

mod own_codes;

use std::collections::HashSet;
use std::io::{self, Read};

use anyhow::{Context, Result, bail};
use sinew_catalog::{AzureError, errors};
use sinew_check::{REWRITE, RULES, Rule};
use sinew_source::{MAX_FILE_BYTES, SourceFile};

use crate::Outcome;
use crate::terminal::{self, BOLD};
use own_codes::{OWN_CODES, OwnCode};

const WIDTH: usize = 96;
const MAX_TYPOS: usize = 3;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sinew explain                              List the rules
  sinew explain child-deleted
  sinew explain InUseSubnetCannotBeDeleted
  sinew explain - < pipeline.log             Every known error code in a log")]
pub(crate) struct Args {
    /// A rule, an Azure error code or text that holds one; `-` reads standard input
    #[arg(value_name = "RULE-OR-CODE")]
    words: Vec<String>,
}

pub(crate) fn run(args: &Args) -> Result<Outcome> {
    let text = match args.words.join(" ").as_str() {
        "" => RULES.iter().map(|rule| summary_line(rule)).collect(),
        "-" => explain(SourceFile::decode("-", &standard_input()?).text())?,
        question => explain(question)?,
    };
    terminal::show(&text)?;
    Ok(Outcome::Passed)
}

fn standard_input() -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    io::stdin()
        .take(MAX_FILE_BYTES)
        .read_to_end(&mut bytes)
        .context("cannot read standard input")?;
    Ok(bytes)
}

fn explain(question: &str) -> Result<String> {
    let words = question.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    let words: HashSet<String> = words.map(str::to_ascii_lowercase).collect();
    let mut rules: Vec<&Rule> =
        RULES.iter().copied().chain([&REWRITE]).filter(|rule| words.contains(rule.name)).collect();
    let mut codes: Vec<&AzureError> = errors::ALL
        .iter()
        .copied()
        .filter(|error| words.contains(&error.code.to_ascii_lowercase()))
        .collect();
    // Azure wraps the real error in general ones, such as DeploymentFailed, that no rule predicts.
    if codes.iter().any(|error| !predicting(error).is_empty()) {
        codes.retain(|error| !predicting(error).is_empty());
    }
    // In a log, a word such as "unsupported" is a code only before a closing bracket.
    let is_asked = |code: &&OwnCode| {
        question.trim().eq_ignore_ascii_case(code.name)
            || question.contains(&format!("{}]", code.name))
    };
    let own_codes: Vec<&OwnCode> = OWN_CODES.iter().filter(is_asked).collect();
    if rules.is_empty() && codes.is_empty() && own_codes.is_empty() {
        bail!("sinew knows no such rule or Azure error code; {}", hint(question.trim()));
    }
    for only in codes.iter().map(|error| predicting(error)).filter(|rules| rules.len() == 1) {
        rules.extend(only.first().filter(|rule| !rules.contains(rule)));
    }
    let pages = codes.into_iter().map(code_page).chain(rules.into_iter().map(rule_page));
    Ok(pages.chain(own_codes.into_iter().map(own_code_page)).collect::<Vec<_>>().join("\n"))
}

fn predicting(error: &AzureError) -> Vec<&'static Rule> {
    let predicts = |rule: &&Rule| rule.errors.iter().any(|known| known.code == error.code);
    RULES.iter().copied().filter(predicts).collect()
}

fn hint(question: &str) -> String {
    if question.len() == "BCP000".len() && question.starts_with("BCP") {
        return format!(
            "the compiler's codes are at https://aka.ms/bicep/core-diagnostics#{question}"
        );
    }
    let names =
        RULES.iter().map(|rule| rule.name).chain(errors::ALL.iter().map(|error| error.code));
    let names = names.chain(OWN_CODES.iter().map(|code| code.name));
    let similar = names.filter(|name| name.len().abs_diff(question.len()) <= MAX_TYPOS);
    let typos = |name: &str| strsim::levenshtein(&name.to_lowercase(), &question.to_lowercase());
    match similar.map(|name| (typos(name), name)).min() {
        Some((..=MAX_TYPOS, name)) => format!("did you mean {name}?"),
        _ => "`sinew explain` lists the rules".into(),
    }
}

fn code_page(error: &AzureError) -> String {
    let mut page = format!("{BOLD}{}{BOLD:#}: an error of Azure's\n", error.code);
    if let Some(message) = error.message {
        page += &section("Azure says", &prose(message));
    }
    let causes: String = predicting(error).into_iter().map(summary_line).collect();
    if !causes.is_empty() {
        page += &section("`sinew check` finds its causes with", &causes);
    }
    page + &section("Evidence", &prose(&evidence(error)))
}

fn own_code_page(OwnCode { name, summary, remedy }: &OwnCode) -> String {
    format!("{BOLD}{name}{BOLD:#}: {summary}\n{}", section("Remedy", &prose(remedy)))
}

fn rule_page(rule: &Rule) -> String {
    let mut page =
        format!("{BOLD}{}{BOLD:#}: {}\n\n{}\n", rule.name, rule.summary, prose(rule.explanation));
    page += &section("Remedy", &prose(rule.remedy));
    if let Some(before) = rule.example.before {
        page += &section("After this was deployed", before);
    }
    let registered =
        rule.example.registered.map(|names| format!(", with --registered {}", names.join(",")));
    page +=
        &section(&format!("This is reported{}", registered.unwrap_or_default()), rule.example.bad);
    page += &section("This is not", rule.example.good);
    let codes: Vec<_> =
        rule.errors.iter().map(|error| format!("{}: {}", error.code, evidence(error))).collect();
    if !codes.is_empty() {
        page += &section("Azure may answer", &codes.join("\n"));
    }
    page
}

fn evidence(error: &AzureError) -> String {
    format!("{} ({})", error.evidence.source, error.evidence.footing.name())
}

fn summary_line(rule: &Rule) -> String {
    format!("{BOLD}{:<24}{BOLD:#} {}\n", rule.name, rule.summary)
}

fn section(title: &str, body: &str) -> String {
    format!("\n{BOLD}{title}{BOLD:#}\n{}\n", textwrap::indent(body.trim_end(), "  "))
}

fn prose(text: &str) -> String {
    textwrap::fill(text, WIDTH)
}

/// The summary, explanation and remedy of a rule, or of any other code that a problem can have.
pub(crate) fn description_of(code: &str) -> [String; 3] {
    let rule = Rule::named(code).or((code == REWRITE.name).then_some(&REWRITE));
    match (rule, OWN_CODES.iter().find(|own| own.name == code)) {
        (Some(rule), _) => [rule.summary, rule.explanation, rule.remedy].map(str::to_owned),
        (_, Some(own)) => [own.summary, own.summary, own.remedy].map(str::to_owned),
        (None, None) => [
            format!("Bicep diagnostic {code}"),
            format!("The Bicep compiler reports {code} here, as the official one does."),
            format!("https://aka.ms/bicep/core-diagnostics#{code} describes it."),
        ],
    }
}
