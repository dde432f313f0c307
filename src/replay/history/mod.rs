//! Rules judge one snapshot at a time. This module follows each finding across the snapshots, to tell when it began,
//! whether it is over, and which changes caused and fixed it.

mod aftermath;
mod dates;
mod grounds;
mod occurrence;
mod tense;
#[cfg(test)]
mod tests;
mod triggers;

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use self::aftermath::Victims;
use self::grounds::{Grounds, WrittenNames};
use self::occurrence::{Occurrence, Streak};
pub use self::tense::{AT_THE_TIME, own_words};
use self::triggers::Changes;
use super::changes::ObservedChange;
use crate::causes;
use crate::model::*;

/// A finding, with all that is known of its past.
struct Followed {
    /// As it was last reported.
    last: Occurrence,
    /// An earlier occurrence that said more, such as one with the logs. It is shown once the finding is over.
    more_detailed: Option<Occurrence>,
    streaks: Vec<Streak>,
    /// The causes that it was first given in its last streak.
    first_causes: Vec<String>,
}

impl Followed {
    fn open_streak(&mut self) -> Option<&mut Streak> {
        self.streaks.last_mut().filter(|streak| streak.resolved.is_none())
    }

    fn close(&mut self, index: usize, cluster: &Cluster) {
        let recovered = dates::recovery(cluster, &self.last.finding);
        if let Some(streak) = self.open_streak() {
            (streak.resolved, streak.recovered) = (Some(index), recovered);
        }
    }
}

pub struct History<'a> {
    snapshots: &'a [Snapshot],
    changes: Changes<'a>,
    followed: BTreeMap<String, Followed>,
    victims: Victims,
}

impl<'a> History<'a> {
    pub fn new(snapshots: &'a [Snapshot], seen: &'a [ObservedChange]) -> Self {
        Self {
            snapshots,
            changes: Changes::new(snapshots, seen),
            followed: BTreeMap::new(),
            victims: Victims::default(),
        }
    }

    /// Takes the findings of each snapshot in turn.
    pub fn record(&mut self, index: usize, cluster: &Cluster, mut findings: Vec<Finding>) {
        self.victims.drop_aftermath(&mut findings, cluster.at);
        let grounds = Grounds::of_each(cluster, &findings);
        let mut unsure = HashSet::default();
        for (finding, grounds) in findings.into_iter().zip(grounds) {
            if cluster.rebuilt.as_ref().is_none_or(|rebuilt| grounds.holds_in(rebuilt)) {
                self.follow(Occurrence { finding, grounds, index }, cluster);
            } else {
                unsure.insert(finding.id);
            }
        }
        // A rebuilt snapshot has few logs and some stand-ins, so there a fault ends only with a write that bears on it.
        let written = cluster.rebuilt.as_ref().map(|_| WrittenNames::of(cluster.snapshot));
        let is_over = |Occurrence { finding, grounds, .. }: &Occurrence| {
            let is_touched = written.as_ref().is_none_or(|written| grounds.is_among(written));
            is_touched && !unsure.contains(&finding.id) && grounds.missing_from(cluster).is_none()
        };
        for gone in self.followed.values_mut().filter(|followed| followed.last.index < index) {
            if gone.last.finding.state == State::Active && is_over(&gone.last) {
                gone.close(index, cluster);
                gone.last.finding.state = State::Resolved;
            } else if let Some(streak) = gone
                .streaks
                .last_mut()
                .filter(|streak| streak.recovered.is_none() && streak.resolved == index.checked_sub(1))
            {
                // A snapshot's pods may have been read a moment before its endpoints.
                streak.recovered = dates::recovery(cluster, &gone.last.finding);
            }
        }
    }

    fn follow(&mut self, occurrence: Occurrence, cluster: &Cluster) {
        let (index, mut before) = (occurrence.index, self.followed.remove(&occurrence.finding.id));
        let is_over = |before: &&mut Followed| {
            occurrence.finding.state == State::Resolved || before.last.grounds.is_recreated_in(&occurrence.grounds)
        };
        if let Some(before) = before.as_mut().filter(is_over) {
            before.close(index, cluster);
        }
        let reported = before.as_ref().map(|before| before.last.index);
        let mut now = match before {
            Some(Followed { last, more_detailed, streaks, first_causes }) => {
                let most_detailed = more_detailed.into_iter().chain([last]).max_by_key(Occurrence::detail);
                Followed {
                    more_detailed: most_detailed.filter(|most_detailed| most_detailed.detail() > occurrence.detail()),
                    last: occurrence,
                    streaks,
                    first_causes,
                }
            }
            None => Followed { last: occurrence, more_detailed: None, streaks: Vec::new(), first_causes: Vec::new() },
        };
        if now.last.finding.state == State::Active && cluster.at.is_some() {
            let since = now.last.finding.since;
            if now.open_streak().is_none() || now.first_causes.is_empty() {
                now.first_causes.clone_from(&now.last.finding.caused_by);
            }
            match now.open_streak() {
                Some(streak) => (streak.last, streak.since) = (index, streak.since.or(since)),
                None => {
                    let mut candidates = (reported.map_or(0, |reported| reported + 1)..index).rev();
                    let clear =
                        candidates.find(|&earlier| now.last.grounds.missing_from(&self.snapshots[earlier]).is_none());
                    now.streaks.push(Streak {
                        clear,
                        before: reported,
                        first: index,
                        last: index,
                        resolved: None,
                        since,
                        recovered: None,
                    });
                }
            }
        }
        self.followed.insert(now.last.finding.id.clone(), now);
    }

    /// Gives every finding that was ever reported, as it stands at the last snapshot.
    pub fn finish(self, findings: &mut Vec<Finding>, gaps: &mut Vec<Gap>) {
        let Some((latest, earlier)) = self.snapshots.split_last() else { return };
        let symptom = |finding: &Finding| (finding.subject.clone(), finding.effect);
        let current = self.followed.values().filter(|followed| followed.last.index == earlier.len());
        let current: HashSet<_> = current.map(|followed| symptom(&followed.last.finding)).collect();
        let over = self.followed.iter().filter(|(_, followed)| followed.last.finding.state == State::Resolved);
        let over: HashSet<String> = over.map(|(id, _)| id.clone()).collect();
        for Followed { mut last, more_detailed, streaks, first_causes } in self.followed.into_values() {
            let (state, is_past) = (last.finding.state, last.index < earlier.len());
            // Errors stay in a log after their cause is gone, and keep the link to it.
            if last.grounds.rests_on_log {
                let gone = first_causes.into_iter().filter(|id| over.contains(id));
                last.finding.caused_by = gone.chain(last.finding.caused_by).unique().collect();
            }
            let mut occurrence = more_detailed.filter(|_| is_past).unwrap_or(last);
            if is_past && state == State::Active {
                let missing = occurrence.grounds.missing_from(latest).unwrap_or_else(|| "a write that ended it".into());
                // One symptom has one cause, and the newer diagnosis stands.
                if current.contains(&symptom(&occurrence.finding)) {
                    continue;
                }
                gaps.push(leave_open(&mut occurrence.finding, missing));
            }
            let episodes =
                streaks.iter().filter_map(|streak| dates::episode(self.snapshots, &self.changes, &occurrence, streak));
            let finding = Finding { history: episodes.collect(), state, ..occurrence.finding };
            if streaks.is_empty() || !finding.history.is_empty() {
                findings.push(finding);
            }
        }
        *gaps = gaps.drain(..).unique().collect();
        let ids: HashSet<String> = findings.iter().map(|finding| finding.id.clone()).collect();
        findings.iter_mut().for_each(|finding| finding.caused_by.retain(|id| ids.contains(id)));
        causes::rank(findings);
        inherit_changes(findings);
        findings.iter_mut().for_each(tense::put_in_the_past);
    }
}

fn leave_open(finding: &mut Finding, missing: String) -> Gap {
    let text = format!("the last snapshot lacks {missing}, so it cannot tell whether this is over");
    finding.details.push(Detail { label: "unknown", text });
    finding.confidence = finding.confidence.min(Confidence::Likely);
    Gap::new(missing, "not in the last snapshot, so earlier findings that rest on it stay open")
}

/// A symptom that came and went with its cause did so by the same changes. Causes are ranked first.
fn inherit_changes(findings: &mut [Finding]) {
    let mut index_of: HashMap<String, usize> = HashMap::default();
    for index in 0..findings.len() {
        let (causes, [finding, ..]) = findings.split_at_mut(index) else { return };
        let own_causes = finding.caused_by.iter().filter_map(|id| index_of.get(id)).map(|&cause| &causes[cause]);
        for theirs in own_causes.flat_map(|cause| &cause.history) {
            finding.history.iter_mut().for_each(|ours| inherit(ours, theirs));
        }
        index_of.insert(finding.id.clone(), index);
    }
}

fn inherit(ours: &mut Episode, theirs: &Episode) {
    let overlaps = ours.first_seen <= theirs.last_seen && theirs.first_seen <= ours.last_seen;
    if overlaps && ours.opened_by.is_none() && theirs.first_seen <= ours.first_seen {
        (ours.opened_by, ours.applied_by) = (theirs.opened_by.clone(), theirs.applied_by.clone());
    }
    if overlaps && ours.closed_by.is_none() && theirs.resolved.is_some() && theirs.resolved <= ours.resolved {
        ours.closed_by.clone_from(&theirs.closed_by);
    }
}
