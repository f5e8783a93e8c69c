//! Files, spans, diagnostics and edits, as data. Nothing here renders or touches the disk.

mod damage;
mod diagnostic;
mod edit;
mod file;
mod files;
mod map;
mod span;
pub mod spelling;
mod withheld;

pub use damage::damage_behind;
pub use diagnostic::{Diagnostic, Label, Severity};
pub use edit::{Edit, Fix, apply_edits};
pub use file::{Location, Position, SourceFile};
pub use files::{Files, MAX_FILE_BYTES, MemoryFiles, ReadError, normalize_path};
pub use map::{Mapped, Pointer, SourceMap};
pub use span::Span;
pub use withheld::{WITHHELD, withhold_quoted};
