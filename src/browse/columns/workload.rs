//! These are the columns that kubectl shows for workloads, autoscalers and disruption budgets.

use super::row::{Cells, Object, between, or_none, shortened};

fn containers<'r>(template: Object, row: &'r mut Cells) -> &'r mut Cells {
    row.wide("CONTAINERS", template.joined("/spec/containers", "/name"))
        .wide("IMAGES", template.joined("/spec/containers", "/image"))
}

/// The columns that most workloads end in. `spec` holds the template and the selector.
fn ending(object: Object, spec: &str, row: &mut Cells) {
    row.cell("AGE", object.age());
    containers(object.at(spec).at("/template"), row).wide("SELECTOR", object.at(spec).selector("/selector"));
}

fn ready(object: Object) -> String {
    format!("{}/{}", object.number("/status/readyReplicas"), object.text_or("/spec/replicas", "1"))
}

pub fn deployment(object: Object, row: &mut Cells) {
    row.name()
        .cell("READY", ready(object))
        .cell("UP-TO-DATE", object.number("/status/updatedReplicas"))
        .cell("AVAILABLE", object.number("/status/availableReplicas"));
    ending(object, "/spec", row);
}

pub fn replica_set(object: Object, row: &mut Cells) {
    row.name()
        .cell("DESIRED", object.text_or("/spec/replicas", "1"))
        .cell("CURRENT", object.number("/status/replicas"))
        .cell("READY", object.number("/status/readyReplicas"));
    ending(object, "/spec", row);
}

pub fn stateful_set(object: Object, row: &mut Cells) {
    containers(object.at("/spec/template"), row.name().cell("READY", ready(object)).cell("AGE", object.age()));
}

pub fn daemon_set(object: Object, row: &mut Cells) {
    row.name()
        .cell("DESIRED", object.number("/status/desiredNumberScheduled"))
        .cell("CURRENT", object.number("/status/currentNumberScheduled"))
        .cell("READY", object.number("/status/numberReady"))
        .cell("UP-TO-DATE", object.number("/status/updatedNumberScheduled"))
        .cell("AVAILABLE", object.number("/status/numberAvailable"))
        .cell("NODE SELECTOR", object.selector("/spec/template/spec/nodeSelector"));
    ending(object, "/spec", row);
}

pub fn job(object: Object, row: &mut Cells) {
    let states = ["Complete", "Failed", "Terminating", "Suspended", "FailureTarget", "SuccessCriteriaMet"];
    let holds = |state: &&str| match *state {
        "Terminating" => object.has("/metadata/deletionTimestamp"),
        condition => object.is_true(condition),
    };
    let wanted = match object.number("/spec/parallelism") {
        parallelism @ 2.. => object.text_or("/spec/completions", &format!("1 of {parallelism}")),
        _ => object.text_or("/spec/completions", "1"),
    };
    let end = object.time("/status/completionTime").or(object.now);
    let duration = object.time("/status/startTime").map(|start| between(Some(start), end));
    row.name()
        .cell("STATUS", states.into_iter().find(holds).unwrap_or("Running"))
        .cell("COMPLETIONS", format!("{}/{wanted}", object.number("/status/succeeded")))
        .cell("DURATION", duration.unwrap_or_default());
    ending(object, "/spec", row);
}

pub fn cron_job(object: Object, row: &mut Cells) {
    let last = object.has("/status/lastScheduleTime").then(|| object.since("/status/lastScheduleTime"));
    row.name()
        .cell("SCHEDULE", object.text("/spec/schedule"))
        .cell("TIMEZONE", object.text_or("/spec/timeZone", "<none>"))
        .cell("SUSPEND", if object.text("/spec/suspend") == "true" { "True" } else { "False" })
        .cell("ACTIVE", object.items("/status/active").count())
        .cell("LAST SCHEDULE", or_none(last.unwrap_or_default()));
    ending(object, "/spec/jobTemplate/spec", row);
}

pub fn autoscaler(object: Object, row: &mut Cells) {
    let metrics = object.items("/spec/metrics").enumerate();
    let targets = metrics.map(|(index, metric)| target(metric, object.at(&format!("/status/currentMetrics/{index}"))));
    // autoscaling/v1 knows only this metric.
    let cpu = object.has("/spec/targetCPUUtilizationPercentage").then(|| {
        let current = percent(object, "/status/currentCPUUtilizationPercentage");
        format!("cpu: {current}/{}", percent(object, "/spec/targetCPUUtilizationPercentage"))
    });
    let scaled = object.at("/spec/scaleTargetRef");
    row.name()
        .cell("REFERENCE", format!("{}/{}", scaled.text("/kind"), scaled.text("/name")))
        .cell("TARGETS", or_none(shortened(targets.chain(cpu), 2, ", ")))
        .cell("MINPODS", object.text_or("/spec/minReplicas", "<unset>"))
        .cell("MAXPODS", object.number("/spec/maxReplicas"))
        .cell("REPLICAS", object.number("/status/currentReplicas"))
        .cell("AGE", object.age());
}

fn percent(object: Object, field: &str) -> String {
    if object.has(field) { object.text(field) + "%" } else { "<unknown>".into() }
}

fn target(metric: Object, status: Object) -> String {
    const SOURCES: [&str; 5] = ["/resource", "/containerResource", "/pods", "/object", "/external"];
    let (source, current) = (metric.first(&SOURCES), status.first(&SOURCES).at("/current"));
    let pair = |field| format!("{}/{}", current.text_or(field, "<unknown>"), source.at("/target").text(field));
    let is_average = source.has("/target/averageValue");
    match &*metric.text("/type") {
        "Resource" | "ContainerResource" if is_average => {
            format!("{}: {}", source.text("/name"), pair("/averageValue"))
        }
        "Resource" | "ContainerResource" => {
            let [current, wanted] = [current, source.at("/target")].map(|side| percent(side, "/averageUtilization"));
            format!("{}: {current}/{wanted}", source.text("/name"))
        }
        "Pods" => pair("/averageValue"),
        _ if is_average => pair("/averageValue") + " (avg)",
        _ => pair("/value"),
    }
}

pub fn budget(object: Object, row: &mut Cells) {
    row.name()
        .cell("MIN AVAILABLE", object.text_or("/spec/minAvailable", "N/A"))
        .cell("MAX UNAVAILABLE", object.text_or("/spec/maxUnavailable", "N/A"))
        .cell("ALLOWED DISRUPTIONS", object.number("/status/disruptionsAllowed"))
        .cell("AGE", object.age());
}
