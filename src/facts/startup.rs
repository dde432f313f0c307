//! Tells how far the kubelet has come with a pod that has a node, and what stops its sandbox. The messages are in
//! `catalogue/sandbox.yaml`.

use itertools::Itertools;
use serde::Deserialize;

use crate::catalogue::{RuleMessages, named};
use crate::model::{Cluster, Event, Found, Pod, condition};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SandboxFault {
    /// The pod's memory limit is too low for the runtime to set it up.
    Memory,
    /// The pod asks for a network, an address pool, a runtime handler, a name or a sysctl that cannot be had.
    OwnSettings,
    /// On AWS, the pod has security groups of its own, and so takes no address from the node.
    BranchInterface,
    /// The network plugin refuses this pod, and has connected a newer one on the same node.
    RefusedAlone,
    /// The node cannot pull the image that every pod's sandbox runs.
    PauseImage,
    RuntimeDown,
    Addresses,
    Network,
    Other,
}

/// How runc reports that its child was killed, which under a limit this low is for memory.
const KILLED: [&str; 3] = ["read init-p: connection reset", "final child's pid", "signal: killed"];
const TINY_LIMIT: f64 = 32.0 * 1_048_576.0;

/// Whether it has a node, and neither an address nor a container that has started.
pub fn awaits_sandbox(pod: &Found<Pod>) -> bool {
    let mut states = pod.statuses().map(|(.., status)| status.state.waiting.as_ref()).peekable();
    let is_waiting = match states.peek() {
        Some(_) => states.all(|it| it.is_some_and(|it| matches!(&*it.reason, "ContainerCreating" | "PodInitializing"))),
        None => pod.status.phase == "Pending",
    };
    let has_node = !pod.spec.node_name.is_empty() || !pod.knows("spec.nodeName") && pod.statuses().next().is_some();
    is_waiting && pod.is_active() && has_node && (pod.status.pod_ip.is_empty() || pod.spec.host_network)
}

/// Whether a paste shows only its later events, which cannot tell that it is new.
pub fn is_of_unknown_age(cluster: &Cluster, pod: &Found<Pod>) -> bool {
    pod.metadata.pasted
        && !pod.knows("metadata.deletionTimestamp")
        && !pod.knows("status.startTime")
        && cluster
            .events_of(pod)
            .iter()
            .map(|event| event.reason != "Scheduled" || event.last_seen().is_none())
            .all_equal_value()
            == Ok(true)
}

/// Seconds since it got its node.
pub fn time_on_node(cluster: &Cluster, pod: &Pod) -> i64 {
    let scheduled =
        condition(&pod.status.conditions, "PodScheduled").and_then(|(_, scheduled)| scheduled.last_transition_time);
    cluster.age(scheduled.or(pod.metadata.creation_timestamp)).unwrap_or(0)
}

/// The error of a sandbox that has failed for longer than it does in an ordinary start.
pub fn sandbox_failure<'a>(cluster: &Cluster<'a>, pod: &Found<Pod>) -> Option<(SandboxFault, &'a Found<Event>)> {
    if !awaits_sandbox(pod) {
        return None;
    }
    let steps = ["FailedCreatePodSandBox", "NetworkNotReady", "Pulling"];
    let last = cluster.events_of(pod).into_iter().rfind(|event| steps.contains(&event.reason.as_str()));
    let event = last.filter(|event| event.is_warning())?;
    let fault = match classify(pod, event.text()) {
        SandboxFault::Network if has_connected_a_newer_pod(cluster, pod) => SandboxFault::RefusedAlone,
        fault => fault,
    };
    // Addresses and plugins are often late on a new node. A limit does not change by itself.
    let patience = match fault {
        SandboxFault::Memory => 0,
        _ if pod.metadata.pasted && event.count() >= 3 || is_of_unknown_age(cluster, pod) => 0,
        SandboxFault::RuntimeDown | SandboxFault::OwnSettings => 30,
        _ if event.count() >= 4 => 45,
        _ => 120,
    };
    (time_on_node(cluster, pod) >= patience).then_some((fault, event))
}

/// Whether a pod that came to the same node well after this one has got its address.
fn has_connected_a_newer_pod(cluster: &Cluster, pod: &Pod) -> bool {
    let is_newer = |other: &Pod| time_on_node(cluster, other) + 60 < time_on_node(cluster, pod);
    let is_connected = |other: &Pod| !other.spec.host_network && !other.status.pod_ip.is_empty();
    !pod.spec.node_name.is_empty()
        && cluster
            .pods_on(&pod.spec.node_name)
            .iter()
            .any(|other| other.known.is_all() && is_connected(other) && is_newer(other))
}

pub fn classify(pod: &Pod, message: &str) -> SandboxFault {
    let message = message.to_lowercase();
    let has = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
    if has(&KILLED) && super::resources::limits(&pod.spec).get("memory").is_some_and(|limit| *limit < TINY_LIMIT) {
        return SandboxFault::Memory;
    }
    if has(&["failed to assign an ip"]) && super::resources::limits(&pod.spec).contains_key("vpc.amazonaws.com/pod-eni")
    {
        return SandboxFault::BranchInterface;
    }
    RuleMessages::Sandbox.first(&message).and_then(|hit| named(&hit.entry.sign)).unwrap_or(SandboxFault::Other)
}

#[cfg(test)]
mod tests {
    use super::{RuleMessages, SandboxFault, named};

    #[test]
    fn each_sign_of_the_catalogue_is_known() {
        for entry in RuleMessages::Sandbox.catalogue().entries(|_| true) {
            assert!(named::<SandboxFault>(&entry.sign).is_some(), "{}", entry.code.id);
        }
    }
}
