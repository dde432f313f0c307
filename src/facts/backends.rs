//! Finds a Service's endpoints. They come from its slices, else from its Endpoints object, and else they are computed
//! as the controller would.

use std::net::IpAddr;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use crate::model::{Cluster, Endpoints, Evidence, Extent, Found, Pod, Service, Truth, find};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    /// The controller's real output, which outranks a computation.
    Slices,
    Endpoints,
    Computed,
    /// Neither endpoints nor all the pods were collected.
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Backend<'a> {
    /// Empty for a hand-written endpoint.
    pub pod: &'a str,
    pub address: &'a str,
    pub node: &'a str,
    pub ready: bool,
    pub serving: bool,
    pub terminating: bool,
}

pub struct Backends<'a> {
    pub source: Source,
    /// Each pod once, whatever its number of addresses.
    pub list: Vec<Backend<'a>>,
}

impl<'a> Backends<'a> {
    pub fn of(cluster: &Cluster<'a>, service: &Service) -> Self {
        let (source, list) = if let slices @ [_, ..] = &cluster.slices_of(service)[..]
            && !lost_some(cluster, service)
        {
            let endpoints = slices.iter().flat_map(|slice| slice.endpoints.iter()).map(|endpoint| {
                let ready = endpoint.conditions.ready.unwrap_or(true);
                Backend {
                    pod: &endpoint.target_ref.name,
                    address: endpoint.addresses.first().map_or("", |address| address),
                    node: &endpoint.node_name,
                    ready,
                    serving: endpoint.conditions.serving.unwrap_or(ready),
                    terminating: endpoint.conditions.terminating,
                }
            });
            (Source::Slices, endpoints.collect())
        } else if let Some(endpoints) = legacy(cluster, service) {
            let addresses = endpoints.subsets.iter().flat_map(|subset| {
                subset
                    .addresses
                    .iter()
                    .map(|address| (address, true))
                    .chain(subset.not_ready_addresses.iter().map(|address| (address, false)))
            });
            // kubectl 1.31 describes a Service with the addresses of pods that are not ready too.
            // A row of `get endpoints`, which has no names of ports, lists only those that serve.
            let is_described = endpoints.knows("subsets.ports.name") && !endpoints.knows("subsets.notReadyAddresses");
            let is_doubtful = is_described && !service.spec.publish_not_ready_addresses;
            let pods = if is_doubtful { cluster.pods_of_service(service) } else { Vec::new() };
            let is_unready = |ip: &str| pods.iter().any(|pod| pod.status.pod_ip == ip && pod.readiness() == Truth::No);
            let addresses = addresses.map(|(address, ready)| (address, ready && !is_unready(&address.ip)));
            let backends = addresses.map(|(address, ready)| Backend {
                pod: &address.target_ref.name,
                address: &address.ip,
                node: &address.node_name,
                ready,
                serving: ready,
                terminating: false,
            });
            (Source::Endpoints, backends.collect())
        } else {
            let list = computed(service, &cluster.pods_of_service(service));
            let is_known = service.selects_pods()
                && (cluster.coverage.is_complete("Pod", &service.metadata.namespace)
                    || list.iter().any(|backend| backend.ready));
            (if is_known { Source::Computed } else { Source::Unknown }, list)
        };
        Self { source, list: once_each(list) }
    }

    pub fn ready(&self) -> usize {
        self.list.iter().filter(|backend| backend.ready).count()
    }

    /// Whether it is known that no endpoint is ready.
    pub fn are_down(&self) -> bool {
        self.are_known() && self.ready() == 0
    }

    pub fn are_known(&self) -> bool {
        self.source != Source::Unknown
    }

    /// Whether they come from a controller's output.
    pub fn are_recorded(&self) -> bool {
        matches!(self.source, Source::Slices | Source::Endpoints)
    }

    /// The line that shows the state of the first endpoint, or that there is none.
    pub fn cite(&self, cluster: &Cluster, service: &Service) -> Option<Evidence> {
        match self.source {
            Source::Slices => {
                let slice = cluster.slices_of(service).into_iter().min_by_key(|slice| slice.endpoints.is_empty())?;
                Some(slice.cite(if slice.endpoints.is_empty() { "endpoints" } else { "endpoints[0].conditions.ready" }))
            }
            Source::Endpoints => {
                let endpoints = legacy(cluster, service)?;
                let list =
                    if endpoints.subsets.first()?.addresses.is_empty() { "notReadyAddresses" } else { "addresses" };
                Some(endpoints.cite(format!("subsets[0].{list}")))
            }
            Source::Computed | Source::Unknown => None,
        }
    }
}

/// Whether the slices at hand show nothing ready, while a damaged list may have held one that does.
fn lost_some(cluster: &Cluster, service: &Service) -> bool {
    let is_damaged = cluster.coverage.extent("EndpointSlice", &service.metadata.namespace) == Extent::Partial;
    is_damaged && cluster.pods_of_service(service).iter().any(|pod| pod.is_ready())
}

fn legacy<'a>(cluster: &Cluster<'a>, service: &Service) -> Option<&'a Found<Endpoints>> {
    find(&cluster.snapshot.endpoints, "Endpoints", &service.metadata.namespace, &service.metadata.name)
}

/// Dual-stack Services and mirrored slices list a backend twice.
fn once_each(mut list: Vec<Backend>) -> Vec<Backend> {
    fn identity<'a>(backend: &Backend<'a>) -> &'a str {
        if backend.pod.is_empty() { backend.address } else { backend.pod }
    }
    list.sort_by_key(|backend| (identity(backend), !backend.ready));
    list.dedup_by_key(|backend| identity(backend));
    list
}

/// The pod's address in one of the Service's IP families. The controller skips a pod that has none.
pub fn address<'a>(service: &Service, pod: &'a Pod) -> Option<&'a str> {
    let all = pod.status.pod_ips.iter().map(|each| each.ip.as_str()).chain([pod.status.pod_ip.as_str()]);
    let mut all = all.filter(|address| !address.is_empty());
    if service.spec.ip_families.is_empty() {
        return all.next();
    }
    service.spec.ip_families.iter().find_map(|family| {
        // An address that was redacted could be of either family.
        all.clone().find(|address| address.parse::<IpAddr>().map_or(true, |ip| ip.is_ipv6() == (family == "IPv6")))
    })
}

/// What the EndpointSlice controller lists for these pods.
pub fn computed<'a>(service: &Service, pods: &[&'a Found<Pod>]) -> Vec<Backend<'a>> {
    let listed = pods.iter().filter(|pod| !pod.is_finished()).filter_map(|pod| Some((pod, address(service, pod)?)));
    listed
        .map(|(pod, address)| Backend {
            pod: pod.name(),
            address,
            node: &pod.spec.node_name,
            ready: service.spec.publish_not_ready_addresses || pod.is_ready() && !pod.is_terminating(),
            serving: pod.is_ready(),
            terminating: pod.is_terminating(),
        })
        .collect_vec()
}
