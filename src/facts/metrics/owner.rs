//! Finds the object that a series or an alert is about, by its labels.

use foldhash::HashMap;
use itertools::Itertools;
use serde_json::Value;

use crate::facts::Facts;
use crate::facts::names::namesake;
use crate::input::text::workload_of_pod;
use crate::model::series::{Series, label};
use crate::model::{FileId, Found, Pod, Subject};

/// Where the exporter's own labels clash with a series', Prometheus puts `exported_` before the series'.
const NAMESPACE: &[&str] = &["exported_namespace", "namespace", "k8s_namespace_name", "kubernetes_namespace"];
const CALLEE_NAMESPACE: &[&str] = &["destination_workload_namespace", "destination_service_namespace", "dst_namespace"];
const CALLER_NAMESPACE: &[&str] = &["source_workload_namespace"];
const POD: &[&str] = &["exported_pod", "pod", "k8s_pod_name", "pod_name", "kubernetes_pod_name"];
const NODE: &[&str] = &["node", "k8s_node_name", "nodename", "kubernetes_node", "host_name"];
/// Where a client library says that its call went.
const ADDRESS: &[&str] = &["server_address", "net_peer_name", "client_name", "clientName", "host"];

/// Labels, the most telling first, with the kind that they name. Without a kind, the input must have the object.
type OwnerLabels = &'static [(&'static str, &'static [&'static str])];
const CALLEE: OwnerLabels = &[
    ("Deployment", &["destination_workload", "dst_deployment"]),
    ("StatefulSet", &["dst_statefulset"]),
    ("Service", &["destination_service_name", "dst_service"]),
    ("", &["server", "peer_service"]),
];
const CALLER: OwnerLabels = &[("Deployment", &["source_workload"]), ("", &["client"])];
const OWN: OwnerLabels = &[
    ("Service", &["exported_service"]),
    ("Deployment", &["deployment", "k8s_deployment_name", "workload"]),
    ("StatefulSet", &["statefulset", "k8s_statefulset_name"]),
    ("DaemonSet", &["daemonset", "k8s_daemonset_name"]),
    ("Pod", POD),
    ("Service", &["service", "service_name"]),
    ("", &["app", "app_kubernetes_io_name", "application", "job"]),
];

pub struct Owners<'f, 'a> {
    pub(super) facts: &'f Facts<'a>,
    /// The namespaces that have a workload, a Service, a pod or a claim of each name.
    namespaces: HashMap<&'a str, Vec<&'a str>>,
    /// The names of nodes by their addresses.
    nodes: HashMap<&'a str, &'a str>,
    /// The node whose exporter was saved in a file.
    exporters: HashMap<FileId, &'a str>,
    /// What kube-state-metrics knows of each pod, by its namespace and name.
    pod_infos: HashMap<(&'a str, &'a str), &'a Value>,
}

/// What the heading of a column names.
pub struct LegendOwner<'a> {
    pub owner: Subject,
    pub pod: Option<&'a Found<Pod>>,
}

impl<'f, 'a> Owners<'f, 'a> {
    pub fn new(facts: &'f Facts<'a>) -> Self {
        let snapshot = facts.snapshot;
        let names = (snapshot.workloads.iter().map(|it| (it.name(), it.namespace())))
            .chain(snapshot.services.iter().map(|it| (it.name(), it.namespace())))
            .chain(snapshot.pods.iter().map(|it| (it.name(), it.namespace())))
            .chain(snapshot.claims.iter().map(|it| (it.name(), it.namespace())));
        let addresses = snapshot
            .nodes
            .iter()
            .flat_map(|node| node.status.addresses.iter().map(move |it| (&*it.address, node.name())));
        let mut owners = Self {
            facts,
            namespaces: names.unique().into_group_map().into_iter().collect(),
            nodes: addresses.collect(),
            exporters: HashMap::default(),
            pod_infos: HashMap::default(),
        };
        snapshot.series.iter().for_each(|series| _ = owners.learn_from(series));
        owners
    }

    /// Some series exist only for their labels.
    fn learn_from(&mut self, series: &'a Series) -> Option<()> {
        let labels = &series.labels;
        match (series.name()?, label(labels, &["instance"])) {
            ("kube_pod_info", _) => _ = self.pod_infos.insert((label(labels, NAMESPACE)?, label(labels, POD)?), labels),
            ("kube_node_info", _) => _ = self.nodes.insert(label(labels, &["internal_ip"])?, label(labels, NODE)?),
            ("node_uname_info", Some(instance)) => _ = self.nodes.entry(host(instance)).or_insert(label(labels, NODE)?),
            ("node_uname_info", None) => _ = self.exporters.insert(series.file(), label(labels, NODE)?),
            _ => {}
        }
        Some(())
    }

    /// The workload that it is about, and the caller if it is about calls between two.
    pub fn workload(&self, labels: &Value) -> Option<(Subject, Option<Subject>)> {
        let namespace = |keys| label(labels, keys).or_else(|| label(labels, NAMESPACE));
        let own = || self.first(labels, OWN, label(labels, NAMESPACE));
        if let Some(callee) = self.first(labels, CALLEE, namespace(CALLEE_NAMESPACE)) {
            let outbound = || own().filter(|_| labels["direction"] == "outbound");
            return Some((callee, self.first(labels, CALLER, namespace(CALLER_NAMESPACE)).or_else(outbound)));
        }
        // An ingress controller's series are about the Service behind it, whichever of its pods counted them.
        let backend = label(labels, &["ingress"]).and_then(|_| {
            self.first(labels, &[("Service", &["exported_service", "service"])], label(labels, NAMESPACE))
        });
        Some((backend.or_else(own)?, None))
    }

    /// What a client library's series is about, and the caller. A host outside the cluster stands for itself.
    pub fn outgoing_call(&self, labels: &Value) -> Option<(Subject, Option<Subject>)> {
        let (address, caller) = (host(label(labels, ADDRESS)?), self.first(labels, OWN, label(labels, NAMESPACE))?);
        let mut parts = address.split('.');
        let (name, namespace) = (parts.next()?, parts.next().unwrap_or(caller.namespace()));
        let callee = self.in_cluster("Service", namespace, name).unwrap_or_else(|| Subject::new("Host", "", address));
        Some((callee, Some(caller)))
    }

    /// The object that the heading of a column names, and the heading's other words.
    pub fn in_legend(&self, legend: &str) -> (Option<LegendOwner<'a>>, String) {
        let words =
            legend.split(|it: char| !it.is_alphanumeric() && it != '-' && it != '.').filter(|it| !it.is_empty());
        let known = words.clone().find_map(|word| Some((word, self.named(word, words.clone())?)));
        let unknown = || {
            let name = words.clone().next().filter(|_| self.namespaces.is_empty())?;
            Some((name, LegendOwner { owner: Subject::new("Series", "", name), pod: None }))
        };
        match known.or_else(unknown) {
            Some((name, named)) => (Some(named), legend.replacen(name, " ", 1)),
            None => (None, legend.into()),
        }
    }

    /// Of namesakes, the one whose namespace is among `words`.
    fn named<'w>(&self, name: &str, words: impl Iterator<Item = &'w str> + Clone) -> Option<LegendOwner<'a>> {
        if let Some(node) = self.facts.node(name).map(Found::name).or_else(|| self.nodes.get(name).copied()) {
            return Some(LegendOwner { owner: Subject::node(node), pod: None });
        }
        let stated = || {
            self.namespaces.get(name)?.iter().copied().find(|namespace| words.clone().any(|word| word == *namespace))
        };
        let namespace = self.only_namespace(name).or_else(stated)?;
        let claim = || self.facts.claim(namespace, name).map(Found::subject);
        let owner =
            self.in_cluster("", namespace, name).or_else(claim).or_else(|| self.in_cluster("Pod", namespace, name))?;
        Some(LegendOwner { owner, pod: self.facts.pod(namespace, name) })
    }

    /// The namespace of the one object of this name, or of the workload that a pod of this name was of.
    fn only_namespace(&self, name: &str) -> Option<&'a str> {
        let namespaces = self.namespaces.get(name).or_else(|| self.namespaces.get(workload_of_pod(name)?.1))?;
        namespaces.iter().copied().exactly_one().ok()
    }

    pub fn pod_name<'l>(&self, labels: &'l Value) -> Option<&'l str> {
        label(labels, POD)
    }

    pub fn node_of_pod(&self, namespace: &str, name: &str, labels: &'a Value) -> Option<&'a str> {
        let stated = self.facts.pod(namespace, name).map(|pod| pod.spec.node_name.as_str()).filter(|it| !it.is_empty());
        stated.or_else(|| label(self.pod_info(namespace, name).unwrap_or(labels), NODE))
    }

    fn pod_info(&self, namespace: &str, name: &str) -> Option<&'a Value> {
        let infos: &HashMap<(&str, &str), &'a Value> = &self.pod_infos;
        infos.get(&(namespace, name)).copied()
    }

    /// A machine that no label ties to a node stands for itself.
    pub fn node(&self, series: &Series) -> Option<Subject> {
        let labels = &series.labels;
        let of_file = || self.exporters.get(&series.file()).map(|name| Subject::node(name));
        let machine = || label(labels, &["instance"]).map(|instance| Subject::new("Host", "", host(instance)));
        self.labelled_node(labels).or_else(of_file).or_else(machine)
    }

    fn labelled_node(&self, labels: &Value) -> Option<Subject> {
        let of_host = |name: &str| self.facts.node(name).map(Found::name).or_else(|| self.nodes.get(name).copied());
        let of_instance = || of_host(host(label(labels, &["instance"])?));
        let of_exporter = || self.node_of_pod(label(labels, NAMESPACE)?, label(labels, POD)?, &Value::Null);
        let name = label(labels, NODE).or_else(|| of_instance().or_else(of_exporter))?;
        Some(Subject::node(name))
    }

    pub fn claim(&self, labels: &Value) -> Option<Subject> {
        let name = label(labels, &["persistentvolumeclaim", "k8s_persistentvolumeclaim_name"])?;
        Some(Subject::new(
            "PersistentVolumeClaim",
            label(labels, NAMESPACE).or_else(|| self.only_namespace(name))?,
            name,
        ))
    }

    /// What an alert is about.
    pub fn any(&self, labels: &Value) -> Option<Subject> {
        let is_of_node = label(labels, &["alertname"]).is_some_and(|name| name.contains("Node"));
        let node = || self.labelled_node(labels);
        let workload = || self.workload(labels).map(|(owner, _)| owner).filter(|owner| owner.kind != "Application");
        self.claim(labels).or_else(|| node().filter(|_| is_of_node)).or_else(workload).or_else(node)
    }

    fn first(&self, labels: &Value, keys: OwnerLabels, stated: Option<&str>) -> Option<Subject> {
        keys.iter().find_map(|(kind, keys)| {
            let name = label(labels, keys)?;
            // Where the input has no objects, a name is all there is to go by.
            let is_alone = self.namespaces.is_empty();
            let namespace = stated.or_else(|| self.only_namespace(name)).or(is_alone.then_some(""))?;
            let as_labelled = || match *kind {
                "" => is_alone.then(|| Subject::new("Application", namespace, name)),
                "Pod" => Some(self.owner_of_unseen_pod(namespace, name)),
                kind => Some(Subject::new(kind, namespace, name)),
            };
            self.in_cluster(kind, namespace, name).or_else(as_labelled)
        })
    }

    fn owner_of_unseen_pod(&self, namespace: &str, pod: &str) -> Subject {
        let creator = self
            .pod_info(namespace, pod)
            .and_then(|info| label(info, &["created_by_kind"]).zip(label(info, &["created_by_name"])));
        let creator = creator.filter(|(kind, _)| matches!(*kind, "StatefulSet" | "DaemonSet" | "Job"));
        let (kind, name) = creator.or_else(|| workload_of_pod(pod)).unwrap_or(("Pod", pod));
        Subject::new(kind, namespace, name)
    }

    fn in_cluster(&self, kind: &str, namespace: &str, name: &str) -> Option<Subject> {
        let facts = self.facts;
        let workload = |name: &str| namesake(facts, namespace, name).map(Found::subject);
        let served = || facts.pods_of_service(facts.service(namespace, name)?).first().map(|pod| facts.top_owner(pod));
        let of_pod = || facts.pod(namespace, name).map(|pod| facts.top_owner(pod));
        // A pod that is gone has its workload's name, and one or two parts more.
        let of_gone_pod = || name.rmatch_indices('-').take(2).find_map(|(end, _)| workload(&name[..end]));
        match kind {
            "Pod" => of_pod().or_else(of_gone_pod),
            "Service" => served().or_else(|| workload(name)),
            _ => workload(name).or_else(served).or_else(of_pod),
        }
    }
}

/// An address without its port.
fn host(address: &str) -> &str {
    let without_port = address.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    without_port.map_or(address, |(host, _)| host).trim_matches(['[', ']'])
}
