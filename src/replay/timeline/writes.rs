//! This module adds entries for the creation of objects, and for the writes that `managedFields` remembers.

use foldhash::HashSet;
use itertools::Itertools;

use super::{Entry, Level, Sink, Source};
use crate::model::*;
use crate::replay::changes::{self, ObservedChange};
use crate::replay::versions;

/// Managers that write all day, and on nobody's order.
const MACHINERY: [&str; 6] =
    ["kube-controller-manager", "kube-scheduler", "kube-apiserver", "kubelet", "k3s", "cloud-controller-manager"];

/// The writes that a difference between snapshots or a record already tells of, by their second.
type Listed<'a> = HashSet<(&'a Subject, i64)>;

pub fn map(snapshots: &[Snapshot], changes: &[ObservedChange], sink: &mut Sink) {
    let listed: Listed = changes
        .iter()
        .flat_map(|seen| {
            // A request is logged just before it is stored, and a watch hears of it just after.
            let near = if seen.call.is_some() { -1..=1 } else { 0..=0 };
            near.map(|offset| (&seen.change.subject, seen.change.when.time.as_second() + offset))
        })
        .collect();
    follow(snapshots, |snapshot| &snapshot.services, &listed, sink);
    follow(snapshots, |snapshot| &snapshot.workloads, &listed, sink);
    follow(snapshots, |snapshot| &snapshot.nodes, &listed, sink);
    follow(snapshots, |snapshot| &snapshot.budgets, &listed, sink);
    follow(snapshots, |snapshot| &snapshot.network_policies, &listed, sink);
    follow(snapshots, |snapshot| &snapshot.claims, &listed, sink);
    follow(snapshots, |snapshot| &snapshot.others, &listed, sink);
    versions::walk(
        snapshots,
        |snapshot| &snapshot.pods,
        |step| {
            if let Some(pod) = step.after.filter(|_| step.same_object().is_none()) {
                creation(pod, Cluster::new(step.snapshot, &[]).top_owner(pod), &listed, sink);
            }
        },
    );
}

fn follow<T: Resource>(snapshots: &[Snapshot], list: fn(&Snapshot) -> &[Found<T>], listed: &Listed, sink: &mut Sink) {
    versions::walk(snapshots, list, |step| {
        let Some(object) = step.after else { return };
        let (meta, subject) = (object.meta(), object.subject());
        let cluster = Cluster::new(step.snapshot, &[]);
        let owner =
            cluster.workload(&subject).map_or_else(|| subject.clone(), |workload| cluster.top_workload(workload));
        if step.same_object().is_none() && object.kind != "Node" {
            creation(object, owner.clone(), listed, sink);
        }
        let known = step.same_object().map_or(&[][..], |before| &before.meta().managed_fields);
        for (index, write) in meta.managed_fields.iter().enumerate() {
            let is_known = known.iter().any(|known| known.manager == write.manager && known.time == write.time);
            let is_cordon = write.fields.spec.contains("unschedulable") && write.owns_one_field();
            let is_news =
                !is_known && !is_cordon && write.subresource != "status" && write.time != meta.creation_timestamp;
            let Some(time) = write.time.filter(|time| is_news && !listed.contains(&(&subject, time.as_second())))
            else {
                continue;
            };
            let is_routine = MACHINERY.contains(&write.manager.as_str())
                || object.kind == "Node" && write.fields.spec.iter().next().is_none();
            let level =
                if is_routine || meta.owner().is_some() && owner != subject { Level::Routine } else { Level::Info };
            // The time is the manager's last write to any of its fields.
            let when = if write.owns_one_field() { When::exact(time) } else { When::bounded(None, time) };
            sink.add(Entry::new(Source::Write, level, when, subject.clone()).owned_by(owner.clone()), |entry| {
                let spec = write.fields.spec.iter().map(|name| format!("spec.{name}"));
                let fields =
                    spec.chain(write.fields.metadata.iter().map(|name| format!("metadata.{name}"))).collect_vec();
                let summary = match &fields[..] {
                    [] => "written".into(),
                    [field] => format!("{field} written"),
                    _ => format!("{} last written", crate::wording::words::some(&fields)),
                };
                let cited =
                    ["time", "manager"].map(|leaf| object.cite(format!("metadata.managedFields[{index}].{leaf}")));
                entry.say(summary).headline("written").by(Some(&write.manager)).cite_all(cited)
            });
        }
    });
}

fn creation<T: Resource>(object: &Found<T>, owner: Subject, listed: &Listed, sink: &mut Sink) {
    let (meta, subject) = (object.meta(), object.subject());
    let Some(born) = meta.creation_timestamp.filter(|born| !listed.contains(&(&subject, born.as_second()))) else {
        return;
    };
    let by = changes::creator(meta);
    // Kubernetes puts these into every namespace, and collectors take no managedFields of them.
    let is_stock =
        matches!((&*object.kind, object.name()), ("ServiceAccount", "default") | ("ConfigMap", "kube-root-ca.crt"))
            || object.kind == "Namespace";
    let is_routine = owner != subject || is_stock || by.is_some_and(|by| MACHINERY.contains(&by));
    let level = if is_routine { Level::Routine } else { Level::Info };
    sink.add(Entry::new(Source::Write, level, When::exact(born), subject).owned_by(owner), |entry| {
        entry.say("created").headline("created").by(by).cite(object.cite("metadata.creationTimestamp"))
    });
}
