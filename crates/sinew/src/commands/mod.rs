//! One module for each command, each with its `Args` and a `run`.

pub(crate) mod build;
pub(crate) mod build_params;
pub(crate) mod check;
mod compiling;
pub(crate) mod completions;
pub(crate) mod decompile;
pub(crate) mod decompile_params;
pub(crate) mod explain;
pub(crate) mod format;
pub(crate) mod generate_params;
mod governance;
pub(crate) mod init;
pub(crate) mod jsonrpc;
pub(crate) mod lint;
pub(crate) mod list;
pub(crate) mod live;
pub(crate) mod lsp;
pub(crate) mod providers;
pub(crate) mod publish;
pub(crate) mod restore;
mod safety;
pub(crate) mod selection;
pub(crate) mod serve;
pub(crate) mod snapshot;
pub(crate) mod types;
mod wire;

use std::path::{Path, PathBuf};

use anyhow::Result;
use sinew_workspace::{Settings, absolute};

fn settings(given: Option<&Path>) -> Result<Settings> {
    Ok(settings_file(given).map(|file| Settings::load(&file)).transpose()?.unwrap_or_default())
}

/// The given file, or else the `sinew.toml` nearest to the working folder.
fn settings_file(given: Option<&Path>) -> Option<PathBuf> {
    given.map(absolute).or_else(|| Settings::find(&absolute(Path::new("."))))
}
