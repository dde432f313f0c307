//! A Service's `port` is not the one that its clients use.

use itertools::Itertools;
use serde_json::json;

use super::text;
use crate::facts::dependencies::Call;
use crate::facts::{Facts, ports};
use crate::model::{Code, Confidence, Effect, Finding, Fix, LAST_APPLIED, Port, Reason, Severity, Subject};
use crate::wording::shell;

pub const CODE: Code = Code {
    id: "service.port-not-offered",
    effect: Effect::NoEndpoints,
    title: "A Service lacks the port that its clients use",
    fires: "Every client asks for the same port, which the Service lacks. Either several do, or `kubectl apply` last \
            gave the Service that port, or its pods listen there and its own number differs by a slip.",
    quiet: "A Service that some client reaches on its real port. Then the other's address is wrong.",
    advice: "Set the Service's `port` to the one that its clients use.",
};

/// This many clients stand for all.
const ASKED: usize = 50;

/// The Service, if it and not the client has the wrong number.
pub fn service<'a>(facts: &Facts<'a>, call: &Call<'a>) -> Option<Subject> {
    let (service, asked) = (call.target.service()?, call.port()?);
    let port = service.spec.ports.iter().exactly_one().ok()?;
    let subject = service.subject();
    let calls =
        facts.dependencies().to(&subject).filter(|other| other.target.service().is_some() && other.port().is_some());
    let calls = calls.take(ASKED).collect_vec();
    let is_target = call.servers(facts).first().and_then(|pod| ports::resolve(facts, &pod.spec, port)) == Some(asked);
    let is_slip =
        port.port.abs_diff(asked) <= 10 || strsim::osa_distance(&port.port.to_string(), &asked.to_string()) == 1;
    let applied = service.metadata.annotations.get(LAST_APPLIED);
    let applied = applied.and_then(|text| serde_json::from_str::<serde_json::Value>(text).ok());
    let was_applied = applied.is_some_and(|applied| applied["spec"]["ports"][0]["port"] == asked);
    let are_several = !calls.iter().map(|other| &other.client).all_equal();
    let all_agree = calls.iter().all(|other| other.port() == Some(asked));
    (all_agree && (are_several || was_applied || is_target && is_slip && port.port != 80)).then_some(subject)
}

pub fn check<'a>(facts: &Facts<'a>, calls: &[&Call<'a>]) -> Option<Finding> {
    let first = calls.first()?;
    let (service, asked) = (first.target.service()?, first.port()?);
    let (subject, port) = (service.subject(), service.spec.ports.first()?);
    let target = match port.target() {
        Port::Number(number) => json!(number),
        Port::Name(name) => json!(name),
    };
    // A target port that was left out would follow the port.
    let is_implied =
        target == json!(port.port) && first.servers(facts).iter().any(|pod| !ports::is_offered(facts, &pod.spec, port));
    let patch = json!([
        {"op": "test", "path": "/spec/ports/0/port", "value": port.port},
        {"op": "add", "path": "/spec/ports/0/port", "value": asked},
        {"op": "add", "path": "/spec/ports/0/targetPort", "value": if is_implied { json!(asked) } else { target }},
    ]);
    let (severity, confidence) = match first.failure {
        Some(_) => (Severity::Critical, Confidence::Confirmed),
        None => (Severity::Warning, Confidence::Likely),
    };
    let summary = format!("{subject} offers port {}, and its clients call port {asked}", port.port);
    let finding = Finding::new(&CODE, severity, subject.clone(), summary)
        .reason(Reason::ServicePort)
        .confidence(confidence)
        .value("port", port.port)
        .detail("clients", text::clients(calls))
        .cite(service.cite("spec.ports[0].port"))
        .fix(Fix::run(
            format!("Offer port {asked}. A client that is not in the input may still use {}.", port.port),
            shell::patch(&subject, "json", &patch),
        ))
        .verify(text::recent_log(first));
    Some(text::prove(finding, first))
}

#[cfg(test)]
mod tests {
    use crate::model::Reason;
    use crate::rules::dependency::testing::*;

    #[test]
    fn the_service_is_wrong_when_all_its_clients_agree() {
        let dump = shop().with("Service", "shop/store", "spec: {ports: [{port: 6000, targetPort: 5432}]}");
        let dump = dump.server("api", 80, 3).calling("web", "store:5432");
        let root = dump.clone().calling("api", "store:5432").only_root();
        assert_eq!((root.code, root.reason), (super::CODE.id, Some(Reason::ServicePort)));
        assert_eq!(dump.calling("api", "store:6000").only_root().reason, Some(Reason::AddressWrong));
    }
}
