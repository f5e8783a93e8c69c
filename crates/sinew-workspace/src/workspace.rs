//! Compiling files on disk, with the modules that they need.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use sinew_arm::Templates;
use sinew_compiler::{Compilation, Compiler, Options};
use sinew_engine::Departure;
use sinew_http::NetworkError;
use sinew_source::{Diagnostic, Files, ReadError, SourceFile, damage_behind};
use sinew_types::Schemas;

use crate::host::DiskHost;
use crate::isolation::isolated;
use crate::secrecy::Censor;
use crate::{
    BicepConfig, CachedModule, Disk, FileKind, ModuleReference, Progress, RegistryClient,
    is_read_by_all, restore,
};

/// A snapshot: each file is read and compiled at most once. All paths are absolute.
pub struct Workspace {
    pub(crate) host: Arc<DiskHost>,
    options: Options,
    pub(crate) compiler: Arc<Compiler>,
    /// Shared by every rehearsal, so that a module is parsed for evaluation once.
    pub(crate) templates: Arc<Templates>,
    /// What rehearsals hold their writes against. The compiler need not have them.
    pub judging_schemas: Option<Schemas>,
    /// Ends the rehearsals of what it loads, once nobody wants them.
    pub has_left: Option<Departure>,
    /// Cached template specs that could not be downloaded again, and why. They stay in use.
    pub stale: Vec<(ModuleReference, NetworkError)>,
}

/// Which registry modules to download.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Restore {
    Nothing,
    Missing,
    All,
}

/// The registry modules that could not be downloaded, and why.
#[derive(Clone, Default)]
pub struct Unrestored(BTreeMap<CachedModule, NetworkError>);

impl Unrestored {
    pub fn extend(&mut self, later: Self) {
        self.0.extend(later.0);
    }
}

impl Restore {
    fn takes(self, module: &CachedModule) -> bool {
        self == Self::All || self == Self::Missing && !module.file().is_file()
    }
}

impl Workspace {
    pub fn new(options: Options, schemas: Option<Schemas>) -> Self {
        Self::over(Arc::new(Disk), options, schemas)
    }

    /// One that reads `files` in place of the disk.
    pub fn over(files: Arc<dyn Files>, options: Options, schemas: Option<Schemas>) -> Self {
        Self::on(DiskHost::new(files, schemas), options)
    }

    /// One for which these environment variables are set, whatever the process has.
    pub fn with_variables(variables: Vec<(String, String)>, schemas: Option<Schemas>) -> Self {
        let mut host = DiskHost::new(Arc::new(Disk), schemas);
        host.variables = variables;
        Self::on(host, Options::default())
    }

    fn on(host: DiskHost, options: Options) -> Self {
        let host = Arc::new(host);
        Self {
            compiler: Arc::new(Compiler::new(host.clone(), options)),
            host,
            options,
            templates: Arc::default(),
            judging_schemas: None,
            has_left: None,
            stale: Vec::new(),
        }
    }

    /// Compiles `files` in parallel, which shows the modules that they need, and restores those.
    /// A failure becomes a diagnostic at the module's reference.
    pub fn prepare(&mut self, files: &[PathBuf], wanted: Restore, progress: &dyn Progress) {
        let (mut tried, mut client) = (HashSet::new(), None);
        // A failure can show another place to look, so it may take more than one round.
        loop {
            progress.begin("Compiling", Some(files.len() as u64));
            files.par_iter().for_each(|file| {
                let _ = self.compile(file);
                progress.advance(1);
            });
            progress.end();

            let mut modules = Vec::from_iter(self.host.modules().keys().cloned());
            modules.retain(|module| wanted.takes(module) && tried.insert(module.clone()));
            if modules.is_empty() {
                return;
            }
            let client = client.get_or_insert_with(RegistryClient::from_environment);
            for (outcome, module) in restore(&modules, client, progress).into_iter().zip(modules) {
                let is_spec = matches!(module.reference, ModuleReference::TemplateSpec(_));
                match outcome {
                    Err(cause) if is_spec && module.file().is_file() => {
                        self.stale.push((module.reference, cause));
                    }
                    outcome => drop(self.host.modules().insert(module, outcome.err())),
                }
            }
            self.host.archives.forget();
            self.compiler = Arc::new(Compiler::new(self.host.clone(), self.options));
        }
    }

    pub fn compile(&self, file: &Path) -> Result<Arc<Compilation>, ReadError> {
        isolated(|| self.compiler.compile(file)).map_err(|bug| ReadError::Other(bug.to_string()))?
    }

    /// A snapshot in which `source` stands in for the file at its path.
    pub fn with_source(&self, source: &Arc<SourceFile>) -> Self {
        self.with_compiler(self.compiler.with_source(source), self.templates.clone())
    }

    fn with_compiler(&self, compiler: Compiler, templates: Arc<Templates>) -> Self {
        Self {
            host: self.host.clone(),
            options: self.options,
            compiler: Arc::new(compiler),
            templates,
            judging_schemas: self.judging_schemas.clone(),
            has_left: self.has_left.clone(),
            stale: Vec::new(),
        }
    }

    /// A snapshot that reads the `changed` files again, and remembers only what the `wanted` ones
    /// lead to. `None` if a file has changed on which any other may depend.
    pub fn revised(&self, changed: &[PathBuf], wanted: &[&Path]) -> Option<Self> {
        let (configs, modules) = (self.config_files(), self.module_files());
        let is_source = |path: &PathBuf| {
            FileKind::of(path).is_some()
                && !(is_read_by_all(path) || configs.contains(path) || modules.contains(path))
        };
        changed.iter().all(is_source).then(|| {
            let changed = Vec::from_iter(changed.iter().map(PathBuf::as_path));
            let compiler = self.compiler.revised(&changed, wanted);
            let templates = Arc::new(self.templates.keeping(&compiler.templates()));
            self.with_compiler(compiler, templates)
        })
    }

    /// Where the registry modules that it has been asked for are, or would be once restored.
    pub fn module_files(&self) -> Vec<PathBuf> {
        self.host.modules().keys().map(CachedModule::file).collect()
    }

    pub fn unrestored(&self) -> Unrestored {
        let modules = self.host.modules();
        Unrestored(
            modules.iter().filter_map(|(it, why)| Some((it.clone(), why.clone()?))).collect(),
        )
    }

    /// Has it say why another snapshot could not restore the modules that are still missing.
    pub fn knowing(self, unrestored: &Unrestored) -> Self {
        let missing = unrestored.0.iter().filter(|(module, _)| !module.file().is_file());
        self.host.modules().extend(missing.map(|(it, why)| (it.clone(), Some(why.clone()))));
        self
    }

    /// The configuration files that it has read so far.
    pub fn config_files(&self) -> BTreeSet<PathBuf> {
        self.host.configs.read_files()
    }

    /// The `bicepconfig.json` that governs `file`.
    pub fn config_for(&self, file: &Path) -> Result<Arc<BicepConfig>, Arc<Diagnostic>> {
        self.host.configs.for_file(file)
    }

    /// Whether somebody still waits for its rehearsals. If not, they may have been broken off.
    pub fn is_wanted(&self) -> bool {
        self.has_left.as_ref().is_none_or(|has_left| !has_left())
    }

    pub fn files(&self) -> &dyn Files {
        &*self.host.files
    }

    /// Whether it is for a rehearsal alone, which goes on where a real deployment could not.
    pub(crate) fn is_lenient(&self) -> bool {
        self.options.lenient
    }

    pub fn is_in_module_cache(&self, file: &Path) -> bool {
        let caches = self.host.configs.for_file(file).map(|config| config.module_cache());
        let restored = Vec::from_iter(self.host.modules().keys().map(|it| it.folder.clone()));
        let folders = caches.iter().flat_map(|cache| ["br", "ts"].map(|kind| cache.join(kind)));
        folders.chain(restored).any(|folder| file.starts_with(folder))
    }

    /// Those of a file, of all that it reaches, and of its `bicepconfig.json`, fit to be shown.
    pub fn diagnostics(&self, compilation: &Compilation) -> Vec<Diagnostic> {
        let config =
            compilation.tree().and_then(|tree| self.host.configs.for_file(tree.file.path()).err());
        let mut shown = Vec::from_iter(config.as_deref().cloned());
        let all = compilation.diagnostics();
        let reached = compilation.reached().into_iter().filter(|_| !all.is_empty());
        let files: HashMap<_, _> = reached.map(|file| (file.file().path(), file)).collect();
        for of_one_file in all.chunk_by(|a, b| a.location.file.path() == b.location.file.path()) {
            let file = files.get(of_one_file[0].location.file.path());
            let Some((file, tree)) = file.and_then(|file| Some((file, file.tree()?))) else {
                shown.extend(of_one_file.iter().copied().cloned());
                continue;
            };
            match damage_behind(&tree.diagnostics) {
                Some(damage) => shown.push(damage),
                None => {
                    let censor = Censor::of(file, tree);
                    shown.extend(of_one_file.iter().map(|it| censor.apply(it)));
                }
            }
        }
        shown
    }
}
