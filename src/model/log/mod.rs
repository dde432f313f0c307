//! A container's log is held in a size that does not grow with it: its last lines, and a digest of all of it.

mod digest;
mod record;
mod scan;
mod shape;
#[cfg(test)]
mod tests;

use std::sync::{Arc, OnceLock};

pub use digest::{Digest, Digester, LogPattern};
pub use record::{LogRecord, is_frame, unstamped, without_kubelet_time};
pub use scan::Scan;

use super::{Origin, Str, Text};

/// The key of the pattern of a line that stands alone, as one of an access log does.
pub fn key_of(line: &str) -> u64 {
    shape::mix(shape::Shape::of(unstamped(line).1.trim_end().as_bytes()).key, 0)
}

#[derive(Debug, Clone)]
pub struct Log {
    pub source: LogSource,
    /// The last 64 KiB, for what depends on the order of lines.
    pub tail: Text,
    /// The whole log, for reading it again.
    pub origin: Origin,
    /// That of a log which fits in its tail is made on first use.
    digest: Arc<OnceLock<Digest>>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct LogSource {
    pub namespace: Str,
    pub pod: Str,
    pub container: Str,
    /// From the container's run before its last restart.
    pub previous: bool,
}

impl Log {
    /// `text` is the whole log.
    pub fn new(source: LogSource, text: Text, origin: Origin) -> Self {
        let Scan { first_line, tail, digest } = Scan::of(text.body.as_bytes(), text.first_line);
        Self::with_digest(source, Text { first_line, body: tail, ..text }, origin, digest)
    }

    pub fn with_digest(source: LogSource, tail: Text, origin: Origin, digest: Option<Digest>) -> Self {
        Self { source, tail, origin, digest: Arc::new(digest.map_or_else(OnceLock::new, OnceLock::from)) }
    }

    /// Every kind of line in the whole log.
    pub fn digest(&self) -> &Digest {
        self.digest.get_or_init(|| Digest::of(&self.tail))
    }

    /// The patterns that the tail no longer shows.
    pub fn earlier(&self) -> impl Iterator<Item = &LogPattern> {
        let patterns = self.digest.get().into_iter().flat_map(|digest| &digest.patterns);
        patterns.filter(|pattern| pattern.last.line() < self.tail.first_line)
    }

    /// The last record of each earlier pattern, and then the tail. Each line comes with its number.
    pub fn lines(&self) -> impl Iterator<Item = (u32, &str)> {
        self.earlier().flat_map(|pattern| pattern.last.lines()).chain(self.tail.lines())
    }

    /// Joins two parts of one log.
    pub fn followed_by(self, next: Self) -> Self {
        // The largest length stands for a whole file.
        let origin = Origin { len: self.origin.len.saturating_add(next.origin.len).min(u32::MAX - 1), ..self.origin };
        let digest = self.digest().clone().followed_by(next.digest().clone());
        let tail = if next.tail.body.is_empty() { self.tail } else { next.tail };
        Self::with_digest(next.source, tail, origin, Some(digest))
    }
}
