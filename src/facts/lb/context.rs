//! Holds what is true of the whole cluster, so that it is worked out once for all LoadBalancer Services.

use std::collections::BTreeMap;
use std::net::IpAddr;

use serde::de::DeserializeOwned;

use super::install::Install;
use super::nodes;
use crate::model::{Cluster, Found, Node, Other, Service, kinds, lenient};

pub type Holders<'a> = BTreeMap<IpAddr, Vec<&'a Found<Service>>>;

/// A `Cluster` is invariant in its snapshot's lifetime `'s`, so the borrow of it needs its own.
pub struct LbContext<'a, 's> {
    pub cluster: &'a Cluster<'s>,
    pub services: Vec<&'a Found<Service>>,
    /// The Services that hold each address.
    pub holders: Holders<'a>,
    /// Whether a controller that runs in the cluster would be in the snapshot.
    pub sees_controllers: bool,
    /// Whether there are nodes, and each shows which cloud it is of.
    pub knows_providers: bool,
    /// Nodes that are up, those with an external address first.
    pub nodes_up: Vec<&'a Found<Node>>,
}

pub fn wants_address(service: &Service) -> bool {
    service.is_load_balancer() && service.metadata.is_live() && service.metadata.deletion_timestamp.is_none()
}

pub fn addresses(service: &Service) -> impl Iterator<Item = IpAddr> {
    service.status.load_balancer.ingress.iter().filter_map(|ingress| ingress.ip.parse().ok())
}

pub fn node_address<'n>(node: &'n Node, kind: &str) -> Option<&'n str> {
    node.status.addresses.iter().find(|address| address.r#type == kind).map(|address| address.address.as_str())
}

impl<'a, 's> LbContext<'a, 's> {
    pub fn new(cluster: &'a Cluster<'s>) -> Self {
        let mut holders = Holders::new();
        for service in &cluster.snapshot.services {
            addresses(service).for_each(|address| holders.entry(address).or_default().push(service));
        }
        let mut nodes_up: Vec<_> = cluster.snapshot.nodes.iter().filter(|node| !node.is_down()).collect();
        nodes_up.sort_by_key(|node| node_address(node, "ExternalIP").is_none());
        let services = cluster.snapshot.services.iter().filter(|service| wants_address(service)).collect();
        let knows_providers =
            !cluster.nodes.is_empty() && cluster.nodes.iter().all(|node| node.knows("spec.providerID"));
        Self {
            cluster,
            services,
            holders,
            sees_controllers: Install::are_all_shown(cluster),
            knows_providers,
            nodes_up,
        }
    }

    pub fn nodes(&self) -> &'a [Found<Node>] {
        &self.cluster.snapshot.nodes
    }

    /// Whether there are nodes, and none may take a load balancer's traffic.
    pub fn excludes_all(&self, honours_false: bool) -> bool {
        !self.nodes().is_empty() && self.nodes().iter().all(|node| nodes::exclusion(node, honours_false).is_some())
    }

    /// Whether every object of a custom kind is known: it was listed, or its definition does not exist.
    pub fn knows_all(&self, kind: &str, namespace: &str) -> bool {
        let is_undefined = || {
            let resource = kinds::named(kind).map(kinds::Kind::resource).unwrap_or_default();
            self.cluster.coverage.is_complete("CustomResourceDefinition", "")
                && self.cluster.others("CustomResourceDefinition").all(|definition| definition.name() != resource)
        };
        self.cluster.coverage.is_complete(kind, namespace) || is_undefined()
    }

    pub fn objects(&self, kind: &'static str) -> impl Iterator<Item = &'a Found<Other>> + use<'a> {
        self.cluster.snapshot.others(kind)
    }

    /// Each object of a kind with its typed `spec`, or `None` if one is unreadable or not shown.
    pub fn specs<T: DeserializeOwned>(&self, kind: &'static str) -> Option<Vec<(&'a Found<Other>, T)>> {
        let spec =
            |object: &Found<Other>| lenient::from_value(&object.body["spec"]).ok().filter(|_| object.knows("spec"));
        self.objects(kind).map(|object| Some((object, spec(object)?))).collect()
    }
}
