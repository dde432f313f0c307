//! This module writes the bundle's tar from the spool. The tar holds no time and no owner, so the same input gives
//! the same bytes.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use super::{Recipient, Redacted, manifest, recipients};

/// A tar is made of blocks of this size, and ends with two empty ones.
const BLOCK_SIZE: u64 = 512;

#[derive(Clone, Copy)]
pub enum Compression {
    Zstd,
    Gzip,
}

impl Compression {
    pub fn named_by(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "zst" | "tzst" => Some(Self::Zstd),
            "gz" | "tgz" => Some(Self::Gzip),
            _ => None,
        }
    }
}

impl Redacted {
    /// Encrypts the archive if there is any recipient.
    pub fn write(&self, out: &mut dyn Write, compression: Compression, to: &[Recipient]) -> io::Result<()> {
        if to.is_empty() {
            return self.compress(out, compression);
        }
        let mut encrypting = recipients::encrypt(to, out)?;
        self.compress(&mut encrypting, compression)?;
        encrypting.finish().map(drop)
    }

    fn compress(&self, out: &mut dyn Write, compression: Compression) -> io::Result<()> {
        let pieces = self.pieces()?;
        match compression {
            Compression::Zstd => self.write_zstd(&pieces, out),
            Compression::Gzip => {
                let mut encoder = flate2::write::GzEncoder::new(out, Default::default());
                pieces.iter().try_for_each(|piece| self.write_plain(piece, &mut encoder))?;
                encoder.finish().map(drop)
            }
        }
    }

    /// The spool's frames are copied as they are, and all that stands between two of them becomes one more frame.
    fn write_zstd(&self, pieces: &[Piece], out: &mut dyn Write) -> io::Result<()> {
        for run in pieces.chunk_by(|a, b| !matches!(a, Piece::Frame(_)) && !matches!(b, Piece::Frame(_))) {
            if let [Piece::Frame(frame)] = run {
                io::copy(&mut self.spool.read(frame)?, out)?;
                continue;
            }
            let mut encoder = zstd::Encoder::new(&mut *out, zstd::DEFAULT_COMPRESSION_LEVEL)?;
            encoder.include_checksum(true)?;
            run.iter().try_for_each(|piece| self.write_plain(piece, &mut encoder))?;
            encoder.finish()?;
        }
        Ok(())
    }

    fn write_plain(&self, piece: &Piece, out: &mut dyn Write) -> io::Result<()> {
        match piece {
            Piece::Bytes(bytes) => out.write_all(bytes),
            Piece::Tail(tail) => io::copy(&mut self.spool.read(tail)?, out).map(drop),
            Piece::Frame(frame) => zstd::stream::copy_decode(self.spool.read(frame)?, out),
        }
    }

    fn pieces(&self) -> io::Result<Vec<Piece>> {
        let manifest = serde_json::to_string_pretty(&self.manifest)? + "\n";
        let size = manifest.len() as u64;
        let mut pieces = vec![header(manifest::NAME, size)?, Piece::Bytes(manifest.into()), padding(size)];
        for (path, content) in &self.members {
            pieces.push(header(path, content.size)?);
            pieces.extend(content.frames.iter().cloned().map(Piece::Frame));
            pieces.extend([Piece::Tail(content.tail.clone()), padding(content.size)]);
        }
        pieces.push(Piece::Bytes(vec![0; 2 * BLOCK_SIZE as usize]));
        Ok(pieces)
    }
}

/// A stretch of the tar. Ranges are places in the spool.
enum Piece {
    Bytes(Vec<u8>),
    Frame(Range<u64>),
    Tail(Range<u64>),
}

/// The blocks that open a member. A long path takes more than one.
fn header(path: &str, size: u64) -> io::Result<Piece> {
    let mut header = tar::Header::new_gnu();
    header.set_size(size);
    header.set_mode(0o644);
    header.set_uid(0);
    header.set_gid(0);
    let mut builder = tar::Builder::new(Vec::new());
    builder.append_data(&mut header, path, io::empty())?;
    Ok(Piece::Bytes(builder.get_ref().clone()))
}

fn padding(size: u64) -> Piece {
    Piece::Bytes(vec![0; (size.next_multiple_of(BLOCK_SIZE) - size) as usize])
}
