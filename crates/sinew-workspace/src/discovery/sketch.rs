//! The little that finding deployments needs to know of one file.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use sinew_source::normalize_path;
use sinew_syntax::{DeclKind, TypeKind, parse};

use super::Role;
use super::pairing::{Parameter, parameters_of};
use crate::check::declares_resources;
use crate::host::mock_of;
use crate::{FileKind, Workspace, isolated};

#[derive(Default, PartialEq)]
pub(super) struct Sketch {
    pub role: Option<Role>,
    /// Its modules and linked templates, and what it is `using` or `extends`.
    pub deployed: Vec<PathBuf>,
    pub imported: Vec<PathBuf>,
    pub declares_resources: bool,
    pub parameters: Vec<Parameter>,
}

impl Sketch {
    pub(super) fn of_json(workspace: &Workspace, path: &Path, listed: &HashSet<&Path>) -> Self {
        let role = workspace.role_of_json(path, listed);
        let Some(Role::Deployable(linked)) = &role else { return Self { role, ..Self::default() } };
        let file = workspace.compile(path).ok();
        Self {
            deployed: linked.clone(),
            imported: Vec::new(),
            declares_resources: file.as_deref().is_some_and(declares_resources),
            parameters: file.as_deref().map(parameters_of).unwrap_or_default(),
            role,
        }
    }

    /// From its syntax alone.
    pub(super) fn of_bicep(workspace: &Workspace, path: &Path) -> Self {
        let file = workspace.files().source(path).ok();
        let tree = file.and_then(|file| isolated(|| parse(file, FileKind::dialect_of(path))).ok());
        let Some(tree) = tree else { return Self::default() };
        let local = |written: &str| match written.contains(':') {
            true => mock_of(written, &*workspace.config_for(path).ok()?)?.ok(),
            false => Some(normalize_path(&path.with_file_name("").join(written))),
        };
        let mut sketch = Self { role: Some(Role::Deployable(Vec::new())), ..Self::default() };
        for decl in tree.decl_ids().map(|id| &tree[id]) {
            let named = decl.path().and_then(|it| local(tree.string(it)?));
            match decl.kind {
                DeclKind::Import { .. } => sketch.imported.extend(named),
                DeclKind::Param { ty, default } => sketch.parameters.push(Parameter {
                    name: str::to_lowercase(&decl.name.text),
                    is_required: default.is_none()
                        && !matches!(tree[ty].kind, TypeKind::Nullable(_)),
                }),
                _ => sketch.deployed.extend(named),
            }
            sketch.declares_resources |= decl.deployable().is_some_and(|it| !it.existing);
        }
        sketch
    }
}
