//! Matches a message against all entries. A single pass over the message finds the entries whose words it contains,
//! and only their patterns are compiled. An entry is parsed once its pattern has matched.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use itertools::Itertools;
use rayon::prelude::*;

use super::fields::Fields;
use super::{Entry, EntryPattern, literals};
use crate::input::{Limits, yaml};

/// For more words than this, a DFA takes too long to build.
const MOST_WORDS_IN_DFA: usize = 400;
/// The small catalogues are built on first use, inside other tasks. A thread that waited there for a task of its own
/// could take up one that needs the same catalogue, and would then wait for itself.
const FEWEST_IN_A_TASK: usize = 100;

pub struct Catalogue {
    slots: Vec<LazyEntry>,
    words: AhoCorasick,
    /// For each of the words, the slot that needs it.
    owners: Vec<usize>,
    /// The slots whose patterns have no words, and are tried on every message.
    wordless: Vec<usize>,
}

/// An entry that may not have been read yet. The tests prove that each built-in one can be.
pub(super) struct LazyEntry {
    pub code: &'static str,
    pub source: String,
    /// `explain` can show it, but only one rule's own table tries it on messages.
    is_only_listed: bool,
    yaml: &'static str,
    pattern: OnceLock<Option<EntryPattern>>,
    entry: OnceLock<Option<Entry>>,
}

/// An entry that matches a message.
#[derive(Clone)]
pub struct EntryMatch<'c> {
    pub entry: &'c Entry,
    /// The matched text.
    pub span: Range<usize>,
}

impl LazyEntry {
    pub fn unread(code: &'static str, source: String, yaml: &'static str) -> Self {
        Self { code, source, is_only_listed: false, yaml, pattern: OnceLock::new(), entry: OnceLock::new() }
    }

    pub fn read(entry: Entry) -> Self {
        let unread = Self::unread(entry.code.id, entry.pattern.as_str().into(), "");
        Self { pattern: Some(entry.pattern.clone()).into(), entry: Some(entry).into(), ..unread }
    }

    pub fn only_listed(self, is_only_listed: bool) -> Self {
        Self { is_only_listed, ..self }
    }

    fn entry(&self) -> Option<&Entry> {
        let parse = || {
            let list = yaml::general::parse(self.yaml, &Limits::default()).ok()?;
            Entry::read(Fields(list[0].as_object()?)).ok()
        };
        self.entry.get_or_init(parse).as_ref()
    }

    fn hit(&self, message: &str) -> Option<EntryMatch<'_>> {
        let span = self.pattern.get_or_init(|| EntryPattern::new(&self.source).ok()).as_ref()?.find(message)?;
        let entry = self.entry().filter(|entry| !entry.is_excepted(message))?;
        Some(EntryMatch { entry, span })
    }
}

impl Catalogue {
    pub(super) fn new(slots: Vec<LazyEntry>) -> Self {
        let words_of = |slot: &LazyEntry| match slot.is_only_listed {
            true => Some(Vec::new()),
            false => literals::required(&slot.source),
        };
        let required: Vec<_> = slots.par_iter().with_min_len(FEWEST_IN_A_TASK).map(words_of).collect();
        let wordless = required.iter().positions(Option::is_none).collect();
        let owned =
            required.iter().enumerate().flat_map(|(slot, words)| words.iter().flatten().map(move |it| (slot, it)));
        let (owners, words): (Vec<_>, Vec<_>) = owned.unzip();
        let kind = if words.len() > MOST_WORDS_IN_DFA { AhoCorasickKind::ContiguousNFA } else { AhoCorasickKind::DFA };
        let words = AhoCorasick::builder().ascii_case_insensitive(true).kind(Some(kind)).build(words);
        let words = words.expect("the words are short");
        Self { slots, words, owners, wordless }
    }

    /// The entries that match a message, the best first. The caller checks `needs`, which is about the whole input.
    pub fn matches(&self, message: &str) -> Vec<EntryMatch<'_>> {
        let found = self.words.find_overlapping_iter(message).map(|word| self.owners[word.pattern()]);
        let candidates = found.chain(self.wordless.iter().copied()).sorted_unstable().dedup();
        let mut hits = candidates.filter_map(|slot| self.slots[slot].hit(message)).collect_vec();
        // The general entries, which have a sign, come last and keep the order of their file.
        hits.sort_by_key(|hit| Reverse(hit.entry.sign.is_none().then(|| (hit.span.len(), hit.entry.needs.is_some()))));
        hits
    }

    pub fn codes(&self) -> impl Iterator<Item = &'static str> {
        self.slots.iter().map(|slot| slot.code)
    }

    /// How many entries each component has.
    pub fn components(&self) -> BTreeMap<&'static str, usize> {
        self.codes().filter_map(|code| code.split('.').next()).counts().into_iter().collect()
    }

    /// The built-in entries that have all of these words anywhere in them.
    pub fn mentioning(&self, words: &str) -> impl Iterator<Item = &Entry> {
        let words = words.to_lowercase();
        let has_all = move |slot: &&LazyEntry| {
            let text = slot.yaml.to_lowercase();
            words.split_whitespace().all(|word| text.contains(word))
        };
        self.slots.iter().filter(has_all).filter_map(LazyEntry::entry)
    }

    /// Reads the entries with the wanted codes.
    pub fn entries(&self, is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = &Entry> {
        self.slots.iter().filter(move |slot| is_wanted(slot.code)).filter_map(LazyEntry::entry)
    }
}
