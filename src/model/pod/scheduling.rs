//! These types hold what a pod asks of its node and of its neighbours, which decides where it can be scheduled.

use serde::Deserialize;

use crate::model::{List, NodeSelector, Selector, Str};

#[derive(Debug, Default, Clone, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Affinity {
    pub node_affinity: Required<Option<NodeSelector>>,
    pub pod_affinity: Required<List<PodAffinityTerm>>,
    pub pod_anti_affinity: Required<List<PodAffinityTerm>>,
}

/// The part of an affinity that can keep a pod from being scheduled.
#[derive(Debug, Default, Clone, PartialEq, Deserialize)]
#[serde(default)]
pub struct Required<T: Default> {
    #[serde(rename = "requiredDuringSchedulingIgnoredDuringExecution")]
    pub required: T,
}

#[derive(Debug, Default, Clone, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodAffinityTerm {
    pub label_selector: Option<Selector>,
    pub topology_key: Str,
    pub namespaces: List<Str>,
    pub namespace_selector: Option<Selector>,
}

#[derive(Debug, Default, Clone, PartialEq, Deserialize)]
#[serde(default)]
pub struct Toleration {
    pub key: Str,
    pub operator: Str,
    pub value: Str,
    pub effect: Str,
}

impl Toleration {
    pub(super) fn admits(&self, value: &str) -> bool {
        let order = || Some(value.parse::<i64>().ok()?.cmp(&self.value.parse().ok()?));
        match self.operator.as_str() {
            "Exists" => true,
            "Gt" => order().is_some_and(|order| order.is_gt()),
            "Lt" => order().is_some_and(|order| order.is_lt()),
            _ => self.value == value,
        }
    }
}

#[derive(Debug, Default, Clone, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spread {
    pub max_skew: u32,
    pub min_domains: Option<u32>,
    pub topology_key: Str,
    pub when_unsatisfiable: Str,
    pub label_selector: Option<Selector>,
    pub match_label_keys: List<Str>,
    pub node_affinity_policy: Str,
    pub node_taints_policy: Str,
}
