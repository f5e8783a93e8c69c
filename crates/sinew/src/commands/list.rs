//! `sinew list`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};
use sinew_driver::{Selected, shown};
use sinew_workspace::Entry;

use super::compiling::Restoring;
use super::selection::SelectionFlags;
use crate::Outcome;
use crate::report::{json as report, title};
use crate::terminal::{self, BOLD, Bar, count, harmless};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sinew list
  sinew list infra --format json")]
pub(crate) struct Args {
    /// Folders to search, or files [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The form of the list, which goes to standard output
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,
    #[command(flatten)]
    restoring: Restoring,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub(crate) fn run(args: &Args) -> Result<Outcome> {
    let selected = search(args.paths.clone(), args.restoring)?;
    match args.format {
        Format::Text => terminal::show(&text(&selected)),
        Format::Json => terminal::emit(format!("{:#}\n", document(&selected))),
    }?;
    Ok(Outcome::Passed)
}

/// Exactly what `check` takes.
pub(super) fn search(paths: Vec<PathBuf>, restoring: Restoring) -> Result<Selected> {
    let (flags, bar) = (SelectionFlags::of_paths(paths, restoring), Bar::default());
    flags.refuse_strays()?;
    let mut selected = flags.selection().load(&bar)?;
    selected.resolve_stacks(&bar);
    Ok(selected)
}

/// Each with the name of its stack in `sinew.toml`, if it has one.
fn entries(selected: &Selected) -> impl Iterator<Item = (&Entry, Option<&str>)> {
    selected.stacks.iter().flat_map(|stack| stack.entries.iter().map(|entry| (entry, stack.name())))
}

fn text(selected: &Selected) -> String {
    let (modules, deployments): (Vec<_>, Vec<_>) =
        entries(selected).partition(|(it, _)| it.is_idle_module);
    let line = |(entry, stack): &(&Entry, Option<&str>)| match stack {
        Some(stack) => format!("{}, in stack '{stack}'", title(entry)),
        None if entry.is_guess => title(entry) + ", which is a guess",
        None => title(entry),
    };
    let left_over = &selected.found.left_over;
    let sections = [
        (count(deployments.len(), "deployment"), Vec::from_iter(deployments.iter().map(line))),
        (
            count(modules.len(), "module") + " that no deployment switches on, checked alone",
            modules.iter().map(line).collect(),
        ),
        (
            count(left_over.len(), "parameter file")
                + " left over, for which no one template was found",
            left_over.iter().map(|path| shown(path)).collect(),
        ),
    ];
    let sections =
        sections.into_iter().filter(|(_, lines)| !lines.is_empty()).map(|(heading, lines)| {
            let lines: String =
                lines.iter().map(|line| format!("  {}\n", harmless(line))).collect();
            format!("{BOLD}{heading}{BOLD:#}\n{lines}")
        });
    Vec::from_iter(sections).join("\n")
}

fn document(selected: &Selected) -> Value {
    let deployments =
        entries(selected).map(|(entry, stack)| report::entry(entry, json!({ "stack": stack })));
    json!({
        "version": 1,
        "deployments": deployments.collect::<Value>(),
        "leftOver": selected.found.left_over.iter().map(|path| shown(path)).collect::<Value>(),
    })
}
