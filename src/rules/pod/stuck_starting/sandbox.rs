//! Explains why the runtime cannot create a pod's sandbox. The fault is often the node's, so these findings link to
//! it.

use foldhash::HashSet;
use itertools::Itertools;
use serde_json::json;

use super::codes::CODE;
use crate::facts::node_health::{is_network_plugin, sandbox_reason};
use crate::facts::pulls;
use crate::facts::startup::{SandboxFault, awaits_sandbox};
use crate::model::Severity;
use crate::model::{Cluster, Effect, Event, Finding, Fix, Found, Reason, Subject, quantity};
use crate::rules::checks::recovery;
use crate::rules::pod::affected::Affected;
use crate::rules::pod::commands::node_title;
use crate::rules::pod::commands::pods_on_node;
use crate::rules::pod::image_pull;
use crate::rules::pod::start_memory;
use crate::wording::shell::kubectl;
use crate::wording::words::{brief, some};

/// What a finding about all nodes that fail for one reason is about.
pub fn fault_group(reason: Reason) -> Subject {
    Subject::new("Nodes", "", reason.as_str())
}

/// The runtime's error, without the layers and the sandbox's ID that come before it.
pub fn sandbox_message(event: &Event) -> String {
    let after_id = event.text().split_once("for sandbox \"").and_then(|(_, rest)| rest.split_once("\": "));
    brief(after_id.map_or(event.text(), |(_, error)| error))
}

/// The memory limit is too low for the runtime to set the pod up.
pub fn too_low_for_sandbox(affected: &Affected, message: String) -> Finding {
    let pod = affected.pod;
    let limited = pod
        .spec
        .all_containers()
        .filter_map(|(list, index, it)| Some((list, index, it, it.resources.limits.get("memory")?)));
    let lowest = limited.min_by_key(|(.., limit)| quantity::parse(limit).map(|bytes| bytes as u64));
    let stated = lowest.map(|(.., limit)| limit.to_string());
    if stated.as_deref().is_some_and(start_memory::is_ample) {
        return affected
            .finding(&CODE, "cannot start: it is OOM-killed while the runtime sets it up")
            .reason(Reason::MemoryLimit)
            .detail("message", message)
            .fix(start_memory::find_what_fills_it());
    }
    // `512m` is half a byte.
    let meant = stated.as_deref().and_then(|limit| limit.strip_suffix('m')).map(|number| format!("{number}Mi"));
    let size = json!({"memory": meant.as_deref().unwrap_or("FILL_IN_SIZE")});
    let text = "Give it a limit that it can start in, written with a unit such as Mi".to_string();
    let fix = match lowest {
        Some((list, _, it, _)) => {
            affected.edit(text, json!({list: [{"name": it.name, "resources": {"limits": size}}]}))
        }
        None => affected.apply(text, kubectl("set resources", &affected.subject) + " --limits=memory=FILL_IN_SIZE"),
    };
    let of = stated.as_ref().map(|limit| format!(" of {limit}")).unwrap_or_default();
    affected
        .finding(&CODE, format!("cannot start: its memory limit{of} is too low for the runtime to set it up"))
        .reason(Reason::MemoryLimit)
        .value("limit", stated)
        .detail("message", message)
        .cite_all(lowest.map(|(list, index, ..)| pod.cite(format!("spec.{list}[{index}].resources.limits.memory"))))
        .fix(fix)
}

pub fn explain(affected: &Affected, fault: SandboxFault, event: &Found<Event>) -> Finding {
    match fault {
        SandboxFault::Memory => too_low_for_sandbox(affected, sandbox_message(event)).cite(event.cite_text()),
        SandboxFault::PauseImage => pause_image(affected, event),
        _ => not_created(affected, fault, event),
    }
}

fn not_created(affected: &Affected, fault: SandboxFault, event: &Found<Event>) -> Finding {
    let (nodes, reason) = (affected.nodes(), sandbox_reason(fault));
    let place = if nodes.is_empty() { "its node".into() } else { some(nodes.iter().map(|node| &node.name)) };
    let (cause, advice) = match fault {
        SandboxFault::Addresses => (
            format!("the network plugin has no IP address left on {place}"),
            "Free or add pod addresses: enlarge the range or subnet, add nodes, or clear leaked leases. To see what holds them",
        ),
        SandboxFault::Network => {
            (format!("the network plugin fails on {place}"), "Repair the network plugin's pod on that node. To find it")
        }
        SandboxFault::OwnSettings => (
            format!("one of its own settings cannot be met on {place}"),
            "Create what the message names, or correct the pod. To see what runs there",
        ),
        SandboxFault::BranchInterface => (
            format!("it has security groups of its own, and gets no branch interface on {place}"),
            "Check its SecurityGroupPolicy, ENABLE_POD_ENI on aws-node, and that the instance type has a trunk interface. \
             To see what runs there",
        ),
        SandboxFault::RefusedAlone => (
            format!("the network plugin refuses it on {place}, and has connected newer pods there"),
            "Look for what the message names in the pod's annotations and its namespace's. To compare it with the others",
        ),
        SandboxFault::RuntimeDown => (
            format!("the runtime cannot create a sandbox on {place}"),
            "Repair the container runtime there. To see what else it affects",
        ),
        _ => (
            format!("the runtime cannot create a sandbox on {place}"),
            "If other new pods on the node fail too, read its container runtime's journal. If not, \
                 compare this pod's securityContext, sysctls and runtimeClassName with theirs. To see them",
        ),
    };
    let neighbours = pods_on_node(&affected.pod.spec.node_name);
    let is_own =
        matches!(fault, SandboxFault::OwnSettings | SandboxFault::BranchInterface | SandboxFault::RefusedAlone);
    let causes = reason.map(fault_group).into_iter().chain(nodes).filter(|_| !is_own);
    affected
        .finding(&CODE, format!("cannot start: {cause}"))
        .reason(reason)
        .detail("message", sandbox_message(event))
        .cite(event.cite_text())
        .cite(affected.pod.cite("status.phase"))
        .fix(Fix::run(advice, neighbours))
        .because_of(causes, &[Effect::NodeDown, Effect::NodePressure, Effect::Blocks])
}

fn pause_image(affected: &Affected, event: &Found<Event>) -> Finding {
    let image = event.text().split('"').find(|part| part.contains("pause") && !part.contains(' ')).unwrap_or("pause");
    let fix = Fix::advice(
        "Open the way from the node to that registry, or name a mirror's copy in the runtime's settings (sandbox_image in \
containerd, pause_image in CRI-O) and restart the runtime",
    );
    let complete = |finding: Finding| {
        finding
            .reason(pulls::classify(event.text(), image).and_then(image_pull::reason))
            .detail("message", sandbox_message(event))
            .cite(event.cite_text())
            .fix(fix.clone())
    };
    let cause = format!("cannot pull {image}, the image that every pod's sandbox runs");
    let root =
        Finding::new(&image_pull::SHARED, Severity::Info, Subject::new("Image", "", image), format!("Nodes {cause}"));
    complete(affected.finding(&CODE, format!("cannot start: {} {cause}", node_title(affected.pod))))
        .shares_cause(complete(root).verify(recovery(&affected.subject)))
}

/// Where the input names no nodes, a failing network plugin is the likely reason why pods get no sandbox.
pub fn link_to_network_plugin(cluster: &Cluster, findings: &mut [Finding]) {
    let unplaced = || cluster.pods.iter().filter(|pod| !pod.knows("spec.nodeName") && !pod.is_ready());
    let plugins = unplaced().filter(|pod| is_network_plugin(pod)).map(|pod| cluster.top_owner(pod));
    let plugins = plugins.unique().take(5).collect_vec();
    let waiting = unplaced().filter(|pod| !plugins.is_empty() && awaits_sandbox(pod) && !is_network_plugin(pod));
    let waiting: HashSet<_> = waiting.map(|pod| cluster.top_owner(pod)).collect();
    for finding in findings.iter_mut().filter(|it| it.code == CODE.id && waiting.contains(&it.subject)) {
        if matches!(finding.reason, None | Some(Reason::NetworkPlugin)) {
            *finding = finding.clone().perhaps_because_of(plugins.clone(), &[Effect::PodsFail]);
        }
    }
}
