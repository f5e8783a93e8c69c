//! `sinew check --safe`, `--fix` and `--diff`.

use std::sync::Arc;

use anyhow::{Result, bail};
use rayon::prelude::*;
use sinew_repair::{Fixes, SafeForm, SaveError, fix, fix_files};
use sinew_source::Severity;
use sinew_workspace::{LoadedStack, Rehearsed, Settings, Workspace, isolated};

use crate::Outcome;
use crate::commands::selection::{Selected, Selection};
use crate::report::{place, shown};
use crate::terminal::{self, GOOD, count, harmless};

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("fixing").multiple(true)))]
pub(super) struct Repairing {
    /// Check what `build --safe` makes of the source, which stays as it is
    #[arg(long, conflicts_with = "fixing")]
    safe: bool,
    /// Rewrite the source wherever that cannot change what is deployed
    #[arg(long, group = "fixing", conflicts_with = "watch")]
    fix: bool,
    /// Print what --fix would change, and exit with 1 if there is anything
    #[arg(long, group = "fixing", conflicts_with_all = ["watch", "format"])]
    diff: bool,
    /// With --fix or --diff: also raise API versions and turn lists into children
    #[arg(long, requires = "fixing")]
    unsafe_fixes: bool,
}

impl Repairing {
    /// Rewrites the source, if that is asked for. Gives an outcome if nothing more is.
    pub(super) fn fix(&self, selection: &Selection) -> Result<Option<Outcome>> {
        if !self.fix && !self.diff {
            return Ok(None);
        }
        let mut selected = selection.load()?;
        let rehearsed = selected.rehearse();
        let Selected { settings, stacks, workspace, .. } = selected;
        if self.diff {
            let draft = fix(&workspace, &stacks, &rehearsed, &settings, self.unsafe_fixes).draft;
            let changed = draft.changes().count();
            terminal::emit(terminal::harmless_lines(&draft.diff(shown)))?;
            terminal::remark(
                Severity::Note,
                format_args!("--fix would change {}", count(changed, "file")),
            );
            return Ok(Some(Outcome::failed_if(changed > 0)));
        }
        let fixes = fix_files(&workspace, &stacks, &rehearsed, &settings, self.unsafe_fixes)?;
        tell(&fixes);
        // A file that was only found in a folder is left with its findings, which the report shows.
        match fixes.unsaved.iter().find(|it| selection.names(&it.path)) {
            Some(error) => bail!("{} was not fixed", shown(&error.path)),
            None => Ok(None),
        }
    }

    pub(super) fn is_safe(&self, settings: &Settings) -> bool {
        self.safe || settings.is_safe_by_default() && !self.fix
    }

    /// Rehearses the safe form, or else the source. The stacks are left as they were rehearsed.
    pub(super) fn rehearse(&self, selected: &mut Selected) -> Vec<Rehearsed> {
        if !self.is_safe(&selected.settings) {
            return selected.rehearse();
        }
        // The source says which stacks there are.
        selected.settle();
        let Selected { settings, stacks, workspace, .. } = selected;
        stacks.par_iter_mut().map(|it| self.rehearse_one(workspace, it, settings)).collect()
    }

    pub(super) fn rehearse_one(
        &self,
        workspace: &Arc<Workspace>,
        stack: &mut LoadedStack,
        settings: &Settings,
    ) -> Rehearsed {
        if !self.is_safe(settings) {
            return stack.rehearse(settings).without_traces();
        }
        let form = match isolated(|| SafeForm::of(workspace, stack, settings)) {
            Ok(form) => form,
            Err(bug) => return stack.stopped_by(&bug).rehearse(settings),
        };
        let rehearsed = form.rehearse(settings).without_traces();
        *stack = form.stack;
        rehearsed
    }
}

fn tell(Fixes { draft, notes, unsaved, is_unfinished }: &Fixes) {
    for note in notes {
        let line = format!("{}: {}", place(&note.location), note.text);
        terminal::tell(&format!("{GOOD}fixed{GOOD:#}: {}\n", harmless(&line)));
    }
    for SaveError { path, cause } in unsaved {
        terminal::remark(Severity::Warning, format_args!("cannot fix {}: {cause}", shown(path)));
    }
    if *is_unfinished {
        terminal::remark(Severity::Warning, "one run cannot make every repair; run --fix again");
    }
    let changed = draft.changes().count();
    if changed > 0 {
        terminal::tell(&format!("Changed {}.\n\n", count(changed, "file")));
    }
}
