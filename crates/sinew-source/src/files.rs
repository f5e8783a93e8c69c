use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::SourceFile;

/// Eight times what Azure accepts as a template, which leaves room for layout and UTF-16.
pub const MAX_FILE_BYTES: u64 = 32 << 20;

/// The only way in which the core crates reach files.
pub trait Files: Send + Sync {
    /// A regular file of at most [`MAX_FILE_BYTES`].
    fn read(&self, path: &Path) -> Result<Vec<u8>, ReadError>;

    /// The regular files directly inside `folder`, sorted.
    fn list(&self, folder: &Path) -> Result<Vec<PathBuf>, ReadError>;

    fn source(&self, path: &Path) -> Result<Arc<SourceFile>, ReadError> {
        Ok(SourceFile::decode(path, &self.read(path)?))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error("no such file")]
    NotFound,
    #[error("it is a folder, not a file")]
    Folder,
    #[error("it is not a regular file")]
    NotRegular,
    #[error("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error("{0}")]
    PastLimit(String),
    #[error("{0}")]
    Other(String),
}

/// Resolves `.` and `..` without the disk, so that one file has one spelling.
pub fn normalize_path(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match (component, normal.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => drop(normal.pop()),
            _ => normal.push(component),
        }
    }
    normal
}

/// Files held in memory, for tests and documented examples.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles(BTreeMap<PathBuf, Vec<u8>>);

impl MemoryFiles {
    pub fn with(mut self, path: impl AsRef<Path>, contents: impl Into<Vec<u8>>) -> Self {
        self.0.insert(normalize_path(path.as_ref()), contents.into());
        self
    }
}

impl Files for MemoryFiles {
    fn read(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        self.0.get(&normalize_path(path)).cloned().ok_or(ReadError::NotFound)
    }

    fn list(&self, folder: &Path) -> Result<Vec<PathBuf>, ReadError> {
        let folder = normalize_path(folder);
        Ok(self.0.keys().filter(|path| path.parent() == Some(&folder)).cloned().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dots_are_resolved_but_a_leading_parent_stays() {
        assert_eq!(normalize_path(Path::new("./a/../b/./c")), Path::new("b/c"));
        assert_eq!(normalize_path(Path::new("../../a")), Path::new("../../a"));
        assert_eq!(normalize_path(Path::new("/../a")), Path::new("/a"));
    }
}
