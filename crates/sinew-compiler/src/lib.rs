//! Compiles Bicep to ARM templates.
//!
//! A [`Compiler`] reads and parses every file that an entry file reaches. It then takes each file
//! through the phases, after the files that it names.
//!
//! # The order of the modules
//!
//! A module may use only those that come before it in this list. The files inside one module may
//! use each other. `tests/it/layers.rs` reads the list and holds the sources to it.
//!
//! 1. `graph`, `paths`, `spelling`, `marks`, `exports`: small helpers and names.
//! 2. `host`, `context`: what a phase may ask of the world, and where it reports.
//! 3. `types`, `builtins`, `term`, `model`: the data that the phases share. These are the types of
//!    values, the built-in functions and decorators, lowered values, and bound and compiled files.
//! 4. `bind`: resolves names, orders declarations, and reads extensions and loaded files.
//! 5. `typing`: gives each expression a type, and reports what the official compiler refuses.
//! 6. `lower`: turns a checked file into ARM's own operations.
//! 7. `emit`, `parameters`: write a lowered file as a template or as a parameters document.
//! 8. `map`, `semantics`: answer questions about a compiled file, and rerun a phase if need be.
//! 9. `compiler`: finds the files, runs the phases on each, and remembers the results.

mod bind;
mod builtins;
mod compiler;
mod context;
mod emit;
mod exports;
mod graph;
mod host;
mod lower;
mod map;
pub mod marks;
mod model;
mod parameters;
mod paths;
mod semantics;
mod spelling;
mod term;
mod types;
mod typing;

pub use builtins::decorators::{Target as Decorated, decorators_of};
pub use builtins::functions::{Builtin, builtins, is_list_function};
pub use compiler::{Compiler, MAX_MODULE_DEPTH};
pub use context::{Lack, Options, Unavailable};
pub use exports::ExportKind;
pub use host::{ExtensionAddress, ExternalModule, Host, MemoryHost, ModuleError};
pub use model::{Compilation, Parameters};
pub use paths::relative as relative_path;
pub use semantics::{Meaning, Semantics};
pub use types::{TypeMember, ValueType};
