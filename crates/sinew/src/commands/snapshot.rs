//! `sinew snapshot`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::styling::AnsiColor;
use sinew_arm::{REDACTED, Value};
use sinew_driver::{shown, snapshot};
use sinew_engine::snapshot::{Change, Difference, Setting, compare};
use sinew_source::{Diagnostic, Severity};
use sinew_workspace::FileKind;

use super::compiling::{Input, Reporting, Restoring};
use crate::Outcome;
use crate::terminal::{self, BOLD, count, harmless};

/// A longer value is cut short in the diff.
const MAX_VALUE_CHARS: usize = 400;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sinew snapshot prod.bicepparam                    Write prod.snapshot.json
  sinew snapshot prod.bicepparam --mode validate    Show what has changed since
  sinew snapshot prod.bicepparam --resource-group app --location westeurope")]
pub(crate) struct Args {
    /// A .bicepparam file
    file: PathBuf,
    /// Whether to save the snapshot, or to compare with the saved one
    #[arg(long, ignore_case = true, default_value = "overwrite")]
    mode: Mode,
    /// The tenant that is deployed to
    #[arg(long, value_name = "ID")]
    tenant_id: Option<String>,
    /// The management group that is deployed to
    #[arg(long, value_name = "ID")]
    management_group_id: Option<String>,
    /// The subscription that is deployed to
    #[arg(long, value_name = "ID")]
    subscription_id: Option<String>,
    /// The resource group that is deployed to
    #[arg(long, value_name = "NAME")]
    resource_group: Option<String>,
    /// The location of the resource group, or at a wider scope of the deployment
    #[arg(long, value_name = "REGION")]
    location: Option<String>,
    /// The deployment's name
    #[arg(long, value_name = "NAME")]
    deployment_name: Option<String>,
    #[command(flatten)]
    restoring: Restoring,
    #[command(flatten)]
    reporting: Reporting,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Mode {
    Overwrite,
    Validate,
}

pub(crate) fn run(args: &Args) -> Result<Outcome> {
    let input = Input { file: Some(args.file.clone()), pattern: None };
    let compiled = input.compile(&[FileKind::BicepParameters], args.restoring.wanted())?;
    let (mut diagnostics, file) = (compiled.diagnostics(), &compiled.files[0]);
    if diagnostics.iter().any(Diagnostic::is_error) {
        return Ok(args.reporting.diagnose(&diagnostics));
    }
    let snapshot = snapshot::of(file, &args.setting());
    diagnostics.extend(snapshot.as_ref().err().map(|error| (**error).clone()));
    let (Outcome::Passed, Ok(snapshot)) = (args.reporting.diagnose(&diagnostics), snapshot) else {
        return Ok(Outcome::Failed);
    };
    for omission in snapshot.at("diagnostics").as_array().unwrap_or_default() {
        terminal::remark(Severity::Warning, omission.as_str().unwrap_or_default());
    }
    match args.mode {
        Mode::Validate => validate(&snapshot::path_for(file), &snapshot),
        Mode::Overwrite => {
            snapshot::save(file, &serde_json::to_vec_pretty(&snapshot)?).map(|()| Outcome::Passed)
        }
    }
}

impl Args {
    fn setting(&self) -> Setting {
        // Scripts pass a variable that is not set as an empty value.
        let given = |flag: &Option<String>| flag.clone().filter(|it| !it.is_empty());
        Setting {
            tenant: given(&self.tenant_id),
            management_group: given(&self.management_group_id),
            subscription: given(&self.subscription_id),
            resource_group: given(&self.resource_group),
            location: given(&self.location),
            deployment_name: given(&self.deployment_name),
            ..Setting::default()
        }
    }
}

fn validate(path: &Path, current: &Value) -> Result<Outcome> {
    let name = shown(path);
    let saved = snapshot::read(path)?;
    let differences = compare(&saved, current);
    if !differences.is_empty() {
        terminal::show(&String::from_iter(differences.iter().map(render)))?;
        let total = count(differences.iter().map(|it| it.changes.len()).sum(), "difference");
        let verdict = format!("{total} from {name}; `--mode overwrite` accepts what has changed");
        terminal::remark(Severity::Error, verdict);
    }
    Ok(Outcome::failed_if(!differences.is_empty()))
}

fn render(Difference { subject, changes }: &Difference<'_>) -> String {
    let sign = |change: &Change<'_>| {
        let (sign, colour) = match (change.before, change.after) {
            (None, _) => ('+', AnsiColor::Green),
            (_, None) => ('-', AnsiColor::Red),
            _ => ('~', AnsiColor::Yellow),
        };
        format!("{0}{sign}{0:#}", colour.on_default())
    };
    let subject = format!("{BOLD}{}{BOLD:#}", harmless(subject));
    if let [whole] = &changes[..]
        && whole.path.is_empty()
    {
        return format!("{} {subject}\n\n", sign(whole));
    }
    let mut text = format!("{0}~{0:#} {subject}\n", AnsiColor::Yellow.on_default());
    for change in changes {
        let [mut before, after] = [change.before, change.after].map(|it| it.map(Value::to_string));
        // Where a secret now stands, the saved snapshot may hold it from before it was marked.
        if after.as_ref().is_some_and(|it| it.contains("parameters('") || it.contains(REDACTED)) {
            before = before.map(|_| REDACTED.into());
        }
        let values = Vec::from_iter([before, after].into_iter().flatten().map(shortened));
        let line = format!("{}: {}", change.path, values.join(" → "));
        text += &format!("    {} {}\n", sign(change), harmless(&line));
    }
    text + "\n"
}

fn shortened(text: String) -> String {
    match text.char_indices().nth(MAX_VALUE_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
