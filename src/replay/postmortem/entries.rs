//! A whole timeline is too long for a report. This module chooses the entries to list, and marks the turning points
//! among them.

use std::collections::BTreeMap;

use foldhash::HashSet;
use itertools::Itertools;

use super::focus::{Focus, Window};
use super::{Incident, Role, Story};
use crate::replay::timeline::{Entry, Level, Source};

const ENTRIES: usize = 300;
const TURNING_POINTS: usize = 10;

/// Beside an incident's own moments, this many notes are turning points.
const NOTES: usize = 2;

/// What is left of the entries. Indexes are into those.
pub struct Selection {
    pub turning_points: Vec<usize>,
    pub roles: BTreeMap<usize, Role>,
    pub omitted: usize,
}

/// Cuts the entries down, and adds the moments of the incidents that they lack.
pub fn select(
    entries: &mut Vec<Entry>,
    focus: &Focus,
    stories: &[Story],
    incidents: &[&Incident],
    window: Option<Window>,
) -> Selection {
    let roles = place_moments(entries, incidents);
    let is_inside = |entry: &Entry| window.is_none_or(|window| window.overlaps(entry.when.time, entry.end()));
    let is_touched = |entry: &Entry| entry.is_outside_cluster() || focus.contains(entry.top());
    let is_candidate = |entry: &Entry| is_inside(entry) && is_touched(entry);
    let has_course = roles.values().any(|role| matches!(role, Role::Trigger | Role::LastChange | Role::Ended));
    let mut turning_points = match has_course {
        true => beside_moments(entries, &roles, is_candidate),
        false => find_turning_points(entries, stories, is_candidate),
    };
    turning_points.extend(roles.keys());
    let rank = |index: usize, entry: &Entry| match (is_touched(entry), is_inside(entry)) {
        _ if turning_points.contains(&index) => Some(0),
        (_, true) if entry.source == Source::Note => Some(1),
        (true, true) => Some(if entry.level > Level::Info { 1 } else { 2 }),
        (false, true) if entry.level > Level::Info => Some(3),
        (false, true)
            if stories.is_empty()
                || entry.is_change
                || matches!(entry.source, Source::Snapshot | Source::Rollout | Source::Release) =>
        {
            Some(4)
        }
        (true, false) => Some(5),
        (false, _) => None,
    };
    let ranked = entries.iter().enumerate().rev().filter_map(|(index, entry)| Some((rank(index, entry)?, index)));
    let kept = ranked.sorted_by_key(|(rank, _)| *rank).take(ENTRIES).map(|(_, index)| index).sorted().collect_vec();
    let omitted = entries.len() - kept.len();
    *entries = kept.iter().map(|&index| entries[index].clone()).collect();
    Selection {
        turning_points: kept.iter().positions(|index| turning_points.contains(index)).collect(),
        roles: kept.iter().enumerate().filter_map(|(place, index)| Some((place, *roles.get(index)?))).collect(),
        omitted,
    }
}

/// Gives the index of each moment among the entries.
fn place_moments(entries: &mut Vec<Entry>, incidents: &[&Incident]) -> BTreeMap<usize, Role> {
    let moments = || incidents.iter().flat_map(|incident| &incident.moments);
    let place = |entries: &[Entry], wanted: &Entry| {
        let from = entries.partition_point(|entry| entry.when.time.as_second() < wanted.when.time.as_second());
        let then =
            entries[from..].iter().take_while(|entry| entry.when.time.as_second() == wanted.when.time.as_second());
        let is_it = |entry: &Entry| {
            (&entry.subject, entry.when, &entry.summary) == (&wanted.subject, wanted.when, &wanted.summary)
        };
        then.clone().position(is_it).map(|offset| from + offset).ok_or_else(|| from + then.count())
    };
    for moment in moments() {
        if let Err(index) = place(entries, &moment.entry) {
            entries.insert(index, moment.entry.clone());
        }
    }
    let marked = moments().filter(|moment| moment.role != Role::Release);
    marked.filter_map(|moment| Some((place(entries, &moment.entry).ok()?, moment.role))).collect()
}

/// What an incident's moments leave out: the cloud's operations, a node's state, further outages, and a few notes.
fn beside_moments(
    entries: &[Entry],
    roles: &BTreeMap<usize, Role>,
    is_candidate: impl Fn(&Entry) -> bool,
) -> HashSet<usize> {
    let during = roles.keys().minmax().into_option().map_or(0..0, |(first, last)| *first..*last);
    let rank = |index: usize, entry: &Entry| match entry.source {
        Source::Operation | Source::Audit if !entry.is_change => Some(0),
        Source::Condition if entry.subject.kind == "Node" && entry.level > Level::Info => Some(0),
        Source::Probe if entry.level > Level::Info && during.contains(&index) => Some(1),
        Source::Key => Some(2),
        _ => None,
    };
    let others = entries.iter().enumerate().filter(|(index, entry)| !roles.contains_key(index) && is_candidate(entry));
    let notes = others.clone().filter(|(index, entry)| entry.source == Source::Note && during.contains(index));
    let ranked = others.filter_map(|(index, entry)| Some((rank(index, entry)?, index)));
    let ranked = ranked.chain(notes.rev().take(NOTES).map(|(index, _)| (3, index)));
    ranked.k_smallest(TURNING_POINTS.saturating_sub(roles.len())).map(|(_, index)| index).collect()
}

fn find_turning_points(entries: &[Entry], stories: &[Story], is_candidate: impl Fn(&Entry) -> bool) -> HashSet<usize> {
    let changes = stories.iter().flat_map(|story| story.changes()).map(|change| (&change.subject, change.when));
    let last_changes =
        stories.iter().filter_map(|story| story.last_change.as_ref()).map(|entry| (&entry.subject, entry.when));
    let changes: HashSet<_> = changes.chain(last_changes).collect();
    let roots: HashSet<_> = stories.iter().map(|story| &story.root.subject).collect();
    let candidates = entries.iter().enumerate().filter(|(_, entry)| is_candidate(entry)).collect_vec();
    let is_turn = |entry: &Entry| match entry.source {
        Source::Snapshot | Source::Probe => matches!(entry.level, Level::Critical | Level::Recovery),
        Source::Condition => entry.subject.kind == "Node" && entry.level > Level::Info,
        _ => false,
    };
    let has_turn: HashSet<_> =
        candidates.iter().filter(|(_, entry)| is_turn(entry)).map(|(_, entry)| &entry.subject).collect();
    let (mut first_of, mut waves) = (HashSet::default(), HashSet::default());
    let ranked = candidates.iter().filter_map(|&(index, entry)| {
        let is_change = entry.is_change
            || matches!(entry.source, Source::Write | Source::Cordon | Source::Rollout | Source::Snapshot);
        let rank = match entry.source {
            _ if is_change && changes.contains(&(&entry.subject, entry.when)) => 0,
            Source::Operation | Source::Audit if !entry.is_change => 1,
            // Of the Services that fail together, the first stands for the rest.
            _ if is_turn(entry) && !waves.insert((entry.source, entry.level, entry.when.time.as_second() / 5)) => {
                return None;
            }
            _ if is_turn(entry) => 1,
            Source::Note | Source::Key => 2,
            Source::Finding if has_turn.contains(&entry.subject) || entry.subject.kind == "NodePool" => return None,
            Source::Finding if roots.contains(&entry.subject) => 3,
            Source::Finding if has_turn.is_empty() => 4,
            Source::Container
                if entry.level == Level::Warning && has_turn.is_empty() && first_of.insert(entry.top()) =>
            {
                5
            }
            _ => return None,
        };
        Some((rank, index))
    });
    ranked.k_smallest(TURNING_POINTS).map(|(_, index)| index).collect()
}
