//! `sinew check`.

mod repairing;
mod watch;

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use anyhow::Result;
use sinew_driver::{Check, Checked, shown};
use sinew_source::Severity;

use super::selection::SelectionFlags;
use crate::Outcome;
use crate::report::{github, html, json, markdown, sarif, summary};
use crate::terminal::{self, Bar, count};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sinew check                                    Every deployment in this folder
  sinew check main.bicep -p environment=prod
  sinew check --together hub.bicep spoke.bicep   Two templates that share a network
  sinew check --after v1.bicep v2.bicep          An upgrade
  sinew check --since origin/main                What a pull request brings
  sinew check --fix                              Repair the source
  sinew check --format sarif > sinew.sarif")]
pub(crate) struct Args {
    #[command(flatten)]
    selection: SelectionFlags,
    /// Start from each deployment as it was at this git commit, and report only what is new
    #[arg(long, value_name = "REF", conflicts_with_all = ["after", "update_baseline", "diff"])]
    since: Option<String>,
    /// Add the linter's findings
    #[arg(long)]
    lint: bool,
    #[command(flatten, next_help_heading = "Repair")]
    repairing: repairing::Repairing,
    /// Check again whenever a file is saved
    #[arg(long, help_heading = "Report")]
    watch: bool,
    #[command(flatten, next_help_heading = "Report")]
    report: Reporting,
}

#[derive(clap::Args)]
struct Reporting {
    /// The form of the report, which goes to standard output
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,
    /// Show every finding in full, and everything that was left unchecked
    #[arg(short, long)]
    verbose: bool,
    /// Exit with 1 for these too
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    deny: Vec<Denied>,
    /// Exit with 0 whatever is found
    #[arg(long, conflicts_with = "deny")]
    exit_zero: bool,
    /// Leave out the findings that this file lists
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write all of today's findings to the baseline
    #[arg(long, conflicts_with = "watch")]
    update_baseline: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
    Github,
    Markdown,
    Html,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Denied {
    Warnings,
    /// Anything that was not rehearsed
    Unchecked,
}

pub(crate) fn run(args: &Args) -> Result<Outcome> {
    let check = args.check();
    if args.watch {
        return watch::run(args, &check);
    }
    args.selection.refuse_strays()?;
    if let Some(outcome) = args.repairing.fix(&check.selection)? {
        return Ok(outcome);
    }
    // The end of the process frees it much faster.
    args.publish(&ManuallyDrop::new(check.run(&Bar::default())?))
}

impl Args {
    fn check(&self) -> Check {
        Check {
            selection: self.selection.selection(),
            form: self.repairing.form(),
            since: self.since.clone(),
            adds_lints: self.lint,
            baseline: self.report.baseline.clone(),
            updates_baseline: self.report.update_baseline,
        }
    }

    fn publish(&self, checked: &Checked) -> Result<Outcome> {
        let Checked { summary, new_baseline, .. } = checked;
        if let Some((path, findings)) = new_baseline {
            let written = count(*findings, "finding");
            terminal::remark(Severity::Note, format_args!("wrote {written} to {}", shown(path)));
        }
        let Reporting { format, verbose, ref deny, exit_zero, .. } = self.report;
        match format {
            Format::Text => terminal::show(&summary::report(summary, verbose)),
            Format::Json => terminal::emit(json::report(summary)),
            Format::Sarif => terminal::emit(sarif::report(summary)),
            Format::Html => terminal::emit(html::page(summary, &checked.outlines())),
            Format::Markdown => terminal::emit(markdown::report(summary)),
            Format::Github => terminal::show(&github::report(summary, verbose)),
        }?;
        let is_denied = deny.iter().any(|denied| match denied {
            Denied::Warnings => summary.count(Severity::Warning) > 0,
            Denied::Unchecked => !summary.unchecked.is_empty(),
        });
        Ok(Outcome::failed_if((is_denied || summary.count(Severity::Error) > 0) && !exit_zero))
    }
}
