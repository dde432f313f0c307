//! This finds the JSON objects in a log, whatever stands around them: a list, a wrapper, or a time before each line.

use std::io::BufRead;
use std::sync::LazyLock;

use regex::bytes::Regex;

pub struct RawEntry {
    /// None for an object that breaks off or is past the size limit.
    pub bytes: Option<Vec<u8>>,
    pub offset: u64,
    pub line: u32,
}

pub struct Splitter<R> {
    reader: R,
    largest: usize,
    offset: u64,
    line: u32,
}

/// How far into an object the scan is.
#[derive(Default)]
struct Scan {
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
    is_at_line_start: bool,
}

enum Stop {
    Closed,
    /// A list opens among the object's own fields.
    List,
    /// A log that was rotated or cut leaves half a line, which must not swallow the next.
    Broken,
}

impl Scan {
    /// How many bytes belong to the object, and why the scan stopped before their end.
    fn advance(&mut self, bytes: &[u8]) -> (usize, Option<Stop>) {
        let mut at = 0;
        while let Some(&byte) = bytes.get(at) {
            let is_first = std::mem::replace(&mut self.is_at_line_start, byte == b'\n');
            at += 1;
            match (self.is_in_string, byte) {
                (true, b'\n') => return (at, Some(Stop::Broken)),
                (true, _) if self.is_escaped => self.is_escaped = false,
                (true, b'\\') => self.is_escaped = true,
                (_, b'"') => self.is_in_string = !self.is_in_string,
                (true, _) => at += memchr::memchr3(b'"', b'\\', b'\n', &bytes[at..]).unwrap_or(bytes.len() - at),
                (false, b'{') if is_first => return (at - 1, Some(Stop::Broken)),
                (false, b'{') => self.depth += 1,
                (false, b'}') if self.depth == 1 => return (at, Some(Stop::Closed)),
                (false, b'}') => self.depth -= 1,
                (false, b'[') if self.depth == 1 => return (at, Some(Stop::List)),
                (false, _) => {}
            }
        }
        (at, None)
    }
}

impl<R: BufRead> Splitter<R> {
    pub fn new(reader: R, largest: u64) -> Self {
        Self { reader, largest: largest.min(u64::from(u32::MAX / 4)) as usize, offset: 0, line: 1 }
    }

    /// Consumes as much of the buffer as `measure` says. None at the end; the reader's owner reports any error.
    fn step<T>(&mut self, measure: impl FnOnce(&[u8]) -> (usize, T)) -> Option<T> {
        let buffer = self.reader.fill_buf().ok().filter(|buffer| !buffer.is_empty())?;
        let (length, result) = measure(buffer);
        self.line = self.line.saturating_add(crate::input::cut::count_lines(&buffer[..length]));
        self.offset += length as u64;
        self.reader.consume(length);
        Some(result)
    }

    fn skip_to(&mut self, byte: u8) -> Option<()> {
        while !self.step(|buffer| memchr::memchr(byte, buffer).map_or((buffer.len(), false), |at| (at, true)))? {}
        Some(())
    }
}

impl<R: BufRead> Iterator for Splitter<R> {
    type Item = RawEntry;

    fn next(&mut self) -> Option<RawEntry> {
        'objects: loop {
            self.skip_to(b'{')?;
            let (mut scan, mut bytes) = (Scan::default(), Vec::new());
            let broken = RawEntry { bytes: None, offset: self.offset, line: self.line };
            while bytes.len() <= self.largest {
                let stop = self.step(|buffer| {
                    let (length, stop) = scan.advance(buffer);
                    bytes.extend_from_slice(&buffer[..length]);
                    (length, stop)
                });
                match stop {
                    None | Some(Some(Stop::Broken)) => return Some(broken),
                    Some(Some(Stop::Closed)) => return Some(RawEntry { bytes: Some(bytes), ..broken }),
                    Some(Some(Stop::List)) if opens_entries(&bytes) => continue 'objects,
                    Some(_) => {}
                }
            }
            self.skip_to(b'\n');
            return Some(broken);
        }
    }
}

/// The keys under which an EventList, CloudWatch, Azure Monitor and Cloud Logging's API list their entries.
fn opens_entries(bytes: &[u8]) -> bool {
    static KEY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""(?:items|events|logEvents|results|records|entries)"\s*:\s*\[$"#).expect("valid")
    });
    KEY.is_match(&bytes[bytes.len().saturating_sub(32)..])
}
