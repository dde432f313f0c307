//! These types are what a walk through an input yields. The module also turns a file's bytes into text.

use std::io::{self, Read};
use std::ops::ControlFlow;

/// One file of an input, after any decompression.
pub struct Entry<'a> {
    /// The path inside the archive or folder; for a single file, as it was given.
    pub path: &'a str,
    /// The path of the archive that holds it: empty for the input itself, none for an input that is a single file.
    pub container: Option<&'a str>,
    /// It is no evidence, but a machine's own file in another tool's dump. If it is packed, it stays so.
    pub is_host_file: bool,
    pub reader: &'a mut dyn Read,
}

/// What a broken archive means for the files that it did yield.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Breakage {
    /// They are sound, and others are missing.
    CutOff,
    /// Any of them may be wrong: a compressor notices a changed byte only later.
    Corrupt,
}

pub trait Visitor {
    fn file(&mut self, entry: Entry) -> ControlFlow<()>;

    /// Whether it listens for damage. If not, zstd's checksum is skipped, which is half of its work.
    fn wants_damage(&self) -> bool {
        false
    }

    /// Part of the input cannot be read.
    fn damage(&mut self, _path: &str, _reason: String) {}

    /// An archive, named as [`Entry::container`] names it, did not end as it should.
    fn broken(&mut self, _container: &str, _breakage: Breakage) {}
}

impl<F: FnMut(Entry) -> ControlFlow<()>> Visitor for F {
    fn file(&mut self, entry: Entry) -> ControlFlow<()> {
        self(entry)
    }
}

/// UTF-8 without a byte order mark, from UTF-8 or UTF-16. Lines that end in a bare carriage return get a newline.
pub fn decoded<R: Read>(reader: R) -> impl Read {
    let text = encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader);
    // The start decides, since a log's progress bars have carriage returns between its real line ends.
    let (head, reader) = peek(text, 4 << 10);
    let has_bare_returns = !head.contains(&b'\n') && head.iter().rev().skip(1).any(|&byte| byte == b'\r');
    Newlines { reader, has_bare_returns }
}

struct Newlines<R> {
    reader: R,
    has_bare_returns: bool,
}

impl<R: Read> Read for Newlines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.reader.read(buffer)?;
        if self.has_bare_returns {
            buffer[..read].iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
        Ok(read)
    }
}

/// The first bytes of a stream, and the whole stream again. An error is delivered in its place in the stream.
pub fn peek<R: Read>(mut reader: R, len: u64) -> (Vec<u8>, impl Read) {
    let mut head = Vec::new();
    let error = reader.by_ref().take(len).read_to_end(&mut head).err();
    (head.clone(), io::Cursor::new(head).chain(Failing(error)).chain(reader))
}

struct Failing(Option<io::Error>);

impl Read for Failing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.as_ref().map_or(Ok(0), |error| Err(io::Error::new(error.kind(), error.to_string())))
    }
}
