//! This reads described workloads, and the disruption budgets that protect them.

use serde_json::json;

use super::outline::OutlineEntry;
use super::{common, conditions, pod};
use crate::input::text::line::word;
use crate::input::text::syntax::{self, number_or_text};
use crate::input::text::view::{NEW_REPLICA_SET, ObjectView};

pub fn deployment(root: &OutlineEntry, view: &mut ObjectView) {
    shared(root, view, "spec");
    // Before 1.6 there was no desired count.
    let counts = [
        "spec.replicas",
        "status.updatedReplicas",
        "status.replicas",
        "status.availableReplicas",
        "status.unavailableReplicas",
    ];
    set_counts(root.get("Replicas"), view, &counts[usize::from(!root.text("Replicas").contains("desired"))..]);
    common::set_texts(root, view, &[("StrategyType", "spec.strategy.type")]);
    common::set_numbers(root, view, &[("MinReadySeconds", "spec.minReadySeconds")]);
    if let Some(entry) = root.get("RollingUpdateStrategy") {
        let limits: Vec<_> = syntax::commas(entry.value).map(|limit| number_or_text(word(limit).0)).collect();
        view.set(
            "spec.strategy.rollingUpdate",
            entry.shown_as(json!({"maxUnavailable": limits.first(), "maxSurge": limits.get(1)})),
        );
    }
    // Without a minimum time, a ready pod is an available one.
    if root.text("MinReadySeconds") == "0" {
        view.set("status.readyReplicas", view.body.get("status.availableReplicas").cloned());
    }
    let conditions = view.body.items("status.conditions");
    let pause = conditions.iter().find(|condition| condition.text("reason") == "DeploymentPaused");
    view.set("spec.paused", pause.map(|pause| pause.proof.of(true)));
    let newest = root.given("NewReplicaSet").map(|entry| entry.shown_as(word(entry.value).0));
    newest.into_iter().for_each(|name| view.body.set(NEW_REPLICA_SET, name));
}

pub fn replica_set(root: &OutlineEntry, view: &mut ObjectView) {
    shared(root, view, "spec");
    set_counts(root.get("Replicas"), view, &["status.replicas", "spec.replicas"]);
    view.shows(root.has("Replicas").then_some("metadata.ownerReferences"));
    if view.kind == "ReplicationController" {
        view.set("spec.selector", root.get("Selector").map(common::labels));
    }
}

pub fn stateful_set(root: &OutlineEntry, view: &mut ObjectView) {
    shared(root, view, "spec");
    // Some releases print the address of the desired count.
    let is_address = syntax::numbers(root.text("Replicas")).len() < 2;
    let counts = ["spec.replicas", "status.replicas"];
    set_counts(root.get("Replicas"), view, &counts[usize::from(is_address)..]);
    let texts = [
        ("Service Name", "spec.serviceName"),
        ("Pod Management Policy", "spec.podManagementPolicy"),
        ("Update Strategy", "spec.updateStrategy.type"),
    ];
    common::set_texts(root, view, &texts);
    if let Some(strategy) = root.get("Update Strategy") {
        common::set_numbers(strategy, view, &[("Partition", "spec.updateStrategy.rollingUpdate.partition")]);
    }
    let Some(claims) = root.get("Volume Claims") else { return };
    view.set("spec.volumeClaimTemplates", claims.proof().list([]));
    for entry in &claims.children {
        let (path, value) = match entry.key {
            "Name" => {
                view.body.push("spec.volumeClaimTemplates", entry.shown_as(json!({"metadata": {"name": entry.value}})));
                continue;
            }
            "StorageClass" if !entry.value.is_empty() => ("spec.storageClassName", entry.shown()),
            "Capacity" => ("spec.resources.requests.storage", entry.shown()),
            "Access Modes" => ("spec.accessModes", entry.shown_as(common::bracketed(entry.value))),
            _ => continue,
        };
        if let Some(claim) = view.body.items_mut("spec.volumeClaimTemplates").last_mut() {
            claim.set(path, value);
        }
    }
}

pub fn daemon_set(root: &OutlineEntry, view: &mut ObjectView) {
    shared(root, view, "spec");
    view.set("spec.template.spec.nodeSelector", root.get("Node-Selector").map(common::labels));
    let counts = [
        ("Desired Number of Nodes Scheduled", "status.desiredNumberScheduled"),
        ("Current Number of Nodes Scheduled", "status.currentNumberScheduled"),
        ("Number of Nodes Scheduled with Up-to-date Pods", "status.updatedNumberScheduled"),
        ("Number of Nodes Scheduled with Available Pods", "status.numberAvailable"),
        ("Number of Nodes Misscheduled", "status.numberMisscheduled"),
    ];
    common::set_numbers(root, view, &counts);
}

pub fn job(root: &OutlineEntry, view: &mut ObjectView) {
    shared(root, view, "spec");
    let numbers = [
        ("Parallelism", "spec.parallelism"),
        ("Completions", "spec.completions"),
        ("Backoff Limit", "spec.backoffLimit"),
        ("Active Deadline Seconds", "spec.activeDeadlineSeconds"),
    ];
    common::set_numbers(root, view, &numbers);
    view.set("spec.suspend", root.get("Suspend").map(OutlineEntry::flag));
    view.set("status.startTime", root.get("Start Time").and_then(OutlineEntry::time));
    view.set("status.completionTime", root.get("Completed At").and_then(OutlineEntry::time));
    view.shows(root.has("Parallelism").then_some("metadata.ownerReferences"));
    let counts: &[_] = match root.text("Pods Statuses").contains("Ready") {
        true => &["status.active", "status.ready", "status.succeeded", "status.failed"],
        false => &["status.active", "status.succeeded", "status.failed"],
    };
    set_counts(root.get("Pods Statuses"), view, counts);
    if let Some(completed) = root.get("Completed At") {
        view.body.push("status.conditions", completed.shown_as(json!({"type": "Complete", "status": "True"})));
    }
}

pub fn cron_job(root: &OutlineEntry, view: &mut ObjectView) {
    shared(root, view, "spec.jobTemplate.spec");
    let texts = [
        ("Schedule", "spec.schedule"),
        ("Concurrency Policy", "spec.concurrencyPolicy"),
        ("Time Zone", "spec.timeZone"),
    ];
    common::set_texts(root, view, &texts);
    common::set_numbers(root, view, &[("Starting Deadline Seconds", "spec.startingDeadlineSeconds")]);
    view.set("spec.suspend", root.get("Suspend").map(OutlineEntry::flag));
    view.set("status.lastScheduleTime", root.get("Last Schedule Time").and_then(OutlineEntry::time));
    let active = |entry: &OutlineEntry| {
        entry.shown_as(syntax::commas(entry.value).map(|name| json!({"kind": "Job", "name": name})).collect::<Vec<_>>())
    };
    view.set("status.active", root.get("Active Jobs").map(active));
}

pub fn budget(root: &OutlineEntry, view: &mut ObjectView) {
    view.shows(["spec.minAvailable", "spec.maxUnavailable"]);
    for (key, path) in [("Min available", "spec.minAvailable"), ("Max unavailable", "spec.maxUnavailable")] {
        view.set(path, root.given(key).map(|entry| entry.shown_as(number_or_text(entry.value))));
    }
    set_selector(root, view, "spec.selector");
    let counts = [
        ("Allowed disruptions", "status.disruptionsAllowed"),
        ("Current", "status.currentHealthy"),
        ("Desired", "status.desiredHealthy"),
        ("Total", "status.expectedPods"),
    ];
    root.get("Status").into_iter().for_each(|status| common::set_numbers(status, view, &counts));
}

/// The selector, conditions and pod template. `spec` is the path of the spec that holds them.
fn shared(root: &OutlineEntry, view: &mut ObjectView, spec: &str) {
    set_selector(root, view, &format!("{spec}.selector"));
    conditions::read(root, view);
    let Some(template) = root.get("Pod Template") else { return };
    view.body.set(&format!("{spec}.template"), template.proof().map());
    view.set(&format!("{spec}.template.metadata.labels"), template.get("Labels").map(common::labels));
    let annotations = format!("{spec}.template.metadata.annotations");
    view.set(&annotations, template.get("Annotations").map(common::annotations));
    view.shows([annotations, format!("{spec}.template.spec.serviceAccountName")]);
    pod::spec(template, view, &format!("{spec}.template.spec"));
}

fn set_selector(root: &OutlineEntry, view: &mut ObjectView, path: &str) {
    match root.get("Selector") {
        Some(entry) if entry.value == "<unset>" => view.shows([path]),
        entry => view.set(path, entry.and_then(|entry| Some(entry.shown_as(syntax::selector(entry.value)?)))),
    }
}

fn set_counts(entry: Option<&OutlineEntry>, view: &mut ObjectView, paths: &[&str]) {
    let Some(entry) = entry else { return };
    paths.iter().zip(syntax::numbers(entry.value)).for_each(|(path, count)| view.set(path, entry.shown_as(count)));
}
