//! Joins steps into upgrades. GKE does not link its operations, so one that follows a cancelled or failed operation on
//! a pool is taken to continue it.

use std::collections::BTreeMap;

use itertools::Itertools;
use jiff::Timestamp;

use super::observe::{self, Period};
use super::refused::refused_calls;
use super::sources;
use super::steps;
use super::upgrade::{Outcome, RefusedCall, Role, Status, Step, Strategy, Upgrade};
use crate::model::Cluster;
use crate::model::cloud::CloudPath;

/// Every upgrade that the snapshot and those before it show, oldest first.
pub fn upgrades(cluster: &Cluster) -> Vec<Upgrade> {
    let (operations, audit) = (sources::operations(cluster), sources::audit(cluster));
    let mut by_pool: BTreeMap<CloudPath, Vec<Step>> = BTreeMap::new();
    for pool in sources::pools(cluster) {
        by_pool.insert(sources::completed(cluster, &pool.place), Vec::new());
    }
    for (place, step) in steps::steps(cluster, &operations, &audit) {
        let known = by_pool.keys().find(|known| known.same_pool(&place)).cloned();
        by_pool.entry(known.unwrap_or(place)).or_default().push(step);
    }
    let deletions: Vec<_> = (operations
        .iter()
        .filter(|operation| operation.operation_type.starts_with("DELETE_") && operation.complaint().is_none()))
    .filter_map(|operation| Some((&operation.place, operation.start_time?)))
    .collect();
    let refusals = refused_calls(cluster);

    let mut all = Vec::new();
    for (place, mut steps) in by_pool {
        // An earlier cluster of the same name has left its operations in the project.
        let born = sources::description(cluster, &place).and_then(|described| described.create_time);
        steps.retain(|step| step.start.or(step.end).is_none_or(|time| Some(time) >= born));
        steps
            .iter_mut()
            .filter(|step| replaced_no_node(cluster, &place, step))
            .for_each(|step| step.role = Role::Update);
        let concerns =
            |target: &CloudPath| target.same_cluster(&place) && (target.pool.is_empty() || target.pool == place.pool);
        let deleted: Vec<_> = deletions.iter().filter(|(target, _)| concerns(target)).map(|(_, time)| *time).collect();
        all.extend(of_pool(cluster, &place, steps, &deleted, &refusals));
    }
    all.sort_by_key(|upgrade| {
        (upgrade.start().is_none() && upgrade.end().is_none(), upgrade.start().or(upgrade.end()))
    });
    all
}

/// Each pool's last upgrade, and earlier ones of the past week. The rest are left to the timeline.
pub fn recent_upgrades(cluster: &Cluster) -> Vec<Upgrade> {
    let mut upgrades = upgrades(cluster);
    upgrades.retain(|upgrade| upgrade.is_latest || cluster.age(upgrade.end()).is_some_and(|age| age < 7 * 86400));
    upgrades
}

/// GKE files a change of labels or taints under UPGRADE_NODES too. Without its audit entry, only its short run shows it.
fn replaced_no_node(cluster: &Cluster, place: &CloudPath, step: &Step) -> bool {
    let is_quick = step.status == Status::Succeeded && step.seconds().is_some_and(|seconds| seconds < 60);
    let nodes = || sources::nodes_of(cluster.snapshot, &place.pool).into_iter();
    step.is_inferred && is_quick && nodes().any(|node| node.metadata.creation_timestamp < step.start)
}

fn of_pool(
    cluster: &Cluster,
    place: &CloudPath,
    steps: Vec<Step>,
    deleted: &[Timestamp],
    refusals: &[RefusedCall],
) -> Vec<Upgrade> {
    let pool = sources::pool(cluster, place);
    let is_gone = pool.is_none() && cluster.coverage.is_complete("gcloud/node-pools", "");
    let mut chains = chains(steps, deleted);
    let is_open = |chain: &Vec<Step>| chain.last().is_some_and(|step| step.status != Status::Succeeded);
    let is_busy = pool.is_some_and(|pool| {
        pool.blue_green().is_some_and(|info| !info.phase.is_empty() || !info.green_instance_group_urls.is_empty())
    });
    // After a clean end, whether GKE clears this state is not documented, so leftovers count only beside a busy pool.
    if is_busy
        && !chains.iter().any(is_open)
        && (chains.is_empty()
            || pool.is_some_and(|pool| pool.status == "RECONCILING") && cluster.cloud.operations.is_empty())
    {
        chains.push(Vec::new());
    }
    let is_minor = |chain: &Vec<Step>| {
        chain.iter().all(|step| step.role == Role::Update && step.status == Status::Succeeded) && !chain.is_empty()
    };
    let starts: Vec<_> =
        chains.iter().map(|chain| (is_minor(chain), chain.first().and_then(|step| step.start))).collect();

    let mut found: Vec<Upgrade> = Vec::new();
    for (index, steps) in chains.into_iter().enumerate() {
        let next = starts[index + 1..].iter().find(|(is_minor, _)| !is_minor).map(|(_, start)| *start);
        let start = starts[index].1;
        let deletion = deleted.iter().copied().filter(|time| start.is_some_and(|start| start < *time)).min();
        let mut upgrade = Upgrade {
            place: place.clone(),
            strategy: pool.map(|pool| Strategy::of(pool)),
            from_version: None,
            to_version: None,
            outcome: Outcome::Unknown,
            is_latest: next.is_none() && deletion.is_none() && !is_gone,
            steps,
            stages: Vec::new(),
            refusals: Vec::new(),
            blue: Vec::new(),
            green: Vec::new(),
            deadline: None,
            evidence: Vec::new(),
            unknown: Vec::new(),
        };
        let until = next.flatten().into_iter().chain(deletion).min();
        observe::fill(cluster, &mut upgrade, Period { start, until }, found.last());
        upgrade.refusals = refusals.iter().filter(|refusal| belongs(refusal, &upgrade)).cloned().collect();
        found.push(upgrade);
    }
    found
}

fn chains(steps: Vec<Step>, deleted: &[Timestamp]) -> Vec<Vec<Step>> {
    let mut chains: Vec<Vec<Step>> = Vec::new();
    // The chain that a rollback or a resume would belong to.
    let mut current: Option<usize> = None;
    for mut step in steps {
        let previous = current.and_then(|index| Some((index, chains[index].first()?, chains[index].last()?)));
        let joined = previous.filter(|(_, first, last)| {
            let is_same_pool = !deleted.iter().any(|time| last.start < Some(*time) && Some(*time) < step.start);
            let is_stopped = matches!(last.status, Status::Aborted | Status::Failed);
            is_same_pool
                && (step.role == Role::Rollback
                    || is_stopped && (step.role != Role::Update || first.role == Role::Update))
        });
        match joined.map(|(index, ..)| index) {
            Some(index) => {
                if step.role != Role::Rollback {
                    step.role = if step.is_inferred { Role::ResumeOrRollback } else { Role::Resume };
                }
                chains[index].push(step);
            }
            None => {
                if step.role != Role::Update || step.status != Status::Succeeded {
                    current = Some(chains.len());
                }
                step.is_inferred = false;
                chains.push(vec![step]);
            }
        }
    }
    chains
}

fn belongs(refusal: &RefusedCall, upgrade: &Upgrade) -> bool {
    let is_blocker = upgrade
        .steps
        .iter()
        .map(|step| &step.operation)
        .contains(refusal.blocked_by.as_ref().unwrap_or(&String::new()));
    let is_meanwhile = refusal.time.is_some_and(|time| {
        upgrade.start().is_some_and(|start| start <= time)
            && (upgrade.is_latest || upgrade.end().is_some_and(|end| time <= end))
    });
    refusal.place.same_pool(&upgrade.place) && (is_blocker || is_meanwhile)
}
