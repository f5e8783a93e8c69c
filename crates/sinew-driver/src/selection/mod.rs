//! Which deployments a command is asked for, and loading them.

mod given;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use sinew_compiler::Options;
use sinew_workspace::{
    Commit, Deployment, DeploymentStack, FileKind, Found, LoadedStack, Mode, ParameterSource,
    PolicySources, Progress, Restore, SchemaStore, ScopeNames, Settings, Stack, Start, Workspace,
    absolute, doubt_about_policies, doubts_about, read_state,
};

use crate::{Selected, load_settings};
pub use given::deployment_at;
use given::{Given, require_file};

const OPTIONS: Options = Options { lenient: true };

/// Its paths may be relative to the working folder.
pub struct Selection {
    /// Files, and folders to search. Without these or `stacks`, the working folder is searched.
    pub paths: Vec<PathBuf>,
    /// Each goes to the templates that declare it. A later one wins.
    pub parameters: Vec<ParameterSource>,
    /// Whether the paths are deployed to one cloud, and not each to its own.
    pub together: bool,
    /// What was deployed once before.
    pub before: Vec<PathBuf>,
    /// Files that say what exists before anything is deployed.
    pub state: Vec<PathBuf>,
    /// Names of stacks in `sinew.toml`.
    pub stacks: Vec<String>,
    /// A file to use instead of the nearest `sinew.toml`.
    pub config: Option<PathBuf>,
    pub restore: Restore,
    pub overrides: Overrides,
    /// These are added to the policies of `sinew.toml`.
    pub policies: PolicySources,
}

/// What holds for every deployment, whatever `sinew.toml` says.
pub struct Overrides {
    pub scope: ScopeNames,
    pub mode: Option<Mode>,
    pub deployment_stack: Option<DeploymentStack>,
    pub registered: Option<Vec<String>>,
}

impl Selection {
    pub fn load(&self, progress: &dyn Progress) -> Result<Selected> {
        let mut settings = load_settings(self.config.as_deref())?;
        let parameters = self.anchored_parameters()?;
        let paths = self.searched();
        let given = paths.iter().map(|path| Given::at(path, &settings, progress));
        let given = given.collect::<Result<Vec<_>>>()?;
        let before = self.before.iter().map(|path| deployment_at(&absolute(path)));
        let before = before.collect::<Result<Vec<_>>>()?;
        let configured = self.configured_stacks(&settings, &paths)?;

        let mut files: Vec<PathBuf> = given.iter().flat_map(Given::files).cloned().collect();
        files.extend(configured.iter().flat_map(Stack::files).cloned());
        files.extend(before.iter().flat_map(Deployment::files).cloned());
        files.extend(parameters.iter().filter_map(ParameterSource::file).cloned());
        let workspace = self.prepared(Workspace::new(OPTIONS, None), &files, progress);

        let (stacks, mut found) = self.all_stacks(configured, given, &workspace)?;
        found.left_over.retain(|path| parameters.iter().all(|given| given.file() != Some(path)));
        let state = read_state(&self.state)?;
        let sources = settings.policy.clone().and(self.policies.clone());
        settings.policies = Arc::new(sources.load(&state.policies)?);
        let state = Arc::new(Start::new(state));
        let complete =
            |stack| self.complete(Stack { before: before.clone(), ..stack }, &settings, &state);
        let stacks: Vec<Stack> = stacks.into_iter().map(complete).collect();
        refuse_misuse(&stacks)?;

        let stacks = workspace.load(&stacks, &parameters);
        doubts_about(&state, &stacks)
            .chain(doubt_about_policies(&settings.policies, &stacks))
            .for_each(|doubt| progress.warn(&doubt));
        files.extend(self.state.iter().map(|path| absolute(path)));
        files.extend(sources.paths.into_iter().filter(|path| path.is_file()));
        Ok(Selected { settings, stacks, files, found, workspace: Arc::new(workspace), state })
    }

    /// Whether a file is itself among the paths, and was not only found in a folder.
    pub fn names(&self, file: &Path) -> bool {
        self.paths.iter().any(|path| absolute(path) == file)
    }

    /// The paths to check, made absolute.
    pub fn searched(&self) -> Vec<PathBuf> {
        match self.paths.is_empty() && self.stacks.is_empty() {
            true => vec![absolute(Path::new("."))],
            false => self.paths.iter().map(|path| absolute(path)).collect(),
        }
    }

    fn anchored_parameters(&self) -> Result<Vec<ParameterSource>> {
        let mut parameters = self.parameters.clone();
        for source in &mut parameters {
            source.anchor(&absolute(Path::new(".")));
            source.file().map_or(Ok(()), |path| require_file(path))?;
        }
        Ok(parameters)
    }

    /// Those that are named, and those with a file in a folder that is searched.
    fn configured_stacks(&self, settings: &Settings, paths: &[PathBuf]) -> Result<Vec<Stack>> {
        let names: Vec<&str> = settings.stacks.iter().map(|stack| stack.name.as_str()).collect();
        if let Some(name) = self.stacks.iter().find(|name| !names.contains(&name.as_str())) {
            bail!("there is no stack '{name}'; sinew.toml has [{}]", names.join(", "));
        }
        let is_searched =
            |file: &PathBuf| paths.iter().any(|path| file != path && file.starts_with(path));
        let is_wanted = |stack: &&Stack| {
            self.stacks.contains(&stack.name) || !self.together && stack.files().any(is_searched)
        };
        Ok(settings.stacks.iter().filter(is_wanted).cloned().collect())
    }

    /// The stacks of `sinew.toml`, then those that the paths add, and what searching them found.
    fn all_stacks(
        &self,
        mut stacks: Vec<Stack>,
        given: Vec<Given>,
        workspace: &Workspace,
    ) -> Result<(Vec<Stack>, Found)> {
        let in_stacks: HashSet<PathBuf> = stacks.iter().flat_map(Stack::files).cloned().collect();
        let mut found = Found::default();
        let deployments =
            given.into_iter().flat_map(|it| it.deployments(workspace, &in_stacks, &mut found));
        // Any of a folder's .tf files stands for them all.
        let mut folders = HashSet::new();
        let deployments = deployments.filter(|it| {
            FileKind::of(&it.path) != Some(FileKind::Terraform)
                || folders.insert(it.path.with_file_name(""))
        });
        match self.together {
            true => stacks.push(Stack::of(deployments.collect())),
            false => stacks.extend(deployments.map(|deployment| Stack::of(vec![deployment]))),
        }
        ensure!(
            stacks.iter().any(|stack| !stack.deployments.is_empty()),
            "found no Bicep file, ARM template or Terraform configuration to check"
        );
        Ok((stacks, found))
    }

    fn prepared(
        &self,
        mut workspace: Workspace,
        files: &[PathBuf],
        progress: &dyn Progress,
    ) -> Workspace {
        let files = Vec::from_iter(files.iter().filter(|it| FileKind::is_bicep(it)).cloned());
        workspace.prepare(&files, self.restore, progress);
        let schemas = SchemaStore::from_environment().open();
        workspace.judging_schemas =
            schemas.inspect_err(|error| progress.warn(&error.to_string())).ok().flatten();
        workspace
    }

    fn complete(&self, stack: Stack, settings: &Settings, state: &Arc<Start>) -> Stack {
        let stack = Stack { state: Arc::clone(state), ..stack };
        self.overrides.impose(settings.complete(stack)).placed_in_state()
    }

    /// The files as a commit had them, and the deployments among them that have since lost a file.
    pub(crate) fn at_commit(
        &self,
        commit: &Arc<Commit>,
        now: &Selected,
        progress: &dyn Progress,
    ) -> (Workspace, Vec<LoadedStack>) {
        let searched = self.searched();
        let is_deleted = |path: &&PathBuf| {
            FileKind::of(path).is_some()
                && searched.iter().any(|folder| path.starts_with(folder))
                && !path.exists()
                && !now.settings.excludes(path)
        };
        let deleted = HashSet::<&PathBuf>::from_iter(commit.differing().filter(is_deleted));
        let kept = now.files.iter().filter(|path| !commit.lacks(path));
        let files =
            Vec::from_iter(BTreeSet::from_iter(kept.chain(deleted.iter().copied()).cloned()));
        let workspace =
            self.prepared(Workspace::over(commit.clone(), OPTIONS, None), &files, progress);
        if deleted.is_empty() {
            return (workspace, Vec::new());
        }
        let found = workspace.find_deployments(&files, &HashSet::new()).deployments;
        let removed = found.into_iter().filter(|it| it.files().any(|file| deleted.contains(file)));
        let removed =
            removed.map(|it| self.complete(Stack::of(vec![it]), &now.settings, &now.state));
        let removed = workspace.load(&Vec::from_iter(removed), &[]);
        (workspace, removed)
    }
}

impl Overrides {
    fn impose(&self, mut stack: Stack) -> Stack {
        for deployment in stack.before.iter_mut().chain(&mut stack.deployments) {
            deployment.scope = self.scope.or(&deployment.scope);
        }
        for deployment in &mut stack.deployments {
            deployment.mode = self.mode.or(deployment.mode);
            deployment.deployment_stack =
                self.deployment_stack.clone().or(deployment.deployment_stack.take());
        }
        stack.registered = self.registered.clone().or(stack.registered);
        stack
    }
}

fn refuse_misuse(stacks: &[Stack]) -> Result<()> {
    let mut deployments = stacks.iter().flat_map(|stack| &stack.deployments);
    if let Some(name) = deployments.find_map(|deployment| deployment.scope.malformed_name()) {
        bail!("'{name}' cannot name a resource group, subscription, management group or tenant");
    }
    if let Some(misuse) = stacks.iter().find_map(Stack::misuse_of_deployment_stacks) {
        bail!(misuse);
    }
    Ok(())
}
