//! Explains a probe that is itself at fault, with its reason, its proof, and the change that mends it.

use itertools::Itertools;
use serde_json::{Value, json};

use super::affected::Affected;
use super::probe_text;
use crate::facts::probes::{Handler, PortSource, ProbeAnswer, ProbeFault, ProbeKind, ProbeState};
use crate::model::{Confidence, Finding, Fix, Reason, clock};
use crate::wording::words::some;

/// A startup probe kills as a liveness probe does, and has a reason of its own only for its port.
pub fn reason(check: &ProbeState, fault: &ProbeFault) -> Reason {
    match (fault, check.kind) {
        (ProbeFault::Port(_), ProbeKind::Readiness) => Reason::ReadinessPort,
        (ProbeFault::Port(_), ProbeKind::Liveness) => Reason::LivenessPort,
        (ProbeFault::Port(_), ProbeKind::Startup) => Reason::StartupPort,
        (ProbeFault::Protocol(_), ProbeKind::Readiness) => Reason::ReadinessProtocol,
        (ProbeFault::Protocol(_), _) => Reason::LivenessProtocol,
        (ProbeFault::Path(_), ProbeKind::Readiness) => Reason::ReadinessPath,
        (ProbeFault::Path(_), _) => Reason::LivenessPath,
        (ProbeFault::Loopback(_), _) => Reason::LoopbackOnly,
        (ProbeFault::TooSoon | ProbeFault::ShortTimeout, _) => Reason::LivenessTiming,
    }
}

/// What is wrong, to follow a sentence about the probe.
pub fn clause(check: &ProbeState, fault: &ProbeFault) -> String {
    match fault {
        ProbeFault::Port(open) => format!("it listens on {}", some(open.iter().map(|(port, _)| port).unique())),
        ProbeFault::Protocol(meant) => {
            format!("the probe speaks {}, and the server {}", Handler::of(&check.probe).name(), spoken(*meant))
        }
        ProbeFault::Path(_) => "it does not serve that path to the kubelet".into(),
        ProbeFault::Loopback(_) => "it listens on 127.0.0.1 only".into(),
        ProbeFault::TooSoon => format!("it gets at most {} to start", clock::duration(check.allowance())),
        ProbeFault::ShortTimeout => format!("it gets {}s to answer", check.probe.timeout_seconds.max(1)),
    }
}

fn spoken(handler: Handler) -> &'static str {
    if handler == Handler::Tcp { "does not" } else { handler.name() }
}

pub fn explain(affected: &Affected, check: &ProbeState, fault: &ProbeFault, finding: Finding) -> Finding {
    let (container, probe, kind) = (&check.container, &check.probe, check.kind);
    let (name, handler) = (container.name_in_text(), Handler::of(probe));
    let edit = |text: String, change: Value| affected.edit_container(text, container, json!({kind.field(): change}));
    let stated = |field: &str| {
        container.cite_spec(&format!("{}.{}.{field}", kind.field(), handler.field())).filter(|_| !check.is_relayed)
    };
    let finding = finding.reason(reason(check, fault)).value("probe", kind.name()).value("port", check.port());
    match fault {
        ProbeFault::Port(open) => {
            let meant = meant_port(open);
            let fix = edit(
                format!("Point the {} probe at port {meant}", kind.name()),
                json!({handler.field(): {"port": meant}}),
            );
            let sources = open.iter().filter(|(port, _)| *port == meant).map(|(_, source)| source);
            let said = sources.clone().map(|source| match source {
                PortSource::Log(_) => "its log says so".into(),
                PortSource::Probe(other) => format!("its {} probe passes there", other.name()),
                PortSource::Declared(_) => "it declares that port".into(),
                PortSource::Service(service) => format!("Service {service} sends traffic there"),
            });
            let cited = sources.filter_map(|source| match source {
                PortSource::Log(cited) | PortSource::Declared(cited) => Some(cited.clone()),
                _ => None,
            });
            let confidence = if fault.is_certain() { Confidence::Confirmed } else { Confidence::Likely };
            let listens = format!("on {meant}: {}", some(said.unique()));
            finding
                .confidence(confidence)
                .value("meant", meant)
                .detail("listens", listens)
                .cite_all(stated("port"))
                .cite_all(cited)
                .fix(fix)
        }
        ProbeFault::Protocol(meant) => {
            let mut change = json!({handler.field(): null});
            change[meant.field()] = match meant {
                Handler::Http | Handler::Https => {
                    let mut paths = container
                        .spec()
                        .into_iter()
                        .flat_map(|it| it.probes())
                        .filter_map(|(_, other)| other.http_get.as_ref());
                    let path = probe.http_get.as_ref().or(paths.next()).map_or("FILL_IN_PATH", |get| &get.path);
                    json!({"port": check.port(), "path": path, "scheme": meant.name()})
                }
                _ => json!({"port": check.port()}),
            };
            let fix = edit(format!("Probe {name} with {}", meant.name()), change);
            finding.confidence(Confidence::Confirmed).value("meant", meant.field()).cite_all(stated("port")).fix(fix)
        }
        ProbeFault::Path(other) => {
            let text = match other {
                Some(path) => format!("Point the probe at {path}, where another probe of {name} passes"),
                None => format!("Point the probe at a path that {name} serves without a login"),
            };
            let fix = edit(text, json!({"httpGet": {"path": other.as_deref().unwrap_or("FILL_IN_PATH")}}));
            finding
                .cite_all(probe.http_get.iter().filter(|get| !get.path.is_empty()).filter_map(|_| stated("path")))
                .fix(fix)
        }
        ProbeFault::Loopback(proof) => finding.cite(proof.clone()).fix(Fix::advice(format!(
            "Make {name} listen on 0.0.0.0. Neither the kubelet nor a Service can reach 127.0.0.1 inside a pod"
        ))),
        ProbeFault::TooSoon | ProbeFault::ShortTimeout => {
            let mut change = json!({"periodSeconds": probe.period_seconds.max(10), "failureThreshold": probe.failure_threshold.max(3)});
            // A later first probe alone would only put off the kill by one that times out.
            if matches!(fault, ProbeFault::ShortTimeout) || check.answer() == Some(ProbeAnswer::Timeout) {
                let least = if handler == Handler::Exec { 10 } else { 5 };
                change["timeoutSeconds"] = probe.timeout_seconds.saturating_mul(2).max(least).into();
            }
            let text = match (fault, kind) {
                (ProbeFault::ShortTimeout, _) => {
                    format!("Raise the probe's timeoutSeconds, or make it cheaper. Check {name} for CPU throttling too")
                }
                (_, ProbeKind::Startup) => {
                    change["failureThreshold"] = probe.failure_threshold.saturating_mul(2).max(30).into();
                    format!("Give {name} longer to start")
                }
                _ => {
                    change["initialDelaySeconds"] = probe
                        .initial_delay_seconds
                        .saturating_mul(2)
                        .max(if check.is_tight() { 30 } else { 120 })
                        .into();
                    format!("Give {name} longer to start (a first try; the input does not show how long it needs)")
                }
            };
            let confidence = if check.is_tight() { Confidence::Confirmed } else { Confidence::Likely };
            finding
                .confidence(confidence)
                .detail("timing", probe_text::timed(probe))
                .cite_all(container.cite_spec(kind.field()))
                .fix(edit(text, change))
        }
    }
}

/// The port with the most sources, and among equals the one with the strongest.
fn meant_port(open: &[(u32, PortSource)]) -> u32 {
    let ports = || open.iter().map(|(port, _)| *port);
    ports().min_by_key(|port| std::cmp::Reverse(ports().filter(|other| other == port).count())).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use crate::model::Reason::{self, *};
    use crate::rules::pod::fixtures::*;
    use crate::testing::{Dump, assert_says};

    const REFUSED: &str = "dial tcp 10.0.0.5:81: connect: connection refused";
    const HTTP2: &str = r#"transport connection broken: malformed HTTP response "\x00\x00\x06\x04""#;
    const NO_GRPC: &str = r#"timeout: failed to connect service "10.0.0.5:80" within 1s"#;

    /// A container on port 80 whose probe of one kind gets this answer.
    fn probed(kind: &str, probes: &str, answer: &str) -> Dump {
        let status =
            if kind == "Readiness" { format!("ready: false, {}", running("11:00:00")) } else { crashing("Error", 137) };
        let container = format!("{{name: web, ports: [{{containerPort: 80}}], {probes}}}");
        web(&status).with("Pod", POD, &format!("spec: {{containers: [{container}]}}")).warning(
            "Pod",
            POD,
            "Unhealthy",
            &format!("{kind} probe failed: {answer}"),
        )
    }

    fn reason(dump: &Dump) -> Option<Reason> {
        dump.only_root().reason
    }

    #[test]
    fn each_fault_has_its_reason_and_its_fix() {
        #[rustfmt::skip]
        let cases = [
            ("Liveness", "livenessProbe: {httpGet: {port: 81}}", REFUSED, LivenessPort, r#"{"httpGet":{"port":80}}"#),
            ("Readiness", "readinessProbe: {tcpSocket: {port: 81}}", REFUSED, ReadinessPort, r#"{"tcpSocket":{"port":80}}"#),
            ("Startup", "startupProbe: {grpc: {port: 81}}", NO_GRPC, StartupPort, r#"{"grpc":{"port":80}}"#),
            ("Liveness", "livenessProbe: {httpGet: {port: 80}}", HTTP2, LivenessProtocol, r#""grpc":{"port":80}"#),
            ("Readiness", "readinessProbe: {httpGet: {port: 80, path: /up, scheme: HTTPS}}", "http: server gave HTTP response to HTTPS client", ReadinessProtocol, r#""scheme":"HTTP""#),
            ("Readiness", "readinessProbe: {httpGet: {port: 80}}, livenessProbe: {grpc: {port: 80}}", "statuscode: 400", ReadinessProtocol, r#""httpGet":null"#),
            ("Readiness", "readinessProbe: {grpc: {port: 80}}, livenessProbe: {httpGet: {port: 80, path: /up}}", NO_GRPC, ReadinessProtocol, r#""path":"/up""#),
            ("Liveness", "livenessProbe: {httpGet: {port: 80, path: /x}}", "statuscode: 404", LivenessPath, "FILL_IN_PATH"),
            ("Readiness", "readinessProbe: {httpGet: {port: 80, path: /x}}, livenessProbe: {httpGet: {port: 80, path: /up}}", "statuscode: 404", ReadinessPath, r#""path":"/up""#),
            ("Liveness", "livenessProbe: {grpc: {port: 80}, periodSeconds: 1, failureThreshold: 1}", NO_GRPC, LivenessTiming, r#""initialDelaySeconds":30"#),
        ];
        for (kind, probes, answer, reason, fix) in cases {
            let root = probed(kind, probes, answer).only_root();
            assert_eq!(root.reason, Some(reason), "{probes}");
            assert_says(&root, fix);
        }
    }

    #[test]
    fn a_port_that_the_log_or_the_arguments_name_is_not_wrong() {
        for kind in ["Liveness", "Readiness", "Startup"] {
            let probe = format!("{}Probe: {{httpGet: {{port: 81}}}}", kind.to_lowercase());
            let logged = probed(kind, &probe, REFUSED).file("logs/shop/web-2-a/web.log", "admin listening on :81");
            let configured = probed(kind, &format!("{probe}, args: ['--health=:81']"), REFUSED);
            for dump in [logged, configured] {
                assert!(matches!(reason(&dump), None | Some(LivenessTiming)), "{kind}");
            }
        }
    }

    #[test]
    fn an_unwell_server_is_no_fault_of_protocol_path_or_timing() {
        assert_eq!(reason(&probed("Readiness", "readinessProbe: {httpGet: {port: 80}}", "statuscode: 400")), None);
        assert_eq!(reason(&probed("Readiness", "readinessProbe: {grpc: {port: 80}}", NO_GRPC)), None);
        assert_eq!(reason(&probed("Liveness", "livenessProbe: {httpGet: {port: 80}}", "statuscode: 500")), None);
    }

    #[test]
    fn a_server_on_loopback_is_told_from_one_that_also_prints_localhost() {
        let logging = |log: &str| {
            probed("Readiness", "readinessProbe: {httpGet: {port: 80}}", REFUSED).file("logs/shop/web-2-a/web.log", log)
        };
        assert_eq!(reason(&logging("Running on http://127.0.0.1:80")), Some(LoopbackOnly));
        assert_eq!(reason(&logging("Running on http://127.0.0.1:80\nlistening on 0.0.0.0:80")), None);
    }

    #[test]
    fn a_probe_that_istio_runs_is_judged_as_it_was_written() {
        let kept = r#"{name: ISTIO_KUBE_APP_PROBERS, value: '{"/app-health/web/readyz":{"tcpSocket":{"port":81}}}'}"#;
        let probe = "readinessProbe: {httpGet: {port: 15020, path: /app-health/web/readyz}}";
        assert_eq!(
            reason(&probed("Readiness", &format!("{probe}, env: [{kept}]"), "statuscode: 500")),
            Some(ReadinessPort)
        );
        assert_eq!(reason(&probed("Readiness", probe, "statuscode: 500")), None);
    }

    #[test]
    fn a_probe_that_times_out_gets_a_longer_timeout() {
        let fix = |probe: &str, answer| probed("Liveness", probe, answer).only_root().fix.remove(0).command.unwrap();
        let command = fix("livenessProbe: {exec: {command: [check]}}", "command timed out after 1s");
        assert!(command.contains(r#""timeoutSeconds":10"#) && !command.contains("initialDelay"), "{command}");
        assert!(fix("livenessProbe: {httpGet: {port: 80}}", "deadline exceeded").contains(r#""timeoutSeconds":5"#));
    }

    #[test]
    fn a_probe_that_passes_with_a_warning_kills_nothing() {
        let dump = web(&crashing("Error", 137))
            .with("Pod", POD, "spec: {containers: [{name: web, livenessProbe: {httpGet: {port: 80}}}]}")
            .warning("Pod", POD, "ProbeWarning", "Liveness probe warning: Probe terminated redirects");
        assert_says(&dump.only_root(), "container web exits with code 137");
    }
}
