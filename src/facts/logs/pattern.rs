//! Compiles the regular expressions that the code runs over logs. They know only ASCII, which keeps them fast on any
//! text.

use std::sync::OnceLock;

use regex::bytes::{Captures, Regex, RegexBuilder};

/// Compiled on first use. `HOST` stands for a name or an IP address, and `PORT` for a number; both are captured.
pub struct Pattern(&'static str, OnceLock<Regex>);

pub struct Groups<'t>(&'t str, Captures<'t>);

impl Pattern {
    pub const fn new(source: &'static str) -> Self {
        Self(source, OnceLock::new())
    }

    fn regex(&self) -> &Regex {
        self.1.get_or_init(|| {
            let host = r"(?P<host>\[[0-9a-fA-F:.]+\]|::1|\w(?:[\w.-]*\w)?)\.?";
            let source = self.0.replace("HOST", host).replace("PORT", r"(?P<port>\d{1,5})\b");
            RegexBuilder::new(&source).unicode(false).build().expect("a valid pattern")
        })
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.regex().is_match(text.as_bytes())
    }

    /// The text with a space in place of each match.
    pub fn without(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.regex().replace_all(text.as_bytes(), b" ")).into()
    }

    pub fn find<'t>(&self, text: &'t str) -> Option<Groups<'t>> {
        Some(Groups(text, self.regex().captures(text.as_bytes())?))
    }

    pub fn all<'t>(&self, text: &'t str) -> impl Iterator<Item = Groups<'t>> {
        self.regex().captures_iter(text.as_bytes()).map(move |captures| Groups(text, captures))
    }
}

impl<'t> Groups<'t> {
    pub fn get(&self, name: &str) -> Option<&'t str> {
        self.0.get(self.1.name(name)?.range())
    }

    pub fn port(&self) -> Option<u32> {
        self.get("port")?.parse().ok().filter(|port| (1..=65_535).contains(port))
    }
}
