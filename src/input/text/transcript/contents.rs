//! A transcript holds what was read from one paste, and tells what became of each line, which redaction needs.

use std::ops::Range;

use crate::input::text::line::PastedLine;
use crate::input::text::paste::Paste;
use crate::input::text::quoted::Quote;
use crate::model::Origin;

/// YAML or JSON among the other output.
pub struct DocumentSpan {
    pub bytes: Range<usize>,
    pub line: u32,
    /// The command's line, if that says what the documents are a list of.
    pub asked_at: Option<Origin>,
    /// The text to parse, if the lines have a prefix such as a mail's `>`. It is no longer than `bytes`.
    pub unquoted: Option<String>,
}

#[derive(Default)]
pub struct Transcript {
    pub paste: Paste,
    pub documents: Vec<DocumentSpan>,
    /// Whether any line is a kubectl command that prints evidence.
    pub has_commands: bool,
    pub other_lines: OtherLines,
    /// The lines of prose that were read for the event in them.
    pub quotes: Vec<Quote>,
    /// The errors that sentences quote.
    pub excerpts: Vec<Excerpt>,
}

impl Transcript {
    /// How many things it holds that each cost memory, however short their text.
    pub fn count(&self) -> usize {
        self.paste.count() + self.documents.len() + self.other_lines.runs.len()
    }
}

/// The lines that are no part of an object, a log or a unit's status.
#[derive(Default)]
pub struct OtherLines {
    /// By the number of the line.
    kinds: Vec<Option<LineKind>>,
    /// The number of the first line of each run of them, and where the run stands.
    pub runs: Vec<(u32, Range<usize>)>,
}

impl OtherLines {
    /// `text` is the whole paste. Lines are added in order.
    pub fn add(&mut self, text: &str, line: &PastedLine, kind: LineKind) {
        // A run costs as much as a few lines of text, so among very many a blank line no longer parts two.
        const MANY_RUNS: usize = 10_000;
        self.kinds.resize(self.kinds.len().max(line.number as usize + 1), None);
        self.kinds[line.number as usize] = Some(kind);
        let (are_many, end) = (self.runs.len() > MANY_RUNS, line.offset + line.raw.len());
        let joins = |between: &str| between.is_empty() || are_many && between.trim_ascii_start().is_empty();
        match self.runs.last_mut() {
            Some((_, run)) if text.get(run.end..line.offset).is_some_and(joins) => run.end = end,
            _ => self.runs.push((line.number, line.offset..end)),
        }
    }

    pub fn kind(&self, number: u32) -> Option<LineKind> {
        *self.kinds.get(number as usize)?
    }

    /// Whether any is a command or prose, and so shows that a person put the text together.
    pub fn show_a_writer(&self) -> bool {
        self.kinds.iter().flatten().any(|kind| *kind != LineKind::Output)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum LineKind {
    /// A command whose output is read, or a message of kubectl or `date`.
    Known,
    OtherCommand,
    /// What any other program printed, which is evidence.
    Output,
    /// Also settings, and stored values that a command printed.
    Prose,
}

/// The part of a sentence that a program printed.
pub struct Excerpt {
    pub number: u32,
    pub text: String,
}
