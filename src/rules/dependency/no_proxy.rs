//! Calls to a Service fail from a node that has no kube-proxy, though other nodes have one.

use foldhash::HashSet;
use itertools::Itertools;

use super::text;
use crate::facts::Facts;
use crate::facts::dependencies::Call;
use crate::facts::logs::Sign;
use crate::facts::node_health::is_proxy;
use crate::model::{Code, Confidence, Effect, Finding, Fix, Found, Pod, Reason, Severity, Subject, in_namespace};
use crate::wording::shell::kubectl;
use crate::wording::words::some;

pub const CODE: Code = Code {
    id: "dependency.no-kube-proxy",
    effect: Effect::Blocks,
    title: "Calls to a Service fail from a node that has no kube-proxy",
    fires: "A pod logs that it cannot reach a Service that is well. Its node has no kube-proxy pod, and another node has.",
    quiet: "A cluster with no kube-proxy pod at all, a node whose pods log no failure, a headless Service, Windows and \
            Fargate nodes, and an input without all pods of kube-system.",
    advice: "Let kube-proxy run on the node: check its nodeSelector, affinity and tolerations.",
};

/// `unexplained` are the failing calls for which neither end is to blame.
pub fn check<'c, 'a: 'c>(facts: &Facts<'a>, unexplained: impl Iterator<Item = &'c Call<'a>>) -> Vec<Finding> {
    let proxies = in_namespace(&facts.snapshot.pods, "kube-system").iter().filter(|pod| is_proxy(pod)).collect_vec();
    let Some(example) = proxies.first().filter(|_| facts.coverage.is_complete("Pod", "kube-system")) else {
        return Vec::new();
    };
    let served: HashSet<&str> = proxies.iter().map(|pod| pod.spec.node_name.as_str()).collect();
    let is_cut_off = |call: &&Call| {
        let node = call.pod.spec.node_name.as_str();
        call.sign().is_some_and(|sign| sign != Sign::Slow)
            && call.target.service().is_some_and(|service| !service.is_headless())
            && !served.contains(node)
            && needs_a_proxy_pod(facts, node)
    };
    let by_node = unexplained.filter(is_cut_off).into_group_map_by(|call| call.pod.spec.node_name.to_string());
    let by_node = by_node.into_iter().sorted_by(|a, b| a.0.cmp(&b.0));
    by_node.map(|(node, calls)| explain(facts, &node, &calls, example)).collect()
}

/// Windows and Fargate nodes run kube-proxy outside any pod.
fn needs_a_proxy_pod(facts: &Facts, node: &str) -> bool {
    facts.node(node).is_some_and(|node| {
        node.labels().get("kubernetes.io/os") != Some("windows")
            && node.labels().get("eks.amazonaws.com/compute-type") != Some("fargate")
    })
}

fn explain(facts: &Facts, node: &str, calls: &[&Call], example: &Found<Pod>) -> Finding {
    let (subject, owner) = (Subject::node(node), facts.top_owner(example));
    let clients = calls.iter().map(|call| call.client.clone()).unique().collect_vec();
    let summary = format!("{subject} has no kube-proxy, so {} cannot reach new or changed Services", some(&clients));
    let fix = Fix::run(
        format!("Let kube-proxy run on {node}. Its node selector, its tolerations or its events say why it does not"),
        kubectl("describe", &owner),
    );
    let finding = Finding::new(&CODE, Severity::Warning, subject, summary)
        .reason(Reason::KubeProxyDown)
        .confidence(Confidence::Likely)
        .detail("peers", format!("node {} has the pod {}", example.spec.node_name, example.name()))
        .detail("unknown", "whether something else, such as the network plugin, stands in for it on this node")
        .related([owner])
        .cite(calls[0].pod.cite("spec.nodeName"))
        .fix(fix)
        .verify(text::recent_log(calls[0]))
        .explains(clients, &[Effect::CallsFail, Effect::PodsFail, Effect::Unwell]);
    text::prove(finding, calls[0])
}

#[cfg(test)]
mod tests {
    use crate::rules::dependency::testing::*;

    #[test]
    fn fires_only_for_a_failing_caller_on_a_node_that_lacks_what_others_have() {
        let fires = |proxy_on: &str, labels: &str, line: &str| {
            let dump = shop().with("Node", "a", &format!("metadata: {{labels: {{{labels}}}}}")).with(
                "Pod",
                "kube-system/kube-proxy-x",
                &format!("spec: {{nodeName: {proxy_on}}}"),
            );
            dump.logging("web", line).codes("dependency.").contains(&super::CODE.id)
        };
        let (linux, failure) = ("kubernetes.io/os: linux", "dial tcp 10.96.0.2:5432: connect: no route to host");
        assert!(fires("b", linux, failure));
        assert!(!fires("a", linux, failure));
        assert!(!fires("b", "kubernetes.io/os: windows", failure));
        assert!(!fires("b", linux, "GET /orders 200"));
    }
}
