//! Defines the one order of root causes, which every view uses. It can also say why one root stands before the next.

use std::cmp::Reverse;

use jiff::Timestamp;

use crate::model::{Confidence, Effect, Finding, Severity, State};

/// The root with the least rank comes first. The fields are compared in their order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    state: State,
    is_note: bool,
    is_bystander: bool,
    /// The severity, and a step less for what has been so for hours.
    harm: Reverse<u8>,
    is_old: bool,
    is_unexplained: bool,
    reach: Reverse<usize>,
    confidence: Reverse<Confidence>,
    since: Reverse<Option<Timestamp>>,
    effect: Effect,
}

impl Rank {
    /// Of a root and its symptoms. `members` has the root too.
    pub fn of<'f>(root: &Finding, severity: Severity, members: impl Iterator<Item = &'f Finding> + Clone) -> Self {
        let problems = members.clone().filter(|it| it.is_problem());
        let all = |holds: fn(&Finding) -> bool| problems.clone().next().is_some() && problems.clone().all(holds);
        let is_old = root.effect == Effect::Leftover || all(|it| it.weight.is_old);
        let reach = members.map(|it| usize::from(it.is_problem()).max(it.weight.failing_pods) + it.affects.len());
        Self {
            state: root.state,
            is_note: severity == Severity::Info,
            is_bystander: all(|it| it.weight.is_bystander),
            harm: Reverse((severity as u8).saturating_sub(is_old.into())),
            is_old,
            is_unexplained: root.weight.is_unexplained,
            reach: Reverse(reach.sum()),
            confidence: Reverse(root.confidence),
            since: Reverse(root.since),
            effect: root.effect,
        }
    }

    /// What puts this one before the next, to follow "because". None if they are equal.
    pub fn advantage(&self, next: &Self) -> Option<&'static str> {
        let criteria = [
            (self.state != next.state, "the second is over"),
            (self.is_note != next.is_note, "the second does no harm"),
            (self.is_bystander != next.is_bystander, "the input looks into it, and only lists the second"),
            (!self.is_old && next.effect == Effect::Leftover, "the second is a leftover or an unmet requirement"),
            (!self.is_old && next.is_old, "the second has been so for hours"),
            (self.harm != next.harm, "it does more harm now"),
            (self.is_unexplained != next.is_unexplained, "its cause is known, and the second may follow from it"),
            (self.reach != next.reach, "more pods and objects fail through it"),
            (self.confidence != next.confidence, "its proof is more direct"),
            (self.since != next.since, "it began more recently"),
            (self.effect != next.effect, "it lies deeper in the cluster"),
        ];
        criteria.iter().find(|(differs, _)| *differs).map(|(_, why)| *why)
    }
}
