//! Compiles Bicep to ARM templates.
//!
//! A [`Compiler`] reads every file that an entry file reaches, then takes each through the
//! phases, leaves first: parse (`sinew-syntax`), bind (`model`), check types (`typing`), lower
//! (`lower`) and write JSON (`emit`).

mod compilation;
mod compiler;
mod emit;
mod exports;
mod graph;
mod host;
mod load;
mod lower;
mod map;
pub mod marks;
mod model;
mod parameters;
mod paths;
mod phases;
mod semantics;
mod typing;

pub use compilation::{Compilation, Lack, Parameters, Unavailable};
pub use compiler::{Compiler, MAX_MODULE_DEPTH, Options};
pub use exports::ExportKind;
pub use host::{ExtensionAddress, ExternalModule, Host, MemoryHost, ModuleError};
pub use paths::relative as relative_path;
pub use semantics::{Meaning, Semantics};
pub use typing::{
    Builtin, Decorated, TypeMember, ValueType, builtins, decorators_of, is_list_function,
};
