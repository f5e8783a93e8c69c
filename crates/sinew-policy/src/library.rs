//! Finding the definition or initiative that a reference names.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use sinew_arm::ResourceId;

use crate::Document;

#[derive(Default)]
pub(crate) struct Library {
    /// By name, in lower case.
    named: FxHashMap<String, Vec<Arc<Document>>>,
}

impl Library {
    pub(crate) fn of<'a>(documents: impl IntoIterator<Item = &'a Arc<Document>>) -> Self {
        let mut library = Self::default();
        for document in documents.into_iter().filter(|it| it.kind.is_assignable()) {
            let alike = library.named.entry(str::to_lowercase(&document.name)).or_default();
            alike.push(Arc::clone(document));
        }
        library
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.named.is_empty()
    }

    /// Of several, one with that very id, and then the newest of the version that is asked for.
    pub(crate) fn find(&self, id: &ResourceId, version: Option<&str>) -> Option<&Arc<Document>> {
        let named = self.named.get(&id.name().to_lowercase())?.iter();
        named.filter(|it| it.answers_to(id)).rev().max_by_key(|it| {
            let own = Vec::from_iter(numbers(it.version().unwrap_or_default()));
            (it.id.is_some(), is_of_version(it, version), own)
        })
    }
}

/// `wanted` is a pattern such as `1.*.*`. A document that states no version is taken to fit.
pub(crate) fn is_of_version(document: &Document, wanted: Option<&str>) -> bool {
    let Some((own, wanted)) = document.version().zip(wanted) else { return true };
    numbers(wanted).zip(numbers(own)).all(|(wanted, own)| wanted.is_none() || wanted == own)
}

fn numbers(version: &str) -> impl Iterator<Item = Option<u32>> {
    version.split(['.', '-']).take(3).map(|number| number.parse().ok())
}
