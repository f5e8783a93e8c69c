//! Holds the types and paths that rows name against Azure's schemas.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use sinew_arm::TypeName;
use sinew_arm::path::{self, Step};
use sinew_catalog::kinds::{self, ErrorCode, ForKind, Noun};
use sinew_catalog::{Kind, collections};
use sinew_facts::source::Row;
use sinew_types::{Flags, ResourceSchema, Schemas, Scopes, Shape};

/// Any resource can be asked for these, whether or not its schema lists them.
const ENVELOPE: [&str; 5] = ["apiVersion", "id", "location", "name", "type"];

pub(crate) struct Known(pub Schemas);

impl Known {
    pub(crate) fn open(pack: &Path) -> Result<Self> {
        let bytes = fs::read(pack).with_context(|| format!("cannot read {}", pack.display()))?;
        Ok(Self(Schemas::open(bytes)?))
    }

    /// A message for each type or path of these rows that no API version has.
    pub(crate) fn faults(&self, rows: &[Row]) -> BTreeSet<String> {
        let listed = rows.iter().filter(|row| !row.keys.contains_key("unlisted"));
        let mut audit = Audit {
            known: self,
            rows: listed.map(|row| (row.id(), row)).collect(),
            faults: BTreeSet::new(),
        };
        kinds::for_each(&mut audit);
        audit.faults
    }

    /// Oldest first.
    pub(crate) fn writable_versions(&self, of: &str) -> Vec<Arc<ResourceSchema>> {
        let versions = self.0.versions(of).unwrap_or_default();
        let schemas = versions.iter().filter_map(|version| self.0.resource(of, version).ok()?);
        schemas.filter(|it| it.writable != Scopes::NONE).collect()
    }

    /// The empty path asks for the type alone.
    pub(crate) fn has(&self, of: &str, at: &str) -> bool {
        let at = if ENVELOPE.contains(&at) { "" } else { at };
        self.0
            .versions(of)
            .unwrap_or_default()
            .iter()
            .rev()
            .any(|it| !self.shape(of, it, at).is_empty())
    }

    /// Whether that API version is described, and without the path.
    pub(crate) fn lacks_at(&self, of: &str, version: &str, at: &str) -> bool {
        !self.0.shape(of, version).is_empty() && self.shape(of, version, at).is_empty()
    }

    /// Whether the newest API version that has the path lets a write state it.
    pub(crate) fn can_write(&self, of: &str, at: &str) -> bool {
        let is_writable = |version: &str| {
            let mut shape = self.0.shape(of, version);
            path::keys(at).all(|key| {
                let named = shape.properties().find(|it| it.name.eq_ignore_ascii_case(key));
                let is_free = named.is_some_and(|it| !it.flags.has(Flags::READ_ONLY));
                shape = shape.key(key);
                is_free
            })
        };
        let versions = self.0.versions(of).unwrap_or_default();
        versions
            .iter()
            .rfind(|it| !self.shape(of, it, at).is_empty())
            .is_some_and(|it| is_writable(it))
    }

    fn shape(&self, of: &str, version: &str, at: &str) -> Shape<'_> {
        path::steps(at).fold(self.0.shape(of, version), |shape, step| match step {
            Step::EachItem => shape.item(),
            _ => shape.members(|name| step.covers(Step::Key(name))),
        })
    }

    /// A member of a list may have no schema of its own.
    pub(crate) fn has_anywhere(&self, of: &str, at: &str) -> bool {
        let within = if ENVELOPE.contains(&at) { "" } else { at };
        let in_list = |list: &kinds::Collection| {
            self.has_anywhere(&list.resource_type, &format!("{}[*].{within}", list.path))
        };
        self.has(of, at) || collections::of_child(of).is_some_and(in_list)
    }
}

struct Audit<'a> {
    known: &'a Known,
    rows: HashMap<&'a str, &'a Row>,
    faults: BTreeSet<String>,
}

impl ForKind for Audit<'_> {
    fn run<K: Kind>(&mut self) {
        // A row about a namespace, about every type or about a code has no schema.
        let is_of_a_type = |name: &TypeName| {
            name.contains('/') && ![ErrorCode::NAME, Noun::NAME].contains(&K::NAME)
        };
        for fact in sinew_catalog::all::<K>().filter(|fact| is_of_a_type(&fact.resource_type)) {
            let Some(row) = self.rows.get(fact.id) else { continue };
            let own = (fact.resource_type.clone(), String::new());
            let mut named = [own].into_iter().chain(fact.paths(&fact.resource_type));
            if let Some((of, at)) = named.find(|(of, at)| !self.known.has_anywhere(of, at)) {
                let at = if at.is_empty() { at } else { format!("`{at}` in ") };
                self.faults.insert(row.fault(format!("no schema has {at}{of}")));
            }
        }
    }
}
