//! These types hold what the kubelet reports of a pod and its containers.

use jiff::Timestamp;
use serde::Deserialize;

use crate::model::{Condition, List, Str, Word, shared};

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodStatus {
    pub phase: Word,
    pub reason: Word,
    pub message: Str,
    pub nominated_node_name: Word,
    #[serde(rename = "podIP")]
    pub pod_ip: Str,
    #[serde(rename = "podIPs")]
    pub pod_ips: List<PodIp>,
    #[serde(deserialize_with = "shared::part")]
    pub conditions: List<Condition>,
    pub container_statuses: List<ContainerStatus>,
    pub init_container_statuses: List<ContainerStatus>,
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default)]
pub struct PodIp {
    pub ip: Str,
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerStatus {
    pub name: Str,
    pub ready: bool,
    /// False until its startup probe has passed.
    pub started: Option<bool>,
    pub restart_count: u32,
    pub state: ContainerState,
    pub last_state: ContainerState,
    /// The requests that the kubelet has granted, which differ from the spec's during a resize.
    pub allocated_resources: crate::model::Labels,
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default)]
pub struct ContainerState {
    pub waiting: Option<Box<StateDetail>>,
    pub running: Option<Running>,
    pub terminated: Option<Box<StateDetail>>,
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Running {
    pub started_at: Option<Timestamp>,
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StateDetail {
    pub signal: i32,
    pub reason: Word,
    pub message: Str,
    pub exit_code: i32,
    pub started_at: Option<Timestamp>,
    pub finished_at: Option<Timestamp>,
}
