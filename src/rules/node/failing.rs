//! A node is not ready, or says Ready while a part of it has failed.

use foldhash::HashSet;
use itertools::Itertools;

use super::pods::movable_pods;
use super::units;
use crate::facts::Facts;
use crate::facts::node_health::{NodeFault, NodeSign, is_network_plugin};
use crate::facts::placement::is_control_plane;
use crate::facts::volumes::claim_names;
use crate::model::{Code, Confidence, Effect, Finding, Fix, Found, Node, Pod, Reason, Severity, Subject, clock, find};
use crate::rules::checks;
use crate::rules::pod::{self, logs};
use crate::wording::shell::{self, kubectl, sh};
use crate::wording::words::{brief, count, some};

pub const NOT_READY: Code = Code {
    id: "node.not-ready",
    effect: Effect::NodeDown,
    title: "A node is not ready",
    fires: "Its Ready condition is False (the kubelet reports a fault) or Unknown (the kubelet is silent). It is a note \
            for a node with no pods to lose that is under five minutes old or is being removed.",
    quiet: "A cordoned node that is ready. The pods of a silent node get no findings of their own, since their container \
            statuses are only the last that was heard.",
    advice: "Check the machine, then the kubelet and the container runtime. If the machine is gone, mark the Node out of \
             service so that its pods and volumes move at once.",
};

pub const FAILING: Code = Code {
    id: "node.failing",
    effect: Effect::NodeDown,
    title: "A node says Ready, but a part of it has failed",
    fires: "Its kubelet, runtime, kube-proxy or network plugin is stopped, as a systemd unit, a lease, a pod or the \
            NetworkUnavailable condition shows; or new pods on it get no sandbox or no address.",
    quiet: "A unit that the node does not use, an error from before the part came back, and a plugin that is starting.",
    advice: "Start or repair that part. Until then, cordon the node: the scheduler still sends pods to it.",
};

pub fn cause(fault: &NodeFault) -> String {
    match (fault.reason, fault.signs[0]) {
        (Some(Reason::KubeProxyDown), _) => {
            "kube-proxy does not run, so pods there cannot reach new or changed Services".into()
        }
        (_, NodeSign::Unit(unit)) if unit.active == "inactive" => format!("{} is stopped", unit.name),
        (_, NodeSign::Unit(unit)) => format!("{} has failed", unit.name),
        (Some(Reason::KubeletDown), _) => "its kubelet stopped reporting".into(),
        (Some(Reason::RuntimeDown), _) => "its container runtime does not answer".into(),
        (Some(Reason::NetworkPlugin), NodeSign::Sandbox(..)) => "its network plugin fails to connect new pods".into(),
        (Some(Reason::NetworkPlugin), _) => "its network plugin is not running".into(),
        (Some(Reason::PodAddresses), _) => "its network plugin has no IP address left for new pods".into(),
        _ if is_unexplained(fault) => "the input does not tell why".into(),
        _ => "its kubelet reports a fault".into(),
    }
}

/// A table's row says NotReady both for a silent kubelet and for one that reports a fault.
fn is_unexplained(fault: &NodeFault) -> bool {
    fault.reason.is_none() && matches!(fault.signs[0], NodeSign::Condition(_, ready) if ready.words().is_empty())
}

fn advice(fault: &NodeFault) -> &'static str {
    match fault.reason {
        None if is_unexplained(fault) => "Read why in its Ready condition",
        Some(Reason::KubeletDown) => {
            "Check that the machine runs and reaches the API server, then `systemctl status kubelet` on it"
        }
        Some(Reason::RuntimeDown) => "Restart the container runtime on it, and read its journal",
        Some(Reason::NetworkPlugin) => "Install the network plugin, or repair its pod on this node",
        Some(Reason::KubeProxyDown) => "Repair the kube-proxy pod on this node",
        Some(Reason::PodAddresses) => {
            "Free or add pod addresses: enlarge the range or subnet, add a node elsewhere, or clear leaked leases"
        }
        _ => {
            "On the node, search `journalctl -u kubelet` for this message, and repair the part that it \
                 names. To see all its conditions"
        }
    }
}

/// The Services that have pods, and no ready one.
pub fn services_down(facts: &Facts) -> HashSet<Subject> {
    let unready = facts.pods.iter().filter(|pod| !pod.is_ready()).flat_map(|pod| facts.services_of(pod));
    let services = unready.unique_by(|it| (it.namespace(), it.name()));
    services.filter(|it| !facts.pods_of_service(it).iter().any(|pod| pod.is_ready())).map(|it| it.subject()).collect()
}

fn severity(facts: &Facts, fault: &NodeFault, pods: &[&Found<Pod>], down: &HashSet<Subject>) -> Severity {
    let empties_a_service =
        || pods.iter().flat_map(|pod| facts.services_of(pod)).any(|it| down.contains(&it.subject()));
    let is_joining_or_leaving = fault.node.is_some_and(|node| {
        let removers = ["ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted"];
        let is_new = facts.age(node.metadata.creation_timestamp).is_some_and(|age| age < 300);
        (is_new && fault.reason != Some(Reason::KubeletDown) && !is_unexplained(fault)
            || node.spec.unschedulable && !is_control_plane(node))
            || node.metadata.deletion_timestamp.is_some()
            || node.spec.taints.iter().any(|taint| removers.contains(&taint.key.as_str()))
    });
    match fault.signs[0] {
        _ if pods.is_empty() && is_joining_or_leaving => Severity::Info,
        // Its pods still count as ready, so traffic goes on being sent to them.
        NodeSign::Unit(_) | NodeSign::Agent(_) if !pods.is_empty() => Severity::Critical,
        _ if empties_a_service() => Severity::Critical,
        _ => Severity::Warning,
    }
}

/// `down` is what [`services_down`] gives.
pub fn explain<'a>(facts: &Facts<'a>, fault: &NodeFault<'a>, down: &HashSet<Subject>) -> Finding {
    let subject = Subject::node(if fault.name.is_empty() { "(unnamed)" } else { fault.name });
    let pods = if fault.name.is_empty() { Vec::new() } else { movable_pods(facts, fault.name) };
    let is_down = fault.node.is_some_and(|node| node.is_down());
    let (code, state) = match fault.node {
        _ if is_down => (&NOT_READY, "is not ready:"),
        Some(_) => (&FAILING, "says Ready, but"),
        None => (&FAILING, "has a fault:"),
    };
    let owners = pods.iter().map(|pod| facts.top_owner(pod)).unique().collect_vec();
    let unit = fault.signs.iter().find_map(|sign| if let NodeSign::Unit(unit) = sign { Some(*unit) } else { None });
    let mut finding = Finding::new(
        code,
        severity(facts, fault, &pods, down),
        subject.clone(),
        format!("{subject} {state} {}", cause(fault)),
    )
    .reason(fault.reason)
    .since(fault.since)
    .details("pods", (!pods.is_empty()).then(|| format!("{} of {}", count(pods.len(), "pod"), some(&owners))))
    .fix(unit.map_or_else(|| Fix::run(advice(fault), kubectl("describe", &subject)), units::start));
    finding = fault
        .signs
        .iter()
        .unique_by(|sign| std::mem::discriminant(*sign))
        .fold(finding, |it, sign| prove(facts, it, sign));
    finding = plugin_log(facts, finding, fault);
    let has_none_ready = |owner: &&Subject| facts.workload(owner).is_some_and(|it| it.status.ready_replicas == 0);
    finding = finding.related(owners.iter().filter(|_| is_down).filter(has_none_ready).cloned());
    match fault.reason {
        Some(Reason::KubeletDown) if is_down && unit.is_none() => finding = silence(facts, finding, fault, &pods),
        Some(Reason::PodAddresses) => finding = finding.effect(Effect::Blocks),
        Some(Reason::KubeProxyDown) => finding.affects = owners,
        _ => {}
    }
    if matches!(fault.signs[0], NodeSign::Lease(..)) {
        finding = finding.confidence(Confidence::Likely);
    }
    let cordon = Fix::run("Until then, keep new pods off it", kubectl("cordon", &subject));
    let verify = match unit {
        _ if is_down => checks::condition(&subject, "Ready"),
        Some(unit) => units::check(unit),
        None => checks::pods_on_node_are_ready(fault.name),
    };
    let finding = finding.verify(verify);
    match fault.agent() {
        Some(agent) if pod::reason_of(facts, agent).is_some_and(is_not_of_the_node) => {
            finding.because_of([facts.top_owner(agent)], &[Effect::PodsFail])
        }
        agent => finding
            .fixes(would_cordon_help(facts, fault).then_some(cordon))
            .explains(agent.map(|agent| facts.top_owner(agent)), &[Effect::PodsFail]),
    }
}

/// Whether the node still takes pods, the proof is more than one workload's error, and another node can take them.
fn would_cordon_help<'a>(facts: &Facts<'a>, fault: &NodeFault<'a>) -> bool {
    let is_open = |node: &Found<Node>| !node.is_down() && !node.spec.unschedulable;
    let owners = fault.signs.iter().map(|sign| match sign {
        NodeSign::Sandbox(pod, _) => Some(facts.top_owner(pod)),
        _ => None,
    });
    let is_one_workloads = matches!(owners.dedup().exactly_one(), Ok(Some(_)));
    let takes_pods =
        |node: &Found<Node>| is_open(node) && node.spec.taints.iter().all(|it| it.effect == "PreferNoSchedule");
    fault.node.is_some_and(is_open)
        && !is_one_workloads
        && facts.nodes.iter().any(|node| node.name() != fault.name && takes_pods(node))
}

/// Whether the fault of a node's agent lies in the agent's workload or registry, and not on the node.
fn is_not_of_the_node(reason: Reason) -> bool {
    use Reason::*;
    matches!(
        reason,
        ImageNotFound
            | ImageDenied
            | ImageRateLimit
            | ImageFormat
            | RegistryUnreachable
            | SecretMissing
            | ConfigMissing
            | KeyMissing
            | MemoryLimit
            | Forbidden
    )
}

fn prove(facts: &Facts, finding: Finding, sign: &NodeSign) -> Finding {
    match *sign {
        NodeSign::Unit(unit) => {
            let error = units::last_error(unit);
            finding
                .details("log", error.map(|(_, line)| brief(line.split_once("]: ").map_or(line, |(_, text)| text))))
                .cite(unit.state_line.clone())
                .cite_all(error.map(|(number, line)| unit.text.cite(number, line)))
        }
        NodeSign::Condition(index, condition) => {
            let node = facts.node(&finding.subject.name);
            let fields = ["status", "message"].into_iter().take(if condition.message.is_empty() { 1 } else { 2 });
            finding
                .detail("message", brief(&condition.message))
                .cite_all(fields.filter_map(|field| Some(node?.cite(format!("status.conditions[{index}].{field}")))))
        }
        NodeSign::Lease(lease, lag) => finding
            .detail("lease", format!("last renewed {} before those of other nodes", clock::duration(lag)))
            .cite(lease.cite("spec.renewTime")),
        NodeSign::Agent(pod) => finding
            .related([pod.subject()])
            .detail("agent", format!("{} is not ready", pod.subject()))
            .cite(pod.cite_absent("status.containerStatuses")),
        NodeSign::Sandbox(_, event) => {
            finding.detail("message", pod::stuck_starting::sandbox_message(event)).cite(event.cite_text())
        }
    }
}

/// The plugin's own log says why it has no address or cannot start.
fn plugin_log<'a>(facts: &Facts<'a>, finding: Finding, fault: &NodeFault<'a>) -> Finding {
    let is_network = matches!(fault.reason, Some(Reason::PodAddresses | Reason::NetworkPlugin));
    let plugin = || facts.pods_on(fault.name).into_iter().find(|pod| is_network && is_network_plugin(pod));
    let Some(pod) = fault.agent().or_else(plugin) else { return finding };
    let excerpts = pod.spec.all_containers().map(|(.., it)| logs::excerpt(facts, pod, &it.name, !pod.is_ready()));
    let log = excerpts.into_iter().find(|log| log.error.is_some()).unwrap_or_default();
    finding.details("log", log.error).cite_all(log.lines)
}

fn silence(facts: &Facts, finding: Finding, fault: &NodeFault, pods: &[&Found<Pod>]) -> Finding {
    // Other pods are replaced by themselves, so the taint would add only the risk of two writers.
    let is_tied = |pod: &&Found<Pod>| claim_names(pod).next().is_some() || facts.top_owner(pod).kind == "StatefulSet";
    let lease = find(&facts.leases, "Lease", "kube-node-lease", fault.name);
    let heartbeat = || fault.node?.status.conditions.iter().filter_map(|it| it.last_heartbeat_time).max();
    let heard = facts.age(lease.and_then(|lease| lease.spec.renew_time).or_else(heartbeat));
    let release = Fix::run(
        "Only if the machine is powered off, release its pods and volumes now; remove the taint when it is back",
        // `taint` takes no `node/NAME`.
        sh!(
            "kubectl taint nodes {} node.kubernetes.io/out-of-service=nodeshutdown:NoExecute",
            shell::name(fault.name, "FILL_IN_NODE")
        ),
    );
    let stale = "the pods' probes: the node controller marked them not ready, and their container statuses are stale";
    finding
        .details("last heard", heard.map(|age| format!("{} before the capture", clock::duration(age))))
        .rule_out((!pods.is_empty()).then_some(stale))
        .fixes(pods.iter().any(is_tied).then_some(release))
}
