//! Holds the `node.*` rules, for nodes that fail, are cordoned or cannot be drained.

mod closed_budget;
mod cordoned;
pub mod drain_blocked;
mod failing;
mod gathered;
mod pods;
mod pressure;
mod several_failing;
#[cfg(test)]
mod tests;
pub mod uninitialized;
pub mod units;

use super::Verdict;
use crate::facts::Facts;
use crate::facts::node_health;
use crate::model::Code;

pub const CODES: &[&Code] = &[
    &failing::NOT_READY,
    &failing::FAILING,
    &several_failing::CODE,
    &gathered::CODE,
    &pressure::CODE,
    &super::pod::evicted::SHARED,
    &cordoned::CODE,
    &cordoned::SEVERAL,
    &drain_blocked::CODE,
    &closed_budget::CODE,
    &uninitialized::CODE,
];

pub fn check(facts: &Facts, verdict: &mut Verdict) {
    let faults = node_health::faults(facts);
    let down = if faults.is_empty() { Default::default() } else { failing::services_down(facts) };
    let mut findings: Vec<_> = faults.iter().map(|fault| failing::explain(facts, fault, &down)).collect();
    let roots = several_failing::group(facts, &faults, &mut findings);
    findings.extend(roots);
    findings.extend(facts.nodes.iter().filter_map(pressure::check));
    verdict.add(gathered::check(facts, &findings));
    verdict.add(findings);
    facts.nodes.iter().for_each(|node| drain_blocked::check(facts, node, verdict));
    verdict.add(closed_budget::check(facts));
    verdict.add(cordoned::check(facts));
    verdict.add(uninitialized::check(facts));
}
