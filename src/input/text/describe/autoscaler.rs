//! This reads a described HorizontalPodAutoscaler.

use serde_json::json;

use super::outline::OutlineEntry;
use super::{common, conditions};
use crate::input::text::syntax;
use crate::input::text::view::ObjectView;

pub fn read(root: &OutlineEntry, view: &mut ObjectView) {
    let target = root.get("Reference").and_then(|entry| Some((entry, entry.value.split_once('/')?)));
    view.set(
        "spec.scaleTargetRef",
        target.map(|(entry, (kind, name))| entry.shown_as(json!({"kind": kind, "name": name}))),
    );
    common::set_numbers(root, view, &[("Min replicas", "spec.minReplicas"), ("Max replicas", "spec.maxReplicas")]);
    conditions::read(root, view);
    if let Some(pods) = root.children.iter().find(|entry| entry.key.ends_with(" pods")) {
        let counts = ["status.currentReplicas", "status.desiredReplicas"].into_iter().zip(syntax::numbers(pods.value));
        counts.for_each(|(path, count)| view.set(path, pods.shown_as(count)));
    }
    let Some(metrics) = root.get("Metrics") else { return };
    view.set("spec.metrics", metrics.proof().list(metrics.children.iter().map(|entry| entry.shown_as(metric(entry)))));
}

/// `resource cpu on pods  (as a percentage of request):  5% (3m) / 80%`, or `"queue" (target value):  4 / 10`
fn metric(entry: &OutlineEntry) -> serde_json::Value {
    let wanted = entry.value.rsplit(" / ").next().unwrap_or_default();
    let target = match wanted.strip_suffix('%').and_then(|percent| percent.parse::<u32>().ok()) {
        Some(percent) => json!({"type": "Utilization", "averageUtilization": percent}),
        None if entry.key.contains("(target value)") => json!({"type": "Value", "value": wanted}),
        None => json!({"type": "AverageValue", "averageValue": wanted}),
    };
    let quoted = entry.key.split('"').nth(1).unwrap_or_default();
    match entry.key.strip_prefix("resource ").and_then(|rest| rest.split(' ').next()) {
        Some(name) if quoted.is_empty() => json!({"type": "Resource", "resource": {"name": name, "target": target}}),
        Some(name) => {
            json!({"type": "ContainerResource", "containerResource": {"name": name, "container": quoted, "target": target}})
        }
        None => {
            let (r#type, field) = match entry.key {
                key if key.ends_with("on pods") => ("Pods", "pods"),
                key if key.contains("\" on ") => ("Object", "object"),
                _ => ("External", "external"),
            };
            json!({"type": r#type, field: {"metric": {"name": quoted}, "target": target}})
        }
    }
}
