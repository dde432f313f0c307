//! Lists the differences that are no change: fields that change by themselves, and the defaults that the API server
//! fills in.
//!
//! A field is named here by its outline, which is its path with a leading dot and without list keys.

use serde_json::Value;

use crate::model::{LAST_APPLIED, quantity};

/// Which fields are compared. Each scope leaves out more than the one before.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FieldSet {
    Everything,
    /// Without heartbeats, counters, bookkeeping and defaults.
    State,
    /// Only what somebody sets, so also without the status and what controllers fill in.
    Settings,
}

const NEVER: [&str; 3] = [".metadata.managedFields", ".kind", ".apiVersion"];

/// Fields that change by themselves, by the end of the outline.
const NOISE: [&str; 16] = [
    ".metadata.resourceVersion",
    ".metadata.generation",
    ".metadata.selfLink",
    ".observedGeneration",
    ".conditions.lastHeartbeatTime",
    ".conditions.lastProbeTime",
    ".conditions.lastUpdateTime",
    ".targetRef.resourceVersion",
    ".spec.renewTime",
    ".status.images",
    ".status.currentMetrics",
    ".status.currentCPUUtilizationPercentage",
    ".status.lastScheduleTime",
    ".status.lastSuccessfulTime",
    ".status.used",
    ".etag",
];

/// What the API server and controllers write outside the status, by the end of the outline.
const FILLED_IN: [&str; 13] = [
    ".metadata.uid",
    ".metadata.creationTimestamp",
    ".metadata.deletionTimestamp",
    ".metadata.deletionGracePeriodSeconds",
    ".metadata.labels.pod-template-hash",
    ".spec.serviceAccount",
    ".spec.volumeName",
    ".spec.claimRef",
    ".spec.podCIDR",
    ".spec.podCIDRs",
    ".spec.providerID",
    ".spec.template.$patch",
    ".spec.templateGeneration",
];

/// Annotations that tools keep for themselves, by their start.
const BOOKKEEPING: [&str; 7] = [
    LAST_APPLIED,
    "deployment.kubernetes.io/",
    "deprecated.daemonset.template.generation",
    "control-plane.alpha.kubernetes.io/leader",
    "endpoints.kubernetes.io/last-change-trigger-time",
    "autoscaling.alpha.kubernetes.io/c",
    "cluster-autoscaler.kubernetes.io/last-updated",
];

/// Annotations in which controllers report, by their start.
const REPORTS: [&str; 7] = [
    "pv.kubernetes.io/",
    "volume.kubernetes.io/",
    "volume.beta.kubernetes.io/storage-provisioner",
    "cloud.google.com/neg-status",
    "ingress.kubernetes.io/backends",
    "cni.projectcalico.org/",
    "csi.volume.kubernetes.io/nodeid",
];

/// A request in an audit log lacks these, and the stored object has them. By the end of the outline; `*` is any value.
const DEFAULTS: [(&str, &str); 37] = [
    (".dnsPolicy", "ClusterFirst"),
    (".restartPolicy", "Always"),
    (".schedulerName", "default-scheduler"),
    (".terminationGracePeriodSeconds", "30"),
    (".terminationMessagePath", "/dev/termination-log"),
    (".terminationMessagePolicy", "File"),
    (".imagePullPolicy", "*"),
    (".protocol", "TCP"),
    (".httpGet.scheme", "HTTP"),
    (".httpGet.path", "/"),
    ("Probe.timeoutSeconds", "1"),
    ("Probe.periodSeconds", "10"),
    ("Probe.successThreshold", "1"),
    ("Probe.failureThreshold", "3"),
    (".defaultMode", "420"),
    (".fieldRef.apiVersion", "v1"),
    (".revisionHistoryLimit", "10"),
    (".progressDeadlineSeconds", "600"),
    ("trategy.type", "RollingUpdate"),
    (".rollingUpdate.maxSurge", "25%"),
    (".rollingUpdate.maxSurge", "0"),
    (".rollingUpdate.maxUnavailable", "25%"),
    (".rollingUpdate.partition", "0"),
    (".podManagementPolicy", "OrderedReady"),
    (".whenDeleted", "Retain"),
    (".whenScaled", "Retain"),
    (".volumeMode", "Filesystem"),
    (".spec.type", "ClusterIP"),
    (".spec.sessionAffinity", "None"),
    (".spec.clusterIP", "*"),
    (".spec.clusterIPs", "*"),
    (".spec.ipFamilies", "*"),
    (".spec.ipFamilyPolicy", "SingleStack"),
    ("ternalTrafficPolicy", "Cluster"),
    (".allocateLoadBalancerNodePorts", "true"),
    (".ports.nodePort", "*"),
    (".ports.targetPort", "*"),
];

/// The one field of a status that somebody decides.
const KUBELET_VERSION: &str = ".status.nodeInfo.kubeletVersion";

pub fn is_bookkeeping(annotation: &str) -> bool {
    BOOKKEEPING.iter().any(|start| annotation.starts_with(start))
}

impl FieldSet {
    pub fn skips(self, outline: &str, path: &str) -> bool {
        let ends_with = |ends: &[&str]| ends.iter().any(|end| outline.ends_with(end));
        let annotation = outline.strip_prefix(".metadata.annotations.").unwrap_or_default();
        let is_noise = || ends_with(&NOISE) || is_bookkeeping(annotation);
        let is_reported = || {
            let is_status = outline.starts_with(".status.") && !KUBELET_VERSION.starts_with(outline);
            // The node controller mirrors a cordon and each condition in a taint.
            let is_mirror = path.starts_with("spec.taints[key=node.kubernetes.io/");
            is_status || is_mirror || ends_with(&FILLED_IN) || REPORTS.iter().any(|start| annotation.starts_with(start))
        };
        NEVER.contains(&outline) || self >= Self::State && is_noise() || self == Self::Settings && is_reported()
    }

    /// Whether the API server stores the two values alike.
    pub fn equates(self, outline: &str, one: &Value, other: &Value) -> bool {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
        match (one, other) {
            _ if self == Self::Everything => false,
            (Value::Null, set) | (set, Value::Null) => DEFAULTS
                .iter()
                .any(|(end, default)| outline.ends_with(end) && (*default == "*" || *default == text(set))),
            _ if outline.contains(".resources.") => {
                quantity::parse(&text(one)).is_some_and(|amount| Some(amount) == quantity::parse(&text(other)))
            }
            _ => false,
        }
    }
}
