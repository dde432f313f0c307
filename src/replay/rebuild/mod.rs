//! From recorded writes and the snapshots around them, this module works out snapshots that nobody took. It puts them
//! among the others, so that rules, history and every view treat them alike.

mod describe;
mod logs;
mod moments;
mod order;
mod patch;
mod state;
mod steps;
#[cfg(test)]
mod tests;
mod track;

use foldhash::HashMap;
use itertools::Itertools;
use jiff::Timestamp;
use rayon::prelude::*;

pub use self::logs::lend_logs;
use self::moments::Moment;
use self::order::{Placed, interval};
use self::track::{Texts, Track};
use crate::input::reread::Sources;
use crate::input::{Error, Input, Limits, audit};
use crate::model::*;
use crate::wording::words::count;

/// How much of the logs' text is read again for its bodies.
const MOST_BODY_BYTES: u64 = 48 << 20;

/// Shares out the writes among one cluster's snapshots, and adds a snapshot after each burst of them and at each
/// of the `wanted` times. Does nothing if there is no audit log and no watch.
pub fn rebuild(dataset: &mut Dataset, inputs: &[Input], limits: &Limits, wanted: &[Timestamp]) -> Result<(), Error> {
    let first_failures = logs::take_first_failures(&mut dataset.snapshots);
    let Journal { calls, holes, limits: mut gaps } = order::gather(&mut dataset.snapshots);
    if calls.is_empty() {
        note(&mut dataset.snapshots, gaps);
        return Ok(());
    }
    let snapshots = &dataset.snapshots;
    let mut placed = order::place(calls, snapshots);
    let focus = wanted.iter().max().copied().or(snapshots.last().and_then(|last| last.at));
    gaps.extend(limit_bodies(&mut placed, focus));
    let (moments, passed_over) = moments::choose(&placed, snapshots, wanted, focus);
    gaps.extend(describe_limits(&placed, snapshots, passed_over));

    let sources = Sources { inputs, dataset, limits };
    let mut tracks = track::group(&placed);
    let texts = Texts::read(sources, &placed, &tracks, snapshots)?;
    let worked: Vec<_> = (tracks.par_iter_mut())
        .map(|track| track.replay(&placed, &interval(snapshots, track.interval), &texts, &moments, limits))
        .collect();
    drop(texts);
    let (mut versions, mut bodies) = (Snapshot::default(), HashMap::default());
    for (track, worked) in tracks.iter().zip(worked) {
        for (origin, json) in worked.versions {
            if audit::add_object(&mut versions, &track.subject.kind, &json, origin, limits) {
                bodies.insert(origin, json);
            }
        }
        for (index, detail) in worked.details {
            let after = placed[index].call.when().after;
            placed[index].call.detail = Some(Box::new(CallDetail { after, ..detail }));
        }
    }
    let at = |moment: &Moment| {
        let own = equal_range(&tracks, |track: &Track| track.interval.cmp(&moment.interval));
        state::at(moment, &interval(snapshots, moment.interval), own, &versions, &holes)
    };
    let rebuilt: Vec<_> = moments.par_iter().map(at).collect();

    dataset.rebuilt = bodies;
    note(&mut dataset.snapshots, gaps);
    dataset.snapshots.extend(rebuilt);
    dataset.snapshots.sort_by_key(|snapshot| snapshot.at);
    order::share_out(placed, &mut dataset.snapshots);
    logs::lend(&mut dataset.snapshots, &first_failures, |_, snapshot| snapshot.rebuilt.is_some());
    Ok(())
}

fn note(snapshots: &mut [Snapshot], limits: Vec<Gap>) {
    if let Some(last) = snapshots.last_mut() {
        last.gaps.extend(limits.iter().cloned());
        last.journal.limits = limits;
    }
}

/// Gives up the bodies of controllers' writes first, and of those the ones furthest from the time in question.
fn limit_bodies(placed: &mut [Placed], focus: Option<Timestamp>) -> Option<Gap> {
    let distance = |call: &Call| focus.map(|focus| call.time.duration_since(focus).abs());
    let with_bodies = placed.iter_mut().map(|placed| &mut placed.call).filter(|call| call.body != Body::None);
    let (mut size, mut left_out) = (0, 0);
    for call in with_bodies.sorted_by_key(|call| (call.is_routine(), distance(call))) {
        size += u64::from(call.origin.len);
        if size > MOST_BODY_BYTES {
            (call.body, left_out) = (Body::None, left_out + 1);
        }
    }
    let reason =
        format!("the bodies of {} were not read; --at TIME reads those around that time", count(left_out, "write"));
    (left_out > 0).then(|| Gap::new("earlier states", reason))
}

fn describe_limits(placed: &[Placed], snapshots: &[Snapshot], passed_over: usize) -> Vec<Gap> {
    let calls = || placed.iter().map(|placed| &placed.call).filter(|call| !call.is_refused);
    if snapshots.iter().all(Snapshot::is_empty) {
        return vec![Gap::new(
            "the cluster's state",
            "an audit log alone shows who wrote what (`inquest timeline`); add a bundle or a dump to find faults",
        )];
    }
    let is_edit = |call: &&Call| !call.is_routine() && matches!(call.verb, Verb::Update | Verb::Patch);
    let without_bodies = calls().filter(is_edit).filter(|call| call.body == Body::None && !call.subject.is_config());
    let kinds = without_bodies.map(|call| &call.subject.kind).sorted().dedup().collect_vec();
    let later = placed.iter().filter(|placed| placed.interval == snapshots.len() && !placed.call.is_routine()).count();
    let is_audited = calls().any(|call| !call.is_watched());
    let gaps = [
        (!kinds.is_empty()).then(|| {
            let about = format!("earlier values of {}", crate::wording::words::some(kinds));
            Gap::new(
                about,
                "the audit log shows who wrote and when, but not what; that needs the level Request or RequestResponse",
            )
        }),
        (is_audited && !calls().any(track::shows_pod_status) && !calls().any(Call::is_watched)).then(|| {
            Gap::new(
                "earlier states of pods",
                "the audit log has no pod statuses, so pods are known only from snapshots",
            )
        }),
        calls()
            .any(|call| {
                call.subject.kind == "Pod"
                    && call.verb == Verb::Create
                    && call.body == Body::Request
                    && call.subject.name.is_empty()
            })
            .then(|| {
                Gap::new(
                    "pods that came and went",
                    "the audit log does not name new pods; that needs the level RequestResponse",
                )
            }),
        (passed_over > 0).then(|| {
            let reason = format!(
                "{} not rebuilt, as there are too many; --at TIME rebuilds any one",
                count(passed_over, "brief state")
            );
            Gap::new("earlier states", reason)
        }),
        (later > 0).then(|| {
            Gap::new(
                format!("{} after the last snapshot", count(later, "write")),
                "`inquest timeline` lists them, but no snapshot shows what they did",
            )
        }),
    ];
    gaps.into_iter().flatten().collect()
}
