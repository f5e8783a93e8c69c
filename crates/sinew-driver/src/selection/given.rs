//! What one path of a selection stands for.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use sinew_source::Files;
use sinew_workspace::{
    Deployment, Disk, FileKind, Found, Progress, Settings, Workspace, paired_by_name,
};

use crate::shown;
use crate::sources::search;

pub(super) enum Given {
    File(Deployment),
    Folder(Vec<PathBuf>),
    /// A parameter file whose name does not give its template away, and the files around it.
    Parameters(PathBuf, Vec<PathBuf>),
}

impl Given {
    pub(super) fn at(path: &Path, settings: &Settings, progress: &dyn Progress) -> Result<Self> {
        if !path.is_dir() {
            let deployment = deployment_at(path)?;
            if FileKind::of(path) != Some(FileKind::Json)
                || deployment.path != path
                || is_template(path)
            {
                return Ok(Self::File(deployment));
            }
            let around =
                path.ancestors().skip(1).take(2).flat_map(|it| Disk.list(it).unwrap_or_default());
            let around =
                around.filter(|it| FileKind::of(it).is_some_and(|it| it != FileKind::Terraform));
            return Ok(Self::Parameters(path.to_owned(), around.collect()));
        }
        Ok(Self::Folder(search(path, settings, progress)))
    }

    pub(super) fn files(&self) -> Vec<&PathBuf> {
        match self {
            Self::File(deployment) => deployment.files().collect(),
            Self::Folder(files) | Self::Parameters(_, files) => files.iter().collect(),
        }
    }

    pub(super) fn deployments(
        self,
        workspace: &Workspace,
        in_stacks: &HashSet<PathBuf>,
        all: &mut Found,
    ) -> Vec<Deployment> {
        match self {
            Self::File(deployment) => vec![deployment],
            Self::Parameters(path, around) => {
                let mut found =
                    workspace.find_deployments(&around, &HashSet::new()).deployments.into_iter();
                vec![
                    found
                        .find(|it| it.files().any(|file| *file == path))
                        .unwrap_or(Deployment::of(path)),
                ]
            }
            Self::Folder(files) => {
                let Found { deployments, left_over, templates } =
                    workspace.find_deployments(&files, in_stacks);
                all.deployments.extend(deployments.iter().cloned());
                all.left_over.extend(left_over);
                all.templates.extend(templates);
                deployments
            }
        }
    }
}

/// A quick test, so that a file which is itself a template does not start a search for one.
fn is_template(path: &Path) -> bool {
    Disk.source(path).is_ok_and(|file| file.text().contains("\"resources\""))
}

/// A JSON parameter file stands for the template that it goes with.
pub fn deployment_at(path: &Path) -> Result<Deployment> {
    require_file(path)?;
    ensure!(
        FileKind::of(path).is_some(),
        "{} is not a .bicep, .bicepparam, .json or .tf file",
        shown(path)
    );
    Ok(paired_by_name(path, Path::is_file).unwrap_or_else(|| Deployment::of(path)))
}

pub(super) fn require_file(path: &Path) -> Result<()> {
    path.metadata().map(drop).with_context(|| format!("cannot read {}", shown(path)))
}
