//! The world outside the compiler: files on disk, configuration, discovery of entry points, and
//! the caches of modules and schemas.

#![allow(clippy::disallowed_methods, reason = "this crate is how the core reaches the machine")]

mod bicep_config;
mod buffers;
mod check;
mod discovery;
mod disk;
mod extensions;
mod formatting;
mod git;
mod host;
mod isolation;
mod links;
mod linting;
mod modules;
mod output;
mod parameter_file;
mod policies;
mod progress;
pub mod rules;
mod schemas;
mod secrecy;
mod settings;
mod state;
mod workspace;

pub use bicep_config::{BicepConfig, BicepConfigs};
pub use buffers::Buffers;
pub use check::{
    Baseline, BaselineError, Coverage, DEFAULT_SUBSCRIPTION, Entry, LoadedStack, Namespace,
    Providers, Rehearsed, Reported, Since, Standing, Status, Summary, fingerprint,
    may_delete_children, rehearse, start_of, subject, unreadable,
};
pub use discovery::{
    FileKind, Found, Inventory, SearchError, files_in, files_matching, is_read_by_all,
    paired_by_name,
};
pub use disk::{Disk, absolute, is_writable, relative, write_atomically};
pub use formatting::{Formatted, Unformatted, format_source, style_of};
pub use git::{Commit, GitError, repository_root};
pub use isolation::{Bug, isolated};
pub use modules::{
    Artifact, CachedModule, Content, ModuleReference, Publication, ReferenceError, RegistryClient,
    TemplateSpec, cached_references, restore, sha256,
};
pub use output::{Format, write_output};
pub use parameter_file::ParameterFile;
pub use policies::PolicySources;
pub use progress::Progress;
pub use schemas::{Installed, SCHEMA_ARCHIVE_URL, SchemaError, SchemaStore};
pub use secrecy::secret_spans;
pub use settings::{
    Deployment, DeploymentStack, Mode, ParameterSource, ScopeNames, Settings, SettingsError, Stack,
};
pub use state::{Start, doubt_about_policies, doubts_about, read_state};
pub use workspace::{Restore, Unrestored, Workspace};
