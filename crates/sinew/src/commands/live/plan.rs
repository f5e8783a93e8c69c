//! `sinew plan`.

use anyhow::Result;

use super::planning::{Planning, mention_denied_safe_form};
use crate::report::{self, plan};
use crate::{Outcome, terminal};

/// Terraform's status for a plan with changes.
const HAS_CHANGES: u8 = 2;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sinew plan main.bicep -g network -p environment=prod
  sinew plan main.bicepparam -l westeurope --format markdown > plan.md")]
pub(crate) struct Args {
    /// The form of the plan, which goes to standard output
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,
    /// Exit as Terraform does: with 0 for no changes, 1 for any error, and 2 for changes
    #[arg(long)]
    detailed_exitcode: bool,
    #[command(flatten)]
    planning: Planning,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
}

pub(crate) fn run(args: &Args) -> Result<Outcome> {
    match publish(args) {
        // The usual status for this would read as "there are changes".
        Err(error) if args.detailed_exitcode => {
            report::fatal(&error);
            Ok(Outcome::Failed)
        }
        outcome => outcome,
    }
}

fn publish(args: &Args) -> Result<Outcome> {
    let loaded = args.planning.load()?;
    let review = match loaded.unloadable() {
        Some(review) => review,
        None => {
            let account = args.planning.connect()?;
            terminal::waiting("Reading Azure", || loaded.review(&account))?
        }
    };
    mention_denied_safe_form(&review);
    match args.format {
        Format::Text => terminal::show(&plan::text::report(&review, args.planning.verbose)),
        Format::Json => terminal::emit(plan::json::report(&review)),
        Format::Markdown => terminal::emit(plan::markdown::report(&review)),
    }?;
    Ok(match review.has_errors() {
        false if args.detailed_exitcode && review.has_changes() => Outcome::Exited(HAS_CHANGES),
        failed => Outcome::failed_if(failed),
    })
}
