//! A compiled file, and what it keeps for the files and tools that use it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use ecow::EcoString;
use rustc_hash::{FxHashMap, FxHashSet};
use sinew_arm::Object;
use sinew_arm::json::JsonMap;
use sinew_source::{Diagnostic, Location, SourceFile, Span};
use sinew_syntax::Tree;

use super::Model;
use crate::context::{Found, Options, Unavailable};
use crate::exports::{ExportKind, Exports};
use crate::host::Host;
use crate::term::Term;
use crate::types::{Analysis, Interface};

/// One compiled file, which leads to those that it names.
pub struct Compilation {
    pub(crate) file: Arc<SourceFile>,
    /// Absent for an ARM template.
    pub(crate) model: Option<Model>,
    pub(crate) interface: Arc<Interface>,
    /// A rehearsal has no use for it, so a lenient compilation works it out again when asked.
    pub(crate) analysis: OnceLock<Analysis>,
    pub(crate) exports: Exports,
    pub(crate) found: Found,
    /// The length of the longest chain of files from here.
    pub(crate) depth: usize,
    pub(crate) output: Output,
    pub(crate) places: Places,
}

/// What is emitted for a file. It is empty if the file has errors.
#[derive(Default)]
pub(crate) struct Output {
    pub(crate) template: Option<Object>,
    pub(crate) digest: Digest,
    pub(crate) origins: ImportOrigins,
    pub(crate) parameters: Option<Parameters>,
}

/// What a `.bicepparam` file evaluates to.
pub struct Parameters {
    /// An ARM parameters file.
    pub document: Object,
    /// Each parameter's name, and where it is assigned.
    pub assignments: Vec<(EcoString, Location)>,
}

/// A template's hash and size. A nested template counts by its own digest, so that no part of a
/// deployment is read twice, however deep or often it is nested.
#[derive(Clone, Copy, Default)]
pub(crate) struct Digest {
    pub(crate) hash: u64,
    /// Roughly, as compact JSON.
    pub(crate) bytes: u64,
}

/// Where each of the names that a template imports was declared.
pub(crate) type ImportOrigins = FxHashMap<(ExportKind, EcoString), ImportOrigin>;

#[derive(Clone)]
pub(crate) struct ImportOrigin {
    pub(crate) file: Arc<Compilation>,
    /// The reference, if it came from a registry.
    pub(crate) external: Option<EcoString>,
    pub(crate) kind: ExportKind,
    pub(crate) name: EcoString,
}

/// What a file keeps so that places in its template can be found.
pub(crate) enum Places {
    Json(JsonMap),
    /// Most files are never asked about, so a file is lowered again when it first is.
    Bicep {
        host: Arc<dyn Host>,
        options: Options,
        outline: OnceLock<Outline>,
    },
}

/// A template with the spans of its source.
pub(crate) struct Outline {
    pub(crate) document: Term,
    /// The name of each declaration, by its whole span.
    pub(crate) names: FxHashMap<Span, Span>,
}

impl Compilation {
    pub fn file(&self) -> &Arc<SourceFile> {
        &self.file
    }

    /// The syntax of a Bicep file.
    pub fn tree(&self) -> Option<&Tree> {
        self.model.as_ref().map(|model| &*model.tree)
    }

    /// The template, unless there are errors. A module's template is one object, shared by all
    /// that use it. A parameters file has none: see [`Self::using`].
    pub fn template(&self) -> Option<&Object> {
        self.output.template.as_ref()
    }

    /// The template that a parameters file is for.
    pub fn using(&self) -> Option<&Arc<Compilation>> {
        self.model.as_ref()?.using()
    }

    /// The id of the template spec that a parameters file is for.
    pub fn template_spec_id(&self) -> Option<&str> {
        self.model.as_ref()?.using_link()?.external()?.template_spec.as_deref()
    }

    /// The values that a parameters file gives, unless there are errors. A lenient compilation
    /// keeps those that it could evaluate, if the file's names and syntax are sound.
    pub fn parameters(&self) -> Option<&Parameters> {
        self.output.parameters.as_ref()
    }

    /// Whether this file, and so everything that it reaches, compiled.
    pub fn is_ok(&self) -> bool {
        !self.found.has_errors()
    }

    /// The diagnostics of every file reached, this one's first, except those that directives disable.
    pub fn diagnostics(&self) -> Vec<&Diagnostic> {
        self.reached().into_iter().flat_map(|file| &file.found.diagnostics).collect()
    }

    pub fn unavailable(&self) -> Vec<&Unavailable> {
        self.reached().into_iter().flat_map(|file| &file.found.unavailable).collect()
    }

    /// For each cycle that runs through a resource or module, the locations of its BCP079 and
    /// BCP080 diagnostics.
    pub fn deployment_cycles(&self) -> Vec<&[Location]> {
        let cycles = self.reached().into_iter().flat_map(|file| &file.found.deployment_cycles);
        cycles.map(Vec::as_slice).collect()
    }

    /// The local files that this one names directly, whether or not they exist.
    pub fn named_files(&self) -> &[PathBuf] {
        &self.found.named
    }

    /// Whether it names a file only to import from it, which deploys nothing of that file.
    pub fn only_imports(&self, path: &Path) -> bool {
        let count = |paths: &[PathBuf]| paths.iter().filter(|it| *it == path).count();
        let imports = count(&self.found.imported);
        imports > 0 && imports == count(&self.found.named)
    }

    /// Every path on which the result depends, found or not. Some may be listed twice.
    pub fn inputs(&self) -> Vec<&Path> {
        let mut paths = Vec::new();
        for file in self.reached() {
            paths.push(file.file.path());
            paths.extend(file.found.named.iter().chain(&file.found.loaded).map(PathBuf::as_path));
        }
        paths
    }

    /// This file and all that it leads to, each once.
    pub fn reached(&self) -> Vec<&Compilation> {
        let mut files = vec![self];
        let mut seen = FxHashSet::default();
        let mut next = 0;
        while let Some(file) = files.get(next).copied() {
            let linked = file.model.iter().flat_map(Model::linked_files);
            files.extend(linked.filter(|it| seen.insert(Arc::as_ptr(it))).map(Arc::as_ref));
            next += 1;
        }
        files
    }
}
