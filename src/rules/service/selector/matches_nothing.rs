//! A Service's selector matches nothing, and nothing comes close.

use super::sides;
use super::{fixes, wrong_namespace};
use crate::model::{Cluster, Code, Confidence, Effect, Finding, Fix, Found, Service, Severity};
use crate::wording::words::some;

pub const CODE: Code = Code {
    id: "service.selector-matches-nothing",
    effect: Effect::NoEndpoints,
    title: "A Service's selector matches nothing, and nothing comes close",
    fires: "No pod or template matches or nearly matches. It is a warning, since many such Services are leftovers, and critical when the Service is a load balancer or a route leads to it.",
    quiet: "A dump whose pods are missing, and a workload that is scaled to zero.",
    advice: "Deploy the workload, or delete the Service.",
};

pub fn check(cluster: &Cluster, service: &Found<Service>) -> Finding {
    let has_all = ["Pod", "Deployment"].iter().all(|kind| cluster.coverage.is_complete(kind, service.namespace()));
    let elsewhere = wrong_namespace::elsewhere(cluster, service);
    let namespace = (!elsewhere.is_empty()).then(|| {
        format!(
            "a wrong namespace: it matches {}, but another Service selects those pods",
            some(elsewhere.iter().map(|found| &found.owner))
        )
    });
    let severity = if service.is_load_balancer() { Severity::Critical } else { Severity::Warning };
    let finding = sides::opening(
        service,
        &CODE,
        severity,
        format_args!("nothing in its namespace is labelled {}", service.spec.selector),
    )
    .confidence(if has_all { Confidence::Confirmed } else { Confidence::Likely })
    .details(
        "unknown",
        (!has_all).then(|| "not all pods and workloads were collected, and one of those may come close".into()),
    )
    .cite_all(service.spec.selector.iter().map(|(key, _)| service.cite(format!("spec.selector.{key}"))))
    .rule_out(namespace);
    fixes::select_namesake(cluster, service)
        .into_iter()
        .fold(finding, |finding, selection| selection.add_to(finding))
        .fix(Fix::advice("Deploy the workload that it is for. If that was removed on purpose, delete the Service too."))
}

#[cfg(test)]
mod tests {
    use crate::rules::service::testing::web;
    use crate::testing::Dump;

    #[test]
    fn fires_only_when_pods_were_collected() {
        assert_eq!(web().service("shop/wiki", "app: wiki").codes("service."), [super::CODE.id]);
        assert_eq!(Dump::new().service("shop/wiki", "app: wiki").codes("service."), [""; 0]);
    }

    #[test]
    fn its_verify_fails_without_a_ready_endpoint() {
        let finding = web().service("shop/wiki", "app: wiki").finding(super::CODE.id);
        assert_eq!(
            finding.verify.last().unwrap(),
            "kubectl -n shop get endpointslices -l kubernetes.io/service-name=wiki \
             -o jsonpath='{.items[*].endpoints[*].conditions.ready}' | grep true"
        );
    }

    #[test]
    fn an_old_one_that_nothing_calls_is_a_leftover() {
        let dump = web().service("shop/wiki", "app: wiki");
        assert_eq!(dump.finding(super::CODE.id).effect, crate::model::Effect::Leftover);
        let hook = "webhooks: [{clientConfig: {service: {namespace: shop, name: wiki}}}]";
        let called = dump.with("ValidatingWebhookConfiguration", "wiki", hook);
        assert_eq!(called.finding(super::CODE.id).effect, crate::model::Effect::NoEndpoints);
    }
}
