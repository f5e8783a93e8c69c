//! `sinew pull`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use sinew_arm::ResourceId;
use sinew_azure::Surveyor;
use sinew_catalog::collections;
use sinew_catalog::types::POLICY_ASSIGNMENT;
use sinew_driver::shown;
use sinew_source::Severity;
use sinew_state::{Extent, Query};
use sinew_workspace::{Format, absolute, write_output};

use super::{Connecting, parse_name, subscription};
use crate::Outcome;
use crate::terminal::{self, count};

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
    let subscription = subscription(&account)?;
    let group = |name: &str| ResourceId::resource_group(subscription, name);
    let spelt = |name: &String| Ok(group(&account.client.spelling(&group(name))?));
    let groups = args.resource_group.iter().map(spelt).collect::<Result<Vec<_>>>()?;
    let whole = |group: &ResourceId| {
        [Extent::Descendants, Extent::Governance]
            .map(|extent| Query { extent, ..Query::of(group.clone()) })
    };

    let mut surveyor = Surveyor::new(&account.client)?;
    terminal::waiting("Reading Azure", || {
        surveyor.read(groups.iter().flat_map(whole).collect())?;
        surveyor.read_surroundings(subscription)?;
        surveyor.read_leftovers(subscription)
    })?;

    let mut state = surveyor.state;
    state.tenant = Some(account.tenant.clone());
    for (id, reason) in &state.unread {
        // A check on a state without these would pass, and miss what it is there to find.
        let has_children = collections::of_parent(id.resource_type()).any(|it| it.is_established());
        if has_children || groups.contains(id) {
            bail!("{reason}");
        }
        terminal::remark(Severity::Warning, format_args!("left out: {reason}"));
    }
    for group in &groups {
        let name = group.name();
        ensure!(
            state.resources.contains_key(group),
            "subscription {subscription} has no resource group '{name}'"
        );
    }
    let Some(path) = args.output.as_deref().map(absolute) else {
        return terminal::emit(state.to_json()).map(|()| Outcome::Passed);
    };
    write_output(&path, Format::State, state.to_json().as_bytes())
        .with_context(|| format!("cannot write {}", shown(&path)))?;
    let resources =
        count(state.resources.keys().filter(|id| !groups.contains(id)).count(), "resource");
    let policies =
        match state.policies.documents.keys().filter(|id| id.is_type(POLICY_ASSIGNMENT)).count() {
            0 => String::new(),
            number => format!(" and {}", count(number, "policy assignment")),
        };
    terminal::remark(
        Severity::Note,
        format_args!("wrote {resources}{policies} to {}", shown(&path)),
    );
    Ok(Outcome::Passed)
}
