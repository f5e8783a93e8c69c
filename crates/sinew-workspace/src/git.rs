//! What git knows of a repository. Nothing here writes to it, not even to its index.

use std::collections::{BTreeMap, HashSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use sinew_source::{Files, MAX_FILE_BYTES, ReadError, normalize_path};

use crate::{Disk, relative};

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("cannot run git: {0}")]
    Absent(#[from] std::io::Error),
    #[error("git says: {0}")]
    Failed(String),
    #[error("git has no commit '{0}' here; a shallow clone must fetch it first")]
    NoCommit(String),
}

/// The working tree as it was at a commit. Only the files that differ are read from git, so what
/// git ignores, its submodules and all that is outside the repository are as they are now.
pub struct Commit {
    id: String,
    root: PathBuf,
    /// `None` for a file that did not exist.
    differing: BTreeMap<PathBuf, Option<Blob>>,
}

type Blob = OnceLock<Result<Vec<u8>, ReadError>>;

/// The nearest folder that is the top of a repository.
pub fn repository_root(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// The folders under `folder` that hold a tracked file; `None` if git tracks nothing there.
pub(crate) fn tracked_folders(folder: &Path) -> Option<HashSet<PathBuf>> {
    repository_root(folder)?;
    let listed = git(folder, &["ls-files", "-z"], "").ok()?;
    let files = Vec::from_iter(fields(&listed).map(|name| folder.join(name)));
    let folders = files.iter().flat_map(|file| file.ancestors().skip(1));
    let folders: HashSet<&Path> = folders.collect();
    (!files.is_empty()).then(|| folders.into_iter().map(Path::to_owned).collect())
}

impl Commit {
    /// `reference` in the repository that holds `folder`.
    pub fn open(folder: &Path, reference: &str) -> Result<Self, GitError> {
        let line = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).trim().to_owned();
        let root =
            normalize_path(&folder.join(line(git(folder, &["rev-parse", "--show-cdup"], "")?)));
        let commit = format!("{reference}^{{commit}}");
        let id = git(&root, &["rev-parse", "--verify", "--quiet", "--end-of-options", &commit], "");
        let id = line(id.map_err(|_| GitError::NoCommit(reference.to_owned()))?);
        let untracked = git(&root, &["ls-files", "-z", "--others", "--exclude-standard"], "")?;
        let mut differing =
            BTreeMap::from_iter(fields(&untracked).map(|name| (root.join(name), None)));
        let diff = ["diff", "-z", "--name-status", "--no-renames", "--no-relative", &id, "--"];
        let changes =
            git(&root, &[&["-c", "diff.autoRefreshIndex=false"], &diff[..]].concat(), "")?;
        let mut changes = fields(&changes);
        while let Some((status, name)) = changes.next().zip(changes.next()) {
            differing.insert(root.join(name), (status != "A").then(Blob::new));
        }
        Ok(Self { id, root, differing })
    }

    /// The files that may differ from the working tree's, new and deleted ones included.
    pub fn differing(&self) -> impl Iterator<Item = &PathBuf> {
        self.differing.keys()
    }

    pub fn differs_at(&self, path: &Path) -> bool {
        self.entry(path).is_some()
    }

    pub fn lacks(&self, path: &Path) -> bool {
        matches!(self.entry(path), Some((_, None)))
    }

    /// A link that is as it was may lead to a file that is not.
    fn entry(&self, path: &Path) -> Option<(&PathBuf, &Option<Blob>)> {
        self.differing.get_key_value(path).or_else(|| {
            let [real, root] = [path, &self.root].map(|it| it.canonicalize().ok());
            self.differing.get_key_value(&self.root.join(real?.strip_prefix(root?).ok()?))
        })
    }

    fn blob(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        let request = format!("{}:{}\n", self.id, relative(path, &self.root));
        let answer = git(&self.root, &["cat-file", "--batch", "--follow-symlinks"], &request);
        let answer = answer.map_err(|error| ReadError::Other(error.to_string()))?;
        let end = answer.iter().position(|byte| *byte == b'\n').unwrap_or_default();
        let header = String::from_utf8_lossy(&answer[..end]);
        let size = header.split_once(" blob ").and_then(|(_, size)| size.parse::<usize>().ok());
        match size.ok_or(ReadError::NotFound)? {
            size if size as u64 > MAX_FILE_BYTES => Err(ReadError::TooLarge),
            size => Ok(answer.into_iter().skip(end + 1).take(size).collect()),
        }
    }
}

impl Files for Commit {
    fn read(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        match self.entry(path) {
            None => Disk.read(path),
            Some((_, None)) => Err(ReadError::NotFound),
            Some((path, Some(blob))) => blob.get_or_init(|| self.blob(path)).clone(),
        }
    }

    fn list(&self, folder: &Path) -> Result<Vec<PathBuf>, ReadError> {
        let gone = self.differing().filter(|it| it.parent() == Some(folder) && !it.exists());
        let mut files = Vec::from_iter(gone.cloned());
        match Disk.list(folder) {
            Ok(present) => files.extend(present),
            Err(error) if files.is_empty() => return Err(error),
            Err(_) => {}
        }
        files.retain(|file| !self.lacks(file));
        files.sort();
        Ok(files)
    }
}

fn git(folder: &Path, arguments: &[&str], input: &str) -> Result<Vec<u8>, GitError> {
    let mut child = Command::new("git")
        .args(arguments)
        .current_dir(folder)
        .env("GIT_OPTIONAL_LOCKS", "0")
        // A hook sets these for its own working folder.
        .env_remove("GIT_DIR")
        .env_remove("GIT_INDEX_FILE")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    child.stdin.take().map_or(Ok(()), |mut stdin| stdin.write_all(input.as_bytes()))?;
    let output = child.wait_with_output()?;
    match output.status.success() {
        true => Ok(output.stdout),
        false => Err(GitError::Failed(String::from_utf8_lossy(&output.stderr).trim().to_owned())),
    }
}

/// A name that is not UTF-8 cannot be written in a template either.
fn fields(output: &[u8]) -> impl Iterator<Item = &str> {
    output
        .split(|byte| *byte == 0)
        .filter(|it| !it.is_empty())
        .map(|it| str::from_utf8(it).unwrap_or("?"))
}
