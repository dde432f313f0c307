//! A cursor does the second step of a search for one log. It dates and masks the lines that were set aside, and matches
//! them again.

use std::collections::VecDeque;
use std::io::{self, BufRead};

use jiff::Timestamp;

use super::grep::Grep;
use crate::facts::logs::LogLine;
use crate::mask;
use crate::model::log::unstamped;

/// Stands where lines were left out. It is a colour code, of which the text has been stripped.
pub(super) const GAP: &[u8] = b"\x1b[m\n";

/// Which lines of a log are wanted.
#[derive(Clone)]
pub struct Query {
    pub grep: Option<Grep>,
    /// The lines of context around each match.
    pub before: usize,
    pub after: usize,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    pub is_masked: bool,
}

impl Default for Query {
    fn default() -> Self {
        Self { grep: None, before: 0, after: 0, since: None, until: None, is_masked: true }
    }
}

impl Query {
    pub(super) fn has_period(&self) -> bool {
        self.since.is_some() || self.until.is_some()
    }

    /// A line without a time is in no period.
    pub(super) fn covers(&self, time: Option<Timestamp>) -> bool {
        !self.has_period() || time.is_some() && time >= self.since && self.until.is_none_or(|until| time <= Some(until))
    }
}

pub struct Shown {
    /// Its own, or that of the line which it goes on from.
    pub time: Option<Timestamp>,
    /// Masked, and without the kubelet's time.
    pub text: String,
    /// False for context.
    pub is_match: bool,
    /// Whether the line before it in its log is shown too.
    pub(super) is_adjacent: bool,
    /// Whether no other log's line may come between the two.
    pub(super) is_bound: bool,
    /// Its place in the merge: the time of the match that it belongs to.
    pub(super) order: Option<Timestamp>,
}

pub(super) struct Cursor<'q, R> {
    reader: R,
    query: &'q Query,
    now: Option<Timestamp>,
    tally: mask::Tally,
    run: Run,
    ready: VecDeque<Shown>,
    order: Option<Timestamp>,
    /// How many matches had no time, and so fell out of the period.
    pub undated: usize,
}

/// What holds for consecutive lines.
#[derive(Default)]
struct Run {
    masker: mask::Lines,
    time: Option<Timestamp>,
    /// The lines that would be context if the next one matched.
    waiting: VecDeque<Shown>,
    owed: usize,
    is_last_shown: bool,
}

impl<'q, R: BufRead> Cursor<'q, R> {
    pub fn new(reader: R, query: &'q Query, now: Option<Timestamp>) -> Self {
        let (tally, run, ready, order, undated) = Default::default();
        Self { reader, query, now, tally, run, ready, order, undated }
    }

    pub fn peek(&mut self) -> io::Result<Option<&Shown>> {
        let mut bytes = Vec::new();
        while self.ready.is_empty() && self.reader.read_until(b'\n', &mut bytes)? > 0 {
            match bytes == GAP {
                true => self.run = Run::default(),
                false => self.take_line(String::from_utf8_lossy(&bytes).trim_end_matches(['\r', '\n'])),
            }
            bytes.clear();
        }
        Ok(self.ready.front())
    }

    /// The line that [`Self::peek`] gave.
    pub fn pop(&mut self) -> Option<Shown> {
        self.ready.pop_front()
    }

    fn take_line(&mut self, raw: &str) {
        let (query, run) = (self.query, &mut self.run);
        let (own_time, bare) = dated(raw, self.now);
        run.time = own_time.or(run.time);
        let text = if query.is_masked { run.masker.mask(bare, &mut self.tally) } else { bare.into() };
        let is_found = query.grep.as_ref().is_none_or(|grep| {
            let (stamp, is_changed) = (&raw[..raw.len() - bare.len()], text != bare);
            grep.accepts(&text, is_changed) || !stamp.is_empty() && grep.accepts(&format!("{stamp}{text}"), is_changed)
        });
        self.undated += usize::from(is_found && run.time.is_none() && query.has_period());
        let is_match = is_found && query.covers(run.time);
        let (is_adjacent, order) = (run.is_last_shown, self.order);
        let mut line = Shown { time: run.time, text: text.into(), is_match, is_adjacent, is_bound: is_adjacent, order };
        run.is_last_shown = is_match || run.owed > 0;
        if is_match {
            self.order = run.time.or(self.order);
            run.owed = query.after;
            run.waiting.push_back(line);
            for (index, mut line) in run.waiting.drain(..).enumerate() {
                line.is_adjacent |= index > 0;
                line.is_bound = index > 0 || line.is_adjacent && own_time.is_none();
                self.ready.push_back(Shown { order: self.order, ..line });
            }
        } else if run.owed > 0 {
            run.owed -= 1;
            self.ready.push_back(line);
        } else {
            line.is_bound = false;
            run.waiting.push_back(line);
            run.waiting.drain(..run.waiting.len().saturating_sub(query.before));
        }
    }
}

/// A line's time, and the line without the time that a kubelet or a runtime has put before it.
pub(super) fn dated(raw: &str, now: Option<Timestamp>) -> (Option<Timestamp>, &str) {
    let (stamp, text) = unstamped(raw);
    match stamp.and_then(|stamp| stamp.parse().ok()) {
        Some(time) => (Some(time), text),
        // Every form of time has a colon in it or before it.
        None if !raw.contains(':') => (None, raw),
        None => (LogLine::time_in(raw, now), raw),
    }
}
