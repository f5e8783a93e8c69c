//! The language server.
//!
//! The `dispatcher` reads messages and keeps the text of open files. It hands each change to two
//! `lane`s, each with a `Project` of its own, so that completion never waits for a rehearsal and
//! nothing needs a lock. Whatever needs the network is an `errand`, on a third thread.

#![allow(clippy::disallowed_methods, reason = "the server is where an editor reaches the machine")]

mod capabilities;
mod client;
mod dispatcher;
mod documents;
mod errands;
mod lane;
mod project;
mod requests;
mod signals;
pub mod wire;

use std::io::{self, Write};

use sinew_check::Outline;
use sinew_workspace::Summary;

/// What the program around the server supplies.
#[derive(Clone, Copy)]
pub struct Program {
    /// Draws a rehearsal as HTML, whose links start at the working folder.
    pub draw: fn(&Summary, &[Outline]) -> String,
    /// For each thread that compiles or rehearses.
    pub stack_bytes: usize,
    /// If not, no message can make the server go online, or touch the cache of Azure's schemas.
    pub may_download: bool,
}

/// Serves one editor. Each message is a body, or the reason why it has none. It returns whether the
/// editor asked for a shutdown before it left.
pub fn serve(
    messages: impl Iterator<Item = Result<Vec<u8>, String>>,
    output: impl Write + Send + 'static,
    program: Program,
) -> io::Result<bool> {
    dispatcher::run(messages, client::Client::new(output), program)
}
