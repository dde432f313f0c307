//! A network policy stops a call that a workload makes.

use itertools::Itertools;

use super::policy_fix::{self, AdmitFor};
use super::text;
use crate::facts::Facts;
use crate::facts::dependencies::{Call, CallObstacle};
use crate::facts::policy::{Block, Connection, Direction, End};
use crate::model::{Code, Confidence, Effect, Finding, Fix, Reason, Subject};
use crate::wording::policy::admitted;
use crate::wording::words::some;

pub const CODE: Code = Code {
    id: "dependency.policy-blocks",
    effect: Effect::Blocks,
    title: "A network policy stops a call that a workload makes",
    fires: "Policies isolate the client for egress or the server for ingress, and no rule admits the connection or the \
            DNS lookup before it. The call is in the client's settings or its log.",
    quiet: "A connection that nothing tries, pods on the host network, and namespaces whose policies were not all collected.",
    advice: "Add a policy that admits the connection. Its port is the pod's, not the Service's.",
};

/// How many different connections one finding mends.
const MOST_FIXES: usize = 3;

/// The policy to blame. None where the Service's port is closed to everyone, which is a finding on the Service.
pub fn policy<'a>(facts: &Facts<'a>, call: &Call<'a>, block: &Block<'a>) -> Option<Subject> {
    let from_anyone = Connection { from: End::Anyone, ..block.connection.clone() };
    let has_one_port = call.services(facts).iter().any(|service| service.spec.ports.len() == 1);
    let is_closed = has_one_port
        && !is_dns(block)
        && block.direction == Direction::Ingress
        && facts.blocking(&from_anyone, &[]).is_some();
    block.policies.first().filter(|_| !is_closed).map(|policy| policy.subject())
}

fn is_dns(block: &Block) -> bool {
    block.connection.protocol.0 == "UDP" && matches!(block.connection.port, 53 | 1053 | 5353)
}

/// A finding for each direction.
pub fn check<'a>(facts: &Facts<'a>, calls: &[&Call<'a>]) -> Vec<Finding> {
    let blocked = calls.iter().filter_map(|call| match &call.obstacle {
        Some(CallObstacle::Policy(block)) => Some((*call, &**block)),
        _ => None,
    });
    let (ingress, egress): (Vec<_>, Vec<_>) = blocked.partition(|(_, block)| block.direction == Direction::Ingress);
    [ingress, egress].iter().filter_map(|blocked| finding(facts, blocked)).collect()
}

fn finding<'a>(facts: &Facts<'a>, blocked: &[(&Call<'a>, &Block<'a>)]) -> Option<Finding> {
    let (first, block) = *blocked.first()?;
    let (policy, direction) = (block.policies.first()?, block.direction);
    let calls = blocked.iter().map(|(call, _)| *call).collect_vec();
    let destination = |call: &Call, block: &Block| {
        let name = if is_dns(block) { "cluster DNS".into() } else { text::target(call) };
        format!("{name} on port {}/{}", block.connection.port, block.connection.protocol)
    };
    let to_first = blocked.iter().filter(|(call, other)| destination(call, other) == destination(first, block));
    let summary = format!(
        "{} keeps {} from {}",
        policy.subject(),
        text::clients(&to_first.map(|(call, _)| *call).collect_vec()),
        destination(first, block)
    );
    let others = blocked.iter().map(|(call, block)| destination(call, block)).unique().skip(1).collect_vec();
    let is_for_all =
        |block: &Block| is_dns(block) && (direction == Direction::Ingress || policy.spec.pod_selector.is_empty());
    let distinct = blocked
        .iter()
        .unique_by(|(call, block)| (destination(call, block), (!is_for_all(block)).then_some(&call.client)));
    let fixes = distinct.take(MOST_FIXES).map(|(call, block)| {
        let (scope, client) = match is_dns(block) {
            true if is_for_all(block) => (AdmitFor::WholePolicy, "the pods".into()),
            true => (AdmitFor::WholePolicy, call.client.to_string()),
            false => (AdmitFor::Workload, call.client.to_string()),
        };
        let text = format!("Let {client} reach {}", destination(call, block));
        policy_fix::admit(facts, block, scope, text.clone()).unwrap_or(Fix::advice(text))
    });
    let rules = format!("spec.{}", direction.field());
    let finding = Finding::new(&CODE, text::severity(&calls), policy.subject(), summary)
        .keyed(direction.field())
        .reason(if direction == Direction::Ingress { Reason::PolicyIngress } else { Reason::PolicyEgress })
        .confidence(if first.failure.is_some() { Confidence::Confirmed } else { Confidence::Likely })
        .since(policy.metadata.creation_timestamp)
        .value("port", block.connection.port)
        .details(
            "isolated by",
            (block.policies.len() > 1).then(|| some(block.policies.iter().map(|policy| policy.name()))),
        )
        .details("admits", admitted(block.rules()))
        .detail("also stops", some(others))
        .details(
            "unknown",
            first.failure.is_none().then(|| "whether the network plugin enforces it; no log shows a failure".into()),
        )
        .related(calls.iter().map(|call| call.client.clone()).unique())
        .cite(policy.cite("metadata.name"))
        .cite(policy.cite_absent(rules))
        .fixes(fixes)
        .verify(text::recent_log(first));
    Some(text::prove(finding, first))
}

#[cfg(test)]
mod tests {
    use crate::model::Reason;
    use crate::rules::dependency::testing::*;
    use crate::testing::{Dump, assert_says};

    const TIMED_OUT: &str = "FATAL dial tcp 10.96.0.2:5432: i/o timeout";
    const DNS: &str = "{to: [{namespaceSelector: {}}], ports: [{port: 53, protocol: UDP}]}";

    fn with_egress(rules: &str) -> Dump {
        shop().with(
            "NetworkPolicy",
            "shop/out",
            &format!("spec: {{podSelector: {{}}, policyTypes: [Egress], egress: [{rules}]}}"),
        )
    }

    fn admitting(peer: &str) -> Dump {
        let spec = format!("spec: {{podSelector: {{matchLabels: {{app: store}}}}, ingress: [{{from: [{peer}]}}]}}");
        shop().with("NetworkPolicy", "shop/in", &spec)
    }

    #[test]
    fn a_policy_that_admits_only_the_namespace_cuts_off_dns() {
        let root =
            with_egress("{to: [{podSelector: {}}]}").crashed("web", "Error: getaddrinfo EAI_AGAIN store").only_root();
        assert_eq!(root.reason, Some(Reason::PolicyEgress));
        assert_says(&root, "keeps Deployment shop/web from cluster DNS on port 53/UDP");
        assert_says(&root, "policies admit the connection to port 53/UDP");
    }

    #[test]
    fn the_fix_opens_both_sides() {
        let dump = admitting("{podSelector: {matchLabels: {app: api}}}");
        let root = dump.clone().crashed("web", TIMED_OUT).only_root();
        assert_eq!(root.reason, Some(Reason::PolicyIngress));
        assert_says(&root, "in: pods app=api of its own namespace, on any port");
        let both = dump.with(
            "NetworkPolicy",
            "shop/out",
            &format!("spec: {{podSelector: {{}}, policyTypes: [Egress], egress: [{DNS}]}}"),
        );
        let command = both.crashed("web", TIMED_OUT).only_root().fix[0].command.clone().unwrap();
        assert!(command.contains("allow-web-to-store") && command.contains("allow-store-from-web"), "{command}");
    }

    #[test]
    fn is_quiet_for_each_way_of_admitting_the_call() {
        let dumps = [
            admitting("{podSelector: {matchLabels: {app: web}}}"),
            admitting("{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: shop}}}"),
            admitting("{namespaceSelector: {matchLabels: {not: collected}}}"),
            admitting("{ipBlock: {cidr: 10.0.0.0/8}}"),
            with_egress(&format!("{DNS}, {{ports: [{{port: 5000, endPort: 6000}}]}}")),
        ];
        for dump in dumps {
            assert_eq!(dump.calling("web", "store:5432").codes(""), [""; 0]);
        }
        let excepted = admitting("{ipBlock: {cidr: 10.0.0.0/8, except: [10.0.0.0/24]}}");
        assert_eq!(excepted.calling("web", "store:5432").codes(""), [super::CODE.id]);
    }

    #[test]
    fn no_policy_is_printed_that_would_select_another_workloads_pods() {
        let dump = admitting("{podSelector: {matchLabels: {app: api}}}").crashed("web", TIMED_OUT);
        assert!(dump.only_root().fix[0].command.is_some());
        assert_eq!(dump.app("shop/other", "app: web, tier: other").finding(super::CODE.id).fix[0].command, None);
    }

    #[test]
    fn a_cache_on_the_node_takes_the_lookups() {
        let dump = with_egress("{to: [{ipBlock: {cidr: 169.254.20.10/32}}]}, {to: [{podSelector: {}}]}")
            .calling("web", "store:5432")
            .app("kube-system/dns", "k8s-app: kube-dns");
        assert_eq!(dump.codes("dependency."), [super::CODE.id]);
        assert_eq!(dump.app("kube-system/cache", "k8s-app: node-local-dns").codes("dependency."), [""; 0]);
    }
}
