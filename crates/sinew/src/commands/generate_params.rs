//! `sinew generate-params`.

use anyhow::{Context, Result, ensure};
use sinew_driver::shown;
use sinew_source::Severity;
use sinew_workspace::{FileKind, ParameterFile};

use super::compiling::{Input, Output, Reporting, Restoring};
use crate::{Outcome, terminal};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sinew generate-params main.bicep                    Write main.parameters.json
  sinew generate-params main.bicep --output-format bicepparam --include-params all

A file that exists keeps its values, and gains the parameters that it lacks.")]
pub(crate) struct Args {
    #[command(flatten)]
    input: Input,
    /// The kind of parameter file
    #[arg(long, value_name = "FORMAT", ignore_case = true, default_value = "json")]
    output_format: OutputFormat,
    /// Whether parameters that need no value are listed too
    #[arg(long, value_name = "WHICH", ignore_case = true, default_value = "requiredonly")]
    include_params: Included,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    restoring: Restoring,
    #[command(flatten)]
    reporting: Reporting,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum OutputFormat {
    Json,
    Bicepparam,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
#[value(rename_all = "lower")]
enum Included {
    RequiredOnly,
    All,
}

pub(crate) fn run(args: &Args) -> Result<Outcome> {
    let compiled = args.input.compile(&[FileKind::Bicep], args.restoring.wanted())?;
    let outcome = args.reporting.diagnose(&compiled.diagnostics());
    let (kind, ending) = match args.output_format {
        OutputFormat::Json => (FileKind::Json, "parameters.json"),
        OutputFormat::Bicepparam => (FileKind::BicepParameters, "bicepparam"),
    };
    for template in compiled.without_errors() {
        let file = ParameterFile::of(template, kind, args.include_params == Included::All);
        let beside = template.file().path().with_extension(ending);
        let path = args.output.path(&compiled, &beside)?;
        if args.output.stdout {
            terminal::emit(file.text(&path))?;
            continue;
        }
        let (name, is_source) = (shown(&path), template.inputs().contains(&path.as_path()));
        ensure!(!is_source, "refusing to write over {name}, which is a source file");
        let strays = file.save(&path, &compiled.workspace);
        for stray in strays.with_context(|| format!("cannot write {name}"))? {
            let kept = format!("{name} still gives '{stray}', which the template does not declare");
            terminal::remark(Severity::Warning, kept);
        }
    }
    Ok(outcome)
}
