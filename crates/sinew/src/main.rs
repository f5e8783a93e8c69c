//! The `sinew` command: arguments and rendering.

#![allow(clippy::disallowed_methods, reason = "the binary is where the machine is reached")]

mod commands;
mod report;
mod stand_in;
mod stray;
mod terminal;
mod threads;

use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Parser;

/// With the system's allocator, a rehearsal spends a quarter of its time allocating.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Bicep and ARM deployments that survive the second run.
#[derive(Parser)]
#[command(
    name = "sinew",
    version,
    after_help = "Examples:
  sinew check                       Rehearse every deployment in this folder twice
  sinew check main.bicepparam       Rehearse one, with its parameters
  sinew explain InUseSubnetCannotBeDeleted
  sinew build main.bicep            Write main.json, as the official compiler does

Exit status: 0 no errors, 1 errors were found, 2 sinew could not run."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
enum Command {
    /// Rehearse deployments twice on a model of Azure, and report what goes wrong
    Check(Box<commands::check::Args>),
    /// Show the deployments that a search finds, with their parameter files
    List(commands::list::Args),
    /// Write those deployments to sinew.toml, to be corrected there
    Init(commands::init::Args),
    /// Describe a rule, or an error code from a failed deployment
    Explain(commands::explain::Args),
    /// List the resource providers that deployments need, and why
    Providers(Box<commands::providers::Args>),
    /// Compile a .bicep file to an ARM template
    Build(commands::build::Args),
    /// Compile a .bicepparam file to a JSON parameter file
    BuildParams(commands::build_params::Args),
    /// Report what the compiler, the linter and a rehearsal find in each file
    Lint(commands::lint::Args),
    /// Lay out .bicep and .bicepparam files as the official formatter does
    Format(commands::format::Args),
    /// Run the language server, for an editor
    Lsp(commands::lsp::Args),
    /// Turn an ARM template into Bicep, and say whether it deploys the same
    Decompile(commands::decompile::Args),
    /// Turn a JSON parameter file into a .bicepparam file
    DecompileParams(commands::decompile_params::Args),
    /// Write a parameter file for a .bicep file
    GenerateParams(commands::generate_params::Args),
    /// Save the resources that a .bicepparam file deploys, or compare them with those saved
    Snapshot(commands::snapshot::Args),
    /// Upload a module to a registry
    Publish(commands::publish::Args),
    /// Answer the official compiler's JSON-RPC methods
    Jsonrpc(commands::jsonrpc::Args),
    /// Download the registry modules that a file uses
    Restore(commands::restore::Args),
    /// Install Azure's resource schemas
    Types(commands::types::Args),
    /// Save what exists in resource groups, for `check --state`
    Pull(Box<commands::live::pull::Args>),
    /// Show what a deployment would change in Azure, and what it would take away
    Plan(Box<commands::live::plan::Args>),
    /// Plan a deployment, and then make it without losing anything unasked
    Deploy(Box<commands::live::deploy::Args>),
    /// Run the model as a local Resource Manager that az and Terraform can deploy to
    Serve(Box<commands::serve::Args>),
    /// Print a shell's completion script
    Completions(commands::completions::Args),
}

/// How a command that could run turned out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Passed,
    Failed,
    /// With a status of its own, such as that of the program that `serve` ran.
    Exited(u8),
}

impl Outcome {
    fn failed_if(failed: bool) -> Self {
        if failed { Self::Failed } else { Self::Passed }
    }
}

fn main() -> ExitCode {
    match run() {
        Ok(Outcome::Passed) => ExitCode::SUCCESS,
        Ok(Outcome::Failed) => ExitCode::from(1),
        Ok(Outcome::Exited(status)) => ExitCode::from(status),
        Err(error) => {
            report::fatal(&error);
            ExitCode::from(2)
        }
    }
}

fn run() -> Result<Outcome> {
    let first = std::env::args_os().nth(1).unwrap_or_default();
    if let Some(version) = stand_in::version(&first) {
        return terminal::emit(version).map(|()| Outcome::Passed);
    }
    if let Some(name) = stand_in::absent_command(&first) {
        bail!("sinew has no `{name}` command: use the official Bicep CLI for it");
    }
    let command =
        Cli::try_parse().unwrap_or_else(|error| stray::withheld_from(error).exit()).command;
    threads::run(|| match &command {
        Command::Check(args) => commands::check::run(args),
        Command::List(args) => commands::list::run(args),
        Command::Init(args) => commands::init::run(args),
        Command::Explain(args) => commands::explain::run(args),
        Command::Providers(args) => commands::providers::run(args),
        Command::Build(args) => commands::build::run(args),
        Command::BuildParams(args) => commands::build_params::run(args),
        Command::Lint(args) => commands::lint::run(args),
        Command::Format(args) => commands::format::run(args),
        Command::Lsp(args) => commands::lsp::run(args),
        Command::Decompile(args) => commands::decompile::run(args),
        Command::DecompileParams(args) => commands::decompile_params::run(args),
        Command::GenerateParams(args) => commands::generate_params::run(args),
        Command::Snapshot(args) => commands::snapshot::run(args),
        Command::Publish(args) => commands::publish::run(args),
        Command::Jsonrpc(args) => commands::jsonrpc::run(args),
        Command::Restore(args) => commands::restore::run(args),
        Command::Types(args) => commands::types::run(args),
        Command::Pull(args) => commands::live::pull::run(args),
        Command::Plan(args) => commands::live::plan::run(args),
        Command::Deploy(args) => commands::live::deploy::run(args),
        Command::Serve(args) => commands::serve::run(args),
        Command::Completions(args) => commands::completions::run(args),
    })
}
