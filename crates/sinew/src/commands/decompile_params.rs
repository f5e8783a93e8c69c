//! `sinew decompile-params`.

use std::path::PathBuf;

use anyhow::Result;
use sinew_driver::decompile;
use sinew_workspace::FileKind;

use super::compiling::Reporting;
use super::decompile::Destination;
use crate::Outcome;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sinew decompile-params prod.json --bicep-file main.bicep    Write prod.bicepparam")]
pub(crate) struct Args {
    /// The JSON parameter file
    file: PathBuf,
    /// The Bicep file for `using` to name
    #[arg(long, value_name = "FILE")]
    bicep_file: Option<PathBuf>,
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    reporting: Reporting,
}

pub(crate) fn run(args: &Args) -> Result<Outcome> {
    let source = decompile::read_json(&args.file)?;
    let target = args.destination.path(source.path(), FileKind::BicepParameters)?;
    let decompiled = match decompile::parameters(&source, &target, args.bicep_file.as_deref()) {
        Ok(decompiled) => decompiled,
        Err(error) => return Ok(args.reporting.diagnose(&[*error])),
    };
    args.destination.write(&decompiled.files)?;
    Ok(args.reporting.diagnose(&decompiled.diagnostics))
}
