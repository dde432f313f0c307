//! This module adds an entry for each revision of a Deployment, from the ReplicaSets that it keeps.

use super::calls::Requests;
use super::{Entry, Level, Sink, Source};
use crate::changes::revisions::Revision;
use crate::changes::{Wholes, spell};
use crate::model::*;
use crate::replay::versions;

const REVISION: &str = "metadata.annotations.deployment.kubernetes.io/revision";

pub fn map(wholes: &Wholes, snapshots: &[Snapshot], requests: &Requests, sink: &mut Sink) {
    for snapshot in snapshots {
        let cluster = Cluster::new(snapshot, &[]);
        let deployments = snapshot.workloads.iter().filter(|workload| workload.kind == "Deployment");
        let histories = deployments.map(|deployment| cluster.children_of(deployment)).filter(|sets| sets.len() > 1);
        histories.flatten().for_each(|set| wholes.want(set));
    }
    let mut current: Option<(usize, Cluster)> = None;
    versions::walk(
        snapshots,
        |snapshot| &snapshot.workloads,
        |step| {
            let Some(set) = step.after.filter(|set| set.kind == "ReplicaSet") else { return };
            let Some(revision) =
                set.revision().filter(|now| step.same_object().and_then(|before| before.revision()) != Some(*now))
            else {
                return;
            };
            current.take_if(|(index, _)| *index != step.index);
            let (_, cluster) = current.get_or_insert_with(|| (step.index, Cluster::new(step.snapshot, &[])));
            // A rollback renumbers an old ReplicaSet, whose creation then dates an earlier revision.
            let reused = set.metadata.annotations.get("deployment.kubernetes.io/revision-history");
            let written = set
                .metadata
                .managed_fields
                .iter()
                .filter(|write| write.subresource.is_empty())
                .filter_map(|write| write.time)
                .max();
            let when = match reused {
                None => set.metadata.creation_timestamp.map(When::exact),
                Some(_) => written
                    .or(cluster.at)
                    .map(|time| When::bounded(step.before.as_ref().and_then(|before| before.snapshot.at), time)),
            };
            let Some(when) = when else { return };
            let level = if revision == 1 { Level::Routine } else { Level::Info };
            sink.add(Entry::new(Source::Rollout, level, when, cluster.top_workload(set)), |entry| {
                let siblings =
                    cluster.parent_of(&set.metadata).map(|parent| cluster.children_of(parent)).unwrap_or_default();
                let previous =
                    siblings.into_iter().rfind(|other| other.revision().is_some_and(|other| other < revision));
                let edits = previous
                    .map(|previous| Revision::kept_in(set, &[]).edits_since(&Revision::kept_in(previous, &[]), wholes))
                    .unwrap_or_default();
                let what = match reused.and_then(|history| history.rsplit(',').next()) {
                    Some(earlier) => format!("rolled back to revision {earlier}, as revision {revision}"),
                    None => format!("revision {revision} began to roll out"),
                };
                let colon = if edits.is_empty() { "" } else { ": " };
                let dated_by = set.cite(if reused.is_some() { REVISION } else { "metadata.creationTimestamp" });
                let sides = edits.first().zip(previous).map(|(edit, previous)| edit.cite(previous, set));
                let edits = spell(&edits);
                let request = requests.answered_at(&entry.subject, when.time);
                entry
                    .say(format!("{what}{colon}{edits}"))
                    .headline(if reused.is_some() { "rolled back" } else { "rollout" })
                    .set_off_by(request)
                    .cite(dated_by)
                    .cite_all(sides.into_iter().flatten())
            });
        },
    );
}
