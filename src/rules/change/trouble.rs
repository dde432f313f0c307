//! Gathers the findings that a change could explain, each with its workload's revisions and the time at which it
//! began.

use foldhash::HashMap;
use jiff::{SignedDuration, Timestamp};

use super::named::{self, Upstream};
use crate::changes::revisions::{self, Revision};
use crate::facts::Facts;
use crate::facts::scaling::FRESH;
use crate::model::{Basis, Edge, Effect, Finding, Found, Subject, When, Workload};

const OF_WORKLOADS: [Effect; 5] =
    [Effect::PodsFail, Effect::CallsFail, Effect::PodsMissing, Effect::Blocks, Effect::Unwell];
/// Objects date things to the second, and the clocks of nodes differ a little.
const SLACK: SignedDuration = SignedDuration::from_secs(2);
/// Trouble that begins within this time of a change follows it closely.
const SOON: SignedDuration = SignedDuration::from_mins(30);

pub struct FailingWorkload<'a> {
    /// The index of the finding.
    pub index: usize,
    pub workload: &'a Found<Workload>,
    pub revisions: Vec<Revision>,
    /// The workloads that its failure names.
    pub upstreams: Vec<Upstream<'a>>,
    /// A rule has proved another finding to be its cause.
    pub is_explained: bool,
    pub since: Option<Timestamp>,
}

impl<'a> FailingWorkload<'a> {
    pub fn all(facts: &Facts<'a>, findings: &[Finding]) -> Vec<Self> {
        let problems = || findings.iter().enumerate().filter(|(_, finding)| finding.is_problem());
        let mut effects: HashMap<&Subject, Vec<Effect>> = HashMap::default();
        let mut explained: HashMap<&Subject, Vec<Effect>> = HashMap::default();
        for (_, finding) in problems() {
            effects.entry(&finding.subject).or_default().push(finding.effect);
            for edge in finding.edges.iter().filter(|edge| !edge.other_is_cause && edge.other != finding.subject) {
                explained.entry(&edge.other).or_default().extend(edge.effects);
            }
        }
        let has = |index: &HashMap<&Subject, Vec<Effect>>, subject: &Subject, wanted: &[Effect]| {
            index.get(subject).is_some_and(|effects| effects.iter().any(|effect| wanted.contains(effect)))
        };
        let trouble = |(index, finding): (usize, &Finding)| {
            let workload = facts.workload(&finding.subject).filter(|_| OF_WORKLOADS.contains(&finding.effect))?;
            let holds = |edge: &Edge| {
                let is_cause = edge.other_is_cause && edge.basis == Basis::Proven && edge.other != finding.subject;
                is_cause && has(&effects, &edge.other, edge.effects)
            };
            let is_explained = finding.edges.iter().any(holds) || has(&explained, &finding.subject, &[finding.effect]);
            let mut upstreams = if is_explained { Vec::new() } else { named::upstreams(facts, finding) };
            // The change to an upstream that fails too is named on that upstream's own finding.
            upstreams.retain(|upstream| !has(&effects, &upstream.workload.subject(), &OF_WORKLOADS));
            let revisions = revisions::of(facts, workload);
            Some(Self { index, workload, revisions, upstreams, is_explained, since: finding.since })
        };
        problems().filter_map(trouble).collect()
    }

    /// Whether it is known to have begun before a change, which is then not its cause.
    pub fn precedes(&self, change: When) -> bool {
        let earliest = change.earliest().unwrap_or(change.time);
        self.since.is_some_and(|since| earliest.duration_since(since) > SLACK)
    }

    /// As [`Self::follows`], but where its start is not known, a change of the last hour will do.
    pub fn may_follow(&self, facts: &Facts, change: When) -> bool {
        self.follows(change) || self.since.is_none() && facts.age(Some(change.time)).is_some_and(|age| age <= FRESH)
    }

    /// Whether it is known to have begun soon after a change.
    pub fn follows(&self, change: When) -> bool {
        !self.precedes(change) && self.since.is_some_and(|since| since.duration_since(change.time) <= SOON)
    }
}
