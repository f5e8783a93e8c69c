//! Every relative link in the repository's Markdown leads to a file, and to a heading in it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

#[derive(Default)]
struct Page {
    links: Vec<String>,
    anchors: BTreeSet<String>,
}

impl Page {
    fn parse(text: &str) -> Self {
        let (mut page, mut heading) = (Self::default(), String::new());
        for event in Parser::new_ext(text, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Start(Tag::Heading { .. }) => heading.clear(),
                Event::Text(text) | Event::Code(text) => heading.push_str(&text),
                Event::End(TagEnd::Heading(_)) => page.add_anchor(&heading),
                _ => {}
            }
        }
        page
    }

    /// GitHub drops a heading's punctuation, and numbers the headings that repeat.
    fn add_anchor(&mut self, heading: &str) {
        let mut plain = heading.to_lowercase().replace(' ', "-");
        plain.retain(|it| it.is_alphanumeric() || "-_".contains(it));
        let (mut anchor, mut repeats) = (plain.clone(), 0);
        while !self.anchors.insert(anchor) {
            repeats += 1;
            anchor = format!("{plain}-{repeats}");
        }
    }
}

fn pages() -> BTreeMap<PathBuf, Page> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap();
    let paths = WalkBuilder::new(root).require_git(false).build().map(|it| it.unwrap().into_path());
    let paths = paths.filter(|path| path.extension().is_some_and(|it| it == "md"));
    paths.map(|path| (path.clone(), Page::parse(&fs::read_to_string(path).unwrap()))).collect()
}

fn resolves(link: &str, from: &Path, pages: &BTreeMap<PathBuf, Page>) -> bool {
    let link = percent_decode_str(link).decode_utf8_lossy();
    let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
    let target = if file.is_empty() { from.into() } else { from.parent().unwrap().join(file) };
    target.canonicalize().is_ok_and(|target| {
        anchor.is_empty() || pages.get(&target).is_some_and(|page| page.anchors.contains(anchor))
    })
}

#[test]
fn every_relative_link_resolves() {
    let pages = pages();
    let links = pages.iter().flat_map(|(path, page)| page.links.iter().map(move |it| (path, it)));
    let relative: Vec<_> = links.filter(|(_, link)| !link.contains(':')).collect();
    assert!(relative.len() > 100, "the manual was not found");
    let broken: Vec<_> = relative
        .into_iter()
        .filter(|(path, link)| !resolves(link, path, &pages))
        .map(|(path, link)| format!("{}: {link}", path.display()))
        .collect();
    assert!(broken.is_empty(), "broken links:\n{}", broken.join("\n"));
}
