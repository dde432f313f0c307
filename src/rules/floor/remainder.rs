//! Holds what every check of the floor works from.

use super::reported::Reported;
use crate::facts::Facts;
use crate::observe::Observation;
use crate::observe::graph::Graph;

/// All the observations, and which of them the findings so far have reported.
pub struct Remainder<'f, 'a> {
    pub facts: &'f Facts<'a>,
    pub graph: Graph<'f, 'a>,
    pub observations: &'f [Observation<'a>],
    pub reported: Reported,
}
