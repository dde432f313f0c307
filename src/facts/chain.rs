//! Gathers a Service with its pods and its endpoints, which is the chain that its traffic follows.

use itertools::Itertools;

use super::Facts;
use super::backends::Backends;
use super::dependencies::Call;
use crate::model::{Found, Pod, Port, Service, ServicePort, Subject};

pub struct Chain<'c, 'a> {
    pub cluster: &'c Facts<'a>,
    pub service: &'c Found<Service>,
    /// Every pod that the selector matches, in any phase.
    pub pods: Vec<&'a Found<Pod>>,
    pub backends: Backends<'a>,
}

impl<'c, 'a> Chain<'c, 'a> {
    pub fn new(cluster: &'c Facts<'a>, service: &'c Found<Service>) -> Self {
        Self { cluster, service, pods: cluster.pods_of_service(service), backends: Backends::of(cluster, service) }
    }

    pub fn active_pods(&self) -> impl Iterator<Item = &'a Found<Pod>> {
        self.pods.iter().copied().filter(|pod| pod.is_active())
    }

    pub fn ready_pods(&self) -> impl Iterator<Item = &'a Found<Pod>> {
        self.active_pods().filter(|pod| pod.is_ready())
    }

    pub fn owners(&self) -> Vec<Subject> {
        self.pods.iter().map(|pod| self.cluster.top_owner(pod)).unique().collect()
    }

    /// The calls to it that are seen to fail, on one port or on any.
    pub fn failing_calls(&self, port: Option<&ServicePort>) -> Vec<&'c Call<'a>> {
        let is_on_port = |call: &&Call<'a>| match (port, call.service_port()) {
            (Some(port), Some(asked)) => port == asked,
            (Some(port), None) => {
                call.target.service().is_none() && call.port().map(Port::Number) == Some(port.target())
            }
            (None, _) => true,
        };
        let calls = self.cluster.dependencies().to(&self.service.subject());
        calls.filter(|call| call.sign().is_some_and(|sign| sign.is_unreachable())).filter(is_on_port).collect()
    }
}
