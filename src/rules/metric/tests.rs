//! Builds the inputs for this family's tests, which have one file for each rule.

mod alerts;
mod cpu;
mod errors;
mod full;
mod packet_loss;
mod reading;
mod slow;
mod state;

use serde_json::{Value, json};

use crate::model::{Finding, Reason};
use crate::replay::timeline::{Filter, Source, Timeline};
use crate::testing::{Dump, assert_cites, assert_says};

/// The capture time of a dump.
const NOW: i64 = 1_788_523_200;
const LATENCY: &str = "app:http_request_duration_seconds:p95";

/// An hour of samples, one each minute.
fn series(name: &str, mut labels: Value, value: impl Fn(i64) -> f64) -> Value {
    labels["__name__"] = name.into();
    let values: Vec<_> = (0..=60).map(|minute| json!([NOW - 3600 + 60 * minute, value(minute).to_string()])).collect();
    json!({"metric": labels, "values": values})
}

fn of(name: &str) -> Value {
    json!({"namespace": "shop", "deployment": name})
}

/// With noise, and at the second level for the last 20 minutes.
fn step(before: f64, after: f64) -> impl Fn(i64) -> f64 {
    move |minute| (if minute < 40 { before } else { after }) * (1.0 + (minute * 7 % 5 - 2) as f64 / 20.0)
}

fn counter(before: f64, after: f64) -> impl Fn(i64) -> f64 {
    // It is reset in the 20th minute.
    move |minute| (if minute < 20 { 0 } else { 20 }..=minute).map(step(before, after)).sum::<f64>() * 60.0
}

fn latency(name: &str, before: f64, after: f64) -> Value {
    series(LATENCY, of(name), step(before, after))
}

/// Each is a name, its node, and what it calls.
fn cluster(workloads: &[(&str, &str, &str)]) -> Dump {
    workloads.iter().fold(Dump::new(), |dump, (name, node, callee)| {
        let env =
            if callee.is_empty() { json!([]) } else { json!([{"name": "API_ADDR", "value": format!("{callee}:80")}]) };
        let containers =
            json!([{"name": "app", "env": env, "resources": {"limits": {"cpu": "500m", "memory": "1Gi"}}}]);
        let (labels, id) = (json!({"app": name}), format!("shop/{name}"));
        let template = json!({"metadata": {"labels": labels}, "spec": {"containers": containers}});
        let pod = json!({
            "metadata": {"labels": {"app": name, "pod-template-hash": "abc"},
                "ownerReferences": [{"kind": "ReplicaSet", "name": format!("{name}-abc"), "controller": true}]},
            "spec": {"nodeName": node, "containers": containers},
            "status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]},
        });
        let deployment = json!({"spec": {"replicas": 1, "selector": {"matchLabels": labels}, "template": template},
            "status": {"replicas": 1, "readyReplicas": 1, "availableReplicas": 1, "updatedReplicas": 1}});
        dump.with("Deployment", &id, &deployment.to_string())
            .with("Pod", &format!("{id}-abc-x"), &pod.to_string())
            .with("Service", &id, &json!({"spec": {"selector": labels, "ports": [{"port": 80}]}}).to_string())
    })
}

fn shop() -> Dump {
    cluster(&[("web", "n1", "api"), ("api", "n2", "store"), ("store", "n3", "")])
}

fn measured(dump: Dump, series: &[Value]) -> Dump {
    let answer = json!({"status": "success", "data": {"resultType": "matrix", "result": series}});
    dump.file("range.json", &answer.to_string())
}

#[track_caller]
fn root(dump: &Dump, code: &str, name: &str, reason: Option<Reason>) -> Finding {
    let findings = dump.analyze().findings;
    let first = findings.first().expect("a finding");
    assert_eq!((first.code, first.subject.name.as_str(), first.reason), (code, name, reason), "{findings:#?}");
    first.clone()
}

#[track_caller]
fn assert_quiet(series: &[Value]) {
    assert_eq!(measured(shop(), series).codes("metric."), [""; 0]);
}

fn cpu(before: f64, after: f64) -> Value {
    let labels = json!({"namespace": "shop", "pod": "api-abc-x", "container": "app", "node": "n2"});
    series("container_cpu_usage_seconds_total", labels, counter(before, after))
}

fn of_pod(name: &str) -> Value {
    json!({"namespace": "shop", "pod": format!("{name}-abc-x"), "container": "app"})
}

/// Only the samples of some minutes.
fn during(mut series: Value, minutes: impl Fn(usize) -> bool) -> Value {
    let values = series["values"].as_array().unwrap().iter().enumerate();
    series["values"] = values.filter(|(minute, _)| minutes(*minute)).map(|(_, pair)| pair.clone()).collect();
    series
}

/// One end's view of the calls from one workload to another.
fn edge(reporter: &str, from: &str, to: &str, before: f64, after: f64) -> Value {
    let labels = json!({"reporter": reporter, "source_workload": from, "source_workload_namespace": "shop",
        "destination_workload": to, "destination_workload_namespace": "shop"});
    series("request:latency_seconds:mean", labels, step(before, after))
}
