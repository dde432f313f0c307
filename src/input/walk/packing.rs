//! This module tells archives and compressors by their first bytes, since names are often wrong, and decompresses.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::GzDecoder;

use crate::input::encryption::Scheme;

/// A tar header, which has the farthest signature.
pub const SNIFF_SIZE: u64 = 512;

pub enum Packing {
    None,
    Tar,
    Zip,
    Compressed(Codec),
    Encrypted(Scheme),
    Unsupported(&'static str),
}

pub enum Codec {
    Gzip,
    Xz,
    Zstd,
}

impl Packing {
    pub fn of(head: &[u8]) -> Self {
        match head {
            [0x1f, 0x8b, ..] => Self::Compressed(Codec::Gzip),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Self::Compressed(Codec::Xz),
            // The second form is a skippable frame, with which pzstd starts.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Self::Compressed(Codec::Zstd),
            [b'P', b'K', 3, 4, ..] => Self::Zip,
            [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => Self::Unsupported("bzip2"),
            [b'7', b'z', 0xbc, 0xaf, ..] => Self::Unsupported("7-Zip"),
            [b'R', b'a', b'r', b'!', 0x1a, ..] => Self::Unsupported("RAR"),
            _ if matches!(head.get(257..263), Some(b"ustar\0" | b"ustar ")) => Self::Tar,
            _ => Scheme::of(head).map_or(Self::None, Self::Encrypted),
        }
    }
}

impl Codec {
    pub fn decoder<'a>(self, packed: impl Read + 'a, verifies: bool) -> io::Result<Box<dyn Read + 'a>> {
        Ok(match self {
            Self::Gzip => Box::new(GzipMembers(Some(GzDecoder::new(BufReader::with_capacity(32 << 10, packed))))),
            Self::Xz => Box::new(liblzma::read::XzDecoder::new_multi_decoder(packed)),
            Self::Zstd => {
                let mut decoder = zstd::Decoder::new(packed)?;
                // Enough for `zstd --long=30`.
                decoder.window_log_max(30)?;
                decoder.set_parameter(zstd::zstd_safe::DParameter::ForceIgnoreChecksum(!verifies))?;
                Box::new(decoder)
            }
        })
    }
}

/// Like flate2's `MultiGzDecoder`, but for the zeros with which macOS's tar pads what it writes to a pipe.
struct GzipMembers<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for GzipMembers<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let read = member.read(buffer)?;
            if read > 0 || buffer.is_empty() {
                return Ok(read);
            }
            let goes_on = member.get_mut().fill_buf()?.first().is_some_and(|&byte| byte != 0);
            self.0 = self.0.take().filter(|_| goes_on).map(|member| GzDecoder::new(member.into_inner()));
        }
        Ok(0)
    }
}
