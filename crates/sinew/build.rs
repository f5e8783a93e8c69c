//! Links the binary at a fixed address where that makes it start sooner.

#![allow(clippy::disallowed_methods, reason = "a build script reads its environment")]

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is = |name, value| env::var(name).is_ok_and(|it| it == value);
    // Relocating 20,000 pointers at each start takes a tenth of a small build.
    if is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
