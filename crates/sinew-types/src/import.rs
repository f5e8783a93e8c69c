use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ecow::EcoString;

use crate::json::{Elements, Entry, Kind, Reference};
use crate::pack::{BUCKETS, Bucket, Descriptions, Versions, Writer, bucket_of};
use crate::{Bounds, Function, Node, NodeId, ObjectNode, Property, ResourceSchema, Scopes};

/// Entries nested deeper than this are put off until later, which bounds the stack.
const MAX_DEPTH: usize = 64;

/// Builds a pack from the `types.json` files of a `generated/` tree, given in any order.
#[derive(Default)]
pub struct Importer {
    writer: Writer,
    /// Where two files define one type, the one whose path sorts first wins.
    resources: BTreeMap<Key, (PathBuf, ResourceSchema)>,
    /// A type's functions may stand in another file than the type.
    functions: BTreeMap<Key, BTreeMap<(EcoString, PathBuf), Function>>,
}

/// A type's name and API version, in lower case.
type Key = (EcoString, EcoString);

pub struct Imported {
    pub pack: Vec<u8>,
    /// How many resource types it holds, and how many API versions of them in all.
    pub types: usize,
    pub versions: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    #[error("{} is not a list of Bicep types: {cause}", path.display())]
    Malformed { path: PathBuf, cause: String },
    #[error("no `types.json` file with a resource type was found")]
    Empty,
    #[error("the schemas are too large for one pack")]
    TooLarge,
}

impl Importer {
    /// Whether a file of the tree should be given to [`Self::add`].
    pub fn wants(path: &Path) -> bool {
        path.file_name().is_some_and(|name| name == "types.json")
    }

    pub fn add(&mut self, path: &Path, text: &str) -> Result<(), ImportError> {
        serde_json::from_str::<Vec<Entry>>(text)
            .map_err(|error| error.to_string())
            .and_then(|entries| self.add_entries(path, &entries))
            .map_err(|cause| ImportError::Malformed { path: path.to_owned(), cause })
    }

    pub fn finish(mut self) -> Result<Imported, ImportError> {
        let versions = self.resources.len();
        let mut types = BTreeMap::<EcoString, Versions>::new();
        for (key, (_, mut resource)) in self.resources {
            resource
                .functions
                .extend(self.functions.remove(&key).unwrap_or_default().into_values());
            resource.functions.dedup_by(|later, first| later.name == first.name);
            let id = self.writer.add(&resource);
            types.entry(key.0).or_default().push((resource.api_version, id));
        }
        if types.is_empty() {
            return Err(ImportError::Empty);
        }
        let mut buckets = vec![Bucket::new(); BUCKETS as usize];
        for (name, versions) in &types {
            buckets[bucket_of(name) as usize].push((name.clone(), self.writer.add(versions)));
        }
        (0..).zip(&buckets).for_each(|(id, bucket)| self.writer.fill(id, bucket));
        let pack = self.writer.finish().ok_or(ImportError::TooLarge)?;
        Ok(Imported { pack, types: types.len(), versions })
    }

    fn add_entries(&mut self, path: &Path, entries: &[Entry]) -> Result<(), String> {
        let mut nodes = Nodes::new(entries, &mut self.writer);
        for entry in entries {
            if entry.kind == Kind::Resource {
                let resource = nodes.resource(entry)?;
                let key = key(&resource.name, &resource.api_version);
                if self.resources.get(&key).is_none_or(|(first, _)| path < first) {
                    self.resources.insert(key, (path.to_owned(), resource));
                }
            } else if entry.kind == Kind::ResourceFunction {
                let functions = self.functions.entry(key(&entry.resource_type, &entry.api_version));
                let order = (entry.name.clone(), path.to_owned());
                functions.or_default().insert(order, nodes.function(entry)?);
            }
        }
        nodes.finish()
    }
}

fn key(name: &EcoString, api_version: &EcoString) -> Key {
    (name.to_ascii_lowercase(), api_version.to_ascii_lowercase())
}

/// Writes the entries of one file, children first so that equal types share a record.
pub(crate) struct Nodes<'a> {
    entries: &'a [Entry],
    states: Vec<State>,
    postponed: Vec<Reference>,
    writer: &'a mut Writer,
}

#[derive(Clone, Copy)]
enum State {
    New,
    Open,
    Numbered(u32),
}

impl<'a> Nodes<'a> {
    pub(crate) fn new(entries: &'a [Entry], writer: &'a mut Writer) -> Self {
        Self { entries, states: vec![State::New; entries.len()], postponed: Vec::new(), writer }
    }

    pub(crate) fn finish(mut self) -> Result<(), String> {
        while let Some(entry) = self.postponed.pop() {
            self.write(entry, 0)?;
        }
        Ok(())
    }

    fn resource(&mut self, entry: &Entry) -> Result<ResourceSchema, String> {
        let (name, api_version) = (entry.name.split_once('@'))
            .ok_or_else(|| format!("the resource type {:?} has no API version", entry.name))?;
        Ok(ResourceSchema {
            name: name.into(),
            api_version: api_version.into(),
            readable: entry.readable_scopes.unwrap_or(Scopes::ALL),
            writable: entry.writable_scopes.unwrap_or(Scopes::ALL),
            body: self.id_or_any(entry.body, 0)?,
            functions: Vec::new(),
        })
    }

    fn function(&mut self, entry: &Entry) -> Result<Function, String> {
        Ok(Function {
            name: entry.name.clone(),
            input: entry.input.map(|input| self.id(input, 0)).transpose()?,
            output: self.id_or_any(entry.output, 0)?,
        })
    }

    pub(crate) fn entry(&self, Reference(position): Reference) -> Result<&'a Entry, String> {
        self.entries.get(position).ok_or_else(|| format!("it has no entry {position}"))
    }

    pub(crate) fn id_or_any(
        &mut self,
        entry: Option<Reference>,
        depth: usize,
    ) -> Result<NodeId, String> {
        match entry {
            Some(entry) => self.id(entry, depth),
            None => Ok(NodeId(self.writer.add(&Node::Any))),
        }
    }

    fn id(&mut self, entry: Reference, depth: usize) -> Result<NodeId, String> {
        self.entry(entry)?;
        let id = match self.states[entry.0] {
            State::Numbered(id) => id,
            State::Open => self.writer.reserve(),
            State::New if depth > MAX_DEPTH => {
                self.postponed.push(entry);
                self.writer.reserve()
            }
            State::New => {
                self.states[entry.0] = State::Open;
                self.write(entry, depth + 1)?
            }
        };
        self.states[entry.0] = State::Numbered(id);
        Ok(NodeId(id))
    }

    fn write(&mut self, entry: Reference, depth: usize) -> Result<u32, String> {
        let node = self.node(self.entry(entry)?, depth)?;
        let texts = self.entry(entry)?.properties.values().map(|it| it.description.as_ref());
        let descriptions: Descriptions = texts.map(|text| Some(self.writer.add(text?))).collect();
        let record = (node, descriptions);
        let State::Numbered(reserved) = self.states[entry.0] else {
            return Ok(self.writer.add(&record));
        };
        self.writer.fill(reserved, &record);
        Ok(reserved)
    }

    fn node(&mut self, entry: &Entry, depth: usize) -> Result<Node, String> {
        let bounds = Bounds { min: entry.min_length, max: entry.max_length };
        Ok(match (entry.kind, &entry.elements) {
            (Kind::Null, _) => Node::Null,
            (Kind::Boolean, _) => Node::Bool,
            (Kind::Integer, _) => Node::Int(bounds),
            (Kind::String, _) => Node::String {
                length: bounds,
                pattern: entry.pattern.clone(),
                sensitive: entry.sensitive == Some(true),
            },
            (Kind::StringLiteral, _) => {
                Node::Enum { values: vec![entry.value.clone()], open: false }
            }
            (Kind::Array, _) => {
                Node::Array { item: self.id_or_any(entry.item_type, depth)?, length: bounds }
            }
            (Kind::Object, _) => Node::Object(self.object(entry, depth)?),
            (Kind::Discriminated, Some(Elements::Variants(variants))) => Node::Discriminated {
                base: self.object(entry, depth)?,
                key: entry.discriminator.clone(),
                variants: (variants.iter())
                    .map(|(value, &variant)| Ok((value.clone(), self.id(variant, depth)?)))
                    .collect::<Result<_, String>>()?,
            },
            (Kind::Union, Some(Elements::Members(members))) => self.union(members, depth)?,
            _ => Node::Any,
        })
    }

    fn object(&mut self, entry: &Entry, depth: usize) -> Result<ObjectNode, String> {
        let mut properties = Vec::with_capacity(entry.properties.len());
        for (name, property) in &entry.properties {
            let node = self.id(property.entry, depth)?;
            properties.push(Property { name: name.clone(), node, flags: property.flags });
        }
        Ok(ObjectNode {
            name: entry.name.clone(),
            properties,
            additional: entry.additional_properties.map(|any| self.id(any, depth)).transpose()?,
            sensitive: entry.sensitive == Some(true),
        })
    }

    /// Nearly every union is a list of strings, which one record can hold.
    fn union(&mut self, members: &[Reference], depth: usize) -> Result<Node, String> {
        let (mut values, mut open) = (Vec::new(), false);
        for &member in members {
            match self.entry(member)? {
                Entry { kind: Kind::StringLiteral, value, .. } => values.push(value.clone()),
                Entry { kind: Kind::String, sensitive: None, .. } => open = true,
                _ => {
                    let ids = members.iter().map(|&member| self.id(member, depth));
                    return ids.collect::<Result<_, _>>().map(Node::Union);
                }
            }
        }
        Ok(Node::Enum { values, open })
    }
}
