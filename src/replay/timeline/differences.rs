//! What differs from one snapshot to the next: settings, objects, and each Service's ready endpoints.

use itertools::Itertools;

use super::{Entry, Level, Sink, Source};
use crate::model::*;
use crate::replay::availability;
use crate::replay::changes::Seen;

pub fn map(snapshots: &[Snapshot], changes: &[Seen], sink: &mut Sink) {
    changes.iter().for_each(|seen| change(snapshots, seen, sink));
    if snapshots.len() > 1 {
        endpoints(snapshots, sink);
    }
}

fn change(snapshots: &[Snapshot], Seen { index, change, is_derived }: &Seen, sink: &mut Sink) {
    let subject = &change.subject;
    if subject.kind == "Node" && matches!(change.action, Action::Created | Action::Recreated) {
        return;
    }
    let owner = snapshots[..=*index].iter().rev().filter(|_| *is_derived).find_map(|snapshot| {
        let cluster = Cluster::new(snapshot, &[]);
        let pod = find(&snapshot.pods, &subject.kind, subject.namespace(), &subject.name);
        pod.map(|pod| cluster.top_owner(pod))
            .or_else(|| cluster.workload(subject).map(|workload| cluster.top_workload(workload)))
    });
    let is_pod_turnover = subject.kind == "Pod" && change.action != Action::Changed;
    let is_batch = owner.as_ref().is_some_and(|owner| matches!(&*owner.kind, "Job" | "CronJob" | "DaemonSet"));
    let level = if *is_derived && (!is_pod_turnover || is_batch) { Level::Routine } else { Level::Info };
    let source = if change.fields == ["spec.unschedulable"] { Source::Cordon } else { Source::Snapshot };
    let entry = Entry::new(source, level, change.when, subject.clone());
    sink.add(entry.owned_by(owner.unwrap_or_else(|| subject.clone())), |entry| {
        // Turnover folds within one snapshot, so that each wave of a drain keeps its own line.
        let likeness = if is_pod_turnover { format!("{}{index}", change.action.as_str()) } else { String::new() };
        entry.say(&change.summary).by(change.by.as_deref()).like(likeness).cite_all(change.evidence.iter().cloned())
    });
}

fn endpoints(snapshots: &[Snapshot], sink: &mut Sink) {
    for (service, runs) in availability::of(snapshots) {
        for (before, now) in runs.iter().tuple_windows() {
            let level = match (before.ready, now.ready) {
                (_, 0) => Level::Critical,
                (0, _) => Level::Recovery,
                _ => Level::Info,
            };
            sink.add(Entry::new(Source::Snapshot, level, now.began, service.clone()), |entry| {
                let verb = if now.ready < before.ready { "fell" } else { "rose" };
                let basis = if now.is_recorded { "" } else { " (computed from its pods)" };
                let summary = format!("ready endpoints {verb} from {} to {}{basis}", before.ready, now.ready);
                entry.say(summary).cite_all([before.evidence.clone(), now.evidence.clone()])
            });
        }
    }
}
