//! Putting parsed pieces, which arrive in file order, into the dump that each file belongs to.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;

use super::item::{Item, Unreadable};
use super::listing::Listing;
use super::merge::{self, Dump, Pool};
use super::{Error, Input, Limits, Options, bundle, layout, limits, recognise};
use crate::model::*;

/// A damaged file gets this many gaps, and then one that counts the rest.
const MAX_GAPS_PER_FILE: usize = 20;

pub enum Parsed {
    FileStart { file: File, container: Option<String>, named_time: Option<Timestamp> },
    FileEnd { size: u64, sha256: Option<String>, error: Option<String> },
    Item { item: Item, origin: Origin, in_list: bool },
    ListEnd(Option<Str>),
    CutOff { last: Subject, line: u32 },
    Stray { line: u32, text: String },
    Log { source: LogSource, origin: Origin, first_line: u32, tail: String },
    Text(String),
    LargeText,
    Binary,
    Damage { input: usize, path: String, reason: String },
}

/// What is known so far of the file being read.
#[derive(Default)]
struct Reading {
    id: FileId,
    path: String,
    dump: usize,
    list: Listing,
    /// The documents outside any list.
    stream: Listing,
    finished_lists: Vec<Listing>,
    strays: Vec<Text>,
    last_stray_line: u32,
    unreadable: usize,
}

pub struct Assembler {
    limits: Limits,
    keep_inputs_apart: bool,
    dossier: Dossier,
    dumps: Vec<Dump>,
    /// By input (none for single files) and folder.
    dump_index: BTreeMap<(Option<usize>, String), usize>,
    manifests: Vec<(FileId, serde_json::Value)>,
    damage: Vec<(usize, Gap)>,
    pool: Pool,
    held: u64,
    reading: Reading,
}

impl Assembler {
    pub fn new(options: &Options) -> Self {
        Self {
            limits: options.limits,
            keep_inputs_apart: options.keep_inputs_apart,
            dossier: Dossier::default(),
            dumps: Vec::new(),
            dump_index: BTreeMap::new(),
            manifests: Vec::new(),
            damage: Vec::new(),
            pool: Pool::default(),
            held: 0,
            reading: Reading::default(),
        }
    }

    pub fn take(&mut self, parsed: Parsed) {
        match parsed {
            Parsed::FileStart { file, container, named_time } => self.start_file(file, container, named_time),
            Parsed::FileEnd { size, sha256, error } => self.end_file(size, sha256, error),
            Parsed::Item { item, origin, in_list } => self.item(item, origin, in_list),
            Parsed::ListEnd(kind) => {
                let list = std::mem::take(&mut self.reading.list).ended(kind);
                self.reading.finished_lists.push(list);
            }
            Parsed::CutOff { last, line } => {
                self.damaged(format!("the file is cut off at line {line}; the objects before that were read"));
                self.reading
                    .list
                    .lose(&Subject { namespace: None, ..last }, format!("{} is cut off", self.reading.path));
            }
            Parsed::Stray { line, text } => self.stray(line, text),
            Parsed::Log { source, origin, first_line, tail } if self.hold(tail.len()) => {
                let tail = self.text(first_line, tail);
                self.snapshot().logs.push(Log { source, tail, origin });
            }
            Parsed::Text(body) if self.hold(body.len()) => {
                if let Some(reason) = recognise::why_unusable(&self.reading.path, &body) {
                    self.damaged(reason);
                }
                self.reading.strays.push(self.text(1, body));
            }
            Parsed::Log { .. } | Parsed::Text(_) => {}
            Parsed::LargeText => self.damaged(self.limits.past_object_size()),
            Parsed::Binary if recognise::is_named_as_data(&self.reading.path) => {
                self.damaged("it is binary, or text in an unknown encoding".into())
            }
            Parsed::Binary => {}
            Parsed::Damage { input, path, reason } => self.damage.push((input, Gap::damage(path, reason))),
        }
    }

    pub fn finish(mut self, inputs: &[Input]) -> Result<Dossier, Error> {
        for (file, value) in std::mem::take(&mut self.manifests) {
            bundle::apply(&value, file, inputs, &mut self.dossier, &mut self.dumps, &mut self.damage)?;
        }
        self.dossier.snapshots =
            merge::into_snapshots(self.dumps, self.damage, &self.dossier.files, self.keep_inputs_apart)?;
        Ok(self.dossier)
    }

    fn start_file(&mut self, file: File, container: Option<String>, named_time: Option<Timestamp>) {
        let dated = layout::snapshot_folder(&file.path);
        let input = (container.is_some() || self.keep_inputs_apart).then_some(file.input);
        let folder = dated.map_or_else(|| container.unwrap_or_default(), |(folder, _)| folder.into());
        let dump = *self.dump_index.entry((input, folder.clone())).or_insert(self.dumps.len());
        if dump == self.dumps.len() {
            self.dumps.push(Dump::new(file.input, folder, dated.map(|(_, time)| time).or(named_time)));
        }
        if dump != self.reading.dump {
            self.pool.share(&mut self.dumps[self.reading.dump].snapshot);
        }
        self.reading = Reading {
            id: FileId(self.dossier.files.len() as u32),
            path: file.path.clone(),
            dump,
            ..Reading::default()
        };
        self.dossier.files.push(file);
    }

    fn end_file(&mut self, size: u64, sha256: Option<String>, error: Option<String>) {
        let file = &mut self.dossier.files[self.reading.id.0 as usize];
        (file.size, file.sha256) = (size, sha256);
        if let Some(more @ 1..) = self.reading.unreadable.checked_sub(MAX_GAPS_PER_FILE) {
            self.damaged(format!("{more} more objects in it cannot be read"));
        }
        if let Some(error) = error {
            self.damaged(format!("it breaks off after {size} bytes ({error})"));
            self.reading.stream.lose(&Subject::new("", "", ""), format!("{} is cut off", self.reading.path));
        }
        let Reading { id, path, dump, list, stream, finished_lists, strays, .. } = std::mem::take(&mut self.reading);
        self.reading.dump = dump;
        let dump = &mut self.dumps[dump];
        let lists = finished_lists.into_iter().chain([list, stream].into_iter().filter(|list| !list.is_blank()));
        dump.listings.add_file(id, &path, lists, &strays);
        dump.snapshot.texts.extend(strays.into_iter().map(Arc::new));
    }

    fn item(&mut self, item: Item, origin: Origin, in_list: bool) {
        let listing = if in_list { &mut self.reading.list } else { &mut self.reading.stream };
        let snapshot = &mut self.dumps[self.reading.dump].snapshot;
        match item {
            Item::Live(object) => {
                let (kind, meta) = object.meta();
                listing.saw(kind, &meta.namespace);
                object.add_to(snapshot);
            }
            Item::Manifest(manifest, object) => {
                snapshot.manifests.push(manifest);
                object.into_iter().for_each(|object| object.add_to(snapshot));
            }
            Item::Record(value) if value["format"] == FORMAT_NAME => self.manifests.push((origin.file, value)),
            Item::Record(value) => {
                listing.saw_record();
                if self.hold(origin.len as usize) {
                    let record = Record { origin, path: self.reading.path.clone(), value };
                    self.snapshot().records.push(Arc::new(record));
                }
            }
            Item::Unreadable(Unreadable { subject, line, reason }) => {
                let place = format!("{}:{line}", self.reading.path);
                listing.lose(&subject, format!("an object at {place} cannot be read"));
                self.reading.unreadable += 1;
                if self.reading.unreadable <= MAX_GAPS_PER_FILE {
                    let about = if subject.name.is_empty() {
                        place
                    } else {
                        format!("{place} ({})", subject.to_string().trim())
                    };
                    snapshot.gaps.push(Gap::damage(about, reason));
                }
            }
        }
    }

    /// Joins a line outside any document to those right before it.
    fn stray(&mut self, line: u32, text: String) {
        if !self.hold(text.len()) {
            return;
        }
        let previous = std::mem::replace(&mut self.reading.last_stray_line, line);
        match self.reading.strays.last_mut() {
            Some(run) if previous.saturating_add(1) == line => run.body.push_str(&text),
            _ => self.reading.strays.push(self.text(line, text)),
        }
    }

    /// Takes from the allowance for text that is held as it is. The first refusal leaves a gap.
    fn hold(&mut self, bytes: usize) -> bool {
        // Each piece costs its bookkeeping too, so that empty ones cannot pile up.
        let (was_within, limit) = (self.held <= self.limits.held_size, self.limits.held_size);
        self.held += bytes as u64 + 128;
        if was_within && self.held > limit {
            let reason = limits::past("held text", indicatif::BinaryBytes(limit), "max-held-size");
            self.damaged(format!("logs, texts and cloud records from here on were left out: {reason}"));
        }
        self.held <= limit
    }

    fn text(&self, first_line: u32, body: String) -> Text {
        Text { file: self.reading.id, path: self.reading.path.clone(), first_line, body }
    }

    fn damaged(&mut self, reason: String) {
        let gap = Gap::damage(&self.reading.path, reason);
        self.snapshot().gaps.push(gap);
    }

    fn snapshot(&mut self) -> &mut Snapshot {
        &mut self.dumps[self.reading.dump].snapshot
    }
}
