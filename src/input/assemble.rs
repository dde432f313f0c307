//! This module puts parsed pieces, which arrive in file order, into the dump that each file belongs to.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::Timestamp;

use super::item::{self, Item, KindHints, Unreadable};
use super::listing::Listing;
use super::merge::{self, Dump, Pool};
use super::reader::Parsed;
use super::source::Breakage;
use super::{Error, Input, Limits, bundle, layout, limits, recognise, unread};
use crate::model::*;

/// A damaged file or archive gets this many gaps, and then one that counts the rest.
const MAX_GAPS: usize = 20;
/// What holding anything costs beyond its text, so that empty pieces cannot pile up.
const BOOKKEEPING_SIZE: u64 = 256;
/// A manifest is held as a tree and as a typed object, which take about this many times its text, and this much more.
const MANIFEST_SIZE: (usize, usize) = (4, 2 << 10);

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
    /// Items of the open list that have a name and show no kind. The list may state it after them.
    kindless: Vec<(Origin, serde_json::Value)>,
    /// Of its objects, so that one which is repeated is held once.
    fingerprints: foldhash::HashSet<u64>,
    is_read: bool,
    last_stray_line: u32,
    unreadable: usize,
    has_objects: bool,
    is_cut_off: bool,
    /// What is wrong with the documents in it.
    faults: Vec<Gap>,
}

/// What could not be read of one input, apart from what is wrong inside its files.
#[derive(Default)]
struct Damage {
    gaps: Vec<Gap>,
    more: usize,
    /// The worst breakage of each archive.
    archives: BTreeMap<String, Breakage>,
}

impl Damage {
    /// The worst breakage of the archives around a folder.
    fn breakage(&self, folder: &str) -> Option<Breakage> {
        let around = folder.match_indices('/').map(|(end, _)| &folder[..end]).chain(["", folder]);
        around.filter_map(|archive| self.archives.get(archive)).max().copied()
    }
}

pub struct Assembler {
    limits: Limits,
    keep_inputs_apart: bool,
    dataset: Dataset,
    dumps: Vec<Dump>,
    /// By input (none for single files) and folder.
    dump_index: BTreeMap<(Option<usize>, String), usize>,
    manifests: Vec<(FileId, serde_json::Value)>,
    /// By input.
    damage: BTreeMap<usize, Damage>,
    pool: Pool,
    pooled: BTreeSet<usize>,
    held: u64,
    reading: Reading,
}

impl Assembler {
    pub fn new(limits: Limits, keep_inputs_apart: bool) -> Self {
        Self {
            limits,
            keep_inputs_apart,
            dataset: Dataset::default(),
            dumps: Vec::new(),
            dump_index: BTreeMap::new(),
            manifests: Vec::new(),
            damage: BTreeMap::new(),
            pool: Pool::default(),
            pooled: BTreeSet::new(),
            held: 0,
            reading: Reading::default(),
        }
    }

    pub fn take(&mut self, parsed: Parsed) {
        self.reading.is_read |= match &parsed {
            Parsed::Item { item: Item::Record(value), .. } => value["format"] == FORMAT_NAME,
            Parsed::ListEnd(_) => !self.reading.list.has_records() && self.reading.kindless.is_empty(),
            Parsed::FileStart { .. } | Parsed::FileEnd { .. } | Parsed::Damage { .. } | Parsed::Broken { .. } => false,
            Parsed::Stray { .. } | Parsed::Text(_) | Parsed::Binary | Parsed::Unreadable(_) => false,
            _ => true,
        };
        match parsed {
            Parsed::FileStart { file, container, named_time } => self.start_file(file, container, named_time),
            Parsed::FileEnd { size, sha256, error } => self.end_file(size, sha256, error),
            Parsed::Item { item, origin, in_list } => self.item(item, origin, in_list),
            Parsed::Object(object) => object.add_to(self.snapshot()),
            Parsed::Paste { paste, size } if self.hold(size) => {
                let dump = &mut self.dumps[self.reading.dump];
                dump.snapshot.pastes.insert(self.reading.id);
                dump.paste.append(*paste);
            }
            Parsed::Expanded(origin, item) => drop(self.dataset.expanded.insert(origin, item)),
            Parsed::ListEnd(kind) => {
                self.settle_kindless(kind.clone());
                let list = std::mem::take(&mut self.reading.list).ended(kind);
                if !list.is_blank() || self.reading.finished_lists.is_empty() || self.hold(0) {
                    self.reading.finished_lists.push(list);
                }
            }
            Parsed::CutOff { last, line } => {
                self.cut_off(&last.kind, format!("the file is cut off at line {line}; what comes before was read"));
            }
            Parsed::Stray { line, text } => self.stray(line, text),
            Parsed::Log { source, origin, scan } if self.hold(scan.size()) => {
                let tail = self.text(scan.first_line, scan.tail);
                add_log(&mut self.snapshot().logs, Log::with_digest(source, tail, origin, scan.digest));
            }
            Parsed::Text(body) if self.hold(body.len()) => {
                self.reading.faults.extend(recognise::why_unusable(&self.reading.path, &body));
                self.reading.strays.push(self.text(1, body));
            }
            Parsed::Log { .. } | Parsed::Text(_) | Parsed::Paste { .. } => {}
            Parsed::Journal(contents) => contents.add_to(self.snapshot()),
            Parsed::Series { series, gaps } => {
                let held: Vec<_> = series.into_iter().take_while(|it| self.hold(it.size())).map(Arc::new).collect();
                self.snapshot().series.extend(held);
                self.reading.faults.extend(gaps);
            }
            Parsed::LargeText => {
                let gap = Gap::new(&self.reading.path, self.limits.past_object_size());
                self.snapshot().gaps.push(gap);
            }
            Parsed::Binary if layout::is_named_as_data(&self.reading.path) => {
                self.damaged("it is binary, or text in an unknown encoding".into())
            }
            Parsed::Binary => {}
            Parsed::Unreadable(reason) => self.damaged(reason.into()),
            Parsed::Damage { input, path, reason } => match self.damage.entry(input).or_default() {
                damage if damage.gaps.len() < MAX_GAPS => damage.gaps.push(Gap::damage(path, reason)),
                damage => damage.more += 1,
            },
            Parsed::Broken { input, container, breakage } => {
                let worst = self.damage.entry(input).or_default().archives.entry(container).or_insert(breakage);
                *worst = breakage.max(*worst);
            }
        }
    }

    pub fn finish(mut self, inputs: &[Input]) -> Result<Dataset, Error> {
        for dump in &mut self.dumps {
            dump.listings.breakage = self.damage.get(&dump.input).and_then(|damage| damage.breakage(&dump.folder));
        }
        let mut damage = Vec::new();
        for (input, Damage { gaps, more, .. }) in self.damage {
            let rest =
                (more > 0).then(|| Gap::damage(&inputs[input].name, format!("{more} more parts cannot be read")));
            damage.extend(gaps.into_iter().chain(rest).map(|gap| (input, gap)));
        }
        for (file, value) in self.manifests {
            bundle::apply(&value, file, inputs, &mut self.dataset, &mut self.dumps, &mut damage)?;
        }
        self.dataset.snapshots =
            merge::into_snapshots(self.dumps, damage, &self.dataset.files, self.keep_inputs_apart)?;
        unread::mark_rest(&mut self.dataset);
        Ok(self.dataset)
    }

    fn start_file(&mut self, file: File, container: Option<String>, named_time: Option<Timestamp>) {
        let dated = layout::snapshot_folder(&file.path);
        let input = (container.is_some() || self.keep_inputs_apart).then_some(file.input);
        let folder = dated.map_or_else(|| container.unwrap_or_default(), |(folder, _)| folder.into());
        let dump = *self.dump_index.entry((input, folder.clone())).or_insert(self.dumps.len());
        if dump == self.dumps.len() {
            self.dumps.push(Dump::new(file.input, folder, dated.map(|(_, time)| time).or(named_time)));
        }
        // Once for each, as an archive may go back and forth between two folders.
        if dump != self.reading.dump && self.pooled.insert(self.reading.dump) {
            self.pool.share(&mut self.dumps[self.reading.dump].snapshot);
        }
        self.reading = Reading {
            id: FileId(self.dataset.files.len() as u32),
            path: file.path.clone(),
            dump,
            ..Reading::default()
        };
        self.dataset.files.push(file);
    }

    fn end_file(&mut self, size: u64, sha256: Option<String>, error: Option<String>) {
        self.settle_kindless(None);
        let file = &mut self.dataset.files[self.reading.id.0 as usize];
        (file.size, file.sha256, file.is_read) = (size, sha256, self.reading.is_read);
        let Reading { path, faults, unreadable, has_objects, .. } = &mut self.reading;
        if let Some(more @ 1..) = unreadable.checked_sub(MAX_GAPS) {
            faults.push(Gap::damage(&*path, format!("{more} more objects in it cannot be read")));
        }
        // A log may have JSON in it, and need not be valid as a whole.
        if path.ends_with(".log") && !*has_objects {
            faults.retain(|fault| !fault.damage);
        }
        if let Some(error) = error {
            // The reader knows better why than the cutter does.
            self.reading.faults.pop_if(|_| self.reading.is_cut_off);
            self.cut_off("", format!("the file is cut off or corrupt after {size} bytes ({error})"));
        }
        let Reading { id, path, dump, list, stream, finished_lists, strays, faults, .. } =
            std::mem::take(&mut self.reading);
        self.reading.dump = dump;
        let dump = &mut self.dumps[dump];
        let lists = finished_lists.into_iter().chain([list, stream].into_iter().filter(|list| !list.is_blank()));
        dump.listings.add_file(id, &path, lists, &strays);
        dump.snapshot.texts.extend(strays.into_iter().map(Arc::new));
        dump.snapshot.gaps.extend(faults);
    }

    /// Lists that ended before the cut are whole; the open list and the loose documents are not.
    fn cut_off(&mut self, last_kind: &str, reason: String) {
        let Reading { path, list, stream, faults, is_cut_off, .. } = &mut self.reading;
        *is_cut_off = true;
        faults.push(Gap::damage(&*path, reason));
        list.lose(&Subject::new(last_kind, "", ""), format!("{path} is cut off"));
        if stream.has_objects() {
            stream.lose(&Subject::new("", "", ""), format!("{path} is cut off"));
        }
    }

    fn item(&mut self, item: Item, origin: Origin, in_list: bool) {
        let listing = if in_list { &mut self.reading.list } else { &mut self.reading.stream };
        let snapshot = &mut self.dumps[self.reading.dump].snapshot;
        match item {
            Item::Live(object) => {
                let (kind, meta) = object.meta();
                listing.saw(kind, meta.namespace);
                self.reading.has_objects = true;
                if self.reading.fingerprints.insert(object.fingerprint()) {
                    object.add_to(snapshot);
                }
            }
            Item::Manifest(manifest, object) => {
                let size = origin.len as usize * MANIFEST_SIZE.0 + MANIFEST_SIZE.1;
                if self.reading.fingerprints.insert(manifest.fingerprint) && self.hold(size) {
                    self.snapshot().manifests.push(manifest);
                    object.into_iter().for_each(|object| object.add_to(self.snapshot()));
                }
            }
            Item::Record(value) if value["format"] == FORMAT_NAME => self.manifests.push((origin.file, value)),
            Item::Record(value) if in_list && value["metadata"]["name"].is_string() && value.get("kind").is_none() => {
                if self.hold(origin.len as usize) {
                    self.reading.kindless.push((origin, value));
                }
            }
            Item::Record(value) => {
                listing.saw_record();
                if self.hold(origin.len as usize) {
                    self.record(origin, value);
                }
            }
            Item::Unreadable(Unreadable { subject, line, reason }) => {
                listing.lose(&subject, format_args!("an object at {}:{line} cannot be read", self.reading.path));
                self.reading.unreadable += 1;
                if self.reading.unreadable <= MAX_GAPS {
                    let place = format!("{}:{line}", self.reading.path);
                    let about = if subject.name.is_empty() {
                        place
                    } else {
                        format!("{place} ({})", subject.to_string().trim())
                    };
                    self.reading.faults.push(Gap::damage(about, reason));
                }
            }
        }
    }

    fn record(&mut self, origin: Origin, value: serde_json::Value) {
        let record = Record { origin, path: self.reading.path.clone(), value };
        self.snapshot().records.push(Arc::new(record));
    }

    /// Gives such items the kind that their list states, or else that of their neighbours.
    fn settle_kindless(&mut self, stated: Option<Str>) {
        let (kind, limits) = (stated.or_else(|| self.reading.list.only_kind()), self.limits);
        for (origin, value) in std::mem::take(&mut self.reading.kindless) {
            let hints = KindHints { list: kind.as_deref(), file: None };
            match item::Parser::new(&limits).parse(&value.to_string(), origin, hints) {
                Item::Record(_) if !self.reading.list.has_objects() => {
                    self.reading.list.saw_record();
                    self.record(origin, value);
                }
                Item::Record(_) => {
                    let item = item::unreadable(&value.to_string(), origin.line, "nothing tells its kind".into());
                    self.item(item, origin, true);
                }
                item => self.take(Parsed::Item { item, origin, in_list: true }),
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
        let (was_within, limit) = (self.held <= self.limits.held_size, self.limits.held_size);
        self.held += bytes as u64 + BOOKKEEPING_SIZE;
        if was_within && self.held > limit {
            let reason = limits::past("held text", indicatif::BinaryBytes(limit), "max-held-size");
            self.damaged(format!(
                "logs, texts, series, manifests and cloud records from here on were left out: {reason}"
            ));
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

/// A log that came in parts is joined again.
fn add_log(logs: &mut Vec<Log>, mut log: Log) {
    let is_start = |start: &mut Log| {
        let end = start.origin.offset + u64::from(start.origin.len);
        (start.origin.file, end) == (log.origin.file, log.origin.offset)
    };
    if let Some(start) = logs.pop_if(is_start) {
        log = start.followed_by(log);
    }
    logs.push(log);
}
