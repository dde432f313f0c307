//! Builds the commands and words that the findings of several families share.

use serde_json::{Value, json};

use crate::facts::manager::Manager;
use crate::model::{Meta, Pod, Subject};

use crate::wording::shell::{self, sh};

/// The keys that lead from a workload to its pods' spec.
pub fn spec_path(workload: &Subject) -> &'static [&'static str] {
    let path = &["spec", "jobTemplate", "spec", "template", "spec"];
    if workload.kind == "CronJob" { path } else { &path[2..] }
}

/// Changes a workload's pod template by a strategic merge patch of its `spec`.
pub fn patch_template(workload: &Subject, spec: Value) -> String {
    let patch = spec_path(workload).iter().rev().fold(spec, |inner, key| json!({*key: inner}));
    shell::patch(workload, "strategic", &patch)
}

pub fn pods_on_node(node: &str) -> String {
    sh!(
        "kubectl get pods -A -o wide --field-selector {}",
        format!("spec.nodeName={}", shell::name(node, "FILL_IN_NODE"))
    )
}

/// `node a`, for a sentence. A paste may not name it.
pub fn node_title(pod: &Pod) -> String {
    if pod.spec.node_name.is_empty() { "its node".into() } else { format!("node {}", pod.spec.node_name) }
}

/// Adds to the text of a fix where else the change belongs, if something would write over it.
pub fn with_manager(text: String, object: Option<&Meta>) -> String {
    match object.and_then(Manager::of) {
        Some(manager) => format!("{text}. Change it in {} too, or the change will be undone", manager.source),
        None => text,
    }
}

/// The JSON patch that removes an object's first finalizer. It fails if that is no longer `name`.
pub fn remove_finalizer(name: &str) -> Value {
    let path = "/metadata/finalizers/0";
    json!([{"op": "test", "path": path, "value": name}, {"op": "remove", "path": path}])
}
