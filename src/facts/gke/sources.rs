//! Looks up the cloud's records as of one snapshot. The middle of a capture skips slow sources, so earlier snapshots
//! fill in.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::model::cloud::*;
use crate::model::{Cluster, Found, Node, Snapshot};

/// One source from the newest snapshot that holds it: `latest(cluster, "gcloud/disks", |cloud| &cloud.disks)`.
pub fn latest<'a, T>(cluster: &Cluster<'a>, source: &str, list: impl Fn(&'a Cloud) -> &'a Vec<T>) -> &'a [T] {
    let holds =
        |snapshot: &&'a Snapshot| !list(&snapshot.cloud).is_empty() || snapshot.coverage.is_complete(source, "");
    cluster.snapshots().rfind(holds).map_or(&[], |snapshot| list(&snapshot.cloud))
}

pub fn pools<'a>(cluster: &Cluster<'a>) -> &'a [Sourced<NodePool>] {
    latest(cluster, "gcloud/node-pools", |cloud| &cloud.pools)
}

pub fn pool<'a>(cluster: &Cluster<'a>, place: &CloudPath) -> Option<&'a Sourced<NodePool>> {
    pools(cluster).iter().find(|pool| pool.place.same_pool(place))
}

/// For how many seconds GKE lets a disruption budget hold a node's drain.
pub fn drain_patience(cluster: &Cluster, place: &CloudPath) -> i64 {
    let stated = pool(cluster, place).and_then(|pool| pool.node_drain_config.pdb_timeout_duration);
    stated.map_or(3600, |Seconds(patience)| patience)
}

/// The description of the cluster that holds a place, if just one fits.
pub fn description<'a>(cluster: &Cluster<'a>, place: &CloudPath) -> Option<&'a Sourced<GkeCluster>> {
    let described = latest(cluster, "gcloud/cluster", |cloud| &cloud.clusters);
    described.iter().filter(|described| described.place.same_cluster(place)).exactly_one().ok()
}

/// A place with what the cluster's description or its pools add: the project's id above all.
pub fn completed(cluster: &Cluster, place: &CloudPath) -> CloudPath {
    let by_pools = || {
        let siblings =
            pools(cluster).iter().map(|pool| pool.place.with_pool("")).filter(|other| other.same_cluster(place));
        siblings.dedup().exactly_one().ok()
    };
    let known = description(cluster, place).map(|described| described.place.clone()).or_else(by_pools);
    place.clone().or(&known.unwrap_or_default())
}

/// Every operation that any snapshot listed, as last seen, oldest first.
pub fn operations<'a>(cluster: &Cluster<'a>) -> Vec<&'a Sourced<Operation>> {
    let newest_first = cluster.snapshots().rev().flat_map(|snapshot| &snapshot.cloud.operations);
    newest_first.unique_by(|operation| &operation.name).sorted_by_key(|operation| operation.start_time).collect()
}

pub fn operation<'a>(cluster: &Cluster<'a>, name: &str) -> Option<&'a Sourced<Operation>> {
    cluster.snapshots().rev().flat_map(|snapshot| &snapshot.cloud.operations).find(|operation| operation.name == name)
}

pub fn plans<'a>(cluster: &Cluster<'a>) -> &'a [Plan] {
    latest(cluster, "terraform", |cloud| &cloud.plans)
}

/// Every audit entry that any snapshot holds, oldest first.
pub fn audit<'a>(cluster: &Cluster<'a>) -> Vec<&'a Sourced<AuditEntry>> {
    let entries = cluster.snapshots().rev().flat_map(|snapshot| &snapshot.cloud.audit);
    let distinct = entries.unique_by(|entry| (entry.time, &entry.method, &entry.place, entry.is_last));
    distinct.sorted_by_key(|entry| entry.time).collect()
}

/// gcloud's saved errors, but for those about an operation that is listed, or that was cancelled.
pub fn saved_errors<'a>(cluster: &Cluster<'a>) -> impl Iterator<Item = &'a SavedError> + use<'a> {
    let all = cluster.snapshots().rev();
    let listed = all.clone().flat_map(|snapshot| &snapshot.cloud.operations);
    all.flat_map(|snapshot| &snapshot.cloud.errors).filter(move |error| {
        let is_listed = |(name, _): &(String, String)| listed.clone().any(|operation| operation.name == *name);
        !error.operation.as_ref().is_some_and(is_listed) && !error.message.contains("was aborted")
    })
}

/// The newest copy of each probe log, by path.
pub fn probes<'a>(cluster: &Cluster<'a>) -> Vec<&'a ProbeLog> {
    let mut by_name: BTreeMap<&str, Vec<&ProbeLog>> = BTreeMap::new();
    for snapshot in cluster.snapshots() {
        by_name.extend(snapshot.cloud.probes.iter().into_group_map_by(|probe| probe.name()));
    }
    by_name.into_values().flatten().collect()
}

pub fn nodes_of<'a>(snapshot: &'a Snapshot, pool: &str) -> Vec<&'a Found<Node>> {
    snapshot.nodes.iter().filter(|node| pool_of(node) == Some(pool)).collect()
}

/// A kubelet's version as GKE writes it, without the `v`.
pub fn version_of(node: &Node) -> &str {
    node.status.node_info.kubelet_version.trim_start_matches('v')
}
