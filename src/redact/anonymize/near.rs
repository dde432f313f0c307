//! Finding the near-miss pairs among labels, and the words in which each pair differs.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use twox_hash::XxHash3_64;

use super::{Survey, words};
use crate::model::similar;

/// Bounds the comparisons when very many texts look alike.
const MAX_NEIGHBOURS: usize = 16;
/// Of a longer text only the end is searched, which is where a label key's name stands.
const SEARCHED_LETTERS: usize = 40;

/// For each word or phrase, those that it was mistaken for.
pub fn links(survey: &Survey) -> BTreeMap<&str, BTreeSet<&str>> {
    let texts: Vec<_> = survey.compared.iter().map(|((group, _), text)| (*group as u64, text.as_str())).collect();
    let folded: Vec<Vec<u8>> =
        texts.iter().map(|(_, text)| similar::folded(text).bytes().rev().take(SEARCHED_LETTERS).collect()).collect();
    let mut links: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    // Texts within two edits become equal when each loses up to two letters. One length at a time bounds the memory.
    for length in 2..=SEARCHED_LETTERS {
        let mut remains = Vec::new();
        for (index, letters) in folded.iter().enumerate() {
            let Some(lost @ ..=2) = letters.len().checked_sub(length) else { continue };
            for gone in (0..letters.len()).combinations(lost).filter(|_| lost < 2 || letters.len() >= 8) {
                let rest: Vec<u8> = (0..letters.len()).filter(|at| !gone.contains(at)).map(|at| letters[at]).collect();
                remains.push((XxHash3_64::oneshot_with_seed(texts[index].0, &rest), index));
            }
        }
        remains.sort_unstable();
        remains.dedup();
        for (at, (remain, index)) in remains.iter().enumerate() {
            for (_, other) in remains[at + 1..].iter().take_while(|(other, _)| other == remain).take(MAX_NEIGHBOURS) {
                let (a, b) = (texts[*index].1, texts[*other].1);
                if let Some((a, b)) = similar::is_near_miss(a, b).then(|| differing(a, b)).flatten() {
                    links.entry(a).or_default().insert(b);
                    links.entry(b).or_default().insert(a);
                }
            }
        }
    }
    links
}

/// What is left of two texts without the words that they start and end with alike.
fn differing<'a>(a: &'a str, b: &'a str) -> Option<(&'a str, &'a str)> {
    let (left, right) = (words::tokens(a).collect_vec(), words::tokens(b).collect_vec());
    let head = left.iter().zip(&right).take_while(|(a, b)| a.text == b.text).count();
    let (left, right) = (&left[head..], &right[head..]);
    let tail = left.iter().rev().zip(right.iter().rev()).take_while(|(a, b)| a.text == b.text).count();
    let span = |text: &'a str, tokens: &[words::Token]| {
        let (first, last) = (tokens.first()?, tokens[..tokens.len() - tail].last()?);
        Some(&text[first.start..last.start + last.text.len()])
    };
    span(a, left).zip(span(b, right))
}
