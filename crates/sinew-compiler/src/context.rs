//! What every phase is handed, and what it reports back.

use std::path::PathBuf;
use std::sync::Arc;

use sinew_source::{Diagnostic, Location};

use crate::host::Host;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// For rehearsal: a module or an extension that is not at hand is listed as
    /// [`Unavailable`] instead of being an error. The template is then not fit to deploy.
    pub lenient: bool,
}

pub(crate) struct Context<'a> {
    pub(crate) host: &'a Arc<dyn Host>,
    pub(crate) options: Options,
    pub(crate) found: Found,
}

impl<'a> Context<'a> {
    pub(crate) fn new(host: &'a Arc<dyn Host>, options: Options) -> Self {
        Self { host, options, found: Found::default() }
    }

    pub(crate) fn report(&mut self, diagnostic: Diagnostic) {
        self.found.diagnostics.push(diagnostic);
    }

    /// Reports an error. A lenient compilation lists the feature as unavailable instead.
    pub(crate) fn unsupported(&mut self, location: Location, feature: &str) {
        let reason = format!("{feature} is not supported");
        if self.options.lenient {
            self.found.unavailable.push(Unavailable { lack: Lack::Extension, location, reason });
        } else {
            self.report(Diagnostic::error("unsupported", location, reason));
        }
    }
}

/// The problems of one file, and the other files on which it depends.
#[derive(Default)]
pub(crate) struct Found {
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) unavailable: Vec<Unavailable>,
    /// For each cycle through a resource or module, the references that form it.
    pub(crate) deployment_cycles: Vec<Vec<Location>>,
    /// Local modules, imports, and the targets of `using` and `extends`.
    pub(crate) named: Vec<PathBuf>,
    /// The members of `named` that an `import` names.
    pub(crate) imported: Vec<PathBuf>,
    /// The paths that `load…` functions and extensions asked for.
    pub(crate) loaded: Vec<PathBuf>,
}

impl Found {
    pub(crate) fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

/// Something that a lenient compilation went on without.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unavailable {
    pub lack: Lack,
    pub location: Location,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lack {
    Module,
    Extension,
    EnvironmentVariable,
}
