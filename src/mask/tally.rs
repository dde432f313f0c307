//! Every rule hides a value through a tally. It counts the values for the bundle's manifest, and learns those that have
//! to be masked wherever else they stand.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde_json::Value;

use super::secrets::Secrets;
use super::table::named;
use super::{MARK, Tagger, untagged};

/// How many values were masked, by the categories of a bundle's manifest, and what has to be remembered of them.
#[derive(Debug, Default)]
pub struct Tally {
    pub counts: BTreeMap<&'static str, u64>,
    tagger: Option<Tagger>,
    pub(super) learned: Secrets,
    /// The name of the run, and the number of each opaque token by its hash.
    numbers: Option<(String, HashMap<u128, usize>)>,
}

/// A log can name a new session's token on every line.
const MOST_LEARNED: usize = 10_000;

impl Tally {
    /// With a tagger, masked variables and data get tags that tell them apart.
    pub fn tagging(tagger: Option<Tagger>) -> Self {
        Self { tagger, ..Self::default() }
    }

    /// From now on, equal opaque tokens in text get equal tags. They are numbered as they come, which tells nothing.
    pub fn number_tokens(&mut self, run: &str) {
        self.numbers = Some((run.into(), HashMap::default()));
    }

    /// The masked values that should be masked wherever else they stand.
    pub fn learned(&self) -> impl Iterator<Item = &str> {
        self.learned.iter()
    }

    pub(super) fn learn(&mut self, secret: &str) {
        let says_enough = (6..=200).contains(&secret.len())
            && !secret.contains(MARK)
            && !named!("never-known").is_match(&secret.to_ascii_lowercase());
        if says_enough && self.learned.len() < MOST_LEARNED {
            self.learned.insert(secret);
        }
    }

    pub(super) fn token_tag(&mut self, token: &str) -> String {
        let Some((run, numbers)) = &mut self.numbers else { return self.tag("", token) };
        let next = numbers.len() + 1;
        format!("#{run}-{}", numbers.entry(twox_hash::XxHash3_128::oneshot(token.as_bytes())).or_insert(next))
    }

    pub fn count(&mut self, category: &'static str) {
        self.add(category, 1);
    }

    pub fn add(&mut self, category: &'static str, count: u64) {
        *self.counts.entry(category).or_default() += count;
    }

    pub fn absorb(&mut self, other: Tally) {
        self.learned.extend(other.learned());
        other.counts.into_iter().for_each(|(category, count)| self.add(category, count));
    }

    /// What takes a secret's place.
    pub(super) fn hide<'a>(&mut self, secret: &'a str, category: &'static str) -> &'a str {
        if secret.is_empty() || untagged(secret) == MARK {
            return secret;
        }
        self.count(category);
        if category == "credential" && named!("password-like").is_match(secret) {
            self.learn(secret);
        }
        MARK
    }

    /// Hides every string and number. Switches and nulls stay.
    pub(super) fn hide_all(&mut self, value: &mut Value, category: &'static str) {
        match value {
            Value::String(text) => *text = self.hide(text, category).into(),
            Value::Number(number) => *value = self.hide(&number.to_string(), category).into(),
            Value::Array(elements) => elements.iter_mut().for_each(|element| self.hide_all(element, category)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.hide_all(field, category)),
            Value::Null | Value::Bool(_) => {}
        }
    }

    pub(super) fn tag(&self, name: &str, value: &str) -> String {
        self.tagger.as_ref().map(|tagger| tagger.tag(name, value)).unwrap_or_default()
    }
}
