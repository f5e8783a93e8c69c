//! `sinew lint`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use sinew_driver::{Compiled, Sources, load_settings, shown};
use sinew_repair::LintFixes;
use sinew_source::Severity;

use super::compiling::{DiagnosticsFormat, Reporting, Restoring};
use crate::Outcome;
use crate::report::Problem;
use crate::terminal::{self, Bar, count};

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("fixing")))]
#[command(after_help = "Examples:
  sinew lint                 Every file in this folder
  sinew lint main.bicep
  sinew lint --fix infra
  sinew lint --pattern '**/*.bicepparam' --diagnostics-format sarif > lint.sarif")]
pub(crate) struct Args {
    /// Files and folders; by default, the working folder
    paths: Vec<PathBuf>,
    /// Take every file that matches, such as 'infra/**/*.bicep'
    #[arg(long, value_name = "GLOB", conflicts_with = "paths")]
    pattern: Option<String>,
    /// Apply the fixes that cannot change what is deployed
    #[arg(long, group = "fixing")]
    fix: bool,
    /// Print what --fix would change, and exit with 1 if there is anything
    #[arg(long, group = "fixing", conflicts_with = "diagnostics_format")]
    diff: bool,
    /// With --fix or --diff: also those that can, or that change a file's parameters or outputs
    #[arg(long, requires = "fixing")]
    unsafe_fixes: bool,
    #[command(flatten)]
    restoring: Restoring,
    #[command(flatten)]
    reporting: Reporting,
}

pub(crate) fn run(args: &Args) -> Result<Outcome> {
    let settings = load_settings(None)?;
    let mut compiled = args.compile()?;
    if args.diff {
        let LintFixes { draft, count: fixes, .. } = args.fixes(&compiled);
        terminal::emit(terminal::harmless_lines(&draft.diff(shown)))?;
        terminal::remark(
            Severity::Note,
            format_args!("--fix would fix {}", count(fixes, "problem")),
        );
        return Ok(Outcome::failed_if(fixes > 0));
    }
    if args.fix {
        let LintFixes { draft, count: fixes, .. } = args.fixes(&compiled);
        draft.save()?;
        if fixes > 0 {
            let files = count(draft.changes().count(), "file");
            terminal::tell(&format!("Fixed {} in {files}.\n\n", count(fixes, "problem")));
            compiled = args.compile()?;
        }
    }
    let messages = compiled.lint(&settings, &Bar::default())?;
    let problems = Vec::from_iter(Problem::all_of(&messages));
    // The official compiler prints this one format, of this one command, on standard output.
    if args.reporting.format() == DiagnosticsFormat::Sarif {
        terminal::emit(args.reporting.render(&problems))?;
    } else {
        args.reporting.tell(&problems);
    }
    args.reporting.mention_missing_schemas(&compiled);
    Ok(Outcome::failed_if(problems.iter().any(Problem::is_error)))
}

impl Args {
    fn compile(&self) -> Result<Compiled> {
        let bar = Bar::default();
        let sources = match &self.pattern {
            Some(pattern) => Sources::matching(pattern, Sources::BICEP),
            None => Sources::at(&Vec::from_iter(self.paths.iter().map(PathBuf::as_path)), &bar),
        }?;
        ensure!(!sources.files.is_empty(), "found no .bicep or .bicepparam file");
        Compiled::of(sources, self.restoring.wanted(), &bar)
    }

    fn fixes(&self, compiled: &Compiled) -> LintFixes {
        let fixes = compiled.lint_fixes(self.unsafe_fixes);
        for error in &fixes.unsaved {
            let (file, cause) = (shown(&error.path), &error.cause);
            terminal::remark(Severity::Warning, format_args!("cannot fix {file}: {cause}"));
        }
        fixes
    }
}
