//! This module streams a tar, and tells one that is cut off from one that is corrupt.

use std::cell::Cell;
use std::io::{self, Read};

use tar::EntryType;

use super::{Location, Stop, Walk, is_clutter};
use crate::input::stream::Breakage;

/// What a header may take, long names and extended attributes included.
const MAX_HEADER_SIZE: u64 = 1 << 20;
/// A header and the padding before it. More than this counts as unpacked size.
const PLAIN_HEADER_SIZE: u64 = 1 << 10;
/// No file system has longer paths, and each object's gap or citation repeats its path.
const MAX_PATH_SIZE: usize = 4096;

impl Walk<'_> {
    pub(super) fn tar(&mut self, location: Location, reader: &mut dyn Read) -> Result<(), Stop> {
        let watch = Watch { allowance: Cell::new(MAX_HEADER_SIZE), failure: Cell::new(None) };
        let mut archive = tar::Archive::new(Watched { reader, watch: &watch });
        let mut members = archive.entries().map_err(|error| Stop::Refused(error.to_string()))?;
        let broken = loop {
            let mut member = match members.next() {
                Some(Ok(member)) => member,
                Some(Err(error)) => break Some(error),
                None => break None,
            };
            let header_size = MAX_HEADER_SIZE - watch.allowance.replace(u64::MAX);
            self.tally.charge(header_size.saturating_sub(PLAIN_HEADER_SIZE) as usize);
            self.tally.count_entry(member.size())?;
            let path = location.member_path(&String::from_utf8_lossy(&member.path_bytes()));
            match member.header().entry_type() {
                _ if path.len() > MAX_PATH_SIZE => break Some(io::Error::other("a path is longer than 4096 bytes")),
                _ if is_clutter(&path) => {}
                EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                    self.member(location, &path, &mut member)?
                }
                EntryType::Directory | EntryType::XGlobalHeader => {}
                _ => self.link(&path),
            }
            if let Err(error) = io::copy(&mut self.tally.meter(member), &mut io::sink()) {
                break Some(error);
            }
            watch.allowance.set(MAX_HEADER_SIZE);
        };
        self.tally.check_size(0)?;
        // A compressor's checksum comes after the archive's end.
        let broken = broken.or_else(|| io::copy(&mut reader.take(MAX_HEADER_SIZE), &mut io::sink()).err());
        if let Some(error) = broken {
            let (breakage, reason) = match watch.failure.get().unwrap_or(error.kind()) {
                io::ErrorKind::UnexpectedEof => {
                    (Breakage::CutOff, "the archive is cut off; what comes before the cut was read".into())
                }
                _ => (Breakage::Corrupt, format!("the archive is corrupt ({error}); what was read may be wrong")),
            };
            self.visitor.damage(location.path, reason);
            self.visitor.broken(location.as_container(), breakage);
        }
        Ok(())
    }
}

struct Watch {
    /// Keeps the tar reader from loading a huge header into memory.
    allowance: Cell<u64>,
    /// The stream's first error. Not every decompressor repeats it.
    failure: Cell<Option<io::ErrorKind>>,
}

/// A tar marks its own end, so the end of the stream is an error here. The tar reader would pass over it in silence.
struct Watched<'a> {
    reader: &'a mut dyn Read,
    watch: &'a Watch,
}

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Watch { allowance, failure } = self.watch;
        let read = match failure.get().map_or_else(|| self.reader.read(buffer), |kind| Err(kind.into())) {
            Ok(0) if !buffer.is_empty() => Err(io::ErrorKind::UnexpectedEof.into()),
            Ok(read) if read as u64 > allowance.get() => Err(io::Error::other("a header is larger than 1 MiB")),
            other => other,
        };
        match &read {
            Ok(read) => allowance.set(allowance.get() - *read as u64),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => failure.set(Some(error.kind())),
        }
        read
    }
}
