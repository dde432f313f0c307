//! A Service targets a port name that its pods do not declare.

use itertools::Itertools;
use serde_json::json;

use super::chain::Chain;
use super::declared;
use crate::facts::backends::Source;
use crate::facts::ports;
use crate::model::kinds::rolls_out;
use crate::model::{
    Code, ContainerPort, Effect, EndpointPort, Finding, Fix, Found, Pod, Port, Reason, ServicePort, Severity, find,
    similar,
};
use crate::rules::checks;
use crate::wording::shell;
use crate::wording::words::count;

pub const CODE: Code = Code {
    id: "service.named-port-missing",
    effect: Effect::NoEndpoints,
    title: "A Service targets a port name that its pods do not declare",
    fires: "No container declares the target's name with the Service port's protocol. The addresses stay ready, and the port vanishes from the slices. It is a warning while another port works.",
    quiet: "A port that the slices list, such as a sidecar's from Kubernetes 1.33 on, or that some of the pods declare.",
    advice: "Declare the name, or point the Service at a port that is declared. Restarts do not help.",
};

pub fn check(chain: &Chain) -> Option<Finding> {
    let all = &chain.service.spec.ports;
    let missing: Vec<_> = all
        .iter()
        .enumerate()
        .filter(|(_, port)| matches!(port.target(), Port::Name(_)) && !is_served(chain, port))
        .collect();
    let (index, port) = *missing.first()?;
    let names = missing.iter().map(|(_, port)| format!("\"{}\"", port.target())).unique().join(" or ");
    let (severity, scope) = match missing.len() == all.len() {
        true => (Severity::Critical, "reaches no pod".into()),
        false => (
            Severity::Warning,
            format!("reaches no pod on port {}", missing.iter().map(|(_, port)| port.port).join(", ")),
        ),
    };
    let has_name = chain
        .active_pods()
        .flat_map(|pod| ports::declared(&pod.spec))
        .any(|it| self::names(port, it) && it.protocol != port.protocol);
    // Where the names are not shown, the protocols still are.
    let lacks_protocol = |pod: &Found<Pod>| {
        let protocols = ports::declared(&pod.spec).map(|declared| &declared.protocol).collect_vec();
        !pod.knows("spec.containers.ports.name") && !protocols.is_empty() && !protocols.contains(&&port.protocol)
    };
    let has_name = has_name || chain.active_pods().any(lacks_protocol);
    let finding = chain
        .finding(&CODE, severity, format_args!("{scope}: no container declares a {} port named {names}", port.protocol))
        .reason(if has_name { Reason::ServiceProtocol } else { Reason::ServicePort })
        .cite(chain.service.cite(format!("spec.ports[{index}].targetPort")))
        .verify_instead(checks::offers(&chain.service.subject(), port, "TCP|UDP|SCTP"))
        .rule_out(["the selector and readiness: the pods match and are ready, so restarting them changes nothing"]);
    let Some(pod) = chain.ready_pods().next() else {
        return Some(
            finding
                .cite_all(chain.backends.cite(chain.cluster, chain.service))
                .fix(Fix::advice("Declare the name on the container's port.")),
        );
    };
    let on_init = pod
        .spec
        .init_containers
        .iter()
        .find(|init| init.ports.iter().any(|declared| Port::Name(declared.name.clone()) == port.target()));
    let finding = finding
        .detail("pods", format!("declare {}", declared::describe(&pod.spec)))
        .details(
            "note",
            on_init.map(|init| {
                format!(
                    "init container {} has the name, which counts only on a sidecar, from Kubernetes 1.33 on",
                    init.name
                )
            }),
        )
        .cite(pod.cite(declared::first_field(&pod.spec)))
        .fixes(
            missing
                .iter()
                .map(|&(index, port)| repoint(chain, pod, index, port).unwrap_or_else(|| declare(chain, pod, port))),
        );
    Some(finding)
}

/// The slices' ports outrank a computation.
fn is_served(chain: &Chain, port: &ServicePort) -> bool {
    if chain.backends.source == Source::Slices && !chain.backends.list.is_empty() {
        let slices = chain.cluster.slices_of(chain.service);
        let is_listed = slices.iter().flat_map(|slice| &slice.ports).any(|listed| listed.name == port.name);
        // Pods that declare a port which the slices lack point at the controller, not at the name.
        return is_listed
            || chain.active_pods().any(|pod| {
                pod.spec
                    .containers
                    .iter()
                    .flat_map(|container| &container.ports)
                    .any(|declared| names(port, declared) && declared.protocol == port.protocol)
            });
    }
    if chain.active_pods().any(|pod| !pod.knows("spec.containers.ports.name")) {
        // `describe` may leave out the names. The controller lists no ready pod on a port that it cannot resolve.
        let endpoints = find(&chain.cluster.endpoints, "Endpoints", chain.service.namespace(), chain.service.name());
        let endpoints = endpoints.filter(|it| it.knows("subsets.ports") && chain.ready_pods().next().is_some());
        let is_listed = |listed: &EndpointPort| {
            listed.port != 0 && (listed.name == port.name || chain.service.spec.ports.len() == 1)
        };
        return endpoints.is_none_or(|it| it.subsets.iter().flat_map(|subset| &subset.ports).any(is_listed));
    }
    chain.active_pods().next().is_none()
        || chain.active_pods().any(|pod| ports::resolve(chain.cluster, &pod.spec, port).is_some())
}

fn names(port: &ServicePort, declared: &ContainerPort) -> bool {
    matches!(port.target(), Port::Name(name) if name == declared.name)
}

/// Points the Service at the declared port that was most likely meant, if one stands out.
fn repoint(chain: &Chain, pod: &Found<Pod>, index: usize, port: &ServicePort) -> Option<Fix> {
    let is_taken = |declared: &ContainerPort| {
        chain.service.spec.ports.iter().any(|other| {
            ports::resolve(chain.cluster, &pod.spec, other) == Some(declared.container_port)
                && other.protocol == declared.protocol
        })
    };
    let free: Vec<_> = ports::declared(&pod.spec).filter(|declared| !is_taken(declared)).collect();
    let meant = (free.iter().find(|declared| names(port, declared)))
        .or_else(|| free.iter().find(|declared| similar::is_near_miss(&declared.name, &port.target().to_string())))
        .or_else(|| free.iter().find(|declared| declared.container_port == port.port))
        .or_else(|| {
            free.iter()
                .exactly_one()
                .ok()
                .filter(|only| only.protocol == port.protocol && !only.name.contains("metrics"))
        })?;
    let command = match meant.protocol == port.protocol {
        false if names(port, meant) => chain.retarget(index, "protocol", json!(meant.protocol.0)),
        false => return None,
        true if meant.name.is_empty() || names(port, meant) => {
            chain.retarget(index, "targetPort", json!(meant.container_port))
        }
        true => chain.retarget(index, "targetPort", json!(meant.name)),
    };
    let reached =
        chain.ready_pods().filter(|pod| ports::declared(&pod.spec).any(|declared| declared == *meant)).count();
    let text = format!("Point port {} at {}, which the pods declare.", port.port, declared::title(meant));
    Some(Fix::run(text, command).outcome(format!(
        "{} on port {}",
        count(reached, "ready endpoint"),
        meant.container_port
    )))
}

fn declare(chain: &Chain, pod: &Found<Pod>, port: &ServicePort) -> Fix {
    let owner = chain.cluster.top_owner(pod);
    let number = ports::probed(&pod.spec).next().filter(|_| ports::declared(&pod.spec).next().is_none());
    let declared = json!({"name": port.target().to_string(), "protocol": port.protocol.0, "containerPort": number.map_or(json!("FILL_IN_PORT"), |number| json!(number))});
    let text = format!(
        "Declare the name \"{}\" on the port that the container listens on. This restarts the pods.",
        port.target()
    );
    match pod.spec.containers.first().filter(|_| rolls_out(&owner.kind)) {
        Some(container) => Fix::run(
            text,
            shell::patch(
                &owner,
                "strategic",
                &json!({"spec": {"template": {"spec": {"containers": [{"name": container.name, "ports": [declared]}]}}}}),
            ),
        ),
        None => Fix::advice(text),
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::service::testing::web;
    use crate::testing::{Dump, assert_says};

    fn declaring(spec: &str) -> Dump {
        web().with("Pod", "shop/web-0", &format!("spec: {spec}"))
    }

    #[test]
    fn points_the_service_at_the_only_declared_port() {
        let finding =
            declaring("{containers: [{name: app, ports: [{name: web, containerPort: 3000}]}]}").finding(super::CODE.id);
        assert_says(&finding, r#""path":"/spec/ports/0/targetPort","value":"web""#);
        assert_says(&finding, "1 ready endpoint on port 3000");
    }

    #[test]
    fn the_protocol_must_match_too() {
        let finding = declaring("{containers: [{name: app, ports: [{name: http, containerPort: 53, protocol: UDP}]}]}")
            .finding(super::CODE.id);
        assert_says(&finding, r#""path":"/spec/ports/0/protocol","value":"UDP""#);
    }

    #[test]
    fn a_sidecars_port_counts_from_1_33_or_when_the_slices_list_it() {
        let sidecar = declaring(
            "{containers: [{name: app}], initContainers: [{name: proxy, restartPolicy: Always, ports: [{name: http, containerPort: 15000}]}]}",
        );
        let on = |version: &str| {
            sidecar.clone().file("version.json", &format!(r#"{{"serverVersion": {{"gitVersion": "{version}"}}}}"#))
        };
        assert_eq!(on("v1.32.2").codes("service."), [super::CODE.id]);
        assert_eq!(on("v1.33.4").codes("service."), [""; 0]);
        assert_eq!(on("v1.32.2").slice("shop/web", &[("web-0", true)]).codes("service."), [""; 0]);
    }
}
