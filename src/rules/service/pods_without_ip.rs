//! A Service's pods have no IP address yet.

use super::chain::Chain;
use crate::facts::backends::address;
use crate::model::{Code, Effect, Finding, Fix, Severity};
use crate::wording::words::{count, some};

pub const CODE: Code = Code {
    id: "service.pods-without-ip",
    effect: Effect::NoEndpoints,
    title: "A Service's pods have no IP address yet",
    fires: "The selector matches pods, and none has an address: they are not scheduled, have no network sandbox, or have addresses only outside the Service's IP family. It is info while every pod is under two minutes old and has shown no fault.",
    quiet: "A Pending pod that has an address, which the slices list as not ready.",
    advice: "The labels are fine. Follow the link to the pod finding.",
};

pub fn check(chain: &Chain) -> Option<Finding> {
    let pods: Vec<_> = chain.active_pods().collect();
    let unscheduled = pods.iter().filter(|pod| pod.spec.node_name.is_empty()).count();
    let why = match unscheduled {
        0 => "the node has not set up the pod network",
        all if all == pods.len() => "no node has been assigned",
        _ => "some are not scheduled, and the others have no pod network",
    };
    // kube-proxy falls back on pods that are being deleted for as long as they pass their probes.
    let (state, severity) = match chain.backends.list.iter().any(|backend| backend.terminating && backend.serving) {
        true => ("is served only by pods that are being deleted", Severity::Warning),
        false => ("has no endpoints", Severity::Critical),
    };
    let severity = if chain.is_starting() { Severity::Info } else { severity };
    let finding = chain
        .finding(&CODE, severity, format_args!("{state}: {} without an IP address, as {why}", count(pods.len(), "pod")))
        .detail("pods", some(pods.iter().map(|pod| pod.name())))
        .cite(pods.first()?.cite("status.phase"))
        .cite_all(chain.backends.cite(chain.cluster, chain.service));
    Some(chain.follow_to_pods(finding))
}

/// The pods are ready, but in the other IP family, as host-network pods on single-stack nodes can be.
pub fn check_family(chain: &Chain) -> Option<Finding> {
    let service = chain.service;
    let pod = chain.ready_pods().find(|pod| !pod.status.pod_ip.is_empty())?;
    if chain.backends.ready() > 0 || chain.active_pods().any(|pod| address(service, pod).is_some()) {
        return None;
    }
    let family = service.spec.ip_families.first()?;
    let fix = "Set the Service's ipFamilyPolicy to PreferDualStack if the cluster is dual-stack, or give the pods an \
               address of its family. Clients must use a family that the pods have.";
    let finding = chain
        .finding(
            &CODE,
            Severity::Critical,
            format_args!("has no endpoints: it is {family} only, and its pods have no {family} address"),
        )
        .cite(service.cite("spec.ipFamilies[0]"))
        .cite(pod.cite("status.podIP"))
        .fix(Fix::advice(fix));
    Some(finding)
}

#[cfg(test)]
mod tests {
    use crate::rules::service::testing::web;

    #[test]
    fn an_address_of_the_other_family_is_none() {
        let ipv6 = || web().with("Service", "shop/web", "spec: {ipFamilies: [IPv6]}");
        assert_eq!(ipv6().slice("shop/web", &[]).codes("service."), [super::CODE.id]);
        let dual_stack = ipv6().with("Pod", "shop/web-0", "status: {podIPs: [{ip: 10.0.0.5}, {ip: 'fd00::5'}]}");
        assert_eq!(dual_stack.codes("service."), [""; 0]);
    }

    #[test]
    fn fires_only_for_a_pending_pod_without_an_address() {
        let pending = |address: &str| {
            web().with("Pod", "shop/web-0", &format!("status: {{phase: Pending, podIP: '{address}', conditions: []}}"))
        };
        assert_eq!(pending("").codes("service."), [super::CODE.id]);
        assert_eq!(pending("10.0.0.5").codes("service."), ["service.pods-not-ready"]);
    }

    #[test]
    fn an_endpoint_that_is_being_deleted_still_serves() {
        let summary = |serving: bool| {
            let endpoint = format!(
                "{{addresses: [10.0.0.9], conditions: {{ready: false, serving: {serving}, terminating: true}}}}"
            );
            let slice =
                format!("{{metadata: {{labels: {{kubernetes.io/service-name: web}}}}, endpoints: [{endpoint}]}}");
            let pending = "status: {phase: Pending, podIP: '', conditions: []}";
            let dump = crate::rules::service::testing::web().with("Pod", "shop/web-0", pending);
            dump.with("EndpointSlice", "shop/web-1", &slice).finding(super::CODE.id).summary
        };
        assert!(summary(true).contains("served only by pods that are being deleted"));
        assert!(summary(false).contains("has no endpoints"));
    }
}
