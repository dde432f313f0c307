//! A pod failed, and nothing will run it again or its node turned it away.

use super::affected::Affected;
use super::commands::node_title;
use super::{PodRule, crash_loop, evicted, logs};
use crate::facts::container::containers_of;
use crate::model::{Cluster, Code, Effect, Finding, Fix, Found, Pod, Reason, Severity};
use crate::wording::words::brief;

pub const CODE: Code = Code {
    id: "pod.failed",
    effect: Effect::PodsFail,
    title: "A pod without a workload failed, or a kubelet turned a pod away",
    fires: "A pod that no workload owns is in the phase Failed, or a kubelet rejected a pod that was bound to it \
            (OutOfcpu, NodeAffinity, UnexpectedAdmissionError). It is a note unless a Service is left without a pod.",
    quiet: "Failed pods of Jobs, which have workload.job-failed, and pods that ended with their node's shutdown.",
    advice: "Read its log and create it again. Run anything that serves traffic under a Deployment.",
};

pub(super) const RULE: PodRule = PodRule { applies: |facts, pod| applies(facts, pod), explain };

/// `admissionRejectionReasons` in `pkg/kubelet/kubelet.go`, without evictions and shutdowns.
fn is_rejected(pod: &Pod) -> bool {
    const REASONS: [&str; 12] = [
        "UnexpectedAdmissionError",
        "NodeAffinity",
        "NodePorts",
        "SysctlForbidden",
        "AppArmor",
        "PodOSNotSupported",
        "PodOSSelectorNodeLabelDoesNotMatch",
        "TopologyAffinityError",
        "SMTAlignmentError",
        "VolumeAttachmentLimitExceeded",
        "InvalidNodeInfo",
        "TaintToleration",
    ];
    let (reason, is_told) = (pod.status.reason.as_str(), pod.status.message.starts_with("Pod was rejected"));
    reason.starts_with("OutOf") || REASONS.contains(&reason) || is_told && reason != "NodeShutdown"
}

fn reason(rejection: &str) -> Option<Reason> {
    match rejection {
        "OutOfcpu" => Some(Reason::InsufficientCpu),
        "OutOfmemory" => Some(Reason::InsufficientMemory),
        "NodeAffinity" => Some(Reason::NodeAffinity),
        "NodePorts" => Some(Reason::HostPort),
        "TaintToleration" => Some(Reason::Taint),
        _ => rejection.starts_with("OutOf").then_some(Reason::InsufficientResource),
    }
}

fn applies(cluster: &Cluster, pod: &Found<Pod>) -> bool {
    pod.status.phase == "Failed" && (is_rejected(pod) || cluster.top_owner(pod).kind == "Pod")
}

fn explain(affected: &Affected) -> Option<Finding> {
    let pod = affected.pod;
    let finding = match containers_of(pod)
        .find_map(|container| Some((container, container.exit().filter(|exit| exit.exit_code != 0)?)))
    {
        _ if is_rejected(pod) => affected
            .finding(&CODE, format!("was turned away by {}: {}", node_title(pod), pod.status.reason))
            .reason(reason(&pod.status.reason))
            .fix(Fix::run(
                "Give the node what the message says it lacks, or remove nodeName so that the scheduler picks \
                 a node that fits. Then delete the failed pods",
                affected.delete_pods(),
            )),
        Some((container, exit)) => {
            let log = logs::excerpt(affected.facts, pod, &container.status.name, true);
            affected
                .finding(
                    &CODE,
                    format!("failed and is not restarted: {} {}", container.title(), crash_loop::ending(exit)),
                )
                .details("log", log.error)
                .cite(container.cite_exit("exitCode"))
                .cite_all(log.lines)
                .fix(Fix::run("Read why, then create the pod again", logs::command(pod, &container.status.name, false)))
        }
        None => affected
            .finding(&CODE, "failed and is not restarted")
            .fix(Fix::advice("Delete the pod and create it again")),
    };
    let message = Some(&pod.status.message).filter(|message| !message.is_empty());
    let mut finding = finding
        .since(evicted::ended(pod))
        .details("message", message.map(|message| brief(message)))
        .cite(pod.cite("status.phase"));
    if !affected.is_outage() {
        finding.severity = Severity::Info;
    }
    // A pod that has been replaced does not explain why its replacement fails.
    Some(if affected.siblings.is_empty() {
        finding
    } else {
        Finding { severity: Severity::Info, ..finding }.effect(Effect::Leftover)
    })
}

#[cfg(test)]
mod tests {
    use crate::rules::pod::fixtures::*;
    use crate::testing::assert_says;

    #[test]
    fn only_a_pod_that_nothing_replaces_is_reported() {
        let owned = web("state: {terminated: {exitCode: 127}}").with("Pod", POD, "status: {phase: Failed}");
        assert_eq!(owned.codes("pod."), [""; 0]);
        let bare = owned.with("Pod", POD, "metadata: {ownerReferences: []}");
        assert_says(&bare.finding("pod.failed"), "exits with code 127 (a command or a library was not found)");
    }

    #[test]
    fn a_kubelets_rejection_counts_for_an_owned_pod_too() {
        let ended = |reason: &str| {
            let status = format!("status: {{phase: Failed, reason: {reason}, message: 'Pod was rejected: no'}}");
            web("").with("Pod", POD, &status).codes("pod.")
        };
        assert_eq!([ended("TopologyAffinityError"), ended("PodFeatureUnsupported")], [["pod.failed"]; 2]);
        assert_eq!(ended("NodeShutdown"), [""; 0]);
    }
}
