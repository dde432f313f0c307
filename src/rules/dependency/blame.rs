//! Decides whose fault a failing call is: the client's, the server's, or that of something between them.

use itertools::Itertools;

use super::{address_wrong, path, policy_blocks, port_not_offered, rejected, server_refuses};
use crate::facts::Facts;
use crate::facts::dependencies::{Call, CallObstacle};
use crate::model::{Effect, Finding, Subject};

/// Where the fault of a call lies.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Blame {
    Address,
    DnsConfig,
    /// The server is up, and turns this client away.
    Rejected,
    ServicePort(Subject),
    Policy(Subject),
    /// The server turns every client away.
    Server(Subject),
    /// The thing that it calls fails, and has findings of its own.
    Target,
    Unknown,
}

impl Blame {
    pub fn of<'a>(facts: &Facts<'a>, call: &Call<'a>) -> Self {
        if call.made_by.is_some() {
            return Self::Target;
        }
        match &call.obstacle {
            Some(CallObstacle::DnsBypassed(_)) => Self::DnsConfig,
            Some(CallObstacle::NoPort) => {
                port_not_offered::service(facts, call).map_or(Self::Address, Self::ServicePort)
            }
            Some(CallObstacle::NoService) => Self::Address,
            Some(CallObstacle::Policy(block)) => {
                policy_blocks::policy(facts, call, block).map_or(Self::Target, Self::Policy)
            }
            // The members of a cluster call each other, and that is not why they are down.
            Some(CallObstacle::NoEndpoints | CallObstacle::Unsteady) if is_own(facts, call) => Self::Unknown,
            Some(_) => Self::Target,
            None if address_wrong::calls_itself(facts, call) => Self::Address,
            None => server_refuses::server(facts, call)
                .map(Self::Server)
                .unwrap_or(if rejected::reason(call).is_some() { Self::Rejected } else { Self::Unknown }),
        }
    }

    /// Puts a finding that the call explains under the findings of whatever is to blame.
    pub fn link<'a>(&self, facts: &Facts<'a>, call: &Call<'a>, finding: Finding) -> Finding {
        let services = || call.services(facts).into_iter().map(|service| service.subject());
        let servers =
            || call.servers(facts).into_iter().map(|pod| facts.top_owner(pod)).unique().filter(|it| *it != call.client);
        let dns = &facts.dependencies().dns;
        let dns_parts =
            || dns.service.iter().map(|it| it.subject()).chain(dns.pods.iter().take(3).map(|pod| facts.top_owner(pod)));
        let (others, effects): (Vec<_>, &'static [Effect]) = match (self, &call.obstacle) {
            (Self::Address | Self::DnsConfig | Self::Rejected, _) => (vec![call.client.clone()], &[Effect::CallsFail]),
            (Self::ServicePort(service), _) => (vec![service.clone()], &[Effect::NoEndpoints]),
            (Self::Policy(other) | Self::Server(other), _) => (vec![other.clone()], &[Effect::Blocks]),
            (Self::Target, Some(CallObstacle::DnsDown)) => {
                (dns_parts().collect(), &[Effect::NoEndpoints, Effect::PodsFail])
            }
            (Self::Target, Some(CallObstacle::Unsteady)) => (servers().collect(), &[Effect::PodsFail, Effect::Blocks]),
            (Self::Target, _) => {
                let others = services().chain(servers()).chain(call.made_by.as_deref().cloned()).collect();
                (others, &[Effect::NoEndpoints, Effect::PodsFail, Effect::CallsFail])
            }
            (Self::Unknown, _) if call.sign().is_some_and(|sign| sign.is_lookup()) => {
                return path::suspect(facts, call, finding.perhaps_because_of(dns_parts(), &[Effect::PodsFail]));
            }
            (Self::Unknown, _) => return path::suspect(facts, call, finding),
        };
        match call.failure.is_some() && call.guesses.len() < 2 {
            true => finding.because_of(others, effects),
            false => finding.perhaps_because_of(others, effects),
        }
    }
}

fn is_own<'a>(facts: &Facts<'a>, call: &Call<'a>) -> bool {
    let servers = call.servers(facts);
    !servers.is_empty() && servers.iter().all(|pod| facts.top_owner(pod) == call.client)
}
