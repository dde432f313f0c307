//! This module opens the inputs that the command line names, so that each can be read more than once.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use indicatif::ProgressBar;

pub use super::stream::{Breakage, Entry, Visitor, decoded, peek};
use super::walk::{self, Stop, Tally, Walk};
use super::{Error, Keys, Limits};
use crate::model::{LogSource, Origin};

/// Reads a container's log while the input is loaded, in place of the loader.
pub type LogTap = std::sync::Arc<dyn Fn(&LogSource, Origin, &mut dyn Read) + Send + Sync>;

/// A path from the command line. A pipe is spooled, because evidence is read a second time.
pub struct Input {
    pub name: String,
    storage: Storage,
    keys: Keys,
}

enum Storage {
    Folder(PathBuf),
    File(File),
}

impl Input {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let name = path.to_string_lossy().into_owned();
        let storage = || match path {
            _ if name == "-" => spool(io::stdin().lock()).map(Storage::File),
            _ if path.is_dir() => Ok(Storage::Folder(path.into())),
            _ if path.is_file() => File::open(path).map(Storage::File),
            _ => spool(File::open(path)?).map(Storage::File),
        };
        match storage() {
            Ok(storage) => Ok(Self { name, storage, keys: Keys::default() }),
            Err(cause) => Err(Error::Open { name, cause }),
        }
    }

    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        let file = spool(bytes).map_err(|cause| Error::Open { name: name.into(), cause })?;
        Ok(Self::from_file(name, file))
    }

    pub fn from_file(name: &str, file: File) -> Self {
        Self { name: name.into(), storage: Storage::File(file), keys: Keys::default() }
    }

    /// The keys that open it, or the encrypted files inside it.
    pub fn with_keys(self, keys: Keys) -> Self {
        Self { keys, ..self }
    }

    /// The bytes on disk, for a progress bar.
    pub fn size(&self) -> u64 {
        match &self.storage {
            Storage::File(file) => file.metadata().map_or(0, |metadata| metadata.len()),
            Storage::Folder(root) => {
                let files = walk::files_below(root).flatten();
                files.filter_map(|file| file.metadata().ok()).map(|metadata| metadata.len()).sum()
            }
        }
    }

    /// Visits every file, in the same order each time.
    pub fn walk(&self, limits: &Limits, progress: &ProgressBar, visitor: &mut dyn Visitor) -> Result<(), Error> {
        let (tally, keys) = (&Tally::new(limits), &self.keys);
        let mut walk = Walk { tally, progress, keys, visitor, root_is_sosreport: false };
        let outcome = match &self.storage {
            Storage::Folder(root) => walk.folder(root),
            Storage::File(file) => {
                let mut file: &File = file;
                file.rewind().map_err(|cause| Error::Open { name: self.name.clone(), cause })?;
                walk.local(&self.name, None, file)
            }
        };
        match outcome {
            Err(Stop::Refused(reason)) => Err(Error::Refused { name: self.name.clone(), reason }),
            Ok(()) | Err(Stop::Enough) => Ok(()),
        }
    }
}

fn spool(mut reader: impl Read) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    io::copy(&mut reader, &mut file)?;
    Ok(file)
}
