//! Detects ServiceLB, which is inside the k3s and RKE2 binaries. It runs a DaemonSet for each Service, which binds the
//! Service's ports on the hosts.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::context::LbContext;
use super::decision::{ControllerInfo, Decision, Decline, LbController};
use super::service::LbService;
use crate::model::{Evidence, Found, Labels, Pod, Resource, Snapshot, Workload};

/// The labels with a Service's name and namespace. They hold the program's name
/// (k3s-io/k3s `pkg/cloudprovider/servicelb.go`).
pub const LABELS: [(&str, &str); 2] = [
    ("svccontroller.k3s.cattle.io/svcname", "svccontroller.k3s.cattle.io/svcnamespace"),
    ("svccontroller.rke2.cattle.io/svcname", "svccontroller.rke2.cattle.io/svcnamespace"),
];

/// A Service's namespace and name.
type ServiceKey<'a> = (&'a str, &'a str);
/// The pods that bind each port and protocol on their hosts, with the field that does.
pub type HostPorts<'a> = HashMap<(u32, &'a str), Vec<(&'a Found<Pod>, String)>>;

pub struct ServiceLb<'a> {
    pub info: ControllerInfo<'a>,
    pub is_rke2: bool,
    snapshot: &'a Snapshot,
    pods: HashMap<ServiceKey<'a>, Vec<&'a Found<Pod>>>,
    daemon_sets: HashMap<ServiceKey<'a>, &'a Found<Workload>>,
    /// The argument that switches it off in k3s, or on in RKE2.
    switch: Option<Evidence>,
    host_ports: OnceLock<HostPorts<'a>>,
}

/// The Service that an svclb object is for. Old releases put it in the Service's namespace.
pub fn served<'a, T: Resource>(object: &'a Found<T>, labels: &'a Labels) -> Option<ServiceKey<'a>> {
    LABELS.iter().find_map(|(name, namespace)| {
        let name = labels.get(name)?;
        Some((labels.get(namespace).unwrap_or(object.namespace()), name))
    })
}

impl<'a> ServiceLb<'a> {
    pub fn detect(context: &'a LbContext<'a, '_>) -> Option<Self> {
        let snapshot: &'a Snapshot = context.cluster.snapshot;
        let mut pods: HashMap<_, Vec<_>> = HashMap::default();
        let svclb = || snapshot.pods.iter().filter_map(|pod| Some((served(pod, pod.labels())?, pod)));
        svclb().filter(|(_, pod)| pod.is_active()).for_each(|(key, pod)| pods.entry(key).or_default().push(pod));
        let sets = snapshot.workloads.iter().filter(|workload| workload.kind == "DaemonSet");
        let daemon_sets =
            sets.filter_map(|set| Some((served(set, set.labels()).or(served(set, set.pod_labels()))?, set))).collect();

        let by_node = snapshot.nodes.iter().find_map(|node| {
            let stated = [("status.nodeInfo.kubeletVersion", &*node.status.node_info.kubelet_version)];
            let stated = stated.into_iter().chain([("spec.providerID", node.spec.provider_id.split(':').next()?)]);
            let mut named = stated.filter_map(|(field, text)| {
                Some((field, ["k3s", "rke2"].into_iter().find(|name| text.contains(name))?))
            });
            let (field, flavour) = named.next()?;
            Some((format!("the nodes run {flavour}, which has it built in"), node.cite(field), flavour == "rke2"))
        });
        let by_pod = || {
            let (_, pod) = svclb().next()?;
            Some(("there are svclb pods".into(), pod.cite("metadata.name"), pod.labels().has(LABELS[1].0)))
        };
        let by_event = || {
            let event = snapshot.events.iter().find(|event| event.reason == "AppliedDaemonSet")?;
            Some(("it writes events".into(), event.cite_text(), false))
        };
        let (sign, proof, is_rke2) = by_node.or_else(by_pod).or_else(by_event)?;
        let (key, word) =
            if is_rke2 { ("rke2.io/node-args", "--enable-servicelb") } else { ("k3s.io/node-args", "servicelb") };
        let has_word = |args: &str| args.split(|c: char| !c.is_alphanumeric() && c != '-').any(|other| other == word);
        let node = snapshot.nodes.iter().find(|node| node.metadata.annotations.get(key).is_some_and(has_word));
        let switch = node.map(|node| node.cite(format!("metadata.annotations.{key}")).containing("servicelb"));
        let info = ControllerInfo::inferred("ServiceLB", sign, Some(proof));
        Some(Self { info, is_rke2, snapshot, pods, daemon_sets, switch, host_ports: OnceLock::new() })
    }

    pub fn pods_of(&self, lb: &LbService) -> Vec<&'a Found<Pod>> {
        let pods: &HashMap<ServiceKey, _> = &self.pods;
        pods.get(&(lb.service.namespace(), lb.service.name())).cloned().unwrap_or_default()
    }

    pub fn daemon_set_of(&self, lb: &LbService) -> Option<&'a Found<Workload>> {
        let sets: &HashMap<ServiceKey, _> = &self.daemon_sets;
        sets.get(&(lb.service.namespace(), lb.service.name())).copied()
    }

    pub fn host_ports(&self) -> &HostPorts<'a> {
        self.host_ports.get_or_init(|| {
            let mut bindings = HostPorts::default();
            for pod in self.snapshot.pods.iter().filter(|pod| !pod.is_finished() && !pod.spec.node_name.is_empty()) {
                for (container, spec) in pod.spec.containers.iter().enumerate() {
                    for (index, port) in spec.ports.iter().enumerate().filter(|(_, port)| port.host_port > 0) {
                        let field = format!("spec.containers[{container}].ports[{index}].hostPort");
                        bindings.entry((port.host_port, &port.protocol.0)).or_default().push((pod, field));
                    }
                }
            }
            bindings
        })
    }
}

impl LbController for ServiceLb<'_> {
    fn info(&self) -> &ControllerInfo<'_> {
        &self.info
    }

    fn decide(&self, lb: &LbService) -> Decision {
        let is_overdue = || lb.context.sees_controllers && lb.seen_by_service_controller().is_none() && lb.is_overdue();
        let shows_arguments = || self.snapshot.nodes.first().is_some_and(|node| node.knows("metadata.annotations"));
        match &self.switch {
            _ if !self.is_guess() => Decision::for_class(lb, None),
            None if self.is_rke2 && shows_arguments() => Decision::Off(Decline::OffInRke2),
            Some(proof) if !self.is_rke2 => Decision::Off(Decline::DisabledInK3s(proof.clone())),
            _ if is_overdue() => Decision::Off(Decline::NoSvclbPods),
            _ => Decision::for_class(lb, None),
        }
    }

    fn mark(&self, lb: &LbService) -> Option<Evidence> {
        let set = self.daemon_set_of(lb).map(|set| set.cite("metadata.name"));
        set.or_else(|| self.pods_of(lb).first().map(|pod| pod.cite("metadata.name")))
    }

    /// k3s nodes alone do not prove that it is on.
    fn is_guess(&self) -> bool {
        self.pods.is_empty() && self.daemon_sets.is_empty()
    }
}
