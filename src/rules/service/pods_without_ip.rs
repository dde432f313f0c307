use super::chain::Chain;
use crate::model::{Code, Finding, Severity};
use crate::rules::words::{count, some};

pub const CODE: Code = Code {
    id: "service.pods-without-ip",
    title: "A Service's pods have no IP address yet",
    fires: "The selector matches pods, and none has an address: they are not scheduled, or have no network sandbox. It is info while every pod is under two minutes old and has shown no fault.",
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
    let severity = if chain.is_starting() { Severity::Info } else { Severity::Critical };
    let finding = chain
        .finding(
            &CODE,
            severity,
            format_args!("has no endpoints: {} without an IP address, as {why}", count(pods.len(), "pod")),
        )
        .detail("pods", some(pods.iter().map(|pod| pod.name())))
        .cite(pods.first()?.cite("status.phase"))
        .cite_all(chain.backends.cite(chain.cluster, chain.service));
    Some(chain.follow_to_pods(finding))
}

#[cfg(test)]
mod tests {
    use crate::rules::service::testing::web;

    #[test]
    fn fires_only_for_a_pending_pod_without_an_address() {
        let pending = |address: &str| {
            web().with("Pod", "shop/web-0", &format!("status: {{phase: Pending, podIP: '{address}', conditions: []}}"))
        };
        assert_eq!(pending("").codes("service."), [super::CODE.id]);
        assert_eq!(pending("10.0.0.5").codes("service."), ["service.pods-not-ready"]);
    }
}
