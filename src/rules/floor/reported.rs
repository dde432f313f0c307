//! Tracks what the findings so far have reported, so that the floor does not say it again.

use foldhash::{HashMap, HashSet};

use crate::model::{Effect, Finding, Origin, State, Subject};
use crate::observe::Observation;

#[derive(Default)]
pub struct Reported {
    /// The subjects of findings, and the objects that take part in them.
    named: HashSet<Subject>,
    /// The subjects whose own failure a finding tells.
    failing: HashSet<Subject>,
    cited: HashSet<Origin>,
    /// The log of each error's lines.
    log_of_line: HashMap<Origin, usize>,
    cited_logs: HashSet<usize>,
}

impl Reported {
    pub fn new(observations: &[Observation], findings: &[Finding]) -> Self {
        let errors = observations.iter().filter(|it| it.is_bad()).filter_map(|it| Some((it, it.logged?.log)));
        let log_of_line =
            errors.flat_map(|(it, log)| it.evidence.iter().map(move |cited| (cited.origin, log))).collect();
        let mut reported = Self { log_of_line, ..Self::default() };
        findings.iter().for_each(|finding| reported.add(finding));
        reported
    }

    pub fn add(&mut self, finding: &Finding) {
        use Effect::*;
        if finding.state != State::Active {
            return;
        }
        self.named.extend([&finding.subject].into_iter().chain(&finding.related).chain(&finding.affects).cloned());
        for cited in &finding.evidence {
            self.cited.insert(cited.origin);
            self.cited_logs.extend(self.log_of_line.get(&cited.origin));
        }
        let is_failure = matches!(finding.effect, NodeDown | Blocks | Refused | PodsMissing | PodsFail | Unwell);
        if is_failure && finding.is_problem() || finding.effect == CallsFail {
            self.failing.insert(finding.subject.clone());
        }
    }

    pub fn names(&self, subject: &Subject) -> bool {
        self.named.contains(subject)
    }

    pub fn tells_failure_of(&self, subject: &Subject) -> bool {
        self.failing.contains(subject)
    }

    /// Whether a finding quotes it, or another error of its log.
    pub fn covers(&self, observation: &Observation) -> bool {
        match observation.logged {
            Some(logged) => self.cited_logs.contains(&logged.log) || self.tells_failure_of(&observation.subject),
            None => {
                let is_on_failed_node =
                    observation.pod.is_some_and(|pod| self.tells_failure_of(&Subject::node(&pod.spec.node_name)));
                self.names(&observation.subject)
                    || self.cited.contains(&observation.evidence[0].origin)
                    || is_on_failed_node
            }
        }
    }
}
