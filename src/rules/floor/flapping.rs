//! A pod is ready at the capture, and keeps dropping out.

use itertools::Itertools;

use super::remainder::Remainder;
use super::words;
use crate::facts::Facts;
use crate::facts::container::containers_of;
use crate::model::{Code, Effect, Finding, Fix, Found, Pod, RECENT, clock, find};
use crate::observe::{Observation, ObservedIn};
use crate::wording::words::count;

pub const CODE: Code = Code {
    id: "pod.flapping",
    effect: Effect::PodsFail,
    title: "A pod keeps dropping out of its Service",
    fires: "A ready pod that has run for minutes turned ready again only lately, and its readiness probe has failed \
            again and again over minutes. Or snapshots show its readiness changing three times in 15 minutes.",
    quiet: "The failures of a start, a single drop, and a probe that fails now and then without making the pod unready.",
    advice: "Find what slows or stops the server from time to time, or let the probe allow for it.",
};

/// Failures that are spread over this many seconds are more than one bad moment.
const SPREAD: i64 = 90;
/// Failures that are further apart than this, on average, are single mishaps.
const RAREST: i64 = 120;

pub fn check(Remainder { facts, observations, reported, .. }: &Remainder) -> Vec<Finding> {
    let failures = observations
        .iter()
        .filter(|it| it.source == ObservedIn::Event && it.message.starts_with("Readiness probe failed"));
    let flapping = failures
        .filter(|it| !reported.tells_failure_of(&it.subject) && it.pod.is_some_and(|pod| flaps(facts, pod, it)));
    let by_subject = flapping.sorted_by_key(|it| (&it.subject, std::cmp::Reverse(it.count))).chunk_by(|it| &it.subject);
    by_subject.into_iter().map(|(_, failures)| finding(&failures.collect_vec())).collect()
}

fn flaps(facts: &Facts, pod: &Found<Pod>, failure: &Observation) -> bool {
    let Some(((first, last), ready_for)) = failure.first.zip(failure.last).zip(facts.age(pod.readiness_changed()))
    else {
        return false;
    };
    let uptime = containers_of(pod).filter_map(|container| container.uptime(facts)).min().unwrap_or(0);
    let began_after_start = facts.age(Some(first)).is_some_and(|age| age + 30 < uptime);
    let goes_on = facts.age(Some(last)).is_some_and(|age| age < RECENT / 3);
    let has_failed_since_ready = pod.readiness_changed().is_some_and(|changed| last > changed);
    let span = clock::seconds_between(first, last);
    let is_repeated = failure.count >= 6 && (SPREAD..=failure.count as i64 * RAREST).contains(&span);
    // One event counts all failures of one wording, so a single long outage looks the same, but for its density.
    let period = pod.spec.containers.iter().filter_map(|it| it.readiness_probe.as_ref()).map(|it| it.period()).max();
    let has_pauses = (failure.count as i64) * i64::from(period.unwrap_or(10)) * 5 < 4 * span;
    let is_in_events = ready_for + 30 < uptime
        && ready_for < RECENT / 3
        && is_repeated
        && (has_failed_since_ready || has_pauses && began_after_start);
    goes_on && pod.is_active() && (is_in_events || changes_in_snapshots(facts, pod) >= 3)
}

fn changes_in_snapshots(facts: &Facts, pod: &Found<Pod>) -> usize {
    let recent =
        facts.earlier.iter().rev().take_while(|snapshot| facts.age(snapshot.at).is_some_and(|age| age < RECENT));
    let versions = recent.filter_map(|snapshot| find(&snapshot.pods, "Pod", pod.namespace(), pod.name()));
    let versions = [pod].into_iter().chain(versions.filter(|it| it.metadata.uid == pod.metadata.uid));
    // The first two values are those of its start.
    versions.map(|it| it.readiness_changed()).dedup().count().saturating_sub(2)
}

fn finding(failures: &[&Observation]) -> Finding {
    let lead = failures[0];
    let pods = failures.iter().filter_map(|it| it.pod).unique_by(|pod| pod.name()).count();
    let predicate = format!("keeps dropping out of service: the readiness of {} comes and goes", count(pods, "pod"));
    let advice = "Find what slows or stops the server from time to time. If short pauses are normal for it, raise \
                  timeoutSeconds or failureThreshold of its readiness probe";
    words::quoting(words::unexplained(&CODE, &lead.subject, &predicate), lead)
        .fix(Fix::run(advice, words::look(lead)))
        .verify(format!("{} get pods --watch", crate::wording::shell::kubectl_in(lead.subject.namespace())))
}
