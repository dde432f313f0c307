//! Finds the last change of a workload's replica count, in its controller's events or in earlier snapshots.

use jiff::SignedDuration;

use crate::facts::scaling::ScaledSet;
use crate::model::*;

/// The steps of a rollout scale two ReplicaSets within this time.
const ONE_STEP: SignedDuration = SignedDuration::from_secs(10);

pub struct Scaling {
    pub from: u32,
    pub to: u32,
    pub when: When,
    pub evidence: Vec<Evidence>,
}

/// None where an autoscaler sets the count, since that is nobody's decision and cannot be put back.
pub fn latest(cluster: &Cluster, workload: &Found<Workload>) -> Option<Scaling> {
    let to = workload.spec.replicas?;
    let scaling = from_events(cluster, workload, to).or_else(|| from_snapshots(cluster, workload, to))?;
    let scales_it = |other: &Found<Other>| other.body["spec"]["scaleTargetRef"]["name"] == workload.name();
    (!in_namespace(&cluster.others, workload.namespace()).iter().any(scales_it)).then_some(scaling)
}

fn from_events(cluster: &Cluster, workload: &Found<Workload>, to: u32) -> Option<Scaling> {
    let mut events = cluster.events_of(workload);
    events.retain(|event| event.reason == "ScalingReplicaSet");
    let last = events.pop()?;
    let (scaled, time) = (ScaledSet::read(last)?, last.last_seen()?);
    let from = scaled.from?;
    let is_of_rollout = events.iter().any(|event| {
        let is_close = event.last_seen().is_some_and(|seen| time.duration_since(seen) <= ONE_STEP);
        is_close && ScaledSet::read(event).is_none_or(|other| other.name != scaled.name)
    });
    let is_scaling = from > 0 && scaled.to == to && !is_of_rollout;
    is_scaling.then(|| Scaling { from, to, when: When::exact(time), evidence: vec![last.cite_text()] })
}

fn from_snapshots(cluster: &Cluster, workload: &Found<Workload>, to: u32) -> Option<Scaling> {
    let mut first_seen = cluster.at?;
    for snapshot in cluster.earlier.iter().rev().filter(|snapshot| !snapshot.is_unsure_of(|| workload.subject())) {
        let before = find(&snapshot.workloads, &workload.kind, workload.namespace(), workload.name())?;
        let from = before.spec.replicas?;
        if from != to {
            let evidence = [before, workload].map(|side| side.cite("spec.replicas")).into();
            return (from > 0).then(|| Scaling { from, to, when: When::bounded(snapshot.at, first_seen), evidence });
        }
        first_seen = snapshot.at?;
    }
    None
}
