//! To scrub is to take three steps, in this order: mask the credentials, hide what the user's patterns match, and put
//! in pseudonyms. Everything in a bundle goes through this module.

use std::borrow::Cow;

use itertools::Itertools;
use regex::{Captures, Regex};
use serde_json::Value;

use super::{Anonymizer, fields};
use crate::mask::{self, MARK, Tally};

#[derive(Clone, Copy)]
pub struct Scrubber<'a> {
    pub patterns: &'a [Regex],
    pub anonymizer: Option<&'a Anonymizer>,
}

impl Scrubber<'_> {
    pub fn document(&self, value: &mut Value, tally: &mut Tally) {
        mask::counted_value(value, tally);
        self.masked_value(value, "", tally);
    }

    /// Whether it does more than mask, and so may change a key.
    pub fn renames(&self) -> bool {
        !self.patterns.is_empty() || self.anonymizer.is_some()
    }

    /// A value that stands under `key`, in which credentials are already masked.
    pub fn masked_value(&self, value: &mut Value, key: &str, tally: &mut Tally) {
        if self.renames() {
            self.value(value, key, tally);
        }
    }

    /// A sentence of the manifest.
    pub fn prose(&self, text: &str) -> String {
        self.name(&mask::text(text))
    }

    /// A name or a path, which holds no credential.
    pub fn name(&self, text: &str) -> String {
        self.masked_text(text, &mut Tally::default()).into()
    }

    /// Text in which credentials are already masked.
    pub fn masked_text<'t>(&self, text: &'t str, tally: &mut Tally) -> Cow<'t, str> {
        let text = self.without_patterns(text, tally);
        self.anonymizer.map(|anonymizer| anonymizer.text(&text).into()).unwrap_or(text)
    }

    fn without_patterns<'t>(&self, text: &'t str, tally: &mut Tally) -> Cow<'t, str> {
        self.patterns.iter().fold(text.into(), |text, pattern| {
            let mut hide = |found: &Captures| {
                found.get(0).filter(|found| !found.is_empty()).map_or("", |_| {
                    tally.count("pattern");
                    MARK
                })
            };
            if !text.split(MARK).any(|part| pattern.is_match(part)) {
                return text;
            }
            text.split(MARK).map(|part| pattern.replace_all(part, &mut hide)).join(MARK).into()
        })
    }

    fn value(&self, value: &mut Value, key: &str, tally: &mut Tally) {
        match value {
            _ if mask::holds_samples(key, value) => {}
            Value::Object(map) => {
                for (field, mut value) in std::mem::take(map) {
                    self.value(&mut value, &field, tally);
                    let mut field = self.key(&field, key, tally).into_owned();
                    // A pattern can make two keys equal.
                    if map.contains_key(&field) {
                        field = format!("{field}-{}", map.len());
                    }
                    map.insert(field, value);
                }
            }
            Value::Array(elements) => elements.iter_mut().for_each(|element| self.value(element, key, tally)),
            Value::String(text) => *text = self.string(text, key, tally),
            Value::Number(number) if self.patterns.iter().any(|pattern| pattern.is_match(&number.to_string())) => {
                *value = self.without_patterns(&number.to_string(), tally).into();
            }
            _ => {}
        }
    }

    pub fn key<'k>(&self, key: &'k str, parent: &str, tally: &mut Tally) -> Cow<'k, str> {
        let kept = self.without_patterns(key, tally);
        match self.anonymizer {
            Some(anonymizer) if fields::is_chosen_key(key, parent) => anonymizer.text(&kept).into(),
            Some(anonymizer) => anonymizer.field(&kept).into(),
            None => kept,
        }
    }

    fn string(&self, text: &str, key: &str, tally: &mut Tally) -> String {
        let text = self.without_patterns(text, tally);
        let Some(anonymizer) = self.anonymizer.filter(|_| !fields::is_constant(key, &text)) else { return text.into() };
        let Some(mut document) = fields::embedded(&text) else { return anonymizer.text(&text) };
        Scrubber { patterns: &[], ..*self }.value(&mut document, "", tally);
        format!("{document}{}", &text[text.trim_end().len()..])
    }
}
