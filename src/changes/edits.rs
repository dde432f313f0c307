//! Finds when objects were last changed, as far as one snapshot tells: by a rollout, a scaling, or a write to their
//! settings.

use std::fmt;

use foldhash::HashSet;
use itertools::Itertools;
use jiff::Timestamp;

use super::{config_read_by, revisions, scalings};
use crate::model::*;

/// The kinds without a type of their own that people edit, and whose edits reach pods.
const EDITED: [&str; 6] = ["ConfigMap", "Ingress", "HTTPRoute", "GRPCRoute", "Gateway", "ResourceQuota"];

#[derive(Clone, Copy, PartialEq)]
pub enum ChangeKind {
    Rollout,
    /// A scaling to a number other than zero, as an autoscaler makes all day.
    Resize,
    Setting,
}

#[derive(Clone)]
pub struct LastChange {
    pub subject: Subject,
    pub time: Timestamp,
    pub kind: ChangeKind,
    /// Such as `revision 2 rolled out`.
    what: String,
    precision: Precision,
}

impl fmt::Display for LastChange {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let when = When { time: self.time, precision: self.precision, after: None };
        write!(f, "{}: {} {}", self.subject, self.what, when.phrase(clock::long))
    }
}

/// The last edits of each wanted object. Its creation does not count as an edit.
pub fn latest(cluster: &Cluster, is_wanted: impl Fn(&Subject) -> bool) -> Vec<LastChange> {
    let mut edits = Vec::new();
    for workload in cluster.snapshot.workloads.iter().filter(|it| cluster.is_current(it) && is_wanted(&it.subject())) {
        let edit = |what, When { time, precision, .. }, kind| LastChange {
            subject: workload.subject(),
            time,
            kind,
            what,
            precision,
        };
        if let [_, .., last] = &revisions::of(cluster, workload)[..] {
            edits.extend(last.began.map(|when| edit(format!("{} rolled out", last.name()), when, ChangeKind::Rollout)));
        }
        let scaling = scalings::latest(cluster, workload);
        edits.extend(scaling.map(|it| {
            edit(
                format!("scaled from {} to {}", it.from, it.to),
                it.when,
                if it.to == 0 { ChangeKind::Setting } else { ChangeKind::Resize },
            )
        }));
    }
    let others = cluster.others.iter().filter(|it| EDITED.contains(&it.kind.as_str())).map(Found::erased);
    let typed = cluster.services.iter().map(Found::erased).chain(cluster.network_policies.iter().map(Found::erased));
    edits.extend(typed.chain(others).filter(|it| is_wanted(&it.subject())).filter_map(|it| last_write(&it)));
    // Controllers keep their locks and their status in ConfigMaps that no pod reads.
    let read: HashSet<_> =
        cluster.pods.iter().flat_map(|pod| config_read_by(&pod.spec, pod.namespace())).map(|it| it.0).collect();
    edits.retain(|edit| !clock::is_undated(edit.time) && (!edit.subject.is_config() || read.contains(&edit.subject)));
    edits
}

/// A manager's time moves with any field that it owns, so this names fields only where it owns few.
fn last_write(object: &AnyObject) -> Option<LastChange> {
    let meta = object.meta();
    let writes = meta.managed_fields.iter().filter(|write| write.subresource.is_empty());
    let writes = writes.filter(|write| write.fields.data.is_some() || write.fields.spec.iter().next().is_some());
    let write = writes.max_by_key(|write| write.time)?;
    let time = write.time.filter(|time| Some(*time) > meta.creation_timestamp)?;
    let what = match write.fields.spec.iter().exactly_one() {
        Ok(field) if write.owns_one_field() => format!("{field} written by {}", write.manager),
        _ => format!("written by {}", write.manager),
    };
    Some(LastChange { subject: object.subject(), time, kind: ChangeKind::Setting, what, precision: Precision::Exact })
}
