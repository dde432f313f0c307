//! [`Reader`] is what every kind of evidence has to provide, and [`Parsed`] is what it hands over.

use std::io::Read;

use jiff::Timestamp;

use super::cut::Batch;
use super::item::{AnyFound, Item};
use super::reread::Sources;
use super::source::Breakage;
use super::text::Paste;
use super::{Error, Limits};
use crate::model::log::Scan;
use crate::model::series::Series;
use crate::model::{Evidence, Expanded, File, FileId, Gap, LogSource, Origin, Str, Subject};

pub trait Reader: Sync {
    /// Whether a file is of this kind, by its path and its first 32 KiB.
    fn recognises(&self, path: &str, head: &[u8]) -> bool;

    /// `stream` is the whole file, decoded.
    fn read(&self, file: Opened, stream: &mut dyn Read, sink: &mut dyn Sink);

    /// Fills in the line and the quote of the citations that point into what it read, and gives back the others.
    fn locate<'e>(&self, _: Sources, cited: Vec<&'e mut Evidence>) -> Result<Vec<&'e mut Evidence>, Error> {
        Ok(cited)
    }
}

#[derive(Clone, Copy)]
pub struct Opened<'a> {
    pub id: FileId,
    pub path: &'a str,
    pub limits: Limits,
}

pub type Parse = Box<dyn FnOnce(&mut Batch) -> Vec<Parsed> + Send>;

/// Takes what a reader finds, in the order of the file.
pub trait Sink {
    fn take(&mut self, parsed: Parsed);

    /// Parses a batch on another thread. Gives the buffer of an earlier batch, if one is free.
    fn parse_later(&mut self, batch: Batch, parse: Parse) -> Option<Vec<u8>>;
}

pub enum Parsed {
    FileStart {
        file: File,
        container: Option<String>,
        named_time: Option<Timestamp>,
    },
    FileEnd {
        size: u64,
        sha256: Option<String>,
        error: Option<String>,
    },
    Item {
        item: Item,
        origin: Origin,
        in_list: bool,
    },
    /// An object whose place in a list proves nothing, because a command line says what was asked for.
    Object(AnyFound),
    Paste {
        paste: Box<Paste>,
        size: usize,
    },
    Expanded(Origin, Expanded),
    ListEnd(Option<Str>),
    CutOff {
        last: Subject,
        line: u32,
    },
    Stray {
        line: u32,
        text: String,
    },
    Log {
        source: LogSource,
        origin: Origin,
        scan: Scan,
    },
    Journal(super::audit::Contents),
    Series {
        series: Vec<Series>,
        gaps: Vec<Gap>,
    },
    Text(String),
    LargeText,
    Binary,
    /// The file was meant as evidence, and this is why it cannot be read.
    Unreadable(&'static str),
    Damage {
        input: usize,
        path: String,
        reason: String,
    },
    Broken {
        input: usize,
        container: String,
        breakage: Breakage,
    },
}
