//! These are the fields of a container's spec that rules read.

use std::sync::Arc;

use serde::Deserialize;

use crate::model::pool::has_pool;
use crate::model::{Labels, List, Pooled, Port, Protocol, Str, Word, shared};

#[derive(Debug, Default, Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Container {
    pub name: Str,
    pub image: Str,
    #[serde(deserialize_with = "shared::part")]
    pub command: List<Str>,
    #[serde(deserialize_with = "shared::part")]
    pub args: List<Str>,
    #[serde(deserialize_with = "shared::part")]
    pub env: Pooled<EnvVar>,
    #[serde(deserialize_with = "shared::part")]
    pub env_from: Pooled<ConfigSource>,
    #[serde(deserialize_with = "shared::part")]
    pub ports: List<ContainerPort>,
    pub resources: Resources,
    #[serde(deserialize_with = "shared::part")]
    pub readiness_probe: Option<Arc<Probe>>,
    #[serde(deserialize_with = "shared::part")]
    pub liveness_probe: Option<Arc<Probe>>,
    #[serde(deserialize_with = "shared::part")]
    pub startup_probe: Option<Arc<Probe>>,
    pub lifecycle: Lifecycle,
    #[serde(deserialize_with = "mounts_without_token")]
    pub volume_mounts: List<Mount>,
    #[serde(deserialize_with = "shared::part")]
    pub security_context: Option<Arc<SecurityContext>>,
    pub restart_policy: Word,
}
// Variables are pooled by themselves too: the API server adds requests to a pod's containers, so that they often
// differ from their template's as a whole.
has_pool!(Container, EnvVar, ConfigSource);

impl Container {
    pub fn is_sidecar(&self) -> bool {
        self.restart_policy == "Always"
    }

    pub fn probes(&self) -> impl Iterator<Item = (&'static str, &Probe)> {
        [
            ("readinessProbe", &self.readiness_probe),
            ("livenessProbe", &self.liveness_probe),
            ("startupProbe", &self.startup_probe),
        ]
        .into_iter()
        .filter_map(|(field, probe)| Some((field, probe.as_deref()?)))
    }
}

#[derive(Debug, Default, Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EnvVar {
    pub name: Word,
    /// May hold a secret when the input was not masked, so never print it.
    pub value: Str,
    pub value_from: Option<Box<ConfigSource>>,
}

/// A reference from `env[].valueFrom` or `envFrom[]`.
#[derive(Debug, Default, Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(default)]
pub struct ConfigSource {
    #[serde(rename = "configMapRef", alias = "configMapKeyRef")]
    pub config_map: Option<Named>,
    #[serde(rename = "secretRef", alias = "secretKeyRef")]
    pub secret: Option<Named>,
}

#[derive(Debug, Default, Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(default)]
pub struct Named {
    #[serde(alias = "claimName", alias = "secretName")]
    pub name: Str,
    pub key: Word,
    pub optional: bool,
}

#[derive(Debug, Default, Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerPort {
    pub name: Str,
    pub container_port: u32,
    pub host_port: u32,
    #[serde(rename = "hostIP")]
    pub host_ip: Word,
    pub protocol: Protocol,
}

/// A pod's or a container's.
#[derive(Debug, Default, Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SecurityContext {
    pub run_as_user: Option<i64>,
    pub run_as_group: Option<i64>,
    pub fs_group: Option<i64>,
    pub read_only_root_filesystem: Option<bool>,
}

#[derive(Debug, Default, Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Mount {
    pub name: Word,
    pub mount_path: Word,
    pub sub_path: Word,
    pub read_only: bool,
}

/// Each pod's token has a mount of another name, which would keep equal containers from being shared. It comes last.
fn mounts_without_token<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<List<Mount>, D::Error> {
    shared::part_from(deserializer, |mut mounts: Vec<Mount>| {
        mounts.pop_if(|mount| mount.name.starts_with("kube-api-access-"));
        mounts.into()
    })
}

#[derive(Debug, Default, Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(default)]
pub struct Resources {
    pub requests: Labels,
    pub limits: Labels,
}

#[derive(Debug, Default, Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Probe {
    pub http_get: Option<ProbeTarget>,
    pub tcp_socket: Option<ProbeTarget>,
    pub grpc: Option<ProbeTarget>,
    pub exec: Option<Exec>,
    pub timeout_seconds: u32,
    pub initial_delay_seconds: u32,
    pub period_seconds: u32,
    pub failure_threshold: u32,
}

impl Probe {
    pub fn period(&self) -> u32 {
        if self.period_seconds == 0 { 10 } else { self.period_seconds }
    }

    pub fn failures_allowed(&self) -> u32 {
        if self.failure_threshold == 0 { 3 } else { self.failure_threshold }
    }

    /// None for an exec probe.
    pub fn target(&self) -> Option<&ProbeTarget> {
        self.http_get.as_ref().or(self.tcp_socket.as_ref()).or(self.grpc.as_ref())
    }
}

#[derive(Debug, Default, Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(default)]
pub struct Exec {
    pub command: List<Str>,
}

#[derive(Debug, Default, Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(default)]
pub struct ProbeTarget {
    pub path: Word,
    pub port: Port,
    pub scheme: Word,
    pub host: Word,
}

#[derive(Debug, Default, Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Lifecycle {
    pub pre_stop: Option<Present>,
}

/// A field of which only the presence matters.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Deserialize)]
pub struct Present {}
