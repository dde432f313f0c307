//! These are a pod's columns. READY, STATUS and RESTARTS follow the API server's own summary.

use super::row::{Cells, between, or_none};
use crate::mask::pattern;
use crate::model::{Found, Pod, PodSummary, Snapshot, clock, condition};

/// READY, STATUS and RESTARTS of a pod that is known only from a pasted row. Its containers cannot give them back.
fn as_pasted<'a>(pod: &Found<Pod>, snapshot: &'a Snapshot) -> Option<[&'a str; 3]> {
    let line = snapshot.pasted.get(&pod.origin)?.first_line()?;
    Some(pattern!(r"[\s|](\d+/\d+)[\s|]+([\w:/]+)[\s|]+(\d+)\b").captures(line)?.extract().1)
}

pub(super) fn pod(pod: &Found<Pod>, snapshot: &Snapshot, row: &mut Cells) {
    // A paste without a date still has ages.
    let undated = pod.metadata.creation_timestamp.filter(|created| clock::is_undated(*created));
    let now = snapshot.at.or(undated.map(|_| clock::UNDATED));
    let PodSummary { status, ready, restarts, last_restart } = PodSummary::of(pod);
    let ago = last_restart.filter(|_| restarts > 0).map(|time| format!(" ({} ago)", between(Some(time), now)));
    let gates = &pod.spec.readiness_gates;
    let passed = gates.iter().filter_map(|gate| condition(&pod.status.conditions, &gate.condition_type));
    let passed = passed.filter(|(_, gate)| gate.is_true()).count();
    // A part of a description may have statuses and no spec.
    let containers = pod.spec.long_running().count().max(pod.status.container_statuses.len());
    let computed = || [format!("{ready}/{containers}"), status, restarts.to_string()];
    let [ready, status, restarts] = as_pasted(pod, snapshot).map_or_else(computed, |cells| cells.map(Into::into));
    row.name()
        .cell("READY", ready)
        .cell("STATUS", status)
        .cell("RESTARTS", format!("{restarts}{}", ago.unwrap_or_default()))
        .cell("AGE", between(pod.metadata.creation_timestamp, now))
        .wide("IP", or_none(&*pod.status.pod_ip))
        .wide("NODE", or_none(&*pod.spec.node_name))
        .wide("NOMINATED NODE", or_none(&*pod.status.nominated_node_name))
        .wide("READINESS GATES", if gates.is_empty() { "<none>".into() } else { format!("{passed}/{}", gates.len()) });
}
