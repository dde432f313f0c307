//! Scrubbed content waits in a temporary file, because a tar states each size first, and the manifest every hash
//! before that.
//!
//! A large member is hashed and compressed as it comes, a zstd frame at a time, and the archive only copies those
//! frames. What is less than a frame stays plain, so that small members are compressed together, which packs better.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use sha2::{Digest, Sha256};
use zstd::bulk::Compressor;

const FRAME_SIZE: usize = 2 << 20;
/// On large lists and logs it packs about as well as the default level, in two thirds of the time.
const FRAME_LEVEL: i32 = 1;

pub struct Spool {
    file: File,
    compressor: Compressor<'static>,
}

/// The content of one member. It is whole once the spool has closed it.
#[derive(Default)]
pub struct Spooled {
    /// Where its zstd frames are in the spool.
    pub frames: Vec<Range<u64>>,
    /// Where the plain text is that follows them.
    pub tail: Range<u64>,
    pub size: u64,
    hash: Sha256,
    waiting: Vec<u8>,
}

impl Spooled {
    pub fn sha256(&self) -> String {
        hex::encode(self.hash.clone().finalize())
    }
}

impl Spool {
    pub fn new() -> io::Result<Self> {
        let mut compressor = Compressor::new(FRAME_LEVEL)?;
        compressor.include_checksum(true)?;
        Ok(Self { file: tempfile::tempfile()?, compressor })
    }

    pub fn add(&mut self, content: &mut Spooled, text: &str) -> io::Result<()> {
        content.size += text.len() as u64;
        content.waiting.extend_from_slice(text.as_bytes());
        if content.waiting.len() < FRAME_SIZE {
            return Ok(());
        }
        let Spooled { hash, waiting, frames, .. } = content;
        let (frame, ()) = rayon::join(|| self.compressor.compress(waiting), || hash.update(&*waiting));
        frames.push(self.store(&frame?)?);
        waiting.clear();
        Ok(())
    }

    pub fn close(&mut self, content: &mut Spooled) -> io::Result<()> {
        let tail = std::mem::take(&mut content.waiting);
        content.hash.update(&tail);
        content.tail = self.store(&tail)?;
        Ok(())
    }

    /// Keeps bytes as they are, and tells where.
    pub fn store(&mut self, bytes: &[u8]) -> io::Result<Range<u64>> {
        let start = self.file.seek(SeekFrom::End(0))?;
        self.file.write_all(bytes)?;
        Ok(start..start + bytes.len() as u64)
    }

    pub fn read(&self, range: &Range<u64>) -> io::Result<impl Read> {
        (&self.file).seek(SeekFrom::Start(range.start))?;
        Ok((&self.file).take(range.end - range.start))
    }
}
