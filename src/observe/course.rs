//! Judges whether each pattern of a log still goes on, and whether it is new.
//!
//! Healthy programs log errors too, so an error counts only with these two answers. This file looks at one log alone.
//! `logs.rs` compares it with the logs of the pod's peers.

use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};

use super::{Course, Logged, Novelty, Observation};
use crate::facts::logs::{Level, Recurrence, tells_of_recovery};
use crate::model::{Cluster, PATIENCE, RECENT, clock};

/// How far from the end of a run its cause is looked for.
const LAST_RECORDS: u64 = 40;
/// A pattern that first appeared more than this many seconds ago is usual for its program.
const USUAL_AFTER: i64 = 6 * 3600;
/// A container that started within this time has no past to compare with.
const YOUNG: i64 = 3600;

/// What became of the program that wrote a log.
#[derive(Clone, Copy, PartialEq)]
pub enum RunState {
    Failed,
    /// It has run for this many seconds, if that is known.
    Running(Option<i64>),
    /// It ended well, or a later run works.
    Past,
    /// Someone chose these lines, and the input shows no more.
    Excerpt,
}

/// `patterns` are those of one log. `is_whole` is false if some were dropped.
pub fn judge(cluster: &Cluster, patterns: &mut [Observation], run: RunState, is_whole: bool) {
    let start = patterns.iter().filter_map(|it| it.first).min();
    let end = patterns.iter().filter_map(|it| it.last).max();
    let started = match run {
        RunState::Running(uptime) => {
            cluster.at.zip(uptime).and_then(|(now, uptime)| now.checked_sub(SignedDuration::from_secs(uptime)).ok())
        }
        _ => None,
    };
    // Only a rare line shows a recovery. One that every request prints, such as "connected to", does not.
    let recoveries =
        patterns.iter().filter(|it| it.level == Level::Info && it.count <= 3 && tells_of_recovery(&it.message));
    let recovered = recoveries.filter_map(|it| Some(it.logged?.records_after_last)).min();
    let streak = failures_in_a_row(patterns);
    for pattern in patterns {
        let Some(logged) = pattern.logged else { continue };
        let has_recovered = recovered.is_some_and(|after| after < logged.records_after_last);
        pattern.course = match run {
            RunState::Past => Course::Over,
            _ if has_recovered => Course::Over,
            RunState::Failed if logged.records_after_last <= LAST_RECORDS => Course::EndedRun,
            RunState::Failed => Course::Over,
            RunState::Excerpt => Course::Untold,
            RunState::Running(_) if has_stopped(cluster, pattern, logged, (started, end)) => Course::Over,
            RunState::Running(_) => Course::GoesOn,
        };
        let is_young = matches!(run, RunState::Running(Some(uptime)) if uptime < YOUNG);
        let began_late = is_whole && recurrence(pattern, logged).began_late(start, logged.records_before_first);
        pattern.logged = Some(Logged { began_late, replaces_routine: logged.records_after_last < streak, ..logged });
        pattern.novelty = match age(cluster, pattern.first, end) {
            Some(age) if age > USUAL_AFTER && matches!(run, RunState::Running(_)) => Novelty::Usual,
            _ if is_young || began_late => Novelty::New,
            _ => Novelty::Unknown,
        };
    }
}

/// How many records the log ends with that all tell of failure, where it used to repeat a routine line. Zero unless they
/// are several tries, and not the lines of one.
fn failures_in_a_row(patterns: &[Observation]) -> u64 {
    const TRIES: u64 = 3;
    const SECONDS: i64 = 15;
    let after = |it: &Observation| it.logged.map_or(0, |it| it.records_after_last);
    let Some(routine) = patterns.iter().filter(|it| !it.is_bad()).min_by_key(|it| after(it)) else { return 0 };
    let failures = patterns.iter().filter(|it| after(it) < after(routine));
    let times = failures.flat_map(|it| [it.first, it.last]).flatten().filter(|time| Some(*time) >= routine.last);
    let span = times.minmax().into_option().map_or(0, |(first, last)| clock::seconds_between(first, last));
    if routine.count >= TRIES && after(routine) >= TRIES && span >= SECONDS { after(routine) } else { 0 }
}

fn age(cluster: &Cluster, time: Option<Timestamp>, end: Option<Timestamp>) -> Option<i64> {
    cluster.at.and(cluster.age(time)).or_else(|| Some(clock::seconds_between(time?, end?)))
}

fn recurrence(pattern: &Observation, logged: Logged) -> Recurrence {
    let records = logged.records - logged.records_before_first - logged.records_after_last;
    Recurrence { count: pattern.count, times: pattern.first.zip(pattern.last), records }
}

/// The times of the start of the run and of the log's last line.
type RunTimes = (Option<Timestamp>, Option<Timestamp>);

fn has_stopped(cluster: &Cluster, pattern: &Observation, logged: Logged, (start, end): RunTimes) -> bool {
    let recurrence = recurrence(pattern, logged);
    // An idle program writes nothing after the retries of its start, so the log's end does not date the silence.
    let is_of_start =
        start.zip(pattern.last).is_some_and(|(start, last)| clock::seconds_between(start, last) < PATIENCE);
    let most = if is_of_start { 30.max(4 * recurrence.seconds_apart().unwrap_or(0)) } else { RECENT };
    recurrence.has_gone_quiet(end, logged.records_after_last)
        || age(cluster, pattern.last, end).is_some_and(|age| age > most)
}
