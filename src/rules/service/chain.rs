//! Builds the words, links and commands that the `service.*` rules share.

use itertools::Itertools;
use serde_json::json;

pub use crate::facts::chain::Chain;
use crate::facts::container::containers_of;
use crate::facts::dependencies::Call;
use crate::facts::probes::{ProbeKind, ProbeState};
use crate::model::PATIENCE;
use crate::model::{Code, Effect, Finding, Fix, Found, Pod, Protocol, Service, ServicePort, Severity, Subject};
use crate::rules::checks;
use crate::rules::dependency::text;
use crate::wording::shell::{self, sh};
use crate::wording::words::count;

impl<'a> Chain<'_, 'a> {
    /// A finding whose summary continues "Service NS/NAME ".
    pub fn finding(&self, code: &'static Code, severity: Severity, predicate: impl std::fmt::Display) -> Finding {
        finding(self.service, code, severity, predicate)
    }

    /// Sends the reader on to the pods, and links to what is wrong with them or their nodes.
    pub fn follow_to_pods(&self, finding: Finding) -> Finding {
        let nodes = self
            .active_pods()
            .map(|pod| pod.spec.node_name.as_str())
            .chain(self.backends.list.iter().map(|backend| backend.node));
        let describe = sh!(" describe pods -l {}", self.service.spec.selector);
        finding
            .because_of(self.owners(), Effect::NO_PODS)
            .because_of(nodes.unique().map(Subject::node), &[Effect::NodeDown])
            .rule_out([format!(
                "the selector: it matches {}",
                count(self.pods.len().max(self.backends.list.len()), "pod")
            )])
            .fix(Fix::run(
                "Leave the Service as it is and mend its pods. Their events say what holds them.",
                shell::kubectl_in(self.service.namespace()) + &describe,
            ))
    }

    /// Whether every active pod is new and has shown no fault yet.
    pub fn is_starting(&self) -> bool {
        let is_fresh = |pod: &'a Found<Pod>| {
            let waits_normally = |reason: &str| matches!(reason, "ContainerCreating" | "PodInitializing");
            self.cluster.age(pod.metadata.creation_timestamp).is_some_and(|age| age < PATIENCE)
                && pod.statuses().all(|(_, _, status)| {
                    status.restart_count == 0
                        && status.state.waiting.as_ref().is_none_or(|waiting| waits_normally(&waiting.reason))
                })
                && pod.status.conditions.iter().all(|condition| condition.reason != "Unschedulable")
                && !self.cluster.node(&pod.spec.node_name).is_some_and(|node| node.is_down())
                && !containers_of(pod)
                    .filter_map(|container| ProbeState::of(self.cluster, &container, ProbeKind::Readiness))
                    .any(|it| it.cannot_pass(self.cluster))
        };
        self.active_pods().next().is_some() && self.active_pods().all(is_fresh)
    }

    /// For a port that has ready endpoints and takes no traffic. The API server cannot try one that is not TCP.
    pub fn verify_port(&self, finding: Finding, port: &ServicePort) -> Finding {
        let logged = || self.failing_calls(Some(port)).first().map(|call| text::recent_log(call));
        let check = match port.protocol == Protocol::default() {
            true => checks::accepts_connections(&self.service.subject(), port.port),
            false => logged().unwrap_or_else(|| shell::kubectl("describe", &self.service.subject())),
        };
        finding.verify_instead(check)
    }

    /// Points one of the Service's ports elsewhere. The patch fails if the ports have been reordered since.
    pub fn retarget(&self, index: usize, field: &str, value: serde_json::Value) -> String {
        let guard = json!({"op": "test", "path": format!("/spec/ports/{index}/port"), "value": self.service.spec.ports[index].port});
        shell::patch(
            &self.service.subject(),
            "json",
            &json!([guard, {"op": "add", "path": format!("/spec/ports/{index}/{field}"), "value": value}]),
        )
    }
}

pub fn finding(
    service: &Found<Service>,
    code: &'static Code,
    severity: Severity,
    predicate: impl std::fmt::Display,
) -> Finding {
    Finding::new(code, severity, service.subject(), format!("{} {predicate}", service.subject()))
        .verify(checks::has_ready_endpoint(&service.subject()))
}

/// Names the clients that fail on a Service, and quotes the first.
pub fn with_clients(finding: Finding, calls: &[&Call]) -> Finding {
    let complaint = calls.first().and_then(|call| Some(&call.failure.as_ref()?.complaint));
    finding
        .details("fails for", complaint.map(|_| text::clients(calls)))
        .cite_all(complaint.map(|complaint| complaint.line.evidence.clone()))
}
