//! Reports each pool or cluster that GKE calls broken, under the one code that explains it.

use super::{cluster_error, creation_failed, failed};
use crate::facts::gke::{Upgrade, sources};
use crate::model::Cluster;
use crate::rules::Verdict;

pub fn check(cluster: &Cluster, upgrades: &[Upgrade], verdict: &mut Verdict) {
    let attempts = creation_failed::failed_attempts(cluster);
    let mut lost = Vec::new();
    for pool in sources::pools(cluster).iter().filter(|pool| pool.status.ends_with("ERROR")) {
        let last = upgrades.iter().find(|upgrade| upgrade.is_latest && upgrade.place.same_pool(&pool.place));
        if last.is_some_and(|upgrade| failed::check(cluster, upgrade).is_some()) {
            continue;
        }
        let created = creation_failed::of_pool(cluster, pool, &attempts).filter(|_| last.is_none());
        lost.extend(created.is_some().then_some(&pool.place));
        verdict.add([created.unwrap_or_else(|| failed::by_state(cluster, pool))]);
    }
    for attempt in &attempts {
        let finding = creation_failed::of_attempt(cluster, attempt);
        lost.extend(finding.is_some().then_some(&attempt.place));
        verdict.add(finding);
    }
    for described in sources::latest(cluster, "gcloud/cluster", |cloud| &cloud.clusters) {
        let is_explained = described.status == "ERROR" && lost.iter().any(|place| place.same_cluster(&described.place));
        verdict.add(cluster_error::check(cluster, described).filter(|_| !is_explained));
    }
}
