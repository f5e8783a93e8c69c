//! Holds the crate's modules to the order that the documentation in `lib.rs` states.
#![allow(clippy::disallowed_methods, reason = "the test reads the crate's own sources")]

use std::fs;
use std::path::{Path, PathBuf};

/// The modules that start the items of the numbered list.
fn stated_order() -> Vec<&'static str> {
    let items = include_str!("../../src/lib.rs").lines().filter_map(|line| {
        let (number, item) = line.strip_prefix("//! ")?.split_once(". ")?;
        number.parse::<u8>().ok()?;
        Some(item.split_once(':')?.0)
    });
    items.flat_map(|names| names.split('`').skip(1).step_by(2)).collect()
}

fn sources(path: PathBuf) -> Vec<PathBuf> {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().flat_map(|it| sources(it.unwrap().path())).collect();
    }
    Vec::from_iter(path.extension().is_some_and(|it| it == "rs").then_some(path))
}

/// The names that a module, `depth` levels below the crate's root, takes from that root.
fn names_from_root(source: &str, depth: usize) -> Vec<&str> {
    let roots = ["crate::".into(), "super::".repeat(depth)];
    let paths = roots.iter().flat_map(|root| source.split(root.as_str()).skip(1));
    let paths = paths.flat_map(|path| path.strip_prefix('{').map_or(vec![path], group_members));
    let is_end = |c: char| !c.is_alphanumeric() && !"_*".contains(c);
    paths.filter_map(|path| path.trim().split(is_end).next().filter(|it| !it.is_empty())).collect()
}

/// The outermost members of `a, b::{c, d}}`, which is what follows an opening brace.
fn group_members(group: &str) -> Vec<&str> {
    let mut depth = 0;
    let members = group.split(';').next().unwrap().split(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && depth == 0
    });
    members.collect()
}

#[test]
fn no_module_names_a_later_one() {
    let (order, root) = (stated_order(), Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    let mut faults = Vec::new();
    for file in sources(root.clone()).into_iter().filter(|it| !it.ends_with("lib.rs")) {
        let path = file.strip_prefix(&root).unwrap().with_extension("");
        let module = Vec::from_iter(path.iter().filter(|part| *part != "mod"));
        let position = order.iter().position(|name| module[0] == *name);
        let position = position.unwrap_or_else(|| panic!("lib.rs does not list {:?}", module[0]));
        let text = fs::read_to_string(&file).unwrap();
        // In a file's own tests, `super` is the file itself.
        let text = text.replace("    use super::", "");
        // A re-export is not in the list, so a path through one is a fault too.
        let mut names = names_from_root(&text, module.len());
        names.retain(|name| !order[..=position].contains(name));
        faults.extend(names.iter().map(|name| format!("{} names crate::{name}", path.display())));
    }
    assert!(faults.is_empty(), "these break the order in lib.rs: {faults:#?}");
}

#[test]
fn every_form_of_path_to_the_root_is_seen() {
    let source = "use crate::{\n a::{b, c},\n D,\n}; crate::e::f(); use super::g; super::super::*;";
    assert_eq!(names_from_root(source, 2), ["a", "D", "e", "*"]);
}
