//! A container runs, and fails its readiness probe.

use serde_json::json;

use super::affected::Affected;
use super::cause::ContainerCause;
use super::{PATIENCE, PodRule, is_on_down_node, logs, probe_text};
use crate::facts::Facts;
use crate::facts::container::containers_of;
use crate::facts::probes::{ProbeAnswer, ProbeKind, ProbeState};
use crate::model::{Code, Confidence, Effect, Finding, Fix, Found, Pod, clock};
use crate::wording::words::brief;

pub const CODE: Code = Code {
    id: "pod.readiness-probe",
    effect: Effect::PodsFail,
    title: "A container runs, and fails its readiness probe",
    fires: "A running container with a readiness probe is not ready, two minutes after the probe's initial delay, or \
            after it had been ready, or as soon as it is clear that the probe cannot pass. If a paste does not show \
            the probe, three recent failures with an answer that waiting will not cure.",
    quiet: "A container that is still starting or within its startup probe, a pod that is being deleted, and pods on a \
            node that is not ready.",
    advice: "Act on the probe's answer. A refused connection means a wrong port or a process that does not listen on the \
             pod's address, 404 a wrong path, and 5xx that the application calls itself unwell, so read its log.",
};

pub(super) const RULE: PodRule = PodRule { applies: |cluster, pod| unready(cluster, pod).is_some(), explain };

/// The probe that keeps a pod from being ready.
fn unready<'a>(facts: &Facts<'a>, pod: &'a Found<Pod>) -> Option<ProbeState<'a>> {
    if pod.is_ready() || pod.is_finished() || is_on_down_node(facts, pod) {
        return None;
    }
    containers_of(pod).filter(|container| !container.status.ready).find_map(|container| {
        let uptime = container.uptime(facts)?;
        if container.spec()?.startup_probe.is_some() && container.status.started == Some(false) {
            return ProbeState::of(facts, &container, ProbeKind::Startup).filter(|check| check.cannot_pass(facts));
        }
        let check = ProbeState::of(facts, &container, ProbeKind::Readiness)?;
        let was_ready = facts.age(pod.readiness_changed()).is_some_and(|unready| unready + 5 < uptime);
        let allowed = i64::from(check.probe.initial_delay_seconds) + PATIENCE;
        let is_overdue = uptime >= allowed;
        let keeps_crashing = container.status.restart_count >= 2
            && container.has_crashed(facts)
            && container.last_run().is_some_and(|run| uptime > run);
        // A restart sets its uptime back, and it may never get as far as being overdue.
        let has_started_over = container.status.restart_count > 0
            && check.failure.is_some()
            && facts.age(pod.readiness_changed()).is_some_and(|unready| unready >= allowed);
        (is_overdue
            || has_started_over
            || was_ready && check.failure.is_some()
            || keeps_crashing
            || check.cannot_pass(facts))
        .then_some(check)
    })
}

fn explain(affected: &Affected) -> Option<Finding> {
    let facts = affected.facts;
    let own = unready(facts, affected.pod)?;
    let of_others = || affected.pods.iter().filter_map(|pod| unready(facts, pod)).find_map(|other| other.failure);
    let check = ProbeState { failure: own.failure.or_else(of_others), ..own };
    let (container, name) = (check.container, check.container.name_in_text());
    let read_log = |text: String| Fix::run(text, logs::command(container.pod, &container.status.name, false));
    let (outcome, otherwise) = match check.answer() {
        Some(ProbeAnswer::Refused) => (
            "is refused".into(),
            read_log(format!(
                "Make {name} listen on that port on all addresses, not only localhost; its log shows how far it got"
            )),
        ),
        Some(ProbeAnswer::Timeout) => {
            let timeout = check.probe.timeout_seconds.saturating_mul(2).max(5);
            let text = format!(
                "Check {name} for CPU throttling and slow dependencies. If it is only slow to answer, wait longer"
            );
            (
                "times out".into(),
                affected.edit_container(text, &container, json!({"readinessProbe": {"timeoutSeconds": timeout}})),
            )
        }
        answer => {
            let outcome = if let Some(ProbeAnswer::Status(status)) = answer {
                format!("answers {status}")
            } else {
                "fails".into()
            };
            let text = match logs::excerpt(facts, container.pod, &container.status.name, false).error {
                Some(error) => logs::advice(Some(&error)),
                None => format!("Read why {name} is not ready; a dependency that it checks may be down"),
            };
            (outcome, read_log(text))
        }
    };
    let cause = ContainerCause::find(affected, &container, Some(&check));
    let why = cause.predicate().map_or_else(|| cause.clause(), |predicate| format!("; it {predicate}"));
    let running = container.uptime(facts).filter(|_| !container.has_crashed(facts));
    let running =
        running.map(|uptime| format!("a crash: the container has been running for {}", clock::duration(uptime)));
    let probe =
        format!("the {} probe of {} ({})", check.kind.name(), container.title(), probe_text::target(&check.probe));
    let finding = affected
        .finding(&CODE, format!("is not ready: {probe} {outcome}{why}"))
        .confidence(if check.failure.is_some() { Confidence::Confirmed } else { Confidence::Likely })
        .detail(
            "answer",
            check
                .failure
                .map_or_else(|| "not in the input; events expire after an hour".into(), |event| brief(event.text())),
        )
        .cite(container.cite("ready"))
        .cite_all(check.failure.map(|event| event.cite_text()))
        .rule_out(running);
    Some(cause.explain(affected, &container, finding, otherwise))
}

#[cfg(test)]
mod tests {
    use crate::rules::pod::fixtures::*;
    use crate::testing::{Dump, assert_says};

    fn failing_since(start: &str) -> Dump {
        web(&format!("ready: false, {}", running(start))).warning(
            "Pod",
            POD,
            "Unhealthy",
            "Readiness probe failed: HTTP probe failed with statuscode: 503",
        )
    }

    #[test]
    fn names_the_probe_and_its_answer() {
        assert_says(&failing_since("11:00:00").finding("pod.readiness-probe"), "(/healthz on port 8080) answers 503");
    }

    #[test]
    fn a_pod_that_is_starting_or_on_a_dead_node_is_not_its_probes_fault() {
        assert_eq!(failing_since("11:59:20").diagnoses("pod."), [""; 0]);
        let dead =
            failing_since("11:00:00").with("Node", "a", "status: {conditions: [{type: Ready, status: Unknown}]}");
        assert_eq!(dead.diagnoses("pod."), [""; 0]);
    }

    #[test]
    fn a_restart_does_not_excuse_a_pod_that_has_long_been_unready() {
        let unready_since = |time: &str| {
            let ready = format!("{{type: Ready, status: 'False', lastTransitionTime: '2026-09-04T{time}Z'}}");
            let status = format!("ready: false, restartCount: 1, {}", running("11:59:20"));
            let dump = web(&status).warning("Pod", POD, "Unhealthy", "Readiness probe failed: connection refused");
            dump.with("Pod", POD, &format!("status: {{conditions: [{ready}]}}")).diagnoses("pod.")
        };
        assert_eq!(unready_since("11:57:30"), [super::CODE.id]);
        assert_eq!(unready_since("11:59:00"), [""; 0]);
    }

    #[test]
    fn another_containers_answer_is_not_this_ones() {
        let containers = format!("[{CONTAINER}, {{name: proxy, readinessProbe: {{httpGet: {{port: 15021}}}}}}]");
        let dump = failing_since("11:00:00").with("Pod", POD, &format!("spec: {{containers: {containers}}}"));
        let by_port = dump.clone().warning(
            "Pod",
            POD,
            "Unhealthy",
            "Readiness probe failed: dial tcp 10.0.0.5:15021: i/o timeout",
        );
        let by_field = dump
            .warning("Pod", POD, "Unhealthy", "Readiness probe failed: HTTP probe failed with statuscode: 404")
            .with("Event", "shop/web-2-a.1", "involvedObject: {fieldPath: 'spec.containers{proxy}'}");
        for dump in [by_port, by_field] {
            assert_says(&dump.finding("pod.readiness-probe"), "answers 503");
        }
    }
}
