//! `sinew build`.

use anyhow::Result;
use sinew_workspace::FileKind;

use super::compiling::{Building, Input, Output};
use crate::Outcome;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sinew build main.bicep
  sinew build main.bicep --stdout
  sinew build --pattern 'infra/**/main.bicep' --outdir out")]
pub(crate) struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    building: Building,
}

pub(crate) fn run(args: &Args) -> Result<Outcome> {
    let compiled = args.input.compile(&[FileKind::Bicep], args.building.restoring.wanted())?;
    let (outcome, files) = args.building.build(&compiled)?;
    for file in files {
        if let Some(template) = file.template() {
            args.output.write(&compiled, &file, &serde_json::to_vec_pretty(template)?)?;
        }
    }
    Ok(outcome)
}
