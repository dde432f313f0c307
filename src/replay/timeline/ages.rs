//! A paste gives many times only as ages, such as `5m`. This module widens their entries to the range that such an age
//! stands for.

use super::Entry;
use crate::model::{Snapshot, When, clock};

/// Gives each such entry its range, and drops those that have no date to count back from.
pub fn widen(snapshots: &[Snapshot], entries: &mut Vec<Entry>) {
    entries.retain(|entry| !clock::is_undated(entry.when.time));
    for snapshot in snapshots.iter().filter(|snapshot| !snapshot.pasted.is_empty()) {
        for entry in &mut *entries {
            let mut objects = entry.evidence.iter().filter_map(|cited| snapshot.pasted.get(&cited.origin));
            let range = objects.find_map(|object| object.unpack().range_ending_at(entry.when.time));
            if let Some(range) = range.filter(|_| entry.when == When::exact(entry.when.time)) {
                entry.when = When::bounded(range.after, range.latest);
            }
        }
    }
}
