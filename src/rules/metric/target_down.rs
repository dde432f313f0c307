//! Prometheus cannot scrape a target.
//!
//! Many clusters have targets that were never reachable, such as a kube-proxy that serves its metrics on localhost. So
//! only a target that went down is a fault. Any other is a note, and keeps the input from being called healthy.

use itertools::Itertools;

use super::scene::MetricScene;
use super::verify;
use crate::facts::metrics::Owners;
use crate::model::series::{self, Series, label};
use crate::model::{Code, Confidence, Effect, Finding, Fix, RECENT, Severity, Subject, clock};
use crate::wording::words::brief;

pub const CODE: Code = Code {
    id: "metric.target-down",
    effect: Effect::Unwell,
    title: "Prometheus cannot scrape a target",
    fires: "The last sample of the series `up` is 0. It is a warning if the target was up before and has been down for \
            two minutes, and otherwise a note.",
    quiet: "A target that is up again, one that Prometheus no longer scrapes, and a pod that is gone or being deleted.",
    advice: "Read the scrape error on Prometheus's Targets page. It tells a program that is down from a wrong port or a \
             blocked path.",
};

/// A restart or a rollout is over within this many seconds.
const LASTING: f64 = 120.0;

pub fn check(scene: &MetricScene) -> Vec<Finding> {
    let is_down = |it: &&Series| it.name() == Some("up") && scene.current_sample(it).is_some_and(|it| it.value == 0.0);
    let down = scene.facts.series.iter().map(|it| &**it).filter(is_down).collect_vec();
    if down.is_empty() {
        return Vec::new();
    }
    let owners = Owners::new(scene.facts);
    let findings = down.into_iter().filter_map(|target| {
        let unnamed = || Subject::new("Series", "", label(&target.labels, &["job"]).unwrap_or("up"));
        let subject = owners.any(&target.labels).or_else(|| owners.node(target)).unwrap_or_else(unnamed);
        let is_gone = owners.pod_name(&target.labels).is_some_and(|pod| is_gone(scene, subject.namespace(), pod));
        finding(scene, subject, target).filter(|_| !is_gone)
    });
    findings.sorted_by_key(|it| !it.is_problem()).unique_by(|it| it.id.clone()).collect()
}

fn is_gone(scene: &MetricScene, namespace: &str, pod: &str) -> bool {
    let is_listed = !namespace.is_empty() && scene.facts.coverage.is_complete("Pod", namespace);
    scene.facts.pod(namespace, pod).map_or(is_listed, |pod| !pod.is_active())
}

fn finding(scene: &MetricScene, subject: Subject, target: &Series) -> Option<Finding> {
    let last = target.points.last()?;
    let fall = target.points.iter().tuple_windows().filter(|(before, _)| before.value == 1.0).last();
    let since = fall.map(|(_, first_down)| first_down.time);
    let is_recent = scene.facts.age(last.timestamp()).is_none_or(|age| age <= RECENT);
    let is_fault = is_recent && since.is_some_and(|since| last.time - since >= LASTING);
    let course = match since {
        Some(since) => format!("it was up, and has been down for {}", clock::duration((last.time - since) as i64)),
        None => "no sample shows it up, so its scrape may never have worked".into(),
    };
    let names = ["job", "instance"].iter().filter_map(|key| Some(format!("{key} {}", label(&target.labels, &[key])?)));
    let summary = format!("{subject} does not answer Prometheus: {course}");
    let severity = if is_fault { Severity::Warning } else { Severity::Info };
    let mut finding = Finding::new(&CODE, severity, subject.clone(), summary)
        .confidence(if is_fault { Confidence::Likely } else { Confidence::Possible })
        .since(since.and_then(series::timestamp))
        .value("series", "up")
        .detail("target down", brief(&{ names }.join(", ")))
        .cite_all(target.cite(&[last.time]))
        .fix(Fix::advice(CODE.advice))
        .verify(verify::is_up(target, &subject))
        .perhaps_because_of(scene.graph.nodes(&subject), &[Effect::NodeDown]);
    finding.weight.is_unexplained = true;
    Some(finding)
}
