//! These types describe one step of cutting: what it sees, and what it takes.

use std::ops::Range;

use crate::model::{LogSource, Str};

#[derive(Debug, Clone, PartialEq)]
pub enum Cut {
    /// An element of a list, with the list's kind if that came first (`PodList` gives `Pod`).
    Item {
        kind: Option<Str>,
    },
    /// A document that is not a list.
    Document,
    ListEnd {
        kind: Option<Str>,
    },
    /// A container's log in the output of `kubectl cluster-info dump`. One past the size limit comes in parts.
    Log(LogSource),
    /// A line outside any document: a prompt, a warning, an error.
    Stray,
    /// The start of a unit that is past the size limit. The rest of it is dropped.
    Oversized {
        in_list: bool,
    },
    /// The stream ends in the middle of something, of which this is the last unit.
    Unfinished,
}

/// The unread bytes, and whether more can come.
#[derive(Clone, Copy)]
pub struct Rest<'a> {
    pub bytes: &'a [u8],
    pub is_last: bool,
    /// The stream broke off, so its end is not the end of a unit.
    pub is_broken: bool,
}

impl<'a> Rest<'a> {
    /// The line at `start` without its ending, and where the next one starts.
    pub fn line(&self, start: usize) -> Option<(&'a [u8], usize)> {
        let tail = self.bytes.get(start..).filter(|tail| !tail.is_empty())?;
        let end = memchr::memchr(b'\n', tail).or(self.is_last.then_some(tail.len()))?;
        Some((tail[..end].trim_ascii_end(), self.bytes.len().min(start + end + 1)))
    }
}

pub struct Step<S> {
    pub consumed: usize,
    pub piece: Option<(Cut, Range<usize>)>,
    pub next: S,
}

impl<S> Step<S> {
    pub fn pass(consumed: usize, next: S) -> Option<Self> {
        Some(Self { consumed, piece: None, next })
    }

    pub fn take(cut: Cut, consumed: usize, next: S) -> Option<Self> {
        Some(Self { consumed, piece: Some((cut, 0..consumed)), next })
    }

    pub fn map<T>(self, change: impl FnOnce(S) -> T) -> Step<T> {
        Step { consumed: self.consumed, piece: self.piece, next: change(self.next) }
    }
}

/// Where a step inside a document leads.
pub enum Next<D> {
    Between,
    Within(D),
}

/// Whether a line ends whatever document came before it.
pub fn is_boundary(content: &[u8]) -> bool {
    content == b"---"
        || content == b"..."
        || [&b"--- "[..], b"```", b"~~~", b"==== "].iter().any(|start| content.starts_with(start))
}

/// The kind of a list's items: `Pod` for `PodList`, none for `List`.
pub fn item_kind(list_kind: &[u8]) -> Option<Str> {
    let word: Vec<u8> = list_kind.iter().copied().filter(u8::is_ascii_alphanumeric).collect();
    word.strip_suffix(b"List").filter(|kind| !kind.is_empty()).map(Str::from_utf8_lossy)
}
