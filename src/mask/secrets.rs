//! This module holds a set of secrets that a line can be searched for. The set grows while a log is read, which rules
//! out an automaton that is built once.

use foldhash::HashMap;

/// Secrets, by their first two bytes and the longest first, so that a line is searched in one pass.
#[derive(Debug, Default)]
pub struct Secrets {
    by_start: HashMap<[u8; 2], Vec<String>>,
    len: usize,
}

impl Secrets {
    /// Tells whether it is new.
    pub fn insert(&mut self, value: &str) -> bool {
        let Some(start) = value.as_bytes().first_chunk() else { return false };
        let alike = self.by_start.entry(*start).or_default();
        let Err(at) = alike.binary_search_by(|other| (value.len(), value).cmp(&(other.len(), other))) else {
            return false;
        };
        alike.insert(at, value.into());
        self.len += 1;
        true
    }

    pub fn extend<'a>(&mut self, values: impl Iterator<Item = &'a str>) {
        for value in values {
            self.insert(value);
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.by_start.values().flatten().map(String::as_str)
    }

    /// The length of the value that starts at `at`. A mere word is not one where it is part of a longer name.
    pub fn length_at(&self, line: &[u8], at: usize) -> Option<usize> {
        let is_whole = |value: &&String| {
            let Some(after) = line[at..].strip_prefix(value.as_bytes()) else { return false };
            let is_in_name = matches!(after, [b'-' | b'.' | b'_', next, ..] if next.is_ascii_alphanumeric())
                || matches!(line[..at], [.., b'-' | b'.' | b'_' | b'<']);
            let is_part = after.first().is_some_and(u8::is_ascii_alphanumeric)
                || is_in_name && value.bytes().all(|byte| byte.is_ascii_lowercase());
            !is_part
        };
        self.by_start.get(line[at..].first_chunk::<2>()?)?.iter().find(is_whole).map(String::len)
    }
}
