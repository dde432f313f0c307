//! This module adds entries for Kubernetes events, of both the core API and `events.k8s.io`.

use foldhash::HashSet;
use itertools::Itertools;

use super::{Entry, Level, Sink, Source};
use crate::model::*;
use crate::replay::relations;

/// Normal events that belong in an incident's story. The rest are routine.
const NOTABLE: [(&str, Level); 18] = [
    ("NodeNotReady", Level::Warning),
    ("Preempted", Level::Warning),
    ("TaintManagerEviction", Level::Warning),
    ("NotTriggerScaleUp", Level::Warning),
    ("FailedBinding", Level::Warning),
    ("NodeHasDiskPressure", Level::Warning),
    ("NodeHasInsufficientMemory", Level::Warning),
    ("NodeNotSchedulable", Level::Info),
    ("NodeSchedulable", Level::Info),
    ("RemovingNode", Level::Info),
    ("DeletingNode", Level::Info),
    ("Killing", Level::Info),
    ("SuccessfulRescale", Level::Info),
    ("TriggeredScaleUp", Level::Info),
    ("ScaleDown", Level::Info),
    ("EnsuredLoadBalancer", Level::Info),
    ("DeletedLoadBalancer", Level::Info),
    ("IPAllocated", Level::Info),
];

pub fn map(snapshots: &[Snapshot], sink: &mut Sink) {
    // An event's newest copy has the whole count.
    let mut newer: HashSet<(&str, &str, &str)> = HashSet::default();
    for snapshot in snapshots.iter().rev() {
        let cluster = Cluster::new(snapshot, &[]);
        for event in &snapshot.events {
            let is_newest =
                snapshots.len() == 1 || newer.insert((event.namespace(), event.name(), &event.metadata.uid));
            // Of an event that repeats, a last time alone is no more than a bound on the first.
            let by_last = |last| if event.count() > 1 { When::bounded(None, last) } else { When::exact(last) };
            if let Some(when) =
                event.first_seen().map(When::exact).or(event.last_seen().map(by_last)).filter(|_| is_newest)
            {
                add(&cluster, event, when, sink);
            }
        }
    }
}

fn add(cluster: &Cluster, event: &Found<Event>, when: When, sink: &mut Sink) {
    let notable =
        || NOTABLE.iter().find(|(reason, _)| *reason == event.reason).map_or(Level::Routine, |(_, level)| *level);
    let level = if event.is_warning() { Level::Warning } else { notable() };
    let mut subject = event.about();
    subject.namespace.take_if(|_| subject.kind == "Node");
    let owner = relations::top_of(cluster, &subject);
    let entry = Entry { count: event.count(), ..Entry::new(Source::Event, level, when, subject) };
    sink.add(entry.owned_by(owner).until(event.last_seen()), |entry| {
        // Pod names, addresses and durations differ between repeats.
        let varies = |word: &&str| entry.subject.kind == "Pod" && word.contains(|c: char| c.is_ascii_digit());
        let steady = event
            .text()
            .split(' ')
            .filter(|word| !varies(word) && !word.contains(entry.subject.name.as_str()))
            .join(" ");
        let fold_key = format!("{:x}", twox_hash::XxHash3_64::oneshot(format!("{} {steady}", event.reason).as_bytes()));
        entry
            .say(format!("{}: {}", event.reason, event.text()))
            .headline(event.reason)
            .folds_by(fold_key)
            .cite(event.cite_text())
    });
}
