//! Finding what a repository deploys, and with which parameters.

mod azd;
mod pairing;
mod search;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use sinew_arm::Value;

use azd::PROJECT_FILES;
pub(crate) use azd::is_deployed_by_azd;
pub use pairing::paired_by_name;
use pairing::{ParameterFile, Templates};
pub use search::{FileKind, SearchError, files_in, files_matching};

use crate::check::{add_terraform_entries, declares_resources};
use crate::links::mentioned_files;
use crate::{Deployment, Workspace, bicep_config};

#[derive(Default)]
pub struct Found {
    pub deployments: Vec<Deployment>,
    /// Parameter files for which no template was found.
    pub left_over: Vec<PathBuf>,
    /// Each template, with the files that it uses as modules or links to.
    pub templates: BTreeMap<PathBuf, Vec<PathBuf>>,
}

enum Role {
    /// With the files that it uses.
    Deployable(Vec<PathBuf>),
    Parameters(ParameterFile),
}

/// Whether any file may depend on it without naming it.
pub fn is_read_by_all(path: &Path) -> bool {
    path.ends_with(bicep_config::FILE_NAME) || PROJECT_FILES.iter().any(|name| path.ends_with(name))
}

impl Workspace {
    /// The deployments among `files`: templates with each of their parameter files, and whatever no
    /// other file uses. Those in `placed` have been paired already, and are not found again.
    pub fn find_deployments(&self, files: &[PathBuf], placed: &HashSet<PathBuf>) -> Found {
        let listed = HashSet::from_iter(files.iter().map(PathBuf::as_path));
        let roles: Vec<_> = files.par_iter().map(|path| self.role(path, &listed)).collect();
        let (mut graph, mut parameter_files) = (BTreeMap::new(), Vec::new());
        for (path, role) in files.iter().zip(roles) {
            match role {
                Some(Role::Deployable(uses)) => drop(graph.insert(path.clone(), uses)),
                Some(Role::Parameters(file)) if !placed.contains(path) => {
                    parameter_files.push(file)
                }
                _ => {}
            }
        }
        let mut found = Found::default();
        let templates = Templates::new(self, &graph);
        let pairs: Vec<_> = parameter_files.par_iter().map(|it| templates.for_file(it)).collect();
        for (file, pair) in parameter_files.into_iter().zip(pairs) {
            match pair {
                Some(pair) => found.deployments.push(pair),
                None => found.left_over.extend(file.is_evident.then_some(file.path)),
            }
        }
        let starts = placed.iter().chain(found.deployments.iter().map(|it| &it.path));
        let roots = Vec::from_iter(roots(&graph, starts).into_iter().map(Deployment::of));
        found.deployments.extend(roots);
        add_terraform_entries(self.files(), files, &mut found.deployments);
        let placed_folders =
            placed.iter().filter(|it| FileKind::of(it) == Some(FileKind::Terraform));
        let placed_folders: HashSet<_> = placed_folders.filter_map(|it| it.parent()).collect();
        found.deployments.retain(|it| {
            FileKind::of(&it.path) != Some(FileKind::Terraform)
                || it.path.parent().is_none_or(|folder| !placed_folders.contains(folder))
        });
        found.deployments.sort_by(|a, b| a.path.cmp(&b.path));
        graph.retain(|path, _| FileKind::of(path) != Some(FileKind::BicepParameters));
        Found { templates: graph, ..found }
    }

    fn role(&self, path: &Path, listed: &HashSet<&Path>) -> Option<Role> {
        match FileKind::of(path)? {
            FileKind::Bicep | FileKind::BicepParameters => Some(Role::Deployable(self.uses(path))),
            FileKind::Json => self.role_of_json(path, listed),
            FileKind::Terraform => None,
        }
    }

    /// A file with resources is a deployment, even if another imports its types.
    fn uses(&self, path: &Path) -> Vec<PathBuf> {
        let Ok(file) = self.compile(path) else { return Vec::new() };
        let is_used = |other: &&PathBuf| {
            !file.only_imports(other)
                || !self.compile(other).is_ok_and(|it| declares_resources(&it))
        };
        file.named_files().iter().filter(is_used).cloned().collect()
    }

    /// What is built from a file beside it has none. A broken template is still a template.
    fn role_of_json(&self, path: &Path, listed: &HashSet<&Path>) -> Option<Role> {
        let is_beside = |ending| listed.contains(&*path.with_extension(ending));
        let file = self.files().source(path).ok()?;
        let names_template =
            |text: &str| text.to_ascii_lowercase().contains("deploymenttemplate.json");
        let has_schema = |json: &Value| json.at("$schema").as_str().is_some_and(names_template);
        if !names_template(file.text()) {
            let is_built = is_beside("bicepparam");
            return ParameterFile::of(&file).filter(|_| !is_built).map(Role::Parameters);
        }
        if self.files().read(&path.with_extension("bicep")).is_ok() {
            return None;
        }
        if let Some(template) = self.compile(path).ok()?.template() {
            let links = || mentioned_files(&file, listed);
            return has_schema(&template.clone().into()).then(|| Role::Deployable(links()));
        }
        // People copy a template's `$schema` into its parameter file.
        let is_named = paired_by_name(path, |it| listed.contains(it)).is_some();
        match (ParameterFile::of(&file), sinew_arm::json::parse(file.text())) {
            (Some(parameters), json) if parameters.sets_anything() || is_named && json.is_err() => {
                Some(Role::Parameters(parameters))
            }
            (_, json) => {
                let is_broken = !is_named && json.map_or(true, |it| has_schema(&it));
                is_broken.then(|| Role::Deployable(Vec::new()))
            }
        }
    }
}

/// The files that must be deployed, besides `starts`, for every file of the graph to be reached.
fn roots<'a>(
    graph: &'a BTreeMap<PathBuf, Vec<PathBuf>>,
    starts: impl Iterator<Item = &'a PathBuf>,
) -> Vec<&'a PathBuf> {
    let used = BTreeSet::from_iter(graph.values().flatten());
    let (unused, used): (Vec<_>, Vec<_>) = graph.keys().partition(|path| !used.contains(path));
    let mut reached = BTreeSet::new();
    let mut reach = |start: &'a PathBuf| {
        let (count, mut pending) = (reached.len(), vec![start]);
        while let Some(path) = pending.pop() {
            if let Some(next) = graph.get(path).filter(|_| reached.insert(path)) {
                pending.extend(next);
            }
        }
        reached.len() > count
    };
    starts.for_each(|start| _ = reach(start));
    // Files that only use each other are reached last, so that their cycle is reported too.
    unused.into_iter().chain(used).filter(|path| reach(path)).collect()
}
