//! Lists the recent warnings and errors that are too slight for a finding, so that nothing is passed over in silence.

use std::cmp::Reverse;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::reported::Reported;
use crate::model::Subject;
use crate::observe::{Course, Level, Novelty, Observation, ObservedIn};
use crate::wording::words::brief;

/// A warning, a bad condition or a logged error that no finding explains.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Unexplained {
    pub subject: Subject,
    /// The event's reason, the condition's type and status, or `logged error`.
    pub sign: String,
    pub message: String,
}

/// The newest first.
pub fn list(observations: &[Observation], reported: &Reported) -> Vec<Unexplained> {
    fn sign<'o>(observation: &'o Observation) -> &'o str {
        if observation.logged.is_some() { "logged error" } else { &observation.label }
    }
    let is_sign = |it: &&Observation| match it.source {
        ObservedIn::Event | ObservedIn::Condition => it.stands(),
        ObservedIn::Log | ObservedIn::Output => {
            it.status() != Some(404)
                && it.course == Course::GoesOn
                && it.level >= Level::Error
                && it.count >= 3
                && it.novelty != Novelty::Usual
        }
        ObservedIn::Status => false,
    };
    let signs = observations
        .iter()
        .filter(is_sign)
        .filter(|it| it.is_bad() && !reported.covers(it) && !reported.names(&it.subject));
    let signs = signs.sorted_by_key(|it| Reverse(it.last)).unique_by(|it| (&it.subject, sign(it)));
    signs
        .map(|it| Unexplained { subject: it.subject.clone(), sign: sign(it).into(), message: brief(&it.message) })
        .collect()
}
