//! A compiler's errors as findings.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use sinew_check::{Finding, GapCause, Unchecked};
use sinew_source::{Diagnostic, Location, Mapped, ReadError, SourceFile, Span, normalize_path};

pub(super) const PAST_LIMIT: &str = "limit-exceeded";

/// What the compiler reports where a module, an import or a `using` names a file with errors.
const NAMES_BROKEN_FILE: [&str; 2] = ["BCP104", "BCP188"];

/// One finding for each fault. The compiler also reports every member of a cycle, and every
/// mention of a file with errors; here those mentions become the fault's call chain.
pub(super) fn findings(errors: &[Diagnostic], cycles: &[&[Location]]) -> Vec<Finding> {
    let mut faults = Vec::new();
    let mut mentions: HashMap<PathBuf, &Location> = HashMap::new();
    let faulty: HashSet<_> = errors.iter().map(|error| error.location.file.path()).collect();
    for error in errors {
        match broken_file(error).filter(|path| faulty.contains(path.as_path())) {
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

fn broken_file(error: &Diagnostic) -> Option<PathBuf> {
    let Diagnostic { code, location, .. } = error;
    let path = || location.file.path().with_file_name(location.text().trim_matches('\''));
    NAMES_BROKEN_FILE.contains(&code.as_str()).then(|| normalize_path(&path()))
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
