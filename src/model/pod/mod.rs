//! These are the fields of a pod that rules read. Workload templates use the same pod spec.

mod container;
mod scheduling;
mod status;

use std::sync::Arc;

use jiff::Timestamp;
use serde::Deserialize;

pub use self::container::*;
pub use self::scheduling::*;
pub use self::status::*;
use super::{Labels, List, Meta, Pooled, Str, Taint, Truth, Word, condition, resource, shared};

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default)]
pub struct Pod {
    pub metadata: Meta,
    pub spec: PodSpec,
    pub status: PodStatus,
}
resource!(with conditions Pod);

impl Pod {
    pub fn is_ready(&self) -> bool {
        self.readiness() == Truth::Yes
    }

    /// By its Ready condition or, where that was trimmed away, by its containers and its phase.
    pub fn readiness(&self) -> Truth {
        let PodStatus { phase, conditions, container_statuses: containers, .. } = &self.status;
        match condition(conditions, "Ready") {
            Some((_, ready)) => ready.is_true().into(),
            None if !matches!(phase.as_str(), "Running" | "") => Truth::No,
            None if containers.is_empty() => Truth::Unknown,
            None => containers.iter().all(|container| container.ready).into(),
        }
    }

    /// Succeeded or Failed: it will never run again.
    pub fn is_finished(&self) -> bool {
        matches!(self.status.phase.as_str(), "Succeeded" | "Failed")
    }

    pub fn is_terminating(&self) -> bool {
        self.metadata.deletion_timestamp.is_some()
    }

    /// Neither finished nor being deleted.
    pub fn is_active(&self) -> bool {
        !self.is_finished() && !self.is_terminating()
    }

    /// When it last became ready or stopped being so; its creation if it has no such condition.
    pub fn readiness_changed(&self) -> Option<Timestamp> {
        let ready = condition(&self.status.conditions, "Ready");
        ready.and_then(|(_, ready)| ready.last_transition_time).or(self.metadata.creation_timestamp)
    }

    /// The container that `kubectl logs` picks.
    pub fn default_container(&self) -> Option<&str> {
        let first = || self.spec.containers.first().map(|container| &*container.name);
        self.metadata.annotations.get("kubectl.kubernetes.io/default-container").or_else(first)
    }

    /// Init and main container statuses, each with the list's field name and its index there.
    pub fn statuses(&self) -> impl Iterator<Item = (&'static str, usize, &ContainerStatus)> {
        indexed("status.initContainerStatuses", &self.status.init_container_statuses)
            .chain(indexed("status.containerStatuses", &self.status.container_statuses))
    }
}

fn indexed<'a, T>(field: &'static str, list: &'a [T]) -> impl Iterator<Item = (&'static str, usize, &'a T)> {
    list.iter().enumerate().map(move |(index, item)| (field, index, item))
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodSpec {
    pub containers: Pooled<Container>,
    pub init_containers: Pooled<Container>,
    pub node_name: Word,
    pub node_selector: Labels,
    pub affinity: Affinity,
    #[serde(deserialize_with = "shared::part")]
    pub tolerations: List<Toleration>,
    pub readiness_gates: List<ReadinessGate>,
    pub host_network: bool,
    pub service_account_name: Word,
    pub volumes: List<Volume>,
    #[serde(deserialize_with = "shared::part")]
    pub image_pull_secrets: List<Named>,
    pub scheduler_name: Word,
    pub scheduling_gates: List<Named>,
    #[serde(deserialize_with = "shared::part")]
    pub topology_spread_constraints: List<Spread>,
    pub overhead: Labels,
    /// Requests and limits for the pod as a whole.
    pub resources: Resources,
    pub dns_policy: Word,
    pub dns_config: Option<Box<DnsConfig>>,
    #[serde(deserialize_with = "shared::part")]
    pub security_context: Option<Arc<SecurityContext>>,
}

#[derive(Debug, Default, Clone, PartialEq, Deserialize)]
#[serde(default)]
pub struct DnsConfig {
    pub nameservers: List<Str>,
    pub searches: List<Str>,
}

impl PodSpec {
    /// Init and main containers, each with the list's field name (relative to the spec) and its index.
    pub fn all_containers(&self) -> impl Iterator<Item = (&'static str, usize, &Container)> {
        indexed("initContainers", &self.init_containers).chain(indexed("containers", &self.containers))
    }

    /// The containers that run for the pod's whole life: the main ones, then sidecars.
    pub fn long_running(&self) -> impl Iterator<Item = &Container> {
        self.containers.iter().chain(self.init_containers.iter().filter(|init| init.is_sidecar()))
    }

    pub fn tolerates(&self, taint: &Taint) -> bool {
        self.tolerations.iter().any(|toleration| {
            (toleration.effect.is_empty() || toleration.effect == taint.effect)
                && (toleration.key.is_empty() || toleration.key == taint.key)
                && toleration.admits(&taint.value)
        })
    }
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ReadinessGate {
    pub condition_type: Str,
}

#[derive(Debug, Default, Clone, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Volume {
    pub name: Str,
    pub persistent_volume_claim: Option<Box<Named>>,
    pub config_map: Option<Box<Named>>,
    pub secret: Option<Box<Named>>,
    pub ephemeral: Option<Present>,
    pub empty_dir: Option<Present>,
    pub host_path: Option<Present>,
}
