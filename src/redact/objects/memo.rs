//! This module remembers what recent fields became, by a hash of their text and their place.
//!
//! The output of recent objects is kept in one buffer, so a result is remembered as a range of it, and replayed by
//! copying that range to the end. The memo starts afresh when it is full. That bounds its memory, and what all objects
//! share is learned again from the next one.

use foldhash::HashMap;

const MOST_TEXT: usize = 2 << 20;
const MOST_ENTRIES: usize = 12_000;

/// How many values of a category were masked.
pub type Count = (&'static str, u64);

/// The lengths of the memo's text and counts at some moment.
#[derive(Clone, Copy)]
pub struct Position {
    text: usize,
    counts: usize,
}

struct Entry {
    start: Position,
    end: Position,
    /// The hash of the key that it was written with.
    key: u64,
}

#[derive(Default)]
pub struct Memo {
    /// Only ever append to it.
    pub text: String,
    pub counts: Vec<Count>,
    entries: HashMap<u128, Entry>,
}

impl Memo {
    pub fn start_object(&mut self) -> Position {
        if self.entries.len() >= MOST_ENTRIES || self.text.len() >= MOST_TEXT {
            self.entries.clear();
            self.text.clear();
            self.counts.clear();
        }
        self.end()
    }

    pub fn end(&self) -> Position {
        Position { text: self.text.len(), counts: self.counts.len() }
    }

    pub fn since(&self, start: Position) -> (&str, &[Count]) {
        (&self.text[start.text..], &self.counts[start.counts..])
    }

    /// Appends a remembered result, and gives the hash of its key.
    pub fn replay(&mut self, id: u128) -> Option<u64> {
        let Entry { start, end, key } = self.entries.get(&id)?;
        self.text.extend_from_within(start.text..end.text);
        self.counts.extend_from_within(start.counts..end.counts);
        Some(*key)
    }

    /// Remembers all that was appended from `start` on.
    pub fn keep(&mut self, id: u128, start: Position, key: u64) {
        self.entries.insert(id, Entry { start, end: self.end(), key });
    }
}
