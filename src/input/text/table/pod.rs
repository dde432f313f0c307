//! This reads a pod's row. Its STATUS is the one word that the API server's `printPod` makes of the phase and of the
//! containers' states, so both are worked out from that word.

use serde_json::{Value, json};

use super::cells::TableRow;
use super::fields::{add_condition, set_texts};
use crate::input::text::view::{LAST_RESTART, ObjectView};
use crate::input::text::{syntax, time};

/// What a row says nothing of, in the status of a container.
const HIDDEN: [&str; 8] = [
    "name",
    "image",
    "started",
    "state.waiting.message",
    "state.running.startedAt",
    "state.terminated.exitCode",
    "state.terminated.message",
    "lastState",
];

/// Reasons of the whole pod, which the kubelet gives when it refuses or evicts one.
const OF_FAILED_POD: [&str; 8] = [
    "Evicted",
    "Shutdown",
    "NodeShutdown",
    "Terminated",
    "NodeAffinity",
    "UnexpectedAdmissionError",
    "DeadlineExceeded",
    "Preempting",
];
/// Reasons of a container that has ended. Any other is that of one that waits.
const OF_ENDED: [&str; 6] =
    ["Completed", "Error", "OOMKilled", "StartError", "ContainerCannotRun", "ContainerStatusUnknown"];

pub fn read(row: &TableRow, view: &mut ObjectView) {
    set_texts(
        row,
        view,
        &[("IP", "status.podIP"), ("NODE", "spec.nodeName"), ("NOMINATED NODE", "status.nominatedNodeName")],
    );
    let [ready, total] = syntax::numbers(row.text("READY"))[..] else { return };
    let status = row.text("STATUS");
    let gates = syntax::numbers(row.text("READINESS GATES"));
    let is_ready = status == "Running" && ready == total && gates.first() == gates.last();
    add_condition(row, view, "Ready", if is_ready { "True" } else { "False" });
    view.shows((row.get("READINESS GATES") == Some("<none>")).then_some("spec.readinessGates"));
    view.shows(["metadata.deletionTimestamp"]);

    let (in_init, reason) = status.strip_prefix("Init:").map_or((false, status), |reason| (true, reason));
    let has_restarted = !row.text("RESTARTS").starts_with('0');
    let phase = match reason {
        "Terminating" => return view.set("metadata.deletionTimestamp", time::by_now(&row.proof)),
        "Pending" | "Unknown" | "Failed" | "Succeeded" => return view.set("status.phase", row.of(reason)),
        "SchedulingGated" => return view.set("status.phase", row.of("Pending")),
        _ if OF_FAILED_POD.contains(&reason) || reason.starts_with("OutOf") => {
            view.set("status.reason", row.of(reason));
            return view.set("status.phase", row.of("Failed"));
        }
        _ if in_init => "Pending",
        "Running" | "NotReady" | "CrashLoopBackOff" => "Running",
        _ if has_restarted || ready > 0 && OF_ENDED.contains(&reason) => "Running",
        "Completed" => "Succeeded",
        _ if OF_ENDED.contains(&reason) => "Failed",
        _ => "Pending",
    };
    view.set("status.phase", row.of(phase));
    let running = |ready: bool| json!({"name": "", "ready": ready, "state": {"running": {}}});
    let mut first = row.of(running(ready == total && !in_init));
    first.set("state", row.of(state(reason)));
    let (restarts, since) = row.text("RESTARTS").split_once(" (").unwrap_or((row.text("RESTARTS"), ""));
    first.set("restartCount", row.of(restarts.parse::<u32>().unwrap_or_default()));
    if let Some(ended) = time::shown_age(&row.proof, since.trim_end_matches(" ago)")) {
        view.body.set(LAST_RESTART, ended);
    }
    let list = if in_init { "status.initContainerStatuses" } else { "status.containerStatuses" };
    let others =
        (1..total.min(50)).filter(|_| !in_init).map(|index| row.of(running(index >= total.saturating_sub(ready))));
    view.set(list, row.proof.list([first].into_iter().chain(others)));
    view.hides(HIDDEN.map(|hidden| format!("{list}.{hidden}")));
}

fn state(reason: &str) -> Value {
    let number = |prefix| reason.strip_prefix(prefix).and_then(|number| number.parse::<i32>().ok());
    match reason {
        // `Init:1/3` counts the init containers that are done.
        _ if reason == "Running" || reason.contains('/') => json!({"running": {}}),
        // kubectl prints this for a pod with one container that has completed and another that runs.
        "NotReady" => json!({"terminated": {"reason": "Completed"}}),
        "OOMKilled" => json!({"terminated": {"reason": reason, "exitCode": 137}}),
        _ if OF_ENDED.contains(&reason) => json!({"terminated": {"reason": reason}}),
        _ if reason.contains(':') => {
            json!({"terminated": {"exitCode": number("ExitCode:"), "signal": number("Signal:")}})
        }
        _ => json!({"waiting": {"reason": reason}}),
    }
}
