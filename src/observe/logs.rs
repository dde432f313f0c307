//! Turns the patterns of logs, journals and command outputs into observations. All the lines of one pattern are one
//! observation, so a long log costs no more than a short one.

use foldhash::HashMap;
use itertools::Itertools;
use rayon::prelude::*;

use super::course::{self, RunState};
use super::{Course, Level, Logged, Novelty, Observation, ObservedIn};
use crate::facts::Facts;
use crate::facts::container::{containers_of, is_failure, revision_hash};
use crate::facts::logs::{LogLine, Statement, is_a_log, writer};
use crate::model::log::{Digest, LogPattern};
use crate::model::{Found, Log, Pod, Str, Subject, Text, find};

/// Who wrote a log, and what became of that run.
struct LogWriter<'a> {
    subject: Subject,
    pod: Option<&'a Found<Pod>>,
    source: ObservedIn,
    label: Str,
    run: RunState,
    is_previous_run: bool,
}

pub fn observe<'a>(facts: &Facts<'a>) -> Vec<Observation<'a>> {
    let snapshot = facts.snapshot;
    let of_logs = snapshot.logs.par_iter().enumerate().filter(|(_, log)| is_a_log(log));
    let of_logs =
        of_logs.flat_map_iter(|(number, log)| read(facts, number, &of_log(facts, log), &log.tail, log.digest()));
    let mut all: Vec<_> = of_logs.collect();
    mark_usual(&mut all);

    // Beside a cluster's objects, a journal is a record of days, and not a choice of lines.
    let is_dump = snapshot.pods.iter().any(|pod| !pod.metadata.pasted);
    let owner = |subject: &Subject| {
        let pod = find(&snapshot.pods, &subject.kind, subject.namespace(), &subject.name);
        pod.map_or_else(|| subject.clone(), |pod| facts.top_owner(pod))
    };
    let outputs = snapshot.outputs.iter().map(|it| (owner(&it.subject), &it.program, &it.text));
    let units = snapshot.units.iter().filter(|unit| !unit.node.is_empty() || unit.active != "active");
    let units = units.map(|unit| (Subject::node(&unit.node), &unit.name, &unit.text));
    for (index, (subject, program, text)) in outputs.chain(units).enumerate() {
        let is_well = snapshot
            .units
            .iter()
            .any(|unit| (&unit.node, &unit.name) == (&subject.name, program) && unit.sub == "running");
        let run =
            if is_dump && subject.kind == "Node" || is_well { RunState::Running(None) } else { RunState::Excerpt };
        let writer = LogWriter {
            subject,
            pod: None,
            source: ObservedIn::Output,
            label: program.clone(),
            run,
            is_previous_run: false,
        };
        all.extend(read(facts, snapshot.logs.len() + index, &writer, text, &Digest::of(text)));
    }
    all
}

fn of_log<'a>(facts: &Facts<'a>, log: &Log) -> LogWriter<'a> {
    let source = &log.source;
    let pod = facts.pod(&source.namespace, &source.pod);
    let is_pasted = facts.pastes.contains(&log.tail.file);
    let run = match pod {
        Some(pod) => run_of(facts, pod, log),
        None if facts.coverage.is_complete("Pod", &source.namespace) && !is_pasted => RunState::Past,
        None => RunState::Excerpt,
    };
    let (subject, label) = (writer(facts, log), source.container.clone());
    LogWriter { subject, pod, source: ObservedIn::Log, label, run, is_previous_run: source.previous }
}

fn run_of<'a>(facts: &Facts<'a>, pod: &'a Found<Pod>, log: &Log) -> RunState {
    let source = &log.source;
    if pod.status.phase == "Succeeded" || pod.is_terminating() {
        return RunState::Past;
    }
    let is_its = |name: &str| name == source.container || name.is_empty() || source.container.is_empty();
    let Some(container) = containers_of(pod).filter(|it| is_its(&it.status.name)).min_by_key(|it| it.status.ready)
    else {
        return match pod.is_ready() {
            true if source.previous => RunState::Past,
            true => RunState::Running(None),
            false if pod.metadata.pasted => RunState::Excerpt,
            false => RunState::Past,
        };
    };
    let state = &container.status.state;
    let is_running = state.running.is_some() || container.status.ready && state.terminated.is_none();
    if is_running && !source.previous {
        return RunState::Running(container.uptime(facts));
    }
    if container.has_crashed(facts) || container.is_waiting_for(&["CrashLoopBackOff"]) {
        return RunState::Failed;
    }
    match container.exit() {
        Some(exit) if !is_running && is_failure(exit) => RunState::Failed,
        // A table's row does not show how the run before ended, only that the pod has not worked since.
        None if source.previous && !container.status.ready && !pod.known.is_all() => RunState::Failed,
        None if !is_running && pod.metadata.pasted => RunState::Excerpt,
        _ => RunState::Past,
    }
}

fn read<'a>(facts: &Facts, log: usize, writer: &LogWriter<'a>, text: &Text, digest: &Digest) -> Vec<Observation<'a>> {
    let observe = |pattern: &LogPattern| {
        let Statement { line, cause, has_trace } = Statement::of(&pattern.last, text, facts.at);
        let first = match pattern.count {
            1 => line.time,
            _ => LogLine::time_in(pattern.first.first_line(), facts.at),
        };
        let logged = Logged {
            log,
            key: pattern.key,
            records: digest.records,
            records_before_first: pattern.first.index,
            records_after_last: digest.records - pattern.last.index - 1,
            status: pattern.status,
            began_late: false,
            replaces_routine: false,
            has_trace,
            is_level_stated: line.is_level_stated,
            is_previous_run: writer.is_previous_run,
        };
        let level = match pattern.status {
            Some(500..) => line.level.max(Some(Level::Error)),
            Some(..400) if !line.is_level_stated => None,
            _ => line.level,
        };
        let lines = anstream::adapter::strip_str(pattern.last.text()).to_string();
        Observation {
            subject: writer.subject.clone(),
            pod: writer.pod,
            source: writer.source,
            label: writer.label.clone(),
            text: if lines.contains(&line.message) { lines } else { format!("{lines}\n{}", line.message) },
            message: line.message,
            evidence: [line.evidence].into_iter().chain(cause).collect(),
            level: level.unwrap_or(Level::Info),
            first,
            last: line.time,
            count: pattern.count,
            course: Course::Untold,
            novelty: Novelty::Unknown,
            logged: Some(logged),
            is_harmless: false,
        }
    };
    let mut patterns = digest.patterns.iter().map(observe).collect_vec();
    course::judge(facts, &mut patterns, writer.run, !digest.is_pruned);
    patterns
}

/// Marks a pattern as usual if a ready peer or an older revision prints it too, since it then explains no failure.
fn mark_usual(all: &mut [Observation]) {
    let key = |it: &Observation| Some((it.subject.clone(), it.logged?.key));
    let mut oldest_ready = HashMap::<_, &Found<Pod>>::default();
    for observation in all.iter().filter(|it| it.level > Level::Info && it.course != Course::EndedRun) {
        let is_current = observation.logged.is_some_and(|it| !it.is_previous_run);
        if let Some((key, pod)) = key(observation).zip(observation.pod.filter(|pod| is_current && pod.is_ready())) {
            let oldest = oldest_ready.entry(key).or_insert(pod);
            *oldest = std::cmp::min_by_key(*oldest, pod, |pod| pod.metadata.creation_timestamp);
        }
    }
    for observation in all.iter_mut().filter(|it| it.level > Level::Info) {
        let Some((pod, peer)) = observation.pod.zip(key(observation).and_then(|key| oldest_ready.get(&key))) else {
            continue;
        };
        if !pod.is_ready() && pod.name() != peer.name() || revision_hash(pod) != revision_hash(peer) {
            observation.novelty = Novelty::Usual;
        }
    }
}
