//! Compiles the regular expressions of entries. Their classes know only ASCII, which keeps them small and fast on any
//! text.

use std::collections::BTreeMap;
use std::ops::Range;

use regex::bytes::{Regex, RegexBuilder};

#[derive(Clone)]
pub struct EntryPattern(Regex);

impl EntryPattern {
    /// `^` and `$` match at each line of a message.
    pub fn new(source: &str) -> Result<Self, String> {
        RegexBuilder::new(source).unicode(false).multi_line(true).build().map(Self).map_err(|error| error.to_string())
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.0.is_match(text.as_bytes())
    }

    /// The first match, widened to whole characters.
    pub fn find(&self, text: &str) -> Option<Range<usize>> {
        let found = self.0.find(text.as_bytes())?;
        Some(text.floor_char_boundary(found.start())..text.ceil_char_boundary(found.end()))
    }

    pub fn has_group(&self, name: &str) -> bool {
        self.0.capture_names().any(|own| own == Some(name))
    }

    /// The named groups that took part in the first match.
    pub fn captures(&self, text: &str) -> BTreeMap<String, String> {
        let Some(found) = self.0.captures(text.as_bytes()) else { return BTreeMap::new() };
        let named = |name: &str| Some((name.into(), String::from_utf8_lossy(found.name(name)?.as_bytes()).into()));
        self.0.capture_names().flatten().filter_map(named).collect()
    }
}
