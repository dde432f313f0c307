//! A log ends in an error, and the input does not show enough of its container for another rule.

use itertools::Itertools;

use super::log_errors::CODE;
use super::{forbidden, process};
use crate::facts::Facts;
use crate::facts::logs::{self, Complaint, LogLine, Product, Sign};
use crate::model::{Confidence, Finding, Fix, Found, Log, Pod, Reason, Severity, Subject};
use crate::wording::shell::kubectl;
use crate::wording::words::brief;

pub fn check(facts: &Facts, too_new: &[&Found<Pod>]) -> Vec<Finding> {
    let is_lone = |log: &&Log| match facts.pod(&log.source.namespace, &log.source.pod) {
        Some(pod) => {
            let is_unsettled = || pod.statuses().next().is_none() || too_new.iter().any(|it| it.origin == pod.origin);
            !pod.known.is_all() && !pod.is_ready() && pod.status.phase != "Succeeded" && is_unsettled()
        }
        None => !facts.coverage.is_complete("Pod", &log.source.namespace),
    };
    let findings = facts.logs.iter().filter(is_lone).filter_map(|log| explain(facts, log));
    findings.unique_by(|finding| finding.id.clone()).collect()
}

fn explain(facts: &Facts, log: &Log) -> Option<Finding> {
    let complaint = facts.last_complaint(log).filter(|complaint| !complaint.has_stopped)?;
    if let Some(finding) = on_unusual_port(facts, log, complaint) {
        return Some(finding);
    }
    let address = complaint.address.as_ref().map_or("a server".into(), ToString::to_string);
    let (reason, predicate) = match (complaint.sign, process::meaning(complaint.sign)) {
        (Sign::FileDenied | Sign::ReadOnlyFiles, _) => (None, "may not use a file".into()),
        (Sign::TooManyConnections, _) => (Some(Reason::DependencyConnections), "meets a limit on connections".into()),
        (_, Some((reason, predicate))) => (reason, predicate.into()),
        (Sign::Credentials, _) => (Some(Reason::DependencyCredentials), "meets a rejected login".into()),
        (Sign::ReadOnlyStore, _) => (Some(Reason::DependencyReadOnly), "meets a read-only store".into()),
        (Sign::DnsSilent | Sign::NoSuchHost, _) => (None, format!("cannot look up {address}")),
        (Sign::Slow, _) => (None, format!("gets no answer in time from {address}")),
        _ => (None, format!("cannot reach {address}")),
    };
    let finding = finding(facts, log, &predicate, &complaint.line).reason(reason);
    Some(match complaint.sign {
        Sign::Forbidden => forbidden::explain(&complaint.line.message, finding),
        _ => finding.fix(Fix::advice(complaint.advice)),
    })
}

/// A host that is named after a product, on a port that looks like a slip for that product's.
fn on_unusual_port(facts: &Facts, log: &Log, complaint: &Complaint) -> Option<Finding> {
    let address =
        complaint.address.as_ref().filter(|_| complaint.sign.is_unreachable() && !complaint.sign.is_lookup())?;
    let (product, port) = (Product::named_in(&address.host)?, address.port?);
    let is_slip = (1..=2).contains(&strsim::damerau_levenshtein(&port.to_string(), &product.port().to_string()));
    let service = Subject::new("Service", &log.source.namespace, address.host.split('.').next()?);
    let ports = facts.service(service.namespace(), &service.name).map(|it| &it.spec.ports);
    // The next port is often that of a second server.
    if !is_slip || port.abs_diff(product.port()) <= 2 || ports.is_some_and(|all| all.iter().any(|it| it.port == port)) {
        return None;
    }
    let predicate = format!("cannot reach {address}, while {} usually listens on {}", product.name(), product.port());
    let advice = format!("Look up the port of {service}, and correct the client's address if it is not {port}");
    let finding = finding(facts, log, &predicate, &complaint.line).reason(Reason::AddressWrong);
    let confidence = if ports.is_some() { Confidence::Likely } else { Confidence::Possible };
    Some(finding.confidence(confidence).fix(Fix::run(advice, kubectl("get", &service))))
}

fn finding(facts: &Facts, log: &Log, predicate: &str, line: &LogLine) -> Finding {
    let subject = logs::writer(facts, log);
    Finding::new(&CODE, Severity::Warning, subject.clone(), format!("{subject} {predicate}, by the end of its log"))
        .confidence(Confidence::Likely)
        .detail("log", brief(&line.message))
        .detail("unknown", "whether it goes on, which the input does not show")
        .cite(line.evidence.clone())
        .verify(kubectl("describe", &subject))
}

#[cfg(test)]
mod tests {
    use crate::model::Reason;
    use crate::testing::{Dump, assert_says};

    fn pasted(log: &str) -> Dump {
        Dump::new().file("terminal.txt", &format!("$ kubectl -n shop logs web\n{log}\n"))
    }

    #[test]
    fn a_port_that_is_a_slip_for_the_products_own_is_suspected() {
        let failed = |address: &str| {
            pasted(&format!("connecting to {address}\nFATAL no reachable servers")).finding("pod.log-errors")
        };
        assert_eq!(failed("mongo:27071").reason, Some(Reason::AddressWrong));
        assert_says(&failed("mongo:27017"), "cannot reach mongo:27017");
        assert_eq!(failed("mongo:27018").reason, None);
    }

    #[test]
    fn a_description_that_stops_before_the_containers_leaves_the_log_to_decide() {
        let dump = pasted("[FATAL] plugin/loop: Seen \"HINFO IN 1.2.\" more than twice, loop detected").file(
            "pod.txt",
            "$ kubectl -n shop describe pod web\nName: web\nNamespace: shop\nNode: a/192.0.2.1\nStatus: Running\n",
        );
        assert_eq!(dump.finding("pod.log-errors").reason, Some(Reason::DnsLoop));
    }

    #[test]
    fn a_pasted_pod_that_has_only_just_failed_is_explained_by_its_log() {
        let codes = |row: &str| {
            let table = format!("$ kubectl -n shop get pods\nNAME READY STATUS RESTARTS AGE\nweb {row} 18s\n");
            pasted("exec /app: exec format error").file("pods.txt", &table).diagnoses("pod.")
        };
        assert_eq!(codes("0/1 Error 1"), ["pod.log-errors"]);
        assert_eq!(codes("0/1 CrashLoopBackOff 1"), ["pod.log-errors"]);
        assert_eq!(codes("0/1 Error 3"), ["pod.crash-loop"]);
        assert_eq!(codes("1/1 Running 1"), [""; 0]);
    }
}
