//! Each row of a table becomes an object, which takes over a kilobyte however short the row is.
//!
//! So once half the limit on objects is used, rows that show nothing wrong are left out, and the rest is kept for those
//! that do. No cluster that Kubernetes supports has that many pods.

use std::hash::BuildHasher;
use std::ops::ControlFlow;

use foldhash::quality::FixedState;

use super::scanner::{Scanner, Unfinished, WINDOW_EDGE};
use crate::input::text::command::Command;
use crate::input::text::line::PastedLine;
use crate::input::text::output::{About, PastedOutput};
use crate::input::text::table::{TableReader, TableRow};
use crate::input::text::view::ObjectView;
use crate::input::text::{listed, speech};
use crate::model::{Gap, Subject, kinds};
use crate::wording::words::thousands;

impl Scanner<'_> {
    /// Reads the table that starts at the first line, if one does, and gives the number of lines read.
    pub(super) fn table(&mut self, lines: &[PastedLine], command: &Command) -> Option<usize> {
        let (table, header) = TableReader::at(lines, command)?;
        self.start_objects(&lines[0]);
        Some(header + self.rows(table, &lines[header..], command))
    }

    pub(super) fn rows(&mut self, mut table: TableReader, lines: &[PastedLine], command: &Command) -> usize {
        let until = lines.len() - if self.has_more { WINDOW_EDGE } else { 0 };
        let is_crowded = self.read.count() > self.most_objects / 2;
        let (mut troubled, mut first_left_out) = (std::mem::take(&mut self.troubled), None);
        let wants = |row: &TableRow| {
            let name = FixedState::default().hash_one(row.subject_name());
            troubled.extend((!row.shows_nothing_wrong()).then_some(name));
            // A later row of an object that was in trouble tells that it has recovered.
            let is_wanted = !is_crowded || troubled.contains(&name);
            first_left_out = first_left_out.or((!is_wanted).then_some(row.line.number));
            is_wanted
        };
        let mut asked = Some(listed::kinds_asked(command));
        let length = table.read(lines, until, command, wants, |view, line| {
            // Only the first row tells whether the table answers the command.
            self.section.progress.has_answer |= asked.take().is_some_and(|kinds| kinds.contains(&view.kind.as_str()));
            self.keep_if_troubled(&view, line);
            self.add(view);
            ControlFlow::Continue(())
        });
        self.troubled = troubled;
        self.note_left_out(first_left_out);
        self.section.progress.is_partial |= !table.is_whole;
        let may_go_on = self.has_more && length > 0 && lines[length.min(until)..until].iter().all(PastedLine::is_blank);
        self.unfinished = may_go_on.then_some(Unfinished::Table(table));
        length
    }

    fn note_left_out(&mut self, line: Option<u32>) {
        let Some(line) = line.filter(|_| self.first_left_out.is_none()) else { return };
        self.first_left_out = Some(line);
        let reason = format!(
            "from here on, ready pods and Normal events were left out, as the paste shows over {} objects; to read all, raise --max-held-size",
            thousands(self.most_objects as i64 / 2),
        );
        self.read.paste.gaps.push(Gap::new(format!("{}:{line}", self.path), reason));
    }

    /// Keeps a row as output if it tells of trouble in columns that no rule knows.
    fn keep_if_troubled(&mut self, view: &ObjectView, line: &PastedLine) {
        if kinds::named(&view.kind).is_some_and(|kind| !kind.is_custom()) {
            return;
        }
        let cells = line.text.split_once(view.name.as_str()).map_or("", |(_, cells)| cells);
        let is_troubled = speech::speaks_of_failure(cells) || cells.contains("Degraded") || cells.contains("OutOfSync");
        if is_troubled && view.body.items("status.conditions").is_empty() {
            let about = About::Object(Subject::new(&view.kind, &view.namespace, &view.name));
            let output = self.attributed(self.part_of(line, &line.text), line.origin(), None);
            self.read.paste.outputs.push(PastedOutput { program: "kubectl".into(), about, ..output });
        }
    }
}
