//! Turns events into observations. An event outlives what it reports by an hour, so each is checked against the
//! present state of its object.

use super::{Course, Level, Observation, ObservedIn};
use crate::facts::Facts;
use crate::model::{Event, Found, PATIENCE, Pod, RECENT, Subject, clock, find};

/// The reasons of events that every healthy cluster is full of.
const ROUTINE: [&str; 9] = [
    "Scheduled",
    "Pulling",
    "Pulled",
    "Created",
    "Started",
    "Killing",
    "SuccessfulCreate",
    "SuccessfulDelete",
    "ScalingReplicaSet",
];

pub fn observe<'a>(facts: &Facts<'a>) -> impl Iterator<Item = Observation<'a>> {
    let telling = facts.snapshot.events.iter().filter(|it| it.is_warning() || !ROUTINE.contains(&it.reason.as_str()));
    // A claim no longer waits for its provisioner once that has written an event of its own.
    let answers = facts.snapshot.events.iter().filter(|it| it.reason.starts_with("Provisioning"));
    let answered: foldhash::HashSet<Subject> = answers.map(|it| it.about()).collect();
    telling.map(move |event| {
        let about = &event.involved_object;
        let pod = find(&facts.snapshot.pods, &about.kind, &about.namespace, &about.name);
        let is_answered = event.reason == "ExternalProvisioning" && answered.contains(&event.about());
        let course = if is_answered { Course::Over } else { course(facts, event, pod) };
        Observation {
            pod,
            level: if event.is_warning() { Level::Warning } else { Level::Info },
            first: event.first_seen(),
            last: event.last_seen(),
            count: event.count().into(),
            course,
            ..Observation::new(
                subject(facts, event, pod),
                ObservedIn::Event,
                &event.reason,
                event.text(),
                event.cite_text(),
            )
        }
    })
}

fn course(facts: &Facts, event: &Event, pod: Option<&Found<Pod>>) -> Course {
    if is_cured(facts, event, pod) || is_lost_race(event) || is_of_kubelet_start(event) {
        return Course::Over;
    }
    if facts.age(event.last_seen()).is_none_or(|age| age < RECENT) {
        return Course::GoesOn;
    }
    // Someone chose to paste this old event, and a controller that backs off may not have tried again yet.
    if event.metadata.pasted && !facts.has_ready_pod() { Course::Untold } else { Course::Over }
}

fn subject(facts: &Facts, event: &Event, pod: Option<&Found<Pod>>) -> Subject {
    let about = event.about();
    match (pod, facts.workload(&about)) {
        (Some(pod), _) => facts.top_owner(pod),
        (_, Some(workload)) => facts.top_workload(workload),
        _ if about.kind == "Node" => Subject { namespace: None, ..about },
        _ => about,
    }
}

/// Whether its object is gone, or has what the event said that it lacked.
fn is_cured(facts: &Facts, event: &Event, pod: Option<&Found<Pod>>) -> bool {
    let (about, time) = (event.about(), event.last_seen());
    if let Some(pod) = pod {
        // A pod warns while it starts. Without a time for that, a warning that has stopped counts as cured.
        let has_stopped = facts.age(time).is_some_and(|age| age >= PATIENCE);
        return pod.is_ready() && (has_stopped || pod.readiness_changed() >= time) || !pod.is_active();
    }
    if let Some(workload) = facts.workload(&about) {
        let has_its_pods = workload.spec.replicas.is_some_and(|wanted| workload.status.replicas >= wanted);
        return has_its_pods && event.reason == "FailedCreate";
    }
    match about.kind.as_str() {
        "Pod" => facts.coverage.is_complete("Pod", about.namespace()),
        "PersistentVolumeClaim" => facts.claim(about.namespace(), &about.name).is_some_and(|claim| {
            claim.status.phase == "Bound"
                && (!event.is_warning() || event.reason.contains("Provision") || event.reason == "FailedBinding")
        }),
        _ => false,
    }
}

/// A controller wrote from a stale cache, and tries again.
fn is_lost_race(event: &Event) -> bool {
    event.text().contains("the object has been modified")
        || event.reason.contains("Endpoint") && event.text().contains("already exists")
}

/// Each kubelet warns once, before its runtime has measured the disk.
fn is_of_kubelet_start(event: &Event) -> bool {
    let span = event.first_seen().zip(event.last_seen()).map(|(first, last)| clock::seconds_between(first, last));
    event.reason == "InvalidDiskCapacity" && (event.count() <= 2 || span.is_some_and(|span| span < PATIENCE))
}
