//! These are the keys that kubectl's pkg/describe/describe.go prints. They tell where a line belongs when its indent is
//! lost.

use crate::input::text::line::PastedLine;

#[rustfmt::skip]
const TOP: &[&str] = &[
    "Name", "Namespace", "Labels", "Annotations", "CreationTimestamp", "Events", "Conditions", "Status", "Finalizers",
    "Controlled By", "Selector", "Type", "API Version", "Kind", "Metadata", "Spec",
    // Pod
    "Priority", "Priority Class Name", "PriorityClassName", "Runtime Class Name", "Service Account", "Node", "Start Time",
    "Termination Grace Period", "Reason", "Message", "SeccompProfile", "IP", "IPs", "NominatedNodeName", "Init Containers",
    "Containers", "Ephemeral Containers", "Readiness Gates", "Volumes", "QoS Class", "Node-Selectors", "Tolerations",
    "Topology Spread Constraints",
    // Workloads
    "Replicas", "StrategyType", "MinReadySeconds", "RollingUpdateStrategy", "Pod Template", "OldReplicaSets",
    "NewReplicaSet", "Pods Status", "Pods Statuses", "Update Strategy", "Volume Claims", "Service Name",
    "Pod Management Policy", "Node-Selector", "Desired Number of Nodes Scheduled", "Current Number of Nodes Scheduled",
    "Number of Nodes Scheduled with Up-to-date Pods", "Number of Nodes Scheduled with Available Pods",
    "Number of Nodes Misscheduled", "Parallelism", "Completions", "Completion Mode", "Suspend", "Backoff Limit",
    "Completed At", "Duration", "Active Deadline Seconds", "Completed Indexes", "Schedule", "Concurrency Policy", "Time Zone",
    "Successful Job History Limit", "Failed Job History Limit", "Starting Deadline Seconds", "Last Schedule Time",
    "Active Jobs", "Reference", "Metrics", "Min replicas", "Max replicas", "Behavior", "Deployment pods", "StatefulSet pods",
    "Min available", "Max unavailable",
    // Network
    "IP Family Policy", "IP Families", "External IPs", "Desired LoadBalancer IP", "External Name", "LoadBalancer Ingress",
    "Port", "TargetPort", "AppProtocol", "NodePort", "Endpoints", "Session Affinity", "External Traffic Policy",
    "Internal Traffic Policy", "HealthCheck NodePort", "LoadBalancer Source Ranges", "Traffic Distribution", "Subsets",
    "AddressType", "Ports", "Address", "Ingress Class", "Default backend", "TLS", "Rules", "Controller", "Created on",
    // Node
    "Roles", "Taints", "Unschedulable", "Lease", "Addresses", "Capacity", "Allocatable", "System Info", "PodCIDR", "PodCIDRs",
    "ProviderID", "Non-terminated Pods", "Allocated resources",
    // Storage and access
    "StorageClass", "Volume", "Access Modes", "VolumeMode", "DataSource", "Used By", "Mounted By", "Claim", "Reclaim Policy",
    "Node Affinity", "Source", "IsDefaultClass", "Provisioner", "Parameters", "AllowVolumeExpansion", "MountOptions",
    "ReclaimPolicy", "VolumeBindingMode", "AllowedTopologies", "Scopes", "Image pull secrets", "Mountable secrets", "Tokens",
    "Role", "Subjects", "PolicyRule", "Value", "GlobalDefault",
];

#[rustfmt::skip]
const TEMPLATE: &[&str] = &[
    "Labels", "Annotations", "Service Account", "Init Containers", "Containers", "Volumes", "Topology Spread Constraints",
    "Priority Class Name", "Node-Selectors", "Tolerations",
];

#[rustfmt::skip]
const CONTAINER: &[&str] = &[
    "Container ID", "Image", "Image ID", "Port", "Ports", "Host Port", "Host Ports", "SeccompProfile", "Command", "Args",
    "State", "Last State", "Ready", "Restart Count", "Limits", "Requests", "Liveness", "Readiness", "Startup",
    "Environment Variables from", "Environment", "Mounts", "Devices",
];

pub fn is_top(key: &str) -> bool {
    TOP.contains(&key)
}

pub fn is_of_container(key: &str) -> bool {
    CONTAINER.contains(&key)
}

/// Whether a line at the left edge is kubectl's own, as against a value's next line or prose.
pub fn is_heading(text: &str) -> bool {
    const BARE: [&str; 9] = [
        "Data",
        "BinaryData",
        "====",
        "Resource ",
        "Resource\t",
        "Type  ",
        "----",
        "No resource quota.",
        "No LimitRange resource.",
    ];
    let is_capitalised = |word: &str| word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
    let key = text.split_once(':').filter(|(_, value)| value.is_empty() || value.starts_with([' ', '\t']));
    key.is_some_and(|(key, value)| {
        is_top(key) || (value.is_empty() || value.starts_with("  ")) && key.split(' ').all(is_capitalised)
    }) || BARE.iter().any(|heading| text.starts_with(heading))
}

/// Works out how deep each line is in a description that has lost its indent. It holds the open entries, outermost first.
pub struct Nesting(Vec<Accepts>);

/// The keys that can stand below an entry.
#[derive(Clone, Copy)]
enum Accepts {
    Keys(&'static [&'static str]),
    /// Takes a name that is followed by one of `first`, and that name then takes `keys`.
    Named {
        first: &'static [&'static str],
        keys: &'static [&'static str],
    },
}

impl Nesting {
    pub fn new(starts_in_container: bool) -> Self {
        Self(Vec::from_iter(starts_in_container.then_some(Accepts::Keys(CONTAINER))))
    }

    pub fn depth(&mut self, key: &str, value: &str, next: Option<&PastedLine>) -> usize {
        let takes = |open: &Accepts| match open {
            Accepts::Keys(keys) => keys.contains(&key),
            Accepts::Named { first, .. } => {
                value.is_empty()
                    && key.starts_with(|c: char| !c.is_uppercase())
                    && next.is_some_and(|next| first.contains(&next.key()))
            }
        };
        let parent = self.0.iter().rposition(takes);
        if parent.is_none()
            && !is_top(key)
            && !(key.is_empty() && value.starts_with("Resource ") && value.ends_with(" Hard"))
        {
            return self.0.len() + 1;
        }
        self.0.truncate(parent.map_or(0, |parent| parent + 1));
        self.0.push(match (self.0.last(), key) {
            (Some(Accepts::Named { keys, .. }), _) => Accepts::Keys(keys),
            (_, "Pod Template") => Accepts::Keys(TEMPLATE),
            (_, "Containers" | "Init Containers" | "Ephemeral Containers") => {
                Accepts::Named { first: &["Container ID", "Image"], keys: CONTAINER }
            }
            (_, "Volumes") => Accepts::Named {
                first: &["Type"],
                keys: &[
                    "Type",
                    "Name",
                    "SecretName",
                    "ClaimName",
                    "ConfigMapName",
                    "Optional",
                    "Path",
                    "Driver",
                    "ReadOnly",
                ],
            },
            (_, "State" | "Last State") => {
                Accepts::Keys(&["Reason", "Message", "Exit Code", "Signal", "Started", "Finished"])
            }
            (_, "IPs") if value.is_empty() => Accepts::Keys(&["IP"]),
            (_, "Subsets") => Accepts::Keys(&["Addresses", "NotReadyAddresses", "Ports"]),
            (_, "Source") => Accepts::Keys(&["Type", "Path", "Driver", "Server"]),
            (_, "Role" | "DataSource") => Accepts::Keys(&["Kind", "Name"]),
            (_, "Volume Claims") => {
                Accepts::Keys(&["Name", "StorageClass", "Labels", "Annotations", "Capacity", "Access Modes"])
            }
            (_, "Endpoints") if value.is_empty() => Accepts::Keys(&["Conditions"]),
            _ => Accepts::Keys(&[]),
        });
        self.0.len()
    }
}
