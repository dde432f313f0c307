//! A section is what follows one command. It is read block by block, and each block is given to the first reader that
//! knows it.

use std::rc::Rc;

use super::contents::LineKind;
use super::remarks::is_slip;
use super::scanner::{Scanner, Section, Unfinished};
use crate::input::limits;
use crate::input::text::command::{Command, Verb};
use crate::input::text::edges::is_other_output;
use crate::input::text::line::PastedLine;
use crate::input::text::listed::{self, ListOutcome, Listed};
use crate::input::text::output::PastedOutput;
use crate::input::text::view::SeenAs;
use crate::input::text::{describe, quoted, speech, unit};
use crate::model::Gap;
use crate::wording::words::thousands;

/// A block is started only with this many lines at hand, unless they are all that its section has.
const LOOKAHEAD: usize = 4096;
/// A description is read in one piece, and the window grows for it up to this many lines.
const LONGEST_DESCRIPTION: usize = 100_000;
/// People quote a few events. Any more are named as unread.
const MOST_QUOTES: usize = 20;
/// Only the end of a longer line introduces what follows it.
const LONGEST_INTRODUCTION: usize = 2000;

impl Scanner<'_> {
    /// `typed` are the lines of the command.
    pub(super) fn open_section(&mut self, mut command: Command, typed: &[PastedLine]) {
        if let Some(first) = typed.first() {
            self.read.has_commands |= command.verb != Verb::Other;
            let kind = if command.verb == Verb::Other { LineKind::OtherCommand } else { LineKind::Known };
            typed.iter().for_each(|line| self.keep(line, kind));
            if first.text.contains('`') {
                self.excerpt(first);
            }
        }
        if command.verb == Verb::UseNamespace {
            self.namespace = command.namespace.clone();
        } else if command.namespace.is_empty() {
            command.namespace = self.namespace.clone();
        }
        match command.verb {
            Verb::UseContext => self.context = command.context.clone(),
            Verb::Get | Verb::Describe | Verb::Logs => {
                let context = if command.context.is_empty() { &self.context } else { &command.context };
                self.read.paste.contexts.insert(context.clone());
            }
            Verb::UseNamespace | Verb::Other => {}
        }
        self.introduction.clear();
        (self.is_below_command, self.follows_blank) = (command.verb != Verb::Logs, false);
        self.section = Section { command: Rc::new(command), ..Section::default() };
    }

    pub(super) fn read_to_end_of_section(&mut self, lines: &[PastedLine]) {
        self.has_more = false;
        self.read_blocks(lines, 0);
        self.unfinished = None;
        let Section { command, origin, progress } = &self.section;
        let Some(origin) = origin.filter(|_| command.lists_all() && progress.has_answer && !progress.is_partial) else {
            return;
        };
        let namespace = (!command.all_namespaces).then_some(&command.namespace);
        for kind in listed::kinds_asked(command).into_iter().filter(|kind| !progress.denied.contains(kind)) {
            let listed =
                Listed { kind: kind.into(), namespace: namespace.cloned(), outcome: ListOutcome::Whole, origin };
            self.read.paste.listed.push(listed);
        }
    }

    /// Reads the start of a section that goes on beyond these lines, and gives the number of lines read.
    pub(super) fn read_while_far_from_end(&mut self, lines: &[PastedLine]) -> usize {
        self.has_more = true;
        self.read_blocks(lines, LOOKAHEAD)
    }

    /// Whether too much is held to read on. A list of documents is never cut, because its start would pass for all of it.
    pub(super) fn stops_at(&mut self, next: &PastedLine) -> bool {
        let is_in_documents = matches!(self.unfinished, Some(Unfinished::Documents { .. }));
        let stops = self.read.count() > self.most_objects && !is_in_documents;
        if stops {
            let past = limits::past("pasted object", thousands(self.most_objects as i64), "max-held-size");
            let about = format!("{}:{}", self.path, next.number);
            self.read.paste.gaps.push(Gap::damage(about, format!("the paste from here on was left out: {past}")));
        }
        stops
    }

    /// Stops once no more than `left` lines are unread, and gives the number of lines read.
    fn read_blocks(&mut self, lines: &[PastedLine], left: usize) -> usize {
        self.section.origin = self.section.origin.or(lines.first().map(PastedLine::origin));
        let mut rest = lines;
        while rest.len() > left {
            let Some(length) = self.block(rest) else { break };
            let (block, below) = rest.split_at(length.min(rest.len()));
            if let Some(last) = block.last() {
                let stays_in_code = || below.first().is_some_and(|next| next.is_code);
                self.is_below_command &= !last.is_code || last.is_blank() || stays_in_code();
                self.follows_blank = last.is_blank();
            }
            rest = below;
        }
        lines.len() - rest.len()
    }

    /// Reads whatever starts or goes on at the first line, and gives its length. None if it needs more lines.
    /// A log and the rest of an unfinished block may have no line.
    fn block(&mut self, lines: &[PastedLine]) -> Option<usize> {
        let command = &*self.section.command.clone();
        match self.unfinished.take() {
            Some(Unfinished::Table(table)) => return Some(self.rows(table, lines, command)),
            Some(Unfinished::Usage { heading }) => return Some(self.usage(heading, lines, command).unwrap_or(0)),
            Some(Unfinished::Log(source)) => return Some(self.rest_of_log(source, lines, command)),
            Some(Unfinished::Documents { margin }) => return Some(self.rest_of_documents(margin, lines)),
            Some(Unfinished::Output(start)) => return Some(self.rest_of_passage(start, lines, command)),
            None if command.verb == Verb::Logs => return Some(self.log(lines, command)),
            None if lines[0].is_blank() => return Some(lines.iter().take_while(|line| line.is_blank()).count()),
            None if lines[0].is_fence() => return Some(1),
            None => {}
        }
        if let Some(length) = self.series(lines, command).or_else(|| self.table(lines, command)) {
            return Some(length);
        }
        if describe::starts(lines, command) {
            let length = describe::length(lines, is_other_output);
            if self.may_go_on(lines, length) && lines.len() < LONGEST_DESCRIPTION {
                return None;
            }
            self.description(&lines[..length.min(lines.len())], command);
            return Some(length);
        }
        let length = (self.unit(lines, command))
            .or_else(|| self.documents(lines, command))
            .or_else(|| self.message(lines, command))
            .or_else(|| self.passage(lines, command));
        Some(length.unwrap_or_else(|| self.sentence(&lines[0], command)))
    }

    fn description(&mut self, lines: &[PastedLine], command: &Command) {
        let previous = self.read.paste.views.last().filter(|it| it.seen_as == SeenAs::Described && it.kind != "Event");
        let views = describe::read(lines, command, previous);
        // Whoever cut the head off a description may have left out others.
        self.section.progress.is_partial |= lines[0].key() != "Name";
        if let Some(first) = views.first() {
            self.section.progress.has_answer |= listed::kinds_asked(command).contains(&first.kind.as_str());
            self.start_objects(&lines[0]);
            views.into_iter().for_each(|view| self.add(view));
        } else if command.prints_data() || lines.iter().any(quoted::is_in) {
            lines.iter().for_each(|line| self.prose(line, command));
        } else {
            self.output(lines, Some(command).filter(|it| it.verb == Verb::Describe), false);
        }
    }

    /// The status of a systemd unit, and the lines of its journal.
    fn unit(&mut self, lines: &[PastedLine], command: &Command) -> Option<usize> {
        unit::name(lines)?;
        let status = unit::length(lines);
        let lines = &lines[..status + unit::journal_length(&lines[status..])];
        let unit = unit::read(lines, self.text_of(lines), &command.host, self.offset);
        self.read.paste.units.extend(unit);
        if let Some(first) = (status..lines.len()).find(|&index| !lines[index].is_blank()) {
            self.output(&lines[first..], None, false);
        }
        Some(lines.len())
    }

    /// A message of kubectl or of `date`. An error may go on for several lines.
    fn message(&mut self, lines: &[PastedLine], command: &Command) -> Option<usize> {
        let line = Some(&lines[0]).filter(|line| self.remark(line, command))?;
        match speech::is_printed(&line.text) {
            true if is_slip(&line.text) => {
                self.output(&lines[..1], Some(command).filter(|it| it.program == "kubectl"), true)
            }
            true => return self.passage(lines, command).or(Some(1)),
            false => self.keep(line, LineKind::Known),
        }
        self.introduction.clear();
        Some(1)
    }

    /// A line of prose, which introduces whatever follows it.
    fn sentence(&mut self, line: &PastedLine, command: &Command) -> usize {
        let is_caption = line.text.ends_with(':') && line.text.len() < 30 && !self.section.progress.has_answer;
        self.is_below_command =
            self.is_below_command && (is_caption || command.prints_data() && !speech::is_prose(&line.text));
        self.prose(line, command);
        // `Logs:` says less than the sentence above it.
        let is_label = line.text.split(' ').nth(3).is_none() && self.introduction.len() < 400;
        self.introduction.truncate(if is_label { self.introduction.len() } else { 0 });
        let end = &line.text[line.text.ceil_char_boundary(line.text.len().saturating_sub(LONGEST_INTRODUCTION))..];
        self.introduction.extend([if self.introduction.is_empty() { "" } else { " " }, &end.to_lowercase()]);
        1
    }

    fn prose(&mut self, line: &PastedLine, command: &Command) {
        self.keep(line, LineKind::Prose);
        if command.prints_data() && self.is_below_command {
            return;
        }
        match quoted::read(line, command).filter(|_| self.read.quotes.len() < MOST_QUOTES) {
            Some(quote) => {
                let event = quote.views.iter().find(|view| view.kind == "Event");
                let message = self.part_of(line, event.map_or(&*line.text, |event| event.body.text("message")));
                self.unquoted.push(PastedOutput { is_certain: true, ..self.attributed(message, line.origin(), None) });
                self.read.quotes.push(quote);
            }
            None => self.excerpt(line),
        }
    }
}
