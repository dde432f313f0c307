//! Holds the `gke.*` rules, with one file for each code. `facts::gke` says what each upgrade did.

mod cancelled;
mod cause;
mod cluster_error;
mod commands;
mod completed;
mod creation_failed;
mod drain_blocked;
mod drain_forced;
mod error_states;
mod failed;
mod findings;
#[cfg(test)]
pub mod fixtures;
mod headroom;
mod in_progress;
mod invalid_settings;
mod orphaned_forwarding_rule;
mod probes;
mod rollback_ignored_pdb;
mod rollback_rejected;
mod rollback_unsupported;
mod rollback_window;
mod rolled_back;
mod stale_disk_key;
mod terraform_drift;
mod version_skew;
mod version_unavailable;
mod workload_unprotected;

use super::Verdict;
use crate::facts::gke::{self, Outcome};
use crate::model::{Cluster, Code, Gap};

pub const CODES: &[&Code] = &[
    &in_progress::CODE,
    &completed::CODE,
    &cancelled::CODE,
    &failed::CODE,
    &creation_failed::CODE,
    &cluster_error::CODE,
    &drain_blocked::CODE,
    &drain_forced::CODE,
    &rollback_window::OPEN,
    &rollback_window::CLOSED,
    &rollback_rejected::CODE,
    &rollback_unsupported::CODE,
    &rolled_back::CODE,
    &rollback_ignored_pdb::CODE,
    &headroom::CODE,
    &invalid_settings::CODE,
    &version_skew::CODE,
    &version_unavailable::CODE,
    &terraform_drift::CODE,
    &stale_disk_key::CODE,
    &workload_unprotected::CODE,
    &orphaned_forwarding_rule::CODE,
];

pub fn check(cluster: &Cluster, verdict: &mut Verdict) {
    let mut own = Verdict::default();
    check_all(cluster, &mut own);
    let clusters = cluster.cloud.gke_clusters();
    verdict.add(own.findings.into_iter().map(|finding| findings::name_cluster(finding, &clusters)));
    verdict.gaps.extend(own.gaps);
}

fn check_all(cluster: &Cluster, verdict: &mut Verdict) {
    let (upgrades, refusals) = (gke::recent_upgrades(cluster), gke::refused_calls(cluster));
    for upgrade in &upgrades {
        verdict.add(in_progress::check(cluster, upgrade));
        verdict.add(completed::check(cluster, upgrade));
        verdict.add(cancelled::check(cluster, upgrade));
        verdict.add(failed::check(cluster, upgrade));
        verdict.add(drain_blocked::check(cluster, upgrade));
        verdict.add(drain_forced::check(cluster, upgrade));
        verdict.add(rollback_window::check(cluster, upgrade));
        verdict.add(rollback_unsupported::check(cluster, upgrade));
        verdict.add(rolled_back::check(upgrade));
        rollback_ignored_pdb::check(cluster, upgrade, verdict);
        if upgrade.is_latest && upgrade.outcome == Outcome::Unknown {
            let about = format!("how the {} of {} ended", upgrade.noun(), upgrade.place.subject());
            verdict
                .gap(Gap::new(about, "operations alone do not tell; collect the audit log, the pools and the nodes"));
        }
    }
    verdict.add(rollback_rejected::check(cluster, &upgrades, &refusals));
    verdict.add(failed::unlisted(cluster, &upgrades, &refusals));
    error_states::check(cluster, &upgrades, verdict);
    verdict.add(failed::of_control_planes(cluster));
    headroom::check(cluster, &upgrades, verdict);
    verdict.add(invalid_settings::check(cluster, &upgrades, &refusals));
    verdict.add(version_skew::check(cluster, &upgrades, &refusals));
    verdict.add(version_unavailable::check(cluster, &upgrades, &refusals));
    verdict.add(terraform_drift::check(cluster));
    stale_disk_key::check(cluster, verdict);
    workload_unprotected::check(cluster, &upgrades, verdict);
    orphaned_forwarding_rule::check(cluster, verdict);
}
