//! This module gathers what an input says about its own strings: which are secrets, and which are the cluster's names.
//!
//! A password that is a word is masked where its name stands beside it, and has to go wherever else it turns up.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::arguments::Arguments;
use super::remembered::{self, hashed};
use super::table::named;
use super::words::{self, Verdict};
use super::{Lines, MARK, Tally, env, pattern};

/// What has been gathered from an input, to be remembered.
#[derive(Default)]
pub struct Known {
    secrets: Tally,
    names: Vec<u64>,
}

impl Known {
    /// What a masker has learned.
    pub fn of(tally: &Tally) -> Self {
        let mut known = Self::default();
        known.secrets.learned.extend(tally.learned());
        known
    }

    /// The name of an object, a container or a variable, a label's value, or an image.
    pub fn name(&mut self, name: &str) {
        let mut start = 0;
        for end in memchr::memchr3_iter(b'/', b':', b'@', name.as_bytes()).chain([name.len()]) {
            self.names.push(hashed(&name[start..end]));
            start = end + 1;
        }
    }

    pub fn variable(&mut self, name: &str, value: &str) {
        if value.len() >= 6 && !value.contains(MARK) {
            env::mask(name, value, &mut self.secrets);
        }
    }

    pub fn command<'a>(&mut self, words: impl Iterator<Item = &'a str>) {
        let mut arguments = Arguments::default();
        for word in words {
            if arguments.mask(word, "args", &mut self.secrets).is_none() {
                self.text(word);
            }
        }
    }

    /// Reads only the lines that give a value for a password, since a log may be large.
    pub fn text(&mut self, text: &str) {
        let announced =
            pattern!(r#"(?i-u)(?:pass(?:word|wd|phrase)?|secret|token)[\\"']*(?: ?[=:]| is )|://[a-z0-9_]*:[a-z0-9]"#);
        let mut at = 0;
        while let Some(found) = announced.find_at(text, at) {
            let start = text[..found.start()].rfind('\n').map_or(0, |end| end + 1);
            at = text[found.end()..].find('\n').map_or(text.len(), |end| found.end() + end);
            Lines::default().mask(&text[start..at], &mut self.secrets);
        }
    }

    /// A whole Secret.
    pub fn secret(&mut self, secret: &Value) {
        let values = |field: &'static str| {
            let data = secret[field].as_object().into_iter().flatten();
            data.filter_map(|(key, value)| Some((key, value.as_str()?)))
        };
        for (key, encoded) in values("data") {
            self.secrets.learn(encoded);
            let decoded = BASE64_STANDARD.decode(encoded).ok().and_then(|bytes| String::from_utf8(bytes).ok());
            self.secret_value(key, &decoded.unwrap_or_default());
        }
        values("stringData").for_each(|(key, value)| self.secret_value(key, value));
    }

    fn secret_value(&mut self, key: &str, value: &str) {
        if !named!("(?i-u){setting-key}").is_match(key) || named!("password-like").is_match(value) {
            self.secrets.learn(value.trim());
        }
        self.text(value);
    }

    /// From now on, these secrets are masked in all text, and these names are not.
    /// Tells whether any secret is new, and would not have gone by its look alone.
    pub fn remember(self) -> bool {
        let is_opaque = |secret: &str| {
            secret.bytes().all(|byte| byte.is_ascii_alphanumeric()) && words::judge(secret) == Verdict::Opaque
        };
        !remembered::add(&self.names, self.secrets.learned()).into_iter().all(is_opaque)
    }
}
