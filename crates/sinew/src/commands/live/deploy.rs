//! `sinew deploy`.

use std::io::{self, IsTerminal};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::json;
use sinew_arm::{Object, ResourceId, Value};
use sinew_azure::{Client, Complaint, Ending, Error, Submission};
use sinew_catalog::types::DEPLOYMENT_STACK;
use sinew_check::ProviderNeed;
use sinew_engine::Mode;
use sinew_plan::{Plan, holds_secret, stack_request};
use sinew_source::Severity;

use super::discretion::Discretion;
use super::planning::{Planned, Planning};
use super::progress::Progress;
use crate::Outcome;
use crate::report::plan::{self, Review};
use crate::terminal::{self, BOLD, GOOD, harmless};

/// How often a plan is made, while what it rests on keeps changing.
const MAX_PLANS: usize = 4;
/// As a shell reports a program that SIGINT ended.
const INTERRUPTED: i32 = 130;
const JSON_VERSION: u32 = 1;

/// What is true of Azure at this moment, to be said if sinew has to stop.
static STANDING: Mutex<String> = Mutex::new(String::new());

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
    stand("nothing has been deployed".to_owned());
    ctrlc::set_handler(|| {
        terminal::remark(Severity::Error, format_args!("interrupted: {}", standing()));
        std::process::exit(INTERRUPTED);
    })
    .context("cannot listen for Ctrl-C")?;
    let loaded = args.planning.load()?;
    if let Some(review) = loaded.unloadable() {
        return args.show(&review).map(|()| Outcome::Failed);
    }
    let account = args.planning.connect()?;
    for _ in 0..MAX_PLANS {
        let planned = loaded.plan(&account)?;
        args.show(&planned.review)?;
        if let Some(reason) = args.objection(&planned)? {
            return Ok(stopped(&reason));
        }
        let discretion = Discretion::of(&planned.plan);
        let outcome = args.carry_out(&account.client, &planned, &discretion).map_err(|error| {
            let pruned = planned.plan.deletions.iter().map(|child| &child.id);
            anyhow!(discretion.redact(&format!("{error:#}; {}", standing()), pruned))
        });
        if let Some(outcome) = outcome? {
            return Ok(outcome);
        }
    }
    Ok(stopped(&format!("the live state changed under each of {MAX_PLANS} plans")))
}

impl Args {
    fn show(&self, review: &Review) -> Result<()> {
        let text = plan::text::report(review, self.planning.verbose);
        match self.format {
            Format::Text => terminal::show(&text)?,
            Format::Json => terminal::tell(&text),
        }
        Ok(())
    }

    fn objection(&self, planned: &Planned<'_>) -> Result<Option<String>> {
        if !planned.plan.blockers.is_empty() {
            return Ok(Some("the template would take away what it does not list".into()));
        }
        if planned.review.has_errors() && !self.force {
            return Ok(Some("the plan has errors, and --force was not given".into()));
        }
        if self.yes {
            return Ok(None);
        }
        ensure!(
            io::stdin().is_terminal(),
            "there is no terminal to ask for confirmation: pass --yes"
        );
        terminal::tell(&format!("\n{BOLD}Deploy this?{BOLD:#} [y/N] "));
        let mut answer = String::new();
        io::stdin().read_line(&mut answer).context("cannot read the answer")?;
        let is_yes = matches!(answer.trim().to_lowercase().as_str(), "y" | "yes");
        Ok((!is_yes).then(|| "it was not confirmed".into()))
    }

    /// `None` if the plan is out of date.
    fn carry_out(
        &self,
        client: &Client,
        planned: &Planned<'_>,
        discretion: &Discretion<'_>,
    ) -> Result<Option<Outcome>> {
        let Planned { plan, review, surveyor, id, parameters } = planned;
        let submission = Submission {
            id: id.clone(),
            location: id.group().is_none().then(|| plan.deployment.location.to_string()),
            template: plan.deployment.template.json.clone(),
            parameters: parameters.clone(),
            is_complete: plan.deployment.mode == Mode::Complete,
            stack: stack_request(&plan.deployment, &surveyor.state),
        };
        let last_run = client.last_run(id)?;
        let progress = Progress::new(plan, discretion);
        let patience = Duration::from_secs(self.provider_wait);
        if let Some(reason) = register(client, &review.providers, patience)? {
            return Ok(Some(stopped(&reason)));
        }
        // Nothing is deleted for the sake of a deployment that Azure would not start.
        if !plan.deletions.is_empty() {
            let verdict =
                client.validate(&submission).or_else(|it| refusal(it).map(Ending::Failed))?;
            if !matches!(verdict, Ending::Succeeded) {
                return self.conclude(id, progress, verdict, Object::new()).map(Some);
            }
        }
        if let Some(changed) = surveyor.changed(&plan.watched)?.first() {
            let note = format!(
                "{} has changed since it was read, so the plan is made again",
                discretion.describe(changed)
            );
            terminal::remark(Severity::Note, note);
            return Ok(None);
        }
        if let Err(error) = prune(client, plan, discretion) {
            let reason = format!("pruning failed: {}", refusal(error)?);
            let pruned = plan.deletions.iter().map(|child| &child.id);
            return Ok(Some(stopped(&discretion.redact(&reason, pruned))));
        }
        self.submit(client, plan, progress, &submission, last_run.as_ref()).map(Some)
    }

    fn submit(
        &self,
        client: &Client,
        plan: &Plan,
        mut progress: Progress<'_>,
        submission: &Submission,
        last_run: Option<&Value>,
    ) -> Result<Outcome> {
        let id = &submission.id;
        let (name, commands) = (id.name(), commands_for(id));
        stand(format!("deployment '{name}' may have started in Azure: {commands}"));
        let running = match client.submit(submission, last_run) {
            Ok(running) => running,
            Err(error) => {
                return self.conclude(id, progress, Ending::Failed(refusal(error)?), Object::new());
            }
        };
        stand(format!("deployment '{name}' is still running in Azure: {commands}"));
        terminal::tell(&format!("\nDeploying '{}'\n", harmless(name)));
        let ending = running.follow(&mut |steps| progress.update(steps))?;
        let outputs = match ending {
            Ending::Succeeded => {
                stand(format!("deployment '{name}' succeeded, but its outputs were not read"));
                public_outputs(&running.outputs()?, plan)
            }
            Ending::Failed(_) | Ending::Canceled => Object::new(),
        };
        stand(format!("deployment '{name}' has ended"));
        self.conclude(id, progress, ending, outputs)
    }

    fn conclude(
        &self,
        id: &ResourceId,
        progress: Progress<'_>,
        ending: Ending,
        outputs: Object,
    ) -> Result<Outcome> {
        let name = harmless(id.name());
        let status = match &ending {
            Ending::Succeeded => "Succeeded",
            Ending::Canceled => "Canceled",
            Ending::Failed(why) => {
                terminal::tell(&progress.failures(why));
                "Failed"
            }
        };
        match (self.format, &ending) {
            (Format::Json, _) => {
                let result = json!({ "version": JSON_VERSION, "id": id.to_string(), "status": status, "outputs": outputs });
                terminal::emit(format!("{result:#}\n"))?;
            }
            (Format::Text, Ending::Succeeded) => {
                let lines = outputs.iter().map(|(name, it)| format!("{name} = {}", it.at("value")));
                let lines: String = lines.map(|line| format!("  {}\n", harmless(&line))).collect();
                let heading = if lines.is_empty() { "" } else { " Outputs:" };
                terminal::show(&format!("\n{GOOD}Deployed '{name}'.{GOOD:#}{heading}\n{lines}"))?;
            }
            (Format::Text, Ending::Canceled) => {
                terminal::remark(Severity::Error, format_args!("deployment '{name}' was cancelled"))
            }
            (Format::Text, Ending::Failed(_)) => {
                terminal::remark(Severity::Error, format_args!("deployment '{name}' failed"))
            }
        }
        Ok(Outcome::failed_if(!matches!(ending, Ending::Succeeded)))
    }
}

/// Returns why it cannot go on, if the caller may not register a provider that is surely needed.
fn register(client: &Client, needs: &[ProviderNeed], patience: Duration) -> Result<Option<String>> {
    let mut needs = Vec::from_iter(needs);
    needs.sort_by_key(|need| !need.surely_fails());
    let mut started = Vec::new();
    for (at, need) in needs.iter().enumerate() {
        let (subscription, namespace) =
            (need.subscription.as_deref().unwrap_or_default(), need.namespace.as_str());
        match client.register(subscription, namespace) {
            Ok(()) => {
                terminal::tell(&format!("Registering {namespace}\n"));
                started.push((subscription, namespace));
            }
            Err(error) if error.status() != Some(403) => return Err(error.into()),
            Err(_) if need.surely_fails() => {
                let names = Vec::from_iter(needs[at..].iter().map(|need| need.namespace.as_str()))
                    .join(", ");
                return Ok(Some(format!(
                    "you may not register providers in subscription {subscription}. Have an owner or \
                     a contributor of it run `az provider register --wait --namespace` for {names}"
                )));
            }
            Err(_) => terminal::remark(
                Severity::Warning,
                format_args!("you may not register {namespace}, which {} may need", need.user()),
            ),
        }
    }
    let pending = terminal::waiting("Waiting for the providers", || {
        client.await_registrations(started, patience)
    })?;
    for (_, namespace) in pending {
        terminal::remark(
            Severity::Warning,
            format_args!(
                "{namespace} is still registering; deploying anyway, which fails only in a region \
                 that is not ready"
            ),
        );
    }
    Ok(None)
}

fn prune(client: &Client, plan: &Plan, discretion: &Discretion<'_>) -> Result<(), Error> {
    for child in &plan.deletions {
        let name = discretion.describe(&child.id);
        stand(format!("nothing has been deployed, but pruning had reached {name}"));
        terminal::tell(&format!("Deleting {}\n", harmless(&name)));
        client.delete(&child.id, child.api_version.as_deref().unwrap_or_default())?;
    }
    Ok(())
}

/// Azure's reason for not starting a deployment; an error if it gave none that settles that.
fn refusal(error: Error) -> Result<Complaint> {
    match error {
        Error::Refused { status: 400..=407 | 409..=428, complaint, .. } => Ok(*complaint),
        other => bail!(other),
    }
}

/// Azure hands back a plain output even if it was made from a secret.
fn public_outputs(outputs: &Object, plan: &Plan) -> Object {
    let public = outputs.iter().map(|(name, entry)| {
        let is_tainted = plan.trace.outputs.get(name).is_some_and(holds_secret);
        let value = match entry.get("value").filter(|_| !is_tainted) {
            Some(value) => plan.secrets.hide(value),
            None if is_tainted
                || entry.at("type").to_string().to_lowercase().contains("secure") =>
            {
                Value::from("").into_secret()
            }
            None => Value::Null,
        };
        (
            name.clone(),
            sinew_arm::object! { "type" => entry.at("type").clone(), "value" => value }.into(),
        )
    });
    public.collect()
}

fn commands_for(deployment: &ResourceId) -> String {
    let scope = deployment.container().unwrap_or_else(ResourceId::tenant);
    let quoted = |text: &str| match text.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) {
        true => text.to_owned(),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    };
    let (kind, place) = match (scope.subscription_id(), scope.resource_group_name()) {
        (Some(id), Some(group)) => ("group", format!(" -g {} --subscription {id}", quoted(group))),
        (Some(id), None) => ("sub", format!(" --subscription {id}")),
        _ if scope == ResourceId::tenant() => ("tenant", String::new()),
        _ => ("mg", format!(" -m {}", quoted(scope.name()))),
    };
    if deployment.is_type(DEPLOYMENT_STACK) {
        return format!(
            "follow it with `az stack {kind} show -n {}{place}`",
            quoted(deployment.name())
        );
    }
    let command =
        |verb| format!("`az deployment {kind} {verb} -n {}{place}`", quoted(deployment.name()));
    format!("follow it with {}, or stop it with {}", command("show"), command("cancel"))
}

fn stopped(reason: &str) -> Outcome {
    terminal::remark(Severity::Error, format_args!("nothing was deployed: {reason}"));
    Outcome::Failed
}

fn stand(now: String) {
    *STANDING.lock().unwrap_or_else(PoisonError::into_inner) = now;
}

fn standing() -> String {
    STANDING.lock().unwrap_or_else(PoisonError::into_inner).clone()
}
