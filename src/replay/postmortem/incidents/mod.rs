//! This module finds the incidents: what failed, the root causes behind it, and the moments from its trigger to its
//! recovery.
//!
//! `groups` tells one incident from another, `moments` finds each one's course on the timeline, and `ties` knows what
//! leans on what.

mod groups;
mod incident;
mod moments;
mod span;
#[cfg(test)]
mod tests;
mod ties;

use std::cmp::Reverse;

use itertools::Itertools;

use self::groups::Group;
pub use self::incident::{Incident, Role};
pub use self::span::Span;
use self::ties::Ties;
use super::stories::STORIES;
use super::{Impact, Shortlist, Story};
use crate::facts::Facts;
use crate::model::*;
use crate::replay::timeline::Entry;

/// How many incidents are told in full.
const TOLD: usize = 4;

/// The one that did most harm first. `entries` is the whole timeline.
pub fn all(facts: &Facts, stories: &[Story], impacts: &[Impact], entries: &[Entry]) -> Vec<Incident> {
    let ties = Ties::new(facts);
    let mut groups = groups::all(&ties, stories, impacts);
    groups::add_alerts(&mut groups, entries);
    let changes = entries.iter().filter(|entry| entry.is_deliberate()).collect_vec();
    let is_incident = |group: &Group| {
        let is_grave = |story: &Story, episode: Option<&Episode>| {
            story.severity == Severity::Critical && story.root.effect != Effect::Leftover
                || episode.is_some_and(|episode| episode.opened_by.is_some())
        };
        !group.impacts.is_empty()
            || group.troubles.iter().any(|it| is_grave(it.story, it.episode))
            || !group.alerts.is_empty()
    };
    let incident = |group: Group| {
        let (leading, other_impacts) = by_measure(&group.impacts);
        let mut span = Span::around(leading.iter().map(Span::of_impact)).unwrap_or(group.span);
        // A log or a series may stop before the recovery that a later snapshot shows.
        if span.ended.is_none() && leading.iter().all(|impact| impact.is_measured() && !impact.is_of_probe()) {
            span.ended = group.end_of(&leading).filter(|end| Some(end.time) >= span.last_seen);
        }
        let mut incident = Incident {
            stories: group.troubles.iter().map(|trouble| trouble.index).unique().collect(),
            moments: Vec::new(),
            tied_by_time: group.tied_by_time.clone(),
            is_told: false,
            span,
            leading,
            other_impacts,
        };
        incident.moments = moments::of(&incident, &group, entries, &changes);
        incident
    };
    let mut incidents = groups.into_iter().filter(is_incident).map(incident).collect_vec();
    incidents.sort_by_cached_key(|incident| {
        let is_felt = incident.impacts().any(Impact::is_measured);
        let first_story = incident.stories.iter().min().copied().unwrap_or(usize::MAX);
        let size = incident.requests().map(|(_, failed, _)| failed);
        (incident.is_blip(), !incident.is_news(), !is_felt, incident.leading.is_empty(), Reverse(size), first_story)
    });
    for (rank, incident) in incidents.iter_mut().take(TOLD).enumerate() {
        incident.is_told = rank == 0 || incident.is_news() && !incident.leading.is_empty();
    }
    incidents
}

/// Puts the stories in the order of their incidents, and keeps the first few.
pub fn choose_stories(stories: &mut Shortlist<Story>, incidents: &mut [Incident]) {
    let all = stories.shown.len();
    let of_incidents = incidents.iter().flat_map(|incident| incident.stories.iter().copied());
    let kept = of_incidents.chain(0..all).unique().take(STORIES).collect_vec();
    let place = |index: usize| kept.iter().position(|kept| *kept == index);
    for incident in incidents {
        incident.stories = incident.stories.iter().filter_map(|&index| place(index)).collect();
    }
    let placed = stories.shown.drain(..).enumerate().filter_map(|(index, story)| Some((place(index)?, story)));
    stories.shown = placed.sorted_by_key(|(place, _)| *place).map(|(_, story)| story).collect();
    stories.more += all - kept.len();
}

/// The impacts of the most direct measure, and the others.
fn by_measure(impacts: &[&Impact]) -> (Vec<Impact>, Vec<Impact>) {
    let measure = |impact: &Impact| match () {
        () if impact.start.is_none() => 4,
        () if impact.is_of_probe() => 0,
        () if !impact.is_measured() => 1,
        () if impact.requests().is_some() => 2,
        () => 3,
    };
    let rank = |impact: &Impact| (!impact.was_seen_to_begin(), measure(impact));
    let best = impacts.iter().map(|impact| rank(impact)).min().map(|(_, measure)| measure);
    let in_order = impacts.iter().map(|impact| (*impact).clone()).sorted_by_key(|it| (measure(it), it.start));
    in_order.partition(|impact| Some(measure(impact)) == best)
}
