//! Network policies admit no traffic to a Service's pods.

use itertools::Itertools;

use super::chain::{Chain, with_clients};
use crate::facts::policy::{Block, Connection, End};
use crate::facts::ports;
use crate::facts::scaling::FRESH;
use crate::model::NetworkPolicy;
use crate::model::{Code, Confidence, Effect, Finding, Fix, Found, Pod, Reason, ServicePort, Severity, equal_range};
use crate::rules::Verdict;
use crate::rules::dependency::policy_fix::{self, AdmitFor};
use crate::rules::dependency::text;
use crate::wording::shell;
use crate::wording::words::some;

pub const CODE: Code = Code {
    id: "service.network-policy-blocks",
    effect: Effect::NoEndpoints,
    title: "Network policies admit no traffic to a Service's pods",
    fires: "Policies isolate every ready pod for ingress, and no rule of any of them admits the pod's port. It is info while another port is admitted, and a warning when no client is seen to fail and the policy is old: much older than the Service, or no fresh change where there are logs.",
    quiet: "Egress-only policies, a rule that admits the port from anywhere at all, and pods on the host network.",
    advice: "Add a policy that admits the pod's port, which is the target port and not the Service's.",
};

pub fn check(chain: &Chain, verdict: &mut Verdict) -> Option<Finding> {
    let (cluster, service) = (chain.cluster, chain.service);
    // A policy that was not collected could be the one that admits the traffic.
    let pod = chain.ready_pods().next().filter(|_| verdict.needs(cluster, "NetworkPolicy", service.namespace()))?;
    let closed =
        service.spec.ports.iter().filter(|port| chain.ready_pods().all(|pod| closing(chain, pod, port).is_some()));
    let blocks = closed.filter_map(|port| Some((port, closing(chain, pod, port)?))).collect_vec();
    let (_, block) = blocks.first()?;
    let first = block.policies.first()?;
    let failing = blocks.iter().flat_map(|(port, _)| chain.failing_calls(Some(port))).collect_vec();
    let has_logs = !equal_range(&cluster.logs, |log| log.source.namespace.as_str().cmp(service.namespace())).is_empty();
    let (severity, effect) = match blocks.len() == service.spec.ports.len() {
        _ if !failing.is_empty() => (Severity::Critical, CODE.effect),
        false => (Severity::Info, CODE.effect),
        true if !is_old(chain, first, has_logs) => (Severity::Critical, CODE.effect),
        // Not every network plugin enforces policies, and a pod may be isolated on purpose.
        true => (Severity::Warning, if has_logs { Effect::Leftover } else { CODE.effect }),
    };
    let targets =
        blocks.iter().map(|(_, block)| format!("{}/{}", block.connection.port, block.connection.protocol)).join(", ");
    let fixes = blocks.iter().flat_map(|(port, block)| admit_clients(chain, port, block));
    let unknown = "whether the network plugin enforces policies, or has policies of its own that admit the traffic";
    let finding = chain
        .finding(
            &CODE,
            severity,
            format_args!("has ready endpoints, but no network policy admits traffic to their port {targets}"),
        )
        .effect(effect)
        .reason(Reason::PolicyIngress)
        .confidence(if failing.is_empty() { Confidence::Likely } else { Confidence::Confirmed })
        .detail("isolated by", some(block.policies.iter().map(|policy| policy.name())))
        .details("admits", crate::wording::policy::admitted(block.rules()))
        .details("unknown", failing.is_empty().then(|| unknown.into()))
        .related([first.subject()])
        .cite(first.cite("metadata.name"))
        .cite(first.cite("spec.podSelector"))
        .fixes(fixes)
        .verify_instead(match failing.first() {
            Some(call) => text::recent_log(call),
            None => shell::kubectl_in(service.namespace()) + " describe networkpolicies",
        });
    Some(with_clients(finding, &failing))
}

/// A fix for each known client of a port, the failing ones first. Where none is known, the reader has to name it.
fn admit_clients<'a>(chain: &Chain<'_, 'a>, port: &ServicePort, closed: &Block<'a>) -> Vec<Fix> {
    const MOST_CLIENTS: usize = 3;
    let facts = chain.cluster;
    let admit = |block: &Block<'a>, text: String| {
        policy_fix::admit(facts, block, AdmitFor::Workload, text.clone()).unwrap_or(Fix::advice(text))
    };
    let configured = facts.dependencies().to(&chain.service.subject()).filter(|call| call.service_port() == Some(port));
    let calls = chain.failing_calls(Some(port)).into_iter().chain(configured).unique_by(|call| &call.client);
    let fixes = calls.take(MOST_CLIENTS).filter_map(|call| {
        let block = facts.blocking(&Connection { from: End::Pod(call.pod), ..closed.connection.clone() }, &[])?;
        Some(admit(&block, format!("Let {} reach port {}", call.client, block.connection.port)))
    });
    let fixes = fixes.collect_vec();
    if !fixes.is_empty() {
        return fixes;
    }
    let text = format!(
        "Admit port {} from its client, which the input does not name. One in another namespace needs a namespaceSelector too",
        closed.connection.port
    );
    vec![admit(closed, text)]
}

/// What closes a port of a pod to every client.
fn closing<'a>(chain: &Chain<'_, 'a>, pod: &'a Found<Pod>, port: &ServicePort) -> Option<Block<'a>> {
    let target = ports::resolve(chain.cluster, &pod.spec, port)?;
    let connection = Connection { from: End::Anyone, to: End::Pod(pod), port: target, protocol: port.protocol.clone() };
    chain.cluster.blocking(&connection, &[])
}

/// With logs in which no client fails, a policy is old unless it is a fresh change to the Service. Without logs, it
/// has to be much older than the Service.
fn is_old(chain: &Chain, policy: &Found<NetworkPolicy>, has_logs: bool) -> bool {
    let writes = policy.metadata.managed_fields.iter().filter_map(|write| write.time);
    let age = chain.cluster.age(writes.chain(policy.metadata.creation_timestamp).max());
    let service_age = chain.cluster.age(chain.service.metadata.creation_timestamp);
    let longest =
        if has_logs { Some(service_age.unwrap_or(FRESH).min(FRESH)) } else { service_age.map(|age| age + FRESH) };
    age.zip(longest).is_some_and(|(age, longest)| age > longest)
}

#[cfg(test)]
mod tests {
    use crate::rules::service::testing::web;
    use crate::testing::{Dump, assert_says};

    fn denied_but_for(ingress: &str) -> Dump {
        web().with("NetworkPolicy", "shop/deny", "spec: {podSelector: {}, policyTypes: [Ingress]}").with(
            "NetworkPolicy",
            "shop/allow",
            &format!("spec: {{podSelector: {{matchLabels: {{app: web}}}}, ingress: [{ingress}]}}"),
        )
    }

    #[test]
    fn a_rule_for_the_services_own_port_does_not_admit_the_pods() {
        assert_says(&denied_but_for("{ports: [{port: 80}]}").finding(super::CODE.id), "their port 8080/TCP");
    }

    #[test]
    fn is_quiet_when_any_rule_admits_the_port_or_only_egress_is_limited() {
        for ingress in ["{}", "{ports: [{port: http}]}", "{ports: [{port: 8000, endPort: 9000}]}"] {
            assert_eq!(denied_but_for(ingress).codes("service."), [""; 0], "{ingress}");
        }
        assert_eq!(
            web().with("NetworkPolicy", "shop/out", "spec: {podSelector: {}, policyTypes: [Egress]}").codes("service."),
            [""; 0]
        );
    }

    #[test]
    fn a_policy_that_is_much_older_than_the_service_is_no_outage_by_itself() {
        use crate::model::Severity;
        let severity = |dump: Dump| dump.finding(super::CODE.id).severity;
        let closed = denied_but_for("{ports: [{port: 80}]}");
        let newer = closed.clone().with("Service", "shop/web", "metadata: {creationTimestamp: '2026-09-04T11:00:00Z'}");
        assert_eq!([severity(closed), severity(newer)], [Severity::Critical, Severity::Warning]);
    }

    #[test]
    fn an_old_policy_is_critical_only_if_the_logs_show_harm() {
        use crate::model::Severity;
        let deny = "spec: {podSelector: {matchLabels: {app: store}}, policyTypes: [Ingress]}";
        let dump = crate::rules::dependency::testing::shop().with("NetworkPolicy", "shop/deny", deny);
        assert_eq!(dump.clone().logging("web", "GET / 200").only_root().severity, Severity::Warning);
        assert_eq!(
            dump.logging("web", "dial tcp 10.96.0.2:5432: i/o timeout").only_root().severity,
            Severity::Critical
        );
    }

    #[test]
    fn the_fix_admits_a_known_client_and_never_the_whole_namespace() {
        let deny = "spec: {podSelector: {matchLabels: {app: store}}, policyTypes: [Ingress]}";
        let dump = crate::rules::dependency::testing::shop().with("NetworkPolicy", "shop/deny", deny);
        assert_says(&dump.finding(super::CODE.id), "FILL_IN_CLIENT_LABEL");
        let known = dump.calling("web", "store:5432").finding(super::CODE.id);
        assert_says(&known, r#""from":[{"podSelector":{"matchLabels":{"app":"web"}}}]"#);
    }

    #[test]
    fn a_plugins_own_policy_or_a_meshs_tunnel_may_admit_the_port() {
        let tunnel = denied_but_for("{ports: [{port: 15008}]}");
        assert_eq!(tunnel.codes("service."), [super::CODE.id]);
        let ambient = "metadata: {annotations: {ambient.istio.io/redirection: enabled}}";
        assert_eq!(tunnel.clone().with("Pod", "shop/web-0", ambient).codes("service."), [""; 0]);
        let cilium = |port: u32| {
            let policy = serde_json::json!({
                "apiVersion": "cilium.io/v2", "kind": "CiliumNetworkPolicy", "metadata": {"namespace": "shop", "name": "web"},
                "spec": {"endpointSelector": {}, "ingress": [{"toPorts": [{"ports": [{"port": port.to_string()}]}]}]},
            });
            tunnel.clone().file("cilium.json", &policy.to_string()).codes("service.")
        };
        assert_eq!(cilium(8080), [""; 0]);
        assert_eq!(cilium(9090), [super::CODE.id]);
    }
}
