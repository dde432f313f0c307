//! Repeats the scheduler's filters on each node. A filter whose fields the input does not show finds no obstacle.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;

use super::neighbours::{self, Domains};
use super::obstacle::{Obstacle, is_control_plane};
use super::survey::{NodeGroup, NodeSurvey};
use crate::facts::resources::{self, Amounts, exceeds};
use crate::facts::volumes::{PersistentVolume, Storage, claim_names};
use crate::model::{Cluster, ContainerPort, Found, Node, Pod, PodSpec, Taint};

const CORDON: &str = "node.kubernetes.io/unschedulable";

/// A text that is equal for pods which every filter treats alike.
pub(super) fn shape(pod: &Found<Pod>, is_repelled: bool) -> String {
    let PodSpec { node_selector, affinity, tolerations, topology_spread_constraints: spread, .. } = &pod.spec;
    let claims = claim_names(pod).collect_vec();
    let has_terms = !affinity.pod_affinity.required.is_empty() || !affinity.pod_anti_affinity.required.is_empty();
    let labels = (is_repelled || has_terms || !spread.is_empty()).then(|| pod.labels());
    let namespace = (labels.is_some() || !claims.is_empty()).then(|| pod.namespace());
    let (requests, ports) = (resources::requests(&pod.spec), host_ports(&pod.spec).collect_vec());
    let known = pod.knows("spec.tolerations");
    format!("{:?}", (node_selector, affinity, tolerations, spread, claims, labels, namespace, requests, ports, known))
}

pub fn host_ports(spec: &PodSpec) -> impl Iterator<Item = &ContainerPort> {
    spec.long_running().flat_map(|container| &container.ports).filter(|port| port.host_port > 0)
}

fn collide(a: &ContainerPort, b: &ContainerPort) -> bool {
    let is_any = |port: &ContainerPort| matches!(port.host_ip.as_str(), "" | "0.0.0.0");
    a.host_port == b.host_port && a.protocol == b.protocol && (is_any(a) || is_any(b) || a.host_ip == b.host_ip)
}

/// What a node has left.
struct Room<'a> {
    node: &'a Found<Node>,
    is_control_plane: bool,
    free: Amounts<'a>,
    host_ports: Vec<&'a ContainerPort>,
}

impl<'a> Room<'a> {
    fn new(cluster: &Cluster<'a>, node: &'a Found<Node>) -> Self {
        let (mut used, mut ports) = (Amounts::new(), Vec::new());
        for pod in cluster.pods_on(node.name()).into_iter().filter(|pod| !pod.is_finished()) {
            ports.extend(host_ports(&pod.spec));
            for (resource, amount) in resources::held(pod) {
                *used.entry(resource).or_default() += amount;
            }
        }
        // The node's own sum also counts the pods of namespaces that the input lacks.
        used.extend(resources::amounts(&node.status.requested));
        let mut free = resources::amounts(&node.status.allocatable);
        free.iter_mut().for_each(|(resource, amount)| *amount -= used.get(resource).unwrap_or(&0.0));
        free.entry("pods").or_insert(f64::INFINITY);
        Self { node, is_control_plane: is_control_plane(node), free, host_ports: ports }
    }

    fn free(&self, resource: &str) -> f64 {
        self.free.get(resource).map_or(0.0, |free| free.max(0.0))
    }
}

pub(super) struct Scheduler<'f, 'a> {
    cluster: &'f Cluster<'a>,
    storage: &'f Storage<'a>,
    rooms: Vec<Room<'a>>,
}

/// What one pod asks of any node.
struct PodNeeds<'f, 'a> {
    pod: &'a Found<Pod>,
    requests: Amounts<'a>,
    volumes: Vec<&'f PersistentVolume<'a>>,
    domains: Vec<Domains<'a>>,
}

impl<'f, 'a> Scheduler<'f, 'a> {
    pub fn new(cluster: &'f Cluster<'a>, storage: &'f Storage<'a>) -> Self {
        Self { cluster, storage, rooms: cluster.snapshot.nodes.iter().map(|node| Room::new(cluster, node)).collect() }
    }

    pub fn survey(&self, pod: &'a Found<Pod>, is_repelled: bool) -> NodeSurvey<'a> {
        let cluster = self.cluster;
        let claims = claim_names(pod).filter_map(|name| cluster.claim(pod.namespace(), &name));
        let needs = PodNeeds {
            pod,
            requests: resources::requests(&pod.spec),
            volumes: claims.filter_map(|claim| self.storage.volume(&claim.spec.volume_name)).collect(),
            domains: neighbours::domains(cluster, pod, is_repelled),
        };
        let is_pinned = is_pinned(&pod.spec);
        let mut alike = BTreeMap::<_, Vec<_>>::new();
        for room in &self.rooms {
            let obstacles = needs.obstacles(room);
            let distance =
                obstacles.iter().map(|obstacle| obstacle.distance(room.is_control_plane, is_pinned)).sum::<usize>();
            alike.entry((distance, obstacles)).or_default().push(room);
        }
        let groups = alike.into_iter().map(|((distance, obstacles), rooms)| {
            let roomiest = obstacles.iter().find_map(|obstacle| {
                let Obstacle::Short(resource) = obstacle else { return None };
                rooms.iter().rev().map(|room| (room.node, room.free(resource))).max_by(|a, b| a.1.total_cmp(&b.1))
            });
            NodeGroup { obstacles, nodes: rooms.iter().map(|room| room.node).collect(), roomiest, distance }
        });
        NodeSurvey { groups: groups.sorted_by_key(|group| (group.distance, Reverse(group.nodes.len()))).collect() }
    }
}

impl<'a> PodNeeds<'_, 'a> {
    fn obstacles(&self, room: &Room<'a>) -> Vec<Obstacle<'a>> {
        let (node, spec) = (room.node, &self.pod.spec);
        let mut found = Vec::new();
        if node.knows("metadata.labels") {
            found.extend(label_obstacles(spec, node));
            let out_of_reach = self.volumes.iter().filter(|volume| !volume.reaches(node));
            found.extend(out_of_reach.map(|volume| Obstacle::Volume(volume.object.name())));
            found.extend(self.domains.iter().filter_map(|domains| domains.obstacle(node)));
        }
        if self.pod.knows("spec.tolerations") {
            found.extend(taint_obstacles(spec, node));
        }
        let taken = host_ports(spec).filter(|port| room.host_ports.iter().any(|held| collide(port, held)));
        found.extend(taken.map(|port| Obstacle::HostPort(port.host_port)));
        if !node.status.allocatable.is_empty() {
            let short = self.requests.iter().filter(|(resource, amount)| exceeds(**amount, room.free(resource)));
            found.extend(short.map(|(resource, _)| Obstacle::Short(resource)));
        }
        found.sort();
        found.dedup();
        found
    }
}

/// Whether it asks for nodes that have some label, other than their operating system or architecture.
fn is_pinned(spec: &PodSpec) -> bool {
    let terms = spec.affinity.node_affinity.required.iter().flat_map(|affinity| &affinity.node_selector_terms);
    let clauses = terms.flat_map(|term| term.match_expressions.iter().chain(&term.match_fields));
    let wanted =
        clauses.filter(|it| !matches!(it.operator.as_str(), "NotIn" | "DoesNotExist")).map(|it| it.key.as_str());
    let mut keys = spec.node_selector.iter().map(|(key, _)| key).chain(wanted);
    keys.any(|key| !key.ends_with("kubernetes.io/os") && !key.ends_with("kubernetes.io/arch"))
}

fn label_obstacles<'a>(spec: &'a PodSpec, node: &Found<Node>) -> impl Iterator<Item = Obstacle<'a>> {
    let lacking = spec.node_selector.iter().filter(|(key, value)| node.labels().get(key) != Some(value));
    let is_outside = spec.affinity.node_affinity.required.as_ref().is_some_and(|affinity| !affinity.admits(node));
    lacking.map(|(key, value)| Obstacle::Selector(key, value)).chain(is_outside.then_some(Obstacle::Affinity))
}

fn taint_obstacles<'a>(spec: &PodSpec, node: &'a Found<Node>) -> impl Iterator<Item = Obstacle<'a>> {
    let repelling =
        node.spec.taints.iter().filter(|taint| taint.effect != "PreferNoSchedule" && !spec.tolerates(taint));
    let obstacles = repelling.map(|taint| match taint.key.as_str() {
        CORDON => Obstacle::Cordoned,
        "node.kubernetes.io/not-ready" | "node.kubernetes.io/unreachable" => Obstacle::Down,
        key => Obstacle::Taint(key, &taint.value, &taint.effect),
    });
    let cordon = || Taint { key: CORDON.into(), effect: "NoSchedule".into(), ..Taint::default() };
    let is_cordoned = node.spec.unschedulable && !spec.tolerates(&cordon());
    let is_down = !node.knows("spec.taints") && node.is_down();
    obstacles.chain(is_cordoned.then_some(Obstacle::Cordoned)).chain(is_down.then_some(Obstacle::Down))
}
