//! A log's digest holds each kind of record once, with how often and where it stood. So a long log costs little more
//! memory than a short one.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::record::{Joined, LONGEST_LINE, LogRecord, OpenRecord, sounds_bad, stamp_length};
use super::shape::{Shape, mix};
use crate::model::Text;

/// With twice as many patterns as this, those that tell of failure and the latest stay.
const MOST_PATTERNS: usize = 500;

/// All the records of one shape.
#[derive(Debug, Clone)]
pub struct LogPattern {
    /// The same in any log.
    pub key: u64,
    pub count: u64,
    /// The HTTP status, if its records tell of requests.
    pub status: Option<u16>,
    pub first: LogRecord,
    pub last: LogRecord,
    /// Worked out when the digest is first too large.
    is_bad: Option<bool>,
}

#[derive(Debug, Clone, Default)]
pub struct Digest {
    /// In the order of their last records.
    pub patterns: Vec<LogPattern>,
    pub records: u64,
    /// Whether patterns were dropped, so that a first record may not be the first of its kind.
    pub is_pruned: bool,
}

impl Digest {
    pub fn of(text: &Text) -> Self {
        let mut digester = Digester::new(text.first_line);
        digester.feed(text.body.as_bytes());
        digester.finish()
    }

    pub(super) fn followed_by(self, next: Self) -> Self {
        let mut joined = Digester { digest: self, ..Digester::new(0) };
        joined.index_patterns();
        for mut pattern in next.patterns {
            pattern.first.index += joined.digest.records;
            pattern.last.index += joined.digest.records;
            match joined.index.get(&pattern.key).map(|&known| &mut joined.digest.patterns[known]) {
                Some(known) => (known.count, known.last) = (known.count + pattern.count, pattern.last),
                None => joined.add(pattern),
            }
        }
        joined.digest.records += next.records;
        joined.digest.is_pruned |= next.is_pruned;
        joined.finish()
    }

    pub(super) fn size(&self) -> usize {
        self.patterns.iter().map(|pattern| pattern.first.text().len() + pattern.last.text().len()).sum()
    }
}

/// Makes a digest of a log that comes in pieces.
pub struct Digester {
    digest: Digest,
    index: HashMap<u64, usize>,
    open: OpenRecord,
    /// That of the open record's first line.
    shape: Shape,
    /// The key of its deepest cause, since one first line can lead to several.
    cause: u64,
    next_line: u32,
    /// Whether the last bytes that it was fed ended inside a line.
    is_inside_line: bool,
}

impl Digester {
    pub fn new(first_line: u32) -> Self {
        let (digest, index, open, shape) = Default::default();
        Self { digest, index, open, shape, cause: 0, next_line: first_line, is_inside_line: false }
    }

    pub fn next_line(&self) -> u32 {
        self.next_line
    }

    /// Of a line that is fed in pieces, only the first is read.
    pub fn feed(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let end = memchr::memchr(b'\n', bytes);
            if !self.is_inside_line {
                self.line(bytes[..end.unwrap_or(bytes.len()).min(LONGEST_LINE)].trim_ascii_end());
            }
            self.is_inside_line = end.is_none();
            self.next_line = self.next_line.saturating_add(end.is_some().into());
            bytes = end.map_or(&[], |end| &bytes[end + 1..]);
        }
    }

    pub fn finish(mut self) -> Digest {
        self.close_record();
        self.digest.patterns.sort_by_key(|pattern| pattern.last.index);
        self.digest
    }

    fn line(&mut self, raw: &[u8]) {
        let text = &raw[stamp_length(raw)..];
        match self.open.join(self.next_line, raw, text) {
            Joined::AsFrame => {}
            Joined::AsCause => self.cause = Shape::of(text).key,
            Joined::No => {
                self.close_record();
                self.open.start(self.next_line, raw, text);
                (self.shape, self.cause) = (Shape::of(text), 0);
            }
        }
    }

    fn close_record(&mut self) {
        if self.open.is_empty() {
            return;
        }
        let (key, number) = (mix(self.shape.key, self.cause), self.digest.records);
        self.digest.records += 1;
        if let Some(known) = self.index.get(&key).map(|&known| &mut self.digest.patterns[known]) {
            known.count += 1;
            return self.open.copy_to(&mut known.last, number);
        }
        let mut first = LogRecord::default();
        self.open.copy_to(&mut first, number);
        self.add(LogPattern { key, count: 1, status: self.shape.status, last: first.clone(), first, is_bad: None });
    }

    fn add(&mut self, pattern: LogPattern) {
        if self.digest.patterns.len() >= 2 * MOST_PATTERNS {
            self.prune();
        }
        self.index.insert(pattern.key, self.digest.patterns.len());
        self.digest.patterns.push(pattern);
    }

    fn prune(&mut self) {
        let patterns = &mut self.digest.patterns;
        for pattern in patterns.iter_mut().filter(|pattern| pattern.is_bad.is_none()) {
            pattern.is_bad = Some(pattern.status >= Some(500) || sounds_bad(pattern.last.text().as_bytes()));
        }
        patterns.select_nth_unstable_by_key(MOST_PATTERNS, |it| Reverse((it.is_bad, it.count > 1, it.last.index)));
        patterns.truncate(MOST_PATTERNS);
        self.digest.is_pruned = true;
        self.index_patterns();
    }

    fn index_patterns(&mut self) {
        self.index.clear();
        self.index.extend(self.digest.patterns.iter().enumerate().map(|(index, pattern)| (pattern.key, index)));
    }
}
