//! What the commands of the official compiler have in common.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use sinew_compiler::Compilation;
use sinew_driver::{Build, Built, Compiled, Sources, shown};
use sinew_source::{Diagnostic, Severity};
use sinew_workspace::{FileKind, Format, Restore, absolute, write_output};

use crate::report::{Problem, one_line, sarif, text};
use crate::terminal::{self, Bar};
use crate::{Outcome, stand_in};

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub(super) struct Input {
    /// The source file
    pub file: Option<PathBuf>,
    /// Take every file that matches, such as 'infra/**/*.bicep'
    #[arg(long, value_name = "GLOB")]
    pub pattern: Option<String>,
}

#[derive(clap::Args)]
#[group(multiple = false)]
pub(super) struct Output {
    /// Print the result instead of writing it beside the source
    #[arg(long, conflicts_with = "pattern")]
    pub stdout: bool,
    /// Write the result to this file
    #[arg(long, value_name = "FILE", conflicts_with = "pattern")]
    outfile: Option<PathBuf>,
    /// Write the result into this folder
    #[arg(long, value_name = "DIR")]
    outdir: Option<PathBuf>,
}

#[derive(clap::Args)]
pub(super) struct Reporting {
    /// `default` is the official compiler's one-line form, used when run as `bicep`
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    diagnostics_format: Option<DiagnosticsFormat>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum DiagnosticsFormat {
    Text,
    Default,
    Sarif,
}

#[derive(Clone, Copy, Default, clap::Args)]
pub(super) struct Restoring {
    /// Use only the registry modules that are already cached
    #[arg(long)]
    no_restore: bool,
}

#[derive(clap::Args)]
pub(super) struct Building {
    /// Give each child one owner, resolve self references and order writes; see also SINEW_SAFE
    #[arg(long)]
    safe: bool,
    #[command(flatten)]
    pub restoring: Restoring,
    #[command(flatten)]
    pub reporting: Reporting,
}

impl Input {
    /// `kinds` are those that the command takes.
    pub(super) fn compile(&self, kinds: &[FileKind], restore: Restore) -> Result<Compiled> {
        let sources = match &self.file {
            Some(file) => Sources::file(file, kinds),
            None => Sources::matching(self.pattern.as_deref().unwrap_or_default(), kinds),
        };
        Compiled::of(sources?, restore, &Bar::default())
    }
}

impl Building {
    /// Reports on the files, and gives those that are fit to be written.
    pub(super) fn build(&self, compiled: &Compiled) -> Result<(Outcome, Vec<Arc<Compilation>>)> {
        let build = Build { is_safe: self.safe, gravest_lint: stand_in::gravest_lint() };
        let built = build.run(compiled, &Bar::default())?;
        Ok((self.reporting.tell_of_build(compiled, &built), built.files))
    }
}

impl Output {
    /// Where the flags put a file that would otherwise lie `beside` its source.
    pub(super) fn path(&self, compiled: &Compiled, beside: &Path) -> Result<PathBuf> {
        Ok(match (&self.outfile, &self.outdir) {
            (Some(file), _) => absolute(file),
            (_, Some(folder)) => absolute(folder).join(beside.strip_prefix(&compiled.root)?),
            (None, None) => beside.to_owned(),
        })
    }

    /// Puts what was built from `source` where the flags ask.
    pub(super) fn write(
        &self,
        compiled: &Compiled,
        source: &Compilation,
        json: &[u8],
    ) -> Result<()> {
        if self.stdout {
            return terminal::emit(json);
        }
        let own = if source.parameters().is_some() { Format::Parameters } else { Format::Template };
        let beside = source.file().path().with_extension("json");
        let is_beside = self.outfile.is_none() && self.outdir.is_none();
        let format = if is_beside { Format::Compiled } else { own };
        let path = self.path(compiled, &beside)?;
        ensure!(
            !source.inputs().contains(&path.as_path()),
            "refusing to write over {}, which is a source file of this build",
            shown(&path)
        );
        std::fs::create_dir_all(path.with_file_name(""))
            .and_then(|()| write_output(&path, format, json))
            .with_context(|| format!("cannot write {}", shown(&path)))
    }
}

impl Reporting {
    pub(super) fn format(&self) -> DiagnosticsFormat {
        let usual = if stand_in::is_active() {
            DiagnosticsFormat::Default
        } else {
            DiagnosticsFormat::Text
        };
        self.diagnostics_format.unwrap_or(usual)
    }

    pub(super) fn render(&self, problems: &[Problem<'_>]) -> String {
        match self.format() {
            DiagnosticsFormat::Text => text::problems(problems),
            DiagnosticsFormat::Default => one_line::problems(problems),
            DiagnosticsFormat::Sarif => sarif::log(problems, &[]),
        }
    }

    /// Shows the problems on standard error. The command has failed if one is an error.
    pub(super) fn tell(&self, problems: &[Problem<'_>]) -> Outcome {
        terminal::tell(&self.render(problems));
        Outcome::failed_if(problems.iter().any(Problem::is_error))
    }

    pub(super) fn tell_of_build(&self, compiled: &Compiled, built: &Built) -> Outcome {
        let outcome = self.tell(&Vec::from_iter(built.messages.iter().flat_map(Problem::all_of)));
        self.mention_missing_schemas(compiled);
        outcome
    }

    pub(super) fn mention_missing_schemas(&self, compiled: &Compiled) {
        if self.format() != DiagnosticsFormat::Sarif && compiled.lacks_schemas() {
            terminal::remark(
                Severity::Note,
                "without Azure's schemas, properties are not checked and type names keep your \
                 spelling, which can change guid(x.id); `sinew types update` installs them",
            );
        }
    }

    pub(super) fn diagnose<'a>(&self, all: impl IntoIterator<Item = &'a Diagnostic>) -> Outcome {
        self.tell(&Vec::from_iter(all.into_iter().map(Problem::from)))
    }
}

impl Restoring {
    pub(super) fn wanted(&self) -> Restore {
        if self.no_restore { Restore::Nothing } else { Restore::Missing }
    }
}
