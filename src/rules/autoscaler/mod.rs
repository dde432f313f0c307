//! Holds the `autoscaler.*` rules. They read the conditions that pkg/controller/podautoscaler/horizontal.go writes.

mod at_max;
mod no_metrics;
mod no_target;
mod status;

use self::status::Autoscaler;
use super::Verdict;
use crate::model::{Cluster, Code};

pub const CODES: &[&Code] = &[&no_target::CODE, &no_metrics::CODE, &at_max::CODE];

pub fn check(cluster: &Cluster, verdict: &mut Verdict) {
    for object in cluster.snapshot.others("HorizontalPodAutoscaler") {
        let scaler = Autoscaler::new(cluster, object);
        verdict
            .add(no_target::check(&scaler).or_else(|| no_metrics::check(&scaler)).or_else(|| at_max::check(&scaler)));
    }
}

#[cfg(test)]
mod tests {
    use crate::model::Reason;
    use crate::rules::pod::fixtures::*;
    use crate::testing::{Dump, assert_says};

    fn scaling(target: &str, [kind, status, reason, message]: [&str; 4]) -> Dump {
        let told = format!("{{type: {kind}, status: '{status}', reason: {reason}, message: '{message}'}}");
        let spec = format!("{{maxReplicas: 4, scaleTargetRef: {{kind: Deployment, name: {target}}}}}");
        let fields = format!("{{spec: {spec}, status: {{currentReplicas: 4, conditions: [{told}]}}}}");
        web(&running("09:00:00")).with("Pod", POD, READY).with("HorizontalPodAutoscaler", "shop/web", &fields)
    }

    #[test]
    fn a_misspelt_target_gets_the_one_that_was_meant() {
        let finding =
            scaling("wbe", ["AbleToScale", "False", "FailedGetScale", "not found"]).finding("autoscaler.no-target");
        assert_eq!(finding.reason, Some(Reason::AutoscalerTarget));
        assert_says(&finding, r#"{"scaleTargetRef":{"name":"web"}}"#);
        assert_eq!(scaling("web", ["AbleToScale", "False", "BackoffBoth", ""]).codes("autoscaler."), [""; 0]);
    }

    #[test]
    fn a_missing_request_is_told_from_a_metrics_api_that_is_down() {
        let failing = |message| scaling("web", ["ScalingActive", "False", "FailedGetResourceMetric", message]);
        let finding =
            failing("missing request for memory in container web of Pod web-2-a").finding("autoscaler.no-metrics");
        assert_says(&finding, "set resources deployment/web -c web --requests=memory=FILL_IN_AMOUNT");
        let injected = failing("missing request for cpu in container proxy of Pod web-2-a");
        assert_says(&injected.finding("autoscaler.no-metrics"), "whatever injects it");
        let api = "{spec: {service: {namespace: kube-system, name: metrics}}, status: {conditions: [{type: Available, status: 'False'}]}}";
        let down = failing("unable to fetch metrics from resource metrics API").with(
            "APIService",
            "v1beta1.metrics.k8s.io",
            api,
        );
        assert_eq!(down.codes(""), ["object.api-unavailable", "autoscaler.no-metrics"]);
    }

    #[test]
    fn pasted_events_alone_show_a_missing_request() {
        let pasted = |when: &str| {
            let message = "missing request for cpu in container proxy of Pod web-2-a";
            let row = format!("Warning  FailedGetResourceMetric  {when}  horizontal-pod-autoscaler  {message}");
            Dump::new().file("ticket.txt", &format!("Events:\n  {row}\n"))
        };
        assert_says(&pasted("20s (x40 over 1h)").finding("autoscaler.no-metrics"), "-c proxy --requests=cpu=");
        assert_eq!(pasted("20s").codes("autoscaler."), [""; 0]);
    }

    #[test]
    fn a_target_at_zero_and_a_lower_limit_stay_quiet() {
        assert_eq!(scaling("web", ["ScalingActive", "False", "ScalingDisabled", ""]).codes("autoscaler."), [""; 0]);
        assert_eq!(scaling("web", ["ScalingLimited", "True", "TooFewReplicas", ""]).codes("autoscaler."), [""; 0]);
    }

    #[test]
    fn the_upper_limit_is_named() {
        let finding = scaling("web", ["ScalingLimited", "True", "TooManyReplicas", ""]).finding("autoscaler.at-max");
        assert_says(&finding, "its maximum of 4");
    }
}
