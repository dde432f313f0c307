//! Metrics are saved in many formats. Each is read into the same [`Series`], so that rules need not know the source.

pub mod answer;
pub mod exposition;
pub mod grafana;
#[cfg(test)]
mod tests;
pub mod top;
pub mod usage;

use std::sync::Arc;

use crate::model::Snapshot;
use crate::model::series::Series;

/// Turns the records that hold metrics into series: answers, the metrics API's objects, and the kubelet's summary.
pub fn take_from_records(snapshot: &mut Snapshot) {
    let Snapshot { records, series, gaps, .. } = snapshot;
    records.retain(|record| {
        let found: Option<Vec<Series>> = answer::of_record(record, gaps).or_else(|| usage::of_record(record));
        let is_other = found.is_none();
        series.extend(found.into_iter().flatten().map(Arc::new));
        is_other
    });
}
