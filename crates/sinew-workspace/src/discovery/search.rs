//! Finding the files of a repository that may be deployed.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use globset::GlobBuilder;
use ignore::{DirEntry, WalkBuilder};
use sinew_syntax::Dialect;

use crate::{absolute, git};

/// Hidden folders in which people keep templates, even before git is told of them.
const DEPLOYED_FROM: [&str; 2] = [".azure", ".github"];

/// Hidden folders in which tools keep copies.
const KEPT_BY_TOOLS: [&str; 9] = [
    ".bicep",
    ".cache",
    ".git",
    ".history",
    ".terraform",
    ".terragrunt-cache",
    ".tox",
    ".venv",
    ".vs",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Bicep,
    BicepParameters,
    Json,
    Terraform,
}

#[derive(Debug, thiserror::Error)]
pub enum SearchError {
    #[error(transparent)]
    Walk(#[from] ignore::Error),
    #[error(transparent)]
    Pattern(#[from] globset::Error),
}

impl FileKind {
    pub fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_str()?;
        match extension.to_ascii_lowercase().as_str() {
            "bicep" => Some(Self::Bicep),
            "bicepparam" => Some(Self::BicepParameters),
            "json" | "jsonc" | "arm" => Some(Self::Json),
            // Terraform reads no other spelling.
            "tf" if extension == "tf" => Some(Self::Terraform),
            _ => None,
        }
    }

    /// For a file that is taken to be Bicep of some kind.
    pub fn dialect_of(path: &Path) -> Dialect {
        match Self::of(path) {
            Some(Self::BicepParameters) => Dialect::Parameters,
            _ => Dialect::Bicep,
        }
    }

    pub fn is_bicep(path: &Path) -> bool {
        matches!(Self::of(path), Some(Self::Bicep | Self::BicepParameters))
    }

    pub fn ending(self) -> &'static str {
        match self {
            Self::Bicep => ".bicep",
            Self::BicepParameters => ".bicepparam",
            Self::Json => ".json",
            Self::Terraform => ".tf",
        }
    }
}

/// The files of every [`FileKind`] under a folder, and what could not be searched. It leaves out
/// what git ignores, hidden files, and hidden folders that git does not track. Links to folders
/// are not followed.
pub fn files_in(folder: &Path) -> (Vec<PathBuf>, Vec<SearchError>) {
    let tracked = Tracked { root: folder.to_owned(), folders: OnceLock::new() };
    let mut walk = WalkBuilder::new(folder);
    walk.require_git(false)
        .git_global(false)
        .hidden(false)
        .filter_entry(move |it| tracked.admits(it));
    let (mut files, mut errors) = (Vec::new(), Vec::new());
    for entry in walk.build() {
        match entry.map(DirEntry::into_path) {
            Ok(path) if FileKind::of(&path).is_some() && !path.is_dir() => files.push(path),
            Ok(_) => {}
            Err(error) => errors.push(error.into()),
        }
    }
    files.sort();
    (files, errors)
}

struct Tracked {
    root: PathBuf,
    /// Those that hold a tracked file, if git knows of any. It is asked only when that matters.
    folders: OnceLock<Option<HashSet<PathBuf>>>,
}

impl Tracked {
    fn admits(&self, entry: &DirEntry) -> bool {
        let name = entry.file_name().to_string_lossy();
        if !name.starts_with('.') || entry.depth() == 0 {
            return true;
        }
        let is_tracked = || {
            let folders = self.folders.get_or_init(|| git::tracked_folders(&self.root));
            folders.as_ref().is_none_or(|folders| folders.contains(entry.path()))
        };
        entry.file_type().is_some_and(|it| it.is_dir())
            && !KEPT_BY_TOOLS.contains(&&*name)
            && (DEPLOYED_FROM.contains(&&*name) || is_tracked())
    }
}

/// The folder in which a pattern such as `infra/**/*.bicep` starts, and the files that it matches.
pub fn files_matching(pattern: &str) -> Result<(PathBuf, Vec<PathBuf>), SearchError> {
    let fixed = pattern.find(['*', '?', '[', '{']).unwrap_or(pattern.len());
    let (root, rest) = pattern.split_at(pattern[..fixed].rfind(['/', '\\']).map_or(0, |at| at + 1));
    let root = absolute(&Path::new(".").join(root));
    let rest = rest.replace('\\', "/");
    let glob = GlobBuilder::new(&rest).literal_separator(true).build()?.compile_matcher();
    let depth = (!rest.contains("**")).then(|| rest.split('/').count());
    let mut files = Vec::new();
    for entry in WalkBuilder::new(&root).standard_filters(false).max_depth(depth).build() {
        let path = entry?.into_path();
        if path.strip_prefix(&root).is_ok_and(|inside| glob.is_match(inside)) && !path.is_dir() {
            files.push(path);
        }
    }
    files.sort();
    Ok((root, files))
}
