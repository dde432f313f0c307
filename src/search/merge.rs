//! This module merges the lines of many logs by time. Each log keeps its own order.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;

use foldhash::HashMap;
use itertools::Itertools;
use jiff::Timestamp;
use tempfile::SpooledTempFile;

use super::choice::Chosen;
use super::cursor::{Cursor, Query, Shown};
use super::sieve::Sieve;
use crate::input::reread::Sources;

pub struct Hit {
    /// An index into the chosen logs.
    pub log: usize,
    pub line: Shown,
    /// Whether it does not follow the hit before it in one log.
    pub is_apart: bool,
}

#[derive(Default)]
pub struct Outcome {
    pub matches: usize,
    /// Matches that were left out because a period was asked for and they have no time.
    pub undated: usize,
}

/// Hands over each wanted line, the oldest first. `sieve` may have read some of the logs already, for the same query.
pub fn lines(
    sources: Sources,
    logs: &[Chosen],
    query: &Query,
    sieve: Option<Sieve>,
    mut take: impl FnMut(Hit) -> io::Result<()>,
) -> io::Result<Outcome> {
    let mut sieve = sieve.unwrap_or_else(|| Sieve::new(query, sources.limits.object_size));
    let unread = logs.iter().map(|it| it.log.origin).filter(|origin| !sieve.parts.contains_key(origin));
    let unread = unread.sorted().dedup().collect_vec();
    sources.stream(&unread, |origin, reader| sieve.read(origin, reader)).map_err(io::Error::other)?;
    let spool = sieve.error.map_or_else(|| sieve.spool.into_inner().map_err(io::Error::from), Err);
    let spool = RefCell::new(spool.map_err(no_room)?);
    sieve.known.remember();

    let open = |chosen: &Chosen| {
        let part =
            SpooledLog { spool: &spool, range: sieve.parts.get(&chosen.log.origin).cloned().unwrap_or_default() };
        let now = sources.dataset.snapshots.get(chosen.snapshot).and_then(|snapshot| snapshot.at);
        Cursor::new(BufReader::with_capacity(4 << 10, part), query, now)
    };
    let (mut cursors, mut next) = (logs.iter().map(open).collect_vec(), BinaryHeap::new());
    for (index, cursor) in cursors.iter_mut().enumerate() {
        next.extend(cursor.peek()?.map(|line| Reverse((line.order, index))));
    }
    let (mut outcome, mut repeats, mut last) = (Outcome::default(), Repeats::new(logs), None);
    while let Some(Reverse((_, log))) = next.pop() {
        while let Some(line) = cursors[log].pop() {
            if !repeats.has(&logs[log], &line) {
                outcome.matches += usize::from(line.is_match);
                let is_apart = last.replace(log) != Some(log) || !line.is_adjacent;
                take(Hit { log, line, is_apart })?;
            }
            if let Some(line) = cursors[log].peek()?.filter(|line| !line.is_bound) {
                next.push(Reverse((line.order, log)));
                break;
            }
        }
    }
    Ok(Outcome { undated: cursors.iter().map(|cursor| cursor.undated).sum(), ..outcome })
}

fn no_room(error: io::Error) -> io::Error {
    let folder = std::env::temp_dir();
    io::Error::other(format!(
        "cannot set the lines aside in {} ({error}); set TMPDIR to another folder",
        folder.display()
    ))
}

/// The snapshots of a series hold many of the same lines. These have the same time, so they meet in the merge.
struct Repeats {
    are_possible: bool,
    order: Option<Timestamp>,
    /// The snapshot that first gave each line of that time, by the hash of its container and its text.
    seen: HashMap<u64, usize>,
}

impl Repeats {
    fn new(logs: &[Chosen]) -> Self {
        Self { are_possible: logs.iter().any(|it| it.is_repeated), order: None, seen: HashMap::default() }
    }

    fn has(&mut self, chosen: &Chosen, line: &Shown) -> bool {
        use std::hash::BuildHasher;
        if !self.are_possible || line.order.is_none() {
            return chosen.is_repeated;
        }
        if std::mem::replace(&mut self.order, line.order) != line.order {
            self.seen.clear();
        }
        let source = &chosen.log.source;
        let key = self.seen.hasher().hash_one((&source.namespace, &source.pod, &source.container, &line.text));
        *self.seen.entry(key).or_insert(chosen.snapshot) != chosen.snapshot
    }
}

/// Reads the lines that were set aside for one log, from the file that all logs share.
struct SpooledLog<'s> {
    spool: &'s RefCell<SpooledTempFile>,
    range: Range<u64>,
}

impl Read for SpooledLog<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let spool = &mut *self.spool.borrow_mut();
        spool.seek(SeekFrom::Start(self.range.start))?;
        let read = spool.take(self.range.end - self.range.start).read(buffer)?;
        self.range.start += read as u64;
        Ok(read)
    }
}
