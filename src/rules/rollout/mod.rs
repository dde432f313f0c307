//! Holds the `rollout.*` rules, for new pods or Jobs that should have come and have not.

mod cron_blocked;
mod paused;
mod release_failed;
mod stalled;

use super::Verdict;
use crate::model::{Cluster, Code};

pub const CODES: &[&Code] = &[&stalled::CODE, &paused::CODE, &cron_blocked::CODE, &release_failed::CODE];

pub fn check(cluster: &Cluster, verdict: &mut Verdict) {
    for workload in cluster.workloads.iter().filter(|it| it.metadata.deletion_timestamp.is_none()) {
        verdict.add(match workload.kind.as_str() {
            "Deployment" => paused::check(cluster, workload).or_else(|| stalled::check(cluster, workload)),
            "CronJob" => cron_blocked::check(cluster, workload),
            _ => None,
        });
    }
    verdict.add(release_failed::check(cluster));
}
