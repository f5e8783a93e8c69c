//! Edits that register a namespace or order two resources, and leave the rest of a file as it is.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use hcl_edit::expr::Array;
use sinew_source::{Edit, SourceFile, Span};

use crate::Configuration;
use crate::configuration::{Declared, REGISTRATION};
use crate::provider::LIST;
use crate::syntax::{Block, span_of};
use crate::write::{quoted, registration, registration_name};

const DEPENDS_ON: &str = "depends_on";

/// Gathers what each block needs, so that it is edited once however many findings ask for it.
pub(crate) struct Repairs {
    changes: BTreeMap<(PathBuf, Span), Change>,
    may_register: bool,
    may_order: bool,
}

struct Change {
    block: Arc<Block>,
    /// The items that each of its lists gains.
    lists: BTreeMap<&'static str, BTreeSet<String>>,
    /// The blocks to put after it.
    following: BTreeSet<String>,
}

impl Repairs {
    pub(crate) fn new(may_register: bool, may_order: bool) -> Self {
        Self { changes: BTreeMap::new(), may_register, may_order }
    }

    /// Has `provider` register a namespace before `user` is applied. False if that cannot be done.
    pub(crate) fn register(
        &mut self,
        configuration: &Configuration,
        provider: &Declared,
        user: &Declared,
        namespace: &str,
    ) -> bool {
        let Some((block, calls)) = provider.blocks.split_last().filter(|_| self.may_register)
        else {
            return false;
        };
        if configuration.can_list_providers() {
            // A list that is set, yet null, has nothing to add to.
            let is_null = block.attribute(LIST).is_some() && provider.get(LIST).is_none();
            return !is_null && self.extend(block, LIST, quoted(namespace));
        }
        let (prefix, alias) = (prefix(calls), block.literal("alias"));
        let mut name = registration_name(namespace, alias);
        while configuration.graph.has(&format!("{prefix}{REGISTRATION}.{name}")) {
            name.push_str("_2");
        }
        let waiter = user.blocks.get(calls.len()).filter(|_| user.node.starts_with(&prefix));
        let address = format!("{REGISTRATION}.{name}");
        let is_ordered = waiter.is_some_and(|it| self.wait(configuration, &prefix, it, address));
        if is_ordered {
            self.change(block).following.insert(registration(&name, namespace, alias));
        }
        is_ordered
    }

    /// Orders `user` after `first`, in the innermost module that has them both.
    pub(crate) fn order(
        &mut self,
        configuration: &Configuration,
        first: &Declared,
        user: &Declared,
    ) -> bool {
        let mut pairs = first.blocks.iter().zip(&user.blocks);
        let Some(depth) = pairs.position(|(a, b)| !Arc::ptr_eq(a, b)) else { return false };
        let address = first.blocks[depth].address();
        self.may_order
            && self.wait(
                configuration,
                &prefix(&user.blocks[..depth]),
                &user.blocks[depth],
                address,
            )
    }

    fn wait(
        &mut self,
        configuration: &Configuration,
        prefix: &str,
        waiter: &Arc<Block>,
        address: String,
    ) -> bool {
        let (node, awaited) =
            (format!("{prefix}{}", waiter.address()), format!("{prefix}{address}"));
        let is_inside = |other: &str| {
            other.strip_prefix(&node).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let makes_cycle = configuration.graph.in_order(&[&awaited]).into_iter().any(is_inside);
        // Terraform refuses `depends_on` on a module that configures a provider of its own.
        let has_provider = configuration.providers.iter().any(|provider| is_inside(&provider.node));
        !makes_cycle && !has_provider && self.extend(waiter, DEPENDS_ON, address)
    }

    fn extend(&mut self, block: &Arc<Block>, list: &'static str, item: String) -> bool {
        self.change(block).lists.entry(list).or_default().insert(item);
        true
    }

    fn change(&mut self, block: &Arc<Block>) -> &mut Change {
        let new =
            || Change { block: block.clone(), lists: BTreeMap::new(), following: BTreeSet::new() };
        self.changes.entry((block.head.file.path().to_owned(), block.span)).or_insert_with(new)
    }

    pub(crate) fn into_edits(self) -> Vec<(Arc<SourceFile>, Edit)> {
        let mut edits = Vec::new();
        for Change { block, lists, following } in self.changes.into_values() {
            for (name, items) in lists {
                let file = block.attribute(name).map_or(&block.head.file, |list| &list.key.file);
                let changes = extend_list(&block, name, &Vec::from_iter(items), file.text());
                edits.extend(changes.into_iter().map(|edit| (file.clone(), edit)));
            }
            let text = block.head.file.text();
            for new in following {
                let edit =
                    insert(line_end(text, block.span.end), format!("\n\n{}", new.trim_end()));
                edits.push((block.head.file.clone(), edit));
            }
        }
        for (file, edit) in edits.iter_mut() {
            if file.text().contains("\r\n") {
                edit.text = edit.text.replace('\n', "\r\n");
            }
        }
        edits
    }
}

fn prefix(calls: &[Arc<Block>]) -> String {
    calls.iter().map(|call| call.address() + ".").collect()
}

fn extend_list(block: &Block, name: &str, items: &[String], text: &str) -> Vec<Edit> {
    let list = format!("[{}]", items.join(", "));
    let Some(attribute) = block.attribute(name) else {
        return add_attribute(block, &format!("{name} = {list}"), text);
    };
    let span = span_of(&attribute.value);
    match attribute.value.as_array() {
        Some(array) => append(array, span, items, text),
        // Unlike `concat`, this takes a set as well as a list.
        None => {
            vec![insert(span.start, "setunion(".into()), insert(span.end, format!(", {list})"))]
        }
    }
}

/// In a paragraph of its own, so that no other `=` has to be aligned with it.
fn add_attribute(block: &Block, line: &str, text: &str) -> Vec<Edit> {
    let brace = block.span.end - 1;
    let first = block
        .attributes
        .iter()
        .map(|it| &it.key)
        .find(|key| key.file.path() == block.head.file.path());
    let inside = first.map_or(brace, |key| key.span.start);
    let end = text[..brace as usize].trim_end().len();
    let last = Span::new(end, brace as usize);
    if text[block.span.range()].contains('\n') {
        let indent = first.map_or("  ", |_| indentation(text, inside));
        return vec![insert(last.start, format!("\n\n{indent}{line}"))];
    }
    // A block on one line has one attribute at most, and can take no more.
    let gap = Span::new(text[..inside as usize].trim_end().len(), inside as usize);
    let opened = first.map(|_| Edit { span: gap, text: "\n  ".into() });
    let paragraph = if first.is_some() { "\n" } else { "" };
    opened
        .into_iter()
        .chain([Edit { span: last, text: format!("{paragraph}\n  {line}\n") }])
        .collect()
}

fn append(array: &Array, span: Span, items: &[String], text: &str) -> Vec<Edit> {
    let bracket = span.end - 1;
    let last = array.iter().last().map(span_of);
    let before_bracket = text[..bracket as usize].trim_end().len() as u32;
    if !text[before_bracket as usize..bracket as usize].contains('\n') {
        let comma = if last.is_some() { ", " } else { "" };
        return vec![insert(
            last.map_or(bracket, |last| last.end),
            comma.to_owned() + &items.join(", "),
        )];
    }
    let is_on_own_line =
        |last: &Span| text[span.start as usize..last.start as usize].contains('\n');
    let indent = match last.filter(is_on_own_line) {
        Some(last) => indentation(text, last.start).to_owned(),
        None => format!("{}  ", indentation(text, bracket)),
    };
    let comma = last.filter(|_| !array.trailing_comma()).map(|last| insert(last.end, ",".into()));
    let lines = items.iter().map(|item| format!("\n{indent}{item},")).collect();
    comma.into_iter().chain([insert(before_bracket, lines)]).collect()
}

fn insert(offset: u32, text: String) -> Edit {
    Edit { span: Span::at(offset), text }
}

/// The white space that starts the line of `offset`.
fn indentation(text: &str, offset: u32) -> &str {
    let line = text[..offset as usize].rsplit('\n').next().unwrap_or_default();
    &line[..line.len() - line.trim_start().len()]
}

fn line_end(text: &str, offset: u32) -> u32 {
    offset + text[offset as usize..].lines().next().map_or(0, str::len) as u32
}
