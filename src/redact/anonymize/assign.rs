//! This module chooses the pseudonyms. Each has its word's length and nothing else of it: no letter stands for another,
//! so counting letters tells nothing.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use foldhash::HashSet;
use itertools::Itertools;

use super::key::Key;
use super::words::{self, SHORTEST_AFFIX};
use super::{Survey, near};
use crate::model::similar;

const CONSONANTS: &[u8] = b"bdfghjklmnprstvz";
const VOWELS: &[u8] = b"aeiou";
const LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyz";
/// Tries for each standard. A pseudonym is first easy to say, then any letters, then may be close to another, then longer.
const TRIES: u32 = 24;

struct Assigner<'a> {
    names: &'a mut BTreeMap<String, String>,
    survey: &'a Survey,
    key: &'a Key,
    taken: HashSet<String>,
    /// Each pseudonym, and it with any one letter gone, so that no near miss comes about by chance.
    near_forms: HashSet<String>,
}

pub fn extend(names: &mut BTreeMap<String, String>, survey: &Survey, key: &Key) {
    let taken: HashSet<String> = names.values().cloned().collect();
    let near_forms = taken.iter().flat_map(|pseudonym| near_forms(pseudonym)).collect();
    let mut assigner = Assigner { names, survey, key, taken, near_forms };
    assigner.near_misses(&near::links(survey));
    for word in survey.words.iter().sorted_by_key(|word| word.len()) {
        assigner.word(word);
    }
    survey.accounts.iter().for_each(|account| assigner.account(account));
}

fn near_forms(word: &str) -> impl Iterator<Item = String> {
    let shorter = word.char_indices().map(|(at, letter)| [&word[..at], &word[at + letter.len_utf8()..]].concat());
    shorter.filter(|rest| rest.len() >= 3).chain([word.into()])
}

/// Whether a word or phrase has to stay as it is.
fn is_well_known(phrase: &str) -> bool {
    let parts = words::tokens(phrase).map(|token| token.text).collect_vec();
    !parts.iter().any(|part| words::is_private(part))
        && (parts.len() == 1
            || parts.iter().any(|part| words::is_product(part))
            || !parts.iter().any(|part| part.len() > 2))
}

impl Assigner<'_> {
    /// Keeps typos: where one name is a typo of another, its pseudonym becomes a typo of the other's pseudonym.
    fn near_misses(&mut self, links: &BTreeMap<&str, BTreeSet<&str>>) {
        let is_generic = |name: &str| !words::tokens(name).any(|token| words::is_private(token.text));
        let order = |name: &&str| (!self.is_settled(name), is_generic(name), words::tokens(name).count());
        let mut seen = HashSet::default();
        for start in links.keys().copied().sorted_by_key(order) {
            let mut queue = VecDeque::from_iter(seen.insert(start).then_some(start));
            while let Some(name) = queue.pop_front() {
                let pseudonym = self.phrase(name);
                for &neighbour in links[name].iter().filter(|neighbour| seen.insert(**neighbour)) {
                    if !(self.is_settled(neighbour) || is_generic(neighbour) && pseudonym == name) {
                        self.typo(name, &pseudonym, neighbour);
                    }
                    queue.push_back(neighbour);
                }
            }
        }
    }

    fn is_settled(&self, name: &str) -> bool {
        self.names.contains_key(name) || is_well_known(name)
    }

    /// Gives `typo` a pseudonym as far from `pseudonym` as it is from `name`, by edits that the key chooses.
    fn typo(&mut self, name: &str, pseudonym: &str, typo: &str) {
        let (from, to) = (similar::folded(name), similar::folded(typo));
        let (distance, length) = (strsim::osa_distance(&from, &to), to.chars().count());
        let candidate = |round| {
            let mut random = self.random(typo, round).map(usize::from);
            let mut pick = |choices: usize| random.next().unwrap_or(0) % choices.max(1);
            let mut letters = similar::folded(pseudonym).chars().collect_vec();
            for _ in 0..distance {
                // Two edits count as a typo only while the first letter stays.
                let first = usize::from(distance > 1).min(letters.len().saturating_sub(1));
                let (at, letter) = (first + pick(letters.len() - first), char::from(LETTERS[pick(LETTERS.len())]));
                match letters.len().cmp(&length) {
                    std::cmp::Ordering::Less => letters.insert(at, letter),
                    std::cmp::Ordering::Greater => drop(letters.remove(at)),
                    // Among three letters only a swap counts as a typo.
                    _ if length == 3 && from.chars().sorted().eq(to.chars().sorted()) => {
                        letters.swap(at % 2, at % 2 + 1)
                    }
                    _ => *letters.get_mut(at)? = letter,
                }
            }
            let mut letters = letters.into_iter();
            typo.chars().map(|place| if place.is_alphanumeric() { letters.next() } else { Some(place) }).collect()
        };
        let fits = |new: &String| new != typo && new != pseudonym && self.is_free(new);
        if let Some(new) = (0..TRIES).filter_map(candidate).find(fits) {
            self.keep(typo, new);
        }
    }

    /// A phrase's own pseudonym, or else its words' in their places.
    fn phrase(&mut self, phrase: &str) -> String {
        let own = self.names.get(phrase).cloned();
        own.unwrap_or_else(|| self.rewrite(phrase, |this, word| this.word(word)))
    }

    fn rewrite(&mut self, phrase: &str, mut replace: impl FnMut(&mut Self, &str) -> String) -> String {
        let (mut rewritten, mut copied) = (String::new(), 0);
        for token in words::tokens(phrase) {
            rewritten.extend([&phrase[copied..token.start], &replace(self, token.text)]);
            copied = token.start + token.text.len();
        }
        rewritten + &phrase[copied..]
    }

    fn word(&mut self, word: &str) -> String {
        if let Some(known) = self.names.get(word).map(String::as_str).or((!words::is_private(word)).then_some(word)) {
            return known.into();
        }
        // `mailqueue` goes on starting like `mail`, and a name that was cut short like the whole one.
        let stems = word.char_indices().rev().map(|(at, _)| &word[..at]).filter(|stem| stem.len() >= SHORTEST_AFFIX);
        let stem = stems.filter_map(|stem| self.names.get(stem)).next().map_or("", String::as_str);
        let mut round = 0;
        let pseudonym = loop {
            let length = word.chars().count() + (round / TRIES).saturating_sub(2) as usize;
            let mut random = self.random(word, round).map(usize::from);
            let phase = random.next().unwrap_or(0);
            let letters = random.zip(phase..).map(|(random, place)| {
                let choices = if round < TRIES { [CONSONANTS, VOWELS][place % 2] } else { LETTERS };
                char::from(choices[random % choices.len()])
            });
            let new: String = stem.chars().chain(letters).take(length).collect();
            let is_apart = || !stem.is_empty() || !near_forms(&new).any(|near| self.near_forms.contains(&near));
            if new != word && self.is_free(&new) && (round >= 2 * TRIES || is_apart()) {
                break new;
            }
            round += 1;
        };
        self.keep(word, pseudonym.clone());
        pseudonym
    }

    /// Digits are replaced too, but only inside this phrase, since they could be a port elsewhere.
    fn account(&mut self, account: &str) {
        if self.names.contains_key(account) {
            return;
        }
        let mut digits = self.random(account, 0).map(|random| char::from(b'1' + random % 9));
        let pseudonym = self.rewrite(account, |this, word| match word.starts_with(char::is_alphabetic) {
            true => this.word(word),
            false => digits.by_ref().take(word.len()).collect(),
        });
        self.keep(account, pseudonym);
    }

    /// A pseudonym must not be another's, a well-known word, or a real name.
    fn is_free(&self, new: &str) -> bool {
        let is_public = new.len() < 64 && is_well_known(new);
        !(is_public || self.taken.contains(new) || self.survey.words.contains(new) || self.names.contains_key(new))
    }

    fn keep(&mut self, name: &str, pseudonym: String) {
        self.near_forms.extend(near_forms(&pseudonym));
        self.taken.insert(pseudonym.clone());
        self.names.insert(name.into(), pseudonym);
    }

    fn random(&self, name: &str, round: u32) -> impl Iterator<Item = u8> + use<> {
        let (key, seed) = (self.key.clone(), self.key.derive(name.as_bytes(), round));
        (0..).flat_map(move |block| key.derive(&seed, block))
    }
}
