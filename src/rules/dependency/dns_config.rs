//! A pod's own DNS settings bypass the cluster DNS that it needs.

use serde_json::json;

use super::text;
use crate::facts::Facts;
use crate::facts::dependencies::{Bypass, Call, CallObstacle};
use crate::model::{Code, Confidence, Effect, Finding, Reason};
use crate::wording::shell;
use crate::wording::words::some;

pub const CODE: Code = Code {
    id: "dependency.dns-config",
    effect: Effect::CallsFail,
    title: "A workload's DNS settings bypass cluster DNS",
    fires: "It calls a name of the cluster, and has `dnsPolicy: None` with other name servers, `dnsPolicy: Default`, or \
            the host network without `ClusterFirstWithHostNet`.",
    quiet: "A workload that calls only outside names, and one that is ready and logs no failed lookup.",
    advice: "Set `dnsPolicy` to `ClusterFirst`, or to `ClusterFirstWithHostNet` on the host network.",
};

pub fn check(facts: &Facts, call: &Call) -> Option<Finding> {
    let Some(CallObstacle::DnsBypassed(bypass)) = &call.obstacle else { return None };
    // A node's resolver may forward to cluster DNS.
    if call.failure.is_none() && call.pod.is_ready() {
        return None;
    }
    let (pod, spec) = (call.pod, &call.pod.spec);
    let servers = spec.dns_config.iter().flat_map(|config| &config.nameservers);
    let (cause, field) = match bypass {
        Bypass::Nameservers => {
            (format!("dnsPolicy None sends its lookups to {}", some(servers)), Some("spec.dnsPolicy"))
        }
        Bypass::Searches => {
            ("dnsPolicy None leaves it without the cluster's search domains".into(), Some("spec.dnsPolicy"))
        }
        Bypass::NodeResolver => {
            ("dnsPolicy Default sends its lookups to the node's resolver".into(), Some("spec.dnsPolicy"))
        }
        Bypass::HostNetwork => ("on the host network, it uses the node's resolver".into(), Some("spec.hostNetwork")),
        Bypass::Logged(server) => (format!("it asks {server}, which is not cluster DNS"), None),
    };
    let policy = if spec.host_network { "ClusterFirstWithHostNet" } else { "ClusterFirst" };
    let mut change = json!({"dnsPolicy": policy});
    if !matches!(bypass, Bypass::NodeResolver | Bypass::HostNetwork) {
        change["dnsConfig"] = json!({"nameservers": null});
    }
    let patch = shell::patch(&call.client, "merge", &json!({"spec": {"template": {"spec": change}}}));
    let name = call.address.as_ref().map_or("names", |address| &address.host);
    let cluster_dns =
        facts.dependencies().dns.service.map(|service| format!("{} at {}", service.subject(), service.spec.cluster_ip));
    let finding = text::on_client(&CODE, text::severity(&[call]), call, format_args!("cannot look up {name}: {cause}"))
        .reason(Reason::DnsConfig)
        .confidence(if call.failure.is_some() && field.is_some() { Confidence::Confirmed } else { Confidence::Likely })
        .value("dns_policy", Some(&spec.dns_policy).filter(|policy| !policy.is_empty()))
        .details("cluster DNS", cluster_dns)
        .cite_all(field.map(|field| pod.cite(field)))
        .fix(text::change(call, format!("Use cluster DNS (dnsPolicy {policy})"), patch));
    Some(finding)
}

#[cfg(test)]
mod tests {
    use crate::model::Reason;
    use crate::rules::dependency::testing::*;
    use crate::testing::assert_says;

    const OWN_SERVER: &str = "spec: {dnsPolicy: None, dnsConfig: {nameservers: [192.0.2.53]}}";

    #[test]
    fn fires_for_each_way_around_cluster_dns() {
        for (spec, policy) in [
            (OWN_SERVER, "ClusterFirst"),
            ("spec: {dnsPolicy: Default}", "ClusterFirst"),
            ("spec: {dnsPolicy: ClusterFirst, hostNetwork: true}", "ClusterFirstWithHostNet"),
        ] {
            let dump = shop().with("Pod", "shop/web-0", spec).crashed("web", "java.net.UnknownHostException: store");
            let root = dump.only_root();
            assert_eq!(root.reason, Some(Reason::DnsConfig), "{spec}");
            assert_says(&root, &format!(r#""dnsPolicy":"{policy}""#));
        }
    }

    #[test]
    fn is_quiet_for_a_ready_pod_and_for_an_outside_name_that_does_not_exist() {
        let own = shop().with("Pod", "shop/web-0", OWN_SERVER);
        assert_eq!(own.clone().calling("web", "store:5432").codes(""), [""; 0]);
        assert_eq!(own.crashed("web", "java.net.UnknownHostException: gone.example.com").codes("dependency."), [""; 0]);
    }
}
