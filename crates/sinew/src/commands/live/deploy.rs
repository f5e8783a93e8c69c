//! `sinew deploy`.

use std::io::{self, IsTerminal};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use sinew_arm::ResourceId;
use sinew_deploy::{Conclusion, Deploy, Event, Operator, Review, Situation, Verdict};
use sinew_source::Severity;

use super::planning::{Planning, mention_denied_safe_form};
use crate::Outcome;
use crate::report::{deployment, plan};
use crate::terminal::{self, BOLD, harmless};

/// As a shell reports a program that SIGINT ended.
const INTERRUPTED: i32 = 130;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sinew deploy main.bicep -g network -p environment=prod
  sinew deploy main.bicepparam -l westeurope --keep-unlisted --yes")]
pub(crate) struct Args {
    /// Do not ask for confirmation
    #[arg(short, long)]
    yes: bool,
    /// Go on despite error findings. It decides nothing about what is unlisted
    #[arg(long)]
    force: bool,
    /// How long to wait for providers to be registered, before going on with a warning
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    provider_wait: u64,
    /// With `json`, standard output has only the result and the outputs
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,
    #[command(flatten)]
    planning: Planning,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub(crate) fn run(args: &Args) -> Result<Outcome> {
    let deploy = Deploy {
        is_forced: args.force,
        provider_wait: Duration::from_secs(args.provider_wait),
        situation: Situation::default(),
    };
    let situation = deploy.situation.clone();
    ctrlc::set_handler(move || {
        terminal::remark(Severity::Error, format_args!("interrupted: {situation}"));
        std::process::exit(INTERRUPTED);
    })
    .context("cannot listen for Ctrl-C")?;
    let loaded = args.planning.load()?;
    if let Some(review) = loaded.unloadable() {
        return args.show(&review).map(|()| Outcome::Failed);
    }
    let verdict = deploy.run(&loaded, &args.planning.connect()?, args)?;
    if let Verdict::Stopped(reason) = &verdict {
        terminal::remark(Severity::Error, format_args!("nothing was deployed: {reason}"));
    }
    Ok(Outcome::failed_if(!matches!(verdict, Verdict::Succeeded)))
}

impl Operator for Args {
    fn show(&self, review: &Review) -> Result<()> {
        mention_denied_safe_form(review);
        let text = plan::text::report(review, self.planning.verbose);
        match self.format {
            Format::Text => terminal::show(&text)?,
            Format::Json => terminal::tell(&text),
        }
        Ok(())
    }

    fn confirm(&self) -> Result<bool> {
        if self.yes {
            return Ok(true);
        }
        ensure!(
            io::stdin().is_terminal(),
            "there is no terminal to ask for confirmation: pass --yes"
        );
        terminal::tell(&format!("\n{BOLD}Deploy this?{BOLD:#} [y/N] "));
        let mut answer = String::new();
        io::stdin().read_line(&mut answer).context("cannot read the answer")?;
        Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
    }

    fn hear(&self, event: Event<'_>) {
        match event {
            Event::Registering { namespace } => {
                terminal::tell(&format!("Registering {namespace}\n"))
            }
            Event::Outdated { resource } => terminal::remark(
                Severity::Note,
                format_args!("{resource} has changed since it was read, so the plan is made again"),
            ),
            Event::Pruning { resource } => {
                terminal::tell(&format!("Deleting {}\n", harmless(resource)))
            }
            Event::Started { deployment } => {
                terminal::tell(&format!("\nDeploying '{}'\n", harmless(deployment)))
            }
            Event::Step { resource, stage } => terminal::tell(&deployment::step(resource, stage)),
            Event::Warning(message) => terminal::remark(Severity::Warning, message),
        }
    }

    fn wait<T>(&self, title: &'static str, work: impl FnOnce() -> T) -> T {
        terminal::waiting(title, work)
    }

    fn conclude(&self, id: &ResourceId, conclusion: &Conclusion) -> Result<()> {
        if let Conclusion::Failed(failures) = conclusion {
            terminal::tell(&deployment::failures(failures));
        }
        let ended = match (self.format, conclusion) {
            (Format::Json, _) => return terminal::emit(deployment::json(id, conclusion)),
            (Format::Text, Conclusion::Succeeded { outputs }) => {
                return terminal::show(&deployment::success(id, outputs));
            }
            (Format::Text, Conclusion::Canceled) => "was cancelled",
            (Format::Text, Conclusion::Failed(_)) => "failed",
        };
        terminal::remark(Severity::Error, format_args!("deployment '{}' {ended}", id.name()));
        Ok(())
    }
}
