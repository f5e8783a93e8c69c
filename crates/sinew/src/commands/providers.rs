//! `sinew providers`.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use sinew_source::Severity;
use sinew_workspace::{LoadedStack, ParameterSource, Providers, Standing};

use super::selection::SelectionFlags;
use crate::Outcome;
use crate::report::{Problem, providers as report, text};
use crate::terminal::{self, Bar};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sinew providers main.bicep
  sinew providers infra --format az | sh           Register them all
  sinew providers main.tf --missing --registered Microsoft.Network,Microsoft.Storage")]
pub(crate) struct Args {
    /// Give only what is not registered, and exit with 1 if there is any
    #[arg(long)]
    missing: bool,
    /// The form of the list, which goes to standard output
    #[arg(long, default_value = "table", ignore_case = true)]
    format: Format,
    #[command(flatten)]
    selection: SelectionFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[value(alias = "text")]
    Table,
    Json,
    /// Commands that register them
    Az,
    /// Blocks that register them
    Terraform,
    /// For Terraform's `external` data source, whose query gives the parameters
    TerraformExternal,
}

pub(crate) fn run(args: &Args) -> Result<Outcome> {
    let is_external = args.format == Format::TerraformExternal;
    let mut selection = args.selection.selection();
    if is_external {
        selection.parameters.extend(read_query()?);
    }
    args.selection.refuse_strays()?;
    let stacks = selection.load(&Bar::default())?.stacks;
    ensure!(
        !args.missing || stacks.iter().all(LoadedStack::knows_registrations),
        "--missing needs --registered or --state, to know what is registered"
    );
    let mut providers = Providers::of(&stacks);
    terminal::tell(&text::problems(&Vec::from_iter(providers.faults.iter().map(Problem::from))));
    if providers.faults.iter().any(|fault| fault.finding.severity == Severity::Error) {
        return Ok(Outcome::Failed);
    }
    if args.missing {
        providers
            .namespaces
            .retain(|it| matches!(it.standing, Standing::Missing | Standing::Unordered(_)));
    }
    let mut configurations = stacks.iter().flat_map(|stack| &stack.configurations);
    let as_list = configurations.all(|configuration| configuration.can_list_providers());
    match args.format {
        Format::Table => terminal::show(&report::table(&providers, args.missing)),
        Format::Json => terminal::emit(report::json(&providers)),
        Format::Az => terminal::emit(report::az(&providers)),
        Format::Terraform => terminal::emit(report::terraform(&providers, as_list)),
        Format::TerraformExternal => terminal::emit(report::external(&providers)),
    }?;
    if args.format != Format::Json {
        terminal::tell(&report::unchecked(&providers));
    }
    // Terraform would take any other status for a failure to answer.
    Ok(Outcome::failed_if(args.missing && !providers.namespaces.is_empty() && !is_external))
}

fn read_query() -> Result<Vec<ParameterSource>> {
    let text = std::io::read_to_string(std::io::stdin()).context("cannot read standard input")?;
    // The parser's own message could quote a secret.
    let query: Option<BTreeMap<String, Option<String>>> = match text.trim() {
        "" => None,
        text => {
            serde_json::from_str(text).ok().context("the query is not a JSON object of strings")?
        }
    };
    let given = query.into_iter().flatten().filter_map(|(name, value)| Some((name, value?)));
    Ok(given.map(|(name, value)| ParameterSource::Assignment { name, value }).collect())
}
