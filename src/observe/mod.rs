//! Puts all that the input says is happening into one form, the observation, whatever its source.
//!
//! The catalogue looks for known failures in the observations, and the floor reports those that are bad and that
//! nothing explains. So a new source of evidence needs no new rule.

mod course;
mod events;
pub mod graph;
mod logs;
mod observation;
mod states;

pub use observation::{Course, Logged, Novelty, Observation, ObservedIn};
pub use states::{bad_conditions, is_bad_condition};

use crate::facts::Facts;
pub use crate::facts::logs::Level;

/// The observations of one log stand together, in the order of their last lines.
pub fn all<'a>(facts: &Facts<'a>) -> Vec<Observation<'a>> {
    let mut all = logs::observe(facts);
    // A pasted record of EKS or AKS is read whole, and its lines alone would say less or mislead.
    all.retain(|it| !facts.cloud.managed.has_line(it.evidence[0].origin));
    all.extend(states::of_pods(facts));
    all.extend(events::observe(facts));
    all.extend(states::of_conditions(facts));
    all
}
