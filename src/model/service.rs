//! These are the fields that rules read of a Service, and of the two kinds that list its endpoints.

use serde::Deserialize;

use super::{Condition, Labels, List, Meta, Port, Protocol, Str, Word, resource, shared};

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default)]
pub struct Service {
    pub metadata: Meta,
    pub spec: ServiceSpec,
    pub status: ServiceStatus,
}
resource!(with conditions Service);

impl Service {
    pub fn is_load_balancer(&self) -> bool {
        self.spec.r#type == "LoadBalancer"
    }

    pub fn is_headless(&self) -> bool {
        self.spec.cluster_ip == "None"
    }

    /// Whether the endpoint controllers look for its pods. They ignore an ExternalName's selector.
    pub fn selects_pods(&self) -> bool {
        self.spec.r#type != "ExternalName" && !self.spec.selector.is_empty()
    }
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ServiceSpec {
    pub r#type: Word,
    pub selector: Labels,
    #[serde(deserialize_with = "shared::part")]
    pub ports: List<ServicePort>,
    #[serde(rename = "clusterIP")]
    pub cluster_ip: Str,
    pub ip_families: List<Str>,
    pub ip_family_policy: Word,
    #[serde(rename = "externalIPs")]
    pub external_ips: List<Str>,
    pub external_name: Word,
    pub publish_not_ready_addresses: bool,
    pub internal_traffic_policy: Word,
    pub external_traffic_policy: Word,
    pub health_check_node_port: u32,
    pub load_balancer_class: Option<Str>,
    #[serde(rename = "loadBalancerIP")]
    pub load_balancer_ip: Word,
}

#[derive(Debug, Default, Clone, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ServicePort {
    pub name: Str,
    pub port: u32,
    pub protocol: Protocol,
    target_port: Port,
    pub node_port: u32,
    pub app_protocol: Word,
}

impl ServicePort {
    /// Whether the two cannot be served on one address.
    pub fn clashes_with(&self, other: &Self) -> bool {
        self.port == other.port && self.protocol == other.protocol
    }

    /// The target port, which defaults to the port itself.
    pub fn target(&self) -> Port {
        match &self.target_port {
            Port::Number(0) => Port::Number(self.port),
            target => target.clone(),
        }
    }
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ServiceStatus {
    pub load_balancer: LoadBalancerStatus,
    pub conditions: List<Condition>,
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default)]
pub struct LoadBalancerStatus {
    pub ingress: List<LoadBalancerIngress>,
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default)]
pub struct LoadBalancerIngress {
    pub ip: Str,
    pub hostname: Str,
}

impl LoadBalancerIngress {
    pub fn address(&self) -> &str {
        if self.ip.is_empty() { &self.hostname } else { &self.ip }
    }
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EndpointSlice {
    pub metadata: Meta,
    pub address_type: Word,
    pub endpoints: List<Endpoint>,
    pub ports: List<EndpointPort>,
}

impl EndpointSlice {
    pub fn service_name(&self) -> Option<&str> {
        self.metadata.labels.get("kubernetes.io/service-name")
    }
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Endpoint {
    pub addresses: List<Str>,
    pub conditions: EndpointConditions,
    pub node_name: Word,
    pub target_ref: EndpointTarget,
}

/// The object behind an endpoint, which is a pod unless the endpoint was written by hand.
#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default)]
pub struct EndpointTarget {
    pub kind: Word,
    pub name: Str,
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default)]
pub struct EndpointConditions {
    /// Unset means ready.
    pub ready: Option<bool>,
    pub serving: Option<bool>,
    pub terminating: bool,
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default)]
pub struct EndpointPort {
    pub name: Str,
    pub port: u32,
}

/// The legacy kind.
#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default)]
pub struct Endpoints {
    pub metadata: Meta,
    pub subsets: List<EndpointSubset>,
}
resource!(EndpointSlice, Endpoints);

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EndpointSubset {
    pub addresses: List<EndpointAddress>,
    pub not_ready_addresses: List<EndpointAddress>,
    pub ports: List<EndpointPort>,
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EndpointAddress {
    pub ip: Str,
    pub node_name: Str,
    pub target_ref: EndpointTarget,
}
