//! Plain clients for testing and measuring `sinew serve` and `sinew lsp`. They never retry, and
//! they panic at anything unexpected.

#![allow(
    clippy::disallowed_methods,
    clippy::unwrap_used,
    reason = "only tests and benchmarks use it"
)]

mod bodies;
mod client;
mod editor;
pub mod mock;
mod serving;

pub use bodies::*;
pub use client::{Answer, Client, each};
pub use editor::{Editor, offset_of, position_of};
pub use serving::Serving;
