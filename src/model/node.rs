//! These are the fields of a node that rules read, and the selectors that choose nodes.

use std::fmt;

use itertools::Itertools;
use jiff::Timestamp;
use serde::Deserialize;

use super::{Condition, Labels, List, Meta, Requirement, Str, condition, resource};

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default)]
pub struct Node {
    pub metadata: Meta,
    pub spec: NodeSpec,
    pub status: NodeStatus,
}
resource!(with conditions Node);

impl Node {
    /// Whether it reports a Ready condition other than True.
    pub fn is_down(&self) -> bool {
        condition(&self.status.conditions, "Ready").is_some_and(|(_, ready)| !ready.is_true())
    }

    pub fn cordoned_at(&self) -> Option<Timestamp> {
        self.spec.taints.iter().find(|taint| taint.key == "node.kubernetes.io/unschedulable")?.time_added
    }
}

#[derive(Debug, Default, Clone, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeSelector {
    pub node_selector_terms: List<NodeSelectorTerm>,
}

#[derive(Debug, Default, Clone, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeSelectorTerm {
    pub match_expressions: List<Requirement>,
    pub match_fields: List<Requirement>,
}

impl NodeSelector {
    /// An empty term matches no node.
    pub fn admits(&self, node: &Node) -> bool {
        self.node_selector_terms.iter().any(|term| {
            term.match_expressions.len() + term.match_fields.len() > 0
                && term.match_expressions.iter().all(|clause| clause.matches(&node.metadata.labels))
                && term.match_fields.iter().all(|clause| clause.admits(Some(&node.metadata.name)))
        })
    }
}

impl fmt::Display for NodeSelector {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let clauses = |term: &NodeSelectorTerm| term.match_expressions.iter().chain(&term.match_fields).join(",");
        write!(f, "{}", self.node_selector_terms.iter().map(clauses).format(" or "))
    }
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default)]
pub struct NodeSpec {
    #[serde(rename = "providerID")]
    pub provider_id: Str,
    pub unschedulable: bool,
    pub taints: List<Taint>,
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Taint {
    pub key: Str,
    pub value: Str,
    pub effect: Str,
    pub time_added: Option<Timestamp>,
}

impl fmt::Display for Taint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let equals = if self.value.is_empty() { "" } else { "=" };
        write!(f, "{}{equals}{}:{}", self.key, self.value, self.effect)
    }
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeStatus {
    pub addresses: List<NodeAddress>,
    pub allocatable: Labels,
    pub capacity: Labels,
    /// What its pods request in all. Only `kubectl describe` shows this.
    pub requested: Labels,
    pub conditions: List<Condition>,
    pub node_info: NodeInfo,
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default)]
pub struct NodeAddress {
    pub r#type: Str,
    pub address: Str,
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeInfo {
    pub kubelet_version: Str,
    pub container_runtime_version: Str,
}
