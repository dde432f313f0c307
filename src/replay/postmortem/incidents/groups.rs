//! This module decides which root causes, impacts and alerts are one incident.
//!
//! Things belong together when they overlap in time and share an object, a change or a call. Failures that say
//! nothing of their cause, such as a probe's, can be joined by time alone, and the group then records that.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::span::{Span, apart};
use super::ties::Ties;
use crate::model::*;
use crate::replay::postmortem::{Impact, Story};
use crate::replay::timeline::{Entry, Level, Source};

/// Sources date one moment up to this many seconds apart.
const SLACK: i64 = 60;
/// A fault that comes back within this many seconds, with no change between, had not been mended.
const RELAPSE: i64 = 600;
/// A cause begins within this many seconds of the failures that it is joined to by time or by a call.
const ONSET: i64 = 300;

/// One episode of a root cause.
pub struct Trouble<'a> {
    pub index: usize,
    pub story: &'a Story,
    /// None for a single snapshot.
    pub episode: Option<&'a Episode>,
    span: Span,
}

#[derive(Default)]
pub struct Group<'a> {
    /// The likeliest root first.
    pub troubles: Vec<Trouble<'a>>,
    pub impacts: Vec<&'a Impact>,
    pub alerts: Vec<&'a Entry>,
    /// The objects that failed, with their Services or workloads.
    pub subjects: HashSet<Subject>,
    /// What those depend on, and what a probe's requests pass through.
    pub behind: HashSet<Subject>,
    pub span: Span,
    /// What only its times join to the rest.
    pub tied_by_time: Vec<Subject>,
}

impl<'a> Trouble<'a> {
    fn all(index: usize, story: &'a Story, ties: &Ties) -> Vec<Self> {
        let of_episode = |episode| Self { index, story, episode: Some(episode), span: Span::of_episode(episode) };
        if !story.root.history.is_empty() {
            return story.root.history.iter().map(of_episode).collect();
        }
        let began = story.root.since.or(ties.now()).map(|since| When::bounded(None, since));
        vec![Self { index, story, episode: None, span: Span { began, ended: None, last_seen: ties.now() } }]
    }

    pub fn trigger(&self) -> Option<&'a Change> {
        self.episode?.opened_by.as_ref()
    }

    fn goes_on_in(&self, next: &Self) -> bool {
        let was_mended = self.episode.is_some_and(|episode| episode.closed_by.is_some());
        let is_changed_again = next.trigger().is_some_and(|it| self.trigger().is_none_or(|own| own.when != it.when));
        !(was_mended && is_changed_again) && self.span.distance(next.span) <= RELAPSE
    }
}

impl<'a> Group<'a> {
    fn of_trouble(trouble: Trouble<'a>, ties: &Ties) -> Self {
        let root = &trouble.story.root.subject;
        let subjects = trouble.story.subjects.iter().cloned().chain(ties.twins(root)).collect();
        Self { subjects, behind: ties.behind(root), span: trouble.span, troubles: vec![trouble], ..Self::default() }
    }

    fn absorb(&mut self, other: Self) {
        self.span = Span::around([self.span, other.span].into_iter()).unwrap_or_default();
        self.troubles.extend(other.troubles);
        self.impacts.extend(other.impacts);
        self.subjects.extend(other.subjects);
        self.behind.extend(other.behind);
    }

    /// When the likeliest cause of these impacts was over, if it was.
    pub fn end_of(&self, impacts: &[Impact]) -> Option<When> {
        let explains = |it: &&Trouble| impacts.iter().any(|impact| it.story.subjects.contains(&impact.subject));
        let cause = self.troubles.iter().find(explains)?;
        let episodes = self.troubles.iter().filter(|it| it.index == cause.index);
        episodes.map(|it| it.span.ended).collect::<Option<Vec<_>>>()?.into_iter().max()
    }

    /// The times at which any of it began.
    fn onsets(&self) -> impl Iterator<Item = When> {
        let changes =
            self.troubles.iter().filter_map(|trouble| trouble.episode).flat_map(|it| [&it.opened_by, &it.applied_by]);
        let starts = self.troubles.iter().map(|it| it.span.began).chain(self.impacts.iter().map(|it| it.start));
        let last_changes = self.troubles.iter().filter_map(|it| it.story.last_change.as_ref()).map(|entry| entry.when);
        starts.flatten().chain(changes.flatten().map(|change| change.when)).chain(last_changes)
    }

    fn begins_near(&self, began: Option<When>) -> Option<i64> {
        self.onsets().filter_map(|onset| Some(apart(onset, began?))).min().filter(|seconds| *seconds <= ONSET)
    }

    fn belongs_with(&self, next: &Self) -> bool {
        let pairs = || self.troubles.iter().cartesian_product(&next.troubles);
        if let Some((last, again)) = pairs().filter(|(a, b)| a.index == b.index).last() {
            return last.goes_on_in(again);
        }
        let has_one_trigger = |(a, b): (&Trouble, &Trouble)| {
            a.trigger().zip(b.trigger()).is_some_and(|(a, b)| (&a.subject, a.when) == (&b.subject, b.when))
        };
        let names = |a: &Self, b: &Self| {
            let mut related = a.troubles.iter().flat_map(|it| it.story.findings()).flat_map(|it| &it.related);
            related.any(|subject| subject.kind != "Node" && b.subjects.contains(subject))
                || b.troubles.iter().any(|it| a.behind.contains(&it.story.root.subject))
        };
        let has_own_trigger = |group: &Self| group.troubles.iter().any(|trouble| trouble.trigger().is_some());
        let is_joined = || {
            !self.subjects.is_disjoint(&next.subjects)
                || self.begins_near(next.span.began).is_some() && (names(self, next) || names(next, self))
        };
        pairs().any(has_one_trigger)
            || self.span.distance(next.span) <= SLACK
                && !(has_own_trigger(self) && has_own_trigger(next))
                && is_joined()
    }

    /// How badly it fits failures that nothing but time joins to it, in seconds. None if it cannot be their cause.
    fn misfit(&self, failures: Span) -> Option<i64> {
        let start = self.begins_near(failures.began)?;
        let is_of_node = self.troubles.iter().any(|it| it.story.root.subject.kind == "Node");
        let findings = self.troubles.iter().flat_map(|trouble| trouble.story.findings());
        let episodes = findings.flat_map(|finding| &finding.history).map(|episode| episode.ended);
        let ends = self.impacts.iter().map(|impact| impact.end).chain(episodes).flatten();
        let end = failures.ended.map(|ended| ends.map(|end| apart(end, ended)).min());
        match end {
            _ if self.span.distance(failures) > SLACK => None,
            // Requests succeeded while it went on. Only a failed node is routed around.
            Some(None) if !is_of_node && start > SLACK / 2 => None,
            Some(end) => Some(start + end.unwrap_or(ONSET).min(ONSET)),
            None => Some(start + if self.span.ended.is_some() { ONSET } else { 0 }),
        }
    }
}

pub fn all<'a>(ties: &Ties, stories: &'a [Story], impacts: &'a [Impact]) -> Vec<Group<'a>> {
    let troubles = stories.iter().enumerate().flat_map(|(index, story)| Trouble::all(index, story, ties));
    let mut groups: Vec<Group> = Vec::new();
    for trouble in troubles.sorted_by_key(|trouble| trouble.span.began) {
        let mut group = Group::of_trouble(trouble, ties);
        while let Some(earlier) = groups.iter().rposition(|earlier| earlier.belongs_with(&group)) {
            let next = std::mem::replace(&mut group, groups.remove(earlier));
            group.absorb(next);
        }
        groups.push(group);
    }
    join_by_time(&mut groups);
    for group in &mut groups {
        let depth = |root: &Finding| (root.code.starts_with("metric."), root.effect.min(Effect::Blocks));
        group.troubles.sort_by_key(|it| {
            (
                it.trigger().is_none(),
                depth(&it.story.root),
                it.story.root.weight.is_unexplained,
                it.index,
                it.span.began,
            )
        });
    }
    let in_order = impacts.iter().sorted_by_key(|impact| impact.start);
    let (measured, of_objects): (Vec<_>, Vec<_>) = in_order.partition(|impact| impact.is_measured());
    add_of_objects(&mut groups, of_objects);
    for impact in measured.into_iter().sorted_by_key(|impact| impact.is_of_probe()) {
        add_measured(&mut groups, impact, ties);
    }
    groups
}

/// A workload's calls are often set where nothing shows them, such as in a proxy's configuration. So failures that
/// nothing explains go with a fault in their namespace that began and ended with them.
fn join_by_time(groups: &mut Vec<Group>) {
    let is_unexplained =
        |group: &Group| group.troubles.iter().all(|it| it.story.root.weight.is_unexplained && it.trigger().is_none());
    for unexplained in groups.extract_if(.., |group| is_unexplained(group)).collect_vec() {
        let namespace = &unexplained.troubles[0].story.root.subject.namespace;
        let is_near = |group: &Group| {
            !is_unexplained(group) && group.subjects.iter().any(|it| it.namespace == *namespace || it.kind == "Node")
        };
        let is_dated = unexplained.span.began.and_then(When::earliest).is_some();
        let fits = groups.iter().enumerate().filter(|(_, group)| is_dated && is_near(group));
        let fits = fits.filter_map(|(index, group)| Some((group.misfit(unexplained.span)?, index)));
        match fits.min().filter(|(misfit, _)| *misfit <= SLACK) {
            Some((_, index)) => {
                groups[index].tied_by_time.push(unexplained.troubles[0].story.root.subject.clone());
                groups[index].absorb(unexplained);
            }
            None => groups.push(unexplained),
        }
    }
}

/// What no root cause explains is grouped by time, as a list of what was down together.
fn add_of_objects<'a>(groups: &mut Vec<Group<'a>>, impacts: Vec<&'a Impact>) {
    let mut by_subject: HashMap<Subject, Vec<usize>> = HashMap::default();
    for (index, group) in groups.iter().enumerate() {
        group.subjects.iter().for_each(|subject| by_subject.entry(subject.clone()).or_default().push(index));
    }
    let explained = groups.len();
    for impact in impacts {
        let span = Span::of_impact(impact);
        let near = by_subject.get(&impact.subject).into_iter().flatten();
        let start = |span: Span| span.began.map_or(0, |began| began.time.as_second());
        let fit = |own: Span| (own.distance(span), start(own).abs_diff(start(span)));
        let near = near.map(|&index| (fit(groups[index].span), index)).filter(|((far, _), _)| *far <= SLACK);
        let is_with = |group: &Group| {
            group.impacts[0].was_seen_to_begin() == impact.was_seen_to_begin() && group.span.distance(span) == 0
        };
        let loose = || (explained..groups.len()).rev().take(2).find(|&index| is_with(&groups[index]));
        let subjects = [impact.subject.clone()].into_iter().collect();
        let own = Group { impacts: vec![impact], subjects, span, ..Group::default() };
        match near.min().map(|(_, index)| index).or_else(loose) {
            Some(index) => groups[index].absorb(own),
            None => groups.push(own),
        }
    }
}

fn add_measured<'a>(groups: &mut Vec<Group<'a>>, impact: &'a Impact, ties: &Ties) {
    let span = Span::of_impact(impact);
    let (twins, behind) = match impact.requests().filter(|_| impact.is_of_probe()) {
        Some(probe) => (vec![impact.subject.clone()], ties.behind_url(probe.target.as_deref().unwrap_or_default())),
        None => (ties.twins(&impact.subject), ties.behind(&impact.subject)),
    };
    let fit = |group: &Group| {
        let distance = group.span.distance(span);
        // Another outage of the same probe is no reason to join. A finding that names the probe is.
        let is_named = group.troubles.iter().any(|it| it.story.subjects.contains(&impact.subject));
        let is_own = is_named || !impact.is_of_probe() && twins.iter().any(|it| group.subjects.contains(it));
        let is_called = behind.iter().any(|subject| group.subjects.contains(subject));
        // The probe's requests succeeded for minutes while it was broken.
        let was_harmless = impact.was_seen_to_begin()
            && group.span.began.map(|it| it.time) < span.began.map(|it| it.time)
            && group.begins_near(span.began).is_none_or(|seconds| seconds > SLACK);
        match group.misfit(span) {
            _ if is_own && distance <= SLACK => Some((0, distance)),
            Some(misfit) if is_called => Some((1, misfit)),
            Some(_) if was_harmless => None,
            Some(misfit) if impact.is_of_probe() && (behind.is_empty() || misfit <= SLACK) => Some((2, misfit)),
            _ => None,
        }
    };
    let best = groups.iter().enumerate().filter_map(|(index, group)| Some((fit(group)?, index))).min();
    let subjects = twins.iter().filter(|_| !impact.is_of_probe()).cloned().collect();
    let own = Group { impacts: vec![impact], subjects, behind, span, ..Group::default() };
    let Some(((tie, _), index)) = best else { return groups.push(own) };
    groups[index].tied_by_time.extend((tie == 2).then(|| impact.subject.clone()));
    groups[index].absorb(own);
}

/// An alert goes with the group of its subject. One that names no object goes with what had just begun.
pub fn add_alerts<'a>(groups: &mut Vec<Group<'a>>, entries: &'a [Entry]) {
    let (ends, starts): (Vec<_>, Vec<_>) =
        entries.iter().filter(|entry| entry.source == Source::Alert).partition(|entry| entry.level == Level::Recovery);
    let ends = ends.into_iter().into_group_map_by(|end| (&end.subject, &end.headline));
    for alert in starts.into_iter().filter(|alert| alert.level >= Level::Warning) {
        let fired = Span { began: Some(alert.when), ended: Some(alert.when), last_seen: None };
        let fit = |group: &Group| {
            let is_own = group.subjects.contains(alert.top());
            let is_unplaced = alert.top().kind == "Alert" || group.subjects.is_empty();
            let age = apart(group.span.began?, alert.when);
            let is_near = is_unplaced && !group.impacts.is_empty() || group.behind.contains(alert.top());
            (group.span.distance(fired) <= 2 * SLACK && (is_own || is_near)).then_some((!is_own, age))
        };
        if let Some((_, index)) = groups.iter().enumerate().filter_map(|(index, it)| Some((fit(it)?, index))).min() {
            groups[index].alerts.push(alert);
            continue;
        }
        let own_ends = ends.get(&(&alert.subject, &alert.headline)).into_iter().flatten();
        let ended = own_ends.map(|end| end.when).find(|end| end.time > alert.when.time);
        let (span, subjects) = (Span { ended, ..fired }, [alert.top().clone()].into_iter().collect());
        groups.push(Group { alerts: vec![alert], subjects, span, ..Group::default() });
    }
}
