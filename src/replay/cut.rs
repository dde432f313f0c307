//! For `--at`, this module drops what was not yet known at that time.

use jiff::Timestamp;

use crate::model::Snapshot;
use crate::model::cloud::ProbeLog;

/// Keeps what was known at a time. A probe log is stored with the last snapshot, and its earlier samples stay.
pub fn cut_at(snapshots: &mut Vec<Snapshot>, at: Timestamp) {
    let later = snapshots.extract_if(.., |snapshot| snapshot.at > Some(at));
    let probes: Vec<ProbeLog> = later.flat_map(|snapshot| snapshot.cloud.probes).collect();
    snapshots.iter_mut().for_each(|snapshot| snapshot.journal.calls.retain(|call| call.time <= at));
    let Some(last) = snapshots.last_mut() else { return };
    for log in probes.into_iter().filter(|log| log.span().is_some_and(|(first, _)| first <= at)) {
        last.cloud.probes.retain(|earlier| earlier.name != log.name);
        last.cloud.probes.push(log);
    }
    for log in snapshots.iter_mut().flat_map(|snapshot| &mut snapshot.cloud.probes) {
        // A log is never empty.
        let known = log.samples.partition_point(|sample| sample.time <= Some(at));
        log.samples.truncate(known.max(1));
    }
}
