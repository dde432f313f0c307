//! This module defines an incident, and the moments that make its course.

use super::span::Span;
use crate::model::Subject;
use crate::replay::postmortem::Impact;
use crate::replay::timeline::Entry;

/// Fewer failed requests than this, with nothing else wrong, are not worth a postmortem of their own.
const BLIP: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// The change that a finding blames.
    Trigger,
    /// The last change before the start, which nothing but its time and its object ties to it.
    LastChange,
    /// The restart by which pods took up a changed configuration.
    TookEffect,
    /// The Helm release or the sync that came with the trigger or with the fix.
    Release,
    Began,
    Alert,
    FirstNote,
    /// Another change to what was failing.
    Attempt,
    /// The change that closed a finding.
    Fix,
    /// The last change before the recovery, which no finding credits.
    LastChangeBeforeEnd,
    /// What the cluster did by itself as requests recovered.
    Healing,
    Ended,
}

#[derive(Clone)]
pub struct Moment {
    pub role: Role,
    pub entry: Entry,
}

pub struct Incident {
    /// As the most direct measure dates it: a probe before endpoints, and those before logs, series and findings.
    pub span: Span,
    /// Those of that measure, in order of time.
    pub leading: Vec<Impact>,
    pub other_impacts: Vec<Impact>,
    /// Indexes into the postmortem's stories, the likeliest root first.
    pub stories: Vec<usize>,
    /// In order of time.
    pub moments: Vec<Moment>,
    /// The probes and workloads whose failures nothing but time joins to the root cause.
    pub tied_by_time: Vec<Subject>,
    /// It is told in full. The others get a line each.
    pub is_told: bool,
}

impl Incident {
    pub fn impacts(&self) -> impl Iterator<Item = &Impact> + Clone {
        self.leading.iter().chain(&self.other_impacts)
    }

    pub fn moments(&self, role: Role) -> impl Iterator<Item = &Entry> {
        self.moments.iter().filter(move |moment| moment.role == role).map(|moment| &moment.entry)
    }

    pub fn moment(&self, role: Role) -> Option<&Entry> {
        self.moments(role).next()
    }

    /// Logs and series stop where they were collected, so they keep no incident open that a better measure has closed.
    pub fn is_over(&self) -> bool {
        let holds_open = |impact: &Impact| impact.end.is_none() && (!impact.is_measured() || impact.is_of_probe());
        self.span.ended.is_some() && !self.impacts().any(holds_open)
    }

    /// The failed requests and all requests, by the first source that counts them.
    pub fn requests(&self) -> Option<(&Impact, usize, usize)> {
        let first = self.impacts().find(|impact| impact.requests().is_some())?;
        let own = self.impacts().filter(|impact| impact.subject == first.subject).filter_map(Impact::requests);
        let (failed, made) = own.fold((0, 0), |(failed, made), it| (failed + it.failed, made + it.made));
        Some((first, failed, made))
    }

    pub(super) fn is_blip(&self) -> bool {
        self.stories.is_empty()
            && self.impacts().all(|it| it.requests().is_some_and(|it| it.failed < BLIP))
            && self.span.ended.is_some()
    }

    /// Something that worked was seen to break. The rest may have been broken for years.
    pub(super) fn is_news(&self) -> bool {
        let was_changed = self.moment(Role::Trigger).is_some_and(|entry| entry.headline != "created");
        let is_dated = self.span.began.is_some_and(|began| began.earliest().is_some()) || self.span.ended.is_some();
        let is_seen = |impact: &Impact| impact.was_seen_to_begin() || impact.is_of_probe();
        !self.is_blip() && (was_changed && is_dated || self.impacts().any(is_seen))
    }
}
