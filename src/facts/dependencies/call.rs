//! Defines a call from a workload to an address, and looks up the calls of a whole cluster by client or by Service.

use foldhash::HashMap;

use super::settings::Setting;
use super::target::CallTarget;
use crate::facts::logs::{Address, ContainerTrouble, Harm, Sign};
use crate::facts::policy::Block;
use crate::model::{Cluster, Found, Pod, Service, Subject, equal_range};

/// This many of a Service's pods stand for all.
const SAMPLE: usize = 20;

#[derive(Debug, Clone)]
pub enum CallObstacle<'a> {
    /// The pod asks another name server than the cluster's.
    DnsBypassed(Bypass),
    DnsDown,
    Policy(Box<Block<'a>>),
    NoService,
    /// The Service has no such port.
    NoPort,
    NoEndpoints,
    /// The Service's port leads to nothing on its pods.
    Misrouted,
    /// Its pods come and go.
    Unsteady,
}

#[derive(Debug, Clone)]
pub enum Bypass {
    /// `dnsPolicy: None`, with other name servers.
    Nameservers,
    /// `dnsPolicy: None`, without the search path that a short name needs.
    Searches,
    /// `dnsPolicy: Default`
    NodeResolver,
    /// On the host network, `ClusterFirst` falls back to the node's resolver.
    HostNetwork,
    /// The pod's settings are not shown, and its log names this server.
    Logged(Address),
}

/// The cluster's DNS Service and pods, as far as they were collected.
pub struct Dns<'a> {
    pub service: Option<&'a Found<Service>>,
    pub pods: Vec<&'a Found<Pod>>,
    /// Whether NodeLocal DNSCache is seen to run.
    pub has_node_cache: bool,
}

/// One workload's use of one address.
#[derive(Debug, Clone)]
pub struct Call<'a> {
    pub client: Subject,
    /// The pod that shows it.
    pub pod: &'a Found<Pod>,
    pub address: Option<Address>,
    pub target: CallTarget<'a>,
    /// Where only the product is named: the servers that it could be, of which the target is the first.
    pub guesses: Vec<&'a Found<Service>>,
    pub setting: Option<Box<Setting>>,
    /// What shows that it fails now. A setting alone proves no harm.
    pub failure: Option<Box<ContainerTrouble<'a>>>,
    /// The workload that really makes the call, where this client only logs the error that it passed on.
    pub made_by: Option<Box<Subject>>,
    pub obstacle: Option<CallObstacle<'a>>,
}

impl<'a> Call<'a> {
    pub fn sign(&self) -> Option<Sign> {
        self.failure.as_ref().map(|failure| failure.complaint.sign)
    }

    pub fn harm(&self) -> Option<Harm> {
        self.failure.as_ref().map(|failure| failure.harm)
    }

    pub fn port(&self) -> Option<u32> {
        self.address.as_ref()?.port
    }

    pub fn is_in_failing_pod(&self) -> bool {
        !self.pod.is_ready() && self.pod.statuses().any(|(_, _, status)| status.restart_count > 0)
    }

    /// Some of the pods that should answer.
    pub fn servers(&self, cluster: &Cluster<'a>) -> Vec<&'a Found<Pod>> {
        match self.target {
            CallTarget::Service(service) => {
                cluster.pods_of_service(service).into_iter().filter(|pod| pod.is_active()).take(SAMPLE).collect()
            }
            CallTarget::Pod(pod) => vec![pod],
            _ => Vec::new(),
        }
    }

    pub fn services(&self, cluster: &Cluster<'a>) -> Vec<&'a Found<Service>> {
        match self.target {
            CallTarget::Service(service) => vec![service],
            CallTarget::Pod(pod) => cluster.services_of(pod),
            _ => Vec::new(),
        }
    }
}

/// A Service that is called and does not exist.
pub struct MissingService<'d, 'a> {
    pub namespace: &'d str,
    pub name: &'d str,
    pub call: &'d Call<'a>,
}

pub struct Dependencies<'a> {
    /// Sorted by client, and then the most harmful first.
    pub(super) calls: Vec<Call<'a>>,
    pub(super) by_service: HashMap<Subject, Vec<usize>>,
    pub dns: Dns<'a>,
}

impl<'a> Dependencies<'a> {
    pub fn all(&self) -> &[Call<'a>] {
        &self.calls
    }

    pub fn of(&self, client: &Subject) -> &[Call<'a>] {
        equal_range(&self.calls, |call| call.client.cmp(client))
    }

    /// The calls to a Service or to its pods, without those that are only passed on.
    pub fn to(&self, service: &Subject) -> impl Iterator<Item = &Call<'a>> + use<'_, 'a> {
        self.by_service.get(service).into_iter().flatten().map(|&index| &self.calls[index])
    }

    pub fn missing_services(&self) -> impl Iterator<Item = MissingService<'_, 'a>> {
        self.calls.iter().filter_map(|call| match (&call.target, &call.obstacle) {
            (CallTarget::Missing(service), Some(CallObstacle::NoService)) => {
                Some(MissingService { namespace: service.namespace(), name: &service.name, call })
            }
            _ => None,
        })
    }
}
