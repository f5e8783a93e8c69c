//! `sinew snapshot`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use clap::builder::styling::AnsiColor;
use sinew_arm::{Cause, REDACTED, Value, json};
use sinew_compiler::Compilation;
use sinew_driver::shown;
use sinew_engine::snapshot::{Change, Difference, Setting, compare, take};
use sinew_source::{Diagnostic, Files, Severity, Span};
use sinew_workspace::{Disk, FileKind, write_atomically};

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
    let snapshot = of(file, &args.setting());
    diagnostics.extend(snapshot.as_ref().err().map(|error| (**error).clone()));
    let (Outcome::Passed, Ok(snapshot)) = (args.reporting.diagnose(&diagnostics), snapshot) else {
        return Ok(Outcome::Failed);
    };
    for omission in snapshot.at("diagnostics").as_array().unwrap_or_default() {
        terminal::remark(Severity::Warning, omission.as_str().unwrap_or_default());
    }
    let path = file.file().path().with_extension("snapshot.json");
    match args.mode {
        Mode::Validate => validate(&path, &snapshot),
        Mode::Overwrite => {
            let name = shown(&path);
            let is_source = file.inputs().contains(&path.as_path());
            ensure!(!is_source, "refusing to write over {name}, which is a source file");
            write_atomically(&path, &serde_json::to_vec_pretty(&snapshot)?)
                .with_context(|| format!("cannot write {name}"))?;
            Ok(Outcome::Passed)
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

/// The snapshot of a parameter file that has compiled.
pub(super) fn of(file: &Arc<Compilation>, setting: &Setting) -> Result<Value, Box<Diagnostic>> {
    let used = file.using().and_then(|using| Some((using, using.template()?)));
    let (Some((using, template)), Some(parameters)) = (used, file.parameters()) else {
        let message = "a snapshot needs a template, and `using` names none";
        return Err(Diagnostic::error(
            "invalid-template",
            file.file().at(Span::default()),
            message,
        )
        .into());
    };
    let entries = parameters.document.get("parameters").cloned().unwrap_or_default();
    take(template, &entries, setting).map_err(|error| {
        let code =
            if error.cause == Cause::Exhausted { "limit-exceeded" } else { "invalid-template" };
        let place = using.source_map().locate(&error.pointer);
        let fault = Diagnostic::error(code, place.location, error.message);
        let called = |fault: Diagnostic, call| fault.with_related(call, "through this module");
        place.callers.into_iter().fold(fault, called).into()
    })
}

fn validate(path: &Path, current: &Value) -> Result<Outcome> {
    let name = shown(path);
    let advice = || format!("cannot read {name}, which `--mode overwrite` writes");
    let saved = json::parse(Disk.source(path).with_context(advice)?.text()).with_context(advice)?;
    ensure!(saved.at("predictedResources").as_array().is_some(), "{name} is not a snapshot");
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
