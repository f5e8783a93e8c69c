//! `--fix`: the source, rewritten to standard Bicep.

#[cfg(test)]
mod tests;

use std::sync::Arc;

use sinew_source::{Edit, Label, SourceFile};
use sinew_workspace::{LoadedStack, Rehearsed, Settings, Workspace};

use crate::plan::{self, Purpose};
use crate::repairer::Repairer;
use crate::trial::{Case, Values};
use crate::{Draft, SaveError};

/// How many findings one run tries. A second run goes on from there.
const MAX_ATTEMPTS: usize = 20_000;

pub(crate) const REGISTERED_FIRST: &str = "providers are registered before they are needed";

pub struct Fixes {
    pub draft: Draft,
    /// What was done, at places in the files as they were.
    pub notes: Vec<Label>,
    /// The files that have a repair, but cannot be saved.
    pub unsaved: Vec<SaveError>,
    /// Whether another run would repair more.
    pub is_unfinished: bool,
}

/// Repairs the source in memory. `rehearsed` are the stacks' results. A fix to a module must hold in
/// every stack that uses it.
pub fn fix(
    workspace: &Arc<Workspace>,
    stacks: &[LoadedStack],
    rehearsed: &[Rehearsed],
    settings: &Settings,
    takes_risks: bool,
) -> Fixes {
    Repairer::new(Draft::new(workspace), settings, Purpose::Source, MAX_ATTEMPTS).fix(
        stacks,
        rehearsed,
        takes_risks,
    )
}

/// As [`fix`], but saves the result, and so makes no repair in a file that cannot be saved.
pub fn fix_files(
    workspace: &Arc<Workspace>,
    stacks: &[LoadedStack],
    rehearsed: &[Rehearsed],
    settings: &Settings,
    takes_risks: bool,
) -> Result<Fixes, SaveError> {
    let mut repairer =
        Repairer::new(Draft::new(workspace), settings, Purpose::Source, MAX_ATTEMPTS);
    repairer.unsaved = Some(Vec::new());
    let fixes = repairer.fix(stacks, rehearsed, takes_risks);
    fixes.draft.save().map(|()| fixes)
}

impl<'a> Repairer<'a> {
    pub(crate) fn fix(
        mut self,
        stacks: &'a [LoadedStack],
        rehearsed: &[Rehearsed],
        takes_risks: bool,
    ) -> Fixes {
        let cases = stacks.iter().map(|stack| self.add_case(Case { stack, values: Values::Given }));
        let faulty = cases
            .zip(rehearsed)
            .filter(|(_, it)| it.report.findings.iter().any(plan::is_repairable));
        let faulty = Vec::from_iter(faulty.map(|(case, _)| case));
        self.fix_all(&faulty, takes_risks);
        faulty.iter().for_each(|case| self.finish_ordering(*case));
        let mut is_unfinished = self.budget == 0;
        for Rehearsed { edits, .. } in rehearsed.iter().filter(|it| !it.edits.is_empty()) {
            is_unfinished |= !self.adopt(edits);
        }
        let Self { draft, notes, unsaved, .. } = self;
        Fixes { draft, notes, unsaved: unsaved.unwrap_or_default(), is_unfinished }
    }

    /// First whatever takes no risk, so that allowing risks only ever adds to the result. A repair
    /// for one case can clear the way for one that an earlier case declined.
    pub(crate) fn fix_all(&mut self, cases: &[usize], takes_risks: bool) {
        for pass in [false].into_iter().chain(takes_risks.then_some(true)) {
            self.takes_risks = pass;
            loop {
                let earlier = self.draft.clone();
                cases.iter().for_each(|case| self.repair(*case, plan::is_repairable));
                if cases.len() == 1 || self.draft.changed_since(&earlier).next().is_none() {
                    break;
                }
            }
        }
    }

    /// Takes the edits that a check of Terraform has planned. False if they were planned for a file
    /// that has changed since.
    fn adopt(&mut self, edits: &[(Arc<SourceFile>, Edit)]) -> bool {
        let mut draft = self.draft.clone();
        if !draft.adopt(edits) {
            return false;
        }
        if self.require_saveable(&draft).is_ok() {
            self.draft = draft;
            self.notes.extend(edits.first().map(|(file, edit)| Label {
                location: file.at(edit.span),
                text: REGISTERED_FIRST.into(),
            }));
        }
        true
    }
}
