//! Finds the files that an entry file reaches, and compiles each of them once, leaves first.

mod phases;
mod revise;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use ecow::EcoString;
use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use sinew_arm::Object;
use sinew_source::{Diagnostic, Location, ReadError, SourceFile, normalize_path};
use sinew_syntax::{DeclId, DeclKind, Dialect, ExprKind, Tree};

use crate::context::{Context, Lack, Options, Unavailable};
use crate::host::{ExternalModule, Host};
use crate::model::{Compilation, Link};
use crate::{graph, paths};

/// The longest chain of files that name each other. Azure itself nests deployments far less.
pub const MAX_MODULE_DEPTH: usize = 40;

/// What one entry file may reach. Links to folders can give one file any number of paths.
const MAX_REACHED_FILES: usize = 10_000;
const MAX_REACHED_BYTES: usize = 128 << 20;

/// How many files are read before those limits are looked at again.
const BATCH_FILES: usize = 64;

/// With fewer files than this to do at once, starting threads costs more than it saves.
const PARALLEL_FILES: usize = 8;

/// Remembers every file that it has compiled. It may be shared between threads.
pub struct Compiler {
    host: Arc<dyn Host>,
    options: Options,
    units: Mutex<Units>,
}

type Units = FxHashMap<PathBuf, Arc<Unit>>;

/// One file. Neither cell is filled by code that waits for another cell or starts parallel work,
/// so threads that meet at a cell cannot deadlock.
struct Unit {
    path: PathBuf,
    /// What to take in place of the file.
    source: Option<Arc<SourceFile>>,
    read: OnceLock<Result<Arc<Parsed>, ReadError>>,
    compiled: OnceLock<Arc<Compilation>>,
}

struct Parsed {
    file: Arc<SourceFile>,
    /// Absent for JSON.
    tree: Option<Arc<Tree>>,
    mentions: Vec<Mention>,
}

/// A declaration that names another file.
struct Mention {
    decl: DeclId,
    at: Location,
    written: EcoString,
    target: Result<(PathBuf, Option<ExternalModule>), Missing>,
}

enum Missing {
    Invalid(Diagnostic),
    Unavailable(Diagnostic),
}

/// The files that one entry file reaches.
struct Reach {
    units: IndexMap<PathBuf, Arc<Unit>, FxBuildHasher>,
    edges: Vec<Vec<usize>>,
    component_of: Vec<usize>,
}

impl Compiler {
    pub fn new(host: Arc<dyn Host>, options: Options) -> Self {
        Self { host, options, units: Mutex::default() }
    }

    /// Compiles a `.bicep` or `.bicepparam` file, or reads an ARM template.
    pub fn compile(&self, path: &Path) -> Result<Arc<Compilation>, ReadError> {
        let entry = self.unit(&normalize_path(path));
        let (reach, levels) = self.discover(entry)?;
        for level in levels {
            for_each(&level, |index| drop(self.compile_unit(&reach, *index)));
        }
        self.compile_unit(&reach, 0)
    }

    /// A compiler that sees `source` in place of the file at its path. What does not lead to that
    /// file is not compiled again.
    pub fn with_source(&self, source: &Arc<SourceFile>) -> Self {
        let mut units = self.units().clone();
        revise::forget(&mut units, &[source.path()]);
        units.insert(source.path().into(), Unit::new(source.path(), Some(source)));
        self.with_units(units)
    }

    /// A compiler that reads the `changed` files again, and compiles again what leads to them. It
    /// remembers only what the `wanted` files lead to.
    pub fn revised(&self, changed: &[&Path], wanted: &[&Path]) -> Self {
        let mut units = revise::reached_from(&self.units(), wanted);
        revise::forget(&mut units, changed);
        self.with_units(units)
    }

    /// The templates of all the files that it remembers.
    pub fn templates(&self) -> Vec<Object> {
        let units = self.units();
        units.values().filter_map(|unit| unit.compiled.get()?.template().cloned()).collect()
    }

    fn with_units(&self, units: Units) -> Self {
        Self { host: Arc::clone(&self.host), options: self.options, units: Mutex::new(units) }
    }

    fn units(&self) -> MutexGuard<'_, Units> {
        self.units.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn unit(&self, path: &Path) -> Arc<Unit> {
        Arc::clone(self.units().entry(path.into()).or_insert_with(|| Unit::new(path, None)))
    }

    /// Finds the files that `entry` reaches. Also gives those still to compile, in batches that
    /// need only earlier batches.
    fn discover(&self, entry: Arc<Unit>) -> Result<(Reach, Vec<Vec<usize>>), ReadError> {
        let mut units = IndexMap::from_iter([(entry.path.clone(), entry)]);
        let mut edges: Vec<Vec<usize>> = Vec::new();
        let mut bytes = 0;
        while edges.len() < units.len() {
            if units.len() > MAX_REACHED_FILES || bytes > MAX_REACHED_BYTES {
                return Err(ReadError::PastLimit(format!(
                    "it leads to more than {MAX_REACHED_FILES} files or {} MiB, as a loop of links \
                     would",
                    MAX_REACHED_BYTES >> 20
                )));
            }
            let frontier = Vec::from_iter(units[edges.len()..].values().take(BATCH_FILES).cloned());
            let unread = Vec::from_iter(frontier.iter().filter(|unit| unit.read.get().is_none()));
            for_each(&unread, |unit| _ = self.parsed(unit));
            for unit in &frontier {
                bytes += self.parsed(unit).map_or(0, |parsed| parsed.file.text().len());
                let mentions = self.parsed(unit).into_iter().flat_map(|parsed| &parsed.mentions);
                let targets = mentions.filter_map(|mention| mention.target.as_ref().ok());
                let indexes =
                    targets.map(|(path, _)| units.insert_full(path.clone(), self.unit(path)).0);
                edges.push(indexes.collect());
            }
        }
        let graph::Components { of, order } = graph::components(&edges);
        let mut heights = vec![0; edges.len()];
        let mut levels: Vec<Vec<usize>> = Vec::new();
        for index in order {
            let below = edges[index].iter().filter(|target| of[**target] != of[index]);
            heights[index] = below.map(|target| heights[*target] + 1).max().unwrap_or(0);
            levels.resize_with(levels.len().max(heights[index] + 1), Vec::new);
            if units[index].compiled.get().is_none() {
                levels[heights[index]].push(index);
            }
        }
        Ok((Reach { units, edges, component_of: of }, levels))
    }

    fn parsed<'a>(&self, unit: &'a Unit) -> Result<&'a Parsed, &'a ReadError> {
        let read = || {
            let file =
                unit.source.clone().map_or_else(|| self.host.files().source(&unit.path), Ok)?;
            let is = |extension| paths::has_extension(&unit.path, extension);
            if is("json") || is("jsonc") || is("arm") {
                return Ok(Parsed { file, tree: None, mentions: Vec::new() });
            }
            let dialect = if is("bicepparam") { Dialect::Parameters } else { Dialect::Bicep };
            let tree = sinew_syntax::parse(Arc::clone(&file), dialect);
            let mentions =
                tree.top_level.iter().filter_map(|id| self.mention(&tree, *id)).collect();
            Ok(Parsed { file, tree: Some(Arc::new(tree)), mentions })
        };
        unit.read.get_or_init(|| read().map(Arc::new)).as_deref()
    }

    fn mention(&self, tree: &Tree, decl: DeclId) -> Option<Mention> {
        let path = &tree[tree[decl].path()?];
        let at = tree.at(path.span);
        let (written, target) = match &path.kind {
            ExprKind::String(written) => (written.clone(), self.target(written, &at)),
            ExprKind::Interpolation { .. } => {
                let error =
                    Diagnostic::error("BCP092", at.clone(), "a path cannot be interpolated");
                (EcoString::new(), Err(Missing::Invalid(error)))
            }
            _ => return None,
        };
        let takes_parameters = matches!(tree[decl].kind, DeclKind::Extends { .. });
        let target = target.and_then(|target| {
            if paths::has_extension(&target.0, "bicepparam") == takes_parameters {
                return Ok(target);
            }
            let (code, kind) = match takes_parameters {
                true => ("BCP404", "a .bicepparam file"),
                false => ("BCP277", "a .bicep file or an ARM template"),
            };
            Err(Missing::Invalid(Diagnostic::error(code, at.clone(), format!("expected {kind}"))))
        });
        Some(Mention { decl, at, written, target })
    }

    fn target(
        &self,
        written: &str,
        at: &Location,
    ) -> Result<(PathBuf, Option<ExternalModule>), Missing> {
        if !written.contains(':') {
            return Ok((paths::resolve(written, at).map_err(Missing::Invalid)?, None));
        }
        match self.host.locate_module(at.file.path(), written) {
            // A mock is a local file like any other.
            Ok(mock) if paths::has_extension(&mock.path, "bicep") => Ok((mock.path, None)),
            Ok(module) => Ok((module.path.clone(), Some(module))),
            Err(error) => {
                let diagnostic = Diagnostic::error(error.code, at.clone(), error.message);
                let missing =
                    if error.is_unavailable { Missing::Unavailable } else { Missing::Invalid };
                Err(missing(Diagnostic { help: error.help, ..diagnostic }))
            }
        }
    }

    /// The files that this one names must be compiled already, except those in a cycle with it.
    fn compile_unit(&self, reach: &Reach, index: usize) -> Result<Arc<Compilation>, ReadError> {
        let unit = &reach.units[index];
        let parsed = self.parsed(unit).map_err(Clone::clone)?;
        let compile = || {
            let Some(tree) = &parsed.tree else { return phases::read_template(&parsed.file) };
            let mut context = Context::new(&self.host, self.options);
            let mut links = FxHashMap::default();
            for mention in &parsed.mentions {
                if let Ok((path, None)) = &mention.target {
                    context.found.named.push(path.clone());
                    let is_import = matches!(tree[mention.decl].kind, DeclKind::Import { .. });
                    context.found.imported.extend(is_import.then(|| path.clone()));
                }
                links.insert(mention.decl, self.link(reach, index, mention, &mut context));
            }
            phases::compile(Arc::clone(tree), links, context)
        };
        Ok(Arc::clone(unit.compiled.get_or_init(|| Arc::new(compile()))))
    }

    fn link(&self, reach: &Reach, from: usize, mention: &Mention, context: &mut Context) -> Link {
        let error = match &mention.target {
            Ok((path, external)) => match reach.follow(from, path, mention) {
                Ok(file) => return Link::File { file, external: external.clone() },
                Err(error) => error,
            },
            Err(Missing::Unavailable(error)) if self.options.lenient => {
                let (location, reason) = (mention.at.clone(), error.message.clone());
                context.found.unavailable.push(Unavailable {
                    lack: Lack::Module,
                    location,
                    reason,
                });
                return Link::Unavailable;
            }
            Err(Missing::Invalid(error) | Missing::Unavailable(error)) => error.clone(),
        };
        context.report(error);
        Link::Broken
    }
}

impl Unit {
    fn new(path: &Path, source: Option<&Arc<SourceFile>>) -> Arc<Self> {
        let (read, compiled) = (OnceLock::new(), OnceLock::new());
        Arc::new(Self { path: path.into(), source: source.cloned(), read, compiled })
    }
}

impl Reach {
    fn follow(
        &self,
        from: usize,
        path: &Path,
        mention: &Mention,
    ) -> Result<Arc<Compilation>, Diagnostic> {
        let error = |code, message: String| Diagnostic::error(code, mention.at.clone(), message);
        let to = self.units.get_index_of(path).unwrap_or(from);
        if to == from {
            return Err(error("BCP094", "a file cannot name itself".into()));
        }
        if self.component_of[to] == self.component_of[from] {
            // Each member is told of the cycle, so finding a long one would take quadratic time.
            let members = self.component_of.iter().filter(|it| **it == self.component_of[from]);
            if members.take(MAX_MODULE_DEPTH).count() == MAX_MODULE_DEPTH {
                return Err(error("BCP095", "many files name each other in a cycle".into()));
            }
            let cycle = std::iter::once(from).chain(graph::shortest_path(&self.edges, to, from));
            let names =
                cycle.map(|at| paths::relative(mention.at.file.path(), &self.units[at].path));
            let names = names.collect::<Vec<_>>().join(" → ");
            return Err(error(
                "BCP095",
                format!("these files name each other in a cycle: {names}"),
            ));
        }
        let unit = &self.units[to];
        match (unit.compiled.get(), unit.read.get()) {
            (Some(file), _) if file.depth < MAX_MODULE_DEPTH => Ok(Arc::clone(file)),
            (_, Some(Err(cause))) => {
                Err(paths::unreadable(&mention.written, cause, mention.at.clone()))
            }
            _ => Err(error(
                "limit-exceeded",
                format!("files are nested more than {MAX_MODULE_DEPTH} deep"),
            )),
        }
    }
}

fn for_each<T: Sync>(items: &[T], work: impl Fn(&T) + Send + Sync) {
    if items.len() < PARALLEL_FILES {
        items.iter().for_each(work)
    } else {
        items.par_iter().for_each(work)
    }
}
