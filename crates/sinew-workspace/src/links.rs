//! The file of a repository that a `templateLink` leads to.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use sinew_arm::known_parts;
use sinew_compiler::Compiler;
use sinew_engine::{Link, LinkedTemplates, Template};
use sinew_source::{Files, Location, ReadError, SourceFile, normalize_path};

use crate::{Disk, FileKind};

/// A link to any other branch, tag or commit may lead to an older version of the file.
const CURRENT_BRANCHES: [&str; 3] = ["main", "master", "HEAD"];

/// Every path that a link has been looked for at.
#[derive(Clone, Default)]
pub(crate) struct Visited(Arc<Mutex<BTreeSet<PathBuf>>>);

impl Visited {
    pub(crate) fn paths(&self) -> BTreeSet<PathBuf> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

pub(crate) struct Links {
    pub compiler: Arc<Compiler>,
    /// The template that the deployment starts with.
    pub entry: PathBuf,
    pub visited: Visited,
}

impl LinkedTemplates for Links {
    fn load(&self, from: &Location, link: &Link) -> Result<Template, String> {
        let from = from.file.path();
        for path in candidates(from, &self.entry, link) {
            self.visited.0.lock().unwrap_or_else(PoisonError::into_inner).insert(path.clone());
            let file = match self.compiler.compile(&path) {
                Err(ReadError::NotFound) => continue,
                read => {
                    read.map_err(|error| format!("the linked template is not read: {error}"))?
                }
            };
            let json = file.template().ok_or("the linked file is not a valid template")?.clone();
            return Ok(Template { json, map: file.source_map() });
        }
        Err("the linked template is not fetched, and no file here is known to be it".to_owned())
    }
}

/// Where the file may be, from the likeliest place.
fn candidates(from: &Path, entry: &Path, link: &Link) -> Vec<PathBuf> {
    let folders = from.ancestors().skip(1);
    let mut paths: Vec<PathBuf> = match link {
        Link::RelativePath(path) => vec![from.with_file_name(path.as_str())],
        Link::Uri(uri) => match (after_unknown_base(uri), published(uri)) {
            // A base that is handed down is that of the entry point, or of a folder in between.
            (Some(path), None) => {
                let top = entry.parent().unwrap_or(entry);
                let folders = folders.take_while(|it| it.starts_with(top)).chain([top]);
                let own = from.parent().into_iter();
                own.chain(folders).map(|folder| folder.join(path)).collect()
            }

            (_, Some((repository, path))) => {
                let is_root = |folder: &&Path| is_clone_of(folder, repository);
                folders.filter(is_root).map(|folder| folder.join(path)).collect()
            }
            (None, None) => Vec::new(),
        },
    };
    paths.iter_mut().for_each(|path| *path = normalize_path(path));
    let is_guess = matches!(link, Link::Uri(_));
    paths.retain(|path| FileKind::of(path) == Some(FileKind::Json) && !(is_guess && path == from));
    paths
}

/// By its name, or by that of a remote.
fn is_clone_of(folder: &Path, repository: &str) -> bool {
    let names_it =
        |line: &str| line.trim_end().trim_end_matches(".git").ends_with(&format!("/{repository}"));
    folder.ends_with(repository)
        || Disk.source(&folder.join(".git/config")).is_ok_and(|it| it.text().lines().any(names_it))
}

/// The path in `<base>/PATH` or `<base>/PATH?<token>`, where nothing is known of the base.
fn after_unknown_base(uri: &str) -> Option<&str> {
    let mut parts = known_parts(uri);
    parts.next().filter(|start| start.is_empty() || start.starts_with("http"))?;
    let path = parts.next()?.split('?').next()?;
    Some(path.trim_start_matches('/'))
}

/// The repository and the path in it, of a link to the current version of a file on GitHub.
fn published(uri: &str) -> Option<(&str, &str)> {
    let (_owner, rest) = uri.strip_prefix("https://raw.githubusercontent.com/")?.split_once('/')?;
    let (repository, rest) = rest.split_once('/')?;
    let (branch, path) = rest.trim_start_matches("refs/heads/").split_once('/')?;
    let path = known_parts(path).next()?.split('?').next()?;
    CURRENT_BRANCHES.contains(&branch).then_some((repository, path))
}

/// The files among `listed` that a template with links spells out, whether or not its parameters
/// switch those links on.
pub(crate) fn mentioned_files(template: &SourceFile, listed: &HashSet<&Path>) -> Vec<PathBuf> {
    let (from, text) = (template.path(), template.text());
    if !text.contains("templateLink") {
        return Vec::new();
    }
    let literals = text.split(['"', '\'']).filter(|it| it.ends_with(".json"));
    let files = literals.filter_map(|literal| {
        let link = match literal.contains("://") {
            true => Link::Uri(literal.into()),
            false => {
                Link::RelativePath(literal.trim_start_matches("{0}").trim_start_matches('/').into())
            }
        };
        candidates(from, from, &link).into_iter().find(|it| it != from && listed.contains(&**it))
    });
    files.collect()
}
