//! This cuts a probe log into rows, each with its time and its other cells.

use std::ops::Range;

use itertools::Itertools;
use jiff::Timestamp;

use super::columns::Role;
use super::values::{seconds, status};
use crate::mask::pattern;
use crate::model::Str;
use crate::model::clock::{self, TimeError};

/// A line that is neither blank nor a comment.
#[derive(Clone, Copy)]
pub struct ProbeLine<'a> {
    pub text: &'a str,
    pub number: u32,
    /// Where it starts in the log.
    pub offset: usize,
}

impl ProbeLine<'_> {
    pub fn bytes(&self) -> Range<usize> {
        self.offset..self.offset + self.text.len()
    }

    pub fn words(&self) -> impl Iterator<Item = regex::Match<'_>> {
        // curl writes its six decimals with a comma in some locales.
        let word = pattern!(r#"(?-u)(?:\d{1,2},\d{6}|0,\d\d+)s?\b|(?u:[^\s,;|"])+"#);
        word.find_iter(self.text)
    }
}

/// `number` is the first line's.
pub fn lines(body: &str, number: u32) -> impl Iterator<Item = ProbeLine<'_>> + Clone {
    let mut offset = 0;
    body.split_inclusive('\n').zip(number..=u32::MAX).filter_map(move |(raw, number)| {
        // With -S, curl's own complaint lands among the samples.
        let uncut = raw.split("curl: (").next().unwrap_or_default();
        let is_filler = |c: char| c.is_whitespace() || c == '\0';
        let text = uncut.trim_start_matches(is_filler);
        let line =
            ProbeLine { text: text.trim_end_matches(is_filler), number, offset: offset + uncut.len() - text.len() };
        offset += raw.len();
        let is_blank = line.text.trim_start_matches([',', ';', '|', '-', '`', ' ', '\t']).is_empty();
        (!is_blank && !line.text.starts_with('#')).then_some(line)
    })
}

pub struct ProbeRow<'a> {
    pub line: ProbeLine<'a>,
    pub time: Option<Result<Timestamp, TimeError>>,
    pub cells: Vec<Str>,
    pub url: Option<Str>,
    /// It goes on in words, as an access log does.
    pub has_prose: bool,
}

impl<'a> ProbeRow<'a> {
    fn new(line: ProbeLine<'a>, time: Option<Result<Timestamp, TimeError>>, cells: Vec<Str>) -> Self {
        let is_url = |cell: &str| cell.starts_with("http://") || cell.starts_with("https://");
        let is_label = |cell: &str| cell.len() < 3 || ["HTTP", "HTTP:", "status:"].contains(&cell);
        let has_prose = !cells.iter().all(|cell| is_label(cell) || is_url(cell) || seconds(cell, 1.0).is_some());
        Self { line, time, url: cells.iter().find(|cell| is_url(cell)).cloned(), cells, has_prose }
    }

    pub fn is_timed_sample(&self) -> bool {
        self.time.is_some() && self.cells.iter().any(|cell| status(cell).is_some())
    }
}

/// Rows under a header with a delimiter. Their cells are in the header's order, and a time's are empty.
pub fn delimited<'a>(
    body: &'a str,
    lines: impl Iterator<Item = ProbeLine<'a>>,
    delimiter: u8,
) -> impl Iterator<Item = ProbeRow<'a>> {
    let mut lines = lines.peekable();
    let start = lines.peek().map_or(body.len(), |line| line.offset);
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    let mut reader = builder.from_reader(&body.as_bytes()[start..]);
    let (mut record, mut times) = (csv::StringRecord::new(), TimeFinder::default());
    lines.map(move |line| {
        // A line inside a quoted cell has no record of its own.
        record.clear();
        while start + reader.position().byte() as usize <= line.offset
            && reader.read_record(&mut record).unwrap_or(false)
        {}
        let mut cells = record.iter().map(Str::from).collect_vec();
        let (span, time) = times.find(&cells, |span| cells[span].join(" ")).unzip();
        cells[span.unwrap_or_default()].fill(Str::default());
        ProbeRow::new(line, time, cells)
    })
}

/// Rows of words. Under a header a time is one empty cell. Without one, only the numbers are cells.
pub fn of_words<'a>(
    lines: impl Iterator<Item = ProbeLine<'a>>,
    has_header: bool,
) -> impl Iterator<Item = ProbeRow<'a>> {
    let mut times = TimeFinder::default();
    lines.map(move |line| {
        let words = line.words().take(32).collect_vec();
        let named = |word: &regex::Match| {
            let is_name = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
            let split = word.as_str().split_once('=').filter(|(name, _)| is_name(name));
            split.map_or((None, word.range()), |(name, _)| {
                (Some(Role::of(name)), word.start() + name.len() + 1..word.end())
            })
        };
        let (roles, spans): (Vec<_>, Vec<_>) = words.iter().map(named).unzip();
        let cells = spans.iter().map(|span| Str::from(&line.text[span.clone()])).collect_vec();
        let text_of = |span: Range<usize>| line.text[spans[span.start].start..spans[span.end - 1].end].into();
        let (span, time) = times.find(&cells, text_of).unzip();
        let mut cells = roles.into_iter().zip(cells).collect_vec();
        cells.splice(span.clone().unwrap_or_default(), span.map(|_| (None, Str::default())));
        if !has_header && cells.iter().any(|(role, _)| *role == Some(Role::Status)) {
            // `name=value` says which is which, so put them in the usual order.
            cells.retain(|(role, cell)| role.is_none_or(|role| role < Role::OtherNumber) || cell.contains("://"));
            cells.sort_by_key(|(role, _)| role.unwrap_or(Role::Unknown));
        }
        let mut row = ProbeRow::new(line, time, cells.into_iter().map(|(_, cell)| cell).collect());
        row.cells.retain(|cell| has_header || seconds(cell, 1.0).is_some());
        row
    })
}

/// Remembers which cells held the last row's time, since trying them all is slow.
#[derive(Default)]
struct TimeFinder {
    last: Option<Range<usize>>,
}

impl TimeFinder {
    /// The leftmost and longest run of cells that is a time, even one that lacks its zone.
    fn find(
        &mut self,
        cells: &[Str],
        text_of: impl Fn(Range<usize>) -> String,
    ) -> Option<(Range<usize>, Result<Timestamp, TimeError>)> {
        /// `Mon Sep 14 12:25:00 PM UTC 2026`
        const LONGEST: usize = 7;
        let read = |span: Range<usize>| {
            let last = &cells.get(span.clone())?[span.len() - 1];
            let is_number = seconds(last, 1.0).is_some();
            let may_end = !is_number || if span.len() == 1 { last.len() >= 10 } else { last.len() == 4 };
            let text = may_end.then(|| text_of(span.clone())).filter(|text| is_number || text.contains(':'))?;
            let time = clock::parse(text.trim_matches(|c: char| c.is_whitespace() || "[]:->".contains(c)), None);
            (!matches!(time, Err(TimeError::Unreadable(_)))).then_some((span, time))
        };
        let all =
            (0..cells.len().min(8)).flat_map(|start| (1..=LONGEST).rev().map(move |length| start..start + length));
        let found = self.last.clone().into_iter().chain(all).find_map(read)?;
        self.last = Some(found.0.clone());
        Some(found)
    }
}
