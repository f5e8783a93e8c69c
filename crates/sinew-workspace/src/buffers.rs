//! The disk, with an editor's unsaved text laid over it.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use sinew_source::{Files, ReadError, SourceFile};

use crate::Disk;

/// It remembers what it has read from the disk, and so can tell what has changed there since.
#[derive(Default)]
pub struct Buffers(Mutex<Known>);

#[derive(Default)]
struct Known {
    open: BTreeMap<PathBuf, Arc<SourceFile>>,
    read: HashMap<PathBuf, Stamp>,
}

/// When a file was written, and its length. `None` if there is no such file.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl Buffers {
    pub fn open(&self, file: &Arc<SourceFile>) {
        self.known().open.insert(file.path().into(), Arc::clone(file));
    }

    pub fn close(&self, path: &Path) {
        self.known().open.remove(path);
    }

    /// Notes a file or folder that something else reads from the disk.
    pub fn watch(&self, path: &Path) {
        let now = stamp(path);
        self.known().read.entry(path.into()).or_insert(now);
    }

    /// What has been read and is no longer as it was. A time stamp can miss a quick second write,
    /// so the `reported` files count too.
    pub fn changed_on_disk(&self, reported: &[PathBuf]) -> Vec<PathBuf> {
        let mut known = self.known();
        let mut changed =
            Vec::from_iter(reported.iter().filter_map(|path| known.read.remove_entry(path)));
        changed.extend(known.read.extract_if(|path, then| stamp(path) != *then));
        changed.into_iter().map(|(path, _)| path).collect()
    }

    fn text(&self, path: &Path) -> Option<Arc<SourceFile>> {
        let open = self.known().open.get(path).cloned();
        if open.is_none() {
            self.watch(path);
        }
        open
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Files for Buffers {
    fn read(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        self.text(path).map_or_else(|| Disk.read(path), |file| Ok(file.text().into()))
    }

    fn source(&self, path: &Path) -> Result<Arc<SourceFile>, ReadError> {
        self.text(path).map_or_else(|| Disk.source(path), Ok)
    }

    fn list(&self, folder: &Path) -> Result<Vec<PathBuf>, ReadError> {
        self.watch(folder);
        let mut files = Disk.list(folder)?;
        files.extend(self.known().open.keys().filter(|it| it.parent() == Some(folder)).cloned());
        files.sort();
        files.dedup();
        Ok(files)
    }
}
