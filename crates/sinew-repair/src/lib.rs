//! Repairs deployments by rewriting their source.
//!
//! There is one set of rewrites (`rewrite`), made as text edits to a [`Draft`] that lives in
//! memory, and one judge of them (`trial`). [`fix`] gives the draft to be saved; [`SafeForm`]
//! compiles it, and leads every place in it back to the source as it was written.
//! A [`Conversion`] of ARM JSON to Bicep goes before the same judge.

mod advice;
mod attempt;
mod conversion;
mod draft;
mod fix;
mod lints;
mod plan;
mod repairer;
mod rewrite;
mod safe;
mod save;
mod single;
mod source;
mod trial;

pub use advice::advise;
pub use conversion::Conversion;
pub use draft::Draft;
pub use fix::{Fixes, fix, fix_files};
pub use lints::{LintFixes, fix_lints};
pub use plan::is_missing_part;
pub use safe::SafeForm;
pub use save::SaveError;
pub use single::{Repair, repair};
pub use trial::{Coverage, Equivalence};
