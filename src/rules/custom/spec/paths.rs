//! This module knows where troubleshoot keeps things in its bundles. A spec names files by these paths, whichever tool
//! collected them.

use itertools::Itertools;

use crate::model::{LogSource, kinds};

/// Inside a snapshot of our bundles, this holds the files that only a spec asks for, at troubleshoot's paths.
pub const SPEC_FOLDER: &str = "spec/";
pub const VERSION: &str = "cluster-info/cluster_version.json";
pub const NODE_METRICS: &str = "node-metrics";
pub const POD_LOGS: &str = "cluster-resources/pods/logs";
pub const PULL_SECRETS: &str = "cluster-resources/image-pull-secrets";

/// The kinds whose file is not named by their plural. troubleshoot: pkg/constants/constants.go
const RENAMED: [(&str, &str); 11] = [
    ("CustomResourceDefinition", "custom-resource-definitions"),
    ("Ingress", "ingress"),
    ("IngressClass", "ingress-classes"),
    ("MutatingWebhookConfiguration", "mutating-webhook-configurations"),
    ("NetworkPolicy", "network-policy"),
    ("PersistentVolume", "pvs"),
    ("PersistentVolumeClaim", "pvcs"),
    ("PodDisruptionBudget", "pod-disruption-budgets"),
    ("ResourceQuota", "resource-quota"),
    ("StorageClass", "storage-classes"),
    ("ValidatingWebhookConfiguration", "validating-webhook-configurations"),
];

/// Joins the parts of a path, without empty names and `.`. A spec may start a path with a slash.
pub fn join(parts: &[&str]) -> String {
    parts.iter().flat_map(|part| part.split('/')).filter(|name| !["", "."].contains(name)).join("/")
}

/// The list that holds the objects of a resource, such as `deployments.apps`, without the ending of its name.
pub fn list(resource: &str, namespace: &str) -> String {
    let (plural, group) = resource.split_once('.').unwrap_or((resource, ""));
    let known = kinds::lookup(resource);
    if known.map_or(group.contains('.') && !group.ends_with(".k8s.io"), kinds::Kind::is_custom) {
        return join(&["cluster-resources/custom-resources", resource, namespace]);
    }
    let renamed = RENAMED.iter().find(|(kind, _)| known.is_some_and(|known| known.name == *kind));
    join(&["cluster-resources", renamed.map_or(plural, |(_, name)| name), namespace])
}

/// A log below the folder of a `logs` collector.
pub fn linked_log(folder: &str, source: &LogSource) -> String {
    let ending = if source.previous { "-previous.log" } else { ".log" };
    join(&[folder, &source.pod, &source.container]) + ending
}

pub fn log(source: &LogSource) -> String {
    linked_log(&format!("{POD_LOGS}/{}", source.namespace), source)
}

/// What the `secret` or `configMap` collector writes of one object.
pub fn keys(is_secret: bool, namespace: &str, name: &str, key: &str) -> String {
    join(&[if is_secret { "secrets" } else { "configmaps" }, namespace, name, key]) + ".json"
}
