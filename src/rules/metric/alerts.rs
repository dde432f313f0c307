//! A firing alert supports the finding on its subject, or is a finding of its own.

use std::collections::BTreeMap;

use foldhash::HashMap;
use itertools::Itertools;

use super::scene::MetricScene;
use crate::facts::Facts;
use crate::facts::metrics::alerts::{Firing, firings};
use crate::model::{Code, Confidence, Detail, Effect, Finding, Fix, RECENT, Severity, Subject, clock};
use crate::wording::shell::{kubectl, sh};
use crate::wording::words::{brief, some};

pub const CODE: Code = Code {
    id: "metric.alert",
    effect: Effect::Unwell,
    title: "An alert is firing",
    fires: "Prometheus or Alertmanager lists it as firing, and its subject has no other finding. Alerts of one \
            name in one namespace are one finding. One that is silenced, inhibited or of the severity `info` is a note.",
    quiet: "Alerts that are pending or resolved, and those that always fire: `Watchdog`, `InfoInhibitor`, and any \
            of the severity `none`.",
    advice: "Add the series that the alert rests on to the input.",
};

const ANY_FAULT: &[Effect] = {
    use Effect::*;
    &[ControlPlaneDown, NodeDown, NodePressure, Blocks, PodsMissing, CallsFail, PodsFail, Stalled, NoEndpoints, Unwell]
};
/// A finding cites this many alerts.
const CITED: usize = 3;

/// Adds alerts to the findings on their subjects, and gives findings for the others.
pub fn check(facts: &Facts, findings: &mut [Finding]) -> Vec<Finding> {
    let firing = firings(facts).into_iter().filter(|it| it.ended.is_none()).collect_vec();
    if firing.is_empty() {
        return Vec::new();
    }
    let problems = findings.iter().enumerate().rev().filter(|(_, it)| it.is_problem());
    let problems: HashMap<Subject, usize> = problems.map(|(place, it)| (it.subject.clone(), place)).collect();
    let mut groups = BTreeMap::<_, AlertGroup>::new();
    for alert in firing {
        let group = groups.entry((alert.name, alert.subject.namespace.clone())).or_default();
        match problems.get(&alert.subject) {
            Some(place) => {
                support(&mut findings[*place], &alert);
                group.explained.push(alert.subject);
            }
            None => group.open.push(alert),
        }
    }
    groups.into_values().filter_map(|group| finding(facts, group)).collect()
}

#[derive(Default)]
struct AlertGroup<'a> {
    /// The subjects that have a finding.
    explained: Vec<Subject>,
    /// The alerts that support no finding, the earliest first.
    open: Vec<Firing<'a>>,
}

fn support(finding: &mut Finding, alert: &Firing) {
    let began = alert.began.map(|began| began.time);
    let since = began.map(|since| format!(" since {}", clock::long(since))).unwrap_or_default();
    let detail = Detail { label: "alert", text: brief(&format!("{} fires{since}", alert.name)) };
    if finding.details.iter().filter(|it| it.label == detail.label).count() < CITED {
        finding.details.push(detail);
        finding.evidence.push(alert.evidence.clone());
        finding.since = finding.since.or(began);
    }
}

fn finding(facts: &Facts, group: AlertGroup) -> Option<Finding> {
    let first = group.open.iter().find(|it| !it.is_slight()).or(group.open.first())?;
    let (name, subject) = (first.name, &first.subject);
    let others = group.open.iter().map(|it| &it.subject).filter(|other| *other != subject).unique().collect_vec();
    let target = if subject.kind == "Alert" { String::new() } else { format!(" for {subject}") };
    let muted = if first.is_muted == Some(true) { ", and is silenced or inhibited" } else { "" };
    let severity = if first.is_slight() { Severity::Info } else { Severity::Warning };
    let is_stale = facts.age(first.expires).is_some_and(|age| age > RECENT);
    let doubt = first
        .expires
        .filter(|_| is_stale)
        .map(|it| format!("its list was saved by {}, so it may be over", clock::long(it)));
    let advice = "Add the series that the alert rests on to the input, from before it began";
    let mut finding =
        Finding::new(&CODE, severity, subject.clone(), brief(&format!("The alert {name} fires{target}{muted}")))
            .keyed(name)
            .confidence(Confidence::Possible)
            .details("alert", first.text.map(brief))
            .details("seen", doubt)
            .detail("also for", some(others.iter().map(|it| &it.name)))
            .related(others.into_iter().cloned())
            .since(first.began.map(|began| began.time))
            .cite_all(group.open.iter().take(CITED).map(|alert| alert.evidence.clone()))
            .fixes(
                MetricScene::is_object(subject).then(|| Fix::run("Look at its subject", kubectl("describe", subject))),
            )
            .fix(Fix::advice(advice))
            .verify(sh!("amtool --alertmanager.url=FILL_IN_URL alert query {}", format!("alertname={name}")))
            .perhaps_because_of(group.explained.iter().unique().cloned(), ANY_FAULT);
    finding.weight.is_unexplained = true;
    Some(finding)
}
