//! What Terraform applies before what.
//!
//! As in Terraform, a node is a block and not an instance: whatever mentions a block waits for
//! all of its instances. A node is named by its address without keys, such as
//! `module.network.azurerm_subnet.app` or `module.network.var.name`. The node of a module call
//! waits for all that is in the module.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

/// What everything in a module waits for: its call's `depends_on`, `count` and `for_each`.
const START: &str = "(start)";

#[derive(Default)]
pub(crate) struct Graph {
    edges: FxHashMap<String, Vec<String>>,
    /// Nodes whose contents could not be read.
    opaque: FxHashSet<String>,
    /// For each node that was sought, or `None` for any opaque one: who is known to wait for it or
    /// not. Without this, each link of a long chain would walk all of it.
    answers: Mutex<FxHashMap<Option<String>, FxHashMap<String, bool>>>,
}

impl Graph {
    /// Adds a block of the module whose nodes start with `prefix`, and the names that it uses.
    pub(crate) fn declare(&mut self, prefix: &str, address: &str, names: &[String]) {
        let node = format!("{prefix}{address}");
        self.link(&node, prefix, names);
        self.add(&node, format!("{prefix}{START}"));
        if let Some(call) = prefix.strip_suffix('.') {
            self.add(call, node);
        }
    }

    /// Makes `node` wait for what `names` mean in the module at `prefix`.
    pub(crate) fn link(&mut self, node: &str, prefix: &str, names: &[String]) {
        for name in names {
            let target = match name.split('.').collect::<Vec<_>>()[..] {
                ["module", call, output, ..] => format!("module.{call}.output.{output}"),
                ["data", kind, name, ..] => format!("data.{kind}.{name}"),
                [first, second, ..] => format!("{first}.{second}"),
                _ => continue,
            };
            self.add(node, format!("{prefix}{target}"));
        }
    }

    /// Links what a call in the module at `prefix` passes to its own module.
    pub(crate) fn pass(&mut self, prefix: &str, call: &str, argument: &str, names: &[String]) {
        let start = format!("{prefix}{call}.{START}");
        self.add(&start, format!("{prefix}{START}"));
        match argument {
            "depends_on" | "count" | "for_each" => self.link(&start, prefix, names),
            _ => self.link(&format!("{prefix}{call}.var.{argument}"), prefix, names),
        }
    }

    pub(crate) fn add(&mut self, node: &str, target: String) {
        self.edges.entry(node.to_owned()).or_default().push(target);
    }

    pub(crate) fn mark_opaque(&mut self, node: String) {
        self.opaque.insert(node);
    }

    pub(crate) fn has(&self, node: &str) -> bool {
        self.edges.contains_key(node)
    }

    /// Whether `node` is `first`, or waits for it, directly or not.
    pub(crate) fn waits_for(&self, node: &str, first: &str) -> bool {
        self.seek(node, Some(first), |other| other == first)
    }

    pub(crate) fn waits_for_opaque(&self, node: &str) -> bool {
        !self.opaque.is_empty() && self.seek(node, None, |other| self.opaque.contains(other))
    }

    fn seek(&self, node: &str, key: Option<&str>, is_sought: impl Fn(&str) -> bool) -> bool {
        let mut answers = self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        let known = answers.entry(key.map(str::to_owned)).or_default();
        let (mut seen, mut pending) = (FxHashSet::from_iter([node]), VecDeque::from([node]));
        while let Some(next) = pending.pop_front() {
            match known.get(next).copied().or(is_sought(next).then_some(true)) {
                Some(true) => {
                    known.insert(node.to_owned(), true);
                    return true;
                }
                Some(false) => {}
                None => pending.extend(self.next_to(next).filter(|it| seen.insert(it))),
            }
        }
        known.extend(seen.into_iter().map(|it| (it.to_owned(), false)));
        false
    }

    /// These nodes and all that they wait for: each after what it waits for, and else as given.
    pub(crate) fn in_order<'a>(&'a self, nodes: &[&'a str]) -> Vec<&'a str> {
        let (mut seen, mut order) = (FxHashSet::default(), Vec::new());
        let mut pending = Vec::from_iter(nodes.iter().rev().map(|node| (*node, false)));
        while let Some((node, is_ready)) = pending.pop() {
            if is_ready {
                order.push(node);
            } else if seen.insert(node) {
                pending.push((node, true));
                pending.extend(self.next_to(node).map(|next| (next, false)));
            }
        }
        order
    }

    /// What a node waits for directly.
    fn next_to<'a>(&'a self, node: &str) -> impl Iterator<Item = &'a str> {
        self.edges.get(node).into_iter().flatten().map(|next| {
            // An output of a module that was not read may come from anything in it.
            let call = next.rsplit_once(".output.").filter(|_| !self.has(next));
            call.map_or(next.as_str(), |(call, _)| call)
        })
    }
}
