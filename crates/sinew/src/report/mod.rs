//! Showing diagnostics and findings, in one module for each format.

mod changes;
pub(crate) mod deployment;
mod depth;
mod excerpt;
mod gaps;
pub(crate) mod github;
pub(crate) mod html;
pub(crate) mod json;
pub(crate) mod markdown;
pub(crate) mod one_line;
pub(crate) mod plan;
pub(crate) mod providers;
pub(crate) mod sarif;
pub(crate) mod summary;
mod tallies;
pub(crate) mod text;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use sinew_driver::{Messages, shown, working_folder};
use sinew_source::{Diagnostic, Label, Location, Position, Severity};
use sinew_workspace::{Entry, Reported, SettingsError, relative, repository_root, subject};

use crate::terminal;

const MAX_REPEATS: usize = 3;

/// How a format writes a path.
type Naming = fn(&Path) -> String;

/// What the formats need of a compiler's diagnostic or a rehearsal's finding.
pub(crate) struct Problem<'a> {
    pub severity: Severity,
    /// A rule's name or a `BCP` code.
    pub code: &'a str,
    pub message: &'a str,
    pub location: &'a Location,
    /// What to write under the place itself.
    pub label: Option<&'a str>,
    pub related: &'a [Label],
    /// The module declarations that lead to the place, outermost first.
    pub callers: &'a [Location],
    pub notes: Vec<String>,
    /// The other entry points that run into it.
    pub also_from: &'a [PathBuf],
    pub help: Option<&'a str>,
    /// What it is about, in words that do not change when lines move.
    pub subject: String,
}

impl<'a> From<&'a Diagnostic> for Problem<'a> {
    fn from(diagnostic: &'a Diagnostic) -> Self {
        Self {
            severity: diagnostic.severity,
            code: &diagnostic.code,
            message: &diagnostic.message,
            location: &diagnostic.location,
            label: None,
            related: &diagnostic.related,
            callers: &[],
            notes: Vec::new(),
            also_from: &[],
            help: diagnostic.help.as_deref(),
            subject: diagnostic.message.clone(),
        }
    }
}

impl<'a> From<&'a Reported> for Problem<'a> {
    fn from(Reported { finding, repeats, also_from, .. }: &'a Reported) -> Self {
        let repeats = repeats_of(&finding.message, repeats.iter().map(|it| it.message.as_str()));
        Self {
            severity: finding.severity,
            code: finding.rule.name,
            message: &finding.message,
            location: &finding.location,
            label: finding.label.as_deref(),
            related: &finding.related,
            callers: &finding.callers,
            notes: repeats.into_iter().chain(finding.answer.clone()).collect(),
            also_from,
            help: finding.help.as_deref(),
            subject: subject(finding),
        }
    }
}

impl<'a> Problem<'a> {
    pub(crate) fn all_of(messages: &'a Messages) -> impl Iterator<Item = Self> {
        messages.diagnostics.iter().map(Self::from).chain(messages.findings.iter().map(Self::from))
    }

    pub(crate) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The notes, the call chain and the help, for formats that can show only lines of text.
    fn remarks(&self, name: Naming) -> Vec<String> {
        let others = self.also_from.split_first().map(|(first, rest)| match rest.len() {
            0 => format!("{} runs into this too", name(first)),
            more => format!("{} and {more} more run into this too", name(first)),
        });
        let chain = Vec::from_iter(self.callers.iter().map(|at| place_named(at, name)));
        let chain = (!chain.is_empty()).then(|| format!("reached through {}", chain.join(" > ")));
        let help = self.help.map(|help| format!("help: {help}"));
        self.notes.iter().cloned().chain(others).chain(chain).chain(help).collect()
    }

    fn full_message(&self, name: Naming) -> Vec<String> {
        std::iter::once(self.message.to_owned()).chain(self.remarks(name)).collect()
    }
}

/// Notes on the repeats of a problem at its place. Only the first few that say more are spelt out.
fn repeats_of<'a>(own: &str, messages: impl ExactSizeIterator<Item = &'a str>) -> Vec<String> {
    let count = messages.len();
    let spelt = messages.filter(|it| *it != own).take(MAX_REPEATS).map(|it| format!("also: {it}"));
    let mut notes = Vec::from_iter(spelt);
    notes.extend(
        (count > notes.len()).then(|| format!("and {} more at this place", count - notes.len())),
    );
    notes
}

/// Reports why a command could not run.
pub(crate) fn fatal(error: &anyhow::Error) {
    match error.downcast_ref() {
        Some(SettingsError::Invalid(diagnostic)) => {
            terminal::tell(&text::problems(&[(&**diagnostic).into()]))
        }
        _ => terminal::remark(Severity::Error, format_args!("{error:#}")),
    }
}

/// A path as GitHub takes it: from the top of the repository. A submodule's files start there too.
fn from_root(path: &Path) -> String {
    static ROOT: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
        // Without git, a checkout in GitHub Actions is a plain folder.
        let checkout = std::env::var_os("GITHUB_WORKSPACE").map(PathBuf::from);
        repository_root(working_folder()).map(Path::to_owned).or(checkout)
    });
    let own = ROOT.as_deref().filter(|root| path.starts_with(root));
    relative(path, own.or_else(|| repository_root(path)).unwrap_or(working_folder()))
}

/// A deployment by its template and its parameter files.
pub(crate) fn title(entry: &Entry) -> String {
    let folder = entry.template.parent();
    let files = entry.parameter_files.iter().map(|file| match file.file_name() {
        Some(name) if file.parent() == folder => name.to_string_lossy().into_owned(),
        _ => shown(file),
    });
    match Vec::from_iter(files).join(", ") {
        files if files.is_empty() || entry.parameter_files == [entry.template.clone()] => {
            shown(&entry.template)
        }
        files => format!("{} with {files}", shown(&entry.template)),
    }
}

/// `file:line:column`, which terminals and editors make a link of.
pub(crate) fn place(location: &Location) -> String {
    place_named(location, shown)
}

fn place_named(location: &Location, name: Naming) -> String {
    let Position { line, column } = location.start();
    format!("{}:{line}:{column}", name(location.file.path()))
}

fn plain(styled: &str) -> String {
    anstream::adapter::strip_str(styled).to_string()
}
