//! Finds the Services that Ingresses, Gateway API routes and the API server send traffic to.

use foldhash::HashMap;
use serde_json::Value;

use crate::model::json::items;
use crate::model::{Cluster, Found, Other, Port, Subject, lenient};

pub const GATEWAY_ROUTES: [&str; 5] = ["HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute", "UDPRoute"];

/// One reference from a route to a Service.
pub struct BackendRef {
    pub service: Subject,
    /// The Service's own port, not its target port.
    pub port: Option<Port>,
    pub name_field: String,
    pub port_field: String,
}

/// The routes that send traffic to each Service, in namespace and name order.
pub fn routes_by_service(cluster: &Cluster) -> HashMap<Subject, Vec<Subject>> {
    let mut routes = HashMap::<Subject, Vec<Subject>>::default();
    for route in &cluster.others {
        for backend in of(route) {
            let (known, subject) = (routes.entry(backend.service).or_default(), route.subject());
            if known.last() != Some(&subject) {
                known.push(subject);
            }
        }
    }
    routes
}

/// The Services behind admission webhooks and APIServices.
pub fn called_by_api_server(cluster: &Cluster) -> foldhash::HashSet<Subject> {
    let callers = cluster
        .others
        .iter()
        .filter(|other| other.kind == "APIService" || other.kind.ends_with("WebhookConfiguration"));
    let named = callers.flat_map(|caller| {
        let of_webhooks = items(&caller.body["webhooks"]).iter().map(|webhook| &webhook["clientConfig"]["service"]);
        of_webhooks.chain([&caller.body["spec"]["service"]])
    });
    named
        .filter_map(|service| Some(Subject::new("Service", service["namespace"].as_str()?, service["name"].as_str()?)))
        .collect()
}

/// None for an object that is not a route.
pub fn of(route: &Found<Other>) -> Vec<BackendRef> {
    match route.kind.as_str() {
        "Ingress" => of_ingress(route),
        kind if GATEWAY_ROUTES.contains(&kind) => of_gateway_route(route),
        _ => Vec::new(),
    }
}

fn of_ingress(ingress: &Found<Other>) -> Vec<BackendRef> {
    let spec = &ingress.body["spec"];
    let defaults = ["defaultBackend", "backend"].map(|key| (format!("spec.{key}"), &spec[key]));
    let paths = items(&spec["rules"]).iter().enumerate().flat_map(|(rule, body)| {
        items(&body["http"]["paths"])
            .iter()
            .enumerate()
            .map(move |(path, body)| (format!("spec.rules[{rule}].http.paths[{path}].backend"), &body["backend"]))
    });
    let backend = |(field, body): (String, &Value)| {
        let at = |path: &str| path.split('.').fold(body, |value, key| &value[key]);
        // The second of each is the form before networking.k8s.io/v1.
        let name = ["service.name", "serviceName"].into_iter().find(|path| at(path).is_string())?;
        let ports = ["service.port.number", "service.port.name", "servicePort"];
        let (port_path, port) = ports.into_iter().find_map(|path| Some((path, port(at(path))?))).unzip();
        // The AWS Load Balancer Controller takes such a backend from an annotation, and no Service is meant.
        (port != Some(Port::Name("use-annotation".into()))).then(|| BackendRef {
            service: Subject::new("Service", ingress.namespace(), at(name).as_str().unwrap_or_default()),
            port,
            name_field: format!("{field}.{name}"),
            port_field: format!("{field}.{}", port_path.unwrap_or(name)),
        })
    };
    defaults.into_iter().chain(paths).filter_map(backend).collect()
}

fn of_gateway_route(route: &Found<Other>) -> Vec<BackendRef> {
    let references = items(&route.body["spec"]["rules"]).iter().enumerate().flat_map(|(rule, body)| {
        items(&body["backendRefs"])
            .iter()
            .enumerate()
            .map(move |(index, body)| (format!("spec.rules[{rule}].backendRefs[{index}]"), body))
    });
    let takes_traffic = |body: &Value| {
        body["kind"].as_str().is_none_or(|kind| kind == "Service")
            && body["group"].as_str().is_none_or(|group| group.is_empty() || group == "core")
            && body["weight"] != 0
    };
    let backend = |(field, body): (String, &Value)| {
        let namespace = body["namespace"].as_str().unwrap_or(route.namespace());
        Some(BackendRef {
            service: Subject::new("Service", namespace, body["name"].as_str()?),
            port: port(&body["port"]),
            name_field: format!("{field}.name"),
            port_field: format!("{field}.port"),
        })
    };
    references.filter(|(_, body)| takes_traffic(body)).filter_map(backend).collect()
}

fn port(value: &Value) -> Option<Port> {
    lenient::from_value(value).ok().filter(|port| *port != Port::default())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Dump;

    #[test]
    fn lists_each_route_once_and_only_for_services_that_get_its_traffic() {
        let path = "{backend: {service: {name: cart, port: {number: 80}}}}";
        let references = "[{name: cart, namespace: shop}, {name: idle, weight: 0}, {name: logo, kind: Bucket}]";
        let written = Dump::new()
            .with("Ingress", "shop/web", &format!("spec: {{rules: [{{http: {{paths: [{path}, {path}]}}}}]}}"))
            .with("HTTPRoute", "edge/api", &format!("spec: {{rules: [{{backendRefs: {references}}}]}}"))
            .load();
        let routes = routes_by_service(&Cluster::new(&written.dataset.snapshots[0], &[]));
        let expected = vec![Subject::new("HTTPRoute", "edge", "api"), Subject::new("Ingress", "shop", "web")];
        assert_eq!(Vec::from_iter(routes), [(Subject::new("Service", "shop", "cart"), expected)]);
    }
}
