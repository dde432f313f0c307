//! This module finds when a finding began and ended, as closely as snapshots, objects and changes tell together.

use jiff::{SignedDuration, Timestamp};

use super::occurrence::{Occurrence, Streak};
use super::triggers::{Changes, Trigger};
use crate::model::*;

/// What is made in parts is broken until the last part is there.
const SETTING_UP: SignedDuration = SignedDuration::from_mins(2);
/// Controllers pass through states that look like faults.
const PASSING: SignedDuration = SignedDuration::from_secs(5);

/// None for a state that only a rebuilt snapshot caught, and that was no fault.
pub fn episode(snapshots: &[Snapshot], changes: &Changes, occurrence: &Occurrence, streak: &Streak) -> Option<Episode> {
    let at = |index: usize| snapshots[index].at;
    let rests_on_log = occurrence.grounds.rests_on_log;
    let has_logs = |index: &usize| {
        let snapshot = &snapshots[*index];
        snapshot.rebuilt.is_none()
            && !snapshot.logs.is_empty()
            && streak.since.is_none_or(|since| snapshot.at <= Some(since))
    };
    let clear = match streak.clear {
        Some(clear) if rests_on_log => (streak.before.map_or(0, |before| before + 1)..=clear).rfind(has_logs),
        clear => clear,
    };
    let (last_clear, first_seen, last_seen) = (clear.and_then(at), at(streak.first)?, at(streak.last)?);
    let since = streak
        .since
        .filter(|since| Some(since.as_second()) >= last_clear.map(|clear| clear.as_second()) && *since <= first_seen);
    let opened = changes.opener(occurrence, streak, since);
    // A rebuilt snapshot that follows directly on another is dated by the write that made the difference.
    let burst = |index: usize, previous: Option<usize>| {
        snapshots[index]
            .rebuilt
            .as_ref()
            .and_then(|rebuilt| rebuilt.began)
            .filter(|_| previous.is_some_and(|previous| previous + 1 == index))
    };
    let began = match (&opened, since) {
        (Some(trigger), _) if trigger.acts_at_once => trigger.change.when,
        (_, since)
            if let Some(began) = burst(streak.first, streak.clear)
                && since.is_none_or(|since| since.as_second() >= began.time.as_second()) =>
        {
            began
        }
        // Only the end of a log is collected, so its first error need not be the first.
        (_, Some(since)) if rests_on_log => {
            When::bounded(last_clear.max(opened.as_ref().and_then(Trigger::earliest)), since)
        }
        (None, Some(since)) if last_clear.is_none() => When::bounded(None, since),
        (_, Some(since)) => When::exact(since),
        (_, None) => When::bounded(last_clear.max(opened.as_ref().and_then(Trigger::earliest)), first_seen),
    };
    // A rebuilt snapshot may show the new pods failing only once they have restarted. A later one dates the first failure.
    let is_earlier = |since: &Timestamp| {
        let changed = opened.as_ref().and_then(Trigger::earliest);
        !rests_on_log && changed.is_some_and(|changed| changed <= *since) && Some(*since) < began.earliest()
    };
    let began = occurrence.finding.since.filter(is_earlier).map_or(began, When::exact);
    let closed = changes.closer(occurrence, streak, began, opened.as_ref().map(|trigger| &trigger.change.subject));
    let ended = streak.resolved.and_then(|index| {
        let recovered = streak.recovered.filter(|recovered| *recovered > began.time && Some(*recovered) <= at(index));
        Some(match (&closed, burst(index, Some(streak.last)).or(recovered.map(When::exact))) {
            (Some(trigger), _) if trigger.acts_at_once => trigger.change.when,
            // The old pods log on for a while after a write, and only a later log shows that they have stopped.
            (_, Some(ended)) if rests_on_log && snapshots[index].rebuilt.is_some() => {
                let taken = snapshots[index..].iter().find(|snapshot| snapshot.rebuilt.is_none());
                taken.and_then(|taken| taken.at).map_or(ended, |at| When::bounded(ended.earliest(), at))
            }
            (_, Some(ended)) => ended,
            (_, None) => When::bounded(Some(last_seen).max(closed.as_ref().and_then(Trigger::earliest)), at(index)?),
        })
    });

    let was_only_rebuilt = snapshots[streak.first..=streak.last].iter().all(|snapshot| snapshot.rebuilt.is_some());
    if let Some(ended) = ended.filter(|_| was_only_rebuilt) {
        let is_asked = opened.as_ref().is_some_and(|trigger| {
            trigger.change.action != Action::Created || trigger.change.subject != occurrence.finding.subject
        });
        let is_new = occurrence.grounds.created.is_some_and(|created| {
            ended.time.duration_since(created) < SETTING_UP
                && streak.clear.is_none_or(|clear| at(clear) < created.checked_add(PASSING).ok())
        });
        if occurrence.finding.severity == Severity::Info
            || !is_asked && (is_new || ended.time.duration_since(began.time) < PASSING)
        {
            return None;
        }
    }
    let (opened_by, applied_by) = opened.map(|trigger| (trigger.change.clone(), trigger.restart.cloned())).unzip();
    Some(Episode {
        began,
        ended,
        last_clear,
        first_seen,
        last_seen,
        resolved: streak.resolved.and_then(at),
        opened_by,
        applied_by: applied_by.flatten(),
        closed_by: closed.map(|trigger| trigger.change.clone()),
    })
}

/// When a workload's last pod became ready, or a Service's first.
pub fn recovery(cluster: &Cluster, finding: &Finding) -> Option<Timestamp> {
    let subject = &finding.subject;
    match (finding.effect, cluster.workload(subject)) {
        (Effect::PodsFail | Effect::PodsMissing, Some(workload)) => {
            let pods = cluster.pods_of_workload(workload);
            let running = || pods.iter().filter(|pod| pod.is_active());
            running().filter_map(|pod| pod.readiness_changed()).max().filter(|_| running().all(|pod| pod.is_ready()))
        }
        (Effect::NoEndpoints, _) if subject.kind == "Service" => {
            let pods = cluster.pods_of_service(cluster.service(subject.namespace(), &subject.name)?);
            pods.iter().filter(|pod| pod.is_ready()).filter_map(|pod| pod.readiness_changed()).min()
        }
        _ => None,
    }
}
