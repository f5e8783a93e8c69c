//! A compiler's errors as findings.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use sinew_check::{Finding, GapCause, Unchecked};
use sinew_compiler::Compilation;
use sinew_source::{Diagnostic, Location, Mapped, ReadError, SourceFile, Span};
use sinew_syntax::DeclId;

pub(super) const PAST_LIMIT: &str = "limit-exceeded";

/// What the compiler reports where a module, an import or a `using` names a file with errors.
const NAMES_BROKEN_FILE: [&str; 2] = ["BCP104", "BCP188"];

/// One finding for each fault. The compiler also reports every member of a cycle, and every
/// mention of a file with errors; here those mentions become the fault's call chain.
pub(super) fn findings(file: &Compilation, errors: &[Diagnostic]) -> Vec<Finding> {
    if errors.is_empty() {
        return Vec::new();
    }
    let files = HashMap::from_iter(file.reached().into_iter().map(|it| (it.file().path(), it)));
    let cycles = file.deployment_cycles();
    let mut faults = Vec::new();
    let mut mentions: HashMap<&Path, &Location> = HashMap::new();
    let faulty: HashSet<_> = errors.iter().map(|error| error.location.file.path()).collect();
    for error in errors {
        match broken_file(error, &files).filter(|path| faulty.contains(path)) {
            Some(path) => drop(mentions.entry(path).or_insert(&error.location)),
            None => faults.push(error),
        }
    }
    let first_in_cycle: HashMap<&Location, &Location> =
        cycles.iter().flat_map(|cycle| cycle.iter().map(|member| (member, &cycle[0]))).collect();
    let finding = |error: &Diagnostic| {
        let first = first_in_cycle.get(&error.location);
        if first.is_some_and(|first| **first != error.location) {
            return None;
        }
        let outwards = std::iter::successors(Some(&error.location), |at| {
            mentions.get(at.file.path()).copied()
        });
        let mut finding = Finding::from_diagnostic(error, first.is_some());
        finding.callers = outwards.skip(1).take(mentions.len()).cloned().collect();
        finding.callers.reverse();
        Some(finding)
    };
    faults.into_iter().filter_map(finding).collect()
}

/// The local file that an error only says has errors.
fn broken_file<'a>(
    error: &Diagnostic,
    files: &HashMap<&Path, &'a Compilation>,
) -> Option<&'a Path> {
    let Diagnostic { code, location, .. } = error;
    NAMES_BROKEN_FILE.contains(&code.as_str()).then_some(())?;
    let semantics = files.get(location.file.path())?.semantics()?;
    let tree = semantics.tree();
    let is_there =
        |id: &&DeclId| tree[**id].path().is_some_and(|it| tree[it].span == location.span);
    Some(semantics.local_module(*tree.top_level.iter().find(is_there)?)?.file().path())
}

pub(super) fn invalid(location: Location, message: String) -> Box<Diagnostic> {
    Box::new(Diagnostic::error("invalid-template", location, message))
}

/// An error at the start of a file that could not be read.
pub fn unreadable(path: &Path, error: &ReadError) -> Box<Diagnostic> {
    invalid(start_of(path), format!("cannot read this file: {error}"))
}

/// The gap that a file leaves if errors keep it from being loaded.
pub(super) fn stopped(path: &Path) -> Unchecked {
    let reason = "not rehearsed, because of errors in it or in its parameters";
    Unchecked::new(GapCause::Errors, Mapped::at(start_of(path)), reason)
}

/// For a file that need not be read to be pointed at.
pub fn start_of(path: &Path) -> Location {
    SourceFile::new(path, "").at(Span::default())
}
