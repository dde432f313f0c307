//! This is the reading pipeline. One thread decompresses and cuts, others parse, and results are taken in order.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, mpsc};

use indicatif::ProgressBar;
use rayon::{ThreadPool, ThreadPoolBuilder};
use sha2::{Digest, Sha256};

use super::assemble::Assembler;
use super::cut::Batch;
use super::reader::{Opened, Parse, Parsed, Sink};
use super::readers::READERS;
use super::source::{self, Breakage, Entry, Input, Visitor};
use super::{Error, Limits, layout};
use crate::model::{Dataset, File, FileId, Origin, clock};

/// How much of a file decides what it is.
const SNIFF_SIZE: u64 = 32 << 10;
/// The most that may wait to be parsed, whatever the size of the objects.
const MAX_BYTES_IN_FLIGHT: usize = 32 << 20;
/// How many batches a parser may have waiting: enough to stay busy while the reading thread parses one itself.
const BACKLOG: usize = 4;

/// One thread fewer than rayon has, which leaves a core to the reading thread. Without them it parses everything.
static PARSERS: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let threads = Some(rayon::current_num_threads() - 1).filter(|&threads| threads > 0)?;
    ThreadPoolBuilder::new().num_threads(threads).build().ok()
});

fn max_backlog() -> usize {
    BACKLOG * PARSERS.as_ref().map_or(0, ThreadPool::current_num_threads)
}

#[derive(Default)]
pub struct Options {
    pub limits: Limits,
    /// For the inputs that are encrypted.
    pub keys: super::Keys,
    /// Computes each file's SHA-256, and compares it with the bundle's manifest.
    pub check_hashes: bool,
    /// Makes each input a snapshot of its own. Otherwise single files are parts of one dump.
    pub keep_inputs_apart: bool,
    pub progress: Option<ProgressBar>,
    /// Gets each file that is a container's log. The snapshot then holds only the start of it.
    pub log_tap: Option<source::LogTap>,
}

pub fn load(inputs: &[Input], options: &Options) -> Result<Dataset, Error> {
    let mut assembler = Assembler::new(options.limits, options.keep_inputs_apart);
    let progress = options.progress.clone().unwrap_or_else(ProgressBar::hidden);
    if !progress.is_hidden() {
        progress.set_length(inputs.iter().map(Input::size).sum());
    }
    let mut read = |parsers: Option<&rayon::Scope<'static>>| {
        let mut loader = Loader {
            parsers,
            backlog: Arc::default(),
            options,
            assembler: &mut assembler,
            input: (0, ""),
            files: 0,
            queue: VecDeque::new(),
            in_flight: 0,
            spare: None,
        };
        for (index, input) in inputs.iter().enumerate() {
            loader.input = (index, &input.name);
            input.walk(&options.limits, &progress, &mut loader)?;
        }
        while loader.take_oldest() {}
        Ok(())
    };
    match &*PARSERS {
        Some(parsers) => parsers.in_place_scope(|scope| read(Some(scope)))?,
        None => read(None)?,
    }
    assembler.finish(inputs)
}

enum Pending {
    Ready(Parsed),
    Parsing { result: mpsc::Receiver<(Vec<Parsed>, Vec<u8>)>, size: usize },
}

struct Loader<'a> {
    parsers: Option<&'a rayon::Scope<'static>>,
    /// The batches that were handed to the parsers and are not parsed yet.
    backlog: Arc<AtomicUsize>,
    options: &'a Options,
    assembler: &'a mut Assembler,
    input: (usize, &'a str),
    files: u32,
    queue: VecDeque<Pending>,
    in_flight: usize,
    spare: Option<Vec<u8>>,
}

impl Visitor for Loader<'_> {
    fn file(&mut self, entry: Entry) -> ControlFlow<()> {
        let (id, path) = (FileId(self.files), entry.path);
        self.files += 1;
        let own_name = std::path::Path::new(self.input.1).file_name().and_then(|name| name.to_str());
        let named_time = own_name.and_then(clock::from_folder_name);
        let file = File { input: self.input.0, path: path.into(), size: 0, sha256: None, is_read: false };
        self.push(Pending::Ready(Parsed::FileStart { file, container: entry.container.map(Into::into), named_time }));

        let mut measured =
            Measured { reader: entry.reader, size: 0, hash: self.options.check_hashes.then(Sha256::new), error: None };
        if !entry.is_host_file {
            self.content(id, path, source::decoded(&mut measured));
        }
        // The reader keeps its own error.
        let _ = io::copy(&mut measured, &mut io::sink());
        let sha256 = measured.hash.map(|hash| hex::encode(hash.finalize()));
        self.push(Pending::Ready(Parsed::FileEnd { size: measured.size, sha256, error: measured.error }));
        ControlFlow::Continue(())
    }

    fn wants_damage(&self) -> bool {
        true
    }

    fn damage(&mut self, path: &str, reason: String) {
        self.push(Pending::Ready(Parsed::Damage { input: self.input.0, path: path.into(), reason }));
    }

    fn broken(&mut self, container: &str, breakage: Breakage) {
        self.push(Pending::Ready(Parsed::Broken { input: self.input.0, container: container.into(), breakage }));
    }
}

impl Sink for Loader<'_> {
    fn take(&mut self, parsed: Parsed) {
        self.push(Pending::Ready(parsed));
    }

    fn parse_later(&mut self, mut batch: Batch, parse: Parse) -> Option<Vec<u8>> {
        let (sender, result) = mpsc::sync_channel(1);
        let size = batch.bytes.len();
        // Nobody listens any more once an input has been refused.
        let job = move || drop(sender.send((parse(&mut batch), batch.bytes)));
        match self.parsers.filter(|_| self.backlog.load(Ordering::Relaxed) < max_backlog()) {
            Some(parsers) => {
                let backlog = self.backlog.clone();
                backlog.fetch_add(1, Ordering::Relaxed);
                parsers.spawn(move |_| {
                    job();
                    backlog.fetch_sub(1, Ordering::Relaxed);
                });
            }
            None => job(),
        }
        self.in_flight += size;
        self.push(Pending::Parsing { result, size });
        self.spare.take()
    }
}

impl Loader<'_> {
    fn content(&mut self, id: FileId, path: &str, stream: impl Read) {
        let (head, mut stream) = source::peek(stream, SNIFF_SIZE);
        let Some(reader) = READERS.iter().find(|reader| reader.recognises(path, &head)) else { return };
        let file = Opened { id, path, limits: self.options.limits };
        match self.options.log_tap.as_ref().and_then(|tap| Some((tap, layout::log_source(path)?))) {
            Some((tap, source)) => {
                tap(&source, Origin { file: id, offset: 0, len: u32::MAX, line: 1 }, &mut stream);
                reader.read(file, &mut head.as_slice(), self);
            }
            None => reader.read(file, &mut stream, self),
        }
    }

    fn push(&mut self, pending: Pending) {
        self.queue.push_back(pending);
        while (self.queue.len() > 2 * max_backlog() || self.in_flight > MAX_BYTES_IN_FLIGHT) && self.take_oldest() {}
    }

    fn take_oldest(&mut self) -> bool {
        match self.queue.pop_front() {
            None => return false,
            Some(Pending::Ready(parsed)) => self.assembler.take(parsed),
            Some(Pending::Parsing { result, size }) => {
                let (parsed, bytes) = result.recv().unwrap_or_default();
                parsed.into_iter().for_each(|parsed| self.assembler.take(parsed));
                self.spare = Some(bytes);
                self.in_flight -= size;
            }
        }
        true
    }
}

/// Counts and hashes a file's bytes as they pass, and remembers the first error.
struct Measured<'a> {
    reader: &'a mut dyn Read,
    size: u64,
    hash: Option<Sha256>,
    error: Option<String>,
}

impl Read for Measured<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // Not every decompressor repeats its error, and none gives sound bytes after it.
        if let Some(error) = &self.error {
            return Err(io::Error::other(error.clone()));
        }
        let read = self.reader.read(buffer).inspect_err(|error| {
            self.error = Some(error.to_string());
        })?;
        self.size += read as u64;
        if let Some(hash) = &mut self.hash {
            hash.update(&buffer[..read]);
        }
        Ok(read)
    }
}
