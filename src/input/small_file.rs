//! This module reads a small text file that an option names, whole.

use std::io::Read;
use std::path::Path;

use super::{Error, source};

const LARGEST: u64 = 16 << 20;

/// `expected` says what the option takes, for a file that is too large to be that.
pub fn read(path: &Path, expected: &str) -> Result<String, Error> {
    let name = path.display().to_string();
    let mut bytes = Vec::new();
    let read =
        std::fs::File::open(path).and_then(|file| source::decoded(file).take(LARGEST + 1).read_to_end(&mut bytes));
    read.map_err(|cause| Error::Open { name: name.clone(), cause })?;
    if bytes.len() as u64 > LARGEST {
        return Err(Error::Refused { name, reason: format!("it is larger than 16 MiB; {expected}") });
    }
    let reason = "it is not UTF-8 or UTF-16 text; save it as UTF-8".into();
    String::from_utf8(bytes).map_err(|_| Error::Refused { name, reason })
}
