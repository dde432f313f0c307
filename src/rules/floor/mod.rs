//! Reports whatever is going wrong and no rule or known failure explains. This floor is what makes "No fault found"
//! true.
//!
//! It runs after those, and speaks only of what no other finding does. Its findings claim no cause. They give the
//! decisive line, when it began, and the command that would tell more.

mod advice;
mod flapping;
mod links;
mod logged;
mod one_node;
mod platform;
mod remainder;
mod reported;
mod requests;
mod slow;
mod stale_address;
mod states;
#[cfg(test)]
mod tests;
mod unexplained;
mod warnings;
mod words;

pub use links::FAILURES;
pub use requests::{is_health_check, server};
pub use unexplained::Unexplained;
pub use words::verify;

use self::remainder::Remainder;
use self::reported::Reported;
use crate::facts::Facts;
use crate::model::{Code, Finding};
use crate::observe::Observation;
use crate::observe::graph::Graph;

pub const CODES: &[&Code] = &[
    &logged::OUTPUT,
    &requests::CODE,
    &stale_address::CODE,
    &slow::CODE,
    &flapping::CODE,
    &one_node::CODE,
    &states::POD,
    &states::WORKLOAD,
    &warnings::CODE,
];

/// Each check reports only what those before it have left, so the most specific come first.
const CHECKS: [fn(&Remainder) -> Vec<Finding>; 8] = [
    stale_address::check,
    logged::check,
    slow::check,
    flapping::check,
    states::check,
    warnings::check,
    requests::check,
    one_node::check,
];

/// Adds the floor's findings, and gives back the warnings that are too slight for one.
pub fn check<'a>(facts: &Facts<'a>, observations: &[Observation<'a>], findings: &mut Vec<Finding>) -> Vec<Unexplained> {
    let (graph, reported) = (Graph::new(facts, observations), Reported::new(observations, findings));
    let mut remainder = Remainder { facts, graph, observations, reported };
    let first_own = findings.len();
    for check in CHECKS {
        let found = check(&remainder);
        found.iter().for_each(|finding| remainder.reported.add(finding));
        findings.extend(found);
    }
    links::add(facts, &remainder.graph, findings, first_own);
    platform::add_links(facts, &remainder.graph, observations, findings);
    unexplained::list(observations, &remainder.reported)
}
