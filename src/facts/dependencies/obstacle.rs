//! Finds what stands between a client and the thing that it calls. The obstacles are tried in the order in which a
//! connection meets them.

use itertools::Itertools;

use super::{Bypass, Call, CallObstacle, CallTarget, Dns};
use crate::facts::backends::Backends;
use crate::facts::container::containers_of;
use crate::facts::logs::{self, Harm, Sign};
use crate::facts::policy::{Connection, Direction, End};
use crate::facts::{Facts, ports};
use crate::model::{Found, Pod, Port, Protocol, RECENT, Service, ServicePort, Str, Truth};

impl<'a> Call<'a> {
    pub(super) fn find_obstacle(&self, facts: &Facts<'a>, dns: &Dns<'a>) -> Option<CallObstacle<'a>> {
        let sign = self.sign();
        if sign.is_some_and(|sign| !sign.is_unreachable()) {
            return None;
        }
        // A connection that was tried had its name resolved.
        let may_be_lookup = sign.is_none_or(|sign| sign.is_lookup() || sign == Sign::Unreachable);
        let is_named = self
            .address
            .as_ref()
            .map_or(sign.is_some_and(Sign::is_lookup), |it| it.ip().is_none() && !it.is_loopback());
        let on_lookup = (may_be_lookup && is_named).then(|| self.on_lookup(facts, dns)).flatten();
        on_lookup.or_else(|| match &self.target {
            CallTarget::Missing(service) => (may_be_lookup
                && facts.coverage.is_complete("Service", service.namespace())
                || sign == Some(Sign::NoSuchHost) && !facts.services.is_empty())
            .then_some(CallObstacle::NoService),
            CallTarget::Service(service) => self.on_service(facts, service),
            CallTarget::Pod(pod) => self.on_pod(facts, pod),
            CallTarget::Outside if sign == Some(Sign::TimedOut) => {
                let address = self.address.as_ref()?;
                self.on_policy(facts, End::Outside(address.ip()), address.port?, Protocol::default())
            }
            _ => None,
        })
    }

    fn on_lookup(&self, facts: &Facts<'a>, dns: &Dns<'a>) -> Option<CallObstacle<'a>> {
        if let Some(bypass) = self.bypass(dns) {
            return Some(CallObstacle::DnsBypassed(bypass));
        }
        // Go's resolver says `no such host` only when it got an answer. Others do not tell.
        let was_answered = self.failure.as_ref().is_some_and(|it| it.complaint.line.message.contains("no such host"));
        if was_answered || !matches!(self.pod.spec.dns_policy.as_str(), "" | "ClusterFirst") {
            return None;
        }
        let is_isolated = !facts.isolating(self.pod, Direction::Egress).is_empty() || self.failure.is_some();
        let blocked = is_isolated.then(|| facts.blocking(&dns.lookup_by(facts, self.pod), &[])).flatten();
        blocked
            .map(|block| CallObstacle::Policy(block.into()))
            .or_else(|| dns.is_down(facts).then_some(CallObstacle::DnsDown))
    }

    fn bypass(&self, dns: &Dns) -> Option<Bypass> {
        let (spec, has_failed) = (&self.pod.spec, self.sign().is_some_and(Sign::is_lookup));
        let is_inside = matches!(self.target, CallTarget::Service(_))
            || has_failed && matches!(self.target, CallTarget::Missing(_));
        let (servers, searches): (&[Str], &[Str]) =
            spec.dns_config.as_ref().map_or((&[], &[]), |it| (&it.nameservers, &it.searches));
        match spec.dns_policy.as_str() {
            "None" => match servers.first().map(|first| dns.is_at(first)) {
                Some(Some(true)) => {
                    let is_short = self.address.as_ref().is_some_and(|address| !address.host.contains(".svc."));
                    (is_inside && is_short && !searches.iter().any(|it| it.contains("svc.")))
                        .then_some(Bypass::Searches)
                }
                is_cluster_dns => {
                    let is_harmed = has_failed || self.is_in_failing_pod();
                    (is_inside && (is_harmed || is_cluster_dns == Some(Some(false)))
                        || self.sign() == Some(Sign::DnsSilent))
                    .then_some(Bypass::Nameservers)
                }
            },
            "Default" => is_inside.then_some(Bypass::NodeResolver),
            "ClusterFirst" | "" if spec.host_network && self.pod.knows("spec.dnsPolicy") => {
                is_inside.then_some(Bypass::HostNetwork)
            }
            "" if is_inside => {
                let asked = logs::resolver(&self.failure.as_ref()?.complaint.line.message)?;
                (dns.is_at(&asked.host) == Some(false)).then_some(Bypass::Logged(asked))
            }
            _ => None,
        }
    }

    /// The Service's port that it asks for, or its only one.
    pub fn service_port(&self) -> Option<&'a ServicePort> {
        let ports = &self.target.service()?.spec.ports;
        match self.port() {
            Some(asked) => {
                ports.iter().filter(|port| port.port == asked).min_by_key(|port| port.protocol != Protocol::default())
            }
            None => ports.iter().exactly_one().ok(),
        }
    }

    /// The connection as policies see it, to the first ready pod.
    pub fn connection(&self, facts: &Facts<'a>) -> Option<Connection<'a>> {
        let (server, port) = match &self.target {
            CallTarget::Pod(pod) => (*pod, self.port()?),
            CallTarget::Service(service) => {
                let server = facts.pods_of_service(service).into_iter().find(|pod| pod.is_ready())?;
                let translated = self.service_port().filter(|_| !service.is_headless() || self.port().is_none());
                (server, translated.map_or(self.port(), |port| ports::resolve(facts, &server.spec, port))?)
            }
            _ => return None,
        };
        let protocol = self.service_port().map(|port| port.protocol.clone()).unwrap_or_default();
        Some(Connection { from: End::Pod(self.pod), to: End::Pod(server), port, protocol })
    }

    fn on_service(&self, facts: &Facts<'a>, service: &'a Found<Service>) -> Option<CallObstacle<'a>> {
        if service.spec.r#type == "ExternalName" {
            return None;
        }
        let has_ports = !service.is_headless() && !service.spec.ports.is_empty();
        let lacks_port = has_ports && self.port().is_some() && self.service_port().is_none();
        if self.failure.is_none() && facts.network_policies.is_empty() {
            // Without a failure to explain, only what is wrong with the call itself is looked for.
            return lacks_port.then_some(CallObstacle::NoPort);
        }
        if Backends::of(facts, service).are_down() && !self.is_misrouted(facts, service) {
            return Some(CallObstacle::NoEndpoints);
        }
        let blocked = match service.selects_pods() {
            true => self
                .connection(facts)
                .and_then(|it| facts.blocking(&it, &[]))
                .map(|block| CallObstacle::Policy(block.into())),
            false => self.on_own_endpoints(facts, service),
        };
        let is_unsteady = || self.servers(facts).iter().any(|pod| self.was_away(facts, pod));
        (blocked.filter(|_| !self.sign().is_some_and(Sign::is_lookup)))
            .or(lacks_port.then_some(CallObstacle::NoPort))
            .or_else(|| self.is_misrouted(facts, service).then_some(CallObstacle::Misrouted))
            .or_else(|| is_unsteady().then_some(CallObstacle::Unsteady))
    }

    /// For a Service without a selector, such as the API server's.
    fn on_own_endpoints(&self, facts: &Facts<'a>, service: &Service) -> Option<CallObstacle<'a>> {
        let ip = Backends::of(facts, service).list.first().and_then(|backend| backend.address.parse().ok());
        let port = self.service_port()?;
        let Port::Number(number) = port.target() else { return None };
        self.on_policy(facts, End::Outside(ip), number, port.protocol.clone())
    }

    pub fn is_misrouted(&self, facts: &Facts<'a>, service: &Found<Service>) -> bool {
        let ready = self.servers(facts).into_iter().filter(|pod| pod.is_ready()).collect_vec();
        let misses =
            |port| !ready.is_empty() && ready.iter().all(|pod| ports::fault(facts, service, port, pod).is_some());
        self.service_port().is_some_and(misses)
    }

    fn on_pod(&self, facts: &Facts<'a>, pod: &'a Found<Pod>) -> Option<CallObstacle<'a>> {
        // A proxy goes straight to the endpoints that a Service lists.
        let is_misrouted = |service: &&Found<Service>| {
            let mut ports =
                service.spec.ports.iter().filter(|port| ports::resolve(facts, &pod.spec, port) == self.port());
            ports.any(|port| ports::fault(facts, service, port, pod).is_some())
        };
        let blocked = self.connection(facts).and_then(|connection| facts.blocking(&connection, &[]));
        (!pod.is_ready())
            .then_some(CallObstacle::NoEndpoints)
            .or(blocked.map(|block| CallObstacle::Policy(block.into())))
            .or_else(|| facts.services_of(pod).iter().any(is_misrouted).then_some(CallObstacle::Misrouted))
            .or_else(|| self.was_away(facts, pod).then_some(CallObstacle::Unsteady))
    }

    /// Whether a server is not ready, or has restarted since about the time of the failure.
    fn was_away(&self, facts: &Facts, server: &Found<Pod>) -> bool {
        let failed = self.failure.as_ref().and_then(|failure| match failure.harm {
            Harm::Fatal => facts.age(failure.container?.exit()?.finished_at),
            _ => facts.at.and(facts.age(failure.complaint.line.time)),
        });
        let since = failed.map_or(RECENT, |age| age + 60);
        let mut restarted = containers_of(server).filter(|slot| slot.status.restart_count > 0);
        server.readiness() == Truth::No || restarted.any(|slot| slot.uptime(facts).is_some_and(|uptime| uptime < since))
    }

    fn on_policy(&self, facts: &Facts<'a>, to: End<'a>, port: u32, protocol: Protocol) -> Option<CallObstacle<'a>> {
        let block = facts.blocking(&Connection { from: End::Pod(self.pod), to, port, protocol }, &[])?;
        Some(CallObstacle::Policy(block.into()))
    }
}
