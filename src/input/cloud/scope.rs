//! This works out which GKE cluster a snapshot is of. gcloud lists whole projects, and only this cluster's records
//! count.

use itertools::Itertools;

use crate::model::cloud::{Cloud, CloudPath, POOL_LABEL, Plan, Sourced, clusters_of, in_groups};
use crate::model::{Gap, Snapshot};

/// Marks a dump with its GKE cluster, so that it is not joined to another's.
pub fn mark(snapshot: &mut Snapshot) {
    let described = described(&snapshot.cloud).into_iter().exactly_one().ok();
    if let Some(place) = context(snapshot).or(described).filter(|place| !place.project.is_empty()) {
        snapshot.cluster.marks.insert("gke", format!("{}/{}/{}", place.project, place.location, place.cluster).into());
    }
}

/// Sorts a whole snapshot's cloud evidence, drops repeats and other clusters, and names the cluster.
pub fn settle(snapshot: &mut Snapshot) {
    super::managed::settle(snapshot);
    tidy(&mut snapshot.cloud);
    match own_cluster(snapshot) {
        OwnCluster::Known(own) => {
            keep_only(&mut snapshot.cloud, |place| own.same_cluster(place));
            if !described(&snapshot.cloud).is_empty() {
                snapshot.cluster.name.get_or_insert_with(|| own.cluster.as_str().into());
            }
        }
        OwnCluster::Undecided => {
            keep_only(&mut snapshot.cloud, |place| place.cluster.is_empty());
            snapshot.gaps.push(undecided());
        }
        OwnCluster::Any => {
            let all = snapshot.cloud.gke_clusters();
            let more = (all.len() > 10).then(|| "…".into());
            let names = all.iter().take(10).map(|path| path.name_among(&all)).chain(more).join(", ");
            let reason = format!(
                "it is of {} clusters ({names}). Each finding names its own; for a timeline, a report or the disks and load balancers of one, give --cluster",
                all.len()
            );
            snapshot.gaps.extend((all.len() > 1).then(|| Gap::new(ABOUT, reason)));
        }
    }
}

/// Narrows project-wide lists to the cluster that `--cluster` names, as `NAME` or `LOCATION/NAME`.
pub fn pick(snapshots: &mut [Snapshot], name: &str) -> Result<(), String> {
    snapshots.iter_mut().for_each(|snapshot| super::managed::pick(snapshot, name));
    if snapshots.iter().any(|snapshot| snapshot.cluster.label() == name) {
        return Ok(());
    }
    let mut known = Vec::new();
    for snapshot in snapshots.iter_mut() {
        // The nodes and the kubectl context say for themselves which cluster they are of.
        if context(snapshot).is_some() || !snapshot.nodes.is_empty() && !snapshot.gaps.contains(&undecided()) {
            continue;
        }
        let mut cloud = super::all::read(snapshot, &mut Vec::new());
        tidy(&mut cloud);
        let all = cloud.gke_clusters();
        let is_named = |path: &&CloudPath| path.cluster == name || path.located() == name;
        known.extend(all.iter().map(|path| path.name_among(&all)));
        match all.iter().filter(is_named).at_most_one() {
            Ok(None) => {}
            Ok(Some(own)) => {
                keep_only(&mut cloud, |path| own.same_cluster(path));
                snapshot.cloud = cloud;
                snapshot.gaps.retain(|gap| gap.about != ABOUT);
                snapshot.cluster.name = Some(name.into());
                snapshot.cluster.marks.remove("gke");
            }
            Err(several) => {
                let several = several.map(CloudPath::located).join(", ");
                return Err(format!("several GKE clusters have that name; give one of {several}"));
            }
        }
    }
    if known.is_empty() || snapshots.iter().any(|snapshot| snapshot.cluster.label() == name) {
        return Ok(());
    }
    Err(format!("the inputs hold no cluster of that name; gcloud's output names: {}", known.iter().unique().join(", ")))
}

const ABOUT: &str = "gcloud output";

fn undecided() -> Gap {
    Gap::new(ABOUT, "no one cluster in it matches these nodes, so it was left out; name the cluster with --cluster")
}

fn tidy(cloud: &mut Cloud) {
    // Of two copies, the listed one goes before the one inside another resource, and the finished one first.
    cloud.pools.sort_by_key(|pool| pool.prefix.contains("nodePools["));
    keep_first(&mut cloud.pools, |pool| {
        (pool.place.location.clone(), pool.place.cluster.clone(), pool.place.pool.clone())
    });
    keep_first(&mut cloud.clusters, |cluster| cluster.place.clone());
    cloud
        .operations
        .sort_by_key(|operation| (operation.start_time, operation.status != "DONE", operation.status != "ABORTING"));
    keep_first(&mut cloud.operations, |operation| operation.name.clone());
    cloud.audit.sort_by_key(|entry| entry.time);
    keep_first(&mut cloud.audit, |entry| (entry.time, entry.method.clone(), entry.place.clone(), entry.is_last));
    cloud.key_versions.sort_by_key(|version| (version.create_time, version.prefix.contains("primary")));
    keep_first(&mut cloud.key_versions, |version| version.name.clone());
    keep_first(&mut cloud.disks, |disk| (disk.name.clone(), disk.self_link.clone()));
}

enum OwnCluster {
    Known(CloudPath),
    /// There are GKE nodes, and none or several of the clusters fit them.
    Undecided,
    /// Nothing singles out a cluster, so each one is analysed.
    Any,
}

fn own_cluster(snapshot: &Snapshot) -> OwnCluster {
    let cloud = &snapshot.cloud;
    if let Some(own) = context(snapshot).or_else(|| described(cloud).into_iter().exactly_one().ok()) {
        return OwnCluster::Known(own);
    }
    let nodes = snapshot.nodes.iter().filter(|node| node.labels().has(POOL_LABEL));
    let nodes: Vec<_> = nodes.unique_by(|node| node.name().rsplit_once('-').map(|(group, _)| group)).collect();
    let holder =
        cloud.pools.iter().find(|pool| nodes.iter().any(|node| in_groups(node.name(), &pool.instance_group_urls)));
    if let Some(pool) = holder.filter(|pool| !pool.place.cluster.is_empty()) {
        return OwnCluster::Known(pool.place.with_pool(""));
    }
    let candidates = cloud.gke_clusters();
    if nodes.is_empty() || candidates.is_empty() {
        return OwnCluster::Any;
    }
    let fitting = candidates.into_iter().filter(|place| nodes.iter().any(|node| place.could_own(node)));
    fitting.exactly_one().map_or(OwnCluster::Undecided, OwnCluster::Known)
}

fn context(snapshot: &Snapshot) -> Option<CloudPath> {
    CloudPath::from_context(snapshot.cluster.name.as_deref()?)
}

/// The clusters that somebody asked gcloud about by name.
fn described(cloud: &Cloud) -> Vec<CloudPath> {
    let listed =
        clusters_of(cloud.pools.iter().filter(|pool| !pool.prefix.contains("nodePools[")).map(|pool| &pool.place));
    match clusters_of(
        cloud.clusters.iter().map(|cluster| &cluster.place).chain(cloud.pools.iter().map(|pool| &pool.place)),
    ) {
        all if all.len() > 1 && listed.len() == 1 => listed,
        all => all,
    }
}

fn keep_only(cloud: &mut Cloud, is_ours: impl Fn(&CloudPath) -> bool) {
    cloud.clusters.retain(|cluster| is_ours(&cluster.place));
    cloud.pools.retain(|pool| is_ours(&pool.place));
    cloud.operations.retain(|operation| is_ours(&operation.place));
    cloud.audit.retain(|entry| is_ours(&entry.place));
    cloud.disks.retain(|disk| is_ours(&disk.place()));
    cloud.errors.retain(|error| is_ours(&error.place));
    for Plan { pools, errors, places, .. } in &mut cloud.plans {
        pools.retain(|pool| is_ours(&pool.place));
        errors.retain(|error| places.get(&error.address).is_none_or(&is_ours));
    }
}

fn keep_first<T, K: Eq + std::hash::Hash>(list: &mut Vec<Sourced<T>>, key: impl Fn(&Sourced<T>) -> K) {
    let mut seen = foldhash::HashSet::default();
    list.retain(|item| seen.insert(key(item)));
}
