//! This module makes the chart's lanes for GKE upgrades and for requests.

use itertools::Itertools;
use jiff::Timestamp;

use super::lane::{Lane, Phase, Tone};
use crate::facts::gke::{Role, Status, Upgrade};
use crate::model::When;
use crate::model::cloud::{ProbeLog, Sample};
use crate::replay::postmortem::{Harm, Impact};

/// The most outages of a probe's lane.
const OUTAGES: usize = 60;
const REQUESTS: &str = "Requests";

pub fn of_upgrade(upgrade: &Upgrade, now: Option<Timestamp>) -> Vec<Lane> {
    let mut operations = Lane::new("Upgrade", &upgrade.place.subject());
    for step in &upgrade.steps {
        let Some((start, last_seen)) = step.start.zip(step.end.or(now.filter(|_| step.is_running())).or(step.start))
        else {
            continue;
        };
        let name = if step.role == Role::Upgrade {
            format!("{}{}", upgrade.noun(), upgrade.versions())
        } else {
            step.role.as_str().into()
        };
        let (label, tone) = match step.status {
            Status::Failed => (format!("failed: {name}"), Tone::Critical),
            Status::Aborted => (format!("aborted: {name}"), Tone::Warning),
            _ => (name, Tone::Busy),
        };
        let evidence = step.start_evidence.iter().chain(&step.end_evidence).cloned();
        operations.phases.push(Phase {
            ended: step.end.map(When::exact),
            ..Phase::new(When::exact(start), last_seen, label, tone, evidence)
        });
    }
    let mut stages = Lane { group: "Upgrade", label: "stage".into(), subject: None, phases: Vec::new() };
    for (operation, own) in &upgrade.stages.iter().chunk_by(|stage| &stage.operation) {
        for stage in own {
            let label =
                stage.name.trim_start_matches("NODE_POOL_").trim_end_matches("_POOL").replace('_', " ").to_lowercase();
            stages.observe(Phase::new(
                When::bounded(stage.after, stage.first_seen),
                stage.last_seen,
                label,
                Tone::Busy,
                [stage.evidence.clone()],
            ));
        }
        upgrade
            .steps
            .iter()
            .filter(|step| step.operation == *operation)
            .filter_map(|step| step.end)
            .for_each(|end| stages.end(end));
    }
    [operations, stages].into_iter().filter(|lane| !lane.phases.is_empty()).collect()
}

pub fn of_probe(log: &ProbeLog) -> Lane {
    let mut lane = Lane::new(REQUESTS, &log.subject());
    let Some((first, _)) = log.span() else { return lane };
    let answered = |lane: &mut Lane, began: When, good: &[Sample]| {
        if let Some(last) = good.last().and_then(|last| last.time) {
            let label = format!("{} succeeded", good.len());
            lane.observe(Phase::new(began, last, label, Tone::Calm, [log.cite(&good[0])]));
        }
    };
    // Where the samples that are not drawn yet begin.
    let mut rest = Some((0, When::exact(first)));
    let outages = log.outages();
    for outage in outages.iter().take(OUTAGES) {
        let Some((began, (_, last))) = outage.began().zip(outage.span()) else { break };
        if let Some((from, since)) = rest.filter(|_| outage.before.is_some()) {
            answered(&mut lane, since, &log.samples[from..outage.index]);
        }
        let label = format!("{} failed", outage.tally());
        lane.observe(Phase::new(began, last, label, Tone::Critical, [log.cite(outage.failed[0])]));
        rest = outage.ended().map(|ended| (outage.index + outage.requests, ended));
    }
    if let Some((from, since)) = rest.filter(|_| outages.len() <= OUTAGES) {
        answered(&mut lane, since, &log.samples[from..]);
    }
    lane
}

/// The failures that one access log or series shows, in order.
pub fn of_measured(impacts: &[&Impact]) -> Lane {
    // The workload's own lane has its entries.
    let mut lane = Lane { subject: None, ..Lane::new(REQUESTS, &impacts[0].subject) };
    for impact in impacts {
        let Some((began, last_seen)) = impact.start.zip(impact.last_seen) else { continue };
        let label = match &impact.harm {
            Harm::FailedRequests(it) => format!("{} of {} logged requests failed", it.failed, it.made),
            Harm::ErrorShare { series, share } => format!("{series} at {:.0}%", share * 100.0),
            _ => continue,
        };
        let phase = Phase::new(began, last_seen, label, Tone::Critical, impact.evidence.iter().cloned());
        lane.phases.push(Phase { ended: impact.end, ..phase });
    }
    lane
}
