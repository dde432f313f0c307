//! This splits a paste into lines, and removes what terminals, mail and chat add to them, so that no other reader has
//! to.

use std::borrow::Cow;
use std::sync::Arc;

use anstream::adapter::strip_str;
use itertools::Itertools;
use jiff::Timestamp;

use crate::input::terminal;
use crate::mask::pattern;
use crate::model::{FileId, Origin, Proof, QuotedLine};

pub struct PastedLine<'a> {
    pub file: FileId,
    pub number: u32,
    /// Where it starts in the file.
    pub offset: usize,
    /// As it stands in the file, with its ending. That is several lines, if it was wrapped.
    pub raw: &'a str,
    pub indent: usize,
    /// Without indent and trailing blanks.
    pub text: Cow<'a, str>,
    /// It is in a code block.
    pub is_code: bool,
    /// What a CI log put before it.
    pub time: Option<Timestamp>,
}

/// Gives the lines of a text one at a time.
pub struct Splitter<'a> {
    file: FileId,
    text: &'a str,
    /// Where the next line starts, and the number of the one before it.
    offset: usize,
    number: u32,
    is_ci_log: bool,
    divider: Option<usize>,
    is_in_block: bool,
}

impl<'a> Splitter<'a> {
    pub fn new(file: FileId, text: &'a str) -> Self {
        // In any other text, such a time is a part of a log's line.
        let is_ci_log =
            pattern!(r"(?m)^\[?[0-9-]{10}T[0-9:.]+Z\]? (?:[ -~\x1b]{0,24}kubectl |(?:NAME|NAMESPACE|Name:)  )")
                .is_match(text);
        Self { file, text, offset: 0, number: 0, is_ci_log, divider: pane_divider(text), is_in_block: false }
    }

    /// The lines of a pane or of a CI log are never wrapped.
    pub fn may_be_wrapped(&self) -> bool {
        self.divider.is_none() && !self.is_ci_log
    }

    pub fn is_at_end(&self) -> bool {
        self.offset == self.text.len()
    }
}

impl<'a> Iterator for Splitter<'a> {
    type Item = PastedLine<'a>;

    fn next(&mut self) -> Option<PastedLine<'a>> {
        let offset = self.offset;
        let raw = self.text[offset..].split_inclusive('\n').next()?;
        (self.offset, self.number) = (offset + raw.len(), self.number.saturating_add(1));
        let timed = self.is_ci_log.then(|| terminal::split_time(raw)).flatten();
        let (indent, text, is_code) = match shown(left_of(self.divider, timed.map_or(raw, |(_, rest)| rest))) {
            Cow::Borrowed(shown) => {
                let (indent, text, is_code) = unquoted(shown, &mut self.is_in_block);
                (indent, text.into(), is_code)
            }
            Cow::Owned(shown) => {
                let (indent, text, is_code) = unquoted(&shown, &mut self.is_in_block);
                (indent, text.to_owned().into(), is_code)
            }
        };
        let time = timed.and_then(|(time, _)| time.parse().ok());
        Some(PastedLine { file: self.file, number: self.number, offset, raw, indent, text, is_code, time })
    }
}

/// The column at which tmux or screen drew a border down nearly all the lines.
fn pane_divider(text: &str) -> Option<usize> {
    let columns = text.lines().take(50).map(|line| line.split_once('│').map(|(left, _)| left.chars().count()));
    let (column, count) =
        columns.clone().flatten().counts().into_iter().max_by_key(|&(column, count)| (count, column))?;
    (column >= 40 && count > 1 && 3 * count >= 2 * columns.count()).then_some(column)
}

fn left_of(divider: Option<usize>, line: &str) -> &str {
    let border = divider.and_then(|column| line.match_indices('│').find(|(at, _)| *at >= column));
    border.map_or(line, |(at, _)| &line[..at])
}

/// What a line looked like on the screen, with plain spaces and without borders.
fn shown(raw: &str) -> Cow<'_, str> {
    let line = raw.trim_ascii_end();
    if line.starts_with('|') && line.ends_with('|') {
        // A row of a table in Markdown or Jira.
        return line.replace('|', " ").trim_ascii().to_owned().into();
    }
    // 0xc2 starts a no-break space, and 0xe2 the other odd spaces and the borders.
    let has = |a, b, c| memchr::memchr3(a, b, c, line.as_bytes()).is_some();
    if line.is_empty() || !has(0x1b, 0xc2, 0xe2) && !has(b'\r', 0x08, 0x08) {
        return line.into();
    }
    // A shell redraws its prompt, and `script` records all of that.
    let drawn = line.rsplit('\r').find(|part| strip_str(part).any(|run| !run.trim().is_empty())).unwrap_or_default();
    let mut spaced = String::with_capacity(drawn.len());
    for letter in strip_str(&without_erased(drawn)).flat_map(str::chars) {
        match letter {
            '\u{200b}' => {}
            '\u{a0}' | '\u{2002}' | '\u{2003}' | '\u{2007}' | '\u{202f}' => spaced.push(' '),
            _ => spaced.push(letter),
        }
    }
    // k9s and Terraform draw a box around their text.
    match spaced.strip_prefix('│') {
        Some(boxed) => boxed.strip_prefix(' ').unwrap_or(boxed).replace('│', " ").into(),
        None => spaced.into(),
    }
}

/// A backspace erases the letter before it.
fn without_erased(drawn: &str) -> Cow<'_, str> {
    if !drawn.contains('\u{8}') {
        return drawn.into();
    }
    let mut typed = String::new();
    for letter in drawn.chars() {
        match letter {
            '\u{8}' => _ = typed.pop(),
            _ => typed.push(letter),
        }
    }
    typed.into()
}

/// The indent and the text without a mail's `>` marks, and whether it is code.
fn unquoted<'a>(line: &'a str, is_in_block: &mut bool) -> (usize, &'a str, bool) {
    let mut line = line.trim_ascii_end().trim_end_matches(" (edited)");
    while let Some(rest) = line.strip_prefix('>') {
        line = rest.strip_prefix(' ').unwrap_or(rest);
    }
    let text = line.trim_ascii_start();
    let indent = line[..line.len() - text.len()].bytes().map(|blank| if blank == b'\t' { 8 } else { 1 }).sum();
    let (text, is_code) = unfenced(text, is_in_block);
    (indent, text, is_code)
}

/// Chat and Jira open and close a code block on the same line as its text.
fn unfenced<'a>(text: &'a str, is_in_block: &mut bool) -> (&'a str, bool) {
    if !text.starts_with(['`', '~', '{', '<']) && !text.ends_with(['`', '}', '>']) {
        return (text, *is_in_block);
    }
    let opening = pattern!(r"^(?:`{3,}|~{3,}|\{code[^}]*\}|\{noformat[^}]*\}|</?pre>(?:<code>)?)").find(text);
    let rest = opening.map_or(text, |mark| &text[mark.end()..]);
    if opening.is_some() && !rest.trim_start().contains([' ', '\t']) {
        *is_in_block = !*is_in_block && !rest.ends_with('`');
        return (text, false);
    }
    let closing =
        ["```", "{code}", "{noformat}", "</code></pre>", "</pre>"].iter().find_map(|mark| rest.strip_suffix(mark));
    if opening.is_some() || closing.is_some() {
        let is_code = opening.is_some() || *is_in_block;
        *is_in_block = closing.is_none() || !is_code;
        return (closing.unwrap_or(rest).trim_ascii(), is_code);
    }
    // Some put single backticks around whole lines.
    let inside = text.trim_matches('`');
    let is_span = !*is_in_block && inside.len() < text.len() && !inside.contains('`') && inside.contains(' ');
    if is_span { (inside, true) } else { (text, *is_in_block) }
}

impl PastedLine<'_> {
    pub fn is_blank(&self) -> bool {
        self.text.is_empty()
    }

    /// How many further lines of the file were joined to it.
    pub fn joined(&self) -> usize {
        self.raw.trim_end_matches('\n').matches('\n').count()
    }

    /// Whether its text is all that its line in the file has, but for blanks.
    pub fn is_verbatim(&self) -> bool {
        self.raw.trim_ascii() == self.text
    }

    /// As [`Self::plain`], with an empty line for each that was joined to it, so that later lines keep their numbers.
    pub fn in_place(&self, margin: usize) -> String {
        self.plain(margin) + &"\n".repeat(self.joined())
    }

    /// Its text with an indent of spaces, less a margin, and a line ending.
    pub fn plain(&self, margin: usize) -> String {
        [&" ".repeat(self.indent.saturating_sub(margin)), &*self.text, "\n"].concat()
    }

    /// The edge of a code block in Markdown, HTML or Jira.
    pub fn is_fence(&self) -> bool {
        ["```", "~~~", "{code", "{noformat", "<pre>", "</pre>", "</details>"]
            .iter()
            .any(|mark| self.text.starts_with(mark))
    }

    /// The writer's mark for lines that were left out.
    pub fn is_elision(&self) -> bool {
        let bare = self.text.trim_matches(['[', ']', '<', '>', '(', ')', '-', ' ', '#']);
        matches!(bare, "…" | "snip" | "snipped" | "truncated")
            || bare.len() > 1 && bare.bytes().all(|byte| byte == b'.')
    }

    /// `Key: value`. A line that is none is all value.
    pub fn pair(&self) -> (&str, &str) {
        let text = &*self.text;
        let ends_key = |&at: &usize| matches!(text.as_bytes().get(at + 1), None | Some(b' ' | b'\t'));
        match memchr::memchr_iter(b':', text.as_bytes()).find(ends_key) {
            Some(at) => (&text[..at], text[at + 1..].trim_ascii_start()),
            None => ("", text),
        }
    }

    pub fn key(&self) -> &str {
        self.pair().0
    }

    pub fn origin(&self) -> Origin {
        Origin { file: self.file, offset: self.offset as u64, len: self.raw.len() as u32, line: self.number }
    }

    pub fn proof(&self) -> Proof {
        self.proof_of(&self.text, "")
    }

    /// Quotes a part of the line, masked as the field `masked_as` would be.
    pub fn proof_of(&self, part: &str, masked_as: &str) -> Proof {
        let text = if part.is_empty() { &self.text } else { part };
        let line = QuotedLine { file: self.file, number: self.number, text: text.into(), masked_as: masked_as.into() };
        Proof::Line(Arc::new(line))
    }
}

/// The first word, and the rest.
pub fn word(text: &str) -> (&str, &str) {
    let text = text.trim_ascii_start();
    text.split_once([' ', '\t']).map_or((text, ""), |(word, rest)| (word, rest.trim_ascii_start()))
}

/// The text from a mark up to the next double quote.
pub fn quoted_after<'a>(text: &'a str, mark: &str) -> Option<&'a str> {
    text.split_once(mark)?.1.split('"').next()
}

/// What could be the name of an object. RBAC names have colons, and people put `<name>` for what they hide.
pub fn is_name(text: &str) -> bool {
    let is_part = |byte: u8| byte.is_ascii_alphanumeric() || b"-._:*<>".contains(&byte);
    (1..=253).contains(&text.len())
        && text.bytes().all(is_part)
        && !text.ends_with([':', '.'])
        && !text.starts_with('-')
}
