//! The sieve is the first step of a search. It reads logs a buffer at a time, and sets aside the lines that may match.

use std::io::{self, Read, Write};
use std::ops::Range;
use std::sync::{Arc, LazyLock, mpsc};
use std::thread::JoinHandle;

use foldhash::HashMap;
use memchr::{memchr, memchr_iter, memrchr, memrchr_iter};
use regex::bytes::Regex;
use tempfile::SpooledTempFile;

use super::cursor::{GAP, Query};
use crate::input::source::LogTap;
use crate::mask::Known;
use crate::model::log::unstamped;
use crate::model::{LogSource, Origin};

const CHUNK_SIZE: usize = 256 << 10;
/// More than this is set aside in a temporary file that has no name.
const HELD_SIZE: usize = 32 << 20;
/// How far before a line its key, its block or its command may begin, and how far before it its time may stand.
const LEAD_IN: usize = 200;
const UNDATED_LEAD_IN: usize = 30;
const SAMPLE_SIZE: usize = 4 << 10;
/// The most that is kept of the lines before a buffer.
const LOOK_BACK_SIZE: usize = 4 << 20;

pub struct Sieve {
    query: Query,
    /// A line past this many bytes goes on as the next one.
    longest: usize,
    pub(super) spool: io::BufWriter<SpooledTempFile>,
    spooled: u64,
    /// Where each log's lines are in the spool.
    pub(super) parts: HashMap<Origin, Range<u64>>,
    /// The secrets that any line announces, whether it matches or not.
    pub(super) known: Known,
    pub(super) error: Option<io::Error>,
    log: Progress,
}

/// How far one log has been read. The offsets are into `window`.
#[derive(Default)]
struct Progress {
    /// Some lines that were searched, then those that were not.
    window: Vec<u8>,
    searched: usize,
    /// The end of the last line that was set aside, while that is in the window.
    kept: Option<usize>,
    /// How many lines of context are still to follow it.
    owed: usize,
    /// Whether a time of day has stood at the start of any buffer. If not, no line looks back for one.
    has_times: bool,
}

impl Sieve {
    pub fn new(query: &Query, longest: u64) -> Self {
        let (query, longest) = (query.clone(), usize::try_from(longest).unwrap_or(usize::MAX));
        let spool = io::BufWriter::with_capacity(CHUNK_SIZE, SpooledTempFile::new(HELD_SIZE));
        let (spooled, parts, known, error, log) = Default::default();
        Self { query, longest, spool, spooled, parts, known, error, log }
    }

    pub(super) fn read(&mut self, origin: Origin, reader: &mut dyn Read) {
        let start = self.spooled;
        chunks(reader).for_each(|chunk| self.feed(&chunk));
        self.end(origin, start);
    }

    pub(super) fn feed(&mut self, chunk: &[u8]) {
        let log = &mut self.log;
        let before = log.window.len();
        log.window.extend_from_slice(chunk);
        match memrchr(b'\n', chunk) {
            Some(last) => self.search(before + last + 1),
            None if log.window.len() - log.searched >= self.longest => self.feed(b"\n"),
            None => {}
        }
    }

    pub(super) fn end(&mut self, origin: Origin, start: u64) {
        if self.log.searched < self.log.window.len() {
            self.feed(b"\n");
        }
        self.log = Progress::default();
        self.parts.insert(origin, start..self.spooled);
    }

    /// Searches the whole lines up to `end`.
    fn search(&mut self, end: usize) {
        let (mut at, end) = (self.log.searched, self.strip_colours(end));
        self.log.has_times |= may_be_dated(&self.log.window[at..end.min(at + SAMPLE_SIZE)]);
        if self.query.is_masked {
            let bytes = &self.log.window[at..end];
            match simdutf8::basic::from_utf8(bytes) {
                Ok(text) => self.known.text(text),
                Err(_) => self.known.text(&String::from_utf8_lossy(bytes)),
            }
        }
        if self.query.grep.is_none() {
            self.keep(at..end);
            at = end;
        }
        self.keep_with_context(at..at, self.log.owed, end);
        while let Some(line) = self.next_match(at, end) {
            at = line.end;
            self.keep_with_context(self.lead_in(line.start)..line.end, self.query.after, end);
        }
        self.forget(end);
    }

    /// Colours would part the words that a person sees side by side. Gives the new end.
    fn strip_colours(&mut self, end: usize) -> usize {
        static COLOUR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*[mK]").expect("valid"));
        let Progress { window, searched, .. } = &mut self.log;
        if memchr(0x1b, &window[*searched..end]).is_none() {
            return end;
        }
        let plain = COLOUR.replace_all(&window[*searched..end], &b""[..]).into_owned();
        let new_end = *searched + plain.len();
        window.splice(*searched..end, plain);
        new_end
    }

    fn next_match(&self, at: usize, end: usize) -> Option<Range<usize>> {
        let text = Some(&self.log.window[at..end]).filter(|text| !text.is_empty())?;
        // No match holds a line feed, so any place in it tells its line.
        let place = self.query.grep.as_ref()?.rough.shortest_match(text)?;
        let start = memrchr(b'\n', &text[..place]).map_or(0, |newline| newline + 1);
        Some(at + start..at + place + memchr(b'\n', &text[place..])? + 1)
    }

    /// Where the context before a line begins, with the lines that are needed to mask and to date it.
    fn lead_in(&self, mut start: usize) -> usize {
        let (window, floor) = (&self.log.window, self.log.kept.unwrap_or(0));
        for step in 0..self.query.before + LEAD_IN {
            if start <= floor {
                break;
            }
            let end = start - 1;
            start = memrchr(b'\n', &window[..end]).map_or(0, |newline| newline + 1);
            let Some(step) = step.checked_sub(self.query.before) else { continue };
            let line = &window[start..end];
            if stands_alone(line) && (may_be_dated(line) || !self.log.has_times || step >= UNDATED_LEAD_IN) {
                break;
            }
        }
        start
    }

    fn keep_with_context(&mut self, lines: Range<usize>, after: usize, end: usize) {
        let following = memchr_iter(b'\n', &self.log.window[lines.end..end]).take(after).enumerate().last();
        let (found, length) = following.map_or((0, 0), |(index, newline)| (index + 1, newline + 1));
        self.log.owed = after - found;
        self.keep(lines.start..lines.end + length);
    }

    fn keep(&mut self, lines: Range<usize>) {
        let start = lines.start.max(self.log.kept.unwrap_or(0));
        if start >= lines.end {
            return;
        }
        let gap = if self.log.kept == Some(start) { &[] } else { GAP };
        for bytes in [gap, &self.log.window[start..lines.end]] {
            self.spooled += bytes.len() as u64;
            self.error = self.error.take().or_else(|| self.spool.write_all(bytes).err());
        }
        self.log.kept = Some(lines.end);
    }

    /// Drops what no later line can look back to.
    fn forget(&mut self, end: usize) {
        let log = &mut self.log;
        let starts = memrchr_iter(b'\n', &log.window[..end]).map(|newline| newline + 1).chain([0]);
        let starts = starts.take(self.query.before + LEAD_IN + 1).take_while(|start| end - start <= LOOK_BACK_SIZE);
        let cut = starts.last().unwrap_or(end);
        log.window.drain(..cut);
        (log.searched, log.kept) = (end - cut, log.kept.and_then(|kept| kept.checked_sub(cut)));
    }
}

fn may_be_dated(text: &[u8]) -> bool {
    memchr_iter(b':', text).any(|at| text.get(at + 1).is_some_and(u8::is_ascii_digit))
}

/// Whether a line can be masked without those before it, and leaves nothing open for the next.
fn stands_alone(line: &[u8]) -> bool {
    const KEY_LINE: usize = 16;
    let line = String::from_utf8_lossy(line);
    let text = unstamped(&line).1.trim_end();
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=".contains(byte);
    let may_be_key = text.trim_end_matches(['"', ',']).bytes().rev().take_while(is_base64).count() >= KEY_LINE;
    !(text.is_empty() || text.starts_with([' ', '\t']) || text.ends_with('\\') || may_be_key)
}

/// A read error ends the log. Loading reports it as damage.
fn chunks(reader: &mut dyn Read) -> impl Iterator<Item = Vec<u8>> {
    std::iter::from_fn(move || {
        let mut chunk = Vec::with_capacity(CHUNK_SIZE);
        let _ = reader.take(CHUNK_SIZE as u64).read_to_end(&mut chunk);
        Some(chunk).filter(|chunk| !chunk.is_empty())
    })
}

enum Message {
    Chunk(Vec<u8>),
    End(Origin),
    Finish,
}

/// A sieve on a thread of its own, which searches while the input is being unpacked and loaded.
pub struct Background {
    sender: mpsc::SyncSender<Message>,
    thread: JoinHandle<Sieve>,
}

impl Background {
    pub fn start(mut sieve: Sieve) -> Self {
        let (sender, receiver) = mpsc::sync_channel(8);
        let thread = std::thread::spawn(move || {
            let mut start = 0;
            for message in receiver {
                match message {
                    Message::Chunk(chunk) => sieve.feed(&chunk),
                    Message::End(origin) => {
                        sieve.end(origin, start);
                        start = sieve.spooled;
                    }
                    Message::Finish => break,
                }
            }
            sieve
        });
        Self { sender, thread }
    }

    /// For loading. It takes the logs of one namespace, or all.
    pub fn tap(&self, namespace: Option<String>) -> LogTap {
        let sender = self.sender.clone();
        Arc::new(move |source: &LogSource, origin, reader: &mut dyn Read| {
            if namespace.as_ref().is_none_or(|wanted| source.namespace == wanted) {
                // If the thread has ended, `finish` says why.
                let _ =
                    chunks(reader).map(Message::Chunk).chain([Message::End(origin)]).try_for_each(|it| sender.send(it));
            }
        })
    }

    pub fn finish(self) -> Sieve {
        let _ = self.sender.send(Message::Finish);
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
