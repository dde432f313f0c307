//! This module adds an entry for the last transition of each condition of pods, nodes, workloads and Services.

use super::{Entry, Level, Sink, Source};
use crate::model::*;
use crate::replay::versions;

/// The status that means trouble, by type. A pod's other conditions only repeat `Ready`.
const TROUBLE: [(&str, bool); 12] = [
    ("Ready", false),
    ("PodScheduled", false),
    ("Available", false),
    ("Progressing", false),
    ("DisruptionTarget", true),
    ("ReplicaFailure", true),
    ("Failed", true),
    ("MemoryPressure", true),
    ("DiskPressure", true),
    ("PIDPressure", true),
    ("NetworkUnavailable", true),
    ("LoadBalancerPortsError", true),
];

/// How long an object may take to start, in seconds. Becoming well later than this is a recovery.
const STARTING: i64 = 300;

pub fn map(snapshots: &[Snapshot], sink: &mut Sink) {
    follow(snapshots, |snapshot| &snapshot.nodes, |_, node| node.subject(), sink);
    follow(snapshots, |snapshot| &snapshot.services, |_, service| service.subject(), sink);
    follow(snapshots, |snapshot| &snapshot.pods, |cluster, pod| cluster.top_owner(pod), sink);
    follow(snapshots, |snapshot| &snapshot.workloads, |cluster, workload| cluster.top_workload(workload), sink);
}

fn follow<T: Resource>(
    snapshots: &[Snapshot],
    list: fn(&Snapshot) -> &[Found<T>],

    owner: fn(&Cluster, &Found<T>) -> Subject,
    sink: &mut Sink,
) {
    versions::walk(snapshots, list, |step| {
        let Some(object) = step.after else { return };
        let owner = owner(&Cluster::new(step.snapshot, &[]), object);
        for (index, now) in object.conditions().iter().enumerate() {
            let before = step
                .same_object()
                .and_then(|before| condition(before.conditions(), &now.r#type))
                .map(|(_, before)| before);
            let is_known = before.is_some_and(|before| {
                before.last_transition_time == now.last_transition_time && before.status == now.status
            });
            let Some(time) = now.last_transition_time.filter(|_| !is_known) else { continue };
            // A record of every write also catches each new object before it is ready.
            let is_at_birth = |it: &Condition| {
                it.last_transition_time
                    .zip(object.meta().creation_timestamp)
                    .is_some_and(|(time, born)| clock::seconds_between(born, time) <= 2)
            };
            let was_rebuilt = step.before.as_ref().is_some_and(|before| before.snapshot.rebuilt.is_some());
            let is_starting = step.snapshot.rebuilt.is_some() && is_at_birth(now)
                || was_rebuilt && before.is_some_and(is_at_birth) && now.is_true();
            let level = if is_starting { Level::Routine } else { level(object, before, now) };
            let entry = Entry::new(Source::Condition, level, When::exact(time), object.subject());
            sink.add(entry.owned_by(owner.clone()), |entry| {
                let cited = ["lastTransitionTime", "status"]
                    .map(|field| object.cite(format!("status.conditions[{index}].{field}")));
                entry
                    .say(summary(now))
                    .headline(format!("{}={}", now.r#type, now.status))
                    .folds_by(format!("{}{}{}", now.r#type, now.status, now.reason))
                    .cite_all(cited)
            });
        }
    });
}

fn level<T: Resource>(object: &Found<T>, before: Option<&Condition>, now: &Condition) -> Level {
    let Some((_, bad)) = TROUBLE.iter().find(|(name, _)| *name == now.r#type) else { return Level::Routine };
    let age = object
        .meta()
        .creation_timestamp
        .zip(now.last_transition_time)
        .map(|(born, time)| clock::seconds_between(born, time));
    let has_started = age.is_some_and(|age| age > STARTING);
    let tells_of_health = matches!(&*now.r#type, "Ready" | "Available");
    match now.is_true() == *bad {
        true if now.reason == "PodCompleted" => Level::Routine,
        true if object.kind == "Node" && tells_of_health => Level::Critical,
        true => Level::Warning,
        false if before.is_some_and(|before| before.is_true() == *bad) => Level::Recovery,
        false if tells_of_health && has_started => Level::Recovery,
        false => Level::Routine,
    }
}

fn summary(condition: &Condition) -> String {
    let reason = if condition.reason.is_empty() { String::new() } else { format!(" ({})", condition.reason) };
    let colon = if condition.message.is_empty() { "" } else { ": " };
    format!("{}={}{reason}{colon}{}", condition.r#type, condition.status, condition.message)
}
