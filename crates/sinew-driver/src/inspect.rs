//! What a program can ask about one file.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use sinew_compiler::{Compilation, Semantics};
use sinew_source::{Diagnostic, Severity};
use sinew_syntax::{DeclId, DeclKind};
use sinew_workspace::{Restore, SchemaStore, Workspace};

use crate::compiled::{capped, in_order};

/// In a workspace of its own, for which the environment `variables` are set.
pub fn compile_afresh(
    path: &Path,
    variables: Vec<(String, String)>,
) -> Result<(Workspace, Arc<Compilation>)> {
    let schemas = SchemaStore::from_environment().open()?;
    let mut workspace = Workspace::with_variables(variables, schemas);
    workspace.prepare(&[path.to_owned()], Restore::Missing, &());
    let file =
        workspace.compile(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok((workspace, file))
}

/// The compiler's and the linter's.
pub fn diagnostics(
    workspace: &Workspace,
    file: &Arc<Compilation>,
    gravest_lint: Severity,
) -> Vec<Diagnostic> {
    let lints = workspace.lints(std::slice::from_ref(file), Restore::Missing);
    in_order(workspace.diagnostics(file), &capped(lints, gravest_lint))
}

/// All that compiling it reads, with the configuration files.
pub fn files_read(workspace: &Workspace, file: &Compilation) -> BTreeSet<PathBuf> {
    let mut paths = BTreeSet::from_iter(file.inputs().into_iter().map(Path::to_owned));
    for tree in file.reached().into_iter().filter_map(Compilation::tree) {
        match workspace.config_for(tree.file.path()) {
            Ok(config) => paths.extend(config.files().map(Path::to_owned)),
            Err(fault) => paths.extend([fault.location.file.path().to_owned()]),
        }
    }
    paths
}

/// The resources and modules that one names, directly or through variables, and its parent.
pub fn needed_by(semantics: Semantics<'_>, id: DeclId) -> Vec<DeclId> {
    let (mut needed, mut seen) = (Vec::from_iter(semantics.nested_in(id)), HashSet::from([id]));
    let mut open = vec![id];
    while let Some(user) = open.pop() {
        for (used, _) in semantics.uses(user).filter(|(used, _)| seen.insert(*used)) {
            match semantics.tree()[used].kind {
                DeclKind::Resource(_) | DeclKind::Module(_) => needed.push(used),
                DeclKind::Var { .. } => open.push(used),
                _ => {}
            }
        }
    }
    needed
}
