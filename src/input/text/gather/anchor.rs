//! This turns ages into times. An age counts back from when its command ran, which the paste may or may not tell.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use rayon::prelude::*;
use serde_json::Value;

use super::objects::{events_by_subject, key_of};
use crate::input::order;
use crate::input::text::paste::Paste;
use crate::input::text::view::{LAST_RESTART, ObjectView, PackedView, SeenAs};
use crate::model::{CAPTURE_TIME, Content, Gap, Origin, Shown, Snapshot, Str, TimeRange, clock};

/// How far from the capture time a command of the same terminal session can be.
const SAME_SESSION: SignedDuration = SignedDuration::from_mins(10);

/// When a command ran, worked out from something of which the paste has both the age and the time.
struct RunTime {
    origin: Origin,
    time: Timestamp,
    is_to_the_second: bool,
}

/// Something that happened, such as the start of one pod, as a hash of what it is and of whose it is.
type Moment = u64;

/// What the views tell of time.
#[derive(Default)]
struct Times {
    exact: HashMap<Moment, Timestamp>,
    ages: Vec<(Moment, TimeRange, Origin)>,
    newest: Option<Timestamp>,
    has_age: bool,
}

pub fn settle(paste: &mut Paste, snapshot: &mut Snapshot) {
    let mut times = Times::default();
    paste.views.iter().for_each(|view| times.take_from(&view.open()));
    let (mut run_times, newest, has_age) = (times.run_times(), times.newest, times.has_age);
    drop(times);
    let dated = snapshot.at.or(paste.dates.iter().max().copied());
    let by_run_times = run_times.iter().map(|run| run.time).max().filter(|_| dated.is_none());
    let is_guess = dated.is_none() && by_run_times.is_none();
    let newest = newest.max(order::newest_time(snapshot));
    let newest = newest.max(is_guess.then(|| earliest_capture(&paste.views)).flatten());
    let Some(now) = snapshot.at.or(dated.max(by_run_times).max(newest)) else {
        if has_age {
            let reason = "the paste gives ages but no date, so no time is stated; put the output of `date` above it";
            snapshot.gaps.push(Gap::new(CAPTURE_TIME, reason));
        }
        return;
    };
    if is_guess && has_age {
        let reason = "the paste has no date, so ages count back from the newest time in it and may be too early; put the output of `date` above it";
        snapshot.gaps.push(Gap::new(CAPTURE_TIME, reason));
    }
    snapshot.at = Some(now);
    run_times.retain(|run| run.is_to_the_second);
    let has_several_dates = paste.dates.len() > 1;
    paste.views.par_iter_mut().filter(|view| view.seen_as != SeenAs::Whole).for_each(|view| {
        let stated = view.date.filter(|_| has_several_dates).unwrap_or(now);
        let ran = nearest(&run_times, view.origin).filter(|time| time.duration_since(stated).abs() < SAME_SESSION);
        let ran = ran.unwrap_or(stated).min(now);
        view.edit(|view| {
            view.body.visit_mut(&mut |content| {
                if let Content::Range(range) = content {
                    *range = range.anchored(ran);
                }
            })
        });
    });
}

/// The time of the command that is nearest in the same file.
fn nearest(run_times: &[RunTime], origin: Origin) -> Option<Timestamp> {
    let after = run_times.partition_point(|run| run.origin <= origin);
    let around = [after.checked_sub(1), Some(after)].into_iter().flatten().filter_map(|index| run_times.get(index));
    let in_file = around.filter(|run| run.origin.file == origin.file);
    Some(in_file.min_by_key(|run| run.origin.line.abs_diff(origin.line))?.time)
}

/// A pod's events came after its start, and a container whose start no event tells of started before them all.
/// So the capture is at least as long after those times as the oldest event is old.
fn earliest_capture(views: &[PackedView]) -> Option<Timestamp> {
    let events = events_by_subject(views.iter().filter(|view| view.kind == "Event"));
    let of_pod = |pod: &PackedView| {
        let events = events.get(&key_of(pod))?;
        let of_kubelet = events.iter().filter(|event| event.body.text("source.component") == "kubelet");
        let oldest = of_kubelet.filter_map(|event| match event.body.unpack().get("firstTimestamp")?.content {
            Content::Range(range) => Some(range.latest),
            _ => None,
        });
        let oldest = oldest.min()?;
        let tells_of_start = events
            .iter()
            .any(|event| matches!(event.body.text("reason"), "Started" | "Created" | "Pulled" | "Killing" | "BackOff"));
        let pod = pod.body.unpack();
        let running = pod.items("status.containerStatuses").iter().filter(|_| !tells_of_start);
        let starts = running.map(|status| status.text("state.running.startedAt")).chain([pod.text("status.startTime")]);
        let start = starts.filter_map(|time| time.parse::<Timestamp>().ok()).max()?;
        start.checked_add(clock::UNDATED.duration_since(oldest)).ok()
    };
    views.iter().filter(|view| view.kind == "Pod").filter_map(of_pod).max()
}

impl Times {
    fn take_from(&mut self, view: &ObjectView) {
        let body = &view.body;
        self.newest = self.newest.max(newest_time(body));
        self.has_age |= has_age(body);
        let mut note = |what: &str, kind: &str, name: &str, field: Option<&Shown>| {
            let moment = FixedState::default().hash_one((what, kind, &view.namespace, name));
            match field.map(|field| &field.content) {
                Some(Content::Range(range)) => self.ages.push((moment, *range, view.origin)),
                Some(Content::Scalar(Value::String(time))) => {
                    self.exact.extend(time.parse().ok().map(|time| (moment, time)))
                }
                _ => {}
            }
        };
        match view.kind.as_str() {
            // The kubelet takes a pod on within a second of its being scheduled.
            "Event" if body.text("reason") == "Scheduled" => {
                note("start", "Pod", body.text("involvedObject.name"), body.get("lastTimestamp"));
            }
            "Event" => {}
            "Pod" => {
                note("start", "Pod", &view.name, body.get("status.startTime"));
                if let [only] = body.items("status.containerStatuses") {
                    // A part of a description may lack the count.
                    note("restart null", "Pod", &view.name, body.child(LAST_RESTART));
                    let ended = only.get("lastState.terminated.finishedAt").or(body.child(LAST_RESTART));
                    note(&format!("restart {}", only.value("restartCount")), "Pod", &view.name, ended);
                }
            }
            kind => note("creation", kind, &view.name, body.get("metadata.creationTimestamp")),
        }
    }

    /// In the order of the files.
    fn run_times(&self) -> Vec<RunTime> {
        let run = |(moment, range, origin): &(Moment, TimeRange, Origin)| {
            let time = self.exact.get(moment)?.checked_add(clock::UNDATED.duration_since(range.latest)).ok()?;
            let is_to_the_second = range.after.is_some_and(|after| clock::seconds_between(after, range.latest) <= 1);
            Some(RunTime { origin: *origin, time, is_to_the_second })
        };
        self.ages.iter().filter_map(run).sorted_by_key(|run| run.origin).collect()
    }
}

/// Of the fields that say when something happened, as against when it is due.
fn newest_time(shown: &Shown) -> Option<Timestamp> {
    const PAST: [&str; 9] = [
        "creationTimestamp",
        "startTime",
        "startedAt",
        "finishedAt",
        "lastTransitionTime",
        "lastHeartbeatTime",
        "renewTime",
        "completionTime",
        "lastScheduleTime",
    ];
    match &shown.content {
        Content::Map(fields) => {
            let time = |(key, field): &(Str, Shown)| match field.scalar().as_str() {
                Some(text) => PAST.contains(&key.as_str()).then(|| text.parse().ok()).flatten(),
                None => newest_time(field),
            };
            fields.iter().filter_map(time).max()
        }
        Content::List(items) => items.iter().filter_map(newest_time).max(),
        _ => None,
    }
}

fn has_age(body: &Shown) -> bool {
    ["metadata.creationTimestamp", "lastTimestamp"]
        .iter()
        .filter_map(|path| body.get(path))
        .any(|time| matches!(time.content, Content::Range(_)))
}
