//! This module replaces names with consistent pseudonyms. A survey gathers the words that names are made of, each
//! private word gets a keyed pseudonym, and then it is replaced wherever it stands. Working on words keeps the prefixes
//! and suffixes that tie a pod to its workload.

mod addresses;
mod assign;
mod key;
mod near;
mod survey;
#[cfg(test)]
mod tests;
mod words;

use std::collections::{BTreeMap, BTreeSet};

use compact_str::CompactString;
use foldhash::HashMap;
use ipnet::IpNet;
use serde::{Deserialize, Serialize};

use crate::input::per_thread::PerThread;
use addresses::Addresses;
use key::Key;
pub use survey::Survey;
use words::SHORTEST_AFFIX;

const MOST_REMEMBERED: usize = 14_000;
const MAP_FORMAT: &str = "inquest-pseudonyms";

/// The map file: what undoes the pseudonyms, and gives the same ones again.
#[derive(Clone, Serialize, Deserialize)]
pub struct Map {
    format: String,
    key: String,
    /// Words and phrases, in lower case.
    names: BTreeMap<String, String>,
    /// For looking addresses up. They follow from the key.
    networks: BTreeMap<String, String>,
    /// Networks that hold an address range, and so are moved in one piece.
    ranges: BTreeSet<String>,
}

impl Map {
    pub fn new(key: [u8; 32]) -> Self {
        let (names, networks, ranges) = Default::default();
        Self { format: MAP_FORMAT.into(), key: hex::encode(key), names, networks, ranges }
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        let map: Self = serde_json::from_str(text).map_err(|error| error.to_string())?;
        match map.format == MAP_FORMAT && hex::decode(&map.key).is_ok_and(|key| key.len() == 32) {
            true => Ok(map),
            false => Err("its format or its key is not valid".into()),
        }
    }
}

pub struct Anonymizer {
    map: Map,
    words: HashMap<String, String>,
    /// By their first token, the longest first.
    phrases: HashMap<String, Vec<(String, String)>>,
    addresses: Addresses,
    /// What recent tokens become. Texts differ far more than the words in them.
    recent: PerThread<HashMap<CompactString, Replacement>>,
}

/// What becomes of a token.
struct Replacement {
    /// A phrase that starts with it would be replaced in its stead.
    starts_phrase: bool,
    pseudonym: Option<String>,
}

impl Anonymizer {
    /// Extends the map with what the survey found. Pseudonyms that it already holds stay.
    pub fn new(mut map: Map, survey: &Survey) -> Self {
        let key = Key::new(&map.key);
        assign::extend(&mut map.names, survey, &key);
        map.ranges.extend(survey.ranges.iter().map(IpNet::to_string));
        let (mut words, mut phrases) = (HashMap::default(), HashMap::<_, Vec<_>>::default());
        for (name, pseudonym) in map.names.iter().rev() {
            match words::tokens(name).next().filter(|first| first.text != name) {
                Some(first) => phrases.entry(first.text.into()).or_default().push((name.clone(), pseudonym.clone())),
                None => drop(words.insert(name.clone(), pseudonym.clone())),
            }
        }
        let addresses = Addresses::new(key, map.ranges.iter().filter_map(|range| range.parse().ok()));
        Self { map, words, phrases, addresses, recent: PerThread::default() }
    }

    pub fn text(&self, text: &str) -> String {
        let (text, mut recent) = (self.addresses.replace(text), self.recent.own());
        let (mut replaced, mut copied) = (String::with_capacity(text.len()), 0);
        for token in words::tokens(&text) {
            if token.start < copied {
                continue;
            }
            if recent.len() == MOST_REMEMBERED {
                recent.clear();
            }
            let replacement = recent.entry(token.text.into()).or_insert_with(|| self.replacement(token.text));
            let phrase = replacement.starts_phrase.then(|| self.phrase(token.text, &text[token.start..])).flatten();
            let (len, pseudonym) = match (&phrase, &replacement.pseudonym) {
                (Some((len, pseudonym)), _) => (*len, pseudonym),
                (None, Some(pseudonym)) => (token.text.len(), pseudonym),
                (None, None) => continue,
            };
            if pseudonym != token.text && !words::is_in_known_phrase(token, &text) {
                replaced.extend([&text[copied..token.start], pseudonym]);
                copied = token.start + len;
            }
        }
        replaced + &text[copied..]
    }

    /// The name of a field, which changes only if it is one private word.
    pub fn field(&self, name: &str) -> String {
        self.words.get(name).map_or(name, String::as_str).into()
    }

    /// How many words, and how many networks, have a pseudonym.
    pub fn counts(&self) -> (usize, usize) {
        (self.map.names.len(), self.addresses.networks().len())
    }

    /// The map, with the networks that were replaced so far.
    pub fn map(&self) -> Map {
        let mut map = self.map.clone();
        map.networks.extend(self.addresses.networks());
        map
    }

    fn replacement(&self, token: &str) -> Replacement {
        let lower = token.to_lowercase();
        let parts = || words::camel_parts(token).map(|part| self.word(part).unwrap_or(part.into())).collect();
        let whole = self.words.get(&lower).map(|pseudonym| words::cased_like(token, pseudonym));
        let pseudonym = whole.or_else(|| words::is_private(&lower).then(parts));
        Replacement { starts_phrase: self.phrases.contains_key(&lower), pseudonym }
    }

    /// The length and the pseudonym of the phrase that `rest` starts with. `token` is the first of `rest`.
    fn phrase(&self, token: &str, rest: &str) -> Option<(usize, String)> {
        self.phrases.get(&token.to_lowercase())?.iter().find_map(|(phrase, pseudonym)| {
            let (head, tail) = rest.split_at_checked(phrase.len())?;
            let goes_on = tail.starts_with(|next| head.ends_with(|last| words::is_same_class(last, next)));
            (head.to_lowercase() == *phrase && !goes_on).then(|| (head.len(), words::cased_like(head, pseudonym)))
        })
    }

    /// A private word, or an unknown one that starts or ends with one: `checkoutd`, or `\ncheckout` in a log.
    fn word(&self, word: &str) -> Option<String> {
        let lower = word.to_lowercase();
        if !words::is_private(&lower) {
            return None;
        }
        let known = |part: &str| self.words.get(part).filter(|_| part.len() >= SHORTEST_AFFIX || part == lower);
        let cuts = || lower.char_indices().map(|(at, _)| lower.split_at(at));
        let by_end = cuts().find_map(|(head, tail)| Some([head, known(tail)?].concat()));
        let by_start = || cuts().rev().find_map(|(head, tail)| Some([known(head)?.as_str(), tail].concat()));
        by_end.or_else(by_start).map(|pseudonym| words::cased_like(word, &pseudonym))
    }
}
