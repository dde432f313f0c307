//! This module cuts a stream of YAML or JSON into items without parsing it, so that items can be parsed in parallel.
//!
//! Each step takes one unit (an item, a document, a line) from the front of the buffer. A step that reaches the
//! buffer's end asks for more and is repeated; the buffer at least doubles each time, so this stays linear.

mod block;
mod ending;
mod flow;
mod step;
#[cfg(test)]
mod tests;

use std::io::Read;
use std::ops::Range;

use super::yaml::lines::indent_at;
use crate::model::{FileId, LogSource, Origin};
pub use flow::depth as flow_depth;
pub use step::Cut;
use step::{Next, Rest, Step, is_boundary};

/// Small enough to stay in a core's cache while it is parsed.
const BATCH_SIZE: usize = 256 << 10;

#[derive(Debug)]
pub struct Piece {
    pub cut: Cut,
    pub range: Range<usize>,
    pub line: u32,
}

pub struct Batch {
    pub bytes: Vec<u8>,
    /// Where `bytes` starts in the stream.
    pub offset: u64,
    pub pieces: Vec<Piece>,
}

impl Batch {
    pub fn origin(&self, piece: &Piece, file: FileId) -> Origin {
        Origin { file, offset: self.offset + piece.range.start as u64, len: piece.range.len() as u32, line: piece.line }
    }
}

#[derive(Clone)]
enum State {
    Between,
    Block(block::Document),
    Flow(flow::Document),
    Log(LogSource),
}

impl State {
    fn after<D>(next: Next<D>, within: fn(D) -> Self) -> Self {
        match next {
            Next::Between => Self::Between,
            Next::Within(document) => within(document),
        }
    }

    fn oversized(&self) -> Cut {
        match self {
            Self::Between => Cut::Oversized { in_list: false },
            Self::Block(document) => Cut::Oversized { in_list: document.is_in_list() },
            Self::Flow(document) => Cut::Oversized { in_list: document.is_in_list() },
            Self::Log(source) => Cut::Log(source.clone()),
        }
    }
}

pub struct Cutter<R> {
    reader: R,
    state: State,
    carried: Vec<u8>,
    /// The buffer of a batch that is done with. Using it again saves clearing a new one.
    pub spare: Option<Vec<u8>>,
    offset: u64,
    line: u32,
    largest_unit: usize,
    batch_size: usize,
    is_done: bool,
}

impl<R: Read> Cutter<R> {
    pub fn new(reader: R, largest_unit: u64) -> Self {
        let largest_unit = largest_unit.min(u64::from(u32::MAX / 4)) as usize;
        Self {
            reader,
            state: State::Between,
            carried: Vec::new(),
            spare: None,
            offset: 0,
            line: 1,
            largest_unit,
            batch_size: BATCH_SIZE,
            is_done: false,
        }
    }

    #[cfg(any(test, fuzzing))]
    pub fn in_batches_of(self, batch_size: usize) -> Self {
        Self { batch_size, ..self }
    }

    fn step(&self, rest: Rest) -> Option<Step<State>> {
        match &self.state {
            State::Between => between(rest),
            State::Block(document) => Some(document.step(rest)?.map(|next| State::after(next, State::Block))),
            State::Flow(document) => Some(document.step(rest)?.map(|next| State::after(next, State::Flow))),
            State::Log(source) => log(rest, source),
        }
    }

    /// Gives up on a unit that has outgrown the limit, and arranges for its remainder to be dropped.
    fn abandon(&self, rest: Rest) -> Step<State> {
        let (consumed, next) = match &self.state {
            State::Between => (rest.bytes.len(), State::Between),
            State::Block(document) => {
                let (consumed, dropping) = document.abandon(rest.bytes);
                (consumed, State::Block(dropping))
            }
            State::Flow(document) => {
                let (consumed, dropping) = document.abandon(rest.bytes);
                (consumed, State::Flow(dropping))
            }
            State::Log(_) => {
                let unfinished = rest.bytes.iter().rev().take(rest.bytes.len() / 2).position(|&byte| byte == b'\n');
                (rest.bytes.len() - unfinished.unwrap_or(0), self.state.clone())
            }
        };
        Step { consumed, piece: Some((self.state.oversized(), 0..consumed)), next }
    }
}

impl<R: Read> Iterator for Cutter<R> {
    type Item = Batch;

    fn next(&mut self) -> Option<Batch> {
        if self.is_done {
            return None;
        }
        let wanted = self.batch_size.max(self.carried.len());
        let (mut bytes, start) = (self.spare.take().unwrap_or_default(), self.carried.len());
        bytes.resize(start + wanted, 0);
        bytes[..start].copy_from_slice(&self.carried);
        self.carried.clear();
        let read = fill(&mut self.reader, &mut bytes, start);
        self.is_done = read != Some(wanted);

        let (mut pieces, mut at) = (Vec::new(), 0);
        loop {
            let rest = Rest { bytes: &bytes[at..], is_last: self.is_done, is_broken: read.is_none() };
            let outgrown = || (rest.bytes.len() > self.largest_unit).then(|| self.abandon(rest));
            let Some(step) = self.step(rest).or_else(outgrown) else { break };
            pieces.extend(step.piece.map(|(cut, range)| Piece {
                cut: if range.len() > self.largest_unit && cut != Cut::Unfinished {
                    self.state.oversized()
                } else {
                    cut
                },
                line: self.line.saturating_add(count_lines(&rest.bytes[..range.start])),
                range: at + range.start..at + range.end,
            }));
            self.line = self.line.saturating_add(count_lines(&rest.bytes[..step.consumed]));
            self.state = step.next;
            at += step.consumed;
        }
        self.carried.extend_from_slice(&bytes[at..]);
        let offset = self.offset;
        self.offset += at as u64;
        Some(Batch { bytes, offset, pieces })
    }
}

/// Reads into `bytes` from `start` on, and drops what stays unfilled. The reader's owner reports any error.
fn fill(reader: &mut impl Read, bytes: &mut Vec<u8>, start: usize) -> Option<usize> {
    let mut end = start;
    let is_sound = loop {
        match reader.read(&mut bytes[end..]) {
            Ok(0) => break true,
            Ok(read) => end += read,
            Err(error) if error.kind() == std::io::ErrorKind::Interrupted => {}
            Err(_) => break false,
        }
        if end == bytes.len() {
            break true;
        }
    };
    bytes.truncate(end);
    is_sound.then_some(end - start)
}

pub fn count_lines(bytes: &[u8]) -> u32 {
    memchr::memchr_iter(b'\n', bytes).count() as u32
}

const LOG_START: &[u8] = b"==== START logs for container ";

/// Decides what the next line outside any document begins.
fn between(rest: Rest) -> Option<Step<State>> {
    let indent = rest.bytes.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    // Minified JSON is one long line, so this must not wait for the line's end.
    if flow::opens(&rest.bytes[indent..], rest.is_last)? {
        return Step::pass(indent, State::Flow(flow::Document::Start));
    }
    let (line, next) = rest.line(0)?;
    let content = line.trim_ascii_start();
    if content.starts_with(LOG_START) {
        log_header(content, next)
    } else if content.starts_with(b"--- ") {
        Step::pass(indent + 4, State::Between)
    } else if content.is_empty() || content.starts_with(b"#") || is_boundary(content) || content == b"," {
        Step::pass(next, State::Between)
    } else if let Some(document) = block::Document::opened_by(rest, indent_at(line, 0))? {
        Step::pass(0, State::Block(document))
    } else {
        Step::take(Cut::Stray, next, State::Between)
    }
}

fn log_header(header: &[u8], body: usize) -> Option<Step<State>> {
    let header = String::from_utf8_lossy(&header[LOG_START.len()..]);
    let names = header
        .trim_end_matches(" ====")
        .split_once(" of pod ")
        .and_then(|(container, pod)| Some((container, pod.split_once('/')?)));
    let Some((container, (namespace, pod))) = names else { return Step::take(Cut::Stray, body, State::Between) };
    let source =
        LogSource { namespace: namespace.into(), pod: pod.into(), container: container.into(), previous: false };
    Step::pass(body, State::Log(source))
}

fn log(rest: Rest, source: &LogSource) -> Option<Step<State>> {
    match memchr::memmem::find(rest.bytes, b"==== END logs for container ") {
        Some(end) => Step::take(Cut::Log(source.clone()), end, State::Between),
        None if !rest.is_last => None,
        None if rest.bytes.is_empty() => Step::take(Cut::Unfinished, 0, State::Between),
        None => Step::take(Cut::Log(source.clone()), rest.bytes.len(), State::Log(source.clone())),
    }
}

/// Whether the start of a file holds documents, as against prose, a log or a table.
pub fn holds_documents(head: &[u8]) -> bool {
    let mut lines = head
        .split(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii)
        .filter(|line| !line.is_empty() && !line.starts_with(b"#"));
    let opens_flow = |line: &[u8]| flow::opens(line, true) == Some(true);
    let is_marker = |line: &[u8]| {
        let key = block::key(line.strip_prefix(b"- ").unwrap_or(line));
        key.is_some_and(|key| matches!(key, b"apiVersion" | b"items" | b"selfLink"))
            || line.starts_with(LOG_START)
            || line.starts_with(b"{\"apiVersion\"")
            || line.starts_with(b"{\"kind\"")
            || line.starts_with(b"[{\"revision\"")
    };
    let is_opening =
        |line: &[u8]| line == b"---" || opens_flow(line) || block::opens(line.strip_prefix(b"- ").unwrap_or(line));
    // Below a prompt or a warning, gcloud's JSON has no marker but its opening bracket.
    let opens_early =
        head.split(|&byte| byte == b'\n').take(8).any(|line| matches!(line.trim_ascii_end(), b"[" | b"{" | b"---"));
    lines.clone().next().is_some_and(is_opening) || opens_early || lines.any(is_marker)
}
