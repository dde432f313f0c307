//! A program keeps calling the address that a Service had before it was deleted.

use itertools::Itertools;

use super::remainder::Remainder;
use super::words;
use crate::facts::Facts;
use crate::facts::container::containers_of;
use crate::facts::logs::{Address, classify};
use crate::model::kinds::rolls_out;
use crate::model::{Code, Confidence, Effect, Finding, Fix, Found, RECENT, Reason, Service, Severity};
use crate::model::{clock, in_namespace};
use crate::observe::{Course, Observation};
use crate::wording::shell::kubectl;

pub const CODE: Code = Code {
    id: "dependency.stale-address",
    effect: Effect::CallsFail,
    title: "A workload calls a cluster IP that no Service has any more",
    fires: "Its log keeps showing failed connections to an address in the range of Services, and no Service has that \
            address. If only some namespaces were collected, a Service with that port must have been created after the \
            caller started, and shortly before the errors began.",
    quiet: "Addresses of pods and outside the cluster, and errors that have stopped.",
    advice: "Restart the caller, so that it looks the name up again. If its settings hold the address, put the name there.",
};

pub fn check<'a>(Remainder { facts, graph, observations, reported }: &Remainder<'_, 'a>) -> Vec<Finding> {
    let repeated = observations.iter().filter(|it| it.course == Course::GoesOn && it.count >= 3 && it.is_bad());
    let failed_calls =
        repeated.filter(|it| !reported.covers(it) && classify(&it.message).is_some_and(|it| it.sign.is_unreachable()));
    let findings = failed_calls.filter_map(|error| explain(facts, error, &graph.former_service_address(error)?));
    findings.unique_by(|finding| finding.id.clone()).collect()
}

fn explain<'a>(facts: &Facts<'a>, error: &Observation<'a>, address: &Address) -> Option<Finding> {
    let (caller, recreated) = (&error.subject, recreated(facts, error, address));
    let predicate = match recreated {
        Some(service) => {
            format!("{} was created after it started, and has {}", service.subject(), service.spec.cluster_ip)
        }
        None if facts.coverage.is_complete("Service", "") => "no Service has that address".into(),
        None => return None,
    };
    let summary = format!("{caller} keeps calling {address}, but {predicate}");
    let advice = "It may have looked the name up only once, so restart it. If its settings hold the address, put the \
                  Service's name there first";
    let fix = match caller.kind.as_str() {
        kind if rolls_out(kind) => Fix::run(advice, kubectl("rollout restart", caller)),
        _ => Fix::advice(advice),
    };
    let finding = words::quoting(Finding::new(&CODE, Severity::Warning, caller.clone(), summary), error)
        .reason(Reason::AddressWrong)
        .confidence(Confidence::Likely)
        .cite_all(recreated.map(|service| service.cite("metadata.creationTimestamp")))
        .related(recreated.map(Found::subject))
        .fix(fix)
        .verify(words::verify(error));
    Some(finding)
}

/// The Service that took the place of the one at the address.
fn recreated<'a>(facts: &Facts<'a>, error: &Observation<'a>, address: &Address) -> Option<&'a Found<Service>> {
    let (pod, began) = (error.pod?, error.first?);
    let uptime = containers_of(pod).find(|it| it.status.name == error.label)?.uptime(facts)?;
    let fits = |service: &&Found<Service>| {
        let created = service.metadata.creation_timestamp;
        let is_younger = facts.age(created).is_some_and(|age| age < uptime);
        let is_in_time = created.is_some_and(|created| clock::seconds_between(created, began).abs() < RECENT);
        is_younger && is_in_time && service.spec.ports.iter().any(|port| Some(port.port) == address.port)
    };
    let own = facts.services_of(pod);
    let others = in_namespace(&facts.snapshot.services, pod.namespace()).iter();
    others.filter(|it| own.iter().all(|own| own.name() != it.name())).filter(fits).exactly_one().ok()
}
