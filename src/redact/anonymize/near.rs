//! A selector's typo has to stay a typo after anonymizing. This module finds the labels that nearly match, and the
//! words in which each pair differs.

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
            let hash = |rest: &[u8]| XxHash3_64::oneshot_with_seed(texts[index].0, rest);
            each_shortening(letters, length, |rest| remains.push((hash(rest), index)));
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

/// Visits each way to bring letters down to a length by losing none, one or two. A short text may not lose two.
fn each_shortening(letters: &[u8], length: usize, mut visit: impl FnMut(&[u8])) {
    match letters.len().checked_sub(length) {
        Some(0) => visit(letters),
        Some(1) => each_without_one(letters, 0, &mut |_, rest| visit(rest)),
        Some(2) if letters.len() >= 8 => {
            each_without_one(letters, 0, &mut |first, rest| each_without_one(rest, first, &mut |_, rest| visit(rest)));
        }
        _ => {}
    }
}

/// Visits the letters without each one in turn, from the place `from` on, and tells which one is gone.
fn each_without_one(letters: &[u8], from: usize, visit: &mut dyn FnMut(usize, &[u8])) {
    let mut rest = letters.to_vec();
    for gone in from..letters.len() {
        rest[..gone].copy_from_slice(&letters[..gone]);
        rest[gone..letters.len() - 1].copy_from_slice(&letters[gone + 1..]);
        visit(gone, &rest[..letters.len() - 1]);
    }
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
