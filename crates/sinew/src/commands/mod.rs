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
mod selection;
pub(crate) mod serve;
pub(crate) mod snapshot;
pub(crate) mod types;
