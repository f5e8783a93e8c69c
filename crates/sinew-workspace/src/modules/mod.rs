//! Modules from registries, kept in the cache that the official compiler also uses.

mod access;
mod listing;
mod publish;
mod reference;
mod registry;
mod restore;
mod sources;
mod specs;
mod tags;

pub use access::RegistryClient;
pub use listing::cached_references;
pub use publish::Publication;
pub use reference::{Artifact, ModuleReference, ReferenceError, TemplateSpec};
pub use registry::sha256;
pub use restore::{CachedModule, Content, restore};
