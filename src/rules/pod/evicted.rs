//! The kubelet evicted a pod.

use jiff::Timestamp;
use serde_json::json;

use super::PodRule;
use super::affected::Affected;
use super::commands::node_title;
use crate::facts::container::containers_of;
use crate::facts::logs::Pattern;
use crate::model::{Code, Effect, Finding, Fix, Found, Pod, Reason, Severity, Subject, quantity};
use crate::wording::words::{brief, count, some};

pub const CODE: Code = Code {
    id: "pod.evicted",
    effect: Effect::PodsFail,
    title: "The kubelet evicted a pod",
    fires: "A Failed pod has the reason Evicted: its node ran low on memory, disk or process IDs, or the pod passed its \
            own storage limit. It is a note once an hour has passed and the workload is whole again.",
    quiet: "Pods that a drain or a preemption removed, and those that ended with their node's shutdown.",
    advice: "Request what the pod really uses, since those furthest over their request go first, and bound what fills \
             the disk. The evicted Pod objects stay until they are deleted.",
};

pub const SHARED: Code = Code {
    id: "node.evictions",
    effect: Effect::Blocks,
    title: "A node has evicted the pods of several workloads",
    fires: "Within the last hour its kubelet evicted pods of two or more workloads, and it reports no pressure now.",
    quiet: "A node that is still under pressure, which has node.pressure, and pods that passed their own limit.",
    advice: "Find what used up the memory or disk, since the evictions may have stopped it only for now.",
};

pub(super) const RULE: PodRule =
    PodRule { applies: |_, pod| pod.status.phase == "Failed" && pod.status.reason == "Evicted", explain };

/// When a finished pod ended, as near as its status tells.
pub fn ended(pod: &Found<Pod>) -> Option<Timestamp> {
    containers_of(pod).filter_map(|container| container.exit()?.finished_at).max().max(pod.readiness_changed())
}

/// The message lists, unsorted, every container that is over its request. One that used little is only a victim.
fn largest_user(message: &str) -> Option<&str> {
    const LITTLE: f64 = (50 << 20) as f64;
    static USED: Pattern = Pattern::new(r"Container (?P<name>\S+) was using (?P<amount>\w+)");
    let users = USED.all(message).filter_map(|used| Some((used.get("name")?, quantity::parse(used.get("amount")?)?)));
    users.filter(|(_, bytes)| *bytes > LITTLE).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(name, _)| name)
}

fn own_limit(affected: &Affected, message: &str) -> Fix {
    static VOLUME: Pattern = Pattern::new(r#"EmptyDir volume "(?P<name>[^"]+)" exceeds"#);
    match VOLUME.find(message).and_then(|found| found.get("name")) {
        Some(name) => affected.edit(
            format!("Raise the sizeLimit of volume {name}, or write less to it"),
            json!({"volumes": [{"name": name, "emptyDir": {"sizeLimit": "FILL_IN_SIZE"}}]}),
        ),
        None => Fix::advice(
            "Raise the limit that the message names, or write less to logs, emptyDir and the container's own files",
        ),
    }
}

fn explain(affected: &Affected) -> Option<Finding> {
    let pod = *affected.pods.iter().max_by_key(|pod| ended(pod))?;
    let message = pod.status.message.as_str();
    let word_after = |phrase| Some(message.split_once(phrase)?.1.split([' ', ',', ']']).next()?.trim_end_matches('.'));
    let (node, low_on) = (node_title(pod), word_after("low on resource: "));
    let is_own_limit = message.contains("exceed") && low_on.is_none();
    let cause = match (low_on, word_after("had condition: [")) {
        (Some(resource), _) => format!("{node} ran low on {resource}"),
        (None, Some(condition)) => format!("{node} had {condition}"),
        _ if is_own_limit => "it used more local storage than its limit".into(),
        _ => format!("the kubelet on {node} evicted it"),
    };
    let greedy =
        largest_user(message).and_then(|name| containers_of(pod).find(|container| container.status.name == name));
    let fix = match (low_on, greedy) {
        (Some(resource @ ("memory" | "ephemeral-storage")), Some(container)) => {
            let text = format!(
                "Find why {} uses so much {resource}, and request and limit what it needs",
                container.status.name
            );
            let amount = json!({resource: "FILL_IN_SIZE"});
            affected.edit_container(text, &container, json!({"resources": {"requests": amount, "limits": amount}}))
        }
        _ if is_own_limit => own_limit(affected, message),
        _ => Fix::advice(format!("Free what is short on {node}, and give its pods requests that match their use")),
    };
    let mut finding = affected
        .finding(&CODE, format!("had {} evicted: {cause}", count(affected.pods.len(), "pod")))
        .reason(if is_own_limit { Reason::DiskFull } else { Reason::NodePressure })
        .since(affected.pods.iter().filter_map(|pod| ended(pod)).min())
        .detail("message", brief(message))
        .details(
            "nodes",
            Some(affected.nodes())
                .filter(|nodes| nodes.len() > 1)
                .map(|nodes| some(nodes.iter().map(|node| &node.name))),
        )
        .cite(pod.cite("status.reason"))
        .cite_all((!message.is_empty()).then(|| pod.cite("status.message")))
        .fix(fix)
        .fix(Fix::run("Then delete the evicted pods, which are only a record", affected.delete_pods()))
        .because_of(affected.nodes().into_iter().filter(|_| !is_own_limit), &[Effect::NodePressure]);
    let is_recent = affected.facts.age(ended(pod)).is_none_or(|age| age < 3600);
    // An eviction of long ago does not explain why the replacements are down now.
    if !is_recent && (affected.subject.kind != "Pod" || !affected.is_outage()) {
        finding.severity = Severity::Info;
        return Some(finding.effect(Effect::Leftover));
    }
    // The replacements have findings of their own if they fail.
    if !affected.siblings.is_empty() {
        finding.severity = Severity::Warning;
    }
    // A replacement is ready until it is evicted in turn.
    let finding = super::stays_up::verify(affected, None, 0, finding);
    let name = &pod.spec.node_name;
    let conditions = affected.facts.node(name).into_iter().flat_map(|node| &node.status.conditions);
    let is_over = !conditions.into_iter().any(|it| it.r#type.ends_with("Pressure") && it.is_true());
    let subject = Subject::node(name);
    let root = Finding::new(
        &SHARED,
        Severity::Info,
        subject.clone(),
        format!("Pods of several workloads were evicted: {cause}"),
    )
    .reason(Reason::NodePressure)
    .cite(pod.cite("status.reason"))
    .fix(Fix::advice(format!("Find what filled {node}, and give its pods requests and limits that match their use")))
    .verify(finding.verify.join(" && "));
    Some(finding.shares_cause((is_over && !is_own_limit && !name.is_empty()).then_some(root)))
}

#[cfg(test)]
mod tests {
    use crate::model::Severity;
    use crate::rules::pod::fixtures::*;
    use crate::testing::assert_says;

    #[test]
    fn names_the_pressure_and_is_a_note_when_old() {
        let status = "status: {phase: Failed, reason: Evicted, message: 'The node was low on resource: memory. Container web was using 3Gi'}";
        let recent = web(&restarted("Error", 137, "11:5")).with("Pod", POD, status).finding("pod.evicted");
        assert_says(&recent, "node a ran low on memory");
        let old = web(&restarted("Error", 137, "08:0")).with("Pod", POD, status).finding("pod.evicted");
        assert_eq!([recent.severity, old.severity], [Severity::Warning, Severity::Info]);
    }

    #[test]
    fn a_node_shutdown_is_no_eviction() {
        assert_eq!(web("").with("Pod", POD, "status: {phase: Failed, reason: Terminated}").codes("pod."), [""; 0]);
    }

    #[test]
    fn the_largest_user_is_blamed_and_a_small_one_never() {
        let small = "Container proxy was using 48Ki, request is 0.";
        assert_eq!(super::largest_user(&format!("{small} Container app was using 58Gi, request is 0.")), Some("app"));
        assert_eq!(super::largest_user(small), None);
    }
}
