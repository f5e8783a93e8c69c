//! `sinew restore`.

use anyhow::Result;
use sinew_source::Severity;
use sinew_workspace::{FileKind, Restore};

use super::compiling::{Input, Reporting};
use crate::{Outcome, terminal};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sinew restore main.bicep
  sinew restore --pattern '**/*.bicep' --force")]
pub(crate) struct Args {
    #[command(flatten)]
    input: Input,
    /// Download modules again even if they are cached
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    reporting: Reporting,
}

pub(crate) fn run(args: &Args) -> Result<Outcome> {
    let wanted = if args.force { Restore::All } else { Restore::Missing };
    let compiled = args.input.compile(&[FileKind::Bicep, FileKind::BicepParameters], wanted)?;
    for (reference, cause) in &compiled.workspace.stale {
        let kept = format!("cannot restore '{reference}', so its cached copy stays: {cause}");
        terminal::remark(Severity::Warning, kept);
    }
    Ok(args.reporting.diagnose(&compiled.restore_failures()))
}
