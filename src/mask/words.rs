//! This module judges one token by itself: whether it is made of words, numbers and other parts that give nothing away.
//!
//! Nearly every token is settled by its bytes alone. The table's patterns are for those that mix letters with digits
//! or symbols. `collectors/src/mask/tokens.awk` takes the same steps.

use std::borrow::Cow;
use std::sync::LazyLock;

use super::table::named;

/// No shorter token is taken for a secret.
pub const SHORTEST: usize = 6;
const UUID_LENGTH: usize = 36;
/// Inside a name, this many hex digits are a short commit or a hash.
const SHORT_HEX: usize = 12;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Verdict {
    Plain,
    /// Hex digits or a UUID. The text before it has to show that it is no key.
    Identifier,
    Opaque,
}

pub fn judge(token: &str) -> Verdict {
    if token.len() < SHORTEST || token.len() < UUID_LENGTH && !has(token, u8::is_ascii_alphabetic) {
        return Verdict::Plain;
    }
    match judge_runs(token) {
        verdict if verdict != Verdict::Plain && !named!("plain-token").is_match(token) => verdict,
        _ => Verdict::Plain,
    }
}

fn has(text: &str, test: fn(&u8) -> bool) -> bool {
    text.as_bytes().iter().any(test)
}

fn judge_runs(token: &str) -> Verdict {
    let mut verdict = Verdict::Plain;
    let mut token = Cow::from(token);
    if token.len() >= UUID_LENGTH
        && let Cow::Owned(rest) = named!("uuid").replace_all(&token, "0")
    {
        (token, verdict) = (rest.into(), Verdict::Identifier);
    }
    if has(&token, |byte| b"!@#$%^&*?".contains(byte)) {
        token = named!("encoded").replace_all(&token, "+").into_owned().into();
        if has_a_passwords_symbols(&token) {
            return Verdict::Opaque;
        }
    }
    if is_word_and_number(&token) {
        return Verdict::Opaque;
    }
    let is_name = !has(&token, u8::is_ascii_uppercase);
    let is_generated =
        |run: &str| named!("generated-run").is_match(run) || run.len() <= 10 && token.matches('-').nth(1).is_some();
    let (mut odd_groups, mut words) = (0, 0);
    for (index, (joint, run)) in runs(&token).enumerate() {
        if run.len() < SHORTEST && is_odd_group(run) {
            odd_groups += 1;
        } else if run.len() < SHORTEST || is_plain_run(run) {
            words += usize::from(run.len() > 1 && run.as_bytes()[..2].iter().all(u8::is_ascii_alphabetic));
        } else if is_name && index > 0 && joint == b'-' && is_generated(run) {
            continue;
        } else if !is_hex(run) {
            return Verdict::Opaque;
        } else if index == 0 || run.len() > SHORT_HEX {
            verdict = Verdict::Identifier;
        }
    }
    if odd_groups > words && odd_groups >= if is_name { 3 } else { 2 } { Verdict::Opaque } else { verdict }
}

/// Each stretch of letters and digits, with the byte before it.
fn runs(token: &str) -> impl Iterator<Item = (u8, &str)> {
    let (bytes, mut at) = (token.as_bytes(), 0);
    std::iter::from_fn(move || {
        let start = at + bytes[at..].iter().position(u8::is_ascii_alphanumeric)?;
        at = start + count(&bytes[start..], u8::is_ascii_alphanumeric);
        Some((start.checked_sub(1).map_or(b' ', |before| bytes[before]), &token[start..at]))
    })
}

/// How many bytes at the start pass the test.
fn count(bytes: &[u8], test: impl Fn(&u8) -> bool) -> usize {
    bytes.iter().position(|byte| !test(byte)).unwrap_or(bytes.len())
}

fn has_a_passwords_symbols(token: &str) -> bool {
    let from_lower_case = token.trim_start_matches(|letter: char| !letter.is_ascii_lowercase());
    has(token, u8::is_ascii_alphabetic)
        && (has(token, u8::is_ascii_digit) || has(from_lower_case, u8::is_ascii_uppercase))
        && named!("odd-symbol").is_match(token)
        && !named!("plain-symbol").is_match(token)
}

fn is_word_and_number(token: &str) -> bool {
    token.ends_with(|last: char| last.is_ascii_digit())
        && token.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && named!("numbered-word").is_match(token)
        && !named!("{numbered-thing}|{plain-run}|^{term}$").is_match(token)
}

fn is_hex(run: &str) -> bool {
    run.bytes().all(|byte| byte.is_ascii_hexdigit()) && named!("hex").is_match(run)
}

/// A run that is too short to judge alone, and looks like a group of a key.
fn is_odd_group(run: &str) -> bool {
    let bytes = run.as_bytes();
    if run.len() < 3 || !has(run, u8::is_ascii_alphabetic) {
        return false;
    }
    if bytes.windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()) {
        return true;
    }
    let changes = bytes.windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count();
    run.len() > 3 && if changes > 0 { changes > 1 } else { rare_pairs(bytes) > 1 }
}

fn is_plain_run(run: &str) -> bool {
    if !has(run, u8::is_ascii_digit) {
        // Too many short names of tools are no words.
        return run.len() < 8 && !has(run, u8::is_ascii_uppercase) || reads_as_words(run, 0);
    }
    let unit = run.trim_start_matches(|digit: char| digit.is_ascii_digit());
    if unit.len() <= 3 && !has(unit, u8::is_ascii_digit) || named!("plain-run").is_match(run) {
        return true;
    }
    if is_hex(run) {
        return false;
    }
    let rest = named!("term").replace_all(run, "_");
    let word = rest.trim_end_matches(|digit: char| digit.is_ascii_digit());
    match word.len() < rest.len() {
        true => {
            !word.is_empty() && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'_')) && reads_as_words(&rest, 1)
        }
        false => !has(word, u8::is_ascii_digit) && reads_as_words(word, 0),
    }
}

/// Whether the letters of a run read as words. A rare pair counts against it, and a stray letter or two count double.
fn reads_as_words(run: &str, mut oddities: usize) -> bool {
    let mut rest = run.as_bytes();
    while let Some(start) = rest.iter().position(u8::is_ascii_alphabetic) {
        let part;
        (part, rest) = first_word(&rest[start..]);
        oddities += match part {
            [_] => 2,
            [first, second] => 2 * usize::from(!SHORT_WORDS[pair_index(*first, *second)]),
            _ => rare_pairs(part),
        };
        if part.len() > 6 && !part.iter().any(|letter| b"aeiouy".contains(&letter.to_ascii_lowercase())) {
            oddities += 3;
        }
    }
    oddities < 3 || oddities * 5 < run.len()
}

/// The word or acronym that camel case starts with, and what follows it.
fn first_word(letters: &[u8]) -> (&[u8], &[u8]) {
    let capitals = count(letters, u8::is_ascii_uppercase);
    match (capitals, &letters[capitals..][..count(&letters[capitals..], u8::is_ascii_lowercase)]) {
        (0 | 1, small) | (_, small @ []) => letters.split_at(capitals + small.len()),
        // An acronym can be a plural. Otherwise its last capital starts the next word.
        (_, b"s") => (&letters[..capitals], &letters[capitals + 1..]),
        _ => letters.split_at(capitals - 1),
    }
}

static USUAL_PAIRS: LazyLock<Vec<bool>> = LazyLock::new(|| pairs_matching(named!("usual-pair")));
static SHORT_WORDS: LazyLock<Vec<bool>> = LazyLock::new(|| pairs_matching(named!("short-word")));

fn pairs_matching(pattern: &regex::Regex) -> Vec<bool> {
    let pairs = ('a'..='z').flat_map(|first| ('a'..='z').map(move |second| String::from_iter([first, second])));
    pairs.map(|pair| pattern.is_match(&pair)).collect()
}

fn pair_index(first: u8, second: u8) -> usize {
    usize::from(first.to_ascii_lowercase() - b'a') * 26 + usize::from(second.to_ascii_lowercase() - b'a')
}

fn rare_pairs(letters: &[u8]) -> usize {
    let usual = &*USUAL_PAIRS;
    letters.windows(2).filter(|pair| !usual[pair_index(pair[0], pair[1])]).count()
}
