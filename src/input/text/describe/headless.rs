//! People often leave out the lines with an object's name. Its events then tell its kind, and often its name.

use super::events;
use super::outline::OutlineEntry;
use crate::input::text::event::EventRow;
use crate::mask::pattern;

#[rustfmt::skip]
const POD_REASONS: &[&str] = &[
    "Scheduled", "FailedScheduling", "Pulling", "Pulled", "Failed", "BackOff", "Unhealthy", "Killing", "FailedMount",
    "FailedAttachVolume", "FailedCreatePodSandBox", "NetworkNotReady", "FailedPostStartHook", "InspectFailed",
];

#[rustfmt::skip]
const NODE_REASONS: &[&str] = &[
    "ImageGCFailed", "FreeDiskSpaceFailed", "EvictionThresholdMet", "SystemOOM", "ContainerGCFailed", "Rebooted",
    "KubeletSetupFailed", "CIDRNotAvailable", "OOMKilling",
];

/// The kind of an object of which a paste shows events or conditions, and nothing that tells what it is.
pub const UNKNOWN_KIND: &str = "Object";

/// Stands for the name of an object of a kind, as in `POD-NAME`.
pub fn placeholder(kind: &str) -> String {
    format!("{}-NAME", kind.to_uppercase())
}

/// The kind that its events are about. Unless it is a pod, only a warning counts: any other event leaves nothing to judge.
pub fn kind(root: &OutlineEntry) -> Option<&'static str> {
    let of_event = |row: &EventRow| match (row.reason, row.source) {
        (reason, _) if POD_REASONS.contains(&reason) => Some("Pod"),
        (reason, _) if NODE_REASONS.contains(&reason) => Some("Node"),
        ("Evicted" | "FailedKillPod" | "FailedPreStopHook" | "FailedMapVolume" | "DNSConfigForming", _) => Some("Pod"),
        ("ProvisioningFailed" | "FailedBinding", _) => Some("PersistentVolumeClaim"),
        ("SyncLoadBalancerFailed" | "AllocationFailed", _) => Some("Service"),
        ("FailedCreate", "replicaset-controller") => Some("ReplicaSet"),
        ("FailedCreate", "replication-controller") => Some("ReplicationController"),
        ("FailedCreate", "statefulset-controller") => Some("StatefulSet"),
        ("FailedCreate", "daemonset-controller") => Some("DaemonSet"),
        ("FailedCreate", "job-controller") => Some("Job"),
        (reason, "horizontal-pod-autoscaler") if reason.ends_with("Metric") => Some("HorizontalPodAutoscaler"),
        _ => None,
    };
    events::rows(root).iter().find_map(|(row, ..)| of_event(row))
}

pub fn has_warning(root: &OutlineEntry) -> bool {
    events::rows(root).iter().any(|(row, ..)| row.r#type == "Warning")
}

/// The namespace and the name that the messages of its events give. The namespace may be empty.
pub fn name<'a>(root: &OutlineEntry<'a>, kind: &str) -> Option<(&'a str, &'a str)> {
    let patterns = match kind {
        _ if root.has("Name") => return None,
        "Pod" => vec![
            pattern!(r"^Successfully assigned (?:(?<namespace>[^ /]+)/)?(?<name>[^ /]+)"),
            pattern!(r#"\bpod:? \\?"?(?<name>[a-z0-9.-]+)_(?<namespace>[a-z0-9-]+)[("\\]"#),
            pattern!(r#"\bfor pod "(?<namespace>[a-z0-9-]+)"/"(?<name>[a-z0-9.-]+)""#),
        ],
        "PersistentVolumeClaim" | "Service" => {
            vec![pattern!(r#"\bfor (?:claim )?"(?<namespace>[a-z0-9-]+)/(?<name>[a-z0-9.-]+)""#)]
        }
        "StatefulSet" => vec![pattern!(r" in StatefulSet (?<name>[a-z0-9.-]+) ")],
        // The others name their pods after themselves.
        "ReplicaSet" | "ReplicationController" | "DaemonSet" | "Job" => {
            vec![pattern!(
                r#"(?:pods "|Created pod: )(?<name>[a-z0-9.-]+)-(?:[a-z0-9]{5})?(?:"|$)"#,
                r"(?:.* service account (?<namespace>[a-z0-9-]+)/)?",
            )]
        }
        _ => return None,
    };
    let rows = events::rows(root);
    let found = patterns.iter().find_map(|pattern| rows.iter().find_map(|(row, ..)| pattern.captures(row.message)))?;
    Some((found.name("namespace").map_or("", |namespace| namespace.as_str()), found.name("name")?.as_str()))
}
