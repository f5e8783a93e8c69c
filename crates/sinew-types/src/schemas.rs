use std::fmt;
use std::hash::Hash;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use ecow::EcoString;
use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;

use crate::pack::{BUCKETS, Bucket, Descriptions, Reader, Versions, bucket_of};
use crate::{Node, NodeId, PackBytes, PackError, ResourceSchema};

/// An open pack. Records are read when first asked for, and then kept. Names match in any case.
/// Clones share what has been read.
#[derive(Clone)]
pub struct Schemas(Arc<Shared>);

struct Shared {
    reader: Reader,
    failure: OnceLock<PackError>,
    versions: Cache<EcoString, Versions>,
    resources: Cache<u32, ResourceSchema>,
    nodes: Cache<NodeId, Node>,
    descriptions: Cache<NodeId, Descriptions>,
    spellings: OnceLock<Vec<EcoString>>,
}

impl Schemas {
    /// Reads the header only.
    pub fn open(bytes: impl PackBytes + 'static) -> Result<Self, PackError> {
        Ok(Self(Arc::new(Shared {
            reader: Reader::open(Box::new(bytes))?,
            failure: OnceLock::new(),
            versions: Cache::new(),
            resources: Cache::new(),
            nodes: Cache::new(),
            descriptions: Cache::new(),
            spellings: OnceLock::new(),
        })))
    }

    pub fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn resource(
        &self,
        name: &str,
        api_version: &str,
    ) -> Result<Option<Arc<ResourceSchema>>, PackError> {
        let versions = self.version_records(name)?;
        let found = versions.iter().find(|(known, _)| known.eq_ignore_ascii_case(api_version));
        found.map(|&(_, id)| self.0.resources.get(id, || self.record(id))).transpose()
    }

    /// The API versions of a type, oldest first; none if the type is not known.
    pub fn versions(&self, name: &str) -> Result<Vec<EcoString>, PackError> {
        Ok(self.version_records(name)?.iter().map(|(version, _)| version.clone()).collect())
    }

    /// The name of every type, in lower case and in no useful order.
    pub fn names(&self) -> Result<Vec<EcoString>, PackError> {
        let buckets: Vec<Bucket> =
            (0..BUCKETS).map(|id| self.record(id)).collect::<Result<_, _>>()?;
        Ok(buckets.into_iter().flatten().map(|(name, _)| name).collect())
    }

    /// The name of every type as Azure spells it, in order.
    pub fn spellings(&self) -> &[EcoString] {
        self.0.spellings.get_or_init(|| {
            let spelling = |(_, versions): (EcoString, u32)| {
                let newest = self.record::<Versions>(versions).ok()?.pop()?.1;
                Some(self.record::<ResourceSchema>(newest).ok()?.name)
            };
            let buckets = (0..BUCKETS).filter_map(|id| self.record::<Bucket>(id).ok());
            let mut names = Vec::from_iter(buckets.flatten().filter_map(spelling));
            names.sort_by_cached_key(EcoString::to_ascii_lowercase);
            names
        })
    }

    /// That of an object's property, by its position. A pack may have been made without any.
    pub fn description(&self, object: NodeId, property: usize) -> Option<String> {
        let read = || Ok(self.0.reader.record::<(Node, Descriptions)>(object.0)?.1);
        let text = (*self.0.descriptions.get(object, read).ok()?.get(property)?)?;
        self.0.reader.record(text).ok()
    }

    pub fn node(&self, id: NodeId) -> Result<Arc<Node>, PackError> {
        self.0.nodes.get(id, || self.record(id.0))
    }

    /// The first error of any read, for a caller that could not act on it at the time.
    pub fn failure(&self) -> Option<&PackError> {
        self.0.failure.get()
    }

    fn record<T: DeserializeOwned>(&self, id: u32) -> Result<T, PackError> {
        self.0.reader.record(id).inspect_err(|error| _ = self.0.failure.set(error.clone()))
    }

    fn version_records(&self, name: &str) -> Result<Arc<Versions>, PackError> {
        let name = EcoString::from(name).to_ascii_lowercase();
        self.0.versions.get(name.clone(), || {
            let bucket: Bucket = self.record(bucket_of(&name))?;
            let found = bucket.iter().find(|(known, _)| *known == name);
            found.map_or(Ok(Vec::new()), |&(_, id)| self.record(id))
        })
    }
}

impl fmt::Debug for Schemas {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Schemas").finish_non_exhaustive()
    }
}

struct Cache<K, V>(RwLock<FxHashMap<K, Arc<V>>>);

impl<K: Eq + Hash, V> Cache<K, V> {
    fn new() -> Self {
        Self(RwLock::default())
    }

    fn get(
        &self,
        key: K,
        read: impl FnOnce() -> Result<V, PackError>,
    ) -> Result<Arc<V>, PackError> {
        if let Some(kept) = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return Ok(Arc::clone(kept));
        }
        let value = Arc::new(read()?);
        let mut kept = self.0.write().unwrap_or_else(PoisonError::into_inner);
        Ok(Arc::clone(kept.entry(key).or_insert(value)))
    }
}
