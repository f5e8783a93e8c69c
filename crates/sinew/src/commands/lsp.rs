//! `sinew lsp`.

use std::io;

use anyhow::{Context, Result};
use sinew_lsp::{Program, wire};

use crate::report::html;
use crate::{Outcome, threads};

#[derive(clap::Args)]
#[command(
    after_help = "An editor starts this command, and talks to it over standard input and output."
)]
pub(crate) struct Args {
    /// Changes nothing; some editors always pass it
    #[arg(long)]
    stdio: bool,
}

pub(crate) fn run(_: &Args) -> Result<Outcome> {
    let mut input = io::stdin().lock();
    let messages = std::iter::from_fn(|| wire::read(&mut input).ok().flatten());
    let program =
        Program { draw: html::page, stack_bytes: threads::STACK_BYTES, may_download: true };
    let was_shut_down = sinew_lsp::serve(messages, io::stdout(), program);
    Ok(Outcome::failed_if(!was_shut_down.context("cannot start threads")?))
}
