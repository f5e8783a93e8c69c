//! A check: load, rehearse, compare with a commit, add the linter, and sum up.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use rayon::prelude::*;
use sinew_check::{Change, Outline};
use sinew_repair::{SafeForm, advise};
use sinew_workspace::{
    Baseline, Commit, LoadedStack, Progress, Rehearsed, Settings, Since, Summary, Workspace,
    absolute, isolated,
};

use crate::{Selected, Selection};

pub struct Check {
    pub selection: Selection,
    pub form: Form,
    /// A git commit. What was already wrong there is not reported.
    pub since: Option<String>,
    pub adds_lints: bool,
    /// A file to use instead of the baseline of `sinew.toml`.
    pub baseline: Option<PathBuf>,
    /// Whether all findings are first written to the baseline.
    pub updates_baseline: bool,
}

/// Which form of the templates is rehearsed.
#[derive(Clone, Copy)]
pub enum Form {
    AsWritten,
    Safe,
    /// Whichever `sinew.toml` and the environment choose.
    Configured,
}

pub struct Checked {
    pub summary: Summary,
    /// The baseline that was written, and how many findings it holds.
    pub new_baseline: Option<(PathBuf, usize)>,
    selected: Selected,
}

impl Check {
    pub fn run(&self, progress: &dyn Progress) -> Result<Checked> {
        let mut selected = self.selection.load(progress)?;
        let mut rehearsed = self.rehearse(&mut selected, progress);
        let commit = self.since.as_deref().map(|name| self.open_commit(name)).transpose()?;
        let orphans =
            commit.iter().flat_map(|it| self.compare(it, &selected, &mut rehearsed, progress));
        let orphans = Vec::from_iter(orphans);

        let Selected { settings, stacks, found, workspace, .. } = &selected;
        if self.adds_lints {
            let earlier = commit.map(|it| it as _);
            workspace.add_lints(stacks, &mut rehearsed, earlier, self.selection.restore);
        }
        let path = self.baseline.as_deref().map(absolute).or(settings.baseline.clone());
        let (baseline, new_baseline) = match self.updates_baseline {
            true => write_baseline(path, &rehearsed).map(|(it, new)| (Some(it), Some(new)))?,
            false => (path.as_deref().map(Baseline::load).transpose()?, None),
        };
        if !self.is_safe(settings) {
            advise(workspace, stacks, &mut rehearsed, settings);
        }

        let mut summary = Summary::new(rehearsed, baseline.as_ref());
        summary.require_something_checked();
        summary.add_unpaired(&found.left_over);
        summary.changes.extend(orphans.into_iter().map(|change| (None, change)));
        summary.since = self.since.clone();
        Ok(Checked { summary, new_baseline, selected })
    }

    fn is_safe(&self, settings: &Settings) -> bool {
        match self.form {
            Form::AsWritten => false,
            Form::Safe => true,
            Form::Configured => settings.is_safe_by_default(),
        }
    }

    /// Leaves the stacks in the form in which they were rehearsed.
    fn rehearse(&self, selected: &mut Selected, progress: &dyn Progress) -> Vec<Rehearsed> {
        if !self.is_safe(&selected.settings) {
            return selected.rehearse(progress);
        }
        // The source says which stacks there are.
        selected.resolve_stacks(progress);
        let Selected { settings, stacks, workspace, .. } = selected;
        stacks.par_iter_mut().map(|it| self.rehearse_one(workspace, it, settings)).collect()
    }

    fn rehearse_one(
        &self,
        workspace: &Arc<Workspace>,
        stack: &mut LoadedStack,
        settings: &Settings,
    ) -> Rehearsed {
        if !self.is_safe(settings) {
            return stack.rehearse(settings).without_traces();
        }
        let (rehearsed, safe) = rehearse_safe_form(workspace, stack, settings);
        if let Some(safe) = safe {
            *stack = safe;
        }
        rehearsed.without_traces()
    }

    fn open_commit(&self, reference: &str) -> Result<Arc<Commit>> {
        let first =
            self.selection.searched().into_iter().next().unwrap_or(absolute(Path::new(".")));
        let folder = first.ancestors().find(|path| path.is_dir()).unwrap_or(&first);
        Ok(Arc::new(Commit::open(folder, reference).context("--since cannot read the commit")?))
    }

    /// Gives what becomes of the resources of deployments that have been removed.
    fn compare(
        &self,
        commit: &Arc<Commit>,
        now: &Selected,
        rehearsed: &mut [Rehearsed],
        progress: &dyn Progress,
    ) -> Vec<Change> {
        let (workspace, removed) = self.selection.at_commit(commit, now, progress);
        let (workspace, settings) = (&Arc::new(workspace), &now.settings);
        let rehearse = &|stack: &mut LoadedStack| self.rehearse_one(workspace, stack, settings);
        Since { commit, workspace, settings, rehearse }.compare(&now.stacks, rehearsed, removed)
    }
}

/// Also gives the safe form itself, unless a bug kept it from being made. That bug is then the finding.
pub fn rehearse_safe_form(
    workspace: &Arc<Workspace>,
    stack: &LoadedStack,
    settings: &Settings,
) -> (Rehearsed, Option<LoadedStack>) {
    let attempt = isolated(|| {
        let form = SafeForm::of(workspace, stack, settings);
        (form.rehearse(settings), Some(form.stack))
    });
    attempt.unwrap_or_else(|bug| (stack.stopped_by(&bug).rehearse(settings), None))
}

fn write_baseline(
    path: Option<PathBuf>,
    rehearsed: &[Rehearsed],
) -> Result<(Baseline, (PathBuf, usize))> {
    let path =
        path.context("--update-baseline needs --baseline FILE, or `baseline` in sinew.toml")?;
    let findings = || rehearsed.iter().flat_map(|stack| &stack.report.findings);
    let baseline = Baseline::of(&path, findings());
    baseline.save()?;
    Ok((baseline, (path, findings().count())))
}

impl Checked {
    /// The files on which it depends.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let Selected { stacks, files, workspace, .. } = &self.selected;
        let read = stacks.iter().flat_map(LoadedStack::inputs);
        read.chain(files.iter().cloned()).chain(workspace.config_files()).collect()
    }

    /// They cost another rehearsal.
    pub fn outlines(&self) -> Vec<Outline> {
        let of = |it: &LoadedStack| isolated(|| sinew_check::rehearse(it.rehearsal()).outlines());
        self.selected.stacks.iter().filter_map(|stack| of(stack).ok()).flatten().collect()
    }
}
