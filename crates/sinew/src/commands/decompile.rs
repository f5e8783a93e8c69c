//! `sinew decompile`, and what `decompile-params` shares with it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use sinew_decompile::CODE;
use sinew_driver::{decompile, shown};
use sinew_repair::{Coverage, Equivalence};
use sinew_source::{Diagnostic, Severity, SourceFile, Span};
use sinew_workspace::{FileKind, absolute};

use super::compiling::{DiagnosticsFormat, Reporting};
use crate::Outcome;
use crate::terminal::{self, count};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sinew decompile azuredeploy.json                Write azuredeploy.bicep, and any modules
  sinew decompile azuredeploy.json --outfile infra/main.bicep
  sinew check --fix azuredeploy.bicep             Then repair its faults")]
pub(crate) struct Args {
    /// The ARM template
    file: PathBuf,
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    reporting: Reporting,
}

#[derive(clap::Args)]
pub(super) struct Destination {
    /// Print the result instead of writing it beside the JSON
    #[arg(long, conflicts_with_all = ["outfile", "outdir"])]
    stdout: bool,
    /// Write the result to this file
    #[arg(long, value_name = "FILE", conflicts_with = "outdir")]
    outfile: Option<PathBuf>,
    /// Write the result into this folder
    #[arg(long, value_name = "DIR")]
    outdir: Option<PathBuf>,
    /// Replace files that exist
    #[arg(long)]
    force: bool,
}

pub(crate) fn run(args: &Args) -> Result<Outcome> {
    let source = decompile::read_json(&args.file)?;
    let target = args.destination.path(source.path(), FileKind::Bicep)?;
    let conversion = match decompile::template(&source, &target)? {
        Ok(conversion) => conversion,
        Err(error) => return Ok(args.reporting.diagnose(&[*error])),
    };
    args.destination.write(&conversion.decompiled.files)?;

    let mut diagnostics = conversion.diagnostics();
    let (warning, note) = match diagnostics.iter().any(Diagnostic::is_error) {
        true => (None, Some("the Bicep has errors, so it was not compared with the JSON".into())),
        false => match conversion.equivalence() {
            Equivalence::Same(coverage) => (None, Some(sameness(&coverage))),
            Equivalence::Differs(how, at) => {
                (Some((format!("the Bicep deploys something else: {how}"), at)), None)
            }
            Equivalence::Unsure(why, at) => {
                (Some((format!("cannot tell whether the Bicep deploys the same: {why}"), at)), None)
            }
        },
    };
    let placed = |(message, at): (_, Option<_>)| {
        Diagnostic::warning(CODE, at.unwrap_or(source.at(Span::default())), message)
    };
    diagnostics.extend(warning.map(placed));
    let outcome = args.reporting.diagnose(&diagnostics);
    if let Some(note) = note.filter(|_| args.reporting.format() != DiagnosticsFormat::Sarif) {
        terminal::remark(Severity::Note, note);
    }
    Ok(outcome)
}

fn sameness(coverage: &Coverage) -> String {
    let Coverage { declarations, undeployed, unopened, outputs, valuations, has_defaults } =
        *coverage;
    let gaps = [
        (!has_defaults).then(|| "the defaults, with which the JSON fails".into()),
        (undeployed > 0)
            .then(|| format!("{} that none of these deploys", count(undeployed, "resource"))),
        (unopened > 0)
            .then(|| format!("the inside of {} not at hand", count(unopened, "linked template"))),
    ];
    let compared = format!(
        "{}, their order and {} agree under {} of values",
        count(declarations, "resource"),
        count(outputs, "output"),
        count(valuations, "set"),
    );
    match Vec::from_iter(gaps.into_iter().flatten()).join(", and ") {
        gaps if gaps.is_empty() => format!("the Bicep deploys the same as the JSON: {compared}"),
        gaps => format!(
            "no difference was found, but not all was compared: {compared}; not compared: {gaps}"
        ),
    }
}

impl Destination {
    /// Of the first file, even if it is only printed.
    pub(super) fn path(&self, source: &Path, kind: FileKind) -> Result<PathBuf> {
        let beside = source.with_extension(kind.ending().trim_start_matches('.'));
        let path = match (&self.outfile, &self.outdir) {
            (Some(file), _) => absolute(file),
            (_, Some(folder)) => absolute(folder).join(beside.file_name().unwrap_or_default()),
            (None, None) => beside,
        };
        ensure!(
            FileKind::of(&path) == Some(kind),
            "{} is not a {} file",
            shown(&path),
            kind.ending()
        );
        Ok(path)
    }

    pub(super) fn write(&self, files: &[Arc<SourceFile>]) -> Result<()> {
        if self.stdout {
            let folder = files[0].path().with_file_name("");
            let headed = files[1..].iter().map(|file| {
                format!(
                    "\n// ---- {} ----\n\n{}",
                    sinew_workspace::relative(file.path(), &folder),
                    file.text()
                )
            });
            return terminal::emit(headed.fold(files[0].text().to_owned(), |all, it| all + &it));
        }
        decompile::write_all(files, self.force)
    }
}
