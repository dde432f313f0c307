//! [`Cluster`] is a snapshot with its indexes. Each index is built on first use, and none outlives the analysis.
//!
//! Looking up an object or its owner builds none: the timeline makes a `Cluster` for a single question.

use std::hash::Hash;
use std::ops::Deref;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::similar::Sketch;
use super::*;

type Index<K, V> = HashMap<K, Vec<V>>;

/// A kind, a namespace and a name.
type Key<'a> = (&'a str, &'a str, &'a str);

pub struct Cluster<'a> {
    pub snapshot: &'a Snapshot,
    /// The same cluster's snapshots before this one, oldest first.
    pub earlier: &'a [Snapshot],
    minor_version: OnceLock<Option<u32>>,
    has_ready_pod: OnceLock<bool>,
    service_names: OnceLock<Vec<Sketch>>,
    pod_index: OnceLock<LabelIndex<'a, Pod>>,
    template_index: OnceLock<LabelIndex<'a, Workload>>,
    workload_index: OnceLock<LabelIndex<'a, Workload>>,
    slices: OnceLock<Index<Key<'a>, &'a Found<EndpointSlice>>>,
    events: OnceLock<Index<Key<'a>, &'a Found<Event>>>,
    pods_by_node: OnceLock<Index<Key<'a>, &'a Found<Pod>>>,
    children: OnceLock<Index<Key<'a>, &'a Found<Workload>>>,
    services_by_pod: OnceLock<Index<Key<'a>, &'a Found<Service>>>,
    budgets_by_pod: OnceLock<Index<Key<'a>, &'a Found<Budget>>>,
}

impl Deref for Cluster<'_> {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        self.snapshot
    }
}

impl<'a> Cluster<'a> {
    pub fn new(snapshot: &'a Snapshot, earlier: &'a [Snapshot]) -> Self {
        Self {
            snapshot,
            earlier,
            minor_version: OnceLock::new(),
            has_ready_pod: OnceLock::new(),
            service_names: OnceLock::new(),
            pod_index: OnceLock::new(),
            template_index: OnceLock::new(),
            workload_index: OnceLock::new(),
            slices: OnceLock::new(),
            events: OnceLock::new(),
            pods_by_node: OnceLock::new(),
            children: OnceLock::new(),
            services_by_pod: OnceLock::new(),
            budgets_by_pod: OnceLock::new(),
        }
    }

    pub fn pod_index(&self) -> &LabelIndex<'a, Pod> {
        self.pod_index.get_or_init(|| LabelIndex::new(&self.snapshot.pods, |pod| &pod.metadata.labels))
    }

    /// Workloads by the labels of their pod templates.
    pub fn template_index(&self) -> &LabelIndex<'a, Workload> {
        self.template_index.get_or_init(|| LabelIndex::new(&self.snapshot.workloads, Workload::pod_labels))
    }

    /// Workloads by their own labels.
    pub fn workload_index(&self) -> &LabelIndex<'a, Workload> {
        self.workload_index
            .get_or_init(|| LabelIndex::new(&self.snapshot.workloads, |workload| &workload.metadata.labels))
    }

    /// The earlier snapshots and then this one.
    pub fn snapshots(&self) -> impl DoubleEndedIterator<Item = &'a Snapshot> + Clone + use<'a> {
        self.earlier.iter().chain([self.snapshot])
    }

    /// The subject of a finding that is about no one object.
    pub fn subject(&self) -> Subject {
        Subject::new("Cluster", "", self.snapshot.cluster.name.as_deref().unwrap_or("cluster"))
    }

    /// The snapshot's, which may have to look at every node.
    pub fn minor_version(&self) -> Option<u32> {
        *self.minor_version.get_or_init(|| self.snapshot.minor_version())
    }

    pub fn has_ready_pod(&self) -> bool {
        *self.has_ready_pod.get_or_init(|| self.snapshot.pods.iter().any(|pod| pod.is_ready()))
    }

    pub fn node(&self, name: &str) -> Option<&'a Found<Node>> {
        find(&self.snapshot.nodes, "Node", "", name)
    }

    pub fn pod(&self, namespace: &str, name: &str) -> Option<&'a Found<Pod>> {
        find(&self.snapshot.pods, "Pod", namespace, name)
    }

    pub fn logs_of_pod(&self, pod: &Found<Pod>) -> &'a [Log] {
        self.snapshot.logs_of(pod.namespace(), pod.name())
    }

    pub fn has_logs(&self, pod: &Found<Pod>) -> bool {
        !self.logs_of_pod(pod).is_empty()
    }

    pub fn service(&self, namespace: &str, name: &str) -> Option<&'a Found<Service>> {
        find(&self.snapshot.services, "Service", namespace, name)
    }

    /// The Services of a namespace that stand around a name in the order of names, with the sketches of theirs.
    pub fn services_around(
        &self,
        namespace: &str,
        name: &str,
    ) -> impl Iterator<Item = (&'a Found<Service>, Sketch)> + use<'_, 'a> {
        const REACH: usize = 200;
        let all = &self.snapshot.services;
        let sketches = self.service_names.get_or_init(|| all.iter().map(|it| Sketch::of(it.name())).collect());
        let own = in_namespace(all, namespace);
        let start = own.first().and_then(|first| all.element_offset(first)).unwrap_or(0);
        let skipped = own.partition_point(|service| service.name() < name).saturating_sub(REACH);
        own[skipped..].iter().zip(sketches[start + skipped..].iter().copied()).take(2 * REACH)
    }

    pub fn claim(&self, namespace: &str, name: &str) -> Option<&'a Found<Claim>> {
        find(&self.snapshot.claims, "PersistentVolumeClaim", namespace, name)
    }

    pub fn workload(&self, subject: &Subject) -> Option<&'a Found<Workload>> {
        find(&self.snapshot.workloads, &subject.kind, subject.namespace(), &subject.name)
    }

    /// The pods that a Service's selector matches, in any phase.
    pub fn pods_of_service(&self, service: &Service) -> Vec<&'a Found<Pod>> {
        match service.selects_pods() {
            true => self.pod_index().selected_by(Some(&service.metadata.namespace), &service.spec.selector),
            false => Vec::new(),
        }
    }

    /// The pods that a workload's selector matches, in any phase.
    pub fn pods_of_workload(&self, workload: &Workload) -> Vec<&'a Found<Pod>> {
        let selector = workload.spec.selector.as_ref().filter(|selector| !selector.is_empty());
        selector.map_or_else(Vec::new, |selector| self.pod_index().matching(&workload.metadata.namespace, selector))
    }

    pub fn has_pods(&self, workload: &Workload) -> bool {
        !self.pods_of_workload(workload).is_empty()
    }

    pub fn slices_of(&self, service: &Service) -> Vec<&'a Found<EndpointSlice>> {
        let slices = self.slices.get_or_init(|| {
            index(
                self.snapshot
                    .slices
                    .iter()
                    .filter_map(|slice| Some((("Service", slice.namespace(), slice.service_name()?), slice))),
            )
        });
        lookup(slices, ("Service", &service.metadata.namespace, &service.metadata.name))
    }

    /// An object's events, oldest first. Those of an earlier object with the same name are left out.
    pub fn events_of<T: Resource>(&self, object: &Found<T>) -> Vec<&'a Found<Event>> {
        let events = self.events.get_or_init(|| {
            index(self.snapshot.events.iter().map(|event| {
                let about = &event.involved_object;
                let namespace = if about.kind == "Node" { "" } else { &about.namespace };
                ((about.kind.as_str(), namespace, about.name.as_str()), event)
            }))
        });
        let mut events = lookup(events, (&object.kind, object.namespace(), object.name()));
        // A kubelet puts the node's name where the UID belongs.
        let is_ours = |uid: &str| {
            uid.is_empty() || object.meta().uid.is_empty() || uid == object.meta().uid || uid == object.name()
        };
        events.retain(|event| is_ours(&event.involved_object.uid));
        events.sort_by_key(|event| event.last_seen());
        events
    }

    pub fn pods_on(&self, node: &str) -> Vec<&'a Found<Pod>> {
        let pods = || index(self.snapshot.pods.iter().map(|pod| (("Node", "", pod.spec.node_name.as_str()), pod)));
        lookup(self.pods_by_node.get_or_init(pods), ("Node", "", node))
    }

    /// A Deployment's ReplicaSets by revision, or a CronJob's Jobs.
    pub fn children_of(&self, parent: &Found<Workload>) -> Vec<&'a Found<Workload>> {
        let children = self.children.get_or_init(|| {
            index(self.snapshot.workloads.iter().filter_map(|child| {
                let owner = child.metadata.owner()?;
                Some(((owner.kind.as_str(), child.namespace(), owner.name.as_str()), child))
            }))
        });
        let mut children = lookup(children, (&parent.kind, parent.namespace(), parent.name()));
        children.sort_by_key(|child| (child.revision(), child.metadata.creation_timestamp));
        children
    }

    /// The Services whose selectors match a pod.
    pub fn services_of(&self, pod: &Pod) -> Vec<&'a Found<Service>> {
        let services =
            || index(self.snapshot.services.iter().flat_map(|service| by_pod(self.pods_of_service(service), service)));
        lookup(self.services_by_pod.get_or_init(services), ("Pod", &pod.metadata.namespace, &pod.metadata.name))
    }

    /// The disruption budgets that cover a pod.
    pub fn budgets_of(&self, pod: &Pod) -> Vec<&'a Found<Budget>> {
        let covered = |budget: &Found<Budget>| {
            Some(self.pod_index().matching(budget.namespace(), budget.spec.selector.as_ref()?))
        };
        let budgets = || {
            index(self.snapshot.budgets.iter().flat_map(|budget| by_pod(covered(budget).unwrap_or_default(), budget)))
        };
        lookup(self.budgets_by_pod.get_or_init(budgets), ("Pod", &pod.metadata.namespace, &pod.metadata.name))
    }

    /// The workload that made an object, if it was collected.
    pub fn parent_of(&self, meta: &Meta) -> Option<&'a Found<Workload>> {
        let owner = meta.owner()?;
        find(&self.snapshot.workloads, &owner.kind, &meta.namespace, &owner.name)
    }

    /// False for the ReplicaSets and Jobs that a collected workload speaks for, and for a Deployment's past revisions.
    pub fn is_current(&self, workload: &Found<Workload>) -> bool {
        let is_past_revision =
            workload.kind == "ReplicaSet" && workload.metadata.owner().is_some() && workload.spec.replicas == Some(0);
        !is_past_revision && self.parent_of(&workload.metadata).is_none()
    }

    /// The topmost workload above one, or itself. An operator's custom resource is not a workload.
    pub fn top_workload(&self, workload: &Found<Workload>) -> Subject {
        let owner = workload.metadata.owner().filter(|owner| is_workload(&owner.kind));
        owner.map_or_else(|| workload.subject(), |owner| Subject::new(&owner.kind, workload.namespace(), &owner.name))
    }

    /// The workload that a pod belongs to, which is the subject of its findings.
    pub fn top_owner(&self, pod: &Found<Pod>) -> Subject {
        if let Some(parent) = self.parent_of(&pod.metadata) {
            return self.top_workload(parent);
        }
        let named = |kind: &str, name: &str| Subject::new(kind, pod.namespace(), name);
        match pod.metadata.owner() {
            Some(owner) if owner.kind == "ReplicaSet" => {
                // Without the ReplicaSet, its name still tells the Deployment.
                let hash = pod.labels().get("pod-template-hash");
                let deployment = hash.and_then(|hash| owner.name.strip_suffix(hash)?.strip_suffix('-'));
                deployment.map_or_else(|| named("ReplicaSet", &owner.name), |name| named("Deployment", name))
            }
            Some(owner) if is_workload(&owner.kind) => named(&owner.kind, &owner.name),
            _ => pod.subject(),
        }
    }
}

pub fn is_workload(kind: &str) -> bool {
    kinds::WORKLOADS.contains(&kind) || matches!(kind, "Rollout" | "DeploymentConfig")
}

fn by_pod<'a, T: Copy>(pods: Vec<&'a Found<Pod>>, value: T) -> impl Iterator<Item = (Key<'a>, T)> {
    pods.into_iter().map(move |pod| (("Pod", pod.namespace(), pod.name()), value))
}

fn index<K: Hash + Eq, V>(pairs: impl Iterator<Item = (K, V)>) -> Index<K, V> {
    let mut index = Index::<K, V>::default();
    for (key, value) in pairs {
        index.entry(key).or_default().push(value);
    }
    index
}

fn lookup<'k, V: Copy>(index: &Index<Key<'k>, V>, key: Key<'k>) -> Vec<V> {
    index.get(&key).cloned().unwrap_or_default()
}
