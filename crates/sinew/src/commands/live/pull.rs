//! `sinew pull`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use sinew_deploy::Pulled;
use sinew_driver::shown;
use sinew_source::Severity;
use sinew_workspace::{Format, absolute, write_output};

use super::{Connecting, parse_name};
use crate::Outcome;
use crate::terminal::{self, Bar, count};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sinew pull -g network -g apps -o state.json
  sinew check --state state.json main.bicep -g network     Needs no credentials")]
pub(crate) struct Args {
    /// The resource groups to read
    #[arg(short = 'g', long, value_name = "NAME", required = true, num_args = 1.., value_parser = parse_name)]
    resource_group: Vec<String>,
    /// Write the state here, and not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Connection")]
    connecting: Connecting,
}

pub(crate) fn run(args: &Args) -> Result<Outcome> {
    let account = args.connecting.connect()?;
    let pulled =
        terminal::waiting("Reading Azure", || Pulled::read(&account, &args.resource_group))?;
    pulled.verify(&Bar::default())?;
    let Some(path) = args.output.as_deref().map(absolute) else {
        return terminal::emit(pulled.state.to_json()).map(|()| Outcome::Passed);
    };
    write_output(&path, Format::State, pulled.state.to_json().as_bytes())
        .with_context(|| format!("cannot write {}", shown(&path)))?;
    let resources = count(pulled.resources(), "resource");
    let policies = match pulled.policy_assignments() {
        0 => String::new(),
        number => format!(" and {}", count(number, "policy assignment")),
    };
    terminal::remark(
        Severity::Note,
        format_args!("wrote {resources}{policies} to {}", shown(&path)),
    );
    Ok(Outcome::Passed)
}
