//! Takes the reason from the scheduler's message, for when the input has no Nodes or shows no obstacle on one.

use super::codes::CODE;
use super::room;
use crate::facts::placement::{FailedScheduling, NodeSurvey, SchedulerFilter, is_condition_taint};
use crate::model::{Finding, Fix, Found, Pod, Reason};
use crate::rules::pod::affected::Affected;
use crate::wording::shell::kubectl;
use crate::wording::words::brief;

pub fn explain(affected: &Affected, report: &FailedScheduling, survey: Option<&NodeSurvey>) -> Finding {
    let (pod, spec) = (affected.pod, &affected.pod.spec);
    let nodes = &affected.facts.nodes;
    let knows_taints = survey.is_some() && pod.knows("spec.tolerations") && nodes[0].knows("spec.taints");
    let mut filters = report.filters();
    filters.retain(|filter| match filter {
        SchedulerFilter::Taint(taint) => !knows_taints && !taint.starts_with("node-role."),
        SchedulerFilter::Cordon => survey.is_none() || !pod.knows("spec.tolerations"),
        _ => true,
    });
    // The nodes that passed the most filters are those that the pod was meant for.
    let last = filters.iter().copied().min_by_key(|filter| match filter {
        SchedulerFilter::Short(_) => (std::cmp::Reverse(SchedulerFilter::Short("")), *filter),
        _ => (std::cmp::Reverse(*filter), *filter),
    });
    let passes_selector = survey.is_some() && nodes[0].knows("metadata.labels") && pod.knows("spec.nodeSelector");
    // Cordons and taints are tried before labels, so a node that failed on one may have the right labels.
    let may_be_pinned = filters.len() > 1 || survey.is_some_and(NodeSurvey::has_closed_workers);
    let (reason, cause) = match last {
        Some(SchedulerFilter::Labels) if may_be_pinned => (None, None),
        Some(SchedulerFilter::Labels)
            if passes_selector || spec.node_selector.is_empty() && pod.knows("spec.nodeSelector") =>
        {
            (Some(Reason::NodeAffinity), Some("no node meets its node affinity".into()))
        }
        Some(SchedulerFilter::Labels)
            if !spec.node_selector.is_empty() && spec.affinity.node_affinity.required.is_none() =>
        {
            (Some(Reason::NodeSelector), Some(format!("no node has the labels {}", spec.node_selector)))
        }
        Some(SchedulerFilter::Labels) => {
            (None, Some("no node that it may use meets its node selector or node affinity".into()))
        }
        None | Some(SchedulerFilter::Unknown) => (None, None),
        Some(SchedulerFilter::VolumeCount) => {
            (Some(Reason::InsufficientResource), Some("the nodes that suit it can attach no more volumes".into()))
        }
        Some(SchedulerFilter::StorageCapacity) => (
            Some(Reason::InsufficientResource),
            Some("the storage driver has no room for its volume on the nodes that suit it".into()),
        ),
        Some(SchedulerFilter::Devices) => (
            Some(Reason::InsufficientResource),
            Some("no node that suits it has a free device for its ResourceClaim".into()),
        ),
        Some(SchedulerFilter::Cordon) => (Some(Reason::NodeCordoned), Some("the nodes are cordoned".into())),
        Some(SchedulerFilter::Taint(taint)) if is_condition_taint(taint) => {
            (None, Some(format!("the nodes have the taint {taint}")))
        }
        Some(SchedulerFilter::Taint(_)) => (Some(Reason::Taint), Some("it does not tolerate the nodes' taints".into())),
        Some(SchedulerFilter::HostPort) => (Some(Reason::HostPort), Some("its host port is taken on each node".into())),
        Some(SchedulerFilter::Short(resource)) => {
            (Some(room::reason(resource)), Some(room::stated_shortage(pod, resource)))
        }
        Some(SchedulerFilter::VolumeZone) => {
            (Some(Reason::VolumeZone), Some("no node that suits it can reach its volume".into()))
        }
        Some(SchedulerFilter::Spread) => {
            (Some(Reason::TopologySpread), Some("each node would break its topology spread".into()))
        }
        Some(SchedulerFilter::PodAffinity) => {
            (Some(Reason::PodAffinity), Some("the pods that it must be near do not run".into()))
        }
        Some(SchedulerFilter::AntiAffinity | SchedulerFilter::OthersAntiAffinity) => {
            (Some(Reason::PodAntiAffinity), Some("each node has a pod that it must not run beside".into()))
        }
    };
    let said = || if report.message.is_empty() { "no node fits".into() } else { brief(report.message) };
    let cause = cause.unwrap_or_else(said);
    let unseen =
        (!pod.knows("spec.affinity")).then(|| "the input does not show its affinity or topology spread".into());
    affected
        .finding(&CODE, format!("cannot be scheduled: {}", cause.trim_end_matches('.')))
        .reason(reason)
        .details("unknown", unseen)
        .fix(fix(pod, last))
}

fn fix(pod: &Found<Pod>, filter: Option<SchedulerFilter>) -> Fix {
    let of_nodes = |text| Fix::run(text, "kubectl describe nodes".into());
    match filter {
        Some(SchedulerFilter::Cordon | SchedulerFilter::Taint("node.kubernetes.io/unschedulable")) => {
            of_nodes("Uncordon the nodes if their maintenance is over, or add one. To see them")
        }
        Some(SchedulerFilter::Taint(taint)) if is_condition_taint(taint) => {
            of_nodes("Repair the nodes; the taint then goes by itself. To see their conditions")
        }
        Some(SchedulerFilter::Taint(_)) => {
            of_nodes("Tolerate the taints if the pod belongs there, or add a node. To see them")
        }
        Some(SchedulerFilter::VolumeCount) => Fix::run(
            "Add a node, or move pods with volumes off these. To see each node's limit",
            "kubectl describe csinodes".into(),
        ),
        Some(SchedulerFilter::StorageCapacity) => Fix::run(
            "Ask for a smaller volume, or add storage. To see what is free",
            "kubectl get csistoragecapacities -A -o yaml".into(),
        ),
        Some(SchedulerFilter::Devices) => Fix::run(
            "Free or add a device, or repair the driver that announces them. To see the devices and who holds them",
            "kubectl get resourceslices,resourceclaims -A".into(),
        ),
        Some(SchedulerFilter::VolumeZone) => Fix::run(
            "Make room in the volume's zone, or add a node there. For new claims, use a StorageClass with \
             volumeBindingMode: WaitForFirstConsumer. To see where each volume is",
            "kubectl describe persistentvolumes".into(),
        ),
        Some(SchedulerFilter::Short("pods")) => {
            of_nodes("Add a node, or raise the nodes' limit on pods. To see the limit")
        }
        Some(SchedulerFilter::Short(_)) => {
            of_nodes("Lower the pod's requests, or add a node with room. To see what is free")
        }
        _ => Fix::run(
            "Relax the constraint that the scheduler names, or add a node that meets it. To read the constraint",
            format!("{} -o yaml", kubectl("get", &pod.subject())),
        ),
    }
}
