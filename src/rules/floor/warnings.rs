//! An object of any kind keeps getting a warning, or a node has a bad condition that lasts.

use std::cmp::Reverse;

use itertools::Itertools;

use super::remainder::Remainder;
use super::words;
use crate::facts::Facts;
use crate::model::{Code, Effect, Finding, Fix, PATIENCE, RECENT, Reason};
use crate::observe::{Observation, ObservedIn};
use crate::wording::words::brief;

pub const CODE: Code = Code {
    id: "object.warning",
    effect: Effect::Unwell,
    title: "An object keeps getting a warning, or has a bad condition",
    fires: "A Warning event has come five times over two minutes and goes on, or a condition of a node has \
            been bad for two minutes, and no other finding is about the object. In a paste, one warning is enough.",
    quiet: "Warnings that are cured or have stopped, those about a pod that is ready, and advice such as DNSConfigForming. \
            Recent ones are listed under `also seen`.",
    advice: "Act on the message, or read the log of the controller that wrote it.",
};

/// Warnings that give advice, and stop nothing.
const ADVICE: [&str; 7] = [
    "DNSConfigForming",
    "PolicyViolation",
    "ProbeWarning",
    "FailedToRetrieveImagePullSecret",
    "DeprecatedAnnotation",
    "CgroupV1",
    "TopologyAwareHintsDisabled",
];

pub fn check(Remainder { facts, observations, reported, .. }: &Remainder) -> Vec<Finding> {
    let bad = observations.iter().filter(|it| it.is_bad() && it.stands() && lasts(facts, it) && !reported.covers(it));
    let by_subject = bad.sorted_by_key(|it| (&it.subject, Reverse((it.last, it.count)))).chunk_by(|it| &it.subject);
    by_subject.into_iter().map(|(_, bad)| finding(&bad.unique_by(|it| &it.label).take(3).collect_vec())).collect()
}

fn lasts(facts: &Facts, observation: &Observation) -> bool {
    let span = observation.span();
    match observation.source {
        ObservedIn::Event if ADVICE.contains(&observation.label.as_str()) => false,
        ObservedIn::Event if observation.pod.is_some_and(|pod| pod.is_ready()) => false,
        // With no pod in view that works, the warning is why the text was pasted.
        ObservedIn::Event if !facts.pastes.is_empty() && !facts.has_ready_pod() => true,
        ObservedIn::Event => {
            let goes_on = facts.age(observation.last).is_none_or(|age| age < RECENT / 2);
            observation.count >= 5 && goes_on && span.is_none_or(|span| span >= PATIENCE)
        }
        // The rules judge the conditions of other kinds.
        ObservedIn::Condition if observation.subject.kind != "Node" => false,
        ObservedIn::Condition => facts.age(observation.first).is_none_or(|age| age >= PATIENCE),
        ObservedIn::Log | ObservedIn::Output | ObservedIn::Status => false,
    }
}

fn finding(bad: &[&Observation]) -> Finding {
    let lead = bad[0];
    let is_condition = lead.source == ObservedIn::Condition;
    let predicate = match lead.count {
        _ if is_condition => format!("reports {}", lead.label),
        2.. => format!("keeps getting the warning {}", lead.label),
        _ => format!("has the warning {}", lead.label),
    };
    let advice = "This message is not a known one. Read the object's other events, and then the log of the controller that wrote it";
    words::quoting(words::unexplained(&CODE, &lead.subject, &predicate), lead)
        .reason(is_condition.then_some(Reason::Condition))
        .details("also", bad[1..].iter().map(|other| format!("{}: {}", other.label, brief(&other.message))))
        .fix(Fix::run(advice, words::look(lead)))
        .verify(words::verify(lead))
}
