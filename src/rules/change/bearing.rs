//! Lists which fields can cause which fault, so that a new label is not blamed for a failed image pull. Where a
//! finding's mechanism is not known, any field can.

use crate::changes::Edit;
use crate::model::{Finding, Reason, quantity};

const PROGRAM: &[&str] = &["image", "command", "args", "env", "envFrom"];

pub enum SuspectFields {
    AnyField,
    /// The fields whose paths have one of these steps.
    Fields(&'static [&'static str]),
    /// A memory limit that was cut, or else the program that needs more.
    Memory,
    /// This image, and the means to pull it.
    Image(String),
}

impl SuspectFields {
    pub fn of(finding: &Finding) -> Self {
        let reason = finding.reason.map_or("", Reason::as_str);
        let is_of_probe = ["liveness-", "readiness-", "startup-"].iter().any(|start| reason.starts_with(start));
        Self::Fields(match (finding.code, reason) {
            ("pod.image-pull", _) => {
                return Self::Image(
                    finding.values.get("image").and_then(|image| image.as_str()).unwrap_or_default().into(),
                );
            }
            ("pod.oom-killed", _) | (_, "memory-limit") => return Self::Memory,
            ("pod.unschedulable", _) => &[
                "nodeSelector",
                "affinity",
                "tolerations",
                "topologySpreadConstraints",
                "resources",
                "hostPort",
                "hostNetwork",
                "schedulerName",
                "runtimeClassName",
            ],
            ("pod.volume-pending", _) => &["volumes"],
            ("pod.missing-config", _) => &["env", "envFrom", "volumes"],
            ("pod.readiness-gate", _) => &["readinessGates"],
            ("pod.stuck-terminating", _) => &[],
            ("pod.evicted", "disk-full") => {
                &["volumes", "volumeMounts", "ephemeral-storage", "image", "command", "args", "env", "envFrom"]
            }
            ("pod.evicted", _) | (_, "disk-full") => &["volumes", "volumeMounts", "ephemeral-storage"],
            _ if is_of_probe => &[
                "livenessProbe",
                "readinessProbe",
                "startupProbe",
                "ports",
                "image",
                "command",
                "args",
                "env",
                "envFrom",
            ],
            (_, "quota-cpu" | "quota-memory" | "limit-range") => &["resources"],
            (_, "service-account-missing") => &["serviceAccountName"],
            (_, "dns-config") => &["dnsPolicy", "dnsConfig", "hostNetwork"],
            (_, "address-wrong" | "dependency-credentials") => {
                &["command", "args", "env", "envFrom", "volumes", "hostAliases"]
            }
            (_, "dependency-connections") => &["command", "args", "env", "envFrom"],
            (_, "policy-ingress" | "policy-egress") => &["labels"],
            (
                _,
                "quota-pods"
                | "webhook-down"
                | "scaled-to-zero"
                | "kubelet-down"
                | "runtime-down"
                | "kube-proxy-down"
                | "network-plugin"
                | "pod-addresses"
                | "node-pressure"
                | "scheduler-down"
                | "controller-manager-down",
            ) => &[],
            _ => return Self::AnyField,
        })
    }

    pub fn admits(&self, edit: &Edit) -> bool {
        let difference = &edit.difference;
        let has_step = |steps: &[&str]| difference.path.split(['.', '[']).any(|step| steps.contains(&step));
        let is_whole_container = difference.path.ends_with(']') && difference.after.get("image").is_some();
        match self {
            // A chart stamps a checksum on the pods only to restart them.
            Self::AnyField => !edit.is_restart() && !difference.path.contains(".annotations.checksum"),
            Self::Fields(steps) => has_step(steps) || is_whole_container && steps.contains(&"resources"),
            Self::Memory if difference.path.ends_with(".limits.memory") => {
                let [before, after] =
                    [&difference.before, &difference.after].map(|limit| quantity::parse(limit.as_str()?));
                after.is_some_and(|after| before.is_none_or(|before| before > after))
            }
            Self::Memory => has_step(PROGRAM),
            Self::Image(image) => {
                difference.after == *image
                    || difference.after["image"] == *image
                    || has_step(&["imagePullSecrets", "imagePullPolicy", "serviceAccountName"])
            }
        }
    }
}

/// Whether more pods can cause the fault, by using up something that is limited.
pub fn is_shortage(finding: &Finding) -> bool {
    let reason = finding.reason.map_or("", Reason::as_str);
    reason.starts_with("quota-")
        || reason.starts_with("insufficient-")
        || matches!(
            reason,
            "pod-addresses" | "host-port" | "pod-anti-affinity" | "volume-attached" | "dependency-connections"
        )
}
