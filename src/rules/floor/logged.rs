//! A log, a journal or a command's output shows errors that nothing explains.

use std::cmp::Reverse;

use itertools::Itertools;

use super::remainder::Remainder;
use super::{advice, words};
use crate::facts::Facts;
use crate::facts::logs::{Pattern, informativeness, suggested_level, without_prefix};
use crate::model::{Code, Confidence, Effect, Finding, Fix};
use crate::observe::graph::Graph;
use crate::observe::{Course, Level, Logged, Novelty, Observation, ObservedIn};
use crate::rules::pod::log_errors;
use crate::wording::words::{brief, count};

pub const OUTPUT: Code = Code {
    id: "output.errors",
    effect: Effect::Unwell,
    title: "A journal or a command's output shows an error",
    fires: "A node's journal, the output of a command, or an excerpt in a ticket has an error that no rule and no known \
            failure explains.",
    quiet: "An error that a line of success follows. In the journal of a node that works, errors that have stopped or \
            have been there for hours.",
    advice: "Read the lines before the error, or collect a bundle, which shows the objects and changes around it.",
};

/// How many more errors of the same subject a finding quotes.
const OTHERS: usize = 3;

pub fn check<'a>(Remainder { facts, graph, observations, reported }: &Remainder<'_, 'a>) -> Vec<Finding> {
    let errors = observations.iter().filter(|it| !reported.covers(it) && is_worth_a_finding(facts, it));
    // Failed requests have a finding of their own, on whoever fails them.
    let errors =
        errors.filter(|it| it.status().is_none_or(|status| status < 500) || it.logged.is_some_and(|it| it.has_trace));
    let by_subject = errors.sorted_by_key(|it| &it.subject).chunk_by(|it| &it.subject);
    let explain = |errors: Vec<&Observation<'a>>| {
        let errors = errors.into_iter().sorted_by_key(|it| Reverse(decisiveness(it))).collect_vec();
        let kinds = errors.iter().copied().unique_by(|it| it.logged.map(|it| it.key)).collect_vec();
        let pods = errors.iter().filter(|it| it.logged.map(|it| it.key) == kinds[0].logged.map(|it| it.key));
        finding(graph, kinds[0], &kinds[1..], pods.filter_map(|it| it.pod).unique_by(|pod| pod.name()).count())
    };
    by_subject.into_iter().map(|(_, errors)| explain(errors.collect())).collect()
}

/// Healthy programs log errors too. The more the input shows to be well, the more it takes.
fn is_worth_a_finding(facts: &Facts, observation: &Observation) -> bool {
    let Some(logged) = observation.logged else { return false };
    if observation.novelty == Novelty::Usual || observation.is_harmless {
        return false;
    }
    let is_pasted = observation.pod.is_some_and(|pod| pod.metadata.pasted);
    match observation.course {
        Course::Over => false,
        // In a dump, the rules on pods judge when a crash has lasted long enough.
        Course::EndedRun => is_pasted && observation.is_bad() && !is_of_finished_job(facts, observation),
        Course::Untold if is_failed_lookup(facts, observation) => false,
        Course::Untold => {
            observation.level >= Level::Error || !facts.has_ready_pod() && is_telling_warning(observation, logged)
        }
        Course::GoesOn => observation.is_bad() && observation.count >= repeats_needed(observation, logged, is_pasted),
    }
}

/// How often a running program has to log a failure. The first row that applies decides.
fn repeats_needed(observation: &Observation, logged: Logged, is_pasted: bool) -> u64 {
    const NEVER: u64 = u64::MAX;
    let (is_error, is_new) = (observation.level >= Level::Error, observation.novelty == Novelty::New);
    let (is_crash, after) = (is_error && logged.has_trace, logged.records_after_last);
    // A young pod has no past, and a few errors among its successes may be all that it ever had.
    let share =
        if logged.began_late { 0 } else { logged.records.div_ceil(5).min(logged.records.max(100).div_ceil(10)) };
    let rows = [
        (is_pasted && is_crash && after <= 10, 1),
        (is_pasted && is_error && after <= 2, 1),
        (is_pasted && is_error, 2),
        (is_pasted, 10),
        // Someone always asks for pages that do not exist. It tells something only where requests used to succeed.
        (logged.status == Some(404) && logged.records_before_first < 5, NEVER),
        (logged.replaces_routine, 1),
        (is_crash, 2),
        // Without times, the last lines of a quiet log may be days old.
        (is_new && is_error && observation.last.is_some(), share.max(3)),
        (is_new, share.max(10)),
        (is_error, share.max(10).max(logged.records.div_ceil(10))),
    ];
    rows.into_iter().find(|(applies, _)| *applies).map_or(NEVER, |(_, repeats)| repeats)
}

/// Someone who looks around a cluster asks for things that are not there. That is no fault, unless it is all there is.
fn is_failed_lookup(facts: &Facts, observation: &Observation) -> bool {
    static LOOKUP: Pattern = Pattern::new(
        r"\(NotFound\)|\(BadRequest\)|Metrics API not available|[Mm]etrics not available|doesn't have a resource type|unknown (?:command|flag|shorthand)|command not found|No resources found|memcache\.go:|^Warning: .* is deprecated",
    );
    let has_more = !facts.is_empty() || !facts.logs.is_empty();
    observation.source == ObservedIn::Output
        && matches!(observation.subject.kind.as_str(), "Command" | "Log")
        && has_more
        && LOOKUP.is_in(&observation.message)
}

fn is_of_finished_job(facts: &Facts, observation: &Observation) -> bool {
    let job = facts.workload(&observation.subject);
    job.is_some_and(|job| job.status.conditions.iter().any(|it| it.r#type == "Complete" && it.is_true()))
}

fn is_telling_warning(observation: &Observation, logged: Logged) -> bool {
    let is_last = logged.records_after_last < 3;
    let is_strong = suggested_level(&observation.message) >= Some(Level::Error);
    match (observation.level, observation.is_bad()) {
        (Level::Warning, true) => is_strong || is_last || logged.is_level_stated || observation.count >= 3,
        (Level::Warning, false) => logged.records_after_last == 0 || observation.count >= 3,
        // Many programs log their failures at the lowest level.
        _ => is_strong && (is_last || observation.count >= 3) && logged.status.is_none_or(|status| status >= 400),
    }
}

/// Orders a subject's errors. The one with the greatest value tells most, and is quoted first.
pub(super) fn decisiveness(observation: &Observation) -> impl Ord + use<> {
    let logged = observation.logged.map(|it| (it.has_trace, it.is_level_stated, Reverse(it.records_after_last)));

    (
        Reverse(observation.course),
        informativeness(&observation.message, Some(observation.level)),
        Reverse(observation.novelty),
        observation.count >= 3,
        logged,
    )
}

fn finding<'a>(graph: &Graph<'_, 'a>, lead: &Observation<'a>, others: &[&Observation], pods: usize) -> Finding {
    let noun = if lead.level >= Level::Error { "an error" } else { "a warning" };
    let is_ready = lead.pod.is_some_and(|pod| pod.is_ready());
    let predicate = match (lead.source, lead.course) {
        (ObservedIn::Output, _) if lead.subject.kind == "Node" && !lead.label.is_empty() => {
            format!("has {noun} from {}", lead.label)
        }
        (ObservedIn::Output, _) => format!("shows {noun}"),
        (_, Course::EndedRun) => format!("ends with {noun}"),
        (_, Course::GoesOn) if lead.count > 1 => {
            format!("{}keeps logging {noun}", if is_ready { "is ready, but " } else { "" })
        }
        _ => format!("logs {noun}"),
    };
    let code = if lead.source == ObservedIn::Output { &OUTPUT } else { &log_errors::CODE };
    let gist = gist(&lead.message);
    let mut finding = words::quoting(words::unexplained(code, &lead.subject, &format!("{predicate}: {gist}")), lead);
    // The summary has the whole of a short message.
    if gist == brief(without_prefix(&lead.message)) {
        finding.details.retain(|detail| detail.label != "log");
    }
    // Of several errors in a row, the first is often the cause of the rest.
    let first = others.iter().min_by_key(|it| it.logged.map(|it| it.records_before_first));
    let others = first.into_iter().chain(others).unique_by(|it| it.evidence[0].origin).take(OTHERS).collect_vec();
    let callee = graph.callee(lead).and_then(|target| target.subject());
    let (reason, advice) = advice::on(lead, callee.as_ref());
    // Rules take a workload that fails for the cause of its callers' trouble, which a mere line of a log does not prove.
    let is_failing = lead.course == Course::EndedRun || lead.course == Course::GoesOn && lead.novelty == Novelty::New;
    finding
        .effect(if is_failing && lead.source == ObservedIn::Log { Effect::PodsFail } else { Effect::Unwell })
        .confidence(if lead.level >= Level::Error { Confidence::Likely } else { Confidence::Possible })
        .details("pods", (pods > 1).then(|| format!("{} log it", count(pods, "pod"))))
        .details("also", others.iter().map(|other| brief(without_prefix(&other.message))))
        .cite_all(others.iter().filter_map(|other| other.evidence.last().cloned()))
        .value("error", brief(&lead.message))
        .value("count", lead.count)
        .reason(reason)
        .related(callee)
        .fix(Fix::run(advice, words::look(lead)))
        .verify(words::verify(lead))
}

/// The end of a message, where its cause stands, without the time and the place that come first.
fn gist(message: &str) -> String {
    const LONGEST: usize = 140;
    // nginx ends with the request.
    let message = brief(without_prefix(message.split(", client: ").next().unwrap_or(message)));
    if message.len() <= LONGEST {
        return message;
    }
    let end = &message[message.ceil_char_boundary(message.len() - LONGEST)..];
    let clause = end.split_once(": ").filter(|(_, rest)| rest.len() > LONGEST / 3).or(end.split_once(' '));
    format!("…{}", clause.map_or(end, |(_, rest)| rest))
}
