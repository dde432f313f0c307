//! The scheduler's filters, worked out again from the Nodes.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::OnceLock;

use foldhash::HashSet;

use crate::model::{Cluster, Container, Found, Node, NodeSelectorTerm, Pod, PodSpec, Taint, quantity};

type Amounts<'a> = BTreeMap<&'a str, f64>;

/// What keeps a pod off a node, from the hardest to change to the easiest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Obstacle<'a> {
    Selector(&'a str, &'a str),
    Affinity,
    /// A key, a value and an effect.
    Taint(&'a str, &'a str, &'a str),
    /// A topology key.
    AntiAffinity(&'a str),
    HostPort(u32),
    Short(&'a str),
    Down,
    Cordoned,
}

impl fmt::Display for Obstacle<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Selector(key, value) => write!(f, "no label {key}={value}"),
            Self::Affinity => f.write_str("outside its node affinity"),
            Self::Taint(key, "", effect) => write!(f, "untolerated taint {key}:{effect}"),
            Self::Taint(key, value, effect) => write!(f, "untolerated taint {key}={value}:{effect}"),
            Self::AntiAffinity(key) => write!(f, "anti-affinity to a pod in the same {key}"),
            Self::HostPort(port) => write!(f, "host port {port} is taken"),
            Self::Short("pods") => f.write_str("no room for another pod"),
            Self::Short(resource) => write!(f, "not enough free {resource}"),
            Self::Down => f.write_str("not ready"),
            Self::Cordoned => f.write_str("cordoned"),
        }
    }
}

/// What a node has left.
struct Room<'a> {
    free: Amounts<'a>,
    host_ports: HashSet<(u32, &'a str)>,
}

/// The nodes, each with its pods' requests added up once, when first asked for.
pub struct Fleet<'c, 'a> {
    cluster: &'c Cluster<'a>,
    rooms: Vec<OnceLock<Room<'a>>>,
}

/// What one pod asks of any node.
pub struct Needs<'a> {
    spec: &'a PodSpec,
    pub requests: Amounts<'a>,
    /// For each anti-affinity term, its topology key and the values that are taken.
    avoided: Vec<(&'a str, HashSet<&'a str>)>,
}

impl<'c, 'a> Fleet<'c, 'a> {
    pub fn new(cluster: &'c Cluster<'a>) -> Self {
        Self { cluster, rooms: cluster.nodes.iter().map(|_| OnceLock::new()).collect() }
    }

    pub fn needs(&self, pod: &'a Found<Pod>) -> Needs<'a> {
        let avoided = pod.spec.affinity.pod_anti_affinity.required.iter().filter_map(|term| {
            let rivals = self.cluster.pod_index().matching(pod.namespace(), term.label_selector.as_ref()?);
            let nodes = rivals
                .into_iter()
                .filter(|rival| !rival.is_finished())
                .filter_map(|rival| self.cluster.node(&rival.spec.node_name));
            Some((term.topology_key.as_str(), nodes.filter_map(|node| node.labels().get(&term.topology_key)).collect()))
        });
        Needs { spec: &pod.spec, requests: requests(&pod.spec), avoided: avoided.collect() }
    }

    /// What keeps a pod off the node at `index`. One that its labels exclude is not looked at further.
    pub fn obstacles(&self, needs: &Needs<'a>, index: usize) -> Vec<Obstacle<'a>> {
        let (node, spec) = (&self.cluster.snapshot.nodes[index], needs.spec);
        if let Some((key, value)) = spec.node_selector.iter().find(|(key, value)| node.labels().get(key) != Some(value))
        {
            return vec![Obstacle::Selector(key, value)];
        }
        let affinity = spec.affinity.node_affinity.required.as_ref();
        if affinity.is_some_and(|affinity| !affinity.node_selector_terms.iter().any(|term| admits(term, node))) {
            return vec![Obstacle::Affinity];
        }
        let repels = |taint: &&Taint| taint.effect != "PreferNoSchedule" && !spec.tolerates(taint);
        let mut found: Vec<_> = node.spec.taints.iter().filter(repels).map(from_taint).collect();
        let cordon = || Taint { key: CORDON.into(), effect: "NoSchedule".into(), ..Taint::default() };
        found.extend((node.spec.unschedulable && !spec.tolerates(&cordon())).then_some(Obstacle::Cordoned));
        let shared = needs
            .avoided
            .iter()
            .filter(|(key, taken)| node.labels().get(key).is_some_and(|value| taken.contains(value)));
        found.extend(shared.map(|(key, _)| Obstacle::AntiAffinity(key)));
        let room = self.room(index);
        found.extend(
            host_ports(spec).filter(|port| room.host_ports.contains(port)).map(|(port, _)| Obstacle::HostPort(port)),
        );
        if !node.status.allocatable.is_empty() {
            let short = needs.requests.iter().filter(|(resource, amount)| **amount > self.free(index, resource) + 1e-6);
            found.extend(short.map(|(resource, _)| Obstacle::Short(resource)));
        }
        found.sort();
        found.dedup();
        found
    }

    pub fn free(&self, index: usize, resource: &str) -> f64 {
        self.room(index).free.get(resource).map_or(0.0, |free| free.max(0.0))
    }

    fn room(&self, index: usize) -> &Room<'a> {
        self.rooms[index].get_or_init(|| {
            let node = &self.cluster.snapshot.nodes[index];
            let allocatable =
                node.status.allocatable.iter().filter_map(|(name, amount)| Some((name, quantity::parse(amount)?)));
            let mut room = Room { free: allocatable.collect(), host_ports: HashSet::default() };
            room.free.entry("pods").or_insert(f64::INFINITY);
            for pod in self.cluster.pods_on(node.name()).into_iter().filter(|pod| !pod.is_finished()) {
                room.host_ports.extend(host_ports(&pod.spec));
                for (resource, amount) in requests(&pod.spec) {
                    *room.free.entry(resource).or_default() -= amount;
                }
            }
            room
        })
    }
}

const CORDON: &str = "node.kubernetes.io/unschedulable";

fn from_taint(taint: &Taint) -> Obstacle<'_> {
    match taint.key.as_str() {
        CORDON => Obstacle::Cordoned,
        "node.kubernetes.io/not-ready" | "node.kubernetes.io/unreachable" => Obstacle::Down,
        key => Obstacle::Taint(key, &taint.value, &taint.effect),
    }
}

fn admits(term: &NodeSelectorTerm, node: &Found<Node>) -> bool {
    // An empty term matches no node.
    term.match_expressions.len() + term.match_fields.len() > 0
        && term.match_expressions.iter().all(|clause| clause.matches(node.labels()))
        && term.match_fields.iter().all(|clause| clause.admits(Some(node.name())))
}

pub fn host_ports(spec: &PodSpec) -> impl Iterator<Item = (u32, &str)> {
    let ports = spec.long_running().flat_map(|container| &container.ports);
    ports.filter(|port| port.host_port > 0).map(|port| (port.host_port, port.protocol.0.as_str()))
}

/// Containers and sidecars add up. An init container runs beside only the sidecars before it.
fn requests(spec: &PodSpec) -> Amounts<'_> {
    fn add<'a>(total: &mut Amounts<'a>, container: &'a Container) {
        for (resource, amount) in container.resources.requests.iter() {
            *total.entry(resource).or_default() += quantity::parse(amount).unwrap_or(0.0);
        }
    }
    let (mut running, mut peaks) = (Amounts::from([("pods", 1.0)]), Vec::new());
    for init in &spec.init_containers {
        if init.is_sidecar() {
            add(&mut running, init);
        } else {
            let mut peak = running.clone();
            add(&mut peak, init);
            peaks.extend(peak);
        }
    }
    spec.containers.iter().for_each(|container| add(&mut running, container));
    for (resource, peak) in peaks {
        let amount = running.entry(resource).or_default();
        *amount = amount.max(peak);
    }
    running
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_init_container_counts_with_the_sidecars_before_it() {
        let container =
            |cpu: u32, policy: &str| format!("{{restartPolicy: '{policy}', resources: {{requests: {{cpu: {cpu}}}}}}}");
        let init = [container(1, "Always"), container(8, ""), container(2, "Always")].join(", ");
        let text = format!("{{initContainers: [{init}], containers: [{}]}}", container(4, ""));
        let spec = crate::model::lenient::from_value(&crate::testing::value(&text)).unwrap();
        assert_eq!(super::requests(&spec)["cpu"], 9.0);
    }
}
