//! This module reads a log of any size as a stream, and keeps its end and its digest.

use std::io::Read;

use super::digest::{Digest, Digester};

/// How much of a log's end is kept line by line.
const TAIL_SIZE: usize = 64 << 10;
const CHUNK_SIZE: u64 = 256 << 10;

/// What one pass over a log leaves.
pub struct Scan {
    /// The number of the tail's first line.
    pub first_line: u32,
    pub tail: String,
    /// None if the tail is the whole log.
    pub digest: Option<Digest>,
}

impl Scan {
    /// An error of the reader ends the log. The reader keeps that error.
    pub fn of(mut reader: impl Read, first_line: u32) -> Self {
        let (mut kept, mut digester, mut is_cut) = (Vec::new(), Digester::new(first_line), false);
        loop {
            let read = reader.by_ref().take(CHUNK_SIZE).read_to_end(&mut kept);
            if let Some(excess) = kept.len().checked_sub(TAIL_SIZE).filter(|excess| *excess > 0) {
                let newline = memchr::memchr(b'\n', &kept[excess..kept.len() - 1]);
                let cut = newline.map_or(excess, |newline| excess + newline + 1);
                digester.feed(&kept[..cut]);
                kept.drain(..cut);
                is_cut = true;
            }
            if !matches!(read, Ok(1..)) {
                break;
            }
        }
        let first_line = digester.next_line();
        let digest = is_cut.then(|| {
            digester.feed(&kept);
            digester.finish()
        });
        Self { first_line, tail: String::from_utf8_lossy(&kept).into(), digest }
    }

    /// The bytes that it holds.
    pub fn size(&self) -> usize {
        self.tail.len() + self.digest.as_ref().map_or(0, Digest::size)
    }
}
