//! The policies that exist before anything is deployed.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;
use sinew_arm::{ResourceId, object};
use sinew_source::Diagnostic;

use crate::library::Library;
use crate::{Document, Kind, Rulebook};

#[derive(Default)]
pub struct Given {
    /// Assignments and exemptions.
    pub(crate) applied: Vec<Arc<Document>>,
    pub(crate) library: Library,
    /// The definitions and initiatives that are listed, which those of a library are not.
    listed: Vec<Arc<Document>>,
    /// By subscription, in lower case: all the management groups whose assignments it inherits.
    pub(crate) inherited: BTreeMap<String, BTreeSet<ResourceId>>,
    /// In seconds since 1970, to tell which exemptions have expired.
    pub(crate) now: Option<i64>,
    rulebook: OnceLock<Arc<Rulebook>>,
}

impl Given {
    /// A definition or an initiative among `documents` that nothing there names counts as
    /// assigned. Of two with one id, the later wins.
    pub fn new(
        mut documents: Vec<Arc<Document>>,
        library: &[Arc<Document>],
        inherited: BTreeMap<String, BTreeSet<ResourceId>>,
        now: Option<i64>,
    ) -> Self {
        let mut seen = FxHashSet::default();
        documents.reverse();
        documents.retain(|it| it.id.clone().is_none_or(|id| seen.insert(id)));
        documents.reverse();
        let (listed, mut applied): (Vec<_>, Vec<_>) =
            documents.into_iter().partition(|it| it.kind.is_assignable());
        let library = Library::of(listed.iter().chain(library));
        let named = reached(applied.iter().chain(&listed), &library);
        let is_named = |it: &Document| {
            named.iter().any(|other| other.kind == it.kind && other.name == it.name)
        };
        let unnamed = Vec::from_iter(listed.iter().filter(|it| !is_named(it)));
        applied.extend(unnamed.into_iter().filter_map(|it| assignment_of(it)));
        Self { applied, library, listed, inherited, now, rulebook: OnceLock::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.applied.is_empty() && self.library.is_empty()
    }

    /// The first fault of what is given or assigned. The rest of a library is not read.
    pub fn fault(&self) -> Option<Diagnostic> {
        let own = || self.applied.iter().chain(&self.listed);
        own().chain(reached(own(), &self.library)).find_map(|it| it.diagnose())
    }

    /// What is in force while no deployment has added to it.
    pub fn rulebook(&self) -> Arc<Rulebook> {
        Arc::clone(self.rulebook.get_or_init(|| Arc::new(Rulebook::new(self, &[]))))
    }

    pub fn find(&self, id: &ResourceId) -> Option<&Arc<Document>> {
        self.library.find(id, None).or_else(|| self.applied.iter().find(|it| it.answers_to(id)))
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Arc<Document>> {
        self.applied.iter().chain(&self.listed).filter(move |it| it.kind == kind)
    }
}

impl fmt::Debug for Given {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.applied.iter().map(|it| &it.name)).finish()
    }
}

/// What the documents refer to, directly or through an initiative.
fn reached<'a>(
    from: impl Iterator<Item = &'a Arc<Document>>,
    library: &'a Library,
) -> Vec<&'a Arc<Document>> {
    let found = |it: &Arc<Document>| {
        Vec::from_iter(it.references().iter().filter_map(|id| library.find(id, None)))
    };
    let mut reached = Vec::from_iter(from.flat_map(found));
    reached.extend(Vec::from_iter(reached.iter().copied().flat_map(found)));
    reached
}

/// One that has no scope, and gives no parameter a value.
fn assignment_of(assigned: &Document) -> Option<Arc<Document>> {
    let by_name = || ResourceId::tenant().resource(assigned.kind.resource_type(), &assigned.name);
    let id = assigned.id.clone().or_else(|| by_name().ok())?;
    let mut assignment =
        assigned.with_properties(object! { "policyDefinitionId" => id.to_value() });
    (assignment.kind, assignment.id) = (Kind::Assignment, None);
    Some(Arc::new(assignment))
}
