//! Puts the two sides of a selector fault into words: what the Service asks for, and what the pods have.

use super::candidate::{Candidate, Fit};
use super::fixes;
use crate::model::{
    Cluster, Code, Finding, Found, LAST_APPLIED, Labels, Reason, Service, Severity, label_names, lenient,
};
use crate::rules::service::chain;
use crate::wording::words::count;

/// The selector, and who wrote it as far as `managedFields` tells.
pub fn with_writer(service: &Service) -> String {
    match service.metadata.writer_of("selector") {
        Some((_, write)) => format!("{}  {}", service.spec.selector, write.describe()),
        None => service.spec.selector.to_string(),
    }
}

/// The selector that `kubectl apply` last sent, if it has been changed by other means since.
fn last_applied(service: &Service) -> Option<Labels> {
    let applied: serde_json::Value = serde_json::from_str(service.metadata.annotations.get(LAST_APPLIED)?).ok()?;
    lenient::from_value(&applied["spec"]["selector"])
        .ok()
        .filter(|applied: &Labels| *applied != service.spec.selector && !applied.is_empty())
}

/// A finding that shows the selector. `diagnose` puts the Service's name before its summary.
pub fn opening(
    service: &Found<Service>,
    code: &'static Code,
    severity: Severity,
    cause: impl std::fmt::Display,
) -> Finding {
    let exact_write = service.metadata.writer_of("selector").filter(|(_, write)| write.owns_one_field());
    Finding { summary: cause.to_string(), ..chain::finding(service, code, severity, "") }
        .reason(Reason::Selector)
        .since(exact_write.and_then(|(_, write)| write.time))
        .detail("selector", with_writer(service))
        .details("before", last_applied(service).map(|applied| format!("{applied}  in the last `kubectl apply`")))
}

/// Adds the pods' side key by key, the lines of both sides, and the fixes.
pub fn against(finding: Finding, cluster: &Cluster, service: &Found<Service>, candidate: &Candidate) -> Finding {
    let pods = cluster.pod_index().selected_by(Some(service.namespace()), &label_names::lasting(candidate.labels));
    let state = match pods.iter().filter(|pod| pod.is_ready()).count() {
        _ if pods.is_empty() => "the template of".into(),
        ready => format!("{} ({ready} ready) of", count(pods.len(), "pod")),
    };
    let keys = candidate.fits.iter().map(|(key, wanted, fit)| match fit {
        Fit::Equal => format!("{key}: both have {wanted}"),
        Fit::Misspelt(value) | Fit::Different(value) => {
            format!("{key}: the selector wants {wanted}, the pods have {value}")
        }
        Fit::Renamed(other) => format!("{key}: the pods have {wanted} under {other} instead"),
        Fit::Absent => format!("{key}: the selector wants {wanted}, the pods have no such label"),
    });
    let lines = candidate.misfits().flat_map(|(key, _, fit)| {
        [
            service.cite(format!("spec.selector.{key}")),
            candidate.cite(if let Fit::Renamed(other) = fit { other } else { key }),
        ]
    });
    let writer = service
        .metadata
        .writer_of("selector")
        .map(|(index, _)| service.cite(format!("metadata.managedFields[{index}].manager")));
    let relabelled = fixes::relabelling(cluster, service, candidate);
    let finding = finding
        .detail("pods", format!("{}  {state} {}", label_names::lasting(candidate.labels), candidate.owner))
        .details("key", keys)
        .details("changed", relabelled.as_ref().map(|(change, _)| change.clone()))
        .related([candidate.owner.clone()])
        .cite_all(lines)
        .cite_all(writer);
    fixes::reconcile(finding, cluster, service, candidate, relabelled.is_some_and(|(_, is_later)| is_later))
}
