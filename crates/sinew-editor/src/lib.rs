//! What an editor asks about Bicep source: places are byte offsets, and answers are plain data.
//!
//! Everything here reads a compiled file's `Semantics`, which half-typed code has too.

mod completion;
mod cursor;
mod directive;
mod expected;
mod folding;
mod hover;
mod manual;
mod occurrences;
mod page;
mod rehearsed;
mod rename;
mod required;
mod scope;
mod secrecy;
mod signature;
mod symbols;

pub use completion::{Completion, Completions, Folders, complete};
pub use directive::disabling;
pub use folding::{Fold, FoldKind, folds};
pub use hover::{Hover, Subject, hover};
pub use occurrences::{Occurrence, definition, occurrence_at, occurrences};
pub use page::Page;
pub use rehearsed::{Hint, Rehearsal, describe_runs, describe_values, name_hints};
pub use rename::Renaming;
pub use required::missing_properties;
pub use signature::{Signature, SignatureHelp, signature_help};
pub use symbols::{Symbol, SymbolKind, symbols};
