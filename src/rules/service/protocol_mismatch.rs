//! A Service's port has another protocol than its pods' port.

use serde_json::json;

use super::chain::{Chain, with_clients};
use super::declared;
use crate::facts::ports::{self, PortFault};
use crate::model::{Code, Confidence, Effect, Finding, Fix, Protocol, Reason, ServicePort, Severity};
use crate::rules::checks;
use crate::wording::words::count;

pub const CODE: Code = Code {
    id: "service.protocol-mismatch",
    effect: Effect::NoEndpoints,
    title: "A Service's port has another protocol than its pods' port",
    fires: "The Service forwards UDP or SCTP to a port that the pods declare or probe as TCP, or the reverse. It is critical when a client logs that it fails.",
    quiet: "A Service that has the port in both protocols. It is info when nothing but a declaration that may be a default says TCP.",
    advice: "Set the Service port's `protocol` to the server's.",
};

pub fn check(chain: &Chain) -> Option<Finding> {
    let (cluster, service, pod) = (chain.cluster, chain.service, chain.ready_pods().next()?);
    let spoken = |port: &ServicePort, pod| match ports::fault(cluster, service, port, pod) {
        Some(PortFault::Protocol(spoken)) => Some(spoken),
        _ => None,
    };
    let (index, port, target, meant) = service.spec.ports.iter().enumerate().find_map(|(index, port)| {
        let found = (index, port, ports::resolve(cluster, &pod.spec, port)?, spoken(port, pod)?);
        chain.ready_pods().all(|pod| spoken(port, pod).is_some()).then_some(found)
    })?;
    let failing = chain.failing_calls(Some(port));
    let is_probed = ports::probed(&pod.spec).any(|probed| probed == target);
    let is_named_for_tcp = ["http", "grpc", "tcp"].iter().any(|word| port.name.starts_with(word));
    // A container's port is TCP unless it says otherwise, and a UDP server works without saying so.
    let (severity, confidence) =
        match (failing.is_empty(), is_probed || is_named_for_tcp || meant != Protocol::default()) {
            _ if service.is_headless() => (Severity::Info, Confidence::Possible),
            (false, _) => (Severity::Critical, Confidence::Confirmed),
            (true, true) => (Severity::Warning, Confidence::Likely),
            (true, false) => (Severity::Info, Confidence::Possible),
        };
    let fix =
        Fix::run(format!("Forward port {} as {meant}.", port.port), chain.retarget(index, "protocol", json!(meant.0)));
    let finding = chain
        .finding(
            &CODE,
            severity,
            format_args!("forwards port {} as {}, and its pods take {meant} on {target}", port.port, port.protocol),
        )
        .reason(Reason::ServiceProtocol)
        .confidence(confidence)
        .value("port", port.port)
        .value("meant", &meant.0)
        .verify_instead(checks::offers(&service.subject(), port, &meant.0))
        .detail("pods", format!("declare {}", declared::describe(&pod.spec)))
        .details("probes", is_probed.then(|| format!("succeed over TCP on {target}")))
        .cite(service.cite_absent(format!("spec.ports[{index}].protocol")))
        .cite(pod.cite(declared::first_field(&pod.spec)))
        .fix(fix.outcome(format!("{} on port {target}/{meant}", count(chain.ready_pods().count(), "ready endpoint"))));
    Some(with_clients(finding, &failing))
}

#[cfg(test)]
mod tests {
    use crate::model::{Reason, Severity};
    use crate::rules::dependency::testing::shop;
    use crate::testing::{Dump, assert_says};

    fn offering(ports: &str) -> Dump {
        shop().with("Service", "shop/store", &format!("spec: {{ports: {ports}}}"))
    }

    #[test]
    fn udp_for_a_tcp_server_is_the_root_of_its_clients_errors() {
        let root =
            offering("[{port: 5432, protocol: UDP}]").crashed("web", "connect ECONNREFUSED 10.96.0.2:5432").only_root();
        assert_eq!((root.reason, root.severity), (Some(Reason::ServiceProtocol), Severity::Critical));
        assert_says(&root, r#""path":"/spec/ports/0/protocol","value":"TCP""#);
    }

    #[test]
    fn is_quiet_for_both_protocols_and_a_note_where_tcp_may_be_a_default() {
        assert_eq!(offering("[{name: a, port: 5432, protocol: UDP}, {name: b, port: 5432}]").codes(""), [""; 0]);
        assert_eq!(offering("[{port: 5432, protocol: UDP}]").finding(super::CODE.id).severity, Severity::Info);
    }
}
