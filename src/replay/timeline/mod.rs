//! This module lists what happened, in order. Each source has a file that turns it into entries, and all of them hand
//! those to one sink, so that filtering is written once.

mod ages;
mod alerts;
mod calls;
mod conditions;
mod containers;
mod differences;
mod entry;
mod events;
mod filter;
mod findings;
mod fold;
mod gke;
mod keys;
mod nodes;
mod operations;
mod probes;
mod releases;
mod rollouts;
mod sink;
#[cfg(test)]
mod tests;
mod writes;

use std::collections::BTreeMap;

use itertools::Itertools;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

pub use self::entry::{Entry, Level, Source};
pub use self::filter::{Filter, ObjectName};
use self::sink::Sink;
use super::Analysis;
use crate::changes::Wholes;
use crate::model::{CAPTURE_TIME, Cluster, Evidence, Gap, Note, Snapshot, Subject, When};
use crate::wording::words::count;

/// The output of `timeline`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Timeline {
    pub schema_version: u32,
    /// Oldest first.
    pub entries: Vec<Entry>,
    /// How many routine entries were left out.
    pub hidden: usize,
    /// How far back each source reaches.
    pub reach: Vec<Reach>,
    /// Sources that are missing or damaged.
    pub gaps: Vec<Gap>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Reach {
    pub source: Source,
    /// The oldest time that the source shows, whatever the filter.
    #[schemars(with = "String")]
    pub from: Timestamp,
    /// What the source cannot show.
    pub limit: &'static str,
}

impl Timeline {
    /// Merges every source of one cluster's snapshots. The evidence is not quoted yet.
    pub fn new(wholes: &Wholes, snapshots: &[Snapshot], analysis: &Analysis, notes: &[Note], filter: &Filter) -> Self {
        let mut sink = Sink::new(snapshots, analysis, filter);
        let changes = &analysis.changes;
        let requests = calls::Requests::new(snapshots, changes);
        differences::map(snapshots, changes, &analysis.findings, &requests, &mut sink);
        calls::map(snapshots, changes, &requests, &mut sink);
        writes::map(snapshots, changes, &mut sink);
        nodes::map(snapshots, &mut sink);
        rollouts::map(wholes, snapshots, &requests, &mut sink);
        let of_releases = releases::map(wholes, snapshots, &mut sink);
        conditions::map(snapshots, &mut sink);
        containers::map(snapshots, &mut sink);
        events::map(snapshots, &mut sink);
        keys::map(snapshots, &mut sink);
        if let Some((latest, earlier)) = snapshots.split_last() {
            let cluster = Cluster::new(latest, earlier);
            gke::map(&cluster, &mut sink);
            operations::map(&cluster, &mut sink);
            probes::map(&cluster, &mut sink);
        }
        alerts::map(snapshots, &mut sink);
        findings::map(snapshots, analysis, &mut sink);
        for note in notes {
            let entry = Entry::new(
                Source::Note,
                Level::Info,
                When::exact(note.time),
                Subject::new("Note", "", &note.file_name),
            );
            sink.add(entry, |entry| entry.say(&note.text).cite(note.evidence.clone()));
        }

        ages::widen(snapshots, &mut sink.entries);
        let mut oldest: BTreeMap<_, _> = sink.oldest;
        oldest.retain(|_, time| !crate::model::clock::is_undated(*time));
        if let [first, _, ..] = taken(snapshots)[..] {
            oldest.insert(Source::Snapshot, first);
        }
        oldest.remove(&Source::Finding);
        let reach = oldest.into_iter().map(|(source, from)| Reach { source, from, limit: source.limit() }).collect();
        let entries = fold::fold(sink.entries, !filter.all);
        let gaps = [gaps(snapshots, analysis), of_releases].concat();
        Self { schema_version: 1, entries, hidden: sink.hidden, reach, gaps }
    }

    /// The citations that still have to be looked up; a note's comes with its quote.
    pub fn evidence_mut(&mut self) -> impl Iterator<Item = &mut Evidence> {
        self.entries.iter_mut().filter(|entry| entry.source != Source::Note).flat_map(|entry| &mut entry.evidence)
    }
}

/// The times of the snapshots that were not rebuilt.
pub fn taken(snapshots: &[Snapshot]) -> Vec<Timestamp> {
    snapshots.iter().filter(|snapshot| snapshot.rebuilt.is_none()).filter_map(|snapshot| snapshot.at).collect()
}

fn gaps(snapshots: &[Snapshot], analysis: &Analysis) -> Vec<Gap> {
    let mut gaps: Vec<_> =
        analysis.gaps.iter().filter(|gap| gap.damage || gap.about == CAPTURE_TIME).cloned().collect();
    let lacks_events = |snapshot: &Snapshot| snapshot.events.is_empty() && !snapshot.coverage.is_complete("Event", "");
    if let Some(last) = snapshots.last().filter(|_| snapshots.iter().all(lacks_events)) {
        gaps.push(Gap::new("events", last.coverage.shortfall("Event", "")));
    }
    let lacks_writes =
        |snapshot: &Snapshot| snapshot.services.iter().all(|service| service.metadata.managed_fields.is_empty());
    let is_recorded = snapshots.iter().any(|snapshot| !snapshot.journal.calls.is_empty());
    if !is_recorded
        && snapshots.iter().any(|snapshot| !snapshot.services.is_empty())
        && snapshots.iter().all(lacks_writes)
    {
        gaps.push(Gap::new(
            "who wrote what",
            "the objects have no managedFields; dump them with --show-managed-fields",
        ));
    }
    let untimed = snapshots.iter().flat_map(|snapshot| &snapshot.cloud.probes).filter(|log| log.span().is_none());
    for name in untimed.map(|log| log.name()).unique() {
        gaps.push(Gap::new(name, "its samples have no times, so they cannot be placed on the timeline"));
    }
    let undated =
        snapshots.last().map_or(0, |last| last.events.iter().filter(|event| event.last_seen().is_none()).count());
    if undated > 0 {
        gaps.push(Gap::new(count(undated, "event"), "they have no time, so they cannot be placed on the timeline"));
    }
    gaps.extend(snapshots.last().into_iter().flat_map(|last| last.journal.limits.iter().cloned()));
    if snapshots.len() == 1 && !is_recorded {
        gaps.push(Gap::new(
            "earlier states",
            "there is one snapshot; add an audit log, or collect with --watch, to see values change and objects go",
        ));
    }
    gaps
}
