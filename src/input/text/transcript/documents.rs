//! YAML and JSON in a paste are only marked here. They are parsed later, by the reader of dumps.

use super::contents::DocumentSpan;
use super::scanner::{Scanner, Unfinished, span};
use crate::input::text::command::{Command, Verb};
use crate::input::text::edges::{ends_documents, starts_documents};
use crate::input::text::line::PastedLine;

impl Scanner<'_> {
    /// Marks the documents that start at the first line, if any do, and gives the number of their lines.
    pub(super) fn documents(&mut self, lines: &[PastedLine], command: &Command) -> Option<usize> {
        let first = Some(&lines[0]).filter(|_| starts_documents(lines))?;
        let asked_at = self.section.origin.filter(|_| command.verb == Verb::Get);
        self.section.progress.has_answer |= asked_at.is_some();
        let bytes = first.offset..first.offset;
        self.read.documents.push(DocumentSpan { bytes, line: first.number, asked_at, unquoted: None });
        Some(self.stretch_of_documents(first.indent, lines, 1))
    }

    pub(super) fn rest_of_documents(&mut self, margin: usize, lines: &[PastedLine]) -> usize {
        self.stretch_of_documents(margin, lines, 0)
    }

    /// The first `sure` lines are known to be theirs.
    fn stretch_of_documents(&mut self, margin: usize, lines: &[PastedLine], sure: usize) -> usize {
        let whole = (sure..lines.len()).find(|&at| ends_documents(&lines[at..], margin)).unwrap_or(lines.len());
        let stretch = self.stretch(lines, whole);
        self.unfinished = stretch.map(|_| Unfinished::Documents { margin });
        let lines = &lines[..stretch.unwrap_or(whole)];
        let Some(documents) = self.read.documents.last_mut().filter(|_| !lines.is_empty()) else { return 0 };
        if documents.unquoted.is_some() || !lines.iter().all(PastedLine::is_verbatim) {
            let earlier = || without_margin(&self.text[documents.bytes.clone()], margin);
            documents.unquoted.get_or_insert_with(earlier).extend(lines.iter().map(|line| line.in_place(margin)));
        }
        documents.bytes.end = span(lines).end;
        // Places in the copy stand for places in the file, so it cannot be longer.
        documents.unquoted.take_if(|text| stretch.is_none() && text.len() > documents.bytes.len());
        lines.len()
    }
}

fn without_margin(text: &str, margin: usize) -> String {
    let blanks = |line: &str| line.bytes().take(margin).take_while(|byte| *byte == b' ').count();
    text.split_inclusive('\n').map(|line| &line[blanks(line)..]).collect()
}
