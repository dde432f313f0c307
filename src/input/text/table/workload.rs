//! This reads the rows of workloads, autoscalers and disruption budgets.

use itertools::Itertools;
use serde_json::json;

use super::cells::TableRow;
use super::fields::{add_condition, set_numbers, set_texts};
use crate::input::text::syntax::{self, number_or_text};
use crate::input::text::time;
use crate::input::text::view::ObjectView;

pub fn replicated(row: &TableRow, view: &mut ObjectView) {
    let counts: &[_] = match view.kind.as_str() {
        "DaemonSet" => &[
            ("DESIRED", "status.desiredNumberScheduled"),
            ("CURRENT", "status.currentNumberScheduled"),
            ("READY", "status.numberReady"),
            ("UP-TO-DATE", "status.updatedNumberScheduled"),
            ("AVAILABLE", "status.numberAvailable"),
        ],
        _ => &[
            ("DESIRED", "spec.replicas"),
            ("CURRENT", "status.replicas"),
            ("READY", "status.readyReplicas"),
            ("UP-TO-DATE", "status.updatedReplicas"),
            ("AVAILABLE", "status.availableReplicas"),
        ],
    };
    set_numbers(row, view, counts);
    if let [ready, desired] = syntax::numbers(row.text("READY"))[..] {
        view.set("status.readyReplicas", row.of(ready));
        view.set("spec.replicas", row.of(desired));
    }
    view.set("spec.template.spec.nodeSelector", row.get("NODE SELECTOR").map(|cell| row.of(syntax::labels(cell))));
    wide(row, view, "spec");
}

pub fn job(row: &TableRow, view: &mut ObjectView) {
    if let [succeeded, wanted, ..] = syntax::numbers(row.text("COMPLETIONS"))[..] {
        view.set("status.succeeded", row.of(succeeded));
        view.set("spec.completions", row.of(wanted));
    }
    if let status @ ("Complete" | "Failed" | "Suspended") = row.text("STATUS") {
        add_condition(row, view, status, "True");
    }
    wide(row, view, "spec");
}

pub fn cron_job(row: &TableRow, view: &mut ObjectView) {
    set_texts(row, view, &[("SCHEDULE", "spec.schedule"), ("TIMEZONE", "spec.timeZone")]);
    view.set("spec.suspend", row.of(row.text("SUSPEND") == "True"));
    view.set("status.lastScheduleTime", time::shown_age(&row.proof, row.text("LAST SCHEDULE")));
    view.shows((row.text("ACTIVE") == "0").then_some("status.active"));
    wide(row, view, "spec.jobTemplate.spec");
}

/// What `-o wide` adds.
fn wide(row: &TableRow, view: &mut ObjectView, spec: &str) {
    let selector = row.given("SELECTOR").and_then(|cell| Some(row.line.proof_of(cell, "").of(syntax::selector(cell)?)));
    // The template has these labels, and perhaps more.
    if let Some(labels) = selector.as_ref().and_then(|selector| selector.child("matchLabels")) {
        view.body.set(&format!("{spec}.template.metadata.labels"), labels.clone());
    }
    view.set(&format!("{spec}.selector"), selector);
    let Some(names) = row.given("CONTAINERS") else { return };
    let containers = syntax::commas(names).zip(syntax::commas(row.text("IMAGES")));
    let path = format!("{spec}.template.spec.containers");
    view.body.set(&path, row.of(containers.map(|(name, image)| json!({"name": name, "image": image})).collect_vec()));
    view.shows([format!("{path}.name"), format!("{path}.image")]);
}

pub fn autoscaler(row: &TableRow, view: &mut ObjectView) {
    let target = row.text("REFERENCE").split_once('/');
    view.set("spec.scaleTargetRef", target.map(|(kind, name)| row.of(json!({"kind": kind, "name": name}))));
    let counts =
        [("MINPODS", "spec.minReplicas"), ("MAXPODS", "spec.maxReplicas"), ("REPLICAS", "status.currentReplicas")];
    set_numbers(row, view, &counts);
}

pub fn budget(row: &TableRow, view: &mut ObjectView) {
    view.shows(["spec.minAvailable", "spec.maxUnavailable"]);
    for (column, path) in [("MIN AVAILABLE", "spec.minAvailable"), ("MAX UNAVAILABLE", "spec.maxUnavailable")] {
        view.set(path, row.given(column).map(|cell| row.of(number_or_text(cell))));
    }
    set_numbers(row, view, &[("ALLOWED DISRUPTIONS", "status.disruptionsAllowed")]);
}
