//! Finds which part of a node has failed. A Node can say Ready without its kube-proxy or its network plugin, so units,
//! leases and pods count too.

use itertools::Itertools;
use jiff::Timestamp;

use super::startup::{self, SandboxFault};
use crate::model::{
    Cluster, Condition, Event, Found, Lease, Node, Pod, Reason, Truth, Unit, clock, condition, find, in_namespace,
};

const NETWORK_PLUGINS: [&str; 14] = [
    "calico-node",
    "cilium",
    "flannel",
    "canal",
    "weave-net",
    "aws-node",
    "kindnet",
    "antrea-agent",
    "ovnkube-node",
    "kube-router",
    "kube-ovn-cni",
    "anetd",
    "azure-cns",
    "multus",
];

/// What a kubelet says in its Ready condition. The first that is found wins.
const NOT_READY: [(&str, Reason); 6] = [
    ("runtime is down", Reason::RuntimeDown),
    ("PLEG is not healthy", Reason::RuntimeDown),
    ("runtime not ready", Reason::RuntimeDown),
    ("NetworkPluginNotReady", Reason::NetworkPlugin),
    ("cni ", Reason::NetworkPlugin),
    ("runtime status check", Reason::RuntimeDown),
];

/// A kubelet renews its lease every 10 seconds, and a paste reads the nodes one after another.
const STALE_LEASE: i64 = 90;

#[derive(Clone, Copy)]
pub enum NodeSign<'a> {
    Unit(&'a Unit),
    Condition(usize, &'a Condition),
    /// The seconds by which it lags the other nodes' leases.
    Lease(&'a Found<Lease>, i64),
    /// The node's pod of kube-proxy or the network plugin, which does not run.
    Agent(&'a Found<Pod>),
    Sandbox(&'a Found<Pod>, &'a Found<Event>),
}

pub struct NodeFault<'a> {
    pub name: &'a str,
    /// None if the input has only the state of its units.
    pub node: Option<&'a Found<Node>>,
    pub reason: Option<Reason>,
    /// What shows the fault, the strongest sign first.
    pub signs: Vec<NodeSign<'a>>,
    pub since: Option<Timestamp>,
}

impl<'a> NodeFault<'a> {
    pub fn agent(&self) -> Option<&'a Found<Pod>> {
        self.signs.iter().find_map(|sign| if let NodeSign::Agent(pod) = sign { Some(*pod) } else { None })
    }
}

pub fn is_stopped(unit: &Unit) -> bool {
    matches!(unit.active.as_str(), "inactive" | "failed") || unit.sub == "auto-restart"
}

/// The latest renewal in a namespace. Leases are compared with each other, as a collection can take minutes.
pub fn latest_renewal(cluster: &Cluster, namespace: &str) -> Option<Timestamp> {
    in_namespace(&cluster.leases, namespace).iter().filter_map(|lease| lease.spec.renew_time).max()
}

pub fn faults<'a>(cluster: &Cluster<'a>) -> Vec<NodeFault<'a>> {
    let snapshot = cluster.snapshot;
    let latest = latest_renewal(cluster, "kube-node-lease");
    let mut names: Vec<&str> = snapshot.nodes.iter().map(|node| node.name()).collect();
    let units = snapshot.units.iter().map(|unit| (node_of(cluster, unit), unit)).into_group_map();
    names.extend(units.keys());
    names.extend(
        snapshot.pods.iter().filter(|pod| !pod.is_ready()).map(|pod| &*pod.spec.node_name).filter(|it| !it.is_empty()),
    );
    names.sort_unstable();
    names.dedup();
    names
        .into_iter()
        .filter_map(|name| fault(cluster, name, units.get(name).map_or(&[], Vec::as_slice), latest))
        .collect()
}

/// A unit's host may go by a short name, or be left out where only one node is in question.
fn node_of<'a>(cluster: &Cluster<'a>, unit: &'a Unit) -> &'a str {
    let nodes = &cluster.snapshot.nodes;
    let is_meant = |node: &&Found<Node>| match unit.node.as_str() {
        "" => nodes.len() == 1 || node.is_down(),
        host => {
            node.name().split('.').next() == Some(host) || node.status.addresses.iter().any(|it| it.address == host)
        }
    };
    nodes.iter().filter(is_meant).exactly_one().map_or(&unit.node, |node| node.name())
}

fn fault<'a>(
    cluster: &Cluster<'a>,
    name: &'a str,
    units: &[&'a Unit],
    latest: Option<Timestamp>,
) -> Option<NodeFault<'a>> {
    let node = cluster.node(name);
    let pods = if name.is_empty() { Vec::new() } else { cluster.pods_on(name) };
    let units = units.iter().copied().filter(|unit| is_stopped(unit));
    let mut signs: Vec<_> =
        units.filter_map(|unit| Some((Some(unit_reason(unit, node, &pods)?), NodeSign::Unit(unit)))).collect();
    // A kubelet exits when its runtime is down.
    signs.sort_by_key(|(reason, _)| (*reason != Some(Reason::RuntimeDown), *reason));
    signs.extend(node.into_iter().flat_map(|node| conditions(cluster, node)));
    let lease = find(&cluster.snapshot.leases, "Lease", "kube-node-lease", name).filter(|_| node.is_some());
    let lag = lease.and_then(|lease| Some((lease, clock::seconds_between(lease.spec.renew_time?, latest?))));
    signs.extend(
        lag.filter(|(_, lag)| *lag > STALE_LEASE)
            .map(|(it, lag)| (Some(Reason::KubeletDown), NodeSign::Lease(it, lag))),
    );
    let sandboxes: Vec<_> = pods.iter().filter_map(|pod| sandbox(cluster, pod)).collect();
    let lacks_network = signs.iter().chain(&sandboxes).any(|(reason, _)| *reason == Some(Reason::NetworkPlugin));
    signs.extend(sandboxes);
    signs.extend(pods.iter().filter_map(|pod| agent(cluster, pod, lacks_network)));
    let reason = signs.first()?.0;
    // The Ready condition stays as proof even when a unit tells more than it does.
    signs.retain(|(own, sign)| *own == reason || matches!(sign, NodeSign::Condition(..)));
    let since = signs.iter().find_map(|(_, sign)| match sign {
        NodeSign::Unit(unit) => unit.since,
        NodeSign::Condition(_, condition) => condition.last_transition_time,
        NodeSign::Lease(lease, _) => lease.spec.renew_time,
        NodeSign::Agent(pod) | NodeSign::Sandbox(pod, _) => pod.readiness_changed(),
    });
    Some(NodeFault { name, node, reason, signs: signs.into_iter().map(|(_, sign)| sign).collect(), since })
}

fn unit_reason(unit: &Unit, node: Option<&Found<Node>>, pods: &[&Found<Pod>]) -> Option<Reason> {
    let runtime = node.map_or("", |node| &node.status.node_info.container_runtime_version);
    let runs = |name: &str| runtime.starts_with(name) || runtime.is_empty() && node.is_none_or(|node| node.is_down());
    // A unit that is installed and has never run is not how this node runs that part.
    let is_unused = unit.since.is_none() && unit.active == "inactive" && node.is_some_and(|node| !node.is_down());
    match unit.name.as_str() {
        _ if is_unused => None,
        "kubelet" | "k3s" | "k3s-agent" | "rke2-agent" | "rke2-server" => Some(Reason::KubeletDown),
        "containerd" if runs("containerd") || runs("docker") || runtime.is_empty() => Some(Reason::RuntimeDown),
        "crio" | "cri-o" if runs("cri-o") => Some(Reason::RuntimeDown),
        "docker" | "cri-docker" if runs("docker") => Some(Reason::RuntimeDown),
        "kube-proxy" if !pods.iter().any(|pod| is_proxy(pod) && pod.is_ready()) => Some(Reason::KubeProxyDown),
        "flanneld" | "calico-node" => Some(Reason::NetworkPlugin),
        _ => None,
    }
}

fn conditions<'a>(
    cluster: &Cluster,
    node: &'a Found<Node>,
) -> impl Iterator<Item = (Option<Reason>, NodeSign<'a>)> + use<'a> {
    let ready =
        condition(&node.status.conditions, "Ready").filter(|(_, ready)| !ready.is_true()).map(|(index, ready)| {
            let reason = if ready.status == "Unknown" {
                Some(Reason::KubeletDown)
            } else {
                NOT_READY.iter().find(|(phrase, _)| ready.message.contains(phrase)).map(|(_, reason)| *reason)
            };
            (reason, NodeSign::Condition(index, ready))
        });
    let is_settled = cluster.age(node.metadata.creation_timestamp).is_none_or(|age| age >= 300);
    let network = condition(&node.status.conditions, "NetworkUnavailable").filter(|(_, it)| it.is_true() && is_settled);
    ready.into_iter().chain(network.map(|(index, it)| (Some(Reason::NetworkPlugin), NodeSign::Condition(index, it))))
}

fn sandbox<'a>(cluster: &Cluster<'a>, pod: &'a Found<Pod>) -> Option<(Option<Reason>, NodeSign<'a>)> {
    let (fault, event) = startup::sandbox_failure(cluster, pod)?;
    Some((Some(sandbox_reason(fault).filter(|_| fault != SandboxFault::Memory)?), NodeSign::Sandbox(pod, event)))
}

pub fn sandbox_reason(fault: SandboxFault) -> Option<Reason> {
    match fault {
        SandboxFault::Memory => Some(Reason::MemoryLimit),
        SandboxFault::RuntimeDown => Some(Reason::RuntimeDown),
        SandboxFault::Addresses => Some(Reason::PodAddresses),
        SandboxFault::Network => Some(Reason::NetworkPlugin),
        SandboxFault::OwnSettings
        | SandboxFault::BranchInterface
        | SandboxFault::RefusedAlone
        | SandboxFault::PauseImage
        | SandboxFault::Other => None,
    }
}

fn is_per_node(pod: &Pod) -> bool {
    pod.metadata.owner().is_none_or(|owner| matches!(owner.kind.as_str(), "DaemonSet" | "Node"))
}

pub fn is_proxy(pod: &Found<Pod>) -> bool {
    pod.name().starts_with("kube-proxy") && is_per_node(pod)
}

pub fn is_network_plugin(pod: &Found<Pod>) -> bool {
    let is_helper = ["termination", "envoy", "operator"].iter().any(|word| pod.name().contains(word));
    let is_on_host = pod.spec.host_network || !pod.knows("spec.hostNetwork");
    is_on_host && is_per_node(pod) && !is_helper && NETWORK_PLUGINS.iter().any(|name| pod.name().contains(name))
}

fn agent<'a>(cluster: &Cluster, pod: &'a Found<Pod>, lacks_network: bool) -> Option<(Option<Reason>, NodeSign<'a>)> {
    if pod.readiness() != Truth::No || !pod.is_active() {
        return None;
    }
    let reason =
        if is_proxy(pod) { Reason::KubeProxyDown } else { is_network_plugin(pod).then_some(Reason::NetworkPlugin)? };
    // A plugin that runs and is not ready may only have lost a peer on another node.
    let is_stopped = pod.statuses().any(|(.., status)| {
        let is_starting = |reason: &str| matches!(reason, "ContainerCreating" | "PodInitializing");
        status.state.waiting.as_ref().is_some_and(|waiting| !is_starting(&waiting.reason))
            || !status.ready && status.restart_count >= 2
    });
    let has_lasted = cluster.age(pod.metadata.creation_timestamp).is_none_or(|age| age >= 60);
    (is_stopped && has_lasted || lacks_network && reason == Reason::NetworkPlugin)
        .then_some((Some(reason), NodeSign::Agent(pod)))
}
