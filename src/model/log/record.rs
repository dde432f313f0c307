//! This module joins the lines of a log into records. A record is one line with those that go on from it, such as its
//! stack trace and its causes.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

/// What follows this many bytes of a line is a payload.
pub const LONGEST_LINE: usize = 4096;
/// Frames are kept only among a record's first lines, and right below a cause. They name the code or the driver that failed.
const LINES_WITH_FRAMES: usize = 6;
const MOST_LINES: usize = 20;

#[derive(Debug, Clone, Default)]
pub struct LogRecord {
    /// How many records came before it.
    pub index: u64,
    numbers: Vec<u32>,
    /// The lines that were kept, as they stand, joined by line feeds.
    text: String,
}

impl LogRecord {
    /// The number of its first line.
    pub fn line(&self) -> u32 {
        self.numbers.first().copied().unwrap_or(0)
    }

    pub fn lines(&self) -> impl DoubleEndedIterator<Item = (u32, &str)> + Clone {
        let lines: Vec<_> = self.numbers.iter().copied().zip(self.text.split('\n')).collect();
        lines.into_iter()
    }

    pub fn first_line(&self) -> &str {
        self.text.split('\n').next().unwrap_or_default()
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}

/// Splits off the time that `kubectl logs --timestamps` or a container runtime puts first.
pub fn unstamped(raw: &str) -> (Option<&str>, &str) {
    let (stamp, rest) = raw.split_at(stamp_length(raw.as_bytes()));
    (stamp.split_ascii_whitespace().next(), rest)
}

/// A line as the container wrote it. The collector asks the kubelet for times, and those always have nine digits of
/// the second. Any other time is the program's own, and stays.
pub fn without_kubelet_time(line: &str) -> &str {
    match unstamped(line) {
        (Some(time), rest) if time.len() >= "2026-09-04T12:25:00.000000000Z".len() => rest,
        _ => line,
    }
}

/// With the space after it, and with the stream and flag of the runtime's own files.
pub(super) fn stamp_length(line: &[u8]) -> usize {
    if line.len() < 20 || !matches!(line, [_, _, _, _, b'-', _, _, b'-', _, _, b'T', ..]) {
        return 0;
    }
    let end = memchr::memchr2(b' ', b'\t', &line[..line.len().min(40)]).map_or(line.len(), |space| space + 1);
    if !(20..=40).contains(&end) {
        return 0;
    }
    match &line[end..] {
        [b's', b't', b'd', _, _, _, b' ', b'F' | b'P', b' ', ..] => end + 9,
        _ => end,
    }
}

/// Whether a line, without its stamp, is blank or a frame of a stack trace.
pub fn is_frame(text: &str) -> bool {
    matches!(Role::of(text.as_bytes(), Trace::Go), Role::Frame | Role::TraceStart(_))
}

/// Whether a line has a word that tells of failure. It only decides what is worth keeping.
pub(super) fn sounds_bad(text: &[u8]) -> bool {
    static WORDS: LazyLock<Regex> = LazyLock::new(|| {
        let words = r"(?i:err|fail|fatal|panic|exception|warn|crit|cannot|unable|denied|refused)|\b[EF]\d{4} ";
        RegexBuilder::new(words).unicode(false).build().expect("a valid pattern")
    });
    WORDS.is_match(text)
}

/// The stack trace that a record is in the middle of.
#[derive(Clone, Copy, PartialEq, Default)]
enum Trace {
    #[default]
    None,
    /// The first line without an indent is its exception.
    Python,
    /// The names of its functions have no indent.
    Go,
}

/// What a line is to the record before it.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// It starts a record of its own.
    Head,
    TraceStart(Trace),
    Frame,
    /// It tells more of the error.
    Cause,
}

impl Role {
    fn of(text: &[u8], trace: Trace) -> Self {
        const FRAMES: [&str; 7] =
            ["at ", "File \"", "... ", "from /", "created by ", "During handling of", "The above exception"];
        const CAUSES: [&str; 5] = ["Caused by", "caused by", "---> ", "[signal ", "Suppressed: "];
        let words = text.trim_ascii_start();
        let Some(first) = words.first() else { return Self::Frame };
        let indent = &text[..text.len() - words.len()];
        // One space only aligns a level, and some logs indent each line.
        let is_indented = (indent.len() > 1 || indent == b"\t") && !starts_like_a_head(words);
        if !is_indented && matches!(first, b'{' | b'0'..=b'9') {
            return Self::Head;
        }
        let starts = |starts: &[&str]| starts.iter().any(|start| words.starts_with(start.as_bytes()));
        if starts(&["Traceback (most recent"]) {
            return Self::TraceStart(Trace::Python);
        }
        if starts(&["goroutine "]) && words.ends_with(b"]:") {
            return Self::TraceStart(Trace::Go);
        }
        if starts(&CAUSES) {
            return Self::Cause;
        }
        let is_go_call = || words.ends_with(b")") && words.split(|&byte| byte == b' ').next().is_some_and(is_call);
        match (is_indented, trace) {
            _ if starts(&FRAMES) => Self::Frame,
            (true, Trace::Python) => Self::Frame,
            (true, _) if *first == b'/' => Self::Frame,
            (true, _) | (false, Trace::Python) => Self::Cause,
            (false, Trace::Go) if is_go_call() => Self::Frame,
            (false, _) => Self::Head,
        }
    }
}

fn is_call(word: &[u8]) -> bool {
    word.contains(&b'(') && (word.contains(&b'.') || word.starts_with(b"panic("))
}

/// With a date, a time, klog's prefix or a level.
fn starts_like_a_head(words: &[u8]) -> bool {
    const LEVELS: [&str; 7] = ["DEBUG", "INFO", "WARN", "ERROR", "FATAL", "level=", "time="];
    let words = words.strip_prefix(b"[").unwrap_or(words);
    let digits = |from: usize| words.iter().skip(from).take_while(|byte| byte.is_ascii_digit()).count();
    digits(0) > 1 && matches!(words.get(digits(0)), Some(b'-' | b'/' | b':'))
        || digits(1) == 4 && b"IWEF".contains(&words[0])
        || LEVELS.iter().any(|level| words.starts_with(level.as_bytes()))
}

/// `java.io.IOException: ...`, or `TypeError: ...`
fn is_exception(text: &[u8]) -> bool {
    let name = text.split(|byte| b": ".contains(byte)).next().unwrap_or_default();
    name.len() > 5 && (name.ends_with(b"Exception") || name.ends_with(b"Error"))
}

/// The record that is being read. Its buffers are used again for the next.
#[derive(Default)]
pub(super) struct OpenRecord {
    numbers: Vec<u32>,
    text: Vec<u8>,
    trace: Trace,
    /// Whether its last line ends in a colon, and so announces the next.
    is_announcing: bool,
    /// Whether the line before was Java's `Caused by`.
    follows_cause: bool,
}

pub(super) enum Joined {
    No,
    AsFrame,
    AsCause,
}

impl OpenRecord {
    pub fn is_empty(&self) -> bool {
        self.numbers.is_empty()
    }

    pub fn start(&mut self, number: u32, raw: &[u8], text: &[u8]) {
        self.numbers.clear();
        self.text.clear();
        self.follows_cause = false;
        self.trace = if text.starts_with(b"Traceback (most") { Trace::Python } else { Trace::None };
        self.is_announcing = self.trace == Trace::None && text.ends_with(b":");
        self.push(number, raw);
    }

    /// Takes a line if it goes on from this record. `text` is `raw` without its stamp.
    pub fn join(&mut self, number: u32, raw: &[u8], text: &[u8]) -> Joined {
        if self.is_empty() {
            return if text.trim_ascii().is_empty() { Joined::AsFrame } else { Joined::No };
        }
        let role = match Role::of(text, self.trace) {
            Role::Head if self.is_announcing && !starts_like_a_head(text) && !text.starts_with(b"{") => Role::Cause,
            Role::Head if self.numbers.len() == 1 && is_exception(text) && self.is_logged_error() => Role::Cause,
            Role::TraceStart(Trace::Python) if !sounds_bad(&self.text) => Role::Head,
            role => role,
        };
        match role {
            Role::Head => return Joined::No,
            Role::TraceStart(trace) => self.trace = trace,
            Role::Cause if self.trace == Trace::Python => self.trace = Trace::None,
            Role::Cause | Role::Frame => {}
        }
        let is_first_frame = self.follows_cause && self.numbers.len() < MOST_LINES;
        self.follows_cause = role == Role::Cause && text.starts_with(b"Caused by");
        if role == Role::Cause {
            self.is_announcing = false;
            self.push(number, raw);
            return Joined::AsCause;
        }
        if (self.numbers.len() < LINES_WITH_FRAMES || is_first_frame) && !text.trim_ascii().is_empty() {
            self.is_announcing = false;
            self.push(number, raw);
        }
        Joined::AsFrame
    }

    /// Whether it is a logger's line about an error, which the exception itself follows.
    fn is_logged_error(&self) -> bool {
        !is_exception(&self.text[stamp_length(&self.text)..]) && sounds_bad(&self.text)
    }

    /// When it is full, a line takes the place of the last, since a chain of causes ends with the deepest.
    fn push(&mut self, number: u32, raw: &[u8]) {
        if self.numbers.len() == MOST_LINES {
            self.numbers.pop();
            self.text.truncate(memchr::memrchr(b'\n', &self.text).unwrap_or(0));
        }
        if !self.is_empty() {
            self.text.push(b'\n');
        }
        self.numbers.push(number);
        self.text.extend_from_slice(raw);
    }

    pub fn copy_to(&self, record: &mut LogRecord, index: u64) {
        record.index = index;
        record.numbers.clone_from(&self.numbers);
        record.text.clear();
        match simdutf8::basic::from_utf8(&self.text) {
            Ok(text) => record.text.push_str(text),
            Err(_) => record.text.push_str(&String::from_utf8_lossy(&self.text)),
        }
    }
}
