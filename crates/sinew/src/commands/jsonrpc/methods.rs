//! What each method does. A request has a workspace of its own, so it sees the files as they are.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;
use serde_json::{Map, Value, json, to_string_pretty};
use sinew_compiler::Compilation;
use sinew_driver::{Sources, inspect, snapshot};
use sinew_engine::snapshot::Setting;
use sinew_source::{Diagnostic, Files, Severity};
use sinew_workspace::{BicepConfigs, Disk, FileKind, Workspace, format_source, style_of};

use super::describing::{self, range};
use super::{Failure, INVALID_PARAMS, METHOD_NOT_FOUND};
use crate::report::{Problem, one_line};
use crate::stand_in::{BICEP_VERSION, gravest_lint};

const TEMPLATE: &[FileKind] = &[FileKind::Bicep];
const PARAMETERS: &[FileKind] = &[FileKind::BicepParameters];
const EITHER: &[FileKind] = Sources::BICEP;

/// The params of all the methods. Each reads those that it knows.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    path: PathBuf,
    parameter_overrides: Option<Map<String, Value>>,
    metadata: Option<Metadata>,
    external_inputs: Option<Vec<ExternalInput>>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    tenant_id: Option<String>,
    management_group_id: Option<String>,
    subscription_id: Option<String>,
    resource_group: Option<String>,
    location: Option<String>,
    deployment_name: Option<String>,
}

#[derive(Deserialize)]
struct ExternalInput {
    kind: String,
    #[serde(default)]
    config: Value,
    #[serde(default)]
    value: Value,
}

pub(super) fn call(method: &str, params: &Value) -> Result<Value, Failure> {
    let respond: fn(&Request) -> Result<Value> = match method {
        "bicep/version" => return Ok(json!({ "version": BICEP_VERSION })),
        "bicep/compile" => compile,
        "bicep/compileParams" => compile_params,
        "bicep/getMetadata" => |it| describing::metadata(&it.compile(TEMPLATE)?.1),
        "bicep/getDeploymentGraph" => |it| describing::graph(&it.compile(TEMPLATE)?.1),
        "bicep/getFileReferences" => file_references,
        "bicep/getSnapshot" => take_snapshot,
        "bicep/format" => format,
        _ => return Err(Failure::new(METHOD_NOT_FOUND, format!("there is no method '{method}'"))),
    };
    if !params["path"].is_string() {
        return Err(Failure::new(INVALID_PARAMS, "the params need a `path`"));
    }
    // The reader's own message could quote a secret.
    let request = Request::deserialize(params).map_err(|error| {
        Failure::new(INVALID_PARAMS, sinew_source::withhold_quoted(&error.to_string()))
    })?;
    Ok(respond(&request)?)
}

impl Request {
    fn file(&self, kinds: &[FileKind]) -> Result<PathBuf> {
        Ok(Sources::file(&self.path, kinds)?.files.remove(0))
    }

    fn compile(&self, kinds: &[FileKind]) -> Result<(Workspace, Arc<Compilation>)> {
        let path = self.file(kinds)?;
        let overrides = self.parameter_overrides.iter().filter(|it| !it.is_empty());
        let variables =
            overrides.map(|it| ("BICEP_PARAMETERS_OVERRIDES".into(), json!(it).to_string()));
        inspect::compile_afresh(&path, variables.collect())
    }
}

/// Whether there is no error, and the diagnostics as the protocol has them.
fn verdict(workspace: &Workspace, file: &Arc<Compilation>) -> (bool, Value) {
    let all = inspect::diagnostics(workspace, file, gravest_lint());
    let describe = |it: &Diagnostic| {
        let level = match it.severity {
            Severity::Error => "Error",
            Severity::Warning => "Warning",
            Severity::Note => "Info",
        };
        json!({
            "source": it.location.file.path().to_string_lossy(),
            "range": range(&it.location),
            "level": level,
            "code": it.code.as_str(),
            "message": it.message,
        })
    };
    (!all.iter().any(Diagnostic::is_error), all.iter().map(describe).collect())
}

fn compile(request: &Request) -> Result<Value> {
    let (workspace, file) = request.compile(EITHER)?;
    let (success, diagnostics) = verdict(&workspace, &file);
    let built = file.template().or(file.parameters().map(|it| &it.document)).filter(|_| success);
    let contents = built.map(to_string_pretty).transpose()?;
    Ok(json!({ "success": success, "diagnostics": diagnostics, "contents": contents }))
}

fn compile_params(request: &Request) -> Result<Value> {
    let (workspace, file) = request.compile(PARAMETERS)?;
    let (success, diagnostics) = verdict(&workspace, &file);
    let template_spec = file.template_spec_id().filter(|_| success);
    let template = file.using().and_then(|it| it.template()).filter(|_| template_spec.is_none());
    let [parameters, template] = [file.parameters().map(|it| &it.document), template]
        .map(|built| built.filter(|_| success).map(to_string_pretty).transpose());
    Ok(json!({
        "success": success,
        "diagnostics": diagnostics,
        "parameters": parameters?,
        "template": template?,
        "templateSpecId": template_spec,
    }))
}

fn file_references(request: &Request) -> Result<Value> {
    let (workspace, file) = request.compile(EITHER)?;
    let paths = inspect::files_read(&workspace, &file);
    Ok(json!({ "filePaths": Vec::from_iter(paths.iter().map(|it| it.to_string_lossy())) }))
}

fn take_snapshot(request: &Request) -> Result<Value> {
    let (workspace, file) = request.compile(PARAMETERS)?;
    let mut errors = workspace.diagnostics(&file);
    errors.retain(Diagnostic::is_error);
    if !errors.is_empty() {
        bail!(as_lines(&errors));
    }
    let definitions = file.parameters().and_then(|it| it.document.get("externalInputDefinitions"));
    let definitions = json!(definitions);
    let inputs = definitions.as_object().into_iter().flatten().filter_map(|(key, wanted)| {
        let mut given = request.external_inputs.iter().flatten();
        let input = given.find(|it| wanted["kind"] == it.kind && wanted["config"] == it.config)?;
        Some((key.as_str(), sinew_arm::json::parse(&input.value.to_string()).ok()?))
    });
    let metadata = request.metadata.clone().unwrap_or_default();
    let setting = Setting {
        tenant: metadata.tenant_id,
        management_group: metadata.management_group_id,
        subscription: metadata.subscription_id,
        resource_group: metadata.resource_group,
        location: metadata.location,
        deployment_name: metadata.deployment_name,
        external_inputs: inputs.collect(),
    };
    let taken = snapshot::of(&file, &setting).map_err(|fault| anyhow!(as_lines(&[*fault])))?;
    Ok(json!({ "snapshot": to_string_pretty(&taken)? }))
}

fn format(request: &Request) -> Result<Value> {
    let path = request.file(EITHER)?;
    let faulty = |fault: &Diagnostic| anyhow!(as_lines(std::slice::from_ref(fault)));
    let config = BicepConfigs::new(Arc::new(Disk)).for_file(&path).map_err(|it| faulty(&it))?;
    let style = style_of(&config).map_err(|it| faulty(&it))?;
    let saved = Disk.read(&path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(json!({ "contents": format_source(&path, &saved, &style)?.text }))
}

fn as_lines(errors: &[Diagnostic]) -> String {
    one_line::problems(&Vec::from_iter(errors.iter().map(Problem::from))).trim_end().into()
}
