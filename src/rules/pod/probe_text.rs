//! Puts a probe into words.

use crate::facts::probes::Handler;
use crate::model::Probe;
use crate::wording::words::count;

/// `/healthz on port 8080`, `port 5432` or `a command`
pub fn target(probe: &Probe) -> String {
    match probe.target() {
        Some(target) if target.path.is_empty() => format!("port {}", target.port),
        Some(target) => format!("{} on port {}", target.path, target.port),
        None => "a command".into(),
    }
}

/// `HTTP /healthz on port 8080 (delay 5s, period 10s, timeout 1s, 3 failures)`
pub fn timed(probe: &Probe) -> String {
    let handler =
        Some(Handler::of(probe)).filter(|handler| *handler != Handler::Exec).map(|it| format!("{} ", it.name()));
    let (delay, timeout) = (probe.initial_delay_seconds, probe.timeout_seconds.max(1));
    let failures = count(probe.failures_allowed() as usize, "failure");
    format!(
        "{}{} (delay {delay}s, period {}s, timeout {timeout}s, {failures})",
        handler.unwrap_or_default(),
        target(probe),
        probe.period()
    )
}
