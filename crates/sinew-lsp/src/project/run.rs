//! One stack, rehearsed whole or around the module that is being edited.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sinew_compiler::Compilation;
use sinew_driver::rehearse_safe_form;
use sinew_engine::{Deployment, LeftOut};
use sinew_source::Location;
use sinew_workspace::{LoadedStack, Rehearsed, Stack, Workspace};

use super::governance::Governance;

/// A stack with fewer operations than this, in both runs together, is rehearsed whole at each edit.
const LARGE_OPERATIONS: usize = 600;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Depth {
    /// Of a large stack, only what bears on the module that is being edited.
    Focused,
    Whole,
}

pub(crate) struct Run {
    pub loaded: LoadedStack,
    pub rehearsed: Rehearsed,
    /// Present if only a part was rehearsed.
    pub focus: Option<Focus>,
    pub(super) task: Task,
    pub(super) inputs: BTreeSet<PathBuf>,
}

#[derive(Clone)]
pub(super) struct Task {
    pub stack: Stack,
    pub governance: Arc<Governance>,
}

#[derive(Clone)]
pub(crate) struct Focus {
    pub module: PathBuf,
    /// For each deployment.
    left_out: Vec<LeftOut>,
}

impl PartialEq for Task {
    fn eq(&self, Self { stack, governance }: &Self) -> bool {
        Arc::ptr_eq(&self.governance, governance)
            && (&self.stack.name, &self.stack.deployments) == (&stack.name, &stack.deployments)
    }
}

impl Focus {
    pub(crate) fn apply(&self, deployments: &mut [Deployment]) {
        for (deployment, left_out) in deployments.iter_mut().zip(&self.left_out) {
            deployment.observer.left_out = Arc::clone(left_out);
        }
    }
}

impl Run {
    /// `None` if it is no longer wanted.
    pub(super) fn new(
        workspace: &Arc<Workspace>,
        task: Task,
        focus: Option<&Focus>,
    ) -> Option<Self> {
        workspace.is_wanted().then_some(())?;
        let settings = &task.governance.settings;
        let mut loaded = workspace.load(std::slice::from_ref(&task.stack), &[]).pop()?;
        let (whole, focus) =
            (loaded.deployments.clone(), focus.filter(|_| !loaded.deployments.is_empty()));
        focus.into_iter().for_each(|focus| focus.apply(&mut loaded.deployments));
        let rehearsed = match settings.is_safe_by_default() {
            true => rehearse_safe_form(workspace, &loaded, settings).0,
            false => loaded.rehearse(settings),
        };
        loaded.deployments = whole;
        workspace.is_wanted().then_some(())?;
        Some(Self { inputs: loaded.inputs(), loaded, rehearsed, focus: focus.cloned(), task })
    }

    /// `None` unless the stack is large, and the file is one of its modules.
    pub(crate) fn focus_on(&self, module: &Path) -> Option<Focus> {
        if self.focus.is_some() || self.rehearsed.operations < LARGE_OPERATIONS {
            return self.focus.clone().filter(|focus| focus.module == module);
        }
        let files = self.loaded.sources.iter().flat_map(|source| source.reached());
        let calls = Vec::from_iter(files.flat_map(|file| calls_of(module, file)));
        let is_module = !calls.is_empty() && self.loaded.templates().iter().all(|it| it != module);
        // The safe form is another template, whose modules lie elsewhere.
        (is_module && !self.task.governance.settings.is_safe_by_default()).then(|| Focus {
            module: module.into(),
            left_out: self.rehearsed.report.unrelated_to(&calls),
        })
    }
}

/// The names under which a file declares a module.
fn calls_of(module: &Path, file: &Compilation) -> Vec<Location> {
    let Some((names, tree)) = file.semantics().zip(file.tree()) else { return Vec::new() };
    let calls = tree.top_level.iter().filter(|id| {
        tree[**id].deployable().is_some()
            && names.local_module(**id).is_some_and(|it| it.file().path() == module)
    });
    calls.map(|id| tree.at(tree[*id].name.span)).collect()
}
