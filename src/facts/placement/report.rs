//! Reads what the scheduler says of a pod that it could not place.

use crate::mask::pattern;
use crate::model::{Cluster, Evidence, Found, Pod, condition};

/// The scheduler tries these in this order, and counts each node under the first that it fails.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SchedulerFilter<'a> {
    Cordon,
    /// The taint as the message gives it, which is not at all from 1.34 on.
    Taint(&'a str),
    /// The node selector or the node affinity.
    Labels,
    HostPort,
    Short(&'a str),
    VolumeCount,
    StorageCapacity,
    VolumeZone,
    Spread,
    PodAffinity,
    AntiAffinity,
    OthersAntiAffinity,
    Devices,
    /// A clause that is not known here. Its nodes may have passed all the others.
    Unknown,
}

/// The `ErrReason` constants of the plugins under `pkg/scheduler/framework/plugins`.
const PHRASES: [(&str, SchedulerFilter); 17] = [
    ("exceed max volume count", SchedulerFilter::VolumeCount),
    ("enough free storage", SchedulerFilter::StorageCapacity),
    ("cannot allocate all claims", SchedulerFilter::Devices),
    ("were unschedulable", SchedulerFilter::Cordon),
    ("volume node affinity", SchedulerFilter::VolumeZone),
    ("PersistentVolume's node affinity", SchedulerFilter::VolumeZone),
    ("no available volume zone", SchedulerFilter::VolumeZone),
    ("node affinity", SchedulerFilter::Labels),
    ("node selector", SchedulerFilter::Labels),
    ("[NodeAffinity]", SchedulerFilter::Labels),
    ("free ports", SchedulerFilter::HostPort),
    ("Too many pods", SchedulerFilter::Short("pods")),
    ("topology spread", SchedulerFilter::Spread),
    ("existing pods anti-affinity", SchedulerFilter::OthersAntiAffinity),
    ("pod anti-affinity", SchedulerFilter::AntiAffinity),
    ("pod affinity rules", SchedulerFilter::PodAffinity),
    ("taint", SchedulerFilter::Taint("")),
];

pub struct FailedScheduling<'a> {
    /// Without the part about preemption. Empty if the input has only the verdict.
    pub message: &'a str,
    pub evidence: Evidence,
}

pub fn is_gated(pod: &Pod) -> bool {
    let scheduled = condition(&pod.status.conditions, "PodScheduled");
    !pod.spec.scheduling_gates.is_empty()
        || pod.status.reason == "SchedulingGated"
        || scheduled.is_some_and(|(_, scheduled)| scheduled.reason == "SchedulingGated")
}

/// The scheduler's refusal of a pod that still waits: from the pod's condition or, in a paste, from its events.
pub fn report<'a>(cluster: &Cluster<'a>, pod: &'a Found<Pod>) -> Option<FailedScheduling<'a>> {
    if !pod.spec.node_name.is_empty() || !pod.is_active() || is_gated(pod) {
        return None;
    }
    let scheduled = condition(&pod.status.conditions, "PodScheduled");
    let from_event = || {
        let is_verdict = |reason: &str| matches!(reason, "FailedScheduling" | "Scheduled");
        let last = cluster.events_of(pod).into_iter().rfind(|event| is_verdict(&event.reason));
        last.filter(|event| event.is_warning()).map(|event| (event.text(), event.cite_text()))
    };
    let (message, evidence) = match scheduled {
        Some((_, scheduled)) if scheduled.is_true() => return None,
        Some((index, scheduled)) if scheduled.message.is_empty() => {
            from_event().unwrap_or_else(|| ("", pod.cite(format!("status.conditions[{index}].status"))))
        }
        Some((index, scheduled)) => (&*scheduled.message, pod.cite(format!("status.conditions[{index}].message"))),
        None if pod.status.phase == "Pending" && pod.statuses().all(|(.., it)| it.state.waiting.is_none()) => {
            from_event()?
        }
        None => return None,
    };
    let message = message.split(" preemption:").next().unwrap_or_default();
    Some(FailedScheduling { message: message.trim_end_matches(" no new claims to deallocate,"), evidence })
}

impl<'a> FailedScheduling<'a> {
    /// Whether a claim is missing, unbound or in use, so that the pod waits for a volume and not for a node.
    pub fn blames_claim(&self) -> bool {
        let phrases =
            ["ersistentVolumeClaim", "persistentvolumeclaim", "persistent volumes to bind", "\"VolumeBinding\""];
        phrases.iter().any(|phrase| self.message.contains(phrase))
    }

    /// The filters that turned nodes away.
    pub fn filters(&self) -> Vec<SchedulerFilter<'a>> {
        let count_pattern = pattern!(r"[:,] \d+ ");
        // Only the clauses that follow a count are about nodes.
        let clauses = count_pattern.split(self.message).enumerate();
        clauses
            .filter_map(|(index, clause)| filter(clause).or((index > 0).then_some(SchedulerFilter::Unknown)))
            .collect()
    }
}

fn filter(clause: &str) -> Option<SchedulerFilter<'_>> {
    if let Some(rest) = clause.strip_prefix("Insufficient ") {
        return Some(SchedulerFilter::Short(rest.split(' ').next()?.trim_end_matches(['.', ','])));
    }
    match clause.split_once("taint {") {
        Some((_, rest)) => Some(SchedulerFilter::Taint(rest.split('}').next()?.trim_end_matches([':', ' ']))),
        None => PHRASES.iter().find(|(phrase, _)| clause.contains(phrase)).map(|(_, filter)| *filter),
    }
}
