//! This module says in sentences what failed in an incident.

use itertools::Itertools;

use super::phrases::{Clock, failed_requests, percent, sentence};
use crate::model::{Subject, clock};
use crate::replay::postmortem::{Harm, Impact, Incident, Postmortem, Span, Story};
use crate::wording::words::{count, some};

/// How many probe logs without a failure are named.
const PROBES: usize = 3;

/// `shop/cart, shop/web`
pub fn names<'a>(subjects: impl IntoIterator<Item = &'a Subject>) -> String {
    some(subjects.into_iter().unique().map(|subject| subject.namespace.iter().chain([&subject.name]).join("/")))
}

/// The Services that had no ready endpoints.
pub fn emptied(incident: &Incident) -> Vec<&Subject> {
    incident.impacts().filter(|impact| impact.is_of_endpoints()).map(|impact| &impact.subject).unique().collect()
}

/// The most direct measure first. Services that were down together are one sentence.
pub fn sentences(incident: &Incident, clock: &Clock) -> Vec<String> {
    let mut emptied = without_endpoints(incident, clock);
    let is_measured = incident.impacts().any(Impact::is_measured);
    let of_impact = |impact: &Impact| {
        let (subject, span) = (&impact.subject, Span::of_impact(impact));
        // A log or a series covers only a part of what a better measure has dated.
        let is_only_witness = incident.leading.iter().any(|leading| std::ptr::eq(leading, impact));
        let when = clock.span(span);
        match &impact.harm {
            Harm::NoEndpoints { .. } => emptied.take(),
            Harm::FailedRequests(requests) => {
                let (failed, answers) = (failed_requests(requests.failed, requests.made), &requests.answers);
                let log = |writer: &Subject| {
                    if writer == subject { "its own log".into() } else { format!("the log of {writer}") }
                };
                Some(match (&requests.logged_by, &requests.target) {
                    (Some(writer), _) if is_only_witness => {
                        format!("{subject}: {failed} ({answers}) {when}, by {}", log(writer))
                    }
                    (Some(writer), _) => {
                        format!("{subject}: {failed} ({answers}) in the part of {} that was collected", log(writer))
                    }
                    (None, Some(target)) => format!("Probe of {target}: {failed} ({answers}) {when}"),
                    (None, None) => format!("{subject}: {failed} ({answers}) {when}"),
                })
            }
            Harm::ErrorShare { series, share } => {
                let when = if is_only_witness { format!(" {when}") } else { String::new() };
                Some(format!("{subject}: {} of requests failed{when}, by the series {series}", percent(*share)))
            }
            Harm::Unreachable { .. } if is_measured && !is_only_witness => None,
            Harm::Unreachable { summary, .. } if impact.end.is_some() => Some(format!("{when}: “{summary}”")),
            Harm::Unreachable { summary, .. } => Some(format!("{summary}, {when}{}", took_down(&impact.affects))),
        }
    };
    incident.impacts().filter_map(of_impact).collect()
}

fn without_endpoints(incident: &Incident, clock: &Clock) -> Option<String> {
    let outages = || incident.impacts().filter(|impact| impact.is_of_endpoints());
    let when = clock.span(Span::around(outages().map(Span::of_impact))?);
    let behind = took_down(outages().flat_map(|impact| &impact.affects));
    Some(match (&emptied(incident)[..], outages().count()) {
        ([service], 1) => format!("{service} had no ready endpoints {when}{behind}"),
        ([service], times) => format!("{service} had no ready endpoints {times} times, {when}{behind}"),
        (services, _) => {
            let names = names(services.iter().copied());
            format!(
                "{} Services had no ready endpoints for all or part of the time {when}: {names}{behind}",
                services.len()
            )
        }
    })
}

fn took_down<'a>(routes: impl IntoIterator<Item = &'a Subject>) -> String {
    Some(some(routes.into_iter().unique()))
        .filter(|all| !all.is_empty())
        .map(|all| format!(". That took down {all}"))
        .unwrap_or_default()
}

/// Requests that succeed late are harm too.
pub fn delays<'s>(stories: impl Iterator<Item = &'s Story>) -> impl Iterator<Item = String> {
    let slow = stories.flat_map(Story::findings).filter(|finding| finding.code == "metric.slow");
    slow.map(|finding| finding.summary.clone())
}

/// What was measured and showed no failure, and what was not measured at all.
pub fn notes(facts: &Postmortem, clock: &Clock) -> Vec<String> {
    let mut notes = delays(facts.stories.shown.iter()).collect_vec();
    if facts.impacts.shown.is_empty() && notes.is_empty() {
        notes.push(match (facts.services, facts.captures.len()) {
            (0, _) => "Unknown: the evidence shows no Service's endpoints".into(),
            (_, ..2) => "None seen: the snapshot shows no outage of a Service".into(),
            (_, snapshots) => format!("None seen: none of {snapshots} snapshots shows an outage of a Service"),
        });
    }
    for probe in facts.probes.iter().filter(|probe| probe.failed == 0).take(PROBES) {
        let span = probe.span.map_or("; they have no times".into(), |(first, last)| {
            format!(" in {} from {}", clock::duration(clock::seconds_between(first, last)), clock.time(first))
        });
        notes.push(format!("Probe {}: no failure among {}{span}", probe.name, count(probe.samples, "sample")));
    }
    for dip in &facts.dips.shown {
        notes.push(format!(
            "{} fell from {} to {} {}",
            dip.service,
            dip.from,
            count(dip.to, "ready endpoint"),
            clock.when(dip.when)
        ));
    }
    notes.extend(
        (facts.impacts.more > 0)
            .then(|| format!("Not listed: {} more. Narrow the report with -n or --since", facts.impacts.more)),
    );
    notes.iter().map(|note| sentence(note)).collect()
}
