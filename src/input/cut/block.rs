//! This module cuts block-style YAML into items by their indentation.

use super::ending::looks_cut;
use super::step::{Cut, Next, Rest, is_boundary, item_kind};
use crate::input::yaml::lines::{indent_at, next_shallow};
use crate::model::Str;

type Step = super::step::Step<Next<Document>>;

#[derive(Clone)]
pub struct Document {
    indent: usize,
    part: Section,
    first_key: Option<Str>,
    has_version: bool,
    /// The document's own `kind` line, once seen.
    kind: Option<Str>,
    /// Set while the remainder of an oversized unit is dropped.
    is_dropping: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Section {
    /// Up to `items:`, or all of a document without it.
    Head,
    /// Items whose dashes are at this indent.
    Items(usize),
    /// The items of a document that is nothing but a list.
    BareItems,
    /// The keys after the items.
    Tail,
}

/// The key of a `key: value` line.
pub fn key(content: &[u8]) -> Option<&[u8]> {
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_./-\"'".contains(byte);
    let (key, rest) = content.split_at(content.iter().take_while(|byte| is_name(byte)).count());
    let key = key.strip_prefix(b"\"").and_then(|key| key.strip_suffix(b"\"")).unwrap_or(key);
    let is_message = [&b"error"[..], b"warning", b"notes"].iter().any(|word| key.eq_ignore_ascii_case(word))
        && (rest.len() > 1 || key[0].is_ascii_uppercase());
    (!key.is_empty() && !is_message && matches!(rest, [b':'] | [b':', b' ' | b'\t', ..])).then_some(key)
}

/// Whether a line can be the first of a document. Headings such as `Name:` start with a capital.
pub fn opens(content: &[u8]) -> bool {
    key(content).is_some_and(|key| key[0].is_ascii_lowercase())
}

fn is_dash(content: &[u8]) -> bool {
    matches!(content, [b'-'] | [b'-', b' ', ..])
}

/// A line with content: where it starts, its indent, its content, and where the next line starts.
struct ContentLine<'a> {
    start: usize,
    indent: usize,
    content: &'a [u8],
    next: usize,
}

/// The first line with content from `start` on that is not deeper than `indent`.
/// `Some(None)` is the end of the stream, and `None` asks for more.
fn shallow_line<'a>(rest: Rest<'a>, mut start: usize, indent: usize) -> Option<Option<ContentLine<'a>>> {
    loop {
        let Some((line, next)) = rest.line(start) else { return rest.is_last.then_some(None) };
        let own = indent_at(line, 0);
        if own <= indent && !matches!(line.get(own), None | Some(b'#')) {
            return Some(Some(ContentLine { start, indent: own, content: &line[own..], next }));
        }
        start = next_shallow(rest.bytes, start, indent).unwrap_or(rest.bytes.len());
    }
}

const ANY_INDENT: usize = usize::MAX / 2;
/// How many lines of garbage in a row are taken for damage to a list, and not for the text that follows it.
const MAX_GARBAGE_LINES: usize = 64;

impl Document {
    /// The document that the first line of `rest` opens, if it opens one.
    pub fn opened_by(rest: Rest, indent: usize) -> Option<Option<Self>> {
        let (line, next) = rest.line(0)?;
        let content = &line[indent..];
        let is_list = content.strip_prefix(b"- ").is_some_and(opens);
        // "output:" above an indented paste is a caption.
        let is_caption = content.ends_with(b":")
            && key(content) != Some(b"items")
            && shallow_line(rest, next, ANY_INDENT)?
                .is_some_and(|below| below.indent > indent && key(below.content) == Some(b"apiVersion"));
        let part = if is_list { Section::BareItems } else { Section::Head };
        let document = Self { indent, part, first_key: None, has_version: false, kind: None, is_dropping: false };
        Some((is_list || opens(content) && !is_caption).then_some(document))
    }

    pub fn step(&self, rest: Rest) -> Option<Step> {
        match self.part {
            _ if self.is_dropping => self.drop_remainder(rest),
            Section::Head | Section::Tail => self.clone().keys(rest),
            Section::Items(indent) => self.item(rest, indent),
            Section::BareItems => self.item(rest, self.indent),
        }
    }

    pub fn is_in_list(&self) -> bool {
        self.part != Section::Head
    }

    pub fn abandon(&self, bytes: &[u8]) -> (usize, Self) {
        (up_to_last_newline(bytes).max(1), Self { is_dropping: true, ..self.clone() })
    }

    fn drop_remainder(&self, rest: Rest) -> Option<Step> {
        let (indent, is_item) = match self.part {
            Section::Items(indent) => (indent, true),
            part => (self.indent, part == Section::BareItems),
        };
        let resumed = if is_item { Next::Within(Self { is_dropping: false, ..self.clone() }) } else { Next::Between };
        let mut start = memchr::memchr(b'\n', rest.bytes).map_or(rest.bytes.len(), |newline| newline + 1);
        while let Some(found) = shallow_line(rest, start, indent) {
            match found {
                None => return Step::pass(rest.bytes.len(), resumed),
                Some(line) if is_item || is_boundary(line.content) => return Step::pass(line.start, resumed),
                Some(line) => start = line.next,
            }
        }
        let consumed = up_to_last_newline(rest.bytes);
        Step::pass(consumed, Next::Within(self.clone())).filter(|_| consumed > 0)
    }

    fn item(&self, rest: Rest, indent: usize) -> Option<Step> {
        let first = shallow_line(rest, 0, indent)?;
        let Some(first) = first.filter(|line| line.indent == indent && is_dash(line.content)) else {
            return match self.part {
                Section::BareItems => Step::take(Cut::ListEnd { kind: None }, 0, Next::Between),
                _ => Step::pass(0, Next::Within(Self { part: Section::Tail, ..self.clone() })),
            };
        };
        let mut after = shallow_line(rest, first.next, indent)?;
        if let Some(line) = after.as_ref().filter(|line| self.part != Section::BareItems && !is_dash(line.content)) {
            after = self.past_garbage(rest, line.start, indent)?.or(after);
        }
        let end = after.as_ref().map_or(rest.bytes.len(), |line| line.start);
        // kubectl prints `kind` last, so a list that has none yet cannot be over.
        let lacks_tail = self.part != Section::BareItems && self.has_version && self.kind.is_none();
        let (cut, next) = match after.is_none() && (lacks_tail || looks_cut(rest, first.start, indent + 2)) {
            true => (Cut::Unfinished, Next::Between),
            false => (Cut::Item { kind: self.item_kind() }, Next::Within(self.clone())),
        };
        Some(Step { consumed: end, piece: Some((cut, first.start..end)), next })
    }

    /// The line at which a list goes on after garbage. The garbage then stays in the item before it, which fails to
    /// parse; otherwise half an object would pass for a whole one, and half a list too.
    fn past_garbage<'a>(&self, rest: Rest<'a>, mut start: usize, indent: usize) -> Option<Option<ContentLine<'a>>> {
        for _ in 0..=MAX_GARBAGE_LINES {
            let Some(line) = shallow_line(rest, start, indent)? else { break };
            match key(line.content) {
                _ if is_boundary(line.content) => break,
                None if line.indent == indent && is_dash(line.content) => return Some(Some(line)),
                Some(b"kind") if self.kind.is_none() && line.indent == self.indent => return Some(Some(line)),
                Some(b"apiVersion" | b"kind" | b"metadata" | b"items") => break,
                Some(_) if !self.has_version => break,
                _ => start = line.next,
            }
        }
        Some(None)
    }

    /// Whether a document goes on below a line that is no part of it, which is then damage as well.
    fn resumes_at(&self, rest: Rest, start: usize) -> Option<bool> {
        Some(shallow_line(rest, start, ANY_INDENT)?.is_some_and(|below| match key(below.content) {
            _ if !self.has_version || below.start != start || below.indent < self.indent => false,
            Some(b"apiVersion" | b"kind" | b"items") => false,
            Some(b"spec" | b"status") => true,
            _ => below.indent > self.indent && opens(below.content),
        }))
    }

    /// Reads top-level keys up to the items or the end of the document.
    fn keys(mut self, rest: Rest) -> Option<Step> {
        let (mut start, mut is_list) = (0, self.part == Section::Tail);
        let end = loop {
            let Some(line) = shallow_line(rest, start, self.indent)? else {
                if !is_list && looks_cut(rest, 0, self.indent) {
                    return Step::take(Cut::Unfinished, rest.bytes.len(), Next::Between);
                }
                break rest.bytes.len();
            };
            let key = key(line.content);
            let continues = key.is_some()
                || self.part == Section::Head
                    && matches!(line.content, [b'-' | b'?' | b':', b' ', ..] | b"-" | [b'<', b'<', ..]);
            let is_foreign = line.indent < self.indent || !continues;
            if is_boundary(line.content)
                || is_foreign && (is_list || !self.resumes_at(rest, line.next)?)
                || key.is_some_and(|key| self.starts_another(key))
            {
                break line.start;
            }
            let value = line.content.splitn(2, |&byte| byte == b':').nth(1).unwrap_or_default().trim_ascii();
            match key {
                Some(b"kind") => self.kind = Some(Str::from_utf8_lossy(value)),
                Some(b"items") if matches!(value, b"[]" | b"null") => is_list = true,
                Some(b"items") if value.is_empty() && !is_list => match shallow_line(rest, line.next, ANY_INDENT)? {
                    Some(first) if is_dash(first.content) && first.indent >= self.indent => {
                        return Step::pass(
                            first.start,
                            Next::Within(Self { part: Section::Items(first.indent), ..self }),
                        );
                    }
                    Some(first) => is_list = first.indent <= self.indent,
                    None => return Step::take(Cut::Unfinished, rest.bytes.len(), Next::Between),
                },
                _ => {}
            }
            start = line.next;
        };
        match is_list {
            true => Some(Step {
                consumed: end,
                piece: Some((Cut::ListEnd { kind: self.item_kind() }, 0..0)),
                next: Next::Between,
            }),
            false => Step::take(Cut::Document, end.max(1), Next::Between),
        }
    }

    /// Notes a key. Outputs appended to one file have no `---` between them, but they repeat their first key.
    fn starts_another(&mut self, key: &[u8]) -> bool {
        let is_version = key == b"apiVersion";
        let is_repeat =
            is_version && self.has_version || self.first_key.as_ref().is_some_and(|first| first.as_bytes() == key);
        self.has_version |= is_version;
        self.first_key.get_or_insert_with(|| Str::from_utf8_lossy(key));
        is_repeat
    }

    fn item_kind(&self) -> Option<Str> {
        item_kind(self.kind.as_ref()?.as_bytes())
    }
}

/// Leaves the last newline unread, so that the line after it is still seen to start a line.
/// A long unfinished line is not worth keeping.
fn up_to_last_newline(bytes: &[u8]) -> usize {
    memchr::memrchr(b'\n', bytes).filter(|newline| bytes.len() - newline < 256).unwrap_or(bytes.len())
}
