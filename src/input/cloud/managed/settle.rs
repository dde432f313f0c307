//! This makes one account of a snapshot's EKS and AKS records. It works out what each is about, which tell of the same
//! operation, and which belong to another cluster.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::cluster_name;
use crate::mask::pattern;
use crate::model::Snapshot;
use crate::model::cloud::managed::*;
use crate::model::cloud::{CloudPath, Status, clusters_of, compare_versions, pool_of};

pub fn settle(snapshot: &mut Snapshot) {
    let mut managed = std::mem::take(&mut snapshot.cloud.managed);
    if !managed.is_empty() {
        spell_alike(&mut managed);
        adopt_scaling_groups(&mut managed);
        join_operations(&mut managed);
        if let Some(own) = own_cluster(snapshot, &managed) {
            keep_only(&mut managed, &own);
        }
        complete_paths(&mut managed);
        name_eks_cluster(snapshot, &mut managed);
        name_targets(snapshot, &mut managed);
        join_resources(&mut managed);
        recognise_upgrades(&mut managed);
        // Of an insight that was listed and described, the description says more.
        managed.insights.sort_by_key(|it| it.recommendation.is_empty());
        managed.insights = managed.insights.into_iter().unique_by(|it| (it.name.clone(), it.version.clone())).collect();
    }
    snapshot.cloud.managed = managed;
}

/// Narrows the records to the cluster that `--cluster` names, if they tell of one.
pub fn pick(snapshot: &mut Snapshot, name: &str) {
    let managed = &mut snapshot.cloud.managed;
    let Some(own) = clusters(managed.targets()).into_iter().find(|it| it.cluster == name || it.located() == name)
    else {
        return;
    };
    keep_only(managed, &own);
    snapshot.cluster.name = Some(name.into());
}

fn clusters<'t>(targets: impl Iterator<Item = &'t Target>) -> Vec<CloudPath> {
    clusters_of(targets.map(|target| &target.path).unique())
}

fn targets_mut(managed: &mut Managed) -> impl Iterator<Item = &mut Target> {
    (managed.resources.iter_mut().map(|it| &mut it.target))
        .chain(managed.operations.iter_mut().map(|it| &mut it.target))
        .chain(managed.insights.iter_mut().map(|it| &mut it.target))
        .chain(managed.calls.iter_mut().flat_map(|it| &mut it.target))
}

/// Azure ignores letter case, and its log often has capitals. A description's spelling comes first.
fn spell_alike(managed: &mut Managed) {
    let mut spellings = HashMap::default();
    for Target { path, .. } in targets_mut(managed).filter(|it| it.provider == Provider::Aks) {
        path.pool.make_ascii_lowercase();
        for name in [&mut path.project, &mut path.location, &mut path.cluster] {
            let first: &String = spellings.entry(name.to_lowercase()).or_insert_with(|| name.clone());
            name.clone_from(first);
        }
    }
}

/// A node group lists its Auto Scaling group, which EKS also names after it.
fn adopt_scaling_groups(managed: &mut Managed) {
    let pools = managed.resources.iter().filter(|it| it.target.kind == ResourceKind::Pool);
    let owners: HashMap<&String, &Target> = pools
        .flat_map(|pool| {
            let in_issues = pool.issues.iter().flat_map(|issue| &issue.resources);
            pool.settings.scaling_groups.iter().chain(in_issues).map(|group| (group, &pool.target))
        })
        .collect();
    let by_name = pattern!(r"(?-u)^eks-([\w-]+)-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$");
    for Target { kind, path, .. } in managed.operations.iter_mut().map(|it| &mut it.target) {
        if *kind != ResourceKind::ScalingGroup {
            continue;
        }
        let named = || Some(path.with_pool(&by_name.captures(&path.pool)?[1]));
        if let Some(pool) = owners.get(&path.pool).map(|owner| owner.path.clone()).or_else(named) {
            (*kind, *path) = (ResourceKind::Pool, pool);
        }
    }
}

/// An update and its CloudTrail event share an id, and so do the events of one operation in Azure's log.
fn join_operations(managed: &mut Managed) {
    let (mut joined, mut places) = (Vec::<ManagedOperation>::new(), HashMap::default());
    for operation in std::mem::take(&mut managed.operations).into_iter().sorted_by_key(|it| it.time()) {
        // One of Azure's ids covers all that a deployment touches.
        let scope = (operation.target.provider == Provider::Aks).then(|| (operation.target.clone(), operation.action));
        let place = match operation.id.is_empty() {
            true => joined.len(),
            false => *places.entry((operation.id.clone(), scope)).or_insert(joined.len()),
        };
        match joined.get_mut(place) {
            Some(earlier) => join(earlier, operation),
            None => joined.push(operation),
        }
    }
    joined.sort_by_key(|it| it.time());
    managed.operations = joined;
}

fn join(own: &mut ManagedOperation, mut other: ManagedOperation) {
    let finality =
        |it: &ManagedOperation| (!matches!(it.status, Status::Unknown | Status::Running), it.status != Status::Unknown);
    // Azure's log calls a request Succeeded once it is accepted, so the later of two ends counts.
    if finality(&other) > finality(own) || other.end.is_some() && other.end >= own.end {
        std::mem::swap(own, &mut other);
    }
    if own.target.name().is_empty() && other.target.kind != ResourceKind::Cluster {
        own.target.kind = other.target.kind;
    }
    own.target.path = std::mem::take(&mut own.target.path).or(&other.target.path);
    if own.version.is_empty() {
        own.version = other.version;
    }
    let (own, other) = (&mut own.run, other.run);
    own.start = own.start.or(other.start);
    own.by = own.by.take().or(other.by);
    if own.errors.is_empty() && own.status == other.status {
        own.errors = other.errors;
    }
    own.start_evidence.extend(other.start_evidence.into_iter().take(2usize.saturating_sub(own.start_evidence.len())));
}

/// The cluster that the kubectl context or the nodes name, or the only one that was described.
fn own_cluster(snapshot: &Snapshot, managed: &Managed) -> Option<CloudPath> {
    let context = snapshot.cluster.name.as_deref().unwrap_or_default();
    let node_group = snapshot.nodes.iter().find_map(|node| node.labels().get("kubernetes.azure.com/cluster"));
    let is_named = |path: &CloudPath| {
        let group = format!("mc_{}_{}_", path.location, path.cluster).to_lowercase();
        CloudPath::from_arn(context).map_or(context == path.cluster, |own| own.same_cluster(path))
            || node_group.is_some_and(|label| label.to_lowercase().starts_with(&group))
    };
    let named = clusters(managed.targets()).into_iter().filter(is_named).exactly_one().ok();
    named.or_else(|| clusters(managed.resources.iter().map(|it| &it.target)).into_iter().exactly_one().ok())
}

fn keep_only(managed: &mut Managed, own: &CloudPath) {
    // A failure that someone saved was saved for a reason, even if it is of another cluster.
    managed.operations.retain(|it| own.same_cluster(&it.target.path) || it.time().is_none());
    managed.resources.retain(|it| own.same_cluster(&it.target.path));
    managed.insights.retain(|it| own.same_cluster(&it.target.path));
    managed.calls.retain(|it| it.target.as_ref().is_none_or(|target| own.same_cluster(&target.path)));
}

/// Gives each record the account, the location and the cluster that only one of the others can supply.
fn complete_paths(managed: &mut Managed) {
    let known = managed.targets().map(Target::cluster).unique().collect_vec();
    let complete = |partial: &Target| {
        let fitting = known.iter().filter(|it| it.provider == partial.provider && it.path.same_cluster(&partial.path));
        let whole = fitting.clone().fold(partial.path.clone(), |path, other| path.or(&other.path));
        fitting.into_iter().all(|it| it.path.same_cluster(&whole)).then_some(whole)
    };
    let completed: HashMap<_, _> = known.iter().filter_map(|it| Some((it, complete(it)?))).collect();
    for target in targets_mut(managed) {
        if let Some(whole) = completed.get(&target.cluster()) {
            target.path = whole.with_pool(&target.path.pool);
        }
    }
}

/// Where no record names the cluster, the rest of the input may.
fn name_eks_cluster(snapshot: &Snapshot, managed: &mut Managed) {
    let mut targets = targets_mut(managed).filter(|it| it.provider == Provider::Eks).collect_vec();
    let are_unnamed = !targets.is_empty() && targets.iter().all(|it| it.path.cluster.is_empty());
    let Some(own) = are_unnamed.then(|| cluster_name::of_eks(snapshot)).flatten() else { return };
    for Target { path, .. } in targets.iter_mut().filter(|it| own.same_cluster(&it.path)) {
        *path = std::mem::take(path).or(&own);
    }
}

/// A record that names no pool or add-on is about the pool of its nodes, or about the only one that it can be about.
fn name_targets(snapshot: &Snapshot, managed: &mut Managed) {
    let named = managed.targets().filter(|it| !it.name().is_empty()).unique().cloned().collect_vec();
    let unwell: HashSet<_> =
        managed.resources.iter().filter(|it| it.health != Health::Well).map(|it| it.target.clone()).collect();
    let pools: HashMap<_, _> = snapshot.nodes.iter().filter_map(|node| Some((node.name(), pool_of(node)?))).collect();
    let only = |target: &Target, is_failing: bool| {
        let alike = named.iter().filter(|it| it.kind == target.kind && it.cluster() == target.cluster());
        let troubled = || alike.clone().filter(|it| is_failing && unwell.contains(*it)).exactly_one().ok();
        alike.clone().exactly_one().ok().or_else(troubled).map(|it| it.path.pool.clone())
    };
    let is_unnamed = |target: &Target| target.kind != ResourceKind::Cluster && target.name().is_empty();
    for operation in managed.operations.iter_mut().filter(|it| is_unnamed(&it.target)) {
        let mut nodes = operation.errors.iter().flat_map(|error| &error.resources);
        let by_node = nodes.find_map(|node| pools.get(node.as_str())).map(|pool| pool.to_string());
        let name = by_node.or_else(|| only(&operation.target, operation.status != Status::Succeeded));
        operation.target.path.pool = name.unwrap_or_default();
    }
    for resource in managed.resources.iter_mut().filter(|it| is_unnamed(&it.target)) {
        resource.target.path.pool = only(&resource.target, true).unwrap_or_default();
    }
}

/// Of two descriptions the later one counts, but one inside a cluster's yields, and a list of issues only adds to it.
fn join_resources(managed: &mut Managed) {
    let copies = std::mem::take(&mut managed.resources).into_iter().into_group_map_by(|it| it.target.clone());
    for (_, mut copies) in copies.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)) {
        let is_nested = |it: &ManagedResource| it.evidence.field.contains("agentPoolProfiles");
        copies.sort_by_key(|it| (!it.state.is_empty(), !is_nested(it), it.changed));
        let Some(mut best) = copies.pop() else { continue };
        let more =
            copies.into_iter().filter(|it| it.state.is_empty() || it.state == best.state && it.changed == best.changed);
        let issues = std::mem::take(&mut best.issues).into_iter().chain(more.flat_map(|it| it.issues));
        best.issues = issues.unique_by(|issue| issue.said()).collect();
        if best.health == Health::Well && !best.issues.is_empty() {
            best.health = Health::Degraded;
        }
        managed.resources.push(best);
    }
}

/// Azure's log calls an upgrade a write. Its error tells, and so does a resource that is between two versions.
fn recognise_upgrades(managed: &mut Managed) {
    let is_between = |it: &&ManagedResource| {
        compare_versions(&it.settings.version, &it.settings.wanted_version).is_some_and(|order| order.is_lt())
    };
    let mut wanted: HashMap<_, _> =
        managed.resources.iter().filter(is_between).map(|it| (&it.target, &it.settings.wanted_version)).collect();
    let writes = managed.operations.iter_mut().rev().filter(|it| it.target.provider == Provider::Aks);
    for write in writes.filter(|it| matches!(it.action, Action::Update | Action::Upgrade) && !it.is_refused) {
        let version = wanted.remove(&write.target).filter(|_| write.status != Status::Succeeded);
        if version.is_some() || write.errors.iter().any(|error| error.code == "UpgradeFailed") {
            write.action = Action::Upgrade;
        }
        if let Some(version) = version.filter(|_| write.version.is_empty()) {
            write.version.clone_from(version);
        }
    }
}
