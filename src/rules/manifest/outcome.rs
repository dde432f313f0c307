//! Reads manifests as kubectl sends them, and works out how the cluster would be once they have rolled out.

use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::model::{
    Cluster, Found, Manifest, Other, Resource, Snapshot, Subject, Workload, is_workload, kinds, lenient,
};

fn is_namespaced(kind: &str) -> bool {
    kinds::named(kind).is_some_and(|kind| kind.namespaced) || is_workload(kind)
}

/// The namespace that manifests without one are probably meant for: the only one that the others state, or the only
/// one in which the cluster has objects of their names. Failing that `default`, or none if there is no cluster.
pub fn assumed_namespace(manifests: &[Found<Manifest>], live: &Cluster) -> String {
    let subjects = || manifests.iter().map(|manifest| &manifest.subject).filter(|subject| is_namespaced(&subject.kind));
    let stated = subjects().filter_map(|subject| subject.namespace.as_deref()).unique().exactly_one().ok();
    let unplaced: foldhash::HashSet<_> =
        subjects().filter(|subject| subject.namespace.is_none()).map(|it| (&*it.kind, &*it.name)).collect();
    let services = live.services.iter().map(|it| (&*it.kind, it.name(), it.namespace()));
    let objects = services.chain(live.workloads.iter().map(|it| (&*it.kind, it.name(), it.namespace())));
    let placed = objects.filter(|(_, _, namespace)| !namespace.is_empty()).collect_vec();
    let namesakes = placed.iter().filter(|(kind, name, _)| unplaced.contains(&(*kind, *name)));
    let namesakes = namesakes.map(|(_, _, namespace)| *namespace).unique().collect_vec();
    let found = stated.filter(|stated| namesakes.contains(stated)).or(namesakes.into_iter().exactly_one().ok());
    let is_dump = live.workloads.iter().any(|it| it.metadata.is_live()) || live.at.is_some();
    found.or(stated).unwrap_or(if is_dump { "default" } else { "" }).into()
}

/// Gives each manifest its namespace, and drops the fields without a value, as `kubectl apply` does.
pub fn as_sent(manifests: &[Found<Manifest>], namespace: &str) -> Vec<Found<Manifest>> {
    let sent = |manifest: &Found<Manifest>| {
        let mut sent = Manifest::clone(manifest);
        drop_nulls(&mut sent.body);
        if sent.subject.namespace.is_none() && is_namespaced(&manifest.kind) {
            sent.subject = Subject::new(&manifest.kind, namespace, &sent.subject.name);
            if let Some(metadata) = sent.body.get_mut("metadata").and_then(Value::as_object_mut) {
                metadata.insert("namespace".into(), namespace.into());
            }
        }
        manifest.holding(Arc::new(sent))
    };
    manifests.iter().map(sent).collect()
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        _ => {}
    }
}

fn typed<T: DeserializeOwned>(manifest: &Found<Manifest>) -> Option<Found<T>> {
    Some(manifest.holding(Arc::new(lenient::from_value(&manifest.body).ok()?)))
}

pub fn workload(manifest: &Found<Manifest>) -> Option<Found<Workload>> {
    typed(manifest).filter(|_| is_workload(&manifest.kind))
}

/// Puts objects into one of a snapshot's lists. A later one replaces an earlier one of the same name.
fn put<T: Resource>(list: &mut Vec<Found<T>>, objects: impl Iterator<Item = Found<T>>) {
    list.extend(objects);
    list.reverse();
    list.sort_by(|a, b| (a.namespace(), a.name(), &a.kind).cmp(&(b.namespace(), b.name(), &b.kind)));
    list.dedup_by(|a, b| (a.namespace(), a.name(), &a.kind) == (b.namespace(), b.name(), &b.kind));
}

fn apply(snapshot: &mut Snapshot, manifests: &[Found<Manifest>]) {
    let of_kind = |kind: &'static str| manifests.iter().filter(move |manifest| manifest.kind == kind);
    put(&mut snapshot.pods, of_kind("Pod").filter_map(typed));
    put(&mut snapshot.services, of_kind("Service").filter_map(typed));
    put(&mut snapshot.workloads, manifests.iter().filter_map(workload));
    let routes = manifests.iter().filter(|manifest| manifest.kind == "Ingress" || manifest.kind.ends_with("Route"));
    let with_body = |route: &Found<Manifest>| {
        let metadata = lenient::from_value(&route.body["metadata"]).ok()?;
        Some(route.holding(Arc::new(Other { metadata, body: route.body.clone(), ..Other::default() })))
    };
    put(&mut snapshot.others, routes.filter_map(with_body));
}

/// Takes a snapshot's manifests for objects that exist, as when the last release stands in for the cluster.
pub fn assume_applied(snapshot: &mut Snapshot, namespace: &str) {
    let manifests = as_sent(&std::mem::take(&mut snapshot.manifests), namespace);
    snapshot.pods.retain(|pod| !pod.namespace().is_empty());
    snapshot.services.retain(|service| !service.namespace().is_empty());
    snapshot.workloads.retain(|workload| !workload.namespace().is_empty());
    snapshot.others.retain(|other| !other.namespace().is_empty());
    apply(snapshot, &manifests);
}

pub struct Preview<'c, 'a> {
    pub before: &'c Cluster<'a>,
    /// A workload that is replaced has its new template here, and no pods or old revisions.
    pub after: Snapshot,
    written: HashMap<&'c Subject, &'c Found<Manifest>>,
}

impl<'c, 'a> Preview<'c, 'a> {
    pub fn new(manifests: &'c [Found<Manifest>], before: &'c Cluster<'a>) -> Self {
        fn kept<T: Resource>(live: &Cluster, list: &[Found<T>], stays: impl Fn(&Found<T>) -> bool) -> Vec<Found<T>> {
            let kept = list.iter().filter(|object| !live.is_manifest(object) && stays(object));
            kept.map(|object| object.holding(object.data.clone())).collect()
        }
        let written: HashMap<_, _> = manifests.iter().map(|manifest| (&manifest.subject, manifest)).collect();
        let mut after = Snapshot {
            server_version: before.minor_version().map(|minor| format!("v1.{minor}.0").into()),
            pods: kept(before, &before.pods, |pod| !written.contains_key(&before.top_owner(pod))),
            services: kept(before, &before.services, |_| true),
            workloads: kept(before, &before.workloads, |it| !written.contains_key(&before.top_workload(it))),
            others: kept(before, &before.others, |other| !other.body.is_null()),
            coverage: before.coverage.clone(),
            ..Snapshot::default()
        };
        apply(&mut after, manifests);
        // A Service that cannot be read is still meant to exist.
        for unread in manifests.iter().filter(|it| it.kind == "Service" && it.unreadable.is_some()) {
            after.coverage.flawed("Service", unread.subject.namespace(), "a manifest cannot be read");
        }
        Self { before, after, written }
    }

    pub fn written(&self, subject: &Subject) -> Option<&'c Found<Manifest>> {
        self.written.get(subject).copied()
    }

    /// The namespaces in which a workload's manifest cannot be read, so that its labels are unknown.
    pub fn unknown_namespaces(&self) -> foldhash::HashSet<&'c str> {
        let unread = self.written.values().filter(|it| is_workload(&it.kind) && workload(it).is_none());
        unread.map(|manifest| manifest.subject.namespace()).collect()
    }
}
