//! This module makes the chart's lanes for nodes, workloads and Services.

use std::collections::BTreeMap;

use itertools::Itertools;
use jiff::Timestamp;

use super::lane::{Colours, Lane, Phase, Tone};
use crate::model::*;
use crate::replay::availability::Stretch;

pub fn of_node(subject: &Subject, snapshots: &[&Snapshot], colours: &Colours) -> Lane {
    let mut lane = Lane::new("Nodes", subject);
    let colour = colours.get(subject.name.as_str()).copied();
    for (snapshot, at) in snapshots.iter().filter_map(|snapshot| Some((snapshot, snapshot.at?))) {
        if snapshot.is_unsure_of(|| subject.clone()) {
            continue;
        }
        let Some(node) = find(&snapshot.nodes, "Node", "", &subject.name) else {
            if snapshot.coverage.is_complete("Node", "") {
                lane.end(at);
            }
            continue;
        };
        let side = colour.map(|colour| if colour == Tone::Blue { "blue" } else { "green" });
        let name = side.into_iter().chain([node.status.node_info.kubelet_version.as_str()]).join(" · ");
        let usual = |began, until| {
            Phase::new(began, until, &name, colour.unwrap_or(Tone::Calm), [node.cite("status.nodeInfo.kubeletVersion")])
        };
        let dated = |time: Option<Timestamp>| {
            time.filter(|time| Some(*time) >= lane.last_seen()).map_or(When::bounded(lane.last_seen(), at), When::exact)
        };
        let phase = match condition(&node.status.conditions, "Ready") {
            Some((index, ready)) if !ready.is_true() => Phase::new(
                dated(ready.last_transition_time),
                at,
                "not ready",
                Tone::Critical,
                [node.cite(format!("status.conditions[{index}].status"))],
            ),
            _ if node.spec.unschedulable => {
                let began = dated(node.cordoned_at());
                Phase {
                    is_idle: true,
                    ..Phase::new(
                        began,
                        at,
                        "cordoned",
                        colour.unwrap_or(Tone::Warning),
                        [node.cite("spec.unschedulable")],
                    )
                }
            }
            Some((_, ready)) if lane.phases.last().is_some_and(|last| last.tone == Tone::Critical) => {
                usual(dated(ready.last_transition_time), at)
            }
            _ => usual(dated(None), at),
        };
        if let Some(born) =
            node.metadata.creation_timestamp.filter(|born| Some(*born) > lane.last_seen() && *born < phase.began.time)
        {
            lane.end(born);
            lane.observe(usual(When::exact(born), born));
        }
        let steady = condition(&node.status.conditions, "Ready").and_then(|(_, ready)| ready.last_transition_time);
        lane.sample(phase, steady.unwrap_or(at).min(at));
    }
    lane
}

pub fn of_workloads(subjects: &[Subject], snapshots: &[&Snapshot], colours: &Colours) -> Vec<Lane> {
    let mut lanes = subjects.iter().map(|subject| Lane::new("Workloads", subject)).collect_vec();
    for (snapshot, at) in snapshots.iter().filter_map(|snapshot| Some((snapshot, snapshot.at?))) {
        let cluster = Cluster::new(snapshot, &[]);
        let mut pods: BTreeMap<Subject, Vec<&Found<Pod>>> =
            subjects.iter().map(|subject| (subject.clone(), Vec::new())).collect();
        let namespaces = subjects.iter().map(Subject::namespace).unique();
        for pod in
            namespaces.flat_map(|namespace| in_namespace(&snapshot.pods, namespace)).filter(|pod| pod.is_active())
        {
            pods.get_mut(&cluster.top_owner(pod)).into_iter().for_each(|own| own.push(pod));
        }
        for (lane, subject) in lanes.iter_mut().zip(subjects).filter(|(_, subject)| {
            snapshot.coverage.is_complete("Pod", subject.namespace()) && !snapshot.is_unsure_of(|| (*subject).clone())
        }) {
            match (cluster.workload(subject), &pods[subject][..]) {
                (None, []) => lane.end(at),
                (workload, pods) => {
                    let phase = readiness(workload, pods, colours, lane.last_seen(), at);
                    let settled = pods.iter().map(|pod| pod.readiness_changed().unwrap_or(at).min(at)).max();
                    let burst =
                        snapshot.rebuilt.as_ref().and_then(|rebuilt| rebuilt.began).filter(|_| !lane.phases.is_empty());
                    match burst {
                        Some(began) => lane.observe(Phase { began, ..phase }),
                        None => lane.sample(phase, settled.unwrap_or(Timestamp::MIN)),
                    }
                }
            }
        }
    }
    lanes
}

fn readiness(
    workload: Option<&Found<Workload>>,
    pods: &[&Found<Pod>],
    colours: &Colours,
    seen: Option<Timestamp>,
    at: Timestamp,
) -> Phase {
    let ready = pods.iter().filter(|pod| pod.is_ready()).collect_vec();
    let wanted = workload.and_then(|workload| workload.spec.replicas).map_or(pods.len(), |replicas| replicas as usize);
    let is_on = |side| ready.iter().any(|pod| colours.get(pod.spec.node_name.as_str()) == Some(&side));
    let (place, healthy) = match (is_on(Tone::Blue), is_on(Tone::Green)) {
        (true, true) => (" on both", Tone::Busy),
        (true, false) => (" on blue", Tone::Blue),
        (false, true) => (" on green", Tone::Green),
        (false, false) => ("", Tone::Calm),
    };
    let tone = match ready.len() {
        enough if enough >= wanted => healthy,
        0 => Tone::Critical,
        _ => Tone::Warning,
    };
    let settled = pods.iter().filter_map(|pod| pod.readiness_changed()).max().filter(|settled| Some(*settled) > seen);
    let of_pod = |pod: &&Found<Pod>| match condition(&pod.status.conditions, "Ready") {
        Some((index, _)) => pod.cite(format!("status.conditions[{index}].status")),
        None => pod.cite("status.phase"),
    };
    let evidence =
        workload.map(|workload| workload.cite("spec.replicas")).into_iter().chain(pods.iter().take(2).map(of_pod));
    let began = When::bounded(seen, settled.map_or(at, |settled| settled.min(at)));
    Phase::new(began, at, format!("{}/{wanted} ready{place}", ready.len()), tone, evidence)
}

pub fn of_service(subject: &Subject, stretches: &[Stretch]) -> Lane {
    let mut lane = Lane::new("Ready endpoints", subject);
    for stretch in stretches {
        let (label, tone) = match stretch.ready {
            0 => ("none ready".into(), Tone::Critical),
            ready => (format!("{ready} ready"), if ready < stretches[0].ready { Tone::Warning } else { Tone::Calm }),
        };
        let phase = Phase::new(stretch.began, stretch.last_seen, label, tone, [stretch.evidence.clone()]);
        if !stretch.follows_on && lane.phases.last().is_some_and(Phase::is_healthy) {
            lane.end(stretch.began.time);
        }
        let holes = stretch.unobserved.iter().filter(|_| phase.is_healthy());
        let ends = holes.clone().map(|hole| hole.from).chain([stretch.last_seen]);
        let starts = [(Timestamp::MIN, &stretch.evidence)].into_iter().chain(holes.map(|it| (it.to, &it.evidence)));
        for ((since, evidence), last_seen) in starts.zip(ends) {
            lane.sample(Phase { last_seen, evidence: vec![evidence.clone()], ..phase.clone() }, since);
        }
    }
    lane
}
