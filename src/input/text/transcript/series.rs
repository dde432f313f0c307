//! A paste can hold metrics, as the tables of `kubectl top` and as lines of Prometheus's text format.

use super::contents::LineKind;
use super::scanner::{Scanner, Unfinished};
use crate::input::metrics::{exposition, top};
use crate::input::text::command::Command;
use crate::input::text::line::PastedLine;

impl Scanner<'_> {
    /// Reads the series that start at the first line, if any do, and gives the number of their lines.
    pub(super) fn series(&mut self, lines: &[PastedLine], command: &Command) -> Option<usize> {
        let first = &lines[0];
        if top::is_heading(&first.text) {
            let heading = first.text.to_string();
            top::read(first.file, self.path, "", [(0, heading.as_str())].into_iter())?;
            self.keep(first, LineKind::Known);
            return Some(1 + self.usage(heading, &lines[1..], command).unwrap_or(0));
        }
        let lines = &lines[..lines.iter().take_while(|line| exposition::is_labelled_sample(&line.text)).count()];
        let paste = &mut self.read.paste;
        paste.series.extend(exposition::read(lines.first()?.file, self.path, numbered(lines), &mut paste.gaps));
        lines.iter().for_each(|line| self.keep(line, LineKind::Known));
        Some(lines.len())
    }

    /// Reads the rows of `kubectl top` that start at the first line, and gives their number.
    pub(super) fn usage(&mut self, heading: String, lines: &[PastedLine], command: &Command) -> Option<usize> {
        let table = [(0, heading.as_str())].into_iter().chain(numbered(lines));
        let (series, with_heading) = top::read(lines.first()?.file, self.path, &command.namespace, table)?;
        let length = with_heading - 1;
        self.read.paste.series.extend(series);
        lines[..length].iter().for_each(|line| self.keep(line, LineKind::Known));
        self.unfinished = self.may_go_on(lines, length).then_some(Unfinished::Usage { heading });
        Some(length)
    }
}

fn numbered<'l>(lines: &'l [PastedLine]) -> impl Iterator<Item = (u32, &'l str)> {
    lines.iter().map(|line| (line.number, &*line.text))
}
