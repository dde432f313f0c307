//! A deleted pod does not go away.

use super::affected::Affected;
use super::commands::{node_title, remove_finalizer};
use super::{PodRule, is_on_down_node, last_warning};
use crate::model::{Code, Effect, Finding, Fix, Reason, Severity, condition};
use crate::wording::shell::{self, kubectl};
use crate::wording::words::{brief, some};

pub const CODE: Code = Code {
    id: "pod.stuck-terminating",
    effect: Effect::PodsFail,
    title: "A deleted pod does not go away",
    fires: "A pod is still there five minutes after its grace period ended. It is a warning for a StatefulSet, which \
            cannot replace the pod until it is gone, and otherwise a note.",
    quiet: "A pod within its grace period, however long that is.",
    advice: "Repair the node, or the controller that owns the finalizer. Force the deletion only when the containers are \
             known to have stopped: otherwise two pods can write to one volume.",
};

/// `deletionTimestamp` is the end of the grace period, not the time of the request.
pub(super) const RULE: PodRule = PodRule {
    applies: |cluster, pod| cluster.age(pod.metadata.deletion_timestamp).is_some_and(|late| late >= 300),
    explain,
};

fn explain(affected: &Affected) -> Option<Finding> {
    let (cluster, pod) = (affected.facts, affected.pod);
    let (node, finalizers) = (node_title(pod), &pod.metadata.finalizers);
    let force =
        |text: String| Fix::run(text, format!("{} --force --grace-period=0", kubectl("delete", &pod.subject())));
    let ready = cluster.node(&pod.spec.node_name).and_then(|node| condition(&node.status.conditions, "Ready"));
    let is_reporting =
        ready.is_some_and(|(_, ready)| ready.is_true() || ready.status == "False" && !ready.message.is_empty());
    let still_runs = is_reporting && pod.statuses().any(|(.., status)| status.state.running.is_some());
    let (cause, fix) = if still_runs {
        (
            format!("the kubelet on {node} has not stopped it"),
            Fix::advice(format!(
                "Read the journals of the kubelet and the runtime on {node}. Do not force the deletion: its containers still run"
            )),
        )
    } else if is_on_down_node(cluster, pod) {
        (
            format!("{node} cannot confirm that it stopped"),
            force(format!("Only if {node} is powered off, force the deletion")),
        )
    } else if finalizers.is_empty() {
        (
            format!("the kubelet on {node} has not stopped it"),
            force("Once its containers have stopped on the node, force the deletion".into()),
        )
    } else {
        let steps = remove_finalizer(&finalizers[0]);
        let text =
            format!("Repair the controller of {}. Only if it is gone for good, skip its clean-up", finalizers[0]);
        (
            format!("the finalizer {} holds it", some(finalizers)),
            Fix::run(text, shell::patch(&pod.subject(), "json", &steps)),
        )
    };
    let event = last_warning(cluster, pod, |event| event.reason == "FailedKillPod");
    let mut finding = affected
        .finding(&CODE, format!("has a deleted pod that does not go away: {cause}"))
        .reason((!finalizers.is_empty() && !still_runs && !is_on_down_node(cluster, pod)).then_some(Reason::Finalizer))
        .since(pod.metadata.deletion_timestamp)
        .details("message", event.map(|event| brief(event.text())))
        .cite(pod.cite("metadata.deletionTimestamp"))
        .fix(fix)
        .because_of(affected.nodes(), &[Effect::NodeDown]);
    if affected.subject.kind != "StatefulSet" {
        finding.severity = Severity::Info;
    }
    Some(finding)
}

#[cfg(test)]
mod tests {
    use crate::rules::pod::fixtures::*;
    use crate::testing::assert_says;

    #[test]
    fn counts_from_the_end_of_the_grace_period() {
        let due = |time: &str| {
            let metadata =
                format!("metadata: {{deletionTimestamp: '2026-09-04T{time}Z', finalizers: [example.com/drain]}}");
            web(&crashing("Error", 1)).with("Pod", POD, &metadata)
        };
        assert_says(&due("11:30:00").finding("pod.stuck-terminating"), "the finalizer example.com/drain holds it");
        assert_eq!(due("12:30:00").codes("pod."), [""; 0]);
    }

    #[test]
    fn a_pod_that_is_known_to_run_is_not_deleted_by_force() {
        let fix = |state: &str| {
            let dump = with_node(web(state), "a", "{}").with(
                "Pod",
                POD,
                "metadata: {deletionTimestamp: '2026-09-04T11:30:00Z'}",
            );
            dump.finding("pod.stuck-terminating").fix.remove(0).command
        };
        assert_eq!(fix(&running("11:00:00")), None);
        assert!(fix("state: {terminated: {exitCode: 0}}").is_some_and(|command| command.contains("--force")));
    }
}
