//! `sinew build-params`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::{json, to_string_pretty};
use sinew_driver::shown;
use sinew_workspace::{FileKind, absolute};

use super::compiling::{Building, Input, Output};
use crate::Outcome;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sinew build-params prod.bicepparam --outfile prod.parameters.json
  BICEP_PARAMETERS_OVERRIDES='{\"tier\": \"premium\"}' sinew build-params prod.bicepparam --stdout")]
pub(crate) struct Args {
    #[command(flatten)]
    input: Input,
    /// Fail unless this is the file that `using` names
    #[arg(long, value_name = "FILE", conflicts_with = "pattern")]
    bicep_file: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    building: Building,
}

pub(crate) fn run(args: &Args) -> Result<Outcome> {
    let compiled =
        args.input.compile(&[FileKind::BicepParameters], args.building.restoring.wanted())?;
    let (outcome, files) = args.building.build(&compiled)?;
    for file in files {
        if let (Some(expected), Some(using)) = (&args.bicep_file, file.using()) {
            let real = |path| std::fs::canonicalize(absolute(path)).ok();
            let using = using.file().path();
            ensure!(
                real(expected) == real(using),
                "the parameters are for {}, not {}",
                shown(using),
                expected.display()
            );
        }
        let Some(parameters) = file.parameters() else { continue };
        let mut text = to_string_pretty(&parameters.document)?;
        if args.output.stdout {
            let template_spec = file.template_spec_id();
            let template =
                file.using().and_then(|using| using.template()).filter(|_| template_spec.is_none());
            let template = template.map(to_string_pretty).transpose()?;
            text = json!({ "parametersJson": text, "templateJson": template, "templateSpecId": template_spec }).to_string();
        }
        args.output.write(&compiled, &file, text.as_bytes())?;
    }
    Ok(outcome)
}
