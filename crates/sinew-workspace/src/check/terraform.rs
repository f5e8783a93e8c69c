//! Finding Terraform configurations, and handing them their inputs.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rayon::prelude::*;
use sinew_source::{Diagnostic, Files, ReadError};
use sinew_terraform::{Configuration, Inputs, Target, Variables, is_plan};

use crate::{Deployment, FileKind, ParameterSource};

/// Whether it is a `.tf` file, or what `terraform show -json` printed.
pub(super) fn is_terraform(files: &dyn Files, path: &Path) -> bool {
    match FileKind::of(path) {
        Some(FileKind::Json) => files.source(path).is_ok_and(|file| is_plan(file.text())),
        kind => kind == Some(FileKind::Terraform),
    }
}

pub(super) fn is_variable_file(path: &Path) -> bool {
    path.to_string_lossy().trim_end_matches(".json").ends_with(".tfvars")
}

pub(super) fn inputs<'a>(
    sources: impl Iterator<Item = &'a ParameterSource>,
    target: Target,
) -> Inputs {
    let variables = sources.filter_map(|source| match source.clone() {
        ParameterSource::Assignment { name, value } => Some(Variables::One { name, value }),
        ParameterSource::File(path) => is_variable_file(&path).then_some(Variables::File(path)),
        ParameterSource::Json(_) => None,
    });
    let environment = std::env::vars_os()
        .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
        .filter(|(name, _)| Inputs::reads(name));
    Inputs { variables: variables.collect(), environment: environment.collect(), target }
}

/// The configuration, and every file that was read for it.
pub(super) fn read(
    files: &dyn Files,
    path: &Path,
    inputs: &Inputs,
) -> (Result<Configuration, Box<Diagnostic>>, Vec<PathBuf>) {
    let recorder = Recorder(Mutex::default(), files);
    (Configuration::read(&recorder, path, inputs), recorder.0.into_inner().unwrap_or_default())
}

/// One folder of `.tf` files, as it is while its variables have their defaults.
pub(crate) struct TerraformFolder {
    /// There is at least one, and the first stands for them all.
    pub sources: Vec<PathBuf>,
    /// The files of its modules, its templates and its values.
    pub read: Vec<PathBuf>,
    concerns_azure: bool,
}

pub(crate) fn survey_terraform<'a>(
    files: &dyn Files,
    paths: impl IntoIterator<Item = &'a PathBuf>,
) -> Vec<TerraformFolder> {
    let mut sources = BTreeMap::<_, Vec<PathBuf>>::new();
    for path in paths.into_iter().filter(|path| FileKind::of(path) == Some(FileKind::Terraform)) {
        sources.entry(path.parent()).or_default().push(path.clone());
    }
    sources.into_par_iter().map(|(_, sources)| TerraformFolder::survey(files, sources)).collect()
}

impl TerraformFolder {
    pub(crate) fn survey(files: &dyn Files, sources: Vec<PathBuf>) -> Self {
        let (configuration, mut read) = read(files, &sources[0], &Inputs::default());
        read.retain(|path| {
            path.parent() != sources[0].parent() || FileKind::of(path) == Some(FileKind::Json)
        });
        Self { sources, read, concerns_azure: configuration.map_or(true, |it| it.concerns_azure()) }
    }

    pub(crate) fn reads(&self, path: &Path) -> bool {
        path.parent() == self.sources[0].parent() || self.read.iter().any(|it| it == path)
    }
}

/// Adds each root module that has to do with Azure, and takes out the templates that Terraform
/// fills in, which mean little alone.
pub(crate) fn add_terraform_entries(
    files: &dyn Files,
    folders: &[&TerraformFolder],
    entries: &mut Vec<Deployment>,
) {
    let sources = folders.iter().filter_map(|it| Some((it.sources[0].parent()?, &it.sources[..])));
    let sources = BTreeMap::from_iter(sources);
    let roots = folders.iter().filter(|it| it.concerns_azure).map(|it| &it.sources[0]);
    let used: HashSet<&PathBuf> = folders.iter().flat_map(|it| &it.read).collect();
    entries.retain(|entry| {
        !entry.parameters.is_empty() || !is_meant_for_terraform(files, &entry.path, &sources)
    });
    entries.extend(roots.map(Deployment::of));
    entries.retain(|entry| !entry.parameters.is_empty() || !used.contains(&entry.path));
}

/// A template under a module that names it, or with an interpolation in it, although nothing
/// reads it while the variables have their defaults.
fn is_meant_for_terraform(
    files: &dyn Files,
    path: &Path,
    sources: &BTreeMap<&Path, &[PathBuf]>,
) -> bool {
    let has =
        |path: &Path, text: &str| files.source(path).is_ok_and(|file| file.text().contains(text));
    let name = format!("{}\"", path.file_name().unwrap_or_default().display());
    let mut above =
        path.ancestors().filter_map(|folder| sources.get(folder).copied()).flatten().peekable();
    FileKind::of(path) == Some(FileKind::Json)
        && above.peek().is_some()
        && (has(path, "${") || above.any(|source| has(source, &name)))
}

/// Notes each file that is read.
struct Recorder<'a>(Mutex<Vec<PathBuf>>, &'a dyn Files);

impl Files for Recorder<'_> {
    fn read(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        if let Ok(mut read) = self.0.lock() {
            read.push(path.to_owned());
        }
        self.1.read(path)
    }

    fn list(&self, folder: &Path) -> Result<Vec<PathBuf>, ReadError> {
        self.1.list(folder)
    }
}
