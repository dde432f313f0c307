//! Evaluates network policies for one connection. It reports a block only where nothing that is unknown could admit
//! the connection.

mod connection;
mod plugins;

use std::net::IpAddr;

use connection::Policies;
pub use connection::{Block, Connection, Direction, End, PolicyIndex};
use foldhash::HashMap;
use ipnet::IpNet;
use itertools::Itertools;

use super::{Facts, ports};
use crate::model::{Found, IpBlock, NetworkPolicy, Pod, PolicyPeer, PolicyPort, Port};

/// The API server puts this label on every namespace.
pub const NAMESPACE_NAME: &str = "kubernetes.io/metadata.name";

impl<'a> Facts<'a> {
    /// The policies that isolate a pod in one direction, the most specific first.
    pub fn isolating(&self, pod: &Found<Pod>, direction: Direction) -> Policies<'a> {
        self.selecting(pod).filter(|policy| direction.isolates(&policy.spec)).collect()
    }

    fn selecting<'s>(&'s self, pod: &'s Found<Pod>) -> impl Iterator<Item = &'a Found<NetworkPolicy>> + Clone {
        let applies = !self.network_policies.is_empty() && !pod.spec.host_network;
        let index = applies.then(|| self.policies.get_or_init(|| self.index_policies()));
        let lists = index.into_iter().flat_map(|index| {
            let by_pod: &HashMap<(&str, &str), Policies<'a>> = &index.by_pod;
            [by_pod.get(&(pod.namespace(), pod.name())), index.by_namespace.get(pod.namespace())]
        });
        lists.flatten().flatten().copied()
    }

    fn index_policies(&self) -> PolicyIndex<'a> {
        let policies = self
            .snapshot
            .network_policies
            .iter()
            .filter(|policy| policy.knows("spec.podSelector") && !self.is_manifest(policy));
        let (broad, narrow): (Vec<_>, Vec<_>) = policies.partition(|policy| policy.spec.pod_selector.is_empty());
        let mut index = PolicyIndex::default();
        for policy in broad.into_iter().unique_by(|policy| (policy.namespace(), format!("{:?}", policy.spec))) {
            index.by_namespace.entry(policy.namespace()).or_default().push(policy);
        }
        for policy in narrow {
            for pod in self.pod_index().matching(policy.namespace(), &policy.spec.pod_selector) {
                index.by_pod.entry((pod.namespace(), pod.name())).or_default().push(policy);
            }
        }
        for policy in self.snapshot.others.iter().filter(|other| plugins::is_policy(other)) {
            index.of_plugins.entry(policy.namespace()).or_default().push(policy);
        }
        index
    }

    fn plugin_may_admit(&self, pod: &Found<Pod>, direction: Direction, port: u32) -> bool {
        let index = self.policies.get_or_init(|| self.index_policies());
        let mut policies = [pod.namespace(), ""].into_iter().filter_map(|scope| index.of_plugins.get(scope)).flatten();
        policies.any(|policy| plugins::may_admit(policy, pod, direction, port))
    }

    /// What stops a connection, if `added` were there too. None also where a policy that was not read could admit it.
    pub fn blocking(&self, connection: &Connection<'a>, added: &[NetworkPolicy]) -> Option<Block<'a>> {
        match connection.tunnelled() {
            None => self.blocking_as_sent(connection, added),
            // Some clients may be in the mesh, and some outside.
            Some(tunnelled) if matches!(connection.from, End::Anyone) => {
                self.blocking_as_sent(&tunnelled, added).and_then(|_| self.blocking_as_sent(connection, added))
            }
            Some(tunnelled) => self.blocking_as_sent(&tunnelled, added),
        }
    }

    fn blocking_as_sent(&self, connection: &Connection<'a>, added: &[NetworkPolicy]) -> Option<Block<'a>> {
        [Direction::Egress, Direction::Ingress].into_iter().find_map(|direction| {
            let (End::Pod(pod), peer) = connection.ends(direction) else { return None };
            let isolating = self.selecting(pod).filter(|policy| direction.isolates(&policy.spec));
            let added = added
                .iter()
                .filter(|it| it.metadata.namespace == pod.namespace() && it.spec.pod_selector.matches(pod.labels()))
                .filter(|it| direction.isolates(&it.spec) && !pod.spec.host_network);
            if isolating.clone().next().is_none() && added.clone().next().is_none() {
                return None;
            }
            let mut rules = isolating
                .clone()
                .map(|policy| &*policy.data)
                .chain(added)
                .flat_map(|policy| direction.rules(&policy.spec));
            let is_admitted = rules.any(|rule| {
                (rule.ports.is_empty() || rule.ports.iter().any(|port| admits_port(port, connection)))
                    && (rule.peers.is_empty()
                        || rule.peers.iter().any(|wanted| self.admits(wanted, pod.namespace(), peer)))
            });
            let is_known = || {
                let field = format!("spec.{}", direction.field());
                self.coverage.is_complete("NetworkPolicy", pod.namespace())
                    && isolating.clone().all(|it| it.knows(&field))
                    && !self.plugin_may_admit(pod, direction, connection.port)
            };
            (!is_admitted && is_known()).then(|| Block {
                direction,
                policies: isolating.collect(),
                connection: connection.clone(),
            })
        })
    }

    /// What is unknown of an end counts in its favour.
    fn admits(&self, wanted: &PolicyPeer, own_namespace: &str, end: &End) -> bool {
        let (namespace, labels, ip) = match end {
            End::Anyone => return true,
            // Network plugins differ on whether such a pod is a pod or its node.
            End::Pod(pod) if pod.spec.host_network || !pod.knows("metadata.labels") => return true,
            End::Outside(ip) => return wanted.ip_block.as_ref().is_some_and(|block| holds(block, *ip)),
            End::Pod(pod) => (pod.namespace(), pod.labels(), pod.status.pod_ip.parse().ok()),
            End::Pods(namespace, labels) => (*namespace, labels, None),
        };
        if let Some(block) = &wanted.ip_block {
            return holds(block, ip);
        }
        let is_there = wanted.namespace_selector.as_ref().map_or(namespace == own_namespace, |selector| {
            let stated = self.other("Namespace", "", namespace).filter(|it| it.knows("metadata.labels"));
            selector.clauses().all(|clause| match stated {
                _ if clause.key == NAMESPACE_NAME => clause.admits(Some(namespace)),
                Some(stated) => clause.matches(stated.labels()),
                None => true,
            })
        });
        is_there && wanted.pod_selector.as_ref().is_none_or(|selector| selector.matches(labels))
    }
}

fn holds(block: &IpBlock, ip: Option<IpAddr>) -> bool {
    let has = |cidr: &str| Some(cidr.parse::<IpNet>().ok()?.contains(&ip?));
    has(&block.cidr) != Some(false) && block.except.iter().all(|cidr| has(cidr) != Some(true))
}

fn admits_port(allowed: &PolicyPort, connection: &Connection) -> bool {
    allowed.protocol == connection.protocol
        && match (&allowed.port, &connection.to) {
            (Some(Port::Number(first)), _) => (*first..=allowed.end_port.unwrap_or(*first)).contains(&connection.port),
            (Some(Port::Name(name)), End::Pod(pod)) if pod.knows("spec.containers.ports.name") => {
                ports::declared(&pod.spec)
                    .any(|declared| declared.name == *name && declared.container_port == connection.port)
            }
            _ => true,
        }
}
