//! This module turns what the collector could not get from Prometheus, Alertmanager and the kubelets into gaps.

use itertools::Itertools;

use crate::mask;
use crate::model::{Gap, ManifestEntry};

pub fn concerns(entry: &ManifestEntry) -> bool {
    matches!(entry.resource.split('/').next(), Some("prometheus" | "alertmanager" | "kubelet"))
}

/// Takes each entry with how it failed, if it did. Queries that fell short in the same way share a gap.
pub fn all(entries: &[(&ManifestEntry, Option<&str>)]) -> Vec<Gap> {
    // Each kubelet's error names its node, and one stands for all.
    let entries = entries.iter().unique_by(|&&(entry, _)| (&entry.resource, &entry.status));
    let by_reason = entries.filter_map(|(entry, failure)| {
        let (server, query) = entry.resource.split_once('/').unwrap_or((&entry.resource, ""));
        Some(((server, shortfall(entry, *failure)?), query))
    });
    let gap = |((server, reason), queries): ((&str, String), Vec<&str>)| {
        let queries = queries.into_iter().sorted().dedup().join(", ");
        Gap::new(if queries.is_empty() { server.to_owned() } else { format!("{server}/{queries}") }, reason)
    };
    by_reason.into_group_map().into_iter().sorted().map(gap).collect()
}

fn shortfall(entry: &ManifestEntry, failure: Option<&str>) -> Option<String> {
    if let Some(failure) = failure {
        let error = entry.stderr.lines().last();
        return Some(error.map_or(failure.to_owned(), |error| format!("{failure}: {}", mask::text(error))));
    }
    match entry.status.as_str() {
        "partial" => entry.reason.clone(),
        // No alert in the window is an answer.
        "absent" if entry.resource != "prometheus/alert-history" => {
            Some("Prometheus has no such series under the names that the collector knows".into())
        }
        _ => None,
    }
}
