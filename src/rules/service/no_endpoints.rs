//! A Service has no ready endpoints, and the input does not show why.

use super::chain::Chain;
use crate::facts::names::nearby;
use crate::model::{Code, Effect, Finding, Fix, Severity, label_names};
use crate::wording::shell::kubectl_in;

pub const CODE: Code = Code {
    id: "service.no-endpoints",
    effect: Effect::NoEndpoints,
    title: "A Service has no ready endpoints, and the input does not show why",
    fires: "A pasted Service lists no endpoints, and the paste does not show the labels of its namespace's pods.",
    quiet: "A Service whose pods are in the input, which has a code that says why, and one whose endpoints are not shown.",
    advice: "List the pods with their labels. Either none has the selector's labels, or none that has them is ready.",
};

pub fn check(chain: &Chain) -> Option<Finding> {
    let (cluster, service) = (chain.cluster, chain.service);
    // A dump that lacks pods says so in a gap.
    if !service.metadata.pasted || !chain.backends.are_recorded() {
        return None;
    }
    let unready = nearby(&cluster.pods, service.namespace(), service.name()).iter().filter(|pod| !pod.is_ready());
    let owners = unready.map(|pod| cluster.top_owner(pod));
    let list = format!("{} get pods --show-labels", kubectl_in(service.namespace()));
    let finding = chain
        .finding(
            &CODE,
            Severity::Warning,
            format_args!("has no ready endpoints: no ready pod is labelled {}", service.spec.selector),
        )
        .detail("unknown", "whether the selector is wrong or its pods are not ready")
        .cite(service.cite("spec.selector"))
        .cite_all(chain.backends.cite(cluster, service))
        .perhaps_because_of(
            owners.filter(|owner| label_names::are_related(&owner.name, service.name())),
            Effect::NO_PODS,
        )
        .fix(Fix::run("Compare the selector with the pods' labels, or add this output to the paste", list));
    Some(finding)
}

#[cfg(test)]
mod tests {
    use crate::testing::{Dump, assert_says};

    #[test]
    fn a_described_service_without_endpoints_is_no_clean_bill() {
        let described = |endpoints: &str| {
            let text = format!(
                "$ kubectl -n shop describe service web\nName: web\nNamespace: shop\nSelector: app=web\nType: ClusterIP\n\
Port: http  80/TCP\nTargetPort: 80/TCP\nEndpoints: {endpoints}\n"
            );
            Dump::new().file("terminal.txt", &text)
        };
        assert_says(&described("<none>").finding(super::CODE.id), "get pods --show-labels");
        assert_eq!(described("10.0.0.5:80").codes(""), [""; 0]);
    }
}
