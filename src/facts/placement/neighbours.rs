//! Repeats the scheduler's filters that depend on where other pods run: pod affinity, anti-affinity and topology
//! spread.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::obstacle::Obstacle;
use crate::model::{Cluster, Found, Node, Pod, PodAffinityTerm, Selector, Spread};

/// The values of one node label that a rule allows, or that it forbids.
pub(super) struct Domains<'a> {
    key: &'a str,
    values: HashSet<&'a str>,
    are_allowed: bool,
    obstacle: Obstacle<'a>,
}

impl<'a> Domains<'a> {
    pub fn obstacle(&self, node: &Found<Node>) -> Option<Obstacle<'a>> {
        let is_listed = node.labels().get(self.key).is_some_and(|value| self.values.contains(value));
        (is_listed != self.are_allowed).then_some(self.obstacle)
    }
}

/// `is_repelled` asks for the anti-affinity of all other pods too, which takes a pass over them.
pub(super) fn domains<'a>(cluster: &Cluster<'a>, pod: &'a Found<Pod>, is_repelled: bool) -> Vec<Domains<'a>> {
    let domain_of = |other: &Found<Pod>, key: &str| cluster.node(&other.spec.node_name)?.labels().get(key);
    let occupied = |term: &PodAffinityTerm| -> HashSet<&'a str> {
        selected(cluster, pod, term).into_iter().filter_map(|other| domain_of(other, &term.topology_key)).collect()
    };
    let mut found = Vec::new();
    for term in &pod.spec.affinity.pod_anti_affinity.required {
        let key = term.topology_key.as_str();
        found.push(Domains { key, values: occupied(term), are_allowed: false, obstacle: Obstacle::AntiAffinity(key) });
    }
    for term in &pod.spec.affinity.pod_affinity.required {
        let (key, values) = (term.topology_key.as_str(), occupied(term));
        // The first of pods that attract each other may go anywhere.
        if !values.is_empty() || !selects(cluster, pod, term, pod) {
            found.push(Domains { key, values, are_allowed: true, obstacle: Obstacle::PodAffinity(key) });
        }
    }
    if is_repelled {
        let terms = cluster
            .snapshot
            .pods
            .iter()
            .filter(|other| !other.is_finished())
            .flat_map(|other| other.spec.affinity.pod_anti_affinity.required.iter().map(move |term| (other, term)));
        let taken = terms
            .filter(|(other, term)| selects(cluster, other, term, pod))
            .filter_map(|(other, term)| Some((term.topology_key.as_str(), domain_of(other, &term.topology_key)?)));
        for (key, values) in taken.into_grouping_map().collect::<HashSet<_>>() {
            // Replicas repel each other both ways, which is one obstacle.
            let is_own = pod.spec.affinity.pod_anti_affinity.required.iter().any(|term| term.topology_key == key);
            let obstacle = if is_own { Obstacle::AntiAffinity(key) } else { Obstacle::OthersAntiAffinity(key) };
            found.push(Domains { key, values, are_allowed: false, obstacle });
        }
    }
    let binding = pod.spec.topology_spread_constraints.iter().filter(|rule| rule.when_unsatisfiable == "DoNotSchedule");
    found.extend(binding.map(|rule| spread(cluster, pod, rule)));
    found
}

fn selected<'a>(cluster: &Cluster<'a>, pod: &Found<Pod>, term: &PodAffinityTerm) -> Vec<&'a Found<Pod>> {
    let Some(selector) = &term.label_selector else { return Vec::new() };
    let mut pods = match term.namespaces.is_empty() && term.namespace_selector.is_none() {
        true => cluster.pod_index().matching(pod.namespace(), selector),
        false if selector.match_labels.is_empty() => cluster.snapshot.pods.iter().collect(),
        false => cluster.pod_index().selected_by(None, &selector.match_labels),
    };
    pods.retain(|other| !other.is_finished() && selects(cluster, pod, term, other));
    pods
}

/// Whether a term of `owner` is about `other`.
fn selects(cluster: &Cluster, owner: &Found<Pod>, term: &PodAffinityTerm, other: &Found<Pod>) -> bool {
    let namespace = other.namespace();
    let matches = |selector: &Selector| match cluster.other("Namespace", "", namespace) {
        Some(object) => selector.matches(object.labels()),
        None => selector.matches(&[("kubernetes.io/metadata.name", namespace)].into_iter().collect()),
    };
    let is_in_scope = || match &term.namespace_selector {
        None if term.namespaces.is_empty() => namespace == owner.namespace(),
        selector => term.namespaces.iter().any(|name| name == namespace) || selector.as_ref().is_some_and(matches),
    };
    term.label_selector.as_ref().is_some_and(|selector| selector.matches(other.labels())) && is_in_scope()
}

fn spread<'a>(cluster: &Cluster<'a>, pod: &Found<Pod>, rule: &'a Spread) -> Domains<'a> {
    let key = rule.topology_key.as_str();
    let counts = spread_counts(cluster, pod, rule);
    let has_too_few = counts.len() < rule.min_domains.unwrap_or(1) as usize;
    let least = counts.values().min().filter(|_| !has_too_few).copied().unwrap_or(0);
    let own = u32::from(rule.label_selector.as_ref().is_some_and(|selector| selector.matches(pod.labels())));
    let labelled = cluster.snapshot.nodes.iter().filter_map(|node| node.labels().get(key));
    let allowed =
        labelled.filter(|value| (counts.get(value).unwrap_or(&0) + own).saturating_sub(least) <= rule.max_skew);
    Domains { key, values: allowed.collect(), are_allowed: true, obstacle: Obstacle::Spread(key) }
}

/// The pods that a spread constraint counts in each of its domains.
pub fn spread_counts<'a>(cluster: &Cluster<'a>, pod: &Found<Pod>, rule: &Spread) -> HashMap<&'a str, u32> {
    let spec = &pod.spec;
    let domain = |node: &'a Found<Node>| {
        let is_selected = spec.node_selector.within(node.labels())
            && spec.affinity.node_affinity.required.as_ref().is_none_or(|affinity| affinity.admits(node));
        let is_tolerated = || node.spec.taints.iter().all(|it| it.effect == "PreferNoSchedule" || spec.tolerates(it));
        let counts = (is_selected || rule.node_affinity_policy == "Ignore")
            && (rule.node_taints_policy != "Honor" || is_tolerated());
        node.labels().get(&rule.topology_key).filter(|_| counts)
    };
    let mut counts: HashMap<_, _> = cluster.snapshot.nodes.iter().filter_map(domain).map(|value| (value, 0)).collect();
    let peers = rule.label_selector.iter().filter(|selector| !selector.is_empty());
    let peers = peers.flat_map(|selector| cluster.pod_index().matching(pod.namespace(), selector)).filter(|peer| {
        let agrees = |key: &str| pod.labels().get(key).is_none_or(|value| peer.labels().get(key) == Some(value));
        peer.is_active() && rule.match_label_keys.iter().all(|key| agrees(key))
    });
    for value in peers.filter_map(|peer| domain(cluster.node(&peer.spec.node_name)?)) {
        *counts.entry(value).or_default() += 1;
    }
    counts
}
