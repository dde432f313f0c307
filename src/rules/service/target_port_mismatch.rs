//! A Service targets a port number that its pods seem not to listen on.

use itertools::Itertools;
use serde_json::json;

use super::chain::Chain;
use super::declared;
use crate::facts::names::namesake;
use crate::facts::ports::{self, PortFault};
use crate::model::{Code, Confidence, Effect, Finding, Fix, Port, Reason, ServicePort, Severity};
use crate::wording::words::count;

pub const CODE: Code = Code {
    id: "service.target-port-mismatch",
    effect: Effect::NoEndpoints,
    title: "A Service targets a port number that its pods seem not to listen on",
    fires: "The pods declare ports or log where they listen, and the target is not among those and is not probed. The slices look healthy, so only connections fail. It is critical when a client logs that, a warning for a Service with one port, and otherwise info.",
    quiet: "A main container that declares no ports, and a number that appears in a container's arguments or environment, other than in an address that it calls.",
    advice: "Check what the container listens on, and set `targetPort` to it.",
};

pub fn check(chain: &Chain) -> Option<Finding> {
    let (cluster, all) = (chain.cluster, &chain.service.spec.ports);
    let pod = chain.ready_pods().next()?;
    let misses = |port: &ServicePort| {
        let is_missed = |pod| matches!(ports::fault(cluster, chain.service, port, pod), Some(PortFault::Number));
        matches!(port.target(), Port::Number(_)) && chain.ready_pods().all(is_missed)
    };
    let missed = all
        .iter()
        .enumerate()
        .filter(|(_, port)| misses(port))
        .map(|(index, port)| (index, port, chain.failing_calls(Some(port))));
    let (index, port, failing) = missed.min_by_key(|(.., failing)| failing.is_empty())?;
    let severity = match all.len() {
        // Clients of a headless Service connect to the pod's own port, whatever the Service says.
        _ if chain.service.is_headless() => Severity::Info,
        _ if !failing.is_empty() => Severity::Critical,
        1 => Severity::Warning,
        _ => Severity::Info,
    };
    if let Some(finding) = selects_another(chain, port, severity) {
        return Some(super::chain::with_clients(chain.verify_port(finding, port), &failing));
    }
    let logged = ports::listening(cluster, pod);
    let probed: Vec<_> = ports::probed(&pod.spec).unique().collect();
    let declared: Vec<_> = ports::declared(&pod.spec)
        .filter(|declared| declared.protocol == port.protocol)
        .map(|declared| declared.container_port)
        .chain(logged.iter().map(|(port, _)| *port).filter(|_| ports::declared(&pod.spec).next().is_none()))
        .unique()
        .collect();
    let meant = declared
        .iter()
        .exactly_one()
        .ok()
        .or_else(|| declared.iter().find(|number| probed.contains(number)))
        .filter(|_| all.len() == 1);
    let fix = meant.map(|meant| {
        let reached = chain
            .ready_pods()
            .filter(|pod| {
                ports::declared(&pod.spec).next().is_none()
                    || ports::declared(&pod.spec).any(|it| it.container_port == *meant)
            })
            .count();
        Fix::run(
            format!("If the container listens on {meant}, send the traffic there."),
            chain.retarget(index, "targetPort", json!(meant)),
        )
        .outcome(format!("{} on port {meant}", count(reached, "ready endpoint")))
    });
    let finding = chain
        .finding(
            &CODE,
            severity,
            format_args!("sends port {} to {}, which its pods neither declare nor probe", port.port, port.target()),
        )
        .reason(Reason::ServicePort)
        .confidence(match (failing.is_empty(), probed.is_empty() && logged.is_empty()) {
            (false, _) => Confidence::Confirmed,
            (true, false) => Confidence::Likely,
            (true, true) => Confidence::Possible,
        })
        .value("port", port.port)
        .value("meant", meant)
        .detail("pods", format!("declare {}", declared::describe(&pod.spec)))
        .details("probes", (!probed.is_empty()).then(|| format!("succeed on {}", probed.iter().join(", "))))
        .details("log", logged.first().map(|(_, line)| crate::wording::words::brief(&line.message)))
        .details(
            "unknown",
            failing.is_empty().then(|| "a container may listen on a port that it does not declare".into()),
        )
        .cite_all(logged.first().map(|(_, line)| line.evidence.clone()))
        .cite(chain.service.cite_absent(format!("spec.ports[{index}].targetPort")))
        .cite(pod.cite(declared::first_field(&pod.spec)))
        .fix(fix.unwrap_or_else(|| Fix::advice("Set targetPort to the port that the container listens on.")));
    Some(super::chain::with_clients(chain.verify_port(finding, port), &failing))
}

/// The port is right and the selector is not, if the workload of the Service's name offers it and is left out.
fn selects_another(chain: &Chain, port: &ServicePort, severity: Severity) -> Option<Finding> {
    let (cluster, service) = (chain.cluster, chain.service);
    let own = namesake(cluster, service.namespace(), service.name())?;
    let owners = chain.owners();
    if !ports::is_offered(cluster, &own.template().spec, port) || owners.contains(&own.subject()) {
        return None;
    }
    let predicate = format!(
        "selects {}, which does not offer port {}, and not {}, which does",
        crate::wording::words::some(owners),
        port.target(),
        own.subject()
    );
    let finding = chain
        .finding(&CODE, severity, predicate)
        .reason(Reason::Selector)
        .confidence(Confidence::Likely)
        .detail("selector", super::selector::with_writer(service))
        .cite_all(service.spec.selector.iter().map(|(key, _)| service.cite(format!("spec.selector.{key}"))));
    Some(super::selector::select_namesake(cluster, service)?.add_to(finding))
}

#[cfg(test)]
mod tests {
    use crate::model::Severity;
    use crate::rules::service::testing::web;
    use crate::testing::{Dump, assert_says};

    fn targeting(ports: &str) -> Dump {
        web().with("Service", "shop/web", &format!("spec: {{ports: {ports}}}"))
    }

    #[test]
    fn warns_for_a_single_port_and_only_notes_one_of_several() {
        let single = targeting("[{port: 80, targetPort: 3000}]").finding(super::CODE.id);
        assert_says(&single, r#""value":8080"#);
        let several = targeting("[{port: 80, targetPort: 8080}, {port: 9090}]").finding(super::CODE.id);
        assert_eq!([single.severity, several.severity], [Severity::Warning, Severity::Info]);
    }

    #[test]
    fn is_quiet_when_nothing_is_declared_or_the_target_is_probed_or_configured() {
        for container in [
            "",
            "ports: [{containerPort: 9102}], readinessProbe: {httpGet: {port: 3000}}",
            "ports: [{containerPort: 9102}], args: ['--listen=:3000']",
        ] {
            let dump = targeting("[{port: 80, targetPort: 3000}]").with(
                "Pod",
                "shop/web-0",
                &format!("spec: {{containers: [{{name: app, {container}}}]}}"),
            );
            assert_eq!(dump.codes("service."), [""; 0], "{container}");
        }
    }

    #[test]
    fn is_critical_and_the_root_when_a_client_is_refused() {
        let dump = crate::rules::dependency::testing::shop().calling("store", "web:81");
        let dump = dump.with("Service", "shop/web", "spec: {ports: [{port: 81, targetPort: 80}]}");
        let dump = dump.with("Service", "shop/store", "spec: {ports: [{port: 5432, targetPort: 81}]}");
        let root = dump.logging("web", "ERROR dial tcp 10.96.0.2:5432: connect: connection refused").only_root();
        assert_eq!((root.code, root.severity), (super::CODE.id, Severity::Critical));
    }

    #[test]
    fn a_selector_copied_from_another_service_is_the_fault() {
        let dump = crate::rules::dependency::testing::shop();
        let dump =
            dump.with("Service", "shop/web", "spec: {selector: {app: store}, ports: [{port: 80, targetPort: 8080}]}");
        assert_says(&dump.finding(super::CODE.id), "set selector service/web app=web");
    }
}
