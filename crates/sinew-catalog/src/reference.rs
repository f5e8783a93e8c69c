//! The rows in words, for `explain` and the manual.

use sinew_facts::kinds::{self, ForKind};
use sinew_facts::{Evidence, Kind, TypeFacts};

use crate::AzureError;

pub struct Entry {
    pub id: &'static str,
    /// The name of its kind.
    pub kind: &'static str,
    /// With the API versions that it holds at, and without its full stop.
    pub sentence: String,
    pub error: Option<AzureError>,
    pub help: Option<&'static str>,
    pub evidence: Evidence,
    pub is_generated: bool,
}

/// All that is filed under a type, kind by kind.
pub fn entries(facts: &'static TypeFacts) -> Vec<Entry> {
    let mut listing = Listing { facts, entries: Vec::new() };
    kinds::for_each(&mut listing);
    listing.entries
}

/// The types and namespaces that have rows, in order.
pub fn types() -> Vec<&'static TypeFacts> {
    let mut types = Vec::from_iter(crate::subjects().filter(|it| !it.has::<kinds::ErrorCode>()));
    types.sort_by_cached_key(|it| [it.name.namespace(), &it.name].map(str::to_ascii_lowercase));
    types
}

struct Listing {
    facts: &'static TypeFacts,
    entries: Vec<Entry>,
}

impl ForKind for Listing {
    fn run<K: Kind>(&mut self) {
        if !K::IS_EXPLAINED {
            return;
        }
        // A noun says nothing about Azure, and so has no evidence.
        let rows = self.facts.rows::<K>().iter().filter(|fact| !fact.source.is_empty());
        self.entries.extend(rows.map(|fact| Entry {
            id: fact.id,
            kind: K::NAME,
            sentence: match fact.versions.to_string() {
                all if all.is_empty() => fact.describe(),
                some => format!("{} (API versions {some})", fact.describe()),
            },
            error: AzureError::of(fact),
            help: fact.help,
            evidence: fact.evidence(),
            is_generated: fact.is_generated(),
        }));
    }
}
