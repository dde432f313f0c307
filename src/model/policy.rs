//! These are the fields of a NetworkPolicy that rules read.

use serde::Deserialize;

use super::{List, Object, Port, Protocol, Selector, Str, resource};

pub type NetworkPolicy = Object<NetworkPolicySpec>;
resource!(NetworkPolicy);

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NetworkPolicySpec {
    pub pod_selector: Selector,
    pub policy_types: List<Str>,
    pub ingress: List<PolicyRule>,
    pub egress: List<PolicyRule>,
}

/// An empty list admits every peer, or every port.
#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default)]
pub struct PolicyRule {
    #[serde(rename = "from", alias = "to")]
    pub peers: List<PolicyPeer>,
    pub ports: List<PolicyPort>,
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PolicyPeer {
    pub pod_selector: Option<Selector>,
    pub namespace_selector: Option<Selector>,
    pub ip_block: Option<IpBlock>,
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default)]
pub struct IpBlock {
    pub cidr: Str,
    pub except: List<Str>,
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PolicyPort {
    pub protocol: Protocol,
    pub port: Option<Port>,
    pub end_port: Option<u32>,
}
