//! This module finds the outages that access logs show, also those that were over by the time of the capture.
//!
//! A log's digest tells which logs have server errors and whose they are. Only those are read again, line by line.

use std::collections::BTreeMap;
use std::io::Read;

use foldhash::HashMap;
use itertools::Itertools;
use jiff::Timestamp;

use super::{Impact, stale_errors};
use crate::facts::Facts;
use crate::facts::logs::LogLine;
use crate::input::reread::Sources;
use crate::model::cloud::{Outage, Sample};
use crate::model::*;
use crate::observe::{self, graph::Graph};
use crate::rules::floor;

/// How many snapshots, and how many bytes of their logs, are read again. The latest come first.
const SNAPSHOTS: usize = 4;
const MOST_BYTES: usize = 32 << 20;
/// An outage has this many failures at least.
const FEWEST: usize = 5;
/// Failures count where three lie within this many requests. Fewer are the errors that any site has.
const DENSE: usize = 60;

/// A log is cut anywhere, so only this many seconds of good requests at its edge show a start or an end.
const CALM: i64 = 10;

/// A log that has server errors.
struct AccessLog<'a> {
    log: &'a Log,
    at: Option<Timestamp>,
    writer: Subject,
    /// Who answered and with what status, by the key of the line's pattern.
    answers: HashMap<u64, (Subject, u16)>,
    text: Text,
}

pub fn impacts(sources: Sources, snapshots: &[Snapshot]) -> Vec<Impact> {
    let has_errors = |snapshot: &&Snapshot| {
        let patterns = snapshot.logs.iter().flat_map(|log| &log.digest().patterns);
        let errors: u64 = patterns.filter(|pattern| pattern.status >= Some(500)).map(|pattern| pattern.count).sum();
        snapshot.rebuilt.is_none() && errors >= FEWEST as u64
    };
    let mut logs = snapshots.iter().rev().filter(has_errors).take(SNAPSHOTS).flat_map(failing_logs).collect_vec();
    read_whole(sources, &mut logs);
    logs.reverse();

    let mut series = BTreeMap::<(&Subject, &Subject), Vec<(Sample, &Text)>>::new();
    let mut read_until = BTreeMap::new();
    for log in &logs {
        // A later snapshot has much the same lines of a pod again.
        let known = read_until.entry((&log.log.source.namespace, &log.log.source.pod, &log.log.source.container));
        let known: &mut Option<Timestamp> = known.or_default();
        let seen = known.filter(|_| !log.log.source.previous);
        for (server, sample) in log.requests().filter(|(_, sample)| sample.time > seen) {
            *known = sample.time.max(*known);
            series.entry((server, &log.writer)).or_default().push((sample, &log.text));
        }
    }
    let failed = |impacts: &Vec<Impact>| impacts.iter().filter_map(Impact::requests).map(|it| it.failed).sum::<usize>();
    let witnessed = series.into_iter().map(|((server, writer), requests)| (server, outages(server, writer, requests)));
    let by_server = witnessed.chunk_by(|(server, _)| *server);
    by_server.into_iter().filter_map(|(_, own)| own.map(|(_, impacts)| impacts).max_by_key(failed)).flatten().collect()
}

/// All logs of each workload that logs server errors, since its pods share the requests.
fn failing_logs(snapshot: &Snapshot) -> Vec<AccessLog<'_>> {
    let facts = Facts::new(snapshot, &[]);
    let observations = observe::all(&facts);
    let graph = Graph::new(&facts, &observations);
    let requests = observations.iter().filter(|it| it.source == observe::ObservedIn::Log && it.status().is_some());
    let failing = requests.clone().filter(|it| it.status() >= Some(500) && !floor::is_health_check(&it.text));
    let failing: foldhash::HashSet<_> = failing.map(|it| &it.subject).collect();
    let mut logs = BTreeMap::new();
    for request in requests.filter(|it| failing.contains(&it.subject)) {
        let Some((logged, status)) = request.logged.zip(request.status()) else { continue };
        let log = &snapshot.logs[logged.log];
        let new = || AccessLog {
            log,
            at: snapshot.at,
            writer: request.subject.clone(),
            answers: HashMap::default(),
            text: log.tail.clone(),
        };
        logs.entry(logged.log).or_insert_with(new).answers.insert(logged.key, (floor::server(&graph, request), status));
    }
    logs.into_values().collect()
}

/// A log that is too large, or that can no longer be read, is judged by its tail.
fn read_whole(sources: Sources, logs: &mut [AccessLog]) {
    let cut = logs.iter().map(|it| it.log).filter(|log| log.tail.first_line > log.origin.line.max(1));
    let (origins, mut room) = (cut.map(|log| log.origin).sorted().dedup().collect_vec(), MOST_BYTES);
    let _ = sources.stream(&origins, |origin, reader| {
        let mut bytes = Vec::new();
        if reader.take(room as u64).read_to_end(&mut bytes).is_err() || bytes.len() == room {
            return;
        }
        room -= bytes.len();
        if let Some(log) = logs.iter_mut().find(|it| it.log.origin == origin) {
            (log.text.first_line, log.text.body) = (origin.line.max(1), String::from_utf8_lossy(&bytes).into());
        }
    });
}

impl AccessLog<'_> {
    fn requests(&self) -> impl Iterator<Item = (&Subject, Sample)> {
        self.text.lines().filter_map(|(number, line)| {
            let (server, status) = self.answers.get(&log::key_of(line)).filter(|_| !floor::is_health_check(line))?;
            let time = LogLine::time_in(line, self.at)?;
            let start = line.as_ptr() as usize - self.text.body.as_ptr() as usize;
            let sample = Sample::new(*status, number, start..start + line.len());
            Some((server, Sample { time: Some(time), failed: *status >= 500, ..sample }))
        })
    }
}

fn outages(server: &Subject, writer: &Subject, mut requests: Vec<(Sample, &Text)>) -> Vec<Impact> {
    requests.sort_by_key(|(sample, _)| sample.time);
    let (mut samples, texts): (Vec<_>, Vec<_>) = requests.into_iter().unzip();
    let failures = samples.iter().positions(|sample| sample.failed).collect_vec();
    samples.iter_mut().for_each(|sample| sample.failed = false);
    for dense in failures.windows(3).filter(|three| three[2] - three[0] <= DENSE) {
        dense.iter().for_each(|&index| samples[index].failed = true);
    }
    let cite = |index: usize| texts[index].cite(samples[index].line, &texts[index].body[samples[index].bytes.clone()]);
    let impact = |outage: &Outage| {
        let next = outage.index + outage.requests;
        let shown = [Some(outage.index), Some(next - 1), outage.after.map(|_| next)];
        let evidence = shown.into_iter().flatten().map(cite).collect();
        Impact { evidence, ..Impact::of_outage(server.clone(), outage, Some(writer.clone())) }
    };
    let (first, last) = (samples.first().and_then(|it| it.time), samples.last().and_then(|it| it.time));
    let is_calm = |from: Option<Timestamp>, to: Option<Timestamp>| {
        from.zip(to).is_some_and(|(from, to)| clock::seconds_between(from, to) >= CALM)
    };
    let bounded = |mut outage: Outage<'_>| {
        outage.before.take_if(|good| !is_calm(first, good.time));
        outage.after.take_if(|good| !is_calm(good.time, last));
        impact(&outage)
    };
    Outage::all_in(&samples).into_iter().filter(|outage| outage.failed.len() >= FEWEST).map(bounded).collect()
}

/// Gives each finding of failing requests the times of its outage. The finding looks only at a log's patterns, and
/// waits minutes before it calls them over, while the requests themselves may show that they are.
pub fn date_findings(findings: &mut [Finding], impacts: &[Impact]) {
    for finding in findings.iter_mut().filter(|finding| finding.code == "requests.failing") {
        let own = impacts.iter().filter(|impact| impact.subject == finding.subject && impact.requests().is_some());
        let Some((impact, (start, seen))) = own.filter_map(|it| Some((it, it.start.zip(it.last_seen)?))).next_back()
        else {
            continue;
        };
        let is_then = |episode: &Episode| {
            start.time <= episode.last_seen && episode.began.earliest().is_none_or(|began| began <= seen)
        };
        if !finding.history.last().is_none_or(is_then) {
            continue;
        }
        if let Some(end) = impact.end {
            stale_errors::end_at(finding, end, seen);
        }
        if let Some(episode) = finding.history.last_mut().filter(|_| start.earliest().is_some()) {
            episode.began = start;
        }
    }
}
