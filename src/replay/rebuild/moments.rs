//! This module chooses the times to rebuild. Controllers answer a change in a burst of writes, and only the state at
//! its end lasts long enough to matter.

use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};

use super::order::Placed;
use crate::model::*;

/// A pause this long ends a burst.
const PAUSE: SignedDuration = SignedDuration::from_millis(400);
/// A busy cluster never pauses.
const LONGEST_BURST: SignedDuration = SignedDuration::from_secs(1);
/// Each rebuilt snapshot lists every object, and is judged by every rule.
const MOST_OBJECTS: usize = 500_000;
const MOMENTS: std::ops::RangeInclusive<usize> = 6..=300;

pub struct Moment {
    pub at: Timestamp,
    pub interval: usize,
    pub began: Option<When>,
}

struct Burst<'a> {
    first: &'a Placed,
    last: &'a Placed,
    /// The last write before its end that no controller made.
    asked: Option<Timestamp>,
}

/// The moments in order, and the number of bursts that got none.
pub fn choose(
    placed: &[Placed],
    snapshots: &[Snapshot],
    wanted: &[Timestamp],
    focus: Option<Timestamp>,
) -> (Vec<Moment>, usize) {
    let objects = snapshots.iter().map(|snapshot| snapshot.counts().values().sum()).max().unwrap_or(0);
    let is_open = |interval: usize, at: Timestamp| {
        snapshots.get(interval).is_some_and(|after| !after.is_empty() && after.at > Some(at))
    };
    let bursts = bursts(placed).into_iter().filter(|burst| is_open(burst.last.interval, burst.last.at)).collect_vec();
    // What follows closely on somebody's change comes first, and then what is nearest to the time in question.
    let rank = |index: &usize| {
        let Burst { last, asked, .. } = bursts[*index];
        let since_asked = asked.map_or(i64::MAX, |asked| last.at.duration_since(asked).as_secs());
        let closeness = [1, 15, 300].iter().filter(|limit| since_asked > **limit).count();
        (closeness, focus.map(|focus| last.at.duration_since(focus).abs()))
    };
    let most = (MOST_OBJECTS / objects.max(1)).clamp(*MOMENTS.start(), *MOMENTS.end());
    let kept = (0..bursts.len()).k_smallest_by_key(most, rank).sorted().collect_vec();
    let of_burst = |&index: &usize| {
        let Burst { first, last, .. } = bursts[index];
        let follows_on = index == 0 || kept.binary_search(&(index - 1)).is_ok();
        Moment { at: last.at, interval: last.interval, began: follows_on.then(|| first.call.when()) }
    };
    let asked_for = wanted.iter().filter_map(|&at| {
        let interval = snapshots.partition_point(|snapshot| snapshot.at < Some(at));
        let is_covered = placed.first().is_some_and(|first| first.at <= at) || interval > 0;
        (is_covered && is_open(interval, at)).then_some(Moment { at, interval, began: None })
    });
    let moments = kept.iter().map(of_burst).chain(asked_for).sorted_by_key(|moment| moment.at);
    (moments.dedup_by(|a, b| a.at == b.at).collect(), bursts.len() - kept.len())
}

fn bursts(placed: &[Placed]) -> Vec<Burst<'_>> {
    let (mut bursts, mut asked): (Vec<Burst>, _) = (Vec::new(), None);
    for write in placed.iter().filter(|write| changes_state(&write.call)) {
        let is_asked = !write.call.is_routine();
        asked = if is_asked { Some(write.at) } else { asked };
        let goes_on = |burst: &&mut Burst| {
            // Undoing a change at once must not hide it, and a change must not be dated by the noise before it.
            let is_new_change =
                is_asked && (burst.first.call.is_routine() || burst.first.call.subject == write.call.subject);
            burst.last.interval == write.interval
                && write.at.duration_since(burst.last.at) < PAUSE
                && write.at.duration_since(burst.first.at) < LONGEST_BURST
                && !is_new_change
        };
        match bursts.last_mut().filter(goes_on) {
            Some(burst) => (burst.last, burst.asked) = (write, asked),
            None => bursts.push(Burst { first: write, last: write, asked }),
        }
    }
    bursts
}

/// Whether a write leaves a state that is known, and that rules could judge differently.
fn changes_state(call: &Call) -> bool {
    match call.verb {
        _ if call.is_refused || call.subject.name.is_empty() || call.subject.kind == "Event" => false,
        Verb::Delete => call.body != Body::None || !call.is_routine(),
        Verb::Create => call.body != Body::None,
        Verb::Update | Verb::Patch => call.body != Body::None && !call.subject.is_config(),
    }
}
