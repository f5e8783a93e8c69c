//! One lane's view of the user's files. Changes are only noted as they come, and take effect
//! together before the next piece of work.

mod diagnostics;
mod findings;
mod governance;
mod rehearsals;
mod run;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types::Uri;
use sinew_compiler::{Compilation, Options};
use sinew_types::Schemas;
use sinew_workspace::{Buffers, FileKind, SchemaStore, Unrestored, Workspace};

pub(crate) use diagnostics::{Problem, Published};
pub(crate) use rehearsals::{Rehearsals, Runs};
pub(crate) use run::{Depth, Run};

use crate::Program;
use crate::capabilities::Abilities;
use crate::documents::{Document, Documents};
use crate::signals::Signals;

#[derive(Clone)]
pub(crate) enum Change {
    /// A file has been opened.
    Text(Document),
    Closed(PathBuf),
    /// Anything on the disk may have changed, and these files surely have.
    Disk {
        reported: Vec<PathBuf>,
        may_list_others: bool,
    },
    /// Modules or schemas have come, or could not.
    Downloaded(Unrestored),
    Roots(Vec<PathBuf>),
    OnlyFindings(bool),
}

pub(crate) struct Project {
    pub documents: Documents,
    /// Compiles as `build` does, with Azure's schemas.
    pub typed: Workspace,
    pub rehearsals: Rehearsals,
    pub published: HashMap<PathBuf, Published>,
    pub only_findings: bool,
    pub abilities: Abilities,
    pub program: Program,
    buffers: Arc<Buffers>,
    unrestored: Unrestored,
    pending: Pending,
    /// How far the diagnostics have been worked out since the last change, if at all.
    reached: Option<Depth>,
    last_edited: PathBuf,
    signals: Arc<Signals>,
}

/// What has changed since the last piece of work.
#[derive(Default)]
struct Pending {
    /// In a buffer.
    edited: Vec<PathBuf>,
    /// Present if the disk must be looked at.
    reported: Option<Vec<PathBuf>>,
    is_all_stale: bool,
}

impl Project {
    pub(crate) fn new(abilities: Abilities, program: Program, signals: Arc<Signals>) -> Self {
        let buffers = Arc::new(Buffers::default());
        Self {
            documents: Documents::default(),
            typed: Workspace::over(buffers.clone(), Options::default(), None),
            rehearsals: Rehearsals::new(Arc::clone(&buffers)),
            published: HashMap::new(),
            only_findings: false,
            abilities,
            program,
            buffers,
            unrestored: Unrestored::default(),
            pending: Pending { is_all_stale: true, ..Pending::default() },
            reached: None,
            last_edited: PathBuf::new(),
            signals,
        }
    }

    pub(crate) fn note(&mut self, change: Change) {
        self.reached = None;
        match change {
            Change::Text(document) => {
                let path = document.file.path().to_owned();
                self.buffers.open(&document.file);
                if self.documents.0.insert(path.clone(), document).is_none() {
                    self.rehearsals.doubt_listing(false);
                }
                self.pending.edited.push(path.clone());
                self.last_edited = path;
            }
            Change::Closed(path) => {
                self.buffers.close(&path);
                self.documents.0.remove(&path);
                self.published.get_mut(&path).into_iter().for_each(Published::doubt);
                self.rehearsals.doubt_listing(false);
                self.pending.edited.push(path);
            }
            Change::Disk { reported, may_list_others } => {
                self.pending.reported.get_or_insert_default().extend(reported);
                self.rehearsals.doubt_listing(may_list_others);
            }
            Change::Downloaded(unrestored) => {
                self.unrestored.extend(unrestored);
                self.pending.is_all_stale = true;
            }
            Change::Roots(roots) => {
                self.rehearsals.roots = roots;
                self.rehearsals.doubt_listing(true);
            }
            Change::OnlyFindings(only_findings) => self.only_findings = only_findings,
        }
    }

    /// Forgets what the noted changes bear on.
    pub(crate) fn settle(&mut self) {
        let Pending { edited: mut changed, reported, mut is_all_stale } =
            std::mem::take(&mut self.pending);
        let on_disk = reported.map(|it| self.buffers.changed_on_disk(&it)).unwrap_or_default();
        is_all_stale |= on_disk.iter().any(|path| self.rehearsals.governances.read.contains(path));
        changed.extend(on_disk);
        changed.sort();
        changed.dedup();
        if changed.is_empty() && !is_all_stale {
            return;
        }
        let open = Vec::from_iter(self.documents.0.keys().map(PathBuf::as_path));
        let typed = self.typed.revised(&changed, &open).filter(|_| !is_all_stale);
        match typed.filter(|_| self.rehearsals.revise(&changed)) {
            Some(typed) => self.typed = typed,
            None => {
                let schemas = self.open_schemas();
                let over = |options, schemas| {
                    Workspace::over(self.buffers.clone(), options, schemas)
                        .knowing(&self.unrestored)
                };
                self.typed = over(Options::default(), schemas.clone());
                let mut lenient = over(Options { lenient: true }, None);
                let signals = Arc::clone(&self.signals);
                lenient.has_left = Some(Arc::new(move || signals.is_outdated()));
                lenient.judging_schemas = schemas;
                self.rehearsals.renew(lenient);
            }
        }
        self.rehearsals.note_changes(changed);
    }

    /// A pack that cannot be used has been reported, and all else works without it.
    fn open_schemas(&self) -> Option<Schemas> {
        let store = self.program.may_download.then(SchemaStore::from_environment)?;
        self.buffers.watch(store.path());
        store.open().ok().flatten()
    }

    /// After a panic, nothing that was half updated may stay.
    pub(crate) fn distrust(&mut self) {
        let roots = std::mem::take(&mut self.rehearsals.roots);
        self.rehearsals = Rehearsals::new(Arc::clone(&self.buffers));
        self.rehearsals.roots = roots;
        self.pending.is_all_stale = true;
        self.reached = Some(Depth::Whole);
    }

    pub(crate) fn is_outdated(&self) -> bool {
        self.signals.is_outdated()
    }

    /// A file of Bicep, as it is in the editor.
    pub(crate) fn bicep(&self, uri: &Uri) -> Option<Arc<Compilation>> {
        self.compile(&self.documents.path(uri)?)
    }

    pub(crate) fn compile(&self, path: &Path) -> Option<Arc<Compilation>> {
        let file = FileKind::is_bicep(path).then(|| self.typed.compile(path).ok()).flatten();
        self.typed.module_files().iter().for_each(|module| self.buffers.watch(module));
        file
    }

    /// The rehearsals of the deployments that use a file. `None` if they are no longer wanted.
    pub(crate) fn runs(&mut self, path: &Path) -> Option<Runs> {
        let mut at = |depth| self.rehearsals.of(path, &self.documents, depth);
        at(Depth::Focused).or_else(|| at(Depth::Whole))
    }
}
