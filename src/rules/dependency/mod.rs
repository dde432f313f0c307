//! Finds the calls that fail or cannot work. It tells whose fault each is, and who only suffers from it.

mod address_wrong;
mod awaited;
mod blame;
mod dns_config;
mod near_miss;
mod no_local_pod;
mod no_proxy;
mod path;
mod policy_blocks;
pub mod policy_fix;
mod port_not_offered;
mod rejected;
mod server_refuses;
#[cfg(test)]
pub mod testing;
pub mod text;
pub mod unreachable;

pub use blame::Blame;
use itertools::Itertools;

use super::{Verdict, each};
use crate::facts::Facts;
use crate::model::Code;

pub const CODES: &[&Code] = &[
    &address_wrong::CODE,
    &awaited::CODE,
    &port_not_offered::CODE,
    &dns_config::CODE,
    &no_local_pod::CODE,
    &no_proxy::CODE,
    &policy_blocks::CODE,
    &rejected::CODE,
    &server_refuses::CODE,
    &unreachable::CODE,
];

pub fn check(facts: &Facts, verdict: &mut Verdict) {
    let calls = facts.dependencies().all().iter().filter(|call| call.failure.is_some() || call.obstacle.is_some());
    let blamed = address_wrong::without_optional(facts, calls).map(|call| (Blame::of(facts, call), call)).collect_vec();
    let by_client = blamed.chunk_by(|a, b| a.1.client == b.1.client).collect_vec();
    let of_clients = each(&by_client, |calls, verdict| {
        let findings = calls.iter().filter_map(|(blame, call)| match blame {
            Blame::Address => address_wrong::check(facts, call),
            Blame::DnsConfig => dns_config::check(facts, call),
            Blame::Rejected => rejected::check(facts, call),
            _ => unreachable::check(facts, call, blame),
        });
        verdict.add(findings.unique_by(|finding| finding.id.clone()));
    });
    verdict.append(of_clients);
    verdict.add(no_local_pod::check(facts));
    verdict.add(awaited::check(facts));
    let unexplained = blamed.iter().filter(|(blame, call)| *blame == Blame::Unknown && call.obstacle.is_none());
    verdict.add(no_proxy::check(facts, unexplained.map(|(_, call)| *call)));
    let shared =
        blamed.iter().filter(|(blame, _)| matches!(blame, Blame::ServicePort(_) | Blame::Policy(_) | Blame::Server(_)));
    let shared =
        shared.sorted_by_key(|(blame, call)| (blame, std::cmp::Reverse(call.harm()))).chunk_by(|(blame, _)| blame);
    for (blame, calls) in &shared {
        let calls = calls.map(|(_, call)| *call).collect_vec();
        match blame {
            Blame::ServicePort(_) => verdict.add(port_not_offered::check(facts, &calls)),
            Blame::Policy(_) => verdict.add(policy_blocks::check(facts, &calls)),
            Blame::Server(server) => verdict.add(server_refuses::check(facts, server, &calls)),
            _ => {}
        }
    }
}
