//! Few snapshots have logs. This module lends a failing pod its logs from the nearest snapshot that has them.

use foldhash::HashMap;
use itertools::Itertools;

use crate::model::*;

/// How much text is copied, for the latest snapshots first.
const MOST_LENT_BYTES: usize = 64 << 20;

/// A watch stores them with its last snapshot, by when the pod may be well again.
pub fn take_first_failures(snapshots: &mut [Snapshot]) -> Vec<Log> {
    let is_early = |log: &mut Log| log.tail.path.contains(FIRST_FAILURES);
    let is_watched = snapshots.iter().any(|snapshot| !snapshot.journal.calls.is_empty());
    snapshots
        .iter_mut()
        .filter(|_| is_watched)
        .flat_map(|snapshot| snapshot.logs.extract_if(.., is_early).collect_vec())
        .collect()
}

/// Lends to all but the last snapshot, which is judged by its own evidence.
pub fn lend_logs(snapshots: &mut [Snapshot]) {
    let last = snapshots.len().saturating_sub(1);
    lend(snapshots, &[], |index, _| index < last);
}

pub fn lend(snapshots: &mut [Snapshot], first_failures: &[Log], borrows: impl Fn(usize, &Snapshot) -> bool) {
    let borrowers =
        snapshots.iter().enumerate().rev().filter(|(index, snapshot)| borrows(*index, snapshot)).collect_vec();
    if borrowers.is_empty() {
        return;
    }
    let mut lenders: HashMap<(&str, &str), Vec<usize>> = HashMap::default();
    for (index, snapshot) in snapshots.iter().enumerate().filter(|(_, snapshot)| snapshot.rebuilt.is_none()) {
        let pods = snapshot.logs.iter().map(|log| (&*log.source.namespace, &*log.source.pod)).dedup();
        pods.for_each(|pod| lenders.entry(pod).or_default().push(index));
    }
    let early = first_failures.iter().into_group_map_by(|log| (&*log.source.namespace, &*log.source.pod));
    let (mut lent, mut size) = (Vec::new(), 0);
    for (index, snapshot) in borrowers {
        let failing = snapshot
            .pods
            .iter()
            .filter(|pod| !pod.is_ready() && snapshot.logs_of(pod.namespace(), pod.name()).is_empty());
        for pod in failing {
            let key = (pod.namespace(), pod.name());
            let offers = lenders
                .get(&key)
                .into_iter()
                .flatten()
                .map(|&lender| (lender, offer(&snapshots[lender], pod, lender > index)));
            let nearest = offers
                .filter(|(_, (logs, _))| !logs.is_empty())
                .min_by_key(|(lender, (_, is_well))| (*is_well, lender.abs_diff(index)));
            let logs = early.get(&key).cloned().or(nearest.map(|(_, (logs, _))| logs)).unwrap_or_default();
            size += logs.iter().map(|log| log.tail.body.len()).sum::<usize>();
            lent.extend(logs.into_iter().filter(|_| size <= MOST_LENT_BYTES).map(|log| (index, log.clone())));
        }
    }
    for (index, logs) in &lent.into_iter().chunk_by(|(index, _)| *index) {
        snapshots[index].logs.extend(logs.map(|(_, log)| log));
        snapshots[index].logs.sort_by(|a, b| a.source.cmp(&b.source));
    }
}

/// The logs that bear on a pod's failure, and whether it was well when they were taken.
/// Of a pod that has recovered, only the run before its last restart does.
fn offer<'a>(lender: &'a Snapshot, pod: &Found<Pod>, is_later: bool) -> (Vec<&'a Log>, bool) {
    let then =
        find(&lender.pods, "Pod", pod.namespace(), pod.name()).filter(|then| then.metadata.uid == pod.metadata.uid);
    let is_well = then.is_some_and(|then| then.is_ready());
    let logs = lender.logs_of(pod.namespace(), pod.name()).iter();
    (logs.filter(|log| then.is_some() && (!is_well || is_later && log.source.previous)).collect(), is_well)
}
