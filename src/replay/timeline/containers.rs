//! This module adds entries for containers that ended, and for pods that were told to stop.

use super::{Entry, Level, Sink, Source};
use crate::model::*;
use crate::replay::versions;
use crate::wording::words::count;

pub fn map(snapshots: &[Snapshot], sink: &mut Sink) {
    versions::walk(
        snapshots,
        |snapshot| &snapshot.pods,
        |step| {
            let Some(pod) = step.after else { return };
            let owner = || Cluster::new(step.snapshot, &[]).top_owner(pod);
            for (field, status, end) in terminations(pod) {
                let is_same = |(_, known, known_end): (_, &ContainerStatus, &StateDetail)| {
                    known.name == status.name && known_end.finished_at == end.finished_at
                };
                let is_known = step.same_object().is_some_and(|before| terminations(before).any(is_same));
                let Some(time) = end.finished_at.filter(|time| !is_known && time.as_second() > 0) else { continue };
                let level =
                    if end.exit_code == 0 && end.reason != "OOMKilled" { Level::Routine } else { Level::Warning };
                sink.add(
                    Entry::new(Source::Container, level, When::exact(time), pod.subject()).owned_by(owner()),
                    |entry| {
                        let reason = if end.reason.is_empty() { String::new() } else { format!(" ({})", end.reason) };
                        let ended = format!("container {} ended with exit code {}{reason}", status.name, end.exit_code);
                        let restarts = (status.restart_count > 0)
                            .then(|| format!("; {} so far", count(status.restart_count as usize, "restart")));
                        let cited =
                            ["finishedAt", "exitCode"].map(|leaf| pod.cite(format!("{field}.terminated.{leaf}")));
                        entry
                            .say(format!("{ended}{}", restarts.unwrap_or_default()))
                            .headline(format!("exit code {}", end.exit_code))
                            .folds_by(ended)
                            .cite_all(cited)
                    },
                );
            }
            let deadline = pod
                .metadata
                .deletion_timestamp
                .filter(|_| !step.same_object().is_some_and(|before| before.is_terminating()));
            if let Some(deadline) = deadline {
                let after = step.before.as_ref().and_then(|before| before.snapshot.at);
                let when = When::bounded(after, step.snapshot.at.map_or(deadline, |at| at.min(deadline)));
                sink.add(Entry::new(Source::Container, Level::Info, when, pod.subject()).owned_by(owner()), |entry| {
                    entry
                        .say("told to stop")
                        .headline("told to stop")
                        .folds_by("stop")
                        .cite(pod.cite("metadata.deletionTimestamp"))
                });
            }
        },
    );
}

/// Each with the path of its state. The kubelet may show one termination as both the state and the last state.
fn terminations(pod: &Pod) -> impl Iterator<Item = (String, &ContainerStatus, &StateDetail)> {
    pod.statuses().flat_map(|(list, index, status)| {
        let (now, last) = (status.state.terminated.as_deref(), status.last_state.terminated.as_deref());
        let last = last.filter(|last| now.is_none_or(|now| now.finished_at != last.finished_at));
        let ends = [("lastState", last), ("state", now)].into_iter();
        ends.filter_map(move |(state, end)| end.map(|end| (format!("{list}[{index}].{state}"), status, end)))
    })
}
