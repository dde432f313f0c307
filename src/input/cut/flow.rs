//! This module cuts JSON, and flow-style YAML such as KYAML, by matching brackets.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::step::{Cut, Next, Rest, item_kind};
use crate::input::yaml::brackets;
use crate::input::yaml::lines::{indent_at, next_shallow};
use crate::model::Str;

type Step = super::step::Step<Next<Document>>;

#[derive(Clone)]
pub enum Document {
    /// At the opening bracket.
    Start,
    /// Between the elements of `items`, or of an array that is the whole document.
    Items { kind: Option<Str>, is_bare: bool },
    /// After `items`, up to the document's closing brace.
    Tail { kind: Option<Str> },
    /// Inside an oversized unit.
    Dropping { scan: Scan, then: Option<Box<Document>> },
}

/// Whether `bytes` begins a JSON document, as against a prompt such as `[root@host]` or a `{{ template }}`.
pub fn opens(bytes: &[u8], is_last: bool) -> Option<bool> {
    let Some(bracket @ (b'{' | b'[')) = bytes.first() else { return Some(false) };
    let Some(next) = bytes[1..].iter().find(|byte| !byte.is_ascii_whitespace()) else { return is_last.then_some(true) };
    Some(if *bracket == b'[' { matches!(next, b'{' | b']') } else { matches!(next, b'"' | b'}' | b'#' | b'a'..=b'z') })
}

/// Bracket depth outside strings and comments. It can be resumed on the next buffer.
#[derive(Clone, Default)]
pub struct Scan {
    depth: usize,
    /// The byte that ends the string or comment that the scan is in.
    closer: Option<u8>,
    is_escaped: bool,
    previous: u8,
}

impl Scan {
    /// The position of the next bracket from `at` on; `depth` is then what holds after it.
    fn next_bracket(&mut self, bytes: &[u8], mut at: usize) -> Option<usize> {
        while let Some(&byte) = bytes.get(at) {
            let previous = std::mem::replace(&mut self.previous, byte);
            match (self.closer, byte) {
                (Some(_), _) if self.is_escaped => self.is_escaped = false,
                (Some(b'"'), b'\\') => self.is_escaped = true,
                (Some(closer), _) if byte == closer => self.closer = None,
                (Some(closer), _) => {
                    at += memchr::memchr2(closer, b'\\', &bytes[at + 1..]).unwrap_or(bytes.len() - at - 1)
                }
                (None, b' ') => at += indent_at(bytes, at) - 1,
                (None, b'"') => self.closer = Some(b'"'),
                (None, b'\'') if b" [{,'".contains(&previous) => self.closer = Some(b'\''),
                (None, b'#') if previous.is_ascii_whitespace() => self.closer = Some(b'\n'),
                (None, b'{' | b'[' | b'}' | b']') => {
                    self.depth =
                        if matches!(byte, b'{' | b'[') { self.depth + 1 } else { self.depth.saturating_sub(1) };
                    return Some(at);
                }
                (None, _) => {}
            }
            at += 1;
        }
        None
    }

    /// Where the outermost bracket closes.
    fn finish(&mut self, bytes: &[u8], mut at: usize) -> Option<usize> {
        loop {
            at = self.next_bracket(bytes, at)? + 1;
            if self.depth == 0 {
                return Some(at);
            }
        }
    }
}

/// The deepest nesting in a text.
pub fn depth(bytes: &[u8]) -> usize {
    let (mut scan, mut at, mut deepest) = (Scan::default(), 0, 0);
    while let Some(bracket) = scan.next_bracket(bytes, at) {
        (at, deepest) = (bracket + 1, deepest.max(scan.depth));
    }
    deepest
}

impl Document {
    pub fn step(&self, rest: Rest) -> Option<Step> {
        let step = match self {
            Self::Start => start(rest.bytes),
            Self::Items { kind, is_bare } => self.item(rest, kind, *is_bare),
            Self::Tail { kind } => Scan { depth: 1, ..Scan::default() }
                .finish(rest.bytes, 0)
                .map(|end| list_end(kind.clone().or_else(|| stated_kind(&rest.bytes[..end])), end)),
            Self::Dropping { scan, then } => {
                let mut scan = scan.clone();
                match scan.finish(rest.bytes, 0) {
                    Some(end) => Step::pass(end, then.clone().map_or(Next::Between, |then| Next::Within(*then))),
                    None if rest.bytes.is_empty() => None,
                    None => Step::pass(rest.bytes.len(), Next::Within(Self::Dropping { scan, then: then.clone() })),
                }
            }
        };
        step.or_else(|| Step::take(Cut::Unfinished, rest.bytes.len(), Next::Between).filter(|_| rest.is_last))
    }

    pub fn is_in_list(&self) -> bool {
        !matches!(self, Self::Start)
    }

    pub fn abandon(&self, bytes: &[u8]) -> (usize, Self) {
        let mut scan = Scan { depth: usize::from(matches!(self, Self::Tail { .. })), ..Scan::default() };
        scan.finish(bytes, 0);
        let then = matches!(self, Self::Items { .. }).then(|| Box::new(self.clone()));
        (bytes.len(), Self::Dropping { scan, then })
    }

    fn item(&self, rest: Rest, kind: &Option<Str>, is_bare: bool) -> Option<Step> {
        let bytes = rest.bytes;
        let start = Scan::default().next_bracket(bytes, 0)?;
        match bytes[start] {
            b']' if is_bare => Some(list_end(None, start + 1)),
            b']' | b'}' => {
                Step::pass(start + usize::from(bytes[start] == b']'), Next::Within(Self::Tail { kind: kind.clone() }))
            }
            _ => {
                let end = pretty_end(rest, start)?.or_else(|| closing(bytes, start))?;
                Some(Step {
                    consumed: end,
                    piece: Some((Cut::Item { kind: kind.clone() }, start..end)),
                    next: Next::Within(self.clone()),
                })
            }
        }
    }
}

fn start(bytes: &[u8]) -> Option<Step> {
    static ITEMS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"[\s{,]"?items"?\s*:\s*$"#).expect("valid"));
    static NO_ITEMS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"[\s{,]"?items"?\s*:\s*null"#).expect("valid"));
    if bytes.starts_with(b"[") {
        return Step::pass(1, Next::Within(Document::Items { kind: None, is_bare: true }));
    }
    let (mut scan, mut at, mut is_empty_list) = (Scan::default(), 0, false);
    loop {
        let (at_top, bracket) = (scan.depth == 1, scan.next_bracket(bytes, at)?);
        // With the bracket before it, so that a first key has a character in front.
        let keys = &bytes[at.saturating_sub(1)..bracket];
        is_empty_list |= at_top && NO_ITEMS.is_match(keys);
        at = bracket + 1;
        if at_top && bytes[bracket] == b'[' && ITEMS.is_match(keys) {
            return Step::pass(at, Next::Within(Document::Items { kind: stated_kind(&bytes[..at]), is_bare: false }));
        }
        if scan.depth == 2 {
            (at, scan.depth) = (closing(bytes, bracket)?, 1);
        }
        if scan.depth == 0 {
            return if is_empty_list {
                Some(list_end(stated_kind(&bytes[..at]), at))
            } else {
                Step::take(Cut::Document, at, Next::Between)
            };
        }
    }
}

/// The position after the bracket that closes the one at `start`.
fn closing(bytes: &[u8], start: usize) -> Option<usize> {
    // Only JSON starts like this, and it has no comments or single quotes to look out for.
    match bytes[start..].starts_with(b"{\"") {
        true => brackets::end(bytes, start, usize::MAX),
        false => Scan::default().finish(bytes, start),
    }
}

/// The end of a pretty-printed object, found by indentation. This is quicker than matching brackets,
/// and a stray quote inside the object cannot swallow the objects after it. `None` asks for more.
fn pretty_end(Rest { bytes, is_last, .. }: Rest, start: usize) -> Option<Option<usize>> {
    let indent = bytes[..start].iter().rev().take_while(|&&byte| byte == b' ').count();
    let is_alone =
        indent > 0 && bytes[..start - indent].ends_with(b"\n") && matches!(bytes[start..], [b'{', b'\n' | b'\r', ..]);
    if !is_alone {
        return Some(None);
    }
    let Some(closing) = next_shallow(bytes, start, indent) else { return is_last.then_some(None) };
    let is_closed = indent_at(bytes, closing) == indent && bytes.get(closing + indent) == Some(&b'}');
    Some(is_closed.then_some(closing + indent + 1))
}

fn list_end(kind: Option<Str>, consumed: usize) -> Step {
    Step { consumed, piece: Some((Cut::ListEnd { kind }, 0..0)), next: Next::Between }
}

fn stated_kind(keys: &[u8]) -> Option<Str> {
    static KIND: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"\bkind"?\s*:\s*"?([A-Za-z0-9]+List)\b"#).expect("valid"));
    item_kind(&KIND.captures(keys)?[1])
}
