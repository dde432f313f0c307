//! Adds to an upgrade what only snapshots show: its stages, nodes and versions, and from those its outcome. GKE's
//! operations record none of these.

use itertools::Itertools;
use jiff::Timestamp;

use super::sources::{self, nodes_of, version_of};
use super::upgrade::{Outcome, Role, Stage, Status, Step, Strategy, Upgrade};
use crate::model::cloud::{NodePool, Sourced, compare_versions, in_groups};
use crate::model::{Cluster, Found, Node, Snapshot};

const INFO: &str = "updateInfo.blueGreenInfo";

/// From an upgrade's start to the next thing that replaced the pool's nodes.
#[derive(Clone, Copy)]
pub struct Period {
    pub start: Option<Timestamp>,
    pub until: Option<Timestamp>,
}

pub fn fill(cluster: &Cluster, upgrade: &mut Upgrade, window: Period, previous: Option<&Upgrade>) {
    let floor = window.start.or(previous.and_then(Upgrade::end)).map(Timestamp::as_second);
    let is_within = |snapshot: &&Snapshot| {
        snapshot.at.is_none_or(|at| floor <= Some(at.as_second()) && window.until.is_none_or(|until| at < until))
    };
    let within: Vec<&Snapshot> = cluster.snapshots().filter(is_within).collect();
    stages(cluster, upgrade, &within);
    let described =
        within.iter().rev().find_map(|snapshot| pool_in(snapshot, upgrade).filter(|pool| pool.blue_green().is_some()));
    if described.is_some() || upgrade.stages.iter().any(|stage| stage.name.contains("_POOL")) {
        let stated = described.map(|pool| Strategy::of(pool)).or(upgrade.strategy);
        upgrade.strategy =
            stated.filter(|stated| *stated == Strategy::AutoscaledBlueGreen).or(Some(Strategy::BlueGreen));
    }
    let present = within
        .iter()
        .rfind(|snapshot| !snapshot.nodes.is_empty())
        .map(|snapshot| nodes_of(snapshot, &upgrade.place.pool));
    let present = present.unwrap_or_default();
    tell_rollback_from_resume(upgrade, &present);
    upgrade.outcome = outcome(cluster, upgrade, &present);

    let before = cluster.earlier.iter().rfind(|snapshot| !snapshot.nodes.is_empty() && snapshot.at < window.start);
    let before = before.filter(|snapshot| previous.is_none_or(|previous| previous.end() <= snapshot.at));
    let seen = within.iter().copied().rev().chain(before).flat_map(|snapshot| nodes_of(snapshot, &upgrade.place.pool));
    let seen: Vec<_> = seen.unique_by(|node| node.name()).sorted_by_key(|node| node.name()).collect();
    nodes_and_versions(upgrade, &seen, described, previous);
    upgrade.unknown = unknowns(cluster, upgrade);
}

fn pool_in<'a>(snapshot: &'a Snapshot, upgrade: &Upgrade) -> Option<&'a Sourced<NodePool>> {
    snapshot.cloud.pools.iter().find(|pool| pool.place.same_pool(&upgrade.place))
}

fn stages(cluster: &Cluster, upgrade: &mut Upgrade, within: &[&Snapshot]) {
    let mut stages: Vec<Stage> = Vec::new();
    let unlisted = upgrade.steps.is_empty().then_some(None);
    for step in upgrade.steps.iter().map(Some).chain(unlisted) {
        let (name, start, end) = step.map_or(("", None, None), |step| (step.operation.as_str(), step.start, step.end));
        // A finished operation keeps its last stage, so even a much later snapshot tells that one.
        for snapshot in within.iter().copied().chain([cluster.snapshot]) {
            let Some(at) = snapshot.at.filter(|at| start.map(Timestamp::as_second) <= Some(at.as_second())) else {
                continue;
            };
            let operation = snapshot.cloud.operations.iter().find(|operation| operation.name == name);
            let is_over = operation.map_or(end.is_some_and(|end| end <= at), |operation| operation.status == "DONE");
            let aborting = operation
                .filter(|operation| operation.status == "ABORTING")
                .map(|operation| ("ABORTING", operation.cite("status")));
            let pool = pool_in(snapshot, upgrade).filter(|_| {
                !is_over
                    || step.is_some_and(|step| {
                        step.status != Status::Succeeded && upgrade.is_latest && upgrade.end() == end
                    })
            });
            let phase =
                pool.and_then(|pool| Some((pool.blue_green()?.phase.as_str(), pool.cite(&format!("{INFO}.phase")))));
            let metric = || {
                operation.and_then(|operation| {
                    operation.metric("UPGRADE_STAGE").map(|(field, stage)| (stage, operation.cite(&field)))
                })
            };
            let time = end.map_or(at, |end| end.min(at));
            for (stage, evidence) in
                phase.filter(|(phase, _)| !phase.is_empty()).or_else(metric).into_iter().chain(aborting)
            {
                let own = stages.iter_mut().filter(|known| known.operation == name);
                let after = own.map(|known| known.last_seen).filter(|seen| *seen < time).max();
                let after = after
                    .or(stages.last().filter(|known| known.operation == name).map(|known| known.first_seen))
                    .or(start);
                match stages.iter_mut().find(|known| known.operation == name && known.name == stage) {
                    Some(known) => known.last_seen = known.last_seen.max(time),
                    None => {
                        let cancelled = step.and_then(|step| step.cancel.as_ref()).filter(|_| stage == "ABORTING");
                        let after = after.max(cancelled.map(|call| call.time)).filter(|after| *after < time);
                        stages.push(Stage {
                            name: stage.into(),
                            operation: name.into(),
                            after,
                            first_seen: time,
                            last_seen: time,
                            evidence,
                        });
                    }
                }
            }
        }
    }
    upgrade.stages = stages;
}

fn is_older(node: &Node, time: Option<Timestamp>) -> bool {
    node.metadata.creation_timestamp.zip(time).is_some_and(|(born, time)| born < time)
}

/// A resume replaces every old node, so one that outlives a clean end means a rollback, if no new one does.
fn tell_rollback_from_resume(upgrade: &mut Upgrade, present: &[&Found<Node>]) {
    let (start, count) = (upgrade.start(), upgrade.steps.len());
    for (step, number) in upgrade.steps.iter_mut().zip(1..).filter(|(step, _)| step.role == Role::ResumeOrRollback) {
        let seen: Vec<_> = upgrade
            .stages
            .iter()
            .filter(|stage| stage.operation == step.operation && stage.name != "ABORTING")
            .collect();
        let is_settled = number == count && step.status == Status::Succeeded;
        let survivor = present.iter().find(|node| is_settled && is_older(node, start));
        let is_green = |node: &&Found<Node>| {
            !is_older(node, start) && survivor.is_some_and(|old| version_of(old) != version_of(node))
        };
        let is_half_way = present.iter().any(is_green);
        if seen.iter().any(|stage| stage.name.starts_with("ROLLBACK")) || survivor.is_some() && !is_half_way {
            step.role = Role::Rollback;
            step.end_evidence.extend(survivor.map(|node| node.cite("metadata.creationTimestamp")));
        } else if !seen.is_empty() || is_settled && !is_half_way && present.iter().any(|node| is_older(node, step.end))
        {
            step.role = Role::Resume;
        }
    }
}

fn outcome(cluster: &Cluster, upgrade: &mut Upgrade, present: &[&Found<Node>]) -> Outcome {
    let pool = pool_in(cluster.snapshot, upgrade);
    let is_rolling_back = upgrade.stage().is_some_and(|stage| stage.name.starts_with("ROLLBACK"));
    // A rollback after a successful upgrade does nothing.
    let had_succeeded = upgrade.steps.iter().any(|step| {
        step.role != Role::Rollback && step.status == Status::Succeeded && step.role != Role::ResumeOrRollback
    });
    let is_mixed = !present.iter().map(|node| version_of(node)).all_equal();
    let (start, is_latest) = (upgrade.start(), upgrade.is_latest);
    let Some(last) = upgrade.steps.last_mut() else {
        return match sources::pool(cluster, &upgrade.place).map_or("", |pool| &pool.status) {
            "RECONCILING" if is_rolling_back => Outcome::RollingBack,
            "RECONCILING" => Outcome::Running,
            "RUNNING" => Outcome::Cancelled,
            _ => Outcome::Unknown,
        };
    };
    let is_listed = cluster.cloud.operations.iter().any(|operation| operation.name == last.operation);
    if last.is_running() && !is_listed && (!is_latest || pool.is_some_and(|pool| pool.status != "RECONCILING")) {
        last.status = Status::Unknown;
    }
    let is_short = last.progress.is_some_and(|(done, total)| done < total)
        && is_mixed
        && present.iter().any(|node| is_older(node, start));
    match (last.status, last.role) {
        (Status::Unknown, _) => Outcome::Unknown,
        (_, Role::Rollback) if had_succeeded => Outcome::Completed,
        (Status::Running | Status::Aborting, Role::Rollback) => Outcome::RollingBack,
        (Status::Running | Status::Aborting, _) if is_rolling_back => Outcome::RollingBack,
        (Status::Running | Status::Aborting, _) => Outcome::Running,
        (Status::Aborted, _) => Outcome::Cancelled,
        (Status::Failed, _) => Outcome::Failed,
        (Status::Succeeded, Role::Rollback) => Outcome::RolledBack,
        (Status::Succeeded, Role::ResumeOrRollback) => Outcome::Unknown,
        (Status::Succeeded, _) if is_short && is_latest => Outcome::Cancelled,
        (Status::Succeeded, _) => Outcome::Completed,
    }
}

fn nodes_and_versions(
    upgrade: &mut Upgrade,
    seen: &[&Found<Node>],
    described: Option<&Sourced<NodePool>>,
    previous: Option<&Upgrade>,
) {
    let info = described.and_then(|pool| pool.blue_green());
    let start = upgrade.start();
    let (mut blue, mut green): (Vec<&Found<Node>>, Vec<_>) =
        match info.filter(|info| !info.blue_instance_group_urls.is_empty()) {
            Some(info) => {
                let among = |groups| seen.iter().copied().filter(|node| in_groups(node.name(), groups)).collect();
                (among(&info.blue_instance_group_urls), among(&info.green_instance_group_urls))
            }
            None if start.is_some() => seen.iter().partition(|node| is_older(node, start)),
            None => (Vec::new(), Vec::new()),
        };
    // Nodes that the autoscaler or a rollback added are new without being green.
    let oldest = blue
        .iter()
        .map(|node| version_of(node))
        .min_by(|a, b| compare_versions(a, b).unwrap_or(std::cmp::Ordering::Equal));
    let is_over = upgrade.end().filter(|_| upgrade.outcome != Outcome::Cancelled);
    if info.is_none() && !upgrade.is_update() {
        green.retain(|node| Some(version_of(node)) != oldest && is_over.is_none_or(|end| is_older(node, Some(end))));
    }
    if upgrade.is_update() && upgrade.outcome == Outcome::Completed {
        blue.clear();
        green.clear();
    }
    let asked = upgrade.steps.iter().rev().find_map(|step: &Step| step.version.as_deref());
    let asked_fully = asked.filter(|version| version.contains("-gke."));
    let green_version = info.map(|info| info.green_pool_version.as_str()).filter(|version| !version.is_empty());
    let reached = green.first().map(|node| version_of(node));
    let to = asked_fully.or(green_version).or(reached).or(asked.filter(|version| *version != "-"));
    let inherited = previous.and_then(|previous| match previous.outcome {
        Outcome::Completed => previous.to_version.as_deref(),
        Outcome::RolledBack => previous.from_version.as_deref(),
        _ => None,
    });
    let from = oldest.or(described.map(|pool| pool.version.as_str())).or(inherited).filter(|from| Some(*from) != to);
    let known = |version: Option<&str>| version.filter(|version| !version.is_empty()).map(String::from);
    (upgrade.from_version, upgrade.to_version) = (known(from), known(to));
    upgrade.deadline = info.and_then(|info| info.blue_pool_deletion_start_time);
    let deadline = described
        .filter(|_| upgrade.deadline.is_some())
        .map(|pool| pool.cite(&format!("{INFO}.bluePoolDeletionStartTime")));
    let versions =
        blue.first().into_iter().chain(green.first()).map(|node| node.cite("status.nodeInfo.kubeletVersion"));
    upgrade.evidence = deadline.into_iter().chain(versions).collect();
    // `seen` is sorted by name, which rules rely on to search these lists.
    let names = |nodes: Vec<&Found<Node>>| nodes.iter().map(|node| node.name().into()).collect();
    (upgrade.blue, upgrade.green) = (names(blue), names(green));
}

fn unknowns(cluster: &Cluster, upgrade: &Upgrade) -> Vec<String> {
    let steps = &upgrade.steps;
    let is_stale = upgrade.is_running() && cluster.cloud.operations.is_empty() && !steps.is_empty();
    let was_watched = upgrade.stages.iter().map(|stage| stage.first_seen).unique().count() > 1;
    [
        (steps.is_empty(), "When it started and whether it was cancelled: no operation or audit entry covers it."),
        (
            steps.iter().any(|step| step.by.is_none() && !step.is_automatic),
            "Who made each call, and whether any was refused: only the audit log records that.",
        ),
        (is_stale, "Whether it has ended since: this snapshot holds no operations list."),
        (
            upgrade.is_blue_green() && !was_watched,
            "When each stage began: GKE keeps only the current or last stage, so that takes repeated snapshots.",
        ),
        (
            upgrade.from_version.is_none() && !upgrade.is_update(),
            "The version that it started from: an operation records none, and no snapshot holds an old node.",
        ),
        (
            steps.iter().any(|step| step.role == Role::ResumeOrRollback),
            "Whether the later operation was a rollback or a resume: both have the type UPGRADE_NODES.",
        ),
        (
            steps.iter().any(|step| step.role == Role::Rollback && step.respect_pdb.is_none()),
            "Whether the rollback honoured disruption budgets: only its audit entry holds the request.",
        ),
        (sources::probes(cluster).is_empty(), "Whether users noticed: there is no probe log."),
    ]
    .into_iter()
    .filter(|(applies, _)| *applies)
    .map(|(_, text)| text.into())
    .collect()
}
