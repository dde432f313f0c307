//! This module finds the course of an incident. Each moment is an entry of the timeline, so it has one time wherever it
//! is shown.

use itertools::Itertools;

use super::groups::Group;
use super::incident::{Incident, Moment, Role};
use super::span::apart;
use crate::model::*;
use crate::replay::postmortem::Impact;
use crate::replay::timeline::{Entry, Level, Source};

/// A change that no finding blames is named if it lies within this many seconds before the start, or the recovery.
const BEFORE_START: i64 = 900;
const BEFORE_END: i64 = 300;
/// What happened within this many seconds of a change or of the recovery came with it.
const AT_ONCE: i64 = 30;
/// The most moments of one role.
const MOST: usize = 3;

struct Course<'a> {
    incident: &'a Incident,
    group: &'a Group<'a>,
    entries: &'a [Entry],
    changes: &'a [&'a Entry],
    found: Vec<Moment>,
}

/// `changes` are the deliberate ones among the entries.
pub fn of(incident: &Incident, group: &Group, entries: &[Entry], changes: &[&Entry]) -> Vec<Moment> {
    let mut course = Course { incident, group, entries, changes, found: Vec::new() };
    course.find_trigger();
    course.find_fix();
    course.find_start_and_end();
    course.find_releases();
    course.find_responses();
    course.found.sort_by_key(|moment| (moment.entry.when.time.as_second(), moment.role));
    course.found
}

fn second(entry: &Entry) -> i64 {
    entry.when.earliest().unwrap_or(entry.when.time).as_second()
}

impl<'a> Course<'a> {
    fn add(&mut self, role: Role, entries: impl IntoIterator<Item = Entry>) {
        self.found.extend(entries.into_iter().take(MOST).map(|entry| Moment { role, entry }));
    }

    fn first(&self, roles: &[Role]) -> Option<&Entry> {
        self.found.iter().find(|moment| roles.contains(&moment.role)).map(|moment| &moment.entry)
    }

    /// The entries from one second to another.
    fn between(&self, from: i64, to: i64) -> &'a [Entry] {
        let upto = |second: i64| self.entries.partition_point(|entry| entry.when.time.as_second() < second);
        &self.entries[upto(from)..upto(to.max(from) + 1)]
    }

    fn listed(&self, when: When, is_it: impl Fn(&Entry) -> bool) -> Option<Entry> {
        let then = self.between(when.time.as_second(), when.time.as_second());
        then.iter().find(|entry| entry.when == when && is_it(entry)).cloned()
    }

    fn of_change(&self, change: &Change) -> Entry {
        self.listed(change.when, |entry| entry.is_change && entry.subject == change.subject).unwrap_or_else(|| {
            let source = if change.actor.is_some() { Source::Audit } else { Source::Snapshot };
            let mut entry = Entry::new(source, Level::Info, change.when, change.subject.clone()).made(change);
            entry.is_change = true;
            entry
        })
    }

    /// Whether a change can have reached what failed. Of a probe that does not say what it calls, any can.
    fn reaches(&self, change: &Entry) -> bool {
        let Group { subjects, behind, .. } = self.group;
        let is_unplaced = subjects.is_empty() && behind.is_empty();
        let is_policy = change.subject.kind.ends_with("NetworkPolicy")
            && behind.iter().any(|subject| subject.namespace == change.subject.namespace);
        is_unplaced || is_policy || subjects.contains(change.top()) || behind.contains(change.top())
    }

    /// Those that reach what failed, and the others in its namespaces, since the input does not show every call.
    fn changes_within(&self, from: i64, to: i64) -> impl DoubleEndedIterator<Item = &'a Entry> {
        let later = &self.changes[self.changes.partition_point(|change| change.when.time.as_second() < from)..];
        let namespaces = self.group.subjects.iter().chain(&self.group.behind).filter_map(|it| it.namespace.as_ref());
        let namespaces: foldhash::HashSet<_> = namespaces.collect();
        let is_near = move |change: &Entry| change.subject.namespace.as_ref().is_some_and(|it| namespaces.contains(it));
        later.iter().copied().filter(move |change| second(change) <= to && (is_near(change) || self.reaches(change)))
    }

    fn find_trigger(&mut self) {
        if let Some(episode) = self.group.troubles.iter().filter_map(|it| it.episode).find(|it| it.opened_by.is_some())
        {
            self.add(Role::Trigger, episode.opened_by.as_ref().map(|change| self.of_change(change)));
            self.add(Role::TookEffect, episode.applied_by.as_ref().map(|change| self.of_change(change)));
            return;
        }
        let (span, story) = (self.incident.span, self.group.troubles.first().map(|trouble| trouble.story));
        let is_blamed = story.is_some_and(|story| story.root.details.iter().any(|detail| detail.label == "change"));
        // Once all was seen to be well, neither its creation nor a change of long ago is to blame.
        let may_be_it = |change: &Entry| {
            let was_well =
                span.began.and_then(When::earliest).map(|well| well.as_second() - change.when.time.as_second());
            is_blamed || was_well.is_none_or(|age| change.headline != "created" && age <= BEFORE_START)
        };
        if let Some(change) = story.and_then(|story| story.last_change.clone()).filter(may_be_it) {
            return self.add(if is_blamed { Role::Trigger } else { Role::LastChange }, [change]);
        }
        // A node or a cloud does not fail through what was deployed on it.
        if story.is_some_and(|story| story.root.subject.namespace.is_none()) {
            return;
        }
        let Some(began) = span.began else { return };
        let (start, end) = (began.time.as_second(), span.bounds().1);
        // Of several, one whose object was changed again before the recovery is the likelier.
        let again: foldhash::HashSet<_> = self.changes_within(start + 1, end).map(|later| &later.subject).collect();
        let was_undone = |change: &&Entry| span.ended.is_some() && again.contains(&change.subject);
        // What was set up and then worked did not break by being set up.
        let has_worked = |change: &&Entry| {
            let kind = change.subject.kind.as_str();
            let is_set_up = is_workload(kind) || change.subject.is_config() || matches!(kind, "Service" | "Namespace");
            is_set_up && change.headline == "created" && span.bounds().0 - second(change) > AT_ONCE
        };
        let before = self.changes_within(span.bounds().0 - BEFORE_START, start).filter(|change| !has_worked(change));
        let suspects = before.filter(|change| self.reaches(change) || was_undone(change));
        let last = suspects.max_by_key(|change| (was_undone(change), self.reaches(change), change.when.time));
        self.add(Role::LastChange, last.cloned());
    }

    fn find_fix(&mut self) {
        let Some((began, ended)) = self.incident.span.began.zip(self.incident.span.ended) else { return };
        let (start, end) = (began.time.as_second(), ended.time.as_second());
        let closed = self.group.troubles.iter().filter_map(|trouble| trouble.episode?.closed_by.as_ref());
        let in_time = closed.filter(|change| change.when.earliest().is_none_or(|time| time.as_second() <= end));
        if let Some(fix) = in_time.min_by_key(|change| apart(change.when, ended)) {
            return self.add(Role::Fix, [self.of_change(fix)]);
        }
        let changed = self.first(&[Role::Trigger, Role::LastChange]).cloned();
        let is_undoing = |change: &&Entry| changed.as_ref().is_some_and(|it| it.subject == change.subject);
        let is_later = |change: &&Entry| changed.as_ref().is_none_or(|it| it.when.time < change.when.time);
        let during = self.changes_within((start + 1).max(end - BEFORE_END), end).filter(is_later);
        let during = during.filter(|change| self.reaches(change) || is_undoing(change));
        match during.max_by_key(|change| (is_undoing(change), change.when.time)) {
            Some(change) => self.add(Role::LastChangeBeforeEnd, [change.clone()]),
            None => self.find_healing(ended),
        }
    }

    fn find_healing(&mut self, ended: When) {
        let is_healing = |entry: &&Entry| match entry.source {
            Source::Condition => entry.subject.kind == "Node" && entry.level > Level::Info,
            Source::Snapshot => entry.headline.contains("endpoints") && entry.level != Level::Critical,
            _ => false,
        };
        let end = ended.time.as_second();
        let near = self.between(end - AT_ONCE, end + 1).iter().filter(is_healing);
        let is_the_end = |entry: &Entry| self.incident.leading.iter().any(|impact| impact.subject == entry.subject);
        let own = near.filter(|entry| self.reaches(entry) && !is_the_end(entry)).cloned().collect_vec();
        self.add(Role::Healing, own);
    }

    fn find_start_and_end(&mut self) {
        let Incident { span, leading, .. } = self.incident;
        let root = self.group.troubles.first().map(|trouble| &trouble.story.root.subject);
        for (role, level, when) in
            [(Role::Began, Level::Critical, span.began), (Role::Ended, Level::Recovery, span.ended)]
        {
            let Some(when) = when else { continue };
            let impact = leading.iter().find(|it| Some(when) == if role == Role::Began { it.start } else { it.end });
            let is_it = |entry: &Entry| {
                Some(&entry.subject) == impact.map(|impact| &impact.subject).or(root)
                    && !entry.is_change
                    && entry.level > Level::Info
                    && (entry.level == Level::Recovery) == (role == Role::Ended)
            };
            self.add(role, self.listed(when, is_it).or_else(|| Some(of_impact(impact?, level, when))));
        }
    }

    fn find_releases(&mut self) {
        let roles = [[Role::Trigger, Role::LastChange], [Role::Fix, Role::LastChangeBeforeEnd]];
        let with = |change: &Entry| {
            let near = self.between(second(change) - BEFORE_END, change.when.time.as_second() + AT_ONCE);
            let came_with = near.iter().filter(|release| {
                release.source == Source::Release
                    && release.end().as_second() >= second(change) - AT_ONCE
                    && release.deployed_to.as_ref().is_none_or(|it| it == change.subject.namespace())
            });
            let nearest_first = came_with.sorted_by_key(|release| apart(release.when, change.when));
            nearest_first.unique_by(|release| &release.subject.kind).cloned().collect_vec()
        };
        let releases = roles.iter().filter_map(|roles| self.first(roles)).flat_map(with);
        let releases = releases.unique_by(|release| (release.subject.clone(), release.when)).collect_vec();
        self.add(Role::Release, releases);
    }

    fn find_responses(&mut self) {
        self.add(
            Role::Alert,
            self.group.alerts.iter().unique_by(|alert| &alert.headline).map(|alert| (*alert).clone()),
        );
        let Some(began) = self.incident.span.began.filter(|began| began.earliest().is_some()) else { return };
        let (start, end) = (began.time.as_second(), self.incident.span.bounds().1);
        let note = self.between(start, end).iter().find(|entry| entry.source == Source::Note);
        self.add(Role::FirstNote, note.cloned());

        let fixed = self.first(&[Role::Fix, Role::LastChangeBeforeEnd]).map_or(end, |fix| second(fix) - 1);
        let is_known = |change: &Entry| {
            self.found.iter().any(|it| apart(it.entry.when, change.when) <= 1 && it.entry.subject == change.subject)
        };
        let is_own = |change: &Entry| self.group.subjects.contains(change.top());
        let attempts = self.changes_within(start + 1, fixed).filter(|change| is_own(change) && !is_known(change));
        let attempts = attempts.cloned().collect_vec();
        self.add(Role::Attempt, attempts);
    }
}

/// For the start or the end of an impact that the timeline has no entry for.
fn of_impact(impact: &Impact, level: Level, when: When) -> Entry {
    let entry = Entry::new(Source::Finding, level, when, impact.subject.clone());
    let (failing, working) = match impact.is_measured() {
        true => ("requests fail", "requests succeed again"),
        false => ("cannot serve", "serves again"),
    };
    match level {
        Level::Recovery => entry.say(working).headline(working).cite_all(impact.evidence.last().cloned()),
        _ => {
            let proof = &impact.evidence[..impact.evidence.len().saturating_sub(impact.end.iter().count())];
            entry.say(format!("{}: {failing}", impact.subject)).headline(failing).cite_all(proof.iter().cloned())
        }
    }
}
