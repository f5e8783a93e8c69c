//! `sinew publish`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use sinew_driver::Built;
use sinew_workspace::{FileKind, ModuleReference, Publication, RegistryClient, absolute};

use super::compiling::{Building, Input};
use crate::Outcome;
use crate::report::Problem;
use crate::stand_in::{self, BICEP_VERSION};
use crate::terminal::{self, Bar};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sinew publish network.bicep --target br:contoso.azurecr.io/bicep/network:v1
  sinew publish network.bicep --target br/contoso:network:v1 --with-source --force")]
pub(crate) struct Args {
    /// A .bicep file or an ARM template
    file: PathBuf,
    /// Where it goes, as in br:REGISTRY/PATH:TAG or br/ALIAS:PATH:TAG
    #[arg(long, value_name = "REFERENCE")]
    target: String,
    /// The address of the module's documentation, for editors to link to
    #[arg(long, alias = "documentationUri", value_name = "URI", value_parser = absolute_uri)]
    documentation_uri: Option<String>,
    /// Also upload the Bicep source, for editors to show
    #[arg(long)]
    with_source: bool,
    /// Overwrite the tag if it exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    building: Building,
}

pub(crate) fn run(args: &Args) -> Result<Outcome> {
    let is_json = FileKind::of(&args.file) == Some(FileKind::Json);
    ensure!(!(is_json && args.with_source), "--with-source needs a .bicep file");
    let input = Input { file: Some(args.file.clone()), pattern: None };
    let compiled =
        input.compile(&[FileKind::Bicep, FileKind::Json], args.building.restoring.wanted())?;
    let config = match compiled.workspace.config_for(&absolute(&args.file)) {
        Ok(config) => config,
        Err(fault) => return Ok(args.building.reporting.tell(&[Problem::from(&*fault)])),
    };
    let reference = ModuleReference::parse(&args.target, &config).context("--target is wrong")?;
    let ModuleReference::Artifact(target) = &reference else {
        bail!("--target must be in a registry; `az ts create` makes a template spec");
    };
    let (outcome, files) = match is_json {
        true => {
            let built = Built::as_written(&compiled, &[], &Bar::default());
            (args.building.reporting.tell_of_build(&compiled, &built), built.files)
        }
        false => args.building.build(&compiled)?,
    };
    let built = files.first().and_then(|file| Some((file, file.template()?)));
    let (Outcome::Passed, Some((file, template))) = (outcome, built) else {
        return Ok(Outcome::Failed);
    };
    let text = match is_json {
        true => file.file().text().to_owned(),
        false => serde_json::to_string_pretty(template)?,
    };
    let pack = || compiled.workspace.source_archive(file, BICEP_VERSION);
    let sources = args.with_source.then(pack).transpose().context("cannot pack the source")?;
    let module = Publication {
        template: text.as_bytes(),
        sources: sources.as_deref(),
        description: template.get("metadata").and_then(|it| it.at("description").as_str()),
        documentation: args.documentation_uri.as_deref(),
        may_overwrite: args.force,
    };
    let upload = || RegistryClient::from_environment().publish(target, &module);
    let digest = terminal::waiting("Publishing", upload)
        .with_context(|| format!("cannot publish '{reference}'"))?;
    // `az` shows whatever the compiler says as a warning.
    if !stand_in::is_active() {
        terminal::tell(&format!("Published {reference} ({digest})\n"));
    }
    Ok(Outcome::Passed)
}

fn absolute_uri(text: &str) -> Result<String, &'static str> {
    let uri = fluent_uri::Iri::parse(text);
    uri.map(|_| text.to_owned()).map_err(|_| "it must be a whole address, such as https://…")
}
