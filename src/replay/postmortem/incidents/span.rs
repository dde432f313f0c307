//! A span says from when to when something was wrong. Either end may be unknown.

use jiff::Timestamp;

use crate::model::{Episode, When, lasted};
use crate::replay::postmortem::Impact;

#[derive(Debug, Default, Clone, Copy)]
pub struct Span {
    /// None where the evidence has no times.
    pub began: Option<When>,
    /// None if it was not seen to end.
    pub ended: Option<When>,
    pub last_seen: Option<Timestamp>,
}

impl Span {
    pub fn of_impact(impact: &Impact) -> Self {
        Self { began: impact.start, ended: impact.end, last_seen: impact.last_seen }
    }

    pub fn of_episode(episode: &Episode) -> Self {
        Self { began: Some(episode.began), ended: episode.ended, last_seen: Some(episode.last_seen) }
    }

    /// From the first start to the last end.
    pub fn around(spans: impl Iterator<Item = Self>) -> Option<Self> {
        spans.reduce(|a, b| Self {
            began: [a.began, b.began].into_iter().flatten().min(),
            ended: a.ended.zip(b.ended).map(|(a, b)| a.max(b)),
            last_seen: a.last_seen.max(b.last_seen),
        })
    }

    pub fn lasted(self) -> Option<String> {
        lasted(self.began?, self.ended, self.last_seen)
    }

    /// Its earliest and its latest second.
    pub(super) fn bounds(self) -> (i64, i64) {
        let from = self.began.map_or(Timestamp::MIN, |began| began.earliest().unwrap_or(began.time));
        let to = [self.ended.map(|ended| ended.time), self.last_seen].into_iter().flatten().max();
        (from.as_second(), to.unwrap_or(Timestamp::MAX).as_second())
    }

    /// The seconds between the two, which is 0 if they overlap.
    pub(super) fn distance(self, other: Self) -> i64 {
        let ((from, to), (other_from, other_to)) = (self.bounds(), other.bounds());
        (from - other_to).max(other_from - to).max(0)
    }
}

/// The seconds between two moments, as little as their bounds allow. One without an earlier bound counts as exact.
pub fn apart(a: When, b: When) -> i64 {
    let moment = |when: When| Span { began: Some(when), ended: Some(when), last_seen: None };
    moment(a).distance(moment(b))
}
