//! Decides how a known failure relates to the findings of the rules: it is their cause, it adds to one, or it is left
//! out. Without this, one fault would be reported twice.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::sighting::{Sighting, is_command_output};
use crate::causes;
use crate::model::{Effect, Finding, Origin, Reason, Subject};
use crate::observe::Course;

/// The effects of findings that tell a state, and may not tell why.
const STATES: &[Effect] =
    &[Effect::NodeDown, Effect::PodsMissing, Effect::CallsFail, Effect::PodsFail, Effect::Stalled, Effect::Unwell];

/// The numbers are indexes into the rules' findings.
pub enum Relation {
    /// The known failure becomes a finding of its own, with these as its symptoms. There may be none.
    CauseOf(Vec<usize>),
    /// This finding says more, and only gains what the entry knows.
    AddsTo(usize),
}

/// The rules' findings, with indexes of those that are problems.
pub struct RuleFindings<'f> {
    findings: &'f [Finding],
    by_subject: HashMap<&'f Subject, Vec<usize>>,
    by_citation: HashMap<(Origin, &'f str), Vec<usize>>,
    /// For the id of each finding that has a cause, the subject of the best one.
    causes: HashMap<&'f str, Subject>,
}

impl<'f> RuleFindings<'f> {
    pub fn new(findings: &'f [Finding]) -> Self {
        let (mut by_subject, mut by_citation) = (HashMap::<_, Vec<_>>::default(), HashMap::<_, Vec<_>>::default());
        for (index, finding) in findings.iter().enumerate().filter(|(_, it)| it.is_problem()) {
            by_subject.entry(&finding.subject).or_default().push(index);
            finding.evidence.iter().for_each(|it| by_citation.entry((it.origin, &*it.field)).or_default().push(index));
        }
        Self { findings, by_subject, by_citation, causes: causes::best_causes(findings) }
    }

    /// None if the sighting is not worth reporting beside these findings.
    pub fn relation(&self, sighting: &Sighting) -> Option<Relation> {
        let (observation, subjects) = (sighting.observation, subjects_of(sighting));
        let on_subjects = subjects.iter().filter_map(|it| self.by_subject.get(it)).flatten().copied().sorted();
        let own = on_subjects.filter(|&index| self.findings[index].effect != Effect::Leftover).collect_vec();
        let citing = observation.evidence.iter().filter_map(|it| self.by_citation.get(&(it.origin, &*it.field)));
        let citing = citing.flatten().copied().collect_vec();
        let is_general = sighting.entry.sign.is_some();
        if is_general && (!own.is_empty() || !citing.is_empty() || !is_command_output(observation)) {
            return self.lacking_usual_causes(sighting, &citing).map(Relation::AddsTo);
        }

        let tells_why = |&index: &usize| {
            !is_vague(&self.findings[index], sighting) || self.cause_of(index).is_some_and(|it| !subjects.contains(it))
        };
        let quotes_it = |&index: &usize| sighting.is_quoted_by(&self.findings[index]);
        if let Some(index) = citing.iter().copied().chain(own.iter().copied().filter(quotes_it)).find(tells_why) {
            return Some(Relation::AddsTo(index));
        }

        // A failing state whose reason is known leaves no room for a second reason. Other kinds of finding do.
        let states = own.iter().copied().filter(|&index| STATES.contains(&self.findings[index].effect)).collect_vec();
        let (has_pod, ended_run) = (observation.pod.is_some(), observation.course == Course::EndedRun);
        if let Some(index) = states.iter().chain(own.iter().filter(|_| !has_pod)).copied().find(tells_why) {
            return (ended_run || !has_pod).then_some(Relation::AddsTo(index));
        }
        if states.is_empty() && !sighting.stands_alone {
            return None;
        }

        // What a ready pod prints says little about why another pod fails.
        if observation.pod.is_some_and(|pod| pod.is_ready()) && !ended_run {
            let symptoms = states.into_iter().filter(|index| citing.contains(index) || quotes_it(index)).collect_vec();
            return (!symptoms.is_empty() || sighting.stands_alone).then_some(Relation::CauseOf(symptoms));
        }
        let unexplained = states.into_iter().chain(citing).unique().filter(|&index| self.cause_of(index).is_none());
        Some(Relation::CauseOf(unexplained.collect()))
    }

    /// The rules have read a general message already. Its entry can only add its list of usual causes, to a finding
    /// that cites the message and has found no deeper cause.
    fn lacking_usual_causes(&self, sighting: &Sighting, citing: &[usize]) -> Option<usize> {
        let is_open = |&index: &usize| {
            let finding = &self.findings[index];
            let is_no_deeper = finding.reason.is_none() || finding.reason == sighting.entry.reason;
            STATES.contains(&finding.effect) && is_no_deeper && self.cause_of(index).is_none()
        };
        citing.iter().copied().find(is_open).filter(|_| !sighting.entry.causes.is_empty())
    }

    fn cause_of(&self, index: usize) -> Option<&Subject> {
        self.causes.get(self.findings[index].id.as_str())
    }
}

/// The objects whose findings a sighting could explain.
fn subjects_of(sighting: &Sighting) -> HashSet<Subject> {
    let pod = sighting.observation.pod.map(|pod| pod.subject());
    // What a client prints does not tell why its server's pods fail.
    let culprit = sighting.server.is_none().then(|| sighting.culprit());
    [sighting.observation.subject.clone()].into_iter().chain(culprit).chain(pod).collect()
}

/// Whether a finding says that something fails, and says less about why than the entry does.
fn is_vague(finding: &Finding, sighting: &Sighting) -> bool {
    // A node's reason only names the part that is down.
    let is_same_part =
        finding.subject.kind == "Node" && sighting.entry.reason.is_none_or(|it| Some(it) == finding.reason);
    let has_no_reason = matches!(finding.reason, None | Some(Reason::Condition | Reason::RolloutStalled));
    STATES.contains(&finding.effect) && (has_no_reason || is_same_part)
}
