//! A route names a Service or a port that does not exist.

use itertools::Itertools;
use serde_json::json;

use crate::facts::names::{near_miss, nearby};
use crate::facts::routes::BackendRef;
use crate::model::PATIENCE;
use crate::model::label_names;
use crate::model::{
    Cluster, Code, Confidence, Effect, Evidence, Finding, Fix, Found, Other, Port, Service, ServicePort, Severity,
};
use crate::rules::Verdict;
use crate::rules::checks;
use crate::rules::service::selector::Tense;
use crate::wording::shell::{self, kubectl_in};
use crate::wording::words::some;

pub const CODE: Code = Code {
    id: "route.backend-missing",
    effect: Effect::NoRoute,
    title: "A route names a Service or a port that does not exist",
    fires: "An Ingress or a Gateway API route sends traffic to a Service that is not there, or to a port that the Service \
            does not have. It is a note while the route is under two minutes old.",
    quiet: "Services that were not collected, backends of weight 0 or of another kind, AWS action annotations, and any \
            port of an ExternalName Service.",
    advice: "Name the Service's own port, not its targetPort. An Ingress reaches only Services in its own namespace.",
};

struct BackendFault {
    /// What the route sends traffic to, as the end of a sentence.
    cause: String,
    evidence: Vec<Evidence>,
    advice: String,
    /// The field and the value that would mend it.
    correction: Option<(String, serde_json::Value)>,
    /// ingress-nginx also takes a targetPort, and other controllers do not.
    may_work: bool,
    /// A command that passes once the route or the Service is mended.
    check: String,
}

pub fn check(cluster: &Cluster, route: &Found<Other>, backends: &[BackendRef], tense: Tense, verdict: &mut Verdict) {
    let mut fault = |backend: &BackendRef| {
        let namespace = backend.service.namespace();
        match cluster.service(namespace, &backend.service.name) {
            Some(service) => missing_port(route, backend, service),
            None => verdict.needs(cluster, "Service", namespace).then(|| missing_service(cluster, route, backend)),
        }
    };
    let faults = backends.iter().filter_map(&mut fault).take(50).collect_vec();
    let Some(first) = faults.iter().min_by_key(|fault| fault.may_work) else { return };
    let subject = route.subject();
    let is_new = cluster.age(route.metadata.creation_timestamp).is_some_and(|age| age < PATIENCE);
    let (severity, confidence) = match (is_new, first.may_work) {
        (true, _) => (Severity::Info, Confidence::Likely),
        (false, true) => (Severity::Warning, Confidence::Likely),
        (false, false) => (Severity::Critical, Confidence::Confirmed),
    };
    let fix = |fault: &BackendFault| match fault.correction.as_ref().filter(|_| tense == Tense::Now) {
        Some((field, value)) => {
            let path = format!("/{}", field.replace(['.', '['], "/").replace(']', ""));
            let patch = json!([{"op": "replace", "path": path, "value": value}]);
            Fix::run(&fault.advice, shell::patch(&subject, "json", &patch))
        }
        None => Fix::advice(&fault.advice),
    };
    let verb = if tense == Tense::Now { "sends" } else { "would send" };
    let others = faults.iter().map(|fault| &fault.cause).unique().filter(|cause| **cause != first.cause);
    let finding =
        Finding::new(&CODE, severity, subject.clone(), format!("{subject} {verb} traffic to {}", first.cause))
            .confidence(confidence)
            .details("also", others.map(|cause| format!("to {cause}")))
            .details(
                "unknown",
                first.may_work.then(|| "ingress-nginx accepts a targetPort here; most others do not".into()),
            )
            .cite_all(faults.iter().flat_map(|fault| fault.evidence.clone()).unique())
            .fixes(faults.iter().map(fix).unique_by(|fix| (fix.text.clone(), fix.command.clone())))
            .verify(faults.iter().map(|fault| &fault.check).take(3).join(" && "));
    verdict.add([finding]);
}

fn missing_service(cluster: &Cluster, route: &Found<Other>, backend: &BackendRef) -> BackendFault {
    let wanted = &backend.service;
    let related = nearby(&cluster.services, wanted.namespace(), &wanted.name).iter();
    let related = related.filter(|it| label_names::are_related(it.name(), &wanted.name));
    let meant = near_miss(&cluster.services, "Service", wanted.namespace(), &wanted.name)
        .or_else(|| related.exactly_one().ok());
    let advice = match meant {
        Some(meant) => format!("If {} is meant, name that", meant.subject()),
        None => format!(
            "Create {wanted}, or name one that `{} get services` lists. One in another namespace does not count",
            kubectl_in(wanted.namespace())
        ),
    };
    BackendFault {
        cause: format!("{wanted}, which does not exist"),
        evidence: vec![route.cite(&backend.name_field)],
        advice,
        correction: meant.map(|meant| (backend.name_field.clone(), json!(meant.name()))),
        may_work: false,
        check: format!(
            r#"{} get service "$({})""#,
            kubectl_in(wanted.namespace()),
            checks::fields(&route.subject(), &format!("{{.{}}}", backend.name_field))
        ),
    }
}

fn missing_port(route: &Found<Other>, backend: &BackendRef, service: &Found<Service>) -> Option<BackendFault> {
    let (wanted, ports) = (backend.port.as_ref()?, &service.spec.ports);
    let is_wanted = |port: &ServicePort| match wanted {
        Port::Number(number) => port.port == *number,
        Port::Name(name) => port.name == *name,
    };
    if service.spec.r#type == "ExternalName" || ports.is_empty() || ports.iter().any(is_wanted) {
        return None;
    }
    let targeted = ports.iter().find(|port| port.target() == *wanted);
    let meant = targeted.or(ports.iter().exactly_one().ok());
    let value = meant.and_then(|meant| match wanted {
        Port::Name(_) => (!meant.name.is_empty()).then(|| json!(meant.name)),
        Port::Number(_) => Some(json!(meant.port)),
    });
    let offered = some(ports.iter().map(|port| format!("{} {}", port.name, port.port).trim().to_string()));
    Some(BackendFault {
        check: format!(
            r#"{} | grep . | grep -xF "$({})""#,
            checks::fields(&service.subject(), r#"{range .spec.ports[*]}{.port}{"\n"}{.name}{"\n"}{end}"#),
            checks::fields(&route.subject(), &format!("{{.{}}}", backend.port_field))
        ),
        cause: format!("port {wanted} of {}, which has only {offered}", service.subject()),
        evidence: vec![route.cite(&backend.port_field), service.cite("spec.ports[0].port")],
        advice: match targeted {
            Some(port) => format!("Name the Service's own port, {}; {wanted} is its targetPort", port.port),
            None => format!("Name a port that {} has, or add this one to it", service.subject()),
        },
        correction: value.map(|value| (backend.port_field.clone(), value)),
        may_work: targeted.is_some() && route.kind == "Ingress",
    })
}

#[cfg(test)]
mod tests {
    use crate::rules::service::testing::web;
    use crate::testing::{Dump, assert_says};

    fn routed(dump: Dump, name: &str, port: &str) -> Dump {
        let path = format!("{{backend: {{service: {{name: {name}, port: {{{port}}}}}}}}}");
        dump.with("Ingress", "shop/front", &format!("spec: {{rules: [{{http: {{paths: [{path}]}}}}]}}"))
    }

    #[test]
    fn corrects_a_misspelt_service_and_a_wrong_port() {
        let patch = |field: &str| format!("/spec/rules/0/http/paths/0/backend/service/{field}");
        assert_says(&routed(web(), "wbe", "number: 80").finding(super::CODE.id), &patch(r#"name","value":"web""#));
        assert_says(&routed(web(), "web", "number: 81").finding(super::CODE.id), &patch(r#"port/number","value":80"#));
    }

    #[test]
    fn a_gateway_route_is_looked_up_in_the_namespace_that_it_names() {
        let route = |backend: &str| {
            web().with("HTTPRoute", "edge/api", &format!("spec: {{rules: [{{backendRefs: [{{{backend}}}]}}]}}"))
        };
        assert_eq!(route("name: web, namespace: shop, port: 80").codes("route."), [""; 0]);
        let finding = route("name: cart, namespace: shop, port: 80").finding(super::CODE.id);
        assert_says(&finding, "HTTPRoute edge/api sends traffic to Service shop/cart, which does not exist");
    }

    #[test]
    fn is_quiet_for_a_named_port_an_external_name_and_services_that_were_not_collected() {
        let external = web().with("Service", "shop/web", "spec: {type: ExternalName}");
        let dumps = [(web(), "name: http"), (external, "number: 443"), (Dump::new(), "number: 80")];
        for (dump, port) in dumps {
            assert_eq!(routed(dump, "web", port).codes("route."), [""; 0], "{port}");
        }
    }
}
