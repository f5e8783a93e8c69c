//! `sinew init`.

use std::path::Path;

use anyhow::{Context, Result, bail};
use sinew_driver::{settings_file, shown};
use sinew_source::Severity;
use sinew_workspace::{Entry, Settings, absolute, relative, write_atomically};

use super::compiling::Restoring;
use crate::Outcome;
use crate::terminal::{self, count};

const HEADER: &str = "\
# The deployments that `sinew init` found. Correct them here; `sinew list` shows the result.
#
# Each stack has a cloud of its own, so put deployments that share resources into one, in order.
# A search still finds what is not listed. Add what is not deployed to `exclude`.
version = 1
exclude = []
";

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sinew init
  sinew init --stdout    What an existing sinew.toml does not list yet")]
pub(crate) struct Args {
    /// Print the result instead of writing it
    #[arg(long)]
    stdout: bool,
    #[command(flatten)]
    restoring: Restoring,
}

pub(crate) fn run(args: &Args) -> Result<Outcome> {
    let existing = settings_file(None);
    if let Some(file) = existing.as_ref().filter(|_| !args.stdout) {
        bail!("{} exists already; `sinew init --stdout` prints what it does not list", shown(file));
    }
    let mut text = if existing.is_some() { String::new() } else { HEADER.to_owned() };
    let file = existing.unwrap_or_else(|| absolute(Path::new(Settings::FILE_NAME)));
    let folder = file.parent().unwrap_or(&file);
    let selected = super::list::search(Vec::new(), args.restoring)?;
    let unlisted = selected.stacks.iter().filter(|stack| stack.name().is_none());
    let entries =
        Vec::from_iter(unlisted.flat_map(|it| &it.entries).filter(|it| !it.is_idle_module));
    text.extend(entries.iter().map(|entry| stack(entry, folder)));
    if !selected.found.left_over.is_empty() {
        text += "\n# No one template was found for these parameter files:\n";
        text.extend(
            selected
                .found
                .left_over
                .iter()
                .map(|it| format!("# {}\n", quoted(&relative(it, folder)))),
        );
    }
    if args.stdout {
        return terminal::emit(terminal::harmless_lines(&text)).map(|()| Outcome::Passed);
    }
    write_atomically(&file, text.as_bytes())
        .with_context(|| format!("cannot write {}", shown(&file)))?;
    let written = count(entries.len(), "deployment");
    terminal::remark(Severity::Note, format_args!("wrote {written} to {}", shown(&file)));
    Ok(Outcome::Passed)
}

/// It is named after the one file that no other deployment has.
fn stack(entry: &Entry, folder: &Path) -> String {
    let name = quoted(&relative(entry.parameter_files.last().unwrap_or(&entry.path), folder));
    let path = quoted(&relative(&entry.path, folder));
    let parameters = entry.parameter_files.iter().filter(|it| **it != entry.path).map(|file| {
        let file = relative(file, folder);
        // As after -p, `@` tells a file from an assignment or JSON.
        let mark = if file.contains(['=', '{', '@']) { "@" } else { "" };
        format!("parameters = [{}]\n", quoted(&format!("{mark}{file}")))
    });
    let doubt = if entry.is_guess { "# This pair is a guess.\n" } else { "" };
    format!(
        "\n{doubt}[[stack]]\nname = {name}\n[[stack.deployment]]\npath = {path}\n{}",
        String::from_iter(parameters)
    )
}

fn quoted(text: &str) -> String {
    toml_writer::ToTomlValue::to_toml_value(&toml_writer::TomlStringBuilder::new(text).as_basic())
}
