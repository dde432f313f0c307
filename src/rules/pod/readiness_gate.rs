//! A pod's containers are ready, and a readiness gate holds it back.

use super::affected::Affected;
use super::{PodRule, is_on_down_node};
use crate::model::{Cluster, Code, Condition, Effect, Finding, Fix, Found, Pod, condition};
use crate::wording::shell::kubectl;
use crate::wording::words::brief;

pub const CODE: Code = Code {
    id: "pod.readiness-gate",
    effect: Effect::PodsFail,
    title: "A readiness gate keeps a pod from being ready",
    fires: "A pod's containers are ready, and for five minutes a condition named in its readinessGates has not been True. \
            If nothing has reported on the gate at all, one minute is enough.",
    quiet: "The first five minutes, in which a load balancer registers the pod and checks its health.",
    advice: "Look at the controller that sets the condition, which is usually a load balancer's, and at that load \
             balancer's health check. The pod's own probes are not the cause.",
};

pub(super) const RULE: PodRule = PodRule { applies: |cluster, pod| gated(cluster, pod).is_some(), explain };

fn gated<'a>(cluster: &Cluster, pod: &'a Found<Pod>) -> Option<(usize, &'a Condition)> {
    let containers = condition(&pod.status.conditions, "ContainersReady").map(|(_, ready)| ready.last_transition_time);
    let waited = cluster.age(containers.flatten().max(pod.readiness_changed()))?;
    condition(&pod.status.conditions, "Ready").filter(|(_, ready)| {
        // A controller that knows of the pod says so at once, long before the health check passes.
        let patience = if ready.message.contains("does not exist") { 60 } else { 300 };
        ready.reason == "ReadinessGatesNotReady" && waited >= patience && !is_on_down_node(cluster, pod)
    })
}

fn explain(affected: &Affected) -> Option<Finding> {
    let pod = affected.pod;
    let (index, ready) = gated(affected.facts, pod)?;
    let gate = ready.message.split('"').nth(1).unwrap_or("a condition");
    let own = condition(&pod.status.conditions, gate).filter(|(_, gate)| !gate.message.is_empty());
    let advice = match own {
        Some(_) => "Make the load balancer's health check pass: its path, its port, and the firewall before it",
        None => "Nothing has reported on the gate, so check that its controller runs and still targets these pods",
    };
    let finding = affected
        .finding(&CODE, format!("is not ready: its containers are, but the readiness gate {gate} is not"))
        .details("gate", own.map(|(_, gate)| brief(&gate.message)))
        .cite(pod.cite(format!("status.conditions[{index}].reason")))
        .fix(Fix::run(advice, kubectl("describe", &pod.subject())));
    Some(finding)
}

#[cfg(test)]
mod tests {
    use crate::rules::pod::fixtures::*;
    use crate::testing::assert_says;

    #[test]
    fn names_the_gate_after_five_minutes() {
        let ready =
            r#"{type: Ready, status: 'False', reason: ReadinessGatesNotReady, message: 'gate "lb/neg" is not "True"'}"#;
        let dump = web("ready: true").with("Pod", POD, &format!("status: {{conditions: [{ready}]}}"));
        assert_says(&dump.finding("pod.readiness-gate"), "the readiness gate lb/neg is not");
        assert_eq!(dump.with("Pod", POD, JUST_CREATED).codes("pod."), [""; 0]);
    }

    #[test]
    fn a_gate_on_which_nothing_reports_counts_after_one_minute() {
        let codes = |message: &str| {
            let since = "lastTransitionTime: '2026-09-04T11:58:30Z'";
            let ready = format!(
                "{{type: Ready, status: 'False', reason: ReadinessGatesNotReady, {since}, message: '{message}'}}"
            );
            web("ready: true").with("Pod", POD, &format!("status: {{conditions: [{ready}]}}")).codes("pod.")
        };
        assert_eq!(
            codes(r#"corresponding condition of pod readiness gate "lb/neg" does not exist."#),
            [super::CODE.id]
        );
        assert_eq!(codes(r#"the status of pod readiness gate "lb/neg" is not "True", but False"#), [""; 0]);
    }
}
