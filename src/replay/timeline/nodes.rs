//! This module adds entries for nodes that joined, and for cordons that were in place when a node was first seen. A
//! later cordon shows as a difference.

use super::{Entry, Level, Sink, Source};
use crate::model::*;
use crate::replay::{changes, versions};

pub fn map(snapshots: &[Snapshot], sink: &mut Sink) {
    versions::walk(
        snapshots,
        |snapshot| &snapshot.nodes,
        |step| {
            let Some(node) = step.after.filter(|_| step.same_object().is_none()) else { return };
            if let Some(born) = node.metadata.creation_timestamp {
                sink.add(Entry::new(Source::Write, Level::Info, When::exact(born), node.subject()), |entry| {
                    let again = if step.is_recreated() { " again (new UID)" } else { "" };
                    let version = &node.status.node_info.kubelet_version;
                    let version = if version.is_empty() { String::new() } else { format!(" with kubelet {version}") };
                    entry
                        .say(format!("joined the cluster{again}{version}"))
                        .headline("joined")
                        .cite(node.cite("metadata.creationTimestamp"))
                });
            }
            if node.spec.unschedulable {
                cordon(node, step.snapshot, sink);
            }
        },
    );
}

fn cordon(node: &Found<Node>, snapshot: &Snapshot, sink: &mut Sink) {
    let write = node.metadata.writer_of("unschedulable").map(|(_, write)| write);
    let stamp = changes::cordon_stamp(node);
    let written = write.and_then(|write| {
        Some(if write.owns_one_field() { When::exact(write.time?) } else { When::bounded(None, write.time?) })
    });
    let when = stamp
        .as_ref()
        .map(|(time, _)| When::exact(*time))
        .or(written)
        .or(snapshot.at.map(|at| When::bounded(None, at)));
    let Some(when) = when else { return };
    sink.add(Entry::new(Source::Cordon, Level::Info, when, node.subject()), |entry| {
        let entry = entry.say("cordoned").headline("cordoned").by(write.map(|write| write.manager.as_str()));
        entry.cite(node.cite("spec.unschedulable")).cite_all(stamp.map(|(_, field)| node.cite(field)))
    });
}
