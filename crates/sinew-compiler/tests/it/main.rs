#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod binding;
mod expressions;
mod extensions;
mod imports;
mod layers;
mod limits;
mod parameters;
mod resources;
mod schemas;
mod snapshots;
mod source_map;
mod support;
mod typing;
