//! This module puts writes in order, among themselves and among the snapshots.

use std::any::Any;

use jiff::{SignedDuration, Timestamp};

use crate::model::*;

/// A snapshot is dated by its start, and reading it may take this long.
const COLLECTING: SignedDuration = SignedDuration::from_mins(10);

/// The snapshots around some writes. Before the first there is only a later one.
pub struct Interval<'a> {
    pub before: Option<&'a Snapshot>,
    pub after: Option<&'a Snapshot>,
}

pub fn interval(snapshots: &[Snapshot], index: usize) -> Interval<'_> {
    Interval { before: snapshots[..index].last(), after: snapshots.get(index) }
}

pub struct Placed {
    pub call: Call,
    /// The index of the first snapshot that shows it, or their number if none does.
    pub interval: usize,
    /// Its time, moved where needed so that it lies between the dates of its interval's snapshots.
    pub at: Timestamp,
}

/// Takes the journals out of the snapshots. A log that came as an input of its own is no snapshot.
pub fn gather(snapshots: &mut Vec<Snapshot>) -> Journal {
    let is_only_log = |snapshot: &Snapshot| {
        !snapshot.journal.calls.is_empty()
            && snapshot.is_empty()
            && snapshot.cloud.is_empty()
            && snapshot.manifests.is_empty()
    };
    let (mut logs, others): (Vec<_>, Vec<_>) = snapshots.drain(..).partition(is_only_log);
    *snapshots = others;
    let mut journal = Journal::default();
    logs.iter_mut().chain(snapshots.iter_mut()).for_each(|snapshot| journal.append(&mut snapshot.journal));
    journal.calls.sort_by_key(|call| call.time);
    // Two bundles of one cluster hold the same stretch of its log.
    journal.calls.dedup_by(|a, b| {
        a.origin.file != b.origin.file
            && (a.time, a.verb, a.part, &a.subject, &a.caller) == (b.time, b.verb, b.part, &b.subject, &b.caller)
    });
    if snapshots.is_empty() && !logs.is_empty() {
        snapshots.push(Snapshot::default());
    }
    if let Some(last) = snapshots.last_mut() {
        last.gaps.extend(logs.into_iter().flat_map(|log| log.gaps));
        last.at = last.at.or(journal.calls.last().map(|call| call.time));
    }
    journal
}

/// Sorted by interval and time.
pub fn place(calls: Vec<Call>, snapshots: &[Snapshot]) -> Vec<Placed> {
    let second = |snapshot: &Snapshot| snapshot.at.map(|at| at.as_second());
    let place = |call: Call| {
        let mut interval = snapshots.partition_point(|snapshot| second(snapshot) < Some(call.time.as_second()));
        let is_near = |snapshot: &&Snapshot| snapshot.at.is_some_and(|at| call.time.duration_since(at) < COLLECTING);
        let is_same_second = |snapshot: &&Snapshot| second(snapshot) == Some(call.time.as_second());
        if snapshots[..interval].last().filter(is_near).is_some_and(|snapshot| shows(snapshot, &call) == Some(true)) {
            interval -= 1;
        } else if snapshots
            .get(interval)
            .filter(is_same_second)
            .is_some_and(|snapshot| shows(snapshot, &call) == Some(false))
        {
            interval += 1;
        }
        let earliest =
            snapshots[..interval].last().and_then(|before| before.at?.checked_add(SignedDuration::from_millis(1)).ok());
        let latest = snapshots.get(interval).and_then(|after| after.at);
        let at = call.time.max(earliest.unwrap_or(call.time)).min(latest.unwrap_or(Timestamp::MAX));
        Placed { call, interval, at }
    };
    let mut placed: Vec<_> = calls.into_iter().map(place).collect();
    placed.sort_by_key(|placed| (placed.interval, placed.at));
    placed
}

/// Whether a snapshot was read after a write, where the object tells.
fn shows(snapshot: &Snapshot, call: &Call) -> Option<bool> {
    let (_, changed) = sighting(snapshot, &call.subject)?;
    match call.verb {
        Verb::Delete => Some(false),
        _ => Some(changed?.as_second() >= call.time.as_second()),
    }
}

/// Where a snapshot has an object, and when the object last changed.
pub fn sighting(snapshot: &Snapshot, subject: &Subject) -> Option<(Origin, Option<Timestamp>)> {
    let mut found = None;
    each_list!(snapshot => |list| {
        found = found.or_else(|| find(list, &subject.kind, subject.namespace(), &subject.name).map(|object| (object.origin, last_change(object))))
    });
    found
}

/// The latest time at which an object says that it changed, heartbeats and repeats apart.
pub fn last_change<T: Resource + 'static>(object: &Found<T>) -> Option<Timestamp> {
    let (meta, any) = (object.meta(), &*object.data as &dyn Any);
    let of_pod = any.downcast_ref::<Pod>().and_then(|pod| {
        let ends = pod.statuses().flat_map(|(_, _, status)| [&status.state.terminated, &status.last_state.terminated]);
        ends.flatten().filter_map(|end| end.finished_at).max()
    });
    let transition = object.conditions().iter().filter_map(|condition| condition.last_transition_time).max();
    let is_heartbeat = |write: &&Write| match &*object.kind {
        "Lease" | "Event" => true,
        "Node" | "HorizontalPodAutoscaler" | "CronJob" => write.subresource == "status",
        _ => false,
    };
    let written = meta.managed_fields.iter().filter(|write| !is_heartbeat(write)).filter_map(|write| write.time).max();
    [meta.creation_timestamp, of_pod, transition, written].into_iter().max().flatten()
}

/// Gives each snapshot the writes since the one before it, and the last one the rest.
pub fn share_out(placed: Vec<Placed>, snapshots: &mut [Snapshot]) {
    for Placed { call, at, .. } in placed {
        let index = snapshots.partition_point(|snapshot| snapshot.at < Some(at)).min(snapshots.len().saturating_sub(1));
        if let Some(snapshot) = snapshots.get_mut(index) {
            snapshot.journal.calls.push(call);
        }
    }
}
