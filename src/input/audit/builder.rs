//! This gathers the writes of one file, up to a limit, and names what was lost.

use std::hash::Hash;
use std::sync::Arc;

use foldhash::HashSet;
use jiff::Timestamp;
use rayon::prelude::*;

use super::dating::Dating;
use super::event::{self, AuditItem, Downtime};
use super::sniff::is_plainly_noise;
use super::split::RawEntry;
use crate::input::{Limits, yaml};
use crate::model::{Call, Caller, FileId, Gap, Hole, Journal, Origin, Record, Snapshot, Subject, clock, kinds};

/// How many writes by controllers are kept, and how many by others.
pub const MOST_CALLS: usize = if cfg!(test) { 100 } else { 300_000 };

/// What one file holds.
#[derive(Default)]
pub struct Contents {
    pub(super) journal: Journal,
    /// Cloud Logging's entries of GKE's own operations.
    pub(super) records: Vec<Record>,
    pub(super) gaps: Vec<Gap>,
}

impl Contents {
    pub fn add_to(mut self, snapshot: &mut Snapshot) {
        snapshot.journal.append(&mut self.journal);
        snapshot.records.extend(self.records.into_iter().map(Arc::new));
        snapshot.gaps.append(&mut self.gaps);
    }
}

#[derive(Default)]
pub struct JournalBuilder<'a> {
    file: FileId,
    path: &'a str,
    contents: Contents,
    subjects: HashSet<Arc<Subject>>,
    callers: HashSet<Arc<Caller>>,
    readable: usize,
    unreadable: usize,
    first_unreadable_line: u32,
    /// Of others, and of controllers, whose many writes must not crowd out a person's.
    allowances: [Allowance; 2],
    dating: Dating,
}

#[derive(Default)]
struct Allowance {
    kept: usize,
    dropped_until: Option<Timestamp>,
}

impl<'a> JournalBuilder<'a> {
    pub fn new(file: FileId, path: &'a str) -> Self {
        Self { file, path, ..Self::default() }
    }

    pub fn take(&mut self, pieces: Vec<RawEntry>, limits: &Limits) {
        let file = self.file;
        let parse = |RawEntry { bytes, offset, line }| {
            let origin = Origin { file, offset, len: bytes.as_ref().map_or(0, Vec::len) as u32, line };
            let entry = match bytes {
                Some(bytes) if is_plainly_noise(&bytes) => AuditItem::Noise,
                Some(mut bytes) => yaml::to_value(&yaml::standalone(&mut bytes), limits)
                    .map_or(AuditItem::Unreadable, |value| event::entry(value, origin)),
                None => AuditItem::Unreadable,
            };
            (origin, entry)
        };
        for (origin, entry) in pieces.into_par_iter().map(parse).collect::<Vec<_>>() {
            self.readable += usize::from(!matches!(entry, AuditItem::Unreadable | AuditItem::Wrapping));
            match entry {
                AuditItem::Call(call) => self.keep(call),
                AuditItem::Watched(call, written) => {
                    let call = self.dating.date(call, written);
                    self.keep(call)
                }
                AuditItem::Downtime(downtime) => self.note(downtime),
                AuditItem::Record(value) => {
                    self.contents.records.push(Record { origin, path: self.path.into(), value })
                }
                AuditItem::Unreadable if self.unreadable == 0 => {
                    (self.unreadable, self.first_unreadable_line) = (1, origin.line)
                }
                AuditItem::Unreadable => self.unreadable += 1,
                AuditItem::Noise | AuditItem::Wrapping => {}
            }
        }
    }

    fn note(&mut self, downtime: Downtime) {
        let named = self.path.rsplit('/').next().unwrap_or_default().trim_end_matches(".jsonl");
        let resource = downtime.resource.as_deref().unwrap_or(named);
        let span = format!("from {} to {}", clock::long(downtime.from), clock::long(downtime.to));
        if downtime.is_lost {
            let kind = kinds::lookup(resource).map_or(resource, |kind| kind.name).into();
            self.contents.journal.holes.push(Hole { kind, from: downtime.from, to: downtime.to });
        }
        if !downtime.is_start {
            let outcome = if downtime.is_lost { "what changed in between is lost" } else { "it caught up afterwards" };
            self.contents
                .journal
                .limits
                .push(Gap::new(format!("the watch of {resource}"), format!("it was down {span}; {outcome}")));
        }
        self.dating.downtime = Some(downtime);
    }

    fn keep(&mut self, call: Call) {
        let is_routine = call.is_routine();
        let allowance = &mut self.allowances[usize::from(is_routine)];
        if Some(call.time) <= allowance.dropped_until {
            return;
        }
        let calls = &mut self.contents.journal.calls;
        calls.push(Call {
            subject: shared(&mut self.subjects, call.subject),
            caller: shared(&mut self.callers, call.caller),
            ..call
        });
        allowance.kept += 1;
        if allowance.kept == MOST_CALLS {
            // A log may run in either direction, so the older half is found by its times.
            let mut times: Vec<_> =
                calls.iter().filter(|call| call.is_routine() == is_routine).map(|call| call.time).collect();
            let (_, &mut middle, later) = times.select_nth_unstable(MOST_CALLS / 2);
            *allowance =
                Allowance { kept: later.iter().filter(|time| **time > middle).count(), dropped_until: Some(middle) };
            calls.retain(|call| call.is_routine() != is_routine || call.time > middle);
            self.subjects.retain(|subject| Arc::strong_count(subject) > 1);
        }
    }

    pub fn finish(self) -> Contents {
        let Self { path, mut contents, readable, unreadable, first_unreadable_line: line, allowances, dating, .. } =
            self;
        let damage = match (readable, unreadable) {
            (0, 1..) => {
                Some("it looks like an audit log, but holds no whole entry with a time; export it as JSON".into())
            }
            (_, 0) => None,
            (_, 1) => Some(format!("the entry at line {line} cannot be read")),
            _ => Some(format!("{unreadable} entries cannot be read, the first at line {line}")),
        };
        contents.gaps.extend(damage.map(|reason| Gap::damage(path, reason)));
        for (whose, allowance) in ["people's and tools'", "controllers'"].into_iter().zip(allowances) {
            let reason = |until| {
                format!(
                    "it is too long, so {whose} writes up to {} were left out; give a shorter period to see them",
                    clock::long(until)
                )
            };
            contents.journal.limits.extend(allowance.dropped_until.map(|until| Gap::new(path, reason(until))));
        }
        if readable > 0 && contents.journal.calls.is_empty() && dating.downtime.is_none() {
            contents.gaps.push(Gap::new(path, "this audit log holds no write, only reads and heartbeats"));
        }
        contents.journal.calls.shrink_to_fit();
        contents
    }
}

fn shared<T: Hash + Eq>(known: &mut HashSet<Arc<T>>, value: Arc<T>) -> Arc<T> {
    known.get(&value).cloned().unwrap_or_else(|| {
        known.insert(value.clone());
        value
    })
}
