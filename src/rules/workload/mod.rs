//! Holds the `workload.*` rules, for Jobs that fail and for selectors that the API server refuses.

pub mod job_failed;
mod job_sidecar;
mod orphaned_replicaset;
pub mod selector_empty;
pub mod selector_immutable;
pub mod selector_missing;
pub mod selector_template_mismatch;

use super::{Verdict, each};
use crate::model::{Cluster, Code};

pub const CODES: &[&Code] = &[
    &orphaned_replicaset::CODE,
    &job_failed::CODE,
    &job_sidecar::CODE,
    &selector_template_mismatch::CODE,
    &selector_empty::CODE,
    &selector_missing::CODE,
    &selector_immutable::CODE,
];

pub fn check(cluster: &Cluster, verdict: &mut Verdict) {
    let found = each(&cluster.workloads, |workload, verdict| {
        verdict.add(orphaned_replicaset::check(cluster, workload));
        verdict.add(job_failed::check(cluster, workload));
        verdict.add(job_sidecar::check(cluster, workload));
    });
    verdict.append(found);
}
