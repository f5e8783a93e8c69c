//! Which source files a command is asked for.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use sinew_workspace::{FileKind, Progress, Settings, absolute, files_in, files_matching};

use crate::load_settings;

pub struct Sources {
    pub files: Vec<PathBuf>,
    /// The folder from which the layout is mirrored, if results go to another folder.
    pub root: PathBuf,
    /// Whether the files were found by a search.
    pub is_search: bool,
}

impl Sources {
    pub const BICEP: &[FileKind] = &[FileKind::Bicep, FileKind::BicepParameters];

    /// One file, which must be of one of the `kinds`.
    pub fn file(path: &Path, kinds: &[FileKind]) -> Result<Self> {
        ensure!(is_among(path, kinds), "{} is not a {} file", path.display(), endings(kinds));
        let file = absolute(path);
        Ok(Self { root: file.with_file_name(""), files: vec![file], is_search: false })
    }

    pub fn matching(pattern: &str, kinds: &[FileKind]) -> Result<Self> {
        let (root, mut files) = files_matching(pattern)?;
        files.retain(|file| is_among(file, kinds));
        ensure!(!files.is_empty(), "no {} file matches '{pattern}'", endings(kinds));
        Ok(Self { files, root, is_search: true })
    }

    /// Files of Bicep, and those in folders. Without paths, it searches the working folder.
    pub fn at(paths: &[&Path], progress: &dyn Progress) -> Result<Self> {
        let paths = if paths.is_empty() { &[Path::new(".")] } else { paths };
        let (folders, files): (Vec<&Path>, Vec<&Path>) = paths.iter().partition(|it| it.is_dir());
        let mut files = files.into_iter().map(bicep_file).collect::<Result<Vec<_>>>()?;
        let folders = Vec::from_iter(folders.into_iter().map(absolute));
        let starts = files.iter().filter_map(|file| file.parent());
        let root = common_folder(starts.chain(folders.iter().map(PathBuf::as_path)));
        if !folders.is_empty() {
            let settings = load_settings(None)?;
            let found = folders.iter().flat_map(|folder| search(folder, &settings, progress));
            files.extend(found.filter(|it| FileKind::is_bicep(it)));
        }
        files.sort();
        files.dedup();
        Ok(Self { files, root, is_search: !folders.is_empty() })
    }

    /// A name for Bicep that comes from elsewhere. The file need not exist.
    pub fn named(name: &Path) -> Result<Self> {
        Self::file(&bicep_file(name)?, Self::BICEP)
    }
}

/// The files in a folder that `sinew.toml` does not exclude.
pub(crate) fn search(folder: &Path, settings: &Settings, progress: &dyn Progress) -> Vec<PathBuf> {
    let (mut files, errors) = files_in(folder);
    for error in errors {
        progress.warn(&format!("not searched: {error}"));
    }
    files.retain(|file| !settings.excludes(file));
    files
}

fn is_among(path: &Path, kinds: &[FileKind]) -> bool {
    FileKind::of(path).is_some_and(|kind| kinds.contains(&kind))
}

fn endings(kinds: &[FileKind]) -> String {
    Vec::from_iter(kinds.iter().map(|kind| kind.ending())).join(" or ")
}

fn bicep_file(path: &Path) -> Result<PathBuf> {
    ensure!(
        FileKind::is_bicep(path),
        "{} is not a folder, or a .bicep or .bicepparam file",
        path.display()
    );
    Ok(absolute(path))
}

fn common_folder<'a>(folders: impl Iterator<Item = &'a Path>) -> PathBuf {
    let shared = |one: &'a Path, other: &'a Path| {
        one.ancestors().find(|it| other.starts_with(it)).unwrap_or(Path::new(""))
    };
    folders.reduce(shared).map(Path::to_owned).unwrap_or_default()
}
