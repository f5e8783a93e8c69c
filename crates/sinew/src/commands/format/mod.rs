//! `sinew format`.

mod style;

use std::collections::HashSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use similar::TextDiff;
use sinew_driver::{Sources, shown};
use sinew_format::{FormatError, Style};
use sinew_source::{Diagnostic, Files, MAX_FILE_BYTES, ReadError, Severity, SourceFile};
use sinew_syntax::parse;
use sinew_workspace::{
    BicepConfigs, Disk, Formatted, Unformatted, absolute, format_source, isolated, style_of,
};

use super::compiling::Reporting;
use crate::report;
use crate::terminal::{self, Bar, count};
use crate::{Outcome, stand_in};
use style::StyleFlags;

/// After this, a diff settles for more lines than it needs.
const DIFF_PATIENCE: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sinew format                      Format every file in this folder
  sinew format main.bicep --stdout
  sinew format --check              Fail if a file is not formatted
  sinew format - --stdin-filename prod.bicepparam")]
pub(crate) struct Args {
    /// Files and folders, or - for standard input [default: this folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Take every file that matches, such as 'infra/**/*.bicep'
    #[arg(long, value_name = "GLOB", conflicts_with = "paths")]
    pattern: Option<String>,
    /// Read standard input, with the kind and the configuration of this file
    #[arg(long, value_name = "FILE", conflicts_with = "pattern")]
    stdin_filename: Option<PathBuf>,
    /// Change nothing; name the files that would change, and fail if there are any
    #[arg(long, conflicts_with = "destination")]
    check: bool,
    /// Like --check, but print the changes
    #[arg(long, conflicts_with = "destination")]
    diff: bool,
    /// Print the result instead of replacing the source
    #[arg(long, group = "destination", conflicts_with = "pattern")]
    stdout: bool,
    /// Write the result to this file
    #[arg(long, value_name = "FILE", group = "destination", conflicts_with = "pattern")]
    outfile: Option<PathBuf>,
    /// Write the results into this folder
    #[arg(long, value_name = "DIR", group = "destination")]
    outdir: Option<PathBuf>,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    style: StyleFlags,
}

/// What became of one file.
enum Verdict {
    Unchanged,
    /// With what `--check` or `--diff` prints about it.
    Changed(String),
    /// It or its configuration has errors.
    Faulty(Vec<Diagnostic>),
}

pub(crate) fn run(args: &Args) -> Result<Outcome> {
    let sources = args.sources()?;
    let configs = BicepConfigs::new(Arc::new(Disk));
    let format = |file: &PathBuf| isolated(|| args.format(file, &sources, &configs))?;
    let verdicts: Vec<_> = sources.files.par_iter().map(format).collect();

    let (mut unchanged, mut changes) = (0, Vec::new());
    let (mut faults, mut failures) = (Vec::new(), Vec::new());
    for (file, verdict) in sources.files.iter().zip(verdicts) {
        match verdict {
            Ok(Verdict::Unchanged) => unchanged += 1,
            Ok(Verdict::Changed(report)) => changes.push(report),
            Ok(Verdict::Faulty(diagnostics)) => faults.extend(diagnostics),
            Err(error) => failures.push(error.context(format!("cannot format {}", shown(file)))),
        }
    }
    terminal::emit(terminal::harmless_lines(&changes.concat()))?;
    // Many files may share one faulty configuration.
    let mut seen = HashSet::new();
    faults.retain(|fault| seen.insert((fault.location.clone(), fault.code.clone())));
    let outcome = args.reporting.diagnose(&faults);
    failures.iter().for_each(report::fatal);
    if (sources.is_search || sources.files.len() > 1) && !stand_in::is_active() {
        args.summarise(changes.len(), unchanged, sources.files.len());
    }
    Ok(match failures.is_empty() {
        true if args.is_dry_run() && !changes.is_empty() => Outcome::Failed,
        true => outcome,
        false => Outcome::Exited(2),
    })
}

impl Args {
    fn is_dry_run(&self) -> bool {
        self.check || self.diff
    }

    fn paths(&self) -> impl Iterator<Item = &Path> {
        self.paths.iter().chain(self.style.stray_path()).map(PathBuf::as_path)
    }

    fn is_piped(&self) -> bool {
        self.stdin_filename.is_some() || self.paths().any(|path| path == "-")
    }

    fn sources(&self) -> Result<Sources> {
        let paths = Vec::from_iter(self.paths());
        let sources = if self.is_piped() {
            ensure!(paths.iter().all(|it| *it == "-"), "give either standard input or paths");
            Sources::named(self.stdin_filename.as_deref().unwrap_or(Path::new("stdin.bicep")))?
        } else if let Some(pattern) = &self.pattern {
            ensure!(paths.is_empty(), "give either --pattern or paths");
            Sources::matching(pattern, Sources::BICEP)?
        } else {
            let may_search = !paths.is_empty() || !stand_in::is_active();
            ensure!(may_search, "name a file or a folder, or give --pattern");
            Sources::at(&paths, &Bar::default())?
        };
        let is_one = sources.files.len() == 1 && !sources.is_search;
        ensure!(
            is_one || !(self.stdout || self.outfile.is_some()),
            "--stdout and --outfile take exactly one file"
        );
        Ok(sources)
    }

    fn format(&self, file: &Path, sources: &Sources, configs: &BicepConfigs) -> Result<Verdict> {
        let saved = if self.is_piped() { standard_input()? } else { Disk.read(file)? };
        let configured = configs.for_file(file).and_then(|it| style_of(&it).map_err(Arc::from));
        let style = match configured {
            Ok(configured) => self.style.over(configured),
            Err(fault) => return Ok(Verdict::Faulty(vec![Diagnostic::clone(&fault)])),
        };
        let formatted = match format_source(file, &saved, &style) {
            Err(Unformatted::Format(FormatError::Syntax(errors))) => {
                return Ok(Verdict::Faulty(errors));
            }
            other => other?,
        };
        if !self.is_dry_run() {
            self.deliver(file, sources, &formatted, &style)?;
        }
        Ok(match formatted.is_changed {
            false => Verdict::Unchanged,
            true if self.diff => Verdict::Changed(diff(&shown(file), &saved, &formatted)),
            true if self.check => {
                Verdict::Changed(terminal::harmless(&shown(file)).into_owned() + "\n")
            }
            true => Verdict::Changed(String::new()),
        })
    }

    fn deliver(
        &self,
        file: &Path,
        sources: &Sources,
        formatted: &Formatted,
        style: &Style,
    ) -> Result<()> {
        let target = match (&self.outfile, &self.outdir) {
            (Some(target), _) => absolute(target),
            (_, Some(folder)) => absolute(folder).join(file.strip_prefix(&sources.root)?),
            _ if self.is_piped() => return terminal::emit(&formatted.text),
            _ if self.stdout => return print_as_official(formatted, style),
            _ => return Ok(formatted.save_as(file)?),
        };
        formatted.save_as(&target).with_context(|| format!("cannot write {}", shown(&target)))
    }

    fn summarise(&self, changed: usize, unchanged: usize, all: usize) {
        let verb = if self.is_dry_run() { "would be formatted" } else { "formatted" };
        let skipped = match all - changed - unchanged {
            0 => String::new(),
            skipped => format!(", {skipped} skipped because of errors"),
        };
        let changed = count(changed, "file");
        terminal::tell(&format!("{changed} {verb}, {unchanged} unchanged{skipped}\n"));
    }
}

fn standard_input() -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    io::stdin().take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).context("standard input")?;
    ensure!(bytes.len() as u64 <= MAX_FILE_BYTES, ReadError::TooLarge);
    Ok(bytes)
}

/// `--stdout` replaces no file, so it can follow the official formatter even where that is
/// unsettled or wrong.
fn print_as_official(formatted: &Formatted, style: &Style) -> Result<()> {
    let official = sinew_format::format_as_official(&formatted.original, style)?;
    let reread = || parse(SourceFile::new("", &*official), formatted.original.dialect);
    if official != formatted.text && !reread().diagnostics.is_empty() {
        terminal::remark(
            Severity::Warning,
            "like the official formatter's, this output puts a decorator on one line with its \
             tuple item, which does not compile; without --stdout the two stay apart",
        );
    }
    terminal::emit(official)
}

fn diff(name: &str, saved: &[u8], formatted: &Formatted) -> String {
    // A byte-order mark is among the changes.
    let old = str::from_utf8(saved).unwrap_or(formatted.original.file.text());
    let diff = TextDiff::configure().timeout(DIFF_PATIENCE).diff_lines(old, &*formatted.text);
    diff.unified_diff().header(name, name).to_string()
}
