//! This module cuts text into words, and tells the well-known ones from those that may be somebody's own. Well-known
//! words stay, because rules recognise products and messages by them.

use std::sync::LazyLock;

use foldhash::HashSet;

/// No part of a name is longer.
const LONGEST_WORD: usize = 63;
/// A private word this long is also found at the start or the end of a longer one.
pub const SHORTEST_AFFIX: usize = 4;

static PRODUCTS: LazyLock<HashSet<&str>> = LazyLock::new(|| list(include_str!("products.txt")));
static COMMON: LazyLock<HashSet<&str>> = LazyLock::new(|| list(include_str!("common.txt")));
static PHRASES: LazyLock<HashSet<(&str, &str)>> = LazyLock::new(|| {
    include_str!("phrases.txt")
        .lines()
        .filter(|line| !line.starts_with('#'))
        .filter_map(|pair| pair.split_once(' '))
        .collect()
});

fn list(text: &str) -> HashSet<&str> {
    text.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace).collect()
}

/// A run of letters, or of digits.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub start: usize,
    pub text: &'a str,
}

pub fn is_same_class(a: char, b: char) -> bool {
    a.is_alphabetic() && b.is_alphabetic() || a.is_ascii_digit() && b.is_ascii_digit()
}

/// The words and numbers of a text. Digests and UIDs have none.
pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let is_part = |character: char| is_same_class(character, character);
    let (mut at, mut run_end) = (0, 0);
    std::iter::from_fn(move || {
        while at == run_end {
            let start = at + text[at..].find(is_part)?;
            run_end = text[start..].find(|character| !is_part(character)).map_or(text.len(), |len| start + len);
            at = if is_digest(&text[start..run_end]) { run_end } else { start };
        }
        let (start, rest) = (at, &text.as_bytes()[at..run_end]);
        at += rest.iter().take_while(|byte| byte.is_ascii_digit() == rest[0].is_ascii_digit()).count();
        Some(Token { start, text: &text[start..at] })
    })
}

fn is_digest(run: &str) -> bool {
    run.len() >= 4
        && run.bytes().all(|byte| byte.is_ascii_hexdigit())
        && run.bytes().any(|byte| byte.is_ascii_digit())
        && run.bytes().any(|byte| !byte.is_ascii_digit())
}

/// `Checkout` and `Service`, from `CheckoutService`.
pub fn camel_parts(word: &str) -> impl Iterator<Item = &str> {
    cut_before_capitals(word).flat_map(|part| {
        // The last capital of an acronym starts the next word: `IPAddress`.
        let capitals = part.bytes().take_while(u8::is_ascii_uppercase).count();
        let (acronym, rest) = part.split_at(if capitals + 1 < part.len() { capitals.saturating_sub(1) } else { 0 });
        [acronym, rest].into_iter().filter(|part| !part.is_empty())
    })
}

fn cut_before_capitals(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut neighbours = rest.chars().zip(rest.char_indices().skip(1));
        let end =
            neighbours.find(|(last, (_, next))| last.is_lowercase() && next.is_uppercase()).map(|(_, (at, _))| at);
        let piece;
        (piece, rest) = rest.split_at(end.unwrap_or(rest.len()));
        Some(piece).filter(|piece| !piece.is_empty())
    })
}

/// Whether a word, in lower case, could tell something about its owner.
pub fn is_private(word: &str) -> bool {
    let is_known = |word: &str| PRODUCTS.contains(word) || COMMON.contains(word);
    (3..=LONGEST_WORD).contains(&word.len())
        && word.starts_with(char::is_alphabetic)
        && !is_known(word)
        && !word.strip_suffix('s').is_some_and(is_known)
}

/// Whether a word stands beside another as it does in a message that rules read: `search` in `search line
/// limits`. There it is no name, even if something has that name.
pub fn is_in_known_phrase(token: Token, text: &str) -> bool {
    let (before, after) = (&text[..token.start], &text[token.start + token.text.len()..]);
    let is_letter = char::is_alphabetic;
    let previous = before.strip_suffix(' ').and_then(|before| before.rsplit(|c| !is_letter(c)).next());
    let next = after.strip_prefix(' ').and_then(|after| after.split(|c| !is_letter(c)).next());
    let is_known = |first: &str, second: &str| PHRASES.contains(&(&*first.to_lowercase(), &*second.to_lowercase()));
    // Part of a longer name, such as `shop/search` or `search-db`, is no word of the sentence.
    let joins = |c: char| c.is_alphanumeric() || "-_/@=".contains(c);
    let goes_on = after.strip_prefix(['.', ':']).unwrap_or(after).starts_with(joins);
    !before.ends_with(|c| joins(c) || c == '.')
        && !goes_on
        && (previous.is_some_and(|word| is_known(word, token.text))
            || next.is_some_and(|word| is_known(token.text, word)))
}

/// Whether a word is part of a name by which rules recognise a product.
pub fn is_product(word: &str) -> bool {
    PRODUCTS.contains(word)
}

/// A pseudonym with capitals where the original has them.
pub fn cased_like(original: &str, pseudonym: &str) -> String {
    let capitals = original.chars().map(char::is_uppercase).chain(std::iter::repeat(false));
    pseudonym
        .chars()
        .zip(capitals)
        .map(|(letter, capital)| if capital { letter.to_ascii_uppercase() } else { letter })
        .collect()
}
