//! Which deployments use a file, and their rehearsals, kept until a file that they read changes.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use sinew_compiler::Options;
use sinew_source::Files;
use sinew_workspace::{
    Buffers, Deployment, FileKind, Inventory, Rehearsed, Stack, Summary, Workspace, files_in,
};

use super::governance::{Governance, Governances, Unusable};
use super::run::{Depth, Focus, Run, Task};
use crate::documents::Documents;

/// A module that hundreds of deployments use is rehearsed through the nearest ones.
const MAX_STACKS: usize = 16;

pub(crate) struct Rehearsals {
    /// Compiles as `check` does.
    pub workspace: Arc<Workspace>,
    pub roots: Vec<PathBuf>,
    buffers: Arc<Buffers>,
    inventory: Inventory,
    /// The files under the roots. Absent if they must be searched again.
    searched: Option<BTreeSet<PathBuf>>,
    is_listed: bool,
    /// The changes that the inventory has not been told of.
    changed: HashSet<PathBuf>,
    pub(super) governances: Governances,
    /// By the path of `sinew.toml`.
    stacks: HashMap<Option<PathBuf>, Vec<Stack>>,
    runs: Vec<Arc<Run>>,
    /// The large stacks of which only one module has changed since they were rehearsed whole.
    focuses: Vec<(Task, Focus)>,
}

/// Those that deploy one file.
pub(crate) struct Runs {
    pub governance: Result<Arc<Governance>, Unusable>,
    pub all: Vec<Arc<Run>>,
}

impl Runs {
    pub(crate) fn summary(&self) -> Summary {
        let baseline = self.governance.as_ref().ok().and_then(|it| it.baseline.as_ref());
        Summary::new(self.all.iter().map(|run| run.rehearsed.outcome()).collect(), baseline)
    }
}

impl Rehearsals {
    pub(super) fn new(buffers: Arc<Buffers>) -> Self {
        Self {
            workspace: Arc::new(Workspace::over(buffers.clone(), Options { lenient: true }, None)),
            roots: Vec::new(),
            inventory: Inventory::new(buffers.clone()),
            buffers,
            searched: None,
            is_listed: false,
            changed: HashSet::new(),
            governances: Governances::default(),
            stacks: HashMap::new(),
            focuses: Vec::new(),
            runs: Vec::new(),
        }
    }

    pub(super) fn doubt_listing(&mut self, searches_again: bool) {
        self.is_listed = false;
        self.searched.take_if(|_| searches_again);
    }

    pub(super) fn note_changes(&mut self, changed: Vec<PathBuf>) {
        self.changed.extend(changed);
    }

    /// False if the change bears on everything.
    pub(super) fn revise(&mut self, changed: &[PathBuf]) -> bool {
        let tasks =
            self.runs.iter().map(|run| &run.task).chain(self.focuses.iter().map(|it| &it.0));
        let wanted = tasks.flat_map(|task| task.stack.files()).map(PathBuf::as_path);
        let Some(revised) = self.workspace.revised(changed, &Vec::from_iter(wanted)) else {
            return false;
        };
        self.workspace = Arc::new(revised);
        // A function or a Terraform module may read all of a folder.
        let touched = Vec::from_iter(changed.iter().flat_map(|path| path.ancestors().take(2)));
        self.focuses.retain(|(_, focus)| changed == [focus.module.as_path()]);
        let is_stale = |run: &mut Arc<Run>| touched.iter().any(|path| run.inputs.contains(*path));
        for stale in self.runs.extract_if(.., is_stale) {
            if let [module] = changed
                && let Some(focus) = stale.focus_on(module)
            {
                self.focuses.retain(|(task, _)| *task != stale.task);
                self.focuses.push((stale.task.clone(), focus));
            }
        }
        true
    }

    pub(super) fn renew(&mut self, workspace: Workspace) {
        self.workspace = Arc::new(workspace);
        self.governances = Governances::default();
        self.focuses.clear();
        self.stacks.clear();
        self.runs.clear();
    }

    /// Forgets the runs that nobody else holds, which no open file needs.
    pub(super) fn forget_unused(&mut self) {
        self.runs.retain(|run| Arc::strong_count(run) > 1);
    }

    pub(crate) fn inventory(&mut self, open: &Documents) -> &Inventory {
        let mut has_changed = self.inventory.revise(&Vec::from_iter(self.changed.drain()));
        if !std::mem::replace(&mut self.is_listed, true) {
            let search = || self.roots.iter().flat_map(|root| files_in(root).0).collect();
            let mut listed = self.searched.get_or_insert_with(search).clone();
            // A file that no search finds still has its parameter files beside it.
            let strays = Vec::from_iter(open.0.keys().filter(|path| !listed.contains(*path)));
            for stray in strays {
                let around = self.buffers.list(&stray.with_file_name("")).unwrap_or_default();
                listed.extend(
                    around
                        .into_iter()
                        .chain([stray.clone()])
                        .filter(|it| FileKind::of(it).is_some()),
                );
            }
            if self.inventory.list(&listed) {
                has_changed = true;
                self.runs.clear();
            }
        }
        if has_changed {
            self.stacks.clear();
        }
        &self.inventory
    }

    /// `None` if they are no longer wanted, or if one that is needed whole is out of that depth.
    pub(super) fn of(&mut self, path: &Path, open: &Documents, depth: Depth) -> Option<Runs> {
        let (mut stacks, governance) = self.stacks_using(path, open);
        let mut all = Vec::new();
        if let Some(governance) = governance.as_ref().ok().filter(|it| !it.settings.excludes(path))
        {
            let task = |stack| Task { stack, governance: Arc::clone(governance) };
            stacks.truncate(MAX_STACKS);
            all = self.rehearse(stacks.into_iter().map(task).collect(), path, depth)?;
            if self.is_idle(path, &all) {
                let alone = Deployment { is_idle_module: true, ..Deployment::of(path) };
                let stack = governance.settings.complete(Stack::of(vec![alone]));
                all.extend(self.rehearse(vec![task(stack)], path, Depth::Whole)?);
            }
        }
        Some(Runs { governance, all })
    }

    /// The nearest first.
    pub(crate) fn stacks_using(
        &mut self,
        path: &Path,
        open: &Documents,
    ) -> (Vec<Stack>, Result<Arc<Governance>, Unusable>) {
        self.inventory(open);
        let governance = self.governances.over(path, &self.buffers);
        let usable = governance.as_ref().ok().filter(|_| !self.workspace.is_in_module_cache(path));
        let Some(Governance { file, settings, .. }) = usable.map(Arc::as_ref) else {
            return (Vec::new(), governance);
        };
        let stacks =
            self.stacks.entry(file.clone()).or_insert_with(|| self.inventory.stacks(settings));
        let distances = self.inventory.leading_to(path);
        let near = stacks.iter().filter_map(|stack| {
            Some((stack.files().filter_map(|file| distances.get(&**file)).min()?, stack))
        });
        let mut near = Vec::from_iter(near);
        near.sort_by_key(|(distance, _)| *distance);
        (near.into_iter().map(|(_, stack)| stack.clone()).collect(), governance)
    }

    fn rehearse(&mut self, tasks: Vec<Task>, path: &Path, depth: Depth) -> Option<Vec<Arc<Run>>> {
        let serves = |focus: &Focus| depth == Depth::Focused && focus.module == path;
        let run = |task: Task| {
            let known =
                self.runs.iter().find(|it| it.task == task && it.focus.as_ref().is_none_or(serves));
            let focus = self
                .focuses
                .iter()
                .find(|it| depth == Depth::Focused && it.0 == task)
                .map(|it| &it.1);
            match known {
                None if focus.is_none_or(serves) => {
                    Run::new(&self.workspace, task, focus).map(Arc::new)
                }
                known => known.cloned(),
            }
        };
        let runs: Vec<_> = tasks.into_par_iter().with_max_len(1).map(run).collect();
        for run in runs.iter().flatten() {
            self.runs.retain(|earlier| earlier.task != run.task);
            self.runs.push(Arc::clone(run));
        }
        runs.into_iter().collect()
    }

    /// Whether it is a module that none of these deployments switches on.
    fn is_idle(&self, path: &Path, runs: &[Arc<Run>]) -> bool {
        let is_candidate = !runs.is_empty() && self.inventory.declares_resources(path);
        let file = is_candidate.then(|| self.workspace.compile(path).ok()).flatten();
        file.as_ref().and_then(|it| it.template()).is_some_and(|template| {
            runs.iter().all(|run| {
                let Rehearsed { entries, report, .. } = &run.rehearsed;
                run.loaded.configurations.is_empty()
                    && !run.task.governance.settings.is_safe_by_default()
                    && entries.iter().all(|entry| entry.template != path)
                    && report.templates.iter().all(|it| it.address() != template.address())
            })
        })
    }
}
