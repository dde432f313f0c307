//! Holds the `pod.*` rules. Each unhealthy pod gets one diagnosis, and a workload gets one finding for all pods that
//! share it.

pub mod affected;
mod cause;
pub mod commands;
mod config_references;
pub mod crash_loop;
mod disk;
pub mod evicted;
mod failed;
#[cfg(test)]
pub mod fixtures;
mod forbidden;
mod image_pull;
pub mod log_errors;
pub mod logs;
mod lone_log;
mod missing_config;
mod oom_killed;
mod port_in_use;
mod probe_fault;
mod probe_kills;
mod probe_text;
mod probe_unready;
mod process;
mod readiness_gate;
mod readiness_probe;
mod revision;
mod rule;
mod start_memory;
mod stays_up;
pub mod stuck_starting;
mod stuck_terminating;
mod sub_path;
mod too_new;
pub mod unschedulable;
mod volume_pending;

use std::collections::BTreeMap;

use rayon::prelude::*;

use self::affected::Affected;
use self::rule::{PodRule, SETTLED, is_older_than, is_on_down_node, last_warning};
pub use self::volume_pending::absent_claim;
use super::{Verdict, each};
use crate::facts::Facts;

use crate::facts::control_plane::static_component;
use crate::input::text::stem_of_pod;
use crate::model::{Cluster, Code, Found, Gap, PATIENCE, Pod, Reason, Subject, condition};

pub const CODES: &[&Code] = &[
    &oom_killed::CODE,
    &crash_loop::CODE,
    &image_pull::CODE,
    &unschedulable::CODE,
    &readiness_probe::CODE,
    &readiness_gate::CODE,
    &missing_config::CODE,
    &volume_pending::CODE,
    &stuck_starting::CODE,
    &stuck_terminating::CODE,
    &evicted::CODE,
    &failed::CODE,
    &log_errors::CODE,
    &unschedulable::SHARED,
    &volume_pending::SHARED,
    &volume_pending::CLAIM,
    &image_pull::SHARED,
    &missing_config::SHARED,
];

/// The first that applies is a pod's diagnosis, so causes stand before their symptoms.
const RULES: [PodRule; 15] = [
    stuck_terminating::RULE,
    evicted::RULE,
    volume_pending::RULE,
    unschedulable::RULE,
    missing_config::RULE,
    image_pull::RULE,
    oom_killed::RULE,
    probe_kills::RULE,
    crash_loop::RULE,
    failed::RULE,
    stuck_starting::RULE,
    readiness_probe::RULE,
    probe_unready::RULE,
    readiness_gate::RULE,
    log_errors::RULE,
];

pub fn check(facts: &Facts, verdict: &mut Verdict) {
    let diagnosed: Vec<_> = facts
        .snapshot
        .pods
        .par_iter()
        .filter_map(|pod| Some((workload_key(facts, pod, diagnose(facts, pod)?), pod)))
        .collect();
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (key, pod) in diagnosed {
        groups.entry(key).or_default().push(pod);
    }
    let mut found = each(&Vec::from_iter(groups), |((_, rule), pods), verdict| {
        let finding = Affected::new(facts, pods).and_then(|affected| (RULES[*rule].explain)(&affected));
        let wants_logs = finding.as_ref().is_some_and(|finding| finding.code == crash_loop::CODE.id);
        if wants_logs && pods.iter().all(|pod| !facts.has_logs(pod)) {
            verdict.gap(Gap::new("logs of crashing containers", "not collected"));
        }
        verdict.add(finding);
    });
    stuck_starting::link_to_network_plugin(facts, &mut found.findings);
    verdict.append(found);
    let new = too_new::pods(facts, |pod| diagnose(facts, pod).is_some());
    verdict.add(lone_log::check(facts, &new));
    verdict.add(volume_pending::lone_claim::check(facts));
}

/// The reason that one pod's finding would have.
pub fn reason_of<'a>(facts: &Facts<'a>, pod: &'a Found<Pod>) -> Option<Reason> {
    (RULES[diagnose(facts, pod)?].explain)(&Affected::new(facts, &[pod])?)?.reason
}

fn diagnose<'a>(facts: &Facts<'a>, pod: &'a Found<Pod>) -> Option<usize> {
    if pod.is_terminating() {
        // Only the first rule is about deleted pods.
        return (RULES[0].applies)(facts, pod).then_some(0);
    }
    let is_untroubled =
        pod.is_ready() && pod.statuses().all(|(_, _, status)| status.restart_count == 0) && !facts.has_logs(pod);
    if is_untroubled || pod.status.phase == "Succeeded" || !pod.is_finished() && is_on_silent_node(facts, pod) {
        return None;
    }
    RULES.iter().position(|rule| (rule.applies)(facts, pod))
}

/// A component's static pods are one workload, though each is its own top owner. So are the rows of a table whose
/// names differ only in the part that a controller generates.
fn workload_key(facts: &Cluster, pod: &Found<Pod>, rule: usize) -> (Subject, usize) {
    let is_ownerless_row = pod.metadata.pasted && pod.metadata.owner().is_none();
    let stem = stem_of_pod(pod.name()).filter(|_| is_ownerless_row);
    let group = static_component(pod).or(stem);
    (group.map_or_else(|| facts.top_owner(pod), |name| Subject::new("Pods", pod.namespace(), name)), rule)
}

/// Whether its kubelet has gone silent, so that its status is only the last that was heard.
fn is_on_silent_node(facts: &Cluster, pod: &Pod) -> bool {
    let ready = facts.node(&pod.spec.node_name).and_then(|node| condition(&node.status.conditions, "Ready"));
    ready.is_some_and(|(_, ready)| ready.status == "Unknown")
}
