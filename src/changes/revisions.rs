//! Finds the versions that a workload's pod template has had. ReplicaSets and ControllerRevisions keep them. Where
//! those were not collected, earlier snapshots do, or the old pods of a rollout that has not finished.

use std::sync::Arc;

use itertools::Itertools;
use serde_json::{Value, json};

use super::compare::without_indexes;
use super::{Author, Comparison, Edit, FieldSet, Wholes};
use crate::facts::container::revision_hash;
use crate::model::*;

/// How far back a history goes.
const MOST_REVISIONS: usize = 10;
/// A Deployment puts this on a ReplicaSet that it takes into use again.
const REUSED: &str = "deployment.kubernetes.io/revision-history";
/// What controllers, the scheduler and admission set differently in each pod of one template.
const PER_POD: [&str; 7] = ["nodeName", "hostname", "subdomain", "affinity", "tolerations", "volumes", "priority"];

pub struct Revision {
    /// What `kubectl rollout history` calls it.
    pub number: Option<u64>,
    /// When it began to roll out.
    pub began: Option<When>,
    /// It is an earlier revision that a rollback brought back.
    pub is_rollback: bool,
    /// How many of its pods are meant to run, and how many of those are ready.
    pub pods: usize,
    pub ready: usize,
    pub spec: Arc<PodSpec>,
    /// The object that keeps it, and the path of the template there. The path is empty for a pod.
    pub record: AnyObject,
    template_at: &'static str,
    /// The record is an earlier snapshot's, so it may have been masked in another way than the next.
    is_from_earlier: bool,
}

/// A workload's revisions, oldest first.
pub fn of(cluster: &Cluster, workload: &Found<Workload>) -> Vec<Revision> {
    let subject = workload.subject();
    let mut pods = cluster.pods_of_workload(workload);
    pods.retain(|pod| pod.is_active() && cluster.top_owner(pod) == subject);
    let mut revisions = match workload.kind.as_str() {
        "Deployment" => from_replica_sets(cluster, workload, &pods),
        "StatefulSet" | "DaemonSet" => from_controller_revisions(cluster, workload, &pods),
        _ => Vec::new(),
    };
    if revisions.len() < 2 {
        revisions = from_snapshots(cluster, workload, revisions.pop());
    }
    if revisions.len() < 2 {
        revisions = from_pods(&pods);
    }
    revisions.split_off(revisions.len().saturating_sub(MOST_REVISIONS))
}

fn from_replica_sets(cluster: &Cluster, deployment: &Found<Workload>, pods: &[&Found<Pod>]) -> Vec<Revision> {
    let sets = cluster.children_of(deployment).into_iter().filter(|set| set.revision().is_some());
    let revision = |set: &Found<Workload>| {
        let is_own = |pod: &&Found<Pod>| pod.metadata.owner().is_some_and(|owner| owner.name == set.name());
        let own = pods.iter().copied().filter(is_own).collect_vec();
        let revision = Revision::kept_in(set, &own);
        if set.metadata.annotations.has(REUSED) { revision.brought_back(&own) } else { revision }
    };
    sets.map(revision).collect()
}

fn from_controller_revisions(cluster: &Cluster, workload: &Found<Workload>, pods: &[&Found<Pod>]) -> Vec<Revision> {
    // They are named after their owner, and the list is sorted by name.
    let others = in_namespace(&cluster.others, workload.namespace());
    let named = others[others.partition_point(|other| other.name() < workload.name())..].iter();
    let records = named.take_while(|other| other.name().starts_with(workload.name())).filter(|other| {
        let owner = other.metadata.owner().filter(|_| other.kind == "ControllerRevision");
        owner.is_some_and(|owner| owner.kind == workload.kind && owner.name == workload.name())
    });
    let (mut revisions, mut newest) = (Vec::new(), None);
    for record in records.sorted_by_key(|record| record.body["revision"].as_u64()) {
        let Ok(spec) = lenient::from_value::<PodSpec>(&record.body["data"]["spec"]["template"]["spec"]) else {
            continue;
        };
        let is_own = |pod: &&Found<Pod>| revision_hash(pod).is_some_and(|hash| record.name().ends_with(hash));
        let own = pods.iter().copied().filter(is_own).collect_vec();
        let revision = Revision {
            number: record.body["revision"].as_u64(),
            ..Revision::new(record.erased(), "data.spec.template", spec.into(), &own)
        };
        // A rollback renumbers the record, which is then older than the one before it.
        let created = record.metadata.creation_timestamp;
        revisions.push(if created < newest { revision.brought_back(&own) } else { revision });
        newest = newest.max(created);
    }
    revisions
}

/// `current` is the only revision that the last snapshot keeps, which may date the last change more closely.
fn from_snapshots(cluster: &Cluster, workload: &Found<Workload>, current: Option<Revision>) -> Vec<Revision> {
    let mut revisions: Vec<Revision> = Vec::new();
    let mut last_seen: Option<(&Snapshot, &Found<Workload>)> = None;
    for snapshot in cluster.snapshots() {
        let seen = find(&snapshot.workloads, &workload.kind, workload.namespace(), workload.name());
        let Some(seen) = seen.filter(|_| !snapshot.is_unsure_of(|| workload.subject())) else { continue };
        if last_seen.is_none_or(|(_, before)| may_differ(before.template(), seen.template())) {
            let after = last_seen.and_then(|(snapshot, _)| snapshot.at);
            let began = after.and(snapshot.at).map(|at| When::bounded(after, at));
            revisions.push(Revision { began, is_from_earlier: true, ..Revision::kept_in(seen, &[]) });
        }
        if let Some(latest) = revisions.last_mut() {
            (latest.pods, latest.ready) = (seen.counted_pods() as usize, seen.status.ready_replicas as usize);
        }
        last_seen = Some((snapshot, seen));
    }
    if let (Some(latest), Some(current)) = (revisions.last_mut(), current)
        && let (Some(bounds), Some(began)) = (latest.began, current.began)
        && bounds.after < Some(began.time)
        && began.time <= bounds.time
    {
        (latest.number, latest.began) = (current.number, current.began);
    }
    revisions
}

/// Specs that were written alike share one allocation.
fn may_differ(old: &PodTemplate, new: &PodTemplate) -> bool {
    !Arc::ptr_eq(&old.spec, &new.spec)
        || old.metadata.labels != new.metadata.labels
        || old.metadata.annotations != new.metadata.annotations
}

fn from_pods(pods: &[&Found<Pod>]) -> Vec<Revision> {
    let by_hash = pods.iter().filter_map(|pod| Some((revision_hash(pod)?, *pod))).into_group_map();
    let revision = |(_, own): (&str, Vec<&Found<Pod>>)| {
        let first = own.iter().min_by_key(|pod| pod.metadata.creation_timestamp)?;
        let began = Some(When::bounded(None, first.metadata.creation_timestamp?));
        Some(Revision { began, ..Revision::new(first.erased(), "", first.spec.clone().into(), &own) })
    };
    by_hash
        .into_iter()
        .filter_map(revision)
        .sorted_by_key(|revision| (revision.began, revision.record.origin))
        .collect()
}

impl Revision {
    fn new(record: AnyObject, template_at: &'static str, spec: Arc<PodSpec>, pods: &[&Found<Pod>]) -> Self {
        Self {
            number: None,
            began: record.meta().creation_timestamp.map(When::exact),
            is_rollback: false,
            pods: pods.len(),
            ready: pods.iter().filter(|pod| pod.is_ready()).count(),
            spec,
            record,
            template_at,
            is_from_earlier: false,
        }
    }

    /// The template of a ReplicaSet or another workload, with the pods that were made from it.
    pub fn kept_in(workload: &Found<Workload>, pods: &[&Found<Pod>]) -> Self {
        let spec = workload.template().spec.clone();
        Self { number: workload.revision(), ..Self::new(workload.erased(), workload.template_field(), spec, pods) }
    }

    /// Its record is older than the rollback, so only its pods date it.
    fn brought_back(self, pods: &[&Found<Pod>]) -> Self {
        let first = pods.iter().filter_map(|pod| pod.metadata.creation_timestamp).min();
        Self { is_rollback: true, began: first.map(|first| When::bounded(None, first)), ..self }
    }

    /// `revision 7`
    pub fn name(&self) -> String {
        self.number.map_or("the latest rollout".into(), |number| format!("revision {number}"))
    }

    /// Whether it has pods, and none is ready.
    pub fn is_down(&self) -> bool {
        self.pods > 0 && self.ready == 0
    }

    /// Whether `kubectl rollout undo` is known to have it.
    pub fn is_kept(&self) -> bool {
        self.number.is_some() && !self.is_from_earlier
    }

    pub fn author(&self, cluster: &Cluster, workload: &Found<Workload>) -> Option<Author> {
        let began = self.began.filter(|began| began.after.is_none())?;
        Author::of(cluster, workload, "template", began.time)
    }

    /// What it changed, with paths as in a Deployment and citations of the two records.
    pub fn edits_since(&self, older: &Self, wholes: &Wholes) -> Vec<Edit> {
        let (Some(before), Some(after)) = (older.template(wholes), self.template(wholes)) else { return Vec::new() };
        let mut comparison = match older.is_from_earlier {
            true => Comparison::new(&before, &after, FieldSet::Settings),
            false => Comparison::within_snapshot(&before, &after),
        };
        comparison.changed.retain(|difference| older.shows(&difference.field) && self.shows(&difference.field));
        for difference in &mut comparison.changed {
            for (side, cited) in [older, self].into_iter().zip(&mut difference.cited) {
                *cited = cited.as_deref().map(|field| side.own_path(field));
            }
        }
        Edit::all(comparison, &after)
    }

    /// The template by itself, in the place that it has in a Deployment.
    fn template(&self, wholes: &Wholes) -> Option<Value> {
        let mut record = wholes.get_unmanaged(&self.record)?;
        let template = match self.template_at {
            "" => json!({"spec": shared_part(record["spec"].take())}),
            path => record.pointer_mut(&format!("/{}", path.replace('.', "/")))?.take(),
        };
        // `json!` would copy it.
        let mut deployment = json!({"spec": {}});
        deployment["spec"]["template"] = template;
        Some(deployment)
    }

    fn own_path(&self, field: &str) -> String {
        super::join(self.template_at, field.strip_prefix("spec.template.").unwrap_or(field))
    }

    /// A paste shows only some fields.
    fn shows(&self, field: &str) -> bool {
        self.record.knows(&without_indexes(&self.own_path(field)))
    }
}

/// A pod's spec without what differs between the pods of one template.
fn shared_part(mut spec: Value) -> Value {
    let Some(fields) = spec.as_object_mut() else { return spec };
    fields.retain(|key, _| !PER_POD.contains(&key.as_str()));
    let containers = fields.values_mut().filter_map(Value::as_array_mut).flatten();
    let mounts = containers.filter_map(|container| container.get_mut("volumeMounts")?.as_array_mut()).flatten();
    // The volume with the service account's token has another name in each pod.
    for mount in mounts.filter(|mount| mount["mountPath"] == "/var/run/secrets/kubernetes.io/serviceaccount") {
        mount["name"] = "token".into();
    }
    spec
}
