//! A lane holds one object's states in order of time. This module builds one.

use foldhash::HashMap;
use itertools::Itertools;
use jiff::Timestamp;

use crate::model::*;

pub struct Lane {
    pub group: &'static str,
    pub label: String,
    /// Whose entries are marked on it.
    pub subject: Option<Subject>,
    pub phases: Vec<Phase>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Tone {
    Calm,
    Busy,
    Blue,
    Green,
    Warning,
    Critical,
}

impl Tone {
    pub fn as_str(self) -> &'static str {
        ["calm", "busy", "blue", "green", "warning", "critical"][self as usize]
    }
}

/// A state that was seen to hold.
#[derive(Clone)]
pub struct Phase {
    pub began: When,
    pub last_seen: Timestamp,
    /// None if it was not seen to end.
    pub ended: Option<When>,
    pub label: String,
    pub tone: Tone,
    /// A cordoned node: there, and taking no pods.
    pub is_idle: bool,
    pub evidence: Vec<Evidence>,
}

impl Phase {
    pub(super) fn new(
        began: When,
        last_seen: Timestamp,
        label: impl Into<String>,
        tone: Tone,
        evidence: impl IntoIterator<Item = Evidence>,
    ) -> Self {
        Self {
            began,
            last_seen,
            ended: None,
            label: label.into(),
            tone,
            is_idle: false,
            evidence: evidence.into_iter().collect(),
        }
    }

    pub(super) fn is_healthy(&self) -> bool {
        self.tone != Tone::Warning && self.tone != Tone::Critical && !self.is_idle
    }

    /// Until when it is known to have held.
    pub fn held_until(&self) -> Timestamp {
        let until = self.ended.and_then(When::earliest).map_or(self.last_seen, |bound| bound.max(self.last_seen));
        self.ended.map_or(until, |ended| until.min(ended.time)).max(self.began.time)
    }
}

impl Lane {
    pub(super) fn new(group: &'static str, subject: &Subject) -> Self {
        let label = subject.namespace.iter().chain([&subject.name]).join("/");
        Self { group, label, subject: Some(subject.clone()), phases: Vec::new() }
    }

    /// The subject's kind.
    pub fn noun(&self) -> &str {
        self.subject.as_ref().map_or(self.group, |subject| &subject.kind)
    }

    pub(super) fn last_seen(&self) -> Option<Timestamp> {
        self.phases.last().map(|phase| phase.last_seen)
    }

    /// Extends the last phase if the state is the same, and ends it if not.
    pub(super) fn observe(&mut self, phase: Phase) {
        match self.phases.last_mut().filter(|last| last.ended.is_none()) {
            Some(last) if last.label == phase.label => return last.last_seen = phase.last_seen,
            Some(last) => last.ended = Some(phase.began),
            None => {}
        }
        self.phases.push(phase);
    }

    /// As [`Self::observe`], for health that was seen at snapshots only. It goes on from one to the next only if the
    /// objects have been as they are since before the earlier one.
    pub(super) fn sample(&mut self, phase: Phase, steady_since: Timestamp) {
        let Some(last) = self.phases.last_mut().filter(|last| last.ended.is_none() && last.is_healthy()) else {
            return self.observe(phase);
        };
        if last.label == phase.label && steady_since > last.last_seen {
            let began = When::bounded(Some(last.last_seen), steady_since);
            last.ended = Some(began);
            self.phases.push(Phase { began, ..phase });
        } else {
            self.observe(phase);
        }
    }

    /// Pods that are ready between two crashes, or endpoints on the wrong port, are no sign of health.
    pub(super) fn overlay(&mut self, finding: &Finding, now: Timestamp) {
        let alone =
            finding.history.is_empty().then(|| (When::bounded(None, finding.since.unwrap_or(now).min(now)), None, now));
        let episodes = finding.history.iter().map(|episode| (episode.began, episode.ended, episode.last_seen));
        let tone = if finding.severity == Severity::Critical { Tone::Critical } else { Tone::Warning };
        for (began, ended, last_seen) in alone.into_iter().chain(episodes) {
            let (from, to) = (began.time, ended.and_then(When::earliest).unwrap_or(last_seen));
            let mut previous_end = None;
            for phase in std::mem::take(&mut self.phases) {
                let (start, end) = (phase.began.time, phase.held_until());
                let earlier_end = previous_end.replace(end);
                if !phase.is_healthy() || end < from || start > to || start < end && (end == from || start == to) {
                    self.phases.push(phase);
                    continue;
                }
                if start < from {
                    self.phases.push(Phase {
                        last_seen: began.earliest().unwrap_or(start).max(start),
                        ended: Some(began),
                        ..phase.clone()
                    });
                }
                self.phases.push(Phase {
                    began: if start < from || earlier_end.is_none() { began } else { phase.began },
                    last_seen: to.min(end),
                    ended: if end > to { ended } else { phase.ended },
                    label: format!("{}, but {}", phase.label, finding.code),
                    tone,
                    is_idle: false,
                    evidence: finding.evidence.iter().take(3).cloned().collect(),
                });
                self.phases.extend(ended.filter(|ended| end > ended.time).map(|began| Phase { began, ..phase }));
            }
        }
    }

    pub(super) fn end(&mut self, by: Timestamp) {
        if let Some(last) = self.phases.last_mut() {
            last.ended.get_or_insert(When::bounded(Some(last.last_seen), by));
        }
    }
}

/// Blue or green, by node name.
pub type Colours<'a> = HashMap<&'a str, Tone>;
