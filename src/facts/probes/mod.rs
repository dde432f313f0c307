//! Joins a container's probes with the events of their failures, so that a rule can tell a wrong probe from a sick
//! container.

mod answer;
mod fault;
mod handler;

use std::borrow::Cow;

pub use answer::ProbeAnswer;
pub use fault::{PortSource, ProbeFault};
pub use handler::Handler;
use itertools::Itertools;

use super::Facts;
use super::container::PodContainer;
use super::logs::Pattern;
use crate::model::{Cluster, Event, Found, PATIENCE, Port, Probe, RECENT, clock, lenient};

/// The default grace period, which a container that ignores SIGTERM uses up.
const GRACE: i64 = 30;
/// A probe that kills sooner than this after the start leaves most programs no time.
const TIGHT: i64 = 10;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ProbeKind {
    Readiness,
    Liveness,
    Startup,
}

impl ProbeKind {
    pub const ALL: [Self; 3] = [Self::Readiness, Self::Liveness, Self::Startup];

    pub fn name(self) -> &'static str {
        ["readiness", "liveness", "startup"][self as usize]
    }

    pub fn field(self) -> &'static str {
        ["readinessProbe", "livenessProbe", "startupProbe"][self as usize]
    }

    /// A "probe warning" is a probe that passed, after a redirect.
    pub fn fails_in(self, event: &Event) -> bool {
        let prefix = ["Readiness probe ", "Liveness probe ", "Startup probe "][self as usize];
        event.text().strip_prefix(prefix).is_some_and(|rest| !rest.starts_with("warning"))
    }
}

/// One probe of one container.
#[derive(Debug, Clone)]
pub struct ProbeState<'a> {
    pub container: PodContainer<'a>,
    pub kind: ProbeKind,
    /// As its author wrote it.
    pub probe: Cow<'a, Probe>,
    /// Whether a mesh's agent runs it, and passes on only that it failed.
    pub is_relayed: bool,
    /// The failure that says most.
    pub failure: Option<&'a Found<Event>>,
    /// The failures that events count.
    pub failures: u32,
}

impl<'a> ProbeState<'a> {
    pub fn of<'c: 'a>(cluster: &Cluster<'c>, container: &PodContainer<'a>, kind: ProbeKind) -> Option<Self> {
        let stated = container.spec()?.probes().find(|(field, _)| *field == kind.field())?.1;
        let is_relayed = stated.http_get.as_ref().is_some_and(|get| get.path.starts_with("/app-health/"));
        let probe = original(container, stated).filter(|_| is_relayed).map_or(Cow::Borrowed(stated), Cow::Owned);
        let mut events = cluster.events_of(container.pod);
        events.retain(|event| kind.fails_in(event) && is_about(event, container, kind, stated));
        let is_conclusive = |event: &&&Found<Event>| {
            let since = event.last_seen().zip(events.last().and_then(|latest| latest.last_seen()));
            ProbeAnswer::of(event.text()).is_conclusive()
                && since.is_none_or(|(own, latest)| clock::seconds_between(own, latest) < RECENT)
        };
        let failure = events.iter().rfind(is_conclusive).or(events.last()).copied();
        let failures = events.iter().fold(0, |sum: u32, event| sum.saturating_add(event.count()));
        Some(Self { container: *container, kind, probe, is_relayed, failure, failures })
    }

    pub fn answer(&self) -> Option<ProbeAnswer> {
        self.failure.map(|event| ProbeAnswer::of(event.text()))
    }

    pub fn port(&self) -> Option<u32> {
        number(&self.container, &self.probe)
    }

    /// Seconds from the container's start to the failure that counts.
    pub fn allowance(&self) -> i64 {
        let failing = self.probe.period().saturating_mul(self.probe.failures_allowed());
        i64::from(self.probe.initial_delay_seconds) + i64::from(failing)
    }

    /// Whether it has failed often enough, and in a way that a slow start does not explain.
    pub fn cannot_pass(&self, facts: &Facts) -> bool {
        self.failures >= 3 && self.fault(facts).is_some_and(|fault| fault.is_certain())
    }

    /// Whether it kills almost at once.
    pub fn is_tight(&self) -> bool {
        self.kind != ProbeKind::Readiness && self.allowance() < TIGHT
    }

    /// Whether the last run was killed before this probe had passed once.
    fn killed_at_first_chance(&self) -> bool {
        self.container.last_run().is_none_or(|run| run <= self.allowance().saturating_add(GRACE + 15))
    }
}

/// A probe that makes the kubelet kill its container.
pub struct ProbeKill<'a> {
    pub check: ProbeState<'a>,
    pub event: Option<&'a Found<Event>>,
}

impl<'a> ProbeKill<'a> {
    pub fn of<'c: 'a>(cluster: &Cluster<'c>, container: &PodContainer<'a>) -> Option<Self> {
        let ended = container.exit().and_then(|exit| exit.finished_at);
        // A probe also fails when the process has died by itself, so without the kill's event it takes a signal.
        let was_signalled = container.exit().is_some_and(|exit| matches!(exit.exit_code, 137 | 143));
        let kills = [ProbeKind::Liveness, ProbeKind::Startup].into_iter().filter_map(|kind| {
            let check = ProbeState::of(cluster, container, kind)?;
            // For a sidecar it begins with `Init container`.
            let verdict = format!("ontainer {} failed {} probe", container.status.name, kind.name());
            let event = cluster.events_of(container.pod).into_iter().rfind(|event| event.text().contains(&verdict));
            // The kubelet sends a repeated event only now and then.
            let is_of_this_end = |event: &Found<Event>| {
                event.count() > 1
                    || event
                        .last_seen()
                        .zip(ended)
                        .is_none_or(|(seen, ended)| clock::seconds_between(seen, ended) < RECENT)
            };
            let event = event.filter(|event| is_of_this_end(event));
            (event.is_some() || was_signalled && check.failure.is_some()).then_some(Self { check, event })
        });
        kills.min_by_key(|kill| kill.event.is_none())
    }

    /// Whether the next kill is to be expected, though the container may be ready now.
    pub fn goes_on(&self, facts: &Facts) -> bool {
        let ProbeState { container, .. } = &self.check;
        let (Some(uptime), Some(event)) = (container.uptime(facts), self.event) else { return false };
        let is_due = uptime <= container.last_run().unwrap_or(0) * 2 + PATIENCE;
        let is_repeated = event.count() >= 2 && container.status.restart_count >= 2;
        is_repeated && is_due || uptime < RECENT && (self.check.is_tight() || self.check.cannot_pass(facts))
    }
}

fn number(container: &PodContainer, probe: &Probe) -> Option<u32> {
    match &probe.target()?.port {
        Port::Number(number) => Some(*number),
        Port::Name(name) => {
            container.spec()?.ports.iter().find(|port| port.name == *name).map(|port| port.container_port)
        }
    }
}

/// Istio points a probe at its agent, and keeps the original in the agent's environment.
fn original(container: &PodContainer, stated: &Probe) -> Option<Probe> {
    let variables = container.pod.spec.long_running().flat_map(|container| &container.env);
    let kept = variables.into_iter().find(|variable| variable.name == "ISTIO_KUBE_APP_PROBERS")?;
    let all: serde_json::Value = serde_json::from_str(&kept.value).ok()?;
    let Probe { http_get, tcp_socket, grpc, .. } =
        lenient::from_value(all.get(stated.http_get.as_ref()?.path.as_str())?).ok()?;
    Some(Probe { http_get, tcp_socket, grpc, ..stated.clone() })
}

/// `describe` leaves out which container an event is about. Then the port that it names tells.
fn is_about(event: &Event, container: &PodContainer, kind: ProbeKind, probe: &Probe) -> bool {
    static ASKED: Pattern = Pattern::new(r"[\d\]]:PORT");
    if let Some((_, name)) = event.involved_object.field_path.split_once('{') {
        return name.trim_end_matches('}') == container.status.name;
    }
    let probed = container
        .pod
        .spec
        .long_running()
        .filter(|container| container.probes().any(|(field, _)| field == kind.field()));
    probed.at_most_one().is_ok()
        || match ASKED.find(event.text()).and_then(|asked| asked.port()) {
            Some(port) => number(container, probe).is_none_or(|own| own == port),
            None => probe.http_get.is_some() == event.text().contains("statuscode: "),
        }
}
