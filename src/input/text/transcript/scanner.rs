//! The scanner holds what is known while a paste is read from top to bottom. The other files here each add to it how
//! one kind of block is read.

use std::ops::Range;
use std::rc::Rc;

use foldhash::HashSet;
use jiff::Timestamp;
use jiff::tz::Offset;

use super::contents::{LineKind, Transcript};
use crate::input::text::command::Command;
use crate::input::text::line::PastedLine;
use crate::input::text::output::PastedOutput;
use crate::input::text::table::TableReader;
use crate::input::text::view::ObjectView;
use crate::input::text::{time, unread};
use crate::model::{LogSource, Origin, Str, Text};

/// A block that ends this near to the end of the window may only seem to end, as its reader looks ahead.
pub const WINDOW_EDGE: usize = 256;
/// How many lines of an unfinished block are left to its next stretch, which gives a log a tail of the usual length.
const LEFT_FOR_LATER: usize = 2048;

pub struct Scanner<'a> {
    pub path: &'a str,
    pub text: &'a str,
    pub most_objects: usize,
    /// The zone of the machine that it was made on.
    pub offset: Option<Offset>,
    has_sought_zone: bool,
    pub date: Option<Timestamp>,
    /// As last set by `kubens` or `kubectl config set-context`.
    pub namespace: Str,
    /// As last set by `kubectx` or `kubectl config use-context`.
    pub context: Str,
    pub section: Section,
    /// The section goes on beyond the lines at hand.
    pub has_more: bool,
    pub unfinished: Option<Unfinished>,
    /// The last line of prose, in small letters.
    pub introduction: String,
    /// Nothing but its output has come since the last command.
    pub is_below_command: bool,
    pub follows_blank: bool,
    /// The last line that was tried as a piece of YAML.
    pub yaml_until: u32,
    /// Each quoted event as plain output, in case it cannot be an event.
    pub unquoted: Vec<PastedOutput>,
    /// The lines of prose that look like evidence.
    unread: Vec<u32>,
    /// Hashes of the names in the rows that showed something wrong.
    pub troubled: HashSet<u64>,
    /// The number of the first row that was left out because there are too many.
    pub first_left_out: Option<u32>,
    pub read: Transcript,
}

/// One command, and what follows it up to the next.
#[derive(Default)]
pub struct Section {
    pub command: Rc<Command>,
    /// Its first line below the command.
    pub origin: Option<Origin>,
    pub progress: Progress,
}

/// What the output of one command has shown so far.
#[derive(Default)]
pub struct Progress {
    pub has_answer: bool,
    pub is_partial: bool,
    pub denied: Vec<&'static str>,
}

/// A block that goes on beyond the window, with what its next stretch needs to know.
pub enum Unfinished {
    Table(TableReader),
    /// A table of `kubectl top`.
    Usage {
        heading: String,
    },
    Log(LogSource),
    Documents {
        margin: usize,
    },
    Output(OutputStart),
}

/// What the first line of a program's output tells of where that output ends.
#[derive(Clone, Copy)]
pub struct OutputStart {
    pub indent: usize,
    pub is_code: bool,
}

impl<'a> Scanner<'a> {
    pub fn new(path: &'a str, text: &'a str, most_objects: usize) -> Self {
        Self {
            path,
            text,
            most_objects,
            offset: None,
            has_sought_zone: false,
            date: None,
            namespace: Str::default(),
            context: Str::default(),
            section: Section::default(),
            has_more: false,
            unfinished: None,
            introduction: String::new(),
            is_below_command: false,
            follows_blank: false,
            yaml_until: 0,
            unquoted: Vec::new(),
            unread: Vec::new(),
            troubled: HashSet::default(),
            first_left_out: None,
            read: Transcript::default(),
        }
    }

    /// Takes the zone from the first time that `describe` printed, before any of these lines is read.
    pub fn find_zone(&mut self, lines: &[PastedLine]) {
        if self.has_sought_zone {
            return;
        }
        let is_time = |line: &&PastedLine| {
            line.text.starts_with(['S', 'C']) && matches!(line.key(), "Start Time" | "CreationTimestamp")
        };
        if let Some(line) = lines.iter().find(is_time) {
            (self.offset, self.has_sought_zone) = (time::offset(&line.text).or(self.offset), true);
        }
    }

    pub fn finish(mut self) -> Transcript {
        self.take_quotes();
        self.read.paste.gaps.extend(unread::gap(self.path, &self.unread));
        self.read
    }

    /// Whether a block of this length, which starts at the first line, may go on beyond the window.
    pub fn may_go_on(&self, lines: &[PastedLine], length: usize) -> bool {
        self.has_more && length + WINDOW_EDGE >= lines.len()
    }

    /// How many lines of a block to read now, if it may go on beyond the window.
    pub fn stretch(&self, lines: &[PastedLine], length: usize) -> Option<usize> {
        self.may_go_on(lines, length).then(|| lines.len() - LEFT_FOR_LATER)
    }

    /// Beside events or YAML, a quote has lost its object and its time, and is only kept if it says something new.
    fn take_quotes(&mut self) {
        let Transcript { paste, quotes, .. } = &mut self.read;
        self.unread.retain(|number| quotes.iter().all(|quote| quote.number != *number));
        if quotes.is_empty() || paste.views.iter().any(|view| view.kind == "Event") || self.text.contains("metadata") {
            let is_new = |output: &PastedOutput| self.text.matches(output.text.body.trim()).nth(1).is_none();
            return paste.outputs.extend(std::mem::take(&mut self.unquoted).into_iter().filter(is_new));
        }
        paste.views.extend(quotes.iter_mut().flat_map(|quote| std::mem::take(&mut quote.views)).map(ObjectView::pack));
    }

    /// Starts a block of objects at its first line.
    pub fn start_objects(&mut self, first: &PastedLine) {
        self.date = first.time.or(self.date);
        self.read.paste.dates.extend(first.time);
        self.introduction.clear();
    }

    pub fn add(&mut self, view: ObjectView) {
        self.read.paste.views.push(ObjectView { date: self.date, ..view }.pack());
    }

    pub fn keep(&mut self, line: &PastedLine, kind: LineKind) {
        self.unread.extend((kind == LineKind::Prose && unread::looks_like_evidence(line)).then_some(line.number));
        self.read.other_lines.add(self.text, line, kind);
    }

    /// Without the indent and the quoting that all of them share with the first.
    pub fn text_of(&self, lines: &[PastedLine]) -> Text {
        let margin = lines.iter().filter(|line| !line.is_blank()).map(|line| line.indent).min().unwrap_or(0);
        let body = match margin == 0 && lines.iter().all(PastedLine::is_verbatim) {
            true => self.text[span(lines)].into(),
            false => lines.iter().map(|line| line.in_place(margin)).collect(),
        };
        Text { file: lines[0].file, path: self.path.into(), first_line: lines[0].number, body }
    }
}

pub fn origin_of(lines: &[PastedLine]) -> Origin {
    Origin { len: span(lines).len().min(u32::MAX as usize - 1) as u32, ..lines[0].origin() }
}

pub fn span(lines: &[PastedLine]) -> Range<usize> {
    lines[0].offset..lines.last().map_or(0, |last| last.offset + last.raw.len())
}
