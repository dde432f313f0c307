//! This module finds the changes that show as differences between one snapshot and the next.

use itertools::Itertools;
use jiff::Timestamp;

use super::seen::ObservedChange;
use crate::changes::{Comparison, Difference, Edit, FieldSet, SPELT_OUT, Wholes, spell};
use crate::model::*;
use crate::replay::versions::{self, Sighting, Transition};

/// A kind whose settings are followed.
trait Followed: Resource {
    /// False where the typed objects show that only the status moved, which spares reading both again.
    fn may_be_edited(&self, _before: &Self) -> bool {
        true
    }

    /// When a field was set, with the field that says so, where the object records it.
    fn stamp(&self, _field: &str) -> Option<(Timestamp, String)> {
        None
    }
}

impl Followed for Service {}
impl Followed for Workload {}
impl Followed for Budget {}
impl Followed for NetworkPolicy {}
impl Followed for Claim {}
impl Followed for Other {}

impl Followed for Pod {
    fn may_be_edited(&self, before: &Self) -> bool {
        self.metadata.labels != before.metadata.labels
    }
}

impl Followed for Node {
    fn may_be_edited(&self, before: &Self) -> bool {
        self.metadata.labels != before.metadata.labels
            || self.spec.unschedulable != before.spec.unschedulable
            || self.spec.taints.iter().join(" ") != before.spec.taints.iter().join(" ")
            || self.status.node_info.kubelet_version != before.status.node_info.kubelet_version
    }

    fn stamp(&self, field: &str) -> Option<(Timestamp, String)> {
        cordon_stamp(self).filter(|_| field == "spec.unschedulable")
    }
}

/// When a node was cordoned, with the field that says so.
pub fn cordon_stamp(node: &Node) -> Option<(Timestamp, String)> {
    let (index, taint) =
        node.spec.taints.iter().find_position(|taint| taint.key == "node.kubernetes.io/unschedulable")?;
    Some((taint.time_added.filter(|_| node.spec.unschedulable)?, format!("spec.taints[{index}].timeAdded")))
}

/// Each with the index of the snapshot that it was compared with.
pub fn across(wholes: &Wholes, snapshots: &[Snapshot]) -> Vec<(usize, ObservedChange)> {
    let mut seen = Vec::new();
    macro_rules! lists {
        ($($list:ident),+) => {{
            $(want(wholes, snapshots, |snapshot| &snapshot.$list);)+
            $(follow(wholes, snapshots, |snapshot| &snapshot.$list, &mut seen);)+
        }};
    }
    if snapshots.len() > 1 {
        lists!(services, workloads, nodes, pods, budgets, network_policies, claims, others);
    }
    seen
}

fn want<T: Followed>(wholes: &Wholes, snapshots: &[Snapshot], list: fn(&Snapshot) -> &[Found<T>]) {
    versions::walk(snapshots, list, |step| {
        if let (Some(before), Some(after)) = (step.before, step.after)
            && after.may_be_edited(before.object)
        {
            wholes.want(before.object);
            wholes.want(after);
        }
    });
}

fn edits<T: Followed>(wholes: &Wholes, before: &Found<T>, after: &Found<T>) -> Vec<Edit> {
    if !after.may_be_edited(before) {
        return Vec::new();
    }
    let (Some(old), Some(new)) = (wholes.get(before), wholes.get(after)) else { return Vec::new() };
    let mut comparison = Comparison::new(&old, &new, FieldSet::Settings);
    // Without a record of the write, these are taken for a controller's.
    let is_upkeep = |path: &str| {
        ["metadata.finalizers", "metadata.ownerReferences"].iter().any(|start| path.starts_with(start))
            || after.kind == "Pod" && !path.starts_with("metadata.labels")
    };
    comparison
        .changed
        .retain(|it| !is_upkeep(&it.path) && it.is_shown_by(&before.known) && it.is_shown_by(&after.known));
    Edit::all(comparison, &new)
}

fn follow<T: Followed>(
    wholes: &Wholes,
    snapshots: &[Snapshot],
    list: fn(&Snapshot) -> &[Found<T>],
    seen: &mut Vec<(usize, ObservedChange)>,
) {
    versions::walk(snapshots, list, |step| {
        let (Some(previous), Some(at)) = (snapshots[..step.index].last(), step.snapshot.at) else { return };
        let (object, changes) = match (&step.before, step.after) {
            (Some(before), Some(after)) if !step.is_recreated() => (after, edited(wholes, before, after, at)),
            (_, Some(after)) => (after, created(wholes, &step, after, previous, at).into_iter().collect()),
            (Some(before), None) => {
                let when = When::bounded(before.snapshot.at, at);
                let evidence = vec![before.object.cite("metadata.name")];
                (
                    before.object,
                    vec![Change { evidence, ..Change::new(before.object.subject(), Action::Deleted, when) }],
                )
            }
            (None, None) => return,
        };
        let is_made_by_controller = matches!(&*object.kind, "Pod" | "ReplicaSet" | "Job" | "ControllerRevision");
        let is_derived = is_made_by_controller && object.meta().owner().is_some();
        let compared = step.before.as_ref().map_or(step.index - 1, |before| before.index);
        seen.extend(
            changes
                .into_iter()
                .map(|change| (compared, ObservedChange { index: step.index, change, is_derived, call: None })),
        );
    });
}

/// The manager whose write is as old as the object.
pub fn creator(meta: &Meta) -> Option<&str> {
    let is_first =
        |write: &&Write| write.subresource.is_empty() && write.time.is_some() && write.time == meta.creation_timestamp;
    meta.managed_fields.iter().find(is_first).map(|write| write.manager.as_str())
}

fn created<T: Followed>(
    wholes: &Wholes,
    step: &Transition<T>,
    object: &Found<T>,
    previous: &Snapshot,
    at: Timestamp,
) -> Option<Change> {
    let born = object.meta().creation_timestamp;
    let is_listed =
        previous.coverage.is_complete(&object.kind, object.namespace()) && !previous.is_unsure_of(|| object.subject());
    let was_absent = is_listed || born > previous.at;
    let action = if step.before.is_some() { Action::Recreated } else { was_absent.then_some(Action::Created)? };
    let mut change = Change::new(object.subject(), action, born.map_or(When::bounded(previous.at, at), When::exact));
    change.by = creator(object.meta()).map(Into::into);
    change.evidence.push(object.cite(if born.is_some() { "metadata.creationTimestamp" } else { "metadata.name" }));
    if let Some(before) = &step.before {
        let edits = edits(wholes, before.object, object);
        let differences = if edits.is_empty() { String::new() } else { format!(": {}", spell(&edits)) };
        change.summary = format!("deleted and created again (new UID){differences}");
        change.evidence.extend([before.object.cite("metadata.uid"), object.cite("metadata.uid")]);
    }
    Some(change)
}

/// One change for each writer.
fn edited<T: Followed>(wholes: &Wholes, before: &Sighting<T>, after: &Found<T>, at: Timestamp) -> Vec<Change> {
    let (old, new) = (before.object.meta(), after.meta());
    let mut edits = edits(wholes, before.object, after);
    let is_rewritten = old.resource_version != new.resource_version
        && !old.resource_version.is_empty()
        && !new.resource_version.is_empty();
    // Kubernetes' own components keep their locks and their status in ConfigMaps.
    if edits.is_empty()
        && is_rewritten
        && after.subject().is_config()
        && !(after.namespace() == "kube-system" && is_status(after.name()))
    {
        edits.push(Edit::of_hidden_data());
    }
    let with_writers = edits.into_iter().map(|edit| {
        let Difference { after, field, .. } = &edit.difference;
        (if after.is_null() { Vec::new() } else { writers(old, new, field) }, edit)
    });
    let groups = with_writers.sorted_by(|a, b| a.0.cmp(&b.0)).chunk_by(|(writers, _)| writers.clone());
    let change = |writers: Vec<usize>, edits: Vec<Edit>| {
        let writes = writers.iter().map(|&index| &new.managed_fields[index]).collect_vec();
        let latest = writes.iter().map(|write| write.time).collect::<Option<Vec<_>>>().into_iter().flatten().max();
        let fields = edits.iter().map(|edit| edit.difference.field.clone()).collect_vec();
        let is_whole_field =
            fields.iter().all(|field| !field.starts_with("spec.template") && !field.starts_with("metadata"));
        let stamp = fields.iter().exactly_one().ok().and_then(|field| after.stamp(field));
        let when = match (stamp.as_ref(), latest, &writes[..]) {
            (Some((time, _)), ..) => When::exact(*time),
            (_, Some(time), [write]) if write.owns_one_field() && is_whole_field || after.subject().is_config() => {
                When::exact(time)
            }
            _ => When::bounded(before.snapshot.at, latest.unwrap_or(at)),
        };
        let sides = edits.iter().take(SPELT_OUT).flat_map(|edit| match edit.cite(before.object, after) {
            sides if sides.is_empty() => [before.object, after].map(version).into(),
            sides => sides,
        });
        let entries = writers.iter().cartesian_product(["manager", "time"]);
        let entries = entries.map(|(index, field)| after.cite(format!("metadata.managedFields[{index}].{field}")));
        Change {
            summary: spell(&edits),
            by: (!writes.is_empty()).then(|| writes.iter().map(|write| &write.manager).unique().join(" or ")),
            evidence: sides.chain(entries).chain(stamp.map(|(_, field)| after.cite(field))).collect(),
            fields,
            ..Change::new(after.subject(), Action::Changed, when)
        }
    };
    groups.into_iter().map(|(writers, group)| change(writers, group.map(|(_, edit)| edit).collect())).collect()
}

/// What shows that an object was written, where the values themselves are masked.
fn version<T: Resource>(object: &Found<T>) -> Evidence {
    object.cite(if object.meta().resource_version.is_empty() { "metadata.name" } else { "metadata.resourceVersion" })
}

/// The `managedFields` entries that own a field and have been written since the older version.
fn writers(old: &Meta, new: &Meta, field: &str) -> Vec<usize> {
    let mut parts = field.split(['.', '[']);
    let (section, name) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    let owns = |write: &Write| match section {
        "spec" => write.fields.spec.contains(name),
        "metadata" => write.fields.metadata.contains(name),
        "data" => write.subresource.is_empty(),
        _ => false,
    };
    let is_known = |write: &Write| {
        old.managed_fields.iter().any(|known| known.manager == write.manager && known.time == write.time && owns(known))
    };
    new.managed_fields.iter().positions(|write| owns(write) && !is_known(write)).collect()
}

fn is_status(name: &str) -> bool {
    ["status", "lock", "leader", "heartbeat"].iter().any(|word| name.contains(word))
}
