//! Paths as messages give them.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use sinew_workspace::relative;

pub fn working_folder() -> &'static Path {
    static FOLDER: LazyLock<PathBuf> =
        LazyLock::new(|| std::env::current_dir().unwrap_or_default());
    &FOLDER
}

/// The way to a path from the working folder.
pub fn shown(path: &Path) -> String {
    relative(path, working_folder())
}
