//! Turning JSON files into Bicep, and writing the result.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use sinew_compiler::Options;
use sinew_decompile::{Decompiled, Using, decompile_parameters};
use sinew_repair::Conversion;
use sinew_source::{Diagnostic, Files, Severity, SourceFile};
use sinew_workspace::{
    Disk, FileKind, SchemaStore, Workspace, absolute, is_writable, style_of, write_atomically,
};

use crate::compiled::capped;
use crate::shown;

/// A template spec that is not cached is no fault of the result.
const OPTIONS: Options = Options { lenient: true };

pub fn read_json(file: &Path) -> Result<Arc<SourceFile>> {
    let path = absolute(file);
    ensure!(!FileKind::is_bicep(&path), "{} is Bicep already", shown(&path));
    Disk.source(&path).with_context(|| format!("cannot read {}", shown(&path)))
}

/// The inner error is a fault of the template. `target` is where the first file will lie.
pub fn template(
    source: &Arc<SourceFile>,
    target: &Path,
) -> Result<Result<Conversion, Box<Diagnostic>>> {
    let schemas = SchemaStore::from_environment().open()?;
    let workspace = Workspace::new(OPTIONS, schemas.clone());
    Ok(Conversion::of(&workspace, schemas.as_ref(), source, target))
}

/// With a `bicep_file` for `using` to name, the result is also checked against that file.
pub fn parameters(
    source: &Arc<SourceFile>,
    target: &Path,
    bicep_file: Option<&Path>,
) -> Result<Decompiled, Box<Diagnostic>> {
    let workspace = Workspace::new(OPTIONS, None);
    let bicep_file = bicep_file.map(absolute);
    let compiled = bicep_file.as_ref().and_then(|path| workspace.compile(path).ok());
    let template = compiled.as_ref().and_then(|it| it.template());
    let declared = template.and_then(|it| it.get("parameters")?.as_object());
    let parameters = declared.iter().flat_map(|it| it.keys()).map(ToString::to_string).collect();
    let using = bicep_file.as_deref().map(|path| Using { path, parameters });

    let config = workspace.config_for(target).map_err(Arc::unwrap_or_clone)?;
    let mut decompiled = decompile_parameters(source, target, using.as_ref(), &style_of(&config)?)?;
    if template.is_some() && !decompiled.diagnostics.iter().any(Diagnostic::is_error) {
        let workspace = workspace.with_source(&decompiled.files[0]);
        let found = workspace.compile(target).into_iter().flat_map(|it| workspace.diagnostics(&it));
        let own = found.filter(|it| it.location.file.path() == target).collect();
        // The file says what the JSON did, even if that lacks a value which a pipeline adds.
        decompiled.diagnostics.extend(capped(own, Severity::Warning));
    }
    Ok(decompiled)
}

/// Writes none of the files if one is in the way.
pub fn write_all(files: &[Arc<SourceFile>], may_replace: bool) -> Result<()> {
    for path in files.iter().map(|it| it.path()) {
        let exists = path.symlink_metadata().is_ok();
        ensure!(
            !exists || may_replace,
            "{} exists, so nothing was written; --force replaces it",
            shown(path)
        );
        let folder = path.ancestors().skip(1).find(|it| it.symlink_metadata().is_ok());
        ensure!(
            if exists {
                path.is_file() && is_writable(path)
            } else {
                folder.is_some_and(Path::is_dir)
            },
            "cannot write {}, so nothing was written",
            shown(path)
        );
    }
    // Modules come first, so that the first file is never there without them.
    files.iter().rev().try_for_each(|file| {
        std::fs::create_dir_all(file.path().with_file_name(""))
            .and_then(|()| write_atomically(file.path(), file.text().as_bytes()))
            .with_context(|| format!("cannot write {}", shown(file.path())))
    })
}
