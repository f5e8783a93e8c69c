//! Finding what a repository deploys, and with which parameters.

mod azd;
mod inventory;
mod pairing;
mod search;
mod sketch;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use sinew_arm::Value;
use sinew_source::Files;

use azd::PROJECT_FILES;
pub(crate) use azd::is_deployed_by_azd;
pub use inventory::Inventory;
pub use pairing::paired_by_name;
use pairing::{ParameterFile, ParametersOf, Templates, parameters_of};
pub use search::{FileKind, SearchError, files_in, files_matching};

use crate::check::{TerraformFolder, add_terraform_entries, declares_resources, survey_terraform};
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

#[derive(Clone, PartialEq)]
enum Role {
    /// With the files that it uses.
    Deployable(Vec<PathBuf>),
    Parameters(ParameterFile),
}

/// Whether any file may depend on it without naming it.
pub fn is_read_by_all(path: &Path) -> bool {
    path.ends_with(bicep_config::FILE_NAME) || PROJECT_FILES.iter().any(|name| path.ends_with(name))
}

/// What is known of the files that were searched.
struct Listing<'a> {
    files: &'a dyn Files,
    roles: Vec<(&'a PathBuf, Role)>,
    terraform: Vec<&'a TerraformFolder>,
    parameters_of: ParametersOf<'a>,
}

impl Listing<'_> {
    fn pair(self, placed: &HashSet<PathBuf>) -> Found {
        let (mut graph, mut parameter_files) = (BTreeMap::new(), Vec::new());
        for (path, role) in self.roles {
            match role {
                Role::Deployable(uses) => drop(graph.insert(path.clone(), uses)),
                Role::Parameters(file) if !placed.contains(path) => parameter_files.push(file),
                Role::Parameters(_) => {}
            }
        }
        let mut found = Found::default();
        let templates = Templates::new(self.parameters_of, &graph);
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
        add_terraform_entries(self.files, &self.terraform, &mut found.deployments);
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
}

impl Workspace {
    /// The deployments among `files`: templates with each of their parameter files, and whatever no
    /// other file uses. Those in `placed` have been paired already, and are not found again.
    pub fn find_deployments(&self, files: &[PathBuf], placed: &HashSet<PathBuf>) -> Found {
        let listed = HashSet::from_iter(files.iter().map(PathBuf::as_path));
        let roles = files.par_iter().filter_map(|path| Some((path, self.role(path, &listed)?)));
        let terraform = survey_terraform(self.files(), files);
        let listing = Listing {
            files: self.files(),
            roles: roles.collect(),
            terraform: terraform.iter().collect(),
            parameters_of: &|path| {
                self.compile(path).map(|it| parameters_of(&it)).unwrap_or_default()
            },
        };
        listing.pair(placed)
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
