//! `sinew explain`.

mod pages;

use std::io::{self, Read};

use anyhow::{Context, Result};
use sinew_check::Rule;
use sinew_driver::explain::{self, Mentioned};
use sinew_source::{MAX_FILE_BYTES, SourceFile};
use sinew_workspace::rules;

use crate::{Outcome, terminal};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sinew explain                              List the rules
  sinew explain child-deleted
  sinew explain InUseSubnetCannotBeDeleted
  sinew explain Microsoft.KeyVault/vaults    What is known of a type
  sinew explain - < pipeline.log             Every known error code in a log")]
pub(crate) struct Args {
    /// A rule, a resource type, an Azure error code or text that holds one; `-` reads standard input
    #[arg(value_name = "RULE-TYPE-OR-CODE")]
    words: Vec<String>,
}

pub(crate) fn run(args: &Args) -> Result<Outcome> {
    let text = match args.words.join(" ").as_str() {
        "" => pages::of_all_rules(),
        "-" => explain_text(SourceFile::decode("-", &standard_input()?).text())?,
        question => match explain::as_type(question) {
            Some(name) => explain_type(name)?,
            None => explain_text(question)?,
        },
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

fn explain_type(name: &str) -> Result<String> {
    let inner = explain::types_inside(name)?;
    Ok(pages::of_type(name, sinew_catalog::of(name), &inner))
}

fn explain_text(question: &str) -> Result<String> {
    let Mentioned { codes, rules } = explain::mentioned_in(question)?;
    let pages = codes.into_iter().map(pages::of_code).chain(rules.into_iter().map(pages::of_rule));
    Ok(Vec::from_iter(pages).join("\n"))
}

/// The summary, explanation and remedy of any code that a problem can have.
pub(crate) fn description_of(code: &str) -> [String; 3] {
    match rules::named(code) {
        Some(Rule { summary, explanation: "", remedy, .. }) => {
            [summary, summary, remedy].map(|it| it.to_string())
        }
        Some(rule) => [rule.summary, rule.explanation, rule.remedy].map(str::to_owned),
        None => [
            format!("Bicep diagnostic {code}"),
            format!("The Bicep compiler reports {code} here, as the official one does."),
            format!("https://aka.ms/bicep/core-diagnostics#{code} describes it."),
        ],
    }
}
