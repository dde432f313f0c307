//! Lists the rollouts of the last hour. Where no fault shows, they are what the reader should look at first.

use std::cmp::Reverse;
use std::fmt;

use foldhash::HashMap;
use itertools::Itertools;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::revisions::{self, Revision};
use super::{Wholes, spell};
use crate::facts::scaling::FRESH;
use crate::model::*;

/// How many are listed, in one namespace and in all.
const MOST_IN_NAMESPACE: usize = 10;
const MOST: usize = 100;

/// A workload's latest rollout.
#[derive(Debug, Serialize, JsonSchema)]
pub struct RecentChange {
    pub subject: Subject,
    pub revision: Option<u64>,
    /// Such as `image changed from api:1.4.0 to api:1.5.0`.
    pub summary: String,
    /// The field manager that wrote it, such as `kubectl-set`.
    pub by: Option<String>,
    /// The user or service account, where an audit log tells.
    pub actor: Option<String>,
    #[serde(flatten)]
    pub when: When,
    /// The object that keeps the revision, such as its ReplicaSet.
    pub record: Subject,
}

impl fmt::Display for RecentChange {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let by =
            by_whom(self.actor.as_deref(), None, self.by.as_deref()).map(|by| format!(", {by}")).unwrap_or_default();
        write!(f, "{}: {}{by} {}", self.subject, self.summary, self.when.phrase(clock::long))
    }
}

struct Rollout<'a> {
    workload: &'a Found<Workload>,
    old: Revision,
    new: Revision,
    when: When,
}

fn have_one_owner(a: &Pod, b: &Pod) -> bool {
    a.metadata.owner().zip(b.metadata.owner()).is_some_and(|(a, b)| (&a.kind, &a.name) == (&b.kind, &b.name))
}

/// Rollouts that were found and are not read yet, the newest first.
pub struct RecentRollouts<'a>(Vec<Rollout<'a>>);

impl<'a> RecentRollouts<'a> {
    pub fn find(cluster: &Cluster<'a>, wholes: &Wholes) -> Self {
        let is_recent = |time| cluster.age(time).is_some_and(|age| age <= FRESH);
        let snapshot = cluster.snapshot;
        // Every rollout makes a pod or a record, so the other workloads need no look.
        let sets = snapshot.workloads.par_iter().filter(|set| set.kind == "ReplicaSet");
        let sets = sets.filter(|set| is_recent(set.metadata.creation_timestamp)).map(|set| cluster.top_workload(set));
        let pods = snapshot.pods.par_chunk_by(|a, b| a.namespace() == b.namespace() && have_one_owner(a, b));
        let pods = pods.filter_map(|pods| pods.iter().find(|pod| is_recent(pod.metadata.creation_timestamp)));
        let owners: Vec<_> = sets.chain(pods.map(|pod| cluster.top_owner(pod))).collect();
        let touched = owners.iter().unique().collect_vec();
        let rollout = |subject: &Subject| {
            let workload = cluster.workload(subject)?;
            let (new, old) = revisions::of(cluster, workload).into_iter().rev().next_tuple()?;
            let when = new.began.filter(|began| is_recent(Some(began.time)) && !clock::is_undated(began.time))?;
            Some(Rollout { workload, old, new, when })
        };
        let mut listed: HashMap<&str, usize> = HashMap::default();
        let rollouts: Vec<_> = touched.into_par_iter().filter_map(rollout).collect();
        let newest_first = rollouts.into_iter().sorted_by_key(|rollout| Reverse(rollout.when.time));
        let has_room = |rollout: &Rollout<'a>| {
            let count = listed.entry(rollout.workload.namespace()).or_default();
            *count += 1;
            *count <= MOST_IN_NAMESPACE
        };
        let rollouts = newest_first.filter(has_room).take(MOST).collect_vec();
        rollouts.iter().flat_map(|rollout| [&rollout.old, &rollout.new]).for_each(|side| wholes.want(&side.record));
        Self(rollouts)
    }

    pub fn describe(self, cluster: &Cluster, wholes: &Wholes) -> Vec<RecentChange> {
        let describe = |Rollout { workload, old, new, when }| {
            let edits = new.edits_since(&old, wholes);
            let summary = match edits.is_empty() {
                false => spell(edits),
                true if new.is_kept() => {
                    format!("{} rolled out, and the input does not show how it differs", new.name())
                }
                true => return None,
            };
            let (actor, by) =
                new.author(cluster, workload).map(|author| (author.actor, author.tool)).unwrap_or_default();
            let (subject, record) = (workload.subject(), new.record.subject());
            Some(RecentChange { subject, revision: new.number, summary, by, actor, when, record })
        };
        self.0.into_iter().filter_map(describe).collect()
    }
}
