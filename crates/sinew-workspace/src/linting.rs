//! Running the linter on files and their modules, each under its own `bicepconfig.json`.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use rayon::prelude::*;
use sinew_compiler::Compilation;
use sinew_lint::{Config, Surroundings};
use sinew_source::{Diagnostic, Severity, Span};

use crate::{BicepConfig, ModuleReference, RegistryClient, Restore, Workspace, isolated};

/// With fewer files than this, starting threads costs more than it saves.
const PARALLEL_FILES: usize = 8;

/// What registries have said, so that each is asked once for each module.
#[derive(Default)]
struct Registries {
    client: OnceLock<RegistryClient>,
    tags: Mutex<HashMap<String, Vec<String>>>,
}

struct Machine<'a> {
    config: &'a BicepConfig,
    /// Absent where nothing may be downloaded.
    registries: Option<&'a Registries>,
}

impl Workspace {
    /// What the linter finds in the files and in all that they reach, each once.
    pub fn lints(&self, files: &[Arc<Compilation>], restore: Restore) -> Vec<Diagnostic> {
        let mut seen = HashSet::new();
        let reached = files.iter().flat_map(|file| file.reached());
        let reached = Vec::from_iter(
            reached.filter(|it| it.tree().is_some() && seen.insert(it.file().path())),
        );
        let registries = Some(Registries::default()).filter(|_| restore != Restore::Nothing);
        let lint = |file: &&Compilation| self.lint(file, registries.as_ref());
        let mut found: Vec<_> = match reached.len() {
            ..PARALLEL_FILES => reached.iter().flat_map(lint).collect(),
            _ => reached.par_iter().flat_map_iter(lint).collect(),
        };
        // Many files share one configuration, and so its faults.
        let mut seen = HashSet::new();
        found.retain(|it| seen.insert((it.location.clone(), it.code.clone(), it.message.clone())));
        found
    }

    /// What the linter finds in this one file, without asking any registry.
    pub fn lints_of(&self, file: &Compilation) -> Vec<Diagnostic> {
        self.lint(file, None)
    }

    fn lint(&self, file: &Compilation, registries: Option<&Registries>) -> Vec<Diagnostic> {
        // A configuration that cannot be read is an error of the compilation.
        let Ok(config) = self.config_for(file.file().path()) else { return Vec::new() };
        let analyzers = Config(config.setting("analyzers"));
        let machine = Machine { config: &config, registries };
        let found =
            isolated(|| sinew_lint::lint(file, analyzers, &machine)).unwrap_or_else(|bug| {
                let start = file.file().at(Span::default());
                vec![Diagnostic::error(
                    "invalid-template",
                    start,
                    format!("cannot lint this file: {bug}"),
                )]
            });
        let slips = analyzers.unknown_levels().map(|setting| {
            let message =
                "a level is 'off', 'info', 'warning' or 'error', so this rule keeps its default";
            let fault = config.fault(&format!("analyzers.{setting}"), message.into());
            Diagnostic { severity: Severity::Warning, ..fault }
        });
        slips.chain(found).collect()
    }
}

impl Surroundings for Machine<'_> {
    fn today(&self) -> Date {
        Timestamp::now().to_zoned(TimeZone::UTC).date()
    }

    fn module_tags(&self, reference: &str) -> Vec<String> {
        let Ok(module) = ModuleReference::parse(reference, self.config) else { return Vec::new() };
        let ModuleReference::Artifact(artifact) = &module else { return Vec::new() };
        let siblings =
            std::fs::read_dir(module.folder(&self.config.module_cache()).with_file_name(""));
        let names = siblings.into_iter().flatten().flatten().map(|entry| entry.file_name());
        let mut tags =
            Vec::from_iter(names.filter_map(|it| Some(it.to_str()?.split_once('$')?.0.to_owned())));
        if let Some(Registries { client, tags: known }) = self.registries {
            let ask = || {
                client
                    .get_or_init(RegistryClient::from_environment)
                    .tags(artifact)
                    .unwrap_or_default()
            };
            let mut known = known.lock().unwrap_or_else(PoisonError::into_inner);
            let name = format!("{}/{}", artifact.registry, artifact.repository);
            tags.extend_from_slice(known.entry(name).or_insert_with(ask));
        }
        tags
    }
}
