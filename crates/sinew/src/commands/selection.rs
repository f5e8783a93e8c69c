//! Which deployments the arguments and `sinew.toml` ask for.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use sinew_compiler::Options;
use sinew_source::{Files, Severity};
use sinew_workspace::{
    Commit, Deployment, Disk, FileKind, Found, LoadedStack, Mode, ParameterSource, Rehearsed,
    SchemaStore, Scope, Settings, Stack, Start, Workspace, absolute, doubt_about_policies,
    doubts_about, files_in, paired_by_name, read_state,
};

use super::compiling::Restoring;
use super::governance::{PolicyFlags, StackFlags};
use crate::report::shown;
use crate::stray;
use crate::terminal::{self, Bar};

const OPTIONS: Options = Options { lenient: true };

#[derive(Default, clap::Args)]
pub(crate) struct Selection {
    /// .bicep, .bicepparam, ARM .json or .tf files, or folders to search [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A parameter file, or NAME=VALUE, as in az. What has no value stays unknown
    #[arg(short, long, value_name = "FILE|NAME=VALUE")]
    parameters: Vec<ParameterSource>,
    /// Deploy the paths to one cloud: each in order, then each again
    #[arg(long)]
    together: bool,
    /// Start from a cloud to which OLD was deployed once
    #[arg(long, value_name = "OLD")]
    after: Vec<PathBuf>,
    /// Start from what `sinew pull` read, or from JSON that az printed
    #[arg(long, value_name = "FILE")]
    state: Vec<PathBuf>,
    /// Check only this stack of sinew.toml
    #[arg(long, value_name = "NAME", conflicts_with_all = ["paths", "together"])]
    stack: Vec<String>,
    /// Use this file instead of the nearest sinew.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    pub(super) restoring: Restoring,
    #[command(flatten, next_help_heading = "Where it is deployed")]
    target: Target,
    #[command(flatten, next_help_heading = "Azure Policy")]
    policies: PolicyFlags,
}

#[derive(Default, clap::Args)]
struct Target {
    /// The resource group [default: rg]
    #[arg(short = 'g', long, value_name = "NAME")]
    resource_group: Option<String>,
    /// Its region [default: eastus]
    #[arg(short, long, value_name = "REGION")]
    location: Option<String>,
    /// The subscription [default: 00000000-0000-0000-0000-000000000001]
    #[arg(long, value_name = "ID")]
    subscription: Option<String>,
    /// The management group [default: mg]
    #[arg(long, value_name = "NAME")]
    management_group: Option<String>,
    /// The tenant [default: 00000000-0000-0000-0000-000000000002]
    #[arg(long, value_name = "ID")]
    tenant: Option<String>,
    /// `complete` deletes what the template does not declare [default: incremental]
    #[arg(long, value_name = "incremental|complete", value_parser = parse_mode)]
    mode: Option<Mode>,
    /// Only these providers and Azure's defaults are registered, and no more can be
    #[arg(long, value_name = "NAMESPACE,…", value_delimiter = ',')]
    registered: Option<Vec<String>>,
    #[command(flatten)]
    deployment_stack: StackFlags,
}

pub(crate) struct Selected {
    pub settings: Settings,
    pub stacks: Vec<LoadedStack>,
    /// Every file that was named or found.
    pub files: Vec<PathBuf>,
    /// What the search of folders came to.
    pub found: Found,
    pub workspace: Arc<Workspace>,
    state: Arc<Start>,
}

impl Selected {
    /// It leaves `stacks` as they were rehearsed, with the modules that nothing switches on.
    pub(crate) fn rehearse(&mut self) -> Vec<Rehearsed> {
        self.workspace.rehearse_found(
            &mut self.stacks,
            &self.found,
            &self.settings,
            &Bar::default(),
        )
    }

    /// Leaves `stacks` as [`Self::rehearse`] does. Only what a search found can change them.
    pub(crate) fn settle(&mut self) {
        if !self.found.templates.is_empty() {
            self.rehearse();
        }
    }
}

/// What one path on the command line stands for.
enum Given {
    File(Deployment),
    Folder(Vec<PathBuf>),
    /// A parameter file whose name does not give its template away, and the files around it.
    Parameters(PathBuf, Vec<PathBuf>),
}

impl Selection {
    pub(super) fn of_paths(paths: Vec<PathBuf>, restoring: Restoring) -> Self {
        Self { paths, restoring, ..Self::default() }
    }

    pub(crate) fn load(&self) -> Result<Selected> {
        self.load_with(Vec::new())
    }

    /// Whether a file is itself on the command line.
    pub(crate) fn names(&self, file: &Path) -> bool {
        self.paths.iter().any(|path| absolute(path) == file)
    }

    /// With further parameters, which win over those of the command line.
    pub(crate) fn load_with(&self, more: Vec<ParameterSource>) -> Result<Selected> {
        let mut settings = super::settings(self.config.as_deref())?;
        stray::refuse_parameters(&self.parameters)?;
        stray::refuse_paths(self.paths.iter().map(PathBuf::as_path), !self.parameters.is_empty())?;
        let mut parameters = [self.parameters.clone(), more].concat();
        for source in &mut parameters {
            source.anchor(&absolute(Path::new(".")));
            source.file().map_or(Ok(()), |path| require_file(path))?;
        }
        let paths = self.searched();
        let given =
            paths.iter().map(|path| Given::at(path, &settings)).collect::<Result<Vec<_>>>()?;
        let before =
            self.after.iter().map(|path| named(&absolute(path))).collect::<Result<Vec<_>>>()?;
        let mut stacks = self.configured_stacks(&settings, &paths)?;

        let mut files: Vec<PathBuf> = given.iter().flat_map(Given::files).cloned().collect();
        files.extend(stacks.iter().flat_map(Stack::files).cloned());
        files.extend(before.iter().flat_map(Deployment::files).cloned());
        files.extend(parameters.iter().filter_map(ParameterSource::file).cloned());
        let workspace = self.prepared(Workspace::new(OPTIONS, None), &files);

        let in_stacks: HashSet<PathBuf> = stacks.iter().flat_map(Stack::files).cloned().collect();
        let mut found = Found::default();
        let deployments =
            given.into_iter().flat_map(|it| it.deployments(&workspace, &in_stacks, &mut found));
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
        found.left_over.retain(|path| parameters.iter().all(|given| given.file() != Some(path)));
        let state = read_state(&self.state)?;
        let sources = settings.policy.clone().and(self.policies.sources());
        settings.policies = Arc::new(sources.load(&state.policies)?);
        let state = Arc::new(Start::new(state));
        let complete =
            |stack| self.complete(Stack { before: before.clone(), ..stack }, &settings, &state);
        let stacks: Vec<Stack> = stacks.into_iter().map(complete).collect();
        let mut deployments = stacks.iter().flat_map(|stack| &stack.deployments);
        if let Some(name) = deployments.find_map(|deployment| deployment.scope.malformed_name()) {
            bail!(
                "'{name}' cannot name a resource group, subscription, management group or tenant"
            );
        }
        if let Some(misuse) = stacks.iter().find_map(Stack::misuse_of_deployment_stacks) {
            bail!(misuse);
        }
        let stacks = workspace.load(&stacks, &parameters);
        doubts_about(&state, &stacks)
            .chain(doubt_about_policies(&settings.policies, &stacks))
            .for_each(|doubt| terminal::remark(Severity::Warning, doubt));
        files.extend(self.state.iter().map(|path| absolute(path)));
        files.extend(sources.paths.into_iter().filter(|path| path.is_file()));
        Ok(Selected { settings, stacks, files, found, workspace: Arc::new(workspace), state })
    }

    fn prepared(&self, mut workspace: Workspace, files: &[PathBuf]) -> Workspace {
        let files = Vec::from_iter(files.iter().filter(|it| FileKind::is_bicep(it)).cloned());
        workspace.prepare(&files, self.restoring.wanted(), &Bar::default());
        let schemas = SchemaStore::from_environment().open();
        let unusable = |error| terminal::remark(Severity::Warning, format_args!("{error}"));
        workspace.judging_schemas = schemas.map_err(unusable).ok().flatten();
        workspace
    }

    fn complete(&self, stack: Stack, settings: &Settings, state: &Arc<Start>) -> Stack {
        let stack = Stack { state: Arc::clone(state), ..stack };
        self.target.impose(settings.complete(stack)).placed_in_state()
    }

    /// The files as a commit had them, and the deployments among them that have since lost a file.
    pub(super) fn at_commit(
        &self,
        commit: &Arc<Commit>,
        now: &Selected,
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
        let workspace = self.prepared(Workspace::over(commit.clone(), OPTIONS, None), &files);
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

    pub(super) fn settings_file(&self) -> Option<PathBuf> {
        super::settings_file(self.config.as_deref())
    }

    /// The paths to check, made absolute.
    pub(super) fn searched(&self) -> Vec<PathBuf> {
        match self.paths.is_empty() && self.stack.is_empty() {
            true => vec![absolute(Path::new("."))],
            false => self.paths.iter().map(|path| absolute(path)).collect(),
        }
    }

    /// Those that `--stack` names, and those with a file in a folder that is searched.
    fn configured_stacks(&self, settings: &Settings, paths: &[PathBuf]) -> Result<Vec<Stack>> {
        let names: Vec<&str> = settings.stacks.iter().map(|stack| stack.name.as_str()).collect();
        if let Some(name) = self.stack.iter().find(|name| !names.contains(&name.as_str())) {
            bail!("there is no stack '{name}'; sinew.toml has [{}]", names.join(", "));
        }
        let is_searched =
            |file: &PathBuf| paths.iter().any(|path| file != path && file.starts_with(path));
        let is_wanted = |stack: &&Stack| {
            self.stack.contains(&stack.name) || !self.together && stack.files().any(is_searched)
        };
        Ok(settings.stacks.iter().filter(is_wanted).cloned().collect())
    }
}

impl Given {
    fn at(path: &Path, settings: &Settings) -> Result<Self> {
        if !path.is_dir() {
            let deployment = named(path)?;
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
        let (mut files, errors) = files_in(path);
        for error in errors {
            terminal::remark(Severity::Warning, format_args!("not searched: {error}"));
        }
        files.retain(|file| !settings.excludes(file));
        Ok(Self::Folder(files))
    }

    fn files(&self) -> Vec<&PathBuf> {
        match self {
            Self::File(deployment) => deployment.files().collect(),
            Self::Folder(files) | Self::Parameters(_, files) => files.iter().collect(),
        }
    }

    fn deployments(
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

/// A glance, which spares a template that is named a search for another.
fn is_template(path: &Path) -> bool {
    Disk.source(path).is_ok_and(|file| file.text().contains("\"resources\""))
}

/// A JSON parameter file stands for the template that it goes with.
pub(super) fn named(path: &Path) -> Result<Deployment> {
    require_file(path)?;
    ensure!(
        FileKind::of(path).is_some(),
        "{} is not a .bicep, .bicepparam, .json or .tf file",
        shown(path)
    );
    Ok(paired_by_name(path, Path::is_file).unwrap_or_else(|| Deployment::of(path)))
}

fn require_file(path: &Path) -> Result<()> {
    path.metadata().map(drop).with_context(|| format!("cannot read {}", shown(path)))
}

impl Target {
    /// Flags win over `sinew.toml`.
    fn impose(&self, mut stack: Stack) -> Stack {
        let scope = Scope {
            resource_group: self.resource_group.clone(),
            location: self.location.clone(),
            subscription: self.subscription.clone(),
            management_group: self.management_group.clone(),
            tenant: self.tenant.clone(),
        };
        for deployment in stack.before.iter_mut().chain(&mut stack.deployments) {
            deployment.scope = scope.or(&deployment.scope);
        }
        for deployment in &mut stack.deployments {
            deployment.mode = self.mode.or(deployment.mode);
            deployment.deployment_stack =
                self.deployment_stack.stack().or(deployment.deployment_stack.take());
        }
        let named = |names: &Vec<String>| names.iter().map(|name| name.trim().to_owned()).collect();
        stack.registered = self.registered.as_ref().map(named).or(stack.registered);
        stack
    }
}

pub(super) fn parse_mode(text: &str) -> Result<Mode, &'static str> {
    match text.to_ascii_lowercase().as_str() {
        "incremental" => Ok(Mode::Incremental),
        "complete" => Ok(Mode::Complete),
        _ => Err("the modes are incremental and complete"),
    }
}
