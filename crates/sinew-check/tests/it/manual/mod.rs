//! The pages of the manual that are generated from the code. To rewrite them, run
//! `SINEW_UPDATE_DOCS=1 cargo test -p sinew-check manual`.

#![allow(clippy::disallowed_methods, reason = "the pages are files")]

mod facts;
mod rules;

use std::path::{Path, PathBuf};
use std::{env, fs};

const NOTICE: &str = "<!-- Generated: SINEW_UPDATE_DOCS=1 cargo test -p sinew-check manual -->\n";

fn in_docs(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/generated").join(name)
}

fn assert_current(name: &str, body: &str) {
    let path = in_docs(name);
    let page = format!("{NOTICE}{}\n", body.trim_end());
    if env::var_os("SINEW_UPDATE_DOCS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    let saved = fs::read_to_string(&path).unwrap();
    assert!(
        saved.lines().eq(page.lines()),
        "docs/generated/{name} is out of date; see its first line"
    );
}

fn table(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let lines = rows.into_iter().map(|row| format!("| {} |\n", row.join(" | ")));
    format!(
        "| {} |\n|{}\n{}",
        headings.join(" | "),
        "---|".repeat(headings.len()),
        lines.collect::<String>()
    )
}

#[test]
fn the_rule_reference_is_current() {
    assert_current("rules.md", &rules::page());
}

#[test]
fn the_reference_of_facts_is_current() {
    let pages = facts::pages();
    for (name, page) in &pages {
        assert_current(&format!("facts/{name}"), page);
    }
    assert_eq!(fs::read_dir(in_docs("facts")).unwrap().count(), pages.len(), "a page is left over");
}
