//! Puts a call and its failure into words, so that all findings speak of it alike.

use itertools::Itertools;

use crate::facts::container::PodContainer;
use crate::facts::dependencies::{AddressHolder, Call, CallObstacle, CallTarget};
use crate::facts::logs::{Harm, Sign};
use crate::model::{Code, Effect, Finding, Fix, Severity, Subject};
use crate::rules::checks;
use crate::wording::shell::{kubectl, no_longer_logged, sh};
use crate::wording::words::{brief, count, some};

/// `Service shop/db`, or the address where it stands for nothing in the cluster.
pub fn target(call: &Call) -> String {
    let product = call.failure.as_ref().and_then(|failure| failure.complaint.product);
    match (&call.target, &call.address, product) {
        (CallTarget::Service(service), ..) => service.subject().to_string(),
        (CallTarget::Pod(pod), ..) => pod.subject().to_string(),
        (_, Some(address), _) => address.to_string(),
        (.., Some(product)) => format!("its {} server", product.name()),
        _ => "a server that its log does not name".into(),
    }
}

/// What happens to the client, to follow its name: `cannot reach Service shop/db, which has no ready endpoints`.
pub fn predicate(call: &Call) -> String {
    let target = target(call);
    match (&call.obstacle, call.sign()) {
        (Some(CallObstacle::DnsBypassed(_)), _) => {
            format!("cannot look up {target}, since it does not use cluster DNS")
        }
        (Some(CallObstacle::DnsDown), _) => format!("cannot look up {target}, since cluster DNS is down"),
        (Some(CallObstacle::Policy(_)), _) => format!("cannot reach {target}, since a network policy stops it"),
        (Some(CallObstacle::NoService), _) => format!("calls {target}, and no Service has that name"),
        (Some(CallObstacle::NoPort), _) => {
            format!("calls port {} of {target}, which has no such port", call.port().unwrap_or(0))
        }
        (Some(CallObstacle::NoEndpoints), _) if call.target.service().is_some() => {
            format!("cannot reach {target}, which has no ready endpoints")
        }
        (Some(CallObstacle::NoEndpoints), _) => format!("cannot reach {target}, which is not ready"),
        (Some(CallObstacle::Misrouted), _) => format!("cannot reach {target}: nothing answers on the target port"),
        (Some(CallObstacle::Unsteady), _) => format!("cannot reach {target}, which restarts or is only partly ready"),
        (_, Some(Sign::Credentials)) => format!("cannot log in to {target}"),
        (_, Some(Sign::TooManyConnections)) => format!("is turned away by {target}, which has too many connections"),
        (_, Some(Sign::ReadOnlyStore)) => format!("cannot write to {target}, which is read-only"),
        (_, Some(Sign::DiskFull)) => format!("cannot write to {target}, whose disk is full"),
        (_, Some(Sign::Certificate)) => format!("does not accept the expired certificate of {target}"),
        (_, Some(Sign::DnsSilent | Sign::NoSuchHost)) => format!("cannot look up {target}"),
        (_, Some(Sign::Refused)) => format!("is refused a connection by {target}"),
        (_, Some(Sign::Slow)) => format!("connects to {target}, and gets no answer in time"),
        (_, Some(Sign::TimedOut)) => format!("gets no answer from {target}"),
        _ => format!("cannot reach {target}"),
    }
}

/// Where the address is configured, as far as that is known.
pub fn place(call: &Call) -> String {
    call.setting.as_ref().map_or_else(|| "its settings".into(), ToString::to_string)
}

/// Adds the log line and the setting.
pub fn prove(finding: Finding, call: &Call) -> Finding {
    let complaint = call.failure.as_ref().map(|failure| &failure.complaint);
    let logged = complaint.map(|complaint| match complaint.count {
        1 => brief(&complaint.line.message),
        lines => format!("{} ({})", brief(&complaint.line.message), count(lines, "line")),
    });
    let setting =
        call.setting.as_ref().zip(call.address.as_ref()).map(|(place, address)| format!("{address}, in {place}"));
    let others = call.guesses.get(1..).filter(|others| !others.is_empty()).map(|others| {
        format!(
            "which server it is, since the log names none; it could also be {}",
            some(others.iter().map(|it| it.subject()))
        )
    });
    finding
        .details("log", logged)
        .details("address", setting)
        .details(
            "through",
            call.made_by.as_ref().map(|maker| format!("{maker}, which makes the call and passes the error on")),
        )
        .details("unknown", others)
        .value("address", call.address.as_ref().map(ToString::to_string))
        .related(call.target.subject())
        .related(call.setting.iter().filter_map(|setting| match &setting.holder {
            AddressHolder::ConfigMap(name, _) => Some(Subject::new("ConfigMap", call.pod.namespace(), name)),
            _ => None,
        }))
        .cite_all(complaint.map(|complaint| complaint.line.evidence.clone()))
        .cite_all(call.setting.as_ref().map(|setting| setting.evidence()))
}

/// A finding on the client. It stands above those of the client's pods that no rule for crashes and probes links.
pub fn on_client(code: &'static Code, severity: Severity, call: &Call, predicate: impl std::fmt::Display) -> Finding {
    let finding = Finding::new(code, severity, call.client.clone(), format!("{} {predicate}", call.client));
    let held = (call.harm() > Some(Harm::Logged) && !has_pod_finding(call)).then(|| call.client.clone());
    let since = call.pod.readiness_changed().filter(|_| !call.pod.is_ready());
    prove(finding, call).since(since).explains(held, &[Effect::PodsFail, Effect::Stalled]).verify(recent_log(call))
}

pub fn recent_log(call: &Call) -> String {
    let has_pods = matches!(call.client.kind.as_str(), "Deployment" | "StatefulSet" | "DaemonSet" | "Job");
    let logs = checks::logs(&if has_pods { call.client.clone() } else { call.pod.subject() });
    let logs = format!("{logs} --all-containers --since=1m");
    match &call.failure {
        Some(failure) => no_longer_logged(&logs, &failure.complaint.line.message),
        None => logs,
    }
}

pub fn clients(calls: &[&Call]) -> String {
    some(calls.iter().map(|call| &call.client).unique())
}

/// A command that changes the client's pod template, for the kinds whose pods follow it.
pub fn change(call: &Call, text: String, command: String) -> Fix {
    match call.client.kind.as_str() {
        "Deployment" | "DaemonSet" => Fix::run(text, command),
        "StatefulSet" if call.pod.is_ready() => Fix::run(text, command),
        "StatefulSet" => Fix::run(text, format!("{command} && {}", kubectl("delete", &call.pod.subject()))),
        _ => Fix::advice(format!("{text}, in the manifest of {}", call.client)),
    }
}

pub fn set_variable(call: &Call, container: &str, name: &str, value: &str) -> String {
    format!("{} {}", kubectl("set env", &call.client), sh!("-c {} -- {}", container, format!("{name}={value}")))
}

/// Critical when a client cannot run because of it.
pub fn severity(calls: &[&Call]) -> Severity {
    if calls.iter().any(|call| call.harm() > Some(Harm::Logged) && !call.pod.is_finished()) {
        Severity::Critical
    } else {
        Severity::Warning
    }
}

/// Whether the rule for crashes or for readiness speaks of the call.
pub fn has_pod_finding(call: &Call) -> bool {
    let is_waiting_step = |slot: PodContainer| slot.is_step() && slot.status.restart_count == 0;
    call.harm() > Some(Harm::Logged)
        && !call.pod.is_finished()
        && !call.failure.as_ref().and_then(|it| it.container).is_some_and(is_waiting_step)
}
