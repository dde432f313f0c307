//! A Service has no address, and the evidence does not tell why.

use super::platform::Diagnose;
use crate::facts::lb::{Controller, LbService};
use crate::model::{Code, Confidence, Effect, Finding, Fix, Severity};
use crate::rules::Verdict;
use crate::wording::shell;
use crate::wording::words::brief;

pub const CODE: Code = Code {
    id: "lb.pending-unexplained",
    effect: Effect::NoAddress,
    title: "The Service has no address, and the evidence does not say why",
    fires: "It has waited for over 5 minutes and no other rule can name a cause, often because nodes, pods, events \
            or address pools were not collected. Also a Service that was pasted without the fields that decide who \
            serves it: the summary then gives the probable cause.",
    quiet: "Any Service whose cause is known. A lack of events alone proves nothing: they expire after an hour.",
    advice: "Make the controller try again so that it reports afresh, then collect what the finding lists.",
};

pub fn finding(lb: &LbService, takers: &[(&Controller, &dyn Diagnose)], verdict: &mut Verdict) -> Finding {
    let wanted = [("Node", ""), ("Pod", ""), ("Event", lb.service.namespace())];
    let missing: Vec<_> =
        wanted.iter().filter(|(kind, namespace)| !verdict.needs(lb.cluster, kind, namespace)).collect();
    let missing =
        missing.iter().map(|(kind, namespace)| format!("{kind}s: {}", lb.cluster.coverage.shortfall(kind, namespace)));
    if lb.waited().is_none() {
        verdict.shows(lb.service, "metadata.creationTimestamp");
    }
    if let Some(node) = lb.context.nodes().first() {
        verdict.shows(node, "spec.providerID");
    }
    if let Some(pod) = lb.cluster.pods.first().filter(|_| !lb.context.sees_controllers) {
        verdict.shows(pod, "spec.containers.image");
    }
    let last = lb.last_event(|event| event.is_warning()).or(lb.events.last().copied());
    let silence = "none; they expire after an hour, and some controllers write none";
    let logs = takers.iter().filter_map(|(taker, _)| {
        let owner = &taker.info().install.as_ref()?.owner;
        Some(Fix::run("Read the controller's log", format!("{} --tail=200", shell::kubectl("logs", owner))))
    });
    let nudge = format!("{} --overwrite inquest/retry=\"$(date +%s)\"", lb.kubectl("annotate"));
    lb.stating(&CODE, Severity::Warning, "has no address, and the evidence does not say why")
        .confidence(Confidence::Possible)
        .detail("last event", last.map_or(silence.into(), |event| format!("{}: {}", event.reason, brief(event.text()))))
        .details("missing", missing)
        .cite_all(last.map(|event| event.cite_text()))
        .fix(Fix::run("Make the controller try again, so that it reports afresh", nudge))
        .fixes(takers.iter().filter_map(|(_, rules)| rules.next_step()))
        .fixes(logs)
        .fix(Fix::run("Then collect all namespaces, with controllers' logs and pools", "inquest collect".into()))
}

#[cfg(test)]
mod tests {
    use crate::rules::lb::fixtures::*;

    #[test]
    fn a_lone_service_decides_nothing() {
        let dump = Dump::new().pending("");
        dump.assert_lb("pending-unexplained", &["Nodes: not collected", "Pods: not collected"]);
        assert!(dump.analyze().gaps.iter().any(|gap| gap.about == "nodes"));
    }

    #[test]
    fn silence_on_a_managed_cloud_is_not_a_missing_controller() {
        gke().pending("").assert_lb("pending-unexplained", &["Google Cloud", "expire after an hour"]);
        gke().served("site", "203.0.113.9").assert_quiet();
    }
}
