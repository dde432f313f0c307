//! Finds what is wrong with a failing probe itself, by comparing it with the pod's ports, log and other probes.

use itertools::Itertools;

use super::Handler;
use super::{ProbeAnswer, ProbeKind, ProbeState};
use crate::facts::{Facts, ports};
use crate::model::{Evidence, Port, Probe, Str};

/// What shows that the container listens on a port. The strongest comes first.
#[derive(Debug, Clone)]
pub enum PortSource {
    Log(Evidence),
    /// Another probe passes there.
    Probe(ProbeKind),
    Declared(Evidence),
    Service(Str),
}

#[derive(Debug, Clone)]
pub enum ProbeFault {
    /// The container listens on these instead.
    Port(Vec<(u32, PortSource)>),
    /// The handler that suits the server.
    Protocol(Handler),
    /// The path of another probe that passes, if there is one.
    Path(Option<Str>),
    Loopback(Evidence),
    /// It kills the container before that has started.
    TooSoon,
    /// It kills a container that answers, but late.
    ShortTimeout,
}

impl ProbeFault {
    /// Whether no amount of waiting lets the probe pass.
    pub fn is_lasting(&self) -> bool {
        !matches!(self, Self::TooSoon | Self::ShortTimeout)
    }

    /// Whether a server that is still starting cannot look like this.
    pub fn is_certain(&self) -> bool {
        match self {
            Self::Port(open) => matches!(open.first(), Some((_, PortSource::Log(_) | PortSource::Probe(_)))),
            other => other.is_lasting(),
        }
    }
}

/// Another probe of the same container.
struct OtherProbe {
    kind: ProbeKind,
    probe: Probe,
    port: Option<u32>,
    passes: bool,
}

impl ProbeState<'_> {
    pub fn fault(&self, facts: &Facts) -> Option<ProbeFault> {
        let answer = self.answer();
        let is_unanswered =
            matches!(answer, Some(ProbeAnswer::Refused | ProbeAnswer::NoGrpcConnection | ProbeAnswer::UnknownPortName))
                || self.is_relayed && answer == Some(ProbeAnswer::Status(500));
        let lasting = match answer {
            Some(ProbeAnswer::Status(401 | 403..=405)) => Some(ProbeFault::Path(self.other_path(facts))),
            _ if is_unanswered => self.wrong_port(facts).or_else(|| self.loopback(facts)),
            // The events have expired, or a firewall in the pod drops the probe.
            None | Some(ProbeAnswer::Timeout) => self.wrong_port(facts).filter(ProbeFault::is_certain),
            _ => None,
        };
        lasting.or_else(|| self.wrong_protocol(facts)).or_else(|| self.bad_timing(facts, is_unanswered))
    }

    fn others(&self, facts: &Facts) -> Vec<OtherProbe> {
        let kinds = ProbeKind::ALL.into_iter().filter(|kind| *kind != self.kind);
        let others = kinds.filter_map(|kind| ProbeState::of(facts, &self.container, kind)).map(|other| OtherProbe {
            kind: other.kind,
            port: other.port(),
            passes: self.passes(facts, &other),
            probe: other.probe.into_owned(),
        });
        others.collect()
    }

    /// Whether another of the container's probes has had its turn, and succeeds.
    fn passes(&self, facts: &Facts, other: &ProbeState) -> bool {
        let longest_run = self.container.uptime(facts).max(self.container.last_run()).unwrap_or(0);
        // Until a startup probe passes, no other runs.
        let has_run = self.kind != ProbeKind::Startup && longest_run > other.allowance();
        other.kind == ProbeKind::Readiness && self.container.status.ready
            || has_run && self.failures > 0 && other.failures.saturating_mul(2) < self.failures
    }

    fn wrong_port(&self, facts: &Facts) -> Option<ProbeFault> {
        let (container, spec, asked) = (&self.container, self.container.spec()?, self.port());
        let target = self.probe.target().filter(|target| target.host.is_empty())?;
        let is_unread = self.is_relayed && matches!(self.probe, std::borrow::Cow::Borrowed(_));
        if is_unread || matches!(target.port, Port::Name(_)) && !container.pod.knows("spec.containers.ports.name") {
            return None;
        }
        let logged = ports::listening(facts, container.pod)
            .into_iter()
            .map(|(port, line)| (port, PortSource::Log(line.evidence.clone())));
        let passing = self.others(facts).into_iter().filter(|other| other.passes);
        let passing = passing.filter_map(|other| Some((other.port?, PortSource::Probe(other.kind))));
        let mut open = logged.chain(passing).collect_vec();
        let is_declared = ports::declared(&container.pod.spec).any(|port| Some(port.container_port) == asked);
        let is_meant = is_declared || asked.is_some_and(|asked| ports::is_configured(spec, asked));
        // A port that is declared or configured may only open later, unless the log names the one port that is open.
        let is_overruled = spec.ports.len() <= 1
            && open.iter().any(|(_, it)| matches!(it, PortSource::Log(_)))
            && container.pod.spec.containers.len() == 1;
        if open.iter().any(|(port, _)| Some(*port) == asked) || is_meant && !(is_declared && is_overruled) {
            return None;
        }
        let declared = spec.ports.iter().enumerate().filter_map(|(index, port)| {
            Some((
                port.container_port,
                PortSource::Declared(container.cite_spec(&format!("ports[{index}].containerPort"))?),
            ))
        });
        let services = facts.services_of(container.pod);
        let served = services.iter().filter(|_| container.pod.spec.containers.len() == 1).flat_map(|service| {
            let targets = service.spec.ports.iter().filter_map(|port| ports::resolve(facts, &container.pod.spec, port));
            targets.map(|port| (port, PortSource::Service(service.name().into())))
        });
        let served = served.collect_vec();
        if open.is_empty() && served.iter().any(|(port, _)| Some(*port) == asked) {
            return None;
        }
        open.extend(declared.chain(served).filter(|(port, _)| Some(*port) != asked));
        (!open.is_empty()).then_some(ProbeFault::Port(open))
    }

    fn loopback(&self, facts: &Facts) -> Option<ProbeFault> {
        self.probe.target().filter(|target| target.host.is_empty() && !self.is_relayed)?;
        // Many servers print `localhost` whatever they listen on, so one that was killed too soon proves nothing.
        ports::loopback_only(facts, self.container.pod, self.port()?)
            .filter(|_| !self.is_tight())
            .map(ProbeFault::Loopback)
    }

    fn wrong_protocol(&self, facts: &Facts) -> Option<ProbeFault> {
        let (own, port, answer) = (Handler::of(&self.probe), self.port()?, self.answer()?);
        let mut others = self.others(facts);
        others.retain(|other| other.port == Some(port) && Handler::of(&other.probe) != own);
        let passing = others.iter().find(|other| other.passes).map(|other| Handler::of(&other.probe));
        let beside = others.first().map(|other| Handler::of(&other.probe));
        let named = self
            .port_names(facts, port)
            .iter()
            .find_map(|name| Handler::of_port_name(name))
            .filter(|named| *named != own);
        let spoken = passing.or(beside).or(named);
        // A server's first HTTP/2 frame, as Go prints it.
        let is_http2 = self.failure?.text().contains(r#"response "\x00\x00"#);
        let meant = match (own, answer) {
            (Handler::Tcp | Handler::Exec, _) => return None,
            (_, ProbeAnswer::NotHttp) if is_http2 => spoken.unwrap_or(Handler::Grpc),
            (_, ProbeAnswer::NotTls) => {
                spoken.unwrap_or(if self.failure?.text().contains("gave HTTP") { Handler::Http } else { Handler::Tcp })
            }
            (_, ProbeAnswer::NotHttp | ProbeAnswer::NotGrpc) => spoken.unwrap_or(Handler::Tcp),
            // Kestrel and most TLS servers answer 400. A port that opens during start-up also closes connections.
            (Handler::Http, ProbeAnswer::Status(400 | 415)) => {
                spoken.or(matches!(port, 443 | 8443).then_some(Handler::Https))?
            }
            (Handler::Http | Handler::Https, ProbeAnswer::Closed) => {
                spoken.filter(|it| self.failures >= 3 && (*it != Handler::Tcp || named.is_some()))?
            }
            (Handler::Grpc, ProbeAnswer::NoGrpcConnection | ProbeAnswer::Closed) => passing.or(beside
                .filter(|it| *it != Handler::Tcp)
                .or(named)
                .filter(|_| !self.is_tight() && !self.all_fail(facts)))?,
            (_, ProbeAnswer::Status(500)) if self.is_relayed => {
                passing.filter(|it| *it == Handler::Grpc || own == Handler::Grpc)?
            }
            _ => return None,
        };
        Some(ProbeFault::Protocol(meant))
    }

    /// Whether a probe of another protocol cannot connect either, so that the server is simply not there.
    fn all_fail(&self, facts: &Facts) -> bool {
        let others = ProbeKind::ALL.into_iter().filter_map(|kind| ProbeState::of(facts, &self.container, kind));
        others.filter(|other| other.answer() == Some(ProbeAnswer::Refused)).any(|other| other.failures >= self.failures)
    }

    /// The names that the container and its Services give a port.
    fn port_names(&self, facts: &Facts, number: u32) -> Vec<Str> {
        let spec = &self.container.pod.spec;
        let own = ports::declared(spec).filter(|port| port.container_port == number).map(|port| port.name.clone());
        let served = facts.services_of(self.container.pod).into_iter().flat_map(|service| &service.spec.ports);
        own.chain(served.filter(|port| ports::resolve(facts, spec, port) == Some(number)).map(|port| port.name.clone()))
            .collect()
    }

    fn other_path(&self, facts: &Facts) -> Option<Str> {
        let passing = self.others(facts).into_iter().filter(|other| other.passes && other.port == self.port());
        passing.filter_map(|other| Some(other.probe.http_get?.path.into())).next()
    }

    fn bad_timing(&self, facts: &Facts, is_unanswered: bool) -> Option<ProbeFault> {
        // A command fails at once while the server is not there yet, so its timeout is no sign of a slow start.
        let has_started = || {
            self.probe.exec.is_some()
                || self.others(facts).iter().any(|other| other.passes && other.probe.tcp_socket.is_none())
                    && self.container.status.ready
        };
        match self.answer() {
            _ if self.kind == ProbeKind::Readiness => None,
            Some(ProbeAnswer::Timeout) if !self.killed_at_first_chance() || has_started() => {
                Some(ProbeFault::ShortTimeout)
            }
            Some(ProbeAnswer::Timeout | ProbeAnswer::Closed | ProbeAnswer::Status(503)) => {
                self.killed_at_first_chance().then_some(ProbeFault::TooSoon)
            }
            _ if is_unanswered && (self.is_tight() || self.killed_at_first_chance()) => Some(ProbeFault::TooSoon),
            _ if self.is_tight() => {
                Some(if self.killed_at_first_chance() { ProbeFault::TooSoon } else { ProbeFault::ShortTimeout })
            }
            _ => None,
        }
    }
}
