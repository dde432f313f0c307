//! Resolves an address to the Service or pod that it stands for, as cluster DNS would for the calling pod.

use std::net::IpAddr;
use std::sync::OnceLock;

use foldhash::HashMap;

use crate::facts::logs::Address;
use crate::model::{Cluster, Found, Pod, Service, Str, Subject, in_namespace};

#[derive(Debug, Clone)]
pub enum CallTarget<'a> {
    Service(&'a Found<Service>),
    Pod(&'a Found<Pod>),
    /// A name of the cluster's own form, for which the input has no Service.
    Missing(Box<Subject>),
    /// The client's own pod.
    Loopback,
    Outside,
    /// The message names no address, and nothing suggests one.
    Unknown,
}

impl<'a> CallTarget<'a> {
    pub fn subject(&self) -> Option<Subject> {
        match self {
            Self::Service(service) => Some(service.subject()),
            Self::Pod(pod) => Some(pod.subject()),
            Self::Missing(subject) => Some(Subject::clone(subject)),
            Self::Loopback | Self::Outside | Self::Unknown => None,
        }
    }

    pub fn service(&self) -> Option<&'a Found<Service>> {
        if let Self::Service(service) = self { Some(service) } else { None }
    }
}

pub struct Resolver<'c, 'a> {
    cluster: &'c Cluster<'a>,
    by_ip: OnceLock<HashMap<IpAddr, CallTarget<'a>>>,
}

impl<'c, 'a> Resolver<'c, 'a> {
    pub fn new(cluster: &'c Cluster<'a>) -> Self {
        Self { cluster, by_ip: OnceLock::new() }
    }

    pub fn resolve(&self, client: &Found<Pod>, address: &Address) -> CallTarget<'a> {
        if address.is_loopback()
            || address.is_wildcard()
            || [client.name(), &client.status.pod_ip].contains(&address.host.as_str())
        {
            return CallTarget::Loopback;
        }
        if let Some(ip) = address.ip() {
            return self.by_ip.get_or_init(|| self.index()).get(&ip).cloned().unwrap_or(CallTarget::Outside);
        }
        let own = client.namespace();
        let labels: Vec<_> = address.host.split('.').collect();
        let qualified = labels.iter().position(|label| *label == "svc").filter(|end| *end >= 1);
        // In the order of a pod's search path. A first label before the Service's name is that of one of its pods.
        let readings = match (&labels[..qualified.unwrap_or(labels.len())], qualified) {
            (&[name], _) => vec![(own, name)],
            (&[.., name, namespace], Some(_)) => vec![(namespace, name)],
            (&[first, second], None) => vec![(own, second), (second, first)],
            (&[_, name, namespace], None) => vec![(namespace, name)],
            _ => return CallTarget::Outside,
        };
        let is_well_formed =
            qualified.is_none_or(|end| labels.len() > 1 && end >= 2 && !is_misspelt_domain(&labels[end + 1..]));
        if let Some(service) =
            readings.iter().find_map(|(namespace, name)| self.service(namespace, name)).filter(|_| is_well_formed)
        {
            return CallTarget::Service(service);
        }
        let (namespace, name) = readings[readings.len() - 1];
        let is_ours = qualified.is_some() || labels.len() == 1 || self.is_namespace(namespace);
        if is_ours { CallTarget::Missing(Subject::new("Service", namespace, name).into()) } else { CallTarget::Outside }
    }

    fn service(&self, namespace: &str, name: &str) -> Option<&'a Found<Service>> {
        self.cluster.service(namespace, name).filter(|service| !self.cluster.is_manifest(service))
    }

    fn is_namespace(&self, name: &str) -> bool {
        // `dev`, `app` and `io` are top-level domains too, so a bare Namespace object is not enough.
        name == "default" || !in_namespace(&self.cluster.services, name).is_empty()
    }

    fn index(&self) -> HashMap<IpAddr, CallTarget<'a>> {
        let snapshot = self.cluster.snapshot;
        let pods = snapshot.pods.iter().filter(|pod| !pod.is_finished() && !pod.spec.host_network);
        let pods = pods.map(|pod| (&pod.status.pod_ip, CallTarget::Pod(pod)));
        let services = snapshot.services.iter().map(|service| (&service.spec.cluster_ip, CallTarget::Service(service)));
        pods.chain(services).filter_map(|(ip, target): (&Str, _)| Some((ip.parse().ok()?, target))).collect()
    }
}

fn is_misspelt_domain(labels: &[&str]) -> bool {
    crate::model::similar::is_near_miss(&labels.join("."), "cluster.local")
}
