//! What the commands that work on files do, from a request in plain data to a result in plain data.
//! The binary fills in the request from its arguments, and renders the result.
//!
//! A [`Selection`] says which deployments are meant, and a [`Check`] rehearses them. [`Sources`]
//! says which Bicep files are meant, and [`Compiled`] builds or lints them.

#![allow(clippy::disallowed_methods, reason = "a command works on the machine's files")]

mod build;
mod check;
mod compiled;
pub mod decompile;
pub mod explain;
pub mod inspect;
mod paths;
mod selected;
mod selection;
mod settings;
pub mod snapshot;
mod sources;

pub use build::{Build, Built};
pub use check::{Check, Checked, Form, rehearse_safe_form};
pub use compiled::{Compiled, Messages};
pub use paths::{shown, working_folder};
pub use selected::Selected;
pub use selection::{Overrides, Selection, deployment_at};
pub use settings::{load_settings, settings_file};
pub use sources::Sources;
