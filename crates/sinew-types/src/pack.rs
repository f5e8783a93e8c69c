//! The layout of a pack: a header, a table with one entry for each record, and the records.
//!
//! Each entry carries its record's checksum, so damage is noticed without reading the whole file.
//! The first [`BUCKETS`] records are a hash table from a type's name to the list of its versions.

use std::io;

use ecow::EcoString;
use serde::Serialize;
use serde::de::DeserializeOwned;
use siphasher::sip::SipHasher13;

const MAGIC: &[u8; 8] = b"sinewtyp";
const FORMAT_VERSION: u32 = 1;
/// The magic, then the version, the number of records and the length of the pack.
const HEADER_BYTES: usize = 20;
/// A record's offset, length and checksum.
const ENTRY_BYTES: usize = 12;
pub(crate) const BUCKETS: u32 = 1024;

/// Lower-case type names, each with the record of its [`Versions`].
pub(crate) type Bucket = Vec<(EcoString, u32)>;
/// API versions in order, each with the record of its `ResourceSchema`.
pub(crate) type Versions = Vec<(EcoString, u32)>;
/// For each property of a `Node`, the record of its description. The list follows the node in its
/// record, where a reader that wants only the node never looks, and older packs lack it.
pub(crate) type Descriptions = Vec<Option<u32>>;

/// Random access to the bytes of a pack.
pub trait PackBytes: Send + Sync {
    /// Fills all of `buffer`, or fails.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()>;
}

impl PackBytes for Vec<u8> {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let rest = usize::try_from(offset).ok().and_then(|offset| self.get(offset..));
        io::Read::read_exact(&mut rest.unwrap_or_default(), buffer)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PackError {
    #[error("the file is not a schema pack")]
    NotAPack,
    #[error("the schema pack has format {0}, and this sinew reads format {FORMAT_VERSION}")]
    OtherVersion(u32),
    #[error("the schema pack is damaged")]
    Damaged,
    #[error("the schema pack cannot be read: {0}")]
    Unreadable(String),
}

impl From<io::Error> for PackError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::Damaged,
            _ => Self::Unreadable(error.to_string()),
        }
    }
}

pub(crate) struct Reader {
    bytes: Box<dyn PackBytes>,
    records: u32,
    length: u32,
}

impl Reader {
    pub(crate) fn open(bytes: Box<dyn PackBytes>) -> Result<Self, PackError> {
        let mut header = [0; HEADER_BYTES];
        bytes.read_at(0, &mut header)?;
        let [version, records, length] =
            words(header.strip_prefix(MAGIC).ok_or(PackError::NotAPack)?);
        if version != FORMAT_VERSION {
            return Err(PackError::OtherVersion(version));
        }
        // Reading the last byte refuses a file that was cut short.
        bytes.read_at(length.saturating_sub(1).into(), &mut [0])?;
        Ok(Self { bytes, records, length })
    }

    pub(crate) fn record<T: DeserializeOwned>(&self, id: u32) -> Result<T, PackError> {
        if id >= self.records {
            return Err(PackError::Damaged);
        }
        let mut entry = [0; ENTRY_BYTES];
        self.bytes.read_at(HEADER_BYTES as u64 + u64::from(id) * ENTRY_BYTES as u64, &mut entry)?;
        let [offset, length, checksum] = words(&entry);
        if offset.checked_add(length).is_none_or(|end| end > self.length) {
            return Err(PackError::Damaged);
        }
        let mut record = vec![0; length as usize];
        self.bytes.read_at(offset.into(), &mut record)?;
        if hash(&record) != checksum {
            return Err(PackError::Damaged);
        }
        postcard::from_bytes(&record).map_err(|_| PackError::Damaged)
    }
}

/// Collects records, and gives equal ones the same number.
pub(crate) struct Writer {
    records: Vec<Vec<u8>>,
    shared: rustc_hash::FxHashMap<Vec<u8>, u32>,
}

impl Default for Writer {
    fn default() -> Self {
        Self { records: vec![Vec::new(); BUCKETS as usize], shared: Default::default() }
    }
}

impl Writer {
    pub(crate) fn add(&mut self, record: &impl Serialize) -> u32 {
        *self.shared.entry(encode(record)).or_insert_with_key(|bytes| {
            self.records.push(bytes.clone());
            self.records.len() as u32 - 1
        })
    }

    /// A number for a record that must be referred to before it is known.
    pub(crate) fn reserve(&mut self) -> u32 {
        self.records.push(Vec::new());
        self.records.len() as u32 - 1
    }

    pub(crate) fn fill(&mut self, id: u32, record: &impl Serialize) {
        self.records[id as usize] = encode(record);
    }

    /// `None` if the pack would outgrow its 32-bit offsets.
    pub(crate) fn finish(self) -> Option<Vec<u8>> {
        let mut offset = HEADER_BYTES + self.records.len() * ENTRY_BYTES;
        let length = offset + self.records.iter().map(Vec::len).sum::<usize>();
        let header = [FORMAT_VERSION, self.records.len() as u32, u32::try_from(length).ok()?];
        let mut pack = Vec::with_capacity(length);
        pack.extend(MAGIC);
        pack.extend(header.map(u32::to_le_bytes).as_flattened());
        for record in &self.records {
            let entry = [offset as u32, record.len() as u32, hash(record)];
            pack.extend(entry.map(u32::to_le_bytes).as_flattened());
            offset += record.len();
        }
        self.records.iter().for_each(|record| pack.extend(record));
        Some(pack)
    }
}

pub(crate) fn bucket_of(lower_case_name: &str) -> u32 {
    hash(lower_case_name.as_bytes()) % BUCKETS
}

fn hash(bytes: &[u8]) -> u32 {
    SipHasher13::new().hash(bytes) as u32
}

fn encode(record: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(record).expect("records hold only numbers, strings and lists")
}

fn words(bytes: &[u8]) -> [u32; 3] {
    std::array::from_fn(|index| u32::from_le_bytes(bytes.as_chunks().0[index]))
}
