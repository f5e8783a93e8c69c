//! What the schemas demand of names and values. Each demand is the loosest of all API versions,
//! since a provider that relents mostly does so at every version.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde_json::{Map, Value, json};
use sinew_facts::Pattern;
use sinew_types::{Bounds, Flags, Node, NodeId, ObjectNode, Schemas};

use super::Drafts;

pub(super) const SCHEMAS: &str =
    "https://github.com/Azure/bicep-types-az/tree/1f896de2db/generated";
/// Deeper values are rarely written, and some schemas nest without end.
const MAX_DEPTH: usize = 6;

/// What one place allows. `None` is no limit.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Demand {
    pub number: Bounds,
    pub length: Bounds,
    pub pattern: Option<String>,
    pub choices: Option<BTreeSet<String>>,
}

pub(super) fn add(drafts: &mut Drafts<'_>) -> Result<()> {
    let (known, evidence) = (drafts.known, json!({ "specified": SCHEMAS }));
    for name in known.0.names()? {
        let versions = known.writable_versions(&name);
        let demands = Vec::from_iter(versions.iter().map(|it| Walk::demands(&known.0, it.body)));
        for (path, newest) in demands.last().into_iter().flatten() {
            let stated =
                || demands.iter().zip(&versions).filter_map(|(all, it)| Some((all.get(path)?, it)));
            let is_free = |(demand, _): &(&Demand, _)| **demand == Demand::default();
            let run = Vec::from_iter(stated().rev().take_while(|it| !is_free(it)));
            let demand = run.iter().fold(newest.clone(), |all, (one, _)| all.or(one));
            let Some((require, (_, first))) = demand.tests(path == "name").zip(run.last()) else {
                continue;
            };
            // A name's rule is mostly older than its place in the specification.
            let since =
                (path != "name" && stated().any(|it| is_free(&it))).then_some(&first.api_version);
            match path.as_str() {
                "name" => drafts.add("name", &name, "", json!({ "require": require, "evidence": evidence })),
                _ => drafts.add("value", &name, path, json!({ "path": path, "since": since, "require": require, "evidence": evidence })),
            }
        }
    }
    Ok(())
}

impl Demand {
    /// What allows all that either does.
    fn or(self, other: &Self) -> Self {
        let wider = |one: Bounds, other: Bounds| Bounds {
            min: one.min.zip(other.min).map(|(a, b)| a.min(b)),
            max: one.max.zip(other.max).map(|(a, b)| a.max(b)),
        };
        Self {
            number: wider(self.number, other.number),
            length: wider(self.length, other.length),
            pattern: self.pattern.filter(|own| Some(own) == other.pattern.as_ref()),
            choices: self.choices.zip(other.choices.as_ref()).map(|(own, other)| &own | other),
        }
    }

    /// Nothing, if it allows everything. Outside names, providers seldom mind the case.
    pub(super) fn tests(&self, is_name: bool) -> Option<Map<String, Value>> {
        let pattern =
            self.pattern.as_ref().map(|it| if is_name { it.clone() } else { format!("(?i){it}") });
        let all = [
            ("min", json!(self.number.min.filter(|min| *min > i64::from(i32::MIN)))),
            ("max", json!(self.number.max.filter(|max| *max < i64::from(i32::MAX)))),
            ("min_length", json!(self.length.min.filter(|min| *min > 1))),
            ("max_length", json!(self.length.max.filter(|max| *max > 0))),
            // Those with look-around cannot be tried on text that is partly unknown.
            ("matches", json!(pattern.filter(|it| Pattern::new(it).is_ok()))),
            ("in", json!(self.choices)),
        ];
        let stated = all.into_iter().filter(|(_, value)| !value.is_null());
        Some(Map::from_iter(stated.map(|(key, value)| (key.to_owned(), value))))
            .filter(|it| !it.is_empty())
    }
}

struct Walk<'a> {
    schemas: &'a Schemas,
    demands: BTreeMap<String, Demand>,
    /// The nodes on the way here.
    inside: Vec<NodeId>,
}

impl<'a> Walk<'a> {
    fn demands(schemas: &'a Schemas, body: NodeId) -> BTreeMap<String, Demand> {
        let mut walk = Self { schemas, demands: BTreeMap::new(), inside: Vec::new() };
        walk.visit(body, "");
        walk.demands
    }

    fn visit(&mut self, id: NodeId, path: &str) {
        let Ok(node) = self.schemas.node(id) else { return };
        if self.inside.contains(&id) || path.split('.').count() > MAX_DEPTH {
            return;
        }
        self.inside.push(id);
        let free = Demand::default();
        match &*node {
            Node::Int(number) => self.note(path, Demand { number: *number, ..free }),
            Node::String { length, pattern, sensitive: false } => {
                self.note(
                    path,
                    Demand { length: *length, pattern: pattern.as_deref().map(Into::into), ..free },
                );
            }
            // Azure reads a list with commas however it is spaced.
            Node::Enum { values, open: false } if !values.iter().any(|it| it.contains(',')) => {
                self.note(
                    path,
                    Demand { choices: Some(values.iter().map(Into::into).collect()), ..free },
                );
            }
            Node::Array { item, length } => {
                // Templates give an empty list for a feature that is off.
                self.note(path, Demand { length: Bounds { min: None, ..*length }, ..free });
                self.visit(*item, &format!("{path}[*]"));
            }
            Node::Object(object) => self.members(object, path),
            Node::Discriminated { base, key, variants } => {
                // New variants appear.
                self.note(&joined(path, key), free);
                self.members(base, path);
                variants.iter().for_each(|(_, variant)| self.visit(*variant, path));
            }
            Node::Union(members) => members.iter().for_each(|member| self.visit(*member, path)),
            Node::Null => {}
            _ => self.note(path, free),
        }
        self.inside.pop();
    }

    fn members(&mut self, object: &ObjectNode, path: &str) {
        self.note(path, Demand::default());
        // A reference has the whole schema of its target, and a listed child has rows of its own.
        let has = |key| object.properties.iter().any(|it| it.name == key);
        if !path.is_empty() && has("id") && has("properties") {
            return;
        }
        let is_plain = |key: &str| key.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_');
        for property in &object.properties {
            if !property.flags.has(Flags::READ_ONLY) && is_plain(&property.name) {
                self.visit(property.node, &joined(path, &property.name));
            }
        }
    }

    /// A place that several variants have allows what any of them does.
    fn note(&mut self, path: &str, demand: Demand) {
        let earlier = self.demands.remove(path);
        self.demands.insert(path.to_owned(), earlier.map_or(demand.clone(), |it| it.or(&demand)));
    }
}

fn joined(path: &str, key: &str) -> String {
    if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") }
}
