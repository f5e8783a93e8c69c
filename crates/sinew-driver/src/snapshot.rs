//! The snapshot of a `.bicepparam` file, and the one that is saved beside it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use sinew_arm::{Cause, Value, json};
use sinew_compiler::Compilation;
use sinew_engine::snapshot::{Setting, take};
use sinew_source::{Diagnostic, Files, Span};
use sinew_workspace::{Disk, write_atomically};

use crate::shown;

/// The snapshot of a parameter file that has compiled.
pub fn of(file: &Compilation, setting: &Setting) -> Result<Value, Box<Diagnostic>> {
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

pub fn path_for(file: &Compilation) -> PathBuf {
    file.file().path().with_extension("snapshot.json")
}

pub fn save(file: &Compilation, json: &[u8]) -> Result<()> {
    let path = path_for(file);
    let name = shown(&path);
    let is_source = file.inputs().contains(&path.as_path());
    ensure!(!is_source, "refusing to write over {name}, which is a source file");
    write_atomically(&path, json).with_context(|| format!("cannot write {name}"))
}

pub fn read(path: &Path) -> Result<Value> {
    let name = shown(path);
    let advice = || format!("cannot read {name}, which `--mode overwrite` writes");
    let saved = json::parse(Disk.source(path).with_context(advice)?.text()).with_context(advice)?;
    ensure!(saved.at("predictedResources").as_array().is_some(), "{name} is not a snapshot");
    Ok(saved)
}
