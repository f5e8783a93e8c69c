//! The deployments of a selection, once they are loaded.

use std::path::PathBuf;
use std::sync::Arc;

use sinew_repair::{Draft, Fixes, SaveError, fix, fix_files};
use sinew_workspace::{Found, LoadedStack, Progress, Rehearsed, Settings, Start, Workspace};

pub struct Selected {
    pub settings: Settings,
    pub stacks: Vec<LoadedStack>,
    /// Every file that was named or found.
    pub files: Vec<PathBuf>,
    /// What the search of folders came to.
    pub found: Found,
    pub workspace: Arc<Workspace>,
    pub(crate) state: Arc<Start>,
}

impl Selected {
    /// Rehearses the source. This changes `stacks`: it drops the templates that another links to,
    /// and adds the modules that nothing switches on.
    pub(crate) fn rehearse(&mut self, progress: &dyn Progress) -> Vec<Rehearsed> {
        self.workspace.rehearse_found(&mut self.stacks, &self.found, &self.settings, progress)
    }

    /// Makes `stacks` exactly those that a check takes. After a search, only a rehearsal shows which
    /// links are followed and which modules are switched on.
    pub fn resolve_stacks(&mut self, progress: &dyn Progress) {
        if !self.found.templates.is_empty() {
            self.rehearse(progress);
        }
    }

    /// The repaired source, which is not saved.
    pub fn draft_fixes(mut self, takes_risks: bool, progress: &dyn Progress) -> Draft {
        let rehearsed = self.rehearse(progress);
        fix(&self.workspace, &self.stacks, &rehearsed, &self.settings, takes_risks).draft
    }

    /// Repairs the source, and saves it.
    pub fn fix(mut self, takes_risks: bool, progress: &dyn Progress) -> Result<Fixes, SaveError> {
        let rehearsed = self.rehearse(progress);
        fix_files(&self.workspace, &self.stacks, &rehearsed, &self.settings, takes_risks)
    }
}
