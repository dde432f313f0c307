//! This joins the lines that a terminal or a mail program broke, since a broken row or message cannot be read.
//!
//! A terminal breaks at its last column, even inside a word. Mail breaks between words, before column 80. Neither leaves
//! a mark, so a break counts only where several lines of a block end at the same edge and go on below.

use std::ops::RangeInclusive;

use super::line::{PastedLine, Splitter};
use super::speech;
use crate::mask::pattern;
use crate::model::FileId;

const NARROWEST: usize = 60;
const MAIL_WIDTHS: RangeInclusive<usize> = 68..=80;

/// How many lines are split and joined at a time. Each takes about 100 bytes, however short it is.
const CHUNK: usize = 8192;
/// A chunk goes on for up to this many lines more, to end at one that is too short to have been wrapped.
const MOST_PARTS: usize = 64;

/// Gives a text's lines in chunks, with those that were wrapped joined again.
pub struct Chunks<'a> {
    text: &'a str,
    splitter: Splitter<'a>,
}

impl<'a> Chunks<'a> {
    pub fn new(file: FileId, text: &'a str) -> Self {
        Self { text, splitter: Splitter::new(file, text) }
    }

    pub fn is_at_end(&self) -> bool {
        self.splitter.is_at_end()
    }
}

impl<'a> Iterator for Chunks<'a> {
    type Item = Vec<PastedLine<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut lines: Vec<_> = self.splitter.by_ref().take(CHUNK).collect();
        while lines.last()?.raw.len() + 2 >= NARROWEST && lines.len() < CHUNK + MOST_PARTS && !self.is_at_end() {
            lines.extend(self.splitter.next());
        }
        if self.splitter.may_be_wrapped() {
            join(&mut lines, self.text);
        }
        Some(lines)
    }
}

/// A joined line has the number of its first part, and all its parts as `raw`.
fn join<'a>(lines: &mut Vec<PastedLine<'a>>, text: &'a str) {
    let mut start = 0;
    let mut breaks = Vec::new();
    for block in lines.chunk_by(|a, b| a.is_code == b.is_code && !a.is_fence()) {
        breaks.extend(breaks_in(block).into_iter().map(|(index, blanks)| (start + index, blanks)));
        start += block.len();
    }
    if breaks.is_empty() {
        return;
    }
    let (mut breaks, mut index) = (breaks.into_iter().peekable(), 0);
    lines.dedup_by(|next, line| {
        index += 1;
        let Some((_, blanks)) = breaks.next_if(|(at, _)| *at == index) else { return false };
        line.text.to_mut().extend([&" ".repeat(blanks), &*next.text]);
        line.raw = &text[line.offset..next.offset + next.raw.len()];
        true
    });
}

/// The index of each line that goes on from the one above it, and how many blanks stand between them.
fn breaks_in(block: &[PastedLine]) -> Vec<(usize, usize)> {
    // A sentence is as long as its writer liked, and mail leaves a long word whole.
    let mut edge = NARROWEST - 1;
    for line in block {
        if line.raw.len() > edge && width(line) > edge && line.text.contains(' ') && !speech::is_prose(&line.text) {
            edge = width(line);
        }
    }
    if edge < NARROWEST {
        return Vec::new();
    }
    let at_last_column = by_terminal(block, edge);
    if at_last_column.is_empty() && MAIL_WIDTHS.contains(&edge) { by_mail(block, edge) } else { at_last_column }
}

fn by_terminal(block: &[PastedLine], edge: usize) -> Vec<(usize, usize)> {
    // Copying may drop the blank in a line's last column, and an edit may shift the rest by a letter or two.
    let is_full = |line: &PastedLine| line.raw.len() + 2 >= edge && (edge - 2..=edge).contains(&width(line));
    let full: Vec<usize> = (1..block.len()).filter(|&index| is_full(&block[index - 1])).collect();
    let is_cut = |&index: &usize| trailing_blanks(&block[index - 1]) < 12 && goes_on(&block[index - 1], &block[index]);
    let cut: Vec<usize> = full.iter().copied().filter(is_cut).collect();
    let widths = || cut.iter().map(|&index| width(&block[index - 1]));
    let commonest = (edge - 2..=edge).max_by_key(|wanted| widths().filter(|own| own == wanted).count()).unwrap_or(edge);
    let is_at_one_column = 3 * widths().filter(|own| *own == commonest).count() >= 2 * cut.len();
    let is_between_words = |&index: &usize| width(&block[index - 1]) < commonest;
    let is_mail = MAIL_WIDTHS.contains(&edge) && (edge < 80 || !is_at_one_column);
    if cut.len() < 2 || 2 * cut.len() <= full.len() || is_mail {
        return Vec::new();
    }
    let margin = block.iter().filter(|line| !line.is_blank()).map(|line| line.indent).min().unwrap_or(0);
    let blanks = |index: usize| {
        let dropped = usize::from(is_at_one_column && is_between_words(&index));
        (trailing_blanks(&block[index - 1]) + block[index].indent - margin).max(dropped)
    };
    cut.iter().map(|&index| (index, blanks(index))).collect()
}

fn by_mail(block: &[PastedLine], edge: usize) -> Vec<(usize, usize)> {
    let is_cut = |&index: &usize| {
        let (line, next) = (&block[index - 1], &block[index]);
        let gap = if speech::has_columns(&line.text) && next.text.contains("  ") { 8 } else { 1 };
        let first_word = next.text.split(' ').next().unwrap_or_default();
        next.indent == 0 && width(line) + gap + first_word.len() > edge && goes_on(line, next)
    };
    let (mut cut, mut start) = (Vec::new(), 0);
    for index in 1..block.len() {
        match is_cut(&index) && !is_next_row(&block[start].text, &block[index].text) {
            true => cut.push(index),
            false => start = index,
        }
    }
    let is_quoted = cut.iter().all(|&index| block[index].raw.starts_with('>'));
    let is_in_log = cut.first().is_some_and(|&index| speech::is_stamped(&block[index - 1].text));
    if cut.len() < 3 && !is_quoted && !is_in_log {
        return Vec::new();
    }
    // The rest of each row of a table starts at one column again.
    let is_row = |index: usize| speech::has_columns(&block[index - 1].text) && speech::has_columns(&block[index].text);
    let blanks =
        |index: usize| if is_row(index) { (edge + 3).saturating_sub(width(&block[index - 1])).max(3) } else { 1 };
    cut.into_iter().map(|index| (index, blanks(index))).collect()
}

/// Whether a line can be the rest of the one above it, as it starts nothing of its own.
fn goes_on(line: &PastedLine, next: &PastedLine) -> bool {
    let starts_something = pattern!(
        r"(?-u)^(?:[$#%*-] |\[[a-z/-]+\] |[\w.-]+@[\w.-]+[: ]|kubectl |NAME(?:SPACE)? |(?:[\w<>.-]+ +){0,2}(?:Normal|Warning) +[A-Z]|at [\w.$]+\(",
        r#"|File "|Traceback |panic: |(?:Error|error|Caused by): |[A-Z][\w -]{0,30}:(?:$|  ))"#,
    );
    let is_field = next.indent > 0 && !next.key().is_empty() && !next.key().contains(' ');
    !next.is_blank()
        && !line.is_blank()
        && !next.is_fence()
        && !line.raw.trim_end().ends_with(['│', '|'])
        && next.indent < 12
        && !is_field
        && !starts_something.is_match(&next.text)
        && !speech::is_stamped(&next.text)
        && !speech::is_personal(&next.text)
        && !is_next_row(&line.text, &next.text)
        && !(speech::is_prose(&line.text) && line.text.ends_with([':', '.', '?']) && line.indent == 0)
}

/// Whether two lines start with the same word or have their second columns in one place, or a row follows a sentence.
fn is_next_row(upper: &str, lower: &str) -> bool {
    if upper.split(' ').next() == lower.split(' ').next() && lower.split(' ').count() > 3 {
        return true;
    }
    let second_column = |text: &str| text.find("  ").map(|gap| text.len() - text[gap..].trim_start().len());
    match (second_column(upper), second_column(lower)) {
        (None, Some(_)) => speech::has_columns(lower),
        (upper, lower) => upper.is_some() && upper == lower,
    }
}

fn width(line: &PastedLine) -> usize {
    line.raw.trim_end_matches(['\r', '\n']).chars().count()
}

fn trailing_blanks(line: &PastedLine) -> usize {
    line.raw.trim_end_matches(['\r', '\n']).bytes().rev().take_while(|byte| *byte == b' ').count()
}
