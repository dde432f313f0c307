//! This module sums a pod up in a word and three numbers, as the API server does for `kubectl get`.

use jiff::Timestamp;

use super::{ContainerStatus, Pod, StateDetail, condition};

pub struct PodSummary {
    pub status: String,
    pub ready: usize,
    pub restarts: u64,
    pub last_restart: Option<Timestamp>,
}

impl PodSummary {
    pub fn of(pod: &Pod) -> Self {
        let (conditions, inits) = (&pod.status.conditions, &pod.status.init_container_statuses);
        let is_sidecar = |status: &ContainerStatus| {
            pod.spec.init_containers.iter().any(|init| init.name == status.name && init.is_sidecar())
        };
        let has_succeeded =
            |init: &ContainerStatus| init.state.terminated.as_ref().is_some_and(|end| end.exit_code == 0);
        let serves = |init: &ContainerStatus| !has_succeeded(init) && is_sidecar(init) && init.started == Some(true);
        let done = inits.iter().take_while(|init| has_succeeded(init) || serves(init)).count();
        let reached = &inits[..inits.len().min(done + 1)];
        let is_initialized =
            done == inits.len() || condition(conditions, "Initialized").is_some_and(|(_, it)| it.is_true());
        let main = if is_initialized { &pod.status.container_statuses[..] } else { &[] };
        let running = main.iter().filter(|status| status.ready && status.state.running.is_some()).count();
        let counted = || reached.iter().filter(|init| !is_initialized || is_sidecar(init)).chain(main);

        let mut status = match inits.get(done).map(trouble) {
            Some(Some(reason)) if reason != "PodInitializing" => format!("Init:{reason}"),
            Some(_) => format!("Init:{done}/{}", pod.spec.init_containers.len()),
            None if conditions.iter().any(|gate| gate.reason == "SchedulingGated") => "SchedulingGated".into(),
            None if pod.status.reason.is_empty() => pod.status.phase.to_string(),
            None => pod.status.reason.to_string(),
        };
        status = main.iter().find_map(trouble).unwrap_or(status);
        if status == "Completed" {
            let mut ends = main.iter().filter_map(|status| status.state.terminated.as_deref());
            status = match ends.find(|end| end.exit_code != 0) {
                _ if running > 0 && pod.is_ready() => "Running".into(),
                Some(failure) => ending(failure),
                None if running > 0 => "NotReady".into(),
                None => status,
            };
        }
        if pod.is_terminating() && pod.status.reason == "NodeLost" {
            status = "Unknown".into();
        } else if pod.is_terminating() && !pod.is_finished() {
            status = "Terminating".into();
        }
        Self {
            status,
            ready: running + inits[..done].iter().filter(|init| serves(init) && init.ready).count(),
            restarts: counted().map(|status| u64::from(status.restart_count)).sum(),
            last_restart: counted().filter_map(|status| status.last_state.terminated.as_ref()?.finished_at).max(),
        }
    }
}

/// Why a container is not running.
fn trouble(status: &ContainerStatus) -> Option<String> {
    let waiting = status.state.waiting.as_ref().filter(|waiting| !waiting.reason.is_empty());
    waiting.map(|waiting| waiting.reason.to_string()).or_else(|| status.state.terminated.as_deref().map(ending))
}

fn ending(end: &StateDetail) -> String {
    match (&*end.reason, end.signal) {
        ("", 0) => format!("ExitCode:{}", end.exit_code),
        ("", signal) => format!("Signal:{signal}"),
        (reason, _) => reason.into(),
    }
}
