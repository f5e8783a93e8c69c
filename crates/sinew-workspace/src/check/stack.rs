//! A stack as a rehearsal takes it.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sinew_arm::Object;
use sinew_check::{Finding, Unchecked};
use sinew_compiler::Compilation;
use sinew_terraform::Configuration;

use super::faults::{invalid, start_of};
use crate::isolation::Bug;
use crate::links::Visited;
use crate::{Deployment, ParameterSource, Stack, Workspace};

/// The deployments of a stack that could be loaded, and what kept the others from it.
#[derive(Default)]
pub struct LoadedStack {
    pub before: Vec<sinew_engine::Deployment>,
    pub deployments: Vec<sinew_engine::Deployment>,
    /// What was asked for, in order. From here on, a finding's or a gap's `deployment` is a place
    /// in this list.
    pub entries: Vec<Entry>,
    pub registered: Option<Vec<String>>,
    pub faults: Vec<Finding>,
    pub unchecked: Vec<Unchecked>,
    /// Its templates and `.bicepparam` files.
    pub sources: Vec<Arc<Compilation>>,
    /// Those of `deployments` that Terraform makes come from these.
    pub configurations: Vec<Configuration>,
    /// All that was read for them.
    pub terraform_files: Vec<PathBuf>,
    /// What parameter files last said of each name, as they said it: a `value` or a `reference`.
    pub given: Object,
    pub(super) recipe: Recipe,
}

/// One deployment as a user names it. A Terraform configuration is one, however many it makes.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    pub path: PathBuf,
    /// What a `.bicepparam` file is for, and otherwise `path`.
    pub template: PathBuf,
    pub parameter_files: Vec<PathBuf>,
    /// Whether it is a module that no deployment switches on, taken by itself.
    pub is_idle_module: bool,
    /// Whether a search paired it with a parameter file that lies far from it.
    pub is_guess: bool,
    /// Its places in [`LoadedStack::deployments`].
    pub(super) made: Range<usize>,
    /// Its place in [`LoadedStack::configurations`].
    pub(super) configuration: Option<usize>,
}

/// What a stack was loaded from.
#[derive(Clone, Default)]
pub(super) struct Recipe {
    pub stack: Stack,
    pub shared: Arc<[ParameterSource]>,
    /// The parameters of every template that is being loaded, in lower case.
    pub declared: Arc<HashSet<String>>,
    pub links: Visited,
    pub schemas: Option<sinew_types::Schemas>,
}

impl LoadedStack {
    /// Itself with nothing to rehearse, and one error.
    pub fn stopped_by(&self, bug: &Bug) -> Self {
        self.recipe.clone().stopped_by(bug)
    }

    /// The one that `sinew.toml` gives it.
    pub fn name(&self) -> Option<&str> {
        Some(self.recipe.stack.name.as_str()).filter(|name| !name.is_empty())
    }

    /// The same stack, from the files as another snapshot has them.
    pub fn reload(&self, workspace: &Workspace) -> Self {
        self.recipe.clone().load(workspace)
    }

    /// One of its templates without parameters. It stays under the stack's policies, and so where
    /// they hold.
    pub fn template_alone(&self, path: PathBuf) -> Stack {
        let Stack { deployments, policies, .. } = &self.recipe.stack;
        let own = self.entries.iter().zip(deployments).find(|(entry, _)| entry.template == path);
        let scope = own.filter(|_| !policies.is_empty()).map(|(_, it)| it.scope.clone());
        let deployment = Deployment { scope: scope.unwrap_or_default(), ..Deployment::of(path) };
        Stack { policies: Arc::clone(policies), ..Stack::of(vec![deployment]) }
    }

    /// The template of each deployment that has one, whether or not it compiles.
    pub fn templates(&self) -> Vec<PathBuf> {
        let sources: HashSet<&Path> = self.sources.iter().map(|it| it.file().path()).collect();
        let compiled = self.entries.iter().filter(|entry| sources.contains(&*entry.path));
        compiled.map(|entry| entry.template.clone()).collect()
    }

    /// Where its rehearsals so far have looked for linked templates.
    pub fn linked_files(&self) -> BTreeSet<PathBuf> {
        self.recipe.links.paths()
    }

    /// Every path on which its rehearsals so far depend, found or not.
    pub fn inputs(&self) -> BTreeSet<PathBuf> {
        let mut inputs = self.linked_files();
        inputs.extend(self.sources.iter().flat_map(|file| file.inputs()).map(PathBuf::from));
        let shared = self.recipe.shared.iter().filter_map(ParameterSource::file);
        inputs
            .extend(self.recipe.stack.files().chain(shared).chain(&self.terraform_files).cloned());
        inputs
    }
}

impl Recipe {
    pub(super) fn stopped_by(self, bug: &Bug) -> LoadedStack {
        let path =
            self.stack.deployments.first().map(|first| first.path.clone()).unwrap_or_default();
        let error = invalid(start_of(&path), format!("cannot check this file: {bug}"));
        let mut fault = Finding::from_diagnostic(&error, false);
        fault.deployment = Some(0);
        let mut gap = super::faults::stopped(&path);
        gap.deployment = Some(0);
        let entry = Entry { template: path.clone(), path, ..Entry::default() };
        LoadedStack {
            faults: vec![fault],
            unchecked: vec![gap],
            entries: vec![entry],
            recipe: self,
            ..LoadedStack::default()
        }
    }
}
