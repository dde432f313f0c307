//! Finds the cluster's DNS, and the connection that a pod's lookup makes to it. Every call by name depends on it,
//! though no setting says so.

use super::call::Dns;
use crate::facts::backends::Backends;
use crate::facts::policy::{Connection, Direction, End};
use crate::facts::{Facts, ports};
use crate::model::{Found, Labels, Pod, Protocol};

impl<'a> Dns<'a> {
    pub fn of(facts: &Facts<'a>) -> Self {
        const SERVICES: [(&str, &str); 4] = [
            ("kube-system", "kube-dns"),
            ("kube-system", "coredns"),
            ("kube-system", "rke2-coredns-rke2-coredns"),
            ("openshift-dns", "dns-default"),
        ];
        let service = SERVICES.iter().find_map(|(namespace, name)| facts.service(namespace, name));
        let labelled = || facts.pod_index().selected_by(Some("kube-system"), &Self::labels());
        let mut pods = service.map_or_else(labelled, |service| facts.pods_of_service(service));
        pods.retain(|pod| pod.is_active());
        let cache: Labels = [("k8s-app", "node-local-dns")].into_iter().collect();
        let has_node_cache = !facts.pod_index().selected_by(Some("kube-system"), &cache).is_empty();
        Self { service, pods, has_node_cache }
    }

    fn labels() -> Labels {
        [("k8s-app", "kube-dns")].into_iter().collect()
    }

    pub(super) fn is_down(&self, facts: &Facts) -> bool {
        self.service.map_or(!self.pods.is_empty() && self.pods.iter().all(|pod| !pod.is_ready()), |service| {
            Backends::of(facts, service).are_down()
        })
    }

    /// None where the cluster's own address is unknown. NodeLocal DNSCache has a link-local one.
    pub(super) fn is_at(&self, server: &str) -> Option<bool> {
        if server.starts_with("169.254.") {
            Some(true)
        } else {
            self.service.map(|service| service.spec.cluster_ip == server)
        }
    }

    /// A query that ends at the cache on the pod's own node, if there is one and policies admit that.
    fn cached_lookup(&self, facts: &Facts<'a>, client: &'a Found<Pod>) -> Option<Connection<'a>> {
        let policies = facts.isolating(client, Direction::Egress);
        let peers = policies.iter().flat_map(|policy| &policy.spec.egress).flat_map(|rule| &rule.peers);
        let named = peers.filter_map(|peer| peer.ip_block.as_ref()?.cidr.strip_suffix("/32"));
        let has_all_pods = facts.coverage.is_complete("Pod", "kube-system");
        // Where kube-system was not collected, a rule for a link-local address is the only sign of the cache.
        let named = named.filter(|ip| ip.starts_with("169.254.") && (self.has_node_cache || !has_all_pods));
        let usual = ["169.254.20.10"].into_iter().chain(self.service.map(|service| service.spec.cluster_ip.as_str()));
        let addresses = named.chain(usual.filter(|_| self.has_node_cache)).filter_map(|ip| ip.parse().ok());
        addresses
            .map(|ip| Connection {
                from: End::Pod(client),
                to: End::Outside(Some(ip)),
                port: 53,
                protocol: Protocol("UDP".into()),
            })
            .find(|lookup| facts.blocking(lookup, &[]).is_none())
    }

    pub fn lookup_by(&self, facts: &Facts<'a>, client: &'a Found<Pod>) -> Connection<'a> {
        if let Some(lookup) = self.cached_lookup(facts, client) {
            return lookup;
        }
        let server = self.pods.first();
        let udp = self.service.and_then(|service| service.spec.ports.iter().find(|port| port.protocol.0 == "UDP"));
        let port = server.zip(udp).and_then(|(pod, port)| ports::resolve(facts, &pod.spec, port));
        let to = server.map_or_else(|| End::Pods("kube-system", Self::labels()), |pod| End::Pod(pod));
        Connection { from: End::Pod(client), to, port: port.unwrap_or(53), protocol: Protocol("UDP".into()) }
    }
}
