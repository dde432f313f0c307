//! The sink takes the entries of all sources and filters them. Only those that will be shown are worded and cited,
//! since a large cluster has very many.

use std::collections::BTreeMap;

use foldhash::HashSet;
use jiff::{SignedDuration, Timestamp};

use super::filter::Filter;
use super::{Entry, Level, Source};
use crate::model::{Snapshot, Subject};
use crate::replay::Analysis;

/// What happened this long before the first snapshot, to an object with no finding, is routine.
const RECENT: SignedDuration = SignedDuration::from_hours(24);

pub struct Sink<'a> {
    filter: &'a Filter,
    with_findings: HashSet<&'a Subject>,
    recent: Option<Timestamp>,
    pub entries: Vec<Entry>,
    pub hidden: usize,
    pub oldest: BTreeMap<Source, Timestamp>,
}

impl<'a> Sink<'a> {
    pub fn new(snapshots: &[Snapshot], analysis: &'a Analysis, filter: &'a Filter) -> Self {
        let first = snapshots.iter().find_map(|snapshot| snapshot.at);
        let recent = first.and_then(|first| first.checked_sub(RECENT).ok());
        let with_findings = analysis.findings.iter().map(|finding| &finding.subject).collect();
        // Whoever asks for a period or an object wants what happened there, however long ago.
        let recent = recent.filter(|_| filter.since.is_none() && filter.until.is_none() && filter.objects.is_empty());
        Self { filter, with_findings, recent, entries: Vec::new(), hidden: 0, oldest: BTreeMap::new() }
    }

    /// `complete` words and cites the entry, and is called only if it will be shown.
    pub fn add(&mut self, mut entry: Entry, complete: impl FnOnce(Entry) -> Entry) {
        let oldest = self.oldest.entry(entry.source).or_insert(entry.end());
        *oldest = entry.end().min(*oldest);
        if !self.filter.admits_entry(&entry) {
            return;
        }
        let is_old = Some(entry.end()) < self.recent && entry.level < Level::Warning && !entry.is_outside_cluster();
        if is_old && !self.with_findings.contains(entry.top()) {
            entry.level = Level::Routine;
        }
        match entry.level == Level::Routine && !self.filter.all {
            true => self.hidden += 1,
            false => self.entries.push(complete(entry)),
        }
    }
}
