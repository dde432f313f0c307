//! Google's load balancer finds a backend of an Ingress unhealthy.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::json;

use crate::facts::routes;
use crate::mask::pattern;
use crate::model::*;
use crate::wording::shell::{kubectl, kubectl_in, sh};

pub const CODE: Code = Code {
    id: "route.backend-unhealthy",
    effect: Effect::NoRoute,
    title: "Google's load balancer finds a backend of an Ingress unhealthy",
    fires: "GKE's annotation on the Ingress marks a Service's backend UNHEALTHY. If the Service has ready pods, the \
            load balancer's own health check is what fails.",
    quiet: "An Ingress under five minutes old, and backends that are HEALTHY or Unknown.",
    advice: "The check needs status 200, and follows no redirect. Point it at a path that gives 200 with a BackendConfig.",
};

const BACKENDS: &str = "ingress.kubernetes.io/backends";
/// A new load balancer's backends are unhealthy for about this many seconds.
const WARM_UP: i64 = 300;

pub fn check(cluster: &Cluster, ingress: &Found<Other>) -> Vec<Finding> {
    let states = ingress.metadata.annotations.get(BACKENDS);
    let states: BTreeMap<String, String> = states.and_then(|it| serde_json::from_str(it).ok()).unwrap_or_default();
    if cluster.age(ingress.metadata.creation_timestamp).is_some_and(|age| age < WARM_UP) {
        return Vec::new();
    }
    let names = routes::of(ingress).into_iter().map(|backend| backend.service).unique();
    let services = names.filter_map(|name| cluster.service(name.namespace(), &name.name));
    let unhealthy = |service: &Found<Service>| {
        let mut backends = states.iter().filter(|(_, state)| *state == "UNHEALTHY");
        backends.find_map(|(backend, _)| {
            let port = service.spec.ports.iter().find(|port| is_backend_of(backend, service, port))?;
            Some(explain(cluster, ingress, service, port, backend))
        })
    };
    services.filter_map(unhealthy).collect()
}

/// The names come from pkg/utils/namer/namer.go in ingress-gce. A long one is cut, and is then in the Service's status.
fn is_backend_of(backend: &str, service: &Found<Service>, port: &ServicePort) -> bool {
    let groups = service.metadata.annotations.get("cloud.google.com/neg-status").unwrap_or_default();
    backend.starts_with(&format!("k8s-be-{}--", port.node_port))
        || backend.contains(&format!("-{}-{}-{}-", service.namespace(), service.name(), port.port))
        || groups.contains(&format!("\"{}\":\"{backend}\"", port.port))
}

/// The path and the status of the last health check in a pod's access log.
fn last_check<'a>(cluster: &Cluster<'a>, pod: &Found<Pod>) -> Option<(&'a str, &'a str, Evidence)> {
    let request_pattern = pattern!(r#"GET (\S+) HTTP/[\d.]+\\?"? (\d{3})\b"#);
    cluster.logs_of_pod(pod).iter().filter(|log| !log.source.previous).find_map(|log| {
        let (number, line) = log.lines().filter(|(_, line)| line.contains("GoogleHC/")).last()?;
        let (_, [path, status]) = request_pattern.captures(line)?.extract();
        Some((path, status, log.tail.cite(number, line)))
    })
}

fn explain(
    cluster: &Cluster,
    ingress: &Found<Other>,
    service: &Found<Service>,
    port: &ServicePort,
    backend: &str,
) -> Finding {
    let (subject, target) = (ingress.subject(), service.subject());
    let ready = cluster.pods_of_service(service).into_iter().filter(|pod| pod.is_ready()).collect_vec();
    let refused = ready.iter().find_map(|pod| last_check(cluster, pod)).filter(|(_, status, _)| *status != "200");
    let cause = match &refused {
        Some((path, status, _)) => format!(": its health check of {path} gets {status}, and needs 200"),
        None if ready.is_empty() => String::new(),
        None => ": its pods are ready, and fail the load balancer's own health check".into(),
    };
    let summary = format!("{subject} answers 502, because Google's load balancer marks {target} UNHEALTHY{cause}");
    let finding = Finding::new(&CODE, Severity::Critical, subject.clone(), summary)
        .keyed(service.name())
        .related([target.clone()])
        .value("backend", backend)
        .cite(ingress.cite(format!("metadata.annotations.{BACKENDS}")).containing(backend))
        .because_of(
            [target.clone()].into_iter().filter(|_| refused.is_none()),
            &[Effect::NoEndpoints, Effect::NoAddress],
        )
        .verify(kubectl("describe", &subject));
    let Some(pod) = ready.first() else {
        return finding.fix(Fix::run("Give the Service a ready pod", kubectl("describe", &target)));
    };
    let probes = pod.spec.containers.iter().flat_map(|it| it.probes()).filter_map(|(_, probe)| probe.http_get.as_ref());
    let mut paths = probes.map(|target| target.path.as_str());
    let path = paths.find(|path| !path.is_empty() && refused.as_ref().is_none_or(|(failing, ..)| failing != path));
    let config = json!({
        "apiVersion": "cloud.google.com/v1", "kind": "BackendConfig", "metadata": {"name": service.name()},
        "spec": {"healthCheck": {"type": "HTTP", "requestPath": path.unwrap_or("FILL_IN_PATH")}},
    });
    let annotation = format!("cloud.google.com/backend-config={}", json!({"default": service.name()}));
    let command = format!(
        "{} | {} apply -f - && {}{}",
        sh!("printf %s {}", config),
        kubectl_in(service.namespace()),
        kubectl("annotate", &target),
        sh!(" {}", annotation)
    );
    let has_config =
        service.metadata.annotations.iter().any(|(key, _)| key.ends_with("cloud.google.com/backend-config"));
    let fix = match has_config {
        true => Fix::advice(format!(
            "In the Service's BackendConfig, set healthCheck to a path that gives 200 behind port {}",
            port.port
        )),
        false => Fix::run("Point the health check at a path that gives 200 without a redirect or a login", command),
    };
    finding
        .reason(Reason::HealthCheck)
        .confidence(if refused.is_some() { Confidence::Confirmed } else { Confidence::Likely })
        .details(
            "unknown",
            refused.is_none().then(|| "what the check gets; a firewall rule may also keep it out".into()),
        )
        .cite_all(refused.map(|(_, _, line)| line))
        .fix(fix)
}

#[cfg(test)]
mod tests {
    use crate::model::Reason;
    use crate::testing::{Dump, assert_says};

    fn site(states: &str) -> Dump {
        let ingress = format!(
            "{{metadata: {{annotations: {{ingress.kubernetes.io/backends: '{states}'}}}}, \
             spec: {{defaultBackend: {{service: {{name: web, port: {{number: 80}}}}}}}}}}"
        );
        let container = "{name: web, livenessProbe: {httpGet: {path: /live, port: 80}}}";
        let status = "{phase: Running, podIP: 10.0.0.7, conditions: [{type: Ready, status: 'True'}]}";
        let pod =
            format!("{{metadata: {{labels: {{app: web}}}}, spec: {{containers: [{container}]}}, status: {status}}}");
        Dump::new().with("Ingress", "shop/web", &ingress).with("Pod", "shop/web-1", &pod).with(
            "Service",
            "shop/web",
            "spec: {selector: {app: web}, ports: [{port: 80, nodePort: 30080}]}",
        )
    }

    #[test]
    fn names_what_the_check_gets_and_a_path_that_would_pass() {
        let log = "35.191.0.4 - - [04/Sep/2026:11:59:00 +0000] \"GET / HTTP/1.1\" 401 0 \"-\" \"GoogleHC/1.0\"\n";
        let dump = site(r#"{"k8s1-0a1b2c3d-shop-web-80-9f8e7d6c":"UNHEALTHY"}"#).file("logs/shop/web-1/web.log", log);
        let finding = dump.finding("route.backend-unhealthy");
        assert_eq!(finding.reason, Some(Reason::HealthCheck));
        assert_says(&finding, "health check of / gets 401");
        assert_says(&finding, r#""requestPath":"/live""#);
    }

    #[test]
    fn another_services_backend_and_an_unknown_state_stay_quiet() {
        assert_eq!(site(r#"{"k8s-be-30080--a":"Unknown","k8s-be-30081--a":"UNHEALTHY"}"#).codes("route."), [""; 0]);
    }
}
