//! Failures gather on one node, while the same workloads are well elsewhere.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::facts::Facts;
use crate::model::{Code, Confidence, Effect, Finding, Fix, Found, PATIENCE, Pod, Severity, Subject, Truth};
use crate::rules::checks;
use crate::wording::shell::kubectl;
use crate::wording::words::{count, some};

pub const CODE: Code = Code {
    id: "node.failures-gather",
    effect: Effect::NodeDown,
    title: "Failures gather on one node",
    fires: "Three or more workloads have pods that fail on this node alone, and ready pods of the same revision on \
            other nodes. They are at least half of its pods that have such peers.",
    quiet: "Pods that are starting, and workloads that fail everywhere or have no pod elsewhere.",
    advice: "Move the failing pods off the node, and then look at its network, disk and clock.",
};

pub fn check(facts: &Facts, known: &[Finding]) -> Vec<Finding> {
    let is_failing = |pod: &&Found<Pod>| {
        (pod.readiness() == Truth::No && pod.is_active() && !pod.spec.node_name.is_empty())
            && facts.age(pod.readiness_changed()).is_some_and(|age| age >= PATIENCE)
    };
    let mut by_node = BTreeMap::<_, Vec<_>>::new();
    facts.pods.iter().filter(is_failing).for_each(|pod| by_node.entry(&*pod.spec.node_name).or_default().push(pod));
    by_node.retain(|_, pods| pods.len() >= 3);
    for finding in known {
        by_node.remove(&*finding.subject.name);
    }
    if by_node.is_empty() {
        return Vec::new();
    }
    // For each controller, the nodes of its ready pods and of its failing ones, at most two of each.
    let mut places = BTreeMap::<_, [Vec<&str>; 2]>::new();
    for pod in facts.pods.iter().filter(|pod| pod.is_ready() || is_failing(pod)) {
        let nodes = &mut places.entry(controller(pod)).or_default()[usize::from(!pod.is_ready())];
        if nodes.len() < 2 && !nodes.contains(&&*pod.spec.node_name) {
            nodes.push(&pod.spec.node_name);
        }
    }
    let explain = |(name, pods): (&str, Vec<&Found<Pod>>)| {
        let has_peers = |pod: &Found<Pod>| {
            places.get(&controller(pod)).is_some_and(|[ready, _]| ready.iter().any(|it| *it != name))
        };
        let fails_only_here = |pod: &&Found<Pod>| has_peers(pod) && places[&controller(pod)][1] == [name];
        let pods = pods.into_iter().filter(fails_only_here).unique_by(|pod| controller(pod)).collect_vec();
        let well = facts
            .pods_on(name)
            .into_iter()
            .filter(|pod| pod.is_ready() && !pod.spec.host_network && has_peers(pod))
            .count();
        (pods.len() >= well.max(3)).then(|| finding(facts, name, &pods))
    };
    by_node.into_iter().filter_map(explain).collect()
}

/// Pods of one controller and revision are alike.
fn controller(pod: &Found<Pod>) -> (&str, &str, Option<&str>) {
    (
        pod.namespace(),
        pod.metadata.owner().map_or(pod.name(), |owner| &owner.name),
        pod.labels().get("controller-revision-hash"),
    )
}

fn finding(facts: &Facts, name: &str, pods: &[&Found<Pod>]) -> Finding {
    let (subject, owners) = (Subject::node(name), pods.iter().map(|pod| facts.top_owner(pod)).collect_vec());
    let summary = format!(
        "{subject} is the only node where {} fail; their pods on other nodes are ready",
        count(owners.len(), "workload")
    );
    Finding::new(&CODE, Severity::Warning, subject.clone(), summary)
        .confidence(Confidence::Likely)
        .since(pods.iter().filter_map(|pod| pod.readiness_changed()).min())
        .detail("workloads", some(&owners))
        .cite_all(pods.iter().take(3).map(|pod| pod.cite("spec.nodeName")))
        .fix(Fix::run(
            "Keep new pods off it, and check its network, disk and clock. Delete the failing pods to move them",
            kubectl("cordon", &subject),
        ))
        .verify(checks::pods_on_node_are_ready(name))
        .explains(owners, &[Effect::PodsFail])
}

#[cfg(test)]
mod tests {
    use crate::rules::pod::fixtures::*;
    use crate::testing::Dump;

    fn spread(failing_on: [&str; 3]) -> Dump {
        ["cart", "mail", "shop"].iter().zip(failing_on).fold(Dump::new(), |dump, (app, failing)| {
            ["a", "b"].iter().fold(dump, |dump, node| {
                let own = format!(
                    "{{metadata: {{ownerReferences: [{{kind: ReplicaSet, name: {app}}}]}}, spec: {{nodeName: {node}}}}}"
                );
                let (name, state) = (
                    format!("x/{app}-{node}"),
                    if *node == failing { status(&crashing("Error", 1)) } else { READY.into() },
                );
                dump.with("Pod", &name, &own).with("Pod", &name, &state)
            })
        })
    }

    #[test]
    fn three_workloads_that_fail_on_one_node_point_to_it() {
        assert_eq!(spread(["a"; 3]).codes("")[0], "node.failures-gather");
        assert_eq!(spread(["a", "a", "b"]).codes("node."), [""; 0]);
    }
}
