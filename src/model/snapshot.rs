//! A snapshot is everything that is known of one cluster at one time. Rules read nothing else.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::Timestamp;
use serde_json::Value;

use super::*;

/// An object that no API server has accepted yet, as it was written.
#[derive(Debug, Clone)]
pub struct Manifest {
    pub subject: Subject,
    pub body: Value,
    /// Unquoted scalars that kubectl's YAML 1.1 reads as a number or a boolean, as (field, text).
    pub non_strings: Vec<(String, String)>,
    /// Why it could not be read as its kind.
    pub unreadable: Option<String>,
}

/// Each list is sorted by namespace, name, kind and API group, and holds an object once.
#[derive(Debug, Default)]
pub struct Snapshot {
    /// The capture time, which is "now" for every rule. Unknown for an input with no time in it.
    pub at: Option<Timestamp>,
    pub cluster: ClusterId,
    /// The API server's `gitVersion`.
    pub server_version: Option<Str>,
    pub pods: Vec<Found<Pod>>,
    pub services: Vec<Found<Service>>,
    pub slices: Vec<Found<EndpointSlice>>,
    pub endpoints: Vec<Found<Endpoints>>,
    pub workloads: Vec<Found<Workload>>,
    pub nodes: Vec<Found<Node>>,
    pub events: Vec<Found<Event>>,
    pub network_policies: Vec<Found<NetworkPolicy>>,
    pub budgets: Vec<Found<Budget>>,
    pub claims: Vec<Found<Claim>>,
    pub leases: Vec<Found<Lease>>,
    pub others: Vec<Found<Other>>,
    pub manifests: Vec<Found<Manifest>>,
    /// Sorted by source.
    pub logs: Vec<Log>,
    /// Errors that were saved in place of a log.
    pub log_errors: Vec<Log>,
    pub units: Vec<Unit>,
    pub outputs: Vec<Output>,
    /// From Prometheus, Grafana, the metrics API, the kubelet and `kubectl top`. Those of one file stand together.
    pub series: Vec<Arc<series::Series>>,
    /// gcloud, aws and Terraform JSON, and any other document that is not a Kubernetes object.
    pub records: Vec<Arc<Record>>,
    /// Probe logs, Terraform plans, saved errors and other text.
    pub texts: Vec<Arc<Text>>,
    /// The records and texts that come from gcloud, Terraform and probes, typed.
    pub cloud: cloud::Cloud,
    /// The objects that were put together from pasted text, whole, by their origin.
    pub pasted: BTreeMap<Origin, Packed>,
    /// The files that were read as pastes.
    pub pastes: BTreeSet<FileId>,
    /// From audit logs and watches.
    pub journal: Journal,
    pub rebuilt: Option<Rebuilt>,
    pub coverage: Coverage,
    /// What could not be read.
    pub gaps: Vec<Gap>,
}

/// Evaluates an expression on each of a snapshot's object lists, whose types differ.
macro_rules! each_list {
    ($($snapshot:expr),+ => |$($list:ident),+| $body:expr) => {
        each_list!(@lists ($($snapshot),+) ($($list),+) $body;
            pods services slices endpoints workloads nodes events network_policies budgets claims leases others)
    };
    (@lists $snapshots:tt $lists:tt $body:expr; $($field:ident)+) => {{
        $(each_list!(@list $snapshots $lists $body; $field);)+
    }};
    (@list ($($snapshot:expr),+) ($($list:ident),+) $body:expr; $field:ident) => {{
        $(let Snapshot { $field: $list, .. } = $snapshot;)+
        $body;
    }};
}
pub(crate) use each_list;

impl Snapshot {
    /// Every object, for code that reads only metadata.
    pub fn objects(&self) -> Vec<AnyObject> {
        let mut objects = Vec::new();
        each_list!(self => |list| objects.extend(list.iter().map(Found::erased)));
        objects
    }

    /// Whether it holds no Kubernetes object.
    pub fn is_empty(&self) -> bool {
        let mut objects = 0;
        each_list!(self => |list| objects += list.len());
        objects == 0
    }

    /// Whether any other file than this one holds an object of a cluster.
    pub fn has_live_objects_outside(&self, file: FileId) -> bool {
        let mut has = false;
        each_list!(self => |list| has |= list.iter().any(|it| it.origin.file != file && !self.is_manifest(it)));
        has
    }

    /// Whether an object has not been through an API server yet.
    pub fn is_manifest<T: Resource>(&self, object: &Found<T>) -> bool {
        !object.meta().is_live()
            && self.manifests.binary_search_by_key(&object.origin, |manifest| manifest.origin).is_ok()
    }

    pub fn counts(&self) -> BTreeMap<&str, usize> {
        let mut counts = BTreeMap::new();
        each_list!(self => |list| for run in list.chunk_by(|a, b| a.kind == b.kind) {
            *counts.entry(run[0].kind.as_str()).or_default() += run.len();
        });
        counts
    }

    pub fn others<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Found<Other>> {
        self.others.iter().filter(move |other| other.kind == kind)
    }

    pub fn other(&self, kind: &str, namespace: &str, name: &str) -> Option<&Found<Other>> {
        find(&self.others, kind, namespace, name)
    }

    /// Whether it was rebuilt, and another version stands in for this object.
    pub fn is_unsure_of(&self, subject: impl FnOnce() -> Subject) -> bool {
        self.rebuilt
            .as_ref()
            .is_some_and(|rebuilt| !rebuilt.unknown.is_empty() && rebuilt.unknown.contains_key(&subject()))
    }

    pub fn logs_of(&self, namespace: &str, pod: &str) -> &[Log] {
        equal_range(&self.logs, |log| (&*log.source.namespace, &*log.source.pod).cmp(&(namespace, pod)))
    }

    /// Seconds from `time` to the capture, never negative.
    pub fn age(&self, time: Option<Timestamp>) -> Option<i64> {
        let now = if clock::is_undated(time?) { clock::UNDATED } else { self.at? };
        Some(clock::seconds_between(time?, now).max(0))
    }

    /// The API server's minor version, or failing that the newest kubelet's.
    pub fn minor_version(&self) -> Option<u32> {
        let minor = |version: &str| version.split('.').nth(1)?.parse().ok();
        let kubelets = || self.nodes.iter().filter_map(|node| minor(&node.status.node_info.kubelet_version)).max();
        self.server_version.as_deref().and_then(minor).or_else(kubelets)
    }
}

/// The objects of one namespace, from one of a snapshot's lists.
pub fn in_namespace<'a, T: Resource>(list: &'a [Found<T>], namespace: &str) -> &'a [Found<T>] {
    equal_range(list, |object| object.namespace().cmp(namespace))
}

/// One object, from one of a snapshot's lists.
pub fn find<'a, T: Resource>(list: &'a [Found<T>], kind: &str, namespace: &str, name: &str) -> Option<&'a Found<T>> {
    let wanted = (namespace, name, kind);
    let index = list.binary_search_by(|object| (object.namespace(), object.name(), object.kind.as_str()).cmp(&wanted));
    index.ok().map(|index| &list[index])
}

pub fn equal_range<T>(list: &[T], order: impl Fn(&T) -> std::cmp::Ordering) -> &[T] {
    let rest = &list[list.partition_point(|item| order(item).is_lt())..];
    &rest[..rest.partition_point(|item| order(item).is_eq())]
}
