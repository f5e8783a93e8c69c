//! The files that `--policy`, `--policy-library` and `[policy]` name.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use ignore::WalkBuilder;
use rayon::prelude::*;
use serde::Deserialize;
use sinew_arm::Value;
use sinew_arm::json::{self, JsonMap};
use sinew_policy::{Document, Given, LandingZones};
use sinew_source::{Diagnostic, Files, Pointer, ReadError, SourceMap, Span};
use sinew_state::Policies;

use crate::{Disk, SettingsError};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PolicySources {
    pub paths: Vec<PathBuf>,
    /// What is only looked up.
    pub library: Vec<PathBuf>,
    /// Of the landing-zone library, which is among the others.
    pub archetype: Option<String>,
}

/// What one file or folder holds.
#[derive(Default)]
struct Contents {
    documents: Vec<Arc<Document>>,
    /// The files that hold none, which may be the landing-zone library's own.
    others: Vec<(PathBuf, Value)>,
}

impl PolicySources {
    /// With those of `more` added.
    pub fn and(mut self, more: Self) -> Self {
        self.paths.extend(more.paths);
        self.library.extend(more.library);
        Self { archetype: more.archetype.or(self.archetype), ..self }
    }

    /// Together with those that a state has.
    pub fn load(&self, pulled: &Policies) -> Result<Given, SettingsError> {
        let (mut applied, mut library, mut zones) =
            (Vec::new(), Vec::new(), LandingZones::default());
        let paths = self.paths.iter().map(|it| (it, true));
        for (path, is_applied) in paths.chain(self.library.iter().map(|it| (it, false))) {
            let Contents { documents, others } = Contents::at(path)?;
            let known = zones.archetypes().len();
            others.iter().for_each(|(path, json)| zones.add(path, json));
            // Its assignments are those of every archetype, and never hold all together.
            let has_archetypes = zones.archetypes().len() > known;
            if has_archetypes && is_applied && self.archetype.is_none() {
                let names = zones.archetypes().join(", ");
                let message = format!(
                    "{} is a landing-zone library: choose one of {names} with --archetype",
                    path.display()
                );
                return Err(SettingsError::Policy(message));
            }
            if documents.is_empty() && !has_archetypes && !is_empty_list(path, &others) {
                let message = format!(
                    "{} holds no policy definition, initiative, assignment or exemption",
                    path.display()
                );
                return Err(SettingsError::Policy(message));
            }
            if is_applied && !has_archetypes { &mut applied } else { &mut library }
                .extend(documents);
        }
        if let Some(archetype) = &self.archetype {
            applied.extend(zones.assignments(archetype, &library).map_err(SettingsError::Policy)?);
        }
        let now = UNIX_EPOCH.elapsed().ok().map(|it| it.as_secs() as i64);
        let given = pulled.with(applied, library, now);
        given.fault().map_or(Ok(given), |fault| Err(SettingsError::Invalid(fault.into())))
    }
}

/// `az policy exemption list` prints one where there are none.
fn is_empty_list(path: &Path, files: &[(PathBuf, Value)]) -> bool {
    let is_empty =
        |json: &Value| json.get("value").unwrap_or(json).as_array().is_some_and(<[_]>::is_empty);
    files.iter().any(|(file, json)| file == path && is_empty(json))
}

impl Contents {
    fn at(path: &Path) -> Result<Self, SettingsError> {
        if !path.is_dir() {
            return Self::of_file(path, true);
        }
        let mut files = Vec::new();
        for entry in WalkBuilder::new(path).standard_filters(false).hidden(true).build() {
            let unreadable = |error: ignore::Error| {
                SettingsError::Unreadable(path.into(), ReadError::Other(error.to_string()))
            };
            let file = entry.map_err(unreadable)?.into_path();
            let is_json = file
                .extension()
                .is_some_and(|it| ["json", "jsonc"].iter().any(|own| it.eq_ignore_ascii_case(own)));
            files.extend((is_json && !file.is_dir()).then_some(file));
        }
        // Of two alike the first wins, and Azure keeps those of its other clouds a folder deeper.
        files.sort_by_cached_key(|file| (file.components().count(), file.clone()));
        let mut all = Self::default();
        for one in files.par_iter().map(|it| Self::of_file(it, false)).collect::<Vec<_>>() {
            let Self { documents, others } = one?;
            all.documents.extend(documents);
            all.others.extend(others);
        }
        Ok(all)
    }

    /// A file that is only found in a folder may have nothing to do with policy.
    fn of_file(path: &Path, is_named: bool) -> Result<Self, SettingsError> {
        let file =
            Disk.source(path).map_err(|error| SettingsError::Unreadable(path.into(), error))?;
        let is_of_policy =
            || ["\"policy", "\"Policy", "archetypes"].iter().any(|it| file.text().contains(it));
        let json = match json::read(&file) {
            Ok(json) => json,
            Err(_) if !is_named && !is_of_policy() => return Ok(Self::default()),
            Err(error) => return Err(SettingsError::Invalid(error.into())),
        };
        let map: Arc<dyn SourceMap> = Arc::new(JsonMap::new(Arc::clone(&file)));
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let mut documents = Document::all_in(&json, &map, Pointer::root(), &name);
        documents.extend(Document::of_bare_rule(&json, &map, &name).filter(|_| is_named));
        if is_named && json.get("$schema").and(json.get("resources")).is_some() {
            let error = Diagnostic::error(
                "invalid-policy",
                file.at(Span::new(0, 0)),
                "this is a template, not a policy",
            );
            let help = "to have what a template assigns in force, name it with --after";
            return Err(SettingsError::Invalid(error.with_help(help).into()));
        }
        let others = Vec::from_iter(documents.is_empty().then(|| (path.to_owned(), json)));
        Ok(Self { documents: documents.into_iter().map(Arc::new).collect(), others })
    }
}
