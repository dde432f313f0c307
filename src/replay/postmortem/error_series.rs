//! This module finds the times in which a series shows a raised share of failed requests, also those that are over.

use itertools::Itertools;
use jiff::Timestamp;

use super::{Harm, Impact};
use crate::facts::Facts;
use crate::facts::metrics::{Measure, Metrics, Signal};
use crate::model::series::Sample;
use crate::model::*;
use crate::wording::words::brief;

/// A raised share is at least this, and this many times the series' lowest quarter.
const LEAST: f64 = 0.02;
const TIMES: f64 = 3.0;
/// A rate looks back over about this many seconds, so it shows a fault for that long after its end.
const LAG: i64 = 180;

/// Of each workload, those of the series that was raised longest.
pub fn impacts(facts: &Facts) -> Vec<Impact> {
    let length = |impacts: &Vec<Impact>| -> i64 {
        impacts.iter().filter_map(|it| Some(clock::seconds_between(it.start?.time, it.last_seen?))).sum()
    };
    let metrics = Metrics::read(facts);
    let of_owner = |signals: &Vec<Signal>| {
        signals.iter().filter(|signal| signal.measure == Measure::ErrorShare).map(raised).max_by_key(length)
    };
    metrics.signals.values().filter_map(of_owner).flatten().collect()
}

fn raised(signal: &Signal) -> Vec<Impact> {
    let samples = &signal.samples;
    let ranked = |samples: &[Sample], part: usize| {
        samples.iter().map(|it| it.value).sorted_by(f64::total_cmp).nth(samples.len() / part).unwrap_or(0.0)
    };
    let limit = (ranked(samples, 8) * TIMES).max(LEAST);
    let time = |sample: &Sample| Timestamp::from_second(sample.time as i64).ok();
    let (mut impacts, mut index) = (Vec::new(), 0);
    for run in samples.chunk_by(|a, b| (a.value >= limit) == (b.value >= limit)) {
        let (before, after) = (samples[..index].last(), samples.get(index + run.len()));
        index += run.len();
        let [first, .., last] = run else { continue };
        if first.value < limit {
            continue;
        }
        let cited = [Some(first), after].into_iter().flatten().map(|sample| sample.time).collect_vec();
        impacts.push(Impact {
            subject: signal.owner.clone(),
            harm: Harm::ErrorShare { series: brief(signal.series.title()), share: ranked(run, 2) },
            start: time(first).map(|first| When::bounded(before.and_then(time), first)),
            end: after.and_then(time).map(|after| When::bounded(time(last), after)),
            last_seen: time(last),
            affects: Vec::new(),
            evidence: signal.series.cite(&cited),
        });
    }
    impacts
}

/// A series that ends right after its workload was repaired cannot tell that the failures go on. Its impact stays.
pub fn drop_outdated(findings: &mut Vec<Finding>, impacts: &[Impact]) {
    let repairs = findings
        .iter()
        .filter(|finding| finding.state == State::Resolved)
        .filter_map(|finding| Some((finding.subject.clone(), finding.history.last()?.closed_by.as_ref()?.when.time)));
    let repairs = repairs.into_grouping_map().max();
    let is_outdated = |finding: &Finding| {
        let ends =
            impacts.iter().filter(|it| it.subject == finding.subject).filter_map(|it| it.start.zip(it.last_seen));
        let times = repairs.get(&finding.subject).zip(ends.max());
        times.is_some_and(|(repair, (start, end))| start.time <= *repair && clock::seconds_between(*repair, end) <= LAG)
    };
    findings.retain(|finding| finding.code != "metric.errors" || !is_outdated(finding));
}
