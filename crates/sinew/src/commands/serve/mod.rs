//! `sinew serve`.

mod faults;

use std::ffi::OsString;
use std::net::{IpAddr, Ipv4Addr};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use sinew_cloud::Registrations;
use sinew_driver::shown;
use sinew_server::{Clients, Log, Options, Server};

use super::governance::PolicyFlags;
use crate::Outcome;
use crate::terminal::{self, harmless};

/// How long a command has to wind up after a signal, with the endpoint still there for it.
const GRACE: Duration = Duration::from_secs(10);
const CHECK_EVERY: Duration = Duration::from_millis(20);

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sinew serve -- ./deploy.sh               Run a script against a throwaway endpoint
  sinew serve --strict-races -- terraform apply
  sinew serve --dir .sinew --port 8443     Keep serving, and keep the state

With COMMAND, the exit status is the command's.")]
pub(crate) struct Args {
    /// 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 0)]
    port: u16,
    /// Keep the state and connection.json here [default: a temporary folder]
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
    /// Start from what `sinew pull` or az read, unless DIR has a state already
    #[arg(long, value_name = "FILE")]
    state: Vec<PathBuf>,
    /// Only these providers and Azure's defaults start registered [default: all]
    #[arg(long, value_name = "NAMESPACE,…", value_delimiter = ',')]
    registered: Option<Vec<String>>,
    /// Templates cannot register providers. Without --registered, only Azure's defaults are
    #[arg(long)]
    no_auto_register: bool,
    /// [default: 00000000-0000-0000-0000-000000000001]
    #[arg(long, value_name = "ID", value_parser = parse_id)]
    subscription: Option<String>,
    /// [default: 00000000-0000-0000-0000-000000000002]
    #[arg(long, value_name = "ID", value_parser = parse_id)]
    tenant: Option<String>,
    /// Print each request's method, path and status
    #[arg(short, long)]
    verbose: bool,
    /// A command to run with az and Terraform pointed at the endpoint, which then stops
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<OsString>,
    #[command(flatten, next_help_heading = "Azure Policy")]
    policies: PolicyFlags,
    #[command(flatten, next_help_heading = "Faults on request")]
    faults: faults::Args,
    #[command(flatten, next_help_heading = "Beyond this machine")]
    reach: Reach,
}

#[derive(clap::Args)]
struct Reach {
    /// The address to listen on
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    listen: IpAddr,
    /// Allow an address that is not loopback
    #[arg(long)]
    allow_remote: bool,
    /// The name by which clients reach the endpoint, for its URLs and its certificate
    #[arg(long, value_name = "NAME")]
    hostname: Option<String>,
}

pub(crate) fn run(args: &Args) -> Result<Outcome> {
    let options = args.options()?;
    let (signal, signals) = mpsc::channel();
    ctrlc::set_handler(move || signal.send(()).unwrap_or_default())
        .context("cannot listen for Ctrl-C")?;
    let server = Server::start(options)?;
    let Some((program, arguments)) = args.command.split_first() else {
        let file = shown(server.connection_file());
        let (url, file) = (&server.connection().url, harmless(&file));
        terminal::tell(&format!("Serving {url}\nTo sign in, see {file}. Ctrl-C stops it.\n"));
        signals.recv()?;
        return Ok(Outcome::Passed);
    };
    let clients = Clients::configure(&server).context("cannot configure az and Terraform")?;
    let child = clients.point(Command::new(program).args(arguments))?.spawn();
    let child = child.with_context(|| format!("cannot run {}", program.display()))?;
    Ok(Outcome::Exited(exit_code(wait(child, &signals)?)))
}

impl Args {
    fn options(&self) -> Result<Options> {
        let Reach { listen, allow_remote, hostname } = &self.reach;
        ensure!(
            listen.is_loopback() || *allow_remote,
            "other machines could reach {listen}; add --allow-remote if that is what you want"
        );
        let mut state = sinew_workspace::read_state(&self.state)?;
        let registrations = match &self.registered {
            Some(names) => {
                state.providers.clear();
                Registrations::only(names.iter().map(|name| name.trim()), !self.no_auto_register)
            }
            None if self.no_auto_register => Registrations::only([""; 0], false),
            None => Registrations::all(true),
        };
        let defaults = Options::default();
        let subscription = self.subscription.as_deref().or(state.subscription());
        let log: Log = Box::new(|line| terminal::tell(&format!("{}\n", harmless(line))));
        Ok(Options {
            address: (*listen, self.port).into(),
            host: hostname.clone(),
            dir: self.dir.clone(),
            tenant: self.tenant.clone().or(state.tenant.clone()).unwrap_or(defaults.tenant),
            subscription: subscription.map_or(defaults.subscription, str::to_owned),
            registrations,
            policies: Arc::new(self.policies.sources().load(&state.policies)?),
            seed: Some(Box::new(move |cloud| state.seed_with_groups(cloud))),
            strict_races: self.faults.strict_races,
            faults: self.faults.faults(),
            log: self.verbose.then_some(log),
        })
    }
}

/// Ctrl-C reaches the command by itself. One that outlasts its grace is killed.
fn wait(mut child: Child, signals: &Receiver<()>) -> Result<ExitStatus> {
    let mut signalled = None;
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        if signals.recv_timeout(CHECK_EVERY).is_ok() {
            signalled.get_or_insert_with(Instant::now);
        }
        if signalled.is_some_and(|at: Instant| at.elapsed() > GRACE) {
            child.kill()?;
        }
    }
}

/// As a shell would report it.
fn exit_code(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 | signal as u8;
    }
    status.code().and_then(|code| code.try_into().ok()).unwrap_or(1)
}

fn parse_id(text: &str) -> Result<String, &'static str> {
    let is_id = !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    is_id.then(|| text.to_owned()).ok_or("an id consists of letters, digits and hyphens")
}
