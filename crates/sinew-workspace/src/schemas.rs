//! Installing Azure's resource schemas in sinew's cache, and opening them.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use sinew_http::{Http, NetworkError, Request, variable};
use sinew_source::{Files, MAX_FILE_BYTES, ReadError, SourceFile};
use sinew_types::{ImportError, Importer, PackBytes, PackError, Schemas};

use crate::disk::home;
use crate::{Disk, Progress, write_atomically};

/// Azure/bicep-types-az at the commit that sinew is tested with.
pub const SCHEMA_ARCHIVE_URL: &str = "https://github.com/Azure/bicep-types-az/archive/1f896de2db966ad91e8f7d7d981e11d32e4f5d8d.tar.gz";

/// The archive is held in memory, so that a download that breaks off can be tried again.
const MAX_ARCHIVE_BYTES: u64 = 1 << 30;
/// Stops an archive that unpacks without end. The schemas themselves take 351 MB.
const MAX_UNPACKED_BYTES: u64 = 8 << 30;

pub struct SchemaStore {
    pack: PathBuf,
}

/// How many resource types were installed, and how many API versions of them in all.
pub struct Installed {
    pub types: usize,
    pub versions: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum SchemaError {
    #[error("cannot read {0}: {1}")]
    Read(PathBuf, ReadError),
    #[error(transparent)]
    Search(#[from] ignore::Error),
    #[error("cannot write {0}: {1}")]
    Write(PathBuf, io::Error),
    #[error("cannot download the schemas: {0}")]
    Download(NetworkError),
    #[error("cannot unpack the schemas: {0}")]
    Unpack(io::Error),
    #[error(transparent)]
    Import(#[from] ImportError),
    #[error("cannot use {0}: {1}; run `sinew types update`")]
    Pack(PathBuf, PackError),
}

impl SchemaStore {
    pub fn in_cache(cache: &Path) -> Self {
        Self { pack: cache.join("types").join("azure.pack") }
    }

    /// In `SINEW_CACHE_DIR`, or else in the platform's folder for caches.
    pub fn from_environment() -> Self {
        let (name, usual) = match std::env::consts::OS {
            "windows" => ("LOCALAPPDATA", "AppData/Local"),
            "macos" => ("XDG_CACHE_HOME", "Library/Caches"),
            _ => ("XDG_CACHE_HOME", ".cache"),
        };
        let platform =
            || variable(name).map_or_else(|| home().join(usual), PathBuf::from).join("sinew");
        Self::in_cache(&variable("SINEW_CACHE_DIR").map_or_else(platform, PathBuf::from))
    }

    pub fn path(&self) -> &Path {
        &self.pack
    }

    /// The installed schemas, if there are any.
    pub fn open(&self) -> Result<Option<Schemas>, SchemaError> {
        match File::open(&self.pack) {
            Ok(file) => Schemas::open(PackFile(file))
                .map(Some)
                .map_err(|error| SchemaError::Pack(self.pack.clone(), error)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => {
                Err(SchemaError::Read(self.pack.clone(), ReadError::Other(error.to_string())))
            }
        }
    }

    /// Installs the schemas of a `generated/` tree.
    pub fn import(&self, folder: &Path, progress: &dyn Progress) -> Result<Installed, SchemaError> {
        let mut paths = Vec::new();
        for entry in WalkBuilder::new(folder).standard_filters(false).build() {
            paths.extend(Some(entry?.into_path()).filter(|path| Importer::wants(path)));
        }
        paths.sort();
        progress.begin("Importing schemas", Some(paths.len() as u64));
        let mut importer = Importer::default();
        for path in paths {
            let file = Disk.source(&path).map_err(|error| SchemaError::Read(path, error))?;
            importer.add(file.path(), file.text())?;
            progress.advance(1);
        }
        self.install(importer)
    }

    /// Installs the schemas in a `.tar.gz` of the repository, which never touches the disk.
    pub fn download(&self, url: &str, progress: &dyn Progress) -> Result<Installed, SchemaError> {
        progress.begin("Downloading schemas", None);
        let request = Request::download(url).max_answer_bytes(MAX_ARCHIVE_BYTES);
        let answer = Http::default().send(&request).and_then(|answer| answer.successful());
        let download = answer.map_err(SchemaError::Download)?.body;
        let unpacked = flate2::read::GzDecoder::new(download.as_slice()).take(MAX_UNPACKED_BYTES);
        let mut archive = tar::Archive::new(unpacked);
        let mut importer = Importer::default();
        for entry in archive.entries().map_err(SchemaError::Unpack)? {
            let mut entry = entry.map_err(SchemaError::Unpack)?;
            progress.advance(entry.size());
            let path = entry.path().map_err(SchemaError::Unpack)?.into_owned();
            // The repository also holds schemas of invented types, for its own tests.
            if !Importer::wants(&path) || path.iter().nth(1).is_none_or(|top| top != "generated") {
                continue;
            }
            if entry.size() > MAX_FILE_BYTES {
                return Err(SchemaError::Read(path, ReadError::TooLarge));
            }
            let mut bytes = Vec::new();
            entry.read_to_end(&mut bytes).map_err(SchemaError::Unpack)?;
            importer.add(&path, SourceFile::decode(&path, &bytes).text())?;
        }
        // The checksum comes after the last entry.
        io::copy(&mut archive.into_inner(), &mut io::sink()).map_err(SchemaError::Unpack)?;
        self.install(importer)
    }

    fn install(&self, importer: Importer) -> Result<Installed, SchemaError> {
        let imported = importer.finish()?;
        fs::create_dir_all(self.pack.with_file_name(""))
            .and_then(|()| write_atomically(&self.pack, &imported.pack))
            .map_err(|error| SchemaError::Write(self.pack.clone(), error))?;
        Ok(Installed { types: imported.types, versions: imported.versions })
    }
}

struct PackFile(File);

impl PackBytes for PackFile {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        positioned_io::ReadAt::read_exact_at(&self.0, offset, buffer)
    }
}
