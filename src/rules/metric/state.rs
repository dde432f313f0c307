//! kube-state-metrics reports a failing state of an object that the input does not hold.

use itertools::Itertools;

use super::scene::MetricScene;
use super::verify;
use crate::facts::metrics::Owners;
use crate::model::series::{Series, label};
use crate::model::{Code, Confidence, Effect, Finding, Fix, Severity, Subject};
use crate::wording::shell::kubectl;

pub const CODE: Code = Code {
    id: "metric.state",
    effect: Effect::Unwell,
    title: "kube-state-metrics reports that an object is failing",
    fires: "Its last sample shows a container that cannot start or keeps restarting, a pod that no node takes, a \
            Deployment that is not available, a lost claim, or a node that is not ready or under pressure.",
    quiet: "A state that has ended, and an object that the input holds, as that tells more.",
    advice: "Add the object, its events and its logs to the input.",
};

/// A series whose value is 1 in a failing state.
struct FailingState {
    name: &'static str,
    /// The labels that it has then, each with the values that count.
    labels: &'static [(&'static str, &'static [&'static str])],
    /// The label that names the state, if one does, follows this.
    predicate: (&'static str, &'static str),
}

const STUCK: &[&str] = &[
    "CrashLoopBackOff",
    "ImagePullBackOff",
    "ErrImagePull",
    "InvalidImageName",
    "CreateContainerConfigError",
    "CreateContainerError",
    "RunContainerError",
];
const PRESSURES: &[&str] = &["MemoryPressure", "DiskPressure", "PIDPressure", "NetworkUnavailable"];

#[rustfmt::skip]
const SIGNS: &[FailingState] = &[
    FailingState { name: "kube_pod_container_status_waiting_reason", labels: &[("reason", STUCK)], predicate: ("has a container in ", "reason") },
    FailingState { name: "kube_pod_init_container_status_waiting_reason", labels: &[("reason", STUCK)], predicate: ("has an init container in ", "reason") },
    FailingState { name: "kube_pod_status_unschedulable", labels: &[], predicate: ("has a pod that no node takes", "") },
    FailingState { name: "kube_deployment_status_condition", labels: &[("condition", &["Available"]), ("status", &["false"])], predicate: ("is not available", "") },
    FailingState { name: "kube_persistentvolumeclaim_status_phase", labels: &[("phase", &["Lost"])], predicate: ("has lost its volume", "") },
    FailingState { name: "kube_node_status_condition", labels: &[("condition", &["Ready"]), ("status", &["false", "unknown"])], predicate: ("is not ready", "") },
    FailingState { name: "kube_node_status_condition", labels: &[("condition", PRESSURES), ("status", &["true"])], predicate: ("reports ", "condition") },
];
/// This many restarts in this many seconds are a loop.
const LOOP: (f64, f64) = (3.0, 1800.0);

pub fn check(scene: &MetricScene) -> Vec<Finding> {
    let reported = scene.facts.series.iter().filter(|it| it.name().is_some_and(|name| name.starts_with("kube_")));
    let failing = reported.filter_map(|series| Some((&**series, failure(scene, series)?))).collect_vec();
    if failing.is_empty() {
        return Vec::new();
    }
    let owners = Owners::new(scene.facts);
    let placed = failing
        .into_iter()
        .filter_map(|(series, predicate)| Some((unseen_subject(scene, &owners, series)?, series, predicate)));
    placed
        .unique_by(|(subject, ..)| subject.clone())
        .map(|(subject, series, predicate)| finding(subject, series, &predicate))
        .collect()
}

/// What a series says of its object at the end of its file, if that is a failure.
fn failure(scene: &MetricScene, series: &Series) -> Option<String> {
    let last = scene.current_sample(series)?;
    if series.name() == Some("kube_pod_container_status_restarts_total") {
        let restarts = last.value - series.points.iter().find(|it| it.time >= last.time - LOOP.1)?.value;
        return (restarts >= LOOP.0)
            .then(|| format!("has a container that restarted {restarts} times in half an hour"));
    }
    let has = |(key, values): &(&str, &[&str])| series.labels[*key].as_str().is_some_and(|it| values.contains(&it));
    let sign = SIGNS
        .iter()
        .find(|sign| last.value == 1.0 && series.name() == Some(sign.name) && sign.labels.iter().all(has))?;
    Some(format!("{}{}", sign.predicate.0, label(&series.labels, &[sign.predicate.1]).unwrap_or_default()))
}

fn unseen_subject(scene: &MetricScene, owners: &Owners, series: &Series) -> Option<Subject> {
    let (facts, labels) = (scene.facts, &series.labels);
    match series.name()?.split('_').nth(1)? {
        "node" => owners.node(series).filter(|node| facts.node(&node.name).is_none()),
        "persistentvolumeclaim" => owners.claim(labels).filter(|it| facts.claim(it.namespace(), &it.name).is_none()),
        _ => {
            let (owner, _) = owners.workload(labels)?;
            let is_listed = facts.coverage.is_complete("Pod", owner.namespace());
            (!is_listed && scene.graph.pods(&owner).is_empty()).then_some(owner)
        }
    }
}

fn finding(subject: Subject, series: &Series, predicate: &str) -> Finding {
    let summary = format!("{subject} {predicate}, as kube-state-metrics reports");
    let last = series.points.last().map(|last| last.time);
    let mut finding = Finding::new(&CODE, Severity::Warning, subject.clone(), summary)
        .confidence(Confidence::Likely)
        .value("series", series.title())
        .cite_all(series.cite(last.as_slice()))
        .fix(Fix::run(
            "Add the object and its events to the input, and its log if it has one",
            kubectl("describe", &subject),
        ))
        .verify(verify::of_series(series));
    finding.weight.is_unexplained = true;
    finding
}
