//! Azure's load balancer probes ingress-nginx on a path that it answers with 404.

use itertools::Itertools;

use crate::facts::ingress::ControllerPod;
use crate::model::json::items;
use crate::model::*;
use crate::wording::shell::{kubectl, sh};

pub const CODE: Code = Code {
    id: "route.probe-path",
    effect: Effect::NoAddress,
    title: "Azure's load balancer probes the ingress controller on a path that gives 404",
    fires: "On Azure, ingress-nginx's LoadBalancer Service has a port with appProtocol http or https and no probe path. \
            The probe then asks for / without a host, and no Ingress answers that.",
    quiet: "A probe path, port or protocol set by annotation, externalTrafficPolicy Local, Kubernetes before 1.24, and an \
            Ingress with a default backend or a rule without a host.",
    advice: "Set the probe's path to /healthz, in the chart's values too.",
};

/// buildHealthProbeRulesForPort in cloud-provider-azure's pkg/provider/azure_loadbalancer_healthprobe.go.
const PATH: &str = "service.beta.kubernetes.io/azure-load-balancer-health-probe-request-path";

pub fn check(cluster: &Cluster, ingresses: &[&Found<Other>], controllers: &[ControllerPod]) -> Vec<Finding> {
    let takes_any_host = |ingress: &&Found<Other>| {
        let spec = &ingress.body["spec"];
        spec["defaultBackend"].is_object() || items(&spec["rules"]).iter().any(|rule| rule["host"].is_null())
    };
    let is_azure = cluster.nodes.iter().any(|node| node.spec.provider_id.starts_with("azure://"));
    if !is_azure || cluster.minor_version().is_some_and(|minor| minor < 24) || ingresses.iter().any(takes_any_host) {
        return Vec::new();
    }
    let pods = controllers.iter().filter(|it| it.implementation.name == "ingress-nginx" && it.pod.is_ready());
    pods.flat_map(|it| cluster.services_of(it.pod)).unique_by(|service| service.origin).filter_map(explain).collect()
}

fn explain(service: &Found<Service>) -> Option<Finding> {
    let is_set = |key: &str| key == PATH || key.contains("/port_") && key.contains("probe");
    let is_probed = service.is_load_balancer()
        && service.spec.external_traffic_policy != "Local"
        && !service.metadata.annotations.iter().any(|(key, _)| is_set(key));
    let index = service.spec.ports.iter().position(|port| matches!(port.app_protocol.as_str(), "http" | "https"));
    let (index, subject) = (index.filter(|_| is_probed)?, service.subject());
    let summary = format!(
        "{subject} gets no traffic from outside: Azure's health probe asks for /, and ingress-nginx answers 404"
    );
    let finding = Finding::new(&CODE, Severity::Critical, subject.clone(), summary)
        .reason(Reason::HealthCheck)
        .confidence(Confidence::Likely)
        .detail("probe", "appProtocol makes it an HTTP probe, which needs 200, and no annotation gives it a path")
        .detail("unknown", "the probe's own result, which only Azure's metrics show")
        .cite(service.cite(format!("spec.ports[{index}].appProtocol")))
        .fix(Fix::run(
            "Probe the controller's health path; set it in the chart's controller.service.annotations too",
            kubectl("annotate", &subject) + &sh!(" {}", format!("{PATH}=/healthz")),
        ))
        .verify(sh!("curl -fsSI http://{}/healthz", service.status.load_balancer.ingress.first()?.address()));
    Some(finding)
}

#[cfg(test)]
mod tests {
    use crate::testing::{Dump, assert_says};

    fn aks() -> Dump {
        let address = "status: {loadBalancer: {ingress: [{ip: 203.0.113.9}]}}";
        let pod = "{metadata: {labels: {app: proxy}}, spec: {containers: [{name: c, image: ingress-nginx/controller}]}, \
                   status: {phase: Running, podIP: 10.0.0.7, conditions: [{type: Ready, status: 'True'}]}}";
        let service = "spec: {type: LoadBalancer, selector: {app: proxy}, ports: [{port: 80, appProtocol: http}]}";
        Dump::new()
            .with("Node", "a", "spec: {providerID: 'azure:///vm/0'}")
            .with("Pod", "edge/proxy", pod)
            .with("Service", "edge/proxy", service)
            .with("Service", "edge/proxy", address)
            .with("Ingress", "shop/web", "spec: {rules: [{host: shop.example.com}]}")
            .with("Ingress", "shop/web", address)
    }

    #[test]
    fn the_fix_sets_the_path() {
        assert_says(&aks().finding("route.probe-path"), "health-probe-request-path=/healthz");
    }

    #[test]
    fn a_set_path_and_the_local_policy_stay_quiet() {
        for fields in [
            format!("metadata: {{annotations: {{{}: /healthz}}}}", super::PATH),
            "spec: {externalTrafficPolicy: Local}".into(),
        ] {
            assert_eq!(aks().with("Service", "edge/proxy", &fields).codes("route."), [""; 0]);
        }
    }
}
