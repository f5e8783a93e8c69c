//! Compiled facts, of which only the types and kinds that are asked for are ever decoded.
//!
//! A pack is the number of types, an entry for each in the order of their hashes, a directory of
//! kinds, and the types' records. It lives only inside one binary, so its layout has no version.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use sinew_arm::TypeName;

use crate::{Fact, Gate, Kind, OpenGates};

/// A type's hash, and the offset of its record from the start of the directory.
type Entry = [[u8; 4]; 2];

/// For each kind, the places among the entries of the types that have it.
type Directory<Bytes> = Vec<(&'static str, Bytes)>;

/// A type's name and depth, and its rows by the name of their kind.
type Record<Name, Bytes> = (Name, Depth, Vec<(&'static str, Bytes)>);

pub struct Pack {
    entries: &'static [Entry],
    records: &'static [u8],
    directory: OnceLock<Directory<&'static [u8]>>,
    opened: Box<[OnceLock<Box<TypeFacts>>]>,
}

/// The rows that are filed under one type.
#[derive(Default)]
pub struct TypeFacts {
    pub name: TypeName,
    pub depth: Depth,
    kinds: Vec<Rows>,
}

/// How much is known of what a type refuses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Depth {
    #[default]
    Nothing,
    /// Only what the importer has from specifications and tables.
    Generated,
    Curated,
}

struct Rows {
    kind: &'static str,
    bytes: &'static [u8],
    decoded: OnceLock<Box<dyn Any + Send + Sync>>,
    /// The same rows, for those who want only some of them.
    gated: OnceLock<Box<dyn Any + Send + Sync>>,
}

/// Each row's gate and its bytes.
type Stored<Bytes> = Vec<(Option<Gate>, Bytes)>;

type Gated<K> = (Option<Gate>, &'static [u8], OnceLock<Box<Fact<K>>>);

impl Pack {
    /// Takes what [`crate::source::compile`] gave.
    pub fn open(bytes: &'static [u8]) -> Self {
        let (count, rest) = bytes.split_first_chunk().expect("a pack starts with a count");
        let count = u32::from_le_bytes(*count) as usize;
        let (entries, records) = rest.split_at(count * size_of::<Entry>());
        let opened = std::iter::repeat_with(OnceLock::new).take(count).collect();
        let entries = entries.as_chunks().0.as_chunks().0;
        Self { entries, records, directory: OnceLock::new(), opened }
    }

    pub fn get(&self, name: &str) -> Option<&TypeFacts> {
        let wanted = hash(name);
        let first = self.entries.partition_point(|[hash, ..]| u32::from_le_bytes(*hash) < wanted);
        let alike = (first..self.entries.len())
            .take_while(|at| self.entries[*at][0] == wanted.to_le_bytes());
        alike.map(|at| self.at(at)).find(|facts| facts.name == name)
    }

    /// Every type that has rows of a kind, in no useful order.
    pub fn having<K: Kind>(&self) -> impl Iterator<Item = &TypeFacts> {
        let directory = self.directory.get_or_init(|| decode(self.records));
        let places = directory.iter().filter(|(kind, _)| *kind == K::NAME);
        let places = places.flat_map(|(_, places)| places.as_chunks().0);
        places.map(|at| self.at(u32::from_le_bytes(*at) as usize))
    }

    pub fn types(&self) -> impl Iterator<Item = &TypeFacts> {
        (0..self.entries.len()).map(|at| self.at(at))
    }

    fn at(&self, index: usize) -> &TypeFacts {
        self.opened[index].get_or_init(|| {
            let bytes = &self.records[u32::from_le_bytes(self.entries[index][1]) as usize..];
            let (name, depth, kinds): Record<&str, &[u8]> = decode(bytes);
            let rows = |(kind, bytes)| Rows {
                kind,
                bytes,
                decoded: OnceLock::new(),
                gated: OnceLock::new(),
            };
            Box::new(TypeFacts {
                name: name.into(),
                depth,
                kinds: kinds.into_iter().map(rows).collect(),
            })
        })
    }
}

impl TypeFacts {
    /// Curated rows come first, each file's in its own order.
    pub fn rows<K: Kind>(&self) -> &[Fact<K>] {
        self.loaded::<K, _>(|rows| &rows.decoded, |(_, bytes)| decode(bytes))
    }

    /// The rows that may find fault with a body.
    pub fn through<K: Kind>(
        &'static self,
        gates: &OpenGates,
    ) -> impl Iterator<Item = &'static Fact<K>> {
        let rows: &[Gated<K>] =
            self.loaded::<K, _>(|rows| &rows.gated, |(gate, bytes)| (gate, bytes, OnceLock::new()));
        let open = rows.iter().filter(|(gate, ..)| gates.let_through(*gate));
        open.map(|(_, bytes, fact)| &**fact.get_or_init(|| Box::new(decode(bytes))))
    }

    fn loaded<K: Kind, T: Send + Sync + 'static>(
        &self,
        cache: fn(&Rows) -> &OnceLock<Box<dyn Any + Send + Sync>>,
        load: fn((Option<Gate>, &'static [u8])) -> T,
    ) -> &[T] {
        let Some(rows) = self.kinds.iter().find(|rows| rows.kind == K::NAME) else { return &[] };
        let all = || Vec::from_iter(decode::<Stored<_>>(rows.bytes).into_iter().map(load));
        let loaded = cache(rows).get_or_init(|| Box::new(all()));
        loaded.downcast_ref::<Vec<T>>().expect("each kind has a name of its own")
    }

    /// The rows that hold at an API version.
    pub fn at<K: Kind>(&self, api_version: &str) -> impl Iterator<Item = &Fact<K>> {
        self.rows().iter().filter(move |fact| fact.versions.contain(api_version))
    }

    pub fn has<K: Kind>(&self) -> bool {
        self.kinds.iter().any(|rows| rows.kind == K::NAME)
    }
}

impl std::fmt::Debug for TypeFacts {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.name.fmt(f)
    }
}

#[derive(Default)]
pub(crate) struct Writer {
    /// By the type's hash and its name in lower case.
    types: BTreeMap<(u32, String), Record<TypeName, Vec<u8>>>,
}

impl Writer {
    pub(crate) fn add<K: Kind>(&mut self, under: &TypeName, facts: &[&Fact<K>]) {
        let key = (hash(under), under.to_ascii_lowercase());
        let empty = || (under.clone(), Depth::Nothing, Vec::new());
        let (_, depth, kinds) = self.types.entry(key).or_insert_with(empty);
        for fact in facts.iter().filter(|_| K::JUDGES) {
            *depth =
                (*depth).max(if fact.is_generated() { Depth::Generated } else { Depth::Curated });
        }
        let stored: Stored<_> = facts.iter().map(|fact| (fact.gate(), encode(fact))).collect();
        kinds.push((K::NAME, encode(&stored)));
    }

    pub(crate) fn finish(self) -> Vec<u8> {
        let mut pack = Vec::from((self.types.len() as u32).to_le_bytes());
        let mut places = BTreeMap::<_, Vec<u8>>::new();
        for (at, (.., kinds)) in (0_u32..).zip(self.types.values()) {
            kinds
                .iter()
                .for_each(|(kind, _)| places.entry(*kind).or_default().extend(at.to_le_bytes()));
        }
        let mut records = encode(&Directory::from_iter(places));
        for ((hash, _), record) in &self.types {
            pack.extend([*hash, records.len() as u32].map(u32::to_le_bytes).as_flattened());
            records.extend(encode(record));
        }
        pack.extend(records);
        pack
    }
}

/// FNV-1a in any case. The build may run on another platform than the binary.
pub(crate) fn hash(name: &str) -> u32 {
    let step = |hash: u32, byte: u8| (hash ^ u32::from(byte | 0x20)).wrapping_mul(0x0100_0193);
    name.bytes().fold(0x811c_9dc5, step)
}

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("rows hold only numbers, text and lists")
}

pub(crate) fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> T {
    postcard::from_bytes(bytes).expect("the pack was made by this build")
}
